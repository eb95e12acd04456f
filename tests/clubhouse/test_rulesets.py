"""The club and the archive with every ruleset that is installed."""

import logging
from html import unescape

import pytest
import tomli_w

from pbmserver import config, rulesets
from pbmserver.core.table import Table
from pbmserver.core.worker import Worker
from pbmserver.dice import seeded
from pbmserver.policy import set_up
from pbmserver.ruleset import GM as MASTER
from pbmserver.store import Store
from tests.club import GM
from tests.clubhouse.house import CLOSE, zine


@pytest.fixture(autouse=True)
def nothing_fails(caplog):
    yield
    assert not [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]


def play_phase(house, name):
    """Have the ruleset's bot write everybody's orders, and run the phase."""
    with Store(house.database) as store:
        table = Table.load(Worker(store, config.load(house.path, games=False), house.clock).office(), name)
        phase = table.turn.phase
        texts = {
            s: table.rules.bot(table.view(s), seeded("", s))
            for s in (*phase.waiting, *[MASTER] * bool(phase.gm))
        }
    for seat, text in texts.items():
        house.post(GM if seat == MASTER else table.game.holder(seat).address, name, text)
    house.tick("+1m")
    if house.game(name).last_played == table.game.last_played:
        house.tick(table.turn.grace_end)


@pytest.mark.parametrize("name", rulesets.names())
def test_a_game_of_any_ruleset_is_in_the_issue_and_the_archive(house, name):
    rules = rulesets.find(name)
    setup = set_up(rules, rules.sample(), str)
    players = {seat.name: f"p{number}@example.org" for number, seat in enumerate(setup.seats)}
    game = {"rules": name, "gm": GM, "identity": "sender", **rules.sample(), "players": players}
    house.open(
        zine('identity = "sender"', first="2032-01-01T09:00:00"), tomli_w.dumps({"games": {"heron": game}})
    )
    for _ in range(3):
        if house.game("heron").open_turn:
            play_phase(house, "heron")
    house.ask("editor", "PREVIEW")
    house.page("index")

    preview, pages = house.last("editor", "Preview"), house.folder / "www/games/heron"
    front = unescape((pages / "index.html").read_text("utf-8"))
    assert "* heron:" in preview and setup.variant in preview and "@example.org" not in preview
    assert ("<h2>" + rules.chart in front and "Start</th>" in front) == bool(rules.chart)
    assert ("none by vote" in front) == (house.game("heron").policy.draws == "none")
    turns = [unescape(page.read_text("utf-8")) for page in pages.glob("turn-[1-9].html")]
    assert turns and all(
        ("The hash of the orders" in turn.partition("<details")[0]) == setup.dice for turn in turns
    )


def playable():
    for name in rulesets.names():
        rules = rulesets.find(name)
        if not set_up(rules, rules.sample(), str).open:
            yield name


@pytest.mark.parametrize("name", list(playable()))
def test_a_tournament_of_any_ruleset_finds_a_champion(house, name):
    rules = rulesets.find(name)
    sides = len(set_up(rules, rules.sample(), str).seats)
    stage = {"format": "boards", "rounds": 1} if sides > 2 else {"replays": 0}
    terms = {"gm": GM, "identity": "sender", "entries_close": CLOSE, "time_limit": "30d", "stages": [stage]}
    house.open(
        tomli_w.dumps({"tournaments": {"cup": terms | {"games": {"it": {"rules": name, **rules.sample()}}}}})
    )
    house.enter(f"p{number}" for number in range(sides))
    house.tick(CLOSE)
    play_phase(house, "cup-1")
    house.tick("+31d")

    assert house.game("cup-1").last_played and house.mails_to(GM, "is the champion")
    assert "is the champion" in house.page("tournament-cup")
