"""Finds the lines that look like commands but, in this game and phase, are orders or chat."""

from functools import partial

from pbmserver.core.commands.request import Request
from pbmserver.core.game import orders
from pbmserver.core.parsing import game_script
from pbmserver.core.parsing.game_script import GameScript
from pbmserver.core.parsing.script import Command
from pbmserver.core.setup import entries

_ALSO_PROSE = ("replace", "correct", "prefer", "unreadable")
_NEVER_ORDERS = ("orders", "signon", "signoff", "confirm")
_OF_TEAMS = ("enlist", "dismiss", "assign", "assign_front", "override")


def has_orders(request: Request, text: str) -> bool:
    readings = orders.trial(request.session, request.game.orders_for(request.member), text).values()
    return any(reading.taken or reading.problems for reading in readings)


def reclassify(request: Request, written: GameScript, text: str) -> None:
    """Turn such lines back into text. That means sorting it again, as one may have taken a block below it."""
    session = request.session
    if request.game.open_turn is None or not (request.member.belongs or entries.are_open(request.game)):
        written.commands = [command for command in written.commands if not _is_chat(request, command)]
        return
    if any(_is_order(request, command) for command in written.commands):
        written.commands = game_script.read(
            text, session.context.store.games.exists, partial(_is_order, request)
        ).commands
    for index, command in enumerate(written.commands):
        # A list headed "Builds:" is just orders once winter has come.
        target = command.name in game_script.RANKED and session.rules.find_phase(
            session.view(None), command.name
        )
        if target and target.rank == session.turn.phase.rank:
            written.commands[index] = Command("orders", "", body=[f"{command.name.title()}:", *command.body])


def _is_order(request: Request, command: Command) -> bool:
    session = request.session
    if command.name in _NEVER_ORDERS:
        return False
    if _is_chat(request, command):
        return True
    views = [
        *map(session.view, request.game.orders_for(request.member)),
        entries.newcomers_view(session, request.member),
    ]
    if any(session.rules.claims(view, command.line) for view in views if view):
        # "LIST heron" is a command in any game.
        return not any(session.context.store.games.exists(word) for word in command.line.lower().split()[1:2])
    # "Replace A Par-Bur with A Par-Pic"
    doubtful = command.name in _ALSO_PROSE and not (command.name == "correct" and request.member.gm)
    return doubtful and "@" not in command.line and has_orders(request, command.line)


def _is_chat(request: Request, command: Command) -> bool:
    """Tell "Done." and "Figure that one out" from commands, in a game that has no use for them."""
    game, turn, line = request.game, request.game.open_turn, command.line
    if not line or line.split()[0].isupper():
        return False
    if command.name in ("ready", "not_ready"):
        return turn is None or turn.phase.runs == "deadline"
    if command.name == "correct":
        return not request.member.gm
    if command.name in ("stock", "figure"):
        return game.policy.dice != "stock" or not any(map(str.isdigit, line))
    if command.name in _OF_TEAMS:
        return "@" not in line and not any(map(game.subordinates, request.member.order_seats))
    return False
