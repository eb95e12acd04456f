"""One line of a letter to a game, read with grammar/commands.lark."""

import re

from lark import Token, Tree

from pbmserver.core.parsing.grammar import CommandGrammar, Node

GRAMMAR = CommandGrammar("commands.lark", ["line", "branch"], lambda word: word.lower().rstrip(":"), 60)
_PRESS_WORD = re.compile(r"(?<!\S)[+-]|[^\s,;&]+")
# A coast in brackets belongs to its province.
_BRANCH_WORD = re.compile(r"(?i)\([nsew](?:c|\w+ coast)\)|[()]|[^\s()]+")


def command(line: str) -> Node | None:
    if re.match(r"(?i)\s*(press|broadcast)(\s|$)", line):
        return GRAMMAR.parse(line, _PRESS_WORD)
    if setting := re.match(r"(?i)\s*set\s+(\w+\s*=.*)", line):
        return Tree("set", [Token("WORD", setting[1])])
    return GRAMMAR.parse(line)


def branch(line: str) -> Node | None:
    """Read an IF, ELSE or ENDIF line."""
    return GRAMMAR.parse(line.rstrip(": "), _BRANCH_WORD, "branch")
