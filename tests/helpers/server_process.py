"""A real server process between real SMTP clients and a real relay, and an audit of what it did."""

import asyncio
import email
import json
import multiprocessing
import re
import smtplib
import sqlite3
import sys
import threading
import time
from collections import Counter, defaultdict
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from aiosmtpd.smtp import SMTP

from pbmserver import config
from pbmserver.service.tick import tick
from tests.helpers.server import GM, JUDGE, POWERS, Mail, address, game_table, letter

TIMEOUT_SECONDS = 60
# Each server is forked from one process that has done the imports, which saves most of a start-up.
_PROCESSES = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
_PROCESSES.set_forkserver_preload(["tests.helpers.faulty_server"])


def _serve(folder, port_pipe):
    from tests.helpers import faulty_server

    faulty_server.serve(folder, port_pipe)


def rows(database, sql, *values):
    with closing(sqlite3.connect(database, timeout=TIMEOUT_SECONDS)) as db:
        return db.execute(sql, values).fetchall()


def until(condition, what="something that never happened"):
    """Wait for another process or thread."""
    give_up = time.monotonic() + TIMEOUT_SECONDS
    while not (found := condition()):
        assert time.monotonic() < give_up, f"waited in vain for {what}"
        time.sleep(0.02)
    return found


def until_mail_is_recorded(database):
    """Call it before the clock is set ahead, or the courier is stopped.

    A mail arrives a moment before the outbox says so. If the clock jumps in between, the mail counts as
    days late, and the judge rightly holds the phase open for its reader.
    """
    until(lambda: not rows(database, "SELECT 1 FROM outbox WHERE status = 'queued'"), "an empty outbox")


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


class Relay:
    """Keeps all that it is sent. It can close, and open again on the same port."""

    def __init__(self):
        self.received, self.refused, self.port = [], {}, 0
        self._sessions = []
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.open()

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def _session(self):
        self._sessions.append(SMTP(self, hostname="relay.example.net", loop=self._loop))
        return self._sessions[-1]

    def open(self):
        self._server = self._run(self._loop.create_server(self._session, "127.0.0.1", self.port))
        self.port = self._server.sockets[0].getsockname()[1]

    def close(self):
        async def hang_up():
            self._server.close()
            for session in self._sessions:
                if session.transport:
                    session.transport.abort()
            await asyncio.sleep(0.01)

        self._run(hang_up())

    def end(self):
        self.close()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def handle_RCPT(self, server, session, envelope, to, options):
        if to not in self.refused:
            envelope.rcpt_tos.append(to)
        return self.refused.get(to, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        head = email.message_from_bytes(envelope.content.partition(b"\r\n\r\n")[0])
        self.received.append((head, envelope.content))
        return "250 OK"

    def to(self, who, subject=""):
        mails = list(self.received)
        return [Mail(raw) for head, raw in mails if head["To"] == address(who) and subject in head["Subject"]]


class ServerProcess:
    def __init__(self, folder):
        self.folder, self.database, self.relay = folder, folder / "pbm.db", Relay()
        self.process = self.port = None
        self.entry = None
        """The function that the next server's process runs, if not the usual one."""
        self.acknowledged = []
        (folder / "log").touch()
        self.faults()
        self.set_clock("2031-02-28 12:00Z")

    def configure(self, games=("heron",), settings="", server="", send=None, **table):
        self.games = games
        settings = f'identity = "sender"\nsilent_start = true\ngrace = "0"\ndropout_after = 9999\n{settings}'
        lines = [f'[server]\naddress = "{JUDGE}"\n{server}', '[receive]\nsmtp = "127.0.0.1:0"']
        lines += ["[send]", send or f'smtp = "127.0.0.1:{self.relay.port}"']
        lines += [game_table(name, settings, **table) for name in games]
        self._write("pbm.toml", "\n".join(lines))
        return self

    def _write(self, name, text):
        (self.folder / "draft").write_text(text)
        (self.folder / "draft").replace(self.folder / name)

    def faults(self, *lines):
        self._write("faults", "\n".join(lines))

    def set_clock(self, at):
        self._ahead = datetime.fromisoformat(at) - datetime.now(UTC)
        self._write("ahead", str(self._ahead.total_seconds()))

    def clock(self):
        return datetime.now(UTC) + self._ahead

    def spawn(self):
        self._port_pipe, child_end = _PROCESSES.Pipe(duplex=False)
        self.process = _PROCESSES.Process(target=self.entry or _serve, args=(self.folder, child_end))
        with child_end:
            self.process.start()

    def start(self):
        self.spawn()
        try:
            self.port = self._port_pipe.recv()
        except EOFError:
            assert self._exit_status() < 0, self.log
        return self

    def _exit_status(self):
        self.process.join(TIMEOUT_SECONDS)
        assert self.process.exitcode is not None, "the server did not end"
        return self.process.exitcode

    def children(self, name):
        """The ids of all the processes with this name that the servers here have started."""
        return [int(pid) for pid in re.findall(rf"The {name} runs as process (\d+)", self.log)]

    def begin(self, *games, **more):
        self.configure(games or ("heron",), **more).start()
        until(lambda: len(self.relay.received) >= 8 * len(self.games), "the games to start")
        until_mail_is_recorded(self.database)
        return self

    def reap(self):
        self.port = None
        status = self._exit_status()
        self._port_pipe.close()
        return status

    def kill(self):
        self.process.kill()
        return self.reap()

    def stop(self):
        self.process.terminate()
        assert self.reap() == 0, self.log

    def end(self):
        if self.process:
            self.kill()
        self.relay.end()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def offer(self, raw):
        """Return the SMTP code with which the server answered a letter, or None if it did not."""
        head, port, code = email.message_from_bytes(raw), self.port, None
        if not port:
            return None
        try:
            with closing(smtplib.SMTP("127.0.0.1", port, "client.example.org", TIMEOUT_SECONDS)) as client:
                client.sendmail(head["From"], head["To"], raw.replace(b"\n", b"\r\n"))
                self.acknowledged.append(head["Message-ID"])
                code = 250
        except smtplib.SMTPResponseException as refusal:
            code = refusal.smtp_code
        except OSError:
            pass
        return code

    def letter(self, who, text, game="heron", **headers):
        return letter(who, text, JUDGE.replace("@", f"+{game}@"), **headers)

    def order(self, who, text, game="heron"):
        """Send orders, and wait for their receipt."""
        assert self.offer(self.letter(who, text, game)) == 250
        return self.answer_to(self.acknowledged[-1])

    def answer_to(self, name):
        def answers():
            return [Mail(raw) for head, raw in list(self.relay.received) if head["In-Reply-To"] == name]

        return until(answers, f"an answer to {name}")[0]

    def results(self, game="heron", phase="S1901M"):
        return until(lambda: self.relay.to(GM, f"{game} - {phase} Results"), f"results of {phase}")[0]

    def played(self, game="heron"):
        found = rows(
            self.database, "SELECT data FROM log WHERE game = ? AND kind = 'played' ORDER BY id", game
        )
        return [json.loads(data)["turn"] for (data,) in found]

    def audit(self, set_aside=0):
        """Stop, send what is left, and return how many phases were played.

        Checks that no acknowledged letter was lost, no phase ran twice, and every result was sent.
        """
        self.stop()
        tick(config.load(self.folder / "pbm.toml"), self.clock, lambda name: None)
        assert rows(self.database, "PRAGMA integrity_check") == [("ok",)]
        self._audit_letters(set_aside)
        copies = defaultdict(set)
        for head, _ in self.relay.received:
            if head["Subject"].endswith(" Results"):
                copies[head["To"], head["Subject"].partition(":")[2]].add(head["Message-ID"])
        owed = set()
        for game in self.games:
            turns = self.played(game)
            assert [turn["number"] for turn in turns] == list(range(1, len(turns) + 1)), "a phase ran twice"
            subjects = [f"{game} - {turn['phase']['label']} Results" for turn in turns]
            owed |= {(address(who), subject) for who in (GM, *POWERS) for subject in subjects}
        assert set(copies) == owed, "the results that were sent are not those of the phases that stand"
        assert all(len(names) == 1 for names in copies.values()), "a phase has two different results"
        return len(owed) // 8

    def _audit_letters(self, set_aside):
        sql = "SELECT raw, status, game, data, arrived FROM inbox JOIN raw_letters USING (id)"
        sql += " ORDER BY arrived, id"
        answered = {head["In-Reply-To"] for head, _ in self.relay.received}
        turns = {game: self.played(game) for game in self.games}
        # A receipt that is still unsent when its phase runs, or when a later one is written, is dropped.
        overtaken = {
            ref for (ref,) in rows(self.database, "SELECT ref FROM outbox WHERE status = 'superseded'")
        }
        dealt_with, last_word = defaultdict(list), {}
        for raw, status, game, data, arrived in rows(self.database, sql):
            name, data = email.message_from_bytes(raw)["Message-ID"], json.loads(data or "{}")
            if status != "duplicate":
                dealt_with[name].append(status)
            if data.get("taken"):
                assert name in answered or data["receipt"] in overtaken, f"{name} got no receipt"
                last_word[game, data["phase"], data["seats"][0]] = data["taken"]
                at = datetime.fromtimestamp(arrived, UTC) + timedelta(microseconds=1)
                in_time_for = [
                    t["phase"]["code"] for t in turns[game] if at < datetime.fromisoformat(t["deadline"])
                ]
                assert data["phase"] not in in_time_for[1:], f"{name} was in time for an earlier phase"
        assert all(len(dealt_with[name]) == 1 for name in self.acknowledged), (
            "a letter was lost or read twice"
        )
        statuses = [dealt_with[name][0] for name in set(self.acknowledged)]
        assert (statuses.count("new"), statuses.count("set_aside")) == (0, set_aside), Counter(statuses)
        for game in self.games:
            for turn in turns[game]:
                for seat in POWERS:
                    taken = last_word.get((game, turn["phase"]["code"], seat), [])
                    assert set(taken) <= set(turn["filed"].get(seat, {}).get("orders", [])), (
                        "an order was lost"
                    )
