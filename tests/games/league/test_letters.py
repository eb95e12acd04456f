"""Chatty letters from owners. Those in letters.txt are model-labelled."""

import json
import re
from pathlib import Path

import pytest

from tests.games.league.sample_leagues import FOOTBALL, LISTS, POOL, LeagueGame

LETTERS = Path(__file__).with_name("letters.txt")
OPTIONS = FOOTBALL | {
    "roster": 16,
    "seasons": 2,
    "draft_pool": POOL | {"RB": [*POOL["RB"], "Tony Dorsett"], "P": [*POOL["P"], "Ray Guy", "Reggie Roby"]},
}


def games():
    drafted = LeagueGame(OPTIONS).play(
        Ann=f"{LISTS['Ann']}, Dorsett, Largent", Bob=LISTS["Bob"].replace("Largent", "Warner, Guy, Roby")
    )
    keeping = LeagueGame(OPTIONS)
    keeping.state = drafted.state
    return {"draft": LeagueGame(OPTIONS), "lineups": drafted, "keepers": keeping.bots(until="Y2K")}


def cases(path=LETTERS):
    """A line is letters, "=>" and a plain letter that means the same. After "?", a question will do."""
    for line in path.read_text().splitlines():
        if line.startswith("["):
            stage = line.strip("[]")
        elif line:
            written, meant = line.replace(" |", "\n").split(" => ")
            yield stage, written.split(" THEN "), meant.lstrip("?- "), meant.startswith("?")


def verdict(game, letters, meant, may_query, before=()):
    filed, expected = before, game.read(meant, before)
    assert not (expected.problems or expected.unread), meant
    for letter in letters:
        reading = game.read(letter, filed)
        filed = reading.orders
    told = bool(reading.problems or reading.unread or reading.queried)
    if unordered(filed) == unordered(expected.orders) or (may_query and told):
        return "right"
    return "told" if told else "silently wrong"


def unordered(orders):
    return [it if it.startswith("Draft") else sorted(re.split("[:;] ", it)) for it in orders]


@pytest.fixture(scope="module")
def leagues():
    return games()


@pytest.mark.parametrize(("stage", "letters", "meant", "may_query"), list(cases()))
def test_a_letter_is_read_as_it_was_meant(leagues, stage, letters, meant, may_query):
    assert verdict(leagues[stage], letters, meant, may_query) == "right"


def test_the_shared_letters_are_read_as_they_were_meant(shared):
    folder = shared / "intake" / "other-games"
    pool = {"players.csv": (folder / "setups" / "players.csv").read_text()}
    setups = json.loads((folder / "setups.json").read_text())
    for case in map(json.loads, (folder / "letters.jsonl").read_text().splitlines()):
        if case["setup"].startswith("league"):
            game, filed = LeagueGame({"draft_pool": "players.csv", "roster": 15}, files=pool), ()
            if letters := [step["letter"] for step in setups[case["setup"]]["steps"] if "letter" in step]:
                filed = game.play(Ann=letters[0], Bob=letters[1]).read(letters[2]).orders
            meant = "\n".join(case["same_as"])
            assert verdict(game, case["letters"], meant, case["may_query"], filed) == "right", case["id"]


@pytest.mark.parametrize(
    "letter", ["Few passes, 60 rushes", "Hardly any passes 55 rushes", "Rushes 60 passes few"]
)
def test_a_number_is_not_offered_for_a_part_that_it_may_not_count(leagues, letter):
    reading = leagues["lineups"].read(letter)

    assert (reading.problems or reading.unread) and not (reading.queried or reading.taken)


def test_plays_are_not_changed_by_a_sentence_whose_other_plays_were_not_read(leagues):
    whole, half = map(leagues["lineups"].read, ["no passes, all runs", "20 passes, mostly long runs"])

    assert whole.taken and not whole.unread
    assert half.queried and not half.taken
