"""A line as tokens, each with every class that its words could belong to."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from pbmserver.games.diplomacy.board import COASTS, Board
from pbmserver.games.diplomacy.reading.names import gazetteer
from pbmserver.games.diplomacy.reading.vocabulary import Words, fold, respelt, vocabulary

_DASH = r"\-‐-―−⁃─━=~"
_ARROW = r">→⇒⇨⇾↦↠↣⇢⇛⟶⟹⟼➔➙-➿⮕⭢►▶▸»›\uf0e0\uf0e8👉"
_WORD = re.compile(
    rf"""(?P<address>(?:https?://|www\.)\S+|(?<![\w.+-])[\w.+-]+@\w[\w-]*\.[\w.-]*\w)
    |(?P<initials>\b(?:[A-Z]\.){{2}}[A-Z]\b\.?)
    |(?P<letter>\b[AF](?=[A-Z][a-z]{{2}}))
    |(?P<date>\b[sfwSFW]'?(?:\d{{4}}|\d\d)[mrabMRAB]?\b)
    |(?P<dash>[{_DASH}]*[{_ARROW}]+|[{_DASH}]+(?![{_DASH}])(?<!~)|\b[àè]\b)
    |(?P<word>[^\W\d_]+(?:'[^\W\d_]+)?|\d(?:st|nd|rd|th)\b)
    |(?P<emoji>(?<!\w):[a-z+][a-z_0-9]*:(?!\w))
    |(?P<number>\#?\d+(?:[:.]\d+)*)
    |(?P<aside>\#+|//+|<-+|←)
    |(?P<pause>\.\.+)
    |(?P<ornament>[:;]-?[)DP](?!\w)|:-?\((?!\S)|[<\[]/?(?:[biup]|em|strong|code|pre|br|li)\ ?/?[>\]])
    |(?P<mark>[.!?,;:()\[\]{{}}/&+@~<↔⇄≠❌❎✗✘✖🚫⛔❓❔🤔])""",
    re.VERBOSE,
)
_SAME = {
    "dash": "-",
    "aside": "#",
    "pause": ",",
    "[": "(",
    "{": "(",
    "]": ")",
    "}": ")",
    "❓": "?",
    "❔": "?",
}
_MARKS = {
    ".": {"STOP"},
    "!": {"STOP"},
    "?": {"STOP", "QUESTION"},
    ";": {"STOP", "SEMICOLON"},
    "(": {"OPEN"},
    ")": {"CLOSE"},
    "#": {"ASIDE"},
    "-": {"DASH", "SLASH"},
    "🤔": {"SUPPOSAL"},
    **{mark: {"CANCEL"} for mark in "~≠❌❎✗✘✖🚫⛔"},
}
_SEASONS = frozenset({"spring", "spr", "summer", "fall", "autumn", "winter"})
_NONE: frozenset[str] = frozenset()
_AFTER_ABBREVIATION = frozenset({"TO", "HOLD", "SUPPORT", "CONVOY", "RETREAT", "MOVE"})


class Sense(NamedTuple):
    """What some words can mean."""

    word: str
    kinds: frozenset[str]
    value: str = ""
    provinces: tuple[str, ...] = ()
    power: str = ""
    guessed: bool = False


class Token(NamedTuple):
    word: str
    kinds: frozenset[str]
    value: str
    provinces: tuple[str, ...]
    power: str
    guessed: bool
    text: str
    start: int
    end: int


def lex(board: Board, line: str) -> list[Token]:
    words, spans = _split(line)
    tokens = []
    at = 0
    while at < len(words):
        length, sense = 1, _sense(board, (words[at],))
        if _may_go_on(board, words[at]):
            length, sense = _longest(board, tuple(words[at : at + 6]))
        start, end = spans[at][0], spans[at + length - 1][1]
        tokens.append(Token(*sense, line[start:end], start, end))
        at += length
    for at, token in enumerate(tokens):
        if token.power and gazetteer(board).namesakes.get(token.power) in token.provinces:
            tokens[at] = _power_or_place(token, tokens[max(0, at - 1) : at], tokens[at + 1 : at + 7])
    return _in_context(board, _without_echoes(tokens))


def _power_or_place(token: Token, before: list[Token], after: list[Token]) -> Token:
    """Settle a name such as Carthage, which a power shares with a province."""
    if after and after[0].word == ":" and not (before and before[0].kinds & {"UNIT", "IN"}):
        # "Paris: A Paris holds" is a label, but "Paris: holds" and "Paris: to Burgundy" are orders.
        rest = after[1:]
        first = rest[0].kinds if rest else _NONE
        placed = any("PLACE" in other.kinds for other in rest)
        own_order = first & {"UNIT", "BUILD", "DISBAND"} or ("PLACE" in first and rest[1:])
        if not rest or (placed and own_order) or any(other.kinds & {"WAIVE", "ALL"} for other in rest):
            return token._replace(kinds=token.kinds - {"PLACE", "SEA"}, provinces=())
    elif before and (not after or before[0].kinds & {"UNIT", "TO", "IN"}):
        return token._replace(kinds=token.kinds - {"POWER"}, power="")
    return token


def _split(line: str) -> tuple[list[str], list[tuple[int, int]]]:
    joined = vocabulary().joined
    words, spans = [], []
    for match in _WORD.finditer(line):
        if match.lastgroup in ("ornament", "emoji"):
            continue
        word = _SAME.get(match.lastgroup or "") or _SAME.get(match[0]) or fold(match[0]) or match[0]
        if match.lastgroup == "initials":
            word = word.replace(".", "")
        if word in joined:
            words += joined[word]
            spans += [(match.start(), match.start() + 1), (match.start() + 1, match.end())]
        else:
            words.append(word)
            spans.append(match.span())
    return words, spans


@lru_cache(maxsize=1 << 14)
def _may_go_on(board: Board, word: str) -> bool:
    return word.isalpha() and (vocabulary().longest.get(word, 0) > 1 or gazetteer(board).may_start(word))


@lru_cache(maxsize=1 << 14)
def _longest(board: Board, words: Words) -> tuple[int, Sense]:
    for length in range(len(words), 1, -1):
        if words[length - 1].isalpha() and (sense := _sense(board, words[:length])).kinds:
            return length, sense
    return 1, _sense(board, words[:1])


@lru_cache(maxsize=1 << 15)
def _sense(board: Board, words: Words) -> Sense:
    known, names = vocabulary(), gazetteer(board)
    word = " ".join(words)
    kinds = set(known.classes.get(words, _NONE)) | _MARKS.get(word, set())
    value = known.values.get(words, "")
    if word.lstrip("#")[:1].isdigit() and not kinds:
        return Sense(word, frozenset({"NUMBER", "HARMLESS"}), word)
    if word in _SEASONS or re.fullmatch(r"[sfw]\d+[mrab]?", word):
        kinds.add("SEASON")
    # Names may have dots and hyphens between their words: "St. Petersburg", "Mid-Atlantic".
    name = tuple(part for part in words if part not in (".", "-"))
    stopped = any(mark == "." and (len(part) > 4 or part == "sea") for part, mark in pairwise(words))
    if not name or stopped or not all(map(str.isalpha, name)):
        return Sense(word, frozenset(kinds), value)
    power = names.powers.get(name, "")
    ordinary = (bool(kinds) and "COAST" not in kinds) or (bool(power) and len(word) > 4)
    naming = names.provinces(name, ordinary or ("-" in words and not names.is_hyphenated(name)))
    if naming and naming.guessed and len(name) > 1 and any(_is_verb(part) for part in (name[0], name[-1])):
        naming = None
    if power and not (kinds and len(word) <= 4):
        kinds.add("POWER")
    if naming:
        kinds.add("PLACE")
        if not board.waters.isdisjoint(naming.provinces):
            kinds.add("SEA")
        return Sense(word, frozenset(kinds), value, naming.provinces, power, naming.guessed)
    if not kinds and len(words) == 1:
        return _unknown(board, word)
    return Sense(word, frozenset(kinds), value, (), power)


def _is_verb(word: str) -> bool:
    return len(word) > 1 and bool(
        vocabulary().classes.get((word,), _NONE) & {"TO", "IN", "HOLD", "MOVE", "AND"}
    )


def _unknown(board: Board, word: str) -> Sense:
    if verb := respelt(word):
        return _sense(board, (verb,))._replace(word=word, guessed=True)
    named = len(word) > 3 and word[-1] == "s" and gazetteer(board).provinces((word[:-1],), True)
    if named and (len(word) > 4 or board.waters.issuperset(named.provinces)):
        return _sense(board, (word[:-1],))  # "Ruhr's", "NthS"
    stem = _sense(board, (word[:-2],)) if word[2:] and word[-2:].upper() in COASTS else None
    if stem and any(board.provinces[code].coasts for code in stem.provinces):
        return stem._replace(word=word, kinds=stem.kinds | {"WITH_COAST"}, value=word[-2:].upper())
    return Sense(word, _NONE)


def _without_echoes(tokens: list[Token]) -> list[Token]:
    """Drop a bracket that only says the name before it again: "Munich (Mun)"."""
    echoes = {
        at + step
        for at, token in enumerate(tokens[:-2])
        if at and token.word == "(" and tokens[at + 2].word == ")"
        if len(named := tokens[at - 1].provinces) == 1 and named[0] in tokens[at + 1].provinces
        for step in range(3)
    }
    return [token for at, token in enumerate(tokens) if at not in echoes] if echoes else tokens


def _in_context(board: Board, tokens: list[Token]) -> list[Token]:
    """Settle what a token's neighbours decide."""
    settled: list[Token] = []
    for at, token in enumerate(tokens):
        if len(token.word) < 3 and _is_initial(board, settled[-1:], token, tokens[at + 1 : at + 4]):
            token = token._replace(kinds=frozenset({"FILLER", "INITIAL"}))
        elif len(token.word) == 1:
            after = tokens[at + 1 : at + 3]
            if token.word == "." and settled and after and _abbreviates(settled, after):
                continue
            placed = any("PLACE" in other.kinds for other in after[: 1 + _opens(after)])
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
            token = token._replace(kinds=token.kinds - {"PLACE", "SEA"}, provinces=())  # Not Bothnia.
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
