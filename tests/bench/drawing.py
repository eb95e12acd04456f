"""Compare our maps with those of the `diplomacy` package and resvg-py, in CPU time for each PNG.

    python tests/bench/drawing.py [GAMES.jsonl.gz] [--games N]

Each side is one process that draws the busiest movement phase of each game, with its orders, at the same
width. Only describing and drawing are timed. The peer is AGPL, so it lives in .venv-peer.
"""

import argparse
import gzip
import json
import subprocess
import sys
from itertools import islice
from pathlib import Path
from statistics import mean

from adjudicate import ROOT, peer_python

GOAL = 3
LARGEST = 150_000
OURS = """
from pbmserver.games.diplomacy import reports, turn
from pbmserver.games.diplomacy.position import Position
from pbmserver.games.diplomacy.rules import Diplomacy

def prepare(case):
    after, resolution = turn.play(Position.from_json(case), case["orders"])
    rules, event = Diplomacy(), reports.results_event(resolution)
    view = {"version": 1, "position": after.to_json()}
    return lambda: rules.draw(rules.picture(view, event.data["title"], [event]))
"""
PEER = """
import resvg_py
from diplomacy import Game

def prepare(case):
    game = Game()
    game.set_current_phase(case["phase"])
    game.clear_units()
    game.clear_centers()
    for power in game.powers:
        game.set_units(power, case["units"].get(power, []))
        game.set_centers(power, case["centers"].get(power, []))
    for power, orders in case["orders"].items():
        game.set_orders(power, orders)
    return lambda: bytes(resvg_py.svg_to_bytes(svg_string=game.render(incl_abbrev=True), width=1280))
"""
LOOP = """
import json, sys, time

seconds, sizes = [], []
for draw in map(prepare, json.load(sys.stdin)):
    start = time.process_time()
    png = draw()
    seconds.append(time.process_time() - start)
    assert png.startswith(b"\\x89PNG")
    sizes.append(len(png))
peak = next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(json.dumps([seconds, sizes, peak]))
"""


def busiest(game):
    """Return the movement phase with the most orders other than holds, and the position before it."""
    befores = [game, *(step["expect"] for step in game["steps"])]
    cases = [
        {
            "phase": step["phase"],
            "orders": step["orders"],
            **{key: before[key] for key in ("units", "centers")},
        }
        for before, step in zip(befores, game["steps"], strict=False)
        if step["phase"].endswith("M")
    ]
    return max(cases, key=activity)


def activity(case):
    return sum(not order.endswith(" H") for orders in case["orders"].values() for order in orders)


def measure(name, python, code, cases):
    """Return one side's mean CPU seconds once it is warm, and its largest file."""
    run = subprocess.run(
        [python, "-c", code + LOOP], input=json.dumps(cases), text=True, stdout=subprocess.PIPE, check=True
    )
    (first, *rest), sizes, peak = json.loads(run.stdout)
    print(
        f"{name:24} {1000 * mean(rest):4.0f} ms a map, the first {1000 * first:4.0f} ms; "
        f"largest {max(sizes) / 1000:.0f} kB; peak memory {peak / 1024:.0f} MB"
    )
    return mean(rest), max(sizes)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", nargs="?", type=Path, default=ROOT.parent / "shared/rules/games.jsonl.gz")
    parser.add_argument("--games", type=int, default=60, help="how many maps to draw (default 60)")
    arguments = parser.parse_args()
    if not arguments.file.exists():
        parser.error(f"{arguments.file} is missing; name a gzipped file of games on the standard map")
    if arguments.games < 2:
        parser.error("--games must be 2 or more, because the first map is reported apart")
    with gzip.open(arguments.file, "rt", encoding="utf-8") as file:
        cases = [busiest(json.loads(line)) for line in islice(file, arguments.games)]
    python = peer_python()
    subprocess.run([python, "-m", "pip", "install", "--quiet", "resvg-py"], check=True)
    print(f"{len(cases)} maps, with {mean(map(activity, cases)):.0f} orders other than holds on average")
    # Ours runs on both sides of the peer's long run, to even out changes in the machine's load.
    first, largest = measure("pbmserver", sys.executable, OURS, cases)
    theirs, _ = measure("diplomacy 1.1.2 + resvg", python, PEER, cases)
    second, _ = measure("pbmserver", sys.executable, OURS, cases)
    ratio = 2 * theirs / (first + second)
    print(f"ratio {ratio:.1f} (goal {GOAL})")
    return 1 if ratio < GOAL or largest >= LARGEST else 0


if __name__ == "__main__":
    sys.exit(main())
