"""Step 10, and the cards that are passed in step 7."""

import pytest

from pbmserver.core.notify.templates import Templates
from pbmserver.dice import seeded
from pbmserver.games.civilization.opening import TradeDeck
from tests.games.civilization.sample_game import RULES, treasury_game


def dealt(card, **options):
    return treasury_game(**options).treasury(France=[card])


def test_terrorism_kills_two_and_destroys_law_with_everything_above_it():
    game = dealt("Terrorism").play()

    assert game["France"].columns[0] == ["Literacy", "Architecture"]
    assert [game.at(code)[1] for code in ("BRE", "MAR", "PAR")] == [1, 1, 2]


def test_terrorism_destroys_nothing_once_law_is_gone_and_the_player_may_place_the_dead():
    game = dealt("Terrorism")
    game["France"].lose(["Law"])

    game.play(France="lose 1 worker in Gascony and 1 in Picardy")

    assert (game["France"].level, game.at("GAS")[1], game.at("PIC")[1]) == (19, 0, 0)


def test_terrorism_kills_bureaucrats_when_there_are_no_workers():
    game = dealt("Terrorism", centre_workers=0, province_workers=0).play()

    assert game.world.bureaucrats("FRANCE") == 1


def test_a_liberation_movement_frees_one_centre_and_every_other_conquest():
    game = dealt("Liberation Movement", bureaucrats_per_conversion=99)
    game.put("BEL", "France", 2, 1).put("SPA", "France", 2, 2).put("PIE", "France", 1, 1).play()

    assert [game.at(code) for code in ("SPA", "PIE")] == [(None, 2, 0), (None, 1, 0)]
    assert [game.at(code)[0] for code in ("BEL", "GAS")] == ["France", "France"]


def test_only_a_unit_retakes_a_rebel_province_and_it_costs_two():
    game = (
        dealt("Liberation Movement").put("SPA", "France", 2).put("RUH", "France").station("France", "A RUH")
    )
    assert "rebels" in game.play().refusal("1 worker Gas-Spa")

    game.play(France="A Mar-Spa").play()

    assert (game.at("SPA"), game.at("RUH")[0], game.ledger()["rebels"]) == (("France", 1, 0), "France", -4)


def test_famine_takes_a_worker_from_every_province_only_without_agriculture():
    game = dealt("Famine")
    game["France"].lose(["Agriculture"])

    assert game.play().world.workers("FRANCE") == 3
    assert dealt("Famine").play().world.workers("FRANCE") == 9


def test_a_meltdown_destroys_a_home_centre_and_next_turn_a_neighbour_for_good():
    game = dealt("Nuclear Meltdown").play(France="meltdown in Marseilles")
    assert (game.world.wasted, game.units("France")) == (["MAR"], ["A PAR", "F BRE"])
    assert len(game["France"].books.hand) == 2
    assert "can reach" in game.play().refusal("fallout in Paris")

    game.play(France="fallout in Piedmont")

    assert game.world.wasted == ["MAR", "PIE"]
    assert "laid waste" in game.refusal("1 worker Gas-Mar")
    assert game.refusal("A Ven-Pie", "Italy")
    assert "A VEN" in game.force(Italy=["A VEN - PIE"]).units("Italy")
    assert game.play().world.wasted == ["MAR", "PIE"]


def test_a_silent_players_meltdown_takes_the_fewest_people_and_spares_the_neighbours():
    game = dealt("Nuclear Meltdown").put("MAR", "France", 1).put("PIE", "Italy").put("SPA", "Italy")
    assert game.read("").missing == ("Nuclear Meltdown (it destroys Marseilles)",)

    assert game.play().play().play().world.wasted == ["MAR", "BUR"]


def test_a_meltdown_finds_nothing_in_a_nation_that_has_lost_its_home_centres():
    game = dealt("Nuclear Meltdown").put("PAR", "Italy").put("MAR", "Italy").put("BRE", "Italy")

    assert game.play().world.wasted == []


def test_fanaticism_takes_two_of_four_whether_at_risk_or_not():
    chosen = dealt("Religious Fanaticism").play(France="sacrifice Astronomy and Literacy")

    assert (chosen.told("disaster")[0]["lost"], chosen["France"].level) == (["Astronomy", "Literacy"], 17)
    assert dealt("Religious Fanaticism").play().told("disaster")[0]["lost"] == [
        "Philosophy",
        "Drama & Poetry",
    ]
    assert "cannot take Law" in treasury_game().refusal("sacrifice Law")


def test_substance_abuse_makes_workers_yield_three_for_one_turn():
    game = dealt("Substance Abuse")

    assert [game.play().ledger()["workers"], *(game.play().play().ledger()["workers"] for _ in "12")] == [
        45,
        27,
        45,
    ]


def test_an_epidemic_kills_five_and_nothing_moves_next_turn():
    game = dealt("Epidemic").play()
    assert game.world.workers("FRANCE") == 4

    assert all("Epidemic" in game.refusal(order) for order in ("A Par-Bur", "1 worker Par-Bur"))
    assert game.read("F Bre S A Par").orders == ()
    assert game.read("A Par S F Bre").orders == ("A PAR S F BRE",)
    assert game.force(France=["A PAR - BUR"]).units("France") == ["A MAR", "A PAR", "F BRE"]
    assert "A BUR" in game.play().play(France="A Par-Bur").units("France")


def test_a_refused_move_leaves_the_units_order_on_file():
    reading = dealt("Epidemic").play().read("A Par-Bur", ["A PAR S F BRE"])

    assert (reading.orders, reading.taken) == (("A PAR S F BRE",), ())


def test_an_election_adds_twenty_to_one_budget():
    game = dealt("Election")

    ledgers = [game.play().ledger(), game.play().play().ledger(), game.play().play().ledger()]

    assert [ledger.get("election") for ledger in ledgers] == [None, -20, None]


def test_a_passed_card_strikes_its_new_holder_who_may_pass_it_back_next_turn():
    game = dealt("Terrorism").play(France="pass Terrorism to Italy")
    assert (game["France"].level, game["Italy"].level) == (20, 17)
    assert "Terrorism" not in TradeDeck(game.world).cards

    game.play().play(Italy="pass Terrorism to France")

    assert (game["France"].level, game["France"].kept, game.told("disaster", "Italy")) == (
        17,
        ["Terrorism"],
        [],
    )


def test_a_kept_card_that_is_not_passed_is_discarded_without_striking_again():
    game = dealt("Terrorism").play(France="pass Terrorism to Italy").play().play(Italy="discard Terrorism")

    assert (game["Italy"].kept, game.told("disaster", "Italy")) == ([], [])


@pytest.mark.parametrize("card", ["Terrorism", "Liberation Movement", "Religious Fanaticism"])
@pytest.mark.parametrize("order", ["", "keep the card"])
def test_a_dealt_card_strikes_and_is_kept_to_pass_on_next_turn(card, order):
    game = dealt(card).play(France=order)
    assert [told["card"] for told in game.told("disaster")] == game["France"].kept == [card]
    assert card not in TradeDeck(game.world).cards

    game.play().play(France=f"pass {card} to Italy")

    assert (game["France"].kept, game["Italy"].kept, game.told("disaster")) == ([], [card], [])


@pytest.mark.parametrize("card", ["Terrorism", "Liberation Movement", "Religious Fanaticism"])
def test_a_card_may_be_kept_for_several_turns_and_strikes_its_keeper_once(card):
    game = dealt(card).play()
    for _ in range(2):
        assert "does not strike you again" in " ".join(game.play().read(f"keep {card}").remarks)
        game.play(France=f"keep {card}")
        assert (game["France"].kept, game.told("disaster"), game.told("discard")) == ([card], [], [])

    game.play().play(France=f"pass {card} to Italy")

    assert (game["France"].kept, game["Italy"].kept) == ([], [card])


def test_a_stored_turn_keeps_its_card_and_still_deals_from_the_deck_that_it_had():
    def replay(version):
        state, dice = {**dealt("Terrorism").world.to_json(), "version": version}, seeded("a", "b")
        nations = RULES.resolve(state, {}, dice).state["nations"]
        return nations["FRANCE"]["kept"], max(roll.sides for roll in dice.secret.rolls)

    assert (replay(1), replay(2)) == ((["Terrorism"], 74), (["Terrorism"], 73))


def test_the_receipt_says_what_becomes_of_a_card():
    game = dealt("Terrorism")

    assert "Terrorism (it strikes you, and you keep it to pass on next turn)" in game.read("").missing
    assert "strikes you this turn" in " ".join(game.read("keep Terrorism").remarks)
    assert dealt("Famine").play()["France"].kept == []


def both_kinds():
    """France is dealt one Terrorism, and has kept two."""
    game = dealt("Terrorism")
    game["France"].kept = ["Terrorism"] * 2
    return game


def shown(name, **values):
    text = Templates(None).render(f"fall-of-civilization/{name}", **values)
    return " ".join(text.replace("\n#", " ").split())


def test_the_form_tells_a_newly_dealt_copy_from_the_kept_ones():
    form = shown("turn.txt", view=both_kinds().view("France"))

    assert "Your newly dealt Terrorism strikes you unless" in form and "passes on all 3 copies" in form
    assert "Your Terrorism (2 copies) from last turn does not strike you again, and is discarded" in form


def test_the_receipt_says_what_becomes_of_each_copy():
    game = both_kinds()

    assert game.read("").missing == (
        "Terrorism, newly dealt (it strikes you, and you keep it to pass on next turn)",
        "Terrorism, 2 copies, from last turn (each is discarded)",
    )
    for verb, left in (("keep", 3), ("discard", 1)):
        (remark,) = game.read(f"{verb} Terrorism").remarks
        assert f"You {verb} the Terrorism (2 copies) from last turn" in remark
        assert "The newly dealt Terrorism strikes you this turn" in remark
        assert len(both_kinds().play(France=f"{verb} Terrorism")["France"].kept) == left
    assert "You pass on Terrorism (3 copies)" in game.read("pass Terrorism to Italy").remarks[0]


@pytest.mark.parametrize("form", ["txt", "html"])
def test_reports_count_the_copies_of_a_card(form):
    card = "Religious Fanaticism"
    game = dealt(card).treasury(France=[1, 1, *[card] * 6])
    game["Italy"].kept = [card] * 2
    assert f"trade cards: 1, 1 and {card} (6 copies)." in shown(f"turn.{form}", view=game.view("France"))

    events = shown(f"events.{form}", events=game.play().events, view=game.view(None))
    assert f"Discards {card} (2 copies)." in events and events.count("Discards") == 1
    assert f" times: {card} strikes. No institution falls." in events and events.count("No institution") == 1
    assert f"May pass on {card} (6 copies)." in shown(f"position.{form}", view=game.view(None))


def test_only_three_disasters_can_be_passed_and_only_by_their_holder():
    assert "neither passed nor discarded" in dealt("Famine").refusal("pass Famine to Italy")
    assert "do not hold" in dealt("Famine").refusal("pass Terrorism to Italy")
    assert "strikes you unless" in dealt("Terrorism").refusal("discard Terrorism")
    assert dealt("Famine").force(France=["pass Terrorism to ITALY"])["Italy"].level == 20
