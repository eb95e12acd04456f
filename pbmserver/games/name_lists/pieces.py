"""Cuts one line of a list into names, headings, numbers and other words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from pbmserver.reading.names import NameIndex, key

_TOKEN = re.compile(
    r"(?P<number>(?<![\w.])\d{0,6}\.\d{1,6}(?![\w.])|(?<!\w)(?i:t-?)?\d{1,9}(?i:st|nd|rd|th|t)?(?!\w))"
    r"|(?P<word>[^\W_](?:[^\W_]|[\u0300-\u036f]|['’‘`´ʼ])*|&)"
    r"|(?P<mark>[,;:|/>=()\[\]\t!?–—→•·<]|(?<![^\W\d])-|-(?!\w)|(?:(?<=\w{3})|(?<=[\d)])|(?<=['’]s))\.)"
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_LINKS = frozenset({"and", "then", "followed", "finally", "lastly", "next"})
_FILLERS = frozenset({"the", "by", "in", "for", "is", "place", "please", "no", "entry", "number", "winner"})
_TIES = frozenset({"tie", "tied", "ties", "equal", "joint", "level"})
_LONGEST_RUN = 60


@dataclass(frozen=True)
class ListPiece:
    kind: Literal["name", "heading", "number", "word", "mark", "tie"]
    said: str
    start: int
    end: int
    names: tuple[str, ...] = ()
    sure: bool = True
    """Whether the name was written in full, with nothing added."""

    @property
    def value(self) -> Fraction:
        word = self.said.lower()
        return Fraction(_ORDINALS.index(word) + 1 if word in _ORDINALS else re.sub(r"[^\d.]", "", word))


def cut(line: str, index: NameIndex, headings: NameIndex) -> list[ListPiece]:
    """Split a line. Each run of unrecognised words becomes one piece of the kind "word"."""
    pieces: list[ListPiece] = []
    run: list[ListPiece] = []
    for piece in _without_asides(_in_full(line, index, headings)):
        if piece.kind in ("name", "word"):
            run.append(piece)
        else:
            pieces += [*_read_run(line, run, index, headings, piece.said == ":"), piece]
            run = []
    return pieces + _read_run(line, run, index, headings, not pieces)


def _in_full(line: str, index: NameIndex, headings: NameIndex) -> Iterator[ListPiece]:
    """Find whole names first, as they may hold commas, numbers and "and"."""
    tokens = list(_TOKEN.finditer(line))
    keys = [key(token[0]) for token in tokens]
    at, reach = 0, 2 * max(index.longest, headings.longest)
    while at < len(tokens):
        first = tokens[at]
        found, after, joined, marks = _plain(first), at + 1, "", list[str]()
        for last in range(at, min(at + reach, len(tokens)) if keys[at] else at):
            if not keys[last]:
                marks.append(tokens[last][0])
                continue
            joined += keys[last]
            names, heads = index.exactly(joined, marks), headings.exactly(joined, marks)
            if names or heads:
                span = first.start(), tokens[last].end()
                found = ListPiece("name" if names else "heading", line[slice(*span)], *span, names or heads)
                after = last + 1
        yield found
        at = after


def _plain(token: re.Match[str]) -> ListPiece:
    word = token[0].lower()
    if token["number"] or word in _ORDINALS:
        return ListPiece("number", token[0], *token.span())
    if token["mark"] or word in _LINKS or word == "&":
        return ListPiece("mark", "and" if word == "&" else word, *token.span())
    return ListPiece("tie" if word in _TIES else "word", token[0], *token.span())


def _without_asides(pieces: Iterator[ListPiece]) -> Iterator[ListPiece]:
    """Of what stands in brackets, keep only figures and the word of a tie."""
    aside: list[ListPiece] = []
    for piece in pieces:
        if not aside and piece.said not in ("(", "["):
            yield piece
        elif piece.said not in (")", "]"):
            aside.append(piece)
        else:
            wordy = any(inner.kind in ("word", "name") for inner in aside)
            kept = ("tie", "heading") if wordy else ("tie", "heading", "number")
            yield from (inner for inner in aside if inner.kind in kept)
            yield replace(piece, said="]")
            aside = []
    yield from aside


def _read_run(
    line: str, run: list[ListPiece], index: NameIndex, headings: NameIndex, may_head: bool
) -> list[ListPiece]:
    """Read the words between two marks: as one name, as several, or as nothing."""
    while run and _is_filler(run[-1]):
        run = run[:-1]
    while run and _is_filler(run[0]):
        run = run[1:]
    if all(piece.kind == "name" for piece in run):
        return _merged(run)
    whole = _span(line, run)
    if len(run) <= max(index.longest, headings.longest):
        names, heads = index.find(whole.said), headings.find(whole.said) if may_head else ()
        if len(heads) == 1 and (not names or line[whole.end :].lstrip()[:1] == ":"):
            return [replace(whole, kind="heading", names=heads)]
        if names:
            return [replace(whole, kind="name", names=names, sure=False)]
    several = _one_by_one(line, run, index) if len(run) <= _LONGEST_RUN else []
    return several or [replace(whole, names=tuple(name for piece in run for name in _telling(piece)))]


def _one_by_one(line: str, run: list[ListPiece], index: NameIndex) -> list[ListPiece]:
    """Read names with only spaces between them. Skip an unknown town before a team's name."""
    found: list[ListPiece] = []
    at, town = 0, 0
    while at < len(run):
        piece, size = run[at], 1
        for size in range(min(index.longest, len(run) - at), 0, -1) if piece.kind == "word" else ():
            span = _span(line, run[at : at + size])
            if names := index.find(span.said):
                piece = replace(span, kind="name", names=names, sure=False)
                break
        if piece.kind == "name":
            if town and not piece.sure:
                return []
            found.append(replace(piece, sure=False) if town else piece)
            town = 0
        elif not _is_filler(piece):
            town += 1
            if town > 2 or not (piece.said[0].isupper() or line.islower()):
                return []
        at += size
    # "Bob Smith" is not Bob Jones and Joe Smith.
    guessed = len(found) == 2 and not any(piece.sure for piece in found) and len(_merged(found)) == 2
    return [] if town or guessed else _merged(found)


def _merged(names: list[ListPiece]) -> list[ListPiece]:
    """Take "Chicago Cubs" for one team, when the config has "Chicago" as a nickname."""
    kept: list[ListPiece] = []
    for piece in names:
        both = tuple(name for name in piece.names if kept and name in kept[-1].names)
        if both and piece.said != kept[-1].said:
            kept[-1] = replace(kept[-1], said=f"{kept[-1].said} {piece.said}", end=piece.end, names=both)
        else:
            kept.append(piece)
    return kept


def _telling(piece: ListPiece) -> tuple[str, ...]:
    """In a sentence, "as" is not the A's."""
    return () if len(piece.said) < 3 and piece.said.islower() else piece.names


def _span(line: str, run: list[ListPiece]) -> ListPiece:
    return ListPiece("word", line[run[0].start : run[-1].end], run[0].start, run[-1].end)


def _is_filler(piece: ListPiece) -> bool:
    return piece.kind == "word" and piece.said.lower() in _FILLERS
