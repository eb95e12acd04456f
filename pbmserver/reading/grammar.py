"""Finds the orders among a line's tokens, with a game's Lark grammar.

The terminals are classes of words, and a token may be in several. Every class that the LALR parser can take
is followed, so an order may have several parses. FILLER words and balanced brackets inside an order are
passed over. The grammar must not nest, and its lists must be written with + or *.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import lark
from lark.parsers.lalr_interactive_parser import InteractiveParser

from pbmserver.reading.words import Token

Kinds = tuple[frozenset[str], ...]
_Steps = tuple[tuple[str, int], ...]
"""Terminals, each with the index of its token."""

# Of all the ways to divide a line into orders, the cheapest is taken.
_ORDER, _UNSEPARATED, _SPARE_WORD, _LINKING_WORD, _STRAY_WORD = 2, 2, 2, 8, 20
_SPARE = frozenset({"MARK", "GLUE", "LEAD", "HEAD", "REVISE"})
_MOST_PARSES = 4


class Leaf(NamedTuple):
    terminal: str
    at: int
    """The index of its token in `OrderPhrase.tokens`."""


@dataclass(frozen=True, eq=False)
class Parse:
    """A rule of the grammar with what it matched. Phrases of the same shape share one, so it can be a key."""

    rule: str
    children: tuple["Parse | Leaf", ...]

    def find(self, *rules: str) -> list["Parse"]:
        """Return the outermost parts that matched any of these rules, in the order written."""
        parts = (child for child in self.children if isinstance(child, Parse))
        return [found for part in parts for found in ([part] if part.rule in rules else part.find(*rules))]

    def leaves(self, *terminals: str) -> list[Leaf]:
        """Return the leaves of these terminals, or with none given, all."""
        nested = (child.leaves() if isinstance(child, Parse) else [child] for child in self.children)
        return [leaf for some in nested for leaf in some if not terminals or leaf.terminal in terminals]


class OrderPhrase(NamedTuple):
    """The tokens of one order, and each way to parse them."""

    tokens: Sequence[Token]
    parses: tuple[Parse, ...]
    at: int
    """The index of its first token in the line."""

    def words(self, part: Parse, *terminals: str) -> list[Token]:
        """Return the tokens that a part matched, or only those of some terminals."""
        return [self.tokens[leaf.at] for leaf in part.leaves(*terminals)]


class _NoLexer(lark.lexer.Lexer):
    """Tokens are fed one by one, so Lark has nothing to split."""

    def __init__(self, _: Any) -> None:
        pass

    def lex(self, *_: Any) -> Iterator[lark.Token]:
        return iter(())


class _State:
    """The parser after some terminals. The grammar does not nest, so there are few such states."""

    def __init__(self, parser: InteractiveParser, known: dict[tuple[int, ...], "_State"]) -> None:
        self._parser = parser
        self._known = known
        self._choices = frozenset(parser.choices())
        self._moves: dict[frozenset[str], list[tuple[str, _State]]] = {}
        self.final = "$END" in self._choices and self._fed("$END") is not None

    def _fed(self, terminal: str) -> InteractiveParser | None:
        parser: InteractiveParser = self._parser.copy(deepcopy_values=False)
        try:
            parser.feed_token(lark.Token(terminal, ""))
        except lark.UnexpectedToken:
            return None
        return parser

    def moves(self, kinds: frozenset[str]) -> list[tuple[str, "_State"]]:
        if kinds not in self._moves:
            fed = [(terminal, self._fed(terminal)) for terminal in sorted(kinds & self._choices)]
            self._moves[kinds] = [(terminal, self._state(parser)) for terminal, parser in fed if parser]
        return self._moves[kinds]

    def _state(self, parser: InteractiveParser) -> "_State":
        stack = tuple(parser.parser_state.state_stack)
        if stack not in self._known:
            self._known[stack] = _State(parser, self._known)
        return self._known[stack]


class Grammar:
    """Each alternative of the rule `start` is one rule, which becomes `Parse.rule`.

    A mode is a terminal that stands for no word and opens more alternatives: `start: order | WINTER mention`.
    The mode "" has the alternatives with no such terminal.
    """

    def __init__(self, *files: Path, costs: Mapping[str, int] | None = None, longest: int = 60) -> None:
        """The files are joined into one grammar. `longest` is the most tokens in an order.

        `costs` makes an order less likely if it is in a mode, or opens with a class, of that name.
        """
        self._files = files
        self._costs = costs or {}
        self._longest = longest
        self._divide = lru_cache(maxsize=1 << 11)(self._cheapest_division)
        self._parse = lru_cache(maxsize=1 << 11)(self._build_parse)

    @cached_property
    def _parser(self) -> lark.Lark:
        text = "\n".join(file.read_text(encoding="utf-8") for file in self._files)
        return lark.Lark(text, parser="lalr", lexer=_NoLexer, maybe_placeholders=False)

    @cached_property
    def terminals(self) -> frozenset[str]:
        symbols = (symbol for rule in self._parser.rules for symbol in rule.expansion)
        return frozenset(symbol.name for symbol in symbols if symbol.is_term)

    @cached_property
    def _start(self) -> _State:
        parser = self._parser.parse_interactive("")
        # These states only say what may come next, so they build no trees.
        parser.parser_state.parse_conf.callbacks = {}
        return _State(parser, {})

    def scan(self, tokens: Sequence[Token], modes: tuple[str, ...] = ("",)) -> tuple[list[OrderPhrase], int]:
        """Return a line's orders, and a cost that is higher the more words they leave over."""
        cost, spans = self._divide(tuple([token.kinds for token in tokens]), modes)
        return [OrderPhrase(tokens[start:end], parses, start) for start, end, parses in spans], cost

    def whole(self, tokens: Sequence[Token], mode: str = "") -> OrderPhrase | None:
        """Return the one order that takes all these tokens, if there is one."""
        phrases = self.scan(tokens, (mode,))[0] if len(tokens) <= self._longest else []
        return phrases[0] if phrases and len(phrases[0].tokens) == len(tokens) else None

    def _cheapest_division(
        self, kinds: Kinds, modes: tuple[str, ...]
    ) -> tuple[int, list[tuple[int, int, tuple[Parse, ...]]]]:
        costs = [0] * (len(kinds) + 1)
        best: dict[int, tuple[int, str, list[_Steps]]] = {}
        for start in reversed(range(len(kinds))):
            costs[start] = costs[start + 1] + (_cost_if_left_over(kinds[start]))
            for mode in modes:
                for length, parses in self._parses(kinds[start : start + self._longest], mode):
                    cost = costs[start + length] + _ORDER + self._costs.get(mode, 0)
                    cost += max(self._costs.get(kind, 0) for kind in kinds[start])
                    cost += _UNSEPARATED if start + length in best else 0
                    if cost <= costs[start]:
                        costs[start], best[start] = cost, (length, mode, parses)
        spans = []
        at = 0
        while at < len(kinds):
            length, mode, parses = best.get(at, (1, "", []))
            if parses:
                spans.append((at, at + length, tuple(self._parse(mode, steps) for steps in parses)))
            at += length
        return costs[0], spans

    def _parses(self, kinds: Kinds, mode: str) -> Iterator[tuple[int, list[_Steps]]]:
        """Yield each length at which these tokens start with a whole order, and its parses."""
        opening = self._start.moves(frozenset({mode}))[0][1] if mode else self._start
        live: dict[_State, list[_Steps]] = {opening: [()]}
        depth = 0
        for at, classes in enumerate(kinds):
            bracket = ("OPEN" in classes) - ("CLOSE" in classes)
            depth += bracket
            if depth < 0:
                return
            taken: dict[_State, list[_Steps]] = {}
            for state, parses in live.items():
                for terminal, following in state.moves(classes):
                    taken.setdefault(following, []).extend((*steps, (terminal, at)) for steps in parses)
            ended = live if bracket < 0 else taken
            whole = [steps for state, parses in ended.items() if state.final for steps in parses]
            if bracket < 0:
                whole = [steps for steps in whole if steps[-1][1] == at - 1] + [
                    steps for state, parses in taken.items() if state.final for steps in parses
                ]
            if whole and not depth:
                # A word is filler only where the grammar has no use for it.
                most = max(map(len, whole))
                yield at + 1, [steps for steps in whole if len(steps) == most][:_MOST_PARSES]
            if at and (bracket or "FILLER" in classes):
                for state, parses in live.items():
                    taken.setdefault(state, []).extend(parses)
            if not taken:
                return
            live = {state: parses[:_MOST_PARSES] for state, parses in taken.items()}

    def _build_parse(self, mode: str, steps: _Steps) -> Parse:
        parser = self._parser.parse_interactive("")
        for terminal, at in ((mode, -1), *steps) if mode else steps:
            parser.feed_token(lark.Token(terminal, str(at)))
        return _converted(parser.feed_token(lark.Token("$END", "")).children[-1])


def _cost_if_left_over(kinds: frozenset[str]) -> int:
    if "LINKING" in kinds:
        return _LINKING_WORD
    return _SPARE_WORD if kinds & _SPARE else _STRAY_WORD


def _converted(tree: lark.Tree[lark.Token]) -> Parse:
    children = (
        _converted(it) if isinstance(it, lark.Tree) else Leaf(it.type, int(it)) for it in tree.children
    )
    return Parse(str(tree.data), tuple(children))
