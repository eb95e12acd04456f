"""Reading the commands in a letter to the club."""

from hypothesis import given
from hypothesis import strategies as st

from pbmserver.club import script
from pbmserver.club.handler import VERBS

WORDS = [
    "AD",
    "ad:",
    "REPLY",
    "to",
    "12",
    "9" * 30,
    "END",
    "ANSWER",
    "GAMES:",
    "ENTER",
    "set",
    "\n",
    "\0",
    "é",
    ":",
]


@given(st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join), st.booleans())
def test_any_text_is_sorted_into_known_commands(text, chatting):
    assert all(command.name in VERBS for command in script.read(text, chatting=chatting).commands)


def test_a_request_at_the_end_of_a_remark_is_pointed_out():
    assert script.read("Looks good, approve").doubtful == ["Looks good, approve"]
