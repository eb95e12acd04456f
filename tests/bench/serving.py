"""Measure `pbmserver serve` under load, as ratios within one run. Needs Linux.

    python -m tests.bench.serving
    python -m tests.bench.serving --only burst --burst 100

Every setting is the default. Each player has an address of their own and replies to their secret one.
"""

import argparse
import asyncio
import itertools
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from tests.bench.drawing import peer_seconds
from tests.bench.load import ORDERS, Relay, cpu_seconds, free_port, listening, peak_megabytes, send

SINK = """
import asyncio, sys
from aiosmtpd.handlers import Sink
from aiosmtpd.smtp import SMTP
loop = asyncio.new_event_loop()
session = lambda: SMTP(Sink(), hostname="sink", loop=loop)
loop.run_until_complete(loop.create_server(session, "127.0.0.1", int(sys.argv[1])))
loop.run_forever()
"""
FAR_OFF = time.time() + 30 * 86400
FEW_GAMES = 10
LETTERS_A_PLAYER = 18  # With the warming up, still within server.replies_per_hour.
PROBE_GAMES, PROBE_SECONDS = 50, 0.1


@dataclass
class Club:
    path: Path
    relay: Relay
    relay_port: int
    port: int
    pid: int = 0

    def configure(self, deadlines):
        lines = [
            '[server]\naddress = "judge@judge.example.net"',
            f'[receive]\nsmtp = "127.0.0.1:{self.port}"',
        ]
        lines += [f'[send]\nsmtp = "127.0.0.1:{self.relay_port}"']
        for game, deadline in deadlines.items():
            lines += [f'[games.{game}]\ngm = "gm.{game}@example.org"']
            lines += [f"first_deadline = {datetime.fromtimestamp(int(deadline), UTC).isoformat()}"]
            lines += [f'players.{power} = "{power}.{game}@example.org"' for power in ORDERS]
        self.path.with_suffix(".new").write_text("\n".join(lines))
        self.path.with_suffix(".new").replace(self.path)

    def letters(self, games, count):
        players = itertools.cycle([(game, power) for power in ORDERS for game in games])
        return [self.relay.orders(*player) for player in itertools.islice(players, count)]

    async def exchange(self, letters, clients=50):
        """Return the seconds until the last acknowledgement, and until the last receipt."""
        relay, began = self.relay, time.time()
        taken = await send(self.port, letters, clients)
        await relay.until(lambda: all(name in relay.answered for name, _ in reversed(letters)), "receipts")
        if relay.misread:
            sys.exit("Some orders were queried and not taken, so this is no measure of receipts.")
        return taken, max(relay.answered[name] for name, _ in letters) - began


@asynccontextmanager
async def club_with(games):
    relay = Relay()
    async with await asyncio.start_server(relay.converse, "127.0.0.1", 0, limit=2**24) as server:
        with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
            club = Club(Path(folder, "pbm.toml"), relay, server.sockets[0].getsockname()[1], free_port())
            club.configure(dict.fromkeys(games, FAR_OFF))
            command = ("-m", "pbmserver", "serve", "--config", str(club.path))
            async with listening(club.port, *command, log=log) as club.pid:
                await relay.until(lambda: len(relay.reply_address) == 8 * len(games), "the games to start")
                await club.exchange(club.letters(games, 70))
                yield club


def named(count, prefix="game"):
    return [f"{prefix}{number}" for number in range(count)]


def verdict(what, figure, bound, goal):
    met = figure >= goal if bound == "at least" else figure <= goal
    print(f"  {what}: {figure:.3f} (goal: {bound} {goal:g}) {'met' if met else 'MISSED'}", flush=True)
    return met


async def flow(sizes):
    games, port = named(-(-sizes.letters // 7)), free_port()
    async with club_with(games) as club, listening(port, "-c", SINK, str(port)):
        letters = club.letters(games, sizes.letters)
        # The sink runs on both sides, to even out changes in the machine's load.
        before = await send(port, letters)
        taken, answered = await club.exchange(letters)
        sunk = (before + await send(port, letters)) / 2
    rates = [len(letters) / seconds for seconds in (sunk, taken, answered)]
    print("Letters a second from 50 clients: sink {:.0f}, intake {:.0f}, receipts {:.0f}".format(*rates))
    return [
        verdict("intake to sink", sunk / taken, "at least", 0.7),
        verdict("receipts to sink", sunk / answered, "at least", 1 / 8),
    ]


async def burst(sizes):
    due, others, began = named(sizes.burst), named(PROBE_GAMES, "other"), time.time()
    async with club_with(due + others) as club:
        relay = club.relay
        await club.exchange(club.letters(due, 7 * len(due)))
        # Announcing the new deadline takes less time than starting the games and taking their orders did.
        deadline, announced = int(2 * time.time() - began), relay.count + 8 * len(due)
        club.configure(dict.fromkeys(due, deadline) | dict.fromkeys(others, FAR_OFF))
        await relay.until(lambda: relay.count >= announced, "word of the deadline")
        if time.time() > deadline:
            sys.exit("The deadline came before it had been announced. Try again on a quieter machine.")
        await asyncio.sleep(deadline - time.time())
        results = asyncio.create_task(relay.until(lambda: len(relay.results) == 8 * len(due), "results"))
        probes = []
        for letter in club.letters(others, 7 * PROBE_GAMES * LETTERS_A_PLAYER):
            probes.append(asyncio.create_task(club.exchange([letter], 1)))
            if (await asyncio.wait([results], timeout=PROBE_SECONDS))[0]:
                break
        await results
        waits = sorted(answered for _, answered in await asyncio.gather(*probes))
    length = max(relay.results.values()) - deadline
    print(
        f"{len(due)} games due at once: all {len(relay.results)} results in {length:.1f} s; "
        f"{len(waits)} receipts meanwhile, median {waits[len(waits) // 2]:.3f} s, longest {waits[-1]:.3f} s"
    )
    return [
        verdict("longest wait to burst", waits[-1] / length, "at most", 1 / 20),
        verdict(
            "a game's time to the peer's for a map", length / len(due) / peer_seconds(), "at most", 1 / 2
        ),
    ]


async def scale(sizes):
    async def cost(games):
        async with club_with(games) as club:
            letters, before = club.letters(games, 7 * FEW_GAMES * LETTERS_A_PLAYER), cpu_seconds(club.pid)
            await club.exchange(letters)
            return (cpu_seconds(club.pid) - before) / len(letters) * 1000, peak_megabytes(club.pid)

    few, _ = await cost(named(FEW_GAMES))
    many, megabytes = await cost(named(sizes.stored))
    print(f"CPU for a letter: {few:.2f} ms with {FEW_GAMES} games, {many:.2f} ms with {sizes.stored}")
    return [
        verdict("many games to few", many / few, "at most", 1.5),
        verdict("peak memory in MB", megabytes, "at most", 300),
    ]


def main():
    parts = {part.__name__: part for part in (flow, burst, scale)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", choices=parts, help="flow gives the ratios of both intake and receipts")
    for name, default, meaning in (
        ("letters", 5000, "letters in the flow"),
        ("burst", 1000, "games due in one second"),
        ("stored", 10_000, "games stored"),
    ):
        parser.add_argument(f"--{name}", type=int, default=default, help=f"{meaning} (default {default})")
    sizes = parser.parse_args()
    if min(sizes.letters / 7, sizes.burst, sizes.stored) < FEW_GAMES:
        parser.error(f"use at least {FEW_GAMES} games and {7 * FEW_GAMES} letters")
    met = [asyncio.run(part(sizes)) for name, part in parts.items() if sizes.only in (None, name)]
    return 0 if all(map(all, met)) else 1


if __name__ == "__main__":
    sys.exit(main())
