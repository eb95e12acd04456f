"""The phrasings here are model-written, not collected from players."""

import pytest

from pbmserver.core.notify.templates import Templates
from tests.games.hex.sample_game import RULES, HexGame

SMALL_GAME = HexGame(
    "3rd 6-4-4 S-15, group=Vanguard; 20th 6-4-4 S-15, group=Vanguard; 1st Guards 4-4-4 U-12;"
    "2nd Guards 4-4-4 V-12; Mules 0-0-4 U-12, supply",
    "5th 2-2-4 R-18; 3rd 2-2-4 Z-25",
    places={"Ash Hill": {"at": "U-14"}, "Tobruk": {"at": "R-18", "owner": "Red"}},
    fronts={"North": "O-10..T-23", "South": "U-10..Z-25"},
)
ASSAULT = {"3rd to S-17", "20th to S-17", "3rd attacks R-18", "20th attacks R-18"}


def taken(text, on_file=()):
    reading = SMALL_GAME.read(text, on_file)
    assert not reading.problems
    return set(reading.orders)


@pytest.mark.parametrize(
    "text",
    [
        "3rd and 20th to S-17, attack R-18",
        "3RD AND 20TH TO S17 ATTACK R18",
        "3rd, 20th -> s17; attack r18",
        "3rd & 20th → S–17 and attack Tobruk.",
        "Move the 3rd and the 20th to S-17 and attack R-18 at 6-1.",
        "Please move my third and 20th from S-15 to S-17, then attack the enemy 5th. Thanks!",
        "3rd to S-17, 20th to S-17, attack R-18",
        "3rd - S17\n20th - S17\nattack R18",
        "3rd-S17\n20th-S17\n3rd/20th vs. R18",
        "3rd: S-17\n20th: S-17\nAttack: R-18",
        "Attack R-18 with 3rd and 20th\n3rd and 20th go to S-17",
        "3rd and 20th to S-17 to attack Tobruk",
        "3rd (6-4-4) and 20th (6-4-4) move to S-17 (the ridge). They attack R-18 (6-1).",
        "3rd (S-15) and 20th (S-15) to S-17, attacking the 5th at R-18",
        "S-15 to S-17, attack R-18",
        "3rd & 20th to S 17. Attack R 18 with both.",
        "The stack at S-15 moves to S-17 and attacks R-18",
        "S15-S17\nS17 x R18",
        "Vanguard to S-17, attack R-18",
        "3rd and 20th advance to S-17 and attack R-18",
        "3rd and 20th will move into S-17 and assault Red 5th",
        "Turn 1 orders for Blue:\n\nMoves:\n1. 3rd to S-17\n2. 20th to S-17\n\nAttacks:\n- 3rd + 20th v R18",
        "North: 3rd and 20th to S-17, attack R-18",
        "Blue: 3rd and 20th to S-17, attack R-18",
        "Here are my orders: 3rd and 20th to S-17, attack R-18",
        "Hi Bob, 3rd and 20th to S-17, attack R-18",
        "3rd and\n20th to S-17 and\nattack R-18",
        "3rd and 20th to S-17,\nattack R-18",
        "3rd to S-17 and attack R-18, 20th to S-17 and attack R-18",
        "3rd and 20th to S-17. Everyone attack R-18, but do not advance",
        "Sorry I could not write sooner, here they are:\n3rd and 20th to S-17, attack R-18",
        "**3rd** and **20th** to **S-17**, attack R-18",
        "| 3rd | S-17 |\n| 20th | S-17 |\nattack R-18",
    ],
)
def test_one_assault_in_many_words(text):
    assert taken(text) == ASSAULT


@pytest.mark.parametrize(
    ("text", "orders"),
    [
        ("1st to Ash Hill", ["1st Guards to U-14"]),
        ("First Guards falls back to U-10", ["1st Guards to U-10"]),
        ("Withdraw 3rd to S-13", ["3rd to S-13"]),
        ("3rd to S-13 via T-14 and T-13", ["3rd to S-13 via T-14, T-13"]),
        ("3rd to T-14, then to S-13", ["3rd to S-13 via T-14"]),
        ("3rd S-15 > T-14 > S-13", ["3rd to S-13 via T-14"]),
        ("3rd to S-13 (via T-14)", ["3rd to S-13 via T-14"]),
        ("3rd to S-13 via T-14, 20th holds", ["3rd to S-13 via T-14", "20th holds"]),
        ("Mlues to U-13", ["Mules to U-13"]),
        ("3rd to S-14 to cover the bridge", ["3rd to S-14"]),
        ("3rd to Ash Hill (U-14)", ["3rd to U-14"]),
        ("3rd attacks R-18 from S-17", ["3rd to S-17", "3rd attacks R-18"]),
        ("First, 3rd to S-14", ["3rd to S-14"]),
        ("Hold:\n3rd\n20th", ["3rd holds", "20th holds"]),
        ("3rd to S-15", ["3rd holds"]),
        ("3rd - hold", ["3rd holds"]),
        ("3rd moves T14, T13, S13", ["3rd to S-13 via T-14, T-13"]),
        ("3rd stays put. 20th does not move.", ["3rd holds", "20th holds"]),
        ("U-12 to U-13", ["1st Guards to U-13", "Mules to U-13"]),
        ("3rd retreats toward Ash Hill", ["3rd retreats toward U-14"]),
        ("If attacked, 3rd retreats to U-14", ["3rd retreats toward U-14"]),
        ("3rd falls back to U-14 if beaten", ["3rd retreats toward U-14"]),
        ("3rd to S-14\nif attacked, 20th retreats to U-14", ["3rd to S-14", "20th retreats toward U-14"]),
        ("In an exchange, lose 3rd first and lose 20th last", ["lose 3rd first", "lose 20th last"]),
        ("Lose the first first", ["lose 1st Guards first"]),
        ("3rd is lost first", ["lose 3rd first"]),
        (
            "3rd to S-17, attack R-18 and advance if we win",
            ["3rd to S-17", "3rd attacks R-18", "3rd advances"],
        ),
        (
            "3rd to S-17 and attack Tobruk. If successful, advance into Tobruk.",
            ["3rd to S-17", "3rd attacks R-18", "3rd advances into R-18"],
        ),
        (
            "1st to U-13, 3rd to S-17, attack R-18, 20th to S-14",
            ["1st Guards to U-13", "3rd to S-17", "3rd attacks R-18", "20th to S-14"],
        ),
        (
            "3rd to S-14, the rest hold",
            ["3rd to S-14", "20th holds", "1st Guards holds", "2nd Guards holds", "Mules holds"],
        ),
    ],
)
def test_other_orders(text, orders):
    assert taken(text) == set(orders)


@pytest.mark.parametrize(
    "text",
    [
        "Nice attack on R-18 last turn! I did not see it coming.",
        "I have 3 days off, so I will move house.",
        "The weather in Tobruk must be awful.",
        "Thanks for the game.\n\nAnn",
        "Your 5th looks lonely.",
    ],
)
def test_chat_gives_no_order_and_no_complaint(text):
    assert taken(text) == set()


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("Don't move 3rd to S-14", "no such move"),
        ("3rd to S-14?", "question"),
        ("Should 3rd go to S-14?", "question"),
        ("Maybe 3rd to S-14", "an idea"),
        ("3rd to S-14 or S-13", "a choice"),
        ("3rd to S-14 if he holds", "a condition"),
        ("3rd to S-14 (if he holds)", "a condition"),
        ("3rd to S-14\nunless he attacks", "a condition"),
        ("3rd to S-14\nIf he holds, that is.", ""),
        ("If he holds,\n3rd to S-14", "a condition"),
        ("If he holds\n3rd to S-14", "a condition"),
        ("If he holds, 3rd to S-14; 20th to S-13", "a condition"),
        ("3rd to S-14 if necessary", "Write a move like"),
        ("Do not\nmove 3rd to S-14", "do not want it"),
        ("Next turn:\n3rd to S-14", "another turn"),
        ("Next turn:\n\n3rd to S-14\n20th to S-14", "another turn"),
        ("Next turn 3rd goes to S-14", "another turn"),
        ("Turn 2\n3rd to S-14", "PHASE T2-Blue"),
        ("T2-Blue\n3rd to S-14", "PHASE T2-Blue"),
        ("Bob says 3rd to S-14", "somebody else's"),
        ("I spent a long time over the board last night wondering about sending\n3rd to S-14", ""),
        ("Guards to U-13", "could be 1st Guards or 2nd Guards"),
        ("4th to S-14", '"4th" is not a unit'),
        ("4th and 3rd to S-14", '"4th" is not one of your units'),
        ("3rd and 20th to S-14 and S-13", "where this order starts and ends"),
        ("Move 2 units to S-14", "cannot be read"),
        ("5th to R-19", "the enemy's"),
        ("Red 3rd to S-14", "somebody else's"),
        ("3rd from S-16 to S-14", "3rd is in S-15, not S-16"),
        ("S-16 to S-14", "no unit in S-16"),
        ("go to S-14", "which unit"),
        ("3rd retreats to S-13", "a move now, or where to go if beaten"),
        ("3rd attacks R-18", "not next to R-18"),
        ("attack R-18", "Name the attackers"),
        ("3rd advances", "attacks nothing"),
        ("3rd to", "cannot be read"),
        ("3rd east", "Name the hex"),
        ("20th follows", "not clear which order"),
        ("search S-17", "this game has none"),
    ],
)
def test_what_is_not_taken_is_reported(text, why):
    reading = SMALL_GAME.read(text)

    assert reading.orders == ()
    assert why in reading.problems[0].reason


@pytest.mark.parametrize("text", ["3rd not to S-14", "3rd to Ash Hil", "hold", "Everyone move north a bit"])
def test_what_is_no_order_is_unread(text):
    reading = SMALL_GAME.read(text)

    assert (reading.orders, reading.unread) == ((), (text,))


def test_a_move_cannot_wait_for_a_battle():
    reading = SMALL_GAME.read("If attacked, 3rd retreats to S-10 and 20th to S-13")

    assert reading.orders == ("3rd retreats toward S-10",)
    assert "a condition" in reading.problems[0].reason


def test_any_name_reads_back():
    game = HexGame(
        "Hammer 4-4-4 S-17; 1/2/3 Bn A Coy 4-4-4 S-17; Maybe 4-4-4 S-12; East 4-4-4 S-13",
        "Storm 2-2-4 R-18; 5th 2-2-4 R-18",
        places={"North": {"at": "U-14"}},
    )
    orders = ("Maybe to S-11", "East holds", "Hammer attacks enemy Storm", "1/2/3 Bn A Coy attacks enemy 5th")

    reading = game.read("\n".join(orders))

    assert (reading.orders, reading.unread, reading.problems) == (orders, (), ())


def test_a_doubtful_list_ends_at_a_blank_line():
    assert SMALL_GAME.read("Maybe later:\n3rd to S-14\n\n20th to S-13").orders == ("20th to S-13",)


def test_a_bad_line_costs_no_good_one():
    reading = SMALL_GAME.read("3rd to S-14\n20th to Z-25\n1st to U-13, 2nd to A-1")

    assert reading.orders == ("3rd to S-14", "1st Guards to U-13")
    assert "2nd Guards to A-1: A-1 is not on the map." in [problem.reason for problem in reading.problems]


def test_an_attack_is_not_handed_to_other_units_when_its_own_could_not_be_read():
    assert "not clear who" in SMALL_GAME.refusal("20ht to S-17. Attack R-18", ["3rd to S-17"])


def test_revisions_merge_by_unit():
    assert taken("20th to S-14", sorted(ASSAULT)) == {"3rd to S-17", "3rd attacks R-18", "20th to S-14"}
    assert taken("3rd to S-14\n3rd to S-13") == {"3rd to S-13"}


def test_an_illegal_revision_leaves_the_order_before_it():
    assert set(SMALL_GAME.read("20th to Z-20", sorted(ASSAULT)).orders) == ASSAULT
    assert SMALL_GAME.read("3rd to S-14\n3rd to Z-20").orders == ("3rd to S-14",)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("cancel 20th", {"3rd to S-17", "3rd attacks R-18", "20th holds"}),
        ("Cancel all my orders", set()),
        ("call off the attack on R-18", {"3rd to S-17", "20th to S-17"}),
        ("cancel 3rd's attack", ASSAULT - {"3rd attacks R-18"}),
    ],
)
def test_orders_can_be_taken_back(text, left):
    reading = SMALL_GAME.read(text, sorted(ASSAULT))

    assert set(reading.orders) == left
    assert reading.edits and not reading.unread


def test_a_receipt_can_be_sent_back():
    reading = SMALL_GAME.read("3rd and 20th to S-17, attack R-18 and advance")

    again = SMALL_GAME.read("\n".join(reading.spelt))

    assert (again.spelt, again.unread) == (reading.spelt, ())


def test_the_list_to_copy_can_be_sent_back_with_its_notes():
    hex_game = HexGame("3rd 4-4-4 S-17; 4th 4-4-4 S-12", "5th 4-4-4 R-18").play(
        "3rd to S-16. 4th retreats toward S-10"
    )
    hex_game.play("5th to S-17, attack S-16", 4).play("3rd to S-15").play()
    text = Templates(None).render("hex/turn.txt", view=hex_game.view("Blue"))

    assert "4th retreats toward S-10" in text
    assert hex_game.read(text).orders == ("3rd holds", "4th holds")
    assert not hex_game.read(text).problems and not hex_game.read(text).unread


def test_a_leftover_line_of_that_list_undoes_no_move():
    reading = SMALL_GAME.read("3rd to S-14\n3rd holds  (6-4-4 in S-15)\n20th to S-14  (6-4-4 in S-15)")

    assert reading.orders == ("3rd to S-14", "20th to S-14")
    assert "also moves 3rd" in reading.problems[0].reason
    assert taken("3rd to S-14\n3rd holds") == {"3rd holds"}


def test_a_wrapped_note_of_a_compulsory_attack_is_no_order():
    hex_game = HexGame(
        "1st Northern Fusiliers 4-4-4 S-17; 2nd Northern Fusiliers 4-4-4 S-17", "5th 4-4-4 R-18"
    )
    notes = Templates(None).render("hex/turn.txt", view=hex_game.view("Blue")).split("\n1st")[0]

    assert "attack R-18" in notes
    assert (hex_game.read(notes).orders, hex_game.read(notes).problems) == ((), ())


def test_in_the_enemys_turn_only_standing_instructions_are_taken():
    reading = SMALL_GAME.read("5th retreats toward R-25\n3rd to Z-24", seat="Red")

    assert reading.orders == ("5th retreats toward R-25",)
    assert "It is Blue's turn" in reading.problems[0].reason


@pytest.mark.parametrize("line", ["WITHDRAW 3RD", "Withdraw 3rd to S-13", "SEND 3rd TO S-13", "LEAVE 3rd"])
def test_orders_that_look_like_commands_are_claimed(line):
    assert RULES.claims(SMALL_GAME.view("Blue"), line)


@pytest.mark.parametrize(
    "line", ["WITHDRAW", "READY", "ASSIGN 3rd to bob", "PRESS TO Red: 3rd to S-13", "MAP"]
)
def test_commands_are_not(line):
    assert not RULES.claims(SMALL_GAME.view("Blue"), line)


def test_a_heading_or_a_subject_names_its_turn():
    assert SMALL_GAME.read("Turn 1\n3rd to S-14").written_for.code == "T1-Blue"
    assert RULES.find_phase(SMALL_GAME.view(), "Re: PBMS:heron - T3-Red Results").code == "T3-Red"
    assert RULES.find_phase(SMALL_GAME.view(), "Orders") is None


def test_an_endless_letter_is_cut_short_aloud():
    reading = SMALL_GAME.read("3rd to S-14, 3rd to S-14\n" * 600 + "3rd to S-13")

    assert reading.orders == ("3rd to S-14",)
    assert "not read from here on" in reading.problems[0].reason


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("3rd and 1st", ["3rd", "1st Guards"]),
        ("Vanguard, Mules", ["3rd", "20th", "Mules"]),
        ("North", ["3rd", "20th"]),
        ("the south front", ["1st Guards", "2nd Guards", "Mules"]),
        ("rows T-U", ["1st Guards", "Mules"]),
        ("V-10..Z-20", ["2nd Guards"]),
        ("units in U-12", ["1st Guards", "Mules"]),
        ("Ash Hill", []),
    ],
)
def test_a_commander_picks_units_by_name_or_by_ground(text, names):
    assert list(RULES.pick(SMALL_GAME.view("Blue"), text)) == names


@pytest.mark.parametrize("text", ["5th", "Guards", "West", "rows AB-C", "", "all but 3rd"])
def test_a_doubtful_pick_is_refused(text):
    assert RULES.pick(SMALL_GAME.view("Blue"), text).reason
