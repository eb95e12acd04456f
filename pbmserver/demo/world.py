"""A real server, and a relay that stands in for the rest of the world's mail."""

import asyncio
import email
import email.policy
import errno
import shutil
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from email.message import EmailMessage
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


class _Relay:
    def __init__(self, maildir: Path) -> None:
        self._maildir = MaildirTransport(maildir)
        self.unread: dict[str, list[EmailMessage]] = {}
        self.count = 0

    def accepts(self, address: str) -> bool:
        return True

    async def store(self, mail_from: str, recipients: Sequence[str], raw: bytes) -> None:
        await self._maildir.send(mail_from, recipients[0], raw)
        message = email.message_from_bytes(raw, policy=email.policy.default)
        self.unread.setdefault(recipients[0], []).append(message)
        self.count += 1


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

    async def mail_to(self, address: str, wanted: Callable[[EmailMessage], bool]) -> EmailMessage:
        """Wait for the first such mail that this reader has not yet opened."""
        unread = self._relay.unread.setdefault(address, [])
        await self.until(lambda: any(map(wanted, unread)))
        return unread.pop(next(n for n, message in enumerate(unread) if wanted(message)))

    async def write(
        self, sender: str, text: str, answering: EmailMessage | None = None, to: str = JUDGE
    ) -> EmailMessage:
        """Send a letter, as a player would, and wait for the judge's answer."""
        letter = EmailMessage()
        letter["From"] = sender
        letter["To"] = answering["Reply-To"] if answering else to
        letter["Subject"] = "My letter"
        self.letters += 1
        # A random ID may look like a key, which the judge would not quote in its answer.
        letter["Message-ID"] = number = f"<letter{self.letters}@{DOMAIN}>"
        if answering:
            letter["In-Reply-To"] = answering["Message-ID"]
        letter.set_content(text)
        port = self._server.ports["smtp"]
        await aiosmtplib.send(letter, hostname="127.0.0.1", port=port, local_hostname=DOMAIN)
        return await self.mail_to(sender, lambda mail: str(mail.get("In-Reply-To", "")).strip() == number)

    def publish(self) -> Path:
        """Write the web archive, and return its front page."""
        folder = self._path.with_name("site")
        site.publish(configs.load(self._path), folder, self.clock)
        return folder / "index.html"


def address_of(name: str) -> str:
    return f"{''.join(c for c in name.lower() if c.isascii() and c.isalnum())}@{DOMAIN}"


def text_of(message: EmailMessage) -> str:
    body = message.get_body(("plain",))
    return str(body.get_content()).replace("\r\n", "\n") if isinstance(body, EmailMessage) else ""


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
