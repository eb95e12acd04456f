"""Units and the marks of supply centres. Each bears its power's letters, so colour is never the only sign."""

from functools import lru_cache, partial

from PIL import Image

from pbmserver.games.art.colours import ALARM, GROWTH, INK, WHITE, colours_of
from pbmserver.games.art.pen import Shape, cross, disc, paint, write
from pbmserver.games.diplomacy.board import ARMY
from pbmserver.games.diplomacy.drawing.chart import CENTER_SIZE, UNIT_RADIUS
from pbmserver.games.diplomacy.drawing.picture import BUILT, DISLODGED, LOST

_SIDE = 72
_MIDDLE = complex(_SIDE / 2, _SIDE / 2)
_HULL = (-22 - 1j, 22 - 1j, 19 + 11j, 14 + 18j, -14 + 18j, -19 + 11j)
_SAILS = ((2 - 5j, 2 - 22j, 10 - 15j, 16 - 5j), (-2 - 5j, -2 - 19j, -14 - 5j))
# A sprite is drawn only once, so it can afford smoother edges.
_paint = partial(paint, fine=4)


def _canvas() -> Image.Image:
    return Image.new("RGBa", (_SIDE, _SIDE))


@lru_cache(maxsize=256)
def unit_sprite(kind: str, colour: str, tag: str, state: str) -> Image.Image:
    """An army is a disc, and a fleet is a ship."""
    image, (fill, tint, letters, _) = _canvas(), colours_of(colour)
    if kind == ARMY:
        body, middle = [disc(_MIDDLE, UNIT_RADIUS - 2)], _MIDDLE
    else:
        body = [Shape(tuple(_MIDDLE + point for point in part), 1, True) for part in (_HULL, *_SAILS)]
        middle = _MIDDLE + 8j
    if state == LOST:
        fill, letters = tint, INK
    if ring := {DISLODGED: ALARM, BUILT: GROWTH}.get(state):
        _paint(image, body, (WHITE, 8), (ring, 7))
    _paint(image, body, (WHITE, 3.2), (ALARM if state == LOST else INK, 1.6), (fill, 0))
    write(image, middle, tag, 22 if kind == ARMY else 20, letters)
    _badge(image, state)
    if state == LOST:
        image = image.resize((_SIDE * 5 // 6,) * 2, Image.Resampling.BICUBIC)
    return image.convert("RGBA")


def _badge(image: Image.Image, state: str) -> None:
    at = _MIDDLE + 19 - 19j
    if state == LOST:
        # The middle of the cross is left out, so that the letters can still be read.
        arms = [(1 + 1j) * 1j**n for n in range(4)]
        _paint(
            image,
            [Shape((_MIDDLE + 11 * arm, _MIDDLE + 19 * arm), 5.5) for arm in arms],
            (WHITE, 1.2),
            (ALARM, 0),
        )
    elif state == BUILT:
        _paint(image, [disc(at, 10)], (WHITE, 1.5), (GROWTH, 0))
        _paint(image, cross(at, 5, 3, turn=1), (WHITE, 0))
    elif state == DISLODGED:
        _paint(image, [disc(at, 10)], (WHITE, 1.5), (ALARM, 0))
        _paint(image, [Shape((at - 5j, at + 0.5j), 3.2), disc(at + 5.5j, 1.8)], (WHITE, 0))


@lru_cache(maxsize=128)
def center_sprite(tag: str) -> Image.Image:
    """An owned centre is a plate with its owner's letters, and one with no owner is a bull's-eye."""
    image = _canvas()
    if tag:
        x, y = (side / 2 - 4 for side in CENTER_SIZE)
        corners = tuple(_MIDDLE + complex(*corner) for corner in ((-x, -y), (x, -y), (x, y), (-x, y)))
        _paint(image, [Shape(corners, 6, True)], (INK, 1.2), (WHITE, 0))
        write(image, _MIDDLE, tag, 15, INK)
    else:
        _paint(image, [disc(_MIDDLE, 4)], (INK, 4.5), (WHITE, 3), (INK, 0))
    return image.convert("RGBA").crop((20, 20, _SIDE - 20, _SIDE - 20))
