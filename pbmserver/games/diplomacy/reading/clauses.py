"""Splitting a line into sentences, and those into orders, clauses and comments."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pbmserver.games.diplomacy.reading.lexer import Token
from pbmserver.games.diplomacy.reading.lines import TokenLine
from pbmserver.games.diplomacy.reading.syntax import OrderPhrase
from pbmserver.games.diplomacy.reading.talk import has


@dataclass
class TalkClause:
    """Words between orders. `before` and `after` are the marks that separate them from their neighbours."""

    words: list[Token] = field(default_factory=list)
    before: str = ""
    after: str = ""


class Aside(NamedTuple):
    items: list[Token | OrderPhrase]


Part = OrderPhrase | TalkClause | Aside


def _items(line: TokenLine) -> Iterator[Token | OrderPhrase | Aside]:
    """Yield a line's orders and other tokens, with each comment that follows an order as one."""
    phrases = {phrase.at: phrase for phrase in line.phrases}
    aside: list[Token | OrderPhrase] = []
    at = depth = 0
    while at < len(line.tokens):
        token = line.tokens[at]
        item = phrases.get(at, token)
        after_order = bool(phrases) and at > line.phrases[0].at
        at += len(item.tokens) if isinstance(item, OrderPhrase) else 1
        if item is token and after_order:
            depth += "OPEN" in token.kinds
            if "ASIDE" in token.kinds:
                depth += len(line.tokens)  # No bracket can close a "#" comment.
        if not depth:
            yield item
            continue
        aside.append(item)
        depth -= item is token and "CLOSE" in token.kinds
        unclosed = token.word == ";" and depth < len(line.tokens) and ")" not in line.text[token.end :]
        if not depth or unclosed or at == len(line.tokens):
            yield Aside(aside[1:])
            aside, depth = [], 0


def split(line: TokenLine) -> Iterator[tuple[list[Part], str]]:
    """Yield each sentence in parts, with the mark that ends it."""
    parts: list[Part] = []
    clause = TalkClause()
    for item in _items(line):
        if not isinstance(item, Token):
            if _is_retort(clause.words, line):
                clause.words, clause.after = clause.words[:1], ","
            elif clause.words and _is_label_dash(clause.words, line):
                clause.after = ":"
            parts += [clause, item] if clause.words or clause.before else [item]
            clause = TalkClause()
        elif "STOP" in item.kinds and not _numbers_item(clause, item):
            asked = "?" in line.text[item.start : item.end + 2]
            yield [*parts, clause] if clause.words else parts, "?" if asked else item.word
            parts, clause = [], TalkClause()
        elif mark := _mark(item, clause):
            clause.after = mark
            parts += [clause] if clause.words else []
            clause = TalkClause([item] if item.word == "so" else [], mark)
        else:
            clause.words.append(item)
            if "TAKE_BACK" in item.kinds and len(clause.words) == 1 and item.word.endswith(("that", "wait")):
                clause.after = ","
                parts.append(clause)
                clause = TalkClause(before=",")
    if parts or clause.words:
        yield [*parts, clause] if clause.words else parts, "" if clause.words else clause.before


def _numbers_item(clause: TalkClause, stop: Token) -> bool:
    return stop.word == "." and len(clause.words) == 1 and clause.words[0].word.isdigit()


def _mark(token: Token, clause: TalkClause) -> str:
    if token.word == ":":
        # In "Paris: Xanadu" the colon is inside an order, and ends no heading.
        unit = len(clause.words) < 3 and has(clause.words[-1:], "PLACE") and not has(clause.words, "POWER")
        return "" if unit else ":"
    if token.word == "," and has(clause.words[:2], "POWER") and has(clause.words[1:3], "OPEN"):
        return "," if has(clause.words, "CLOSE") else ""  # "Germany (Hans, 5 centres):" is one heading.
    if "AND" in token.kinds or token.word in ("but", "so"):
        return token.word
    return ""


def _is_retort(words: list[Token], line: TokenLine) -> bool:
    """Tell "No - A Par-Pic", which is "No, A Par-Pic", from "No A Par-Pic"."""
    return (
        len(words) == 2
        and words[0] is line.tokens[0]
        and [words[0].word, words[1].word] in (["no", "-"], ["nope", "-"])
    )


def _is_label_dash(words: list[Token], line: TokenLine) -> bool:
    last = words[-1]
    spaced = line.text[last.start - 1 : last.start].isspace() or line.text[last.end : last.end + 1].isspace()
    return last.word == "-" and spaced and len(words) > 1 and "PLACE" not in words[-2].kinds


def tokens_of(part: Part | Token) -> Sequence[Token]:
    if isinstance(part, Aside):
        return [token for item in part.items for token in tokens_of(item)]
    return [part] if isinstance(part, Token) else part.tokens if isinstance(part, OrderPhrase) else part.words
