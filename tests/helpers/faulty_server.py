"""`serve` in a process of its own, with a clock and faults that a test controls through files.

    python -m tests.helpers.faulty_server FOLDER

FOLDER/ahead holds the seconds by which the clock is ahead. FOLDER/faults names the faults that are on.
"""

import asyncio
import logging
import os
import signal
import sys
from datetime import timedelta
from pathlib import Path

from pbmserver import config
from pbmserver.cli.options import start_logging
from pbmserver.clock import system_clock
from pbmserver.core import worker
from pbmserver.core.phases import turns
from pbmserver.service import server
from pbmserver.store import connection

folder = Path(sys.argv[1])


def clock():
    return system_clock() + timedelta(seconds=float((folder / "ahead").read_text()))


def strike(victim):
    faults = (folder / "faults").read_text().splitlines()
    if f"{victim} raises" in faults:
        raise RuntimeError("a fault that the test asked for")
    if f"{victim} kills" in faults:
        os.kill(os.getpid(), signal.SIGKILL)


def examine(arrival, raw, *rest, real=worker.examine):
    if b"X-Poison" in raw:
        strike("letter")
    return real(arrival, raw, *rest)


def play(table, *rest, real=turns.play):
    real(table, *rest)
    strike(table.game.name)  # Only now, when there is most to undo.


async def serve():
    leaps = "leaps are downtime" in (folder / "faults").read_text()
    judge = server.Server(
        config.load(folder / "pbm.toml"), clock, lambda name: None, jumps_are_downtime=leaps
    )
    stop = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    async with judge.running() as died:
        died.add_done_callback(lambda _: stop.set())
        print(judge.ports["smtp"], flush=True)
        await stop.wait()


worker.examine, turns.play = examine, play
connection.BUSY_SECONDS, server.POLL_SECONDS = 0.5, 0.05
if __name__ == "__main__":  # The processes that the server starts get the faults too.
    start_logging(logging.INFO)
    asyncio.run(serve())
