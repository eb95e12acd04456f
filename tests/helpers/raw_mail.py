"""Parse and read a letter's bytes in one call."""

from pbmserver.mail import mime
from pbmserver.mail.incoming.extract import extract
from pbmserver.mail.incoming.redact import redact


def extracted(raw, envelope_from=None):
    return extract(mime.parse(raw), envelope_from)


def redacted(raw, blank):
    return redact(mime.parse(raw), blank)
