"""The deadlines that `check` lists."""

from datetime import datetime

import tomli_w

from tests.games.league.sample_leagues import FOOTBALL, LISTS
from tests.helpers.server import GM, address


def listed(club):
    return club.cli("check", "--at", club.clock.now.isoformat()).output


def test_a_first_phase_of_another_kind_has_its_own_time_and_name(club):
    players = {name.lower(): address(name) for name in LISTS}
    table = {"rules": "league", "gm": GM, "draft": "10d", **FOOTBALL, "players": players}
    club.configure(tomli_w.dumps({"games": {"heron": table}}))
    before = listed(club)
    club.tick()

    draft = datetime.fromisoformat(club.show()["deadline"])
    line = f"{draft:%a %Y-%m-%d %H:%M %z} (UTC), the draft phase"
    assert f"first   {line}" in before and f"Y1D     {line}" in listed(club)
    assert "The later ones are lineups phases" in before

    for owner, wanted in LISTS.items():
        club.reply(owner, wanted)
    club.tick(club.deadline)
    assert f"then    {datetime.fromisoformat(club.show()['deadline']):%a %Y-%m-%d %H:%M}" in before
    assert "These are lineups phases" in listed(club)
