"""No letter is slow to read. Work is counted in function calls, as time depends on the machine."""

import sys

import pytest

from pbmserver.mail import limits, mime
from pbmserver.mail.incoming.extract import extract
from pbmserver.mail.incoming.redact import redact
from pbmserver.mail.mime import headers
from tests.helpers.raw_mail import extracted

HEAD = "From: Ann Lee <ann@example.org>\nSubject: Re: Orders\n"
HTML = "Content-Type: text/html\n"
MIXED = "Content-Type: multipart/mixed; boundary=b\n"


def calls(head, body):
    count = 0

    def note(frame, event, argument):
        nonlocal count
        count += event in ("call", "c_call")

    before = sys.getprofile()
    sys.setprofile(note)
    try:
        tree = mime.parse(f"{HEAD}{head}\n{body}".encode())
        extract(tree)
        redact(tree, str)
    finally:
        sys.setprofile(before)
    return count


@pytest.mark.parametrize(
    ("head", "piece"),
    [
        *(
            ("", f"{line}\n")
            for line in ("Thanks,", "Ann Lee", "--", "From: a@b.example 9:12", "--- A b ---")
        ),
        *(("", f"{line}\n") for line in ("I wrote:", "On 3 March 2026 09:12 x", "| a", "[http://a <b")),
        (HTML, '<p style="color:red">a'),
    ],
)
def test_each_further_line_costs_a_few_calls(head, piece):
    extracted(f"{HEAD}{head}\n{piece}".encode())  # Imports are not counted.
    short, long = (calls(head, "Hello there\n" + piece * count) for count in (1200, 1800))
    assert (long - short) / 600 < 120


def test_lines_that_start_like_a_boundary_are_not_all_visited():
    assert calls(MIXED, "--b\nContent-Type: image/png\n\n" + "--bx\n" * 100_000) < 20_000


def test_a_signature_and_our_own_mail_are_found_at_the_end_of_a_long_letter():
    words = "Note: 12\n" * 2000
    letter = extracted(f"{HEAD}\n{words}\nCheers,\nAnn\n\n:: Judge: PBM\nA Par - Bur".encode())
    assert letter.text == words.strip()


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        (("--b\n" + "a:b\n" * 3000 + "\nx\n") * 2, "256 KB"),
        (f"--b\n{HTML}\n{'<' * (limits.HTML_TAGS // 2 + 1)}\n" * 2, "tags"),
        (f"--b\n{HTML}\n" + "".join(f"<img id={number}>" for number in range(10_001)), "tags"),
        (("--b\nContent-Type: text/rtf; name=orders.rtf\n\n{\\rtf " + "a" * 150_000 + "}\n") * 2, "2 MB"),
    ],
    ids=["headers", "tags", "styles", "rich text"],
)
def test_the_parts_of_a_letter_share_its_limits(body, limit):
    assert limit in extracted(f"{HEAD}{MIXED}\n{body}".encode()).refusal


def test_escaped_brackets_do_not_each_open_a_comment():
    assert len(headers._TOKEN.findall("(\\" * 1000)) < 5
