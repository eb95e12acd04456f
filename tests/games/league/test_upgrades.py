"""A league that began when completions were not scaled."""

import pytest

from pbmserver.games.league import scheme, upgrades
from tests.games.league.sample_leagues import (
    FOOTBALL,
    LISTS,
    RULES,
    STATISTICS,
    LeagueGame,
    send_file,
    start_league,
)

UNSCALED = (
    (scheme.BUNDLED / "gonzo-football.toml")
    .read_text("utf-8")
    .replace("pass_cmp / pass_att * passes >= 18", "pass_cmp >= 18")
)


@pytest.fixture
def running(club, monkeypatch, tmp_path_factory):
    """Ann calls no pass. Week 1 has been scored by the old rule, and week 2 is locked."""
    with monkeypatch.context() as old:
        (folder := tmp_path_factory.mktemp("scoring")).joinpath("gonzo-football.toml").write_text(UNSCALED)
        old.setattr(scheme, "BUNDLED", folder)
        old.setattr(upgrades, "VERSION", 1)
        start_league(club, weeks=2, playoffs=0).reply("ann", "0 passes")
        club.tick(club.deadline)
        send_file(club, "READY", STATISTICS)
        club.tick(club.deadline)
    return club


def test_the_next_week_is_scaled_and_those_before_stay_as_published(running):
    assert "completions 20*" in running.last("ann", "Week 1 Results")
    (published,) = running.show()["scores"]

    send_file(running, "Week 2\nREADY", STATISTICS)

    assert "yards 0, interceptions 1*, completions 0 " in running.last("ann", "Week 2 Results").words
    assert running.show()["scores"][0] == published
    assert not running.mails_to("gm", "changed file")


def test_a_past_week_is_corrected_by_its_own_rules():
    league = LeagueGame(FOOTBALL | {"scoring": "old.toml"}, files={"old.toml": UNSCALED})
    league.play(**LISTS).play(Ann="0 passes").play(GM=STATISTICS)
    assert upgrades.upgraded(league.state) == league.state, "a new league keeps a scoring file of its own"

    state = upgrades.upgraded(league.state | {"version": 1})
    corrected = RULES.amend(state, "Week 1\nPlayer,Penalty Yds\nMike Ditka,70").state

    assert state["scheme"] != league.state["scheme"]
    assert corrected["weeks"][0]["scores"] == league.state["weeks"][0]["scores"]


def test_the_commissioner_still_hears_of_a_file_that_has_really_changed(club):
    (path := club.folder / "own.toml").write_text(UNSCALED)
    start_league(club, scoring="own.toml")
    path.write_text(UNSCALED.replace("home_field = 1", "home_field = 2"))
    club.tick("+1m")

    assert len(club.mails_to("gm", "changed file")) == 1
