"""Empties the outbox. A mail is marked as sent only afterwards, so each goes at least once."""

import logging
from datetime import timedelta

from pbmserver.clock import Clock
from pbmserver.config import Config, endpoint, is_loopback
from pbmserver.mail.compose import Addressing, Mail, compose
from pbmserver.mail.roads import Declined, MaildirRoad, Road, SmtpRoad
from pbmserver.store import Store
from pbmserver.store.outbox import Queued

log = logging.getLogger(__name__)

MAILS_A_COMMIT = 16
FIRST_RETRY = timedelta(minutes=1)
LONGEST_RETRY = timedelta(hours=2)
GIVE_UP = timedelta(days=5)  # RFC 5321 4.5.4.1
LEAST_TRIES = 8


def road_for(config: Config) -> Road:
    if config.send.maildir:
        return MaildirRoad(config.send.maildir)
    host, port = endpoint(config.send.smtp or "")
    return SmtpRoad(host, port, hostname=config.server.judge.domain, tls=not is_loopback(host))


class Courier:
    def __init__(self, store: Store, config: Config, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self._server = config.server
        self._road = road_for(config)

    async def send_some(self) -> int:
        """Try the most urgent mails, and return how many there were. Raises `RoadClosed`."""
        outcomes: list[tuple[Queued, Declined | None]] = []
        try:
            for mail in self._store.outbox.due(self._clock(), MAILS_A_COMMIT):
                outcomes.append((mail, await self._send(mail)))
        finally:
            if outcomes:
                with self._store.transaction():
                    for mail, refusal in outcomes:
                        self._record(mail, refusal)
        return len(outcomes)

    async def send_all(self) -> None:
        try:
            while await self.send_some():
                pass
        finally:
            await self.rest()

    async def rest(self) -> None:
        await self._road.rest()

    async def _send(self, mail: Queued) -> Declined | None:
        server = self._server
        to = Addressing(
            f"{server.code} judge", server.address, mail.recipient, mail.reply_to, mail.ref, mail.queued
        )
        try:
            message = compose(Mail(**mail.data), to)
        except Exception as error:
            log.exception("Mail %s could not be composed", mail.ref)
            return Declined(f"it could not be composed ({type(error).__name__})", for_good=False)
        try:
            await self._road.send(server.address, mail.recipient, message)
        except Declined as refusal:
            return refusal
        return None

    def _record(self, mail: Queued, refusal: Declined | None) -> None:
        outbox, now = self._store.outbox, self._clock()
        if refusal is None:
            outbox.finish(mail.ref, "sent", now)
        elif refusal.for_good or (now - mail.queued > GIVE_UP and mail.tries >= LEAST_TRIES):
            log.error("Mail to %s failed for good: %s", mail.recipient, refusal)
            outbox.finish(mail.ref, "failed", now, str(refusal))
        else:
            log.warning("Mail to %s will be tried again: %s", mail.recipient, refusal)
            outbox.defer(
                mail.ref, now + min(FIRST_RETRY * 2 ** min(mail.tries, 20), LONGEST_RETRY), str(refusal)
            )
