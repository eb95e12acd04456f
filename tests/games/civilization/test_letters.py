"""Whole letters, as players write them."""

import json
from pathlib import Path

import pytest

from tests.games.civilization.sample_game import CivilizationGame


def letters():
    for line in (Path(__file__).parent / "letters.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            setup = line.strip("[]")
        elif line and not line.startswith("#"):
            texts, _, meant = line.replace("|", "\n").replace(" ?>", " =>").partition(" =>")
            orders = {order.strip() for order in meant.split(";") if order}
            yield pytest.param(setup, texts.split(" // "), orders, " ?>" in line, id=line[:90])


def send(game, texts):
    """Return the orders on file after these letters, and whether the last one left a doubt."""
    orders, told = (), False
    for text in texts:
        reading = game.read(text, orders)
        orders, told = reading.orders, bool(reading.problems or reading.unread or reading.queried)
    return set(orders), told


@pytest.mark.parametrize(("setup", "texts", "meant", "may_ask"), list(letters()))
def test_a_chatty_letter_files_what_was_meant(request, setup, texts, meant, may_ask):
    orders, told = send(request.getfixturevalue(setup), texts)

    assert orders == meant or (may_ask and told), (texts, told, orders)


def test_the_shared_letters(shared):
    games = {
        "civilization-movement": CivilizationGame(),
        "civilization-treasury": CivilizationGame().play(France="A Par - Pic"),
    }
    lines = (shared / "intake/other-games/letters.jsonl").read_text(encoding="utf-8").splitlines()
    wrong = []
    for case in (case for case in map(json.loads, lines) if case["setup"] in games):
        game = games[case["setup"]]
        orders, told = send(game, case["letters"])
        if orders != send(game, case["same_as"])[0] and not (case["may_query"] and told):
            wrong.append(case["id"])

    assert not wrong
