"""What every piece of the club's work needs: its records, its people and its mail."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

from pbmserver.club.records import ClubState, Person, Records
from pbmserver.config.club import TAG, TournamentSettings
from pbmserver.core.context import Context
from pbmserver.core.identity import keys
from pbmserver.core.notify.envelope import Envelope, Rank
from pbmserver.core.notify.markup import Text
from pbmserver.core.notify.templates import Phrase
from pbmserver.mail.censor import Censor
from pbmserver.mail.outgoing.compose import Mail
from pbmserver.mailboxes import is_among
from pbmserver.ruleset import Json

_NAME = re.compile(r"[^\W_][\w .'’-]{0,29}")
_RESERVED = re.compile(r"(?i)player \d+|(the )?(editor|gm|judge|master)|bot|bye|nobody|erased")


def mention(person: int | None) -> Json:
    """Refer to a person by number in stored or shown JSON. `ClubContext.named` puts the name in."""
    return {"person": person}


class ClubContext:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.now = context.now
        self.records = Records(context.store)
        self.censor = Censor(context.server.address, ())

    @cached_property
    def state(self) -> ClubState:
        return self.records.get(ClubState) or ClubState()

    @property
    def zone(self) -> ZoneInfo:
        return self.state.zine.zone if self.state.zine else ZoneInfo("UTC")

    def find(self, address: str) -> Person | None:
        # An older database may have two spellings of one mailbox as two people.
        return min(self.records.of(Person, address), key=lambda one: one.address != address, default=None)

    def admit(self, address: str) -> Person:
        """Return the person at this address, who is added if new."""
        person = self.find(address)
        if person is None:
            person = Person(id=self.records.next_number(Person), address=address)
            self.records.put(person)
        return person

    def gm_address(self, terms: TournamentSettings) -> str:
        """Return where to mail a tournament's GM, who is put on file so that the mail carries a key."""
        return self.admit(terms.gm).address

    def is_editor(self, address: str) -> bool:
        return self.state.zine is not None and is_among(address, [self.state.zine.editor])

    def name_fault(self, person: Person, name: str) -> str | None:
        if not _NAME.fullmatch(name) or _RESERVED.fullmatch(name) or self.censor(name) != name:
            return "unfit"
        others = (other.name.casefold() for other in self.records.all(Person) if other.id != person.id)
        return "taken" if name.casefold() in others else None

    def named(self, value: Any) -> Any:
        """Return a copy of some JSON with a name for each `mention`."""
        names: dict[int | None, str] = {None: self.words(Phrase("club.bot"))}

        def within(part: Any) -> Any:
            if isinstance(part, dict) and part.keys() == {"person"}:
                if (number := part["person"]) not in names:
                    person = self.records.get(Person, number)
                    names[number] = person.called if person else self.words(Phrase("club.erased"))
                return names[number]
            if isinstance(part, dict):
                return {key: within(inner) for key, inner in part.items()}
            return [within(inner) for inner in part] if isinstance(part, list) else part

        return within(value)

    def name_of(self, person: int | None) -> str:
        return str(self.named(mention(person)))

    def words(self, phrase: Phrase) -> str:
        """Word a phrase as one line."""
        return " ".join(self.context.templates.say(phrase, [self.zone]).split())

    def say(self, phrase: Phrase, address: str, zone: ZoneInfo | None = None) -> Text:
        return self.context.templates.say(phrase, self.context.zones(address, zone or self.zone))

    def render(self, name: str, /, **values: Any) -> Text:
        return self.context.templates.text(f"club/{name}.txt", address=self.context.server.address, **values)

    def subject(self, topic: str) -> str:
        return f"{self.context.server.code}:{TAG} - {topic}"

    def envelope(self, address: str, rank: Rank, *, keyed: bool = True, **about: Any) -> Envelope:
        person = self.find(address)
        day = self.now.toordinal() if person and keyed and not self.state.trusts_sender else None
        about |= {TAG: person.id if person else 0, "key_day": day}
        return Envelope(
            person.address if person else address, rank, None, self.reply_address(address, day), about=about
        )

    def reply_address(self, address: str, key_day: int | None) -> str:
        server, person = self.context.server, self.find(address) if key_day else None
        key = keys.key(person, key_day) if person and key_day else ""
        return server.judge.tagged(TAG, key) if server.plus_addressing else ""

    def body(self, parts: Sequence[str]) -> Text:
        return self.context.templates.text(
            "notice.txt", judge=self.context.server.code, game=None, parts=parts
        )

    def tell(
        self,
        address: str,
        phrase: Phrase,
        *parts: Phrase | str,
        zone: ZoneInfo | None = None,
        rank: Rank = Rank.NOTICE,
        **about: Any,
    ) -> None:
        """Mail a phrase whose first paragraph is the subject."""
        envelope = self.envelope(address, rank, **about)
        topic, text = self.context.templates.notice(phrase, self.context.zones(address, zone or self.zone))
        # Some mail systems replace our Message-ID, so a mail that is meant to be answered is marked here too.
        if about:
            topic += f" [ref {envelope.ref}]"
        worded = [self.say(part, address, zone) if isinstance(part, Phrase) else part for part in parts]
        self.context.post(envelope, Mail(self.subject(topic), self.body([text, *worded])))
