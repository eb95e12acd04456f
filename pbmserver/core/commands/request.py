"""One letter, while it is being obeyed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Flag, auto
from typing import Any

from pbmserver.core.context import Context
from pbmserver.core.game import orders, teams
from pbmserver.core.game.at_once import Answered
from pbmserver.core.game.record import Filing, Game, Member
from pbmserver.core.game.session import GameSession
from pbmserver.core.identity import held
from pbmserver.core.identity.held import Held
from pbmserver.core.notify.files import LetterFiles, StoredFile
from pbmserver.core.notify.templates import Phrase, Refusal
from pbmserver.core.parsing import talk
from pbmserver.core.parsing.script import Command
from pbmserver.core.phases import standbys
from pbmserver.mail.addresses import name_in
from pbmserver.mail.outgoing.compose import Attachment
from pbmserver.mailboxes import is_among
from pbmserver.ruleset import Json, Problem, Reading

MAX_FIGURES = 4


@dataclass(frozen=True)
class Answer:
    line: str
    """The command, as the writer typed it."""
    phrase: Phrase | None
    enclosure: str = ""
    """Text that follows the phrase as it is."""
    understood: bool = True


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
    answering: int | None = None
    """`Turn.letters` as of the receipt that it answers: 0 if that is not about orders, None if unknown."""
    query: str = ""
    """The code of the held letter whose query it answers."""
    unsettled: bool = False
    """Its YES or UNDO was refused, so an earlier letter's doubts stand."""
    asked_again: bool = False
    """Its receipt repeats a query, so YES or NO may answer that receipt."""
    before: dict[str, tuple[Filing, list[str]]] = field(default_factory=dict)
    """By seat, the filing and `teams.marked` as the letter found them."""
    ordered: set[str] = field(default_factory=set)
    """The seats for which it gave, cancelled or tried to give orders."""
    unread: list[str] = field(default_factory=list)
    """What was not understood, besides that in `readings`."""
    answers: list[Answer] = field(default_factory=list)
    readings: dict[str, Reading] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    figures: list[Json] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    files: LetterFiles = field(default_factory=LetterFiles)
    """Those that came with the letter, until they are put with its turn or its press."""
    calls: list[Answered] = field(default_factory=list)
    """Those that its receipt reports."""
    press_sent: list[dict[str, Any]] = field(default_factory=list)
    """For each piece of press that went, what `press.release` needs to send more to the same `readers`."""
    is_current: bool = False
    """It answers a mail of the open phase."""

    @property
    def game(self) -> Game:
        return self.session.game

    @property
    def context(self) -> Context:
        return self.session.context

    @property
    def gave_orders(self) -> bool:
        """Whether the letter had any order in it, good or bad."""
        tried = any(it.taken or it.problems or it.edits for it in self.readings.values())
        return tried or bool(self.calls)

    def note(self, phrase: Phrase) -> None:
        self.answers.append(Answer("", phrase))

    @property
    def former_seats(self) -> list[str]:
        """The seats that the writer used to hold, if they have no part in the game now."""
        seats = {} if self.member.belongs else self.game.seats
        return [name for name in seats if is_among(self.sender, [it.address for it in seats[name].holders])]

    def not_a_member(self) -> Phrase:
        """Tell a former player what became of the seat, and anybody else to use the address on file."""
        if not (seats := self.former_seats):
            return Refusal("letters.only_members", game=self.game.name)
        by_bot = all(self.game.seats[name].status == "bot" for name in seats)
        return Refusal("letters.former_player", seats=seats, by_bot=by_bot)

    def has_said(self, *keys: str) -> bool:
        return any(answer.phrase and answer.phrase.key in keys for answer in self.answers)

    def held_letters(self) -> list[Held]:
        """Return the writer's letters that could still be confirmed, the latest first."""
        return held.waiting(self.context, self.game.name, self.member.address, self.game.serial)

    def show(self, figures: list[Json]) -> None:
        """Add pictures to the receipt. There is a limit, so that one letter cannot keep the courier busy."""
        self.figures += [new for new in figures if new not in self.figures][: MAX_FIGURES - len(self.figures)]

    def _before_change(self, seat: str) -> list[str]:
        filing = orders.filing(self.session, seat)
        self.before.setdefault(seat, (filing, list(teams.marked(self.session, seat, self.member))))
        return filing.orders

    def restore(self, seat: str, filing: Filing) -> None:
        if self._before_change(seat) != filing.orders:
            self.session.turn.set_ready(seat, False)
        self.session.turn.filed[seat] = filing
        self.touch()

    def attach(self, seat: str, files: list[StoredFile]) -> None:
        self._before_change(seat)
        self.session.turn.filed[seat] = orders.filing(self.session, seat).model_copy(update={"files": files})
        self.session.turn.set_ready(seat, False)
        self.ordered.add(seat)
        self.touch()

    def submit(self, seat: str, text: str) -> None:
        turn, before = self.session.turn, self._before_change(seat)
        if self.member.team == seat:
            reading = teams.submit(self.session, self.member, text, self.arrived)
        else:
            others = orders.partners(self.member.seats, seat)
            reading = orders.submit(self.session, seat, text, self.arrived, others)
            teams.note_commanders(self.session, seat, reading, before, override=self.override)
        if list(reading.orders) != before:
            turn.set_ready(seat, False)
        if list(reading.orders) != before or orders.gives_orders(reading, before):
            self.ordered.add(seat)
        if "" in orders.cleared(reading, before) and turn.filed[seat].files and not self.member.team:
            self.attach(seat, [])
            self.note(Phrase("files.withdrawn"))
        if self.arrived < self.at and not set(reading.taken) <= set(reading.orders):
            self.note(Phrase("doubts.overtaken"))
        if reading.unread:
            reading = replace(reading, unread=tuple(self.without_name(reading.unread)))
        if earlier := self.readings.get(seat):
            reading = replace(
                reading,
                taken=earlier.taken + reading.taken,
                problems=earlier.problems + reading.problems,
                unread=earlier.unread + reading.unread,
                queried=earlier.queried + reading.queried,
                at_once=reading.at_once or earlier.at_once,
            )
            # After "Yes, sorry", a new call is more likely a correction than a second roll.
            if dropped := [line for line in earlier.at_once if line not in reading.at_once]:
                self.note(Phrase("at_once.unmade", lines=dropped))
        self.readings[seat] = reading
        self.touch()
        if reading.taken:
            if self.arrived <= turn.deadline and seat in turn.late:
                turn.late.remove(seat)
            if self.game.holder(seat):
                self.reinstate(seat)

    def reinstate(self, seat: str) -> None:
        """Give a seat back to its player, and say so if a bot has been standing in."""
        had_bot = self.game.has_stand_in(seat)
        standbys.reinstate(self.session, seat)
        if had_bot:
            self.note(Phrase("bots.you_are_back", seat=seat))
            masters = [gm for gm in self.game.masters if gm is not self.member]
            self.session.mailer.tell(masters, Phrase("bots.stepped_down", seat=seat))

    def not_understood(self, seat: str) -> list[str]:
        reading = self.readings.get(seat)
        garbled = [answer.line for answer in self.answers if not answer.understood]
        return [*(reading.unread if reading else ()), *self.unread, *garbled]

    def without_name(self, sentences: Iterable[str]) -> list[str]:
        names = (*self.names, name_in(self.sender))
        return [sentence for sentence in sentences if not talk.is_name(sentence, names)]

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
