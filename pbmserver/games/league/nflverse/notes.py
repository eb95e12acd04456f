"""What the commissioner says beside the files: the real week, and who is who. The league remembers both."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from pbmserver.games.league.nflverse import clubs, weeks
from pbmserver.games.league.nflverse.identities import GSIS_ID
from pbmserver.games.league.nflverse.weeks import RealWeek
from pbmserver.games.league.players import ExactPlayerIndex
from pbmserver.games.league.state import Identity, LeagueState
from pbmserver.ruleset import Problem

_IS = re.compile(r"(?i)\W{0,4}(.{1,60}?) (?:is|=|coaches|plays for) (?:the )?([\w .-]{1,30}?)(?: \(.*)?\.?")


@dataclass
class Notes:
    real: dict[int | None, RealWeek] = field(default_factory=dict)
    """By the league's week. The one under None is for the files in the same letter."""
    identities: dict[str, Identity] = field(default_factory=dict)
    rest: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def read(state: LeagueState, lines: Iterable[str]) -> Notes:
    notes, register = Notes(), ExactPlayerIndex(state["scheme"], state["players"])
    for line in lines:
        found = _IS.fullmatch(line.strip()) if len(line) < 200 else None
        if found and (identity := _identity(found[2])):
            if name := register.find(found[1]):
                notes.identities[name] = notes.identities.get(name, {}) | identity
                continue
            if "id" in identity:
                notes.problems.append(register.unknown(found[1], "Write the name as the league has it."))
        said, rest = weeks.said_in(weeks.in_digits(line))
        notes.rest.append(rest)
        if said:
            old, new = notes.real.get(said.league_week, RealWeek()), said.real
            if any(a and b and a != b for a, b in zip(old, new, strict=True)):
                notes.problems.append(Problem(f"{old} and {new}", "Name one real week."))
            notes.real[said.league_week] = RealWeek(
                new.season or old.season, new.week or old.week, new.post or old.post
            )
    return notes


def _identity(text: str) -> Identity:
    if GSIS_ID.fullmatch(text):
        return {"id": text}
    is_a_word = len(text) < 4 and not text.isupper()  # "no" and "was" are not NO and WAS.
    return {"team": clubs.named(text)} if clubs.named(text) and not is_a_word else {}


def real_weeks(state: LeagueState) -> dict[int, RealWeek]:
    said = {n: weeks.said_in(week.get("real", ""))[0] for n, week in enumerate(state["weeks"], 1)}
    return {number: each.real for number, each in said.items() if each}


def applied(state: LeagueState, notes: Notes) -> LeagueState:
    after = state.copy()
    if notes.identities:
        known = state.get("identities", {})
        after["identities"] = known | {n: known.get(n, {}) | new for n, new in notes.identities.items()}
    after["weeks"] = [
        {**week, "real": str(notes.real[number])} if number in notes.real else week
        for number, week in enumerate(state["weeks"], 1)
    ]
    return after


def orders(before: LeagueState, after: LeagueState) -> list[str]:
    """Return the lines that `read` and `applied` would turn into this change."""
    old, known = real_weeks(before), before.get("identities", {})
    lines = [f"Week {n} is {real}" for n, real in real_weeks(after).items() if real != old.get(n)]
    for name, identity in sorted(after.get("identities", {}).items()):
        new = (value for kind, value in sorted(identity.items()) if known.get(name, {}).get(kind) != value)
        lines += [f"{name} is {value}" for value in new]
    return lines
