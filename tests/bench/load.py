"""For load tests: light SMTP clients, a light relay, and measures of the server's processes."""

import asyncio
import itertools
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import asynccontextmanager
from pathlib import Path

TIMEOUT_SECONDS = 120
ORDERS = {
    "austria": "A Vie - Gal\nA Bud - Ser\nF Tri - Alb",
    "england": "F Lon - Nth\nF Edi - Nwg\nA Lvp - Yor",
    "france": "A Par - Bur\nA Mar S A Par - Bur\nF Bre - MAO",
    "germany": "A Ber - Kie\nF Kie - Den\nA Mun - Ruh",
    "italy": "A Ven H\nA Rom - Apu\nF Nap - Ion",
    "russia": "A War - Gal\nA Mos - Ukr\nF Sev - Bla\nF Stp/sc - Bot",
    "turkey": "A Con - Bul\nA Smy - Con\nF Ank - Bla",
}
_numbers = itertools.count()
_FIELD = re.compile(rb"(?m)^(To|Reply-To|Subject|In-Reply-To): ([^\r]*)")


class Relay:
    """Notes when each mail came. It does as little as it can, as it shares the processors."""

    def __init__(self):
        self.count, self.reply_address, self.answered, self.results = 0, {}, {}, {}
        self.misread = 0

    async def converse(self, reader, writer):
        writer.write(b"220 relay\r\n")
        try:
            while line := await reader.readline():
                if line[:4].upper() == b"DATA":
                    writer.write(b"354 go on\r\n")
                    self._note(await reader.readuntil(b"\r\n.\r\n"))
                writer.write(b"221 bye\r\n" if line[:4].upper() == b"QUIT" else b"250 ok\r\n")
        except (ConnectionError, asyncio.IncompleteReadError):
            pass
        writer.close()

    def _note(self, raw):
        head = {k.decode(): v.decode() for k, v in _FIELD.findall(raw[: raw.find(b"\r\n\r\n")])}
        self.count += 1
        self.reply_address.setdefault(head["To"], head.get("Reply-To"))
        if name := head.get("In-Reply-To"):
            self.answered[name] = time.time()
            self.misread += not head["Subject"].startswith("Re: ")  # A query, and not a receipt.
        elif head["Subject"].endswith("S1901M Results"):
            self.results[head["To"]] = time.time()

    async def until(self, condition, what):
        seen, since = self.count, time.time()
        while not condition():
            if self.count != seen:
                seen, since = self.count, time.time()
            if time.time() - since > TIMEOUT_SECONDS:
                sys.exit(f"No more mail comes, and we still wait for {what}.")
            await asyncio.sleep(0.02)

    def orders(self, game, power):
        """Return a player's reply to the start of the game, as its Message-ID and its SMTP commands."""
        sender, name = f"{power}.{game}@example.org", f"<{next(_numbers)}@example.org>"
        to = self.reply_address[sender]
        quote = "> Just reply to this mail with your orders, one to a line.\n" * 30
        text = (
            f"From: A Player <{sender}>\nTo: {to}\nSubject: Re: PBMS:{game} - S1901M\nMessage-ID: {name}\n"
            f"Content-Type: text/plain; charset=utf-8\n\n{ORDERS[power]}\n\n"
            f"On Friday, PBMS judge <{to}> wrote:\n{quote}."
        )
        commands = (f"MAIL FROM:<{sender}>", f"RCPT TO:<{to}>", "DATA", text.replace("\n", "\r\n"))
        return name, [f"{command}\r\n".encode() for command in commands]


async def send(port, letters, clients=50):
    """Return the seconds until every letter was acknowledged."""
    waiting, began = iter(letters), time.time()

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        await reader.readline()
        commands = itertools.chain.from_iterable(commands for _, commands in waiting)
        for command in itertools.chain([b"HELO client.example.org\r\n"], commands):
            writer.write(command)
            if (reply := await reader.readline())[:3] not in (b"250", b"354"):
                sys.exit(f"A letter was not taken: {reply}")
        writer.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return time.time() - began


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@asynccontextmanager
async def listening(port, *arguments, log=None):
    """Run Python with these arguments, from when it listens on the port until the block ends."""
    with subprocess.Popen([sys.executable, *arguments], stderr=log) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                await asyncio.sleep(0.05)
            else:
                sys.exit(
                    f"`{' '.join(arguments)}` ended at once. {Path(log.name).read_text() if log else ''}"
                )
            yield process.pid
        finally:
            process.terminate()
            await asyncio.to_thread(process.wait)


def _family(pid):
    children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    return [pid, *(member for child in children.split() for member in _family(child))]


def cpu_seconds(pid):
    stats = [Path(f"/proc/{member}/stat").read_text().rpartition(")")[2].split() for member in _family(pid)]
    return sum(int(ticks) for stat in stats for ticks in stat[11:15]) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid):
    statuses = "".join(Path(f"/proc/{member}/status").read_text() for member in _family(pid))
    return sum(map(int, re.findall(r"VmHWM:\s*(\d+)", statuses))) * 1024 / 1e6
