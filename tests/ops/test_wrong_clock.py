"""One pass with the clock a year ahead, and then the true time again."""

from datetime import datetime

import pytest

from pbmserver.club.records import ClubState, Person, Tournament
from pbmserver.dice import beacon
from tests.games.referee.sample_game import RefereedGame, rolls, verify
from tests.helpers.club_server import CLUB, ClubServer, cup, zine
from tests.helpers.loopback_services import serving
from tests.helpers.server import GM, POWERS, game_table, letter
from tests.helpers.server_process import rows, until

AHEAD, TRUE = "2032-02-28 12:30Z", "2031-02-28 13:00Z"
DEADLINE = datetime.fromisoformat("2031-03-07 18:00Z")


def test_resume_takes_back_the_phase_with_its_missed_turns_and_drop_outs(club):
    club.start('silent_start = true\ndropout_after = 1\nstandbys = ["sam@example.org"]')
    club.reply("France", "A Par - Bur\nDRAW\nABSENCE 2031-05-01 to 2031-05-05")
    club.tick(AHEAD)
    assert club.results() == ["S1901M"] and club.mails_to("sam", "take over")

    club.tick(TRUE)
    assert club.show()["status"] == "paused"
    assert "ran too early" in club.last(GM) and "RESUME" in club.last(GM)
    assert "Wait for that before you send orders" in club.last("Italy")

    club.reply(GM, "RESUME")
    assert (club.show()["phase"], club.show()["status"], club.deadline) == ("S1901M", "running", DEADLINE)
    assert "Burgundy" in club.last("France", "Resumed") and club.mails_to("sam", "no longer")
    with club.session("heron") as session:
        game = session.game
        assert {(seat.status, seat.misses, seat.call) for seat in game.seats.values()} == {
            ("playing", 0, None)
        }
        assert game.turn.ballots["France"].draw == [] and game.holder("France").absences
    assert rows(club.database, "SELECT * FROM conduct") == []

    club.reply("France", "A Par - Pic")
    club.tick("2031-03-08 18:00Z")
    assert "A PIC" in club.show()["units"]["FRANCE"] and club.deadline.year == 2031


def test_the_gm_may_let_the_results_stand(club):
    club.start("silent_start = true").reply("France", "A Par - Bur")
    club.tick(AHEAD)
    club.tick(TRUE)
    assert "now stand" in club.reply(GM, "DEADLINE 2031-03-10 18:00\nRESUME")
    assert (club.show()["phase"], club.deadline.isoformat()) == ("F1901M", "2031-03-10T18:00:00+00:00")


def test_a_rollback_before_resume_is_not_made_twice(club):
    club.start("silent_start = true").play()
    club.reply("France", "A Par - Bur")
    club.tick("2032-03-07 18:00Z")
    club.tick("2031-03-07 19:00Z")
    club.reply(GM, "ROLLBACK\nRESUME")
    assert (club.show()["phase"], club.show()["status"], club.deadline.year) == ("F1901M", "running", 2031)


def test_orders_and_held_letters_from_the_wrong_time_do_not_outrank_later_ones(club):
    club.start(server='keep_letters = "30d"')
    query = club.write("Italy", "A Ven - Tyr")
    club.tick(AHEAD)
    club.reply("France", "A Par - Bur")
    club.deliver(club.answer("Germany", "A Mun - Ruh"))
    club.deliver(club.answer("Germany", "A Mun - Sil"), at="2031-02-28 12:55Z")
    club.tick(TRUE)
    assert "No phase ran too early" in club.last(GM) and club.deadline == DEADLINE

    club.reply("France", "A Par - Pic")
    club.reply("Italy", "CONFIRM", query)
    assert [club.orders(power) for power in ("France", "Germany", "Italy")] == [
        ["A PAR - PIC"],
        ["A MUN - SIL"],
        ["A VEN - TYR"],
    ]
    latest = (
        "SELECT max(arrived) FROM inbox UNION SELECT max(finished) FROM outbox UNION SELECT max(at) FROM log"
    )
    assert all(at <= club.clock().timestamp() for (at,) in rows(club.database, latest))
    assert rows(club.database, "SELECT count(*) FROM inbox WHERE id NOT IN (SELECT id FROM raw_letters)") == [
        (0,)
    ]


def test_the_operator_mends_every_game_but_leaves_a_gms_pause(club):
    tables = [game_table(name, "silent_start = true") for name in ("crane", "egret", "heron")]
    club.configure(*tables, server='operator = "root@example.org"')
    club.tick()
    club.cli("gm", "egret", "pause", "--at", club.clock().isoformat())
    club.tick(AHEAD)
    club.tick(TRUE)
    assert "pbmserver resume" in club.last("root")
    assert "Resumed: crane, heron" in club.cli("resume", "--at", TRUE).output
    shown = [club.show(name) for name in ("crane", "egret", "heron")]
    assert [game["status"] for game in shown] == ["running", "paused", "running"]
    assert {(game["phase"], game["deadline"]) for game in shown} == {("S1901M", DEADLINE.isoformat())}


@pytest.mark.parametrize("back", ["2031-03-07 18:00:05Z", "2031-03-07 17:30Z", "2031-03-07 18:10Z"])
def test_a_small_step_back_pauses_nothing(club, back):
    club.start().play()
    club.tick("2031-03-07 18:20Z")
    assert club.tick(back) == [] and club.show()["status"] == "running"


def test_a_clock_that_falls_behind_pauses_the_game_until_it_is_right_again(club):
    club.start().play()
    deadline = club.deadline
    club.tick("2020-01-01 00:00Z")
    assert "have the operator set the clock" in club.last(GM) and club.show()["status"] == "paused"
    club.tick("2031-03-08 09:00Z")
    assert (club.show()["phase"], club.show()["status"], club.deadline) == ("F1901M", "running", deadline)


def test_a_game_that_was_started_by_a_wrong_clock_gets_its_planned_deadline(club):
    club.set_clock(AHEAD)
    club.start().tick(TRUE)
    club.reply(GM, "RESUME")
    assert (club.show()["status"], club.deadline) == ("running", DEADLINE)
    assert "Burgundy" in club.reply("France", "A Par - Bur")


@pytest.mark.parametrize(("ahead", "status"), [("2031-05-01 12:00Z", "cancelled"), (AHEAD, "open")])
def test_the_clubs_dates_go_back(tmp_path, cheap_pictures, ahead, status):
    club = ClubServer(tmp_path)
    club.open(zine(), cup())
    [before] = club.records(ClubState)
    club.tick(ahead)
    assert club.records(Tournament)[0].status == status
    club.tick(TRUE)
    assert club.records(ClubState)[0].date == before.date and club.records(Tournament)[0].status == "open"
    club.tick("2031-03-10 18:01Z")
    assert club.records(Tournament)[0].status == "cancelled"


def test_serve_mends_a_game_too(club):
    club.start('identity = "sender"')
    for power in POWERS:
        club.write(power, "All units hold")
    with serving(club) as judge:
        for time, subject in ((AHEAD, "Results"), (TRUE, "Paused")):
            club.set_clock(time)
            judge.wake()
            until(lambda subject=subject: club.collect() is None or club.mails_to(GM, subject))
        club.deliver(letter(GM, "RESUME"))
        judge.wake()
        until(lambda: club.collect() is None or club.mails_to("France", "Resumed"))
    assert (club.show()["phase"], club.deadline) == ("S1901M", DEADLINE)


def test_a_reply_to_the_true_phase_that_came_after_the_false_results_can_be_confirmed(club):
    club.start("silent_start = true").reply("Italy", "A Ven - Tyr")
    opening = club.last("France")
    club.tick(AHEAD)
    club.tick(TRUE)
    query = club.reply("France", "A Par - Bur", opening)
    club.reply(GM, "RESUME")
    club.reply("France", "CONFIRM", query)
    assert club.orders("France") == ["A PAR - BUR"]


def test_a_game_that_the_wrong_clock_ended_is_reopened(club):
    club.start("silent_start = true\nlast_year = 1901").play()
    deadline = club.deadline
    club.reply("France", "A Par - Bur")
    club.tick("2032-03-07 18:00Z")
    assert club.show()["status"] == "over"
    club.tick("2031-03-07 19:00Z")
    club.reply(GM, "RESUME")
    assert (club.show()["status"], club.deadline, club.orders("France")) == (
        "running",
        deadline,
        ["A PAR - BUR"],
    )


def test_orders_that_closed_early_for_a_stock_figure_reopen_and_get_a_later_day(club):
    refereed = RefereedGame(club)
    refereed.start(dice="stock", decks=None)
    club.reply("Axis", "ROLL d1000"), club.reply("Allies", "Dig in.")
    club.tick(AHEAD)
    assert "10 Mar 2031" in club.last("Axis")
    club.tick(TRUE)
    club.reply(GM, "RESUME")
    assert club.deadline == DEADLINE

    club.reply(GM, "DEADLINE 2031-03-12 18:00")  # The first figure is now known before the orders close.
    club.tick("2031-03-11 09:00Z")
    assert "have closed" not in club.reply("Allies", "ROLL d6")
    club.tick(club.deadline)
    assert "13 Mar 2031" in club.last("Axis")
    club.tick("2031-03-14 10:00Z")
    club.reply(GM, "FIGURE IBM 4,217,303")
    assert len(rolls(club.last("Axis", "Results"))) == 2 and verify(refereed.export()).exit_code == 0


def test_orders_that_closed_early_for_the_beacon_reopen_and_get_a_later_round(club, monkeypatch):
    def fetch(relay, number):
        asked.append(number)
        raise beacon.BeaconTrouble("there is no such round yet")

    asked = []
    monkeypatch.setattr(beacon, "fetch", fetch)
    RefereedGame(club).start(dice="beacon", decks=None)
    club.reply("Axis", "ROLL d1000"), club.reply("Allies", "Dig in.")
    club.tick(AHEAD)
    assert asked == [beacon.round_after(DEADLINE)]
    club.tick(TRUE)
    club.reply(GM, "RESUME")

    club.reply(GM, "DEADLINE 2031-03-12 18:00")
    club.tick("2031-03-11 09:00Z")
    assert "have closed" not in club.reply("Allies", "ROLL d6")
    club.tick("2031-03-12 18:05Z")
    assert asked[1:] == [beacon.round_after(datetime.fromisoformat("2031-03-12 18:00Z"))]


STANDBYS = 'standbys = ["sam@example.org", "sue@example.org"]'


def test_a_standby_whose_true_offer_lapsed_early_is_asked_again(club):
    club.start(STANDBYS).reply("Italy", "RESIGN")
    club.tick(AHEAD)
    assert club.mails_to("sue", "take over")
    club.tick(TRUE)
    club.reply(GM, "RESUME")

    club.tick("+49h")  # Sue's offer runs for its two days, and not until next year.
    assert len(club.mails_to("sam", "take over")) == 2
    club.reply("sam", "TAKEOVER", club.last("sam", "take over"))
    assert club.mails_to("sam", "You now play")


def test_standbys_who_let_a_false_offer_lapse_stay_on_the_list(club):
    club.start(f"{STANDBYS}\nsilent_start = true\ndropout_after = 1")
    for power in set(POWERS) - {"Italy"}:
        club.reply(power, "All units hold")
    for time in (AHEAD, "2032-03-02 12:00Z", "2032-03-05 12:00Z"):
        club.tick(time)
    with club.session("heron") as session:
        assert not session.game.free_standbys and not session.game.on_offer
    club.tick(TRUE)
    club.reply(GM, "RESUME")

    with club.session("heron") as session:
        assert [it.address for it in session.game.free_standbys] == ["sam@example.org", "sue@example.org"]
    club.reply("France", "RESIGN")
    club.reply("sam", "TAKEOVER", club.last("sam", "take over"))
    assert club.mails_to("sam", "You now play")


@pytest.mark.parametrize(("wait", "subscribed"), [("+1h", True), ("+15d", False)])
def test_a_letter_that_the_club_held_at_the_wrong_time_lapses_by_the_true_one(
    tmp_path, cheap_pictures, wait, subscribed
):
    club = ClubServer(tmp_path).open(zine())
    club.tick(AHEAD)
    query = club.write("sam", "SUBSCRIBE", CLUB)
    club.tick(TRUE)
    club.tick(wait)
    club.reply("sam", "CONFIRM", query)
    assert any(person.subscribed for person in club.records(Person)) == subscribed
