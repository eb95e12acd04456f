"""`serve` with a clock and faults that a test controls through the files in its folder.

`ahead` holds the seconds by which the clock is ahead, and `faults` names the faults that are on.
Importing this module installs the faults, so only a server's own process may import it.
"""

import asyncio
import logging
import os
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

import pytest

from pbmserver import config
from pbmserver.cli.options import start_logging
from pbmserver.clock import system_clock
from pbmserver.core import worker
from pbmserver.core.phases import turns
from pbmserver.service import bot_process, child_process, courier_supervisor
from pbmserver.service.server import Server
from pbmserver.store import connection
from tests.helpers import fake_bots, fault_switches, placeholder_pictures
from tests.helpers.fault_switches import fail_if_asked, faults
from tests.helpers.server import LocalServer


def examine(arrival, raw, *rest, real=worker.examine):
    if b"X-Poison" in raw:
        fail_if_asked("letter")
    return real(arrival, raw, *rest)


def play(session, *rest, real=turns.play):
    real(session, *rest)
    fail_if_asked(session.game.name)  # After the turn, when there is most to undo.


def serve(folder, port_pipe):
    attach(folder)
    run(folder, port_pipe)


def attach(folder):
    """Take faults from this folder, and write errors to its log."""
    os.environ[fault_switches.FOLDER_VARIABLE] = str(folder)
    os.dup2(os.open(folder / "log", os.O_WRONLY | os.O_APPEND), 2)


def run(folder, port_pipe):
    def clock():
        return system_clock() + timedelta(seconds=float((folder / "ahead").read_text()))

    # The crash guard's child imports the main module, and so gets the faults too.
    sys.modules["__main__"] = sys.modules[__name__]
    start_logging(logging.INFO)
    logging.getLogger(child_process.__name__).setLevel(logging.DEBUG)  # For the children's process ids.
    if "map hangs" in faults():
        courier_supervisor.DRAWING_TIMEOUT_SECONDS = 1
    if "short timeouts" in faults():
        courier_supervisor.SILENCE_TIMEOUT_SECONDS = 5
    courier_supervisor.send_mail = fault_switches.send_mail
    bot_process._answer_questions = fake_bots.answer_as_switched
    jumps = "clock jumps are downtime" in faults()
    settings = config.load(folder / "pbm.toml")
    server = Server(settings, clock, lambda name: None, jumps_are_downtime=jumps, poll_seconds=0.05)
    asyncio.run(server.run_until_signalled(lambda: port_pipe.send(server.ports["smtp"])))


def warm_up():
    """Load the rules, the grammar and the templates once, for all the servers forked from this process."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        placeholder_pictures.install(patch)
        club = LocalServer(Path(folder)).start('grace = "0"')
        club.reply("France", "A Par - Bur")
        club.tick(club.deadline)


if __name__ != "__mp_main__":
    warm_up()
worker.examine, turns.play = examine, play
connection.BUSY_SECONDS = 0.5
