"""How each kind of order looks, given the path that it takes."""

import cmath
import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from PIL import Image

from pbmserver.games.art.colours import ALARM, INK, WHITE, PowerColours
from pbmserver.games.art.pen import (
    Shape,
    along,
    arc,
    cross,
    dashes,
    disc,
    heading,
    length,
    paint,
    section,
    stamp,
)
from pbmserver.games.diplomacy.drawing.chart import UNIT_RADIUS

Path = Sequence[complex]


def _head(path: Path, size: float) -> tuple[Path, Shape]:
    """Return a path cut short for an arrowhead, and the head."""
    total = length(path)
    tip, back = path[-1], heading(along(path, max(0, total - size)) - path[-1]) * size
    corners = (tip, tip + back * (1 + 0.52j), tip + back * 0.8, tip + back * (1 - 0.52j))
    return section(path, 0, max(0, total - 0.7 * size)), Shape(corners, 0.8, True)


def move(image: Image.Image, path: Path, colours: PowerColours, failed: bool) -> None:
    shaft, head = _head(path, 15 if failed else 20)
    if failed:
        paint(image, [Shape(tuple(shaft), 3.4), head], (WHITE, 1.4), (colours.line, 0))
    else:
        paint(image, [disc(path[0], 5.5), Shape(tuple(shaft), 5), head], (INK, 1.4), (colours.strong, 0))


def retreat(image: Image.Image, path: Path, colours: PowerColours, failed: bool) -> None:
    shaft, head = _head(path, 18)
    paint(image, [*dashes(shaft, 5.5, 11, 5), head], (WHITE, 1.6), (ALARM, 0))


def possible_retreat(image: Image.Image, path: Path, colours: PowerColours, failed: bool) -> None:
    shaft, head = _head(path, 12)
    paint(image, [*dashes(shaft, 3.6, 0.1, 7), head], (WHITE, 1.2), (ALARM, 0))


def supposed(image: Image.Image, path: Path, colours: PowerColours, failed: bool) -> None:
    """A move that is supported or convoyed, but that was not ordered or is not known to be."""
    shaft, head = _head(path, 11)
    paint(image, [*dashes(shaft, 2.6, 0.1, 6), head], (colours.line, 0))


def support(image: Image.Image, path: Path, colours: PowerColours, failed: bool) -> None:
    line = dashes(path, 3.6, 10, 5.5)
    paint(image, [*line, disc(path[-1], 6.5)], (WHITE, 1.3), (colours.line, 0))
    paint(image, [disc(path[-1], 3.2)], (WHITE, 0))


def support_hold(image: Image.Image, path: Path, colours: PowerColours, failed: bool) -> None:
    """Support for a unit that stays: the line ends in a shield before it."""
    back = heading(path[-2] - path[-1])
    shield = arc(path[-1] - back * 27, 27, 4.6, cmath.phase(back) - 0.55, 1.1)
    paint(image, [*dashes(path, 3.6, 10, 5.5), shield], (WHITE, 1.3), (colours.line, 0))


def convoy(image: Image.Image, path: Path, colours: PowerColours, failed: bool) -> None:
    total, across = length(path), heading(path[-1] - path[0]) * 1j
    steps = [2.0 * n for n in range(int(total / 2) + 1)]
    wave = tuple(along(path, step) + 3.6 * across * math.sin((total - step) / 2.4) for step in steps)
    paint(image, [Shape(wave, 3), disc(path[-1], 6)], (WHITE, 1.3), (colours.line, 0))


def hold(image: Image.Image, path: Path, colours: PowerColours, failed: bool) -> None:
    corners = [path[0] + cmath.rect(UNIT_RADIUS + 10, cmath.tau * (n + 0.5) / 8) for n in range(9)]
    paint(image, [Shape(side, 3.4) for side in pairwise(corners)], (WHITE, 1.3), (colours.line, 0))


def failure(image: Image.Image, at: complex) -> None:
    stamp(image, _cross(), at)


@cache
def _cross() -> Image.Image:
    image = Image.new("RGBa", (28, 28))
    paint(image, cross(14 + 14j, 5.6, 4.2), (WHITE, 1.7), (ALARM, 0), fine=4)
    return image.convert("RGBA")
