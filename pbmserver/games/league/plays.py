"""The owner's split of a team's plays: "35 passes, 25 rushes"."""

import re
from collections.abc import Mapping, Sequence

from pbmserver.games.league import squads
from pbmserver.games.league.scheme_types import Scheme
from pbmserver.reading import OrderPhrase, Statement, has
from pbmserver.ruleset import Problem

_NEGATIVE = re.compile(r"(?<!\d)(?<!\d ) -\d")


def shares(scheme: Scheme, statement: Statement, phrase: OrderPhrase) -> dict[str, int] | None:
    """Return the plays that a statement gives to each part that it names, or None if that is not plain."""
    relative = has(statement.line.tokens[phrase.at - 1 : phrase.at], "RELATIVE")
    if not scheme["split"] or relative or _NEGATIVE.search(statement.quote):
        return None
    total, parse = scheme["split"]["total"], phrase.parses[0]
    if phrase.words(parse, "EVEN"):
        return squads.split(scheme, total // 2)
    written = [word.value for word in phrase.words(parse, "NUMBER")]
    parts = [word.value for word in phrase.words(parse, "PART")] or scheme["split"]["parts"]
    if not all(each.isdecimal() and len(each) < 6 for each in written) or len(set(parts)) < len(parts):
        return None
    if _may_count_another_part(statement, phrase, parts):
        return None
    numbers = [int(each) for each in written]
    percent = bool(phrase.words(parse, "PERCENT"))
    if len(numbers) == 2 and sum(numbers) == 100:
        first = round(total * numbers[0] / 100)
        numbers = [first, total - first]
    elif percent and len(numbers) == 1:
        numbers = [round(total * numbers[0] / 100)]
    elif percent:
        return None
    return dict(zip(parts, numbers, strict=False))


def _may_count_another_part(statement: Statement, phrase: OrderPhrase, parts: Sequence[str]) -> bool:
    """In "Few passes, 60 rushes", the 60 of "passes, 60" stands beside a part that the phrase leaves out."""
    tokens, end = statement.line.tokens, phrase.at + len(phrase.tokens)
    beside = [*tokens[phrase.at - 1 : phrase.at]] if has(phrase.tokens[:1], "NUMBER") else []
    if has(phrase.tokens[-1:], "NUMBER", "PERCENT", "PLAYS"):
        beside += tokens[end : end + 1]
    return any("PART" in word.kinds and word.value not in parts for word in beside)


def split_of(scheme: Scheme, given: Mapping[str, int]) -> dict[str, int] | None:
    """Return the whole split, if the numbers given fit the total."""
    assert scheme["split"], "only a scheme with a split has plays to share out"
    total, (first, second) = scheme["split"]["total"], scheme["split"]["parts"]
    split = squads.split(scheme, given[first] if first in given else total - given[second])
    return split if min(split.values()) >= 0 and given.items() <= split.items() else None


def fault(scheme: Scheme, quote: str) -> Problem:
    if not scheme["split"]:
        return Problem(quote, "This league has no plays to call.")
    total = scheme["split"]["total"]
    example = spelt(squads.split(scheme, total * 3 // 5))
    return Problem(quote, f'Write two whole numbers that make {total}: "{example}".')


def spelt(split: Mapping[str, int]) -> str:
    return ", ".join(f"{number} {part}" for part, number in split.items())
