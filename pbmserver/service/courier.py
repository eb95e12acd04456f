"""Empties the outbox. A mail is marked as sent only afterwards, so each goes at least once."""

import asyncio
import logging
import time
from datetime import timedelta

from pbmserver.clock import Clock
from pbmserver.config import Config
from pbmserver.core.notify.outgoing import Priority
from pbmserver.mail.auth.access import AccessError
from pbmserver.mail.auth.signing import Signer
from pbmserver.mail.outgoing import quota
from pbmserver.mail.outgoing.compose import Addressing, Mail, compose
from pbmserver.mail.outgoing.refusals import Blame
from pbmserver.mail.outgoing.transports import (
    Declined,
    MaildirTransport,
    SmtpTransport,
    Transport,
    TransportDown,
)
from pbmserver.service.renderer import Renderer
from pbmserver.store import Store
from pbmserver.store.outbox import LONGEST_WAIT, Queued

log = logging.getLogger(__name__)

MAILS_A_COMMIT = 16
CONNECTIONS = 3  # Microsoft 365 allows no more.
SLOW_SECONDS = 1.0
"""A mail that takes longer is left to finish, and the next one gets a connection of its own."""
FIRST_RETRY = timedelta(minutes=1)
LONGEST_PAUSE = timedelta(minutes=30)
GIVE_UP = timedelta(days=5)  # RFC 5321 4.5.4.1
LEAST_TRIES = 8
REFUSALS_TO_CLOSE = 3

Outcome = Declined | TransportDown | None


def transport_for(config: Config) -> Transport:
    if config.send.maildir:
        return MaildirTransport(config.send.maildir)
    return SmtpTransport(config.send.remote, hostname=config.server.judge.domain)


def signer_for(config: Config) -> Signer | None:
    """Raises `AccessError`."""
    send = config.send
    return Signer(send.dkim_key, send.dkim_selector, config.server.judge.domain) if send.dkim_key else None


class Courier:
    def __init__(self, store: Store, config: Config, clock: Clock, *, draw_apart: bool = False) -> None:
        self._store = store
        self._renderer = Renderer(apart=draw_apart)
        self._clock = clock
        self._config = config
        self._limits = [quota.limit(text) for text in config.send.quota]
        self._signer: Signer | None = None
        self._free = [transport_for(config) for _ in range(CONNECTIONS)]
        self._on_the_way: dict[asyncio.Task[None], Queued] = {}
        self._outcomes: list[tuple[Queued, Outcome]] = []
        self._our_refusals = 0
        self._short = False

    async def send_some(self) -> bool:
        """Try the most urgent mails, and say whether there were any. Raises `TransportDown`."""
        self._settle()  # Nothing more goes out until what has gone can be recorded.
        mails, began = self._next(), time.monotonic()
        self._renderer.begin(figure for mail in mails for figure in mail.data.get("figures", ()))
        for mail in mails:
            if not self._free:
                break
            self._charge(1)
            task = asyncio.create_task(self._carry(mail, self._free.pop()))
            self._on_the_way[task] = mail
            task.add_done_callback(self._on_the_way.pop)
            await asyncio.wait([task], timeout=SLOW_SECONDS)
            # After a refusal or a wait, the rest may no longer be the right ones to send.
            if not task.done() or self._outcomes[-1][1] or time.monotonic() - began > SLOW_SECONDS:
                break
        if not mails and self._on_the_way:
            await asyncio.wait(self._on_the_way, timeout=0.1, return_when=asyncio.FIRST_COMPLETED)
        busy = bool(mails or self._on_the_way or self._outcomes)
        self._settle()
        return busy

    async def send_all(self) -> None:
        try:
            while await self.send_some():
                pass
        finally:
            await self.finish(None)

    async def finish(self, patience: float | None) -> None:
        """Let the mails on their way arrive. Any that take longer stay in the outbox."""
        if self._on_the_way:
            _, late = await asyncio.wait(self._on_the_way, timeout=patience)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)
        self._renderer.close()
        await self.rest()
        self._settle()

    async def rest(self) -> None:
        for transport in list(self._free):
            await transport.rest()

    def _next(self) -> list[Queued]:
        if not self._free:
            return []
        # One mail at a time to an address keeps its order, and a slow one to a single connection.
        passed_over = {mail.recipient for mail in self._on_the_way.values()}
        while mails := self._within_quota(passed_over):
            # The last connection is not for those who have been slow or refused before.
            doubtful = {mail.recipient for mail in mails if mail.tries and len(self._free) == 1}
            if not doubtful:
                break
            passed_over |= doubtful
        return mails

    def _within_quota(self, but: set[str]) -> list[Queued]:
        outbox, now = self._store.outbox, self._clock()
        if not self._limits:
            return outbox.due(now, MAILS_A_COMMIT, but=but)
        ledger = self._ledger()
        for_any, for_results = (quota.room(ledger, self._limits, results=r) for r in (False, True))
        mails = outbox.due(now, min(for_any + 1, 1000), but=but)
        was_short, self._short = self._short, len(mails) > for_any
        if self._short and not was_short:
            log.warning("More mail waits than send.quota allows just now; results go first")
        if self._short:
            mails = outbox.due(now, for_results, priority=Priority.RESULTS, but=but) or mails[:for_any]
        return mails[:MAILS_A_COMMIT]

    def _ledger(self) -> quota.Ledger:
        stored = self._store.meta("quota") or {}
        ledger = quota.current(stored, self._limits, self._clock().timestamp())
        if ledger != stored:
            self._store.set_meta("quota", ledger)
        return ledger

    def _charge(self, mails: int) -> None:
        """Counted before the sending, as a crash must not hide a mail from the quota."""
        if self._limits:
            self._store.set_meta("quota", quota.charged(self._ledger(), self._clock().timestamp(), mails))

    async def _carry(self, mail: Queued, transport: Transport) -> None:
        outcome: Outcome = None
        try:
            await transport.send(self._config.server.address, mail.recipient, await self._message(mail))
        except (Declined, TransportDown) as error:
            outcome = error
        except AccessError as error:  # Unsigned, it might be refused for good.
            outcome = TransportDown(f"send.dkim_key: {error}")
        except Exception as error:
            log.exception("Mail %s could not be prepared", mail.ref)
            outcome = Declined(f"it could not be prepared ({type(error).__name__})", Blame.FOR_NOW)
        finally:
            self._free.append(transport)
        self._outcomes.append((mail, outcome))

    async def _message(self, mail: Queued) -> bytes:
        server = self._config.server
        self._signer = self._signer or signer_for(self._config)
        to = Addressing(
            f"{server.code} judge", server.address, mail.recipient, mail.reply_to, mail.ref, mail.queued
        )
        content = Mail(**mail.data)
        message = compose(content, to, await self._renderer.finished(content.figures))
        return self._signer.sign(message) if self._signer else message

    def _settle(self) -> None:
        """Record what has happened, and raise `TransportDown` if there is no use in going on."""
        if not self._outcomes:
            return
        closed, news = None, []
        with self._store.transaction():
            for mail, outcome in self._outcomes:
                self._record(mail, outcome)
                if isinstance(outcome, TransportDown):
                    closed = outcome
                elif outcome and outcome.blame is Blame.OURS:
                    # One such refusal might be about that address after all; a run of them is not.
                    self._our_refusals += 1
                    if self._our_refusals >= REFUSALS_TO_CLOSE:
                        closed = TransportDown(f"the relay refuses our mail: {outcome}")
                elif outcome:
                    continue
                else:
                    self._our_refusals = 0
                news.append(str(outcome) if outcome else None)
            if news:
                self._report(news[-1])
        self._outcomes = []
        if closed:
            raise closed

    def _report(self, error: str | None) -> None:
        was = self._store.meta("road")
        if was is None or was["error"] != error:
            since = was["since"] if was and was["error"] and error else self._clock().isoformat()
            self._store.set_meta("road", {"error": error, "since": since})

    def _record(self, mail: Queued, outcome: Outcome) -> None:
        outbox, now, why = self._store.outbox, self._clock(), str(outcome)
        if outcome is None:
            outbox.finish(mail.ref, "sent", now)
        elif isinstance(outcome, TransportDown):
            self._charge(-1)
        elif outcome.blame is Blame.OURS:
            log.warning("Mail to %s waits, as the relay refuses us: %s", mail.recipient, why)
            self._charge(-1)
            outbox.put_off(mail.recipient, now + max(FIRST_RETRY, min(now - mail.queued, LONGEST_PAUSE)), why)
        elif outcome.blame is Blame.FOR_GOOD or (now - mail.queued > GIVE_UP and mail.tries >= LEAST_TRIES):
            log.error("Mail to %s failed for good: %s", mail.recipient, why)
            outbox.finish(mail.ref, "failed", now, why)
        else:
            log.warning("Mail to %s will be tried again: %s", mail.recipient, why)
            until = now + min(FIRST_RETRY * 2 ** min(mail.tries, 20), LONGEST_WAIT)
            outbox.defer(mail.ref, until, why)
            if outcome.blame is Blame.SLOW:
                outbox.put_off(mail.recipient, until, why)
