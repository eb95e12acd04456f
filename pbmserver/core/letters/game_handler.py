"""A letter to a game. `handler.py` has the steps that it shares with a letter to the club."""

from dataclasses import replace
from typing import Any

from pbmserver.core.commands import attachments, creating, dispatch, doubts, lookalikes, offers
from pbmserver.core.commands.request import Answer, Needs, Request
from pbmserver.core.context import Context
from pbmserver.core.game import timetable
from pbmserver.core.game.directory import GameDirectory
from pbmserver.core.game.record import Member
from pbmserver.core.game.session import GameSession
from pbmserver.core.identity import held, keys, passwords
from pbmserver.core.identity.held import Held
from pbmserver.core.identity.proof import Identity, SignOn
from pbmserver.core.letters import (
    answering,
    hints,
    large_sheets,
    other_address,
    plain_words,
    read_ahead,
    receipts,
    releasing,
    routing,
    triage,
    without_game,
    yes_or_undo,
)
from pbmserver.core.letters.handler import Disposition, LetterHandler, Overdue
from pbmserver.core.letters.incoming import Incoming
from pbmserver.core.letters.read_ahead import Ahead
from pbmserver.core.notify import threads
from pbmserver.core.notify.envelope import Envelope
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.parsing import game_script
from pbmserver.core.parsing.game_script import GameScript
from pbmserver.core.parsing.script import Command
from pbmserver.core.setup import practice
from pbmserver.mail.incoming.body import MORE_UNREAD
from pbmserver.mail.outgoing.compose import Mail
from pbmserver.mailboxes import is_among
from pbmserver.ruleset import Reading


def _is_no_create(command: Command) -> bool:
    """In a reply to press, "Create chaos" is talk."""
    return command.name == "create" and not game_script.in_capitals(command.line)


class GameLetterHandler(LetterHandler[Member]):
    _script: GameScript
    _request: Request
    _of_files: set[str]
    """The letter's notes that a file was not read, where it is passed on or refused instead."""

    def __init__(self, context: Context, incoming: Incoming, ahead: Ahead | None = None) -> None:
        super().__init__(context, incoming)
        self._ahead = ahead.session if ahead else None
        store, text = context.store, incoming.letter.text
        self._thread = incoming.answered(store, "press")
        if not (self._thread or incoming.codes):
            self._thread = threads.of_receipt(store, incoming.letter.references)
        is_current = ahead and ahead.script.is_current(store.games.exists)
        self._script = ahead.script if ahead and is_current else game_script.read(text, store.games.exists)
        if "press" in self._thread and self._script.first("create"):
            self._script = self._script.without(_is_no_create)
        self._named = routing.sign_on(self._script, store, incoming.letter.sender)
        secrets = [command.new_password for command in self._script.commands]
        secrets += [self._named.password] if isinstance(self._named, SignOn) else []
        self.blank = keys.blanker(text, secrets, lambda word: routing.split(word, store) is not None)
        self._asked = "held" in self._thread or "confirm" in incoming.codes
        self._session: GameSession | None = None
        self._created = self._only_claims = False
        self._as_sent = incoming.letter
        self._condensed_for: tuple[str, int | None] | None = None
        self._readings: dict[str, dict[object, Reading]] = {}

    def prepare(self) -> None:
        """Read the orders as `handle` will, unless the position or the orders on file change meanwhile."""
        if not (self._incoming.ignore or self._load()) and self._session:
            read_ahead.rehearse(self._session, self._incoming, self._script, self._thread, asked=self._asked)

    def _load(self) -> Overdue | None:
        if kept := self._held_by_code():
            self._name: str | Phrase = kept.game
        else:
            self._name = routing.find_game(
                self._incoming, self._script, self._named, self._thread, self._context.store
            )
        ahead, self._ahead = self._ahead, None
        self._session = (
            GameSession.load(self._context, self._name, ahead) if isinstance(self._name, str) else None
        )
        if (
            self._session
            and self._session.game.practice
            and not self._session.game.member(self._letter.sender)
        ):
            self._name, self._session = Phrase("letters.no_such_game", name=self._name), None
        if self._session is None:
            return None
        self._session.readings = self._readings.setdefault(self._session.game.name, self._session.readings)
        if self._as_sent.large_sheets:
            self._condense(self._session)
        # A phase that waits only for its bots has closed, however long they take.
        step = timetable.next_step(self._session.game, reminders=False, bots=False)
        return (
            Overdue(self._session.game.name, step[0]) if step and step[0] < self._incoming.arrived else None
        )

    def _condense(self, session: GameSession) -> None:
        """Read the letter again with what the game needs of its large sheets, once for each position."""
        if self._condensed_for == (position := (session.game.name, session.game.snapshot)):
            return
        store, self._condensed_for = self._context.store, position
        self._letter = large_sheets.admitted(session, self._as_sent)
        self._incoming = replace(self._incoming, letter=self._letter)
        self._script = game_script.read(self._letter.text, store.games.exists)
        self._named = routing.sign_on(self._script, store, self._letter.sender)

    def _settle_early(self) -> Disposition | None:
        context, incoming, script, kept = self._context, self._incoming, self._script, self._held_by_code()
        if "press" not in self._thread and (
            disposition := without_game.start_practice(context, incoming, script, self._session)
        ):
            return disposition
        to_notice = "not_on_file" in self._thread and not kept
        if to_notice and (disposition := without_game.answer_reply_to_notice(context, incoming, script)):
            return disposition
        if isinstance(self._name, Phrase):
            return self._answer_without_game(without_game.club_address(context, script) or self._name)
        creates = script.first("create") or (kept and kept.why == "create")
        if creates and (disposition := self._create(kept)):
            return disposition
        assert self._session is not None
        self._signon = routing.sign_on_for(self._session, script, self._named, self._letter.sender)
        return None

    def _unsubscribe_by_link(self, *, tell: bool) -> Disposition | None:
        return without_game.unsubscribe(self._context, self._letter.subject, tell=tell)

    def _player(self) -> tuple[str, Member, SignOn | None] | None:
        if self._session is None or self._session.game.ending:
            return None
        member = self._session.game.member(self._letter.sender)
        if member is None or not (member.order_seats or member.gm or member.entrant):
            return None
        return self._session.game.name, member, self._named if isinstance(self._named, SignOn) else None

    def _create(self, kept: Held | None) -> Disposition | None:
        """Make the game that a proven CREATE asks for. If none is made, return what became of the letter."""
        context, sender = self._context, self._letter.sender
        written = game_script.read(kept.text, context.store.games.exists) if kept else self._script
        command = written.first("create")
        assert command is not None
        if kept or self._incoming.signed:
            session = creating.create(context, sender, command)
            if isinstance(session, Phrase):
                return self._answer_without_game(session)
            self._session, self._created = session, True
            return None
        if isinstance(refusal := creating.plan(context, sender, command), Phrase):
            return self._answer_without_game(refusal)
        kept = self._as_held("signup", creating.name_in(command), sender, why="create")
        held.keep(context, kept)
        topic, text = context.templates.notice(Phrase("held.create", held=kept), ())
        return Disposition(
            "held", data={"receipt": receipts.send_plain(context, self._incoming, topic, text)}
        )

    def _answer_without_game(self, why: Phrase) -> Disposition:
        subject = self.blank(self._letter.subject)
        return without_game.answer(self._context, self._incoming, self._script, subject, why)

    def _directory(self) -> GameDirectory:
        assert self._session is not None
        return GameDirectory(self._session)

    def _is_confirmed(self) -> bool:
        return self._created or super()._is_confirmed()

    def _may_confirm(self, kept: Held) -> bool:
        if super()._may_confirm(kept):
            return True
        session = GameSession.load(self._context, kept.game)
        return session is not None and other_address.may_confirm(session.game, kept, self._incoming)

    def _writer(self) -> str:
        assert self._session is not None
        sender, kept = self._letter.sender, self._held_by_code()
        member = (
            self._session.game.member_by_id(kept.member or 0) if kept and kept.kind != "address" else None
        )
        return member.address if member and not is_among(sender, member.addresses) else sender

    def _reconsider(self, who: Identity[Member]) -> Identity[Member]:
        assert self._session is not None
        if who.proven and (refusal := practice.accept(self._session)):
            return replace(who, refusal=refusal)
        if self._is_confirmed():
            return who
        self._only_claims = who.account is None and bool(other_address.claimed(self._script))
        member = other_address.likely_writer(self._session.game, who, self._script, self._incoming)
        return Identity(member, doubt=other_address.DOUBT, key_owner=who.key_owner) if member else who

    def _begin(self) -> None:
        assert self._session is not None
        game, letter, who, arrived = self._session.game, self._letter, self._who, self._incoming.arrived
        member = who.account or (
            game.admit(letter.sender) if who.proven else Member(id=0, address=letter.sender)
        )
        names = (letter.sender_name,) if letter.sender_name else ()
        self._request = Request(
            self._session, member, letter.sender, arrived, arrived, self.blank, names, who.proven
        )
        self._request.query = self._thread.get("held") or self._incoming.codes.get("confirm", "")
        self._request.is_current = (self._thread.get("game"), self._thread.get("serial")) == (
            game.name,
            game.serial,
        )
        self._was_member, self._of_files = member.belongs, set()
        if letter.files and attachments.are_expected(self._request) and not who.refusal:
            self._request.files = attachments.receive(self._request, letter.files)
            self._of_files = {MORE_UNREAD, *(file.note for file in letter.files)}
        lookalikes.reclassify(self._request, self._script, asked=self._asked)
        self._facts = {"seats": list(member.seats), "phase": game.turn and game.turn.phase.code}

    def _note(self, note: Phrase | str) -> None:
        if isinstance(note, Phrase):
            self._request.note(note)
        elif note not in self._of_files:
            self._request.answers.append(Answer("", None, note))

    def _is_known(self) -> bool:
        return self._request.member.belongs

    def _is_ours(self, kept: Held) -> bool:
        if kept.why == "create":
            return True
        # A letter that creates a game is for that game, so it releases nothing in another.
        return self._context.store.games.exists(kept.game) and not self._script.first("create")

    def _press_answered(self) -> dict[str, Any] | None:
        return triage.press_answered(self._request, self._script, self._thread)

    def _confirm_word(self) -> Command | None:
        is_held = self._who.doubt == other_address.DOUBT
        word = None if is_held or self._press_answered() else super()._confirm_word()
        # "Send it" in answer to an offer is a YES.
        return None if word and "offered" in self._thread and not self._code_in(word) else word

    def _meant_without_code(self) -> list[Held]:
        waiting = self._request.held_letters()
        return [kept for kept in waiting if kept.code == self._thread.get("held", kept.code)]

    def _note_nothing_released(self, word: Command) -> None:
        others = self._request.held_letters()
        self._request.answers.append(Answer(word.line, Phrase("held.which", others=others)))

    def _release(self, kept: Held, word: Command) -> Held | None:
        return releasing.release(self._request, kept, word)

    def _hold_or_obey(self) -> Held | None:
        request, written, answered = self._request, self._script, self._press_answered()
        plain_words.take_as_talk(request, written, self._thread)
        if written.first(*doubts.COMMANDS) and not answered and self._who.doubt != other_address.DOUBT:
            subject, serial = self._letter.subject, self._who.key_serial
            yes_or_undo.place(request, written, self._thread, subject, serial, asked=self._asked)
        if self._who.doubt == other_address.DOUBT:
            if meant := other_address.vouched_for(request, written):
                # Only CONFIRM releases it, so the question is put again.
                self._context.store.inbox.release(meant.code)
                request.query = meant.code
                request.note(Phrase("addresses.asked_again"))
            self._query(meant or self._held("unproven", other_address.DOUBT, answered))
            without_game.send_not_on_file(self._context, self._incoming, self._script)
            return None
        if not answered and (why := triage.why_not_passed_on(request, written, self._thread)):
            request.note(why)
        if request.proven and answered:
            return triage.reply_to_press(request, answered, written)
        if request.proven and (kept := triage.postscript(request, written, self._thread)):
            return kept
        if reason := triage.why_hold(
            request, written, self._who, self._letter.subject, self._thread, answered
        ):
            return self._held(*reason, answered)
        before = len(request.answers)
        if request.proven:
            passwords.attach(written, passwords.hashes_for(written))
            offers.settle(request, written, self._thread)
        dispatch.obey(request, written.commands)
        did_something = len(request.answers) > before or written.first("confirm", "send") is not None
        stranger = self._who.account is None
        hints.add(
            request, written, self._letter, self._thread, did_something=did_something, stranger=stranger
        )
        return None

    def _held(self, kind: held.Kind, why: str, answered: dict[str, Any] | None) -> Held:
        request, written = self._request, self._script
        for_this_phase = kind != "signup" and (
            bool(request.files and not answered)
            or lookalikes.has_orders(request, written.orders)
            or dispatch.any_needs(written.commands, Needs.TURN)
        )
        return self._as_held(
            kind,
            request.game.name,
            request.member.address,
            why=why,
            member=request.member.id or None,
            serial=request.game.serial if for_this_phase else None,
            names=request.names,
            press=answered,
            files=request.files,
            thread={key: value for key, value in self._thread.items() if key != "press"},
            answering=answering.letters_so_far(request) if request.answering is None else request.answering,
        )

    def _query_mail(self, kept: Held, *, show_text: bool) -> tuple[Envelope, Mail]:
        return answering.query(self._request, self._script, kept, show_text=show_text)

    def _send_receipt(self) -> str | None:
        if self._only_claims:
            return without_game.send_not_on_file(self._context, self._incoming, self._script)
        facts = {"was_member": self._was_member, "released": self._released, "queried": bool(self._queries)}
        return answering.send_receipt(self._request, self._incoming, self._script, self._thread, **facts)

    def _finish(self, status: str, data: dict[str, Any] | None = None) -> Disposition:
        if self._session is None or data is None:
            return Disposition(status, self._session.game.name if self._session else None)
        self._session.save()
        readings = self._request.readings.values()
        read = {
            "proof": self._who.proof,
            "taken": [order for reading in readings for order in reading.taken],
            "rejected": [self.blank(problem.line) for reading in readings for problem in reading.problems],
        }
        return Disposition(status, self._session.game.name, self._facts | read | data)
