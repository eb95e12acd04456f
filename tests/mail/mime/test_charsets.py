"""Text whose charset label is wrong or unknown."""

import base64

import pytest

from tests.helpers.raw_mail import extracted


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("unknown-8bit", "cp1252", "A Par – Bur"),
        ("windows-874", "cp874", "สวัสดี"),
        ("iso-8859-8-i", "iso8859-8", "שלום"),
        ("utf-8", "cp1252", "A Par – Bur"),
        ("iso-8859-15", "cp1252", "A Par – Bur"),
        ("utf-16", "utf-8", "A Par – Bur"),
        ("utf-8", "utf-16-le", "A Par – Bur"),
        ("gb2312", "gbk", "A Par → Bur"),
        ("unicode_escape", "ascii", r"A Par \x41"),
        ("hex", "ascii", "4142"),
    ],
)
def test_wrong_and_unknown_charset_labels(label, codec, text):
    head = f"Content-Type: text/plain; charset={label}\nContent-Transfer-Encoding: base64\n\n"
    assert extracted(head.encode() + base64.b64encode(text.encode(codec))).text == text
