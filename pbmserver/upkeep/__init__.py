"""Keeping a server well for years: alarms, health, pruning, backups and erasure."""

from pbmserver.config import Config
from pbmserver.core.office import Office
from pbmserver.core.trouble import contained
from pbmserver.upkeep import leaps, metrics, retention, stalls, unreachable

__all__ = ["attend", "metrics"]


def attend(office: Office, config: Config) -> None:
    """Do the chores. Call it in every pass, and every half minute or so while serving."""
    with office.store.transaction():
        for chore in (leaps.take_back, unreachable.report, stalls.report):
            with contained(office, f"The chore {chore.__module__} failed"):
                chore(office)
        retention.prune(office, config.server.keep_letters)
        office.store.set_mark("attended", office.now.isoformat())
