"""Places for the tiles of a map that has no chart: where its GM put them, or where its borders suggest."""

import cmath
from collections.abc import Collection, Mapping
from itertools import combinations
from statistics import median

PITCH = 160
"""The usual distance between neighbouring tiles."""
WIDEST = 3000
_NEAREST = 134

Borders = Mapping[str, Collection[str]]
Places = dict[str, complex]


def lay_out(borders: Borders, given: Mapping[str, complex]) -> Places:
    """Return the middle of each tile in pixels, with the top left one at about zero."""
    places = _extend(borders, _scaled(given)) if len(set(given.values())) > 1 else _unfold(borders)
    span = max(abs(a - b) for a, b in _extremes(places)) or 1
    places = {code: place * min(1, WIDEST / span) for code, place in places.items()}
    _separate(places)
    corner = complex(min(p.real for p in places.values()), min(p.imag for p in places.values()))
    return {code: complex(round((p - corner).real), round((p - corner).imag)) for code, p in places.items()}


def _extremes(places: Places) -> list[tuple[float, float]]:
    xs, ys = [p.real for p in places.values()], [p.imag for p in places.values()]
    return [(min(xs), max(xs)), (min(ys), max(ys))]


def _scaled(given: Mapping[str, complex]) -> Places:
    points, origin = set(given.values()), next(iter(given.values()))
    usual = median(min(abs(point - other) for other in points if other != point) for point in points)
    return {code: (point - origin) / usual * PITCH for code, point in given.items()}


def _extend(borders: Borders, given: Places) -> Places:
    """Put each tile that has no place among its neighbours."""
    middle = sum(given.values()) / len(given)
    places = {code: given.get(code, middle) for code in borders}
    for _ in range(30):
        for code, neighbours in borders.items():
            if code not in given and neighbours:
                places[code] = sum(places[other] for other in neighbours) / len(neighbours)
    return places


def _steps(borders: Borders, source: str) -> dict[str, int]:
    steps, queue = {source: 0}, [source]
    for code in queue:
        for other in borders[code]:
            if other not in steps:
                steps[other] = steps[code] + 1
                queue.append(other)
    beyond = steps[queue[-1]] + 1
    return {code: steps.get(code, beyond) for code in borders}


def _unfold(borders: Borders) -> Places:
    """Make distances on the page like distances in moves (stress majorisation), from a start by landmarks."""
    steps = {code: _steps(borders, code) for code in borders}
    landmarks = [max(borders, key=lambda code: sum(steps[code].values()))]
    for _ in range(3):
        landmarks.append(max(borders, key=lambda code: min(steps[mark][code] for mark in landmarks)))
    west, east, north, south = (steps[mark] for mark in landmarks)
    places = {
        code: complex(west[code] - east[code], north[code] - south[code]) / 2 + cmath.rect(0.1, n)
        for n, code in enumerate(borders)
    }
    pulls = {code: [(other, far, far**-2) for other, far in steps[code].items() if far] for code in borders}
    for _ in range(max(5, min(60, 1_000_000 // len(borders) ** 2))):
        for code, others in pulls.items():
            here, total = places[code], 0j
            for other, far, weight in others:
                way = here - places[other]
                total += weight * (places[other] + far * way / (abs(way) or 1))
            places[code] = total / (sum(weight for _, _, weight in others) or 1)
    return {code: place * PITCH * 1.35 for code, place in places.items()}


def _separate(places: Places) -> None:
    """Push apart the tiles that are too close."""
    for _ in range(12):
        near = [(a, b) for a, b in combinations(places, 2) if abs(places[a] - places[b]) < 2 * _NEAREST]
        for _ in range(20):
            for n, (a, b) in enumerate(near):
                way = places[b] - places[a] or cmath.rect(1, n)
                if abs(way) < _NEAREST:
                    push = way * ((_NEAREST + 2) / abs(way) - 1) / 2
                    places[a] -= push
                    places[b] += push
