import copy
import json

import pytest

from pbmserver.ruleset import Finished, Problem
from tests.games.diplomacy.sample_game import DiplomacyGame

FIVE = ["Austria", "England", "France", "Russia", "Turkey"]
SIEGE = {
    "phase": "F1902M",
    "units": {"FRANCE": ["A BUR", "A RUH"], "GERMANY": ["A MUN", "F HEL"]},
    "centers": {"FRANCE": ["MAR", "PAR"], "GERMANY": ["KIE", "MUN"]},
}
ASSAULT = "A BUR - MUN; A RUH S A BUR - MUN"


def test_phases_with_nothing_to_order_are_skipped():
    game = DiplomacyGame()
    game.play(France="A MAR - SPA")
    assert (game.phase.code, game.position["centers"]["FRANCE"]) == ("F1901M", ["BRE", "MAR", "PAR"])
    game.play(France="A SPA - GAS")
    assert (game.phase.code, len(game.phase.waiting)) == ("S1902M", 7)


def test_centres_change_hands_only_after_the_fall_retreats():
    game = DiplomacyGame(SIEGE)
    game.play(France=ASSAULT)
    assert (game.phase.code, game.phase.waiting) == ("F1902R", ("Germany",))
    assert game.position["dislodged"] == {"GERMANY": ["A MUN"]}
    assert game.rules.standings(game.state)["France"] == 2
    game.play(Germany="A MUN R BER")
    assert game.position["centers"] == {"FRANCE": ["MAR", "MUN", "PAR"], "GERMANY": ["BER", "KIE"]}
    assert (game.phase.code, game.phase.waiting) == ("W1902A", ("France",))


def test_no_phase_waits_for_an_unplayed_power():
    game = DiplomacyGame({**SIEGE, "centers": {"FRANCE": ["BEL", "HOL"], "GERMANY": ["MUN"]}}, FIVE)
    assert game.phase.waiting == ("France",)
    game.play(France=ASSAULT)
    assert [event.kind for event in game.events] == ["movement", "retreat", "ownership", "adjustment"]
    assert (game.phase.code, game.position["units"]) == ("S1903M", {"FRANCE": ["A MUN", "A RUH"]})
    classic, _, rest = game.results().partition("The deadline")
    assert "The German Army in Munich with no valid retreats was destroyed." in classic
    assert "Winter 1902 adjustments ran at once" in rest and "Remove F Helgoland Bight (Germany)" in rest


def test_a_win_comes_after_the_fall_and_needs_a_clear_lead():
    centers = {"FRANCE": ["BRE", "MAR", "PAR", "SPA"], "GERMANY": ["BER", "DEN", "KIE", "MUN"]}
    units = {"FRANCE": ["A PIC"], "GERMANY": ["A RUH"]}
    tied, won = (
        DiplomacyGame({"phase": "S1902M", "units": units, "centers": centers}, victory_centers=5)
        for _ in "ab"
    )
    tied.play(France="A PIC - BEL", Germany="A RUH - HOL")
    tied.play()
    assert tied.phase.code == "W1902A"
    won.play(France="A PIC - BEL")
    assert won.phase.code == "F1902M"
    won.play()
    assert won.phase == Finished(("France",))
    assert "Builds   4 units.  (* VICTORY!! *)\n" in won.results("France wins.")
    assert "\n\nThe game is over. France wins.\n" in won.results("France wins.")
    assert "nothing to order" in won.text("turn", view=won.view("France"))


def test_states_and_events_are_json_and_arguments_stay_unchanged():
    game = DiplomacyGame(SIEGE)
    state, before = game.state, copy.deepcopy(game.state)
    game.rules.amend(state, "remove A Mun")
    game.play(France=ASSAULT)
    assert state == before
    for value in (game.state, game.view("Germany"), *(event.data for event in game.events)):
        assert json.loads(json.dumps(value)) == value


def test_a_state_from_a_newer_server_is_not_misread():
    game = DiplomacyGame()
    with pytest.raises(ValueError, match="version 2"):
        game.rules.phase({**game.state, "version": 2})


def test_a_misorder_goes_through_only_where_the_gm_allows_it():
    strict, lax = DiplomacyGame(), DiplomacyGame(misorders=True)
    assert strict.rules.read(strict.view("France"), "A Par - Mun", ()).orders == ()
    (order,) = lax.rules.read(lax.view("France"), "A Par - Mun", ()).orders
    lax.play(France=order)
    assert "France: Army Paris -> Munich.  (*void*)\n" in lax.results()
    assert "the unit cannot reach Munich" in lax.results()


def test_what_if_lays_guesses_over_the_orders_on_file():
    game = DiplomacyGame()
    trial = game.rules.what_if(
        game.view("France"), "A Mun - Bur\nA Mar - Pie", ["A PAR - BUR", "A MAR - SPA"]
    )
    given = {order["order"]: order["success"] for order in trial.events[0].data["orders"] if order["given"]}
    assert (given, trial.problems) == ({"A MUN - BUR": False, "A PAR - BUR": False, "A MAR - PIE": True}, ())
    assert "bounced, 1 against 1 from Munich" in game.text("events", events=trial.events)


def test_what_if_in_winter_keeps_no_more_builds_than_are_due():
    game = DiplomacyGame({"phase": "W1901A", "units": {}, "centers": {"FRANCE": ["MAR", "PAR"]}})
    trial = game.rules.what_if(game.view("France"), "Build F Mar", ["A PAR B", "A MAR B"])
    assert [order["order"] for order in trial.events[0].data["orders"]] == ["F MAR B", "A PAR B"]


def test_orders_ahead_reach_the_reader():
    game = DiplomacyGame(SIEGE)
    rules, view = game.rules, game.view("Germany")
    retreats = rules.find_phase(view, "retreats")
    assert rules.proofread(view, retreats, "A Mun - Ber", ranked=True) == ()
    assert rules.proofread(view, retreats, "A Mun - Atlantis", ranked=True)
    game.play(France=ASSAULT)
    view = game.view("Germany")
    assert (rules.holds(view, "French Army Munich"), rules.holds(view, "Burgundy")) == (True, False)
    assert rules.read_ranked(view, "A Mun - Bur\nA Mun - Sil\nA Mun - Ber", ()).orders == ("A MUN R SIL",)


def test_the_gm_corrects_the_position():
    game = DiplomacyGame()
    lines = (
        "move A Par - Bur\r\nadd France F Mid-Atlantic Ocean; REMOVE Russian fleet St. Petersburg\n\n"
        "move F Mid-Atlantic Ocean-Spa(nc)\nowner Bel France\nowner St Petersburg none"
    )
    outcome = game.rules.amend(game.state, lines)
    position = game.rules.describe(outcome.state)
    assert position["units"]["FRANCE"] == ["A BUR", "A MAR", "F BRE", "F SPA/NC"]
    assert position["centers"]["RUSSIA"] == ["MOS", "SEV", "WAR"]
    assert game.text("events", events=outcome.events).splitlines() == [
        "France's army in Paris is moved to Burgundy.",
        "France's fleet in the Mid-Atlantic Ocean is added.",
        "Russia's fleet in St Petersburg (south coast) is removed.",
        "France's fleet in the Mid-Atlantic Ocean is moved to Spain (north coast).",
        "Belgium now belongs to France.",
        "St Petersburg now belongs to nobody.",
    ]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("add France A Mun", "Munich is occupied"),
        ("add France F Spa", "SPA/NC or SPA/SC"),
        ("add Spain A Gas", "not a power"),
        ("add Gas", "name the power"),
        ("remove A Gas", "no such unit in Gascony"),
        ("remove Germany A Par", "France's A PAR"),
        ("move A Par - Nth", "an army cannot stand in North Sea"),
        ("move A Par - Burgandy", "no place called 'Burgandy'"),
        ("owner Bur France", "not a supply centre"),
        ("swap Par Mar", 'write "add France A Par"'),
    ],
)
def test_one_bad_correction_stops_them_all(line, reason):
    game = DiplomacyGame()
    (problem,) = game.rules.amend(game.state, f"owner Bel France\n{line}")
    assert isinstance(problem, Problem) and problem.line == line and reason in problem.reason


def test_corrections_during_the_retreats():
    game = DiplomacyGame(SIEGE)
    game.play(France=ASSAULT)

    def retreats(lines):
        return game.rules.describe(game.rules.amend(game.state, lines).state)["retreats"]

    assert retreats("add Italy A Tyr; add Italy A Boh") == {"GERMANY": {"A MUN": ["BER", "KIE", "SIL"]}}
    assert retreats("; ".join(f"add Italy A {place}" for place in ("Tyr", "Boh", "Ber", "Kie", "Sil"))) == {}
    assert retreats("remove dislodged A Mun") == {}


@pytest.mark.parametrize("seed", [1, 2])
def test_seven_bots_play_to_a_win_and_every_mail_reads_back(seed):
    game = DiplomacyGame(seed=seed)
    while not isinstance(game.phase, Finished):
        assert game.phase.year <= 1930
        assert DiplomacyGame(listing=game.text("position")).state == game.state
        for seat in game.phase.waiting:
            text = game.text("turn", view=game.view(seat))
            reading = game.rules.read(game.view(seat), text, ())
            assert (reading.problems, reading.missing) == ((), ()), text
            assert sorted(reading.spelt) == sorted(line for line in text.splitlines() if line[0] != "(")
        game.play_bots()
        assert not game.events[0].data["ignored"] and game.results().isascii()
    assert game.rules.standings(game.state)[game.phase.winners[0]] >= 18
