"""Letters that must not roll again: copies from an earlier turn, and accounts of a battle."""

import pytest

from tests.games.referee.sample_game import calls, rolls, vlog, with_files
from tests.games.referee.test_calls import started
from tests.games.referee.test_wargamers_lines import COLUMNS, RULES, meaning
from tests.helpers.server import letter

TURN = "21/5 to W-6\nATTACK NOW 9 vs 3 for Gazala\nAttack Tobruk at 2-1\nREADY"
TABLES = {"combat": {"odds": {name: ["DE", "EX", "DB2", "D2", "no effect", "AE"] for name in COLUMNS}}}


def second_turn(refereed, first, files=None):
    club = refereed.start(rotation=True, identity="sender")
    club.send(fresh(first, files))
    club.write("Allies", "All hold\nREADY")
    assert club.show()["phase"] == "T2.1"
    return club


def fresh(text, files=None):
    raw = letter("Axis", text, "judge+heron@judge.example.net")
    return with_files(raw, files) if files else raw


@pytest.mark.parametrize(
    ("first", "again"),
    [
        (TURN, TURN),
        (TURN, f"Did this arrive?\n{TURN.lower()}"),
        ("Attack Tobruk at 2-1\nREADY",) * 2,
        ("The whole army marches along the coast road\nand digs in before the walls.\nREADY",) * 2,
    ],
)
def test_a_copy_of_an_earlier_turns_letter_is_held(refereed, first, again):
    club = second_turn(refereed, first)

    query = club.write("Axis", again)

    assert "repeats what you sent in an earlier phase" in query
    assert club.show()["phase"] == "T2.1" and club.orders("Axis") == []


def test_a_confirmed_copy_does_not_end_the_turn_on_the_old_roll(refereed):
    club = second_turn(refereed, TURN)

    receipt = club.reply("Axis", "CONFIRM", club.write("Axis", TURN))
    assert "That result is from T1.1" in receipt and club.show()["phase"] == "T2.1"

    club.reply("Axis", "ATTACK NOW 9 vs 3 for Gazala\nREADY", receipt)
    assert len(calls(refereed)) == 2 and club.show()["phase"] == "T2.2"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("PASS\nREADY",) * 2,
        ("Roll d6 for supply\nREADY",) * 2,
        ("All hold.\nROLL 2d6+1 for the weather\nDRAW 2 cards\nREADY",) * 2,
        (TURN, "21/5 to W-7\nAttack Tobruk at 2-1\nREADY"),
        ("Attack Tobruk at 2-1\nREADY", "Turn 2\nAttack Tobruk at 2-1\nREADY"),
    ],
)
def test_an_honest_repeat_ends_the_turn(refereed, first, second):
    club = second_turn(refereed, first)
    club.write("Axis", second)

    assert club.show()["phase"] == "T2.2"


def test_a_repeat_in_reply_to_the_new_turns_mail_is_meant(refereed):
    club = second_turn(refereed, TURN)
    club.reply("Axis", TURN, club.last("Axis", "T1.2 Results"))

    assert club.show()["phase"] == "T2.2"


def test_an_old_log_is_held_and_a_new_one_is_not(refereed):
    old = {"turn.vlog": vlog("April")}
    club = second_turn(refereed, "READY", old)

    for raw in (fresh("READY", old), with_files(club.answer("Axis", "My second turn.\nREADY"), old)):
        club.send(raw)
        assert "a file that you sent in an earlier phase" in club.last("Axis")

    club.send(fresh("READY", {"turn.vlog": vlog("May")}))
    assert club.show()["phase"] == "T2.2"


@pytest.mark.parametrize(
    ("meant", "line"),
    [
        ("text", "Bardia attack (3-1): DB2. 21/5 advances."),
        ("text", "Result of combat at 3-1: AE"),
        ("text", "Attack on Bardia 12 vs 4 => no effect"),
        ("text", "ATTACK 12 vs 4 for Bardia - ex, Trento is lost"),
        ("text", "The attack at 3-1 was a DE, so 15th Panzer advances"),
        ("doubt", "DE in the Bardia combat at 3-1"),
        ("doubt", "Bardia 3-1 attack DB2 and I advance"),
        ("doubt", "Result of combat at 3-1: he runs"),
        ("doubt", "Bardia (3-1): DE. Attack Tobruk at 2-1"),
        ("doubt", "Attack Tobruk at 2-1. Bardia attack: DE"),
        ("doubt", "Attack Tobruk at 2-1 after Bardia (DE)"),
        ("doubt", "Tobruk 2-1 attack is next, Bardia was DE"),
        ("doubt", "Attack Gazala 2-1. Bardia 3-1: DE"),
        ("doubt", "ATTACK NOW 12 vs 4 for Bardia: DB2"),
        ("d6 on combat 3-1", "Attack D2 at 3-1"),
        ("d6 on combat 3-1", "Attack 12 vs 4 for D2"),
        ("d6 on combat 3-1", "Attack Bardia at 3-1, advancing on a DE"),
        ("1d6", "Roll d6 for the EX"),
    ],
)
def test_a_line_that_gives_a_result_is_no_call(meant, line):
    assert meaning(line, tables=started(tables=TABLES)["tables"]) == meant


@pytest.mark.parametrize(
    ("line", "rolled"),
    [
        ("Attack bardia 12 vs 4", False),
        ("Attack Bardia again at 3-1", True),
        ("Attack Bardia at 1-2", True),
        ("Attack Tobruk at 3-1", True),
    ],
)
def test_a_battle_that_was_rolled_at_once_is_not_rolled_again_unasked(refereed, line, rolled):
    club = refereed.start(rotation=True)
    club.reply("Axis", "ATTACK NOW 12 vs 4 for Bardia")

    receipt = club.reply("Axis", f"{line}\nREADY")

    assert ("would roll again" not in receipt) == bool(club.results()) == rolled
    assert not rolled or rolls(club.last("Allies", "T1.1 Results"))


@pytest.mark.parametrize(
    "text",
    [
        "ATTACK NOW 12 vs 4 for Derna\n(Oops, scratch that, I miscounted.)",
        "DRAW 1 card\nDRAW NOW\nNever mind",
    ],
)
def test_a_call_that_is_taken_back_waits_for_that_reason(text):
    reading = RULES.read(RULES.view(started(), "Axis"), text, ())

    assert not reading.at_once and "may take it back" in reading.problems[0].reason


@pytest.mark.parametrize(
    ("below", "warned"),
    [
        ("Axis", False),
        ("-- \nAnn Smith\nann@example.org\n+44 20 7946 0000", False),
        ("-- \nAnn\nROLL d6 for Malta", True),
        ("-- \nAnn\nPS Trento to W-6", True),
    ],
)
def test_a_name_below_a_letter_is_not_taken_for_lost_orders(refereed, below, warned):
    receipt = refereed.start().reply("Axis", f"ATTACK NOW 12 vs 4 for Bardia\n\n{below}")

    assert ("below its signature" in receipt) == warned
