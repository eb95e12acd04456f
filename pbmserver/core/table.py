"""One game, taken out of the store to be worked on."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from pbmserver import rulesets
from pbmserver.core import keys, timetable
from pbmserver.core.game import Game, Member, Turn
from pbmserver.core.markup import Text, figure
from pbmserver.core.office import Envelope, Office, Priority, Ration
from pbmserver.core.wording import Phrase
from pbmserver.dice import Cup, seeded
from pbmserver.mail.compose import Mail
from pbmserver.policy import seat_named
from pbmserver.ruleset import Event, Json, State, View
from pbmserver.store.games import Entry

log = logging.getLogger(__name__)
_MADE_OF = {"results": ("events", "position"), "start": ("position",)}
"""The reports for which a ruleset needs no template of its own."""


class Table:
    def __init__(self, office: Office, game: Game) -> None:
        self.office = office
        self.game = game
        self.rules = rulesets.find(game.policy.rules)
        self.now = office.now
        self._states: dict[int, State] = {}
        self._views: dict[tuple[int, str | None], View] = {}
        self._indexed: dict[str, bool] = {}

    @classmethod
    def load(cls, office: Office, name: str) -> "Table | None":
        record = office.store.games.record(name)
        if record is None:
            return None
        table = cls(office, Game.model_validate_json(record))
        table._indexed = table._index()
        return table

    def save(self) -> None:
        game, games = self.game, self.office.store.games
        game.members = [member for member in game.members if member.belongs]
        step = timetable.next_step(game)
        games.save(game.name, game.status, step and step[0], game.config_digest, game.model_dump_json())
        if (index := self._index()) != self._indexed:
            games.set_members(game.name, index)
            self._indexed = index

    def _index(self) -> dict[str, bool]:
        live = not self.game.ending
        return {m.address: live and (m.gm or m.entrant or bool(m.posts)) for m in self.game.members}

    @property
    def turn(self) -> Turn:
        assert self.game.turn is not None, "the game has not started"
        return self.game.turn

    def state(self, snapshot: int | None = None) -> State:
        snapshot = snapshot or self.game.snapshot
        if snapshot not in self._states:
            self._states[snapshot] = self.office.store.games.snapshot(self.game.name, snapshot)
        return self._states[snapshot]

    def keep(self, state: State) -> None:
        """Make this the game's position, as a new snapshot."""
        self.game.snapshot += 1
        self._states[self.game.snapshot] = state
        self.office.store.games.add_snapshot(self.game.name, self.game.snapshot, state)
        self.game.out = list(self.rules.out(state))

    def view(self, seat: str | None, snapshot: int | None = None) -> View:
        key = (snapshot or self.game.snapshot, seat)
        if key not in self._views:
            self._views[key] = self.rules.view(self.state(snapshot), seat)
        return self._views[key]

    def dice(self, purpose: str) -> Cup:
        return seeded(self.game.seed, purpose)

    def seat(self, word: str) -> str | None:
        return seat_named(word, self.game.setup.seats)

    def log(self, kind: str, /, **data: Any) -> None:
        self.office.store.games.log(self.game.name, Entry(self.now, kind, self.game.serial, data))

    def entries(self, kind: str, serial: int | None = None) -> list[Entry]:
        return self.office.store.games.entries(self.game.name, kind, serial)

    def played(self) -> list[Entry]:
        """Return the phases that stand, first to last. Those rolled back stay in the log, but not here."""
        by_serial = {entry.serial: entry for entry in self.entries("played")}
        line, serial = [], self.game.last_played
        while serial is not None:
            line.append(by_serial[serial])
            serial = line[-1].data["previous"]
        return line[::-1]

    def last_played(self) -> Entry | None:
        serial = self.game.last_played
        return None if serial is None else self.entries("played", serial)[-1]

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.game.policy.zone)

    def zones(self, member: Member) -> list[ZoneInfo]:
        return self.office.zones(member.address, self.game.policy.zone)

    def render(self, name: str, /, **values: Any) -> Text:
        game = self.game
        common = {"judge": self.office.server.code, "game": game.name, "variant": game.setup.variant}
        return self.office.wording.text(name, **(common | values))

    def report(self, name: str, /, **values: Any) -> Text:
        """Render one of the ruleset's own templates."""
        template = f"{self.game.policy.rules}/{name}.txt"
        if name in _MADE_OF and not self.office.wording.has(template):
            parts = [self.report(part, **values) for part in _MADE_OF[name]]
            return self.render(
                "report.txt", parts=parts, played=values.get("played"), ending=values.get("ending")
            )
        return self.render(template, **values)

    def figure(
        self, title: str, seat: str | None = None, events: Sequence[Event] = (), orders: Sequence[str] = ()
    ) -> list[Json]:
        """Describe a picture of the game as it stands. The courier draws it."""
        title = f"{self.game.name.capitalize()}: {title}"
        try:
            picture = self.rules.picture(self.view(seat), title, events, orders)
        except Exception:
            log.exception("%s: its picture failed, so the text goes alone", self.game.name)
            return []
        return figure(self.game.policy.rules, title, picture)

    def say(self, phrase: Phrase, member: Member) -> str:
        return self.office.wording.say(phrase, self.zones(member))

    def subject(self, topic: str) -> str:
        return f"{self.office.server.code}:{self.game.name} - {' '.join(topic.split())}"

    def envelope(self, member: Member, priority: Priority, **about: Any) -> Envelope:
        server, game = self.office.server, self.game
        reply_to = ""
        if server.plus_addressing:
            key = keys.key(member, game.serial) if game.policy.identity == "key" and member.belongs else ""
            reply_to = server.judge.tagged(game.name, key)
        about |= {"game": game.name, "serial": game.serial}
        return Envelope(member.address, priority, game.name, reply_to, about=about)

    def notice(self, member: Member, phrase: Phrase, *parts: str) -> Mail:
        """Make a mail whose subject is the phrase's first paragraph. `parts` follow it unwrapped."""
        topic, text = self.office.wording.notice(phrase, self.zones(member))
        return self.mail(member, topic, self.render("notice.txt", parts=[text, *parts]))

    def mail(self, member: Member, topic: str, text: str) -> Mail:
        unsubscribe = ""
        if member.observer and not member.posts and not member.gm:
            subject = f"unsubscribe {self.game.name} {keys.leaving_code(member)}"
            unsubscribe = f"mailto:{self.office.server.address}?subject={subject}&body=LEAVE"
        return Mail(self.subject(topic), text, unsubscribe=unsubscribe)

    def tell(
        self, members: Iterable[Member], phrase: Phrase, *parts: str, ration: Ration | None = None
    ) -> None:
        for member in {member.id: member for member in members}.values():
            envelope = replace(self.envelope(member, Priority.NOTICE), ration=ration)
            self.office.post(envelope, self.notice(member, phrase, *parts))

    def announce(self, phrase: Phrase, *parts: str, but: Member | None = None) -> None:
        """Tell everybody, and put it in the public history."""
        self.tell([member for member in self.audience if member is not but], phrase, *parts)
        self.publish(phrase, *parts)

    def publish(self, phrase: Phrase, *parts: str, by: str | None = None) -> None:
        """Put something in the public history. `by` is the signature of a broadcast."""
        topic, text = self.office.wording.notice(phrase, [self.game.policy.zone])
        self.log("public", topic=topic, text="\n\n".join([text, *parts]), by=by)

    @property
    def audience(self) -> list[Member]:
        """Those who get results and announcements."""
        return [m for m in self.game.members if m.posts or m.gm or m.observer or m.entrant]
