"""Roads, terrain that stops a unit, and step losses from isolation."""

import pytest

from pbmserver.dice import seeded
from pbmserver.games.hex import scenario_file
from pbmserver.ruleset import OptionError
from tests.games.hex.sample_game import RULES, HexGame, configured, scenario

FAR_OFF = "5th 1-1-1 Z-25"
RIDGE = {"terrain": {"r": {"name": "ridge", "stop": True}}}
WALL = {f"{row}-13": "r" for row in "OPQRSTUVWXYZ"}


def on_road(blue="3rd 4-4-2 S-10", red=FAR_OFF, road=None, **keys):
    return HexGame(blue, red, roads={"High Road": {"hexes": "S-10..S-25", **(road or {})}}, **keys)


@pytest.mark.parametrize(("cost", "last"), [("1/3", 16), (0.5, 14), (1, 12)])
def test_a_road_has_its_own_cost_whatever_it_crosses(cost, last):
    game = on_road(road={"cost": cost}, ground={"S-11": "m"}, rivers="S-11/S-12")

    assert "movement points" in game.refusal(f"3rd to S-{last + 1}")
    assert game.play(f"3rd to S-{last}").at("3rd") == [f"S-{last}"]


def test_a_refusal_counts_in_fractions():
    assert "has 2 movement points, and needs 2 1/3" in on_road(road={"cost": "1/3"}).refusal("3rd to S-17")


def test_a_road_does_not_help_a_unit_that_enters_it_from_the_side():
    game = on_road("3rd 4-4-2 T-11", road={"cost": "1/2"}, ground={f"S-{n}": "m" for n in range(10, 26)})

    assert "needs 3 1/2" in game.refusal("3rd to S-13 via S-12")


def test_a_bonus_may_be_used_in_the_middle_of_a_move_and_once_only():
    game = on_road("3rd 4-4-2 T-10", road={"bonus": 10})

    assert "needs 3" in game.refusal("3rd to R-23")
    assert "needs 3" in game.refusal("3rd to R-23 via S-15")
    assert game.play("3rd to R-22").at("3rd") == ["R-22"]


def test_a_zone_of_control_stops_a_unit_on_a_road():
    game = on_road(red="5th 1-1-1 R-14", road={"bonus": 10})

    assert "zone of control" in game.refusal("3rd to S-18")


def test_a_unit_with_no_movement_gets_no_bonus():
    game = on_road("Fort 0-4-0 S-10", road={"bonus": 10})

    assert RULES.choices(game.view("Blue"), "") == ("Fort in S-10 cannot move.",)


def test_a_refusal_names_the_enemy_who_bars_the_way_round_such_terrain():
    ground = {at: kind for at, kind in WALL.items() if at != "T-13"}

    assert not HexGame("3rd 4-4-6 S-12", FAR_OFF, ground=ground, **RIDGE).refusal("3rd to S-15")
    barred = HexGame("3rd 4-4-6 S-12", "5th 4-4-4 U-14; 6th 4-4-4 U-13", ground=ground, **RIDGE)
    assert "zone of control" in barred.refusal("3rd to S-15")


def test_terrain_stops_a_unit_until_its_next_turn():
    game = HexGame("3rd 4-4-6 S-12", FAR_OFF, ground=WALL, **RIDGE)
    assert "must stop on entering ridge, as at S-13" in game.refusal("3rd to S-14")
    assert "must stop on entering ridge" in game.refusal("3rd to S-14 via S-13")

    assert game.play("3rd to S-13").play().play("3rd to S-19").at("3rd") == ["S-19"]


def test_a_path_goes_round_a_stop_or_takes_the_road_through_it():
    game = HexGame("3rd 4-4-6 S-12", FAR_OFF, ground={"S-13": "r"}, **RIDGE).play("3rd to S-14")
    assert "S-13" not in game.told("moved")[0]["path"]

    # The cheapest way into S-13 is from the side, and would end there.
    game = on_road("3rd 4-4-4 T-12", ground=WALL, **RIDGE).play("3rd to S-15 via S-13")
    assert game.told("moved")[0]["path"] == ["T-12", "S-12", "S-13", "S-14", "S-15"]


def test_the_bot_takes_the_road():
    places = {"Ash": {"at": "S-25", "owner": "Red", "points": 1}}
    game = on_road("3rd 4-4-4 T-10", road={"cost": "1/3"}, places=places, ground=WALL, **RIDGE)

    (at,) = game.play(RULES.bot(game.view("Blue"), seeded("a", "b"))).at("3rd")

    assert int(at[2:]) >= 16


def test_isolation_takes_steps_until_none_is_left():
    rules = {"step_losses": True, "isolation": 2, "isolation_steps": 2}
    sides, lake = ({"home": "O-10"}, {"home": "Z-25"}), dict.fromkeys(("O-11", "P-10"), "~")
    game = HexGame("3rd 4-4-4 S-12; 4th 1-1-1 O-10", FAR_OFF, rules=rules, sides=sides, ground=lake)

    assert "it begins to lose steps in 1 more turn" in game.play().report()
    assert "3rd loses 2 steps to isolation in S-12; it is now 12-12-4" in game.play().play().report()
    assert game.play().play()["3rd"]["steps"] == 1
    assert "3rd is lost to isolation" in game.play().play().report()
    assert game["4th"]["steps"] == 5


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"roads": {"A": {"hexes": "S-10 S-12"}}}, "roads.A.hexes: S-10 does not touch S-12. Add"),
        ({"roads": {"A": {"hexes": "S-10..T-12"}}}, "not a straight line. Split it"),
        ({"roads": {"A": {"hexes": "S-10"}}}, "at least two hexes"),
        ({"roads": {"A": {"hexes": "S-9 S-10"}}}, "roads.A.hexes: S-9 is not on the map"),
        ({"roads": {"A": {"hexes": "S-10 S-11", "cost": 0.33}}}, "roads.A.cost: write a cost above 0"),
        ({"roads": {"A": {"hexes": "S-10 S-11", "cost": "1/0"}}}, 'a fraction like "1/2"'),
        ({"roads": {"A": {"hexes": "S-10 S-11", "bonsu": 1}}}, "Did you mean bonus?"),
        ({"roads": "S-10 S-11"}, "roads: under [roads], write each road like"),
        ({"roads": {"A": "S-10 S-11"}}, "roads.A: under [roads], write each road like"),
        ({"roads": {"A": {"hexes": "S-10 S-11"}}, "ground": {"S-11": "~"}}, "S-11 is water"),
        ({"roads": {"A": {"hexes": "S-10 S-11"}}, "blocked": "S-11/S-10"}, "S-10/S-11 is blocked"),
        ({"rules": {"isolation_steps": 1}}, "rules.isolation_steps: it needs step_losses = true"),
    ],
)
def test_a_fault_names_its_key_and_its_fix(keys, message):
    with pytest.raises(OptionError) as fault:
        configured(scenario("3rd 4-4-4 O-10", FAR_OFF, **keys))

    assert message in fault.value.fix


def test_a_stored_game_has_none_of_the_newer_keys_and_plays_on():
    options = RULES.configure({"scenario": "ford"}, str).options["scenario"]
    assert {"roads", "setup", "isolation_steps"}.isdisjoint({*options, *options["rules"]})
    assert scenario_file.Scenario.model_validate(options) == scenario_file.chosen({}, str)

    game = HexGame("3rd 4-4-4 S-12", FAR_OFF)
    for part in (game.state, game.state["scenario"], *game.state["units"]):
        for key in ("placing", "roads", "setup"):
            part.pop(key, None)

    assert game.play("3rd to S-14").at("3rd") == ["S-14"]
