"""A chart for any map: a tile for each province, and a line for each border."""

import json
from collections.abc import Iterable
from functools import lru_cache

from PIL import Image, ImageDraw

from pbmserver.games.diplomacy.board import province_of
from pbmserver.games.diplomacy.drawing.chart import COAST_TEXT, GROUNDS, Chart, Label, name_label
from pbmserver.games.diplomacy.drawing.colours import INK, SEA_INK, WHITE, mix
from pbmserver.games.diplomacy.drawing.layout import Places, lay_out
from pbmserver.games.diplomacy.drawing.pen import Shape, curve, dashes, gap_to, heading, paint, write
from pbmserver.ruleset import Json

_RADIUS = 46
_MARGIN = 80
_NARROWEST = 900
_BY_LAND = mix(INK, WHITE, 0.5)
_BY_SEA = mix(SEA_INK, WHITE, 0.33)


@lru_cache(maxsize=2)
def tiled_chart(text: str) -> Chart:
    """Draw the table of provinces that `picture` wrote, given as JSON."""
    provinces: Json = json.loads(text)
    borders = {
        code: sorted(
            {*entry["army"], *(province_of(to) for reach in entry["fleet"].values() for to in reach)}
        )
        for code, entry in provinces.items()
    }
    middles = lay_out(borders, {code: complex(*e["at"]) for code, e in provinces.items() if e["at"]})
    right, bottom = (int(max(getattr(p, axis) for p in middles.values())) for axis in ("real", "imag"))
    size = max(_NARROWEST, right + 2 * _MARGIN), bottom + 2 * _MARGIN + 30
    middles = {code: p + complex((size[0] - right) // 2, _MARGIN) for code, p in middles.items()}
    coasts = dict(_coasts(provinces, middles))
    ground = Image.new("RGB", size, WHITE)
    _draw_borders(ground, provinces, middles, coasts)
    regions, ink, outline = Image.new("L", size, 255), Image.new("L", size), _outline()
    # A number need only tell a tile from those that share its box.
    numbers, boxes = {code: number % 255 for number, code in enumerate(middles)}, {}
    for code, at in middles.items():
        x, y = int(at.real), int(at.imag)
        boxes[code] = (x - _RADIUS, y - _RADIUS, x + _RADIUS, y + _RADIUS)
        box = (x - _RADIUS, y - _RADIUS, x + _RADIUS - 1, y + _RADIUS - 1)
        ImageDraw.Draw(regions).ellipse(box, numbers[code])
        ImageDraw.Draw(ground).ellipse(box, GROUNDS[provinces[code]["kind"]])
        ink.paste(200, (box[0] - 2, box[1] - 2), outline)
    ground.paste(INK, mask=ink)
    labels = [name_label(at + 28j, code, provinces[code]["kind"]) for code, at in middles.items()]
    for place, way in coasts.items():
        at = middles[province_of(place)] + way * (_RADIUS + 13)
        paint(ground, [Shape((at - 3, at + 3), 19)], (SEA_INK, 1), (WHITE, 0))
        labels.append(Label(at, place.partition("/")[2].lower(), COAST_TEXT, INK))
    places = {code: at - 2j for code, at in middles.items()}
    places |= {place: middles[province_of(place)] + way * 27 for place, way in coasts.items()}
    centers = {code: at - 34j for code, at in middles.items()}
    return Chart(ground, regions, ink, numbers, boxes, places, centers, labels)


def _outline() -> Image.Image:
    side = 2 * _RADIUS + 4
    large = Image.new("L", (4 * side, 4 * side))
    ImageDraw.Draw(large).ellipse((4, 4, 4 * side - 5, 4 * side - 5), outline=255, width=8)
    return large.reduce(4)


def _coasts(provinces: Json, middles: Places) -> Iterable[tuple[str, complex]]:
    """Yield each named coast with the way that it faces: towards its neighbours, and away from its twin."""
    for code, entry in provinces.items():
        ways = {
            place: heading(sum(heading(middles[province_of(to)] - middles[code]) for to in reach))
            for place, reach in entry["fleet"].items()
            if place != code
        }
        for n, (place, way) in enumerate(ways.items()):
            yield place, heading(way - 0.8 * sum(ways.values()) / len(ways) + 0.02 * 1j**n)


def _draw_borders(ground: Image.Image, provinces: Json, middles: Places, coasts: Places) -> None:
    def port(place: str) -> complex:
        return middles[province_of(place)] + coasts.get(place, 0) * (_RADIUS + 13)

    by_land = {(code, to) for code, entry in provinces.items() for to in entry["army"] if code < to}
    by_sea = {(a, b) for e in provinces.values() for a, reach in e["fleet"].items() for b in reach if a < b}
    for pair in sorted(by_land | by_sea):
        others = [at for code, at in middles.items() if code not in map(province_of, pair)]
        _draw_border(ground, _skirt(port(pair[0]), port(pair[1]), others), pair in by_land, pair in by_sea)
    for n, (word, land, sea) in enumerate(
        (("armies", True, False), ("fleets", False, True), ("both", True, True))
    ):
        at = complex(24 + 160 * n, ground.height - 24)
        _draw_border(ground, (at, at + 56), land, sea)
        write(ground, at + 66, word, 21, INK, align=0)


def _draw_border(ground: Image.Image, path: tuple[complex, ...], by_land: bool, by_sea: bool) -> None:
    if by_land:
        paint(ground, [Shape(path, 1.8)], (_BY_LAND, 0))
    if by_sea:
        paint(ground, dashes(path, 4, 0.1, 9), (_BY_SEA, 0))


def _skirt(start: complex, end: complex, tiles: list[complex]) -> tuple[complex, ...]:
    """Bend a line round the tiles in its way, lest it seem to end at one of them."""
    middle = (start + end) / 2
    tiles = [at for at in tiles if abs(at - middle) < abs(end - start) / 2 + _RADIUS]
    paths = (curve((start, middle + (end - start) * 0.05j * n, end)) for n in sorted(range(-6, 7), key=abs))
    return min(paths, key=lambda path: sum(max(0, _RADIUS + 9 - gap_to(at, path[::4])) for at in tiles))
