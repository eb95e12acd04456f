"""Smooth shapes and text. A point is a complex number: x + y * 1j, with y downwards."""

import cmath
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from pbmserver.games.art.colours import Colour

_FONT = Path(__file__).with_name("FiraSansCondensed-SemiBold.ttf")


class Shape(NamedTuple):
    """A line with round ends, or a polygon with such a line around it. One point makes a disc."""

    points: tuple[complex, ...]
    width: float
    filled: bool = False
    capped: bool = True


def disc(center: complex, radius: float) -> Shape:
    return Shape((center,), 2 * radius)


def arc(center: complex, radius: float, width: float, start: float = 0, sweep: float = cmath.tau) -> Shape:
    return Shape(tuple(center + cmath.rect(radius, start + sweep * n / 28) for n in range(29)), width)


def cross(center: complex, reach: float, width: float, turn: complex = 1 + 1j) -> list[Shape]:
    return [Shape((center - arm * reach, center + arm * reach), width) for arm in (turn, turn * 1j)]


def paint(image: Image.Image, shapes: Iterable[Shape], *coats: tuple[Colour, float], fine: int = 2) -> None:
    """Paint the shapes once for each coat: a colour, and how far it spreads beyond them.

    Pillow does not smooth edges, so they are drawn `fine` times as large and reduced.
    """
    shapes = tuple(shapes)
    for colour, spread in coats if shapes else ():
        corner, mask = _stencil(shapes, spread, fine)
        image.paste((*colour, 255)[: len(image.mode)], corner, mask)


def _stencil(shapes: Sequence[Shape], spread: float, fine: int) -> tuple[tuple[int, int], Image.Image]:
    margin = max(shape.width for shape in shapes) / 2 + spread + 1
    xs, ys = zip(*[(point.real, point.imag) for shape in shapes for point in shape.points], strict=True)
    left, top = int(min(xs) - margin), int(min(ys) - margin)
    mask = Image.new("L", (fine * int(max(xs) + margin + 1 - left), fine * int(max(ys) + margin + 1 - top)))
    pen = ImageDraw.Draw(mask)
    for shape in shapes:
        points = [((point.real - left) * fine, (point.imag - top) * fine) for point in shape.points]
        radius = (shape.width / 2 + spread) * fine
        if shape.filled:
            pen.polygon(points, 255)
            points.append(points[0])
        if radius >= 1:
            pen.line(points, 255, round(2 * radius))
            # Curves bend too gently to need joints.
            for x, y in points if shape.filled else {points[0], points[-1]} if shape.capped else ():
                pen.ellipse((x - radius + 0.5, y - radius + 0.5, x + radius - 0.5, y + radius - 0.5), 255)
    return (left, top), mask.reduce(fine)


@cache
def font(size: int) -> ImageFont.FreeTypeFont:
    # The basic layout is the same on every machine.
    return ImageFont.truetype(_FONT, size, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=2048)
def _glyph(letter: str, size: int) -> tuple[Image.Image, float]:
    advance = font(size).getlength(letter)
    mask = Image.new("L", (int(advance) + size, 2 * size))
    ImageDraw.Draw(mask).text((size // 4, size + round(0.35 * size)), letter, 255, font(size), "ls")
    return mask, advance


@lru_cache(maxsize=1024)
def _lettering(text: str, size: int) -> tuple[Image.Image, int, int]:
    mask, x = Image.new("L", (int(measure(text, size)) + size, 2 * size)), 0.0
    for letter in text:
        glyph, advance = _glyph(letter, size)
        mask.paste(255, (round(x), 0), glyph)
        x += advance
    box = mask.getbbox() or (0, 0, 1, 1)
    return mask.crop(box), box[0] - size // 4, box[1] - size


def measure(text: str, size: int) -> float:
    return sum(_glyph(letter, size)[1] for letter in text)


def write(image: Image.Image, at: complex, text: str, size: int, colour: Colour, align: float = 0.5) -> None:
    """Write one line, centred on `at` from top to bottom. `align` is 0 to start there and 1 to end there."""
    mask, left, top = _lettering(text, size)
    corner = round(at.real - align * measure(text, size)) + left, round(at.imag) + top
    image.paste((*colour, 255)[: len(image.mode)], corner, mask)


def stamp(image: Image.Image, sprite: Image.Image, at: complex) -> None:
    image.paste(sprite, (round(at.real) - sprite.width // 2, round(at.imag) - sprite.height // 2), sprite)


def length(path: Sequence[complex]) -> float:
    return sum(abs(end - start) for start, end in pairwise(path))


def along(path: Sequence[complex], distance: float) -> complex:
    """Return the point at a distance from the start of a path."""
    for start, end in pairwise(path):
        step = abs(end - start)
        if step and distance <= step:
            return start + (end - start) * distance / step
        distance -= step
    return path[-1]


def section(path: Sequence[complex], start: float, end: float) -> tuple[complex, ...]:
    """Return the part of a path between two distances from its start."""
    inner, covered = [], 0.0
    for before, point in pairwise(path):
        covered += abs(point - before)
        if start < covered < end:
            inner.append(point)
    return (along(path, start), *inner, along(path, end))


def dashes(path: Sequence[complex], width: float, dash: float, gap: float) -> list[Shape]:
    total = length(path)
    count = max(1, round((total + gap) / (dash + gap)))
    period = (total + gap) / count
    ends = [(along(path, n * period), along(path, (n + 1) * period - gap)) for n in range(count)]
    return [Shape(pair, width, capped=False) if dash > 1 else disc(pair[0], width / 2) for pair in ends]


def curve(points: Sequence[complex]) -> tuple[complex, ...]:
    """Return a smooth path through the points (a Catmull-Rom spline)."""
    if len(points) < 3:
        return tuple(points)
    padded, path = [2 * points[0] - points[1], *points, 2 * points[-1] - points[-2]], []
    for a, b, c, d in zip(padded, padded[1:], padded[2:], padded[3:], strict=False):
        leave, arrive = (heading(way) * abs(c - b) for way in (c - a, d - b))
        for t in (n / 8 for n in range(8)):
            ease = t * t * (3 - 2 * t)
            path.append(b + (c - b) * ease + t * (1 - t) * (leave * (1 - t) - arrive * t))
    return (*path, points[-1])


def heading(way: complex) -> complex:
    return way / abs(way) if way else 1


def gap_to(point: complex, path: Sequence[complex]) -> float:
    """Return how far a point is from a path."""
    return abs(point - nearest(point, path))


def nearest(point: complex, path: Sequence[complex]) -> complex:
    feet = (a + (b - a) * min(1, max(0, ((point - a) / (b - a)).real)) for a, b in pairwise(path) if a != b)
    return min(feet, key=lambda foot: abs(point - foot), default=path[0])
