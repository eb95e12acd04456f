"""A text as clean lines, with those that a mail program wrapped put together again."""

import html
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from pbmserver.games.diplomacy.board import Board
from pbmserver.games.diplomacy.reading.lexer import Token, lex
from pbmserver.games.diplomacy.reading.syntax import OrderPhrase, scan

LONGEST_LINE = 4_000
LONGEST_TEXT = 20_000
WRAPPED_AT = 55
"""Mail programs break no line that is shorter than this."""

_LONGEST_JOIN = 400
_MOST_JOINS = 30
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufe0e\ufe0f\ufeff]")
_APOSTROPHE = re.compile("[‘’ʼ´]")
_ENTITY = re.compile(r"&(?:gt|lt|amp|nbsp|[nm]dash|rarr|#\d{2,5});")
_SKIPPED = re.compile(r"\s*(?:>|sign\s?on\b|sign\s?off\b)", re.IGNORECASE)
_BULLET = re.compile(r"[-*\s]*(?:\(?[^\W\d_]\)|\(?[ivx]{2,4}[.)]|\[[xX ]?\]|o(?=\s)|[b-eg-zB-E]\.)\s+")
_ANGLED = re.compile(r"<(\w+ [^<>]+)>")
_STRUCK = re.compile(
    r"""(?<!~)~~(?![~>])[^~]{1,2000}~~ | (?<![\w~])~(?=\w)[^~\n]{1,200}~(?![>\w])
    | [<\[](s|del|strike)[>\]] .{1,2000}? [<\[]/\1[>\]] | (?:[^\n][\u0335\u0336]\ ?)+""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_STRIKE_MARK = re.compile(r"~+|[\u0335\u0336]|[<\[]/?(?:s|del|strike)[>\]]", re.IGNORECASE)
_FINISHES_SENTENCE = frozenset({"TRAILING", "ALTERNATIVE", "CONDITION", "QUESTION"})


class TokenLine(NamedTuple):
    text: str
    tokens: list[Token]
    phrases: list[OrderPhrase]
    cost: int = 0
    doubtful_join: "TokenLine | None" = None
    """The second of two joined lines, if they may as well be an unfinished order and then another."""
    finished_below: bool = False
    """Whether its sentence ends on a line of its own, which may speak of the whole list above it."""

    @property
    def opens_with_order(self) -> bool:
        first = self.phrases[0] if self.phrases else None
        bullet = first is not None and all("DASH" in token.kinds for token in self.tokens[: first.at])
        return first is not None and bullet and _is_whole(first)

    @property
    def ends_with_order(self) -> bool:
        last = self.phrases[-1] if self.phrases else None
        return last is not None and last.at + len(last.tokens) == len(self.tokens) and _is_whole(last)


def _is_whole(phrase: OrderPhrase) -> bool:
    form = phrase.forms[0]
    named = form.names("actor", "helped")
    return all(name.place is not None for name in named) and (bool(named) or form.verb in ("waive", "hold"))


def clean(text: str) -> str:
    text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", _APOSTROPHE.sub("'", _INVISIBLE.sub("", text)))


def unstruck(text: str) -> tuple[str, list[str]]:
    """Return a text without what is struck through, and the struck parts."""
    struck: list[str] = []

    def remove(match: re.Match[str]) -> str:
        struck.extend(_STRIKE_MARK.sub("", match[0]).splitlines())
        return " " + "\n" * match[0].count("\n")

    if any(mark in text for mark in ("~", "</", "[/", "\u0335", "\u0336")):
        text = _STRUCK.sub(remove, text)
    return text, struck


def line_of(board: Board, text: str, modes: tuple[str, ...]) -> TokenLine:
    tokens = lex(board, text)
    return TokenLine(text, tokens, *scan(tokens, modes))


def _unlettered(text: str) -> str:
    """Drop a line's bullet, and the letters of a list that runs along it: "(a) ... (b) ..."."""
    bullet = _BULLET.match(text)
    if not bullet:
        angled = _ANGLED.fullmatch(text.strip())
        return angled[1] if angled else text.strip()
    text, mark = text[bullet.end() :], bullet[0].strip()
    for letter in "bcdefgh" if mark in ("a)", "(a)") else "":
        before, found, after = text.partition(f" {mark.replace('a', letter)} ")
        if not found:
            break
        text = f"{before.rstrip(',;')}; {after}"
    return text.strip()


def unwrapped(board: Board, texts: list[str], modes: tuple[str, ...]) -> Iterator[TokenLine]:
    """Yield the lines that the writer meant. A quoted line comes out blank."""
    held, first = TokenLine("", [], []), 0
    for at, text in enumerate(texts):
        line = line_of(board, "" if _SKIPPED.match(text) else _unlettered(text), modes)
        if 0 < at - first <= _MOST_JOINS and (joined := _joined(board, held, line, modes)):
            unfinished = line.opens_with_order and held.tokens[-1].kinds & {"SUPPORT", "CONVOY"}
            wrapped = len(texts[at - 1]) >= WRAPPED_AT or text[0].isspace() > texts[at - 1][0].isspace()
            held = joined._replace(doubtful_join=line if unfinished and not wrapped else None)
            continue
        if at:
            yield held
        held, first = line, at
    yield held


def _joined(board: Board, first: TokenLine, second: TokenLine, modes: tuple[str, ...]) -> TokenLine | None:
    if not first.tokens or not second.tokens or len(first.text) > LONGEST_LINE:
        return None
    whole = f"{first.text} {second.text}"
    if first.phrases and first.text.count("(") > first.text.count(")") and ")" in second.text:
        return line_of(board, whole, modes)
    if first.tokens[-1].word in ".!?;" and not first.text.lower().endswith(" st."):
        return None
    if first.ends_with_order and _finishes_sentence(second):
        short = len(first.text) < WRAPPED_AT and "ALTERNATIVE" not in second.tokens[0].kinds
        return line_of(board, whole, modes)._replace(finished_below=short)
    if not _may_join(first, second):
        return None
    # Only the end of a long line is looked at, or a long paragraph would be read over and over.
    tail = first if len(first.text) < _LONGEST_JOIN else line_of(board, first.text[-_LONGEST_JOIN:], modes)
    trial = line_of(board, f"{tail.text} {second.text}", modes)
    seam = len(tail.text)
    spanning = [each for each in trial.phrases if each.tokens[0].start < seam < each.tokens[-1].end]
    if not spanning or trial.cost > tail.cost + second.cost:
        return None
    start, end = spanning[0].tokens[0].start, spanning[0].tokens[-1].end - seam - 1
    cuts = _cuts_order(tail, start) or _cuts_order(second, end)
    if cuts and (len(first.text) < WRAPPED_AT or not all(token.kinds for token in trial.tokens)):
        return None  # A garbled line must not take words from the order above or below it.
    placed = any(token.provinces for token in spanning[0].tokens if token.start < seam)
    if second.opens_with_order and len(first.text) < WRAPPED_AT and not placed:
        return None
    return trial if tail is first else line_of(board, whole, modes)


def _cuts_order(line: TokenLine, at: int) -> bool:
    return any(each.tokens[0].start < at < each.tokens[-1].end for each in line.phrases)


def _may_join(first: TokenLine, second: TokenLine) -> bool:
    last, following = first.tokens[-1], second.tokens[0]
    wrapped = len(first.text) >= WRAPPED_AT
    if first.ends_with_order and second.opens_with_order and not (last.power and len(last.word) > 4):
        return wrapped and (following.word != "-" or len(second.phrases[0].forms[0].names("actor")) > 1)
    if wrapped:
        return True
    heading = second.tokens[-1].word == ":" and not any(token.provinces for token in second.tokens)
    if heading or (first.ends_with_order and last.word == "via"):
        return False
    # Short lines are a list of places, or a heading and what it heads.
    listed = len(first.tokens) == 1 and "PLACE" in last.kinds and "PLACE" in following.kinds
    return not listed and any(token.kinds & {"PLACE", "UNIT_WORD", "COAST"} for token in first.tokens)


def _finishes_sentence(line: TokenLine) -> bool:
    token = line.tokens[0]
    if not token.kinds & _FINISHES_SENTENCE or token.text[0].isupper():
        return False
    return not (line.phrases and token.kinds & {"CONDITION", "RESUME"})
