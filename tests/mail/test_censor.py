import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbmserver.mail.censor import HIDDEN, Censor

censor = Censor("judge@example.net", ["ann@example.org"])


@pytest.mark.parametrize(
    "address",
    [
        "bo.o'neil+x@mail.example.co.uk",
        "bo@localhost",
        "bø@exämple.org",
        '"bo b"@example.org',
        "bo＠example.org",
        "bo%40example.org",
        "bo\u200b@example.org",
        "bo @ example.org",
        "bo@\nexample.org",
        "bo [at] example.org",
        "bo(AT)example(dot)org",
        "bo dot b at example dot org",
        "Ann at Example.org",
        "judge+heron.k3y@example.net",
        "xjudge@example.net",
        "judge@example.net.example.org",
    ],
)
def test_an_address_is_hidden(address):
    assert censor({"text": [f"Write, {address}. Or <{address}>"]}) == {
        "text": [f"Write, {HIDDEN}. Or <{HIDDEN}>"]
    }


@pytest.mark.parametrize(
    "text",
    ["Write to judge@example.net.", "@France: meet at St.Petersburg", "Rules at example.org", "6 @ 18:00"],
)
def test_other_text_is_kept(text):
    assert censor(text) == text


@given(st.text(max_size=8), st.emails(), st.text(max_size=8))
def test_no_surroundings_let_an_address_through(before, address, after):
    assert address not in censor(before + address + after)
