"""The model-labelled cases in cases/, and a scorer. Run it with `python -m`, on any files of cases.

In a case file, "@ POSITION POWER" says who writes. Each other line is "VERDICT ORDERS :: TEXT", where the
verdict is `ok` (no problem), `error` (at least one) or `any`. With `told`, the orders are what the writer
meant, but it is enough that the receipt raises a doubt. "\\n" in the text is a line break.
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
        """Return what is wrong with the reading, or an empty string if it is as labelled."""
        reading = read(self.position, self.power, self.text)
        right = sorted(reading.orders) == sorted(self.orders)
        told = bool(reading.problems or reading.unread)
        verdicts = {"ok": not reading.problems, "error": bool(reading.problems), "any": True, "told": True}
        if (right and verdicts[self.verdict]) or (self.verdict == "told" and told):
            return ""
        problems = [(problem.line, problem.reason[:40]) for problem in reading.problems]
        return f"{'told' if told else 'SILENT'}: {self.text!r} gave {reading.orders} {problems}"


def load(path):
    cases = []
    for line in path.read_text(encoding="utf-8").split("\n"):
        if line.startswith("@"):
            _, position, power = line.split()
        elif line and not line.startswith("#"):
            label, _, text = line.partition(" :: ")
            verdict, _, orders = label.partition(" ")
            assert verdict in ("ok", "error", "any", "told"), line
            expected = [order.strip() for order in orders.split(";") if order.strip()]
            text = text.replace("\\n", "\n").replace("\\t", "\t")
            cases.append(Case(POSITIONS[position], power, text, expected, verdict))
    return cases


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or sorted(FOLDER.glob("*.txt"))):
        cases = load(path)
        failures = [failure for case in cases if (failure := case.failure())]
        wrong = sum(failure.startswith("SILENT") for failure in failures)
        print(
            *failures, f"{path.name}: {len(cases) - len(failures)} of {len(cases)}, {wrong} silent", sep="\n"
        )
