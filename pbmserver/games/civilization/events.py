"""The data of each kind of event. `World.announce` adds the name of the `nation` that it concerns.

The kinds and keys are stored in the database and used by templates, so they must not be renamed.
"""

from collections.abc import Callable
from typing import TypedDict, TypeVar, cast

from pbmserver.games.civilization.state import Tally, TradeCard
from pbmserver.ruleset import Event

Data = TypeVar("Data")


class HandEvent(TypedDict):
    turn: int
    cards: list[TradeCard]


class GrowthEvent(TypedDict):
    turn: int
    born: int
    where: Tally
    """The full provinces in which a worker became a bureaucrat."""


class VoidEvent(TypedDict):
    order: str
    reason: str


class MigrationEvent(TypedDict):
    spelt: str
    path: list[str]
    to: str
    moved: int
    stayed: int
    why: str
    settled: bool
    joined: str | None


class ConquestEvent(TypedDict):
    province: str
    loser: str | None
    rebel: bool
    workers: int
    bureaucrats: int
    survivors: int


class ConversionEvent(TypedDict):
    count: int
    due: list[int]
    where: Tally


class RemovalEvent(TypedDict):
    count: int
    where: Tally


class PensionEvent(TypedDict):
    count: int
    where: Tally


class RecallEvent(TypedDict):
    count: int
    placed: int
    displaced: int
    where: Tally


class BuildEvent(TypedDict):
    unit: str
    province: str


class NoDealEvent(TypedDict):
    spelt: str
    other: str


class AidEvent(TypedDict):
    other: str
    count: int
    where: Tally
    displaced: int


class SaleEvent(TypedDict):
    other: str
    unit: str
    land: str | None


class DiscardEvent(TypedDict):
    card: str


class LedgerDetails(TypedDict, total=False):
    count: int
    rate: float
    other: str
    unit: str
    overrun: int


class LedgerLine(LedgerDetails):
    item: str
    """The templates have the words for each."""
    amount: int
    """Negative if the nation pays it."""


class LedgerEvent(TypedDict):
    turn: int
    lines: list[LedgerLine]
    balance: int
    carried: int


class DeclineDraw(TypedDict):
    card: str
    lost: list[str]
    levels: int
    deficit: bool


class DeclineEvent(TypedDict):
    bought_off: bool
    extra: int
    draws: list[DeclineDraw]
    level: int


class Damage(TypedDict, total=False):
    """What a disaster did. Each card uses some of these keys."""

    province: str | None
    loser: str | None
    guard: str | None
    workers: int
    bureaucrats: int
    unit: str | None
    where: Tally
    lost: list[str]
    rate: int
    cost: int


class DisasterEvent(Damage):
    card: str
    sender: str | None
    levels: int


class FalloutEvent(Damage):
    source: str


class FallEvent(TypedDict):
    lacks: str
    """Either "institutions" or "pieces"."""


KINDS: dict[object, str] = {
    HandEvent: "hand",
    GrowthEvent: "growth",
    VoidEvent: "void",
    MigrationEvent: "migration",
    ConquestEvent: "conquest",
    ConversionEvent: "conversion",
    RemovalEvent: "removal",
    PensionEvent: "pension",
    RecallEvent: "recall",
    BuildEvent: "build",
    NoDealEvent: "no_deal",
    AidEvent: "aid",
    SaleEvent: "sale",
    DiscardEvent: "discard",
    LedgerEvent: "ledger",
    DeclineEvent: "decline",
    DisasterEvent: "disaster",
    FalloutEvent: "fallout",
    FallEvent: "fall",
}


def data_if(kind: Callable[..., Data], event: Event) -> Data | None:
    """Return an event's data if it is of this kind, which is one of `KINDS`."""
    return cast(Data, event.data) if event.kind == KINDS[kind] else None


def nation_of(event: Event) -> str:
    """Return the name of the nation that an event concerns, or "" if there is none."""
    return event.data["nation"] or ""
