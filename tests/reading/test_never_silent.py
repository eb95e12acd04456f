"""In every ruleset, a sentence that the reader does not know shows in the receipt."""

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from pbmserver import rulesets
from pbmserver.config.policy import set_up
from pbmserver.demo.world import address_of
from pbmserver.dice import seeded
from tests.helpers.server import GM, JUDGE, LocalServer

STRANGE = ["zorblat", "quuxing", "frobnicate", "Wibblesworth", "xyzzyplugh", "gnarfle"]
EVERYDAY = [
    "I",
    "the",
    "not",
    "that",
    "if",
    "and",
    "please",
    "to",
    "sorry",
    "thanks",
    "my",
    "actually",
    "2",
    "or",
]


@st.composite
def sentences(draw):
    """Return a sentence of three or more words, and the word in it that no game knows."""
    word = draw(st.sampled_from(STRANGE))
    others = draw(st.lists(st.sampled_from([*EVERYDAY, *STRANGE]), min_size=1, max_size=5))
    words = [*draw(st.permutations([word, *others])), "yonder"]
    return " ".join(words) + draw(st.sampled_from(["", ".", "!", "?", ":", ","])), word


@pytest.mark.parametrize("name", rulesets.names())
def test_an_unknown_sentence_anywhere_in_a_letter_is_in_its_receipt(name, tmp_path):
    rules, server = rulesets.find(name), LocalServer(tmp_path)
    players = {seat.name: address_of(seat.name) for seat in set_up(rules, rules.sample(), str).seats}
    game = {"rules": name, "gm": GM, "identity": "sender", **rules.sample(), "players": players}
    server.configure(tomli_w.dumps({"games": {"heron": game}}), server="replies_per_hour = 1000")
    server.tick()
    with server.session("heron") as session:
        seat = session.turn.phase.waiting[0]
        orders = rules.bot(session.view(seat), seeded(name, seat))
    lines = [line for line in orders.splitlines() if line.strip().upper() != "READY"]
    assert lines

    @settings(max_examples=25)
    @given(sentences(), st.integers(0, len(lines)), st.sampled_from(["\n", "\n\n", ". ", " "]), st.booleans())
    def check(sentence, at, joint, polite):
        text, word = sentence
        parts = ["\n".join(lines[:at]), text]
        letter = "\n".join([joint.join(filter(None, parts)), *lines[at:]])
        letter = f"Hi Sam,\n{letter}\nCheers,\nJo" if polite else letter

        # Were the phase to run on these orders, the next letter would be for another one.
        receipt = server.write(address_of(seat), f"{letter}\n\nSET WAIT", JUDGE.replace("@", "+heron@"))

        assert word in receipt, letter

    check()
