"""The shapes of the JSON in a league's options, state and views."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from pbmserver.games.league.scheme_types import Scheme, ScoringRule
from pbmserver.games.name_lists.votes import Award
from pbmserver.ruleset import Event

Games = list[list[str]]
"""Pairs of teams: away, then home."""
Rosters = dict[str, list[str]]
Identity = dict[str, str]
"""What is known of a real player: an "id" in the published statistics, and a "team"."""


class Division(TypedDict):
    conference: str
    name: str
    teams: list[str]


class LeagueOptions(TypedDict):
    scheme: Scheme
    teams: list[str]
    divisions: list[Division]
    seasons: int
    players: dict[str, str]
    """Each name with its position."""
    identities: NotRequired[dict[str, Identity]]


class Lineup(TypedDict):
    slots: dict[str, list[str]]
    split: dict[str, int]


class WeekGames(TypedDict):
    games: Games
    round: str
    """In the play-offs: "conference", "playoff" or "final"."""
    game: int
    """Its number in a final of several games."""


class LockedWeek(WeekGames):
    """A week whose line-ups are locked. Its statistics, scores and worth are empty until it is scored."""

    lineups: dict[str, Lineup]
    statistics: dict[str, dict[str, str]]
    scores: dict[str, float]
    worth: dict[str, float]
    """What each starter who played was worth."""
    real: NotRequired[str]
    """The real week whose published statistics it took, such as "NFL week 3 of 2030"."""
    scored_by: NotRequired[list[ScoringRule]]
    """The rules that it was published under, if the league's have changed since."""


class AcrossSeasons(LeagueOptions):
    """The part of a state that is carried from one season to the next."""

    version: int
    retired: list[str]
    champions: list[str]
    lineups: dict[str, Lineup]
    """Each team's latest."""


class LeagueState(AcrossSeasons):
    drafted: bool
    weeks: list[LockedWeek]
    tries: int
    """How often this week's statistics phase has run without statistics."""
    awards: list[Award]
    season: int
    order: list[str]
    """Of the draft."""
    rosters: Rosters


@dataclass(frozen=True)
class LeagueOutcome:
    """An `Outcome` whose state is typed."""

    state: LeagueState
    events: tuple[Event, ...] = ()


class TeamRecord(TypedDict):
    team: str
    won: int
    lost: int
    tied: int
    scored: float
    allowed: float


class DivisionTable(TypedDict):
    conference: str
    name: str
    rows: list[TeamRecord]


class LeagueSummary(TypedDict):
    phase: str | None
    stage: str
    season: int
    week: int
    tables: list[DivisionTable]
    next: WeekGames | None
    champions: list[str]
    rosters: Rosters
    schedule: list[Games]
    scores: list[dict[str, float]]


class ViewExtras(TypedDict, total=False):
    """The first two are there during the voting, and the last two in an owner's view."""

    nominees: dict[str, list[str]]
    worth: dict[str, float]
    lineup: Lineup
    keeps: list[str]


class LeagueView(LeagueState, LeagueSummary, ViewExtras):
    seat: str | None
    undrafted: list[str]


def team_of(view: LeagueView) -> str:
    assert view["seat"] is not None, "the public has no team"
    return view["seat"]


class BoxLine(TypedDict):
    name: str
    players: list[str]
    absent: list[str]
    points: float
    figures: list[list[str | float | bool | None]]
    """Each is [label, value, whether a goal was met]."""


class BoxScore(TypedDict):
    total: float
    lines: list[BoxLine]
    home_field: float
    split: dict[str, int]


class TeamBoxScore(BoxScore):
    team: str
