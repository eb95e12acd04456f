"""`rules = "league"`."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, ClassVar

from pbmserver.games.contests import votes
from pbmserver.games.contests.names import key
from pbmserver.games.league import (
    amendments,
    bots,
    calendar,
    choices,
    fixtures,
    honours,
    lineups,
    season,
    spreadsheet,
    squads,
    statistics,
)
from pbmserver.games.league.options import check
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
    names_seats = True

    def configure(self, options: Mapping[str, Any], load: Callable[[str], str]) -> Setup:
        checked = check(options, load)
        defaults = {"silent_start": True, "draws": "none", "concessions": False}
        seats = tuple(map(Seat, checked["teams"]))
        return Setup(checked, checked["scheme"]["title"], seats, secrets=True, defaults=defaults)

    def start(self, options: Json, seats: Sequence[str], dice: Dice) -> Outcome:
        return Outcome(season.first(options))

    def phase(self, state: State) -> Phase | Finished:
        return calendar.phase(state)

    def find_phase(self, view: View, text: str) -> Phase | None:
        return calendar.named(view, text)

    def view(self, state: State, seat: str | None) -> View:
        view = state | self.describe(state) | {"seat": seat, "undrafted": squads.undrafted(state)}
        if view["stage"] == "voting":
            view |= {"nominees": honours.nominees(state), "worth": honours.season_worth(state)}
        if seat and seat in state["teams"]:
            view |= {"lineup": squads.standing(state, seat), "keeps": choices.default_keepers(state, seat)}
        return view

    def describe(self, state: State) -> Json:
        phase, due = calendar.phase(state), fixtures.following(state)
        return {
            "phase": phase.code if isinstance(phase, Phase) else None,
            "stage": calendar.stage(state),
            "season": state["season"],
            "week": calendar.week(state),
            "tables": fixtures.tables(state),
            "next": None if isinstance(due, str) else asdict(due),
            "champions": state["champions"] + [due] * isinstance(due, str),
            "rosters": state["rosters"],
            "schedule": fixtures.schedule(state["divisions"], state["scheme"]["weeks"]),
            "scores": [week["scores"] for week in state["weeks"] if week["scores"]],
        }

    def read(self, view: View, text: str, on_file: Sequence[str], partners: Sequence[str] = ()) -> Reading:
        if view["seat"] == GM:
            return statistics.read(view, text, on_file)
        if not _holds_statistics(view, text):
            return _read_owner(view, text, on_file)
        # A commissioner who owns a team must not have a file's names taken for a line-up.
        reason = (
            "Only the commissioner sends these. One who owns a team puts CORRECT on the line above a file."
        )
        return replace(_read_owner(view, "", on_file), problems=(Problem("Statistics", reason),))

    def resolve(self, state: State, orders: Mapping[str, Sequence[str]], dice: Dice) -> Outcome:
        return season.resolve(state, orders)

    def standings(self, state: State) -> Mapping[str, int]:
        return {row["team"]: row["won"] for row in sorted(fixtures.records(state), key=lambda r: r["team"])}

    def claims(self, view: View, line: str) -> bool:
        # With more on its line, CORRECT would be parted from the file below it.
        if re.match(r"(?i)correct:? (?:the )?(?:week|wk|stat)", line):
            return True
        first = re.split(r"[,;\t]", line)[0]
        is_player = any(key(first) == key(name) for name in view["players"])
        return is_player or spreadsheet.is_tabular(line, view["scheme"]["columns"])

    def amend(self, state: State, text: str) -> Outcome | tuple[Problem, ...]:
        return amendments.amend(state, text)

    def sample(self) -> Json:
        return bots.sample()

    def bot(self, view: View, dice: Dice) -> str:
        return bots.letter(view, dice)


def _holds_statistics(view: View, text: str) -> bool:
    columns = view["scheme"]["columns"]
    sheet = spreadsheet.read(text[: statistics.MAX_CHARACTERS], columns)
    # A ranked list for the draft may well be a sheet with last season's figures.
    return view["stage"] != "draft" and bool(sheet.rows and sheet.columns & columns.keys())


def _read_owner(view: View, text: str, on_file: Sequence[str]) -> Reading:
    stage, team = view["stage"], view["seat"]
    if stage == "draft":
        return choices.read_draft(view, text, on_file)
    if stage == "offseason":
        return choices.read_keepers(view, text, on_file)
    if stage == "voting":
        return votes.read(view["nominees"], {}, view["rosters"][team], text, on_file)
    reading = lineups.read(view, text, on_file)
    if stage == "lineups" and any(team in game for game in view["next"]["games"]):
        return reading
    why = (
        f"Week {view['week']} is locked."
        if stage == "statistics"
        else f"You have no game in week {view['week']}."
    )
    fix = f"To send a line-up ahead, put PHASE week {view['week'] + 1} on the line above it."
    problems = (Problem("Your line-up", f"{why} {fix}"),) * bool(reading.taken or reading.problems)
    return Reading((), problems=problems, chat=reading.chat)
