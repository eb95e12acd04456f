"""The centre chart as a plot: where its lines, labels and ticks go."""

from collections.abc import Mapping, Sequence
from math import ceil

from pbmserver.ruleset import Json

WIDTH, HEIGHT = 380, 280
LEFT, TOP, BOTTOM = 28, 12, HEIGHT - 26
LINE_HEIGHT = 17
LETTER_WIDTH = 7.4
LONGEST_LABEL = 18
MOST_NAMED = 10
"""More lines than this cannot be told apart. The weaker seats are then drawn faintly, with no label."""
MOST_MARKS = 12


def plot(chart: Mapping[str, Mapping[str, int]], seats: Sequence[str]) -> Json:
    """Lay out each seat's strength by year. A named line has its own dashes, mark and label."""
    years = list(chart)
    last = chart[years[-1]]
    named = sorted(seats, key=lambda seat: -last[seat])[:MOST_NAMED]
    labels = {seat: f"{_shortened(seat)} {last[seat]}" for seat in named}
    right = WIDTH - 34 - LETTER_WIDTH * max(map(len, labels.values()))
    peak = max(1, *(strengths[seat] for strengths in chart.values() for seat in seats))
    step = _step(peak, 7)
    ceiling = ceil(peak / step) * step
    xs = [round(LEFT + (right - LEFT) * n / max(1, len(years) - 1), 1) for n in range(len(years))]

    def height(strength: int) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * strength / ceiling, 1)

    def points(seat: str) -> list[tuple[float, float]]:
        return [(x, height(chart[year][seat])) for x, year in zip(xs, years, strict=True)]

    label_heights = dict(zip(named, _spaced([height(last[seat]) for seat in named]), strict=True))
    return {
        "box": {"width": WIDTH, "height": HEIGHT, "left": LEFT, "right": round(right, 1), "bottom": BOTTOM},
        "levels": [(level, height(level)) for level in range(0, ceiling + 1, step)],
        "years": list(zip(years, xs, strict=True))[:: -ceil(len(years) * 42 / (right - LEFT))],
        "faint": [points(seat) for seat in seats if seat not in named],
        "lines": [
            {
                "seat": seat,
                "label": labels[seat],
                "label_y": label_heights[seat],
                "points": points(seat),
                "marks": points(seat)[:: -ceil(len(years) / MOST_MARKS)],
            }
            for seat in seats
            if seat in named
        ],
    }


def _shortened(name: str) -> str:
    return name if len(name) <= LONGEST_LABEL else name[: LONGEST_LABEL - 1] + "…"


def _step(peak: int, most: int) -> int:
    """Return the least round step that reaches `peak` in `most` steps."""
    steps = (digit * 10**power for power in range(len(str(peak)) + 1) for digit in (1, 2, 5))
    return int(next(step for step in steps if step * most >= peak))


def _spaced(wanted: Sequence[float]) -> list[float]:
    """Spread out labels, given from the top down, so that none overlaps another or leaves the plot."""
    heights = list(wanted)
    for n in range(1, len(heights)):
        heights[n] = max(heights[n], heights[n - 1] + LINE_HEIGHT)
    floor: float = BOTTOM
    for n in reversed(range(len(heights))):
        heights[n] = round(min(heights[n], floor), 1)
        floor = heights[n] - LINE_HEIGHT
    return heights
