"""Play the strong bot alone against weaker ones for twenty years, and weigh its CPU time against the peer's.

    python -m tests.bench.bots [--games N] [--seed TEXT] [--peer PYTHON]

It plays each power equally often. After every seven games on the standard map, the `diplomacy` package
adjudicates them again, so that both are timed under the same load. Its start-up is not counted.
"""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter
from statistics import mean

from pbmserver.games.diplomacy.board import board_named
from pbmserver.games.diplomacy.bots.strong import choose_orders
from pbmserver.games.diplomacy.turn import winner
from tests.bench.adjudicate import PEER, peer_python
from tests.helpers.bot_games import easy_orders, play_game
from tests.helpers.dumbbot import dumbbot_orders

YEARS = 20
WINS = 0.9
PEER_PHASES = 400
FAIR_SHARES = 3
OTHER_MAPS = {"ancmed": 2, "modern": 1}
"""With the games to play as each power."""
TIMED_PEER = f"""
import diplomacy, time
diplomacy.Game()
start = time.process_time()
{PEER}
print(time.process_time() - start)
"""


class Timer:
    def __init__(self, python):
        self.python = python
        self.moves = []
        """The bot's CPU seconds for each movement phase."""
        self.peer_seconds = self.peer_phases = 0

    def bot(self, position, power, seed):
        start = time.process_time()
        orders = choose_orders(position, power, seed)
        if position.phase[-1] == "M":
            self.moves.append(time.process_time() - start)
        return orders

    def replay(self, games):
        cases = [
            [{"phase": position.phase, "orders": orders} for position, orders, _ in game] for game in games
        ]
        lines = "".join(json.dumps({"id": 0, "steps": steps}) + "\n" for steps in cases)
        command = [self.python, "-c", TIMED_PEER, "/dev/stdin"]
        output = subprocess.run(command, input=lines, text=True, check=True, stdout=subprocess.PIPE).stdout
        self.peer_seconds += float(output.splitlines()[-1])
        self.peer_phases += sum(map(len, cases))


def match(title, board, rival, rounds, seed, timer):
    """Play `rounds` games as each power, and return the share that the bot won outright."""
    powers, wins, years, first = list(board.powers) * rounds, Counter(), [], len(timer.moves)
    games, failures = [], []
    for number, power in enumerate(powers):
        bots = dict.fromkeys(board.powers, rival) | {power: timer.bot}
        game = list(play_game(board, bots, f"{seed} {title} {number}", YEARS))
        if winner(game[-1][2], board.victory_centers) == power:
            wins[power] += 1
            years.append(int(game[-1][0].phase[1:-1]) - board.first_year + 1)
        else:
            failures.append(f"{power.title()} {len(game[-1][2].centers_by_power().get(power, ()))}")
        games.append(game)
        if len(games) == len(board.powers):
            if board.name == "standard":
                timer.replay(games)
            games = []
            print(f"{title}: {wins.total()} of {number + 1} so far", file=sys.stderr, flush=True)
    print(f"{title}: won {wins.total()} of {len(powers)}, in {mean(years or [0]):.1f} years on average")
    print(" ", ", ".join(f"{power.title()} {wins[power]}" for power in board.powers))
    print("  final centres in the other games:", ", ".join(failures) or "none")
    moves = timer.moves[first:]
    print(f"  {mean(moves):.2f} CPU s a movement phase, and {max(moves):.2f} at most", flush=True)
    return wins.total() / len(powers)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--games", type=int, default=70, help="against each kind of rival (default 70)")
    parser.add_argument("--seed", default="bench")
    parser.add_argument(
        "--peer", help="a Python that has diplomacy 1.1.2 (default: install it in .venv-peer)"
    )
    arguments = parser.parse_args()
    if arguments.games <= 0 or arguments.games % 7:
        parser.error("--games must be a multiple of 7, so that the bot plays each power equally often")
    timer, missed = Timer(arguments.peer or peer_python()), []
    for title, rival in (("DumbBot's method", dumbbot_orders), ("easy", easy_orders)):
        if match(title, board_named("standard"), rival, arguments.games // 7, arguments.seed, timer) < WINS:
            missed.append(f"{WINS:.0%} of wins against {title}")
    cost = mean(timer.moves) / (timer.peer_seconds / timer.peer_phases)
    print(f"a movement phase costs as much as {cost:.0f} of the peer's phases (goal {PEER_PHASES} at most)")
    if cost > PEER_PHASES:
        missed.append("the cost of a movement phase")
    for name, rounds in OTHER_MAPS.items():
        board = board_named(name)
        shares = match(f"easy on {name}", board, easy_orders, rounds, arguments.seed, timer) * len(
            board.powers
        )
        print(f"  {shares:.1f} times a fair share (goal {FAIR_SHARES})", flush=True)
        if shares < FAIR_SHARES:
            missed.append(f"{FAIR_SHARES} times a fair share on {name}")
    for goal in missed:
        print(f"MISSED: {goal}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
