"""The answer to MOVES: what units can do, in plain words."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache

from pbmserver.games.diplomacy.board import ARMY, Board
from pbmserver.games.diplomacy.legal import legal_orders
from pbmserver.games.diplomacy.orders import (
    BUILD,
    CONVOY,
    DISBAND,
    MOVE,
    RETREAT,
    SUPPORT,
    Order,
    spell_unit,
)
from pbmserver.games.diplomacy.position import Position, Unit
from pbmserver.games.diplomacy.teams import provinces_named
from pbmserver.ruleset import Problem


def choices(position: Position, power: str, text: str) -> tuple[str, ...] | Problem:
    """Say where each of a power's units can go, or all that can be done where `text` says."""
    if not (power or text):
        return ()
    board, legal = position.board, _legal(position)
    if not text:
        own = legal.get(power, {}).values()
        return (*_adjustments_due(position, power), *(_briefly(position, orders) for orders in own))
    named = provinces_named(board, text)
    if isinstance(named, Problem):
        return named
    anybodys = {province: orders for of_power in legal.values() for province, orders in of_power.items()}
    lines: list[str] = []
    for province in dict.fromkeys(named):
        if orders := anybodys.get(province):
            lines += [_briefly(position, orders), *_help(board, orders)]
        else:
            lines.append(f"There is nothing to order in {board.spell(province)} in this phase.")
    return tuple(lines)


def unit_choices(
    position: Position, power: str, provinces: Collection[str], allows: Callable[[Order], bool]
) -> list[str]:
    """Say where some of a power's units can go, in a game that forbids some of Diplomacy's orders."""
    own = _legal(position).get(power, {})
    return [_briefly(position, list(filter(allows, own[code]))) for code in own if code in provinces]


def _legal(position: Position) -> dict[str, dict[str, list[Order]]]:
    if position.phase[-1] != "M":
        return legal_orders(position)
    return _movement_orders(position.board, position.phase, frozenset(position.units.values()))


@lru_cache(maxsize=2)
def _movement_orders(board: Board, phase: str, units: frozenset[Unit]) -> dict[str, dict[str, list[Order]]]:
    """One letter may ask many times, and with many fleets at sea the list is long."""
    return legal_orders(Position(board, phase, {unit.province: unit for unit in units}, {}))


def _adjustments_due(position: Position, power: str) -> Iterator[str]:
    if position.phase[-1] == "A" and (builds := position.builds_due(power)):
        yield f"You may build {builds} {'unit' if builds == 1 else 'units'}."
    elif position.phase[-1] == "A" and (removals := position.removals_due(power)):
        yield f"You must remove {removals} {'unit' if removals == 1 else 'units'}."


def _briefly(position: Position, orders: Sequence[Order]) -> str:
    board, first = position.board, orders[0]
    if first.verb == BUILD:
        units = _either(_build(board, order) for order in orders)
        return f"In {board.spell(first.province)} you can build {units}."
    unit = spell_unit(board, first.kind, first.place)
    if first.verb == DISBAND:
        return f"{unit} can be removed."
    direct = [order.to for order in orders if order.verb in (MOVE, RETREAT) and not order.via]
    if first.verb == RETREAT:
        return f"{unit} can retreat to {either_place(board, direct)}, or disband."
    line = f"{unit} can move to {either_place(board, direct)}." if direct else f"{unit} cannot move."
    overseas = [order.to for order in orders if order.via and order.to not in direct]
    if overseas and not direct:
        return f"{unit} can move only with a convoy, to {either_place(board, overseas)}."
    return f"{line} With a convoy it can reach {either_place(board, overseas)}." if overseas else line


def _build(board: Board, order: Order) -> str:
    if order.kind == ARMY:
        return "an army"
    return "a fleet" + board.spell(order.place).removeprefix(board.spell(order.province))


def _help(board: Board, orders: Sequence[Order]) -> Iterator[str]:
    aims: dict[tuple[str, str], list[str]] = {}
    for order in orders:
        if order.verb in (SUPPORT, CONVOY):
            aims.setdefault((order.verb, spell_unit(board, order.helped_kind, order.helped)), []).append(
                order.to
            )
    for (verb, unit), places in aims.items():
        if verb == CONVOY:
            yield f"It can convoy {unit} to {either_place(board, places)}."
        else:
            ways = ["to hold"] if "" in places else []
            ways += [f"into {either_place(board, filter(None, places))}"] if any(places) else []
            yield f"It can support {unit} {', or '.join(ways)}."


def either_place(board: Board, places: Iterable[str]) -> str:
    return _either(sorted(map(board.spell, places)))


def _either(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} or {last}" if others else last
