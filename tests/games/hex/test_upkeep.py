import pytest

from pbmserver.ruleset import Finished
from tests.games.hex.sample_game import RULES, HexGame

FAR = "9th 1-1-4 Z-25"
TOWNS = {
    "Ash": {"at": "S-12", "owner": "Blue", "points": 1},
    "Birch": {"at": "S-17", "owner": "Red", "points": 2},
    "Bridge": {"at": "V-12", "owner": "Blue", "city": False},
}


def test_the_sides_alternate_and_ready_ends_a_turn():
    hex_game = HexGame("3rd 4-4-4 S-12", FAR)
    phases = [RULES.phase(hex_game.state), *(RULES.phase(hex_game.play().state) for _ in range(2))]

    assert [(p.code, p.waiting, p.runs) for p in phases] == [
        ("T1-Blue", ("Blue",), "ready"),
        ("T1-Red", ("Red",), "ready"),
        ("T2-Blue", ("Blue",), "ready"),
    ]


def test_reinforcements_arrive_in_time_to_be_ordered():
    hex_game = HexGame("3rd 4-4-4 S-12; 4th 4-4-4 S-10, turn=2", FAR)

    assert "due on turn 2" in hex_game.refusal("4th to S-11")
    assert "Blue 4th (4-4-4) arrives in S-10" in hex_game.play().play().report()
    assert hex_game.play("4th to S-11").at("4th") == ["S-11"]


def test_they_arrive_clear_of_an_enemy_who_holds_their_hex():
    hex_game = HexGame("3rd 4-4-4 O-25; 4th 4-4-4 S-17, turn=2", "5th 4-4-4 S-17").play().play()

    assert hex_game.at("4th") == ["Q-17"]


def test_a_place_goes_to_whoever_ends_a_turn_in_it_and_stays_theirs():
    hex_game = HexGame("3rd 4-4-4 S-16", FAR, places=TOWNS)

    assert RULES.standings(hex_game.play("3rd to S-18 via Birch").state) == {"Blue": 1, "Red": 2}
    assert "Blue takes Birch" in hex_game.play().play("3rd to Birch").report()
    assert RULES.standings(hex_game.play().play("3rd to S-14").state) == {"Blue": 3, "Red": 0}


def wiped_out():
    """Blue has lost the 4th, and with one city has one replacement factor a turn."""
    hex_game = HexGame(
        "3rd 4-4-4 S-13; 4th 2-4-4 Z-24", "9th 4-4-4 Z-25", places=TOWNS, sides=({"replacements": 1}, {})
    )
    return hex_game.play("4th attacks Z-25", 6).play()


def test_replacement_factors_are_saved_up_and_spent():
    hex_game = wiped_out()
    assert "costs 2 replacement factors, and you have 1" in hex_game.refusal("rebuild 4th at Ash")

    hex_game.play().play().play("rebuild 4th")

    assert hex_game.at("4th") == ["S-12"]
    assert hex_game.state["pools"]["Blue"] == 0


def test_a_captured_city_pays_but_does_not_rebuild():
    hex_game = wiped_out().play("3rd to Birch").play()

    assert hex_game.state["pools"]["Blue"] == 3
    assert "a city that you began with" in hex_game.refusal("rebuild 4th at Birch")
    assert "a city that you began with" in hex_game.refusal("rebuild 4th at Bridge")
    assert "has not been lost" in hex_game.refusal("rebuild 3rd at Ash")
    assert "takes orders next turn" in hex_game.refusal("rebuild 4th at Ash\n4th to S-13")


WALL = {f"{row}-17": "~" for row in "OPQRTUVWXYZ"}


def beyond_the_gap(blue="", red="5th 4-4-4 S-17"):
    homes = ({"home": "S-10"}, {"home": "Z-25"})
    forces = f"3rd 4-4-4 S-21; Base 1-1-4 S-10{blue}", red
    return HexGame(*forces, ground=WALL, rules={"isolation": 2}, sides=homes)


def test_an_isolated_unit_is_warned_and_then_lost():
    hex_game = beyond_the_gap()

    assert hex_game.view("Blue")["own"]["cut_off"] == ["3rd"]
    assert "3rd is isolated in S-21. Without supply it is lost in 1 more turn" in hex_game.play().report()
    assert hex_game.play().play().at("3rd", "Base") == [None, "S-10"]


def test_a_receipt_says_which_units_its_moves_leave_without_supply():
    hex_game = beyond_the_gap()

    assert "3rd will have no path to supply" in " ".join(hex_game.read("3rd holds").remarks)
    assert "no path" not in " ".join(beyond_the_gap(red="5th 4-4-4 Z-25").read("3rd holds").remarks)


def test_a_zone_of_control_cuts_supply_unless_a_friend_stands_in_it():
    assert beyond_the_gap(red="5th 4-4-4 R-18").view("Blue")["own"]["cut_off"] == ["3rd"]
    held = beyond_the_gap("; 4th 4-4-4 S-17; 6th 4-4-4 S-18", red="5th 4-4-4 R-18")
    assert held.view("Blue")["own"]["cut_off"] == []


def test_relief_starts_the_count_again():
    hex_game = beyond_the_gap().play().play("5th to V-18").play()

    assert (hex_game.at("3rd"), hex_game["3rd"]["isolated"]) == (["S-21"], 0)


def test_a_supply_unit_feeds_a_pocket():
    assert not beyond_the_gap("; Mules 0-0-4 S-23, supply").play().told("isolated")


def test_a_goal_must_be_held_through_the_enemys_turn():
    def after_answer(*answer):
        hex_game = HexGame("3rd 4-4-4 S-16", "5th 8-4-4 S-20", places=TOWNS, sides=({"goal": 3}, {}))
        return RULES.phase(hex_game.play("3rd to Birch").play(*answer).state)

    assert after_answer() == Finished(("Blue",))
    assert after_answer("5th to S-18, attack Birch and advance", 3).code == "T2-Blue"


@pytest.mark.parametrize(
    ("keys", "winner"), [({"places": TOWNS}, "Red"), ({}, "Red"), ({"ties": "Blue"}, "Blue")]
)
def test_after_the_last_turn_points_decide_and_then_the_tie_rule(keys, winner):
    hex_game = HexGame("3rd 4-4-4 S-14", FAR, turns=1, **keys).play().play()

    assert RULES.phase(hex_game.state) == Finished((winner,))
    assert "The game is over" in hex_game.refusal("9th to Z-24")


def test_units_can_be_worth_points():
    hex_game = (
        HexGame("3rd 7-4-4 S-17", f"5th 1-1-4 R-18, points=3; {FAR}", turns=1).play("attack R-18").play()
    )

    assert "Blue wins on points. Points: Blue 3, Red 0" in hex_game.report()


def test_a_side_with_no_unit_left_or_to_come_has_lost():
    def after(red):
        return RULES.phase(HexGame("3rd 7-4-4 S-17", red).play("attack R-18").state)

    assert after("5th 1-1-4 R-18") == Finished(("Blue",))
    assert after(f"5th 1-1-4 R-18; {FAR}, turn=3").code == "T1-Red"
