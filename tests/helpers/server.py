"""A server for tests to write to: a real config, SQLite file and Maildir, and a clock that they set."""

import email
import email.policy
import itertools
import os
import re
from contextlib import contextmanager
from datetime import datetime, timedelta
from email.headerregistry import HeaderRegistry
from email.message import EmailMessage
from functools import cached_property, lru_cache

from click.testing import CliRunner

from pbmserver import config
from pbmserver.cli import main
from pbmserver.clock import SetClock
from pbmserver.config import times
from pbmserver.core import console
from pbmserver.core.game.session import GameSession
from pbmserver.core.worker import Worker
from pbmserver.service.tick import tick
from pbmserver.store import Store
from tests.helpers.first_ticks import is_self_contained

JUDGE = "judge@judge.example.net"
GM = "gm@example.org"
POWERS = ("Austria", "England", "France", "Germany", "Italy", "Russia", "Turkey")
_SERVERS_FILES = ("pbm.toml", ".pbm.toml", "pbm.db", "outbox", "www")
_numbers = itertools.count(1)


def address(who):
    """Anybody's address: "France" is france@example.org."""
    return who if "@" in who else f"{who.lower()}@example.org"


def game_table(name="heron", settings="", players=POWERS, deadline="2031-03-07T18:00:00"):
    lines = [
        f"[games.{name}]",
        "" if "gm =" in settings else f'gm = "{GM}"',
        'timezone = "Europe/London"',
        settings,
    ]
    if deadline:
        lines.append(f"first_deadline = {deadline}")
    seats = players if isinstance(players, dict) else {power: address(power) for power in players}
    return "\n".join(
        [*lines, f"[games.{name}.players]", *(f'{k.lower()} = "{v}"' for k, v in seats.items()), ""]
    )


class _CachedHeaders(HeaderRegistry):
    """The email package parses a header anew at every look-up, which costs more than the server's work."""

    __call__ = lru_cache(maxsize=4096)(HeaderRegistry.__call__)


_POLICY = email.policy.default.clone(header_factory=_CachedHeaders())
_LONG_LINES = _POLICY.clone(max_line_length=998)


class Mail:
    """A mail from the judge, as its reader sees it. Each part is parsed only when a test asks for it."""

    def __init__(self, raw):
        self.raw = raw

    @cached_property
    def message(self):
        return email.message_from_bytes(self.raw, policy=_POLICY)

    @cached_property
    def _headers(self):
        head = re.split(rb"\r?\n\r?\n", self.raw, maxsplit=1)[0].decode("latin-1")
        fields = re.findall(r"(?m)^([\w-]+): *([^\r\n]*(?:\r?\n[ \t][^\r\n]*)*)", head)
        return {name.lower(): value for name, value in fields}

    def header(self, name):
        value = self._headers.get(name.lower())
        needs_decoding = value and ("=?" in value or "\n" in value or not value.isascii())
        return str(self.message[name]) if needs_decoding else value

    @cached_property
    def to(self):
        return self.header("To")

    @cached_property
    def subject(self):
        return self.header("Subject")

    @cached_property
    def id(self):
        return self.header("Message-ID")

    @cached_property
    def reply_to(self):
        return self.header("Reply-To") or JUDGE

    @cached_property
    def text(self):
        parts = email.message_from_bytes(self.raw).walk()
        body = next(part for part in parts if part.get_content_type() == "text/plain")
        assert body.get_content_disposition() != "attachment"
        return body.get_payload(decode=True).decode(body.get_content_charset("ascii")).replace("\r\n", "\n")

    @cached_property
    def words(self):
        return " ".join(self.text.split())

    def __contains__(self, words):
        return " ".join(words.split()) in self.words

    def __repr__(self):
        return f"<To {self.to}: {self.subject}\n{self.text}>"


def letter(sender, text, to=JUDGE, subject="Orders", answering=None, **headers):
    message = EmailMessage(_LONG_LINES)
    message["From"] = address(sender)
    message["To"] = to
    message["Subject"] = subject
    message["Message-ID"] = f"<letter{next(_numbers)}@example.org>"
    if answering:
        message["In-Reply-To"] = message["References"] = answering.id
    for name, value in headers.items():
        del message[name.replace("_", "-")]
        message[name.replace("_", "-")] = value
    message.set_content(text)
    return message.as_bytes()


class LocalServer:
    def __init__(self, folder, first_ticks=None):
        """`first_ticks` is a `FirstTicks`, if this server may begin from a copy of an earlier one."""
        self.folder = folder
        self._first_ticks = first_ticks
        self._config = None
        self.path = folder / "pbm.toml"
        self.database = folder / "pbm.db"
        self.clock = SetClock(datetime.fromisoformat("2031-02-28 12:00Z"))
        self.dns = {}
        self.mails = []
        self._seen = set()

    def configure(self, *tables, server=""):
        self.path.write_text("\n".join([f'[server]\naddress = "{JUDGE}"', server, *tables]))

    def start(self, settings="", server="", **game):
        self.configure(game_table(settings=settings, **game), server=server)
        self.tick()
        return self

    def edit(self, old, new):
        assert old in self.path.read_text()
        self.path.write_text(self.path.read_text().replace(old, new))

    def set_clock(self, at):
        """Take an ISO time, or a step such as "+2d"."""
        if isinstance(at, str):
            at = self.clock.now + times.length(at[1:]) if at[0] == "+" else datetime.fromisoformat(at)
        self.clock.now = at or self.clock.now

    def tick(self, at=None):
        """Make a pass, and return the mails that it sent."""
        self.set_clock(at)
        if self._first_ticks and os.listdir(self.folder) == [self.path.name] and not self.dns:
            self._first_ticks.run_or_copy(self.path, self.clock.now, self._tick)
        else:
            self._tick()
        return self.collect()

    def _tick(self):
        tick(self.load_config(), self.clock, lambda name: self.dns.get(name.rstrip(".")))

    def load_config(self, games=True):
        """Load the config, unless it is unchanged and the folder has no file that it could refer to."""
        alone = all(name.startswith(_SERVERS_FILES) for name in os.listdir(self.folder))
        text = self.path.read_bytes()
        if self._config and self._config[0] == text and alone:
            return self._config[1]
        loaded = config.load(self.path, games=games)
        self._config = (text, loaded) if games and alone and is_self_contained(text) else None
        return loaded

    def collect(self):
        """Return the mails that have reached the Maildir since the last call, in the order sent."""
        folder = self.folder / "outbox" / "new"
        names = set(os.listdir(folder) if folder.is_dir() else ()) - self._seen
        self._seen |= names
        in_order = sorted(names, key=lambda name: int(name.split("Q")[1].split(".")[0]))
        new = [Mail((folder / name).read_bytes()) for name in in_order]
        self.mails += new
        return new

    def deliver(self, raw, to="", at=None):
        with Store(self.database) as store:
            store.inbox.add(datetime.fromisoformat(at) if at else self.clock(), "pipe", None, to, raw)

    def send(self, raw, to=""):
        """Deliver a letter a minute from now, and return all the mails that follow."""
        self.clock.now += timedelta(minutes=1)
        # While one connection is open, SQLite need not checkpoint and remake its log between the two.
        with Store(self.database) as store:
            store.inbox.add(self.clock(), "pipe", None, to, raw)
            return self.tick()

    def answer(self, who, text, mail=None, **headers):
        """Return the bytes of a reply to `mail`, or to the latest mail that is neither press nor a query."""
        mail = mail or [m for m in self.mails_to(who) if "[" not in m.subject and "+" in m.reply_to][-1]
        subject = headers.pop("subject", mail.subject if mail.subject[:3] == "Re:" else f"Re: {mail.subject}")
        return letter(who, text, mail.reply_to, subject, mail, **headers)

    def reply(self, who, text, mail=None, **headers):
        """Reply to a mail, as a player does, and return the judge's answer."""
        return self._answer_among(self.send(self.answer(who, text, mail, **headers)), who)

    def write(self, who, text, to=JUDGE, **headers):
        """Send a letter that answers no mail, and return the judge's answer."""
        return self._answer_among(self.send(letter(who, text, to, **headers)), who)

    @staticmethod
    def _answer_among(mails, who):
        return next((m for m in mails if m.to == address(who) and m.header("In-Reply-To")), None)

    def mails_to(self, who, subject=""):
        return [mail for mail in self.mails if mail.to == address(who) and subject in mail.subject]

    def last(self, who, subject=""):
        return self.mails_to(who, subject)[-1]

    def results(self, who=GM):
        """The phases whose results somebody has been sent."""
        subjects = [mail.subject for mail in self.mails_to(who) if not mail.subject.startswith("Re:")]
        return [subject.split()[-2] for subject in subjects if subject.endswith(" Results")]

    def show(self, game="heron"):
        with self.session(game) as session:
            return console.show(session)

    @contextmanager
    def session(self, game):
        with Store(self.database) as store:
            worker = Worker(store, self.load_config(games=False), self.clock)
            yield GameSession.load(worker.context(), game)

    def orders(self, power, game="heron"):
        return sorted(self.show(game)["orders"].get(power.upper(), []))

    @property
    def deadline(self):
        return datetime.fromisoformat(self.show()["deadline"])

    def play(self, but=(), **orders):
        """Have each power order, holding unless told otherwise, and run the deadline."""
        with Store(self.database):  # Kept open for the same reason as in `send`.
            position = self.show()
            moving = position["units"] if position["phase"][-1] == "M" else ()
            for power in POWERS:
                holds = power.upper() in moving and power not in but
                if text := orders.get(power, "All units hold" if holds else ""):
                    self.reply(power, text)
            return self.tick(self.deadline)

    def cli(self, command, *arguments, input=None):
        arguments = [command, "--config", str(self.path), *arguments]
        return CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)
