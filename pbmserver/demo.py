"""A real server, a relay that catches its mail, and bots who answer that mail, all on loopback."""

import asyncio
import email
import email.policy
import errno
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import make_msgid
from pathlib import Path

import aiosmtplib

from pbmserver import config as configs
from pbmserver import rulesets, site
from pbmserver.clock import SetClock
from pbmserver.core.office import Office
from pbmserver.core.table import Table
from pbmserver.core.wording import Wording
from pbmserver.dice import seeded
from pbmserver.mail import smtp
from pbmserver.mail.roads import MaildirRoad
from pbmserver.server import Server
from pbmserver.store import Store

GAME = "heron"
GM = "gm@players.example"
MARK = "# Written by `pbmserver demo`, which replaces this game each time it runs here."
SEED = "judge"
PATIENCE_SECONDS = 30
START = datetime(2031, 2, 28, 18, tzinfo=UTC)


@dataclass(frozen=True)
class Progress:
    """One phase, once it has been played."""

    number: int
    phase: str
    deadline: datetime
    standings: Mapping[str, int]
    letter: str
    receipt: str
    results: str


class _Relay:
    """Stands in for the rest of the world's mail servers."""

    def __init__(self, maildir: Path) -> None:
        self._maildir = MaildirRoad(maildir)
        self._boxes: dict[str, asyncio.Queue[bytes]] = {}
        self.count = 0

    def accepts(self, address: str) -> bool:
        return True

    async def store(self, mail_from: str, recipients: Sequence[str], raw: bytes) -> None:
        await self._maildir.send(mail_from, recipients[0], raw)
        self._boxes.setdefault(recipients[0], asyncio.Queue()).put_nowait(raw)
        self.count += 1

    async def next_mail(self, address: str, wanted: Callable[[EmailMessage], bool]) -> EmailMessage:
        async with asyncio.timeout(PATIENCE_SECONDS):
            while True:
                raw = await self._boxes.setdefault(address, asyncio.Queue()).get()
                message = email.message_from_bytes(raw, policy=email.policy.default)
                if wanted(message):
                    return message


class Demo:
    def __init__(self, rules: str, folder: Path, years: int) -> None:
        self._rules = rules
        self._years = years
        self._path = folder / "demo.toml"
        self._relay = _Relay(folder / "outbox")
        self._clock = SetClock(START)
        self._players = {
            seat.name: _address(seat.name) for seat in rulesets.find(rules).configure({}, str).seats
        }
        self.letters = 0
        self.last_mail = ""
        _clear(folder)

    @property
    def mails(self) -> int:
        return self._relay.count

    async def play(self, show: Callable[[Progress], None]) -> None:
        relay = await smtp.listen("127.0.0.1", 0, self._relay, hostname="players.example")
        try:
            self._path.write_text(self._config(relay.port), "utf-8")
            server = Server(configs.load(self._path), self._clock)
            async with server.running():
                with Store(server.config.server.database) as store:
                    await self._play(server, Office(store, server.config.server, Wording(None), START), show)
        finally:
            await relay.close()

    def publish(self) -> Path:
        """Write the web archive, and return its front page."""
        folder = self._path.with_name("site")
        site.publish(configs.load(self._path), folder, self._clock)
        return folder / "index.html"

    def _config(self, relay_port: int) -> str:
        rules = rulesets.find(self._rules)
        setup = rules.configure({}, str)
        opening = rules.phase(rules.start(setup.options, list(self._players), seeded(SEED, "")).state)
        last_year = getattr(opening, "year", 0) + self._years - 1
        values = {"mark": MARK, "relay_port": relay_port, "game": GAME, "gm": GM, "last_year": last_year}
        return Wording(None).render("demo.toml", rules=self._rules, players=self._players, **values)

    async def _play(self, server: Server, office: Office, show: Callable[[Progress], None]) -> None:
        everybody = {**self._players, "": GM}
        latest = {
            seat: await self._relay.next_mail(address, lambda _: True) for seat, address in everybody.items()
        }
        while (table := Table.load(office, GAME)) and (turn := table.game.open_turn):
            self._clock.now += timedelta(hours=1)
            exchanges = {
                seat: await self._order(server, table, seat, latest[seat]) for seat in turn.phase.waiting
            }
            self._clock.now = turn.deadline
            server.wake()
            for seat, address in everybody.items():
                latest[seat] = await self._relay.next_mail(address, _is_results)
            after = Table.load(office, GAME) or table
            seat = next(iter(exchanges))
            standings = after.rules.standings(after.state())
            show(
                Progress(
                    turn.number,
                    turn.phase.code,
                    turn.deadline,
                    standings,
                    *exchanges[seat],
                    _text(latest[seat]),
                )
            )
        self.last_mail = _text(latest[""])

    async def _order(
        self, server: Server, table: Table, seat: str, answering: EmailMessage
    ) -> tuple[str, str]:
        """Reply to the judge's latest mail, as a player would, and wait for the receipt."""
        orders = table.rules.bot(table.view(seat), seeded(SEED, f"{seat} {table.turn.number}"))
        letter = EmailMessage()
        letter["From"] = self._players[seat]
        letter["To"] = answering["Reply-To"]
        letter["Subject"] = "My orders"
        letter["Message-ID"] = make_msgid(domain="players.example")
        letter["In-Reply-To"] = answering["Message-ID"]
        letter.set_content(orders)
        await aiosmtplib.send(
            letter, hostname="127.0.0.1", port=server.ports["smtp"], local_hostname="players.example"
        )
        self.letters += 1
        receipt = await self._relay.next_mail(
            self._players[seat], lambda mail: mail["In-Reply-To"] is not None
        )
        return orders, _text(receipt)


def _address(seat: str) -> str:
    return f"{seat.lower().replace(' ', '')}@players.example"


def _is_results(message: EmailMessage) -> bool:
    return str(message["Subject"]).endswith(" Results")


def _text(message: EmailMessage) -> str:
    body = message.get_body(("plain",))
    return str(body.get_content()).replace("\r\n", "\n") if isinstance(body, EmailMessage) else ""


def _clear(folder: Path) -> None:
    """Remove an earlier demo's files, and nobody else's."""
    folder.mkdir(parents=True, exist_ok=True)
    config, outbox = folder / "demo.toml", folder / "outbox"
    leftovers = [path for path in (config, *folder.glob("demo.db*")) if path.exists()]
    ours = config.exists() and config.read_bytes().startswith(MARK.encode())
    if not ours and (leftovers or any(path.is_file() for path in outbox.rglob("*"))):
        raise FileExistsError(errno.EEXIST, "it holds mail or files that no demo wrote", str(folder))
    shutil.rmtree(outbox, ignore_errors=True)
    for path in leftovers:
        path.unlink()
