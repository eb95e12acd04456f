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
from pbmserver.service import child_process, courier_supervisor
from pbmserver.service.server import Server
from pbmserver.store import connection

folder = Path(sys.argv[1])


def clock():
    return system_clock() + timedelta(seconds=float((folder / "ahead").read_text()))


def faults():
    return (folder / "faults").read_text().splitlines()


def fail_if_asked(victim):
    if f"{victim} raises" in faults():
        raise RuntimeError("a fault that the test asked for")
    if f"{victim} kills" in faults():
        os.kill(os.getpid(), signal.SIGKILL)


def examine(arrival, raw, *rest, real=worker.examine):
    if b"X-Poison" in raw:
        fail_if_asked("letter")
    return real(arrival, raw, *rest)


def play(session, *rest, real=turns.play):
    real(session, *rest)
    fail_if_asked(session.game.name)  # Only now, when there is most to undo.


worker.examine, turns.play = examine, play
connection.BUSY_SECONDS = 0.5
if __name__ == "__main__":  # The crash guard's child imports this module, and so gets the faults too.
    start_logging(logging.INFO)
    logging.getLogger(child_process.__name__).setLevel(logging.DEBUG)  # It logs the children's ids.
    if "maps time out" in faults():
        courier_supervisor.DRAWING_TIMEOUT_SECONDS = 2
    jumps = "clock jumps are downtime" in faults()
    settings = config.load(folder / "pbm.toml")
    server = Server(settings, clock, lambda name: None, jumps_are_downtime=jumps, poll_seconds=0.05)
    asyncio.run(server.run_until_signalled(lambda: print(server.ports["smtp"], flush=True)))
