"""The commissioner's letters: a week's statistics, or corrections. All of a letter is taken, or none."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from pbmserver.games.league import calendar, fixtures, rows, scores, spreadsheet, squads
from pbmserver.games.league import scheme as schemes
from pbmserver.games.league.nflverse import letters, notes
from pbmserver.games.league.nflverse.tables import Table
from pbmserver.games.league.nflverse.weeks import RealWeek
from pbmserver.games.league.rows import Rows
from pbmserver.games.league.state import (
    LeagueState,
)
from pbmserver.games.name_lists.sheet import capped, series, shortened, wrapped
from pbmserver.ruleset import Problem, Reading

MAX_CHARACTERS = 200_000
ABSENT = "did not play"
Weeks = dict[int, Rows]
_READY_ALONE = "To go on with these figures, write READY in a letter of its own."
_WITHOUT_CORRECT = "To use these figures all the same, send the files without CORRECT."
_CORRECTING = re.compile(r"(?i)\b(?:correct|revis|amend)")
_FORGET = re.compile(r"(?im)^ {0,9}forget week (\d{1,2})[. ]{0,9}$")
_ON_FILE = re.compile(
    rf"Week (\d{{1,2}}) \| ([^|]+) \| ({ABSENT}|\w+ -?\d+(?:\.\d+)?(?:, \w+ -?\d+(?:\.\d+)?)*)"
)


@dataclass
class _Given:
    """What one letter gives."""

    state: LeagueState
    """With all that the commissioner has said of real weeks and players."""
    weeks: Weeks = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """The warnings that also refuse a correction which would take effect at once."""


def read(state: LeagueState, text: str, on_file: Sequence[str], *, at_once: bool = False) -> Reading:
    forgotten = {int(number) for number in _FORGET.findall(text)}
    kept = [order for order in on_file if not order.startswith(tuple(f"Week {n} " for n in forgotten))]
    filed, before = figures(kept), remembered(state, kept)
    letter = _given(before, _FORGET.sub("", text), filed)
    given, problems = letter.weeks, letter.problems
    if at_once:
        problems += [Problem("The files", f"{doubt} {_WITHOUT_CORRECT}") for doubt in letter.doubts]
    # Figures on file from another real week must not be mixed with this one's.
    now_real = notes.real_weeks(letter.state)
    forgotten |= {n for n, real in notes.real_weeks(before).items() if n in filed and real != now_real[n]}
    filed = {number: week for number, week in filed.items() if number not in forgotten}
    remarks = letter.remarks + [f"What was on file for week {n} is dropped." for n in sorted(forgotten)[:20]]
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
        letter, given, merged = _Given(remembered(state, on_file)), {}, figures(on_file)
        remarks = ["Nothing in this letter was taken. Mend the file, and send all of it again."]
    said = notes.orders(state, letter.state)
    orders = {(n, name): _line(n, name, row) for n, week in merged.items() for name, row in week.items()}
    taken = [line for line in said if line not in on_file]
    taken += [line for (n, name), line in orders.items() if name in given.get(n, ())]
    lines = (*said, *orders.values())
    due = calendar.week(state) if calendar.stage(state) == "statistics" else None
    return Reading(
        orders=lines,
        spelt=tuple(wrapped(line.replace(" | ", ", ", 1).replace(" | ", ": ")) for line in lines),
        taken=tuple(taken),
        problems=capped(problems),
        remarks=(*remarks, *_outlook(state, merged, due)),
        missing=(f"The statistics of week {due}, as a CSV file",) if due and due not in merged else (),
        chat=not (given or taken or problems or forgotten) and bool(text.strip()),
        warnings=(
            *_wrong_week(given, merged, due),
            *letter.warnings,
            *(f"{it} {_READY_ALONE}" for it in letter.doubts),
        ),
    )


def remembered(state: LeagueState, orders: Iterable[str]) -> LeagueState:
    """Return the state with what orders on file say of real weeks and players."""
    return notes.applied(state, notes.read(state, (x for x in orders if not _ON_FILE.fullmatch(x))))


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


def _given(state: LeagueState, text: str, filed: Weeks) -> _Given:
    if len(text) > MAX_CHARACTERS:
        reason = f"It passes the limit of {MAX_CHARACTERS:,} characters. Leave out the players nobody owns."
        return _Given(state, problems=[Problem(shortened(text[:200]), reason)])
    typed = figures(text.splitlines())
    published = letters.contents(state, "\n".join(x for x in text.splitlines() if not _ON_FILE.fullmatch(x)))
    said = notes.read(state, published.rest)
    given = _Given(notes.applied(state, said), typed, published.problems + said.problems)
    given.problems += _misfiled(state, typed)
    given.problems += [Problem(f"Week {n}", why) for n in said.real if n and (why := _no_such_week(state, n))]
    headings = [f"Week {number}" for number in said.real if number]
    sheet = spreadsheet.read("\n".join(headings + said.rest), state["scheme"]["columns"])
    found = rows.check(state, sheet)
    given.problems += found.problems
    if found.skipped:
        given.remarks.append(f"Skipped, as they are not in this league: {series(found.skipped, 30)}.")
    if sheet.columns and not found.weeks and not given.problems:
        reason = "It has headings, but no row for any player in this league."
        given.problems.append(Problem("The file", reason))
    for named, week in found.weeks.items():
        if number := _week_meant(given, named, week, found):
            _add_own(given, number, week, filed, may_replace=not published.tables)
    # Without any figures, "It should be NFL week 5, I think" is about those that are on file.
    if (published.tables or (filed and not sheet.columns)) and (unclear := letters.unclear_week(said)):
        given.problems += unclear
    elif published.tables and not published.problems:
        _add_published(given, published.tables, said, filed, notes.real_weeks(state))
    elif None in said.real and said.real[None].week and not sheet.columns:
        given.problems.append(Problem(str(said.real[None]), "Send this line together with the files."))
    return given


def _week_meant(given: _Given, named: int | None, week: Rows, found: rows.Checked) -> int | None:
    """Return the league's week that some rows are for, or add a problem."""
    state = given.state
    if named:
        fault = _no_such_week(state, named) or _in_passing(state, named, found)
    else:
        fault = _week_in_doubt(state, week, found.notes)
    if fault:
        given.problems.append(Problem(f"Week {named}" if named else "The file", fault))
    return None if fault else named or calendar.week(state)


def _add_own(given: _Given, number: int, week: Rows, filed: Weeks, *, may_replace: bool) -> None:
    """Add the rows of a table that the commissioner made."""
    starters = squads.started(given.state, number)
    week = {name: row for name, row in week.items() if name in starters}
    held = _changed(given.state["weeks"][number - 1]["statistics"], filed.get(number, {}))
    # A whole file replaces the one before. A few rows correct only themselves.
    replaces = may_replace and 2 * len(held.keys() & week) > len(held)
    dropped = [name for name in held if name not in week] if replaces else []
    given.weeks[number] = given.weeks.get(number, {}) | week | {name: {} for name in dropped}
    given.remarks += _summary(number, week, held, dropped) if may_replace else []


def _add_published(
    given: _Given, tables: Sequence[Table], said: notes.Notes, filed: Weeks, earlier: Mapping[int, RealWeek]
) -> None:
    """Add the rows that nflverse's files give. The commissioner's own rows in the same letter stand."""
    state, found = given.state, rows.Checked()
    named = letters.league_week(state, said, found)
    given.problems += found.problems
    if named and _no_such_week(state, named):
        given.problems.append(Problem(f"Week {named}", f'For the real season\'s, write "NFL week {named}".'))
        return
    if not (number := _week_meant(given, named, {}, found)):
        return
    own = given.weeks.get(number, {})
    taken = letters.take(state, tables, said, number, own)
    given.problems += taken.problems
    given.remarks += taken.remarks
    given.doubts += taken.doubts
    given.weeks[number] = taken.rows | own
    given.state = notes.applied(state, notes.Notes(real={number: taken.real}))
    held = _changed(state["weeks"][number - 1]["statistics"], filed.get(number, {}))
    is_same_week = earlier.get(number, taken.real) == taken.real
    if is_same_week:
        given.warnings += [
            f"{it} {_READY_ALONE}" for it in letters.missing_files(state, tables, number, own | held)
        ]
    else:
        given.doubts += letters.missing_files(state, tables, number, own)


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
        or name not in squads.started(state, number)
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


def _week_in_doubt(state: LeagueState, week: Rows, lines: Sequence[str]) -> str:
    """Say why a file that names no week may not be for the one that is waiting."""
    now = calendar.week(state)
    ask = rows.WHICH_WEEK.format(len(state["weeks"]))
    if not state["weeks"]:
        return "No line-ups are locked yet, so there is nothing to score. Send it after their deadline."
    if calendar.stage(state) != "statistics":
        return f"No week is waiting for statistics. Is it a correction? {ask}"
    note = "\n".join(lines)
    if {int(n) for n in calendar.WEEK.findall(note)} - {now} or (now > 1 and _CORRECTING.search(note)):
        return f"It is not clear which week it is for. {ask}"
    for number, earlier in enumerate(state["weeks"][:-1], 1):
        same = [week[name] == row for name, row in earlier["statistics"].items() if name in week]
        if len(same) >= 5 and sum(same) >= 0.8 * len(same):
            return f"Most of its figures are those of week {number}. {rows.WHICH_WEEK.format(number)}"
    return ""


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


def _summary(number: int, week: Rows, held: Rows, dropped: Sequence[str]) -> list[str]:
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
        and (absent := [name for name in squads.started(state, due) if name not in weeks[due]])
    ):
        remarks.append(
            f"These starters have no figures, and count as not having played: {series(absent, 60)}."
        )
    return remarks
