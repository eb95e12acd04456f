"""Compare `pbmserver adjudicate` with the `diplomacy` package, in phases per CPU second.

    python tests/bench/adjudicate.py [GAMES.jsonl.gz] [--games N]

Each side is one whole process that reads the same games and writes the position after every phase. The
peer is AGPL, so it lives in a virtual environment of its own, .venv-peer, which this script makes.
"""

import argparse
import gzip
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.helpers.paths import ROOT

GOAL = 15
PEER = """
import json, sys
from diplomacy import Game

for line in open(sys.argv[1]):
    case, game, steps = json.loads(line), Game(), []
    for step in case["steps"]:
        while game.get_current_phase() not in (step["phase"], "COMPLETED"):
            game.process()
        for power, orders in step["orders"].items():
            game.set_orders(power, orders)
        game.process()
        powers = game.powers.items()
        steps.append({
            "units": {name: sorted(power.units) for name, power in powers if power.units},
            "dislodged": {name: sorted(power.retreats) for name, power in powers if power.retreats},
            "centers": {name: sorted(power.centers) for name, power in powers if power.centers},
        })
    print(json.dumps({"id": case["id"], "steps": steps}))
"""


def peer_python():
    python = ROOT / ".venv-peer" / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "diplomacy==1.1.2"], check=True)
    # Its first game fills a cache on disk, which is no part of adjudicating.
    subprocess.run([python, "-c", "import diplomacy; diplomacy.Game()"], check=True)
    return python


def measure(name, command, cases):
    """Run one side, and return its CPU seconds and how many phases it got wrong."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    right = [
        all(got[key] == value for key, value in step["expect"].items())
        for case, line in zip(cases, output.splitlines(), strict=True)
        for step, got in zip(case["steps"], json.loads(line)["steps"], strict=True)
    ]
    print(f"{name:20} {seconds:7.2f} CPU s {len(right) / seconds:7.0f} phases/s {right.count(False)} wrong")
    return seconds, right.count(False)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", nargs="?", type=Path, default=ROOT.parent / "shared/rules/games.jsonl.gz")
    parser.add_argument("--games", type=int, default=500, help="how many games to play (default 500)")
    arguments = parser.parse_args()
    if not arguments.file.exists():
        parser.error(f"{arguments.file} is missing; name a gzipped file of games that start in 1901")
    with gzip.open(arguments.file, "rt", encoding="utf-8") as file:
        lines = file.readlines()[: arguments.games]
    cases = [json.loads(line) for line in lines]
    python = peer_python()
    print(f"{len(cases)} games, {sum(len(case['steps']) for case in cases)} phases")
    with tempfile.TemporaryDirectory() as folder:
        games = Path(folder, "games.jsonl")
        games.write_text("".join(lines), encoding="utf-8")
        command = [sys.executable, "-m", "pbmserver", "adjudicate", games]
        # Ours runs on both sides of the peer's long run, to even out changes in the machine's load.
        first, wrong = measure("pbmserver adjudicate", command, cases)
        theirs, _ = measure("diplomacy 1.1.2", [python, "-c", PEER, games], cases)
        second, _ = measure("pbmserver adjudicate", command, cases)
    ours = (first + second) / 2
    print(f"ratio {theirs / ours:.1f} (goal {GOAL})")
    return 1 if wrong or theirs / ours < GOAL else 0


if __name__ == "__main__":
    sys.exit(main())
