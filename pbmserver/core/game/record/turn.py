"""The open phase as stored: the orders on file, doubts, votes and dice."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, Field

from pbmserver.core.notify.files import StoredFile
from pbmserver.ruleset import GM, Phase


class Cancel(BaseModel):
    """A slot that a letter cleared, as in `Edit`. For a ruleset that gives no edits, the slot is an order."""

    slot: str
    at: datetime
    pieces: list[str] | None = None
    """From a subordinate, it covers only the orders for these."""


class Filing(BaseModel):
    """A seat's orders on file: all its letters' edits, folded. The times let a held letter take its place."""

    orders: list[str] = Field(default_factory=list)
    arrived: list[datetime] = Field(default_factory=list)
    """When each order came."""
    cancels: list[Cancel] = Field(default_factory=list)
    complete: bool = False
    files: list[StoredFile] = Field(default_factory=list)
    """They go out with the results."""

    @property
    def is_empty(self) -> bool:
        return not (self.orders or self.files)

    @property
    def dated(self) -> list[tuple[str, datetime]]:
        return list(zip(self.orders, self.arrived, strict=True))


class Undo(BaseModel):
    """What it takes to undo a letter."""

    number: int
    at: datetime
    by_gm: bool = False
    before: Filing
    added: list[str]
    marked: list[str] = Field(default_factory=list)
    """The pieces that it added to `Assignments.heard` or `Assignments.overridden`."""
    done: bool = False


class LastLetter(BaseModel):
    """What one member's letters for one seat have left open."""

    number: int = 0
    """That of their latest letter with orders or unread talk, as counted by `Turn.letters`."""
    at: datetime | None = None
    by_gm: bool = False
    queried: list[str] = Field(default_factory=list)
    """The orders that YES would file."""
    doubts: list[str] = Field(default_factory=list)
    """What their latest letter had unread, queried or refused."""
    blocks: bool = False
    """It had something unread or queried, so the phase may not run early."""
    only_queried: bool = False
    """Nothing was unread but the sentences that were queried, so NO settles it."""
    undo: Undo | None = None
    """For their latest letter with orders."""


class Asked(BaseModel):
    """The latest mail that a member must see in order to take their turn."""

    ref: str
    confirm: bool = False
    """It asks about a held letter."""


class SeatVotes(BaseModel):
    draw: list[str] | None = None
    """The seats named, or an empty list for a draw of all survivors."""
    concede: str | None = None
    extend: str | None = None
    pause: bool = False


class Assignments(BaseModel):
    """Who in a team commands what. The numbers are members' ids."""

    pieces: dict[str, int] = Field(default_factory=dict)
    fronts: list[tuple[str, int]] = Field(default_factory=list)
    """Each covers whichever pieces stand in it when a phase opens."""
    heard: list[str] = Field(default_factory=list)
    """The pieces that their own subordinate has ordered in this phase."""
    overridden: list[str] = Field(default_factory=list)


class Quote(BaseModel):
    """A stock, and the day whose published figure will serve as dice."""

    seat: str
    stock: str
    day: date
    figure: str | None = None


class Draw(BaseModel):
    """What a phase's rolls derive from. It is fixed when the orders first close, and outlives a rollback."""

    phase: str
    closed: datetime
    orders: dict[str, list[str]]
    era: int = 0
    round: int | None = None
    signature: str | None = None
    quotes: list[Quote] = []
    gm_told: bool = False

    @property
    def complete(self) -> bool:
        return (self.round is None or self.signature is not None) and all(q.figure for q in self.quotes)


class Turn(BaseModel):
    """The phase that is open. Everything here lapses when it is played."""

    number: int
    phase: Phase
    opened: datetime
    changed: datetime
    """When something last happened that may let the phase run."""
    deadline: datetime
    grace_end: datetime
    not_before: datetime | None = None
    after_downtime: bool = False
    asked: dict[int, Asked] = {}
    """By member's id."""
    held_until: datetime | None = None
    """It may not close before this, so that those in `asked` can answer."""
    gm_told_of_delay: bool = False
    stage: Literal["open", "grace", "stalled"] = "open"
    forced: bool = False
    prepared: bool = False
    """Every seat's orders were there when it opened, and it may run at once."""
    reminders: list[datetime] = []
    late: list[str] = []
    stall_announced: bool = False
    unattended: bool = False
    """The GM has resumed the game although it is deserted."""
    filed: dict[str, Filing] = {}
    bot_orders: dict[str, str] = {}
    """By seat, the strong bot's answers so far, as text."""
    stand_ins: dict[str, list[str]] = {}
    """The orders that bots gave for silent players as the phase closed. Those seats still count as silent."""
    hint_wanted: bool = False
    letters: int = 0
    """Counts the letters obeyed. Each receipt notes it, so that a reply shows what its writer has seen."""
    latest: dict[str, dict[int, LastLetter]] = {}
    """By seat and member's id."""
    waits: list[str] = []
    ballots: dict[str, SeatVotes] = {}
    proposals: list[list[str]] = []
    """The draws of which everybody has been told."""
    postal_press: list[dict[str, str]] = []
    ready: list[str] = []
    charges: dict[str, Assignments] = {}
    quotes: list[Quote] = []
    draw: Draw | None = None
    """Set once the orders have closed, while the phase waits for its dice."""

    @property
    def in_doubt(self) -> list[str]:
        """The seats whose latest letter keeps the phase from running early."""
        asked = (*self.phase.waiting, GM)
        return [seat for seat in asked if any(last.blocks for last in self.latest.get(seat, {}).values())]

    def set_ready(self, seat: str, ready: bool) -> None:
        self.ready = [other for other in self.ready if other != seat] + ([seat] if ready else [])

    def set_wait(self, seat: str, wait: bool) -> None:
        self.waits = [other for other in self.waits if other != seat] + ([seat] if wait else [])
