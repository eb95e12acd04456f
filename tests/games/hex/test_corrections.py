"""Second thoughts, and talk that must be queried. The letters are model-written and model-labelled."""

from pathlib import Path

import pytest

from tests.games.hex.sample_game import RULES
from tests.tools.hex_balance import turns

LINES = (Path(__file__).parent / "letters.txt").read_text("utf-8").splitlines()
VIEW = RULES.view(next(turns("ford", "")).state, "Blue")


def read(text, *on_file):
    return RULES.read(VIEW, text, on_file)


@pytest.mark.parametrize("line", [line for line in LINES if "=>" in line])
def test_a_letter_is_obeyed_or_queried(line):
    text, label = (part.strip() for part in line.split("=>"))
    orders = {order.strip() for order in label.removeprefix("!").split(";") if order.strip()}

    reading = read(text.replace(" // ", "\n"))

    assert bool(reading.problems or reading.warnings) == label.startswith("!")
    assert set(reading.orders) <= orders if label.startswith("!") else set(reading.orders) == orders


def test_the_receipt_says_how_a_correction_was_read():
    assert '"Make that G-4." was read as: Lancers to G-4.' in read("Lancers to F-5. Make that G-4.").remarks


def test_a_take_back_restores_the_order_on_file():
    assert read("Lancers to F-5. Scratch that.", "Lancers to G-4").orders == ("Lancers to G-4",)


def test_an_order_on_file_is_corrected_only_by_its_hex():
    assert read("G-4, not F-5", "Lancers to F-5").orders == ("Lancers to G-4",)
    assert read("Sorry, I meant G-4", "Lancers to F-5").problems


def test_a_correction_does_not_reach_past_a_sentence_that_gave_no_order():
    for between in ("2nd to the woods", "I lost the map."):
        reading = read(f"Lancers to F-5\n{between}\nMake that G-4")

        assert reading.orders == ("Lancers to F-5",)
        assert "not clear which order" in reading.problems[-1].reason


def test_a_change_of_hex_does_not_move_the_stack_that_stands_there():
    assert read("Tanks to C-6\nChange C-6 to C-5").orders == ("Tanks to C-5",)


def test_talk_about_a_place_is_quoted_in_one_warning():
    (warning,) = read("Sutton looks nice.\nI am proud of the Lancers so far, I must say.").warnings

    assert "Sutton looks nice" in warning and "proud of the Lancers" in warning


def test_only_a_slip_gets_a_guess():
    assert 'Did you mean "attack"' in read("Tanks atack D-7").problems[0].reason
    assert "Did you mean" not in read("Lancers hide to F-5").problems[0].reason
    assert "Name the hex" in read("Lancers forward one hex").problems[0].reason


def test_a_letter_that_is_too_much_work_is_cut_short_aloud():
    reading = read(("all hold. " * 190 + "\n") * 10 + "Lancers to F-5")

    assert "Lancers holds" in reading.orders
    assert "not read from here on" in reading.problems[-1].reason
