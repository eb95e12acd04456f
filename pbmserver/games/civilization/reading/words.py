"""Cuts a line into words, and finds what each could be on this map."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from lark import Lark
from rapidfuzz.distance import OSA

from pbmserver.games.civilization import decrees as d
from pbmserver.games.civilization.terms import DISASTERS
from pbmserver.games.diplomacy.board import Board
from pbmserver.games.diplomacy.reading.names import gazetteer
from pbmserver.reading.text import fold
from pbmserver.resources import GRAMMAR

FILLERS = frozenset({"the", "my", "our", "of", "new"})
_LONGEST_NAME = 5
_PIECE = re.compile(
    r"""(?ix) (?P<coast> [/(]\ ?(?:[nsew]\.?c\.?|(?:north|south|east|west)(?:\ coast)?)\b\)?
                       | \b(?:[nsew]c|(?:north|south|east|west)\ coast)\b)
    | (?P<money> \$\ ?[0-9]+(?:[.,][0-9]+)* | [0-9]+(?:[.,][0-9]+)*\$)
    | (?P<number> [0-9]+(?:[.,][0-9]+)*)
    | (?P<dash> [-=‐‑‒–—−]+>? | [>→⇒➔➜])
    | [^\W\d_]+(?:['’][^\W\d_]+)? | \S"""
)
_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: n for n, word in enumerate(f"{_ONES} sixteen seventeen eighteen nineteen".split())}
_NUMBERS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)} | {"both": 2}
_SLIPS = {"workers": 1, "worker": 1, "pension": 1, "convert": 1, "sacrifice": 1, "bureaucrats": 2}
_TOPICS = {
    "pension": (d.PENSION,),
    "conversion": (d.CONVERT,),
    "removal": (d.REMOVE,),
    "build": (d.BUILD,),
    "aid": (d.GIVE, d.ACCEPT),
    "gift": (d.GIVE, d.ACCEPT),
    "sale": (d.SELL,),
    "purchase": (d.BUY,),
    "deal": (d.GIVE, d.ACCEPT, d.SELL, d.BUY),
    "sacrifice": (d.SACRIFICE,),
    "migration": (d.MIGRATE,),
    "fallout": (d.FALLOUT,),
}
"""Each may take an s."""
_SHORT_CARDS = {
    "liberation": "Liberation Movement",
    "fanaticism": "Religious Fanaticism",
    "meltdown": "Nuclear Meltdown",
    "terrorists": "Terrorism",
}


@cache
def grammar() -> tuple[Lark, Mapping[str, str]]:
    """Return the parser, and the terminal of each keyword."""
    parser = Lark((GRAMMAR / "civilization.lark").read_text("utf-8"), parser="lalr")
    return parser, {terminal.pattern.value: terminal.name for terminal in parser.terminals}


@dataclass(frozen=True)
class DecreeWord:
    """One word, or several that make a name."""

    start: int
    end: int
    text: str
    key: str
    """In lower case, with a typo in a keyword corrected."""
    senses: Mapping[str, Any]
    """The terminals that it could be, likeliest first, each with its value."""

    def can_be(self, *terminals: str) -> bool:
        return any(terminal in self.senses for terminal in terminals)


class Lexer:
    def __init__(self, board: Board, institutions: Sequence[str]) -> None:
        self._names, self._codes = gazetteer(board), board.provinces
        self._keywords = grammar()[1]
        cards = {_parts(name): name for name in DISASTERS} | {(k,): v for k, v in _SHORT_CARDS.items()}
        firsts = [_parts(name)[:1] for name in institutions]
        known = {
            short: name for short, name in zip(firsts, institutions, strict=True) if firsts.count(short) == 1
        }
        known |= {_parts(name): name for name in institutions}
        self._titles = {"NATION": self._names.powers, "DISASTER": cards, "INSTITUTION": known}

    def words(self, line: str) -> list[DecreeWord]:
        pieces = list(_PIECE.finditer(line))
        words: list[DecreeWord] = []
        at = 0
        while at < len(pieces):
            size, key, senses = next(self._runs(pieces, at), None) or (1, *self._single(pieces[at]))
            start, end = pieces[at].start(), pieces[at + size - 1].end()
            if key in ("dollar", "dollars", "bucks") and words and words[-1].can_be("NUMBER"):
                number = words.pop()
                start, senses = number.start, {"MONEY": number.senses["NUMBER"]}
            words.append(DecreeWord(start, end, line[start:end], key, senses))
            at += size
        return words

    def _runs(self, pieces: Sequence[re.Match[str]], at: int) -> Iterator[tuple[int, str, dict[str, Any]]]:
        """Yield the names and numbers of several words that start here, longest first."""
        texts = [_key(piece) for piece in pieces[at : at + 2 * _LONGEST_NAME - 1]]
        for size in range(len(texts), 1, -1) if texts[0].isalpha() else ():
            run = texts[:size]
            parts = tuple(text for text in run if text.isalpha())
            stops = all(len(before) <= 3 for before, text in pairwise(run) if text == ".")
            if not (run[-1].isalpha() and stops and all(t.isalpha() or t in ("-", ".") for t in run)):
                continue
            if len(parts) == 2 and _NUMBERS.get(parts[0], 0) >= 20 and 0 < _NUMBERS.get(parts[1], 0) < 10:
                yield size, " ".join(parts), {"NUMBER": _NUMBERS[parts[0]] + _NUMBERS[parts[1]]}
            elif "-" not in run or self._names.is_hyphenated(parts) or parts in self._names.powers:
                ordinary = any(len(part) > 1 and part in self._keywords for part in parts)
                if len(parts) <= _LONGEST_NAME and (senses := self._named(parts, ordinary)):
                    yield size, " ".join(parts), senses

    def _single(self, piece: re.Match[str]) -> tuple[str, dict[str, Any]]:
        key = _key(piece)
        if piece.lastgroup == "coast":
            return key, {"COAST": key.lstrip("/( ")[0].upper() + "C"}
        if piece.lastgroup in ("money", "number"):
            whole = re.fullmatch(r"([0-9]{1,6}|[0-9]{1,3},[0-9]{3})(?:\.00)?", key.strip("$ "))
            return key, {piece.lastgroup.upper(): int(whole[1].replace(",", ""))} if whole else {"FIGURE": 0}
        if key not in self._keywords and not self._named((key,), True):
            key = _corrected(key)
        plain: dict[str, Any] = {self._keywords[key]: key} if key in self._keywords else {}
        if topic := _TOPICS.get(key.removesuffix("s")):
            plain["TOPIC"] = topic
        if key in _NUMBERS:
            plain["NUMBER"] = _NUMBERS[key]
        named = self._named((key,), bool(plain) or key in FILLERS) if key.isalnum() else {}
        return key, named | plain if piece[0] in self._codes else plain | named

    def _named(self, parts: tuple[str, ...], ordinary: bool) -> dict[str, Any]:
        senses = {kind: names[parts] for kind, names in self._titles.items() if parts in names}
        if naming := self._names.provinces(parts, ordinary or bool(senses)):
            return {"PLACE": naming} | senses
        return senses


def _key(piece: re.Match[str]) -> str:
    return "-" if piece.lastgroup == "dash" else fold(piece[0].replace("’", "'")).replace("&", "and")


def _parts(name: str) -> tuple[str, ...]:
    return tuple(name.lower().replace("&", "and").split())


def _corrected(word: str) -> str:
    if re.fullmatch(r"b\w{3,7}crats?", word):
        return "bureaucrats"
    # "Worked" and "converted" are other words, not slips.
    if len(word) < 5 or word.endswith(("ed", "cy", "ic")) or word in ("works", "convent", "convex"):
        return word
    near = (key for key, most in _SLIPS.items() if key[0] == word[0] and OSA.distance(key, word) <= most)
    return next(near, word)


@lru_cache(maxsize=16)
def lexer(board: Board, institutions: tuple[str, ...]) -> Lexer:
    return Lexer(board, institutions)
