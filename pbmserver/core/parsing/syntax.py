"""Reads one line with grammar/commands.lark."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput
from lark.parsers.lalr_interactive_parser import InteractiveParser

from pbmserver.resources import GRAMMAR

MAX_WORDS = 60
Node = Tree[Any]


@cache
def _grammar() -> tuple[Lark, dict[str, str], frozenset[str]]:
    parser = Lark((GRAMMAR / "commands.lark").read_text("utf-8"), parser="lalr", start=["line", "branch"])
    keywords = {terminal.pattern.value: terminal.name for terminal in parser.terminals}
    opening = parser.parse_interactive("", start="line").choices()
    return parser, keywords, frozenset(word for word, name in keywords.items() if name in opening)


def opens_command(word: str) -> bool:
    return word.lower() in _grammar()[2]


def command(line: str) -> Node | None:
    words = line.split()
    if words and words[0].lower() in ("press", "broadcast"):
        words = re.findall(r"(?<!\S)[+-]|[^\s,;&]+", line)
    elif setting := re.match(r"(?i)\s*set\s+(\w+\s*=.*)", line):
        return Tree("set", [Token("WORD", setting[1])])
    return _parse(words, "line")


def branch(line: str) -> Node | None:
    # A coast in brackets belongs to its province.
    return _parse(re.findall(r"(?i)\([nsew](?:c|\w+ coast)\)|[()]|[^\s()]+", line.rstrip(": ")), "branch")


def _parse(words: list[str], start: str) -> Node | None:
    if len(words) > MAX_WORDS:
        return None
    parser, keywords, _ = _grammar()
    reader = parser.parse_interactive("", start=start)
    try:
        for word in words:
            keyword = keywords.get(word.lower().rstrip(":"))
            reader.feed_token(Token(keyword if keyword and _expects(reader, keyword) else "WORD", word))
        node: Node = reader.feed_eof()
    except UnexpectedInput:
        return None
    return node


def _expects(reader: InteractiveParser, keyword: str) -> bool:
    if keyword not in reader.choices():
        return False
    # LALR shares lookaheads between rules, so only trying the keyword tells for sure.
    try:
        reader.copy().feed_token(Token(keyword, ""))
    except UnexpectedInput:
        return False
    return True


def text(child: Node | Token | None) -> str:
    """Return the words of an argument, or nothing for one that was left out."""
    if isinstance(child, Tree):
        return " ".join(map(text, child.children))
    return str(child or "")


def texts(children: Iterable[Node | Token | None]) -> list[str]:
    return [text(child) for child in children]
