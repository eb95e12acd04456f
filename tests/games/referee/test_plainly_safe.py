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
from tests.helpers.server import GM as GM_ADDRESS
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


@pytest.mark.parametrize(
    ("text", "made"),
    [
        (f"{CALL}\nIf that's a DE or DB2, 21/5 and 21/104 move in.", 1),
        (f"{CALL}\nOn an exchange I'll lose 7/31 first", 1),
        (f"{CALL}\nIf that's a DE, fine. Otherwise forget it.", 0),
        (f"{CALL}\nIf it's an exchange, note that the defender is doubled.", 0),
        (f"{CALL}\nATTACK NOW 6 vs 3 for Msus\nIf Derna is a DE, leave the second one.", 0),
    ],
)
def test_plans_for_the_result_of_a_letters_only_call_do_not_hold_it(text, made):
    tables = {"combat": {"odds": {"2-1": ["DE", "DB2", "exchange", "AB2", "AE", "AE"]}}}

    assert len(RULES.read(RULES.view(started(tables=tables), "Axis"), text, ()).at_once) == made


def test_an_offer_of_undo_says_that_the_letters_roll_stands(refereed):
    receipt = refereed.start().reply("Axis", f"Roll for weather\n\n{CALL}")

    assert "on file before this letter. What was done at once stands." in receipt


def test_the_gm_is_told_when_a_verdict_takes_effect(refereed):
    club = refereed.start(rotation=True)

    assert "To run it now, send PROCESS." in club.reply(GM_ADDRESS, "WINNER Axis")
    club.reply(GM_ADDRESS, "PROCESS")
    assert club.show()["deadline"] is None


def test_a_new_call_takes_the_place_of_one_that_waits(refereed):
    club = refereed.start()
    receipt = club.reply("Axis", f"{CALL}\nSorry, make that 12 vs 4.")

    receipt = club.reply("Axis", "Yes\nATTACK NOW 12 vs 4 for Derna", receipt)

    assert [call["line"] for call in calls(refereed)] == ["ATTACK NOW 12 vs 4 for Derna"]
    assert "were not made" in receipt


@pytest.mark.parametrize(
    "later", ["Forgot a move: 7/31 to L-20.", "READY", "STATUS", "ROLL NOW d6 for rain", "Roll for weather"]
)
def test_a_later_letter_is_told_that_a_waiting_call_was_not_made(refereed, later):
    club = refereed.start(rotation=True)
    club.reply("Axis", f"21/5 to H-3\n{CALL}\nActually no.")

    receipt = club.reply("Axis", later)

    assert f"were not made. Send again any that you still want: {CALL}" in receipt
    assert CALL not in [call["line"] for call in calls(refereed)]


@pytest.mark.parametrize("later", [CALL, "YES", "NO", f"{CALL}\nActually no."])
def test_a_call_that_is_made_declined_or_asked_again_is_not_reported_as_unmade(refereed, later):
    club = refereed.start(rotation=True)
    club.reply("Axis", f"{CALL}\nActually no.")

    assert "were not made" not in club.reply("Axis", later)
    assert later not in club.orders("Axis")


@pytest.mark.parametrize("yes", ["Yes, roll it", "Yes, go ahead and roll", "Yes please, roll the dice."])
def test_a_waiting_call_is_made_on_a_yes_that_speaks_of_the_roll(refereed, yes):
    club = refereed.start(rotation=True)
    club.reply("Axis", f"{CALL}\nThat should slow you down.")

    club.reply("Axis", yes)

    assert len(calls(refereed)) == 1 and yes not in club.orders("Axis")


@pytest.mark.parametrize(
    ("first", "yes"),
    [
        (f"{CALL}\nThat should slow you down.", "Yes, and then I'm done."),
        ("Roll for weather", "Yes, roll it"),
    ],
)
def test_a_yes_that_rolls_nothing_does_not_end_the_turn(refereed, first, yes):
    club = refereed.start(rotation=True)
    club.reply("Axis", first)

    receipt = club.reply("Axis", f"{yes}\nREADY")

    assert f'"{yes}"' in receipt and club.show()["phase"] == "T1.1" and not calls(refereed)


def test_a_yes_that_comes_too_late_is_not_filed_as_an_order(refereed):
    club = refereed.start(rotation=True)
    club.reply("Axis", f"{CALL}\nActually no.")
    club.reply("Axis", "7/31 to L-20")

    assert "Nothing was in doubt" in club.reply("Axis", "YES")
    assert "YES" not in club.orders("Axis") and not calls(refereed)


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
