"""Fetches the beacon's rounds for the games that wait on one, outside any transaction."""

import logging
from datetime import datetime, timedelta

from pbmserver.core.context import Context
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.templates import Phrase
from pbmserver.dice import beacon

log = logging.getLogger(__name__)
_META_KEY = "awaiting the beacon"
_LAG = timedelta(seconds=20)
"""A relay may take this long to have a new round, so the GM is not told of earlier failures."""
_QUICK_RETRY = timedelta(seconds=2)
_SLOW_RETRY = timedelta(minutes=2)


def schedule(context: Context, game: str, at: datetime | None) -> None:
    """Schedule the fetch of a game's round, or cancel it if `at` is None."""
    wanted = {name: when for name, when in (context.store.meta(_META_KEY) or {}).items() if name != game}
    context.store.set_meta(_META_KEY, wanted | ({game: at.isoformat()} if at else {}))


def collect(context: Context) -> bool:
    """Ask for the rounds that are due, and say whether there were any."""
    wanted = context.store.meta(_META_KEY) or {}
    due = [name for name, at in wanted.items() if datetime.fromisoformat(at) <= context.now]
    fetched: dict[int, str] = {}
    failure = ""
    for name in due:
        session = GameSession.load(context, name)
        number = _awaited(session) if session else None
        # Stop fetching after one failure, or a dead relay would delay the mail by a timeout for each game.
        if number and number not in fetched and not failure:
            try:
                fetched[number] = beacon.fetch(context.server.beacon, number)
            except beacon.BeaconTrouble as error:
                failure = str(error)
                log.warning("%s: no dice from %s: %s", name, context.server.beacon, error)
        with context.store.transaction():
            _store_result(context, name, fetched, failure)
    return bool(due)


def _awaited(session: GameSession) -> int | None:
    draw = session.game.turn and session.game.turn.draw
    return draw.round if draw and not draw.complete else None


def _store_result(context: Context, name: str, fetched: dict[int, str], failure: str) -> None:
    session = GameSession.load(context, name)
    number = _awaited(session) if session else None
    if session is None or number is None or (draw := session.turn.draw) is None:
        schedule(context, name, None)
        return
    fresh = context.now < beacon.published(number) + _LAG
    if number in fetched:
        draw.signature = fetched[number]
        session.turn.changed = max(session.turn.changed, beacon.published(number))
        session.log("draw", **draw.model_dump(mode="json"))
    elif failure and not fresh and not draw.gm_told:
        draw.gm_told = True
        facts = {"phase": session.turn.phase, "relay": context.server.beacon, "why": failure}
        session.mailer.tell(session.game.masters, Phrase("dice.no_beacon", **facts))
    schedule(context, name, None if draw.complete else context.now + (_QUICK_RETRY if fresh else _SLOW_RETRY))
    session.save()
