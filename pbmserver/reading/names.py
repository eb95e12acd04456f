"""Names that a GM configures, as people type them: in part, by nickname or initials, or with a slip."""

import json
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from unicodedata import combining, normalize

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from pbmserver.reading.words import Lexicon, Sense, Token

_SMALL = frozenset({"the", "a", "an", "of", "and", "in", "on", "at", "to", "for", "jr", "sr"})
_ROMAN = {"ii": "2", "iii": "3", "iv": "4"}
_ASCII_WORD = re.compile("[a-z0-9]+")
_APOSTROPHES = dict.fromkeys(map(ord, "'’‘`´ʼ"))
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "&": " and "})
_INNER_MARK = re.compile(r"(?<=\w)-(?=\w)|(?:(?<=\b\w)|(?<=\b[sS]t))\.(?!$)")
"""These may stand in any name: "D-Day", "J. Rice", "St. Louis"."""
_MARK = re.compile(r"[^\w\s'’&]")
_MOST_WORDS_WITH_SLIP = 4


def words(text: str) -> list[str]:
    """Return the words without case, accents or punctuation."""
    if text.isascii():  # The same result, several times faster.
        return _ASCII_WORD.findall(text.lower().replace("'", "").replace("`", "").replace("&", " and "))
    plain = normalize("NFKD", text.translate(_APOSTROPHES).casefold()).translate(_PLAIN_LETTERS)
    return re.findall(r"[^\W_]+", "".join(c for c in plain if not combining(c)))


def key(text: str) -> str:
    return "".join(words(text))


class Fit(IntEnum):
    """How well some words fit a name. The better fit hides the worse, so no real name is corrected."""

    NONE = 0
    GUESS = 1
    INITIALS = 2
    PART = 3
    WHOLE = 4


class NameMatch(NamedTuple):
    fit: Fit = Fit.NONE
    names: tuple[str, ...] = ()


class NameIndex:
    """Looks names up. With `people`, a partial name must hold the surname, and initials do not match."""

    def __init__(self, names: Sequence[str], nicknames: Mapping[str, Sequence[str]], people: bool) -> None:
        self.names = list(names)
        self.longest = 1
        self._people = people
        self._forms: dict[Fit, dict[str, set[str]]] = {fit: defaultdict(set) for fit in Fit}
        self._marks: dict[str, set[str]] = defaultdict(set)
        self._spellings: dict[tuple[str, int], dict[str, str]] = defaultdict(dict)
        """The forms by first letter and number of words, each with its words."""
        for name in names:
            for form in (name, *nicknames.get(name, ())):
                self._index(name, form)
        self._keys = sorted({*self._forms[Fit.WHOLE], *self._forms[Fit.PART]})
        self.match = lru_cache(maxsize=1 << 12)(self._match)

    def _index(self, name: str, form: str) -> None:
        said, marks = words(form), set(_MARK.findall(form))
        self.longest = max(self.longest, len(said) + 1)
        self._add(Fit.WHOLE, name, said, marks)
        self._add(Fit.PART, name, [_ROMAN.get(word, word) for word in said], marks)
        telling = [at for at, word in enumerate(said) if word not in _SMALL]
        surname = max((at for at in telling if said[at] not in _ROMAN), default=0)
        for start in telling:
            for end in telling:
                part = said[start : end + 1]
                spelt = any(len(word) > (2 if word.isdigit() else 1) for word in part)
                if spelt and (not self._people or start <= surname <= end):
                    self._add(Fit.PART, name, part, marks)
        if self._people and surname:
            self._add(Fit.PART, name, [said[0][0], said[surname]], marks)
            self._add(Fit.PART, name, said[surname:] + said[:surname], marks | {","})
        elif len(said) > 1:
            for kept in (said, said[said[0] == "the" :], [said[at] for at in telling]):
                self._forms[Fit.INITIALS]["".join(word[0] for word in kept)].add(name)
            if len(said[0]) == 2:  # "NLW" for "NL West"
                self._forms[Fit.INITIALS][said[0] + "".join(word[0] for word in said[1:])].add(name)

    def _add(self, fit: Fit, name: str, said: list[str], marks: set[str]) -> None:
        joined = "".join(said)
        self._forms[fit][joined].add(name)
        self._marks[joined] |= marks
        for count in {1, len(said)}:
            self._spellings[joined[:1], count][joined] = " ".join(said)

    def _named(self, joined: str) -> set[str]:
        return self._forms[Fit.WHOLE].get(joined) or self._forms[Fit.PART][joined]

    def may_start(self, joined: str) -> bool:
        at = bisect_left(self._keys, joined)
        return at < len(self._keys) and self._keys[at].startswith(joined)

    def find(self, said: str) -> tuple[str, ...]:
        """Return every name that the words may mean, whatever their punctuation."""
        return self.match(" ".join(words(said))).names

    def _match(self, text: str) -> NameMatch:
        said, marks = words(text), set(_MARK.findall(_INNER_MARK.sub("", text)))
        joined = "".join(said)
        for fit in (Fit.WHOLE, Fit.PART, Fit.INITIALS):
            found = self._forms[fit].get(joined)
            initials = len(joined) > 1 and len(said) == 1
            if found and marks <= self._marks.get(joined, set()) and (fit is not Fit.INITIALS or initials):
                return NameMatch(fit, tuple(sorted(found)))
        if marks or len(joined) < 3 or joined.isdigit():
            return NameMatch()
        guesses = self._mistyped(said) | (self._clipped(joined) if len(said) == 1 else set())
        return NameMatch(Fit.GUESS, tuple(sorted(guesses))) if guesses else NameMatch()

    def _clipped(self, joined: str) -> set[str]:
        """Read "Dip", "Cards" and "Yanks"."""
        stem = joined.removesuffix("s") if len(joined) > 4 else joined
        forms = self._keys[bisect_left(self._keys, stem) : bisect_left(self._keys, stem + "\uffff")]
        return set() if self._people else {name for form in forms for name in self._named(form)}

    def _mistyped(self, said: list[str]) -> set[str]:
        """A wrong first letter, digit or short word makes another name, and is no slip."""
        joined = "".join(said)
        slips = 0 if len(joined) < 4 else 1 if len(joined) < 9 or self._people else 2
        forms = self._spellings.get((joined[0], len(said)), {})
        close = process.extract(joined, forms.keys(), scorer=OSA.distance, score_cutoff=slips, limit=None)
        return {
            name
            for form, _, _ in close
            if re.sub(r"\D", "", form) == re.sub(r"\D", "", joined)
            and all(len(word) > 2 or word in forms[form].split() for word in said)
            and (len(said) == 1 or not all(word in self._marks for word in said))
            for name in self._named(form)
        }

    def nearest(self, said: str) -> tuple[str, ...]:
        """Return names to suggest for words that match none."""
        close = process.extract(key(said), self._keys, scorer=fuzz.ratio, score_cutoff=70, limit=3)
        return tuple(dict.fromkeys(name for form, _, _ in close for name in sorted(self._named(form))))[:3]


def name_index(
    names: Collection[str], nicknames: Mapping[str, Sequence[str]] | None = None, *, people: bool = False
) -> NameIndex:
    return _cached_index(tuple(names), json.dumps(nicknames or {}), people)


@lru_cache(maxsize=64)
def _cached_index(names: tuple[str, ...], nicknames: str, people: bool) -> NameIndex:
    return NameIndex(names, json.loads(nicknames), people)


class NameLexicon(Lexicon):
    """Makes one token of each name, with every candidate in `names`, and a class for its `Fit`: WHOLE_NAME.

    A name that is also a listed word or a number keeps those classes too. Such a word must be the whole
    name, or have a capital, and is never taken for a slip.
    """

    def __init__(self, indexes: Mapping[str, NameIndex], *files: Path, pattern: str = "(?!)") -> None:
        """`indexes` are keyed by the classes that their names get, such as "NAME" or "GROUP LABEL"."""
        super().__init__(*files, pattern=pattern)
        self._indexes = [(frozenset(kinds.split()), index) for kinds, index in indexes.items() if index.names]
        self._reach = 2 * max((index.longest for index in indexes.values()), default=1)
        self._key = lru_cache(maxsize=1 << 12)(key)

    def lex(self, line: str) -> list[Token]:
        plain, tokens = super().lex(line), []
        senses: dict[str, tuple[int, Sense | None]] = {}
        at = 0
        while at < len(plain):
            token, length, sense = plain[at], 1, None
            if "MARK" not in token.kinds:
                ahead = line[token.start : plain[min(at + self._reach, len(plain)) - 1].end]
                if ahead not in senses:
                    senses[ahead] = self._name(line, plain[at : at + self._reach])
                length, sense = senses[ahead]
            end = plain[at + length - 1].end
            tokens.append(Token(*sense, line[token.start : end], token.start, end) if sense else token)
            at += length
        return tokens

    def _name(self, line: str, tokens: list[Token]) -> tuple[int, Sense | None]:
        """Return how many tokens the best name at the start of these takes, and its sense."""
        found = [(*self._longest_name(line, tokens, index), kinds) for kinds, index in self._indexes]
        length, fit = max(((length, match.fit) for length, match, _ in found), default=(1, Fit.NONE))
        if not fit:
            return 1, None
        best = [(match, kinds) for size, match, kinds in found if (size, match.fit) == (length, fit)]
        first = tokens[0]
        kinds = frozenset({f"{fit.name}_NAME"}).union(*(kinds for _, kinds in best))
        sense = Sense(first.word, first.kinds | kinds, first.value)
        if length > 1:
            sense = Sense(" ".join(token.word for token in tokens[:length]), kinds)
        names = tuple(name for match, _ in best for name in match.names)
        return length, sense._replace(names=names, guessed=fit is Fit.GUESS)

    def _longest_name(self, line: str, tokens: list[Token], index: NameIndex) -> tuple[int, NameMatch]:
        best, joined, listed, spelt = (1, NameMatch()), "", True, True
        for length, token in enumerate(tokens, 1):
            joined += self._key(token.word)
            listed &= bool(token.kinds)
            spelt &= token.word[0].isalnum() and length <= min(_MOST_WORDS_WITH_SLIP, index.longest - 1)
            if not index.may_start(joined) and (not spelt or listed) and length > 1:
                if not spelt:
                    break
                continue
            text = line[tokens[0].start : token.end]
            match = index.match(text)
            ends = "MARK" not in token.kinds or any(name.endswith(text[-2:]) for name in match.names)
            if match.fit and ends and _is_meant(text, match, listed):
                best = length, match
        return best


def _is_meant(text: str, match: NameMatch, listed: bool) -> bool:
    """Keep everyday words from being names: "as" for the A's, "best" for George Best, "race" for Rice."""
    if not listed:
        return (
            match.fit > Fit.GUESS
            or not text.islower()
            or len(text) > 4
            or key(match.names[0]).startswith(text)
        )
    if match.fit is Fit.INITIALS:
        return text.isupper()
    spelt = any(text.lower() == name.lower() for name in match.names)
    return match.fit > Fit.GUESS and (spelt or not text.islower())
