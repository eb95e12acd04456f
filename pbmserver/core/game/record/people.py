"""A game's members and seats, as stored."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from pbmserver.core.identity import keys
from pbmserver.core.identity.accounts import Account
from pbmserver.ruleset import Phase


class Offer(BaseModel):
    """A command that a receipt has offered, for YES."""

    code: str = Field(default_factory=keys.new_code)
    meaning: str
    line: str
    """Empty if the letter lacked something that the command needs."""
    body: str = ""
    at: datetime
    serial: int | None = None
    """The phase with which it lapses."""

    @property
    def is_final(self) -> bool:
        """Whether it cannot be taken back."""
        return self.meaning in ("RESIGN", "PRESS")


class Member(Account):
    """One person in one game. A person may hold several seats and run the game too."""

    seats: list[str] = Field(default_factory=list)
    team: str | None = None
    """The seat in which they serve under a commander."""
    gm: bool = False
    observer: bool = False
    standby: bool = False
    entrant: bool = False
    """Signed up, and waiting for the draw of seats."""
    preference: list[list[str]] = Field(default_factory=list)
    absences: list[tuple[datetime, datetime]] = Field(default_factory=list)
    offer: Offer | None = None
    passed_on: list[tuple[datetime, str]] = Field(default_factory=list)
    """When their latest letters in plain words went to the GM, with a hash of the words."""

    @property
    def order_seats(self) -> list[str]:
        """The seats for which they may order."""
        return [self.team] if self.team else self.seats

    @property
    def belongs(self) -> bool:
        return bool(self.order_seats) or self.gm or self.observer or self.standby or self.entrant

    @property
    def neutral_gm(self) -> bool:
        return self.gm and not self.order_seats and not self.entrant


class Call(BaseModel):
    """An offer of a seat to a standby."""

    member: int
    until: datetime
    serial: int | None = None
    """The phase in which it was made. The standby's keys from then on are good while it is open."""


class Tenure(BaseModel):
    address: str
    since: str


class AdvanceOrders(BaseModel):
    """Orders sent ahead for a later phase."""

    phase: Phase
    lines: list[str]
    ranked: bool = False


class RecoveredOrders(BaseModel):
    """Orders from before a restore, for a later phase. One of `phase`, `after` and `number` says which."""

    member: int
    text: str = ""
    yes: bool = False
    """Its writer answered YES to what was queried in it."""
    phase: str | None = None
    after: str | None = None
    number: int | None = None


class SeatRecord(BaseModel):
    status: Literal["playing", "dropped", "vacant", "bot", "unplayed"]
    misses: int = 0
    call: Call | None = None
    holders: list[Tenure] = []
    plans: list[AdvanceOrders] = []
    invited: list[str] = []
    """Those whom its commander has enlisted, and who have yet to JOIN."""
    served: list[str] = []
    """Everybody who has been a subordinate here, and so knows its secrets."""
