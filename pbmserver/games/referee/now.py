"""Calls with NOW. They cannot be taken back, so one is made only if its letter is plainly safe."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from pbmserver.games.referee import calls, continuations, prose, reports, rolls, views, write_ups
from pbmserver.games.referee.calls import Call, VerdictCall
from pbmserver.games.referee.rolls import RollCall
from pbmserver.games.referee.state import RefereeView
from pbmserver.reading import free_text
from pbmserver.ruleset import GM, Problem

MAX_A_LETTER = 50
MAX_LINE = 300
_VERBS = r"roll|attack|draw|play|discard|give|deal|shuffle"
_SAYS_NOW = re.compile(r"(?i)\b(?:(?:for |right )?now|immediately|at once|(?:right|straight) ?away)\b,?")
# "Now attack" may only tell what comes next, and "the Guards, now in Tobruk" where they are.
_SURELY_NOW = re.compile(
    rf"(?i)\b({_VERBS})[ -]now\b(?::|,| [-–—](?= ))?| \(now\)"
    r"|(?<!\bfor) (?:right )?now(?:,? please)?[.!]?$"
    r"|(?<!\bfor)(?<!\bis)(?<!\bare)(?<!,) (?:right )?now(?=[,:;)]| \(| for\b| (?:at )?[-+−]?[0-9])"
    r"|(?<=[0-9]) now(?= (?:on|against|with|from)\b)"
)
_IN_CAPITALS = re.compile(r"(?<=\S)() NOW\b")
_PLAINLY_NOW = re.compile(rf"(?:{_VERBS.upper()}) NOW\b|(?i:roll now\b)")
_ANOTHER = re.compile(r"(?i)\b(?:again|another|second|third|round [0-9])\b")
_FOLLOWS = "This waits, as a call above it does."
_PRINTED = re.compile(r" *(\||=>)")


def call(view: RefereeView, line: str) -> Call | Problem | None:
    """Return what a line asks to have done at once, or None if it asks for nothing of the kind."""
    line = " ".join(line.split())
    plain, is_sure = _without_now(view, line)
    if plain == line:
        return None
    plain = "DRAW 1" if plain.lower().strip(".!") == "draw" else plain
    found = calls.call({**view, "version": views.VERSION}, plain)
    if found is None or isinstance(found, VerdictCall):
        meant = is_sure and (is_plainly_one(line) or calls.looks_like_one(view, plain))
        reason = f"No call can be read here. Write it like {calls.examples(view, now=True)}."
        return Problem(line[:200], reason) if meant and found is None else None
    if isinstance(found, Problem):
        return Problem(line[:200], found.reason)
    if not is_sure:
        return Problem(line[:200], _which_is_meant(plain))
    return found if len(line) <= MAX_LINE else Problem(line[:200], f"Keep it to {MAX_LINE} characters.")


def _without_now(view: RefereeView, line: str) -> tuple[str, bool]:
    """Take out a line's "now", and say whether that surely asks for the result at once."""
    if not _SAYS_NOW.search(line):
        return line, False
    masked = line
    for card in {card for deck in view["decks"].values() for card in deck if _SAYS_NOW.search(card)}:
        masked = re.sub(f"(?i){re.escape(card)}", "_" * len(card), masked)
    sure = _SURELY_NOW.search(masked) or (None if line.isupper() else _IN_CAPITALS.search(masked))
    if (found := sure or _SAYS_NOW.search(masked)) is None:
        return line, False
    verb = (sure and sure[1]) or ""
    return " ".join(f"{line[: found.start()]}{verb}{line[found.end() :]}".split()).lstrip(": "), bool(sure)


def _which_is_meant(plain: str) -> str:
    plain = plain[:200].replace(" ,", ",").strip(" ,")
    with_now, count = re.subn(rf"(?i)\b({_VERBS})\b", lambda verb: f"{verb[1].upper()} NOW", plain, count=1)
    return (
        f'Do you want the result at once? Then write "{with_now if count else plain + " NOW"}". '
        f'To have it sealed until the turn runs, write "{plain}".'
    )


def is_plainly_one(line: str) -> bool:
    return any(_PLAINLY_NOW.match(text) for text in calls.bare(line))


class Sorted(NamedTuple):
    sealed: list[str]
    at_once: list[str]
    waiting: list[str]
    """Calls with NOW that are made only if their writer says YES."""
    problems: list[Problem]


def split(view: RefereeView, lines: Sequence[str]) -> Sorted:
    """Part the calls with NOW from the lines that are to be sealed."""
    sealed: list[str] = []
    made: dict[int, str] = {}
    refused: set[int] = set()
    problems: list[Problem] = []
    for at, line in enumerate(lines):
        found: Call | Problem | bool | None
        if _PRINTED.match(line):
            found = None  # It is copied from one of our mails.
        elif view["seat"] == GM:
            # A write-up may say "now". And a GM who plays calls for a seat, which only `act` is told.
            plain, is_sure = _without_now(view, line)
            is_call = plain != line and write_ups.is_call(view, plain)
            found = is_plainly_one(line) or (is_call and (is_sure or call(view, line)))
        elif _SAYS_NOW.fullmatch(line.strip(" :.!*")) and _is_beside_a_call(view, lines, at):
            found = Problem(line.strip(), "Put NOW in the call's own line. As it is, the call is sealed.")
        elif at and continuations.may_restate(lines[at - 1], line) and _are_calls(view, lines[at - 1], line):
            found = Problem(line.strip(), continuations.WHOSE_FIGURES)
        else:
            found = call(view, line)
        if not found:
            sealed.append(line)
            continue
        if isinstance(found, Problem):
            problems.append(found)
        elif _is_under_a_condition(lines, at):
            problems.append(Problem(line.strip(), rolls.CONDITIONAL))
        elif len(made) >= MAX_A_LETTER:
            problems.append(Problem(line.strip(), f"A letter may have {MAX_A_LETTER} calls with NOW."))
            continue
        else:
            made[at] = calls.bare(line)[0]
            continue
        refused.add(at)
    below, above = _last_doubt(view, lines, made, refused), _first_change(view, lines, made)
    reasons = {at: _why_it_waits(lines[above], "above") for at in made if at > above}
    reasons |= {at: _why_it_waits(lines[below], "below") for at in made if at < below}
    if below and below not in made:  # A later call may follow from one that waits, unless it corrects it.
        reasons |= {at: _FOLLOWS for at in made if at > below and at not in reasons}
    waiting = [line for at, line in made.items() if at in reasons]
    at_once = [line for at, line in made.items() if at not in reasons]
    problems = [*(Problem(made[at], reasons[at]) for at in sorted(reasons)), *problems]
    return Sorted(sealed, at_once, waiting, problems[:MAX_A_LETTER])


def _why_it_waits(doubt: str, where: str) -> str:
    return f'This waits, as "{doubt.strip()[:80]}" {where} it may take it back or change it.'


def _first_change(view: RefereeView, lines: Sequence[str], made: Mapping[int, str]) -> int:
    """Return the place of the first text that may change the calls under it, or else the letter's end."""
    for at, line in enumerate(lines[: max(made, default=0)] if view["seat"] != GM else ()):
        if at in made or _PRINTED.match(line):
            continue
        if (continuations.may_change_any(line) or rolls.puts_one_off(line)) and not calls.call(view, line):
            return at
    return len(lines)


def _last_doubt(view: RefereeView, lines: Sequence[str], made: Mapping[int, str], refused: Set[int]) -> int:
    """Return the place of the last line below a call with NOW that is not plainly harmless to it, or 0."""
    called = {name for line in made.values() for name in rolls.names(line)}
    below = [at for at in range(min(made, default=len(lines)) + 1, len(lines)) if lines[at].strip()]
    if view["seat"] == GM:
        below = list(takewhile(lambda at: not write_ups.is_heading(view, lines[at]), below))
    for at in reversed(below):
        line = lines[at]
        if at in refused:
            return at
        stands_apart = at == below[-1] and not lines[at - 1].strip()
        if _PRINTED.match(line) or (stands_apart and prose.is_signature(line, called)):
            continue
        found = call(view, line) if at in made else calls.call(view, line)
        if found or at in made:
            # What stands before a call may put it in the place of another: "Correction: ATTACK NOW ...".
            lead = re.split(rf"(?i)\b(?:{_VERBS})\b", line)[0]
            if (isinstance(found, Problem) and at not in made) or prose.corrects(lead):
                return at
        elif calls.looks_like_one(view, line) or not _is_harmless(view, calls.bare(line)[0], made, called):
            return at
    return 0


def _is_harmless(view: RefereeView, text: str, made: Mapping[int, str], called: Set[str]) -> bool:
    # Plans for a roll's result take that roll for granted, but might call off a second one.
    is_plan = len(made) == 1 and reports.supposes_one(view["tables"].values(), text)
    return (is_plan and not continuations.may_change_any(text)) or prose.is_harmless(text, called)


def _are_calls(view: RefereeView, *lines: str) -> bool:
    return all(call(view, line) or calls.call(view, line) for line in lines)


def _is_beside_a_call(view: RefereeView, lines: Sequence[str], at: int) -> bool:
    beside = [*lines[max(0, at - 1) : at], *lines[at + 1 : at + 2]]
    return any(calls.call(view, line) and not call(view, line) for line in beside)


def _is_under_a_condition(lines: Sequence[str], at: int) -> bool:
    """Say whether a line stands under one such as "If he stays:"."""
    while at and is_plainly_one(lines[at - 1]):
        at -= 1
    above = next((line.strip() for line in reversed(lines[max(0, at - 2) : at]) if line.strip()), "")
    opens = above.endswith((":", ",")) or (above.lower().startswith("if ") and not above.endswith("."))
    return opens and free_text.is_conditional(above)


def rolled_already(view: RefereeView, line: str, roll: RollCall) -> str | None:
    """Return the call with NOW that a sealed roll repeats: one for the same place, on the same column."""
    if not view.get("called") or _ANOTHER.search(line):
        return None
    named = rolls.names(line)
    for earlier in view["called"]:
        theirs = rolls.names(earlier)
        if named and theirs and (named <= theirs or theirs <= named):
            made = call(view, earlier)
            if isinstance(made, RollCall) and replace(made, modifier=roll.modifier) == roll:
                return earlier
    return None
