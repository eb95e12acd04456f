"""One letter, while it is being obeyed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Flag, auto

from pbmserver.core.context import Context
from pbmserver.core.game import orders, teams
from pbmserver.core.game.record import Game, Member
from pbmserver.core.game.session import GameSession
from pbmserver.core.identity import held
from pbmserver.core.identity.held import Held
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.parsing.script import Command
from pbmserver.core.phases import standbys
from pbmserver.ruleset import Json, Problem, Reading

MAX_FIGURES = 4


@dataclass(frozen=True)
class Answer:
    line: str
    """The command, as the writer typed it."""
    phrase: Phrase | None
    enclosure: str = ""
    """Text that follows the phrase as it is."""


@dataclass
class Request:
    session: GameSession
    member: Member
    """The writer. A newcomer has no role in the game yet."""
    sender: str
    arrived: datetime
    """When the letter came. For a held letter this is earlier than `at`."""
    at: datetime
    """When it took effect."""
    blank: Callable[[str], str] = str
    """Masks the letter's secrets in text that is passed on."""
    names: tuple[str, ...] = ()
    """What the writer's mail program calls them."""
    proven: bool = True
    by_gm: bool = False
    """The GM is writing for this member."""
    override: bool = False
    """A commander's orders are to stand against whatever subordinates send later."""
    answers: list[Answer] = field(default_factory=list)
    readings: dict[str, Reading] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    figures: list[Json] = field(default_factory=list)

    @property
    def game(self) -> Game:
        return self.session.game

    @property
    def context(self) -> Context:
        return self.session.context

    def note(self, phrase: Phrase) -> None:
        self.answers.append(Answer("", phrase))

    def held_letters(self) -> list[Held]:
        """Return the writer's letters that could still be confirmed, the latest first."""
        return held.waiting(self.context, self.game.name, self.member.address, self.game.serial)

    def show(self, figures: list[Json]) -> None:
        """Add pictures to the receipt. There is a limit, so that one letter cannot keep the courier busy."""
        self.figures += [new for new in figures if new not in self.figures][: MAX_FIGURES - len(self.figures)]

    def submit(self, seat: str, text: str) -> None:
        turn, before = self.session.turn, orders.on_file(self.session, seat)
        if self.member.team == seat:
            reading = teams.submit(self.session, self.member, text, self.arrived)
        else:
            others = orders.partners(self.member.seats, seat)
            reading = orders.submit(self.session, seat, text, self.arrived, others)
            teams.note_commanders(self.session, seat, reading, before, override=self.override)
        if list(reading.orders) != before:
            turn.set_ready(seat, False)
        if earlier := self.readings.get(seat):
            reading = replace(
                reading, taken=earlier.taken + reading.taken, problems=earlier.problems + reading.problems
            )
        self.readings[seat] = reading
        self.touch()
        if reading.taken:
            if self.arrived <= turn.deadline and seat in turn.late:
                turn.late.remove(seat)
            if self.game.holder(seat):
                standbys.reinstate(self.session, seat)

    def touch(self) -> None:
        """Record that something happened which may let the phase run."""
        turn = self.session.turn
        turn.changed = max(turn.changed, self.at)


class Needs(Flag):
    NOTHING = 0
    PROOF = auto()
    MEMBER = auto()
    SEAT = auto()
    GM = auto()
    NEUTRAL = auto()
    """It would show another's orders, press or name, so a GM who plays may not use it."""
    STARTED = auto()
    TURN = auto()
    UNSEALED = auto()
    """It would change the orders or the position, so it is refused while the phase waits for its dice."""


Reply = Phrase | tuple[Phrase | None, str] | None
Handler = Callable[[Request, Command], Reply]


@dataclass(frozen=True)
class Verb:
    handler: Handler
    needs: Needs


VERBS: dict[str, Verb] = {}


def verb(*names: str, needs: Needs = Needs.NOTHING) -> Callable[[Handler], Handler]:
    """Register the handler for some rules of grammar/commands.lark."""

    def register(handler: Handler) -> Handler:
        VERBS.update(dict.fromkeys(names, Verb(handler, needs)))
        return handler

    return register


OWN = Needs.PROOF | Needs.MEMBER
PLAYER = Needs.PROOF | Needs.SEAT | Needs.TURN
MASTER = Needs.PROOF | Needs.GM
