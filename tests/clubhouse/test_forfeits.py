"""An entrant who leaves a game loses it, in the tournament and in the ratings alike."""

import pytest

from pbmserver import config
from pbmserver.club.records import Result
from pbmserver.games.diplomacy.rules import Diplomacy
from tests.club import GM
from tests.clubhouse.house import CLOSE, DUEL, cup, zine

SEVEN = [f"p{number}" for number in range(7)]
BOARD = 'format = "boards"\nrounds = 1\nscoring = "draw_size"'


@pytest.fixture(autouse=True)
def no_maps(monkeypatch):
    monkeypatch.setattr(Diplomacy, "picture", lambda *_: None)


def begun(house, names, *stages, game=DUEL):
    house.open(zine('identity = "sender"'), cup(*stages, game=game)).enter(names)
    house.tick(CLOSE)
    return house.in_play()["cup-1"]


def rated(house):
    (result,) = house.records(Result)
    return sorted(map(house.name, result.winners)), sorted(map(house.name, result.losers))


def test_a_silent_entrant_forfeits_though_a_standby_has_offered(house):
    begun(house, ["ann", "ben"])
    house.post("olga", "cup-1", "STANDBY cup-1")
    for _ in range(2):
        house.post("ann", "cup-1", "All units hold")
        house.tick(house.game("cup-1").turn.deadline)
    house.post("olga", "cup-1", "TAKEOVER")
    house.tick("+1h")

    assert house.name(house.cup.champion) == "ann" and rated(house) == (["ann"], ["ben"])
    assert not house.game("cup-1").has_played("olga@example.org")


def test_losing_one_seat_of_a_side_forfeits_it(house):
    seats = begun(house, ["ann", "ben"])
    house.post(GM, "cup-1", f"REPLACE {seats['ben'][0]} olga@example.org")
    house.tick("+1h")

    assert house.name(house.cup.champion) == "ann" and rated(house) == (["ann"], ["ben"])


def test_a_board_takes_no_standby_and_its_leaver_scores_nothing(house):
    begun(house, SEVEN, BOARD, game="")
    house.post("p0", "cup-1", "RESIGN")
    house.tick("+1m")
    house.ask("editor", "PREVIEW")
    house.page("index")
    assert "STANDBY" not in house.last("editor", "Preview").text
    assert "STANDBY" not in (house.folder / "www/games/cup-1/index.html").read_text("utf-8")

    for text in ("STANDBY cup-1", "TAKEOVER"):
        house.post("olga", "cup-1", text)
        house.tick("+1m")
    assert house.mails_to("olga", "No standby is wanted")
    assert not house.game("cup-1").has_played("olga@example.org")

    house.post(GM, "cup-1", "TERMINATE")
    house.tick("+1h")
    assert "7. p0 1 0.0 0.0" in house.last(GM, "is the champion") and rated(house) == (SEVEN[1:], ["p0"])


def test_a_tournaments_game_may_list_no_standbys(house):
    house.configure(cup(game=DUEL + 'standbys = ["olga@example.org"]'))

    with pytest.raises(config.ConfigError, match="forfeits"):
        config.load(house.path)
