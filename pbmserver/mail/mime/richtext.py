"""The words in RTF, which TextEdit saves and Outlook packs into winmail.dat."""

import re
import struct
from dataclasses import dataclass, replace
from functools import lru_cache

from pbmserver.mail import limits
from pbmserver.mail.mime import charsets

# MS-OXRTFCP 2.1.2.1: what the window holds before the first byte is read.
_WINDOW = (
    rb"{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript \fdecor "
    rb"MS Sans SerifSymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0"
    b"\r\n"
    rb"\par \pard\plain\f0\fs20\b\i\u\tab\tx"
)
_TOKEN = re.compile(
    r"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,9})? ?|(?P<bytes>(?:\\'[0-9a-fA-F]{2})++)"
    r"|\\(?P<sign>.)|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]++)",
    re.S,
)
_MOST_TOKENS = 100_000
_MOST_PACKED = 200_000
_NOT_TEXT = re.compile(r"\*|\w+tbl|stylesheet|info|pict|object|(?:header|footer)[lrf]?|pntext|listtext")
_UNSEEN = ("strike", "striked", "v", "deleted")
_CHARACTERS = {
    **dict.fromkeys(("par", "line", "row", "page", "\n", "\r"), "\n"),
    **dict.fromkeys(("tab", "cell", "~", "emspace", "enspace"), " "),
    "endash": "–",
    "emdash": "—",
    "_": "-",
    "bullet": "•",
    "\\": "\\",
    "{": "{",
    "}": "}",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
}


@dataclass(frozen=True, slots=True)
class _Group:
    is_text: bool = True
    unseen: bool = False
    fallback_length: int = 1  # the characters after a \u that are there for older readers


def unpack(data: bytes) -> bytes:
    """Decompress Outlook's RTF (LZFu).

    Return nothing if it is truncated or too long, as part of an order could read as a different order.
    """
    # The compressed-rtf package has no limit on its output, and needs seconds for one hostile megabyte.
    if data[8:12] != b"LZFu":
        return data[16:] if data[8:12] == b"MELA" else b""
    out, at = bytearray(4096) + _WINDOW, 16
    while at < min(len(data), _MOST_PACKED) and len(out) < limits.BODY_BYTES:
        flags, at = data[at], at + 1
        for bit in range(8):
            if not flags >> bit & 1:
                out += data[at : at + 1]
                at += 1
            elif at + 2 <= len(data):
                place, length = divmod(struct.unpack_from(">H", data, at)[0], 16)
                at += 2
                if not (back := (len(out) - place) % 4096):
                    return bytes(out[4096 + len(_WINDOW) :])
                start = len(out) - back
                out += (out[start : start + length + 2] * (17 // back + 1))[: length + 2]
    return b""


def cost(rtf: bytes) -> int:
    """What reading this counts for against a letter's limit on text, as RTF is far slower to read."""
    return min(10 * len(rtf), limits.BODY_BYTES * 2 // 3)


@lru_cache(maxsize=1)  # A letter is read, and then redacted.
def words(rtf: bytes) -> str:
    """Return the visible text, without what is struck out; nothing if it is too long."""
    groups, pieces, charset, skip = [_Group()], [], "cp1252", 0
    for count, token in enumerate(_TOKEN.finditer(rtf.decode("cp1252", "replace"))):
        if count > _MOST_TOKENS:
            return ""
        word, number, text = token["word"] or token["sign"], int(token["number"] or 1), token["text"] or ""
        if token["brace"] == "{":
            groups.append(groups[-1])
        elif token["brace"]:
            groups[-1:] = [] if len(groups) > 1 else groups
        elif token["bytes"]:
            data = bytes.fromhex(token["bytes"].replace("\\'", ""))
            text, skip = charsets.decode(data[skip:], charset), max(skip - len(data), 0)
        elif word == "u":
            text, skip = chr(number % 65536), groups[-1].fallback_length
        elif word == "ansicpg":
            charset = f"cp{number}"
        elif word:
            groups[-1], text = _changed(groups[-1], word, number), _CHARACTERS.get(word, "")
        else:
            text, skip = text[skip:], 0
        if groups[-1].is_text and (text == "\n" or not groups[-1].unseen):
            pieces.append(text)
    return "".join(pieces)


def _changed(group: _Group, word: str, number: int) -> _Group:
    if word in _UNSEEN or word == "plain":
        return replace(group, unseen=word != "plain" and number != 0)
    if word == "uc":
        return replace(group, fallback_length=max(number, 0))
    return replace(group, is_text=False) if _NOT_TEXT.fullmatch(word) else group
