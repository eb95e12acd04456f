"""From a picture's description to its PNG: Diplomacy's map, with a plate of people in each province."""

import cmath
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from math import ceil, inf

from PIL import Image

from pbmserver.games.art.colours import (
    ALARM,
    INK,
    LAND,
    SEA,
    SEA_INK,
    WASTE,
    WHITE,
    Colour,
    PowerColours,
    colours_of,
)
from pbmserver.games.art.pen import (
    Shape,
    dashes,
    disc,
    heading,
    length,
    measure,
    paint,
    section,
    stamp,
    write,
)
from pbmserver.games.civilization.picture import CivilizationPicture
from pbmserver.games.diplomacy.board import ARMY
from pbmserver.games.diplomacy.drawing import shared as drawing
from pbmserver.games.diplomacy.drawing.shared import (
    PLAIN,
    Chart,
    OccupiedCells,
    OrderLine,
    Placement,
    label_of,
    unit_sprite,
)

_FIGURES = 25
_HALF = 11
"""Half the height of a plate, without its rim."""
_RINGS = [cmath.rect(reach, cmath.tau * n / 16) for reach in (14, 26, 36, 46, 58, 72, 88) for n in range(16)]
_REBEL = "#d61020"
_MARGIN, _CELL, _ROW = 18, 305, 100


def draw(picture: CivilizationPicture) -> bytes:
    chart, powers = drawing.chart_of(picture), picture["powers"]
    power_colours = [colours_of(power["colour"]) for power in powers]
    tints = {code: power_colours[n].tint for code, (n, _, _, _) in picture["lands"].items() if n is not None}
    image = chart.coloured(tints | dict.fromkeys(picture["wasted"], WASTE))
    placement = Placement(chart, picture)
    # A plate carries its province's name, so that it cannot be taken for a neighbour's.
    plated = {label_of(code, "land") for code in picture["lands"]}
    unnamed = replace(chart, labels=[label for label in chart.labels if label.text not in plated])
    occupied = drawing.mark_board(image, unnamed, placement, picture)
    for code in picture["wasted"]:
        stamp(image, _trefoil(), chart.places[code])
    plates = [(_place(chart, occupied, code, sprite), code, sprite) for code, sprite in _plates(picture)]
    spots = {**chart.places, **{code: at for at, code, _ in plates}}
    for nation, origin, target, failed in picture["migrations"]:
        start, end = spots[origin], spots[target]
        if chart.wraps:
            end -= image.width * round((end - start).real / image.width)
        for line in drawing.wrapped_copies(chart, OrderLine(_migration_arrow, (start, end), nation, failed)):
            _migration_arrow(image, line.path, power_colours[nation], failed)
    for at, _, sprite in plates:
        stamp(image, sprite, at)
    parts = [
        image,
        _nations(picture, image.width),
        _key(picture, image.width),
        drawing.key_to_marks(placement, image.width),
    ]
    return drawing.framed(picture, parts)


def _plates(picture: CivilizationPicture) -> Iterator[tuple[str, Image.Image]]:
    powers = picture["powers"]
    for code, (owner, workers, bureaucrats, rebel) in picture["lands"].items():
        colour = _REBEL if rebel else None if owner is None else powers[owner]["colour"]
        yield code, _plate(colour, label_of(code, "land") + ("!" if rebel else ""), workers, bureaucrats)
    for nation, sea, count in picture["boats"]:
        yield sea, _plate(powers[nation]["colour"], powers[nation]["tag"], count, 0, afloat=True)


def _place(chart: Chart, occupied: OccupiedCells, code: str, sprite: Image.Image) -> complex:
    """Return the spot that covers least, lies most within the province, and is nearest its middle."""
    across, middle = sprite.width // 2 - 3, chart.places[code]
    width, height = chart.regions.size
    best, least = middle, inf
    for at in (middle + step for step in (0, *_RINGS)):
        # The cheap terms of the cost come first, since they rule out most spots.
        distance = abs(at - middle) / 12
        if distance >= least:
            continue
        inside = across < at.real < width - across and _HALF < at.imag < height - _HALF
        astray = (0 if chart.holds(code, at) else 22) + (0 if inside else 999)
        if astray + distance >= least:
            continue
        astray += sum(
            5 for step in (-across, across, _HALF * 1j, -_HALF * 1j) if not chart.holds(code, at + step)
        )
        if astray + distance >= least:
            continue
        if (cost := 3 * occupied.cover(at, across, _HALF + 1) + astray + distance) < least:
            best, least = at, cost
    occupied.occupy(best, across + 2, _HALF + 2)
    return best


@lru_cache(maxsize=512)
def _plate(
    colour: str | None, name: str, workers: int, bureaucrats: int, afloat: bool = False
) -> Image.Image:
    """A name on its owner's colour, then workers on white, then any bureaucrats on black."""
    cells: list[tuple[str, int, Colour, Colour]] = []
    if name:
        colours = colours_of(colour or PLAIN)
        plain = (WHITE, ALARM) if colour == _REBEL else (LAND, INK)
        cells.append((name, 20, *(plain if colour in (None, _REBEL) else (colours.strong, colours.letters))))
    if workers or bureaucrats or not name:
        cells.append((str(workers), _FIGURES, SEA if afloat else WHITE, INK))
    if bureaucrats:
        cells.append((str(bureaucrats), _FIGURES, INK, WHITE))
    widths = [round(measure(text, size)) + 6 for text, size, *_ in cells]
    top, x = 10 if afloat else 3, 3
    image = Image.new("RGBA", (sum(widths) + 6, 2 * (_HALF + top)))
    image.paste((*WHITE, 255), (0, top - 3, image.width, top + 2 * _HALF + 3))
    image.paste((*INK, 255), (1, top - 2, image.width - 1, top + 2 * _HALF + 2))
    for (text, size, ground, ink), width in zip(cells, widths, strict=True):
        image.paste((*ground, 255), (x, top, x + width, top + 2 * _HALF))
        write(image, complex(x + width / 2, top + _HALF), text, size, ink)
        x += width
    if afloat:
        keel, right = (top + 2 * _HALF) * 1j, image.width - 1
        paint(image, [Shape((keel, right + keel, right - 8 + 9j + keel, 8 + 9j + keel), 1, True)], (INK, 0))
    return image


@lru_cache(maxsize=1)
def _trefoil() -> Image.Image:
    image, middle = Image.new("RGBa", (48, 48)), 24 + 24j
    paint(image, [disc(middle, 19)], (ALARM, 2.5), (WHITE, 0), fine=4)
    for blade in range(3):
        edge = [middle + cmath.rect(16, cmath.tau * (blade / 3 + n / 36 + 1 / 6)) for n in range(7)]
        paint(image, [Shape((middle, *edge), 0, True)], (INK, 0), fine=4)
    paint(image, [disc(middle, 3)], (WHITE, 2), (INK, 0), fine=4)
    return image.convert("RGBA")


def _migration_arrow(image: Image.Image, path: drawing.Path, colours: PowerColours, failed: bool) -> None:
    """Draw a migration as a dotted arrow."""
    total = length(path)
    # It stops short of the plate, which is wider than it is tall.
    way = heading(path[-1] - path[0])
    short = min(42 / (abs(way.real) or 1e-9), 17 / (abs(way.imag) or 1e-9))
    tip = section(path, 0, max(total - short, total / 2))[-1]
    back = -13 * way
    head = Shape((tip, tip + back * (1 + 0.55j), tip + back * (1 - 0.55j)), 1, True)
    paint(image, [*dashes((path[0], tip + back), 5, 0.1, 8), head], (WHITE, 1.4), (colours.line, 0))
    if failed:
        drawing.failure(image, (path[0] + path[-1]) / 2)


def _nations(picture: CivilizationPicture, width: int) -> Image.Image:
    """List the nations, highest first, each with its level, its people and its columns of institutions."""
    powers = sorted(
        zip(picture["powers"], picture["nations"], strict=True), key=lambda pair: -pair[1]["level"]
    )
    heights = picture["heights"]
    columns = (width - _MARGIN) // _CELL
    pitch = (width - _MARGIN) // columns
    image = Image.new("RGB", (width, ceil(len(powers) / columns) * _ROW + 12), WHITE)
    image.paste(INK, (0, 0, width, 2))
    across, down = 64 // len(heights), min(15, 75 // max(heights))
    for n, (power, nation) in enumerate(powers):
        left, top = _MARGIN + n % columns * pitch, 14 + n // columns * _ROW
        at, ink = complex(left + 76, top), INK if nation["level"] else SEA_INK
        for column, (left_standing, height) in enumerate(zip(nation["columns"], heights, strict=True)):
            for row in range(height):
                x, y = left + column * across, top + 80 - (row + 1) * down
                stands = nation["level"] and row < left_standing
                colour = colours_of(power["colour"]).strong if stands else WASTE
                image.paste(colour, (x, y, x + across - 3, y + down - 2))
        name = power["name"] if measure(power["name"], 28) < pitch - 130 else power["name"][:11] + "…"
        stamp(image, unit_sprite(ARMY, power["colour"], power["tag"], ""), at + 18 + 20j)
        write(image, at + 44 + 20j, name, 28, ink, align=0)
        words = f"level {nation['level']}" if nation["level"] else "fallen"
        write(image, at + 62j, words, 32, ink, align=0)
        if nation["level"]:
            plate = _plate(None, "", nation["people"][0], nation["people"][1])
            stamp(image, plate, at + measure(words, 32) + 12 + plate.width / 2 + 63j)
    return image


def _key(picture: CivilizationPicture, width: int) -> Image.Image:
    """Explain the marks that Diplomacy's key does not."""
    arrow = Image.new("RGBa", (56, 24))
    _migration_arrow(arrow, (4 + 12j, 94 + 12j), colours_of(PLAIN), False)
    entries = [(_plate(PLAIN, "Name", 4, 2), "4 workers, 2 bureaucrats")]
    if picture["migrations"]:
        entries.append((arrow.convert("RGBA"), "migration"))
    if picture["boats"]:
        entries.append((_plate(PLAIN, "Xx", 1, 0, afloat=True), "boat people"))
    if any(rebel for _, _, _, rebel in picture["lands"].values()):
        entries.append((_plate(_REBEL, "Name!", 3, 0), "rebels"))
    if picture["wasted"]:
        entries.append((_trefoil(), "laid waste"))
    image, x = Image.new("RGB", (width, 50), WHITE), _MARGIN
    for sprite, words in entries:
        stamp(image, sprite, complex(x + sprite.width / 2, 26))
        write(image, complex(x + sprite.width + 8, 26), words, 22, INK, align=0)
        x += sprite.width + round(measure(words, 22)) + 30
    return image
