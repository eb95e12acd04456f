"""Build the charts in pbmserver/games/diplomacy/drawing/charts from the seeds beside this file.

    pip install numpy scipy scikit-image
    npm pack world-atlas@2.0.2 && tar xzf world-atlas-2.0.2.tgz
    python tests/tools/geometry/build.py package/countries-50m.json standard

docs/developer/charts.md explains the method and the seeds. A chart whose borders are wrong is not written.
"""

import argparse
import json
import sys
import tomllib
from pathlib import Path

import earth
import numpy as np
import shaping
from lettering import letter
from mending import Mender
from PIL import Image, ImageDraw
from scipy import ndimage

from pbmserver.games.diplomacy.board import board_named
from pbmserver.games.diplomacy.drawing.chart import CHARTS

FINE = 3
NEAR = 100
"""A border that cannot be drawn is a line if its ends are closer than this, and otherwise a note."""


def shape(frame, countries, numbers, wet):
    """Return the regions before they are mended, their seeds, and where each pixel came from."""
    settings = frame.settings
    regions, seeds = earth.divide(frame, countries, numbers, wet)
    seeds = ndimage.minimum_filter(seeds, 5)
    rough = shaping.tidy(regions[::2, ::2], seeds[::2, ::2], wet).repeat(2, 0).repeat(2, 1)
    crowded = settings.get("crowded", "").split()
    room = np.array([settings["room"] * (1.6 if code in crowded else 1) for code in numbers])
    source = shaping.even_out(rough, room, settings)
    regions, seeds = (ndimage.map_coordinates(a, source, order=0, mode="nearest") for a in (regions, seeds))
    regions = shaping.tidy(shaping.smooth(regions, wet, settings.get("coast", 2), 2, 3), seeds, wet)
    regions = shaping.fatten(regions, wet, settings["room"])
    return shaping.tidy(shaping.smooth(regions, wet, 1.6, 2.5, 10), seeds, wet), seeds, source


def mend(regions, seeds, wet, wanted, excused):
    for sigma in (3, 3, 2, 1, 0):
        mender = Mender(regions, wet, wanted, excused)
        if not any(mender.faults()):
            return mender
        mender.mend(reach=45)
        regions = mender.regions
        if sigma:
            regions = shaping.smooth(regions, wet, 1.2, sigma, sigma)
        regions = shaping.tidy(regions, seeds, wet)
    return Mender(regions, wet, wanted, excused)


def ink(regions, wet, waste):
    """Return each pixel's shade of ink: borders, coasts, shallows and hatching."""
    large = shaping.enlarge(regions, FINE)
    water = wet[large]

    def outline(values, width):
        edges = (ndimage.maximum_filter(values, 2) != ndimage.minimum_filter(values, 2)).astype("f")
        return ndimage.gaussian_filter(edges, width * FINE / 3) * width * FINE > 0.36

    lines = np.zeros(large.shape, np.uint8)
    lines[outline(large, 1.5) & water] = 92
    lines[outline(large, 1.3) & ~water] = 145
    lines[outline(water.astype(np.uint8), 1.5)] = 204
    small = np.array(Image.fromarray(lines).reduce(FINE))
    shallows = wet[regions] & (ndimage.distance_transform_edt(wet[regions]) < 6)
    hatching = (waste[regions] | (regions == earth.LAKE)) & (np.indices(regions.shape).sum(axis=0) % 7 == 0)
    strength = np.maximum((small + 33) // 66, hatching)
    return np.where(strength, strength + 1, shallows).astype(np.uint8)


def canals(frame, source):
    def find(point):
        row, column = np.unravel_index(
            np.hypot(source[1] - point[0], source[0] - point[1]).argmin(), source[0].shape
        )
        return [int(column), int(row)]

    return [[*map(find, frame.project(line))] for line in earth.lines_of(frame.settings.get("canals", ""))]


def links(regions, numbers, pairs):
    """Return lines for the borders that are not drawn, and notes for those too far apart for a line."""
    lines, far = [], {}
    for pair in pairs:
        one, other = (ndimage.distance_transform_edt(regions == numbers[code]) > 7 for code in pair)
        distance, nearest = ndimage.distance_transform_edt(~other, return_indices=True)
        start = np.unravel_index(np.where(one, distance, np.inf).argmin(), one.shape)
        if distance[start] < NEAR:
            ends = [[int(start[1]), int(start[0])], [int(nearest[1][start]), int(nearest[0][start])]]
            lines.append({"between": pair, "ends": ends})
        else:
            for here, there in (pair, pair[::-1]):
                far.setdefault(here, []).append(there)
    return lines, {code: "to " + " ".join(sorted(others)) for code, others in sorted(far.items())}


def sketch(regions, wet, numbers, path):
    """Save a rough picture, by which to move the seeds."""
    colours = np.random.default_rng(2).integers((165, 150, 90), (255, 240, 180), (256, 3))
    colours[: len(wet)][wet] = colours[: len(wet)][wet] // 3 + (50, 100, 190)
    colours[: earth.FIRST] = (90, 90, 90), (30, 50, 110)
    edges = ndimage.maximum_filter(regions, 2) != ndimage.minimum_filter(regions, 2)
    image = Image.fromarray((colours[regions] * ~edges[..., None]).astype(np.uint8))
    for code, number in numbers.items():
        if number >= earth.FIRST and (regions == number).any():
            middle = np.argwhere(regions == number)
            spot = middle[np.abs(middle - np.median(middle, axis=0)).sum(axis=1).argmin()]
            ImageDraw.Draw(image).text(spot[::-1].tolist(), code, "black", anchor="mm", font_size=20)
    image.save(path)


def build(name, countries, sketches):
    settings = tomllib.loads((Path(__file__).parent / "seeds" / f"{name}.toml").read_text(encoding="utf-8"))
    board, frame = board_named(name), earth.Frame(settings)
    codes = ["waste", "lake", *sorted(board.provinces)]
    kinds = ["impassable", "sea", *(board.provinces[code].kind for code in codes[earth.FIRST :])]
    numbers, wet, waste = (
        {c: n for n, c in enumerate(codes)},
        np.equal(kinds, "sea"),
        np.equal(kinds, "impassable"),
    )
    wanted = {(numbers[a], numbers[b]) for a in board.provinces for b in board.borders[a] if a < b}
    linked = [sorted(pair.split("-")) for pair in settings.get("links", "").split()]
    excused = {(numbers[a], numbers[b]) for a, b in linked}
    excused |= (walls := {tuple(sorted((n, m))) for n in np.flatnonzero(waste) for m in numbers.values()})
    regions, seeds, source = shape(frame, countries, numbers, wet)
    mender = mend(regions, seeds, wet, wanted | walls, excused)
    regions, faults = mender.regions, mender.faults()
    for words, pairs in zip(("touch, but must not", "must touch"), faults, strict=True):
        if pairs:
            print(
                f"{name}: these {words}:",
                *(f"{codes[a]}-{codes[b]}:{mender.lengths[a, b]}" for a, b in pairs),
            )
    if sketches:
        sketch(regions, wet, numbers, sketches / f"{name}.png")
    if any(faults):
        return False
    lines, notes = links(regions, numbers, linked)
    chart = {
        "regions": dict(zip(codes, kinds, strict=True)),
        "wraps": settings.get("wraps", False),
        "canals": canals(frame, source),
        "links": lines,
        "notes": notes,
        "spots": letter(board, regions, numbers, notes),
    }
    (CHARTS / f"{name}.json").write_text(json.dumps(chart, separators=(",", ":")) + "\n", encoding="utf-8")
    Image.fromarray(regions).save(CHARTS / f"{name}-regions.png", optimize=True)
    Image.fromarray(ink(regions, wet, waste)).save(CHARTS / f"{name}-ink.png", optimize=True)
    print(f"{name}: {len(wanted) - len(linked)} borders drawn, {len(linked)} linked")
    return True


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("countries", type=Path, help="countries-50m.json of the npm package world-atlas")
    parser.add_argument("maps", nargs="+", help="names of files in seeds/, without .toml")
    parser.add_argument(
        "--sketches", type=Path, help="a folder for rough pictures, made even of wrong charts"
    )
    arguments = parser.parse_args()
    countries = earth.read_countries(arguments.countries)
    built = [build(name, countries, arguments.sketches) for name in arguments.maps]
    return 0 if all(built) else 1


if __name__ == "__main__":
    sys.exit(main())
