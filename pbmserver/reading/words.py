"""A line as tokens, each with every class that its words could belong to."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from pbmserver.reading.text import fold
from pbmserver.resources import GRAMMAR

Words = tuple[str, ...]
LONGEST_ENTRY = 6

_DASH = r"\-‐-―−⁃─━=~"
_ARROW = r">→⇒⇨⇾↦↠↣⇢⇛⟶⟹⟼➔➙-➿⮕⭢►▶▸»›\uf0e0\uf0e8👉"
_ADDRESS = r"(?P<address>(?:https?://|www\.)\S+|(?<![\w.+-])[\w.+-]{1,64}@\w[\w-]*\.[\w.-]*\w)"
_WORD = rf"""(?P<initials>\b(?:[A-Z]\.){{2}}[A-Z]\b\.?)
    |(?P<dash>[{_DASH}]{{0,9}}[{_ARROW}]+|[{_DASH}]{{1,200}}(?![{_DASH}])(?<!~)|\b[àè]\b)
    |(?P<word>[^\W\d_]+(?:'[^\W\d_]+)?|\d+(?:st|nd|rd|th)\b)
    |(?P<emoji>(?<!\w):[a-z+][a-z_0-9]*:(?!\w))
    |(?P<number>\#?\d+(?:[:.]\d+)*)
    |(?P<comment>\#+|//+|<-+|←)
    |(?P<pause>\.\.+)
    |(?P<ornament>[:;]-?[)DP](?!\w)|:-?\((?!\S)|[<\[]/?(?:[biup]|em|strong|code|pre|br|li)\ ?/?[>\]])
    |(?P<mark>[.!?,;:()\[\]{{}}/&+@~<%$£€↔⇄≠❌❎✗✘✖🚫⛔👎❓❔🤔])"""
_SAME = {
    "dash": "-",
    "comment": "#",
    "pause": ",",
    "[": "(",
    "{": "(",
    "]": ")",
    "}": ")",
    "❓": "?",
    "❔": "?",
}
_MARKS = {
    **dict.fromkeys(".!?;", ("MARK", "STOP")),
    **dict.fromkeys("/&+#", ("MARK",)),
    ",": ("MARK", "COMMA"),
    ":": ("MARK", "COLON"),
    "(": ("MARK", "OPEN"),
    ")": ("MARK", "CLOSE"),
    "-": ("MARK", "DASH"),
    "🤔": ("SUPPOSAL",),
    **dict.fromkeys("~≠❌❎✗✘✖🚫⛔👎", ("DENIAL",)),
}


class Sense(NamedTuple):
    """What some words can mean."""

    word: str
    """The words, without case, accents or apostrophes."""
    kinds: frozenset[str] = frozenset()
    """The classes: terminals of the game's grammar, and the classes of talk.toml. Empty if unknown."""
    value: str = ""
    """A number's digits, or the key under which a word stands in a `values` table."""
    names: tuple[str, ...] = ()
    """The game's things that it could name, such as provinces, units or teams."""
    seat: str = ""
    guessed: bool = False
    """Whether it only resembles a known word or name."""


class Token(NamedTuple):
    """A `Sense`, and where it stands in its line."""

    word: str
    kinds: frozenset[str]
    value: str
    names: tuple[str, ...]
    seat: str
    guessed: bool
    text: str
    start: int
    end: int


def has(tokens: Sequence[Token], *kinds: str) -> bool:
    for token in tokens:  # noqa: SIM110 (the reader's hottest loop, and twice as fast as any())
        if not token.kinds.isdisjoint(kinds):
            return True
    return False


@dataclass(frozen=True)
class _WordLists:
    classes: dict[Words, frozenset[str]]
    values: dict[Words, str]
    openers: frozenset[str]
    """The first words of the entries that have several."""
    joined: dict[str, list[str]]
    respellable: Words


@cache
def _load(files: tuple[Path, ...]) -> _WordLists:
    classes: dict[Words, set[str]] = defaultdict(set, {(mark,): set(kinds) for mark, kinds in _MARKS.items()})
    values, respellable, inflected = {}, [], set()
    joined: dict[str, list[str]] = {}
    for file in (GRAMMAR / "talk.toml", *files):
        data = tomllib.loads(file.read_text(encoding="utf-8"))
        for kind, entries in data.get("words", {}).items():
            for words in _entries(entries):
                classes[words].add(kind)
        for kinds, table in data.get("values", {}).items():
            for value, entries in table.items():
                for words in _entries(entries):
                    classes[words].update(kinds.split())
                    values[words] = value
        joined |= {word: parts.split() for word, parts in data.get("joined", {}).items()}
        respellable += data.get("respellable", "").split()
        inflected.update(data.get("inflected", "").split())
        classes[(",",)].update(data.get("comma", "").split())
    for words, verbs in [(words, kinds & inflected) for words, kinds in classes.items() if kinds & inflected]:
        present, past = _inflections(words[0])
        for form in present:
            classes[form, *words[1:]].update(verbs)
            values.setdefault((form, *words[1:]), values.get(words, ""))
        for form in past:
            classes[form, *words[1:]].update(f"{verb}_ED" for verb in verbs)
    openers = frozenset(words[0] for words in classes if len(words) > 1)
    frozen = {words: frozenset(kinds) for words, kinds in classes.items()}
    return _WordLists(frozen, values, openers, joined, tuple(respellable))


def _entries(text: str) -> list[Words]:
    return [tuple(re.findall(r"\w+|\S", entry)) for entry in text.split(",")]


def _inflections(verb: str) -> tuple[list[str], list[str]]:
    """Return a verb's forms in -s and -ing, and those in -ed. An initial or a form in -s has none."""
    if verb in ("go", "do", "have"):
        return {"go": ["goes", "going"], "do": ["does", "doing"], "have": ["has", "having"]}[verb], []
    if len(verb) < 3 or re.search("[^s]s$", verb):
        return [], []
    stems = [re.sub("(?<!e)e$", "", verb)]
    if re.search("[^aeiou][aeiou][^aeiouwxy]$", verb):
        # A short word doubles its last letter, and a longer one may: "hopping", "travelling", "entering".
        stems = [verb + verb[-1], *(stems if re.search("[aeiou].*[aeiou]", verb) else ())]
    third = re.sub("(?<=[^aeiou])y$", "ie", re.sub("(s|x|sh|ch)$", r"\1e", verb)) + "s"
    past = [re.sub("(?<=[^aeiou])y$", "i", stem) + "ed" for stem in stems]
    return [third, *(stem + "ing" for stem in stems)], past


class Lexicon:
    """The words of talk.toml and of a game's own files. A subclass adds the game's names in `sense`.

    Its results are cached, so keep one for each map or set of names. A file may have:
    `[words]`, with the entries of each class; `[values."CLASS ..."]`, with those of each value; `[joined]`,
    with words that stand for two; `comma`, the classes of a comma; `respellable`, the words that are known
    despite one slip; and `inflected`, the classes of verbs. An entry of such a class, say MOVE, is in it with
    -s or -ing too. With -ed it is in MOVE_ED, as that is an order only in some sentences.
    """

    def __init__(self, *files: Path, pattern: str = "(?!)") -> None:
        """`pattern` matches the game's own shapes of word, such as "E-6". It is tried first."""
        self._lists = _load(files)
        self._pattern = re.compile(f"{_ADDRESS}|(?P<own>{pattern})|{_WORD}", re.VERBOSE)
        self.known = lru_cache(maxsize=1 << 15)(self.sense)
        """`sense`, cached."""
        self._longest = lru_cache(maxsize=1 << 14)(self._longest_entry)
        self._opens = lru_cache(maxsize=1 << 14)(self.may_go_on)

    def sense(self, words: Words) -> Sense:
        word = " ".join(words)
        if kinds := self._lists.classes.get(words):
            return Sense(word, kinds, self._lists.values.get(words, ""))
        if len(words) == 1 and word.lstrip("#")[:1].isdigit() and word[-1].isdigit():
            return Sense(word, frozenset({"NUMBER"}), word.lstrip("#"))
        return Sense(word)

    def may_go_on(self, word: str) -> bool:
        """Say whether an entry or a name of several words could start with this one."""
        return word in self._lists.openers

    def respelt(self, word: str) -> Sense | None:
        """Return the sense of the `respellable` word that an unknown word is one slip away from."""
        known = self._lists.respellable
        if len(word) < 5:
            # Among short words only swapped letters are a slip: "hodl" is "hold", but "bold" is not.
            known = tuple(other for other in known if sorted(other) == sorted(word))
        match = process.extractOne(word, known, scorer=OSA.distance, score_cutoff=1)
        # A changed ending is a change of tense: "supported".
        if not match or match[0][0] != word[0] or word.endswith("ed"):
            return None
        return self.known((match[0],))._replace(word=word, guessed=True)

    def lex(self, line: str) -> list[Token]:
        words, spans = self._split(line)
        tokens = []
        at = 0
        while at < len(words):
            length, sense = 1, self.known((words[at],))
            if self._opens(words[at]):
                length, sense = self._longest(tuple(words[at : at + LONGEST_ENTRY]))
            start, end = spans[at][0], spans[at + length - 1][1]
            tokens.append(Token(*sense, line[start:end], start, end))
            at += length
        return tokens

    def _split(self, line: str) -> tuple[list[str], list[tuple[int, int]]]:
        words, spans = [], []
        for match in self._pattern.finditer(line):
            kind, text = match.lastgroup or "", match[0]
            if kind in ("ornament", "emoji"):
                continue
            word = _SAME.get(kind) or (_SAME.get(text) if len(text) == 1 else None) or fold(text) or text
            if kind == "initials":
                word = word.replace(".", "")
            if word in self._lists.joined:
                words += self._lists.joined[word]
                spans += [(match.start(), match.start() + 1), (match.start() + 1, match.end())]
            else:
                words.append(word)
                spans.append(match.span())
        return words, spans

    def _longest_entry(self, words: Words) -> tuple[int, Sense]:
        for length in range(len(words), 1, -1):
            if words[length - 1].isalnum() and (sense := self.known(words[:length])).kinds:
                return length, sense
        return 1, self.known(words[:1])
