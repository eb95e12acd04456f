"""After a rollback or a rerun, a roll that has been seen stays with its call."""

import copy
import re
from hashlib import sha256

import pytest

from pbmserver.dice import face, orders_hash
from tests.games.referee.sample_game import hand, rolls, verify

BARDIA, SOLLUM, TOBRUK = (f"ROLL d1000 for {place}" for place in ("Bardia", "Sollum", "Tobruk"))
LONG = "ROLL d1000 for the attack of 15th Panzer, 21st Panzer and Ariete on"


def key(results):
    seed, digest = re.search(
        r"Dice:.* seed.*?: (\w{64}) The hash of the orders: (\w+)", results.words
    ).groups()
    return f"{seed}:{digest}"


def test_a_known_roll_cannot_be_spent_on_another_call_and_everybody_is_told(refereed):
    club = refereed.start(decks=None)
    first = refereed.turn(Axis=f"{BARDIA}\n{SOLLUM}")
    bardia, sollum = rolls(first)
    club.reply("gm", "ROLLBACK")
    notice = club.last("Allies")
    promised = re.search(r"dice of Turn 1: (\w+)", notice.words)[1]
    assert "keeps its roll" in notice

    refereed.turn(Axis=f"CANCEL\n{TOBRUK}\n{SOLLUM.lower()}.")

    results = club.last("Allies", "Results")
    seed, digest = key(results).split(":")
    assert seed not in first.text and sha256(seed.encode()).hexdigest() == promised
    assert digest == orders_hash({"Axis": [TOBRUK, f"{SOLLUM.lower()}."], "Allies": ["Dig in."]})
    assert rolls(results) == [face(key(results), 1, 1000), sollum]
    assert "Tobruk (new)" in results and "sollum. (kept)" in results
    assert f"withdrawn or reworded: d1000 = {bardia} Axis: {BARDIA}" in results.words
    checked = verify(refereed.export())
    assert checked.exit_code == 0 and f"({'Axis: ' + BARDIA}) was withdrawn" in checked.output


def test_a_call_that_was_withdrawn_and_comes_back_has_its_first_roll(refereed):
    club = refereed.start(decks=None)
    first = rolls(refereed.turn(Axis=BARDIA))
    for text in (TOBRUK, BARDIA):
        club.reply("gm", "ROLLBACK")
        results = refereed.turn(Axis=f"CANCEL\n{text}")

    assert rolls(results) == first and verify(refereed.export()).exit_code == 0


@pytest.mark.parametrize(
    "letters", [{"Axis": f"CANCEL\n{LONG} Tobruk"}, {"Axis": "CANCEL\nRest.", "Allies": f"{LONG} Bardia"}]
)
def test_all_of_a_long_line_counts_and_so_does_the_seat(refereed, letters):
    club = refereed.start(decks=None)
    refereed.turn(Axis=f"{LONG} Bardia")
    club.reply("gm", "ROLLBACK")

    results = refereed.turn(**letters)
    assert "(new)" in results and "(kept)" not in results


def test_every_phase_that_was_undone_gets_new_dice(refereed):
    club = refereed.start(decks=None)
    refereed.turn()
    seen = refereed.turn(Axis=BARDIA)
    club.reply("gm", "ROLLBACK T1")
    assert "Turn 2 has been played before" in refereed.turn()

    results = refereed.turn(Axis=f"{TOBRUK}\n{BARDIA}")
    assert rolls(results)[1:] == rolls(seen) and key(results)[:64] not in seen.text


def test_a_rerun_keeps_each_roll_with_its_call(refereed):
    club = refereed.start(decks=None)
    first = refereed.turn(Axis=f"{BARDIA}\n{SOLLUM}")
    club.reply("gm", "RERUN\nAxis: CANCEL 1")
    assert rolls(club.last("Allies")) == rolls(first)[1:]

    club.reply("gm", f"RERUN\nAxis: {TOBRUK}")
    results = club.last("Allies")
    assert rolls(results) == [rolls(first)[1], face(key(results), 2, 1000)]
    assert key(results)[:64] not in first.text and "could not be mailed first" in results
    checked = verify(refereed.export())
    assert checked.exit_code == 0 and "not mailed beforehand" in checked.output


def test_secret_rolls_and_cards_stand_and_stay_secret(refereed):
    deck = {"events": [f"Card {n}" for n in range(200)]}
    club = refereed.start(decks=deck, double_blind=True, write_up=False)
    first = refereed.turn(Axis=f"{BARDIA}\nDRAW 2")
    club.reply("gm", "ROLLBACK")
    again = refereed.turn(Axis=f"CANCEL\n{TOBRUK}\n{BARDIA}\nDRAW 2")

    assert hand(again) == hand(first)
    assert re.findall(r"rolled \d+", again.text)[1:] == re.findall(r"rolled \d+", first.text)
    assert "Bardia" not in club.last("Allies") and "Bardia" not in str(refereed.export())
    assert verify(refereed.export()).exit_code == 0
    club.reply("gm", "END GAME")
    assert verify(refereed.export()).exit_code == 0


def test_a_stock_figure_stays_with_its_call_and_a_new_call_waits_for_another(refereed):
    club = refereed.start(dice="stock", decks=None)
    refereed.turn(Axis="ROLL supply for turn 7")
    club.tick("+4d")
    club.reply("gm", "FIGURE IBM 4,217,300")
    club.reply("gm", "ROLLBACK")
    refereed.turn(Axis="CANCEL\nROLL supply for turn 17\nROLL supply for turn 7")
    club.tick("+4d")
    club.reply("gm", "FIGURE IBM 3,100,208")

    assert rolls(club.last("Allies", "Results")) == [8, 0] and verify(refereed.export()).exit_code == 0


def test_verify_finds_a_roll_that_was_moved_or_made_from_known_dice(refereed):
    club = refereed.start(decks=None)
    refereed.turn(Axis=BARDIA)
    club.reply("gm", "ROLLBACK")
    refereed.turn(Axis=TOBRUK)
    true = refereed.export()

    def with_old_seed(dice):
        dice.update({name: dice["earlier"][0][name] for name in ("seed", "seed_hash")})

    changes = {
        "is given as": lambda dice: dice["earlier"][0]["rolls"][0].update(value=0),
        "wrongly given as kept": lambda dice: dice["rolls"][1].update(kept=True),
        "not those that the orders call for": lambda dice: dice.pop("earlier"),
        "known already": with_old_seed,
    }
    for fault, change in changes.items():
        export = copy.deepcopy(true)
        change(export["turns"][0]["dice"])
        assert fault in verify(export).output


@pytest.mark.parametrize("source", ["beacon", "stock"])
def test_the_opening_mail_and_verify_say_what_a_roll_at_once_rests_on(refereed, source):
    club = refereed.start(dice=source)
    assert "operator could read" in club.last("Allies")
    club.reply("Axis", "ROLL NOW d1000")
    refereed.turn()
    export = refereed.export()
    assert verify(export).exit_code == 0 and "operator could read" in verify(export).output

    export["dice"]["at_once"]["calls"][0]["rolls"][0]["value"] = 0
    assert verify(export).exit_code == 1
