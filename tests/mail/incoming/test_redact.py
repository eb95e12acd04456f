import base64
import email
import re
import struct

import pytest

from pbmserver.mail import limits
from tests.helpers.raw_mail import extracted, redacted

HEAD = b"From: ann@example.org\r\nSubject: Orders\r\n"
TEXT = "SIGNON Fheron swordfish\nA Par - Bur\n"


def blank(text):
    return re.sub(r"(SIGNON \S+ )\S+", r"\1***", text).replace("+k3y5ecret@", "+***@")


def part(kind, body, encoding="8bit"):
    body = base64.encodebytes(body) if encoding == "base64" else body
    return f"Content-Type: {kind}\r\nContent-Transfer-Encoding: {encoding}\r\n\r\n".encode() + body


def mixed(*parts, boundary="b"):
    line = f"\r\n--{boundary}".encode()
    return part(
        f"multipart/mixed; boundary={boundary}",
        b"".join(line + b"\r\n" + one for one in parts) + line + b"--",
    )


def winmail(*attributes):
    packed = (struct.pack("<BHHI", 2, kind, 6, len(data)) + data + b"\0\0" for kind, data in attributes)
    return part("application/ms-tnef", b"\x78\x9f\x3e\x22\0\0" + b"".join(packed), "base64")


def everything_in(raw):
    """As the standard library decodes it, so that the check shares no code with what it checks."""
    bodies = [one.get_payload(decode=True) or b"" for one in email.message_from_bytes(raw).walk()]
    return b"\n".join([raw, *bodies]).replace(b"\0", b"")


HIDING_PLACES = {
    "plain": part("text/plain", TEXT.encode()),
    "base64": part("text/plain", TEXT.encode(), "base64"),
    "soft break": part("text/plain", b"SIGNON Fheron sw=\r\nordfish\r\nA Par - Bur", "quoted-printable"),
    "utf-16": part("application/octet-stream; name=orders.txt", TEXT.encode("utf-16"), "base64"),
    "flowed": part("text/plain; format=flowed", b"SIGNON Fheron \r\nswordfish\r\nA Par - Bur"),
    "invisible": part("text/plain", TEXT.replace("SIGNON ", "SIG\u200bNON\xa0").encode()),
    "tags": part("text/html", b'SIGNON Fheron <b class="x">sw</b>ordfish<br>A Par - Bur'),
    "entities": part("text/html", b"SIGNON&nbsp;Fheron &#115;wordfish<br>A Par - Bur"),
    "struck": part("text/html", b"<s>SIGNON <i>Fheron</i> swordfish</s><br>A Par - Bur"),
    "link": part("text/html", b'<a href="mailto:judge%2Bk3y5ecret@example.net">A Par - Bur</a>'),
    "enclosed": mixed(
        b"\r\nA Par - Bur", part("message/rfc822", HEAD + part("text/plain", TEXT.encode(), "base64"))
    ),
    "winmail": winmail((0x9002, b""), (0x8010, b"orders.txt\0"), (0x800F, TEXT.encode("utf-16"))),
    "preamble": mixed(b"\r\nA Par - Bur") + b"\r\nSIGNON Fheron swordfish",
    "binary": mixed(b"\r\nA Par - Bur", part("application/msword", b"\1\2" * 300 + TEXT.encode(), "base64")),
}


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_no_secret_is_kept_and_the_orders_are(place):
    kept = redacted(HEAD + HIDING_PLACES[place], blank)
    assert not re.search(b"ordfish|k3y5", everything_in(kept))
    assert "A Par - Bur" in extracted(kept).text


def test_headers_are_blanked_through_folds_and_encoded_words():
    raw = (
        b"To: Judge\r\n <judge+k3y5ecret@example.net>\r\nX-Kept:  as\r\n\tit was\r\n"
        b"Subject: =?utf-8?q?SIGNON_Fheron_sw?=\r\n =?utf-8?b?b3JkZmlzaA==?=\r\n\r\nA Par - Bur\r\n"
    )
    assert redacted(raw, blank) == (
        b"To: Judge <judge+***@example.net>\r\nX-Kept:  as\r\n\tit was\r\n"
        b"Subject: SIGNON Fheron ***\r\n\r\nA Par - Bur\r\n"
    )


def test_other_parts_stay_byte_for_byte():
    others = [
        part("image/png", bytes(range(256)), "base64"),
        part("text/plain; charset=koi8-r", b"\xf0\xd2 \n"),
    ]
    kept = redacted(HEAD + mixed(others[0], HIDING_PLACES["base64"], others[1]), blank)
    assert kept.startswith(HEAD)
    assert all(b"--b\r\n" + other + b"\r\n--b" in kept for other in others)


def test_decoded_text_cannot_become_a_boundary():
    kept = redacted(HEAD + mixed(part("text/plain", b"--b--\n" + TEXT.encode(), "base64")), blank)
    assert "A Par - Bur" in extracted(kept).text


def test_compressed_rich_text_is_not_kept():
    kept = redacted(HEAD + winmail((0x800C, b"A Par - Bur\0"), (0x9003, b"....LZFu....")), blank)
    assert b"LZFu" not in everything_in(kept)
    assert "A Par - Bur" in extracted(kept).text


def test_letters_past_the_limits_keep_no_secret():
    deep = HIDING_PLACES["base64"]
    for level in range(1100):
        deep = mixed(deep, boundary=f"b{level}x")
    many = mixed(*[HIDING_PLACES["base64"]] * (limits.MIME_PARTS + 50))
    long_head = b"X-Pad: padding\r\n" * 20_000 + HIDING_PLACES["base64"]
    long_field = b"X-Pad: " + b"judge+k3y5ecret@ " * 3000 + b"\r\n" + HIDING_PLACES["base64"]
    for body in (deep, many, long_head, long_field):
        kept = redacted(HEAD + body, blank)
        assert kept.startswith(HEAD)
        assert not re.search(b"ordfish|k3y5|" + base64.b64encode(TEXT.encode())[:30], everything_in(kept))


def test_shared_letters_without_secrets_are_kept_whole(shared):
    letters = [file.read_bytes() for file in (shared / "intake/mail").glob("*.eml")]
    assert letters
    assert [redacted(raw, blank) for raw in letters] == letters
