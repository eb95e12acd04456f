"""A roll is made only when the letter is plainly safe. Anything else costs its writer one reply."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbmserver.dice import seeded
from pbmserver.ruleset import GM, Outcome
from tests.games.referee.sample_game import calls, verify
from tests.games.referee.test_calls import started
from tests.games.referee.test_wargamers_lines import LINES, RULES, TABLES
from tests.helpers.server import letter

_TEXT = Path(__file__).with_name("letters.txt").read_text("utf-8")
LETTERS = [tuple(line.split(" | ")) for line in _TEXT.splitlines() if line and not line.startswith("#")]
CALL = "ATTACK NOW 8 vs 4 for Derna"


@pytest.mark.parametrize(("meant", "text"), LETTERS)
def test_a_letter_rolls_only_what_its_writer_plainly_wants(meant, text):
    reading = RULES.read(RULES.view(started(tables=TABLES), "Axis"), text.replace(" / ", "\n"), ())
    rolls = len(reading.at_once) + sum(line.endswith("]") for line in reading.spelt)
    doubts = [*reading.problems, *reading.unread]

    if meant != "doubt":
        assert (rolls, doubts) == (int(meant), [])
    else:
        assert doubts and rolls == text.count("Correction:")


_SAMPLES = [line for _, text in (*LETTERS, *LINES) for line in text.split(" / ")]
_WORDS = st.sampled_from(sorted({word for line in _SAMPLES for word in line.split()}))
_LINE = st.one_of(st.sampled_from(_SAMPLES), st.lists(_WORDS, max_size=6).map(" ".join))


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.sampled_from(["", CALL, "Attack at 3-1", "ROLL NOW d6 for"]), _LINE), max_size=4),
    st.sampled_from(["Axis", GM]),
)
def test_any_letter_is_read_and_each_call_that_it_makes_can_be_answered(lines, seat):
    state = started(tables=TABLES)
    view = RULES.view(state, seat) | {"called": [f"{CALL} and Bardia"]}

    reading = RULES.read(view, "\n".join(" ".join(line).strip() for line in lines), ())

    for line in reading.at_once if seat != GM else ():
        assert isinstance(RULES.act(state, seat, line, seeded("", "")), Outcome)
    assert RULES.resolve(state, {seat: reading.orders}, seeded("", "")).state["turn"] == 2


@pytest.mark.parametrize("seat", ["Axis", "Allies"])
@pytest.mark.parametrize(
    "below",
    [
        *("Wait, do not roll that yet.", "Cancel the Derna attack.", "Actually no."),
        *("Sorry, make that 12 vs 4.", "CANCEL", "UNDO", "WAIT"),
    ],
)
def test_a_call_above_a_second_thought_waits_for_yes(refereed, seat, below):
    club = refereed.start(rotation=True)

    receipt = club.reply(seat, f"{CALL}\n{below}\nREADY")
    assert "Reply YES to go ahead" in receipt and not calls(refereed) and club.show()["phase"] == "T1.1"

    assert "=> combat 1-1" in club.reply(seat, "YES", receipt)
    club.reply(seat, "YES", receipt)
    assert len(calls(refereed)) == 1 and verify(refereed.export()).exit_code == 0


def test_a_new_call_takes_the_place_of_one_that_waits(refereed):
    club = refereed.start()
    receipt = club.reply("Axis", f"{CALL}\nSorry, make that 12 vs 4.")

    receipt = club.reply("Axis", "Yes\nATTACK NOW 12 vs 4 for Derna", receipt)

    assert [call["line"] for call in calls(refereed)] == ["ATTACK NOW 12 vs 4 for Derna"]
    assert "were not made" in receipt


@pytest.mark.parametrize(
    "text", [f"UNDO\n{CALL}", f"{CALL}\nPRESS TO Allies\nSorry, no mercy.\nENDPRESS", f"{CALL}\nREADY"]
)
def test_other_commands_do_not_hold_a_call(refereed, text):
    refereed.start().reply("Axis", text)

    assert len(calls(refereed)) == 1


@pytest.mark.parametrize(
    "line", ["My attack at 3-1 killed the Guards.", "Supply check please, you do the honours."]
)
def test_a_line_that_is_neither_call_nor_move_keeps_the_turn_open(refereed, line):
    club = refereed.start(rotation=True)

    receipt = club.reply("Axis", f"{line}\n21/5 advances.\nREADY")

    assert "rolls no dice" in receipt and club.show()["phase"] == "T1.1"


@pytest.mark.parametrize("sender", ["Robert Jones <axis@example.org>", "axis@example.org"])
def test_the_name_in_the_writers_address_is_no_order(refereed, sender):
    club = refereed.start(identity="sender")
    raw = letter("Axis", "The Guards fall back.\n\nAxis", "judge+heron@judge.example.net")

    club.send(b"\n".join(f"From: {sender}".encode() if it[:5] == b"From:" else it for it in raw.split(b"\n")))

    assert club.orders("Axis") == ["The Guards fall back."]
