import copy
import re
from hashlib import sha256

import pytest

from pbmserver.dice import chain, face, orders_hash
from tests.games.referee.sample_game import calls, files_in, hand, verify, vlog, with_files
from tests.helpers.server import letter

ROLL = "ROLL NOW 1d1000 for Tobruk"


def answers(mail):
    return re.findall(r"(?m)^  => (.*)", mail.text)


def test_two_turns_of_a_wargame_by_mail(refereed):
    club = refereed.start(rotation=True, decks=None)
    promised = re.search(r"next call with NOW: (\w+)", club.last("Allies").words)[1]

    battle = club.reply("Axis", "15th Panzer moves to W-17.\nATTACK NOW 7+7 vs 2 (doubled to 4) for Bardia")
    told = club.last("Allies")
    assert answers(battle) == answers(told) and answers(told)[0].startswith("combat 1-1, rolled")
    assert "for Bardia" in told and "W-17" not in told
    second = club.reply("Axis", "15th Panzer advances into Bardia.\nAttack now at 5-1 on Sollum, -1 DRM")
    assert "combat 5-1" in answers(second)[0] and "(-1)" in answers(second)[0]
    retreat = club.reply("Allies", "ROLL NOW d6 for the retreat from Sollum", club.last("Allies"))
    assert answers(retreat) == answers(club.last("Axis")) and club.show()["phase"] == "T1.1"
    log = vlog("axis moves")
    club.send(with_files(club.answer("Axis", "Log attached.\nREADY"), {"April I Axis.vlog": log}))

    results = club.last("Allies", "T1.1 Results")
    assert answers(results) == answers(battle) + answers(second) + answers(retreat)
    assert "advances into Bardia" in results and files_in(results)["April I Axis.vlog"] == log

    assert "Not " in club.reply("Allies", "Counterattack Bardia 4 vs 8 (doubled)\nREADY")
    club.reply("Allies", "Counterattack Bardia 4:7, roll now\nROLL supply for the Axis's next turn\nREADY")
    results = club.last("Axis", "T1.2 Results")
    assert [answer.partition(",")[0] for answer in answers(results)] == ["combat 1-2", "supply 2-6"]
    assert club.show()["phase"] == "T2.1"

    checked = verify(refereed.export())
    assert checked.exit_code == 0 and "All 5 rolls check out" in checked.output and promised in checked.output


def test_a_player_can_redo_the_roll_from_the_mail(refereed):
    club = refereed.start()
    promised = re.search(r"next call with NOW: (\w+)", club.last("Allies").words)[1]
    club.reply("Axis", ROLL)

    mail = club.last("Allies")
    seed, digest = re.search(r"declaration: (\w+) (\w+)", mail.words).groups()
    assert sha256(seed.encode()).hexdigest() == promised and digest == orders_hash({"Axis": [ROLL]})
    assert answers(mail) == [f"rolled {face(f'{seed}:{digest}', 1, 1000)}"]


@pytest.mark.parametrize("again", [ROLL, f"Did this arrive?\n1. {ROLL.lower()}.", "UNDO", "CANCEL"])
def test_nothing_gives_a_second_roll_or_takes_one_back(refereed, again):
    club = refereed.start()
    first = club.reply("Axis", ROLL)

    receipt = club.reply("Axis", again)
    club.reply("Axis", ROLL)

    assert "stands" in receipt and len(calls(refereed)) == len(club.mails_to("Allies", "called")) == 1
    assert answers(refereed.turn()) == answers(first)


def test_a_second_roll_in_the_same_words_holds_ready_back(refereed):
    club = refereed.start(rotation=True)
    club.reply("Axis", ROLL)

    assert "word it differently" in club.reply("Axis", f"Second round.\n{ROLL}\nREADY")
    assert club.results() == []


def test_a_letter_that_comes_again_after_its_turn_does_not_roll_but_the_next_turns_does(refereed):
    club = refereed.start(rotation=True, identity="sender")
    for _ in range(2):
        club.write("Axis", f"{ROLL}\nREADY")
    assert len(calls(refereed)) == 1 and club.results() == ["T1.1"]

    club.reply("Axis", ROLL, club.last("Axis", "T1.1 Results"))
    assert len(calls(refereed)) == 2


@pytest.mark.parametrize(
    "text",
    [
        f"Ouch.\n> {ROLL}",
        f"  | {ROLL}\n  => rolled 4",
        f"If you stay in Tobruk:\n{ROLL}",
        f"{ROLL}\nScratch that.",
        f"{ROLL}, if you stay",
        f"WHAT IF\n{ROLL}",
        f"PHASE T2\n{ROLL}",
        f"PRESS TO Allies\n{ROLL}\nENDPRESS",
        "Now roll d6 for Tobruk",
    ],
)
def test_a_call_that_is_quoted_or_supposed_is_not_rolled_at_once(refereed, text):
    refereed.start().reply("Axis", text)
    refereed.turn()

    assert calls(refereed) == []


def test_a_held_letter_shows_no_roll_until_it_is_confirmed(refereed):
    club = refereed.start()
    query = club.write("Axis", ROLL)
    assert "answered at once" in query and not answers(query) and calls(refereed) == []

    receipt = club.reply("Axis", "CONFIRM", query)
    assert answers(receipt) == answers(club.last("Allies")) != []


def test_rolls_and_cards_stand_through_a_rollback_and_a_rerun(refereed):
    club = refereed.start(decks={"events": [f"Card {n}" for n in range(200)]})
    first = club.reply("Axis", f"{ROLL}\nDRAW NOW")
    refereed.turn()
    club.reply("Axis", "DRAW NOW 2 cards")
    assert "Use ROLLBACK" in club.reply("gm", "RERUN\nAxis: Retreat.")
    cards = hand(refereed.turn())

    club.reply("gm", "ROLLBACK T1")
    assert answers(club.reply("Axis", ROLL)) == answers(first)[:1]
    assert hand(refereed.turn()) == cards and len(cards) == 3
    refereed.turn()
    club.reply("gm", "RERUN T2\nAxis: Retreat.")

    assert "DRAW NOW 2 cards" in club.last("Allies") and hand(club.last("Axis")) == cards
    club.reply("gm", "END GAME")
    assert len(calls(refereed)) == 3 and verify(refereed.export()).exit_code == 0


@pytest.mark.parametrize("verb", ["PLAY", "DISCARD"])
def test_a_card_that_is_spent_earlier_after_a_rollback_is_not_spent_twice(refereed, verb):
    club = refereed.start(decks={"events": ["Air strike"]})
    club.reply("Axis", "DRAW NOW")
    refereed.turn()
    club.reply("Axis", f"{verb} NOW Air strike")
    club.reply("gm", "ROLLBACK T1")

    refereed.turn(Axis="DISCARD Air strike")

    notice = club.last("Allies", "A call in T2 no longer stands")
    assert verb in notice and ("Air strike" in notice) == (verb == "PLAY")
    assert "You have no Air strike" in club.reply(
        "Axis", f"{verb} NOW Air strike", club.last("Axis", "Results")
    )
    assert verb not in refereed.turn()

    club.reply("gm", "ROLLBACK T1")
    refereed.turn(Axis="CANCEL\nRetreat.")
    assert verb in refereed.turn(Axis="Advance.")
    club.reply("gm", "END GAME")
    assert verify(refereed.export()).exit_code == 0


def test_chat_above_a_draw_out_of_turn_is_no_wish_for_a_drawn_game(refereed):
    receipt = refereed.start(rotation=True).reply("Allies", "Ouch.\nDRAW NOW 1 card")

    assert "Done at once" in receipt and "send press" in receipt and "vote" not in receipt


@pytest.mark.parametrize("lost", [False, True], ids=["replaced", "lost"])
def test_no_seed_that_was_shown_is_used_again_after_a_restore(refereed, lost):
    club = refereed.start(identity="sender")
    club.cli("backup", str(club.folder / "pbm.db.copy"), "--at", club.clock().isoformat())
    first = club.reply("Axis", f"{ROLL}\nDRAW NOW 1")
    for file in club.folder.glob("pbm.db") if lost else ():
        file.unlink()
    club.set_clock("+1h")
    assert (
        club.cli("restore", str(club.folder / "pbm.db.copy"), "--at", club.clock().isoformat()).exit_code == 0
    )
    club.tick()

    club.write("Axis", "ROLL NOW d6 for Bardia")
    assert calls(refereed)[-1]["seed"] not in first.text
    if not lost:
        assert answers(club.write("Axis", ROLL)) == answers(first)[:1]
        assert club.show()["hand_sizes"]["Axis"] == 1 and len(calls(refereed)) == 3
    assert verify(refereed.export()).exit_code == 0


def test_a_card_is_drawn_in_secret_and_played_out_of_turn(refereed):
    club = refereed.start(rotation=True)
    card = re.search(r"drew from events: (.*?)\.", club.reply("Allies", "Draw now 1 card").words)[1]
    assert "1 to Allies" in club.last("Axis") and card not in club.last("Axis")
    assert card not in str(calls(refereed))

    club.reply("Allies", f"PLAY NOW {card} on the port")
    assert card in club.last("Axis") and f"no {card} in your hand" in club.reply("Allies", f"PLAY NOW {card}")


def test_a_gm_who_plays_rolls_for_their_own_seat_and_sees_no_more(refereed):
    club = refereed.start(rotation=True, gm="allies@example.org")
    club.reply("Allies", f"{ROLL}\nDRAW NOW")
    assert "Allies, at once" in club.last("Axis") and club.show()["hand_sizes"]["Allies"] == 1

    club.reply("Axis", "DRAW NOW 1")
    assert "In secret" not in club.last("Allies")


def test_in_a_double_blind_game_the_other_side_learns_nothing(refereed):
    club = refereed.start(double_blind=True)
    before = len(club.mails_to("Allies"))
    receipt = club.reply("Axis", ROLL)

    assert answers(club.last("gm")) == answers(receipt) != [] and len(club.mails_to("Allies")) == before
    assert calls(refereed) == [] and "Tobruk" not in str(refereed.export())
    club.reply("gm", "END GAME")
    assert len(calls(refereed)) == 1 and "All 1 rolls" in verify(refereed.export()).output


def test_seats_and_fronts_must_be_the_writers_own(refereed):
    players = {"axis": "solo@example.org", "allies": "solo@example.org"}
    club = refereed.start(players=players, fronts=["North"], teams={"axis": ["bob@example.org"]})
    assert "several seats" in club.reply("solo", ROLL) and "commander" in club.reply("bob", ROLL)

    club.reply("solo", f"ASSIGN North TO bob\nAllies:\n{ROLL}")
    club.reply("bob", f"North: {ROLL}")
    assert [call["seat"] for call in calls(refereed)] == ["Allies", "Axis"]


def test_past_a_share_nothing_is_rolled_and_no_result_waits(refereed):
    club = refereed.start(server='[send]\nmaildir = "outbox"\nquota = "100/day"')
    for number in range(8):
        club.reply("Axis", f"{ROLL} {number}")

    assert len(calls(refereed)) == len(club.mails_to("Allies", "called")) == 5
    assert "your share" in club.last("Axis")
    assert answers(club.reply("Allies", ROLL)) == answers(club.last("Axis")) != []


@pytest.mark.parametrize("source", ["beacon", "stock"])
def test_with_another_source_the_mail_says_what_a_roll_at_once_rests_on(refereed, source):
    club = refereed.start(dice=source)
    club.reply("Axis", ROLL)

    assert "operator could read" in club.last("Allies") and verify(refereed.export()).exit_code == 0


def test_a_new_run_of_seeds_is_promised_before_it_is_used(refereed, monkeypatch):
    monkeypatch.setattr(chain, "LENGTH", 2)
    club = refereed.start()
    promised = re.search(r"call's seed: (\w+)", club.reply("Axis", f"{ROLL}\n{ROLL}").words)[1]
    club.reply("Axis", "ROLL NOW d6")

    assert sha256(calls(refereed)[2]["seed"].encode()).hexdigest() == promised
    assert verify(refereed.export()).exit_code == 0


def test_verify_finds_any_change_to_the_calls(refereed):
    refereed.start().reply("Axis", f"{ROLL}\nATTACK NOW 4 vs 4\nROLL NOW d6")
    true = refereed.export()
    changes = [
        lambda calls: calls[0]["rolls"][0].update(value=calls[0]["rolls"][0]["value"] % 1000 + 1),
        lambda calls: calls[0].update(line="ROLL NOW 1d1000 for Bardia"),
        lambda calls: calls[0].update(seat="Allies"),
        lambda calls: calls[1]["events"][0]["lines"][0]["answer"].update(result="a rout"),
        lambda calls: calls[2].update(seed="0" * 64),
        lambda calls: calls.pop(1),
        lambda calls: calls.pop(),
        lambda calls: calls.reverse(),
    ]

    assert verify(true).exit_code == 0
    for change in changes:
        export = copy.deepcopy(true)
        change(export["dice"]["at_once"]["calls"])
        assert "FALSE" in verify(export).output


def test_a_stranger_cannot_roll(refereed):
    club = refereed.start()
    club.send(letter("mallory", ROLL, "judge+heron@judge.example.net"))

    assert calls(refereed) == []


def test_the_others_are_not_told_that_a_turn_stays_open_which_ready_has_ended(refereed):
    club = refereed.start(rotation=True)
    receipt = club.reply("Axis", f"{ROLL}\nREADY")

    assert "open" not in club.last("Allies", "called") and "unordered" not in receipt
    assert "Axis sent nothing besides its calls at once" in club.last("Allies", "T1.1 Results")


def test_the_held_copy_of_a_letter_does_not_promise_a_second_roll(refereed):
    club = refereed.start(rotation=True)
    copies = [club.answer("Axis", f"{ROLL}\nREADY") for _ in range(2)]
    for raw in copies:
        club.set_clock("+3h")
        club.send(raw)

    query = club.last("Axis", "confirm")
    assert "would not be rolled again" in query and "answered at once" not in query
    assert "answered before" in club.reply("Axis", "CONFIRM", query) and len(calls(refereed)) == 1


@pytest.mark.parametrize(("copies", "left"), [(1, []), (2, ["PLAY Mines on the port"])])
def test_a_sealed_play_lapses_when_its_card_is_spent_at_once(refereed, copies, left):
    club = refereed.start(decks={"events": {"Mines": 4}}, deal={"events": copies})
    club.reply("Axis", "Advance.\nPLAY Mines on the port")

    receipt = club.reply("Axis", "PLAY NOW Mines")

    assert club.show()["orders"]["AXIS"] == ["Advance.", *left]
    assert ("no longer on file" in receipt) == ("[plays Mines]" not in receipt) == (not left)


def test_the_gm_may_put_now_later_too_and_a_write_up_may_say_it(refereed):
    club = refereed.start()
    receipt = club.reply("gm", "Roll d6 now for the weather\nTO ALL:\nThe tanks roll now.")

    assert len(answers(receipt)) == 1 and "TO ALL: The tanks roll now." in receipt
