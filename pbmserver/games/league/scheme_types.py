"""The shape of a scheme: a checked scoring file, as JSON with every default filled in."""

from typing import TypedDict


class LineupSlot(TypedDict):
    count: int
    positions: list[str]
    also: list[str]
    """Other words for the slot."""


class PlaySplit(TypedDict):
    total: int
    parts: list[str]


class RuleBasics(TypedDict):
    name: str
    of: list[str]
    only_if: str
    absent: float
    apart: bool


class RuleFormulas(TypedDict, total=False):
    """A rule has one of these."""

    goals: dict[str, str]
    measure: dict[str, str]


class RuleRates(TypedDict, total=False):
    """A rule has `points` for its goals, or `bands` or `each` for its measure."""

    points: list[float]
    bands: list[list[float]]
    each: float


class ScoringRule(RuleBasics, RuleFormulas, RuleRates):
    uses: list[str]
    """The columns and parts of the split that its formulas name."""


class SeasonSizes(TypedDict):
    """The keys that a game's config may override."""

    roster: int
    keepers: int
    weeks: int
    playoffs: int
    final_games: int


class Scheme(SeasonSizes):
    title: str
    conferences: list[str]
    divisions: list[str]
    home_field: float
    may_be_negative: list[str]
    player_of_the_week: bool
    split: PlaySplit | None
    columns: dict[str, list[str]]
    slots: dict[str, LineupSlot]
    scores: list[ScoringRule]
    awards: dict[str, list[str]]
