"""A league or a contest that all its players have left. `test_fair_play.py` has the same for Diplomacy."""

from tests.games.contests.sample_games import RANKING, start_contest
from tests.games.league.sample_leagues import STATISTICS, send_file, start_league
from tests.helpers.server import GM


def status(club):
    return club.show()["status"]


def test_a_league_is_paused_when_its_last_owner_leaves_and_resumes_with_a_new_one(club):
    start_league(club).reply("Ann", "RESIGN")
    assert status(club) == "running"
    club.reply("Bob", "RESIGN")
    phase = club.show()["phase"]
    assert "every player has left" in club.last(GM, "Game Paused")
    assert club.tick("+60d") == [] and (status(club), club.show()["phase"]) == ("paused", phase)

    club.reply(GM, "REPLACE Ann WITH zoe@example.org")
    assert status(club) == "running" and club.deadline > club.clock()
    assert "QB: John Elway" in club.reply("zoe", "QB: Elway")


def test_a_league_whose_owners_keep_their_line_ups_is_not_deserted(club):
    start_league(club, dropout_after=1).tick(club.deadline)
    send_file(club, "READY", STATISTICS)
    club.tick(club.deadline)
    assert status(club) == "running" and not club.mails_to(GM, "Paused")


def test_the_gm_can_play_a_deserted_leagues_week_to_its_results(club):
    start_league(club)
    club.reply("Ann", "RESIGN"), club.reply("Bob", "RESIGN")
    club.reply(GM, "RESUME")
    club.tick(club.deadline)
    assert status(club) == "paused" and "every player has left" in club.last(GM)

    send_file(club, "RESUME\nREADY", STATISTICS)
    assert club.mails_to(GM, "Week 1 Results") and status(club) == "paused"


def judge(club):
    """Close the entries, and give the real ranking."""
    club.tick(club.deadline)
    club.reply(GM, "Titan, Dune, Midway\nREADY")


def test_a_contest_for_named_players_is_paused_when_they_have_left(club):
    start_contest(club, "contest", RANKING)
    club.reply("Ann", "RESIGN"), club.reply("Bob", "RESIGN")
    assert "comes back with entries" in club.last(GM, "Game Paused")
    assert club.tick("+60d") == [] and status(club) == "paused"

    club.reply(GM, "REPLACE Ann WITH zoe@example.org")
    club.reply("zoe", "Titan, Dune, Midway")
    judge(club)
    assert status(club) == "over" and club.show()["winners"] == ["ANN"]


def enter_and_leave(club, who, text):
    club.reply(who, "CONFIRM", club.write(who, text, subject="heron"))
    club.reply(who, "RESIGN")


def test_an_open_contest_goes_on_taking_entries_when_its_only_entrant_leaves(club):
    start_contest(club, "contest", RANKING, players=())
    enter_and_leave(club, "zoe", "Dune, Midway, Titan")
    assert status(club) == "running"

    club.reply("sam", "CONFIRM", club.write("sam", "Titan, Dune, Midway", subject="heron"))
    judge(club)
    assert status(club) == "over" and club.mails_to("sam", "Final Results")


def test_an_open_contest_that_everybody_has_left_still_ends(club):
    start_contest(club, "contest", RANKING, players=())
    enter_and_leave(club, "zoe", "Dune, Midway, Titan")
    judge(club)
    assert status(club) == "over" and not club.mails_to(GM, "Paused")


def test_a_contest_is_still_judged_if_its_players_leave_after_the_entries_close(club):
    start_contest(club, "contest", RANKING).reply("Ann", "Titan, Dune, Midway")
    club.tick(club.deadline)
    club.reply("Ann", "RESIGN"), club.reply("Bob", "RESIGN")
    club.reply(GM, "Titan, Dune, Midway\nREADY")
    assert status(club) == "over" and not club.mails_to(GM, "Paused")
