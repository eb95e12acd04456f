"""The way of one letter: to its game, past the question of who wrote it, to its receipt."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from pbmserver.core import creating, held, keys, receipts, routing, script, timetable
from pbmserver.core.commands import asking
from pbmserver.core.game import Member
from pbmserver.core.held import Held
from pbmserver.core.identity import Identity, identify
from pbmserver.core.incoming import Incoming
from pbmserver.core.office import Office
from pbmserver.core.routing import SignOn
from pbmserver.core.sitting import Sitting, hash_passwords
from pbmserver.core.table import Table
from pbmserver.core.visit import Visit
from pbmserver.core.wording import Phrase


@dataclass(frozen=True)
class Overdue:
    """The letter came after something fell due in its game, and that must happen first."""

    game: str | None
    """None for the club."""
    due: datetime


@dataclass
class Fate:
    """What became of a letter, for the GM to see in a dispute."""

    status: str
    game: str | None = None
    data: dict[str, Any] = field(default_factory=dict)


class Delivery:
    def __init__(self, office: Office, incoming: Incoming) -> None:
        self._office = office
        self._store = store = office.store
        self._incoming = incoming
        self._letter = letter = incoming.letter
        self._script = script.read(letter.text, store.games.exists)
        self._signon = routing.sign_on(self._script, store, letter.sender)
        passwords = [routing.new_password(command) for command in self._script.commands]
        passwords += [self._signon.password] if isinstance(self._signon, SignOn) else []
        self.blank = keys.blanker(letter.text, passwords, lambda word: routing.split(word, store) is not None)
        self._codes = {
            kind.lower(): code.lower() for kind, code in held.CODE_IN_SUBJECT.findall(letter.subject)
        }
        # Some mail systems replace our Message-ID, so press also carries its reference in the subject.
        answered = store.outbox.about(letter.in_reply_to.strip("<>").partition("@")[0])
        self._thread = answered or store.outbox.about(self._codes.get("press", "")) or {}

    def handle(self) -> Fate | Overdue:
        incoming = self._incoming
        if incoming.ignore:
            return Fate("ignored", data={"why": incoming.ignore})
        confirming = self._confirming()
        name = self._game_name(confirming)
        table = Table.load(self._office, name) if isinstance(name, str) else None
        step = timetable.next_step(table.game, reminders=False) if table else None
        if table and step and step[0] < incoming.arrived:
            return Overdue(table.game.name, step[0])
        if not self._store.inbox.first_sight(incoming.marks):
            return Fate("duplicate", table.game.name if table else None)
        if isinstance(name, Phrase):
            return self._without_game(name)
        if self._script.first("create") or (confirming and confirming.why == "create"):
            return self._create(confirming)
        assert table is not None
        fate = self._at_table(table, confirming)
        table.save()
        return fate

    def _confirming(self) -> Held | None:
        """Return the held letter whose one-time code this one brings, with the word that releases it."""
        command = self._script.first("confirm", "send")
        if command is None:
            return None
        code = command.args[0] if len(command.args[0]) == keys.CODE_LENGTH else self._codes.get("confirm", "")
        found = held.find(self._office, code, self._letter.sender)
        return found if found and (command.name == "confirm" or found.kind == "press") else None

    def _game_name(self, confirming: Held | None) -> str | Phrase:
        if confirming:
            return confirming.game
        if command := self._script.first("create"):
            return creating.name_in(command)
        if self._signon:
            return self._signon.game if isinstance(self._signon, SignOn) else self._signon
        return routing.find_game(self._incoming, self._script, self._thread, self._store)

    def _without_game(self, why: Phrase) -> Fate:
        general = [c for c in self._script.commands if c.name in asking.GENERAL or c.name == "list"][:5]
        if not self._letter.text.strip() or self._letter.subject.strip().lower() == "help":
            general = general or [script.Command("help", "")]
        parts: list[Phrase | str] = []
        # Somebody who only asked for help has not gone wrong.
        spoken = [c for c in self._script.commands if c.name != "orders" or "".join(c.body).strip()]
        if not general or len(spoken) > len(general) or self._letter.refusal:
            parts += [why, self._letter.refusal or ""]
        for command in general:
            reply = asking.general(self._office, command)
            parts += [part for part in (reply if isinstance(reply, tuple) else (reply,)) if part]
        receipt = receipts.send_without_game(
            self._office, self._letter, self.blank(self._letter.subject), *parts
        )
        return Fate("answered", data={"receipt": receipt})

    def _create(self, confirming: Held | None) -> Fate:
        office, sender = self._office, self._letter.sender
        written = script.read(confirming.text, self._store.games.exists) if confirming else self._script
        command = written.first("create")
        assert command is not None
        if confirming or self._incoming.signed:
            table = creating.create(office, sender, command)
            if isinstance(table, Phrase):
                return self._without_game(table)
            fate = self._at_table(table, confirming, Identity(table.game.member(sender), "confirmed"))
            table.save()
            return fate
        if isinstance(refusal := creating.plan(office, sender, command), Phrase):
            return self._without_game(refusal)
        kept = Held(
            kind="signup",
            why="create",
            game=creating.name_in(command),
            address=sender,
            arrived=self._incoming.arrived,
            sender=sender,
            text=self.blank(self._letter.text),
            passwords=hash_passwords(self._script),
        )
        held.keep(office, kept)
        topic, text = office.wording.notice(Phrase("held.create", held=kept), ())
        return Fate("held", data={"receipt": receipts.send_without_game(office, self._letter, topic, text)})

    def _at_table(self, table: Table, confirming: Held | None, who: Identity | None = None) -> Fate:
        game, letter, arrived = table.game, self._letter, self._incoming.arrived
        signon = self._signon if isinstance(self._signon, SignOn) and self._signon.game == game.name else None
        sender = game.member(letter.sender)
        if signon and sender and (seat := game.called_for(sender)) and seat == table.seat(signon.role):
            routing.as_takeover(self._script)
            signon = None
        if leaver := _unsubscribing(table, letter.subject):
            leaver.observer = False
            table.tell([leaver], Phrase("seats.unsubscribed", game=game.name))
            return Fate("obeyed", game.name)
        who = who or identify(table, self._incoming, signon)
        if confirming:
            who = replace(who, member=sender, proof=who.proof or "confirmed", refusal=None)
        proven = who.proof is not None and who.refusal is None
        member = who.member or (game.admit(letter.sender) if proven else Member(id=0, address=letter.sender))
        names = (letter.sender_name,) if letter.sender_name else ()
        visit = Visit(table, member, letter.sender, arrived, arrived, self.blank, names, proven)
        facts = {"seats": list(member.seats), "phase": game.turn and game.turn.phase.code, "proof": who.proof}
        sitting = Sitting(visit, letter, self._script, who, self._thread)
        status, receipt = sitting.conduct(confirming, coded="confirm" in self._codes)
        read = {
            "taken": [order for reading in visit.readings.values() for order in reading.taken],
            "rejected": [self.blank(p.line) for reading in visit.readings.values() for p in reading.problems],
        }
        return Fate(status, game.name, facts | read | {"receipt": receipt})


def _unsubscribing(table: Table, subject: str) -> Member | None:
    """Return the observer whose List-Unsubscribe link made this subject."""
    if not subject.startswith("unsubscribe "):
        return None
    return next((m for m in table.game.members if m.observer and keys.leaving_code(m) in subject), None)
