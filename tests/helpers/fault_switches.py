"""The faults that a test can switch on in a server's processes. The courier imports this, so it is light."""

import os
import re
import signal
from pathlib import Path

from pbmserver.service import courier_process, renderer

FOLDER_VARIABLE = "PBM_TEST_FOLDER"


def faults():
    return Path(os.environ[FOLDER_VARIABLE], "faults").read_text().splitlines()


def fail_if_asked(victim):
    switched_on = faults()
    if f"{victim} raises" in switched_on:
        raise RuntimeError("a fault that the test asked for")
    if f"{victim} kills" in switched_on:
        os.kill(os.getpid(), signal.SIGKILL)
    if f"{victim} hangs" in switched_on:
        re.match("(a+)+b", "a" * 99)  # Never ends, and keeps the process's other threads from running.


def send_mail(*arguments):
    """The courier's process, with maps that cost nothing and may fail."""

    def draw(rules, picture):
        fail_if_asked("map")
        return b"\x89PNG"

    renderer.draw = draw
    courier_process.send_mail(*arguments)
