"""Kill the server, or only its courier, at random moments while letters and deadlines flow; then audit.

python -m tests.bench.soak [--kills N] [--seed N]
"""

import argparse
import os
import random
import shutil
import signal
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.helpers.server_process import ServerProcess, until

GAMES = ("heron", "egret", "stork")
# No unit moves, so these stay legal in every phase.
UNITS = {
    "Austria": ("A Vie", "A Bud"),
    "England": ("A Lvp", "F Edi"),
    "France": ("A Par", "F Bre"),
    "Germany": ("A Ber", "A Mun"),
    "Italy": ("A Rom", "A Ven"),
    "Russia": ("A Mos", "A War"),
    "Turkey": ("A Smy", "A Con"),
}


def write_letters(served, dice, enough):
    """Like a mail system, offer each letter until it is taken."""
    while not enough.wait(dice.uniform(0, 0.06)):
        power, (unit, friend) = dice.choice(list(UNITS.items()))
        raw = served.letter(power, dice.choice([f"{unit} H", f"{unit} S {friend}"]), dice.choice(GAMES))
        while served.offer(raw) != 250 and not enough.wait(0.02):
            pass


def kill_courier(served, earlier):
    """Kill the running server's courier, and wait for the next. `earlier` are those of other servers."""
    couriers = until(lambda: served.children("courier")[len(earlier) :], "a courier")
    os.kill(couriers[-1], signal.SIGKILL)
    until(lambda: served.children("courier")[-1] != couriers[-1], "another courier")


def soak(served, kills, seed):
    """Return the number of phases that were played."""
    dice, enough = random.Random(seed), threading.Event()
    # Time for senders' retries after each outage would keep any phase from running between two kills.
    server = 'downtime_grace = "0"\nreplies_per_hour = 100000'
    served.configure(GAMES, 'movement = "2s"', server, deadline=None)
    with ThreadPoolExecutor() as players:
        writing = [
            players.submit(write_letters, served, random.Random(dice.random()), enough) for _ in range(3)
        ]
        try:
            for number in range(kills):
                earlier = served.children("courier")
                # Some kills come while it starts, or recovers from the one before.
                served.spawn() if dice.random() < 0.1 else served.start()
                time.sleep(dice.uniform(0, 1.2))
                if number % 3 == 1:
                    kill_courier(served, earlier)
                    time.sleep(dice.uniform(0, 1.2))
                assert served.kill() == -signal.SIGKILL, served.log
            served.start()
            until(
                lambda: served.acknowledged and all(map(served.played, GAMES)), "every game to play a phase"
            )
        finally:
            enough.set()
    for player in writing:
        player.result()
    phases = served.audit()
    # The crash guard's child prints a traceback if its parent is killed while it starts.
    assert served.log.count("Traceback") == served.log.count("in spawn_main"), served.log
    return phases


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    served = ServerProcess(Path(tempfile.mkdtemp(prefix="soak-")))
    print(f"The database and the log are in {served.folder}, and stay there if anything fails.", flush=True)
    served.faults("real maps")
    try:
        phases = soak(served, arguments.kills, arguments.seed)
    finally:
        served.end()
    trials = served.log.count("tried apart")
    courier_kills = served.log.count("The courier's process ended")
    shutil.rmtree(served.folder)
    mails = [head["Message-ID"] for head, _ in served.relay.received]
    print(
        f"{arguments.kills} kills of the server and {courier_kills} of the courier alone, "
        f"{len(served.acknowledged)} letters acknowledged, {phases} phases, "
        f"{len(set(mails))} mails ({len(mails) - len(set(mails))} extra copies), {trials} trials.\n"
        "No letter was lost, no phase ran twice, and every player got every result."
    )


if __name__ == "__main__":
    main()
