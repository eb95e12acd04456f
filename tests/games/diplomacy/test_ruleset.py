import copy
import json

import pytest

from pbmserver.ruleset import Finished, Problem

FIVE = ["Austria", "England", "France", "Russia", "Turkey"]
SIEGE = {
    "phase": "F1902M",
    "units": {"FRANCE": ["A BUR", "A RUH"], "GERMANY": ["A MUN", "F HEL"]},
    "centers": {"FRANCE": ["MAR", "PAR"], "GERMANY": ["KIE", "MUN"]},
}
ASSAULT = "A BUR - MUN; A RUH S A BUR - MUN"


def test_phases_with_nothing_to_order_are_skipped(new_table):
    table = new_table()
    table.play(France="A MAR - SPA")
    assert (table.phase.code, table.position["centers"]["FRANCE"]) == ("F1901M", ["BRE", "MAR", "PAR"])
    table.play(France="A SPA - GAS")
    assert (table.phase.code, len(table.phase.waiting)) == ("S1902M", 7)


def test_centres_change_hands_only_after_the_fall_retreats(new_table):
    table = new_table(SIEGE)
    table.play(France=ASSAULT)
    assert (table.phase.code, table.phase.waiting) == ("F1902R", ("Germany",))
    assert table.position["dislodged"] == {"GERMANY": ["A MUN"]}
    assert table.rules.standings(table.state)["France"] == 2
    table.play(Germany="A MUN R BER")
    assert table.position["centers"] == {"FRANCE": ["MAR", "MUN", "PAR"], "GERMANY": ["BER", "KIE"]}
    assert (table.phase.code, table.phase.waiting) == ("W1902A", ("France",))


def test_no_phase_waits_for_an_unplayed_power(new_table):
    table = new_table({**SIEGE, "centers": {"FRANCE": ["BEL", "HOL"], "GERMANY": ["MUN"]}}, FIVE)
    assert table.phase.waiting == ("France",)
    table.play(France=ASSAULT)
    assert [event.kind for event in table.events] == ["movement", "retreat", "ownership", "adjustment"]
    assert (table.phase.code, table.position["units"]) == ("S1903M", {"FRANCE": ["A MUN", "A RUH"]})
    classic, _, rest = table.results().partition("The deadline")
    assert "The German Army in Munich with no valid retreats was destroyed." in classic
    assert "Winter 1902 adjustments ran at once" in rest and "Remove F Helgoland Bight (Germany)" in rest


def test_a_win_comes_after_the_fall_and_needs_a_clear_lead(new_table):
    centers = {"FRANCE": ["BRE", "MAR", "PAR", "SPA"], "GERMANY": ["BER", "DEN", "KIE", "MUN"]}
    units = {"FRANCE": ["A PIC"], "GERMANY": ["A RUH"]}
    tied, won = (
        new_table({"phase": "S1902M", "units": units, "centers": centers}, victory_centers=5) for _ in "ab"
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


def test_states_and_events_are_json_and_arguments_stay_unchanged(new_table):
    table = new_table(SIEGE)
    state, before = table.state, copy.deepcopy(table.state)
    table.rules.amend(state, "remove A Mun")
    table.play(France=ASSAULT)
    assert state == before
    for value in (table.state, table.view("Germany"), *(event.data for event in table.events)):
        assert json.loads(json.dumps(value)) == value


def test_a_state_from_a_newer_server_is_not_misread(new_table):
    table = new_table()
    with pytest.raises(ValueError, match="version 2"):
        table.rules.phase({**table.state, "version": 2})


def test_a_misorder_goes_through_only_where_the_gm_allows_it(new_table):
    strict, lax = new_table(), new_table(misorders=True)
    assert strict.rules.read(strict.view("France"), "A Par - Mun", ()).orders == ()
    (order,) = lax.rules.read(lax.view("France"), "A Par - Mun", ()).orders
    lax.play(France=order)
    assert "France: Army Paris -> Munich.  (*void*)\n" in lax.results()
    assert "the unit cannot reach Munich" in lax.results()


def test_what_if_lays_guesses_over_the_orders_on_file(new_table):
    table = new_table()
    trial = table.rules.what_if(
        table.view("France"), "A Mun - Bur\nA Mar - Pie", ["A PAR - BUR", "A MAR - SPA"]
    )
    given = {order["order"]: order["success"] for order in trial.events[0].data["orders"] if order["given"]}
    assert (given, trial.problems) == ({"A MUN - BUR": False, "A PAR - BUR": False, "A MAR - PIE": True}, ())
    assert "bounced, 1 against 1 from Munich" in table.text("events", events=trial.events)


def test_what_if_in_winter_keeps_no_more_builds_than_are_due(new_table):
    table = new_table({"phase": "W1901A", "units": {}, "centers": {"FRANCE": ["MAR", "PAR"]}})
    trial = table.rules.what_if(table.view("France"), "Build F Mar", ["A PAR B", "A MAR B"])
    assert [order["order"] for order in trial.events[0].data["orders"]] == ["F MAR B", "A PAR B"]


def test_orders_ahead_reach_the_reader(new_table):
    table = new_table(SIEGE)
    rules, view = table.rules, table.view("Germany")
    retreats = rules.find_phase(view, "retreats")
    assert rules.proofread(view, retreats, "A Mun - Ber", ranked=True) == ()
    assert rules.proofread(view, retreats, "A Mun - Atlantis", ranked=True)
    table.play(France=ASSAULT)
    view = table.view("Germany")
    assert (rules.holds(view, "French Army Munich"), rules.holds(view, "Burgundy")) == (True, False)
    assert rules.read_ranked(view, "A Mun - Bur\nA Mun - Sil\nA Mun - Ber", ()).orders == ("A MUN R SIL",)


def test_the_gm_corrects_the_position(new_table):
    table = new_table()
    lines = (
        "move A Par - Bur\r\nadd France F Mid-Atlantic Ocean; REMOVE Russian fleet St. Petersburg\n\n"
        "move F Mid-Atlantic Ocean-Spa(nc)\nowner Bel France\nowner St Petersburg none"
    )
    outcome = table.rules.amend(table.state, lines)
    position = table.rules.describe(outcome.state)
    assert position["units"]["FRANCE"] == ["A BUR", "A MAR", "F BRE", "F SPA/NC"]
    assert position["centers"]["RUSSIA"] == ["MOS", "SEV", "WAR"]
    assert table.text("events", events=outcome.events).splitlines() == [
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
def test_one_bad_correction_stops_them_all(new_table, line, reason):
    table = new_table()
    (problem,) = table.rules.amend(table.state, f"owner Bel France\n{line}")
    assert isinstance(problem, Problem) and problem.line == line and reason in problem.reason


def test_corrections_during_the_retreats(new_table):
    table = new_table(SIEGE)
    table.play(France=ASSAULT)

    def retreats(lines):
        return table.rules.describe(table.rules.amend(table.state, lines).state)["retreats"]

    assert retreats("add Italy A Tyr; add Italy A Boh") == {"GERMANY": {"A MUN": ["BER", "KIE", "SIL"]}}
    assert retreats("; ".join(f"add Italy A {place}" for place in ("Tyr", "Boh", "Ber", "Kie", "Sil"))) == {}
    assert retreats("remove dislodged A Mun") == {}


@pytest.mark.parametrize("seed", [1, 2])
def test_seven_bots_play_to_a_win_and_every_mail_reads_back(new_table, seed):
    table = new_table(seed=seed)
    while not isinstance(table.phase, Finished):
        assert table.phase.year <= 1930
        assert new_table(listing=table.text("position")).state == table.state
        for seat in table.phase.waiting:
            text = table.text("turn", view=table.view(seat))
            reading = table.rules.read(table.view(seat), text, ())
            assert (reading.problems, reading.missing) == ((), ()), text
            assert sorted(reading.spelt) == sorted(line for line in text.splitlines() if line[0] != "(")
        table.play_bots()
        assert not table.events[0].data["ignored"] and table.results().isascii()
    assert table.rules.standings(table.state)[table.phase.winners[0]] >= 18
