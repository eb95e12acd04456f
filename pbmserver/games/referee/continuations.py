"""Lines that stand under a call, and may go on with it. One is joined to it only if that is plain."""

import re
from collections.abc import Collection, Iterator, Sequence

from pbmserver.games.referee import figures, prose, rolls

WRAPPED_FROM = 55
"""A shorter line was ended by its writer."""
_HEX = re.compile(r"\b[A-Z]{1,2}-?[0-9]{1,2}\b|\b[0-9]{4}\b")
WHOSE_FIGURES = (
    "These figures may belong to the call above, or be a battle of their own. "
    'Put them in its line, or name their place, like "ATTACK 12 vs 4 for Bardia".'
)


def joined(lines: Sequence[str]) -> list[str]:
    """Join a line that changes a roll to the call above it, as a mail program may have wrapped the two."""
    done: list[str] = []
    start = None  # Of the call that the next line may continue.
    called = {at: rolls.names(line) for at, line in enumerate(lines) if rolls.has_verb(line)}
    others: set[str] | None = None
    for at, line in enumerate(lines):
        if at in called:
            start = len(done)
            others = set().union(*called.values()) - called[at] if len(called) > 1 else None
        elif start is not None and _goes_on(done[-1], line.strip(), others):
            done[start:] = [f"{' '.join(done[start:]).rstrip(',')}, {line.strip()}"]
            continue
        elif not (done and len(done[-1]) >= WRAPPED_FROM and line.strip()) or _has_ratio(line):
            start = None
        done.append(line)
    return done


def _goes_on(above: str, line: str, others: set[str] | None) -> bool:
    """`others` are the names in the letter's other calls, if it has any."""
    is_aside = bool(re.fullmatch(r"\(.*\)\.?", line)) and prose.names_no_call(line)  # "(12 vs 4)"
    if not rolls.changes_one(line):
        return is_aside and _has_ratio(line)
    if is_aside or (len(above) >= WRAPPED_FROM and not above.endswith(".") and line[0].islower()):
        return True
    if _has_ratio(line):
        return False
    return others is None or prose.is_only_a_reason(rolls.without_modifiers(line), others)


def _has_ratio(line: str) -> bool:
    found = figures.find(line) if rolls.mentions_one(line) else None
    return bool(found and found.ratios)


def may_restate(above: str, line: str) -> bool:
    """Say whether a line is factors or odds with no place, under a call that says what it is for."""
    is_bare = not rolls.has_verb(line) and _has_ratio(line) and not _names_a_place(line)
    return is_bare and (rolls.has_verb(above) or _names_a_place(above))


def _names_a_place(line: str) -> bool:
    return not prose.names_no_call(rolls.without_modifiers(line)) or bool(_HEX.search(line))


def may_change_any(line: str) -> bool:
    """Say whether a line of text may be meant for calls anywhere in its letter: "-1 on all of these"."""
    return rolls.names_a_change(line) and not prose.is_harmless(line.lstrip("- "), ())  # It may be a bullet.


def second_thoughts(lines: Sequence[str], rolled: Collection[str]) -> Iterator[str]:
    """Yield the lines of text that seem meant to change, repeat or take back one of the `rolled` lines.

    The nearer a line stands, the less it takes. Prose with no number, condition or correction is let be.
    """
    is_next = adjoins = False
    for line in lines if rolled else ():
        if not line:
            adjoins = False
            continue
        if line not in rolled and (may_change_any(line) or (is_next and _may_change_the_last(line, adjoins))):
            yield line
        is_next = adjoins = line in rolled or (adjoins and len(line) >= WRAPPED_FROM)


def _may_change_the_last(line: str, adjoins: bool) -> bool:
    adds_to_it = adjoins and (rolls.changes_one(line) or prose.has_quantity(line) or prose.refers_back(line))
    return (adds_to_it or prose.takes_back(line)) and not prose.is_harmless(line.lstrip("- "), ())
