"""Reads the commands and the orders of a batch of letters, before the write lock is taken.

One step done for many letters in a row takes about half the time, as its code stays in the processor's cache.
Nothing is decided here. A handler uses the work only if it finds the same stored game and the same orders.
"""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from pbmserver.core.commands import lookalikes, misdirected
from pbmserver.core.commands.request import Request
from pbmserver.core.context import Context
from pbmserver.core.game import orders
from pbmserver.core.game.record import Member
from pbmserver.core.game.session import GameSession
from pbmserver.core.identity import keys
from pbmserver.core.letters import routing, triage
from pbmserver.core.letters.incoming import Incoming
from pbmserver.core.parsing import game_script
from pbmserver.core.parsing.game_script import GameScript
from pbmserver.core.setup import entries

log = logging.getLogger(__name__)


class Ahead(NamedTuple):
    script: GameScript
    session: GameSession | None
    """Only a game's first letter gets one, as that letter changes the game."""


def read(context: Context, letters: Iterable[Incoming]) -> dict[int, Ahead]:
    """Return what could be read ahead, by letter."""
    wanted = [each for each in letters if not each.ignore and each.game != routing.CLUB]
    firsts = {each.game: each for each in reversed(wanted) if each.game}
    try:
        sessions = {each.id: GameSession.load(context, name) for name, each in firsts.items()}
        scripts = {each.id: game_script.read(each.letter.text, context.store.games.exists) for each in wanted}
        for each in wanted:
            if session := sessions.get(each.id):
                _read(session, each, scripts[each.id].orders)
    except Exception:  # The letter that caused it meets it again in its turn, and is blamed then.
        log.debug("Reading ahead failed", exc_info=True)
        return {}
    return {number: Ahead(script, sessions.get(number)) for number, script in scripts.items()}


def _read(session: GameSession, incoming: Incoming, text: str) -> None:
    member = session.game.member(incoming.letter.sender)
    if member and session.game.open_turn and text.strip():
        for seat in member.seats:
            orders.preview(session, seat, text, incoming.arrived, orders.partners(member.seats, seat))


def rehearse(
    session: GameSession, incoming: Incoming, script: GameScript, thread: dict[str, Any], *, asked: bool
) -> None:
    """Make every reading that the handler of a long letter may need. The session keeps them."""
    game, sender, arrived = session.game, incoming.letter.sender, incoming.arrived
    member = game.member(sender) or Member(id=0, address=sender)
    request = Request(session, member, sender, arrived, arrived)
    written = replace(script, commands=list(script.commands))
    lookalikes.reclassify(request, written, asked=asked)
    seats = game.orders_for(member)
    if triage.press_answered(request, written, thread):
        misdirected.has_own_orders(session, seats, incoming.letter.text)
        return
    for block in (c for c in written.commands if c.name in game_script.PRESS and not c.closed):
        misdirected.has_own_orders(session, seats, "\n".join(block.body))
    entries.is_entry(session, member, written.orders)
    has_key = keys.serial_of(member, incoming.key, game.serial) == game.serial
    if not (has_key or incoming.signed or game.policy.identity == "sender"):
        orders.trial(session, seats, written.orders)  # For the query.
    for seat in seats:
        orders.preview(session, seat, written.orders, arrived, orders.partners(seats, seat))
