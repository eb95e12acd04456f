"""Kill the server at random moments while letters and deadlines flow, then audit what it did.

python -m tests.upkeep.soak [--kills N] [--seed N]
"""

import argparse
import random
import shutil
import signal
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.upkeep.rig import Rig, until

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


def write_letters(rig, dice, enough):
    """Like a mail system, offer each letter until it is taken."""
    while not enough.wait(dice.uniform(0, 0.06)):
        power, (unit, friend) = dice.choice(list(UNITS.items()))
        raw = rig.letter(power, dice.choice([f"{unit} H", f"{unit} S {friend}"]), dice.choice(GAMES))
        while rig.offer(raw) != 250 and not enough.wait(0.02):
            pass


def soak(rig, kills, seed):
    """Return the number of phases that were played."""
    dice, enough = random.Random(seed), threading.Event()
    # Time for senders' retries after each outage would keep any phase from running between two kills.
    server = 'downtime_grace = "0"\nreplies_per_hour = 100000'
    rig.configure(GAMES, 'movement = "2s"', server, deadline=None)
    with ThreadPoolExecutor() as players:
        writing = [players.submit(write_letters, rig, random.Random(dice.random()), enough) for _ in range(3)]
        try:
            for _ in range(kills):
                # Some kills come while it starts, or recovers from the one before.
                rig.spawn() if dice.random() < 0.1 else rig.start()
                time.sleep(dice.uniform(0, 1.2))
                assert rig.kill() == -signal.SIGKILL, rig.log
            rig.start()
            until(lambda: rig.acknowledged and all(map(rig.played, GAMES)), "every game to play a phase")
        finally:
            enough.set()
    for player in writing:
        player.result()
    phases = rig.audit()
    # A child whose parent is killed while it starts has a traceback of Python's own.
    assert rig.log.count("Traceback") == rig.log.count("in spawn_main"), rig.log
    return phases


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    rig = Rig(Path(tempfile.mkdtemp(prefix="soak-")))
    print(f"The database and the log are in {rig.folder}, and stay there if anything fails.", flush=True)
    try:
        phases = soak(rig, arguments.kills, arguments.seed)
    finally:
        rig.end()
    trials = rig.log.count("tried apart")
    shutil.rmtree(rig.folder)
    mails = [head["Message-ID"] for head, _ in rig.relay.received]
    print(
        f"{arguments.kills} kills, {len(rig.acknowledged)} letters acknowledged, {phases} phases, "
        f"{len(set(mails))} mails ({len(mails) - len(set(mails))} extra copies), {trials} trials.\n"
        "No letter was lost, no phase ran twice, and every player got every result."
    )


if __name__ == "__main__":
    main()
