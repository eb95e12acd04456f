"""Find where in each province the unit, the name, the centre's mark and the coasts go."""

import numpy as np
from scipy import ndimage

from pbmserver.games.art.pen import font
from pbmserver.games.diplomacy.board import province_of
from pbmserver.games.diplomacy.drawing.chart import (
    CENTER_SIZE,
    COAST_TEXT,
    LABEL_TEXT,
    NOTE_ROW,
    UNIT_RADIUS,
    label_of,
    note_lines,
)

MARGIN = 70
UNIT_GAP = 92
"""Units this far apart leave room for an arrow between them."""


class Plot:
    """One piece of a province, in a window of its own. Positions are arrays of (y, x)."""

    def __init__(self, inside, taken):
        self.inside, self.taken = inside, taken
        self.grid = np.indices(inside.shape)
        self.depth = ndimage.distance_transform_edt(inside)
        weights = self.depth.ravel() ** 2
        self.centroid = np.array([np.average(axis.ravel(), weights=weights) for axis in self.grid])

    def away(self, point):
        return np.hypot(self.grid[0] - point[0], self.grid[1] - point[1])

    def spill(self, size):
        """Return for each position how badly a box of this width and height would fit."""
        bad = (self.depth < 2.5) + 3.0 * self.taken
        return ndimage.uniform_filter(bad, size[::-1], mode="constant", cval=1)

    def take(self, point, size, taken=True):
        sides = zip(point, size[::-1], strict=True)
        self.taken[tuple(slice(at - side // 2, at + side // 2) for at, side in sides)] = taken

    def others(self, label, size):
        """Yield more places for a name, for when an order runs over the first."""
        spill = self.spill(size)
        cost = np.where(spill < 0.16, self.away(label) + 450 * spill, np.inf)
        for _ in range(11):
            cost[self.away(label) < 17] = np.inf
            label = np.unravel_index(cost.argmin(), cost.shape)
            if cost[label] > 150:
                return
            yield label

    def arrange(self, sizes, units):
        """Place boxes of these sizes. The first is the unit, and the others keep close to it."""
        spills = [self.spill(size) for size in sizes]
        first = 110 * spills[0] + 0.22 * self.away(self.centroid) + np.where(self.depth < 4, 999, 0)
        for other in units:
            first += 0.9 * (UNIT_GAP - self.away(other)).clip(0)
        coarse = np.full(first.shape, np.inf)
        coarse[::5, ::5] = first[::5, ::5]
        units = [np.unravel_index(flat, first.shape) for flat in np.argsort(coarse, None, "stable")[:120]]
        trials = [(first[unit], *_place_around(unit, sizes, spills)) for unit in units if self.inside[unit]]
        points = min(trials, key=lambda trial: trial[0] + trial[1])[2]
        for point, size in zip(points, sizes, strict=False):
            self.take(point, size)
        return points

    def best(self, cost, size):
        point = np.unravel_index(np.argmin(cost), cost.shape)
        self.take(point, size)
        return point


def _place_around(unit, sizes, spills):
    """Place the name and the centre's mark around a unit. Return the cost, and all the positions."""
    window = tuple(slice(at - MARGIN, at + MARGIN) for at in unit)
    rows, columns = np.ogrid[window]
    points, total = [unit], 0
    for size, spill, weight, side in zip(sizes[1:], spills[1:], (420, 300), (34, -34), strict=False):
        down, across = rows - unit[0], columns - unit[1]
        cost = weight * spill[window] + 0.35 * np.hypot(down, across) + 0.12 * np.hypot(down - side, across)
        for (y, x), other in zip(points, sizes, strict=False):
            overlaps = (2 * abs(columns - x) < size[0] + other[0]) & (2 * abs(rows - y) < size[1] + other[1])
            cost += np.where(overlaps, 999, 0)
        row, column = np.unravel_index(cost.argmin(), cost.shape)
        points.append((rows[row, 0], columns[0, column]))
        total += cost.min()
    return total, points


def letter(board, regions, numbers, notes):
    """Return the spots of every province, as the chart's JSON holds them."""
    padded = np.pad(regions, MARGIN, constant_values=255)
    taken, spots = padded == 255, {}
    areas = np.bincount(regions.ravel())
    for code in sorted(board.provinces, key=lambda code: areas[numbers[code]]):
        pieces = ndimage.label(padded == numbers[code])[0]
        sizes = np.bincount(pieces.ravel())[1:]
        order = [n + 1 for n in np.argsort(-sizes)]
        units = [spot["unit"] for spot in spots.values()]
        piece = _plot(pieces == order[0], taken)
        spots[code] = spot = _spot(board, code, piece, units, padded, numbers, notes.get(code))
        # A sea that the edge of the world cuts in two is named on both sides.
        for piece in (n for n in order[1:] if sizes[n - 1] > 2500 and board.provinces[code].kind == "sea"):
            plot, _, place = _plot(pieces == piece, taken)
            cost = 300 * plot.spill((50, 22)) + plot.away(plot.centroid)
            spot["labels"].append([place(plot.best(cost, (50, 22)))])
    return dict(sorted(spots.items()))


def _plot(inside, taken):
    window = tuple(slice(axis.min() - MARGIN, axis.max() + MARGIN + 1) for axis in np.nonzero(inside))

    def place(point):
        return [int(point[n] + window[n].start - MARGIN) for n in (1, 0)]

    return Plot(inside[window], taken[window]), window, place


def _spot(board, code, piece, units, regions, numbers, note):
    province, (plot, window, place) = board.provinces[code], piece
    name = (round(font(LABEL_TEXT).getlength(label_of(code, province.kind))) + 2, LABEL_TEXT - 3)
    if province.kind == "impassable":
        return {"labels": [], "unit": place(plot.centroid)}
    if lines := note_lines(note or ""):
        name = (round(max(map(font(COAST_TEXT).getlength, lines))) + 8, name[1] + NOTE_ROW * len(lines))
    sizes = [(2 * UNIT_RADIUS + 6, 2 * UNIT_RADIUS + 8), name]
    if province.center:
        sizes.append(np.add(CENTER_SIZE, 2))
    units = [np.subtract(at, place((0, 0)))[::-1] for at in units]
    near = [at for at in units if (at > -UNIT_GAP).all() and (at - UNIT_GAP < plot.inside.shape).all()]
    unit, label, *center = plot.arrange(sizes, near)
    spot = {"unit": place(unit), "labels": [[place(label)]]}
    spot["labels"][0][0][1] -= NOTE_ROW * len(lines) // 2
    if center:
        spot["center"] = [place(center[0])]
    seas = [other for other in board.borders[code] if board.provinces[other].kind == "sea"]
    for coast in province.coasts:
        reach = {province_of(to) for to in board.fleet_adjacency[f"{code}/{coast}"]}
        own, other = (
            np.isin(regions[window], [numbers[sea] for sea in seas if (sea in reach) == wanted])
            for wanted in (True, False)
        )
        spot.setdefault("coasts", {})[coast] = [*map(place, _coast(plot, own, other))]
    # When the picture is drawn, a name and a centre's mark will keep off each other.
    for point, size in zip((label, *center), sizes[1:], strict=True):
        plot.take(point, size, False)
    spot["labels"][0] += [] if note else map(place, plot.others(label, name))
    if center:
        spot["center"] += map(place, plot.others(center[0], sizes[2]))
    for point, size in zip((label, *center), sizes[1:], strict=True):
        plot.take(point, size)
    return spot


def _coast(plot, sea, other_seas):
    """Return where a fleet lies on a coast, and two places for the coast's name."""
    offshore = ndimage.distance_transform_edt(~sea)
    shore = plot.inside & (offshore < 2)
    middle = plot.away(np.argwhere(shore).mean(axis=0))
    name, size = (22, COAST_TEXT), (2 * UNIT_RADIUS + 4, 2 * UNIT_RADIUS + 4)
    astray = ~plot.inside | (offshore > UNIT_RADIUS)
    if other_seas.any():
        astray |= ndimage.distance_transform_edt(~other_seas) < offshore + 6
    crowd = ndimage.uniform_filter(plot.taken.astype(float), size)
    stray = ndimage.uniform_filter((~plot.inside & ~sea).astype(float), size)
    ashore = 200 * plot.spill(name) + 2 * offshore
    fleet = plot.best(
        200 * crowd + 90 * stray + 2 * abs(offshore - 6) + 0.15 * middle + np.where(astray, 999, 0), size
    )
    first = plot.best(ashore + 0.5 * plot.away(fleet), (0, 0))
    # While a fleet lies there, the name steps aside, into the water if need be.
    misfit = ndimage.uniform_filter(3.0 * plot.taken + (~plot.inside & ~sea), name[::-1])
    cost = 200 * misfit + 60 * plot.spill(name) + 1.5 * offshore + plot.away(fleet)
    second = plot.best(cost, name)
    plot.take(first, name)
    return fleet, first, second
