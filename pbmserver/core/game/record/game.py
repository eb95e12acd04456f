"""A whole game, as stored, and what follows from its record alone."""

from datetime import datetime, time
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from pbmserver import rulesets
from pbmserver.config.policy import Policy
from pbmserver.core.game.record.people import Member, RecoveredOrders, SeatRecord
from pbmserver.core.game.record.turn import Turn
from pbmserver.core.game.wrong_clock import WrongClock
from pbmserver.core.identity.accounts import new_seed
from pbmserver.mailboxes import is_among, mailbox
from pbmserver.ruleset import GM, Ruleset, Setup


class Chain(BaseModel):
    """A run of seeds for calls that are answered at once."""

    name: str = ""
    used: int = 0
    since: datetime | None = None
    """It serves the letters that came after this."""


class Pause(BaseModel):
    since: datetime
    by: Literal["gm", "vote", "fault", "deserted", "clock", "restore"]


class Ending(BaseModel):
    how: Literal["win", "draw", "concession", "year_limit", "terminated"]
    winners: list[str]
    at: datetime
    forfeit: bool = False
    """It counts as a concession, but the loser has left a tournament."""


class Game(BaseModel):
    model_config = ConfigDict(cache_strings="keys")  # Few values repeat, so caching them slows loading.

    name: str
    written: dict[str, Any]
    """Its table in the config as last applied."""
    overrides: dict[str, Any] = {}
    """Keys that the GM set by mail. Each stands until the config changes that key."""
    files_digest: str = ""
    """Of the files that its config named when it was last applied."""
    config_digest: str = ""
    policy: Policy
    setup: Setup
    seed: str = Field(default_factory=new_seed)
    members: list[Member] = []
    last_member: int = 0
    seats: dict[str, SeatRecord] = {}
    out: list[str] = []
    clock: time | None = None
    serial: int = 0
    """Counts every opening of a phase, also after a rollback. Keys and held letters are tied to it."""
    snapshot: int = 0
    era: int = 0
    """How often it was reopened. An ending publishes the secret seed, so each era has a new one."""
    chains: list[Chain] = Field(default_factory=lambda: [Chain()])
    last_played: int | None = None
    """The serial of the latest phase that stands. Its log entry points to the one before."""
    turn: Turn | None = None
    pause: Pause | None = None
    ending: Ending | None = None
    wrong_clock: WrongClock | None = None
    recovered: list[RecoveredOrders] = []
    default_bot_level: Literal["strong", "easy"] = "easy"
    """Set at the start, so that a game which began before there was a strong bot keeps the easy one."""
    practice: Literal["offered", "accepted"] | None = None
    """For a practice game, whether its player has written with proof yet."""

    @property
    def status(self) -> Literal["forming", "running", "paused", "over"]:
        if self.ending:
            return "over"
        if self.turn is None:
            return "forming"
        return "paused" if self.pause else "running"

    @property
    def open_turn(self) -> Turn | None:
        """The turn for which orders are taken. An ended game keeps its last one, in case it is resumed."""
        return None if self.ending else self.turn

    @property
    def has_strong_bots(self) -> bool:
        if (self.policy.bot_level or self.default_bot_level) != "strong":
            return False
        return type(rulesets.find(self.policy.rules)).strong_bot is not Ruleset.strong_bot

    def has_stand_in(self, seat: str) -> bool:
        """Say whether a bot plays this seat for want of a player."""
        return self.policy.missed == "bot" and self.seats[seat].status in ("dropped", "vacant")

    @property
    def hides_names(self) -> bool:
        return self.policy.anonymous and not self.ending

    @property
    def survivors(self) -> list[str]:
        return [
            name for name, seat in self.seats.items() if seat.status != "unplayed" and name not in self.out
        ]

    @property
    def voters(self) -> list[str]:
        return [name for name in self.survivors if self.seats[name].status == "playing"]

    @property
    def deserted(self) -> bool:
        """Whether the players have all left or dropped out. A game set up for bots alone is not deserted."""
        if self.voters or (self.setup.open and self.turn and self.turn.number == 1):
            return False
        if self.turn and not self.turn.phase.waiting and not rulesets.find(self.policy.rules).period:
            return False  # A contest that waits only for its GM's result needs no players.
        watched = any(seat.status == "playing" for seat in self.seats.values())  # By an eliminated player.
        return any(
            self.seats[name].status in ("dropped", "vacant")
            for name in (self.survivors if watched else self.seats)
        )

    @property
    def on_offer(self) -> list[str]:
        """The seats for which a standby has been called, and has yet to answer."""
        return [name for name in self.survivors if self.seats[name].call]

    @property
    def free_standbys(self) -> list[Member]:
        """Those who could be called now, in order."""
        busy = {seat.call.member for seat in self.seats.values() if seat.call}
        listed = [m for m in self.members if m.standby and not m.order_seats and m.id not in busy]
        return [member for member in listed if not self.has_played(member.address)]

    @property
    def masters(self) -> list[Member]:
        return [member for member in self.members if member.gm]

    def member(self, address: str) -> Member | None:
        """Return the member who writes from this address."""
        return self.member_at(address) or next((m for m in self.members if m.second_address(address)), None)

    def member_at(self, address: str) -> Member | None:
        """Return the member whose mail goes there. An older game may have two spellings as two members."""
        exact = next((member for member in self.members if member.address == address), None)
        return exact or next((m for m in self.members if mailbox(m.address) == mailbox(address)), None)

    def member_by_id(self, number: int) -> Member | None:
        return next((member for member in self.members if member.id == number), None)

    def holder(self, seat: str) -> Member | None:
        return next((member for member in self.members if seat in member.seats), None)

    def holders(self, seats: list[str]) -> list[Member]:
        return [member for member in self.members if any(seat in seats for seat in member.seats)]

    def subordinates(self, seat: str) -> list[Member]:
        return [member for member in self.members if member.team == seat]

    def teams(self, seats: list[str]) -> list[Member]:
        """Return the holders of these seats, with all who serve under them."""
        return [member for member in self.members if any(seat in seats for seat in member.order_seats)]

    def has_played(self, address: str) -> bool:
        """Say whether this address has ever held or served in a seat, and so knows its secrets."""
        return any(
            is_among(address, [*seat.served, *(held.address for held in seat.holders)])
            for seat in self.seats.values()
        )

    def visible_seats(self, member: Member) -> list[str]:
        """Return the seats whose secrets a member may see, the GM's among them."""
        as_gm = member.gm and (member.neutral_gm or not self.setup.blind)
        return [*member.order_seats, GM] if as_gm else member.order_seats

    def viewpoint(self, member: Member) -> str | None:
        """Return the seat whose view a member's reports and pictures show, or None for the public one."""
        return next(iter(self.visible_seats(member)), None) if self.setup.secrets else None

    def orders_for(self, member: Member) -> list[str]:
        """Return the seats for which a member's letters are now read as orders."""
        if (turn := self.open_turn) is None:
            return []
        busy = any(seat in turn.phase.waiting for seat in member.order_seats)
        return [GM] if turn.phase.gm and not busy and GM in self.visible_seats(member) else member.order_seats

    def called_for(self, member: Member) -> str | None:
        return next(
            (name for name, seat in self.seats.items() if seat.call and seat.call.member == member.id), None
        )

    def admit(self, address: str) -> Member:
        """Return the member at this address, who is added if new. It is then nobody's second address."""
        member = self.member_at(address)
        if member is None:
            for other in self.members:
                other.remove_second_address(address)
            self.last_member += 1
            member = Member(id=self.last_member, address=address)
            self.members.append(member)
        return member
