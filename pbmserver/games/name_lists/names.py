"""Names as people type them: in part, by nickname or initials, or with a typo."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

_SMALL = frozenset({"the", "a", "an", "of", "and", "in", "on", "at", "to", "for", "jr", "sr"})
_ASCII_WORD = re.compile("[a-z0-9]+")
_APOSTROPHES = dict.fromkeys(map(ord, "'’‘`´ʼ"))
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "&": " and "})


def words(text: str) -> list[str]:
    """Return the words without case, accents or punctuation."""
    if text.isascii():  # The same result, several times faster.
        return _ASCII_WORD.findall(text.lower().replace("'", "").replace("`", "").replace("&", " and "))
    plain = unicodedata.normalize("NFKD", text.translate(_APOSTROPHES).casefold()).translate(_PLAIN_LETTERS)
    return re.findall(r"[^\W_]+", "".join(c for c in plain if not unicodedata.combining(c)))


def key(text: str) -> str:
    return "".join(words(text))


class NameIndex:
    """Looks names up. With `people`, a partial name must hold the surname, and initials do not match."""

    def __init__(self, names: Sequence[str], nicknames: Mapping[str, Sequence[str]], people: bool) -> None:
        self.names = list(names)
        self.longest = 1
        self._people = people
        self._whole: dict[str, set[str]] = defaultdict(set)
        self._parts: dict[str, set[str]] = defaultdict(set)
        self._initials: dict[str, set[str]] = defaultdict(set)
        self._marks: dict[str, set[str]] = defaultdict(set)
        for name in names:
            for form in (name, *nicknames.get(name, ())):
                self._index(name, form)
        self._keys = list({**self._whole, **self._parts})

    def _index(self, name: str, form: str) -> None:
        said = words(form)
        self.longest = max(self.longest, len(said) + 1)
        self._whole["".join(said)].add(name)
        self._marks["".join(said)].update(re.findall(r"[^\w\s]", form))
        surname = max((at for at, word in enumerate(said) if word not in _SMALL), default=0)
        for start in range(len(said)):
            for end in range(start + 1, len(said) + 1):
                part = said[start:end]
                telling = any(word not in _SMALL and len(word) > 1 for word in part)
                if telling and (not self._people or start <= surname < end):
                    self._parts["".join(part)].add(name)
        if self._people and surname:
            self._parts[said[0][0] + said[surname]].add(name)
            turned = "".join(said[surname:] + said[:surname])
            self._parts[turned].add(name)
        elif len(said) > 1:
            for kept in (said, said[said[0] == "the" :], [word for word in said if word not in _SMALL]):
                self._initials["".join(word[0] for word in kept)].add(name)

    def exactly(self, joined: str, across: Collection[str] = ()) -> tuple[str, ...]:
        """Return the names with this key. Each must contain the punctuation marks in `across`."""
        if joined not in self._whole or not self._marks[joined].issuperset(across):
            return ()
        return (joined,) if joined in self._whole[joined] else tuple(sorted(self._whole[joined]))

    def find(self, said: str) -> tuple[str, ...]:
        """Return every name that the words may mean, trying whole names, parts, initials, then typos."""
        joined = key(said)
        found = self._whole.get(joined) or self._parts.get(joined)
        if not found and len(joined) >= (2 if said.isupper() else 3):
            found = self._initials.get(joined)
        if not found and len(joined) >= 3 and not joined.isdigit():
            found = self._clipped(joined) | self._mistyped(joined)
        return tuple(sorted(found or ()))

    def _clipped(self, joined: str) -> set[str]:
        """Read "Dip", "Cards" and "Yanks"."""
        if self._people:
            return set()
        stem = joined.removesuffix("s") if len(joined) > 4 else joined
        return {name for part, names in self._parts.items() if part.startswith(stem) for name in names}

    def _mistyped(self, joined: str) -> set[str]:
        typos = 0 if len(joined) < 4 else 1 if len(joined) < 9 or self._people else 2
        close = process.extract(joined, self._keys, scorer=OSA.distance, score_cutoff=typos, limit=None)
        # A wrong digit or first initial makes another name, not a typo.
        return {
            name
            for form, _, _ in close
            if re.sub(r"\D", "", form) == re.sub(r"\D", "", joined)
            and not (self._people and form[0] != joined[0])
            for name in self._whole.get(form) or self._parts[form]
        }

    def nearest(self, said: str) -> tuple[str, ...]:
        """Return names to suggest for words that match none."""
        close = process.extract(key(said), self._keys, scorer=fuzz.ratio, score_cutoff=70, limit=3)
        names = (name for form, _, _ in close for name in sorted(self._whole.get(form) or self._parts[form]))
        return tuple(dict.fromkeys(names))[:3]


def name_index(
    names: Collection[str], nicknames: Mapping[str, Sequence[str]] | None = None, *, people: bool = False
) -> NameIndex:
    return _cached_index(tuple(names), json.dumps(nicknames or {}), people)


@lru_cache(maxsize=64)
def _cached_index(names: tuple[str, ...], nicknames: str, people: bool) -> NameIndex:
    return NameIndex(names, json.loads(nicknames), people)
