"""Finds the stretches of a line that are the game's own orders, or that look like failed tries at one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from lark import Token, Tree, UnexpectedInput

from pbmserver.games.civilization.reading.words import FILLERS, DecreeWord, grammar

Node = Tree[Any]
_LONGEST = 80
_TERSE = 14
_VALUES = ("NUMBER", "MONEY", "FIGURE", "PLACE", "NATION", "DISASTER", "INSTITUTION", "COAST")
_UNITS = frozenset({"a", "f", "army", "fleet"})
_PEOPLE = frozenset(
    {"worker", "workers", "bureaucrat", "bureaucrats", "boat", "boats", "boatpeople", "refugees", "people"}
    | {"pop", "pops", "population", "settlers", "w", "crat", "crats"}
)
_LINKS = frozenset({"-", "to", "into", "in", "from", "at", "for", "on", "with", "/", "+", "of", "(", "back"})
_QUALIFIERS = frozenset(
    {"more", "extra", "less", "fewer", "each", "x", "times", "%", "k", "off", "apiece", "all"}
)
_LEADS = frozenset({"i", "we", "will", "ill", "please", "and", "also", "then", "-", "*", "•"})
_STOPS = frozenset(",;.!?")
VERBS = frozenset(
    {"convert", "pension", "retire", "fire", "sack", "lose", "build", "give", "send", "pay", "donate", "aid"}
    | {"accept", "sell", "buy", "purchase", "pass", "play", "discard", "sacrifice", "meltdown", "fallout"}
)


class DecreePhrase(NamedTuple):
    words: Sequence[DecreeWord]
    tree: Node | None
    """None if the words only look like an order. A token's `start_pos` is its index in `words`."""


def phrases(words: Sequence[DecreeWord]) -> list[DecreePhrase]:
    found, at, loose = [], 0, 0
    while at < len(words):
        phrase = _longest(words[at : at + _LONGEST]) if _may_start(words, at) else None
        if phrase is None or not _stands_alone(words, at, phrase):
            at += 1
            continue
        end = at + len(phrase.words)
        if _runs_on(words[end:]) or _is_led_into(words[:at], phrase):
            start = at - _clause_length(words[loose:at][::-1])
            end += _clause_length(words[end:])
            at, phrase = start, DecreePhrase(words[start:end], None)
        found += [*_attempts(words[loose:at]), phrase]
        if doubtful := _ambiguous_tail(phrase, words[end:]):
            found.append(DecreePhrase(doubtful, None))
            end += 1 + len(doubtful)
        at = loose = end
    return [*found, *_attempts(words[loose:])]


def _may_start(words: Sequence[DecreeWord], at: int) -> bool:
    """A place that ends a unit's order, as in "A Mar-Spa 2 workers to Bur", does not begin one of ours."""
    if not at or not words[at].can_be("PLACE"):
        return True
    before = words[at - 1].key
    return not (before in _UNITS or (before in _LINKS and at > 1))


def _longest(words: Sequence[DecreeWord]) -> DecreePhrase | None:
    """A word such as "Rome" may be a province or a nation, so try the likeliest senses, then the others."""
    found = filter(None, (_parsed(words, choice) for choice in (0, -1)))
    return max(found, key=lambda phrase: len(phrase.words), default=None)


def _parsed(words: Sequence[DecreeWord], choice: int) -> DecreePhrase | None:
    reader = grammar()[0].parse_interactive("")
    tokens: list[Token] = []
    for index, word in enumerate(words):
        choices = reader.choices()
        if senses := [sense for sense in word.senses if sense in choices]:
            try:
                reader.feed_token(token := Token(senses[choice], word.key, index))
            except UnexpectedInput:
                break
            tokens.append(token)
        elif not (tokens and word.key in FILLERS):
            break
    for size in range(len(tokens), 0, -1):
        reader = grammar()[0].parse_interactive("")
        with suppress(UnexpectedInput):
            for token in tokens[:size]:
                reader.feed_token(token)
            return DecreePhrase(words[: (tokens[size - 1].start_pos or 0) + 1], reader.feed_eof())
    return None


def _stands_alone(words: Sequence[DecreeWord], at: int, phrase: DecreePhrase) -> bool:
    """Everyday words such as "nothing" and "pass" are an order only with a line to themselves."""
    rest = words[at + len(phrase.words) :]
    if phrase.tree and phrase.tree.data == "defaults":
        return all(word.key in (".", "!", "-", "*") for word in (*words[:at], *rest))
    # "Mar-Spa, 2 workers" is one order, unless it goes on: "Mar-Spa, 2 workers Par-Bur".
    return not (
        "," in (word.key for word in phrase.words[-3:-1]) and _is_route(phrase.words) and _clause_length(rest)
    )


def _is_route(words: Sequence[DecreeWord]) -> bool:
    return len(words) > 2 and words[1].key in ("-", "to") and all(words[n].can_be("PLACE") for n in (0, 2))


def _ambiguous_tail(phrase: DecreePhrase, rest: Sequence[DecreeWord]) -> Sequence[DecreeWord]:
    """Return the end of "2 workers Par-Bur and Mar-Spa", which may move workers or an army."""
    migrates = phrase.tree and phrase.tree.data == "migrate"
    if migrates and _is_route(rest[1:]) and rest[0].key in (",", "and") and not _longest(rest[1:_LONGEST]):
        return rest[1 : 1 + _clause_length(rest[1:])]
    return ()


def _runs_on(rest: Sequence[DecreeWord]) -> bool:
    """Say whether the next words would change an order's sense: "pension 2 | more", "$20 | for Piedmont"."""
    if not rest or _longest(rest[:_LONGEST]):
        return False
    if rest[0].key in _LINKS:
        return len(rest) > 1 and (rest[1].can_be(*_VALUES) or rest[1].key in _PEOPLE | _QUALIFIERS)
    return rest[0].can_be(*_VALUES) or rest[0].key in _QUALIFIERS | _PEOPLE | {"builds"}


def _is_led_into(before: Sequence[DecreeWord], phrase: DecreePhrase) -> bool:
    """The same for the words before: "1- | 2 workers", "another | 2 workers", "A Par-Bur with | ..."."""
    if not before:
        return False
    last = before[-1]
    ranged = last.key in ("-", "/") and last.end == phrase.words[0].start and len(before) > 1
    return last.key in _QUALIFIERS | {"another", "half"} or (ranged and before[-2].can_be("NUMBER"))


def _clause_length(words: Sequence[DecreeWord]) -> int:
    return next((n for n, word in enumerate(words) if word.key in _STOPS), len(words))


def _attempts(words: Sequence[DecreeWord]) -> Iterator[DecreePhrase]:
    at = 0
    while at < len(words):
        clause = words[at : at + _clause_length(words[at:])]
        at += len(clause) + 1
        if len(clause) > 1 and clause[0].can_be("NUMBER") and clause[1].key in (")", ":"):
            clause = clause[2:]
        while clause and clause[0].key in _LEADS:
            clause = clause[1:]
        if clause and _looks_like_an_order(clause):
            yield DecreePhrase(clause, None)


def _looks_like_an_order(clause: Sequence[DecreeWord]) -> bool:
    keys = [word.key for word in clause]
    places = sum(word.can_be("PLACE") for word in clause)
    figures = [n for n, word in enumerate(clause) if word.can_be("NUMBER", "FIGURE")]
    people = [n for n, key in enumerate(keys) if key in _PEOPLE]
    counted = any(n - 1 in figures for n in people)
    if any(key in _UNITS and word.can_be("PLACE") for key, word in zip(keys, clause[1:], strict=False)):
        # A unit's own order is for Diplomacy's reader, unless it also moves people.
        return counted or (keys[0] in VERBS - {"send", "play", "give"})
    if people and (places > 1 or (places and (counted or "-" in keys)) or (counted and people[0] == 1)):
        return True
    if places > 1 and "-" in keys and any(clause[n].text.isdecimal() and len(keys[n]) < 3 for n in figures):
        return _UNITS.isdisjoint(keys)  # "2 Par-Bur" must not move the army.
    if figures[:1] == [0] and _is_route(clause[1:]):
        return True
    if len(clause) > _TERSE:
        return False
    money, nation = (any(word.can_be(kind) for word in clause) for kind in ("MONEY", "NATION"))
    if len(clause) < 5 and ((money and nation) or (keys[0] == "keep" and clause[-1].can_be("DISASTER"))):
        return True
    if keys[0] in ("pass", "play"):
        return "card" in keys or any(word.can_be("DISASTER") for word in clause)
    if keys[0] in ("send", "give") and not (money or nation or people):
        return any(word.can_be("DISASTER", "INSTITUTION") for word in clause)
    named = people or any(word.can_be(*_VALUES) for word in clause) or not _UNITS.isdisjoint(keys[2:])
    plain = keys[0] in ("pension", "convert", "fallout", "sacrifice", "discard")
    return (keys[0] in VERBS and bool(named or plain)) or (keys[0] == "remove" and bool(people))
