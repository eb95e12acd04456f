import re
import tomllib

import pytest

from pbmserver.config.policy import check_game
from pbmserver.config.settings import SettingError
from pbmserver.conformance import check
from pbmserver.dice import seeded
from pbmserver.games.civilization.options import KEYS
from pbmserver.games.civilization.terms import Terms
from pbmserver.games.diplomacy.board import map_names
from tests.games.civilization.sample_game import RULES, CivilizationGame, treasury_game
from tests.helpers import manual
from tests.helpers.server import JUDGE

MANUAL = manual.page("civilization")
SMALL = {
    "institutions": [["Cheese Making", "Opera"], ["Opera"]],
    "decline_deck": {"Diets": {"targets": ["Cheese Making"]}, "Radio": {"targets": ["Opera"], "copies": 3}},
    **dict.fromkeys(("seafaring", "terrorism_target", "famine_guard"), ""),
    "red_tape": [],
    "fanaticism_targets": ["Cheese Making"],
}


def complaint(**keys):
    with pytest.raises(SettingError) as error:
        check_game({"rules": "fall-of-civilization", "gm": "gm@example.org", **keys}, str)
    return str(error.value.args)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"worker_yeild": 4}, "did you mean worker_yield"),
        ({"preset": "quick"}, '"printed" or "short"'),
        ({"map": "mars"}, "the maps are"),
        ({"worker_yield": "5"}, "whole number from 0 to 10000"),
        ({"centres_per_conversion": 0}, "from 1 to 99"),
        ({"pension_cost": float("nan")}, "like 1.5"),
        ({"centre_limit": 2}, "starts with 3 people"),
        ({"crowding_roll": 7}, "at most 6"),
        ({"trade_cards": [0]}, "no trade card"),
        ({"disasters": {"Flood": 1}}, '"Flood" is not a disaster'),
        ({"red_tape": ["Laws"]}, '"Laws" is not an institution'),
        ({"institutions": [["<b>"]]}, "30 letters"),
        ({"institutions": [["Law", "Law"]]}, "named twice"),
        ({"decline_deck": {"Lawyers": {"targets": ["Law"]}}}, "no card destroys Philosophy"),
        ({"home_provinces": {"France": ["Belgium"]}}, "Belgium is a centre"),
        ({"home_provinces": {"France": ["Ruh"], "Italy": ["Ruh"]}}, "listed twice"),
        ({"home_provinces": {"Spain": []}}, "not a power"),
    ],
)
def test_a_bad_value_is_refused_with_the_fix(keys, words):
    assert words in complaint(**keys)


@pytest.mark.parametrize("key", KEYS)
def test_every_key_has_an_error_of_its_own_and_a_place_in_the_manual(key):
    words = complaint(**{key: [[[]]]})

    assert key in words and "write" in words
    assert f"`{key}`" in MANUAL


def test_the_manual_gives_the_true_defaults():
    rows = re.findall(r"(?m)^\| (`[a-z_`, ]+`) \| ([\d., ]+) \|", MANUAL)
    stated = {
        k: float(v)
        for keys, values in rows
        for k, v in zip(re.findall(r"\w+", keys), values.split(", "), strict=True)
    }

    assert stated == {key: value for key, value in Terms() if isinstance(value, int | float)}


@pytest.mark.parametrize("text", re.findall(r"(?ms)^```toml\n(.*?)^```", MANUAL))
def test_the_manuals_configs_pass_check(club, text):
    assert tomllib.loads(text)["games"]
    club.path.write_text(f'[server]\naddress = "{JUDGE}"\n{text}')

    assert "is good" in club.cli("check").output


def test_the_manuals_orders_are_taken():
    section = MANUAL.partition("## Orders")[2].partition("\n## ")[0]
    orders = [o for cell in re.findall(r"(?m)^\| (`.*?`) \|", section) for o in re.findall("`(.*?)`", cell)]
    games = [CivilizationGame(), CivilizationGame().treasury(France=["Terrorism", "Nuclear Meltdown"])]
    for game in games:
        game["France"].lose(["Music"])
        game["Italy"].lose(["Music", "Law"])
        game["France"].boats, game["France"].kept = {"ENG": 2}, ["Terrorism"]
    games[1].world.leaks = [["FRANCE", "MAR"]]
    del games[1].world.units["PAR"], games[1].world.units["BRE"]

    assert len(orders) > 20
    for order in orders:
        readings = [game.read(order) for game in games]
        assert any((each.orders or each.remarks) and not each.problems for each in readings), order


def test_numbers_change_the_game_and_a_key_outranks_the_preset():
    game = treasury_game(worker_yield=7, unit_cost=2, preset="short", decline_cards=2).play()

    assert (game.ledger()["workers"], game.ledger()["units"]) == (63, -6)
    assert len(game.told("decline")[0]["draws"]) == 2


def test_a_gm_may_redraw_the_homelands():
    game = treasury_game(home_provinces={"France": ["Ruhr", "Pic"]})

    assert [game.at(code)[0] for code in ("RUH", "GAS", "SIL")] == ["France", None, "Germany"]


def test_a_gm_may_invent_institutions():
    game = treasury_game(**SMALL)

    assert game.read("sacrifice cheese making").orders == ("sacrifice Cheese Making",)
    assert game.play()["France"].columns == [["Cheese Making"], []]
    check(RULES, SMALL, seeds=1, phases=6)


@pytest.mark.parametrize("name", ["ancmed", "hundred"])
def test_it_conforms_on_other_maps(name):
    check(RULES, {"map": name, "preset": "short", "disasters": {"Nuclear Meltdown": 9}}, seeds=1, phases=6)


@pytest.mark.parametrize("name", map_names())
def test_bots_write_orders_that_are_taken_on_every_map(name):
    game, dice = CivilizationGame(map=name, preset="short"), seeded(name, "test")
    for _ in range(4):
        game.play(dice, **{seat: RULES.bot(game.view(seat), dice) for seat in game.phase.waiting[:4]})

    assert game.world.turn > 1
