"""The way of one letter: to its game, past the question of who wrote it, to its receipt."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from pbmserver.core.commands import creating, queries
from pbmserver.core.commands.request import Request
from pbmserver.core.context import Context
from pbmserver.core.game import timetable
from pbmserver.core.game.record import Member
from pbmserver.core.game.session import GameSession
from pbmserver.core.identity import held, keys
from pbmserver.core.identity.held import Held
from pbmserver.core.letters import receipts, routing
from pbmserver.core.letters.identify import Identity, identify
from pbmserver.core.letters.incoming import Incoming
from pbmserver.core.letters.routing import SignOn
from pbmserver.core.letters.triage import Triage, hash_passwords
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.parsing import script


@dataclass(frozen=True)
class Overdue:
    """The letter came after something fell due in its game, and that must happen first."""

    game: str | None
    """None for the club."""
    due: datetime


@dataclass
class Disposition:
    """What became of a letter, for the GM to see in a dispute."""

    status: str
    game: str | None = None
    data: dict[str, Any] = field(default_factory=dict)


class LetterHandler:
    def __init__(self, context: Context, incoming: Incoming) -> None:
        self._context = context
        self._store = store = context.store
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

    def handle(self) -> Disposition | Overdue:
        incoming = self._incoming
        if incoming.ignore:
            return Disposition("ignored", data={"why": incoming.ignore})
        confirming = self._confirming()
        name = self._game_name(confirming)
        session = GameSession.load(self._context, name) if isinstance(name, str) else None
        step = timetable.next_step(session.game, reminders=False) if session else None
        if session and step and step[0] < incoming.arrived:
            return Overdue(session.game.name, step[0])
        if not self._store.inbox.first_sight(incoming.marks):
            return Disposition("duplicate", session.game.name if session else None)
        if isinstance(name, Phrase):
            return self._without_game(name)
        if self._script.first("create") or (confirming and confirming.why == "create"):
            return self._create(confirming)
        assert session is not None
        disposition = self._at_table(session, confirming)
        session.save()
        return disposition

    def _confirming(self) -> Held | None:
        """Return the held letter whose one-time code this one brings, with the word that releases it."""
        command = self._script.first("confirm", "send")
        if command is None:
            return None
        code = command.args[0] if len(command.args[0]) == keys.CODE_LENGTH else self._codes.get("confirm", "")
        found = held.find(self._context, code, self._letter.sender)
        return found if found and (command.name == "confirm" or found.kind == "press") else None

    def _game_name(self, confirming: Held | None) -> str | Phrase:
        if confirming:
            return confirming.game
        if command := self._script.first("create"):
            return creating.name_in(command)
        if self._signon:
            return self._signon.game if isinstance(self._signon, SignOn) else self._signon
        return routing.find_game(self._incoming, self._script, self._thread, self._store)

    def _without_game(self, why: Phrase) -> Disposition:
        general = [c for c in self._script.commands if c.name in queries.GENERAL or c.name == "list"][:5]
        if not self._letter.text.strip() or self._letter.subject.strip().lower() == "help":
            general = general or [script.Command("help", "")]
        parts: list[Phrase | str] = []
        # Somebody who only asked for help has not gone wrong.
        spoken = [c for c in self._script.commands if c.name != "orders" or "".join(c.body).strip()]
        if not general or len(spoken) > len(general) or self._letter.refusal:
            parts += [why, self._letter.refusal or ""]
        for command in general:
            reply = queries.general(self._context, command)
            parts += [part for part in (reply if isinstance(reply, tuple) else (reply,)) if part]
        receipt = receipts.send_without_game(
            self._context, self._letter, self.blank(self._letter.subject), *parts
        )
        return Disposition("answered", data={"receipt": receipt})

    def _create(self, confirming: Held | None) -> Disposition:
        context, sender = self._context, self._letter.sender
        written = script.read(confirming.text, self._store.games.exists) if confirming else self._script
        command = written.first("create")
        assert command is not None
        if confirming or self._incoming.signed:
            session = creating.create(context, sender, command)
            if isinstance(session, Phrase):
                return self._without_game(session)
            disposition = self._at_table(
                session, confirming, Identity(session.game.member(sender), "confirmed")
            )
            session.save()
            return disposition
        if isinstance(refusal := creating.plan(context, sender, command), Phrase):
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
        held.keep(context, kept)
        topic, text = context.templates.notice(Phrase("held.create", held=kept), ())
        return Disposition(
            "held", data={"receipt": receipts.send_without_game(context, self._letter, topic, text)}
        )

    def _at_table(
        self, session: GameSession, confirming: Held | None, who: Identity | None = None
    ) -> Disposition:
        game, letter, arrived = session.game, self._letter, self._incoming.arrived
        signon = self._signon if isinstance(self._signon, SignOn) and self._signon.game == game.name else None
        sender = game.member(letter.sender)
        if signon and sender and (seat := game.called_for(sender)) and seat == session.seat(signon.role):
            routing.as_takeover(self._script)
            signon = None
        if leaver := _unsubscribing(session, letter.subject):
            leaver.observer = False
            session.mailer.tell([leaver], Phrase("seats.unsubscribed", game=game.name))
            return Disposition("obeyed", game.name)
        who = who or identify(session, self._incoming, signon)
        if confirming:
            who = replace(who, member=sender, proof=who.proof or "confirmed", refusal=None)
        proven = who.proof is not None and who.refusal is None
        member = who.member or (game.admit(letter.sender) if proven else Member(id=0, address=letter.sender))
        names = (letter.sender_name,) if letter.sender_name else ()
        request = Request(session, member, letter.sender, arrived, arrived, self.blank, names, proven)
        facts = {"seats": list(member.seats), "phase": game.turn and game.turn.phase.code, "proof": who.proof}
        sitting = Triage(request, letter, self._script, who, self._thread)
        status, receipt = sitting.conduct(confirming, coded="confirm" in self._codes)
        read = {
            "taken": [order for reading in request.readings.values() for order in reading.taken],
            "rejected": [
                self.blank(p.line) for reading in request.readings.values() for p in reading.problems
            ],
        }
        return Disposition(status, game.name, facts | read | {"receipt": receipt})


def _unsubscribing(session: GameSession, subject: str) -> Member | None:
    """Return the observer whose List-Unsubscribe link made this subject."""
    if not subject.startswith("unsubscribe "):
        return None
    return next((m for m in session.game.members if m.observer and keys.leaving_code(m) in subject), None)
