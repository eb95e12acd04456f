"""Make the strong bot's weights.json, from games that it plays against itself and the DumbBot yardstick.

    python -m tests.bench.fit_bot

Each round plays seeded games with the weights so far. It then fits, by logistic regression, the chance that
the bot owned a centre at the next two counts. No outside data is used.
"""

import json
from collections import Counter, defaultdict
from functools import partial
from itertools import compress, product
from random import Random

from pbmserver.games.diplomacy.board import board_named
from pbmserver.games.diplomacy.bots import odds
from pbmserver.games.diplomacy.bots.strong import choose_orders
from pbmserver.games.diplomacy.bots.value import Valuation
from tests.helpers.bot_games import play_game
from tests.helpers.dumbbot import dumbbot_orders

ROUNDS, GAMES, YEARS, EFFORT = 2, 42, 9, 5
STRONG_SEATS = (2, 4, 7)
"""The games take these in turn. DumbBot's method plays the other seats."""
NEXT_COUNTS = (0.6, 0.4)
RIDGE = 3.0
"""How firmly a weight is held to the first guess."""
FIRST_GUESS = {
    odds.situation(fall, owned, occupant): [bias, 1.2, 0.9, 0.5, 0.4, -1.0, -0.7, -0.4, -0.3]
    for fall, owned, occupant in product((False, True), (False, True), (0, odds.OURS[0], odds.THEIRS[0]))
    for bias in [2.0 if odds.owned_after_count(owned, occupant) else -2.0]
}


def observe(board, players, seed, table):
    """Play a game. Yield each centre's situation and tally after each season, and how it was owned later."""
    strong = partial(choose_orders, effort=EFFORT, odds=table)
    bots = dict.fromkeys(board.powers, dumbbot_orders) | dict.fromkeys(players, strong)
    seasons, counts = [], []
    for before, _, after in play_game(board, bots, seed, YEARS):
        if before.phase[0] != "W" and after.phase[-1] != "R":
            if before.phase[0] == "F":
                counts.append(after.centers)
            seasons.append((before, after, len(counts)))
    for (before, after, counted), power in product(seasons, players):
        later = counts[counted : counted + len(NEXT_COUNTS)]
        if len(later) == len(NEXT_COUNTS) and before.units_of(power):
            valuation = Valuation(before, power, board.victory_centers, table)
            tallies = valuation.tallies(valuation.total(after.units.values()))
            own = valuation.tallies(valuation.total(after.units_of(power)))
            within_reach = set(compress(sorted(board.centers), own))
            for center, tally in zip(sorted(board.centers), tallies, strict=True):
                owned = before.centers.get(center) == power
                if not owned and center not in within_reach:
                    continue  # Most centres are out of reach, and would swamp those that the search weighs.
                situation = odds.situation(before.phase[0] == "F", owned, tally)
                shares = zip(NEXT_COUNTS, later, strict=True)
                yield situation, tally, sum(share for share, owners in shares if owners.get(center) == power)


def fit(guess, seen, owned):
    """Take Newton steps, one weight at a time. `seen` and `owned` are totals by features."""
    weights = list(guess)
    for _, index in product(range(60), range(len(weights))):
        slope, curve = RIDGE * (guess[index] - weights[index]), RIDGE
        for values, count in seen.items():
            if values[index]:
                chance = odds.chance(weights, values)
                slope += values[index] * (owned[values] - count * chance)
                curve += values[index] ** 2 * count * chance * (1 - chance)
        weights[index] += max(-0.5, min(0.5, slope / curve))
    return [round(weight, 2) for weight in weights]


def main():
    board, weights = board_named("standard"), FIRST_GUESS
    powers = list(board.powers)
    seen, owned = defaultdict(Counter), defaultdict(Counter)
    for number in range(ROUNDS * GAMES):
        players = Random(number).sample(powers, STRONG_SEATS[number % len(STRONG_SEATS)])
        for situation, tally, share in observe(board, players, f"fit {number}", odds.odds_from(weights)):
            seen[situation][odds.features(tally)] += 1
            owned[situation][odds.features(tally)] += share
        if (number + 1) % GAMES == 0:
            weights = {name: fit(guess, seen[name], owned[name]) for name, guess in FIRST_GUESS.items()}
    rows = ",\n".join(f'    "{name}": {json.dumps(row)}' for name, row in sorted(weights.items()))
    source = "Made by tests/bench/fit_bot.py from games between bots, with no outside data."
    text = f'{{\n  "source": "{source}",\n  "weights": {{\n{rows}\n  }}\n}}\n'
    odds.WEIGHTS_FILE.write_text(text, encoding="utf-8")
    print(text)


if __name__ == "__main__":
    main()
