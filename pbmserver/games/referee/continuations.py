"""Lines that stand under a call, and may go on with it. One is joined to it only if that is plain."""

import re
from collections.abc import Collection, Iterator, Sequence

from pbmserver.games.referee import figures, prose, rolls

WRAPPED_FROM = 55
"""A shorter line was ended by its writer."""
WHOSE_FIGURES = (
    "These figures may belong to the call above, or be a battle of their own. "
    'Put them in its line, or name their place, like "ATTACK 12 vs 4 for Bardia".'
)


def joined(lines: Sequence[str]) -> list[str]:
    """Join a line that changes a roll to the call above it, as a mail program may have wrapped the two."""
    done: list[str] = []
    start = None  # Of the call that the next line may continue.
    is_only_call = sum(map(rolls.has_verb, lines)) == 1
    for line in lines:
        if rolls.has_verb(line):
            start = len(done)
        elif start is not None and _goes_on(done[-1], line.strip(), is_only_call=is_only_call):
            done[start:] = [f"{' '.join(done[start:]).rstrip(',')}, {line.strip()}"]
            continue
        elif not (done and len(done[-1]) >= WRAPPED_FROM and line.strip()) or _has_ratio(line):
            start = None
        done.append(line)
    return done


def _goes_on(above: str, line: str, *, is_only_call: bool) -> bool:
    is_aside = bool(re.fullmatch(r"\(.*\)\.?", line)) and prose.names_no_call(line)  # "(12 vs 4)"
    if not rolls.changes_one(line):
        return is_aside and _has_ratio(line)
    if is_aside or (len(above) >= WRAPPED_FROM and not above.endswith(".") and line[0].islower()):
        return True
    return not _has_ratio(line) and (is_only_call or prose.is_only_a_reason(rolls.without_modifiers(line)))


def _has_ratio(line: str) -> bool:
    found = figures.find(line) if rolls.mentions_one(line) else None
    return bool(found and found.ratios)


def may_restate(above: str, line: str) -> bool:
    """Say whether a line is bare factors or odds, under a call that says what it is for."""
    is_bare = not rolls.has_verb(line) and _has_ratio(line) and not rolls.names(_without_asides(line))
    return is_bare and bool(rolls.has_verb(above) or rolls.names(_without_asides(above)))


def second_thoughts(lines: Sequence[str], calls: Collection[str]) -> Iterator[str]:
    """Yield the lines of text that seem meant to change, repeat or take back the call above them."""
    is_under_one = False
    for line in lines:
        if is_under_one and line not in calls and (rolls.changes_one(line) or prose.refers_back(line)):
            yield line
        is_under_one = line in calls or (is_under_one and len(line) >= WRAPPED_FROM)


def _without_asides(line: str) -> str:
    return re.sub(r"\(.*?\)", "", rolls.without_modifiers(line))
