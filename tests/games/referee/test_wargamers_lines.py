import re
from pathlib import Path

import pytest

from pbmserver.dice import seeded
from pbmserver.games.referee import now
from pbmserver.games.referee.reading import _meaning
from pbmserver.games.referee.rules import Referee
from tests.games.referee.test_calls import started

RULES = Referee()
COLUMNS = ("1-3", "1-2", "1-1", "3-2", "2-1", "3-1", "4-1", "5-1", "6-1")
TABLES = {"combat": {"odds": {name: list("abcdef") for name in COLUMNS}}, "supply": "afrika-korps-supply"}
_TEXT = Path(__file__).with_name("wargamers_lines.txt").read_text("utf-8")
LINES = [tuple(line.split(" | ")) for line in _TEXT.splitlines() if line and not line.startswith("#")]


def meaning(line, **state):
    view = RULES.view(started(tables=TABLES) | {"turn": 3} | state, "Axis")
    reading = RULES.read(view, line, ())
    if reading.problems or reading.unread:
        return "doubt"
    if reading.at_once:
        return "now " + _meaning(now.call(view, line)).strip(" []")
    return reading.spelt[0].partition("  [")[2].rstrip("]") or "text"


@pytest.mark.parametrize(("meant", "line"), LINES)
def test_a_line_is_read_as_its_writer_meant(meant, line):
    assert meaning(line) == meant


@pytest.mark.parametrize(
    ("line", "column"),
    [
        ("ATTACK 21 vs 4 (doubled to 8)", "5-1"),
        ("ROLL supply for turn 7", "2-6"),
        ("Attack Tobruk at 3-1", None),
    ],
)
def test_a_phase_of_the_first_version_plays_as_it_did_so_that_its_export_verifies(line, column):
    state = started(tables=TABLES) | {"turn": 3, "version": 1}
    outcome = RULES.resolve(state, {"Axis": [line]}, seeded("", ""))

    assert (outcome.events[0].data["lines"][0]["answer"] or {}).get("column") == column
    assert meaning(line, version=1) == "doubt" and outcome.state["version"] == 2


def test_the_next_turn_of_a_side_that_has_yet_to_move_is_this_one():
    line = "ROLL supply for the Allies' next turn"

    assert meaning(line, turn=6, rotation=True) == "digit on supply 2-6"
    assert meaning(line, turn=6) == "digit on supply 7-16"


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("Now roll d6 for Tobruk", ["now 1d6", "1d6"]),
        ("I now attack Tobruk at 3-1", ["now d6 on combat 3-1", "d6 on combat 3-1"]),
        ("Now soak off at 1-3", ["now d6 on combat 1-3", "d6 on combat 1-3"]),
        ("Trento v. Poles 2:1", ["d6 on combat 2-1"]),
    ],
)
def test_a_doubt_says_exactly_what_to_write(line, meant):
    reading = RULES.read(RULES.view(started(tables=TABLES), "Axis"), line, ())
    advice = reading.problems[0].reason if reading.problems else reading.remarks[0].partition("like")[2]

    assert [meaning(offer) for offer in re.findall(r'"(.*?)"', advice)] == meant


def test_now_on_a_line_of_its_own_is_not_passed_over():
    assert meaning("ATTACK 12 vs 4\nNOW") == "doubt" and meaning("Advance.\nNow!") == "text"


def test_a_secret_roll_is_taken_only_where_it_stays_secret():
    assert meaning("Roll d6 in secret", double_blind=True) == "1d6"
