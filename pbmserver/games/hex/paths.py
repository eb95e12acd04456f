"""Ways across the board: for moves, for retreats, and for supply."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import pairwise

from pbmserver.games.hex import grid
from pbmserver.games.hex.board import HexBoard
from pbmserver.games.hex.position import HexPosition, HexUnit

Path = tuple[str, ...]
"""Every hex from the first to the last."""
FAR = 10**6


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


def spread(board: HexBoard, start: str, front: Front, limit: int = FAR) -> Iterator[tuple[int, Path]]:
    """Yield the cheapest path to each hex within reach, nearest first."""
    queue: list[tuple[int, int, Path]] = [(0, 0, (start,))]
    best = {start: 0}
    while queue:
        spent, _, path = heappop(queue)
        if spent > best[path[-1]]:
            continue
        yield spent, path
        if path[-1] in front.zones and len(path) > 1:
            continue
        for to, cost in board.exits[path[-1]].items():
            if to not in front.held and spent + cost <= limit and spent + cost < best.get(to, FAR):
                best[to] = spent + cost
                heappush(queue, (spent + cost, len(path), (*path, to)))


def reach(board: HexBoard, unit: HexUnit, front: Front) -> dict[str, Path]:
    """Return a way to each hex that a unit can move to."""
    front = front.against(unit)
    steps = {to: (unit.at, to) for to in board.exits[unit.at] if to not in front.held and unit.movement}
    return steps | {path[-1]: path for _, path in spread(board, unit.at, front, unit.movement)}


def _through(board: HexBoard, start: str, stops: Sequence[str], front: Front) -> Path | None:
    whole: Path = (start,)
    for stop in stops:
        if stop != whole[-1] and len(whole) > 1 and whole[-1] in front.zones:
            return None
        leg = next((path for _, path in spread(board, whole[-1], front) if path[-1] == stop), None)
        if leg is None:
            return None
        whole += leg[1:]
    return whole


def cost(board: HexBoard, path: Path) -> int:
    return sum(board.exits[at][to] for at, to in pairwise(path))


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
    if (length := sum(grid.distance(*leg) for leg in pairwise((unit.at, *stops)))) > 2 * unit.movement:
        return f"{unit.name} has {unit.movement} movement points, and it is {length} hexes {way}."
    path = _through(board, unit.at, stops, front.against(unit))
    if path and cost(board, path) <= unit.movement:
        return path
    if len(stops) == 1 and board.touches(unit.at, stops[0]):
        return unit.at, stops[0]  # One hex is always allowed, or slow units could never climb.
    free = _through(board, unit.at, stops, Front())
    if free is None:
        return f"No path leads {way}."
    if cost(board, free) > unit.movement:
        return f"{unit.name} has {unit.movement} movement points, and needs {cost(board, free)} to go {way}."
    stop = next(at for at in free[1:] if at in front.zones or at in front.held)
    return f"{unit.name} cannot get {way}: it must stop in the enemy's zone of control, as at {stop}."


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


def nearest_room(position: HexPosition, unit: HexUnit, at: str, barred: frozenset[str]) -> str | None:
    ways = spread(position.board, at, Front())
    return next((p[-1] for _, p in ways if p[-1] not in barred and position.has_room(unit, p[-1])), None)
