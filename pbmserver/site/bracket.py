"""A knockout as a drawing: where its matches and the lines between them go."""

from collections.abc import Sequence

from pbmserver.ruleset import Json

ROW = 23
PITCH = 2 * ROW + 24
"""The vertical distance between two matches of the first round."""
TOP = 26
GAP = 28
LETTER_WIDTH = 8.6
LEAST_WIDTH = 140


def bracket(rounds: Sequence[Json]) -> Json:
    """Lay out a knockout's rounds. A bye is not drawn: its player first appears in the second round."""
    names = [side["name"] or "" for match in rounds[0]["matches"] for side in match["sides"]]
    width = max(LEAST_WIDTH, round(LETTER_WIDTH * max(map(len, names))) + 40)
    xs = [1 + number * (width + GAP) for number in range(len(rounds))]
    middles = _middles(rounds)
    final = rounds[-1]["matches"][0]
    matches, lines = [], []
    for number, one_round in enumerate(rounds):
        for index, match in enumerate(one_round["matches"]):
            if (y := middles[number][index]) is None:
                continue
            matches.append(match | {"x": xs[number], "y": y - ROW})
            if match is final:
                continue
            onward = (middles[number + 1][index // 2] or 0) + ROW * (index % 2 - 0.5)
            path = f"M{xs[number] + width} {y}h{GAP / 2}V{onward}h{GAP / 2}"
            lines.append({"path": path, "taken": bool(match["how"])})
    champion = next((side["name"] for side in final["sides"] if side["won"]), None)
    # The champion goes under the final, as a column of its own would be off a phone's screen.
    champion_y = matches[-1]["y"] + PITCH + 18
    return {
        "width": xs[-1] + width + 2,
        "height": max(champion_y + ROW + 10, *(match["y"] + PITCH - 6 for match in matches)),
        "box": {"width": width, "row": ROW},
        "titles": [(one_round["title"], x) for one_round, x in zip(rounds, xs, strict=False)],
        "matches": matches,
        "lines": lines,
        "winner": {"name": champion, "x": xs[-1], "y": champion_y},
    }


def _middles(rounds: Sequence[Json]) -> list[Sequence[float | None]]:
    """Return the height of each match's middle, or None for a bye. Each lies between those that feed it."""
    first = [match["sides"][1]["name"] is not None for match in rounds[0]["matches"]]
    y = float(TOP + ROW)
    if len(rounds) == 1:
        return [[y]]
    opening: list[float | None] = []
    second: list[float] = []
    for upper, lower in zip(first[::2], first[1::2], strict=True):
        offset = PITCH if upper and lower else 0
        opening += [y if upper else None, y + offset if lower else None]
        second.append(y + offset / 2)
        y += PITCH + offset
    later = [second]
    while len(later[-1]) > 1:
        later.append([(one + other) / 2 for one, other in zip(later[-1][::2], later[-1][1::2], strict=True)])
    return [opening, *later]
