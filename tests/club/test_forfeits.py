"""An entrant who leaves a game loses it, in the tournament and in the ratings alike."""

import pytest

from pbmserver import config
from pbmserver.club.records import Result
from tests.helpers.club_server import CLOSE, DUEL, cup, zine
from tests.helpers.server import GM

SEVEN = [f"p{number}" for number in range(7)]
BOARD = 'format = "boards"\nrounds = 1\nscoring = "draw_size"'


def start_cup(club_server, names, *stages, game=DUEL):
    club_server.open(zine('identity = "sender"'), cup(*stages, game=game)).enter(names)
    club_server.tick(CLOSE)
    return club_server.in_play()["cup-1"]


def rated_sides(club_server):
    (result,) = club_server.records(Result)
    return sorted(map(club_server.name, result.winners)), sorted(map(club_server.name, result.losers))


def test_a_silent_entrant_forfeits_though_a_standby_has_offered(club_server):
    start_cup(club_server, ["ann", "ben"])
    club_server.post("olga", "cup-1", "STANDBY cup-1")
    for _ in range(2):
        club_server.post("ann", "cup-1", "All units hold")
        club_server.tick(club_server.game("cup-1").turn.deadline)
    club_server.post("olga", "cup-1", "TAKEOVER")
    club_server.tick("+1h")

    assert club_server.name(club_server.cup.champion) == "ann" and rated_sides(club_server) == (
        ["ann"],
        ["ben"],
    )
    assert not club_server.game("cup-1").has_played("olga@example.org")


def test_losing_one_seat_of_a_side_forfeits_it(club_server):
    seats = start_cup(club_server, ["ann", "ben"])
    club_server.post(GM, "cup-1", f"REPLACE {seats['ben'][0]} olga@example.org")
    club_server.tick("+1h")

    assert club_server.name(club_server.cup.champion) == "ann" and rated_sides(club_server) == (
        ["ann"],
        ["ben"],
    )


def test_a_board_takes_no_standby_and_its_leaver_scores_nothing(club_server):
    start_cup(club_server, SEVEN, BOARD, game="")
    club_server.post("p0", "cup-1", "RESIGN")
    club_server.tick("+1m")
    club_server.ask("editor", "PREVIEW")
    club_server.page("index")
    assert "STANDBY" not in club_server.last("editor", "Preview").text
    assert "STANDBY" not in (club_server.folder / "www/games/cup-1/index.html").read_text("utf-8")

    for text in ("STANDBY cup-1", "TAKEOVER"):
        club_server.post("olga", "cup-1", text)
        club_server.tick("+1m")
    assert club_server.mails_to("olga", "No standby is wanted")
    assert not club_server.game("cup-1").has_played("olga@example.org")

    club_server.post(GM, "cup-1", "TERMINATE")
    club_server.tick("+1h")
    assert "7. p0 1 0.0 0.0" in club_server.last(GM, "is the champion") and rated_sides(club_server) == (
        SEVEN[1:],
        ["p0"],
    )


def test_a_tournaments_game_may_list_no_standbys(club_server):
    club_server.configure(cup(game=DUEL + 'standbys = ["olga@example.org"]'))

    with pytest.raises(config.ConfigError, match="forfeits"):
        config.load(club_server.path)


@pytest.mark.parametrize("leaving", ["RESIGN", "WITHDRAW cup", "CONCEDE"])
def test_a_forfeit_is_called_one_everywhere_and_a_concession_is_not(club_server, leaving):
    seats = start_cup(club_server, ["ann", "ben"])
    how, other = ("concession", "forfeit") if leaving == "CONCEDE" else ("forfeit", "concession")
    winner, loser = sorted(seats, key=lambda name: "Russia" not in seats[name])
    if leaving == "WITHDRAW cup":
        club_server.ask(loser, leaving)
    else:
        club_server.post(loser, "cup-1", leaving.replace("CONCEDE", "CONCEDE Russia"))
    club_server.tick("+1m")
    club_server.tick("2031-04-01 12:00Z")
    club_server.page("index")

    page = (club_server.folder / "www/games/cup-1/index.html").read_text("utf-8")
    for text in (club_server.last(winner, "The game is over"), club_server.issue("editor", 1), page):
        assert f"has won by {how}." in text and f"by {other}" not in text
