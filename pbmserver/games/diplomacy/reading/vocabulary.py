"""The words that mean the same on every map, from grammar/order-words.toml."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from pbmserver.resources import GRAMMAR

Words = tuple[str, ...]

_COMMA = ("AND", "ELSE", "PAUSE", "COMMA", "COAST_MARK", "OF_TYPE")


@dataclass(frozen=True)
class OrderVocabulary:
    classes: dict[Words, frozenset[str]]
    values: dict[Words, str]
    """The letter of a unit, the code of a coast or the figure of a number."""
    longest: dict[str, int]
    """By first word, the length of the longest entry."""
    joined: dict[str, list[str]]
    verbs: Words
    """The words that are long enough to be known despite a slip."""


@lru_cache(maxsize=1 << 14)
def fold(word: str) -> str:
    """Drop case, accents and apostrophes."""
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if letter != "'" and not unicodedata.combining(letter))


@cache
def vocabulary() -> OrderVocabulary:
    data = tomllib.loads((GRAMMAR / "order-words.toml").read_text(encoding="utf-8"))
    classes: dict[Words, set[str]] = defaultdict(set, {(",",): set(_COMMA)})
    values: dict[Words, str] = {}
    for name, entries in (data["orders"] | data["talk"]).items():
        for words in _entries(entries):
            classes[words].add(name)
    for table, names in (
        ("units", ("UNIT", "UNIT_WORD")),
        ("coasts", ("COAST", "SHORE")),
        ("numbers", ("NUMBER", "HARMLESS")),
    ):
        for value, entries in data[table].items():
            for words in _entries(entries):
                classes[words].update(names)
                values[words] = value.removeprefix("any")
    longest: dict[str, int] = {}
    for words in classes:
        longest[words[0]] = max(len(words), longest.get(words[0], 0))
    return OrderVocabulary(
        {words: frozenset(names) for words, names in classes.items()},
        values,
        longest,
        {word: parts.split() for word, parts in data["joined"].items()},
        tuple(data["spelling"]["verbs"].split()),
    )


def _entries(text: str) -> list[Words]:
    return [tuple(re.findall(r"\w+|\S", entry)) for entry in text.split(",")]


def respelt(word: str) -> str:
    """Return the word of an order that an unknown word is one slip away from, if there is one."""
    verbs = vocabulary().verbs
    if len(word) < 5:
        # Among short words only swapped letters are a slip: "hodl" is "hold", but "bold" is not.
        verbs = tuple(verb for verb in verbs if sorted(verb) == sorted(word))
    match = process.extractOne(word, verbs, scorer=OSA.distance, score_cutoff=1)
    # A changed ending is a change of tense: "supported".
    return match[0] if match and match[0][0] == word[0] and not word.endswith("ed") else ""
