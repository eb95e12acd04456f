"""The colours of a picture. Those of the first seven powers stay apart for the colour-blind."""

from colorsys import hls_to_rgb
from typing import NamedTuple

Colour = tuple[int, int, int]

WHITE: Colour = (255, 255, 255)
INK: Colour = (30, 38, 50)
LAND: Colour = (247, 241, 225)
SEA: Colour = (216, 230, 238)
WASTE: Colour = (226, 223, 214)
SEA_INK: Colour = (70, 108, 138)
ALARM: Colour = (214, 16, 32)
GROWTH: Colour = (0, 128, 72)


class PowerColours(NamedTuple):
    """A power's colours: for its units, for its land, for letters on its units, and for thin lines."""

    strong: Colour
    tint: Colour
    letters: Colour
    line: Colour


# The hobby's usual colours first, each with a tint for land.
_TINTS = {
    "#c22825": "#e59581",
    "#182f8d": "#9298dd",
    "#3cbfff": "#96dcff",
    "#35312e": "#9b9995",
    "#1a9665": "#a2d2ae",
    "#a459b2": "#cba6cd",
    "#f5c518": "#f7de78",
}
_USUAL = dict(
    zip(("AUSTRIA", "ENGLAND", "FRANCE", "GERMANY", "ITALY", "RUSSIA", "TURKEY"), _TINTS, strict=True)
)
_USUAL["BRITAIN"] = _USUAL["ENGLAND"]
_SPARE = ("#f07f1a", "#7a4a21", "#f48fb8", "#0b6468", "#a6cf3a", "#861657", "#6f7a1c", "#54dcc8", "#7d8ba1")


def choose(wishes: dict[str, str | None]) -> list[str]:
    """Return a colour for each power: the one that its map asks for, its usual one, or one that is free."""
    chosen = {key: wish for key, wish in wishes.items() if wish}
    for key in wishes:
        if key in _USUAL and _USUAL[key] not in chosen.values():
            chosen.setdefault(key, _USUAL[key])
    free = [colour for colour in (*_TINTS, *_SPARE) if colour not in chosen.values()]
    free += map(_invented, range(len(wishes)))
    return [chosen.get(key) or free.pop(0) for key in wishes]


def _invented(number: int) -> str:
    # Steps of the golden ratio keep any number of hues apart.
    shade = hls_to_rgb((0.93 + number * 0.618) % 1, (0.62, 0.3, 0.46)[number % 3], 0.62)
    return "#" + bytes(round(255 * part) for part in shade).hex()


def colours_of(colour: str) -> PowerColours:
    strong = _parse(colour)
    tint = _parse(_TINTS[colour]) if colour in _TINTS else mix(strong, WHITE, 0.52)
    light = 0.3 * strong[0] + 0.59 * strong[1] + 0.11 * strong[2] > 138
    return PowerColours(strong, tint, INK if light else WHITE, mix(strong, INK, 0.42 if light else 0.15))


def mix(one: Colour, other: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(one, other, strict=True))
    return red, green, blue


def _parse(colour: str) -> Colour:
    red, green, blue = bytes.fromhex(colour[1:])
    return red, green, blue
