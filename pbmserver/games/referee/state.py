"""The shapes of the JSON in a refereed game's options, state and views."""

from typing import NotRequired, TypedDict


class ChartColumn(TypedDict):
    """It has either one `result`, for which no die is rolled, or `rows`."""

    name: str
    result: NotRequired[str]
    rows: NotRequired[list[list[int | str]]]
    """Each is [lowest roll, highest roll, result]."""


class DiceChart(TypedDict):
    """One of the GM's tables."""

    roll: str
    by: str
    """What picks the column: "odds", "turns", or "results" if there is only one."""
    columns: list[ChartColumn]


class RefereeOptions(TypedDict):
    rotation: bool
    double_blind: bool
    write_up: bool
    tables: dict[str, DiceChart]
    decks: dict[str, list[str]]
    deal: dict[str, int]
    fronts: list[str]


class PublicState(RefereeOptions):
    version: int
    seats: list[str]
    turn: int
    mover: int
    """In a rotation, the index of the seat whose turn it is."""
    writing: bool
    """Whether the GM's write-up is due."""
    out: list[str]
    winners: list[str] | None


class RefereeState(PublicState):
    hands: dict[str, list[list[str]]]
    """Each card is [deck, name]."""
    piles: dict[str, list[str]]
    discards: dict[str, list[str]]


class RefereeView(PublicState):
    seat: str | None
    secrets: bool
    hands: dict[str, list[str]]
    hand_sizes: dict[str, int]
    pile_sizes: dict[str, int]
    called: NotRequired[list[str]]
    """The seat's calls with NOW in this phase. The core adds them for reading a letter."""


class RollAnswer(TypedDict):
    kind: str
    table: str
    column: str
    faces: list[int]
    result: str | None
    modifier: NotRequired[int]
    total: NotRequired[int]
