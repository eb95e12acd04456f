"""Reading Diplomacy orders as people write them.

A text becomes lines (`lines`), tokens (`lexer`) and phrases of the grammar (`syntax`). The talk around
each phrase decides whether it is meant (`sentences`, `letter`), the position decides what it means
(`meaning`), and `reader` merges it into the orders on file (`sheet`).
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from pbmserver.games.diplomacy.position import Position
from pbmserver.games.diplomacy.reading.ahead import RankedReader, faults, stands
from pbmserver.games.diplomacy.reading.letter import ParsedLetter
from pbmserver.games.diplomacy.reading.reader import MOST_PROBLEMS, OrderReader
from pbmserver.ruleset import Phase, Problem, Reading

_AHEAD = re.compile(r"(?i)\bdislodged\b|\bretreat to\b|\bbuild (an? )?(army|fleet|[AF])\b")
_HOW_TO_SEND_AHEAD = (
    'Retreats and builds are kept for later only from lines like "RETREATS: A Bur - Gas" and "BUILDS: F Bre".'
)


def read(
    position: Position,
    power: str,
    text: str,
    on_file: Sequence[str] = (),
    partners: Sequence[str] = (),
    misorders: bool = False,
) -> Reading:
    """Merge the orders in `text` into those on file.

    Orders for `partners`, the writer's other powers, are passed over. With `misorders`, an impossible
    order for one of the power's own units is recorded if its names are beyond doubt.
    """
    letter = ParsedLetter(position, (power, *partners), text)
    reading = OrderReader(position, power, on_file, partners, misorders).read(letter)
    if position.phase[-1] == "M" and letter.chat and _AHEAD.search(text):
        reading = replace(reading, remarks=(*reading.remarks, _HOW_TO_SEND_AHEAD))
    return reading


def read_ranked(position: Position, power: str, text: str, on_file: Sequence[str] = ()) -> Reading:
    """Read retreats, builds or removals that were written ahead, best first, and keep the best legal ones."""
    if position.phase[-1] == "M":
        return read(position, power, text, on_file)
    return RankedReader(position, power, on_file).read(ParsedLetter(position, (power,), text, ranked=True))


def proofread(position: Position, power: str, phase: Phase, text: str, ranked: bool) -> tuple[Problem, ...]:
    """Find what is already wrong with orders for a later phase, whose position is unknown."""
    later = replace(position, phase=phase.code, dislodged={})
    letter = ParsedLetter(later, (power,), text, ranked and phase.code[-1] != "M", anywhere=True)
    return tuple(dict.fromkeys(faults(later, power, letter)))[:MOST_PROBLEMS]


def holds(position: Position, condition: str) -> bool | Problem:
    """Say whether one test of an IF line, `[power] [unit type] province`, is true."""
    return stands(position, condition)


def read_everyone(position: Position, text: str) -> tuple[dict[str, list[str]], tuple[Problem, ...]]:
    """Read a guess at any powers' orders, and return them by power."""
    powers = tuple(position.board.powers)
    letter = ParsedLetter(position, powers, text)
    readings = {power: OrderReader(position, power, partners=powers).read(letter) for power in powers}
    problems = {problem.line: problem for reading in readings.values() for problem in reading.problems}
    orders = {power: list(reading.orders) for power, reading in readings.items() if reading.orders}
    return orders, tuple(problems.values())[:MOST_PROBLEMS]
