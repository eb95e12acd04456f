"""What is read from a letter and its attachments, and what is refused."""

import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbmserver.mail import limits
from tests.helpers.raw_mail import extracted, redacted, with_header

PLAIN = (
    b"From: Ann <ann@example.org>\r\nMessage-ID: <1@example.org>\r\nSubject: Orders\r\n\r\nA Par - Bur\r\n"
)


def attaching(name, content, kind="text/plain", subject="Orders", body="See the file."):
    return extracted(
        f"Subject: {subject}\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\n{body}\n--b\n"
        f'Content-Type: {kind}; name="{name}"\nContent-Transfer-Encoding: base64\n\n'.encode()
        + base64.encodebytes(content)
        + b"--b--\n"
    )


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + PLAIN,
        b"\r\n\r\n" + PLAIN,
        PLAIN.replace(b"\r", b""),
        PLAIN.replace(b"\n", b""),
        PLAIN.decode().encode("utf-16"),
        b"From ann@example.org Tue Mar  3 09:12:40 2026\n" + PLAIN,
        b"Received: by relay\r\nX-Spam: no\r\n" + PLAIN + b"\r\n",
    ],
)
def test_a_saved_or_relayed_copy_is_the_same_letter(saved):
    assert extracted(saved) == extracted(PLAIN)


def test_a_new_letter_has_a_new_fingerprint():
    letters = [
        PLAIN,
        PLAIN.replace(b"Bur", b"Pic"),
        PLAIN.replace(b"<1@", b"<2@"),
        PLAIN.replace(b"ann@", b"bob@"),
    ]
    assert len({extracted(raw).fingerprint for raw in letters}) == 4


def test_what_is_left_out_is_told_apart():
    letter = extracted(b"From: a@b.test\n\nHello\n> A Par - Bur\n-- \nAnn\n")
    assert (letter.text, letter.quoted, letter.signature) == ("Hello", "> A Par - Bur", "--\nAnn")


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("orders.docx", b"PK\x03\x04", "application/zip"),
        ("orders.txt", b"%PDF-1.4", "text/plain"),
        ("old-orders.txt", b"A Par - Bur", "text/plain"),
    ],
)
def test_an_attachment_that_was_not_read_is_named(name, content, kind):
    letter = attaching(name, content, kind)
    assert letter.text == "See the file."
    assert name in letter.notes[0]


SHEET = "Player\tGoals\t\n>Zoë – A\t2\t\n-- \n\n\nFrom: Ann \nSent from my iPhone\t\t"


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(
    ("name", "kind", "body"),
    [
        ("results.csv", "text/csv", "Week 3 - stats attached"),
        ("Last week.CSV", "application/vnd.ms-excel", "Thanks to Bob.\nWeek 3 -> the table"),
        ("w3.tsv", "application/octet-stream", "B League, round two"),
        ("w3.csv", "text/plain; format=flowed; charset=us-ascii", ""),
    ],
)
def test_a_spreadsheet_is_read_as_it_was_saved(name, kind, body, codec):
    letter = attaching(name, (SHEET + "\n").replace("\n", "\r\n").encode(codec), kind, body=body)
    assert (letter.text, letter.notes) == (f"{body}\n\n{SHEET}".lstrip("\n"), ())


def test_every_spreadsheet_is_read_in_turn():
    body = "Both weeks.\n--b\nContent-Type: text/csv; name=one.csv\n\na,1"
    assert attaching("two.csv", b"b,2", body=body).text == "Both weeks.\n\na,1\n\nb,2"


def test_a_spreadsheet_beside_orders_is_named_and_not_read():
    letter = attaching("table.csv", b"A Par - Pic", body="A Par - Bur")
    assert letter.text == "A Par - Bur"
    assert "a letter of its own" in letter.notes[0]


@pytest.mark.parametrize("name", ["stats.xlsx", "stats.ods", "renamed.csv"])
def test_a_workbook_must_be_saved_as_csv(name):
    assert "as CSV" in attaching(name, b"PK\x03\x04", "application/octet-stream").notes[0]


def test_a_forwarded_orders_file_is_not_the_writers():
    body = "Look!\n---------- Forwarded message ---------\nFrom: bob@example.com\n\nTry these."
    letter = attaching("orders.txt", b"A Par - Pic", subject="Fwd: Try these", body=body)
    assert letter.text == "Look!"
    assert "forwarded" in letter.notes[0]


@pytest.mark.parametrize(
    ("header", "reason"),
    [
        ("Auto-Submitted: auto-notified; owner=x", "auto-reply"),
        ("Auto-Submitted: No (a person)", None),
        ("X-Autoreply: yes", "auto-reply"),
        ("Precedence: bulk", "list mail"),
        ("Return-Path: <>", "null sender"),
        ("From: MAILER-DAEMON", "bounce"),
        ("From: postmaster@example.org", None),
        ("Content-Type: multipart/report; report-type=disposition-notification", "read receipt"),
        ("Disposition-Notification-To: ann@example.org", None),
    ],
)
def test_headers_that_give_a_program_away(header, reason):
    assert with_header(header).automatic == reason


def test_the_null_sender_is_never_answered():
    reasons = [extracted(PLAIN, sender).automatic for sender in ("<>", "", None, "ann@example.org")]
    assert reasons == ["null sender", "null sender", None, None]


@pytest.mark.parametrize(("action", "bounced"), [("failed", ("ann@example.org",)), ("delayed", ())])
def test_only_a_final_failure_counts_as_bounced(action, bounced):
    letter = extracted(
        "Content-Type: multipart/report; report-type=delivery-status; boundary=b\n\n--b\n\nSorry.\n--b\n"
        "Content-Type: message/delivery-status\n\nReporting-MTA: dns; example.org\n\n"
        f"Final-Recipient: rfc822; Ann@example.org\nAction: {action}\n\n--b--\n".encode()
    )
    assert (letter.automatic, letter.bounced) == ("bounce", bounced)


@pytest.mark.parametrize("sender", [b"Syst\xe8me <mailer-daemon@example.org>", b"", b"<"])
def test_a_bounce_with_a_broken_from_is_still_a_bounce_and_logs_nothing(sender, caplog):
    letter = extracted(b"From: " + sender + b"\nX-Failed-Recipients: ann@example.org\n\nSorry.\n", "<>")
    assert (letter.automatic, letter.bounced, caplog.records) == ("bounce", ("ann@example.org",), [])


PAST_A_LIMIT = {
    "40 MB": lambda: b"\n" + b"x\n" * (limits.MESSAGE_BYTES // 2),
    "A line": lambda: b"\n" + b"x" * (limits.LINE_BYTES + 9),
    "256 KB": lambda: b"X: y\n" * 60_000,
    "32 KB": lambda: b"Content-Type: text/plain" + b";" * 33_000 + b"\n\nx",
    "30 levels": lambda: b"".join(
        b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (n, n) for n in range(1100)
    ),
    "nested past": lambda: b"Content-Type: message/rfc822\n\n" * 1100,
    "500 parts": lambda: b"Content-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\nx\n" * 100_000,
    "2 MB": lambda: b"\n" + (b"> " + b"x" * 997 + b"\n") * 2200,
    "50,000 lines": lambda: b"\n" * 60_000 + b"x",
    "200,000 characters": lambda: b"\n" + (b"x" * 999 + b"\n") * 201,
    "50,000 tags": lambda: b"Content-Type: text/html\n\n" + b"<br>" * 50_001,
    "HTML": lambda: b"Content-Type: text/html\n\n" + b"<div>" * 5000 + b"A Par - Bur",
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_a_refusal_names_the_limit_and_keeps_the_sender(limit):
    letter = extracted(b"From: ann@example.org\n" + PAST_A_LIMIT[limit]())
    assert limit in letter.refusal
    assert "Send " in letter.refusal
    assert (letter.sender, letter.text) == ("ann@example.org", "")


def test_a_large_picture_does_not_cost_the_orders():
    assert attaching("map.jpg", bytes(25 * limits.MB), "image/jpeg", body="A Par - Bur").text == "A Par - Bur"


SCRAPS = [
    *(f"Content-Type: {kind}\n" for kind in ("text/html", "message/rfc822", "multipart/mixed; boundary=b")),
    *(f"Content-Type: text/plain; {more}\n" for more in ("charset=utf-7", "format=flowed", "name*=x''%ff")),
    *("Content-Transfer-Encoding: base64\n", "From: ", "Subject: ", "=?utf-7?q?+2AA-?=", "+2AA-", "<a@b.c>"),
    *(
        "\n",
        "\n\n",
        "\r",
        "\n--b\n",
        "> ",
        "-- ",
        " -",
        "<div>",
        "<td>",
        "On 3 Mar 2026 ",
        "wrote:",
        '"',
        "\0",
    ),
]


@given(st.lists(st.sampled_from(SCRAPS).map(str.encode) | st.binary(max_size=6), max_size=30).map(b"".join))
def test_any_bytes_give_a_letter_that_can_be_stored(raw):
    letter = extracted(raw)
    assert not set(letter.subject + letter.sender + letter.message_id) & set("\r\n\0")
    assert b"\r" not in (letter.text + letter.quoted + letter.subject + letter.sender_name).encode()
    assert extracted(redacted(raw, str)).text == letter.text or letter.refusal
