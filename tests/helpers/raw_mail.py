"""Parse and read a letter's bytes in one call."""

from pbmserver.mail import mime
from pbmserver.mail.incoming.extract import extract
from pbmserver.mail.incoming.redact import redact


def extracted(raw, envelope_from=None):
    return extract(mime.parse(raw), envelope_from)


def redacted(raw, blank):
    return redact(mime.parse(raw), blank)


def with_header(line):
    return extracted((line if isinstance(line, bytes) else line.encode()) + b"\r\n\r\nA Par - Bur\r\n")
