"""A letter to the club. `core/letters/handler.py` has the steps that it shares with a letter to a game."""

from dataclasses import replace
from typing import Any

from pbmserver.club import ads, entries, feed, mending, pieces, readers, routing, script
from pbmserver.club.context import ClubContext
from pbmserver.club.directory import ClubDirectory
from pbmserver.club.records import Person
from pbmserver.club.request import VERBS, ClubRequest, Reply, quoted
from pbmserver.club.script import ClubCommand, ClubScript
from pbmserver.config.club import TAG
from pbmserver.core.context import Context
from pbmserver.core.identity import held, keys, passwords
from pbmserver.core.identity.held import Held
from pbmserver.core.identity.proof import SignOn
from pbmserver.core.letters.handler import Disposition, LetterHandler, Overdue
from pbmserver.core.letters.incoming import Incoming
from pbmserver.core.notify.envelope import Envelope, Rank
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.parsing.script import Command
from pbmserver.mail.outgoing.compose import Mail
from pbmserver.store.inbox import NO_GAME

# Importing these registers their commands.
__all__ = ["ClubLetterHandler", "ads", "entries", "mending", "pieces", "readers"]

MAX_HELD = 20
"""For one address, so that a forger cannot fill the disk."""
MAX_LINES_QUOTED = 3
_IN_SUBJECT = ("subscribe", "unsubscribe", "help", "enter", "list", "ratings", "standings")
_PRELIMINARIES = ("confirm", "signon")


class ClubLetterHandler(LetterHandler[Person]):
    _script: ClubScript

    def __init__(self, context: Context, incoming: Incoming, parsed: ClubScript | None = None) -> None:
        """`parsed` is the letter's script, if routing has read it already."""
        super().__init__(context, incoming)
        letter = incoming.letter
        self._club = ClubContext(context)
        self._parts: Reply = []
        self._thread = self._own_thread()
        chatting = "peer" in self._thread
        self._script = parsed if parsed and not chatting else script.read(letter.text, chatting=chatting)
        signon = self._script.first("signon")
        password = next((str(word) for word in signon.children if word), "") if signon else ""
        self._signon = SignOn(TAG, password=password) if signon else None
        secrets = [password, *(command.new_password for command in self._script.commands)]
        self.blank = keys.blanker(
            letter.text, secrets, lambda w: w.lower() == TAG or context.store.games.exists(w)
        )
        self._script.mask(self.blank)
        self._in_subject = found = script.command(letter.subject)
        asks = found and found.name in _IN_SUBJECT and (found.name != "help" or not letter.text.strip())
        if found and asks and not self._script.commands and not chatting:
            self._letter, self._script = letter._replace(text=found.line), script.read(found.line)

    def _own_thread(self) -> dict[str, Any]:
        """Return our note on the mail that is answered, if that mail went to this same writer."""
        about, person = (
            self._incoming.answered(self._context.store, "ref"),
            self._club.find(self._letter.sender),
        )
        return about if person and about.get(TAG) == person.id else {}

    def _unsubscribe_by_link(self, *, tell: bool) -> Disposition | None:
        if self._in_subject and (person := readers.leaver(self._club, self._in_subject)):
            readers.unsubscribe(self._club, person, tell=tell)
            return Disposition("obeyed")
        return None

    def _player(self) -> tuple[str, Person, SignOn | None] | None:
        sender = self._letter.sender
        plays = any(self._context.store.games.of_member(sender, 1).values())
        person = self._club.find(sender) if plays else None
        return (NO_GAME, person, self._signon) if person else None

    def _load(self) -> Overdue | None:
        self._club = ClubContext(self._context)
        due = feed.due(self._context)
        return Overdue(None, due) if due and due < self._incoming.arrived else None

    def _directory(self) -> ClubDirectory:
        return ClubDirectory(self._club)

    def _begin(self) -> None:
        self._request = ClubRequest(self._club, self._letter.sender, self._incoming.arrived, self._thread)

    def _note(self, note: Phrase | str) -> None:
        self._parts.append(note)

    def _is_known(self) -> bool:
        return self._club.find(self._letter.sender) is not None

    def _is_ours(self, kept: Held) -> bool:
        return kept.game == TAG

    def _meant_without_code(self) -> list[Held]:
        kept = held.find(self._context, self._thread.get("held", ""), self._letter.sender)
        return [kept] if kept else []

    def _note_nothing_released(self, word: Command) -> None:
        self._note(Phrase("club.nothing_held"))

    def _release(self, kept: Held, word: Command) -> None:
        written = script.read(kept.text, chatting="peer" in kept.thread)
        passwords.attach(written, kept.passwords)
        self._obey(replace(self._request, arrived=kept.arrived, thread=kept.thread), written)

    def _hold_or_obey(self) -> Held | None:
        sender, written = self._letter.sender, self._script
        if not self._released and (kind := self._kind_of_hold()):
            self._context.store.inbox.keep_latest_held(TAG, sender, MAX_HELD - 1)
            return self._as_held(kind, TAG, sender, why=self._who.doubt, thread=self._thread)
        if self._who.proven:
            passwords.attach(written, passwords.hashes_for(written))
        self._obey(self._request, written)
        chat = written.chat if "peer" not in self._thread else []
        if games := routing.games_ordered_in(self._context, sender, chat):
            self._note(Phrase("club.stray_orders", games=games))
        return None

    def _kind_of_hold(self) -> held.Kind | None:
        request, written, person = self._request, self._script, self._club.find(self._letter.sender)
        if written.first("subscribe") and self._club.state.zine and not (person and person.subscribed):
            return "signup"
        acts = ads.is_message(request, written) or any(_needs_proof(request, c) for c in written.commands)
        return "unproven" if acts and not self._who.proven else None

    def _obey(self, request: ClubRequest, written: ClubScript) -> None:
        acts = any(_needs_proof(request, command) for command in written.commands)
        if self._who.proven and (acts or self._is_known()):
            self._welcome(request, names_self=written.first("name") is not None)
        if ads.is_message(request, written):
            self._parts += ads.pass_on(request, "\n".join(written.chat).strip("\n"))
        # NAME and SUBSCRIBE go first, so that the other commands are done under that name, as a subscriber.
        for command in sorted(written.commands, key=lambda c: (c.name != "name", c.name != "subscribe")):
            if command.name not in _PRELIMINARIES:
                reply = _refusal(request, command) or VERBS[command.name][1](request, command)
                self._parts += [f"> {command.line[:100]}", *reply]
        pieces.tell_writers(request)
        if written.first("subscribe") and self._club.state.zine:
            self._note(readers.help_text(self._club, request.address))
        self._quote(Phrase("club.enclosed"), written.enclosed)
        if not ads.is_message(request, written):
            self._quote(Phrase("club.left_over", count=len(written.left_over)), written.left_over)
        self._quote(Phrase("club.doubtful"), written.doubtful)

    def _quote(self, phrase: Phrase, lines: list[str]) -> None:
        if lines:
            self._parts += [phrase, quoted("\n".join(line[:100] for line in lines[:MAX_LINES_QUOTED]))]

    def _welcome(self, request: ClubRequest, *, names_self: bool) -> None:
        """Put a proven writer on file, under the name that their mail program gives if they have none."""
        person = request.person
        person.signs |= self._incoming.signed
        own = " ".join(self._letter.sender_name.split())
        if not person.name and not names_self and not self._club.name_fault(person, own):
            person.name = own
            self._note(Phrase("club.named", name=own))
        self._club.records.put(person)

    def _query_mail(self, kept: Held, *, show_text: bool) -> tuple[Envelope, Mail]:
        club, context, zine = self._club, self._context, self._club.state.zine
        names = [command.name for command in self._script.commands if command.name != "signon"]
        phrase = Phrase(
            "club.confirm",
            code=kept.code,
            arrived=kept.arrived,
            title=zine.title if zine and "subscribe" in names else None,
            commands=list(dict.fromkeys(names)),
        )
        topic, words = context.templates.notice(phrase, context.zones(kept.address, club.zone))
        notes = [club.say(note, kept.address) for note in self._who.notes]
        text = quoted(kept.text.strip()[: held.MAX_SHOWN]) if show_text else ""
        envelope = club.envelope(kept.address, Rank.UNPROVEN, held=kept.code)
        return envelope, Mail(club.subject(topic), club.body([words, *notes, text]))

    def _send_receipt(self) -> str | None:
        club, sender = self._club, self._letter.sender
        parts = self._parts or [Phrase("club.nothing_found"), readers.help_text(club, sender)]
        text = club.body([club.say(part, sender) if isinstance(part, Phrase) else part for part in parts])
        subject = club.subject(club.words(Phrase("club.receipt")))
        envelope = replace(
            club.envelope(sender, Rank.PRESS),
            topic="answer",
            stranger=not self._is_known(),
            empty=not self._parts,
        )
        return self._context.post(
            envelope, Mail(subject, text, answer=True, thread=self._incoming.references)
        )

    def _finish(self, status: str, data: dict[str, Any] | None = None) -> Disposition:
        return Disposition(status, None, {} if data is None else {"proof": self._who.proof} | data)


def _needs_proof(request: ClubRequest, command: ClubCommand) -> bool:
    """False for a command that would be refused anyway, which is not worth a query."""
    club = request.club
    if command.name == "unsubscribe":
        return readers.leaver(club, command) is None and club.find(request.address) is not None
    return command.name in VERBS and VERBS[command.name][0] != "anybody" and not _refusal(request, command)


def _refusal(request: ClubRequest, command: ClubCommand) -> Reply:
    club, who = request.club, VERBS[command.name][0]
    if club.state.zine is None and (who in ("subscriber", "editor") or command.name == "subscribe"):
        return [Phrase("club.no_zine")]
    if club.is_editor(request.address) or who in ("anybody", "proven"):
        return []
    if who == "editor":
        return [Phrase("club.only_editor")]
    person = club.find(request.address)
    return [] if person and person.subscribed else [Phrase("club.only_subscribers")]
