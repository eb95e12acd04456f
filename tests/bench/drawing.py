"""Compare our maps with those of the `diplomacy` package and resvg-py, in CPU time for each PNG.

    python -m tests.bench.drawing [GAMES.jsonl.gz] [--games N]

Each side is one process that draws the busiest movement phase of each game, with its orders, at the same
width. Only describing and drawing are timed. Without a file of games, bots play some. The peer is AGPL, so
it lives in .venv-peer.
"""

import argparse
import gzip
import json
import random
import subprocess
import sys
from itertools import islice
from pathlib import Path
from statistics import mean
from types import SimpleNamespace

from pbmserver.games.diplomacy.rules import Diplomacy
from tests.bench.adjudicate import ROOT, peer_python

GAMES = ROOT.parent / "shared/rules/games.jsonl.gz"
GOAL = 1 / 3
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
    game.render()  # A game's first picture also loads the artwork, which is not timed.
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


def played_by_bots(seed):
    """Return the last movement phase of a short game."""
    rules, chance = Diplomacy(), random.Random(seed)
    dice = SimpleNamespace(roll=lambda sides: chance.randint(1, sides))
    setup = rules.configure({}, None)
    state = rules.start(setup.options, [seat.name for seat in setup.seats], dice).state
    for _ in range(9):
        views = {seat: rules.view(state, seat) for seat in rules.phase(state).waiting}
        orders = {seat: rules.read(view, rules.bot(view, dice), ()).orders for seat, view in views.items()}
        if state["position"]["phase"].endswith("M"):
            case = {**state["position"], "orders": {seat.upper(): given for seat, given in orders.items()}}
        state = rules.resolve(state, orders, dice).state
    return case


def cases_of(file, count):
    if not file.exists():
        return [played_by_bots(seed) for seed in range(count)]
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        return [busiest(json.loads(line)) for line in islice(lines, count)]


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


def peer_seconds(cases=None):
    """Return the CPU seconds that the peer takes to draw one map, installing it if need be."""
    python = peer_python()
    subprocess.run([python, "-m", "pip", "install", "--quiet", "resvg-py"], check=True)
    return measure("diplomacy 1.1.2 + resvg", python, PEER, cases or cases_of(GAMES, 20))[0]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", nargs="?", type=Path, default=GAMES)
    parser.add_argument("--games", type=int, default=60, help="how many maps to draw (default 60)")
    arguments = parser.parse_args()
    if arguments.file != GAMES and not arguments.file.exists():
        parser.error(f"{arguments.file} is missing; name a gzipped file of games on the standard map")
    cases = cases_of(arguments.file, max(0, arguments.games))
    if len(cases) < 2:
        parser.error("two games or more are needed, because the first map is reported apart")
    source = arguments.file.name if arguments.file.exists() else "games between bots"
    print(f"{len(cases)} maps from {source}, with {mean(map(activity, cases)):.0f} orders other than holds")
    # Ours runs on both sides of the peer's long run, to even out changes in the machine's load.
    first, largest = measure("pbmserver", sys.executable, OURS, cases)
    theirs = peer_seconds(cases)
    second, _ = measure("pbmserver", sys.executable, OURS, cases)
    share = (first + second) / 2 / theirs
    print(f"our CPU time / the peer's: {share:.3f} (goal: at most {GOAL:.3f})")
    print(f"our largest map / {LARGEST // 1000} kB: {largest / LARGEST:.2f} (goal: under 1)")
    return 1 if share > GOAL or largest >= LARGEST else 0


if __name__ == "__main__":
    sys.exit(main())
