"""Words and addresses one game's mail, and queues it."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any
from zoneinfo import ZoneInfo

from pbmserver import rulesets
from pbmserver.core.context import Context
from pbmserver.core.game.record import Game, Member
from pbmserver.core.identity import keys
from pbmserver.core.notify.envelope import Envelope, Rank
from pbmserver.core.notify.markup import Text
from pbmserver.core.notify.templates import Phrase
from pbmserver.mail.outgoing.compose import Mail
from pbmserver.store.games import LogEntry

_MADE_OF = {"results": ("events", "position"), "start": ("position",)}
"""The reports for which a ruleset needs no template of its own."""


def _only_observes(member: Member) -> bool:
    return member.observer and not member.order_seats and not member.gm


class Mailer:
    def __init__(self, context: Context, game: Game) -> None:
        self.context = context
        self.game = game
        self._contest = not rulesets.find(game.policy.rules).period

    def zones(self, member: Member) -> list[ZoneInfo]:
        return self.context.zones(member.address, self.game.policy.zone)

    def render(self, name: str, /, **values: Any) -> Text:
        game = self.game
        common = {"judge": self.context.server.code, "game": game.name, "variant": game.setup.variant}
        return self.context.templates.text(name, **(common | values))

    def report(self, name: str, /, **values: Any) -> Text:
        """Render one of the ruleset's own templates."""
        template = f"{self.game.policy.rules}/{name}.txt"
        if name in _MADE_OF and not self.context.templates.has(template):
            parts = [self.report(part, **values) for part in _MADE_OF[name]]
            return self.render(
                "report.txt", parts=parts, played=values.get("played"), ending=values.get("ending")
            )
        return self.render(template, **values)

    def say(self, phrase: Phrase, member: Member) -> str:
        return self.context.templates.say(phrase, self.zones(member), contest=self._contest)

    def subject(self, topic: str) -> str:
        return f"{self.context.server.code}:{self.game.name} - {' '.join(topic.split())}"

    def envelope(self, member: Member, rank: Rank, **about: Any) -> Envelope:
        server, game = self.context.server, self.game
        reply_to = ""
        if server.plus_addressing:
            key = keys.key(member, game.serial) if game.policy.identity == "key" and member.belongs else ""
            reply_to = server.judge.tagged(game.name, key)
        about |= {"game": game.name, "serial": game.serial}
        # Anybody may observe, so observers must not be able to use up the players' mail.
        if _only_observes(member) and not member.standby and "held" not in about:
            rank = max(rank, Rank.PRESS)
        if game.practice:
            rank, about["practice"] = max(rank, Rank.PRESS), True
        deadline = game.open_turn.deadline if game.open_turn and not game.pause else None
        stranger = game.practice == "offered"
        return Envelope(
            member.address, rank, game.name, reply_to, about, deadline=deadline, stranger=stranger
        )

    def notice(self, member: Member, phrase: Phrase, *parts: str) -> Mail:
        """Make a mail whose subject is the phrase's first paragraph. `parts` follow it unwrapped."""
        topic, text = self.context.templates.notice(phrase, self.zones(member), contest=self._contest)
        return self.compose(member, topic, self.render("notice.txt", parts=[text, *parts]))

    def compose(self, member: Member, topic: str, text: str) -> Mail:
        unsubscribe = ""
        if _only_observes(member):
            subject = f"unsubscribe {self.game.name} {keys.leaving_code(member)}"
            unsubscribe = f"mailto:{self.context.server.address}?subject={subject}&body=LEAVE"
        return Mail(self.subject(topic), text, unsubscribe=unsubscribe)

    def tell(self, members: Iterable[Member], phrase: Phrase, *parts: str, rank: Rank = Rank.NOTICE) -> None:
        for member in {member.id: member for member in members}.values():
            envelope = self.envelope(member, rank)
            if phrase.key.startswith("deadlines.") and "phase" in phrase.values:
                envelope = replace(envelope, topic=phrase.key, lapses=True)
            self.context.post(envelope, self.notice(member, phrase, *parts))

    def announce(self, phrase: Phrase, *parts: str, but: Collection[Member | None] = ()) -> None:
        """Tell everybody, and put it in the public history."""
        self.tell([member for member in self.audience if member not in but], phrase, *parts)
        self.publish(phrase, *parts)

    def publish(self, phrase: Phrase, *parts: str, by: str | None = None, serial: int = 0) -> None:
        """Put something in the public history.

        `by` is the signature of a broadcast, and `serial` the phase that it concerns, if not the open one.
        """
        topic, text = self.context.templates.notice(phrase, [self.game.policy.zone], contest=self._contest)
        data = {"topic": topic, "text": "\n\n".join([text, *parts]), "by": by}
        self.context.store.games.log(
            self.game.name, LogEntry(self.context.now, "public", serial or self.game.serial, data)
        )

    @property
    def audience(self) -> list[Member]:
        """Those who get results and announcements."""
        return [m for m in self.game.members if m.order_seats or m.gm or m.observer or m.entrant]
