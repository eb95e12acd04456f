"""Where each unit stands and each order runs, so that they keep out of each other's way."""

import cmath
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from PIL import Image

from pbmserver.games.art.colours import PowerColours
from pbmserver.games.art.pen import along, curve, gap_to, heading, length, nearest, section
from pbmserver.games.diplomacy.board import province_of
from pbmserver.games.diplomacy.drawing import arrows
from pbmserver.games.diplomacy.drawing.arrows import Path
from pbmserver.games.diplomacy.drawing.chart import UNIT_RADIUS, Chart
from pbmserver.games.diplomacy.drawing.description import BoardPicture
from pbmserver.games.diplomacy.drawing.picture import DISLODGED, LOST, POSSIBLE_RETREAT
from pbmserver.games.diplomacy.orders import CONVOY, HOLD, MOVE, RETREAT

_RIM = UNIT_RADIUS + 4
_CLEAR = UNIT_RADIUS + 9
_BENDS = (0, 0.12, -0.12, 0.22, -0.22, 0.34, -0.34)

Style = Callable[[Image.Image, Path, PowerColours, bool], None]


class OrderLine(NamedTuple):
    style: Style
    path: Path
    power: int
    failed: bool = False


class Placement:
    def __init__(self, chart: Chart, picture: BoardPicture) -> None:
        self._chart, self._orders = chart, picture["orders"]
        self._standing: dict[str, complex] = {}
        self._dislodged: dict[tuple[int, str], complex] = {}
        self._moves: dict[tuple[str, str], Path] = {}
        self._attempts = {(province_of(p[0]), province_of(p[-1])) for _, v, p, _ in self._orders if v == MOVE}
        self._marks = [label.spots[0] for label in chart.labels if len(label.spots) < 3]
        self._spots: list[complex] = []
        self._departures: list[OrderLine] = []
        self.linked = bool(chart.links)
        self.units: list[tuple[complex, int, str, str]] = []
        """The point, power, kind and state of each."""
        for power, kind, place, state in sorted(picture["units"], key=lambda u: u[3] in (DISLODGED, LOST)):
            province, at = province_of(place), self._point(place)
            if province in self._standing:
                at = self._dislodged[power, province] = self._aside(power, province, at)
            self._standing.setdefault(province, at)
            self.units.append((at, power, kind, state))
            self._spots.append(at)
        self.lines = [*self._lines(), *self._departures]

    def _point(self, place: str) -> complex:
        return self._chart.places.get(place) or self._chart.places[province_of(place)]

    def _unit(self, place: str) -> complex:
        """Return where the unit in a province stands, on whatever coast, or else the place itself."""
        return self._standing.get(province_of(place)) or self._point(place)

    def _aside(self, power: int, province: str, home: complex) -> complex:
        """Find room for a dislodged unit beside the one that took its place."""
        victor = self._standing[province]
        if abs(home - victor) > 2 * _RIM:
            return home
        ways = [
            (victor, self._point(path[-2]))
            for _, verb, path, _ in self._orders
            if verb == MOVE and province_of(path[-1]) == province
        ]
        # Its own order should not have to go round the victor.
        goals = [
            self._point(path[-1])
            for owner, _, path, _ in self._orders
            if owner == power and province_of(path[0]) == province and len(path) > 1
        ]
        units = [at for at in self._spots if 0 < abs(at - victor) < 110]
        marks = [at for at in self._marks if abs(at - victor) < 90]

        def crowding(at: complex) -> float:
            cost = sum(3 * max(0, 76 - abs(at - unit)) for unit in units)
            cost += sum(max(0, 38 - abs(at - mark)) for mark in marks)
            cost += sum(6 * max(0, 44 - gap_to(at, way)) for way in ways)
            cost += sum(1.5 * max(0, _CLEAR + 5 - gap_to(victor, (at, goal))) for goal in goals)
            return cost if self._chart.holds(province, at) else cost + 25

        return min((victor + cmath.rect(45, cmath.tau * n / 16) for n in range(16)), key=crowding)

    def _lines(self) -> Iterator[OrderLine]:
        """Yield the lines from the bottom up. Moves are laid first, because the others join them."""
        moves = [
            self._move(*order) for order in self._orders if order[1] in (MOVE, RETREAT, POSSIBLE_RETREAT)
        ]
        yield from sorted(moves, key=lambda line: not line.failed)
        for power, verb, path, failed in self._orders:
            if verb == HOLD:
                yield OrderLine(arrows.hold, [self._unit(path[0])], power)
            elif verb not in (MOVE, RETREAT, POSSIBLE_RETREAT):
                yield from self._help(power, verb, path, failed)

    def _move(self, power: int, verb: str, places: Sequence[str], failed: bool) -> OrderLine:
        origin, target = province_of(places[0]), province_of(places[-1])
        start = self._point(places[0])
        if failed or verb != MOVE:
            start = self._dislodged.get((power, origin), start)
        end = self._unit(places[-1])
        meets = (target, origin) in self._attempts
        style = {MOVE: arrows.move, RETREAT: arrows.retreat}.get(verb, arrows.possible_retreat)
        if len(places) == 2:
            start = self._leap(OrderLine(style, (start, end), power, failed), places)
        if len(places) > 2:
            path = self._convoy_path([start, *map(self._unit, places[1:-1]), end])
        else:
            # Units that meet head on each keep to their right.
            path = self._way(start, end, (min(0.2, 18 / (abs(end - start) or 1)),) if meets else _BENDS)
        total = length(path)
        short = _RIM if target in self._standing else 6
        if failed:
            short += 3 if target in self._standing else 12
        path = section(path, 0, max(total - short, total / 2))
        if verb == MOVE:
            self._moves[origin, target] = path
        return OrderLine(style, path, power, failed)

    def _leap(self, line: OrderLine, places: Sequence[str]) -> complex:
        """Return where a line starts. One that goes round the outside leaves the map and comes in again."""
        if (province_of(places[0]), province_of(places[-1])) not in self._chart.leaps:
            return line.path[0]
        start, end = line.path
        self._departures.append(line._replace(path=(start, self._outside(start, 1))))
        return self._outside(end, -1)

    def _outside(self, at: complex, side: int) -> complex:
        """Return a point beyond the nearest edge, a little to one side so that ways in and out differ."""
        width, height = self._chart.regions.size
        gaps = {-1 + 0j: at.real, 1 + 0j: width - at.real, -1j: at.imag, 1j: height - at.imag}
        way = min(gaps, key=gaps.__getitem__)
        return at + way * (gaps[way] + 50) * (1 + 0.5j * side)

    def _help(self, power: int, verb: str, places: Sequence[str], failed: bool) -> Iterator[OrderLine]:
        start = self._dislodged.get((power, province_of(places[0])), self._point(places[0]))
        if len(places) == 2:
            end = self._unit(places[1])
            path = self._way(
                self._leap(OrderLine(arrows.support_hold, (start, end), power, failed), places), end
            )
            yield OrderLine(
                arrows.support_hold, section(path, 0, max(1, length(path) - _RIM - 3)), power, failed
            )
            return
        key = province_of(places[1]), province_of(places[2])
        if key not in self._moves:
            ends = self._point(places[1]), self._unit(places[2])
            path = self._way(self._leap(OrderLine(arrows.supposed, ends, power), places[1:]), ends[1])
            self._moves[key] = section(path, 0, max(1, length(path) - _RIM))
            yield OrderLine(arrows.supposed, self._moves[key], power)
        move = self._moves[key]
        total = length(move)
        if verb == CONVOY:
            goal = self._near(nearest(self._near(start, move[0]), move), start)
            yield OrderLine(arrows.convoy, (start, goal), power, failed)
        else:
            goal = along(move, max(total - 46, min(total - 20, _RIM + 8), total / 2))
            start = self._leap(OrderLine(arrows.support, (start, goal), power, failed), places)
            yield OrderLine(arrows.support, self._way(start, goal), power, failed)

    def _near(self, point: complex, other: complex) -> complex:
        """On a map that wraps, return the copy of a point that is nearest to another."""
        width = self._chart.regions.width
        return point - width * round((point - other).real / width) if self._chart.wraps else point

    def _way(self, start: complex, end: complex, bends: Sequence[float] = _BENDS) -> Path:
        """Return the straightest path that runs over no other unit."""
        end = self._near(end, start)
        middle, reach = (start + end) / 2, abs(end - start) / 2
        units = [at for at in self._spots if abs(at - middle) < reach + 9 and at not in (start, end)]

        def cost(bend: float) -> float:
            path = (start, middle + (end - start) * bend * 1j, end)
            return sum(max(0, _CLEAR - gap_to(at, path)) for at in units) + max(22, reach / 5) * abs(bend)

        bend = min(bends, key=cost) if units and cost(bends[0]) else bends[0]
        return curve((start, middle + (end - start) * bend * 1j, end)) if bend else (start, end)

    def _convoy_path(self, stops: list[complex]) -> Path:
        """Return a path that passes beside each convoying fleet, on the inside of the turn."""
        for n in range(1, len(stops)):
            stops[n] = self._near(stops[n], stops[n - 1])
        points = [stops[0]]
        for before, fleet, after in zip(stops, stops[1:], stops[2:], strict=False):
            across = heading(after - before) * 1j
            side = 1 if ((before - fleet) / across).real >= 0 else -1
            points.append(fleet + side * across * (_RIM + 24))
        return curve([*points, stops[-1]])


def failure_point(line: OrderLine) -> complex:
    """Return where a failed order is crossed out."""
    total = length(line.path)
    distance = (_RIM + total) / 2 if line.style in (arrows.convoy, arrows.support_hold) else total - 24
    if line.style is arrows.support:
        distance = min(_RIM + 16, (_RIM + total) / 2)
    return along(line.path, max(distance, _RIM + 4))
