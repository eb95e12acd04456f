"""The way of a letter to the club: whether it is ours, who wrote it, and its receipt."""

import re
from dataclasses import replace
from typing import Any

from pbmserver.club import ads, entries, feed, pieces, readers, routing, script
from pbmserver.club.context import KEYS_LAST, ClubContext
from pbmserver.club.records import Held, Person
from pbmserver.club.request import VERBS, ClubRequest, Reply, quoted
from pbmserver.club.script import Command, Script
from pbmserver.config.club import TAG
from pbmserver.config.schedule import HOUR
from pbmserver.core.context import Context
from pbmserver.core.game.record import new_seed
from pbmserver.core.identity import held, keys
from pbmserver.core.letters import receipts
from pbmserver.core.letters.handler import Disposition, Overdue
from pbmserver.core.letters.incoming import Incoming
from pbmserver.core.notify.outgoing import Priority, RateLimit
from pbmserver.core.notify.templates import Phrase
from pbmserver.mail.outgoing.compose import Mail

# Importing these registers their commands.
__all__ = ["ClubLetterHandler", "ads", "entries", "pieces", "readers"]

MAX_HELD = 20
"""For one address, so that a forger cannot fill the disk."""
MAX_DOUBTS = 3
_CODE = re.compile(r"(?i) ?\[(confirm|ref) ([0-9a-f]{12})\]")
_IN_SUBJECT = ("subscribe", "unsubscribe", "help", "enter", "ratings", "standings")


class ClubLetterHandler:
    def __init__(self, context: Context, incoming: Incoming) -> None:
        self._club = ClubContext(context)
        self._incoming = incoming
        self._letter = letter = incoming.letter
        self._codes = {kind.lower(): code.lower() for kind, code in _CODE.findall(letter.subject)}
        self._parts: Reply = []
        self.blank = keys.blanker(letter.text, (), context.store.games.exists)

    def handle(self) -> Disposition | Overdue:
        context, incoming = self._club.context, self._incoming
        if (due := feed.due(context)) and due < incoming.arrived:
            return Overdue(None, due)
        self._club = club = ClubContext(context)
        # Mail programs mark the letter that their unsubscribe button sends as automatic.
        by_button = script.command(self._letter.subject)
        leaver = readers.leaver(club, by_button) if by_button else None
        if incoming.ignore and not leaver:
            return Disposition("ignored", data={"why": incoming.ignore})
        if not context.store.inbox.first_sight(incoming.marks):
            return Disposition("duplicate")
        if leaver:
            readers.let_go(club, leaver, tell=True)
            return Disposition("obeyed")
        return self._conduct()

    def _conduct(self) -> Disposition:
        letter = self._letter
        request = ClubRequest(self._club, letter.sender, self._incoming.arrived, self._thread())
        text = self.blank(letter.text)
        if not (written := _read(text, request)).commands and "peer" not in request.thread:
            found = script.command(letter.subject)
            if found and found.name in _IN_SUBJECT and (found.name != "help" or not text.strip()):
                text, written = found.line, _read(found.line, request)
        self._parts = [note for note in (letter.refusal, *letter.notes) if note]
        proof = self._proof()
        if kept := self._confirmed(written):
            proof = "confirmed"
            self._club.records.delete(kept)
            earlier = replace(request, arrived=kept.arrived, thread=kept.thread)
            self._obey(earlier, _read(kept.text, earlier), proven=True)
        if not kept and self._must_wait(request, written, proof):
            return Disposition("held", data={"receipt": self._hold(request, text, written)})
        self._obey(request, written, proven=proof is not None)
        chat = written.chat if "peer" not in request.thread else []
        if games := routing.games_ordered_in(self._club.context, letter.sender, chat):
            self._parts.append(Phrase("club.stray_orders", games=games))
        if not self._parts:
            self._parts = [Phrase("club.nothing_found"), readers.help_text(self._club, letter.sender)]
        facts = {"proof": proof, "receipt": self._receipt(proven=proof is not None)}
        return Disposition("obeyed" if proof else "answered", data=facts)

    def _thread(self) -> dict[str, Any]:
        """Return our note on the mail that is answered, if that mail went to this very writer."""
        outbox, person = self._club.context.store.outbox, self._club.find(self._letter.sender)
        about = (
            outbox.about(routing.answered(self._incoming)) or outbox.about(self._codes.get("ref", "")) or {}
        )
        return about if person and about.get(TAG) == person.id else {}

    def _proof(self) -> str | None:
        club, incoming = self._club, self._incoming
        person, today = club.find(self._letter.sender), club.now.toordinal()
        made = keys.serial_of(person.keyholder, incoming.key, today) if person else None
        if person and made is not None and incoming.shared_key:
            person.seed = new_seed()
            club.records.put(person)
            self._parts.append(Phrase("club.key_was_shared"))
        elif incoming.key and made is None:
            self._replace_stolen_key(today)
        if club.state.trusts_sender:
            return "sender"
        if incoming.signed:
            return "dkim"
        fresh = made is not None and today - made <= KEYS_LAST.days
        return "key" if person and fresh and not person.signs else None

    def _replace_stolen_key(self, today: int) -> None:
        for owner in self._club.records.all(Person):
            if keys.serial_of(owner.keyholder, self._incoming.key, today) is not None:
                owner.seed = new_seed()
                self._club.records.put(owner)
                self._club.tell(owner.address, Phrase("club.key_was_used"))

    def _confirmed(self, written: Script) -> Held | None:
        if (word := written.first("confirm")) is None:
            return None
        code = word.words if len(word.words) == keys.CODE_LENGTH else self._codes.get("confirm", "")
        kept = self._club.records.get(Held, code)
        if kept and kept.address == self._letter.sender:
            return kept
        self._parts.append(Phrase("club.nothing_held"))
        return None

    def _must_wait(self, request: ClubRequest, written: Script, proof: str | None) -> bool:
        person = self._club.find(request.address)
        if written.first("subscribe") and self._club.state.zine and not (person and person.subscribed):
            return True
        acts = any(self._needs_proof(request, command) for command in written.commands)
        return proof is None and (acts or ads.is_message(request, written))

    def _needs_proof(self, request: ClubRequest, command: Command) -> bool:
        """A command that would be refused anyway is not worth a query."""
        if command.name == "unsubscribe":
            return (
                readers.leaver(self._club, command) is None and self._club.find(request.address) is not None
            )
        return (
            command.name in VERBS and VERBS[command.name][0] != "anybody" and not _refusal(request, command)
        )

    def _hold(self, request: ClubRequest, text: str, written: Script) -> str | None:
        club = self._club
        for old in club.records.of(Held, request.address)[: -MAX_HELD + 1]:
            club.records.delete(old)
        kept = Held(address=request.address, arrived=request.arrived, text=text, thread=request.thread)
        club.records.put(kept)
        known, zine = club.find(request.address) is not None, club.state.zine
        phrase = Phrase(
            "club.confirm",
            code=kept.code,
            arrived=kept.arrived,
            title=zine.title if zine and written.first("subscribe") else None,
            commands=list(dict.fromkeys(command.name for command in written.commands)),
        )
        topic, words = club.context.templates.notice(phrase, club.context.zones(request.address, club.zone))
        # A stranger's words are not mailed on to whatever address they put in From.
        body = club.body([words, quoted(text.strip()[: held.MAX_SHOWN]) if known else ""])
        rate_limit = (
            RateLimit("club query", held.QUERIES_PER_HOUR, club.now + HOUR) if known else held.strangers()
        )
        return self._answer(topic, body, rate_limit)

    def _obey(self, request: ClubRequest, written: Script, *, proven: bool) -> None:
        acts = [command for command in written.commands if self._needs_proof(request, command)]
        if proven and (acts or self._club.find(request.address)):
            self._welcome(request, names_self=written.first("name") is not None)
        if ads.is_message(request, written):
            self._parts += ads.pass_on(request, "\n".join(written.chat).strip("\n"))
        # What else the letter does is done under the new name, and as a subscriber.
        for command in sorted(written.commands, key=lambda c: (c.name != "name", c.name != "subscribe")):
            if command.name != "confirm":
                reply = _refusal(request, command) or VERBS[command.name][1](request, command)
                self._parts += [f"> {command.line[:100]}", *reply]
        if written.first("subscribe") and self._club.state.zine:
            self._parts.append(readers.help_text(self._club, request.address))
        if enclosed := [line[:100] for line in written.enclosed[:MAX_DOUBTS]]:
            self._parts += [Phrase("club.enclosed"), quoted("\n".join(enclosed))]
        if written.left_over and not ads.is_message(request, written):
            first = "\n".join(line[:100] for line in written.left_over[:MAX_DOUBTS])
            self._parts += [Phrase("club.left_over", count=len(written.left_over)), quoted(first)]
        if doubts := [line[:100] for line in written.doubtful[:MAX_DOUBTS]]:
            self._parts += [Phrase("club.doubtful"), quoted("\n".join(doubts))]

    def _welcome(self, request: ClubRequest, *, names_self: bool) -> None:
        person = request.person
        person.signs |= self._incoming.signed
        own = " ".join(self._letter.sender_name.split())
        if not person.name and not names_self and not self._club.name_fault(person, own):
            person.name = own
            self._parts.append(Phrase("club.named", name=own))
        self._club.records.put(person)

    def _receipt(self, *, proven: bool) -> str | None:
        club, sender = self._club, self._letter.sender
        most = club.context.server.replies_per_hour
        rate_limit = (
            RateLimit("club receipt", most, club.now + HOUR) if proven else RateLimit("unproven", most)
        )
        parts = [club.say(part, sender) if isinstance(part, Phrase) else part for part in self._parts]
        topic = club.words(Phrase("club.receipt"))
        return self._answer(topic, club.body(parts), rate_limit if club.find(sender) else held.strangers())

    def _answer(self, topic: str, text: str, rate_limit: RateLimit) -> str | None:
        """Answer at the From address, whatever the letter's Reply-To says."""
        club = self._club
        envelope = replace(club.envelope(self._letter.sender, Priority.ANSWER), rate_limit=rate_limit)
        mail = Mail(club.subject(topic), text, answer=True, thread=receipts.thread(self._letter))
        return club.context.post(envelope, mail)


def _read(text: str, request: ClubRequest) -> Script:
    return script.read(text, chatting="peer" in request.thread)


def _refusal(request: ClubRequest, command: Command) -> Reply:
    club, who = request.club, VERBS[command.name][0]
    if club.state.zine is None and (who in ("subscriber", "editor") or command.name == "subscribe"):
        return [Phrase("club.no_zine")]
    if club.is_editor(request.address) or who in ("anybody", "proven"):
        return []
    if who == "editor":
        return [Phrase("club.only_editor")]
    person = club.find(request.address)
    return [] if person and person.subscribed else [Phrase("club.only_subscribers")]
