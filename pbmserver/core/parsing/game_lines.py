"""One line of a letter to a game, read with grammar/commands.lark."""

import re

from lark import Token, Tree

from pbmserver.core.parsing.grammar import CommandGrammar, Node

GRAMMAR = CommandGrammar(
    "commands.lark", ["line", "branch", "answer"], lambda word: word.lower().rstrip(":"), 60
)
_BRANCH = re.compile(r"(?i)\s*(if|els|end)")
_MAY_ANSWER = re.compile(r"(?i)\b(yes|yep|yeah|yup|undo)\b")
_ANSWER_WORD = re.compile(r"""[^\s,.!;:*_"“”`()–—-]+(?:-mail)?""")
_LONGEST_ANSWER = 300
_PRESS_WORD = re.compile(r"(?<!\S)[+-]|[^\s,;&]+")
# A coast in brackets belongs to its province.
_BRANCH_WORD = re.compile(r"(?i)\([nsew](?:c|\w+ coast)\)|[()]|[^\s()]+")


def command(line: str) -> Node | None:
    if re.match(r"(?i)\s*(press|broadcast)(\s|$)", line):
        return GRAMMAR.parse(line, _PRESS_WORD)
    if setting := re.match(r"(?i)\s*set\s+(\w+\s*=.*)", line):
        return Tree("set", [Token("WORD", setting[1])])
    return GRAMMAR.parse(line)


def may_answer(line: str) -> bool:
    return len(line) <= _LONGEST_ANSWER and _MAY_ANSWER.search(line) is not None


def answer(line: str) -> tuple[str, str, str, str] | None:
    """Find a sentence that says YES or UNDO. Return which, the text before it, itself, and the text after."""
    sentences = re.split(r"(?<=[.!?]) +", line.strip())
    first = next(at for at, sentence in enumerate(sentences) if _MAY_ANSWER.search(sentence))
    for start, end in dict.fromkeys([(0, len(sentences)), (0, first + 1), (first, first + 1)]):
        said = " ".join(sentences[start:end])
        words = re.sub(r"(?i)\bthat(?:’s| is)\b", "that's", said.rstrip("?"))
        node = GRAMMAR.parse(words, _ANSWER_WORD, "answer")
        # "Could you undo that?" asks for it. "Yes?" does not, nor does the end of "Shall I attack? Yes."
        asks = said.endswith("?") and not re.search(r"(?i)\b(can|could|would) you\b.*undo", said)
        if node and not asks and (node.data == "undo" or not start):
            return str(node.data), " ".join(sentences[:start]), said, " ".join(sentences[end:])
    return None


def branch(line: str) -> Node | None:
    """Read an IF, ELSE or ENDIF line."""
    return GRAMMAR.parse(line.rstrip(": "), _BRANCH_WORD, "branch") if _BRANCH.match(line) else None
