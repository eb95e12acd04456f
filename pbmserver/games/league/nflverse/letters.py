"""A commissioner's letter that has nflverse's files: which week it is for, and what to say of it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from pbmserver.games.league import calendar, rows, spreadsheet, squads
from pbmserver.games.league.nflverse import clubs, figures, identities, notes, tables, weeks
from pbmserver.games.league.nflverse.notes import Notes
from pbmserver.games.league.nflverse.tables import Contents, Table
from pbmserver.games.league.nflverse.weeks import RealWeek
from pbmserver.games.league.rows import Rows
from pbmserver.games.league.state import LeagueState
from pbmserver.games.name_lists.sheet import series, shortened
from pbmserver.ruleset import Problem

_MOST_BYES = 6


@dataclass
class Taken:
    real: RealWeek = field(default_factory=RealWeek)
    rows: Rows = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """Reasons to think that these are not the figures that the commissioner wants scored."""


def contents(state: LeagueState, text: str) -> Contents:
    return tables.find(text, figures.headings(state["scheme"]), state["scheme"]["columns"])


def league_week(state: LeagueState, said: Notes, found: rows.Checked) -> int | None:
    """Return the league's week that the letter names, if any. Doubts are added to `found`."""
    found.notes = [weeks.MENTION.sub("", line) for line in said.rest]
    lines = [*(f"Week {number}" for number in said.real if number), *found.notes]
    return rows.week_in(found, lines, len(state["weeks"]))


def unclear_week(said: Notes) -> list[Problem]:
    """Query talk of a real week in a letter that chooses none, as the usual week may then be wrong."""
    if any(real.week for real in said.real.values()):
        return []
    reason = 'This does not choose a real week. Send the files again with a line such as "NFL week 5".'
    return [Problem(shortened(line), reason) for line in said.rest if weeks.MENTION.search(line)][:1]


def _wanted(state: LeagueState, said: Notes, number: int) -> RealWeek:
    usual = weeks.expected(number, notes.real_weeks(state))
    stated = [each for each in (said.real.get(number), said.real.get(None)) if each]
    season = next((each.season for each in stated if each.season), usual.season)
    return next((each for each in stated if each.week), usual)._replace(season=season)


def take(state: LeagueState, found: Sequence[Table], said: Notes, number: int, own: Collection[str]) -> Taken:
    """Make a week's rows, except for the starters in `own`, whose rows the commissioner has written."""
    real = _wanted(state, said, number)
    for table in found:
        chosen = weeks.choose(real, set(map(weeks.of, table.records)))
        if isinstance(chosen, str):
            return Taken(problems=[Problem(f"The {_kind(table.of_players)} file", chosen)])
        real = chosen
        if table.of_players and not (state.get("identities") or any(map(_has_name, table.records))):
            reason = "It has no names under player_display_name. Download it again, and attach it unchanged."
            return Taken(problems=[Problem("The player file", reason)])
    made = figures.make(state, found, real, [n for n in squads.started(state, number) if n not in own])
    other = f'For another, send the files again with a line such as "NFL week {real.week + 1}".'
    remarks = [f"Week {number} is taken from {real}. {other}"]
    remarks += [f"No row could be made for {series(names, 32)}: {why}." for why, names in made.unmade.items()]
    if made.strangers:
        remarks.append(
            f"Not in any week of the file: {'; '.join(made.strangers)}. If one is there under another name, "
            'send the file again with a line such as "NAME is 00-0012345", giving the player_id.'
        )
    doubts = [
        f"{real} is the one that week {other} took. If week {number} is another, send the files again with a "
        f'line such as "NFL week {real.week + 1}".'
        for other, used in notes.real_weeks(state).items()
        if other != number and used.week == real.week and used.season in (0, real.season)
    ]
    idle = max((_without_a_game(table, real) for table in found), key=len)
    lacking = f"The file has no game in {real} for {series(idle, 12)}."
    if len(idle) > _MOST_BYES:
        doubts.append(f"{lacking} That is too many for byes. Download it again when all the games are in it.")
    elif idle:
        remarks.append(f"{lacking} Unless each has a bye, download it again later.")
    return Taken(real, made.rows, made.problems, remarks, doubts)


def _without_a_game(table: Table, real: RealWeek) -> list[str]:
    """A season's file grows after each game, so its latest week may be incomplete."""
    teams: dict[RealWeek, set[str]] = defaultdict(set)
    for record in table.records:
        teams[weeks.of(record)].add(clubs.named(record.get("team", "")))
    every = set().union(*teams.values()) - {""}
    is_latest = real == max(teams) and not real.post
    return sorted(every - teams[real]) if is_latest and every == clubs.CODES else []


def missing_files(
    state: LeagueState, found: Sequence[Table], number: int, held: Collection[str]
) -> list[str]:
    """Warn if one of the two files has not come. `held` are the starters who have figures."""
    warnings = []
    for of_players in {True, False} - {table.of_players for table in found}:
        starters = squads.started(state, number)
        names = [name for name in starters if (state["players"][name] in figures.UNITS) != of_players]
        if names and not any(name in held for name in names):
            kind = _kind(of_players)
            warnings.append(
                f"No row could be made for {series(names, 12)}: that takes the {kind} file, "
                f"stats_{kind}_week. Send it too."
            )
    return warnings


def _has_name(record: tables.Record) -> bool:
    return not spreadsheet.is_blank(record.get("playerdisplayname", ""))


def _kind(of_players: bool) -> str:
    return "player" if of_players else "team"


def condensed(state: LeagueState, text: str) -> str | Problem:
    """Cut a letter's files down to the records and columns that reading the letter looks at."""
    found = contents(state, text)
    if found.problems or not found.tables:
        return found.problems[0] if found.problems else text
    said = notes.read(state, found.rest)
    state = notes.applied(state, said)
    number = league_week(state, said, rows.Checked()) or calendar.week(state)
    starters = squads.started(state, number) if 0 < number <= len(state["weeks"]) else []
    people = figures.directory(state, found.tables)
    ids = {each for name in starters for each in people.candidates(name)}
    week = _wanted(state, said, number).week
    files = [tables.written(table, _kept(table, ids, week)) for table in found.tables]
    return "\n".join([*found.rest, "", *files])


def _kept(table: Table, ids: Collection[str], week: int) -> Iterator[tables.Record]:
    """Yield the week's records. Of the others, yield enough to show which weeks, players and teams exist."""
    seen: set[object] = set()
    for record in table.records:
        real, who = weeks.of(record), identities.id_of(record) if table.of_players else ""
        matters = who in ids or not table.of_players
        team = record.get("team")
        shows: set[object] = {real, team, (who, team, record.get("position"))} if matters else {real, team}
        shows |= {(real, team)} if real.week == week else set()
        if (matters and real.week == week) or not shows <= seen:
            seen |= shows
            yield record
