"""Model-written, model-labelled letters from many mail programs, kept in letters/*.txt.

A case is "=== name" and then a body, or headers and a body. Its text must be exactly {ORDERS},
white space aside, unless an Expect, Expect-Lines or Automatic header says otherwise.
"""

import re
from pathlib import Path

import pytest

from tests.helpers.raw_mail import extracted

ORDERS = "A Par - Bur\nF Bre - MAO"
OURS = "Orders on file for France:\n\nA Par - Gas\nA Mar - Pie\n\nReply to change them."
BLANKS = {
    "{ORDERS}": ORDERS,
    "{ORDERS<br>}": ORDERS.replace("\n", "<br>"),
    "{OURS}": OURS,
    "{OURS<br>}": OURS.replace("\n", "<br>"),
    "{> OURS}": "> " + OURS.replace("\n", "\n> "),
    "{SPACE}": " ",
}
HEADERS = re.compile(r"(?:Subject|Content-[\w-]+|Expect|Expect-Lines|Automatic): ")


def fill(text):
    for blank, value in BLANKS.items():
        text = text.replace(blank, value)
    return text


def cases():
    for file in sorted((Path(__file__).parent / "letters").glob("*.txt")):
        _, *pieces = re.split(r"(?m)^=== (.+)\n", file.read_text(encoding="utf-8"))
        for name, case in zip(pieces[::2], pieces[1::2], strict=True):
            head, body = case.split("\n\n", 1) if HEADERS.match(case) else ("", case)
            fields = {"From": "Odile Varenne <france@example.org>", "Subject": "Re: heron - S1901M Results"}
            fields |= dict(line.split(": ", 1) for line in head.splitlines())
            yield pytest.param(fields, fill(body), id=f"{file.stem}-{name}")


@pytest.mark.parametrize(("fields", "body"), list(cases()))
def test_only_the_writers_own_words_are_read(fields, body):
    head = "".join(f"{name}: {value}\n" for name, value in fields.items() if not name.startswith("Expect"))
    letter = extracted(f"{head}\n{body}".replace("\n", "\r\n").encode())

    assert letter.automatic == fields.get("Automatic")
    if "Expect-Lines" in fields:
        assert [line.strip() for line in letter.text.splitlines() if line] == fields["Expect-Lines"].split(
            "|"
        )
    elif not letter.automatic:
        assert " ".join(letter.text.split()) == " ".join(fill(fields.get("Expect", ORDERS)).split())
