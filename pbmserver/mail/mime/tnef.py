"""The text and files inside Outlook's winmail.dat (TNEF)."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

from pbmserver.mail import limits
from pbmserver.mail.mime import charsets, richtext
from pbmserver.mail.mime.parts import Part

# MS-OXTNEF 2.1.3
_TNEF = b"\x78\x9f\x3e\x22"
_BODY, _PROPERTIES = 0x800C, 0x9003
_NEW_FILE, _FILE_NAME, _FILE_DATA, _FILE_PROPERTIES = 0x9002, 0x8010, 0x800F, 0x9005
# A MAPI property with one value: type, id, count and length.
_LONG_NAME = re.compile(rb"[\x1e\x1f]\x00\x07\x37\x01\0\0\0(....)", re.S)
_PLAIN_BODY = re.compile(rb"[\x1e\x1f]\x00\x00\x10\x01\0\0\0(....)", re.S)
_RICH_BODY = re.compile(rb"\x02\x01\x09\x10\x01\0\0\0(....)", re.S)
_HTML_BODY = re.compile(rb"(?:\x02\x01|[\x1e\x1f]\x00)\x13\x10\x01\0\0\0(....)", re.S)


@dataclass
class Winmail:
    text: str = ""
    html: str = ""
    files: list[tuple[str, bytes]] = field(default_factory=list)
    cost: int = 0  # of its rich text


def is_winmail(part: Part) -> bool:
    return part.type.endswith("ms-tnef") or part.filename.lower() in ("winmail.dat", "win.dat")


def winmail(data: bytes) -> Winmail:
    """Read as much of a TNEF stream as possible, even if it is damaged."""
    found = Winmail()
    files: list[dict[int, bytes]] = [{}]
    rich = b""
    for kind, value in _attributes(data):
        if kind == _BODY:
            found.text = _string(value)
        elif kind == _PROPERTIES:
            found.text = found.text or _property(_PLAIN_BODY, value)
            found.html = _property(_HTML_BODY, value)
            rich = _value(_RICH_BODY, value)
        elif kind == _NEW_FILE:
            files.append({})
        else:
            files[-1][kind] = value
    if not (found.html or found.text.strip()):
        rtf = richtext.unpack(rich)
        found.text, found.cost = richtext.words(rtf), richtext.cost(rtf or rich)
    for file in files:
        if _FILE_DATA in file:
            name = _property(_LONG_NAME, file.get(_FILE_PROPERTIES, b"")) or _string(
                file.get(_FILE_NAME, b"")
            )
            found.files.append((" ".join(charsets.tidy(name[:255]).split()), file[_FILE_DATA]))
    return found


def _attributes(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 6 if data.startswith(_TNEF) else len(data)
    for _ in range(limits.MIME_PARTS * 8):
        if at + 9 > len(data):
            return
        kind, size = struct.unpack_from("<xHxxI", data, at)
        if at + 9 + size > len(data):
            return  # Drop a truncated attribute: part of an order could read as a different order.
        yield kind, data[at + 9 : at + 9 + size]
        at += 9 + size + 2


def _property(pattern: re.Pattern[bytes], data: bytes) -> str:
    return _string(_value(pattern, data))


def _value(pattern: re.Pattern[bytes], data: bytes) -> bytes:
    match = pattern.search(data)
    return data[match.end() : match.end() + int.from_bytes(match[1], "little")] if match else b""


def _string(data: bytes) -> str:
    return charsets.decode(data).rstrip("\0")
