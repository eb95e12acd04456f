"""Ways across the board: for moves, for retreats, and for supply."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from heapq import heappop, heappush
from itertools import pairwise
from typing import NamedTuple

from pbmserver.games.hex import grid
from pbmserver.games.hex.board import HexBoard, Steps
from pbmserver.games.hex.position import HexPosition, HexUnit
from pbmserver.games.hex.scenario import POINT

Path = tuple[str, ...]
"""Every hex from the first to the last."""
FAR = 10**9


@dataclass(frozen=True)
class Front:
    """The hexes that an enemy holds, and those in its zones of control."""

    held: frozenset[str] = frozenset()
    zones: frozenset[str] = frozenset()

    @classmethod
    def of(cls, board: HexBoard, enemies: Iterable[HexUnit]) -> "Front":
        held = frozenset(unit.at for unit in enemies)
        return cls(held, frozenset(to for at in held for to in board.exits[at]))

    @classmethod
    def facing(cls, position: HexPosition, side: str) -> "Front":
        """Return the front of those enemies that a side can see."""
        enemies = position.troops(position.scenario.enemy_of(side))
        return cls.of(position.board, (unit for unit in enemies if not unit.unseen))

    def against(self, unit: HexUnit) -> "Front":
        """A unit that cannot attack may not enter a zone of control at all."""
        return self if unit.attack else Front(self.held | self.zones, self.zones)


class Way(NamedTuple):
    """A move so far. Sorting puts the cheapest first, and then the shortest."""

    spent: int
    """In sixtieths of a movement point."""
    length: int
    path: Path
    free: int = 0
    """The steps that a road's bonus has paid for."""
    stopped: bool = False
    """By terrain."""


def _ways(steps: Steps, starts: Sequence[Way], front: Front, limit: int) -> Iterator[Way]:
    """Yield the cheapest way to each hex, and any dearer one that saves bonus or avoids a stop."""
    queue = sorted(starts)
    best = {(way.path[-1], way.free, way.stopped): way.spent for way in reversed(queue)}
    least_free: dict[str, int] = {}
    while queue:
        spent, length, path, free, stopped = way = heappop(queue)
        at = path[-1]
        if spent > best[at, free, stopped] or free >= least_free.get(at, FAR):
            continue
        yield way
        if stopped:
            continue
        least_free[at] = free
        if length and at in front.zones:
            continue
        for to, (cost, bonus, stops) in steps[at].items():
            total, used = (spent, free + 1) if free < bonus else (spent + cost, free)
            if total <= limit and total < best.get((to, used, stops), FAR) and to not in front.held:
                best[to, used, stops] = total
                heappush(queue, Way(total, length + 1, (*path, to), used, stops))


def spread(steps: Steps, start: str, front: Front, limit: int = FAR) -> Iterator[tuple[int, Path]]:
    """Yield the cheapest path to each hex within reach, nearest first."""
    found = set()
    for way in _ways(steps, [Way(0, 0, (start,))], front, limit):
        if way.path[-1] not in found:
            found.add(way.path[-1])
            yield way.spent, way.path


def reach(board: HexBoard, unit: HexUnit, front: Front) -> dict[str, Path]:
    """Return a way to each hex that a unit can move to."""
    if not unit.movement:
        return {unit.at: (unit.at,)}
    front = front.against(unit)
    steps = {to: (unit.at, to) for to in board.exits[unit.at] if to not in front.held}
    return steps | {path[-1]: path for _, path in spread(board.steps, unit.at, front, POINT * unit.movement)}


def _through(steps: Steps, unit: HexUnit, stops: Sequence[str], front: Front) -> Way | None:
    """Return the cheapest way through some hexes, even if the unit cannot afford it."""
    ways = [Way(0, 0, (unit.at,))]
    for left, stop in zip(range(len(stops) - 1, -1, -1), stops, strict=True):
        arrivals: list[Way] = []
        least_free = min(way.free for way in ways)
        for way in _ways(steps, ways, front, FAR):
            if arrivals and way.spent > POINT * unit.movement:
                break
            if way.path[-1] == stop:
                arrivals.append(way)
                # The cheapest way to a waypoint may not be the best one to go on from.
                if not left or (way.free == least_free and not way.stopped):
                    break
        if not (ways := arrivals):
            return None
    return ways[0]


def _points(spent: int) -> str:
    whole, part = divmod(Fraction(spent, POINT), 1)
    return " ".join(str(number) for number in (whole, part) if number)


def route(board: HexBoard, unit: HexUnit, stops: Sequence[str], front: Front) -> Path | str:
    """Return a unit's cheapest legal path through some hexes, or why there is none."""
    for at in stops:
        if at not in board.terrain:
            return f"{at} is not on the map."
        if board.terrain[at].closed:
            return f"{at} is {board.terrain[at].name}, which no unit may enter."
        if at in front.held:
            return f"The enemy holds {at}. To take it, move next to it, attack it and advance."
        if at in front.zones and not unit.attack:
            return f"{unit.name} cannot attack, so it may not enter the enemy's zone of control at {at}."
    if not unit.movement:
        return f"{unit.name} cannot move."
    way = f"from {unit.at} to {stops[-1]}" + (" by that way" if len(stops) > 1 else "")
    length = sum(grid.distance(*leg) for leg in pairwise((unit.at, *stops)))
    if length > 2 * board.farthest(unit.movement):
        return f"{unit.name} has {unit.movement} movement points, and it is {length} hexes {way}."
    found = _through(board.steps, unit, stops, front.against(unit))
    if found and found.spent <= POINT * unit.movement:
        return found.path
    if len(stops) == 1 and board.touches(unit.at, stops[0]):
        return unit.at, stops[0]  # One hex is always allowed, or slow units could never climb.
    return _obstacle(board, unit, stops, front, way)


def _obstacle(board: HexBoard, unit: HexUnit, stops: Sequence[str], front: Front, way: str) -> str:
    free = _through(board.steps_without_stops, unit, stops, Front())
    if free is None:
        return f"No path leads {way}."
    if free.spent > POINT * unit.movement:
        return (
            f"{unit.name} has {unit.movement} movement points, and needs {_points(free.spent)} to go {way}."
        )
    # If a way leads round the terrain, it is the enemy who bars it.
    around = _through(board.steps, unit, stops, Front())
    for at, to in pairwise((around if around and around.spent <= POINT * unit.movement else free).path):
        if to in front.zones or to in front.held:
            break
        if board.steps[at][to].stops:
            terrain = board.terrain[to].name
            return f"{unit.name} cannot get {way}: it must stop on entering {terrain}, as at {to}."
    return f"{unit.name} cannot get {way}: it must stop in the enemy's zone of control, as at {to}."


def retreat(position: HexPosition, unit: HexUnit, length: int) -> Path | None:
    """Return the way back that suits a unit's standing instruction, if any is open."""
    board, front = position.board, Front.facing(position, unit.side)
    barred = front.held | front.zones
    paths: list[Path] = [(unit.at,)]
    for _ in range(length):
        paths = [(*path, to) for path in paths for to in board.exits[path[-1]] if to not in barred]
    paths = [p for p in paths if grid.distance(unit.at, p[-1]) == length and position.has_room(unit, p[-1])]
    goals = [unit.toward] if unit.toward else board.region(position.scenario.side(unit.side).home)

    def merit(path: Path) -> tuple[int, int, tuple[int, int]]:
        homeward = min((grid.distance(path[-1], goal) for goal in goals), default=0)
        clear = min((grid.distance(path[-1], enemy) for enemy in front.held), default=0)
        return homeward, -clear, grid.locate(path[-1])

    return min(paths, key=merit, default=None)


def supplied(position: HexPosition, side: str) -> set[str]:
    """Return the hexes from which a path leads to a side's home or to one of its supply units."""
    front, own = Front.facing(position, side), position.present(side)
    barred = front.held | (front.zones - {unit.at for unit in own})
    home = position.board.region(position.scenario.side(side).home)
    found = ({at for at in home if position.board.is_open(at)} | {u.at for u in own if u.supply}) - barred
    edge = list(found)
    while edge:
        fresh = position.board.exits[edge.pop()].keys() - found - barred
        found |= fresh
        edge += fresh
    return found


def cut_off(position: HexPosition, side: str) -> list[str]:
    """Name a side's units that have no path to supply, in a scenario where that matters."""
    if not position.scenario.rules.isolation or position.placing:
        return []
    reached = supplied(position, side)
    return [unit.name for unit in position.troops(side) if unit.at not in reached]


def nearest_room(position: HexPosition, unit: HexUnit, at: str, barred: frozenset[str]) -> str | None:
    ways = spread(position.board.steps_without_roads, at, Front())
    return next((p[-1] for _, p in ways if p[-1] not in barred and position.has_room(unit, p[-1])), None)
