from pbmserver.mail import limits, mime
from pbmserver.mail.incoming.extract import extract
from pbmserver.mail.incoming.redact import redact


def forwarding(parts):
    inner = b"Content-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\nswordfish\n" * parts + b"--b--\n"
    return mime.parse(b"Content-Type: message/rfc822\n\n" + inner)


def test_an_attached_letter_counts_once_towards_the_limit_however_often_it_is_read():
    tree = forwarding(limits.MIME_PARTS - 2)
    assert extract(tree).refusal is None
    assert redact(tree, str) == tree.raw


def test_an_attached_letter_shares_the_limit_of_the_letter_around_it():
    assert "parts and attachments" in extract(forwarding(limits.MIME_PARTS - 1)).refusal
