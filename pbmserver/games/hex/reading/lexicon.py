"""The words of hex orders: grammar/hex-words.toml, and the names that one side can see."""

import re
from collections import defaultdict
from collections.abc import Iterator, Set
from functools import cache, lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from pbmserver.games.hex import grid
from pbmserver.games.hex.position import HexPosition
from pbmserver.games.hex.reading import namesakes
from pbmserver.reading import Lexicon, Sense, Token, has
from pbmserver.reading.text import fold
from pbmserver.reading.words import LONGEST_ENTRY, Words
from pbmserver.resources import GRAMMAR

_FILE = GRAMMAR / "hex-words.toml"
_SET_UP_FILE = GRAMMAR / "hex-setup-words.toml"
# Odds, factors, and the notes that our own mails put after an order are only for the reader's eye.
_NOTE = r"""\(\d+-\d+-\d+\ in\ \w+-\d+\) | \((?:changed:\ see\ )?battle\ \d+(?:,\ \d+-\d+)?\)
    | \b(?:(?:at|for)\ (?:an?\ |odds\ of\ )?)?\d+(?:(?:[-:]\d+){1,2}|\ to\ 1)\b(?:\ odds)?"""
_TURN = r"\bturn\ ?\d\d?\b"
_ORDINAL = r"\d+(?:st|nd|rd|th)\b"
_HEX = r"\b(?P<row>[a-z])(?P=row)?[-‐-―−]?\d\d?\b"
# "S 17" is a hex only in capitals, and not after "A" or "I", which are words.
_SPACED_HEX = r"\b(?![AI]\ )(?P<capital>[A-Z])(?P=capital)?\ \d\d?\b(?![-:]\d)"
_PATTERN = f"(?i:{_NOTE}|{_TURN}|{_HEX}|{_ORDINAL})|{_SPACED_HEX}"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_HEX_KINDS = frozenset({"HEX", "STACK_HEX"})
FOE = "enemy "
"""In `Token.names`, this marks an enemy's unit, as both sides may use the same name."""


def _ordinal(number: int) -> str:
    return f"{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(0 if number % 100 // 10 == 1 else number % 10, 'th') }"


_SPELT = {_ordinal(n): word for n, word in (*enumerate(_ORDINALS.split(), 1), (20, "twentieth"))}


class _SingleWords(Lexicon):
    def may_go_on(self, word: str) -> bool:
        return False


@cache
def _plain() -> Lexicon:
    return _SingleWords(_FILE, pattern=_PATTERN)


@lru_cache(maxsize=4096)
def split(name: str) -> Words:
    """A name with more words than an entry may have is kept as one."""
    words = tuple(_spelling(token.word) for token in _plain().lex(name))
    return words if len(words) <= LONGEST_ENTRY else (fold(name),)


def hex_named(word: str) -> str | None:
    return grid.named(re.sub(r"\W", "", word))


def _spelling(word: str) -> str:
    """In a name, "R4" and "R-4" are the same word."""
    return (hex_named(word) or word).lower()


def is_notation(words: Words) -> bool:
    return "NOTATION" in _plain().known(words).kinds


def point(direction: Token) -> str:
    """Return a point of the compass, even if a front or an area has the same name."""
    return _plain().known(tuple(direction.word.split())).value


def own(token: Token) -> list[str]:
    return [name for name in token.names if not name.startswith(FOE)]


class _Names(NamedTuple):
    side: str
    enemy: str
    units: tuple[tuple[str, str], ...]
    """The side's own, each with its group."""
    foes: tuple[str, ...]
    places: tuple[tuple[str, str], ...]
    fronts: tuple[str, ...]
    areas: tuple[str, ...]
    roads: tuple[str, ...]
    setting_up: bool
    targets: frozenset[str]
    """The hexes that the enemy holds, of those that share a name with one of its units."""


def _nicknames(name: str) -> Iterator[Words]:
    """Yield a name's beginnings and ends: "3rd" and "Lancers" for "3rd Lancers"."""
    words = name.split()
    for cut in range(1, len(words)):
        for part in (" ".join(words[:cut]), " ".join(words[cut:])):
            if len(part) > 1 and not part.isdigit() and not is_notation(split(part)):
                yield split(part)


def _unit_names(names: list[str]) -> dict[Words, list[str]]:
    found: dict[Words, list[str]] = defaultdict(list)
    for name in names:
        arms = {(it.value,) for word in split(name) if "ARM" in (it := _plain().known((word,))).kinds}
        for words in {*_nicknames(name), *arms}:
            found[words].append(name)
    found |= {split(name): [name] for name in names}
    for words, meant in list(found.items()):
        if words[0].isdecimal() and words[1:] and words[1].isalpha():
            found.setdefault((_ordinal(int(words[0])), *words[1:]), meant)  # "2nd NZ" for "2 NZ"
    return {tuple(_SPELT.get(word, word) for word in words): meant for words, meant in found.items()} | found


class HexLexicon(Lexicon):
    def __init__(self, names: _Names) -> None:
        groups = {split(group): group for _, group in names.units if group}
        whole = [*(name for name, _ in (*names.units, *names.places)), *groups.values()]
        every = (*whole, *names.foes, *names.fronts, *names.areas, *names.roads)
        unsplit = [
            rf"(?i:\b{re.escape(name)}\b)" for name in every if len(_plain().lex(name)) > LONGEST_ENTRY
        ]
        files = (_FILE, _SET_UP_FILE) if names.setting_up else (_FILE,)
        super().__init__(*files, pattern="|".join([*unsplit, _PATTERN]))
        self._setting_up, self._targets = names.setting_up, names.targets
        self._whole = {split(name) for name in whole}
        self._names: dict[Words, Sense] = {}
        self._long_names: list[str] = []
        units = _unit_names([name for name, _ in names.units])
        units |= {words: [name for name, it in names.units if it == group] for words, group in groups.items()}
        foes = _unit_names(list(names.foes))
        for words in units | foes:
            kinds = {
                kind for kind, known in (("UNIT", units), ("FOE", foes), ("GROUP", groups)) if words in known
            }
            self._add(words, kinds, "", (*units.get(words, ()), *(FOE + it for it in foes.get(words, ()))))
        for name in names.fronts:
            for text in (f"{name} front", f"front {name}", name):
                self._add(split(text), {"FRONT", "LABEL"}, name)
        for name in names.areas:
            self._add(split(name), {"AREA"}, name, (name,))
        for name, at in names.places:
            self._add(split(name), _HEX_KINDS, at, (at,))
        self._add(split(names.side), {"LABEL", "FILLER", "SIDE"}, seat=names.side)
        for name in (names.enemy, f"{names.enemy}'s"):
            self._add(split(name), {"ENEMY", "REPORT", "SIDE"})
        for name in names.roads:
            # A road may be called anything, so one word that means something else keeps that meaning.
            words = split(name)
            if words and words not in self._names and (words[1:] or not self.sense(words).kinds):
                self._names[words] = Sense(" ".join(words), frozenset({"SCENERY", "ROAD"}), name)
        self._numbered = {words for words in units | foes if words[0].isdigit() or "/" in words}
        self._openers = {words[0] for words in self._names if words[1:]}
        self._long_names = [words[0] for words in self._names if len(words) == 1 and len(words[0]) > 4]

    def _add(self, words: Words, kinds: Set[str], value: str = "", names: Words = (), seat: str = "") -> None:
        """A whole name is nothing else, so that a unit may be called Hammer. A part may be a word too."""
        listed = Sense(" ".join(words)) if words in self._whole else super().sense(words)
        self._names[words] = Sense(listed.word, listed.kinds | kinds, value or listed.value, names, seat)

    def may_go_on(self, word: str) -> bool:
        return _spelling(word) in self._openers or super().may_go_on(word)

    def _longest_entry(self, words: Words) -> tuple[int, Sense]:
        """A phrase of ours ends where a name begins: "hold the fort" is not in "hold the Fort Capuzzo"."""
        length, sense = super()._longest_entry(words)
        spelt = tuple(map(_spelling, words))
        for start in () if spelt[:length] in self._names else range(1, length):
            if any(spelt[start:end] in self._names for end in range(length + 1, len(words) + 1)):
                return super()._longest_entry(words[:start])
        return length, sense

    def sense(self, words: Words) -> Sense:
        if (name := tuple(map(_spelling, words))) in self._names:
            return self._names[name]
        listed = super().sense(words)
        word = listed.word
        if "ARM" in listed.kinds:
            return self._names.get((listed.value,), listed)._replace(word=word)
        if len(words) > 1:
            return listed
        if turn := re.fullmatch(r"turn ?(\d+)", word):
            return Sense(word, frozenset({"LABEL", "TURN"}), turn[1])
        if at := hex_named(word):
            return Sense(word, _HEX_KINDS, at, (at,))
        if re.search(r"\d[-: ]|battle \d", word):
            return Sense(word, frozenset({"GLUE", "FILLER"}))
        return listed if listed.kinds or not word.isalpha() else self._respelt(word) or listed

    def _respelt(self, word: str) -> Sense | None:
        near = process.extract(word, self._long_names, scorer=OSA.distance, score_cutoff=1)
        if len(near) == 1 and near[0][0][0] == word[0]:
            return self._names[near[0][0],]._replace(word=word, guessed=True)
        return self.respelt(word)

    def lex(self, line: str) -> list[Token]:
        tokens = namesakes.without_near_misses(super().lex(line), line, self._numbered)
        if len(tokens) == 2 and has(tokens[:1], "ADVANCE", "JOIN") and has(tokens[1:], "COLON"):
            return [tokens[0]._replace(kinds=frozenset({"LABEL"})), tokens[1]]
        for at, token in enumerate(tokens):
            before, after = tokens[max(0, at - 2) : at], tokens[at + 1 : at + 3]
            named = hex_named(token.word) if has([token], "UNIT", "FOE") else None
            if named and namesakes.is_hex(tokens, at, held=named in self._targets):
                token = tokens[at] = token._replace(kinds=_HEX_KINDS, value=named, names=(named,))
            if self._setting_up and "AT" in token.kinds and has(before[-1:], "UNIT", "TYPE"):
                tokens[at] = token._replace(kinds=token.kinds - {"AT"})  # It says where the unit is to be.
            elif token.word == "pass" and before and before[-1].word == "the":
                tokens[at] = token._replace(kinds=frozenset({"SCENERY"}))
            elif token.word in _SPELT.values() and not _is_unit(before[-1:], after[:1]):
                tokens[at] = token._replace(
                    kinds=token.kinds - {"UNIT"}, names=token.names[len(own(token)) :]
                )
            elif token.word[0] == "t" and "HEX" in token.kinds and has(after[1:], "SIDE"):
                tokens[at] = token._replace(
                    kinds=frozenset({"LABEL", "TURN"}), value=token.word[1:], names=()
                )
            elif "HEX" in token.kinds and has(before[1:], "OPEN") and before[0].names == token.names:
                tokens[at] = token._replace(kinds=frozenset({"GLUE", "FILLER"}))  # "Weston (D-4)"
        return tokens


def _is_unit(before: list[Token], after: list[Token]) -> bool:
    """Tell the unit in "the first holds" from the "first" of "First, Tanks to D-6" and "lose 3rd first"."""
    if before and before[0].word in ("the", "my", "our"):
        return True
    return (not before or has(before, "MARK", "MOVE")) and not has(after, "COMMA", "COLON", "ATTACK", "THEN")


_lexicon = lru_cache(maxsize=16)(HexLexicon)


def lexicon_of(position: HexPosition, side: str) -> HexLexicon:
    """`position` is the side's view, so no hidden unit's name is a word."""
    scenario, enemy = position.scenario, position.scenario.enemy_of(side)
    units = tuple((unit.name, unit.group) for unit in position.units if unit.side == side)
    foes = tuple(unit.name for unit in position.present(enemy))
    places = tuple((name, place.at) for name, place in scenario.places.items())
    shared = {hex_named(word) for name in foes for word in split(name)}
    targets = frozenset(unit.at for unit in position.troops(enemy) if unit.at in shared)
    regions = (*scenario.fronts,), (*scenario.areas,), (*scenario.roads,)
    return _lexicon(_Names(side, enemy, units, foes, places, *regions, bool(position.placing), targets))
