"""Finds the lines that look like commands but, in this game and phase, are orders or chat."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from pbmserver.core.commands import doubts, misdirected
from pbmserver.core.commands.intent import is_talk
from pbmserver.core.commands.request import Request
from pbmserver.core.game import orders
from pbmserver.core.parsing import game_script, talk
from pbmserver.core.parsing.game_script import GameScript
from pbmserver.core.parsing.script import Command
from pbmserver.core.setup import entries

_ALSO_PROSE = ("correct", "prefer", "unreadable")
_NEVER_ORDERS = (
    "orders",
    "signon",
    "signoff",
    "confirm",
    "drop",
    "too_many",
    "bad_password",
    *doubts.COMMANDS,
)


def has_orders(request: Request, text: str) -> bool:
    readings = orders.trial(request.session, request.game.orders_for(request.member), text).values()
    return any(map(orders.gives_orders, readings))


def reclassify(request: Request, written: GameScript, *, asked: bool = False) -> None:
    """Turn such lines back into text. That means sorting it again, as one may have taken a block below it.

    `asked` says that the letter answers a query.
    """
    session = request.session
    playing = request.game.open_turn and (request.member.belongs or entries.are_open(request.game))
    is_text = partial(_is_order if playing else is_talk, request, written, asked)
    if any(map(is_text, written.commands)):
        # Routing may have turned a SIGNON into the command that it stands for.
        routed = {command.line: command for command in written.commands}
        again = written.without(is_text)
        written.commands = [routed.get(c.line, c) if c.name == "signon" else c for c in again.commands]
        written.unread = again.unread
    if written.first(*doubts.COMMANDS):
        written.commands = list(_sort_answers(request, written, asked))
    for index, command in enumerate(written.commands if playing else ()):
        # A list headed "Builds:" is just orders once winter has come.
        target = command.name in game_script.RANKED and session.rules.find_phase(
            session.view(None), command.name
        )
        if target and target.rank == session.turn.phase.rank:
            written.commands[index] = Command("orders", "", body=[f"{command.name.title()}:", *command.body])


def _sort_answers(request: Request, written: GameScript, asked: bool) -> Iterator[Command]:
    """Keep a YES or an UNDO only where it is about an earlier letter. Elsewhere it is text."""
    above: list[str] = []
    for_seat = decided = False
    for command in written.commands:
        for_seat |= command.name == "become"
        if command.name not in doubts.COMMANDS:
            above += command.body if command.name == "orders" else ()
            yield command
            continue
        before, after, reason = command.body
        bare = command.line.strip(".!") in ("YES", "UNDO")
        if reason and _names_an_order(request, reason):
            meant = False
        elif for_seat or decided:
            meant = bare if for_seat else command.name == "undo" and not talk.among(above)
        else:
            # Below an order, "undo that" is about that order.
            meant = (bare and not before) or not has_orders(request, "\n".join([*above, before]))
            expected = asked or written.first("confirm") or doubts.pending(request) or request.member.offer
            if command.name == "no" and not asked:
                asked_of_them = bool(request.member.offer) or doubts.calls_wait(request)
                meant = asked_of_them or not _is_answer(request, command.line)
            elif command.name == "yes" and "roll" in command.line.lower():
                # With no call waiting, YES would only declare that a line like "Roll for weather" is talk.
                meant = meant and doubts.calls_wait(request)
            elif command.name in ("yes", "okay") and not expected:
                alone = not talk.among([*written.orders.splitlines(), after])
                # Where any text is an order, "Yes" may answer the GM, but "YES" is meant for the server.
                is_command = bare and request.session.rules.acts_at_once
                meant = alone and (is_command or not _is_answer(request, command.line))
        decided = True
        if meant:
            yield replace(command, body=[])
        text = f"{before} {after}" if meant else f"{before} {command.line} {after}"
        yield Command("orders", "", body=[text.strip()])


def _names_an_order(request: Request, reason: str) -> bool:
    """Say whether the reason for an UNDO speaks of some piece or place, so that it may mean only that."""
    seats = request.game.orders_for(request.member) if request.game.open_turn else []
    if not seats or misdirected.is_free_text(request.session, seats):
        return False  # A game of free text has no pieces.
    filed = [orders.standing(request.session, seat) for seat in seats]
    lines = [line for each in filed for line in (*each.orders, *each.spelt, *each.missing)]
    named = talk.own_words(reason)
    return has_orders(request, reason) or any(named & talk.own_words(line) for line in lines)


def _is_answer(request: Request, line: str) -> bool:
    """Say whether the game would take a line as it stands, as a quiz takes "Yes"."""
    return has_orders(request, line) or entries.is_entry(request.session, request.member, line)


def _is_order(request: Request, written: GameScript, asked: bool, command: Command) -> bool:
    session = request.session
    if is_talk(request, written, asked, command):
        return True
    if command.name in _NEVER_ORDERS:
        return False
    views = [
        *map(session.view, request.game.orders_for(request.member)),
        entries.newcomers_view(session, request.member),
    ]
    if any(session.rules.claims(view, command.line) for view in views if view):
        # "LIST heron" is a command in any game.
        return not any(session.context.store.games.exists(word) for word in command.line.lower().split()[1:2])
    doubtful = command.name in _ALSO_PROSE and not (command.name == "correct" and request.member.gm)
    return doubtful and "@" not in command.line and has_orders(request, command.line)
