"""Reads one line as a command, with one of the command grammars in grammar/."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput
from lark.parsers.lalr_analysis import Shift
from lark.parsers.lalr_interactive_parser import InteractiveParser

from pbmserver.resources import GRAMMAR

Node = Tree[Any]
WORD = re.compile(r"\S+")
_NUMBER = re.compile(r"#?([0-9]{1,9})[,:.]?")
_REST_OF_LINE = ("TITLE", "REST")


class CommandGrammar:
    """A word is a keyword only where the grammar expects that keyword.

    Elsewhere it is a NUMBER or the start of a REST or TITLE, if the grammar expects one, and else a WORD.
    """

    def __init__(self, file: str, starts: list[str], bare: Callable[[str], str], max_words: int) -> None:
        """`bare` turns a word as it was written into the keyword that it may be."""
        self._file = file
        self._starts = starts
        self._bare = bare
        self._max_words = max_words

    @cached_property
    def _parser(self) -> Lark:
        return Lark((GRAMMAR / self._file).read_text("utf-8"), parser="lalr", start=self._starts)

    @cached_property
    def keywords(self) -> dict[str, str]:
        """Each keyword, with the name of its terminal."""
        return {terminal.pattern.value: terminal.name for terminal in self._parser.terminals}

    @cached_property
    def openers(self) -> frozenset[str]:
        """The keywords that can begin a command."""
        choices = self._parser.parse_interactive("", start="line").choices()
        return frozenset(word for word, name in self.keywords.items() if name in choices)

    def parse(self, line: str, words: re.Pattern[str] = WORD, start: str = "line") -> Node | None:
        """Return None unless the grammar takes the whole line. `words` cuts the line into words."""
        reader = self._parser.parse_interactive("", start=start)
        try:
            for count, word in enumerate(words.finditer(line)):
                if count == self._max_words:
                    return None
                token = self._token(reader, word)
                reader.feed_token(token)
                if token.type in _REST_OF_LINE:
                    break
            node: Node = reader.feed_eof()
        except UnexpectedInput:
            return None
        return node

    def _token(self, reader: InteractiveParser, word: re.Match[str]) -> Token:
        expected = reader.choices()
        keyword = self.keywords.get(self._bare(word[0]))
        if keyword and keyword in expected and _takes(reader, keyword):
            return Token(keyword, word[0])
        if "NUMBER" in expected and (number := _NUMBER.fullmatch(word[0])):
            return Token("NUMBER", number[1])
        if rest := next((kind for kind in _REST_OF_LINE if kind in expected), None):
            return Token(rest, word.string[word.start() :], word.start())
        return Token("WORD", word[0])


def _takes(reader: InteractiveParser, keyword: str) -> bool:
    # LALR shares lookaheads between rules, so `choices` may list a keyword that would then be refused.
    # Follow the table's reductions to find out: a copy of the parser would copy all that it has built.
    table, stack = reader.parser_state.parse_conf.states, list(reader.parser_state.state_stack)
    while keyword in table[stack[-1]]:
        action, rule = table[stack[-1]][keyword]
        if action is Shift:
            return True
        del stack[len(stack) - len(rule.expansion) :]
        stack.append(table[stack[-1]][rule.origin.name][1])
    return False


def text(child: Node | Token | None) -> str:
    """Return the words of an argument, or an empty string for one that was left out."""
    if isinstance(child, Tree):
        return " ".join(map(text, child.children))
    return str(child or "")
