import json

import pytest
from click.testing import CliRunner
from PIL import Image

from pbmserver.cli import main
from pbmserver.dice import seeded
from pbmserver.games.civilization.world import World
from pbmserver.playtest import PlaytestPlan, games, summarise
from pbmserver.playtest.games import GameRecord, play_game
from pbmserver.ruleset import Phase
from tests.games.civilization.sample_game import RULES


@pytest.fixture
def playtest(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, ["playtest", *arguments], catch_exceptions=False)


def test_it_shows_progress_reports_and_plots(playtest):
    result = playtest("--games", "4", "--preset", "short", "--jobs", "1", "--odd", "greedy")

    assert "Played 2 of 4" in result.stderr
    for words in ("4 games", "Game length", "Wins by nation", "Turkey", "The one greedy bot", "collapse"):
        assert words in result.stdout
    with Image.open("playtest.png") as plot:
        assert plot.width == 900


def test_the_seed_decides_the_findings_and_the_number_of_processes_does_not(playtest):
    def findings(*arguments):
        common = ("--games", "5", "--map", "hundred", "--set", "decline_cards=6", "--json")
        return json.loads(playtest(*common, *arguments).stdout)

    assert findings("--jobs", "1") == findings("--jobs", "2") != findings("--jobs", "1", "--seed", "2")


def test_a_playtest_game_is_the_game_that_mail_would_play():
    setup = RULES.configure({"preset": "short"}, str)
    dice, bot_dice = seeded("1:0", "game"), seeded("1:0", "bots")
    state, phases = RULES.start(setup.options, [seat.name for seat in setup.seats], dice).state, 0
    while isinstance(phase := RULES.phase(state), Phase):
        views = {seat: RULES.view(state, seat) for seat in phase.waiting}
        orders = {
            seat: RULES.read(view, RULES.bot(view, bot_dice), ()).orders for seat, view in views.items()
        }
        state, phases = RULES.resolve(state, orders, dice).state, phases + 1
    world = World.from_json(state)

    record = play_game(PlaytestPlan(setup), 0)

    assert (record.phases, tuple(record.winners)) == (phases, phase.winners)
    assert {name: turn for name, (turn, _) in record.falls.items()} == {
        world.name(key): nation.fell for key, nation in world.nations.items() if nation.fell
    }
    assert sum(record.losses.values()) == sum(20 - nation.level for nation in world.nations.values())


def test_a_careful_bot_among_idle_ones_wins_far_more_than_its_share():
    plan = PlaytestPlan(RULES.configure({}, str), bots="idle", odd="careful")

    found = summarise(plan, [play_game(plan, number) for number in range(21)])

    assert found["odd"]["percent"] > 2 * 100 / 7


def test_shared_wins_are_split_and_a_game_that_never_ends_is_given_up(monkeypatch):
    monkeypatch.setattr(games, "MOST_TURNS", 2)
    plan = PlaytestPlan(RULES.configure({}, str))
    records = [
        GameRecord(turns=5, winners=["Italy", "France"]),
        GameRecord(turns=9, winners=["Italy"]),
        play_game(plan, 0),
    ]

    found = summarise(plan, records)

    assert [found["wins"][name]["percent"] for name in ("Italy", "France", "Turkey")] == [50, 16.7, 0]
    assert (found["shared"], found["unfinished"], found["turns"]["median"]) == (1, 1, 5)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--games", "0"], "1<=x<=100000"),
        (["--set", "growth"], "like decline_cards=3"),
        (["--set", "growth=-1"], "growth: write a whole number"),
        (["--map", "gone.toml"], "cannot be read"),
        (["--plot", "nowhere/plot.png"], "a folder that exists"),
    ],
)
def test_bad_input_names_the_fix(playtest, arguments, words):
    result = playtest(*arguments)

    assert result.exit_code and words in result.stderr
