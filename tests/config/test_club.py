"""Errors in the [zine] and [tournaments] tables."""

import pytest

from tests.helpers.club_server import cup, zine
from tests.helpers.server import game_table


@pytest.mark.parametrize(
    ("tables", "error"),
    [
        (zine('every = "fortnight"'), 'zine.every: "fortnight" is not a number of months or days'),
        (zine("cutoff = 32"), "zine.cutoff: write a day of the month before"),
        (zine('every = "2d"\npreview = "3d"'), "zine.preview: this is as long as"),
        (zine("titel = 1"), "zine.titel: unknown key. Did you mean title?"),
        (zine('meets = [{name = "A", place = "B"}]'), "zine.meets[1].day: add this key"),
        (zine() + "player_count = 3", "zine.games.duel: an ad finds one opponent"),
        (zine() + game_table("club"), "games.club: the zine and the tournaments need this name"),
        (cup() + game_table("cup-2"), "tournaments.cup: its games are named cup-1"),
        (cup(game=""), "stages[1].format: this needs a game for two"),
        (cup("by_region = true"), "stages[1].by_region: the tournament has no regions"),
        (cup("rounds = 2"), 'stages[1].rounds: a stage with format = "knockout" has no use'),
        (cup("", 'format = "swiss"'), 'stages[2].format: "swiss" is not a choice'),
        (cup(game='missed = "wait"'), "games.duel.missed: a silent player would hold up"),
        (cup(game='gm = "a@example.org"'), "games.duel.gm: the club sets this"),
        (cup(game='rules = "nim"'), 'games.duel.rules: no ruleset "nim"'),
        ("[tournaments]\ncup = 1", "begin each with a line such as [tournaments.cup]"),
    ],
)
def test_a_fault_in_the_config_names_the_key_and_the_fix(club, tables, error):
    club.configure(tables)
    result = club.cli("check")

    assert result.exit_code and error in result.output
