"""The grid, the odds, the table and the exchange, against the figures of a published postal game."""

import pytest

from pbmserver.games.hex import combat, grid, scenario_file
from tests.games.hex.sample_game import HexGame

FORD = scenario_file.chosen({}, str)


@pytest.mark.parametrize(
    ("text", "name"),
    [("S-34", "S-34"), ("S34", "S-34"), ("s34", "S-34"), ("ii-17", "II-17"), ("Ii17", "II-17")],
)
def test_a_hex_is_written_with_or_without_its_hyphen_in_either_case(text, name):
    assert grid.named(text) == name


@pytest.mark.parametrize("text", ["AB-3", "S-0", "S-100", "AAA-1", "17", "S", "", "S-٣"])
def test_other_words_are_not_hexes(text):
    assert grid.named(text) is None


def test_rows_run_from_a_to_z_and_then_double():
    assert [grid.locate(at)[0] for at in ("A-1", "Z-1", "AA-1", "BB-1", "ZZ-1")] == [1, 26, 27, 28, 52]
    assert "AA-4" in grid.neighbours("Z-5")


def test_neighbours():
    assert {*grid.neighbours("S-17")} == {"S-16", "S-18", "R-17", "R-18", "T-17", "T-16"}
    assert "S-18" in grid.neighbours("T-17")


@pytest.mark.parametrize("pair", [("R-18", "P-20"), ("U-20", "S-21"), ("Y-15", "X-14"), ("JJ-15", "JJ-17")])
def test_each_published_retreat_is_two_hexes(pair):
    assert grid.distance(*pair) == 2


@pytest.mark.parametrize(("start", "end"), [("R-18", "P-20"), ("U-20", "S-21"), ("Y-15", "X-14")])
def test_a_beaten_unit_can_make_each_published_retreat(start, end):
    behind = max(grid.neighbours(start), key=lambda at: grid.distance(at, end))
    hex_game = HexGame(f"3rd 4-4-4 {behind}", f"5th 4-4-4 {start}")

    hex_game.play(f"3rd attacks {start}", 1, defender=f"5th retreats toward {end}")

    assert hex_game.at("5th") == [end]


@pytest.mark.parametrize(
    ("attack", "defence", "odds"),
    [(21, 4, "5-1"), (7, 14, "1-2"), (7, 15, "1-3"), (7, 4, "1-1"), (27, 4, "6-1")],
)
def test_odds_round_in_the_defenders_favour(attack, defence, odds):
    assert combat.odds(FORD, attack, defence).column == odds


@pytest.mark.parametrize(
    ("attack", "defence", "die", "result"),
    [
        *[(1, 2, die, result) for die, result in enumerate(("DB", "EX", "AB", "AB", "AE", "AE"), 1)],
        (1, 3, 5, "AE"),
        (5, 1, 1, "DE"),
        (5, 1, 6, "DE"),
    ],
)
def test_the_default_table(attack, defence, die, result):
    hex_game = HexGame(f"3rd {attack}-1-4 S-17", f"5th 1-{defence}-4 R-18").play("3rd attacks R-18", die)

    assert hex_game.told("battle")[0]["result"] == result


@pytest.mark.parametrize("die", range(1, 7))
def test_a_surrounded_defender_dies_at_five_to_one_whatever_the_die(die):
    hex_game = HexGame("3rd 11-4-4 R-17; 4th 10-4-4 R-19", "5th 4-4-4 R-18").play(
        "3rd and 4th attack R-18", die
    )

    assert hex_game.at("3rd", "4th", "5th") == ["R-17", "R-19", None]


@pytest.mark.parametrize("attack", [7, 30])
def test_from_seven_to_one_no_die_is_rolled(attack):
    hex_game = HexGame(f"3rd {attack}-4-4 S-17", "5th 1-1-4 R-18").play("3rd attacks R-18")

    assert hex_game.at("5th") == [None]
    assert f"{attack} to 1 is {attack}-1. No roll" in hex_game.report()


def test_the_exchange_in_the_fortress():
    hex_game = HexGame("3rd 4-5-6 S-17", "5th 2-2-6 R-18; 6th 2-2-6 R-18", ground={"R-18": "F"})

    hex_game.play("3rd attacks R-18", 2)

    assert "4 to 8 is 1-2. Die: 2" in hex_game.report()
    assert hex_game.at("3rd", "5th", "6th") == [None, None, "R-18"]
