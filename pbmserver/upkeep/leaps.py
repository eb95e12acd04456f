"""Mends what a clock that was wrongly far ahead has left behind."""

import logging
from datetime import datetime, timedelta

from pbmserver import times
from pbmserver.core.office import Office
from pbmserver.core.table import Table
from pbmserver.core.trouble import contained
from pbmserver.core.wording import Phrase

log = logging.getLogger(__name__)

SLACK = timedelta(minutes=1)


def take_back(office: Office) -> None:
    """A leap ahead counts as an outage, and would hold each phase open until the wrong date really came."""
    last = office.store.mark("attended")
    if last is None or datetime.fromisoformat(last) <= office.now + SLACK:
        return
    for name in office.store.games.logged_after("downtime", office.now):
        with contained(office, f"{name}: its time could not be put right"):
            if table := Table.load(office, name):
                _release(table)


def _release(table: Table) -> None:
    turn = table.game.open_turn
    held_until = [entry.data["until"] for entry in table.entries("downtime", table.game.serial)]
    until = table.now + times.length(table.office.server.downtime_grace)
    if turn is None or turn.not_before is None or turn.not_before <= until:
        return
    if turn.not_before not in map(datetime.fromisoformat, held_until):
        return  # The GM chose that time.
    log.warning("%s: the clock has gone back, so it is no longer held open", table.game.name)
    if turn.after_downtime:
        table.announce(Phrase("upkeep.clock_was_wrong", phase=turn.phase, due=max(turn.deadline, until)))
    turn.not_before, turn.after_downtime = until, turn.after_downtime and turn.deadline < until
    table.log("downtime", closed=table.now.isoformat(), until=until.isoformat())
    table.save()
