"""The types of the game's JSON: checked options, state and views. Those of events are in `events`.

The keys are stored in the database and used by templates, so they must not be renamed.
"""

from typing import NotRequired, TypedDict

from pbmserver.games.diplomacy.board import MapReference
from pbmserver.games.diplomacy.position import PositionJson
from pbmserver.games.diplomacy.shared import DislodgedFacts
from pbmserver.ruleset import Json

TradeCard = int | str
"""A value, or the name of a disaster."""
Tally = list[list[str | int]]
"""Pairs of a province's name and a count, for templates."""
LandRow = tuple[str | None, int, int, bool]
"""The fields of a `world.Land`. JSON holds them as a list."""


class CivilizationOptions(TypedDict):
    map: MapReference
    terms: Json
    """Used only through `terms.Terms`, which checks it."""


class BooksJson(TypedDict):
    balance: int
    hand: list[TradeCard]


class NationJson(TypedDict):
    """A `world.Nation`, which explains the fields."""

    columns: list[list[str]]
    books: BooksJson
    pensioners: int
    boats: dict[str, int]
    kept: list[str]
    lingering: list[str]
    idle: list[str]
    budgeted: int
    battles: int
    retaken: int
    fell: int | None


class CivilizationState(TypedDict):
    """A `world.World`, which explains the fields."""

    version: int
    terms: Json
    forces: PositionJson
    nations: dict[str, NationJson]
    lands: dict[str, LandRow]
    players: list[str]
    turn: int
    stage: str
    wasted: list[str]
    leaks: list[list[str]]
    winners: list[str] | None


class ProvinceFacts(TypedDict):
    name: str
    centre: bool
    owner: str | None
    workers: int
    bureaucrats: int
    rebel: bool


class NationFacts(TypedDict):
    """What everybody sees of a nation."""

    name: str
    level: int
    fell: int | None
    columns: list[list[str]]
    centres: int
    workers: int
    bureaucrats: int
    pensioners: int
    provinces: list[ProvinceFacts]
    boats: Tally
    units: list[str]
    dislodged: list[DislodgedFacts]
    kept: list[str]
    lingering: list[str]
    leaks: list[str]


class Forecast(TypedDict):
    balance: int
    cards: int
    """The extra anti-civilization cards that the deficit would cost."""
    credit: int
    """The largest deficit that costs none."""


class FalloutChoice(TypedDict):
    source: str
    default: str
    choices: list[str]


class TreasuryChoices(TypedDict, total=False):
    """What there is to decide, with the defaults. A view has these keys only in a treasury phase."""

    conversions: Tally
    removals: Tally
    bureaucrats: int
    may_pension: bool
    sites: list[str]
    poorer: list[str]
    rival: str
    passable: list[str]
    reactor: str | None
    fallout: list[FalloutChoice]
    sacrifices: list[str]


class PrivateFacts(TreasuryChoices):
    """What only a nation's own player sees."""

    hand: list[TradeCard]
    budget: int
    carried: int
    forecast: Forecast
    sick: bool
    sails: bool
    example: NotRequired[str | None]
    """In a movement phase, a migration that the nation could order."""


class CivilizationView(TypedDict):
    seat: str | None
    nation: str | None
    """The seat's key on the map. None for the GM and the public."""
    world: CivilizationState
    """With the other nations' books blank."""
    title: str
    over: bool
    nations: list[NationFacts]
    neutral: list[ProvinceFacts]
    wasted: list[str]
    own: PrivateFacts | None
