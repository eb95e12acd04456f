"""Describing what a picture shows, cheaply and without Pillow. The types are in `description`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from pbmserver.games.art import colours
from pbmserver.games.diplomacy.board import ARMY, FLEET, Board, province_of
from pbmserver.games.diplomacy.calendar import MOVEMENT, RETREAT
from pbmserver.games.diplomacy.drawing.description import BoardPicture, PicturedPower, TileProvince
from pbmserver.games.diplomacy.orders import BUILD, CONVOY, DISBAND, HOLD, MOVE, Order, parse_order
from pbmserver.games.diplomacy.position import Position, Unit, unit_at
from pbmserver.games.diplomacy.reports import results_among
from pbmserver.games.diplomacy.routes import find_route
from pbmserver.games.diplomacy.state import ResultsFacts
from pbmserver.ruleset import Event

CHARTED = frozenset(path.stem for path in Path(__file__).with_name("charts").glob("*.json"))
STANDING, BUILT, DISLODGED, LOST = "", "built", "dislodged", "lost"
POSSIBLE_RETREAT = "?"
"""The verb for a retreat that is open to a unit."""


class _Given(NamedTuple):
    power: str
    order: Order
    failed: bool = False


class _Scene:
    """The units and orders to be shown, as they are gathered."""

    def __init__(self, position: Position) -> None:
        self.position, self.board = position, position.board
        self.units = dict.fromkeys(position.units.values(), STANDING)
        self.units |= {entry.unit: DISLODGED for entry in position.dislodged.values()}
        self.orders: list[tuple[str, str, list[str], bool]] = []

    def add_results(self, kind: str, results: ResultsFacts) -> None:
        """Show units where a phase left them, whether the position is the one before it or after it."""
        keys = {power.name: key for key, power in self.board.powers.items()}
        rows = [(keys[row["power"]], parse_order(row["order"]), row) for row in results["orders"]]
        can_retreat = {entry["place"] for entry in results["dislodged"] if entry["retreats"]}
        given = []
        if kind == MOVEMENT:
            self.units = {}
        for power, order, row in rows:
            if order is None or not order.place:
                continue
            unit, state = unit_at(power, order.kind, order.place), STANDING
            if kind == RETREAT:
                self.units.pop(unit, None)
            if "dislodged" in row["notes"]:
                state = DISLODGED if order.place in can_retreat else LOST
            elif order.verb == DISBAND or "destroyed" in row["notes"]:
                state = LOST
            elif order.verb == BUILD:
                state = BUILT
            elif row["success"] and order.to and not order.helped:
                unit = unit_at(power, order.kind, order.to)
            self.units[unit] = state
            if order.to or order.helped:
                given.append(_Given(power, order, not row["success"]))
        self._add_orders(given, pending=False)

    def add_pending(self, texts: Iterable[str]) -> None:
        position, given = self.position, []
        beaten = {province: entry.unit for province, entry in position.dislodged.items()}
        movers = beaten if position.phase[-1] == "R" else position.units
        for order in filter(None, map(parse_order, texts)):
            unit = movers.get(order.province)
            if order.verb == BUILD and order.province in position.centers:
                owner = position.centers[order.province]
                self.units[unit_at(owner, order.kind or ARMY, order.place)] = BUILT
            elif unit and order.verb == DISBAND:
                self.units[unit] = LOST
            elif unit:
                given.append(_Given(unit.power, order._replace(kind=unit.kind, place=unit.place)))
        self._add_orders(given, pending=True)

    def add_possible_retreats(self) -> None:
        ordered = {path[0] for _, _, path, _ in self.orders}
        for unit, retreats in self.position.dislodged.values():
            if unit.place not in ordered and self.units[unit] == DISLODGED:
                self.orders += [(unit.power, POSSIBLE_RETREAT, [unit.place, to], False) for to in retreats]

    def _add_orders(self, given: Sequence[_Given], pending: bool) -> None:
        for power, order, failed in given:
            path = [order.place, order.helped, order.to]
            if order.verb == MOVE:
                path[1:2] = self._route(order, given, pending)
            path = [place for place in path if place]
            known = all(province_of(place) in self.board.provinces for place in path)
            if known and (len(path) > 1 or order.verb == HOLD):
                self.orders.append((power, order.verb, path, failed))

    def _route(self, move: Order, given: Sequence[_Given], pending: bool) -> tuple[str, ...]:
        """Return the seas that an army crosses: by fleets that did convoy it, were told to, or could."""
        origin, target = move.province, province_of(move.to)
        if move.kind != ARMY or not (move.via or target not in self.board.army_adjacency[origin]):
            return ()
        fleets = {
            order.province: failed
            for _, order, failed in given
            if (order.verb, province_of(order.helped), province_of(order.to)) == (CONVOY, origin, target)
        }
        return (
            find_route(self.board, origin, target, [sea for sea, failed in fleets.items() if not failed])
            or find_route(self.board, origin, target, fleets)
            or (self.position.convoy_route(origin, target) if pending else ())
        )


def describe_picture(
    position: Position, title: str, events: Sequence[Event], orders: Sequence[str]
) -> BoardPicture:
    board, scene = position.board, _Scene(position)
    phases = results_among(events)
    for kind, results in phases:
        scene.add_results(kind, results)
    if not phases:
        scene.add_pending(orders)
        scene.add_possible_retreats()
    number = {key: index for index, key in enumerate(board.powers)}
    return {
        "title": title,
        "chart": board.geography if board.geography and board.geography in CHARTED else _provinces(board),
        "powers": _powers(position, [unit for unit, state in scene.units.items() if state != LOST]),
        "centers": {code: number.get(position.centers.get(code, "")) for code in sorted(board.centers)},
        "units": sorted((number[u.power], u.kind, u.place, state) for u, state in scene.units.items()),
        "orders": [(number[power], verb, path, failed) for power, verb, path, failed in scene.orders],
    }


def _powers(position: Position, units: Sequence[Unit]) -> list[PicturedPower]:
    powers = position.board.powers
    centers, forces = Counter(position.centers.values()), Counter(unit.power for unit in units)
    paints = colours.choose({key: power.colour for key, power in powers.items()})
    tags = _tags([power.name for power in powers.values()])
    return [
        {"name": power.name, "tag": tag, "colour": colour, "centers": centers[key], "units": forces[key]}
        for (key, power), tag, colour in zip(powers.items(), tags, paints, strict=True)
    ]


def _tags(names: Sequence[str]) -> list[str]:
    """Return two letters for each power. With one, Austria and France would read as army and fleet."""
    candidates = []
    for name in names:
        first, *rest = [letter for letter in name if letter.isalnum()] or ["?"]
        seconds = [*filter(str.isupper, rest), *rest, *map(str, range(1, len(names) + 1))]
        candidates.append([first.upper() + second for second in seconds])
    # Berlin, having lost "Be" to Belgium, must not take "Br" from Brest.
    firsts = [choices[0] for choices in candidates]
    tags = [tag if firsts.index(tag) == n else "" for n, tag in enumerate(firsts)]
    for n, choices in enumerate(candidates):
        tags[n] = tags[n] or next(tag for tag in choices if tag not in tags)
    return tags


def _provinces(board: Board) -> dict[str, TileProvince]:
    return {
        code: {
            "kind": province.kind,
            "center": province.center,
            "at": list(province.at) if province.at else None,
            "army": sorted(board.army_adjacency.get(code, ())),
            "fleet": {place: sorted(board.fleet_adjacency[place]) for place in board.places(FLEET, code)},
        }
        for code, province in sorted(board.provinces.items())
    }
