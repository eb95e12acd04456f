"""The post office: the store, the server's settings and the time, for one piece of work."""

import secrets
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import IntEnum
from typing import Any
from zoneinfo import ZoneInfo

from pbmserver.config import Server
from pbmserver.core import markup
from pbmserver.core.wording import Wording
from pbmserver.mail.compose import Mail
from pbmserver.schedule import HOUR
from pbmserver.store import Store
from pbmserver.store.outbox import Allowance, Queued

MAX_CUT_TEXT = 64_000


class Priority(IntEnum):
    ANSWER = 0
    RESULTS = 1
    NOTICE = 2


@dataclass(frozen=True)
class Ration:
    """A limit on mails of one purpose to one address in an hour."""

    purpose: str
    per_hour: int
    postpone_to: datetime | None = None
    """Past the limit, the latest mail still goes out when the hour ends or by this time. None drops it."""


@dataclass(frozen=True)
class Envelope:
    recipient: str
    priority: Priority
    game: str | None = None
    reply_to: str = ""
    ration: Ration | None = None
    about: dict[str, Any] = field(default_factory=dict)
    """What we need to know if the mail is answered."""
    ref: str = field(default_factory=lambda: secrets.token_hex(6))


@dataclass(frozen=True)
class Office:
    store: Store
    server: Server
    wording: Wording
    now: datetime

    def zones(self, address: str, game_zone: ZoneInfo) -> list[ZoneInfo]:
        own = self.store.people.preferences(address).get("timezone")
        return [game_zone, ZoneInfo(own)] if own else [game_zone]

    def post(self, envelope: Envelope, mail: Mail) -> str | None:
        """Queue a mail and return its reference, unless its ration drops it."""
        outbox, ration, due = self.store.outbox, envelope.ration, None
        if ration:
            allowance = outbox.allowance(envelope.recipient, ration.purpose)
            if allowance is None or not allowance.since <= self.now < allowance.since + HOUR:
                allowance = Allowance(self.now, 0, allowance.postponed if allowance else None)
            if allowance.postponed:
                outbox.finish(allowance.postponed, "superseded", self.now)
            if allowance.used >= ration.per_hour:
                if ration.postpone_to is None:
                    return None
                due = min(allowance.since + HOUR, ration.postpone_to)
            allowance = replace(allowance, used=allowance.used + 1, postponed=envelope.ref if due else None)
            outbox.set_allowance(envelope.recipient, ration.purpose, allowance)
        mail = self._dressed(mail, envelope)
        queued = Queued(
            envelope.ref,
            envelope.recipient,
            envelope.game,
            envelope.priority,
            self.now,
            envelope.reply_to,
            vars(mail),
        )
        outbox.add(queued, envelope.about, due)
        return envelope.ref

    def _dressed(self, mail: Mail, envelope: Envelope) -> Mail:
        """Add the HTML part, or for a reader who wants plain text, take off all that was not asked for."""
        text = mail.text.rstrip("\n") + "\n"
        if self.store.people.preferences(envelope.recipient).get("plain"):
            return replace(mail, text=text, appointment=(), figures=mail.figures if mail.answer else ())
        frame = {"judge": self.server.code, "game": envelope.game, "subject": mail.subject}
        html = self.wording.render("mail.html", body=mail.text, figures=(), cut=False, **frame)
        length, cut = MAX_CUT_TEXT, False
        while not markup.fits(html) and length:
            opening = text.partition("\n")[2][:length].rpartition("\n")[0] or text[:length]
            html = self.wording.render("mail.html", body=opening, figures=mail.figures, cut=True, **frame)
            length, cut = length // 2, True
        return replace(mail, text=text, html=html, text_attached=cut)
