"""Hands the order reader what only looks like a command, which only the game in hand can tell."""

from functools import partial

from pbmserver.core import entries, orders, script
from pbmserver.core.script import Command, Script
from pbmserver.core.visit import Visit

_ALSO_PROSE = ("replace", "correct", "prefer", "unreadable")
_NEVER_ORDERS = ("orders", "signon", "signoff", "confirm")
_OF_TEAMS = ("enlist", "dismiss", "assign", "assign_front", "override")


def has_orders(visit: Visit, text: str) -> bool:
    readings = orders.trial(visit.table, visit.game.orders_for(visit.member), text).values()
    return any(reading.taken or reading.problems for reading in readings)


def unmask(visit: Visit, written: Script, text: str) -> None:
    """Sort the text again if any of its commands is none, as such a line may have swallowed those below."""
    table = visit.table
    if visit.game.open_turn is None or not (visit.member.belongs or entries.are_open(visit.game)):
        written.commands = [command for command in written.commands if not _is_chat(visit, command)]
        return
    if any(_is_order(visit, command) for command in written.commands):
        written.commands = script.read(
            text, table.office.store.games.exists, partial(_is_order, visit)
        ).commands
    for index, command in enumerate(written.commands):
        # A list headed "Builds:" is just orders once winter has come.
        target = command.name in script.RANKED and table.rules.find_phase(table.view(None), command.name)
        if target and target.rank == table.turn.phase.rank:
            written.commands[index] = Command("orders", "", body=[f"{command.name.title()}:", *command.body])


def _is_order(visit: Visit, command: Command) -> bool:
    table = visit.table
    if command.name in _NEVER_ORDERS:
        return False
    if _is_chat(visit, command):
        return True
    views = [
        *map(table.view, visit.game.orders_for(visit.member)),
        entries.newcomers_view(table, visit.member),
    ]
    if any(table.rules.claims(view, command.line) for view in views if view):
        # "LIST heron" is a command in any game.
        return not any(table.office.store.games.exists(word) for word in command.line.lower().split()[1:2])
    # "Replace A Par-Bur with A Par-Pic"
    doubtful = command.name in _ALSO_PROSE and not (command.name == "correct" and visit.member.gm)
    return doubtful and "@" not in command.line and has_orders(visit, command.line)


def _is_chat(visit: Visit, command: Command) -> bool:
    """Tell "Done." and "Figure that one out" from commands, in a game that has no use for them."""
    game, turn, line = visit.game, visit.game.open_turn, command.line
    if not line or line.split()[0].isupper():
        return False
    if command.name in ("ready", "not_ready"):
        return turn is None or turn.phase.runs == "deadline"
    if command.name == "correct":
        return not visit.member.gm
    if command.name in ("stock", "figure"):
        return game.policy.dice != "stock" or not any(map(str.isdigit, line))
    if command.name in _OF_TEAMS:
        return "@" not in line and not any(map(game.subordinates, visit.member.posts))
    return False
