"""The title above the map, and below it the powers' strengths and a key to the marks."""

from functools import lru_cache
from math import ceil

from PIL import Image

from pbmserver.games.art.colours import INK, SEA_INK, WHITE, colours_of
from pbmserver.games.art.pen import measure, stamp, write
from pbmserver.games.diplomacy.board import ARMY, FLEET
from pbmserver.games.diplomacy.drawing import arrows
from pbmserver.games.diplomacy.drawing.chart import draw_link
from pbmserver.games.diplomacy.drawing.description import PicturedPower
from pbmserver.games.diplomacy.drawing.picture import BUILT, DISLODGED, LOST, STANDING
from pbmserver.games.diplomacy.drawing.pieces import center_sprite, unit_sprite
from pbmserver.games.diplomacy.drawing.placement import Placement, Style

TITLE_HEIGHT = 64
_MARGIN = 18
_ROW = 66
_KEY_ROW = 58
_KEY_TEXT = 22
PLAIN = "#7d8ba1"
_LINES: dict[str, Style] = {
    "move": arrows.move,
    "fails": arrows.move,
    "support": arrows.support,
    "support hold": arrows.support_hold,
    "convoy": arrows.convoy,
    "supposed move": arrows.supposed,
    "hold": arrows.hold,
    "retreat": arrows.retreat,
    "may retreat": arrows.possible_retreat,
}
_STATES = {"dislodged": DISLODGED, "built": BUILT, "disbanded": LOST}


def write_title(image: Image.Image, title: str) -> None:
    image.paste(INK, (0, 0, image.width, TITLE_HEIGHT))
    text, size = _fit(title, image.width - 2 * _MARGIN, 40, 24)
    write(image, complex(_MARGIN, TITLE_HEIGHT / 2), text, size, WHITE, align=0)


def _fit(text: str, width: float, size: int, smallest: int) -> tuple[str, int]:
    """Shrink a line until it fits, and then shorten it."""
    text = " ".join(text.split())[:200]
    size = max(smallest, min(size, int(size * width / (measure(text, size) + 1))))
    while len(text) > 1 and measure(text, size) > width:
        text = text[:-2] + "…"
    return text, size


def strengths(powers: list[PicturedPower], width: int) -> Image.Image:
    """List the powers, largest first, each with its centres in large figures and its units in small."""
    rows = ceil(len(powers) / ((width - _MARGIN) // 172))
    columns = ceil(len(powers) / rows)
    pitch = min(260, (width - _MARGIN) / columns)
    image = Image.new("RGB", (width, rows * _ROW + 12), WHITE)
    image.paste(INK, (0, 0, width, 2))
    for n, power in enumerate(sorted(powers, key=lambda power: -power["centers"])):
        at = complex(_MARGIN + n % columns * pitch, 10 + (n // columns + 0.5) * _ROW)
        colour = INK if power["centers"] or power["units"] else SEA_INK
        stamp(image, unit_sprite(ARMY, power["colour"], power["tag"], STANDING), at + 18)
        write(image, at + 46 - 16j, *_fit(power["name"], pitch - 54, 25, 17), colour, align=0)
        if colour != INK:
            write(image, at + 46 + 14j, "out", 21, colour, align=0)
            continue
        count = str(power["centers"])
        write(image, at + 44 + 14j, count, 34, colour, align=0)
        at += 44 + measure(count, 34)
        stamp(image, center_sprite(""), at + 11 + 17j)
        units = "1 unit" if power["units"] == 1 else f"{power['units']} units"
        write(image, at + 25 + 18j, units, 18, SEA_INK, align=0)
    return image


def key_to_marks(placement: Placement, width: int) -> Image.Image:
    """Explain the marks that this picture uses."""
    styles = {line.style for line in placement.lines}
    states = {state for *_, state in placement.units}
    failed = any(line.failed for line in placement.lines)
    words = [word for word, style in _LINES.items() if (failed if word == "fails" else style in styles)]
    words += [word for word, state in _STATES.items() if state in states]
    if placement.linked:
        words.append("adjacent")
    entries = [_entry(word) for word in ("army", "fleet", "centre", *words)]
    # Rows are filled evenly, so that the last is not left with one entry.
    total = sum(entry.width for entry in entries)
    fill = total / ceil(total / (width - _MARGIN))
    corners, x, y = [], _MARGIN - 8, 0
    for entry in entries:
        if x + entry.width > width or x > fill:
            x, y = _MARGIN - 8, y + _KEY_ROW
        corners.append((x, y))
        x += entry.width
    image = Image.new("RGB", (width, y + _KEY_ROW + 4), WHITE)
    for entry, corner in zip(entries, corners, strict=True):
        image.paste(entry, corner)
    return image


@lru_cache(maxsize=32)
def _entry(word: str) -> Image.Image:
    sign = {"army": 48, "fleet": 56, "disbanded": 54, "hold": 68}.get(word, 62)
    image = Image.new("RGB", (sign + round(measure(word, _KEY_TEXT)) + 17, _KEY_ROW), WHITE)
    middle = complex(sign / 2, _KEY_ROW / 2 + 1)
    if word in _LINES:
        path = [middle] if word == "hold" else [middle - 22, middle + 19]
        _LINES[word](image, path, colours_of(PLAIN), word == "fails")
        if word == "fails":
            arrows.failure(image, middle - 9)
    elif word == "adjacent":
        draw_link(image, (middle - 20, middle + 20))
    elif word == "centre":
        stamp(image, center_sprite(""), middle - 15)
        stamp(image, center_sprite("Xx"), middle + 10)
    else:
        stamp(
            image, unit_sprite(FLEET if word == "fleet" else ARMY, PLAIN, "", _STATES.get(word, "")), middle
        )
    write(image, complex(sign + 1, middle.imag), word, _KEY_TEXT, INK, align=0)
    return image
