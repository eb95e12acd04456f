"""The findings as a PNG, narrow enough for a phone."""

import io
from collections import Counter
from collections.abc import Sequence
from math import ceil

from PIL import Image

from pbmserver.games.art.colours import INK, SEA_INK, WASTE, WHITE
from pbmserver.games.art.pen import Shape, dashes, paint, write
from pbmserver.games.diplomacy.drawing import legend
from pbmserver.playtest.findings import Findings

_WIDTH, _MARGIN = 900, 24
_HEADING, _ROW, _TEXT = 70, 40, 24
_BAR = (47, 127, 193)
_MOST_COLUMNS = 50


def draw(found: Findings) -> bytes:
    title = Image.new("RGB", (_WIDTH, legend.TITLE_HEIGHT))
    legend.write_title(title, f"{found['variant']}: {found['games']:,} games")
    wins = sorted(
        ((name, share["percent"], share["margin"]) for name, share in found["wins"].items()),
        key=lambda row: -row[1],
    )
    parts = [
        title,
        _lengths(found),
        _bars("Wins by nation, with 95% margins and an even share", wins, 100 / len(wins)),
        _bars("Causes of collapse: the last blow", _percentages(found["collapses"])),
        _bars("All levels lost, by cause", _percentages(found["levels_lost"])),
    ]
    sheet, top = Image.new("RGB", (_WIDTH, sum(part.height for part in parts) + _MARGIN), WHITE), 0
    for part in parts:
        sheet.paste(part, (0, top))
        top += part.height
    file = io.BytesIO()
    sheet.quantize(64, dither=Image.Dither.NONE).save(file, "PNG")
    return file.getvalue()


def _percentages(counts: dict[str, int]) -> list[tuple[str, float, float]]:
    return [(name, 100 * count / sum(counts.values()), 0) for name, count in counts.items()]


def _panel(heading: str, height: int) -> Image.Image:
    image = Image.new("RGB", (_WIDTH, _HEADING + height), WHITE)
    write(image, complex(_MARGIN, 42), heading, 30, INK, align=0)
    return image


def _step(span: float, most: int) -> int:
    """Return the least round step that covers `span` in `most` steps."""
    return int(next(n * 10**power for power in range(9) for n in (1, 2, 5) if n * 10**power * most >= span))


def _lengths(found: Findings) -> Image.Image:
    image = _panel(f"Games by length in turns (median {found['turns']['median']})", 290)
    size = _step(found["turns"]["most"], _MOST_COLUMNS)
    columns: Counter[int] = Counter()
    for turns, games in found["lengths"]:
        columns[ceil(turns / size)] += games
    step = _step(max(columns.values()), 4)
    peak = ceil(max(columns.values()) / step) * step
    left, floor, tall = 96, _HEADING + 250, 235
    pitch = (_WIDTH - _MARGIN - left) / (max(columns) + 1)
    for games in range(0, peak + 1, step):
        y = floor - round(tall * games / peak)
        image.paste(WASTE, (left, y, _WIDTH - _MARGIN, y + 2))
        write(image, complex(left - 10, y), f"{games:,}", _TEXT, SEA_INK, align=1)
    for column, games in columns.items():
        x, top = left + round(column * pitch), floor - max(2, round(tall * games / peak))
        image.paste(_BAR, (x + 1, top, x + round(pitch) - 1, floor))
    for column in range(0, max(columns) + 1, _step(max(columns), 10)):
        write(image, complex(left + (column + 0.5) * pitch, floor + 22), str(column * size), _TEXT, SEA_INK)
    return image


def _bars(heading: str, rows: Sequence[tuple[str, float, float]], mark: float = 0) -> Image.Image:
    """Draw a bar for each name, percentage and margin."""
    image, left = _panel(heading, _ROW * len(rows)), 270
    scale = (_WIDTH - left - 110) / max([1, mark, *(value + margin for _, value, margin in rows)])
    for n, (name, value, margin) in enumerate(rows):
        y = _HEADING + n * _ROW + _ROW // 2
        write(image, complex(left - 12, y), name[:22], _TEXT, INK, align=1)
        image.paste(_BAR, (left, y - 14, left + max(1, round(value * scale)), y + 14))
        low, high = (complex(left + max(0, value + side * margin) * scale, y) for side in (-1, 1))
        if margin:
            ends = [Shape((end - 7j, end + 7j), 2.5) for end in (low, high)]
            paint(image, [Shape((low, high), 2.5), *ends], (INK, 0))
        at = complex(_WIDTH - _MARGIN, y)
        write(image, at, f"{value:.1f}%", _TEXT, INK, align=1)
    if mark:
        x = left + mark * scale
        paint(image, dashes((complex(x, _HEADING - 4), complex(x, image.height)), 2, 7, 6), (SEA_INK, 0))
    return image
