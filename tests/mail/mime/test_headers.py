"""Addresses, message ids and encoded words, as a letter shows them."""

import pytest

from tests.helpers.raw_mail import with_header


@pytest.mark.parametrize(
    ("value", "sender", "name"),
    [
        ("Ann@Example.ORG", "ann@example.org", ""),
        ("Smith, J <a@b.test>", "a@b.test", "Smith, J"),
        ('"bob@example.com" <a@b.test>', "a@b.test", "bob@example.com"),
        ("a@b.test (Ann Smith)", "a@b.test", "Ann Smith"),
        ("=?utf-8?q?Zo=C3=AB_=3Cbob=40example.com=3E?= <a@b.test>", "a@b.test", "Zoë <bob@example.com>"),
        ("Zoë <zoë@b.test>", "zoë@b.test", "Zoë"),
        ("a@b.test, c@d.test", "", ""),
        ("<a@b.test> <c@d.test>", "", ""),
        ("a@b.test\r\nFrom: a@b.test", "", ""),
        ("undisclosed:;", "", ""),
    ],
)
def test_the_sender_is_the_one_from_address(value, sender, name):
    letter = with_header(f"From: {value}")
    assert (letter.sender, letter.sender_name) == (sender, name)


def test_recipients_and_threads():
    letter = with_header(
        "To: Allies: A@x.test, b@x.test;\r\nCc: C <c@x.test>\r\nX-Original-To: Judge+Heron@y.test\r\n"
        "Message-ID: <[x@microsoft.com]>\r\nIn-Reply-To: Ann's letter <2@x>\r\n"
        "References: <1@x>\r\n <2@x> <a b>"
    )
    assert letter.recipients == ("a@x.test", "b@x.test", "c@x.test")
    assert letter.delivered_to == ("judge+heron@y.test",)
    assert (letter.message_id, letter.in_reply_to) == ("<[x@microsoft.com]>", "<2@x>")
    assert letter.references == ("<1@x>", "<2@x>")


@pytest.mark.parametrize(
    ("value", "subject"),
    [
        (b"=?utf-8?q?a=0D=0ABcc:_x?=", "a Bcc: x"),
        (b"=?utf-8?q?=C3?= =?utf-8?q?=A9t=C3=A9?= 1901", "été 1901"),
        (b"\xe9t\xe9", "été"),
        (b"=?unknown-8bit?b?w6k?=", "é"),
    ],
)
def test_the_subject_is_one_decoded_line(value, subject):
    assert with_header(b"Subject: " + value).subject == subject
