import subprocess
import sys

import pytest

from tests.games.referee.sample_game import hand, rolls, verify
from tests.helpers.manual import blocks


def test_orders_are_sealed_until_the_deadline_and_then_shown_to_all(refereed):
    club = refereed.start(observers=["olive@example.org"])
    club.reply("Axis", "Hi,\n15th Panzer to Tobruk\nROLL 2d6+1 for Tobruk\n\nCheers,\nErwin")
    club.reply("Allies", "Dig in.\nSTATUS")
    assert not [mail for mail in club.mails if "Panzer" in mail and mail.to != "axis@example.org"]

    club.tick(club.deadline)

    for who in ("Allies", "olive", "gm"):
        results = club.last(who, "T1 Results")
        first, second = rolls(results)
        assert "| 15th Panzer to Tobruk" in results and "Erwin" not in results
        assert f"=> rolled {first} + {second} (+1) = {first + second + 1}" in results


@pytest.mark.parametrize(("who", "text"), blocks(r"text referee (\w+)"))
def test_the_manuals_letters_are_obeyed_whole(refereed, who, text):
    receipt = refereed.start(rotation=True).reply(who, text)

    assert "Not " not in receipt.text and receipt.text.count("Note") == 1 and "]" in receipt.text
    assert "taken as written" in receipt.text


def test_a_second_letter_adds_until_it_cancels_and_never_asks_for_a_second_roll(refereed):
    club = refereed.start()
    first = club.reply("Axis", "Advance.\nROLL d6 for Tobruk")
    club.reply("Axis", "Advance.\nROLL d6 for Tobruk")
    club.reply("Axis", "\n".join(line for line in first.text.splitlines() if "ROLL" in line))
    club.reply("Axis", "Thanks!")
    club.reply("Axis", "Rest.\nroll d6 for tobruk")
    assert club.orders("Axis") == ["Advance.", "ROLL d6 for Tobruk", "Rest."]

    club.reply("Axis", "CANCEL 1")
    assert club.orders("Axis") == ["ROLL d6 for Tobruk", "Rest."]
    club.reply("Axis", "Cancel my orders\nRetreat.")
    assert club.orders("Axis") == ["Retreat."]


@pytest.mark.parametrize(
    "line",
    [
        "WITHDRAW 21ST PANZER",
        "Withdraw",
        "Draw a line at El Alamein",
        "SET UP IN CAIRO",
        "PRESS ON TO TOBRUK",
        "Replace the 15th with the 21st",
        "Builds:",
        "Phase 2: movement",
        "Concede Benghazi",
        "Extend the line south",
        "LEAVE TOBRUK",
    ],
)
def test_a_wargamers_words_are_orders_and_not_commands(refereed, line):
    club = refereed.start()
    club.reply("Axis", f"{line}\nThe rest hold.")

    assert club.orders("Axis") == sorted([line, "The rest hold."])


def test_commands_still_work_and_press_is_never_sealed_as_orders(refereed):
    club = refereed.start()
    club.reply("Axis", "LIST heron\nPRESS TO Allies\nROLL d6 and give up\nENDPRESS\nVOTE DRAW")
    assert "give up" in club.last("Allies") and club.orders("Axis") == []

    club.reply("Allies", "Never.", club.last("Allies"))
    assert "Never." in club.last("Axis") and club.orders("Allies") == []
    assert "VOTE DRAW" in club.reply("Allies", "draw") and club.show()["status"] == "running"
    club.reply("Allies", "vote draw")
    assert club.show()["status"] == "over"


def test_in_rotation_one_seat_moves_and_ready_ends_its_turn(refereed):
    club = refereed.start(rotation=True)
    assert "nothing to order now" in club.reply("Allies", "Dig in.")

    club.reply("Axis", "Advance.\nREADY")
    club.reply("Allies", "Dig in.")
    assert club.results() == ["T1.1"]
    club.tick(club.deadline)

    assert club.results() == ["T1.1", "T1.2"] and club.show()["phase"] == "T2.1"


def test_in_a_double_blind_game_only_the_gm_sees_both_sides(refereed):
    club = refereed.start(double_blind=True, deal={"events": 1}, observers=["olive@example.org"])
    refereed.turn(Axis="Carriers to Midway\nROLL d20 for scouts\nDRAW 1", Allies="Lurk at Point Luck")
    assert "Midway" in club.last("gm") and "Point Luck" in club.last("gm")

    assert "who may read it" in club.reply("gm", "The Axis is at Midway.")
    misspelt = club.reply("gm", "TO Axis:\nYou see a periscope.\nTo Alies:\nYour radar shows rain.")
    assert "Nothing under it was taken" in misspelt
    club.reply("gm", "TO ALL:\nDawn breaks.\nREADY")
    club.reply("Allies", "HISTORY\nSTATUS\nLIST heron\nRESEND")

    def heard(who, words):
        return any(words in mail or words.encode() in mail.raw for mail in club.mails_to(who))

    assert heard("Axis", "periscope") and heard("olive", "Dawn breaks")
    assert not any(heard(who, w) for who in ("Allies", "olive") for w in ("Midway", "scouts", "periscope"))
    assert not heard("Axis", "Point Luck") and not heard("Axis", "radar")
    assert "Midway" not in str(refereed.export())


def test_the_write_up_is_waited_for_and_keeps_its_paragraphs(refereed):
    club = refereed.start(write_up=True)
    refereed.turn()
    club.tick("+5d")
    assert club.results() == ["T1"] and "write-up" in club.last("gm")

    club.reply("gm", "Nothing moved.\n\n<b>Nothing</b> at all.\nWINNER Allies")

    results = club.last("Axis", "T1W Results")
    assert "| Nothing moved.\n  |\n  | <b>Nothing</b> at all." in results.text
    assert "<b>Nothing" not in results.message.get_body(("html",)).get_content()
    assert club.show()["winners"] == ["ALLIES"]


def test_a_gm_who_sees_secrets_may_not_play(club):
    club.configure('[games.heron]\nrules = "referee"\ndouble_blind = true\ngm = "a@example.org"')
    club.edit("double", 'players = { axis = "a@example.org", allies = "b@example.org" }\ndouble')

    assert "may not play" in club.cli("check").output


def test_cards_are_secret_until_played(refereed):
    cards = ["Ace", "King", "Queen", "Jack", "Ten", "Nine"]
    club = refereed.start(decks={"trumps": cards}, deal={"trumps": 3})
    played, given, dropped = hand(club.last("Axis"))
    theirs = hand(club.last("Allies"))
    assert sorted([played, given, dropped, *theirs]) == sorted(cards)
    assert f"You have no {theirs[0]}" in club.reply("Axis", f"PLAY {theirs[0]}")

    refereed.turn(Axis=f"Play my {played} on the port\nGIVE {given} to Allies\nDISCARD {dropped}")

    assert hand(club.last("Allies")) == sorted([given, *theirs]) and dropped not in club.last("Allies")
    assert [card for card in cards if card in club.last("gm")] == [played]
    assert sorted(hand(refereed.turn(Axis="Draw 5 cards"))) == sorted([played, dropped])
    club.reply("gm", "END GAME")
    assert "secret seed" in club.last("Axis") and verify(refereed.export()).exit_code == 0


def test_a_standby_takes_over_the_hand_and_an_eliminated_seat_is_not_waited_for(refereed):
    seats = ["Axis", "Allies", "Vichy"]
    club = refereed.start(seats=seats, deal={"events": 1}, standbys=["sam@example.org"])
    cards = hand(club.last("Allies"))
    club.reply("Allies", "RESIGN")
    club.reply("sam", "TAKEOVER")
    assert any("Allies' hand" in mail and hand(mail) == cards for mail in club.mails_to("sam"))

    for who, text in {"sam": "Hold.", "Axis": "Go.", "Vichy": "Hm.", "gm": "OUT Vichy"}.items():
        club.reply(who, text)
    club.tick(club.deadline)
    for who in ("sam", "Axis"):
        club.reply(who, "Hold.")
    club.tick(club.deadline)
    assert club.results() == ["T1", "T2"]


def test_one_person_with_two_seats_heads_each_part(refereed):
    club = refereed.start(players={"axis": "solo@example.org", "allies": "solo@example.org"})
    club.reply("solo", "Axis:\nAdvance.\nAllies:\nDig in.")

    assert club.show()["orders"] == {"AXIS": ["Advance."], "ALLIES": ["Dig in."]}


def test_a_subordinate_writes_only_for_their_own_front(refereed):
    club = refereed.start(fronts=["North", "South"], teams={"axis": ["bob@example.org"]})
    club.reply("Axis", "ASSIGN North TO bob\nSouth: hold")

    receipt = club.reply("bob", "CANCEL\nNorth: ROLL d6\nSouth: charge")

    assert "not yours" in receipt and club.orders("Axis") == ["North: ROLL d6", "South: hold"]


def test_the_demo_plays_by_mail_to_the_gms_verdict(tmp_path):
    command = [sys.executable, "-m", "pbmserver", "demo", "--rules", "referee", "--out", tmp_path]
    run = subprocess.run(command, capture_output=True, text=True, check=True)

    assert "the game is won by" in run.stdout and not run.stderr


def test_a_table_that_changes_after_the_start_is_not_used_and_the_gm_is_told(refereed):
    file = refereed.club.folder / "weather.toml"
    file.write_text('results = "calm"')
    club = refereed.start(tables={"weather": "weather.toml"})
    file.write_text('results = "storm"')

    assert "no roll: calm" in refereed.turn(Axis="ROLL weather")
    assert len(club.mails_to("gm", "A changed file was not applied")) == 1
