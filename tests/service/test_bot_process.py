"""The strong bot's process: its faults, and what happens to a game while it thinks."""

import os
import signal

import pytest

from pbmserver import config
from pbmserver.core.game.session import GameSession
from pbmserver.dice import seeded
from pbmserver.service import bot_process
from pbmserver.service.bot_runner import BotRunner
from pbmserver.service.wiring import make_worker
from pbmserver.store import Store
from tests.helpers import fake_bots
from tests.helpers.loopback_services import serving
from tests.helpers.server import GM, POWERS, address, game_table, letter
from tests.helpers.server_process import has_ended, rows, until, until_mail_is_recorded

HOLDS = ["A ROM H", "A VEN H", "F NAP H"]
TWO_BOTS = {power: address(power) for power in POWERS} | {"Italy": "bot", "Turkey": "bot"}
SETTINGS = 'identity = "sender"\nsilent_start = true\ngrace = "0h"'


@pytest.mark.provokes_fault
@pytest.mark.parametrize("fault", ["raises", "talks nonsense", "crashes", "hangs"])
def test_the_easy_bot_plays_if_the_strong_one_fails(club, monkeypatch, fault):
    fake_bots.in_child(monkeypatch, fault)
    if fault == "hangs":
        monkeypatch.setattr(bot_process, "LONGEST_THOUGHT_SECONDS", 0.5)
    club.start(SETTINGS, players=TWO_BOTS)

    assert len(club.orders("Turkey")) == 3 and club.orders("Italy") not in ([], HOLDS)
    assert club.show()["status"] == "running"


def test_one_kill_of_the_bots_process_changes_nothing(club, monkeypatch):
    fake_bots.in_child(monkeypatch, "killed once", club.folder / "struck")
    club.start(SETTINGS, players=TWO_BOTS)
    assert club.orders("Italy") == HOLDS and (club.folder / "struck").exists()


def spring_orders(served, seat, *, easy):
    """What the easy bot, or else the one in `fake_bots`, orders with the seat's seed."""
    with Store(served.database) as store:
        context = make_worker(store, config.load(served.folder / "pbm.toml"), served.clock).context()
        session = GameSession.load(context, "heron")
        bot = session.rules.bot if easy else fake_bots.rolls
        text = bot(session.view(seat, 1), seeded(session.game.seed, f"bot:{seat}:S1901M"))
        return list(session.read(seat, text, (), snapshot=1).orders)


@pytest.mark.parametrize(
    ("victims", "by_easy_bot"),
    [
        (["server"], []),
        (["bot"], []),
        (["bot", "server"], []),
        (["bot", "bot"], ["Italy", "Russia", "Turkey"]),
    ],
)
def test_a_phase_runs_once_whoever_is_killed_while_a_bot_thinks(served, victims, by_easy_bot):
    served.faults("Italy's bot hangs")
    served.begin(settings='missed = "bot"', server='downtime_grace = "0"').order("France", "A Par - Bur")
    served.set_clock("2031-03-07 18:01Z")

    for number, victim in enumerate(victims):
        stuck = until(lambda at=number: served.children("stuck bot")[at:], "the bot to reach Italy")[0]
        assert served.played() == []
        if number == len(victims) - 1:
            served.faults()
        if victim == "bot":
            os.kill(stuck, signal.SIGKILL)
        else:
            served.kill()
            until(lambda pid=stuck: has_ended(pid), "the bot to end with its parent")
            served.start()

    assert "Army Paris -> Burgundy" in served.results()
    assert served.audit() == 1
    silent = [seat for seat in POWERS if seat != "France"]
    expected = {seat: spring_orders(served, seat, easy=seat in by_easy_bot) for seat in silent}
    assert served.played()[0]["stand_ins"] == expected


def test_receipts_and_other_games_go_on_while_a_bot_is_stuck(club, monkeypatch):
    def has_mail(who, subject):
        club.collect()
        return club.mails_to(who, subject)

    fake_bots.in_child(monkeypatch, "hangs", stuck := club.folder / "stuck")
    club.configure(game_table("heron", SETTINGS, TWO_BOTS), game_table("stork", SETTINGS))
    with serving(club, poll_seconds=0.02):
        until(stuck.exists, "the bot to start")
        club.deliver(letter("France", "A Par - Bur", subject="heron"))
        until(lambda: has_mail("France", "Re: heron"), "a receipt")
        until_mail_is_recorded(club.database)
        club.set_clock("2031-03-07 18:01Z")
        until(lambda: has_mail(GM, "stork - S1901M Results"), "the other game's results")
    assert club.show()["phase"] == "S1901M" and club.orders("Italy") == []

    fake_bots.Holding(monkeypatch)
    with serving(club, poll_seconds=0.02):
        until(lambda: has_mail(GM, "heron - S1901M Results"), "the results after a restart")
    assert "Italy: Army Rome HOLD" in club.last(GM, "heron - S1901M Results")


class Thinking:
    """What `serve` does, one step at a time, with Italy's bot in mid-thought in Fall 1901."""

    def __init__(self, club, monkeypatch):
        self.club, self.bot, self.runner = club, fake_bots.Holding(monkeypatch), BotRunner()
        club.start(SETTINGS, players=TWO_BOTS)
        self.bot.stuck = True
        club.set_clock(club.deadline)
        self.work()
        assert self.bot.asked[-1]["position"]["phase"] == "F1901M"

    def work(self, command=None, who=GM):
        club = self.club
        if command:
            club.set_clock("+1m")
            club.deliver(letter(who, command))
        with Store(club.database) as store:
            worker = make_worker(store, club.load_config(), club.clock)
            while worker.work(club.clock()) | self.runner.attend(worker.context()):
                pass

    def finish(self):
        self.bot.stuck = False
        self.bot.release()
        self.work(), self.work()


@pytest.fixture
def thinking(club, monkeypatch):
    return Thinking(club, monkeypatch)


def test_even_process_waits_for_the_bots(club, thinking):
    thinking.work("PROCESS")
    assert club.show()["phase"] == "F1901M"
    thinking.finish()
    assert club.show()["phase"] == "S1902M"


@pytest.mark.parametrize("closed_by", ["PROCESS", "deadline"])
def test_a_phase_that_waits_only_for_its_bots_takes_no_later_letter(club, thinking, closed_by):
    thinking.work("A Par - Bur", "France")
    if closed_by == "deadline":
        with Store(club.database) as store:  # A deadline would wait for results that had not been sent.
            store.outbox.mark_sent(
                [ref for (ref,) in rows(club.database, "SELECT ref FROM outbox")], club.clock()
            )
        club.set_clock(club.deadline)
    thinking.work("PROCESS" if closed_by == "PROCESS" else None)
    thinking.work("A Par - Pic\nA Mar - Spa", "France")
    club.set_clock("+1m")
    thinking.finish()

    assert "A BUR" in club.show()["units"]["FRANCE"]
    club.tick()
    assert "it came after that phase had closed" in club.last("France", "[confirm")


def test_tick_takes_no_letter_between_process_and_the_stand_ins_orders(club, monkeypatch):
    fake_bots.Holding(monkeypatch)
    club.start(f'{SETTINGS}\nmissed = "bot"').reply("France", "A Par - Bur")
    club.deliver(letter(GM, "PROCESS"))
    club.write("France", "A Par - Pic")
    assert "A BUR" in club.show()["units"]["FRANCE"]


def test_an_answer_for_a_seat_that_was_taken_over_is_dropped(club, thinking):
    thinking.work("REPLACE Italy WITH zoe@example.org")
    thinking.finish()
    assert club.orders("Italy") == [] and len(club.orders("Turkey")) == 3


@pytest.mark.parametrize("command", ["ROLLBACK", "RERUN\nItaly: A Rom - Tus"])
def test_an_answer_for_a_position_that_was_taken_back_is_dropped(club, thinking, command):
    thinking.work(command)
    thinking.finish()
    assert club.orders("Italy") == (HOLDS if command == "ROLLBACK" else ["A TUS H", "A VEN H", "F NAP H"])
