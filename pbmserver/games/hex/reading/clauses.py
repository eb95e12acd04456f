"""Cuts a sentence into clauses that grammar/hex.lark accepts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from lark import Lark, Token, Tree, UnexpectedToken

from pbmserver.games.hex.reading.words import SEPARATORS, HexWord
from pbmserver.resources import GRAMMAR

MAX_WORDS = 300
MAX_CLAUSE = 80
# "And" more often joins a list than two clauses, so a cut there has the second highest cost.
_CUTS = {"_COMMA": 1, "_THEN": 1, "_AND": 2}
_BARE_CUT = 3
_FOLLOWS_ON = ("_ATTACK", "_JOIN", "_ADVANCE", "_NO_ADVANCE")


@dataclass(frozen=True)
class HexClause:
    kind: str
    """A rule of the grammar."""
    words: Sequence[HexWord]
    parts: dict[str, list[list[HexWord]]]
    """The words of each rule inside it, in the order in which they were written."""

    @property
    def everybody(self) -> bool:
        """Whether its subject is "all" or "the rest"."""
        return any(self.each("subject"))

    @property
    def corrects(self) -> bool:
        return self.has("SORRY") or self.words[0].text == "change"

    def has(self, terminal: str) -> bool:
        return any(word.kind == terminal for word in self.words)

    def each(self, rule: str) -> list[list[HexWord]]:
        return self.parts.get(rule, [])

    def hexes(self, *rules: str) -> list[str]:
        return [word.text for rule in rules for part in self.each(rule) for word in part]


@cache
def _parser() -> Lark:
    return Lark((GRAMMAR / "hex.lark").read_text("utf-8"), parser="lalr")


def _clause(tree: Tree[Token], words: Sequence[HexWord]) -> HexClause:
    parts: dict[str, list[list[HexWord]]] = {}
    for node in tree.iter_subtrees_topdown():
        own = [words[int(child)] for child in node.children if isinstance(child, Token)]
        parts.setdefault(str(node.data), []).append(own)
    order = tree.children[-1] if tree.data == "instead" else tree
    assert isinstance(order, Tree), "the grammar has a rule there"
    return HexClause(str(order.data), words, parts)


def _beginnings(words: Sequence[HexWord]) -> Iterator[HexClause]:
    """Yield each clause that the words could begin with."""
    tokens = [Token(word.kind, str(number)) for number, word in enumerate(words[:MAX_CLAUSE])]
    scout = _parser().parse_interactive("")
    for end, word in enumerate(words[:MAX_CLAUSE], 1):
        try:
            scout.feed_token(tokens[end - 1])
        except UnexpectedToken:
            return
        following = words[end].kind if end < len(words) else "_COMMA"
        at_cut = following in SEPARATORS or (word.kind == "HEX" and following in _FOLLOWS_ON)
        if at_cut and "$END" in scout.choices():
            # Starting again is quicker than copying a parser.
            reader = _parser().parse_interactive("")
            with suppress(UnexpectedToken):
                for token in tokens[:end]:
                    reader.feed_token(token)
                yield _clause(reader.feed_eof(), words[:end])


def readings(words: Sequence[HexWord]) -> list[list[HexClause]]:
    """Return the best way to read a sentence; two, if it has more than one; or none."""
    best: dict[int, tuple[int, list[list[HexClause]]]] = {0: (0, [[]])}
    for start in range(len(words) if len(words) <= MAX_WORDS else 0):
        if start not in best:
            continue
        price, ways = best[start]
        for clause in _beginnings(words[start:]):
            end = start + len(clause.words)
            cut = _CUTS.get(words[end].kind, _BARE_CUT) if end < len(words) else 0
            following = end + (0 < cut < _BARE_CUT)
            if cut and following == len(words):
                continue  # It breaks off.
            longer = [[*way, clause] for way in ways]
            rival_price, rivals = best.get(following, (price + cut, []))
            if price + cut <= rival_price:
                best[following] = price + cut, [*(rivals if price + cut == rival_price else []), *longer][:2]
    return best[len(words)][1] if words and len(words) in best else []
