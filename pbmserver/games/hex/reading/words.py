"""Cuts text into the tokens of grammar/hex.lark, knowing the names in one side's view."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache, lru_cache
from itertools import pairwise

from pbmserver.games.hex import grid
from pbmserver.games.hex.position import HexPosition, HexUnit
from pbmserver.resources import GRAMMAR

Phrase = tuple[str, ...]
SEPARATORS = ("_AND", "_COMMA", "_THEN")
"""Where several stand together, the latest in this list counts."""
_PLAIN = str.maketrans("‐‑‒–—−’‘“”→➔⇒\t", "------''\"\">>> ")
_WORD = re.compile(
    r"(?P<figures>(?:\bat )?\b\d+(?:[-:]\d+){1,2}\b(?: odds)?)"  # Odds and factors are for the reader's eye.
    r"|(?P<hex>\b(?P<row>[a-z])(?P=row)?-?\d\d?\b)"
    r"|(?P<arrow>[-=]*>)|(?P<dash>-+)|[^\W_]+(?:'(?!s\b)[^\W_]+)*|'s\b|\S"
)
# "S 17" is a hex only in capitals, and not after "A" or "I", which are words.
_SPACED = re.compile(r"\b(?![AI] )(([A-Z])\2?) (\d\d?)\b(?![-:]\d)")
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_SPELT = {f"{n}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(n, 'th') }": w for n, w in enumerate(_ORDINALS.split(), 1)}


@dataclass(frozen=True)
class HexWord:
    kind: str
    """A terminal of the grammar; or FRONT, TALK, NOISE, DOUBT or UNKNOWN."""
    text: str = ""
    """The hex, area or front that it names, or else the words as written."""
    own: tuple[str, ...] = ()
    foes: tuple[str, ...] = ()
    group: bool = False
    """Whether it means all of `own`, not one of them."""


def plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_PLAIN)


def split(text: str) -> Phrase:
    def spelt(match: re.Match[str]) -> str:
        if match["hex"]:
            return grid.named(match[0]) or match[0]
        return ">" if match["arrow"] else "-" if match["dash"] else match[0]

    text = _SPACED.sub(r"\1-\3", plain(text)).casefold()
    return tuple(spelt(match) for match in _WORD.finditer(text) if not match["figures"])


_split_name = lru_cache(maxsize=4096)(split)
"""For a scenario's names, which are short and are split again for every letter."""


@cache
def keywords() -> dict[Phrase, HexWord]:
    terminals = tomllib.loads((GRAMMAR / "hex-words.toml").read_text("utf-8"))["terminals"]
    phrases = ((kind, text.strip()) for kind, texts in terminals.items() for text in texts.split("|"))
    return {split(text): HexWord(kind, text) for kind, text in phrases if text} | {("|",): HexWord("NOISE")}


def _longest_by_first_word(phrases: Iterable[Phrase], known: dict[str, int]) -> dict[str, int]:
    longest = dict(known)
    for phrase in filter(None, phrases):
        longest[phrase[0]] = max(len(phrase), longest.get(phrase[0], 1))
    return longest


@cache
def _longest_keywords() -> dict[str, int]:
    return _longest_by_first_word(keywords(), {})


def _nicknames(name: str) -> Iterator[Phrase]:
    """Yield a name's beginnings and ends: "3rd" and "Lancers" for "3rd Lancers"."""
    words = name.split()
    for cut in range(1, len(words)):
        for part in (" ".join(words[:cut]), " ".join(words[cut:])):
            if len(part) > 1 and not part.isdigit() and _split_name(part) not in keywords():
                yield _split_name(part)


def _names(units: Iterable[HexUnit]) -> dict[Phrase, tuple[str, ...]]:
    return _phrases_for(tuple(unit.name for unit in units))


@lru_cache(maxsize=64)
def _phrases_for(names: tuple[str, ...]) -> dict[Phrase, tuple[str, ...]]:
    found: dict[Phrase, tuple[str, ...]] = {}
    for name in names:
        for phrase in _nicknames(name):
            found[phrase] = (*found.get(phrase, ()), name)
    found |= {_split_name(name): (name,) for name in names}
    return {
        tuple(_SPELT.get(word, word) for word in phrase): meant for phrase, meant in found.items()
    } | found


class HexVocabulary:
    def __init__(self, position: HexPosition, side: str) -> None:
        scenario = position.scenario
        enemy, mine = scenario.enemy_of(side), [unit for unit in position.units if unit.side == side]
        own, foes = _names(mine), _names(position.present(enemy))
        words: dict[Phrase, HexWord] = {}
        for phrase in own | foes:
            kind = "FOE" if phrase not in own else "NAME" if phrase in foes else "UNIT"
            words[phrase] = HexWord(kind, own=own.get(phrase, ()), foes=foes.get(phrase, ()))
        for group in {unit.group for unit in mine if unit.group}:
            members = tuple(unit.name for unit in mine if unit.group == group)
            rivals = foes.get(_split_name(group), ())
            words[_split_name(group)] = HexWord(
                "NAME" if rivals else "UNIT", own=members, foes=rivals, group=True
            )
        for kind, names in (("FRONT", scenario.fronts), ("AREA", scenario.areas)):
            for name in names:
                for text in (f"{name} {kind}", f"{kind} {name}", name):
                    words[_split_name(text)] = HexWord(kind, name)
        words |= {_split_name(name): HexWord("HEX", place.at) for name, place in scenario.places.items()}
        words |= {split(side): HexWord("NOISE"), split(enemy): HexWord("_ENEMY")}
        self._seen: dict[str, list[HexWord]] = {}
        self._words = keywords() | words
        self._longest = _longest_by_first_word(words, _longest_keywords())
        self.names = [unit.name for unit in mine] + [*scenario.places, *scenario.areas, *scenario.fronts]

    def misspelt(self, word: str) -> str:
        """Return the name or the word of orders that this is a typo for. A typo keeps the first letter."""
        useful = (w.text for w in keywords().values() if w.kind not in ("DOUBT", "NOISE", "TALK", "SORRY"))
        known = {text.casefold(): text for text in (*useful, *self.names) if text[0].casefold() == word[0]}
        return next((known[near] for near in get_close_matches(word, known, 1, 0.8)), "")

    def read(self, text: str) -> list[HexWord]:
        """Return the words that matter."""
        if text not in self._seen:
            self._seen[text] = self._read(text)
        return list(self._seen[text])

    def _read(self, text: str) -> list[HexWord]:
        raw, found, start = split(text), list[HexWord](), 0
        while start < len(raw):
            sizes = range(min(self._longest.get(raw[start], 1), len(raw) - start), 0, -1)
            size = next((n for n in sizes if raw[start : start + n] in self._words), 1)
            phrase, start = raw[start : start + size], start + size
            word = self._words.get(phrase) or HexWord("HEX" if phrase[0].isupper() else "UNKNOWN")
            word = replace(word, text=word.text or " ".join(phrase))
            before = [earlier.kind for earlier in found[-2:]]
            if phrase == ("first",) and before[-1:] in (["UNIT"], ["NAME"], ["HEX"], ["ALL"]):
                word = HexWord("FIRST", "first")  # Not the 1st.
            elif phrase == ("first",) and before in (["UNIT", "_LOSE"], ["NAME", "_LOSE"]):
                word = HexWord("FIRST", "first")
            if phrase in (("actually",), ("instead",)) and (not found or found[-1].kind in SEPARATORS):
                word = HexWord("SORRY", phrase[0])
            if word.kind in SEPARATORS and found and found[-1].kind in SEPARATORS:
                found[-1] = max(word, found[-1], key=lambda one: SEPARATORS.index(one.kind))
            elif word.kind != "NOISE" and (found or word.kind not in SEPARATORS):
                found.append(word)
        if raw[-1:] == ("instead",) or (raw[:1] == ("*",) and len(raw) == 2):
            found.insert(0, HexWord("SORRY", "instead"))
        found = _gathered(found)
        return found[:-1] if found and found[-1].kind == "_COMMA" else found


def _gathered(words: list[HexWord]) -> list[HexWord]:
    """Make one SORRY of "- no, wait, I meant", and let it begin a clause."""
    found: list[HexWord] = []
    for word, following in pairwise([*words, HexWord("")]):
        pause = word.kind == "_COMMA" or word.text == "-"
        sorry = word.kind == "SORRY" or (word.text == "no" and following.kind in ("_COMMA", "SORRY", "UNDO"))
        if found and found[-1].kind == "SORRY" and (sorry or pause):
            continue
        if sorry or (word.kind == "UNDO" and found and found[-1].kind != "SORRY"):
            if found and found[-1].text == "-":
                found.pop()
            if found and found[-1].kind not in SEPARATORS:
                found.append(HexWord("_COMMA", ","))
        if not (pause and following.kind == "NOT"):
            found.append(replace(word, kind="SORRY") if sorry else word)
    return found
