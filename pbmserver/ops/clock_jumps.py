"""Repairs deadlines after the system clock has jumped ahead and been set back."""

import logging
from datetime import datetime, timedelta

from pbmserver.config import times
from pbmserver.core.context import Context
from pbmserver.core.faults import contained
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.templates import Phrase

log = logging.getLogger(__name__)

SLACK = timedelta(minutes=1)


def undo_false_downtime(context: Context) -> None:
    """Cancel the extra time given for a jump, which looks like an outage and holds phases until its date."""
    last = context.store.meta("attended")
    if last is None or datetime.fromisoformat(last) <= context.now + SLACK:
        return
    for name in context.store.games.logged_after("downtime", context.now):
        with contained(context, f"{name}: its time could not be put right"):
            if session := GameSession.load(context, name):
                _shorten_hold(session)


def _shorten_hold(session: GameSession) -> None:
    turn = session.game.open_turn
    held_until = [entry.data["until"] for entry in session.entries("downtime", session.game.serial)]
    until = session.now + times.length(session.context.server.downtime_grace)
    if turn is None or turn.not_before is None or turn.not_before <= until:
        return
    if turn.not_before not in map(datetime.fromisoformat, held_until):
        return  # The GM chose that time.
    log.warning("%s: the clock has gone back, so it is no longer held open", session.game.name)
    if turn.after_downtime:
        session.mailer.announce(
            Phrase("upkeep.clock_was_wrong", phase=turn.phase, due=max(turn.deadline, until))
        )
    turn.not_before, turn.after_downtime = until, turn.after_downtime and turn.deadline < until
    session.log("downtime", closed=session.now.isoformat(), until=until.isoformat())
    session.save()
