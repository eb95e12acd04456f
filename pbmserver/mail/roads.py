"""Ways to send a message: into a Maildir, or by SMTP."""

import mailbox
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import aiosmtplib

TIMEOUT_SECONDS = 60
IMPLICIT_TLS_PORT = 465


class RoadClosed(Exception):
    """Nothing can be sent just now, whoever it is for."""


class Declined(Exception):
    """This one message was not taken."""

    def __init__(self, reason: str, *, for_good: bool) -> None:
        super().__init__(reason)
        self.for_good = for_good


class Road(Protocol):
    async def send(self, sender: str, recipient: str, message: bytes) -> None:
        """Hand a message over, or raise `RoadClosed` or `Declined`."""

    async def rest(self) -> None:
        """Let go of any connection, as there is nothing more to send."""


class MaildirRoad:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    async def send(self, sender: str, recipient: str, message: bytes) -> None:
        try:
            for part in ("tmp", "new", "cur"):
                (self._folder / part).mkdir(0o700, parents=True, exist_ok=True)
            mailbox.Maildir(self._folder).add(message.replace(b"\r\n", b"\n"))
        except (OSError, mailbox.Error) as error:
            raise RoadClosed(f"cannot write to the Maildir {self._folder}: {error}") from error

    async def rest(self) -> None:
        return


class SmtpRoad:
    def __init__(self, host: str, port: int, *, hostname: str, tls: bool) -> None:
        implicit = tls and port == IMPLICIT_TLS_PORT
        self._where = f"{host}:{port}"
        self._client = aiosmtplib.SMTP(
            hostname=host,
            port=port,
            local_hostname=hostname,
            timeout=TIMEOUT_SECONDS,
            use_tls=implicit,
            start_tls=tls and not implicit,
        )

    async def send(self, sender: str, recipient: str, message: bytes) -> None:
        try:
            if not self._client.is_connected:
                await self._client.connect()
            options = [] if recipient.isascii() else ["SMTPUTF8"]
            await self._client.sendmail(sender, [recipient], message, mail_options=options)
        except aiosmtplib.SMTPRecipientsRefused as error:
            refusal = error.recipients[0]
            raise Declined(f"{refusal.code} {refusal.message}", for_good=refusal.code >= 500) from error
        except aiosmtplib.SMTPDataError as error:
            raise Declined(f"{error.code} {error.message}", for_good=error.code >= 500) from error
        except aiosmtplib.SMTPNotSupported as error:
            raise Declined(str(error), for_good=True) from error
        except (aiosmtplib.SMTPException, OSError) as error:
            self._client.close()
            raise RoadClosed(f"cannot send through {self._where}: {error}") from error

    async def rest(self) -> None:
        if self._client.is_connected:
            with suppress(aiosmtplib.SMTPException, OSError):
                await self._client.quit()
            self._client.close()
