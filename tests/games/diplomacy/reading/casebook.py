"""The model-labelled cases in cases/, and a scorer. Run it with `python -m`, on any files of cases.

In a case file, "@ POSITION POWER" says who writes. Each other line is "VERDICT ORDERS :: TEXT", where the
verdict is `ok` (no problem), `error` (at least one) or `any`, and "\\n" in the text is a line break.
"""

import json
import sys
from pathlib import Path
from typing import NamedTuple

from pbmserver.games.diplomacy.board import board_named
from pbmserver.games.diplomacy.checks import checked_position
from pbmserver.games.diplomacy.position import Position
from pbmserver.games.diplomacy.reading import read

FOLDER = Path(__file__).parent / "cases"
POSITIONS = {
    "opening": Position.opening(board_named("standard")),
    **{
        name: checked_position(data)
        for name, data in json.loads((FOLDER / "positions.json").read_text()).items()
    },
}


class Case(NamedTuple):
    position: Position
    power: str
    text: str
    orders: list[str]
    verdict: str

    def failure(self):
        """Return "WRONG ORDER ..." or "miss ...", or nothing if the case is read as labelled."""
        reading = read(self.position, self.power, self.text)
        verdict = "error" if reading.problems else "ok"
        if sorted(reading.orders) == sorted(self.orders) and self.verdict in ("any", verdict):
            return ""
        kind = "miss" if set(reading.orders) <= set(self.orders) else "WRONG ORDER"
        problems = [(problem.line, problem.reason[:40]) for problem in reading.problems]
        return f"{kind}: {self.text!r} gave {reading.orders} {problems}"


def load(path):
    cases = []
    for line in path.read_text(encoding="utf-8").split("\n"):
        if line.startswith("@"):
            _, position, power = line.split()
        elif line and not line.startswith("#"):
            label, _, text = line.partition(" :: ")
            verdict, _, orders = label.partition(" ")
            assert verdict in ("ok", "error", "any"), line
            expected = [order.strip() for order in orders.split(";") if order.strip()]
            text = text.replace("\\n", "\n").replace("\\t", "\t")
            cases.append(Case(POSITIONS[position], power, text, expected, verdict))
    return cases


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or sorted(FOLDER.glob("*.txt"))):
        cases = load(path)
        failures = [failure for case in cases if (failure := case.failure())]
        wrong = sum(failure.startswith("WRONG") for failure in failures)
        print(
            *failures, f"{path.name}: {len(cases) - len(failures)} of {len(cases)}, {wrong} wrong", sep="\n"
        )
