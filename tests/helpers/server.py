"""A server for tests to write to: a real config, SQLite file and Maildir, and a clock that they set."""

import email
import email.policy
import itertools
from datetime import datetime, timedelta
from email.message import EmailMessage

from click.testing import CliRunner

from pbmserver import config
from pbmserver.cli import main
from pbmserver.clock import SetClock
from pbmserver.config import times
from pbmserver.core import console
from pbmserver.core.game.session import GameSession
from pbmserver.core.worker import Worker
from pbmserver.service import server
from pbmserver.store import Store

JUDGE = "judge@judge.example.net"
GM = "gm@example.org"
POWERS = ("Austria", "England", "France", "Germany", "Italy", "Russia", "Turkey")
_numbers = itertools.count(1)


def address(who):
    """Anybody's address: "France" is france@example.org."""
    return who if "@" in who else f"{who.lower()}@example.org"


def game_table(name="heron", settings="", players=POWERS, deadline="2031-03-07T18:00:00"):
    lines = [
        f"[games.{name}]",
        f'gm = "{GM}"' * ("gm =" not in settings),
        'timezone = "Europe/London"',
        settings,
    ]
    lines += [f"first_deadline = {deadline}"] * bool(deadline)
    seats = players if isinstance(players, dict) else {power: address(power) for power in players}
    return "\n".join(
        [*lines, f"[games.{name}.players]", *(f'{k.lower()} = "{v}"' for k, v in seats.items()), ""]
    )


class Mail:
    """A mail from the judge, as its reader sees it."""

    def __init__(self, raw):
        self.raw = raw
        self.message = message = email.message_from_bytes(raw, policy=email.policy.default)
        self.to, self.subject, self.id = (
            str(message["To"]),
            str(message["Subject"]),
            str(message["Message-ID"]),
        )
        self.reply_to = str(message["Reply-To"] or JUDGE)
        self.text = message.get_body(("plain",)).get_content().replace("\r\n", "\n")
        self.words = " ".join(self.text.split())

    def __contains__(self, words):
        return " ".join(words.split()) in self.words

    def __repr__(self):
        return f"<To {self.to}: {self.subject}\n{self.text}>"


def letter(sender, text, to=JUDGE, subject="Orders", answering=None, **headers):
    message = EmailMessage(email.policy.default.clone(max_line_length=998))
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
    def __init__(self, folder):
        self.folder = folder
        self.path = folder / "pbm.toml"
        self.database = folder / "pbm.db"
        self.clock = SetClock(datetime.fromisoformat("2031-02-28 12:00Z"))
        self.dns = {}
        self.mails = []
        self._seen = set()

    def configure(self, *tables, server=""):
        self.path.write_text("\n".join([f'[server]\naddress = "{JUDGE}"', server, *tables]))

    def start(self, settings="", server="", **table):
        self.configure(game_table(settings=settings, **table), server=server)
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
        server.tick(config.load(self.path), self.clock, lambda name: self.dns.get(name.rstrip(".")))
        return self.collect()

    def collect(self):
        paths = set((self.folder / "outbox" / "new").glob("*")) - self._seen
        self._seen |= paths
        in_order = sorted(paths, key=lambda path: int(path.name.split("Q")[1].split(".")[0]))
        new = [Mail(path.read_bytes()) for path in in_order]
        self.mails += new
        return new

    def deliver(self, raw, to="", at=None):
        with Store(self.database) as store:
            store.inbox.add(datetime.fromisoformat(at) if at else self.clock(), "pipe", None, to, raw)

    def send(self, raw, to=""):
        """Deliver a letter a minute from now, and return all the mails that follow."""
        self.clock.now += timedelta(minutes=1)
        self.deliver(raw, to)
        return self.tick()

    def answer(self, who, text, mail=None, **headers):
        """Return the bytes of a reply to `mail`, or to the latest mail that is neither press nor a query."""
        mail = mail or [m for m in self.mails_to(who) if "[" not in m.subject and "+" in m.reply_to][-1]
        subject = headers.pop("subject", mail.subject if mail.subject[:3] == "Re:" else f"Re: {mail.subject}")
        return letter(who, text, mail.reply_to, subject, mail, **headers)

    def reply(self, who, text, mail=None, **headers):
        """Just reply, as a player does, and return the judge's answer."""
        return self._answer_among(self.send(self.answer(who, text, mail, **headers)), who)

    def write(self, who, text, to=JUDGE, **headers):
        """Write afresh, and return the judge's answer."""
        return self._answer_among(self.send(letter(who, text, to, **headers)), who)

    @staticmethod
    def _answer_among(mails, who):
        return next((m for m in mails if m.to == address(who) and m.message["In-Reply-To"]), None)

    def mails_to(self, who, subject=""):
        return [mail for mail in self.mails if mail.to == address(who) and subject in mail.subject]

    def last(self, who, subject=""):
        return self.mails_to(who, subject)[-1]

    def results(self, who=GM):
        """The phases whose results somebody has been sent."""
        subjects = [mail.subject for mail in self.mails_to(who) if not mail.subject.startswith("Re:")]
        return [subject.split()[-2] for subject in subjects if subject.endswith(" Results")]

    def show(self, game="heron"):
        with Store(self.database) as store:
            worker = Worker(store, config.load(self.path, games=False), self.clock)
            return console.show(GameSession.load(worker.context(), game))

    def orders(self, power, game="heron"):
        return sorted(self.show(game)["orders"].get(power.upper(), []))

    @property
    def deadline(self):
        return datetime.fromisoformat(self.show()["deadline"])

    def play(self, but=(), **orders):
        """Have each power order, holding unless told otherwise, and run the deadline."""
        position = self.show()
        for power in POWERS:
            holds = position["phase"][-1] == "M" and power.upper() in position["units"] and power not in but
            if text := orders.get(power, "All units hold" * holds):
                self.reply(power, text)
        return self.tick(self.deadline)

    def cli(self, command, *arguments, input=None):
        arguments = [command, "--config", str(self.path), *arguments]
        return CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)
