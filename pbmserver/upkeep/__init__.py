"""Keeping a server well for years: alarms, health, pruning, backups and erasure."""

import logging

from pbmserver.config import Config
from pbmserver.core.office import Office
from pbmserver.store import StoreTrouble
from pbmserver.upkeep import metrics, retention, stalls, unreachable

__all__ = ["attend", "metrics"]

log = logging.getLogger(__name__)


def attend(office: Office, config: Config) -> None:
    """Do the chores. Call it in every pass, and every half minute or so while serving."""
    with office.store.transaction():
        office.store.set_mark("attended", office.now.isoformat())
        for chore in (unreachable.report, stalls.report):
            try:
                with office.store.transaction():
                    chore(office)
            except StoreTrouble:
                raise
            except Exception:
                log.exception("An alarm could not be raised")
        retention.prune(office, config.server.keep_letters)
