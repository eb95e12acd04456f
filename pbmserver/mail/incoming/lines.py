"""The lines of a letter, each marked with whose words it holds."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import Enum

_ARROW = r"(?:-+>|=+>|[→⇒➔➜➝⟶])"
# Terse notation as in any board game: a one-letter piece and a place, or an arrow.
_NOTATION = re.compile(
    rf"^\W{{0,4}}(?:\d{{1,2}}[.)] ?)?(?:(?:[B-HJ-Z]|(?i:army|fleet|build|disband|remove))[ (]+\w{{3}}"
    rf"|[Aaf][ (]+\w{{3,14}}\)? ?(?:[-–—>]|[SCHsch]\b|(?:to|holds?|supports?|moves?)\b)"
    rf"|\w{{3}} ?[-–—>] ?\w{{3}}\W*$)|\w ?(?<![-=]){_ARROW}"
)
_PLACE = r"[A-Z][A-Za-z]{2,15}\b(?<!day)(?! \d)"
_PROSE = re.compile(rf"\b{_PLACE} (?:holds|supports|convoys|(?:moves |goes )?to (?:the )?{_PLACE})")
_NAMED = r"(?!\w+day\b)[A-Za-z][A-Za-z./]{2,15}+(?:[ -][A-Z(][A-Za-z)]{1,15}+){0,2}"
_PIECE = r"(?:(?i:[af]|army|fleet)[ (]+)?"
_VERB = r"(?: ?(?:[-–—=]{0,3}>|[-–—→]) ?| (?i:(?:moves? )?to|s|c|supports?|convoys?) )"
_BARE_MOVE = re.compile(
    rf"\W{{0,4}}(?:\d\d?[.)] ?)?{_PIECE}{_NAMED}\)?"
    rf"(?:(?:{_VERB}{_PIECE}{_NAMED}){{1,2}}| (?i:h|holds?|stands?))\W*"
)
_CLAUSE_END = re.compile(r"[:;,.] ")
_BETWEEN_MOVES = re.compile(r"[;,] ?| and ")
_SEVERAL_WORDS = re.compile(r"\s|^\w{3}\W+\w{3}$")
_QUOTE_MARK = re.compile(r"[ \t]{0,8}[>＞]")
_ARMOUR = re.compile(r"-----(BEGIN|END) PGP ([A-Z ]+)-----\s*$")


class Voice(Enum):
    OWN = "own"
    QUOTED = "quoted"
    SIGNATURE = "signature"


@dataclass(slots=True)
class BodyLine:
    text: str
    voice: Voice = Voice.OWN


class Budget:
    """Caps how many lines of one letter each costly check looks at, so that no letter is slow to read.

    A line that is passed over stays the writer's own, and the order reader reports it.
    """

    LINES = 500

    def __init__(self) -> None:
        self._spent: Counter[str] = Counter()

    def spend(self, check: str, characters: int = 0) -> bool:
        if self._spent[check] >= self.LINES:
            return False
        self._spent[check] += 1 + characters // 200
        return True


def is_notation(text: str) -> bool:
    """Whether a line looks like a move in some game, rather than prose or an address."""
    return bool(_NOTATION.search(text[:200].strip()))


def mentions_a_move(text: str) -> bool:
    """Whether a line holds something like a move, in notation or in prose."""
    return any(map(is_notation, _CLAUSE_END.split(text[:400], maxsplit=12))) or bool(
        _PROSE.search(text[:400])
    )


def is_only_moves(text: str) -> bool:
    """Whether a line could be moves and nothing else, but for a remark in brackets."""
    clauses = _BETWEEN_MOVES.split(text[:400].strip().partition(" (")[0].rstrip(",;"))
    return all(_BARE_MOVE.fullmatch(clause) and _SEVERAL_WORDS.search(clause) for clause in clauses)


def is_marked(text: str) -> bool:
    return text[:1] == ">" or bool(_QUOTE_MARK.match(text))


def unquoted(lines: list[BodyLine], at: int) -> str:
    """A line's text, unless it is quoted or there is no such line."""
    return lines[at].text.strip() if 0 <= at < len(lines) and lines[at].voice is not Voice.QUOTED else ""


def is_quoted(lines: list[BodyLine], at: int) -> bool:
    return 0 <= at < len(lines) and lines[at].voice is Voice.QUOTED


def next_text(lines: list[BodyLine], at: int) -> int:
    while at < len(lines) and not lines[at].text.strip():
        at += 1
    return at


def text_in(lines: list[BodyLine], voice: Voice) -> str:
    """Join the lines that have this voice, with one blank line wherever others were left out."""
    kept: list[str] = []
    for line in lines:
        text = line.text.rstrip() if line.voice is voice else ""
        if text or (kept and kept[-1]):
            kept.append(text)
    return "\n".join(kept).rstrip()


def unflow(text: str, delete_space: bool) -> str:
    """Join the soft line breaks of format=flowed (RFC 3676)."""
    paragraphs: list[list[str]] = []
    open_depth = None
    for line in text.split("\n"):
        words = line.lstrip(">")
        depth = len(line) - len(words)
        words = words.removeprefix(" ")
        if depth != open_depth or words == "-- " or _is_new_move(paragraphs[-1][-1], words):
            paragraphs.append([">" * depth + " " if depth else ""])
        soft = words.endswith(" ") and words != "-- " and not words.isspace()
        paragraphs[-1].append(words[:-1] if soft and delete_space else words)
        open_depth = depth if soft else None
    return "\n".join("".join(pieces) for pieces in paragraphs)


def _is_new_move(before: str, after: str) -> bool:
    """Some programs leave the writer's stray space at the end of a short, finished line."""
    return len(before) < 30 and bool(re.search(r"[->–→] ?\w{3,} +$", before)) and is_notation(after)


def unarmour(lines: list[BodyLine]) -> list[BodyLine]:
    """Take off inline PGP (RFC 4880 section 7), without checking it."""
    kept: list[BodyLine] = []
    inside = ""
    for line in lines:
        if line.text.startswith("-----") and (armour := _ARMOUR.match(line.text)):
            inside = armour[2] if armour[1] == "BEGIN" else ""
        elif inside == "SIGNED MESSAGE" and line.text.startswith(("Hash:", "Charset:", "NotDashEscaped:")):
            continue
        elif inside in ("SIGNED MESSAGE", "text"):
            inside = "text"
            text = line.text.removeprefix("- ")
            kept.append(BodyLine("-- " if line.text.rstrip() == "- --" else text, line.voice))
        elif not inside:
            kept.append(line)
    return kept
