"""Chatty letters and second thoughts. The letters are model-written and model-labelled."""

import json
import re
from pathlib import Path

import pytest

from pbmserver.ruleset import Edit
from tests.games.hex.sample_game import RULES
from tests.tools.hex_balance import turns

LINES = (Path(__file__).parent / "letters.txt").read_text("utf-8").splitlines()
VIEW = RULES.view(next(turns("ford", "")).state, "Blue")


def read(text, *on_file):
    return RULES.read(VIEW, text, on_file)


def after(letters):
    reading = read("")
    for letter in letters:
        reading = read(letter, *reading.orders)
    return reading


def has_doubt(reading):
    return bool(reading.problems or reading.unread)


@pytest.mark.parametrize("line", [line for line in LINES if "=>" in line])
def test_a_letter_is_obeyed_or_queried(line):
    text, label = (part.strip() for part in line.split("=>"))
    orders = {order.strip() for order in label.removeprefix("!").split(";") if order.strip()}

    reading = after(re.sub(" ?// ?", "\n", text).split(" || "))

    if label.startswith("!"):
        assert has_doubt(reading) and set(reading.orders) <= orders
    else:
        assert set(reading.orders) == orders


def test_the_outside_letters(shared):
    lines = (shared / "intake/other-games/letters.jsonl").read_text("utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if case["setup"] == "hex"]
    for case in cases:
        got, meant = after(case["letters"]), after(case["same_as"])
        orders = {order.split(" via ")[0] for order in got.orders}
        if case["writer"].startswith("bob"):  # The core refuses his order for a teammate's unit.
            orders = {order for order in orders if order.startswith(("1st", "2nd"))}

        assert orders == set(meant.orders) or (case["may_query"] and has_doubt(got)), case["id"]
    assert cases


def test_a_take_back_leaves_the_order_on_file_and_offers_the_other():
    reading = read("Lancers to F-5. Scratch that.", "Lancers to G-4")

    assert (reading.orders, reading.queried) == (("Lancers to G-4",), ("Lancers to F-5",))


def test_a_question_offers_the_move_with_its_attack():
    reading = read("Tanks to D-6, attack D-7 and advance?")

    assert reading.orders == ()
    assert reading.queried == ("Tanks to D-6", "Tanks attacks D-7", "Tanks advances")
    assert reading.problems[0].readings == reading.queried


def test_an_advance_is_cleared_even_if_none_is_on_file():
    reading = read("Tanks don't advance", "Tanks to D-6", "Tanks attacks D-7")

    assert reading.edits == (Edit("advance Tanks"),)
    assert read("Tanks advance", *reading.orders).edits == (Edit("advance Tanks", "Tanks advances"),)


def test_cancel_all_is_one_clear():
    assert read("cancel all", "Lancers to F-5").edits == (Edit(""),)


def test_an_order_on_file_is_corrected_only_if_no_other_could_be_meant():
    assert read("G-4, not F-5", "Lancers to F-5").orders == ("Lancers to G-4",)
    assert read("Sorry, I meant G-4", "Lancers to F-5").orders == ("Lancers to G-4",)
    assert read("Sorry, I meant G-4", "Lancers to F-5", "3rd to F-4").problems
    assert read("Sorry, I meant G-2", "Lancers to F-5").problems


def test_a_correction_does_not_reach_past_a_sentence_that_gave_no_order():
    for between in ("2nd to the woods", "I lost the map."):
        reading = read(f"Lancers to F-5\n{between}\nMake that G-4")

        assert reading.orders == ("Lancers to F-5",)
        assert "not clear which order" in reading.problems[-1].reason


def test_a_change_of_hex_does_not_move_the_stack_that_stands_there():
    assert read("Tanks to C-6\nChange C-6 to C-5").orders == ("Tanks to C-5",)


def test_talk_about_a_place_is_unread():
    talk = ("Sutton looks nice.", "I am proud of the Lancers so far, I must say.")

    assert read("\n".join(talk)).unread == talk


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        ("Tanks two hexes east", "D-6"),
        ("Tanks north-east 1", "C-5"),
        ("Tanks a hex NW", "C-4"),
        ("Tanks 2 south", "F-3"),
        ("Tanks one east, then two hexes southwest", "F-3"),
    ],
)
def test_a_move_by_direction(text, goal):
    assert read(text).orders == (f"Tanks to {goal}",)


def test_one_hex_north_has_two_readings():
    assert read("Tanks one hex north").problems[0].readings == ("Tanks to C-4", "Tanks to C-5")


def test_an_advance_for_nobody_in_particular_needs_a_single_battle():
    on_file = ("Tanks to D-6", "Tanks attacks D-7", "Lancers to G-6", "Lancers attacks G-7")

    assert "more than one attack" in read("Advance if we win", *on_file).problems[0].reason
    assert read("Advance into Sutton if we win", *on_file).taken == ("Lancers advances into G-7",)


def test_a_letter_that_is_too_much_work_is_cut_short_aloud():
    reading = read(("all hold. " * 190 + "\n") * 10 + "Lancers to F-5")

    assert "Lancers holds" in reading.orders
    assert "not read from here on" in reading.problems[-1].reason


def test_endless_lists_are_not_parsed_and_not_passed_over():
    reading = read(("1st, 2nd, " * 300 + "Tanks hold\n") * 6 + "Lancers to F-5")

    assert reading.orders == ("Lancers to F-5",) and has_doubt(reading)
