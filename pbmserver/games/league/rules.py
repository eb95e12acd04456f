"""`rules = "league"`."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, cast

from pbmserver.games.league import (
    amendments,
    bots,
    calendar,
    choices,
    fixtures,
    lineups,
    offers,
    season,
    spreadsheet,
    statistics,
    upgrades,
    views,
)
from pbmserver.games.league.language import LineupLanguage
from pbmserver.games.league.nflverse import letters
from pbmserver.games.league.offer_sentences import Finder
from pbmserver.games.league.options import check
from pbmserver.games.league.state import (
    LeagueOptions,
    LeagueState,
    LeagueView,
    team_of,
)
from pbmserver.games.name_lists import votes
from pbmserver.reading.names import key
from pbmserver.ruleset import (
    GM,
    Dice,
    Finished,
    Json,
    Outcome,
    Phase,
    Problem,
    Reading,
    Ruleset,
    Seat,
    Setup,
    State,
    View,
)


class League(Ruleset):
    """A state holds nothing secret: lists, line-ups and ballots are secret only while they are orders."""

    kinds: ClassVar[Mapping[str, str]] = calendar.KINDS
    period: ClassVar[str] = "season"
    names_seats = True

    def configure(self, options: Mapping[str, Any], load: Callable[[str], str]) -> Setup:
        checked = check(options, load)
        defaults = {"silent_start": True, "draws": "none", "concessions": False}
        seats = tuple(map(Seat, checked["teams"]))
        return Setup(dict(checked), checked["scheme"]["title"], seats, secrets=True, defaults=defaults)

    def start(self, options: Json, seats: Sequence[str], dice: Dice) -> Outcome:
        return Outcome(dict(season.first(cast(LeagueOptions, options))))

    def phase(self, state: State) -> Phase | Finished:
        return calendar.phase(cast(LeagueState, state))

    def find_phase(self, view: View, text: str) -> Phase | None:
        return calendar.named(cast(LeagueView, view), text)

    def view(self, state: State, seat: str | None) -> View:
        return dict(views.view(cast(LeagueState, state), seat))

    def describe(self, state: State) -> Json:
        return dict(views.summary(cast(LeagueState, state)))

    def read(self, view: View, text: str, on_file: Sequence[str], partners: Sequence[str] = ()) -> Reading:
        seen = cast(LeagueView, view)
        if seen["seat"] == GM:
            return statistics.read(seen, text, on_file)
        if not _holds_statistics(seen, text):
            return offers.read(seen, text, on_file, _read_owner)
        # A commissioner who owns a team must not have a file's names taken for a line-up.
        reason = (
            "Only the commissioner sends these. One who owns a team puts CORRECT on the line above a file."
        )
        return replace(offers.read(seen, "", on_file, _read_owner), problems=(Problem("Statistics", reason),))

    def resolve(self, state: State, orders: Mapping[str, Sequence[str]], dice: Dice) -> Outcome:
        played = season.resolve(upgrades.upgraded(cast(LeagueState, state)), orders)
        return Outcome(dict(played.state), played.events)

    def standings(self, state: State) -> Mapping[str, int]:
        records = fixtures.records(cast(LeagueState, state))
        return {row["team"]: row["won"] for row in sorted(records, key=lambda r: r["team"])}

    def claims(self, view: View, line: str) -> bool:
        # With more on its line, CORRECT would not apply to the file below it.
        if re.match(r"(?i)correct:? (?:the )?(?:week|wk|stat)", line):
            return True
        seen, first = cast(LeagueView, view), key(re.split(r"[,;\t]", line)[0])
        is_player = any(first == key(name) for name in seen["players"])
        is_change = seen["seat"] not in (GM, None) and (
            LineupLanguage(seen).claims(line[:1000]) or any(Finder(seen, line[:1000]).sentences())
        )
        return is_player or is_change or spreadsheet.is_tabular(line, seen["scheme"]["columns"])

    def amend(self, state: State, text: str) -> Outcome | tuple[Problem, ...]:
        amended = amendments.amend(cast(LeagueState, state), text)
        return amended if isinstance(amended, tuple) else Outcome(dict(amended.state), amended.events)

    def condense(self, view: View, text: str) -> str | Problem:
        return letters.condensed(cast(LeagueView, view), text)

    def sample(self) -> Json:
        return bots.sample()

    def bot(self, view: View, dice: Dice) -> str:
        return bots.letter(cast(LeagueView, view), dice)


def _holds_statistics(view: LeagueView, text: str) -> bool:
    columns = view["scheme"]["columns"]
    sheet = spreadsheet.read(text[: statistics.MAX_CHARACTERS], columns)
    # A ranked list for the draft may well be a sheet with last season's figures.
    is_published = bool(letters.contents(view, text[: statistics.MAX_CHARACTERS]).tables)
    return view["stage"] != "draft" and (is_published or bool(sheet.rows and sheet.columns & columns.keys()))


def _read_owner(view: LeagueView, text: str, on_file: Sequence[str]) -> Reading:
    stage, team = view["stage"], team_of(view)
    if stage == "draft":
        return choices.read_draft(view, text, on_file)
    if stage == "offseason":
        return choices.read_keepers(view, text, on_file)
    if stage == "voting":
        return votes.read(view["nominees"], {}, view["rosters"][team], text, on_file)
    reading = lineups.read(view, text, on_file)
    if stage == "lineups" and view["next"] and any(team in game for game in view["next"]["games"]):
        return reading
    why = (
        f"Week {view['week']} is locked."
        if stage == "statistics"
        else f"You have no game in week {view['week']}."
    )
    fix = f"To send a line-up ahead, put PHASE week {view['week'] + 1} on the line above it."
    problems = (Problem("Your line-up", f"{why} {fix}"),) if reading.taken or reading.problems else ()
    return Reading((), problems=problems, chat=reading.chat, unread=reading.unread)
