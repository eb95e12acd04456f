"""Free set-up within an area."""

import json

import pytest

from pbmserver.ruleset import OptionError
from tests.games.hex.sample_game import RULES, HexGame, configured, scenario
from tests.games.hex.test_by_mail import pictures, places
from tests.helpers.server import address, game_table

AREAS = {"West": "S-10..S-12", "East": "S-13..S-20", "Camp": "S-10"}
PASS = 'rules = "hex"\nscenario = "pass"'


def setting_up(blue="3rd 4-4-4 ?, setup=West; 4th 4-4-4 S-11, setup=West", red="5th 2-2-4 Z-25", **keys):
    return HexGame(blue, red, setup=AREAS, **keys)


@pytest.mark.real_pictures
def test_both_sides_set_up_by_mail_and_then_the_first_moves(club):
    club.start(PASS, players=("Blue", "Orange"))
    assert "Set up in Uplands, which is B-11..I-12" in club.last("Orange")
    assert pictures(club.last("Orange"))
    assert "Orange's turn to set up" in club.reply("Blue", "R-4 at B-7")

    receipt = club.reply("Orange", "2 Gds at F-9\n9/1 and 9/2 in Selby\nREADY")
    assert "2 Gds at F-9" in receipt and "5 Gds (it starts in B-12)" in receipt
    assert "Orange 2 Gds (15-20-4) sets up in F-9" in club.last("Blue", "Setup-Orange Results")

    club.reply("Blue", "PHASE T1-Blue\nR-4-B-10")
    club.reply("Blue", "R-4 at B-5\n12/1: E-6\nREADY")
    assert "12/1 from E-6 to E-7" in club.reply("Blue", "12/1-E-7\nREADY")

    assert club.results() == ["Setup-Orange", "Setup-Blue", "T1-Blue"]
    assert [places(club)[name] for name in ("R-4", "12/1", "5 Gds")] == ["B-10", "E-7", "B-12"]


def test_a_silent_player_gets_the_hexes_shown(club):
    club.start(PASS, players=("Blue", "Orange"))
    club.reply("Orange", "All hold\nREADY")
    assert "R-4 at F-3" in club.last("Blue", "Setup-Orange Results")

    club.tick(club.deadline)
    club.tick("+25h")

    assert (club.results(), places(club)["R-4"]) == (["Setup-Orange", "Setup-Blue"], "F-3")


def test_the_first_set_up_does_not_wait_for_a_silent_player_either(club):
    club.start(PASS, players=("Blue", "Orange"))
    club.tick(club.deadline)
    assert club.results() == [] and "Orange" in club.last("gm").subject

    club.tick("+25h")

    assert club.results() == ["Setup-Orange"]
    assert f"5 Gds at {places(club)['5 Gds']}" in club.mails_to("Orange")[0]


@pytest.mark.parametrize(("cancel", "left"), [("cancel all", []), ("cancel 5 Gds", ["2 Gds to F-9"])])
def test_what_the_receipt_calls_cancelled_is_off_the_file(club, cancel, left):
    club.start(PASS, players=("Blue", "Orange"))
    club.reply("Orange", "2 Gds at F-9\n5 Gds holds")

    assert "Cancelled: 5 Gds holds" in club.reply("Orange", cancel) and club.orders("Orange") == left


def test_each_member_of_a_team_places_only_their_own(club):
    teams = f'[games.heron.teams]\norange = ["{address("bob")}"]'
    club.configure(game_table(settings=PASS, players=("Blue", "Orange")), teams)
    club.tick()
    club.reply("Orange", "ASSIGN 9/1, 2 Gds TO bob")

    assert "Not taken" in club.reply("bob", "9/1 at E-12\n2 Gds at E-13\n5 Gds at E-11")
    club.reply("Orange", "9/2 at E-12")

    assert club.orders("Orange") == ["2 Gds to E-13", "9/1 to E-12", "9/2 to E-12"]


def test_the_list_in_the_mail_can_be_edited_and_sent_back(club):
    club.start(PASS, players=("Blue", "Orange"))
    text = club.last("Orange").text
    copied = text[text.index('(Write orders like "NAME at') :].split("\n\n")[0]

    club.reply("Orange", copied.replace("9/2 at D-12", "9/2 at E-12") + "\nREADY")

    assert (club.results(), places(club)["9/2"]) == (["Setup-Orange"], "E-12")


@pytest.mark.parametrize(
    ("order", "why"),
    [
        ("3rd at S-13", "3rd sets up in West (S-10..S-12), and S-13 is outside it"),
        ("3rd at S-12", "The enemy holds S-12"),
        ("3rd at S-10", "S-10 would hold Fort and 3rd, and the stacking limit is 1"),
        ("Fort at S-11", "Fort starts in S-10, and cannot be placed elsewhere"),
        ("3rd attacks S-12", "units are only placed"),
        ("Turn 1: 3rd to S-11", "put PHASE T1-Blue above them"),
    ],
)
def test_a_refusal(order, why):
    game = setting_up("3rd 4-4-4 ?, setup=West; Fort 1-1-1 S-10", "5th 2-2-4 S-12", rules={"stacking": 1})

    assert why in game.refusal(order)


def test_a_unit_with_no_order_gives_way_unless_it_has_nowhere_to_go():
    blue = "3rd 4-4-4 ?, setup=West; 4th 4-4-4 S-11, setup=West; 6th 1-1-1 ?, setup=Camp"
    game = setting_up(blue, rules={"stacking": 1})
    assert "leaves no room for 6th in Camp" in game.refusal("3rd at S-10")

    assert game.play("3rd at S-11").at("3rd", "4th", "6th") == ["S-11", "S-12", "S-10"]
    assert RULES.phase(game.state).code == "T1-Blue"


def test_nobody_sees_a_default_hex_or_a_hidden_units_set_up():
    red = "5th 2-2-4 ?, setup=East, hidden; 7th 2-2-4 ?, setup=East, hidden"
    game = setting_up(red=red, rules={"searches": 1}, areas={"Sea": "O-10..Z-20"})
    assert [unit["at"] for unit in game.view("Red")["units"] if unit["side"] == "Blue"] == ["", ""]

    game.play("5th at S-19, 7th at S-13")
    picture = RULES.picture(game.view("Blue"), "")
    assert "S-19" not in game.report("Blue") + json.dumps([game.view("Blue"), picture])
    assert "5th (2-2-4) sets up in S-19" in game.report("Red")
    assert (game.seen_by("Blue"), picture["setup"]) == ({"3rd", "4th"}, {"West": "Blue"})

    assert game.play("3rd at S-12").seen_by("Blue") == {"3rd", "4th", "7th"}


def test_a_place_is_taken_only_by_a_unit_that_ends_the_set_up_in_it():
    game = setting_up(places={"Ash": {"at": "S-11"}, "Elm": {"at": "S-12"}})

    assert game.play("3rd and 4th in Elm").state["owners"] == {"Ash": "", "Elm": "Blue"}


def test_an_unedited_line_of_the_list_does_not_undo_an_order_above_it():
    reading = setting_up().read("4th at S-12\n4th at S-11  (4-4-4)")

    assert reading.orders == ("4th to S-12",)
    assert "This letter also moves 4th" in reading.problems[0].reason


def test_moves_lists_the_area():
    assert RULES.choices(setting_up().view("Blue"), "3rd") == ("3rd can set up in S-10 to S-12.",)


@pytest.mark.parametrize(
    ("blue", "red", "message"),
    [
        ("3rd 4-4-4 ?", "Z-25", "3rd.at: this key is needed. Add it, or name an area"),
        ("3rd 4-4-4 ?, setup=Wets", "Z-25", '3rd.setup: there is no area "Wets". Write West, East or Camp'),
        ("3rd 4-4-4 S-15, setup=West", "Z-25", "3rd.at: S-15 is outside West"),
        ("3rd 4-4-4 S-10, setup=West, turn=2", "Z-25", "3rd.setup: a unit that arrives later"),
        ("3rd 4-4-4 ?, setup=Camp", "S-10", "setup.Camp: it has no room"),
        ("3rd 4-4-4 ?, setup=West", "?, setup=Camp", "setup.West: both sides could set up in S-10"),
        ("3rd 4-4-4 ?, setup=West", "S-12, hidden", "setup.West: Red may have a hidden unit in S-12"),
    ],
)
def test_a_fault_names_its_key_and_its_fix(blue, red, message):
    with pytest.raises(OptionError) as fault:
        configured(scenario(blue, f"5th 2-2-4 {red}", setup=AREAS))

    assert message in fault.value.fix
