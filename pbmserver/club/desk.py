"""The club's desk: its files, its people and its post, for one piece of work."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

from pbmserver.club.records import Charter, Files, Person
from pbmserver.config.club import TAG
from pbmserver.core import keys
from pbmserver.core.markup import Text
from pbmserver.core.office import Envelope, Office, Priority, Ration
from pbmserver.core.wording import Phrase
from pbmserver.mail.censor import Censor
from pbmserver.mail.compose import Mail
from pbmserver.ruleset import Json

KEYS_LAST = timedelta(days=30)
_NAME = re.compile(r"[^\W_][\w .'’-]{0,29}")
_RESERVED = re.compile(r"(?i)player \d+|(the )?(editor|gm|judge|master)|bot|bye|nobody|erased")


def mention(person: int | None) -> Json:
    """Stand for a person in something that is stored or shown. `Desk.named` puts the name in."""
    return {"person": person}


class Desk:
    def __init__(self, office: Office) -> None:
        self.office = office
        self.now = office.now
        self.files = Files(office.store)
        self.censor = Censor(office.server.address, ())

    @cached_property
    def charter(self) -> Charter:
        return self.files.get(Charter) or Charter()

    @property
    def zone(self) -> ZoneInfo:
        return self.charter.zine.zone if self.charter.zine else ZoneInfo("UTC")

    def find(self, address: str) -> Person | None:
        return next(iter(self.files.of(Person, address)), None)

    def admit(self, address: str) -> Person:
        """Return the person at this address, who is added if new."""
        person = self.find(address)
        if person is None:
            person = Person(id=self.files.next_number(Person), address=address)
            self.files.put(person)
        return person

    def is_editor(self, address: str) -> bool:
        return self.charter.zine is not None and self.charter.zine.editor == address

    def name_fault(self, person: Person, name: str) -> str | None:
        if not _NAME.fullmatch(name) or _RESERVED.fullmatch(name) or self.censor(name) != name:
            return "unfit"
        others = (other.name.casefold() for other in self.files.all(Person) if other.id != person.id)
        return "taken" if name.casefold() in others else None

    def named(self, value: Any) -> Any:
        """Return a copy of some JSON with a name for each `mention`."""
        names: dict[int | None, str] = {None: self.words(Phrase("club.bot"))}

        def within(part: Any) -> Any:
            if isinstance(part, dict) and part.keys() == {"person"}:
                if (number := part["person"]) not in names:
                    person = self.files.get(Person, number)
                    names[number] = person.called if person else self.words(Phrase("club.erased"))
                return names[number]
            if isinstance(part, dict):
                return {key: within(inner) for key, inner in part.items()}
            return [within(inner) for inner in part] if isinstance(part, list) else part

        return within(value)

    def words(self, phrase: Phrase) -> str:
        """Word a phrase as one line."""
        return " ".join(self.office.wording.say(phrase, [self.zone]).split())

    def say(self, phrase: Phrase, address: str, zone: ZoneInfo | None = None) -> Text:
        return self.office.wording.say(phrase, self.office.zones(address, zone or self.zone))

    def render(self, name: str, /, **values: Any) -> Text:
        return self.office.wording.text(f"club/{name}.txt", address=self.office.server.address, **values)

    def subject(self, topic: str) -> str:
        return f"{self.office.server.code}:{TAG} - {topic}"

    def envelope(self, address: str, priority: Priority, *, keyed: bool = True, **about: Any) -> Envelope:
        server, person = self.office.server, self.find(address)
        keyed = keyed and not self.charter.trusts_sender
        key = keys.key(person.keyholder, self.now.toordinal()) if person and keyed else ""
        reply_to = server.judge.tagged(TAG, key) if server.plus_addressing else ""
        return Envelope(address, priority, None, reply_to, about=about | {TAG: person.id if person else 0})

    def body(self, parts: Sequence[str]) -> Text:
        return self.office.wording.text("notice.txt", judge=self.office.server.code, game=None, parts=parts)

    def tell(
        self,
        address: str,
        phrase: Phrase,
        *parts: Phrase | str,
        zone: ZoneInfo | None = None,
        ration: Ration | None = None,
        **about: Any,
    ) -> bool:
        """Mail a phrase whose first paragraph is the subject, and say whether its ration let it go."""
        envelope = replace(self.envelope(address, Priority.NOTICE, **about), ration=ration)
        topic, text = self.office.wording.notice(phrase, self.office.zones(address, zone or self.zone))
        # Some mail systems replace our Message-ID, so a mail that is meant to be answered is marked here too.
        topic += f" [ref {envelope.ref}]" * bool(about)
        worded = [self.say(part, address, zone) if isinstance(part, Phrase) else part for part in parts]
        return self.office.post(envelope, Mail(self.subject(topic), self.body([text, *worded]))) is not None
