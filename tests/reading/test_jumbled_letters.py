"""In every ruleset, orders that are cut up and mixed with talk are answered, and never crash the reader."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbmserver import rulesets
from pbmserver.config.policy import set_up
from pbmserver.dice import seeded

JOINTS = [" ", " ", "\n", ", ", ". ", " - ", " (", ") ", ": ", "? ", " / "]
TALK = ["not", "instead of", "cancel", "and", "or", "but", "if", "replace", "with", "all", "except", "no"]


@cache
def opening(name):
    """Return the ruleset, the first view of a seat that is to play, and the lines of its bot's letter."""
    rules = rulesets.find(name)
    setup = set_up(rules, rules.sample(), str)
    state = rules.start(setup.options, [seat.name for seat in setup.seats], seeded(name, "start")).state
    view = rules.view(state, rules.phase(state).waiting[0])
    return rules, view, [line for line in rules.bot(view, seeded(name, "bot")).splitlines() if line]


@pytest.mark.parametrize("name", rulesets.names())
def test_what_a_jumbled_letter_puts_on_file_stays_there(name):
    rules, view, lines = opening(name)
    words = [word for line in lines for word in line.split()]
    piece = st.sampled_from(lines) | st.sampled_from(words) | st.sampled_from(TALK)

    @settings(max_examples=100)
    @given(st.lists(st.tuples(piece, st.sampled_from(JOINTS)), min_size=1, max_size=8))
    def check(pieces):
        reading = rules.read(view, "".join(text + joint for text, joint in pieces), ())

        assert len(reading.spelt) == len(reading.orders)
        assert rules.read(view, "", reading.orders).orders == reading.orders

    check()


def test_a_garbled_order_after_a_denied_one_is_reported():
    rules, view, _ = opening("diplomacy")

    reading = rules.read(view, "not A Vie - Gal Trieste -", ())

    assert not reading.orders and reading.queried == ("A VIE - GAL",)
    assert "Trieste -" in [problem.line for problem in reading.problems]
