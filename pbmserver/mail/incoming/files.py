"""Which attached files are the writer's own words, and what to say of the rest."""

import gzip
import re
import zlib
from dataclasses import dataclass
from io import BytesIO

from pbmserver.mail import limits
from pbmserver.mail.incoming.lines import is_notation, is_only_moves, mentions_a_move
from pbmserver.mail.incoming.phrases import ORDERS_TITLE
from pbmserver.mail.mime import Part, charsets, richtext

_TEXT_FILE = re.compile(r"[^.]*|.*\.(?:txt|text|md|[ct]sv|html?|orders?|ord|dip|moves)", re.I)
_SHEET_TYPES = ("text/csv", "application/csv", "text/comma-separated-values", "text/tab-separated-values")
_WORKBOOK = re.compile(r"\.(?:xls[xmb]?|f?ods|numbers|parquet|rds|[ct]sv)$", re.I)
_PACKED_SHEET = re.compile(r"\.[ct]sv\.gz$", re.I)
_OTHER_FILE = re.compile(
    r"(?<![a-z])(?:old(?:er)?(?![a-z])|previous|last(?!.?minute)|draft|suggest|propos|result"
    r"|notes?(?![a-z])|readme|log(?![a-z])|press|signature|disclaimer|history|ideas?|chat|from(?![a-z]))",
    re.I,
)
_POINTS_AT_A_FILE = re.compile(
    r"attach|enclos|\b(?:stats?|statistics|standings|csv|tsv|files?)\b|sheet", re.I
)
_MINE = re.compile(
    r"\bmy (?:own |real |new )?(?:orders|moves) (?:are )?(?:attached|in the (?:attach|file))"
    r"|\battached (?:are|is|please find) my (?:own |real |new )?(?:orders|moves)",
    re.I,
)
_SOMEBODY_ELSES = re.compile(
    r"\b(?:sent|gave|forwarded) me\b|\b(?:suggest|propos)(?:e?s|ed|ions?|als?)\b", re.I
)
_UNIT = re.compile(r"\b(?:[AF]|[Aa]rmy|[Ff]leet) [A-Z]")


@dataclass(frozen=True)
class File:
    name: str
    content: bytes
    charset: str = ""
    type: str = ""

    @property
    def is_sheet(self) -> bool:
        return self.name.lower().endswith((".csv", ".tsv")) or self.type in _SHEET_TYPES

    @property
    def is_rich(self) -> bool:
        return self.content.startswith(b"{\\rtf") and len(self.content) <= limits.TEXT_CHARACTERS

    @property
    def may_be_text(self) -> bool:
        if self.is_rich:
            return True
        named = _TEXT_FILE.fullmatch(self.name) and (self.name or self.type == "text/plain")
        return bool(named or self.is_sheet) and is_text(self.content)

    def text(self) -> str:
        return richtext.words(self.content) if self.is_rich else charsets.decode(self.content, self.charset)


@dataclass(frozen=True)
class Unread:
    """An attached file that is not the writer's words. A game may pass it on."""

    name: str
    note: str
    """What the receipt says of it otherwise."""
    source: Part | bytes

    @property
    def content(self) -> bytes:
        return self.source if isinstance(self.source, bytes) else self.source.content


def unpacked(file: File, most: int) -> File:
    """Return the CSV file within a .csv.gz, cut off after `most` bytes. Any other file stays as it is."""
    if not (_PACKED_SHEET.search(file.name) and file.content.startswith(b"\x1f\x8b")):
        return file
    try:
        return File(file.name[: -len(".gz")], gzip.GzipFile(fileobj=BytesIO(file.content)).read(most))
    except (OSError, EOFError, zlib.error):
        return file


def is_text(content: bytes) -> bool:
    if content.startswith((b"%PDF", b"{\\rtf", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return False
    return bool(charsets.wide_charset(content)) or not re.search(rb"[\0-\x08]", content[:2000].rstrip(b"\0"))


def to_read(files: list[File], body: str) -> list[File]:
    """Pick the files named like orders. If the body has no move, add spreadsheets, or a lone text file."""
    lines = body[:20_000].split("\n")[:500] if files else []
    wanted = [file for file in files if not _OTHER_FILE.search(file.name)]
    chosen = [file for file in wanted if ORDERS_TITLE.search(file.name)]
    sheets = [file for file in files if file.is_sheet and file not in chosen]
    if sheets and not any(map(_is_surely_a_move, lines)):
        return chosen + sheets
    if _is_somebody_elses(body):
        return []
    has_moved = any(
        _is_surely_a_move(line) or (mentions_a_move(line) and not _POINTS_AT_A_FILE.search(line))
        for line in lines
    )
    return wanted if not chosen and len(wanted) == 1 and not has_moved else chosen


def claims(body: str, files: list[File]) -> bool:
    """Whether the writer says that the one file under a forward is theirs."""
    return len(files) == 1 and bool(_MINE.search(body))


def _is_somebody_elses(body: str) -> bool:
    """Whether the writer says, as in "Germany sent me the attached", that the file is somebody else's."""
    sentences = re.split(r"[.!?;]\s|\n\n", body[:2000])
    said = any(_SOMEBODY_ELSES.search(one) and _POINTS_AT_A_FILE.search(one) for one in sentences)
    return said and not _MINE.search(body)


def _is_surely_a_move(line: str) -> bool:
    """A covering note says "Thanks to Bob" or "Week 3 -> stats attached", which only look like moves."""
    if _UNIT.search(line[:400]):
        return mentions_a_move(line)
    return is_notation(line) and is_only_moves(line) and not _POINTS_AT_A_FILE.search(line)


def came_with_a_forward(name: str) -> str:
    return f"{_shown(name)} was not read, as it came with a forwarded message."


def not_read(file: File) -> str:
    if _PACKED_SHEET.search(file.name):
        return f"{_shown(file.name)} was not read, as it could not be unpacked. Download it again."
    if _WORKBOOK.search(file.name) and not file.may_be_text:
        return f"{_shown(file.name)} was not read. Save the spreadsheet as CSV, and send that."
    if file.is_sheet:
        return (
            f"{_shown(file.name)} was not read, as the letter gives orders. Send it in a letter of its own."
        )
    fix = "Put orders in the letter itself, or in a plain text file orders.txt."
    return f"{_shown(file.name)} was not read. {fix}"


def _shown(name: str) -> str:
    return f'The attachment "{name[:80]}"' if name else "An attachment"
