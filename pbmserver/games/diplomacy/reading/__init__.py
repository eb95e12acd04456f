"""Reading Diplomacy orders as people write them.

The shared reader finds the orders with this game's `language` and `lexicon`. The position decides what each
means (`meaning`), and `reader` merges it into the orders on file (`sheet`).
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pbmserver import reading
from pbmserver.games.diplomacy.position import Position
from pbmserver.games.diplomacy.reading.ahead import RankedReader, faults, stands
from pbmserver.games.diplomacy.reading.forms import form_of
from pbmserver.games.diplomacy.reading.language import DiplomacyLanguage
from pbmserver.games.diplomacy.reading.reader import OrderReader
from pbmserver.reading import Doubt, ParsedText, has
from pbmserver.reading.meaning import MOST_PROBLEMS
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
    parsed = _parse(position, (power, *partners), text)
    found = reading.read(parsed, lambda: OrderReader(position, power, parsed, on_file, partners, misorders))
    if position.phase[-1] == "M" and found.unread and _AHEAD.search(text):
        found = replace(found, remarks=(*found.remarks, _HOW_TO_SEND_AHEAD))
    return found


def _parse(position: Position, writers: Sequence[str], text: str) -> ParsedText:
    removing = position.phase[-1] == "A" and any(map(position.removals_due, writers))
    parsed = reading.parse(DiplomacyLanguage(position, writers, removing=removing), text)
    doubt_bare_units(parsed, removing=removing)
    return parsed


def doubt_bare_units(parsed: ParsedText, *, removing: bool) -> None:
    """In winter, a unit with no verb may be one that the writer has, or wants to keep."""
    told = False
    for statement in parsed.statements:
        verb = form_of(statement.phrase.parses[0]).verb if statement.phrase else ""
        told = verb == "disband" or (told and verb == "mention")
        if verb == "mention" and not statement.cancels:
            unsure = removing and not told and (bool(parsed.unread) or has(statement.lead, "LEAD"))
            if unsure or has(statement.lead, "INVENTORY"):
                statement.doubt = statement.doubt or Doubt.UNCLEAR


def read_ranked(position: Position, power: str, text: str, on_file: Sequence[str] = ()) -> Reading:
    """Read retreats, builds or removals that were written ahead, best first, and keep the best legal ones."""
    if position.phase[-1] == "M":
        return read(position, power, text, on_file)
    parsed = reading.parse(DiplomacyLanguage(position, (power,), ranked=True), text)
    return reading.read(parsed, lambda: RankedReader(position, power, parsed, on_file))


def proofread(position: Position, power: str, phase: Phase, text: str, ranked: bool) -> tuple[Problem, ...]:
    """Find what is already wrong with orders for a later phase, whose position is unknown."""
    later = replace(position, phase=phase.code, dislodged={})
    ranked = ranked and phase.code[-1] != "M"
    parsed = reading.parse(DiplomacyLanguage(later, (power,), ranked=ranked), text)
    return tuple(dict.fromkeys(faults(later, power, parsed, ranked)))[:MOST_PROBLEMS]


def holds(position: Position, condition: str) -> bool | Problem:
    """Say whether one test of an IF line, `[power] [unit type] province`, is true."""
    return stands(position, condition)


def read_everyone(position: Position, text: str) -> tuple[dict[str, list[str]], tuple[Problem, ...]]:
    """Read a guess at any powers' orders, and return them by power."""
    powers = tuple(position.board.powers)
    parsed = _parse(position, powers, text)
    readings = {
        power: reading.read(parsed, partial(OrderReader, position, power, parsed, partners=powers))
        for power in powers
    }
    problems = {problem.line: problem for found in readings.values() for problem in found.problems}
    orders = {power: list(found.orders) for power, found in readings.items() if found.orders}
    return orders, tuple(problems.values())[:MOST_PROBLEMS]
