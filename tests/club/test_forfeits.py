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
