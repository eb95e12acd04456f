"""[zine] and [tournaments.NAME], checked. A config that has neither never loads this module."""

import re
from calendar import monthrange
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import count
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StrictBool, StrictInt

from pbmserver.config import times
from pbmserver.config.policy import GAME_NAME, GAME_NAME_FIX, Moment, check_game, seat_groups
from pbmserver.config.schedule import DAY
from pbmserver.config.settings import ONE_OR_MANY, Address, Length, SettingError, Settings, check, readable_by
from pbmserver.mail.addresses import Judge
from pbmserver.ruleset import Setup

TAG = "club"
"""The club's part of the server's address, where a game has its name: judge+club@."""
TOURNAMENT_NAME = re.compile(r"[a-z][a-z0-9_-]{0,13}")
_SET_BY_THE_CLUB = ("gm", "players", "bots", "first_deadline", "deadlines")
_NEVER_STALLS = {"missed": "hold", "silent_start": True}

Load = Callable[[str], str]
Zone = Annotated[str, AfterValidator(times.zone_name)]
Line = Annotated[str, AfterValidator(lambda text: " ".join(text.split())), Field(max_length=80)]


def _months(every: str) -> int:
    found = re.fullmatch(r"([0-9]{1,2}) ?months?", every.strip().lower())
    return int(found[1]) if found else 0


def _interval(every: str) -> None:
    try:
        if _months(every) or (times.span(every).days and not times.span(every).rest):
            return
    except ValueError:
        pass
    raise ValueError(f'"{every}" is not a number of months or days. Write it like "2 months" or "14d".')


def _cutoff(value: object) -> object:
    if isinstance(value, str):
        times.span(value)
    elif value is not None and (type(value) is not int or not 1 <= value <= 31):
        raise ValueError('write a day of the month before, such as 15, or a time ahead, such as "10d".')
    return value


class Meet(Settings):
    name: Line = Field(examples=["Spring meet"])
    day: date
    place: Line = Field(examples=["The Anchor, Leeds"])


class ZineSettings(Settings):
    title: Line = Field(examples=["The Postal Heron"])
    editor: Address = Field(examples=["editor@example.org"])
    identity: Literal["key", "sender"] = "key"
    timezone: Zone = "UTC"
    first_issue: Moment = Field(examples=["2031-04-01T09:00:00"])
    first_number: Annotated[StrictInt, Field(ge=1)] = 1
    every: Annotated[str, readable_by(_interval)] = "2 months"
    cutoff: Annotated[int | str | None, BeforeValidator(_cutoff)] = None
    preview: Length = "3d"
    meets: tuple[Meet, ...] = ()

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def interval(self) -> timedelta:
        """The shortest time between two issues."""
        return _months(self.every) * 28 * DAY or times.length(self.every)

    def dates(self, after: datetime) -> Iterator[datetime]:
        """Yield the times of the issues to come. A month that lacks the day has its issue on the last."""
        first = self.first_issue.astimezone(self.zone) if self.first_issue.tzinfo else self.first_issue
        months = _months(self.every)
        for n in count():
            day = _day_in(first, n * months, first.day) if months else first.date() + n * self.interval
            if (moment := datetime.combine(day, first.time(), self.zone).astimezone(UTC)) > after:
                yield moment

    def ads_close(self, issue: datetime) -> datetime:
        """Return the last second in which an ad is in time for this issue."""
        cutoff = self.cutoff or (15 if _months(self.every) else self.preview)
        if isinstance(cutoff, str):
            return issue - times.length(cutoff)
        day = _day_in(issue.astimezone(self.zone), -1, cutoff)
        return datetime.combine(day, time(23, 59, 59), self.zone).astimezone(UTC)


def _day_in(start: datetime, months_on: int, day: int) -> date:
    year, month = divmod(start.year * 12 + start.month - 1 + months_on, 12)
    return date(year, month + 1, min(day, monthrange(year, month + 1)[1]))


class StageSettings(Settings):
    format: Literal["knockout", "round_robin", "boards"] = "knockout"
    by_region: StrictBool = False
    advance: Annotated[StrictInt, Field(ge=1)] = 1
    best_of: Annotated[StrictInt, Field(ge=1, le=15)] = 1
    replays: Annotated[StrictInt, Field(ge=0, le=15)] = 1
    rounds: Annotated[StrictInt, Field(ge=1, le=15)] = 3
    scoring: Literal["draw_size", "sum_of_squares", "carnage", "open_tribute"] = "sum_of_squares"


_ONLY_FOR = {
    "best_of": ("knockout", "round_robin"),
    "replays": ("knockout",),
    "rounds": ("boards",),
    "scoring": ("boards",),
}


class TournamentSettings(Settings):
    title: Line = ""
    gm: Address = Field(examples=["gm@example.org"])
    identity: Literal["key", "sender"] = "key"
    timezone: Zone = "UTC"
    entries_close: Moment = Field(examples=["2031-04-01T18:00:00"])
    regions: Annotated[tuple[Line, ...], ONE_OR_MANY] = ()
    time_limit: Length | None = None
    stages: tuple[StageSettings, ...] = (StageSettings(),)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def closes(self) -> datetime:
        moment = self.entries_close
        return (moment if moment.tzinfo else moment.replace(tzinfo=self.zone)).astimezone(UTC)


class Pattern(BaseModel):
    """A game's config without its players, from which the club starts games."""

    written: dict[str, Any]
    setup: Setup
    sides: tuple[tuple[str, ...], ...]
    """The seats of each player."""


Patterns = dict[str, Pattern]


@dataclass(frozen=True)
class ClubSettings:
    zine: ZineSettings | None
    zine_games: Patterns
    tournaments: Mapping[str, tuple[TournamentSettings, Patterns]]


def fitting(stage: StageSettings, patterns: Patterns) -> list[str]:
    """Return the games that suit a stage: those for three or more in "boards", otherwise those for two."""
    return [name for name, game in patterns.items() if (len(game.sides) > 2) == (stage.format == "boards")]


def check_club(tables: Mapping[str, Any], load: Load, judge: Judge, games: Collection[str]) -> ClubSettings:
    faults: list[tuple[str, str]] = []
    zine, tournaments = None, {}
    zine_games: Patterns = {}
    if TAG in games:
        faults.append((f"games.{TAG}", "the zine and the tournaments need this name. Rename the game."))
    try:
        if "zine" in tables:
            zine, zine_games = _zine(tables["zine"], load, judge)
    except SettingError as error:
        faults += error.under("zine").faults
    listed = tables.get("tournaments", {})
    if not isinstance(listed, dict) or not all(isinstance(table, dict) for table in listed.values()):
        raise SettingError(*faults, ("tournaments", "begin each with a line such as [tournaments.cup]."))
    for written, table in listed.items():
        name = written.lower()
        try:
            if not TOURNAMENT_NAME.fullmatch(name):
                fix = "a tournament's name is a letter, and up to 13 more letters, digits or hyphens."
                raise SettingError(("", fix))
            if name in tournaments or any(re.fullmatch(rf"{name}(-[0-9]+)?", game) for game in games):
                fix = (
                    f"its games are named {name}-1 and so on, and another table has such a name. Rename one."
                )
                raise SettingError(("", fix))
            tournaments[name] = _tournament({"title": name.capitalize()} | table, load, judge)
        except SettingError as error:
            faults += error.under(f"tournaments.{written}").faults
    if faults:
        raise SettingError(*faults)
    return ClubSettings(zine, zine_games, tournaments)


def _own_keys(table: object, listed: str, model: type[Settings]) -> object:
    """Leave out the games, and check a list of tables here, so that an error can say which one it means."""
    if not isinstance(table, dict):
        return table
    rows = table.get(listed, [])
    if not isinstance(rows, list):
        raise SettingError((listed, "begin each with its name in double brackets."))
    for number, row in enumerate(rows, 1):
        try:
            check(model, row)
        except SettingError as error:
            raise error.under(f"{listed}[{number}]") from None
    return {key: value for key, value in table.items() if key != "games"}


def _zine(table: Any, load: Load, judge: Judge) -> tuple[ZineSettings, Patterns]:
    zine = check(ZineSettings, _own_keys(table, "meets", Meet))
    _refuse_own_address("editor", zine.editor, judge)
    if "preview" not in table and zine.interval < 6 * DAY:
        zine = zine.model_copy(update={"preview": "12h"})
    if times.length(zine.preview) >= zine.interval:
        raise SettingError(("preview", "this is as long as the time between issues. Shorten it."))
    return zine, _patterns(table.get("games", {}), lambda game: pattern_for_two(game, zine, load))


def pattern_for_two(table: Mapping[str, Any], zine: ZineSettings, load: Load) -> Pattern:
    shared = {"gm": zine.editor, "identity": zine.identity, "timezone": zine.timezone}
    pattern = _pattern(shared | dict(table), load)
    if len(pattern.sides) > 2 and 2 in pattern.setup.shares and "player_count" not in table:
        pattern = _pattern(shared | dict(table) | {"player_count": 2}, load)
    if len(pattern.sides) != 2:
        raise SettingError(("", "an ad finds one opponent, so this must be a game for two."))
    return pattern


def _tournament(table: dict[str, Any], load: Load, judge: Judge) -> tuple[TournamentSettings, Patterns]:
    terms = check(TournamentSettings, _own_keys(table, "stages", StageSettings))
    _refuse_own_address("gm", terms.gm, judge)
    shared = {"gm": terms.gm, "identity": terms.identity, "timezone": terms.timezone} | _NEVER_STALLS

    def pattern(game: Mapping[str, Any]) -> Pattern:
        for key, value in _NEVER_STALLS.items():
            if game.get(key, value) != value:
                raise SettingError((key, "a silent player would hold up the tournament. Remove this key."))
        if game.get("standbys"):
            raise SettingError(
                ("standbys", "whoever leaves a tournament's game forfeits it. Remove this key.")
            )
        made = _pattern(shared | dict(game), load)
        if game.get("anonymous") and len(made.sides) == 2:
            raise SettingError(("anonymous", "the draw names both players of a match. Remove this key."))
        return made

    patterns = _patterns(table.get("games", {}), pattern)
    if not patterns:
        raise SettingError(
            ("games", "name a game to play, under a line such as [tournaments.cup.games.NAME].")
        )
    if not terms.stages:
        raise SettingError(("stages", "this list is empty. Remove it, to have one knockout."))
    if len({region.casefold() for region in terms.regions if region}) < len(terms.regions):
        raise SettingError(("regions", "one is empty, or named twice. Remove it."))
    for number, stage in enumerate(terms.stages, 1):
        if faults := _stage_faults(stage, terms, patterns, last=number == len(terms.stages)):
            raise SettingError(*faults).under(f"stages[{number}]")
    return terms, patterns


def _stage_faults(
    stage: StageSettings, terms: TournamentSettings, patterns: Patterns, last: bool
) -> list[tuple[str, str]]:
    faults = [
        (key, f'a stage with format = "{stage.format}" has no use for this key. Remove it.')
        for key, formats in _ONLY_FOR.items()
        if key in stage.model_fields_set and stage.format not in formats
    ]
    if stage.by_region and not terms.regions:
        faults.append(("by_region", 'the tournament has no regions. Add regions = ["North", "South"].'))
    if stage.by_region and last:
        faults.append(("by_region", "the last stage must find one champion. Add a stage after this one."))
    if not fitting(stage, patterns):
        needs = "three or more players" if stage.format == "boards" else "two players (see player_count)"
        faults.append(("format", f"this needs a game for {needs}. Add one to the tournament's games."))
    return faults


def _patterns(tables: object, make: Callable[[Mapping[str, Any]], Pattern]) -> Patterns:
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise SettingError(("games", "each game is a table, under a line that ends in .games.NAME]."))
    patterns = {}
    for name, table in tables.items():
        try:
            if not GAME_NAME.fullmatch(name.lower()):
                raise SettingError(("", GAME_NAME_FIX))
            if key := next((key for key in _SET_BY_THE_CLUB if key in table), None):
                raise SettingError((key, "the club sets this for each game that it starts. Remove it."))
            patterns[name.lower()] = make(table)
        except SettingError as error:
            raise error.under(f"games.{name}") from None
    return patterns


def _pattern(table: dict[str, Any], load: Load) -> Pattern:
    game = check_game(table, load)
    sides = seat_groups(game.policy, game.setup)
    if game.setup.open or len(sides) < 2:
        raise SettingError(("rules", "this game has no fixed sides to play each other. Choose another."))
    return Pattern(written=dict(game.written), setup=game.setup, sides=sides)


def _refuse_own_address(key: str, address: str, judge: Judge) -> None:
    if judge.owns(address):
        raise SettingError((key, "this is the server's own address. Give the server a mailbox of its own."))
