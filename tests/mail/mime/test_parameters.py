import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbmserver.mail import mime
from pbmserver.mail.mime import headers


@pytest.mark.parametrize(
    ("parameters", "name"),
    [
        ("filename*0=orde; filename*1=rs.txt", "orders.txt"),
        ("filename*1=rs.txt; filename*0=orde", "orders.txt"),
        ("; ".join(f"filename*{n}={'abcdefghijk'[n]}" for n in reversed(range(11))), "abcdefghijk"),
        ("filename*=iso-8859-2'pl'%B3.txt", "ł.txt"),
        ("filename*1*=%BCge.txt; FILENAME*0*=utf-8''Z%C3", "Züge.txt"),
        ("filename*0*=utf-8''Z%C3%BCge; filename*1=\" 100%25.txt\"", "Züge 100%25.txt"),
        ('filename*0="Ann\'s and Bob\'s"; filename*1=" \\"→\\""', "Ann's and Bob's \"→\""),
        ("filename=fallback.txt; filename*=utf-8''Z%C3%BCge.txt", "Züge.txt"),
        ("filename*=Z%C3%BCge.txt", "Züge.txt"),
        ("filename*=unicode_escape''\\x41", "\\x41"),
        ("filename*=utf-8''orde; filename*1=rs.txt", "orders.txt"),
    ],
)
def test_a_file_name_in_pieces_is_joined_by_number_and_decoded(parameters, name):
    assert mime.head(f"Content-Disposition: attachment; {parameters}\n\n".encode()).filename == name


@given(st.lists(st.tuples(st.sampled_from(["", "*", "**", "*0", "*0*", "*7"]), st.text("a'\"\\%C3é→<> "))))
def test_malformed_pieces_still_give_text(pieces):
    found = headers.parameters("text/plain" + "".join(f"; name{star}={text}" for star, text in pieces))
    assert all(isinstance(value, str) for value in found.values())
