"""Loads the games of a batch of letters, and reads their orders, before the write lock is taken.

One step done for many letters in a row takes about half the time, as its code stays in the processor's cache.
Nothing is decided here. A handler uses the work only if it finds the same stored game and the same orders.
"""

import logging
from collections.abc import Iterable

from pbmserver.core.context import Context
from pbmserver.core.game import orders
from pbmserver.core.game.session import GameSession
from pbmserver.core.letters.incoming import Incoming
from pbmserver.core.parsing import game_script

log = logging.getLogger(__name__)


def sessions_for(context: Context, letters: Iterable[Incoming]) -> dict[int, GameSession]:
    """Return sessions by letter. Only a game's first letter gets one, as that letter changes the game."""
    firsts: dict[str, Incoming] = {}
    for incoming in letters:
        if incoming.game and not incoming.ignore:
            firsts.setdefault(incoming.game, incoming)
    if len(firsts) < 2:
        return {}
    try:
        loaded = [
            (each, session) for name, each in firsts.items() if (session := GameSession.load(context, name))
        ]
        texts = [game_script.read(each.letter.text, context.store.games.exists).orders for each, _ in loaded]
        for (incoming, session), text in zip(loaded, texts, strict=True):
            _read(session, incoming, text)
    except Exception:  # The letter that caused it meets it again in its turn, and is blamed then.
        log.debug("Reading ahead failed", exc_info=True)
        return {}
    return {incoming.id: session for incoming, session in loaded}


def _read(session: GameSession, incoming: Incoming, text: str) -> None:
    member = session.game.member(incoming.letter.sender)
    if member and session.game.open_turn and text.strip():
        for seat in member.seats:
            orders.preview(session, seat, text, incoming.arrived, orders.partners(member.seats, seat))
