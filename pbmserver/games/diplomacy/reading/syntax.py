"""Finding the orders among a line's tokens, with the grammar in grammar/orders.lark."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, NamedTuple

import lark
from lark.parsers.lalr_interactive_parser import InteractiveParser

from pbmserver.games.diplomacy.reading.lexer import Token
from pbmserver.resources import GRAMMAR

LONGEST_ORDER = 60
"""In words and marks."""

Kinds = tuple[frozenset[str], ...]
_Steps = tuple[tuple[str, int], ...]
"""Terminals, each with the index of its token."""

# Of all ways to divide a line into orders, the cheapest is taken.
_ORDER, _MENTION, _SPARE_WORD, _STRAY_WORD = 2, 5, 2, 20
_SPARE = frozenset({"HARMLESS", "COMMA", "DASH", "SLASH", "COLON", "STOP", "OPEN", "CLOSE"})
_SELDOM_FIRST = frozenset({"SUPPORT", "CONVOY", "HOLD"})
_MOST_PARSES = 4


class Name(NamedTuple):
    """A unit or a place as written: indexes of tokens, or None for what is left out."""

    place: int | None = None
    coast: int | None = None
    unit: int | None = None
    power: int | None = None


@dataclass
class Form:
    """One parse of an order. `verb` and the keys of `parts` are rules of the grammar."""

    verb: str
    parts: dict[str, list[Name]] = field(default_factory=dict)
    words: dict[str, list[int]] = field(default_factory=dict)
    """For the rules that name nothing, their tokens."""

    def names(self, *rules: str) -> list[Name]:
        return [name for rule in rules for name in self.parts.get(rule, ())]


class OrderPhrase(NamedTuple):
    """The tokens of one order, and each way to parse them."""

    tokens: Sequence[Token]
    forms: tuple[Form, ...]
    at: int

    @property
    def actors(self) -> set[str]:
        """The provinces that the ordered units could be in."""
        places = [name.place for form in self.forms for name in form.names("actor")]
        return {code for place in places if place is not None for code in self.tokens[place].provinces}


class Scan(NamedTuple):
    phrases: list[OrderPhrase]
    cost: int


class _NoLexer(lark.lexer.Lexer):
    """Tokens are fed one by one, so Lark has nothing to split."""

    def __init__(self, _: Any) -> None:
        pass

    def lex(self, *_: Any) -> Iterator[lark.Token]:
        return iter(())


@cache
def _parser() -> lark.Lark:
    grammar = (GRAMMAR / "orders.lark").read_text(encoding="utf-8")
    return lark.Lark(grammar, parser="lalr", lexer=_NoLexer, maybe_placeholders=False)


class _State:
    """The parser after some terminals. The grammar does not nest, so there are few such states."""

    def __init__(self, parser: InteractiveParser) -> None:
        self._parser = parser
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
            self._moves[kinds] = [(terminal, _state(parser)) for terminal, parser in fed if parser]
        return self._moves[kinds]


_STATES: dict[tuple[int, ...], _State] = {}


def _state(parser: InteractiveParser) -> _State:
    stack = tuple(parser.parser_state.state_stack)
    if stack not in _STATES:
        _STATES[stack] = _State(parser)
    return _STATES[stack]


@cache
def _opening(mode: str) -> _State:
    parser = _parser().parse_interactive("")
    # These states only say what may come next, so they build no trees.
    parser.parser_state.parse_conf.callbacks = {}
    start = _state(parser)
    return start.moves(frozenset({mode}))[0][1] if mode else start


def scan(tokens: Sequence[Token], modes: tuple[str, ...] = ("",)) -> Scan:
    """Find a line's orders. `modes` are the parts of the grammar to use; "" is that of plain orders."""
    cost, spans = _divide(tuple([token.kinds for token in tokens]), modes)
    return Scan([OrderPhrase(tokens[start:end], forms, start) for start, end, forms in spans], cost)


@lru_cache(maxsize=1 << 11)
def _divide(kinds: Kinds, modes: tuple[str, ...]) -> tuple[int, list[tuple[int, int, tuple[Form, ...]]]]:
    costs = [0] * (len(kinds) + 1)
    best: dict[int, tuple[int, str, list[_Steps]]] = {}
    for start in reversed(range(len(kinds))):
        costs[start] = costs[start + 1] + (_SPARE_WORD if kinds[start] & _SPARE else _STRAY_WORD)
        for mode in modes:
            for length, parses in _parses(kinds[start : start + LONGEST_ORDER], mode):
                cost = costs[start + length] + (_MENTION if mode == "WINTER" else _ORDER)
                cost += not kinds[start].isdisjoint(_SELDOM_FIRST)
                if cost <= costs[start]:
                    costs[start], best[start] = cost, (length, mode, parses)
    spans = []
    at = 0
    while at < len(kinds):
        length, mode, parses = best.get(at, (1, "", []))
        if parses:
            spans.append((at, at + length, tuple(_form(mode, steps) for steps in parses)))
        at += length
    return costs[0], spans


def _parses(kinds: Kinds, mode: str) -> Iterator[tuple[int, list[_Steps]]]:
    """Yield each length at which these tokens start with a whole order, and its parses."""
    live: dict[_State, list[_Steps]] = {_opening(mode): [()]}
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
            whole = [steps for steps in whole if steps[-1][1] == at - 1]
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


_NAMING = frozenset({"actor", "anyone", "helped", "someone", "target", "site", "typed", "off"})
_OWNING = frozenset({"carriers", "backers", "exception"})
_FIELDS = {"PLACE": "place", "COAST": "coast", "SHORE": "coast", "POWER": "power"}
_FIELDS |= {"UNIT": "unit", "UNIT_WORD": "unit"}


@lru_cache(maxsize=1 << 11)
def _form(mode: str, steps: _Steps) -> Form:
    parser = _parser().parse_interactive("")
    for terminal, at in ((mode, -1), *steps) if mode else steps:
        parser.feed_token(lark.Token(terminal, str(at)))
    order = parser.feed_token(lark.Token("$END", "")).children[-1]
    form = Form(str(order.data))
    _gather(form, [order] if mode == "TEST" else order.children, "")
    return form


def _gather(form: Form, children: list[Any], owner: str) -> None:
    for child in children:
        if not isinstance(child, lark.Tree):
            continue
        rule = str(child.data)
        leaves: list[lark.Token] = list(child.scan_values(lambda _: True))
        if rule in _NAMING:
            name = Name(**{_FIELDS[leaf.type]: int(leaf) for leaf in leaves if leaf.type in _FIELDS})
            role = {"typed": "actor", "anyone": "actor", "someone": "helped", "off": "target"}.get(rule, rule)
            form.parts.setdefault(owner or role, []).append(name)
        else:
            form.words.setdefault(rule, []).extend(int(leaf) for leaf in leaves)
            _gather(form, child.children, rule if rule in _OWNING else owner)
