"""Bots in games by mail: which one plays, standing in for silent players, and what the mails say."""

import json
import sqlite3
from contextlib import closing

import pytest

from pbmserver import rulesets
from pbmserver.club.records import Result
from pbmserver.dice import seeded
from pbmserver.ruleset import Ruleset
from tests.helpers.club_server import ClubServer, zine
from tests.helpers.fake_bots import Holding, in_child, rolls
from tests.helpers.server import GM, POWERS, LocalServer, address, game_table, letter

FRIENDS = ("England", "France", "Germany")
BOTS = ("Austria", "Italy", "Russia", "Turkey")
STAND_IN = 'missed = "bot"'
HOLDS = ["A ROM H", "A VEN H", "F NAP H"]


@pytest.fixture
def strong(monkeypatch):
    return Holding(monkeypatch)


def miss(club, *silent):
    club.play(but=silent)
    return club.tick("+25h")


def played(club):
    with club.session("heron") as session:
        return session.last_played().data["turn"]


def test_the_strong_bot_orders_from_its_seats_view_and_seed_in_another_process(club, monkeypatch):
    in_child(monkeypatch, "rolls")
    club.start(players={power: address(power) for power in POWERS} | {"Italy": "bot"})

    with club.session("heron") as session:
        text = rolls(session.view("Italy"), seeded(session.game.seed, "bot:Italy:S1901M"))
    assert club.orders("Italy") == sorted(text.splitlines()) and len(club.orders("Italy")) == 3


def test_the_real_strong_bot_orders_by_mail(club, caplog):
    club.start(players={power: address(power) for power in POWERS} | {"Italy": "bot"})
    assert len(club.orders("Italy")) == 3 and "failed" not in caplog.text


def first_rolls(strong):
    """What Diplomacy gives its strong bot as a seed, for each question so far."""
    return [seeded(*seed).roll(2**32) for seed in strong.seeds]


def test_no_two_seats_phases_or_servers_share_a_seed(tmp_path, cheap_pictures, strong):
    for name in ("ours", "a copy with the same config and clock"):
        (tmp_path / name).mkdir()
        LocalServer(tmp_path / name).start("bots = true", players=FRIENDS).play(but=BOTS)
    assert len(set(first_rolls(strong))) == 2 * 2 * len(BOTS)


def test_a_hint_has_a_seed_of_its_own(club, strong):
    club.start("bots = true", server="practice_games = 1", players=FRIENDS)
    club.send(letter("pat", "PRACTICE Italy"))
    club.reply("pat", "HINT")
    assert [view["seat"] for view in strong.asked].count("Italy") == 2
    assert len(set(first_rolls(strong))) == len(BOTS) + len(POWERS)


def test_nothing_that_players_can_read_has_a_bots_seed(club, strong):
    club.start("bots = true", server='site = "www"', players=FRIENDS).play(but=BOTS)
    club.reply("France", "STATUS\nHISTORY\nWHOGAME\nSUMMARY\nPRESS TO England\nPeace?\nENDPRESS")
    for power in FRIENDS:
        club.reply(power, "DRAW")  # An ending publishes the seeds of the dice, in games that have them.

    texts = [club.cli("export", "heron").stdout, *(mail.text + mail.raw.decode() for mail in club.mails)]
    texts += [page.read_text("latin-1") for page in (club.folder / "www").rglob("*") if page.is_file()]
    (secret,) = {secret for secret, _ in strong.seeds}
    assert len(secret) >= 32 and "heron" in texts[0]
    assert not [word for word in (secret, *map(str, first_rolls(strong))) if word in "".join(texts)]


def test_the_strong_bot_takes_spare_seats_and_those_that_the_gm_gives_it(club, strong):
    club.start("bots = true", players=FRIENDS)
    assert club.orders("Italy") == HOLDS
    assert [view["seat"] for view in strong.asked] == ["Austria", "Italy", "Russia", "Turkey"]

    club.reply(GM, "REPLACE France WITH bot")
    assert club.orders("France") == ["A MAR H", "A PAR H", "F BRE H"]


def test_the_easy_bot_can_be_chosen_and_changed_for_the_strong_one(club, strong):
    club.start('bots = true\nbot_level = "easy"', players=FRIENDS)
    assert club.orders("Italy") not in ([], HOLDS) and not strong.asked

    club.reply(GM, "SET bot_level = strong")
    club.play(but=BOTS)
    assert {order[-1] for order in club.orders("Italy")} == {"H"}


def test_a_game_from_before_there_was_a_strong_bot_keeps_the_easy_one(club, strong):
    club.start("bots = true", players=FRIENDS)
    with closing(sqlite3.connect(club.database)) as db, db:
        db.execute("UPDATE games SET data = json_remove(data, '$.default_bot_level', '$.policy.bot_level')")
    strong.asked.clear()

    club.edit("bots = true", 'bots = true\ngrace = "1h"')
    club.tick()
    club.play(but=BOTS)
    assert club.show()["phase"] == "F1901M" and club.orders("Italy") and not strong.asked


def test_a_ruleset_with_one_bot_needs_no_other_process(club, strong, monkeypatch):
    monkeypatch.setattr(type(rulesets.find("diplomacy")), "strong_bot", Ruleset.strong_bot)
    club.start("bots = true", players=FRIENDS)
    assert club.orders("Italy") and not strong.asked


def test_results_and_rosters_name_the_bots_below_the_classic_block(club, strong):
    club.start("bots = true\nanonymous = true", players=FRIENDS)
    assert "Italy: (played by a bot)" in club.last("France")
    club.play(but=BOTS)

    results, line = club.last("France", "Results"), "Bots play Austria, Italy, Russia and Turkey."
    assert results.text.index(line) > results.text.index("Turkey: Fleet Ankara")
    assert line in results.message.get_body(("html",)).get_content()
    assert line in club.reply("France", "HISTORY")


@pytest.mark.parametrize(
    ("heading", "sent"),
    [
        ("PRESS TO Italy", None),
        ("PRESS TO Italy, France", None),
        ("PRESS TO Italy, England", "Sent to England."),
        ("PRESS GREY TO Italy, England", "Sent unsigned to England."),
    ],
)
def test_press_to_a_bot_is_answered_in_the_receipt(club, strong, heading, sent):
    club.start('bots = true\npress = "white/grey"', players=FRIENDS)
    mails = club.send(club.answer("France", f"{heading}\nPeace?\nENDPRESS"))

    receipt = club.last("France")
    assert "Italy is played by a bot, which does not read press or negotiate" in receipt
    assert (sent in receipt) if sent else ("Sent " not in receipt)
    assert len(mails) == 1 + bool(sent)
    assert "bot" not in club.reply("France", "BROADCAST\nPeace?\nENDPRESS").text


def test_reply_all_is_not_offered_where_it_would_add_only_a_bot(club, strong):
    club.start("bots = true", players=FRIENDS)
    club.reply("France", "PRESS TO England, Italy\nPeace?\nENDPRESS")
    press = club.last("England")
    assert "goes to France as press. To give orders" in press and "REPLY ALL" not in press

    receipt = club.reply("England", "Gladly.", press)
    assert "Your reply went to France." in receipt and "REPLY ALL" not in receipt


def test_a_reply_to_a_group_does_not_claim_to_reach_its_bot(club, strong):
    club.start("bots = true", players=FRIENDS)
    club.reply("France", "PRESS TO England, Germany, Italy\nPeace?\nENDPRESS")
    press = club.last("England")
    assert "a reply goes to France and Germany." in press

    assert "To reach France and Germany, make" in club.reply("England", "Gladly.", press)
    receipt = club.reply("England", "REPLY ALL\nPeace for all.", press)
    assert "went to France and Germany." in receipt and "Italy is played by a bot" in receipt


def test_a_reply_to_grey_press_does_not_show_that_its_writer_is_now_a_bot(club, strong):
    club.start('press = "grey"')
    club.reply("Italy", "PRESS TO France\nBeware.\nENDPRESS")
    press = club.last("France")
    club.reply(GM, "REPLACE Italy WITH bot")

    receipt = club.reply("France", "Who is this?", press)
    assert "Italy" not in receipt and "bot" not in receipt.text


def test_a_bot_stands_in_after_the_grace_and_the_player_can_come_back(club, strong):
    club.start(STAND_IN)
    assert "a bot orders for them" in club.last("Italy")
    club.play(but=["Italy"])
    assert "a bot gives the missing orders" in club.last("Italy") and club.orders("Italy") == []

    club.tick("+25h")
    assert sorted(played(club)["stand_ins"]["Italy"]) == HOLDS
    assert "No orders came from Italy, so a bot gave them" in club.last("England", "Results")
    assert "Phases missed 1" in club.reply("Italy", "RECORD")

    club.play(Italy="A Rom - Tus")
    assert "A TUS" in club.show()["units"]["ITALY"] and "bot" not in club.last("England", "Results").text


def test_orders_in_the_grace_are_not_mixed_with_the_bots(club):
    club.start(f'{STAND_IN}\nbot_level = "easy"').play(but=["Italy"])
    club.reply("Italy", "A Rom - Tus")
    assert sorted(club.show()["units"]["ITALY"]) == ["A TUS", "A VEN", "F NAP"]


def test_the_easy_bot_stands_in_too(club):
    miss(club.start(f'{STAND_IN}\nbot_level = "easy"'), "Italy")
    assert sorted(club.show()["units"]["ITALY"]) != ["A ROM", "A VEN", "F NAP"]


def test_one_tick_runs_a_phase_whose_bot_had_yet_to_think_and_refuses_a_late_letter(club, strong):
    club.start(STAND_IN)
    club.reply("France", "A Par - Bur")
    club.deliver(club.answer("Italy", "A Rom - Tus"), at="2031-03-09 12:00Z")
    club.tick("2031-03-09 13:00Z")

    assert club.show()["phase"] == "F1901M" and club.orders("Italy") == []
    assert sorted(played(club)["stand_ins"]["Italy"]) == HOLDS


def test_the_first_turn_waits_if_no_player_at_all_has_ordered(club, strong):
    miss(club.start(STAND_IN), *POWERS)
    assert club.show()["phase"] == "S1901M"

    club.reply("France", "A Par - Bur")
    assert club.show()["phase"] == "F1901M"


def test_a_dropouts_bot_needs_no_grace_has_no_vote_and_yields_to_a_standby(club, strong):
    miss(club.start(f'{STAND_IN}\ndropout_after = 1\nstandby_time = "30d"'), "Italy")
    assert "A bot gives the orders meanwhile" in club.last("Italy", "left to a bot")
    assert "(dropped out) (a bot stands in)" in club.reply("France", "WHOGAME")
    club.play(but=["Italy"])
    assert club.show()["phase"] == "S1902M" and "Italy" in played(club)["stand_ins"]

    club.reply("sam", "CONFIRM", club.write("sam", "STANDBY heron"))
    club.reply("sam", "TAKEOVER", club.last("sam", "take over"))
    assert club.orders("Italy") == []
    club.reply("sam", "A Rom - Tus")
    club.play(but=["Italy"])
    assert played(club)["stand_ins"] == {} and "A TUS" in club.show()["units"]["ITALY"]


def test_a_vacant_seats_bot_blocks_no_draw_and_answers_press(club, strong):
    club.start(STAND_IN).reply("Italy", "RESIGN")
    assert "does not read press" in club.reply("France", "PRESS TO Italy\nPeace?\nENDPRESS")
    for power in set(POWERS) - {"Italy"}:
        club.reply(power, "DRAW")
    assert club.show()["status"] == "over"


def test_bots_do_not_play_on_in_a_deserted_game(club, strong):
    club.start(f"{STAND_IN}\ndropout_after = 1").play()
    miss(club, *POWERS)
    strong.asked.clear()
    club.tick("+30d")
    assert club.show()["status"] == "paused" and not strong.asked


def test_a_rollback_takes_back_a_stand_ins_orders_and_keeps_a_bots(club, strong):
    club.start(f"{STAND_IN}\nbots = true", players=FRIENDS)
    miss(club, *set(POWERS) - {"France"})
    club.reply(GM, "ROLLBACK")
    assert club.orders("England") == [] and club.orders("Italy") == HOLDS

    assert club.cli("gm", "heron", "process", "--at", club.clock().isoformat()).exit_code == 0
    assert list(played(club)["stand_ins"]) == ["England", "Germany"]


def test_a_rerun_keeps_the_orders_of_bots_and_stand_ins(club):
    club.start(f'{STAND_IN}\nbots = true\nbot_level = "easy"', players=FRIENDS)
    miss(club, *set(POWERS) - {"France"})
    before = club.show()["units"]
    club.reply(GM, "RERUN\nFrance: A Par - Gas")

    after = club.show()["units"]
    assert "A GAS" in after["FRANCE"] and after | {"FRANCE": []} == before | {"FRANCE": []}


@pytest.mark.parametrize("italy", ["plays", "is a bot", "misses a turn"])
def test_only_games_without_bots_are_rated(tmp_path, cheap_pictures, strong, italy):
    club = ClubServer(tmp_path).open(zine(), game_table(settings=f'{STAND_IN}\nidentity = "sender"'))
    if italy == "is a bot":
        club.send(letter(GM, "REPLACE Italy WITH bot", subject="heron"))
    miss(club, *(() if italy == "plays" else ["Italy"]))
    for power in POWERS:
        club.post(power, "heron", "DRAW")
    club.tick("+1h")

    assert json.loads(club.cli("export", "heron").stdout)["ending"]["how"] == "draw"
    assert len(club.records(Result)) == (italy == "plays")


def test_a_returning_dropout_and_the_gm_are_told_that_the_bot_has_stepped_down(club, strong):
    miss(club.start(f"{STAND_IN}\ndropout_after = 1"), "Italy")

    assert "The bot has stepped down" in club.reply("Italy", "A Rom - Tus")
    assert "the bot has stepped down" in club.last(GM, "Italy has its player back")
    assert "stepped down" not in club.reply("Italy", "A Rom - Apu")


def test_a_player_who_was_replaced_by_a_bot_is_told_so_and_so_is_the_roster(club, strong):
    club.start()
    club.reply(GM, "REPLACE France WITH bot")

    assert f"{address('France')}, replaced by a bot" in club.reply("England", "WHOGAME")
    receipt = club.reply("France", "A Par H")
    assert "you no longer play France. The GM has replaced you with a bot" in receipt
    assert "from the address" not in receipt
