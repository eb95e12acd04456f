"""The way of a letter to the club: whether it is ours, who wrote it, and its receipt."""

import re
from dataclasses import replace
from typing import Any

from pbmserver.club import ads, entries, feed, pieces, readers, routing, script
from pbmserver.club.desk import KEYS_LAST, Desk
from pbmserver.club.records import Held, Person
from pbmserver.club.script import Command, Script
from pbmserver.club.visit import VERBS, Reply, Visit, quoted
from pbmserver.config.club import TAG
from pbmserver.core import held, keys, receipts
from pbmserver.core.game import new_seed
from pbmserver.core.incoming import Incoming
from pbmserver.core.letters import Fate, Overdue
from pbmserver.core.office import Office, Priority, Ration
from pbmserver.core.wording import Phrase
from pbmserver.mail.compose import Mail
from pbmserver.schedule import HOUR

# Importing these registers their commands.
__all__ = ["Delivery", "ads", "entries", "pieces", "readers"]

MAX_HELD = 20
"""For one address, so that a forger cannot fill the disk."""
MAX_DOUBTS = 3
_CODE = re.compile(r"(?i) ?\[(confirm|ref) ([0-9a-f]{12})\]")
_IN_SUBJECT = ("subscribe", "unsubscribe", "help", "enter", "ratings", "standings")


class Delivery:
    def __init__(self, office: Office, incoming: Incoming) -> None:
        self._desk = Desk(office)
        self._incoming = incoming
        self._letter = letter = incoming.letter
        self._codes = {kind.lower(): code.lower() for kind, code in _CODE.findall(letter.subject)}
        self._parts: Reply = []
        self.blank = keys.blanker(letter.text, (), office.store.games.exists)

    def handle(self) -> Fate | Overdue:
        office, incoming = self._desk.office, self._incoming
        if (due := feed.due(office)) and due < incoming.arrived:
            return Overdue(None, due)
        self._desk = desk = Desk(office)
        # Mail programs mark the letter that their unsubscribe button sends as automatic.
        by_button = script.command(self._letter.subject)
        leaver = readers.leaver(desk, by_button) if by_button else None
        if incoming.ignore and not leaver:
            return Fate("ignored", data={"why": incoming.ignore})
        if not office.store.inbox.first_sight(incoming.marks):
            return Fate("duplicate")
        if leaver:
            readers.let_go(desk, leaver, tell=True)
            return Fate("obeyed")
        return self._conduct()

    def _conduct(self) -> Fate:
        letter = self._letter
        visit = Visit(self._desk, letter.sender, self._incoming.arrived, self._thread())
        text = self.blank(letter.text)
        if not (written := _read(text, visit)).commands and "peer" not in visit.thread:
            found = script.command(letter.subject)
            if found and found.name in _IN_SUBJECT and (found.name != "help" or not text.strip()):
                text, written = found.line, _read(found.line, visit)
        self._parts = [note for note in (letter.refusal, *letter.notes) if note]
        proof = self._proof()
        if kept := self._confirmed(written):
            proof = "confirmed"
            self._desk.files.delete(kept)
            earlier = replace(visit, arrived=kept.arrived, thread=kept.thread)
            self._obey(earlier, _read(kept.text, earlier), proven=True)
        if not kept and self._must_wait(visit, written, proof):
            return Fate("held", data={"receipt": self._hold(visit, text, written)})
        self._obey(visit, written, proven=proof is not None)
        chat = written.chat if "peer" not in visit.thread else []
        if games := routing.games_ordered_in(self._desk.office, letter.sender, chat):
            self._parts.append(Phrase("club.stray_orders", games=games))
        if not self._parts:
            self._parts = [Phrase("club.nothing_found"), readers.help_text(self._desk, letter.sender)]
        facts = {"proof": proof, "receipt": self._receipt(proven=proof is not None)}
        return Fate("obeyed" if proof else "answered", data=facts)

    def _thread(self) -> dict[str, Any]:
        """Return our note on the mail that is answered, if that mail went to this very writer."""
        outbox, person = self._desk.office.store.outbox, self._desk.find(self._letter.sender)
        about = (
            outbox.about(routing.answered(self._incoming)) or outbox.about(self._codes.get("ref", "")) or {}
        )
        return about if person and about.get(TAG) == person.id else {}

    def _proof(self) -> str | None:
        desk, incoming = self._desk, self._incoming
        person, today = desk.find(self._letter.sender), desk.now.toordinal()
        made = keys.serial_of(person.keyholder, incoming.key, today) if person else None
        if person and made is not None and incoming.shared_key:
            person.seed = new_seed()
            desk.files.put(person)
            self._parts.append(Phrase("club.key_was_shared"))
        elif incoming.key and made is None:
            self._replace_stolen_key(today)
        if desk.charter.trusts_sender:
            return "sender"
        if incoming.signed:
            return "dkim"
        fresh = made is not None and today - made <= KEYS_LAST.days
        return "key" if person and fresh and not person.signs else None

    def _replace_stolen_key(self, today: int) -> None:
        for owner in self._desk.files.all(Person):
            if keys.serial_of(owner.keyholder, self._incoming.key, today) is not None:
                owner.seed = new_seed()
                self._desk.files.put(owner)
                self._desk.tell(owner.address, Phrase("club.key_was_used"))

    def _confirmed(self, written: Script) -> Held | None:
        if (word := written.first("confirm")) is None:
            return None
        code = word.words if len(word.words) == keys.CODE_LENGTH else self._codes.get("confirm", "")
        kept = self._desk.files.get(Held, code)
        if kept and kept.address == self._letter.sender:
            return kept
        self._parts.append(Phrase("club.nothing_held"))
        return None

    def _must_wait(self, visit: Visit, written: Script, proof: str | None) -> bool:
        person = self._desk.find(visit.address)
        if written.first("subscribe") and self._desk.charter.zine and not (person and person.subscribed):
            return True
        acts = any(self._needs_proof(visit, command) for command in written.commands)
        return proof is None and (acts or ads.is_message(visit, written))

    def _needs_proof(self, visit: Visit, command: Command) -> bool:
        """A command that would be refused anyway is not worth a query."""
        if command.name == "unsubscribe":
            return readers.leaver(self._desk, command) is None and self._desk.find(visit.address) is not None
        return command.name in VERBS and VERBS[command.name][0] != "anybody" and not _refusal(visit, command)

    def _hold(self, visit: Visit, text: str, written: Script) -> str | None:
        desk = self._desk
        for old in desk.files.of(Held, visit.address)[: -MAX_HELD + 1]:
            desk.files.delete(old)
        kept = Held(address=visit.address, arrived=visit.arrived, text=text, thread=visit.thread)
        desk.files.put(kept)
        known, zine = desk.find(visit.address) is not None, desk.charter.zine
        phrase = Phrase(
            "club.confirm",
            code=kept.code,
            arrived=kept.arrived,
            title=zine.title if zine and written.first("subscribe") else None,
            commands=list(dict.fromkeys(command.name for command in written.commands)),
        )
        topic, words = desk.office.wording.notice(phrase, desk.office.zones(visit.address, desk.zone))
        # A stranger's words are not mailed on to whatever address they put in From.
        body = desk.body([words, quoted(text.strip()[: held.MAX_SHOWN]) if known else ""])
        ration = Ration("club query", held.QUERIES_PER_HOUR, desk.now + HOUR) if known else held.strangers()
        return self._answer(topic, body, ration)

    def _obey(self, visit: Visit, written: Script, *, proven: bool) -> None:
        acts = [command for command in written.commands if self._needs_proof(visit, command)]
        if proven and (acts or self._desk.find(visit.address)):
            self._welcome(visit, names_self=written.first("name") is not None)
        if ads.is_message(visit, written):
            self._parts += ads.pass_on(visit, "\n".join(written.chat).strip("\n"))
        # What else the letter does is done under the new name, and as a subscriber.
        for command in sorted(written.commands, key=lambda c: (c.name != "name", c.name != "subscribe")):
            if command.name != "confirm":
                reply = _refusal(visit, command) or VERBS[command.name][1](visit, command)
                self._parts += [f"> {command.line[:100]}", *reply]
        if written.first("subscribe") and self._desk.charter.zine:
            self._parts.append(readers.help_text(self._desk, visit.address))
        if enclosed := [line[:100] for line in written.enclosed[:MAX_DOUBTS]]:
            self._parts += [Phrase("club.enclosed"), quoted("\n".join(enclosed))]
        if written.left_over and not ads.is_message(visit, written):
            first = "\n".join(line[:100] for line in written.left_over[:MAX_DOUBTS])
            self._parts += [Phrase("club.left_over", count=len(written.left_over)), quoted(first)]
        if doubts := [line[:100] for line in written.doubtful[:MAX_DOUBTS]]:
            self._parts += [Phrase("club.doubtful"), quoted("\n".join(doubts))]

    def _welcome(self, visit: Visit, *, names_self: bool) -> None:
        person = visit.person
        person.signs |= self._incoming.signed
        own = " ".join(self._letter.sender_name.split())
        if not person.name and not names_self and not self._desk.name_fault(person, own):
            person.name = own
            self._parts.append(Phrase("club.named", name=own))
        self._desk.files.put(person)

    def _receipt(self, *, proven: bool) -> str | None:
        desk, sender = self._desk, self._letter.sender
        most = desk.office.server.replies_per_hour
        ration = Ration("club receipt", most, desk.now + HOUR) if proven else Ration("unproven", most)
        parts = [desk.say(part, sender) if isinstance(part, Phrase) else part for part in self._parts]
        topic = desk.words(Phrase("club.receipt"))
        return self._answer(topic, desk.body(parts), ration if desk.find(sender) else held.strangers())

    def _answer(self, topic: str, text: str, ration: Ration) -> str | None:
        """Answer at the From address, whatever the letter's Reply-To says."""
        desk = self._desk
        envelope = replace(desk.envelope(self._letter.sender, Priority.ANSWER), ration=ration)
        mail = Mail(desk.subject(topic), text, answer=True, thread=receipts.thread(self._letter))
        return desk.office.post(envelope, mail)


def _read(text: str, visit: Visit) -> Script:
    return script.read(text, chatting="peer" in visit.thread)


def _refusal(visit: Visit, command: Command) -> Reply:
    desk, who = visit.desk, VERBS[command.name][0]
    if desk.charter.zine is None and (who in ("subscriber", "editor") or command.name == "subscribe"):
        return [Phrase("club.no_zine")]
    if desk.is_editor(visit.address) or who in ("anybody", "proven"):
        return []
    if who == "editor":
        return [Phrase("club.only_editor")]
    person = desk.find(visit.address)
    return [] if person and person.subscribed else [Phrase("club.only_subscribers")]
