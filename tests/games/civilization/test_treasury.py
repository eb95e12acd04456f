"""Steps 5 to 9, and the end of the game."""

import pytest

from pbmserver.core.notify.templates import Templates
from pbmserver.core.phases.results import visible
from pbmserver.ruleset import Finished
from tests.games.civilization.sample_game import RULES, CivilizationGame, LoadedDice, treasury_game

CARDS = [
    *("Agribusiness", "Astrology", "Bean Counters", "Concrete", "Credit Cards", "Faddism", "Fundamentalism"),
    *("Heavy Metal", "Lawyers", "Plastic", "Politics", "Polyester", "Quackery", "Television", "Television"),
    "Tupperware",
]


def dealing_france(*cards):
    """Return dice with which Austria and England draw Tupperware, and France these cards."""
    deck, faces = list(CARDS), [16, 16]
    for card in cards:
        faces.append(deck.index(card) + 1)
        deck.remove(card)
    return LoadedDice(faces)


def test_conversions_for_centres_then_for_bureaucrats_then_for_institutions_at_risk():
    game = CivilizationGame(growth=0).treasury().put("BEL", "France", 5, 1)
    game["France"].lose(["Philosophy", "Engineering"])

    game.play()

    # The fourth centre makes a fifth bureaucrat. Democracy, Medicine, Agriculture and Literacy are at risk.
    assert game.told("conversion")[0]["due"] == [1, 1, 2]
    assert game.at("BEL") == ("France", 1, 5)


def test_an_institution_at_risk_in_two_columns_counts_once():
    game = CivilizationGame().treasury()
    game["France"].lose(["Literacy", "Architecture"])

    assert game.play().told("conversion") == []


def test_conversions_fall_on_the_most_workers_then_by_name_unless_the_player_says():
    assert CivilizationGame().treasury().play().told("conversion")[0]["where"] == [["Brest", 1]]
    assert CivilizationGame().treasury().play(France="convert 1 in Gas").told("conversion")[0]["where"] == [
        ["Gascony", 1]
    ]


def test_a_centre_with_no_worker_yields_nothing_and_loses_a_bureaucrat_next_turn():
    game = treasury_game().put("PAR", "France", 0, 1).play()
    assert (game.ledger()["centres"], game.told("removal")) == (10, [])

    game.play().play(France="remove 1 bureaucrat in Marseilles")

    assert (game.at("MAR"), game.world.bureaucrats("FRANCE")) == (("France", 2, 0), 2)


def test_pensioners_leave_the_board_and_cost_one_fifty_rounded_up_every_turn():
    game = treasury_game().play(France="pension 3")
    assert (game.world.bureaucrats("FRANCE"), game.ledger()["pensions"]) == (0, -5)

    game.play().play()

    assert game.ledger()["pensions"] == -5
    assert "bureaucrats" not in game.ledger()


def test_a_pension_may_name_its_province_and_takes_only_those_there():
    game = treasury_game().play(France="pension 2 in Paris")

    assert (game["France"].pensioners, game.at("PAR")) == (1, ("France", 2, 0))


def test_pensions_are_reckoned_exactly():
    game = treasury_game(pension_cost=1.1)
    game["France"].pensioners = 50

    assert game.play().ledger()["pensions"] == -55


@pytest.mark.parametrize(
    ("pensioners", "people"),
    [
        (9, {"PAR": (2, 4), "BEL": (1, 0)}),
        (15, {"PAR": (0, 6), "BEL": (1, 0)}),
        (21, {"BEL": (0, 6), "GAS": (1, 0)}),
        (30, {"GAS": (0, 3), "RUH": (1, 0)}),
        (40, {"RUH": (0, 3)}),
    ],
)
def test_below_level_ten_the_pensioners_come_back(pensioners, people):
    game = treasury_game(pension_cost=0).put("BEL", "France", 1).put("RUH", "France", 1)
    game["France"].columns[1:3] = [[], []]
    game["France"].pensioners = pensioners
    assert game.play().play()["France"].pensioners == pensioners

    game.play(dealing_france("Faddism"))

    assert (game["France"].level, game["France"].pensioners) == (9, 0)
    assert {code: game.at(code)[1:] for code in people} == people
    assert "Below level 10" in game.play().refusal("pension 1")


def test_a_build_costs_five_and_the_face_of_a_card_and_a_disaster_adds_nothing():
    game = treasury_game()
    del game.world.units["PAR"], game.world.units["BRE"]

    game.play(LoadedDice(secret=[44, 51]), France="build A Paris, F Brest")

    builds = [line["amount"] for line in game.told("ledger")[0]["lines"] if line["item"] == "build"]
    assert (builds, game.ledger()["units"]) == ([-14, -5], -1)
    assert (game.units("France"), game.told("disaster")) == (["A MAR", "A PAR", "F BRE"], [])


def test_builds_go_in_empty_owned_home_centres():
    game = treasury_game().put("BEL", "France", 1).put("BRE", "England")
    del game.world.units["BRE"], game.world.units["STP"]

    assert "already stands" in game.refusal("build A Paris")
    assert "not one of your home centres" in game.refusal("build A Belgium")
    assert "not yours" in game.refusal("build A Brest")
    assert len(game.read("build F StP", seat="Russia").problems[0].readings) == 2
    assert game.read("build F StP/nc", seat="Russia").orders == ("build F STP/NC",)
    assert treasury_game(build_anywhere=True).put("BEL", "France").read("build A Bel").orders == (
        "build A BEL",
    )


def test_aid_takes_a_bureaucrat_along_for_each_five_dollars():
    game = treasury_game()
    game["Italy"].lose(["Philosophy"])

    game.play(France="give Italy $14", Italy="accept $14 from France")

    assert (game.ledger()["aid_given"], game.ledger("Italy")["aid_taken"]) == (-14, 14)
    assert (game.world.bureaucrats("FRANCE"), game.world.bureaucrats("ITALY")) == (1, 5)


def test_aid_goes_only_downhill():
    assert "lower level" in treasury_game().refusal("give Italy $20")
    assert "lower level" in treasury_game().refusal("accept $20 from Italy")


@pytest.mark.parametrize("reply", ["", "accept $15 from France"])
def test_there_is_no_deal_unless_both_name_the_same_terms_and_the_offer_stays_private(reply):
    game = treasury_game()
    game["Italy"].lose(["Philosophy"])

    game.play(France="give Italy $20", Italy=reply)

    assert "aid_given" not in game.ledger()
    assert [event.audience for event in game.events if "$20" in str(event.data)] == [("France",)]


def test_a_unit_is_sold_with_its_province():
    game = treasury_game().play(France="sell A Mar to Italy for $30", Italy="buy A Mar from France for $30")

    assert (game.at("MAR"), "A MAR" in game.units("Italy")) == (("Italy", 2, 1), True)
    assert (game.ledger()["sold"], game.ledger("Italy")["bought"]) == (30, -30)
    assert (game.ledger()["centres"], game.ledger("Italy")["centres"]) == (10, 20)


def test_a_unit_is_sold_only_once():
    game = treasury_game().force(
        France=["sell MAR to ITALY for $1", "sell MAR to GERMANY for $1"],
        Italy=["buy MAR from FRANCE for $1"],
        Germany=["buy MAR from FRANCE for $1"],
    )

    assert (game.at("MAR")[0], "bought" in game.ledger("Italy")) == ("Germany", False)


def test_a_shortfall_is_carried_doubled():
    game = treasury_game().treasury(France=[6]).play()
    assert game["France"].books.balance == -12

    assert game.play().play().ledger()["deficit"] == -24


@pytest.mark.parametrize(("carried", "balance", "extra"), [(7, -45, 0), (6, 0, 2), (-14, 0, 2), (-15, 0, 3)])
def test_a_deficit_above_what_the_workers_yield_costs_a_card_for_each_forty(carried, balance, extra):
    # $112 is due and $60 comes in, of which the workers yield $45.
    game = treasury_game().treasury(France=[5, 5])
    game["France"].books.balance = carried

    game.play()

    assert game["France"].books.balance == balance
    assert len(game.told("decline")[0]["draws"]) == 1 + extra


def test_the_forecast_is_what_happens_if_nothing_is_ordered():
    game = CivilizationGame().treasury(France=[9, 2])
    expected = game.view("France")["own"]["forecast"]["balance"]

    assert game.play()["France"].books.balance == expected == -37


def test_forty_dollars_buys_off_the_card_but_not_those_for_a_deficit():
    game = treasury_game().treasury(France=[1], Italy=[9, 9]).play(France="buy off", Italy="buy off")

    assert (game.ledger()["buy_off"], game.told("decline")[0]["draws"]) == (-40, [])
    assert [draw["deficit"] for draw in game.told("decline", "Italy")[0]["draws"]] == [True] * 5


@pytest.mark.parametrize(
    ("card", "level"), [("Faddism", 19), ("Politics", 20), ("Bean Counters", 18), ("Television", 18)]
)
def test_a_card_destroys_its_target_only_while_at_risk_and_in_every_column(card, level):
    assert treasury_game().play(dealing_france(card))["France"].level == level


def test_television_destroys_each_of_its_targets_that_is_at_risk():
    game = treasury_game()
    game["France"].columns = [["Literacy", "Law"], ["Drama & Poetry"]]

    assert game.play(dealing_france("Television"))["France"].columns == [["Law"], []]


def test_cards_are_drawn_one_at_a_time():
    game = treasury_game().treasury(France=[6, 6])

    game.play(dealing_france("Lawyers", "Faddism", "Politics"))

    assert game["France"].columns[0] == ["Law", "Literacy", "Architecture"]


def test_cards_are_reported_in_the_order_drawn():
    game = treasury_game().treasury(France=[6, 6]).play(dealing_france("Lawyers", "Faddism", "Politics"))

    report = Templates(None).render("fall-of-civilization/events.txt", events=visible(game.events, []))

    drawn = "in this order: Lawyers (no harm), Faddism (PHILOSOPHY falls), Politics (DEMOCRACY falls)"
    assert drawn in " ".join(report.split())


def test_a_receipt_forecasts_what_a_buy_off_leaves_and_its_cancellation():
    game = treasury_game().treasury(France=[1])
    reading = game.read("buy off")
    cancelled = game.read("cancel buy off", reading.orders)

    balance = game.play(France="buy off")["France"].books.balance

    assert balance == -2
    assert "With these orders you end the turn $2 short, which becomes a debt of $4." in reading.remarks
    assert "With these orders you end the turn with $38." in cancelled.remarks


def test_a_receipt_forecasts_the_cards_that_a_buy_off_would_cost():
    game = treasury_game().treasury(France=[5, 5])
    remark = game.read("buy off").remarks[-1]

    assert game.play(France="buy off").told("decline")[0]["extra"] == 3
    assert remark.endswith("$92 short, which costs you 3 extra cards.")


def test_the_forecast_of_a_build_is_out_by_just_the_overrun():
    game = treasury_game().treasury(France=[1])
    game.world.units.pop("PAR", None)
    remark = game.read("build A Paris").remarks[-1]

    lines = game.play(France="build A Paris").told("ledger")[0]["lines"]

    before = sum(line["amount"] + line.get("overrun", 0) for line in lines)
    assert remark.endswith(f"with ${before}. That is before the overrun on each build.")


def test_a_nation_with_no_institution_is_out_and_leaves_its_workers_behind():
    game = treasury_game()
    game["France"].columns = [["Pottery"]]

    game.play()

    assert RULES.out(game.world.to_json()) == ["France"]
    assert (game.at("PAR"), game.units("France")) == ((None, 2, 0), [])


@pytest.mark.parametrize(("spared", "winners"), [(["Italy"], ("Italy",)), ([], ("Austria", "Italy"))])
def test_the_last_nation_wins_and_those_that_fall_last_together_share(spared, winners):
    game = treasury_game()
    for name in ("England", "France", "Germany", "Russia", "Turkey"):
        game[name].columns = [["Pottery"]]
    game.play().play()
    for name in {"Austria", "Italy"} - set(spared):
        game[name].columns = [["Pottery"]]

    assert game.play().phase == Finished(winners)


def test_a_nation_that_nobody_plays_cannot_win():
    game = treasury_game()
    game.world.players = ["FRANCE", "ITALY"]
    game["France"].columns = [["Pottery"]]

    assert game.play().phase == Finished(("Italy",))
