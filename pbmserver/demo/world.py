"""The demo's server, and a relay on loopback that receives all its mail."""

import asyncio
import email
import email.policy
import errno
import shutil
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from email.message import EmailMessage
from email.mime.text import MIMEText
from functools import cached_property
from pathlib import Path
from typing import Any

import aiosmtplib
import tomli_w

from pbmserver import config as configs
from pbmserver import site
from pbmserver.clock import SetClock
from pbmserver.core.context import Context
from pbmserver.core.notify.templates import Templates
from pbmserver.mail.incoming import smtp
from pbmserver.mail.outgoing.transports import MaildirTransport
from pbmserver.service.server import Server
from pbmserver.store import Store

JUDGE = "judge@judge.example"
DOMAIN = "players.example"
START = datetime(2031, 2, 28, 18, tzinfo=UTC)
_MARK = "# Written by `pbmserver demo`, which replaces this game each time it runs here."
_TIMEOUT_SECONDS = 60
_POLL_SECONDS = 0.005


class ReceivedMail:
    """A mail from the judge. Parsing is slow and most mails are never read, so it is done on demand."""

    def __init__(self, raw: bytes) -> None:
        self._raw = raw
        self._head = email.message_from_bytes(raw[: raw.find(b"\r\n\r\n")])

    def __getitem__(self, name: str) -> str:
        value = str(self._head.get(name, "")).replace("\r\n", "")
        if "=?" in value:
            value = str(email.policy.default.header_fetch_parse(name, value))
        return value.strip()

    @cached_property
    def text(self) -> str:
        body = email.message_from_bytes(self._raw, policy=email.policy.default).get_body(("plain",))
        return str(body.get_content()).replace("\r\n", "\n") if isinstance(body, EmailMessage) else ""


class _Relay:
    def __init__(self, maildir: Path) -> None:
        self._maildir = MaildirTransport(maildir)
        self.unread: dict[str, list[ReceivedMail]] = {}
        self.count = 0
        self.mail_arrived = asyncio.Event()

    def accepts(self, address: str) -> bool:
        return True

    async def store(self, mail_from: str, recipients: Sequence[str], raw: bytes) -> None:
        await self._maildir.send(mail_from, recipients[0], raw)
        self.unread.setdefault(recipients[0], []).append(ReceivedMail(raw))
        self.count += 1
        self.mail_arrived.set()


class DemoServer:
    context: Context
    _server: Server

    def __init__(self, folder: Path) -> None:
        self._path = folder / "demo.toml"
        _clear(folder)
        self._relay = _Relay(folder / "outbox")
        self.clock = SetClock(START)
        self.letters = 0

    @property
    def mails(self) -> int:
        return self._relay.count

    @asynccontextmanager
    async def running(self, tables: Mapping[str, Any]) -> AsyncIterator[None]:
        """Serve a config made of these tables, and of those that connect it to our relay."""
        relay = await smtp.listen("127.0.0.1", 0, self._relay, hostname=DOMAIN)
        wiring = {
            "server": {"address": JUDGE, "database": "demo.db", "code": "DEMO"},
            "receive": {"smtp": "127.0.0.1:0"},
            "send": {"smtp": f"127.0.0.1:{relay.port}"},
        }
        try:
            self._path.write_text(f"{_MARK}\n\n{tomli_w.dumps({**wiring, **tables})}", "utf-8")
            self._server = Server(configs.load(self._path), self.clock)
            settings = self._server.config.server
            async with self._server.running():
                with Store(settings.database) as store:
                    self.context = Context(store, settings, Templates(None), START)
                    yield
                    await self.until(lambda: not store.backlog.unsent())
        finally:
            await relay.close()

    def skip_to(self, moment: datetime) -> None:
        self.clock.now = max(self.clock.now, moment)
        self._server.wake()

    async def until(self, done: Callable[[], object]) -> None:
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            while not done():
                await asyncio.sleep(_POLL_SECONDS)

    async def mail_to(self, address: str, wanted: Callable[[ReceivedMail], bool]) -> ReceivedMail:
        """Wait for the first such mail that this reader has not yet opened."""
        unread = self._relay.unread.setdefault(address, [])
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            while not any(map(wanted, unread)):
                self._relay.mail_arrived.clear()
                await self._relay.mail_arrived.wait()
        return unread.pop(next(n for n, message in enumerate(unread) if wanted(message)))

    async def write(
        self, sender: str, text: str, answering: ReceivedMail | None = None, to: str = JUDGE
    ) -> ReceivedMail:
        """Send a letter, as a player would, and wait for the judge's answer."""
        self.letters += 1
        # A random ID may look like a key, which the judge would not quote in its answer.
        message_id = f"<letter{self.letters}@{DOMAIN}>"
        to = answering["Reply-To"] if answering else to
        letter = MIMEText(text if text.endswith("\n") else text + "\n")
        letter["From"] = sender
        letter["To"] = to
        letter["Subject"] = "My letter"
        letter["Message-ID"] = message_id
        if answering:
            letter["In-Reply-To"] = answering["Message-ID"]
        await aiosmtplib.send(
            letter.as_bytes(),
            sender=sender,
            recipients=[to],
            hostname="127.0.0.1",
            port=self._server.ports["smtp"],
            local_hostname=DOMAIN,
        )
        return await self.mail_to(sender, lambda mail: mail["In-Reply-To"] == message_id)

    def publish(self) -> Path:
        """Write the web archive, and return its front page."""
        folder = self._path.with_name("site")
        site.publish(configs.load(self._path), folder, self.clock)
        return folder / "index.html"


def address_of(name: str) -> str:
    return f"{''.join(c for c in name.lower() if c.isascii() and c.isalnum())}@{DOMAIN}"


def _clear(folder: Path) -> None:
    """Remove an earlier demo's files, and nobody else's."""
    folder.mkdir(parents=True, exist_ok=True)
    config, outbox = folder / "demo.toml", folder / "outbox"
    leftovers = [path for path in (config, *folder.glob("demo.db*")) if path.exists()]
    ours = config.exists() and config.read_bytes().startswith(_MARK.encode())
    if not ours and (leftovers or any(path.is_file() for path in outbox.rglob("*"))):
        raise FileExistsError(errno.EEXIST, "it holds mail or files that no demo wrote", str(folder))
    shutil.rmtree(outbox, ignore_errors=True)
    for path in leftovers:
        path.unlink()
