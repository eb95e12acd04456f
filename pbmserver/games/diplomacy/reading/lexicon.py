"""The words of Diplomacy orders on one map: grammar/order-words.toml, and the map's names."""

import re
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from pbmserver.games.diplomacy.board import COASTS, Board
from pbmserver.games.diplomacy.reading.names import gazetteer
from pbmserver.reading import Lexicon, Sense, Token, has
from pbmserver.reading.words import Words
from pbmserver.resources import GRAMMAR

# The A of "APar", and a phase such as "S1901M".
_OWN_WORDS = r"\b[AF](?=[A-Z][a-z]{2})|\b[sfwSFW]'?(?:\d{4}|\d\d)[mrabMRAB]?\b"
_SEASONS = frozenset({"spring", "spr", "summer", "fall", "autumn", "winter"})
_NONE: frozenset[str] = frozenset()
_AFTER_ABBREVIATION = frozenset({"TO", "HOLD", "SUPPORT", "CONVOY", "RETREAT", "MOVE"})


class DiplomacyLexicon(Lexicon):
    def __init__(self, board: Board, *files: Path) -> None:
        """`files` add the words of another game on the same map."""
        super().__init__(GRAMMAR / "order-words.toml", *files, pattern=_OWN_WORDS)
        self._board = board
        self._gazetteer = gazetteer(board)

    def lex(self, line: str) -> list[Token]:
        tokens = super().lex(line)
        for at, token in enumerate(tokens):
            if token.seat and self._gazetteer.namesakes.get(token.seat) in token.names:
                tokens[at] = _power_or_place(token, tokens[max(0, at - 1) : at], tokens[at + 1 : at + 7])
        return _in_context(self._board, _without_echoes(tokens))

    def may_go_on(self, word: str) -> bool:
        return word.isalpha() and (super().may_go_on(word) or self._gazetteer.may_start(word))

    def sense(self, words: Words) -> Sense:
        listed, names = super().sense(words), self._gazetteer
        word, kinds = listed.word, set(listed.kinds)
        if word in _SEASONS or re.fullmatch(r"[sfw]\d+[mrab]?", word):
            kinds.add("SEASON")
        # Names may have dots and hyphens between their words: "St. Petersburg", "Mid-Atlantic".
        name = tuple(part for part in words if part not in (".", "-"))
        stopped = any(mark == "." and (len(part) > 4 or part == "sea") for part, mark in pairwise(words))
        if not name or stopped or not all(map(str.isalpha, name)):
            return listed._replace(kinds=frozenset(kinds))
        power = names.powers.get(name, "")
        ordinary = (bool(kinds) and "COAST" not in kinds) or (bool(power) and len(word) > 4)
        naming = names.provinces(name, ordinary or ("-" in words and not names.is_hyphenated(name)))
        if naming and naming.guessed and len(name) > 1 and any(map(self._is_verb, (name[0], name[-1]))):
            naming = None
        if power and not (kinds and len(word) <= 4):
            kinds.add("POWER")
        if naming:
            kinds |= {"PLACE"} if self._board.waters.isdisjoint(naming.provinces) else {"PLACE", "SEA"}
            return Sense(word, frozenset(kinds), listed.value, naming.provinces, power, naming.guessed)
        if not kinds and len(words) == 1:
            return self.respelt(word) or self._with_ending(word)
        return Sense(word, frozenset(kinds), listed.value, (), power if "POWER" in kinds else "")

    def _is_verb(self, word: str) -> bool:
        return len(word) > 1 and bool(super().sense((word,)).kinds & {"TO", "IN", "HOLD", "MOVE", "AND"})

    def _with_ending(self, word: str) -> Sense:
        """Read a name with an S or a coast run on to it: "Ruhr's", "NthS", "SpaNC"."""
        board = self._board
        named = len(word) > 3 and word[-1] == "s" and self._gazetteer.provinces((word[:-1],), True)
        if named and (len(word) > 4 or board.waters.issuperset(named.provinces)):
            return self.known((word[:-1],))
        stem = self.known((word[:-2],)) if word[2:] and word[-2:].upper() in COASTS else None
        if stem and any(board.provinces[code].coasts for code in stem.names):
            return stem._replace(word=word, kinds=stem.kinds | {"WITH_COAST"}, value=word[-2:].upper())
        return Sense(word)


@lru_cache(maxsize=16)
def lexicon_of(board: Board) -> DiplomacyLexicon:
    return DiplomacyLexicon(board)


def _power_or_place(token: Token, before: list[Token], after: list[Token]) -> Token:
    """Settle a name such as Carthage, which a power shares with a province."""
    if after and after[0].word == ":" and not (before and before[0].kinds & {"UNIT", "IN"}):
        # "Paris: A Paris holds" is a label, but "Paris: holds" and "Paris: to Burgundy" are orders.
        rest = after[1:]
        first = rest[0].kinds if rest else _NONE
        placed = any("PLACE" in other.kinds for other in rest)
        own_order = first & {"UNIT", "BUILD", "DISBAND"} or ("PLACE" in first and rest[1:])
        if not rest or (placed and own_order) or any(other.kinds & {"WAIVE", "ALL"} for other in rest):
            return token._replace(kinds=token.kinds - {"PLACE", "SEA"}, names=())
    elif before and (not after or before[0].kinds & {"UNIT", "TO", "IN"}):
        return token._replace(kinds=token.kinds - {"POWER"}, seat="")
    return token


def _without_echoes(tokens: list[Token]) -> list[Token]:
    """Drop a bracket that only says the name before it again: "Munich (Mun)"."""
    echoes = {
        at + step
        for at, token in enumerate(tokens[:-2])
        if at and token.word == "(" and tokens[at + 2].word == ")"
        if len(named := tokens[at - 1].names) == 1 and named[0] in tokens[at + 1].names
        for step in range(3)
    }
    return [token for at, token in enumerate(tokens) if at not in echoes] if echoes else tokens


def _in_context(board: Board, tokens: list[Token]) -> list[Token]:
    """Settle what a token's neighbours decide."""
    settled: list[Token] = []
    for at, token in enumerate(tokens):
        if at and len(token.word) < 3 and _is_initial(board, settled[-1:], token, tokens[at + 1 : at + 4]):
            token = token._replace(kinds=frozenset({"FILLER", "INITIAL"}))
        elif len(token.word) == 1:
            after = tokens[at + 1 : at + 3]
            if token.word == "." and settled and after and _abbreviates(settled, after):
                continue
            placed = has(after[: 1 + _opens(after)], "PLACE")
            if token.word in "af" and (placed or token.text == "a"):
                token = token._replace(kinds=token.kinds - {"UNIT_WORD"})
            elif token.word == "s" and settled and _is_south(settled[-1], after):
                token = token._replace(kinds=token.kinds | {"COAST"}, value="SC")
            elif token.word == "2" and placed and _is_to(settled):
                token = token._replace(kinds=frozenset({"TO"}))
            elif _is_nationality(settled[-2:], token, after):
                token = token._replace(kinds=frozenset({"FILLER"}))
        elif token.word == "st" and settled and settled[-1].word == ")":
            token = token._replace(kinds=frozenset({"HOLD"}))  # The British "stands".
        elif token.word == "both" and _is_between(settled[-1:], "DISBAND", [token], "PLACE"):
            token = token._replace(kinds=token.kinds - {"PLACE", "SEA"}, names=())  # Not Bothnia.
        elif token.word == "on" and _is_between(settled[-1:], "UNIT_WORD", tokens[at + 2 : at + 3], "SHORE"):
            token = token._replace(kinds=token.kinds - {"TO"})  # "A fleet on the north coast" is there now.
        elif len(token.word) == 2 and _is_nationality(settled[-2:], token, tokens[at + 1 : at + 3]):
            token = token._replace(kinds=frozenset({"FILLER"}))
        elif token.word == "con" and _is_between(settled[-1:], "SEA", tokens[at + 1 : at + 2], "UNIT"):
            token = token._replace(kinds=token.kinds | {"CONVOY"})
        settled.append(token)
    return settled


def _is_between(before: list[Token], kind_before: str, after: list[Token], kind_after: str) -> bool:
    return bool(before and after) and kind_before in before[0].kinds and kind_after in after[0].kinds


def _is_initial(board: Board, before: list[Token], token: Token, after: list[Token]) -> bool:
    """Say whether a letter or two stand for the power of a helped unit: "S Fr. A Par", "S G A Mun"."""
    if not before or before[0].kinds.isdisjoint(("SUPPORT", "CONVOY")) or not token.text[0].isupper():
        return False
    unit = [other for other in after if other.word != "."]
    typed = _is_between(unit[:1], "UNIT", unit[1:], "PLACE") and "PLACE" not in token.kinds
    return typed and any(power.lower().startswith(token.word) for power in board.powers)


def _is_south(before: Token, after: list[Token]) -> bool:
    """Tell the S of "Spa (S)" and "- S. Spain" from a support."""
    if before.word in "(/":
        return not _names_unit(after)
    return "TO" in before.kinds and bool(after) and after[0].word == "."


def _is_to(before: list[Token]) -> bool:
    """Tell the 2 of "War 2 Gal" from the number of a list's second item."""
    return bool(before) and "PLACE" in before[-1].kinds and all(token.word != "1" for token in before)


def _is_nationality(before: list[Token], letter: Token, after: list[Token]) -> bool:
    """Say whether a letter or two are a power's initials, as in "S (T) F Ank"."""
    aided = len(before) == 2 and before[1].word == "(" and bool(before[0].kinds & {"SUPPORT", "CONVOY"})
    typed = len(after) == 2 and after[0].word == ")" and "UNIT" in after[1].kinds
    return aided and typed and letter.word.isalpha()


def _opens(tokens: list[Token]) -> bool:
    return bool(tokens) and tokens[0].word in ("(", ".", "in", "at")


def _names_unit(tokens: list[Token]) -> bool:
    following = [token for token in tokens if "CLOSE" not in token.kinds]
    return bool(following) and bool(following[0].kinds & {"UNIT", "PLACE", "POWER"})


def _abbreviates(settled: list[Token], after: list[Token]) -> bool:
    """Say whether a full stop only marks a short word: "A. Par. - Bur", "Mar supp. Par"."""
    earlier, before, following = settled[-2:][0], settled[-1], after[0]
    if before.word in ("e . g", "vs") or (following.start == before.end + 1 and "COAST" in following.kinds):
        return True
    if before.word in ("a", "f", "s", "c", "sup", "supp", "spt", "supt", "conv", "cvy", "ret"):
        return bool(following.kinds & {"PLACE", "UNIT", "TO"})
    if before.word in ("n", "e") and "TO" in earlier.kinds:
        return "PLACE" in following.kinds
    if earlier.word == "(" and len(before.word) == 1 and not following.kinds:
        return True  # A player's initial: "Germany (H. Vogel)".
    if before.kinds & {"POWER", "INITIAL"} and len(before.word) <= 4 and "PLACE" not in before.kinds:
        return "UNIT" in following.kinds
    if not before.kinds & {"PLACE", "COAST"}:
        return False
    if "TO" in following.kinds:
        return "PLACE" in after[-1].kinds and (following.word == "-" or following.text.islower())
    if following.kinds & _AFTER_ABBREVIATION:
        return len(following.word) == 1 or (following.text.islower() and not before.text.islower())
    return "CLOSE" in following.kinds or ("OPEN" in following.kinds and "COAST" in after[-1].kinds)
