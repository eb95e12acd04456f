"""A letter's MIME parts, as offsets into its bytes.

The standard parser copies every line, recurses without limit and forgets where a part lay. Here a
large attachment costs one search for its end, and a part can be kept or replaced byte for byte.
"""

import binascii
import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from pbmserver.mail import limits
from pbmserver.mail.mime import charsets, headers

FIELD = re.compile(rb"([!-9;-~]{1,200})[ \t]*:([^\n]*+(?:\n[ \t][^\n]*+)*+)\n?")
_LEAD_IN = re.compile(rb"(?:\xef\xbb\xbf)?(?:[\r\n]*+(?:>?From [^:\n][^\n]*+\n)?(?=[!-9;-~]{1,200} ?:))?")
_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+")
_PLAIN_LINE = re.compile(rb"^(?:--|__|[^\s!]++ \S)", re.M)
_UUENCODED = re.compile(rb"^[!-M][ -`]{1,62}(?=\r?$)", re.M)
_PADDING = re.compile(rb"(?<![ \t])[ \t]++(?=\r?\n)")

_LEAST_FIELD_BYTES = 50  # What a header counts for at least, as many short ones are slow to read.

_FIX = "Send your text in a new, plain message."
_LONG_HEADERS = f"The letter's headers pass the limit of {limits.HEADER_BYTES // 1024} KB. {_FIX}"
_LONG_FIELD = f"One of the letter's headers passes the limit of {limits.FIELD_BYTES // 1024} KB. {_FIX}"
_TOO_DEEP = f"The letter's parts are nested past the limit of {limits.MIME_DEPTH} levels. {_FIX}"
_TOO_HEAVY = f"The letter has large attachments inside several others. {_FIX}"
_TOO_MANY = f"The letter passes the limit of {limits.MIME_PARTS} parts and attachments. {_FIX}"


@dataclass
class Part:
    """The headers are raw[start:head_end], and the body is raw[body_start:end]."""

    raw: bytes = field(repr=False)
    start: int
    head_end: int
    body_start: int
    end: int
    fields: dict[str, list[bytes]]
    default_type: str = "text/plain"
    children: list["Part"] = field(default_factory=list)
    refusal: str | None = None
    depth: int = 0
    is_mended: bool = True
    """Whether faults in its transfer encoding are put right. That is slow, so large parts go without."""

    def all(self, name: str) -> list[str]:
        return list(map(unfold, self.fields[name])) if name in self.fields else []

    def get(self, name: str) -> str:
        """The last header of this name, or "". If there are several, the last is the one that DKIM signs."""
        return unfold(self.fields[name][-1]) if name in self.fields else ""

    @cached_property
    def type(self) -> str:
        match = _TYPE.match(self.get("content-type"))
        return match[0].lower() if match else self.default_type

    @cached_property
    def parameters(self) -> dict[str, str]:
        return headers.parameters(self.get("content-type"))

    @cached_property
    def filename(self) -> str:
        disposition = headers.parameters(self.get("content-disposition"))
        named = disposition.get("filename") or self.parameters.get("name")
        return headers.words(named) if named else ""

    @property
    def is_attached_letter(self) -> bool:
        return self.type in ("message/rfc822", "message/global") or self.filename.lower().endswith(".eml")

    @property
    def encoding(self) -> str:
        return self.get("content-transfer-encoding").lower().strip("\"'; ")

    @cached_property
    def content(self) -> bytes:
        body = self.raw[self.body_start : self.end]
        if self.encoding.startswith("base64"):
            if not self.is_mended:
                return headers.from_base64(body, paddings=10)
            # Gateways add plain footers, and some decode a part but leave its label.
            plain = _PLAIN_LINE.search(body) if b" " in body or b"-" in body else None
            return (
                (headers.from_base64(body[: plain.start()]) or body) if plain else headers.from_base64(body)
            )
        if "uue" in self.encoding and self.is_mended:
            return b"".join(map(_from_uuencode, _UUENCODED.findall(body))) or body
        if self.encoding.startswith("quoted-printable"):
            return binascii.a2b_qp(
                _PADDING.sub(b"", body) if self.is_mended else body
            )  # RFC 2045 6.7, rule 3
        return body

    def text(self) -> str:
        return charsets.decode(self.content, self.parameters.get("charset", ""))

    def walk(self) -> Iterator["Part"]:
        yield self
        for child in self.children:
            yield from child.walk()


def _from_uuencode(line: bytes) -> bytes:
    try:
        return binascii.a2b_uu(line)
    except binascii.Error:
        return b""


def unfold(value: bytes) -> str:
    return charsets.decode(value.translate(None, b"\r\n\0")).strip()


def head(raw: bytes) -> Part:
    """Parse only a letter's headers."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raw = raw.decode("utf-16", "replace").encode()
    if b"\n" not in raw:
        raw = raw.replace(b"\r", b"\n")
    lead_in = _LEAD_IN.match(raw)  # A pipe or a saved file may put things before the first header.
    return _head(raw, lead_in.end() if lead_in else 0, len(raw))


class Splitter:
    """Splits a letter into parts. The letters inside it count towards the same limits."""

    def __init__(self) -> None:
        self.parts = self._header_bytes = self._searched_bytes = self._mended_bytes = 0

    def split(self, part: Part, depth: int) -> Part:
        self.parts += 1
        part.depth = depth
        size, is_multipart = part.end - part.body_start, part.type.startswith("multipart/")
        self._header_bytes += max(
            part.head_end - part.start, _LEAST_FIELD_BYTES * sum(map(len, part.fields.values()))
        )
        if is_multipart or part.type.startswith("message/") or not part.start:
            self._searched_bytes += size
        if not is_multipart and part.encoding.startswith(("base64", "quoted", "x-uue", "uue")):
            part.is_mended = self._mended_bytes + size <= limits.MB
            self._mended_bytes += size if part.is_mended else 0
        if depth > limits.MIME_DEPTH:
            part.refusal = _TOO_DEEP
        elif self.parts > limits.MIME_PARTS:
            part.refusal = _TOO_MANY
        elif self._header_bytes > limits.HEADER_BYTES:
            part.refusal = _LONG_HEADERS
        elif self._searched_bytes > 5 * limits.MESSAGE_BYTES:
            part.refusal = _TOO_HEAVY
        if part.refusal or not is_multipart:
            return part
        for start, end in _spans(part):
            child = _head(part.raw, start, end)
            if child.head_end == child.body_start < end and "content-type" not in child.fields:
                # With no blank line and no Content-Type, what looked like headers is text.
                child = Part(part.raw, start, start, start, end, {}, refusal=child.refusal)
            if part.type == "multipart/digest":
                child.default_type = "message/rfc822"
            part.children.append(self.split(child, depth + 1))
            if self.parts > limits.MIME_PARTS or self._header_bytes > limits.HEADER_BYTES:
                refusal = _TOO_MANY if self.parts > limits.MIME_PARTS else _LONG_HEADERS
                child.end, child.children, child.refusal = part.end, [], refusal
                break
        return part


def _head(raw: bytes, start: int, end: int) -> Part:
    fields: dict[str, list[bytes]] = {}
    at, stop, refusal = start, min(end, start + limits.HEADER_BYTES + 300), None
    count = 0
    while match := FIELD.match(raw, at, stop):
        count += 1
        if max(match.end() - start, count * _LEAST_FIELD_BYTES) > limits.HEADER_BYTES:
            refusal = _LONG_HEADERS
            break
        if match.end() - at > limits.FIELD_BYTES:
            refusal = _LONG_FIELD
        else:
            fields.setdefault(match[1].decode().lower(), []).append(match[2])
        at = match.end()
    gap = 2 if raw.startswith(b"\r\n", at, end) else 1 if raw.startswith(b"\n", at, end) else 0
    return Part(raw, start, at, at + gap, end, fields, refusal=refusal)


def _spans(part: Part) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each child part. The last may lack its closing boundary."""
    boundary = part.parameters.get("boundary", "").strip().encode("utf-8", "replace")
    if not 0 < len(boundary) < 1000:
        return
    raw, mark = part.raw, b"\n--" + boundary
    start, at = None, part.body_start - 1
    for _ in range(4 * limits.MIME_PARTS):  # Lines that only start like the boundary count too.
        if (found := raw.find(mark, at, part.end)) < 0:
            break
        at = raw.find(b"\n", found + 1, part.end)
        at = part.end if at < 0 else at
        rest = raw[found + len(mark) : at].strip()
        if rest not in (b"", b"--"):
            continue
        if start is not None:
            yield start, max(start, found - (raw[found - 1] == ord("\r")))
        if rest:
            return
        start = min(at + 1, part.end)
    if start is not None:
        yield start, part.end
