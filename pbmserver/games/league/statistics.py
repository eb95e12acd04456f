"""The commissioner's letters: a week's statistics, or corrections. All of a letter is taken, or none."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from pbmserver.games.league import calendar, fixtures, rows, scores, spreadsheet, squads
from pbmserver.games.league import scheme as schemes
from pbmserver.games.league.rows import Rows
from pbmserver.games.league.state import (
    LeagueState,
)
from pbmserver.games.name_lists.sheet import capped, series, shortened, wrapped
from pbmserver.ruleset import Problem, Reading

MAX_CHARACTERS = 200_000
ABSENT = "did not play"
Weeks = dict[int, Rows]
_CORRECTING = re.compile(r"(?i)\b(?:correct|revis|amend)")
_FORGET = re.compile(r"(?im)^ {0,9}forget week (\d{1,2})[. ]{0,9}$")
_ON_FILE = re.compile(
    rf"Week (\d{{1,2}}) \| ([^|]+) \| ({ABSENT}|\w+ -?\d+(?:\.\d+)?(?:, \w+ -?\d+(?:\.\d+)?)*)"
)


def read(state: LeagueState, text: str, on_file: Sequence[str]) -> Reading:
    forgotten = {int(number) for number in _FORGET.findall(text)}
    filed = {number: week for number, week in figures(on_file).items() if number not in forgotten}
    given, problems, remarks = _given(state, _FORGET.sub("", text), filed)
    remarks += [f"What was on file for week {number} is dropped." for number in sorted(forgotten)[:20]]
    merged = _changes(state, {n: filed.get(n, {}) | given.get(n, {}) for n in sorted({*filed, *given})})
    if (
        given
        and not problems
        and (upset := fixtures.first_changed_playoff(scores.apply(state, _past(state, merged)).state))
    ):
        reason = f"It would change the games of week {upset}, whose line-ups are locked."
        fix = f"First write ROLLBACK week {upset} line-ups."
        problems.append(Problem("The correction", f"{reason} {fix}"))
    if problems:
        given, merged = {}, figures(on_file)
        remarks = ["Nothing in this letter was taken. Mend the file, and send all of it again."]
    orders = {(n, name): _line(n, name, row) for n, week in merged.items() for name, row in week.items()}
    due = calendar.week(state) if calendar.stage(state) == "statistics" else None
    return Reading(
        orders=tuple(orders.values()),
        spelt=tuple(wrapped(line.replace(" | ", ", ", 1).replace(" | ", ": ")) for line in orders.values()),
        taken=tuple(line for (n, name), line in orders.items() if name in given.get(n, ())),
        problems=capped(problems),
        remarks=(*remarks, *_outlook(state, merged, due)),
        missing=(f"The statistics of week {due}, as a CSV file",) if due and due not in merged else (),
        chat=not given and not problems and not forgotten and bool(text.strip()),
        warnings=_wrong_week(given, merged, due),
    )


def _wrong_week(given: Weeks, merged: Weeks, due: int | None) -> tuple[str, ...]:
    """Warn of a file for another week than the one that is due: its heading may be left from last week."""
    return tuple(
        f"This file is for week {number}, but week {due} is the one that is waiting. "
        + (
            f"It is on file as a correction to week {number}; to take that back, write FORGET WEEK {number}. "
            if number in merged
            else ""
        )
        + f'If it is meant for week {due}, send it again headed "Week {due}".'
        for number in given
        if due and due not in merged and number != due
    )


def figures(orders: Iterable[str]) -> Weeks:
    """Return the rows that orders on file hold."""
    weeks: Weeks = defaultdict(dict)
    for found in filter(None, map(_ON_FILE.fullmatch, orders)):
        pairs = [] if found[3] == ABSENT else [pair.partition(" ")[::2] for pair in found[3].split(", ")]
        weeks[int(found[1])][found[2]] = dict(pairs)
    return dict(weeks)


def _line(week: int, name: str, row: dict[str, str]) -> str:
    return (
        f"Week {week} | {name} | {', '.join(f'{column} {value}' for column, value in row.items()) or ABSENT}"
    )


def _given(state: LeagueState, text: str, filed: Weeks) -> tuple[Weeks, list[Problem], list[str]]:
    if len(text) > MAX_CHARACTERS:
        reason = f"It passes the limit of {MAX_CHARACTERS:,} characters. Leave out the players nobody owns."
        return {}, [Problem(shortened(text[:200]), reason)], []
    lines = text.splitlines()
    given = figures(lines)
    sheet = spreadsheet.read(
        "\n".join(x for x in lines if not _ON_FILE.fullmatch(x)), state["scheme"]["columns"]
    )
    found = rows.check(state, sheet)
    problems = found.problems + _misfiled(state, given)
    remarks = []
    if found.skipped:
        remarks.append(f"Skipped, as they are not in this league: {series(found.skipped, 30)}.")
    if sheet.columns and not found.weeks and not problems:
        problems.append(Problem("The file", "It has headings, but no row for any player in this league."))
    for named, week in found.weeks.items():
        number = named or calendar.week(state)
        if named:
            fault = _no_such_week(state, named) or _in_passing(state, named, found)
        else:
            fault = _week_in_doubt(state, week, found.notes)
        if fault:
            problems.append(Problem(f"Week {named}" if named else "The file", fault))
            continue
        starters = _starters(state, number)
        week = {name: row for name, row in week.items() if name in starters}
        held = _changed(state["weeks"][number - 1]["statistics"], filed.get(number, {}))
        # A whole file replaces the one before. A few rows correct only themselves.
        dropped = (
            [name for name in held if name not in week] if 2 * len(held.keys() & week) > len(held) else []
        )
        given[number] = given.get(number, {}) | week | {name: {} for name in dropped}
        remarks += _summary(state, number, week, held, dropped)
    return given, problems, remarks


def _changed(old: Rows, new: Rows) -> Rows:
    return {name: row for name, row in (old | new).items() if row}


def _misfiled(state: LeagueState, given: Weeks) -> list[Problem]:
    """Check lines that have the form of orders on file, since the commissioner can type those too."""
    return [
        Problem(
            shortened(_line(number, name, row)), "That is not a starter's row for a week. Send a CSV file."
        )
        for number, week in given.items()
        for name, row in week.items()
        if _no_such_week(state, number)
        or name not in _starters(state, number)
        or (row and list(row) != schemes.needed(state["scheme"], state["players"][name]))
        or any(len(value) > 24 for value in row.values())
    ]


def _no_such_week(state: LeagueState, number: int) -> str:
    if 0 < number <= len(state["weeks"]):
        return ""
    return f"Its line-ups are not locked yet: the league is in week {calendar.week(state)}. Check the number."


def _in_passing(state: LeagueState, number: int, found: rows.Checked) -> str:
    """Query a week that only a sentence names, such as "Sorry that week 2 was late"."""
    now = calendar.week(state)
    if number not in found.mentioned or number == now or calendar.stage(state) != "statistics":
        return ""
    if any(_CORRECTING.search(note) and calendar.WEEK.search(note) for note in found.notes):
        return ""
    return f"It is not clear which week the file is for. {rows.WHICH_WEEK.format(now)}"


def _week_in_doubt(state: LeagueState, week: Rows, notes: Sequence[str]) -> str:
    """Say why a file that names no week may not be for the one that is waiting."""
    now = calendar.week(state)
    ask = rows.WHICH_WEEK.format(len(state["weeks"]))
    if not state["weeks"]:
        return "No line-ups are locked yet, so there is nothing to score. Send it after their deadline."
    if calendar.stage(state) != "statistics":
        return f"No week is waiting for statistics. Is it a correction? {ask}"
    note = "\n".join(notes)
    if {int(n) for n in calendar.WEEK.findall(note)} - {now} or (now > 1 and _CORRECTING.search(note)):
        return f"It is not clear which week it is for. {ask}"
    for number, earlier in enumerate(state["weeks"][:-1], 1):
        same = [week[name] == row for name, row in earlier["statistics"].items() if name in week]
        if len(same) >= 5 and sum(same) >= 0.8 * len(same):
            return f"Most of its figures are those of week {number}. {rows.WHICH_WEEK.format(number)}"
    return ""


def _starters(state: LeagueState, number: int) -> list[str]:
    return [
        name for lineup in state["weeks"][number - 1]["lineups"].values() for name in squads.starters(lineup)
    ]


def _changes(state: LeagueState, weeks: Weeks) -> Weeks:
    """Keep the rows that differ from what has been scored. A week in which nobody played is not scored."""
    kept = {
        number: {
            n: row for n, row in week.items() if row != state["weeks"][number - 1]["statistics"].get(n, {})
        }
        for number, week in weeks.items()
        if not _no_such_week(state, number)
    }
    return {number: week for number, week in kept.items() if week}


def _past(state: LeagueState, weeks: Weeks) -> Weeks:
    return {number: week for number, week in weeks.items() if number < calendar.week(state)}


def _summary(state: LeagueState, number: int, week: Rows, held: Rows, dropped: Sequence[str]) -> list[str]:
    if dropped:
        return [f"This file replaces week {number}'s last one, and has no row for {series(dropped)}."]
    if not week:
        return [f"Nobody in this file started in week {number}, so it changes nothing."]
    if _changed(held, week) == held:
        return [f"This file changes no starter's figures for week {number}."]
    others = len(held.keys() - week)
    return [f"The other {others} starters of week {number} keep their figures."] if others else []


def _outlook(state: LeagueState, weeks: Weeks, due: int | None) -> list[str]:
    remarks = [
        f"Week {number} is scored again when this phase runs. To have that done at once, send the file under "
        "the word CORRECT, on a line of its own."
        for number in _past(state, weeks)
    ]
    if (
        due
        and due in weeks
        and (absent := [name for name in _starters(state, due) if name not in weeks[due]])
    ):
        remarks.append(
            f"These starters have no figures, and count as not having played: {series(absent, 60)}."
        )
    return remarks
