"""Fetches the beacon's rounds for the games that wait on one, outside any transaction."""

import logging
from datetime import datetime, timedelta

from pbmserver.core.context import Context
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.templates import Phrase
from pbmserver.dice import beacon

log = logging.getLogger(__name__)
_MARK = "awaiting the beacon"
_LAG = timedelta(seconds=20)
"""A relay may take this long to have a new round, so until then a failure is no news."""
_SOON = timedelta(seconds=2)
_LATER = timedelta(minutes=2)


def want(context: Context, game: str, at: datetime | None) -> None:
    """Say when to ask for a game's round, or with None that it needs none."""
    wanted = {name: when for name, when in (context.store.meta(_MARK) or {}).items() if name != game}
    context.store.set_meta(_MARK, wanted | ({game: at.isoformat()} if at else {}))


def collect(context: Context) -> bool:
    """Ask for the rounds that are due, and say whether there were any."""
    wanted = context.store.meta(_MARK) or {}
    due = [name for name, at in wanted.items() if datetime.fromisoformat(at) <= context.now]
    fetched: dict[int, str] = {}
    trouble = ""
    for name in due:
        session = GameSession.load(context, name)
        number = _awaited(session) if session else None
        # One failure serves for all, or a dead relay would hold up the mail for seconds a game.
        if number and number not in fetched and not trouble:
            try:
                fetched[number] = beacon.fetch(context.server.beacon, number)
            except beacon.BeaconTrouble as error:
                trouble = str(error)
                log.warning("%s: no dice from %s: %s", name, context.server.beacon, error)
        with context.store.transaction():
            _hand_in(context, name, fetched, trouble)
    return bool(due)


def _awaited(session: GameSession) -> int | None:
    draw = session.game.turn and session.game.turn.draw
    return draw.round if draw and not draw.complete else None


def _hand_in(context: Context, name: str, fetched: dict[int, str], trouble: str) -> None:
    session = GameSession.load(context, name)
    number = _awaited(session) if session else None
    if session is None or number is None or (draw := session.turn.draw) is None:
        want(context, name, None)
        return
    fresh = context.now < beacon.published(number) + _LAG
    if number in fetched:
        draw.signature = fetched[number]
        session.turn.changed = max(session.turn.changed, beacon.published(number))
        session.log("draw", **draw.model_dump(mode="json"))
    elif trouble and not fresh and not draw.gm_told:
        draw.gm_told = True
        facts = {"phase": session.turn.phase, "relay": context.server.beacon, "why": trouble}
        session.mailer.tell(session.game.masters, Phrase("dice.no_beacon", **facts))
    want(context, name, None if draw.complete else context.now + (_SOON if fresh else _LATER))
    session.save()
