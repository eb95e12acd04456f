"""Chatty letters, each against plain letters that file what its writer meant."""

import json
import tomllib
from functools import cache
from pathlib import Path

import pytest

from tests.games.contests.sample_games import ContestGame

TITLES = ["Afrika Korps", "D-Day", "Waterloo", "Stalingrad", "Midway", "Tactics II"]
DIVISIONS = {
    "NL East": ["Cardinals", "Cubs", "Expos", "Mets", "Phillies", "Pirates"],
    "AL West": ["Angels", "A's", "Mariners", "Rangers", "Royals", "Twins", "White Sox"],
}
CATEGORIES = {
    "Batters": ["Lloyd Moseby", "Keith Hernandez", "Dave Winfield", "Pete O'Brien"],
    "Starters": ["Fernando Valenzuela", "Mike Scott", "Roger Clemens", "Sid Fernandez"],
    "Relievers": ["Mark Eichhorn", "Steve Bedrosian", "Jeff Reardon", "Jesse Orosco"],
}
GAMES = {
    "poll": ("contest", {"titles": TITLES, "tiebreak": "How many votes will the poll get?"}),
    "pool": ("pool", {"divisions": DIVISIONS}),
    "awards": ("ballot", {"categories": CATEGORIES}),
    "quiz": (
        "contest",
        {"questions": ["Capital of Italy?", "Who crossed the Rubicon?", "Year of Waterloo?"]},
    ),
}


@cache
def game_named(name):
    return ContestGame(*GAMES[name])


def cases():
    plain = {}
    for line in Path(__file__).with_name("letters.txt").read_text(encoding="utf-8").splitlines():
        head, _, rest = line.partition(" ")
        for name, text in plain.items():
            rest = rest.replace(name, text)
        if head.startswith("$"):
            plain[head] = rest
        elif head != "#":
            sent, _, meant = rest.replace("\\n", "\n").rpartition("=>")
            letters = sent.removesuffix("?").removesuffix(" ").split(" || ")
            yield pytest.param(head[:-1], letters, [meant], sent.endswith("?"), id=line[:70])


def filed(game, letters, seat):
    """Return what the letters leave on file, and whether the last was answered with a doubt."""
    orders, told = (), False
    for letter in letters:
        reading = game.read(letter, orders, seat)
        orders, told = reading.orders, bool(reading.problems or reading.unread)
    return [order for order in orders if not order.endswith(": skip")], told


def check(game, letters, same_as, may_query, seat="Ann"):
    (found, told), (meant, _) = filed(game, letters, seat), filed(game, same_as, seat)
    assert found == meant or (may_query and told), "told" if told else "silently wrong"


@pytest.mark.parametrize(("name", "letters", "same_as", "may_query"), list(cases()))
def test_a_letter_files_what_its_writer_meant(name, letters, same_as, may_query):
    check(game_named(name), letters, same_as, may_query)


@pytest.mark.parametrize("setup", ["contest-ranking", "contest-quiz", "pool", "ballot"])
def test_the_shared_letters(shared, setup):
    folder = shared / "intake" / "other-games"
    [table] = tomllib.loads((folder / "setups" / f"{setup}.toml").read_text())["games"].values()
    options = {key: table[key] for key in table.keys() - {"rules", "gm", "identity", "players"}}
    game = ContestGame(table["rules"], options, list(table["players"]))
    for case in map(json.loads, (folder / "letters.jsonl").read_text(encoding="utf-8").splitlines()):
        if case["setup"] == setup:
            check(game, case["letters"], case["same_as"], case["may_query"], case["writer"].partition("@")[0])
