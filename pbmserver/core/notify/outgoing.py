"""Puts mail in the outbox, within its rate limit and in the format that its reader wants."""

import secrets
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import IntEnum
from typing import Any

from pbmserver.config.schedule import HOUR
from pbmserver.core.notify import markup
from pbmserver.core.notify.templates import Templates
from pbmserver.mail.outgoing.compose import Mail
from pbmserver.store import Store
from pbmserver.store.outbox import Allowance, Queued

MAX_CUT_TEXT = 64_000


class Priority(IntEnum):
    ANSWER = 0
    RESULTS = 1
    NOTICE = 2


@dataclass(frozen=True)
class RateLimit:
    """A limit on mails of one purpose to one address in an hour."""

    purpose: str
    per_hour: int
    postpone_to: datetime | None = None
    """Past the limit, the latest mail still goes out when the hour ends or by this time. None drops it."""


STRANGERS = RateLimit("stranger", 5)
"""For every mail to an address that is not on file."""


@dataclass(frozen=True)
class Envelope:
    recipient: str
    priority: Priority
    game: str | None = None
    reply_to: str = ""
    rate_limit: RateLimit | None = None
    about: dict[str, Any] = field(default_factory=dict)
    """What we need to know if the mail is answered."""
    ref: str = field(default_factory=lambda: secrets.token_hex(6))


class MailQueue:
    def __init__(self, store: Store, templates: Templates, judge: str, now: datetime) -> None:
        self._store = store
        self._templates = templates
        self._judge = judge
        self._now = now

    def post(self, envelope: Envelope, mail: Mail) -> str | None:
        """Queue a mail and return its reference, unless its rate limit drops it."""
        outbox, rate_limit, due = self._store.outbox, envelope.rate_limit, None
        if rate_limit:
            allowance = outbox.allowance(envelope.recipient, rate_limit.purpose)
            if allowance is None or not allowance.since <= self._now < allowance.since + HOUR:
                allowance = Allowance(self._now, 0, allowance.postponed if allowance else None)
            if allowance.postponed:
                outbox.finish(allowance.postponed, "superseded", self._now)
            if allowance.used >= rate_limit.per_hour:
                if rate_limit.postpone_to is None:
                    return None
                due = min(allowance.since + HOUR, rate_limit.postpone_to)
            allowance = Allowance(allowance.since, allowance.used + 1, envelope.ref if due else None)
            outbox.set_allowance(envelope.recipient, rate_limit.purpose, allowance)
        mail = self._formatted(mail, envelope)
        queued = Queued(
            envelope.ref,
            envelope.recipient,
            envelope.game,
            envelope.priority,
            self._now,
            envelope.reply_to,
            vars(mail),
        )
        outbox.add(queued, envelope.about, due)
        return envelope.ref

    def _formatted(self, mail: Mail, envelope: Envelope) -> Mail:
        """Add the HTML part. A reader who wants plain text gets no HTML, and only the pictures asked for."""
        text = mail.text.rstrip("\n") + "\n"
        if self._store.people.preferences(envelope.recipient).get("plain"):
            return replace(mail, text=text, appointment=(), figures=mail.figures if mail.answer else ())
        frame = {"judge": self._judge, "game": envelope.game, "subject": mail.subject}
        html = self._templates.render("mail.html", body=mail.text, figures=(), cut=False, **frame)
        length, cut = MAX_CUT_TEXT, False
        while not markup.fits(html) and length:
            opening = text.partition("\n")[2][:length].rpartition("\n")[0] or text[:length]
            html = self._templates.render("mail.html", body=opening, figures=mail.figures, cut=True, **frame)
            length, cut = length // 2, True
        return replace(mail, text=text, html=html, text_attached=cut)
