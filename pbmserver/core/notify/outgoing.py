"""Puts mail in the outbox, as the budget allows and in the format that its reader wants."""

from dataclasses import replace
from datetime import timedelta

from pbmserver.core.notify import markup
from pbmserver.core.notify.budget import Budget
from pbmserver.core.notify.envelope import Envelope, Rank
from pbmserver.core.notify.templates import Phrase, Templates
from pbmserver.mail.outgoing.compose import Mail
from pbmserver.store.outbox import Queued, Terms

MAX_CUT_TEXT = 64_000
MAX_UNPROVEN_TEXT = 40_000
MAX_UNPROVEN_FILE = 200_000
"""As sent, in base64. It is about the size of a map, whose place the file takes."""
DELAYED_AFTER = timedelta(minutes=5)
"""A mail that is still in the outbox after this long has been held up."""


class MailQueue:
    def __init__(self, budget: Budget, templates: Templates) -> None:
        self._budget = budget
        self._store = budget.store
        self._templates = templates
        self._now = budget.now

    def post(self, envelope: Envelope, mail: Mail) -> str | None:
        """Queue a mail and return its reference, unless the budget drops it."""
        allowed = self._budget.allow(envelope, answer=mail.answer)
        if allowed is None:
            return None
        outbox, cause, about = self._store.outbox, self._budget.cause, envelope.about | allowed.about
        if envelope.topic:
            outbox.replace(envelope.recipient, envelope.game, envelope.topic, self._now, DELAYED_AFTER)
        if allowed.rank is Rank.UNPROVEN:
            mail = self._bounded(mail)
        if mail.answer:
            about = about | {"words": cause.words} | ({"empty": True} if envelope.empty else {})
        # What is merged into a digest keeps only its subject, its text and its files.
        is_plain = not (mail.answer or mail.figures or mail.attachments or envelope.is_question)
        merges = envelope.for_digest or (bool(cause.address) and is_plain)
        queued = Queued(
            envelope.ref,
            envelope.recipient,
            envelope.game,
            int(not mail.answer),
            self._now,
            envelope.reply_to,
            vars(mail) | self._formatted(mail, envelope),
        )
        terms = Terms(allowed.rank, allowed.share, envelope.topic, envelope.lapses, merges)
        outbox.add(queued, about, terms, allowed.waits_until)
        return envelope.ref

    def _bounded(self, mail: Mail) -> Mail:
        """The address may be somebody's who never wrote, so a short letter must not bring them a big mail."""
        text = mail.text
        if len(text) > MAX_UNPROVEN_TEXT:
            note = self._templates.say(Phrase("budget.cut"), ())
            text = f"{text[:MAX_UNPROVEN_TEXT].rpartition(chr(10))[0]}\n\n{note}"
        figures = mail.figures[:1] if mail.answer else mail.figures
        files = [
            file for file in mail.attachments if file.get("size", len(file["content"])) <= MAX_UNPROVEN_FILE
        ]
        files = [] if figures else files[:1]
        if left_out := [file["name"] for file in mail.attachments if file not in files]:
            parts = (text, self._templates.say(Phrase("budget.files_left_out", names=left_out), ()))
            text = markup.Text("\n\n".join(parts), lambda: "".join(map(markup.rich, parts)))
        return replace(mail, text=text, figures=figures, attachments=files)

    def _formatted(self, mail: Mail, envelope: Envelope) -> dict[str, object]:
        """Return the fields that the reader's format changes. Plain text has only the pictures asked for."""
        text = mail.text.rstrip("\n") + "\n"
        if self._store.people.preferences(envelope.recipient).get("plain"):
            return {"text": text, "appointment": (), "figures": mail.figures if mail.answer else ()}
        frame = {"judge": self._budget.server.code, "game": envelope.game, "subject": mail.subject}
        html = self._templates.render("mail.html", body=mail.text, figures=(), cut=False, **frame)
        length, cut = MAX_CUT_TEXT, False
        while not markup.fits(html) and length:
            opening = text.partition("\n")[2][:length].rpartition("\n")[0] or text[:length]
            html = self._templates.render("mail.html", body=opening, figures=mail.figures, cut=True, **frame)
            length, cut = length // 2, True
        return {"text": text, "html": html, "text_attached": cut}
