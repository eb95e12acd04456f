"""The examples and limits in docs/player/orders.md are true."""

import re

import pytest

from pbmserver.games.diplomacy.reading import read, read_ranked
from pbmserver.reading.meaning import MOST_PROBLEMS
from pbmserver.reading.text import LONGEST_LINE, LONGEST_TEXT, MOST_LINES
from tests.games.diplomacy.reading.casebook import POSITIONS
from tests.helpers import manual

MANUAL = manual.page("orders")
EXAMPLES = [
    (kind, position, power, *map(str.strip, line.split("⇒")))
    for kind, position, power, block in re.findall(r"```(\w+) (\w+) (\w+)\n(.*?)```", MANUAL, re.DOTALL)
    for line in block.splitlines()
]


@pytest.mark.parametrize(("kind", "position", "power", "text", "result"), EXAMPLES)
def test_example(kind, position, power, text, result):
    reading = (read_ranked if kind == "ranked" else read)(POSITIONS[position], power, text, ())
    assert ("; ".join(reading.orders) or "not taken") == result
    assert bool(reading.problems) == (result == "not taken")


def test_no_example_is_passed_over():
    assert len(EXAMPLES) == MANUAL.count(" ⇒ ")


def test_the_limits_are_those_stated():
    for limit in (
        f"{LONGEST_LINE:,} characters",
        f"{LONGEST_TEXT:,} characters",
        f"{MOST_LINES:,} lines",
        f"{MOST_PROBLEMS} problems",
    ):
        assert f"| {limit}" in MANUAL
