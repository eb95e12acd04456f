"""The set-up, and steps 1 to 4."""

from collections import Counter

import pytest

from pbmserver.games.civilization.opening import TradeDeck
from pbmserver.games.diplomacy.board import map_names
from tests.games.civilization.sample_game import RULES, CivilizationGame, LoadedDice, treasury_game


def test_the_worked_example():
    # Austria and England are dealt six ones. Then come a 2, a 5 and the last card, Election.
    game = CivilizationGame(secret=[1] * 6 + [9, 35, 66])
    assert game["France"].books.hand == [2, 5, "Election"]
    assert (game.world.workers("FRANCE"), game.world.bureaucrats("FRANCE")) == (15, 3)
    assert game.view("France")["own"]["budget"] == 79

    game.play().play()

    assert game.told("conversion")[0]["due"] == [0, 0, 1]
    assert game.ledger() == {"budget": -70, "bureaucrats": -9, "units": -3, "workers": 70, "centres": 15}
    assert game["France"].books.balance == 3
    assert game.play().play().ledger()["election"] == -20


def test_the_set_up():
    game = treasury_game()

    assert [game.at(code) for code in ("PAR", "GAS", "BEL")] == [
        ("France", 2, 1),
        ("France", 1, 0),
        (None, 0, 0),
    ]
    assert game.units("Russia") == ["A MOS", "A WAR", "F SEV", "F STP/SC"]
    assert game.world.owned("TURKEY") == ["ANK", "ARM", "CON", "SMY", "SYR"]
    assert game["France"].level == 20
    assert game["France"].at_risk == ["Philosophy", "Engineering", "Literacy"]


@pytest.mark.parametrize("name", map_names())
def test_on_every_map_each_home_centre_and_no_other_province_has_a_unit(name):
    world = CivilizationGame(map=name).world
    homes = {code: province.home for code, province in world.board.provinces.items() if province.home}

    assert {code: unit.power for code, unit in world.units.items()} == homes


def test_where_a_map_lists_no_home_provinces_they_border_one_nation_alone():
    homes = CivilizationGame(map="chaos").world.terms.home_provinces

    assert (homes["SMYRNA"], homes["TUNIS"]) == (("SYR",), ("NAF",))
    assert not any("BUR" in provinces for provinces in homes.values())


def test_the_trade_deck():
    game = CivilizationGame()
    dealt = [card for nation in game.world.nations.values() for card in nation.books.hand]
    deck = Counter(TradeDeck(game.world).cards + dealt)

    assert len(game["Russia"].books.hand) == 4
    assert [deck.pop(value) for value in range(1, 10)] == [14, 10, 9, 8, 7, 6, 5, 4, 3]
    assert list(deck.values()) == [1] * 8


def test_a_bigger_map_uses_more_decks():
    assert len(TradeDeck(CivilizationGame(map="world").world).cards) == 3 * 74 - 51


def test_a_hand_and_a_balance_are_secret():
    game = CivilizationGame()
    game["France"].books.hand, game["France"].books.balance = ["Nuclear Meltdown"], 7654

    for seat in ("Germany", "GM", None):
        assert game.view(seat)["world"]["nations"]["FRANCE"]["books"] == {"balance": 0, "hand": []}
        assert "7654" not in str(game.view(seat))
    assert "7654" in str(game.view("France"))


@pytest.mark.parametrize(("face", "people"), [(3, (2, 1)), (4, (3, 0))])
def test_a_full_province_rolls_for_a_bureaucrat(face, people):
    game = CivilizationGame(red_tape=[]).treasury().put("GAS", "France", 3).put("PIC", "France", 0, 1)
    dice = LoadedDice([16] * 7 + [face])

    game.play(dice)

    assert dice.asked[7] == (6, "Gascony is full")
    assert game.at("GAS") == ("France", *people)
    assert (game.at("BUR"), game.at("PIC")) == (("France", 3, 0), ("France", 0, 1))


def test_workers_settle_an_empty_neutral_province():
    game = CivilizationGame().play(France="2 workers Pic-Bel")

    assert (game.at("BEL"), game.at("PIC")) == (("France", 2, 0), ("France", 0, 0))


def test_workers_keep_out_of_other_peoples_provinces():
    game = CivilizationGame().put("BEL", None, 1).put("SPA", None, rebel=True).put("PIE", "Italy")

    assert "belongs to Germany" in game.refusal("1 worker Bur-Ruh")
    assert "belongs to Italy" in game.refusal("1 worker Mar-Pie")
    assert "its own people" in game.refusal("1 worker Pic-Bel")
    assert "rebels" in game.refusal("1 worker Gas-Spa")
    assert "does not border" in game.refusal("1 worker Par-Mar")
    assert game.force(France=["1 workers BUR - RUH"]).at("BUR") == ("France", 2, 0)


def test_two_nations_workers_stand_each_other_off():
    game = CivilizationGame().play(France="2 workers Pic-Bel", Germany="1 worker Ruh-Bel")

    assert [game.at(code) for code in ("BEL", "PIC", "RUH")] == [
        (None, 0, 0),
        ("France", 2, 0),
        ("Germany", 2, 0),
    ]


def test_workers_over_the_limit_stay_home_the_last_ordered_first():
    game = CivilizationGame().play(France="1 worker Mar-Bur\n2 workers Par-Bur")

    assert [game.at(code)[1] for code in ("BUR", "MAR", "PAR")] == [3, 2, 3]


def test_those_who_leave_make_room_unless_they_are_turned_back():
    orders = "3 workers Par-Pic\n2 workers Pic-Bel"

    assert CivilizationGame().play(France=orders).at("PAR")[1] == 0
    assert CivilizationGame().play(France=orders, Germany="1 worker Ruh-Bel").at("PAR")[1] == 2


def test_boat_people_go_two_seas_and_then_one():
    game = CivilizationGame()
    assert "go 2 seas" in game.refusal("2 workers Bre-TYS")

    game.play(France="2 workers Bre-WES").play()

    assert game["France"].boats == {"WES": 2}
    assert game.ledger()["workers"] == 5 * 12
    assert "go 1 sea" in game.refusal("2 boat people WES-ION")
    assert game.play(France="1 boat person WES-TYS")["France"].boats == {"WES": 1, "TYS": 1}


def test_boat_people_land_only_in_a_higher_nation_up_to_its_limit():
    game = CivilizationGame()
    game["France"].boats = {"ENG": 3}
    assert "level is above" in game.refusal("3 boat people ENG-Wal")
    game["France"].lose(["Philosophy"])
    assert all("level is above" in game.refusal(f"3 boat people ENG-{port}") for port in ("Bel", "Bre"))

    game.play(France="land 3 boat people in Wales")

    assert (game.at("WAL"), game["France"].boats) == (("England", 3, 0), {"ENG": 2})


def test_boat_people_give_way_to_a_nations_own_workers():
    game = CivilizationGame()
    game["France"].boats = {"ENG": 1}
    game["France"].lose(["Philosophy"])

    game.play(France="1 boat person ENG-Wal", England="1 worker Lon-Wal")

    assert (game["France"].boats, game.at("LON")[1]) == ({"ENG": 1}, 2)


def test_without_astronomy_nothing_moves_by_sea():
    game = CivilizationGame().station("France", "F ENG", "A PIC")
    game["France"].lose(["Astronomy"])
    game["France"].boats = {"MAO": 1}

    for order in (
        "F Bre-MAO",
        "F Bre-Gas",
        "A Pic-Wal",
        "F ENG C A Pic-Wal",
        "1 worker Bre-MAO",
        "1 w MAO-WES",
    ):
        assert "Without Astronomy" in game.refusal(order)
    game.force(France=["F BRE - MAO", "A PAR - BUR"])
    assert game.units("France") == ["A BUR", "A MAR", "A PIC", "F BRE", "F ENG"]


def test_a_fleet_that_cannot_move_cannot_retreat():
    game = CivilizationGame().station("England", "F ENG", "F MAO")
    game["France"].lose(["Astronomy"])

    game.play(England="F ENG-Bre\nF MAO S F ENG-Bre")

    assert (game.phase.code, game.units("France")) == ("T1T", ["A MAR", "A PAR"])


def test_a_unit_takes_a_province_killing_its_bureaucrats_and_half_its_workers():
    game = CivilizationGame().put("BUR", "France", 3).put("PIE", "Italy", 1, 2)

    game.play(Germany="A Mun-Bur", France="A Mar-Pie", Turkey="A Con-Bul")

    assert [game.at(code) for code in ("BUR", "PIE", "BUL")] == [
        ("Germany", 2, 0),
        ("France", 1, 0),
        ("Turkey", 0, 0),
    ]


def test_workers_move_before_units():
    game = CivilizationGame().play(France="2 workers Bur-Bel", Germany="A Mun-Bur")

    assert (game.at("BEL"), game.at("BUR")) == (("France", 2, 0), ("Germany", 0, 0))


def test_a_dislodged_unit_retreats_and_takes_the_province_it_enters():
    game = CivilizationGame().station("Germany", "A BUR").play(France="A Par-Bur\nA Mar S A Par-Bur")
    assert (game.phase.code, game.phase.waiting) == ("T1R", ("Germany",))

    game.play(Germany="A Bur-Gas")

    assert (game.phase.code, game.at("GAS")) == ("T1T", ("Germany", 1, 0))


def test_a_retreat_that_concerns_no_player_is_skipped():
    game = CivilizationGame().station("Germany", "A BUR")
    game.world.players.remove("GERMANY")

    game.play(France="A Par-Bur\nA Mar S A Par-Bur")

    assert (game.phase.code, game.units("Germany")) == ("T1T", ["A BER", "A MUN", "F KIE"])


def test_each_unit_that_fought_a_foreigner_costs_three():
    game = CivilizationGame().play(
        France="A Par-Bur\nA Mar S A Par-Bur",
        Germany="A Mun-Bur",
        Italy="A Ven-Tri",
        Turkey="A Con-Smy\nA Smy-Con",
    )

    game.play()

    costs = {
        name: game.ledger(name).get("battles") for name in ("France", "Germany", "Italy", "Austria", "Turkey")
    }
    assert costs == {"France": -3, "Germany": -3, "Italy": -3, "Austria": -3, "Turkey": None}


def test_a_nation_with_no_piece_is_out():
    game = CivilizationGame()
    for code in game.world.owned("TURKEY"):
        game.put(code, "Turkey")
        game.world.units.pop(code, None)

    game.put("ARM", "Turkey", 2).play(Russia="F Sev-Arm")

    assert RULES.out(game.world.to_json()) == ["Turkey"]
    assert "Turkey" not in game.phase.waiting
    assert game.at("CON") == (None, 0, 0)


def test_a_team_shares_out_units_and_workers():
    game = CivilizationGame()
    view = game.view("France")

    assert RULES.pick(view, "Paris and Gascony") == ("PAR", "people GAS", "people PAR")
    assert all(RULES.pick(view, name) == (key,) for key, name in RULES.pieces(view).items())
    assert "Narnia" in RULES.pick(view, "Narnia").reason
    orders = ("A PAR - BUR", "2 workers PAR - BUR", "pension 2")
    assert [RULES.moves(view, order) for order in orders] == [("PAR",), ("people PAR",), ()]
    events = game.play(France="A Par-Bur\n1 worker Par-Bur").events
    assert [RULES.follow(events, "France", key) for key in ("PAR", "people PAR")] == ["BUR", "people PAR"]
