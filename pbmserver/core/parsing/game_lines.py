"""One line of a letter to a game, read with grammar/commands.lark."""

import re
from itertools import combinations
from typing import NamedTuple

from lark import Token, Tree

from pbmserver.core.parsing import talk
from pbmserver.core.parsing.grammar import CommandGrammar, Node

GRAMMAR = CommandGrammar(
    "commands.lark", ["line", "branch", "answer"], lambda word: word.lower().rstrip(":"), 60
)
_BRANCH = re.compile(r"(?i)\s*(if|els|end)")
UNDO = re.compile(r"(?i)\b(undo|(ignore|disregard|forget|scrap|cancel) my \w+ (letter|(e-?)?mail|message))\b")
_YES = r"\b(yes|yep|yeah|yup)\b"
_YES_OR_UNDO = re.compile(rf"{UNDO.pattern}|{_YES}")
_WHOLE_LINE_ANSWER = re.compile(r"(?i)\b(ok(ay)?|no|nope|send|pass|confirm(ed)?|drop|discard|delete)\b")
_CLAUSE_BREAK = re.compile(r"(?i)(?<=[,;:]) +| +(?=[-–—]+ |\(|(?:because|as|since) )")
_MOST_CLAUSES = 5
_ANSWER_WORD = re.compile(r"""[^\s,.!;:*_"“”`()–—-]+(?:-mail)?""")
_LONGEST_ANSWER = 300
_PRESS_WORD = re.compile(r"(?<!\S)[+-]|[^\s,;&]+")
# A coast in brackets belongs to its province.
_BRANCH_WORD = re.compile(r"(?i)\([nsew](?:c|\w+ coast)\)|[()]|[^\s()]+")
# As keywords, these first words would send much talk and many orders through the parser.
_SPACED = re.compile(r"(?i)(i +am +also|who +game|who +is|remove +address)\b")
_POLITE = re.compile(
    r"(?i)(?:please,? )?(practi[cs]e(?: [\w-]+){0,3}?|hint)(?:,? (?:please|pls|thanks|thank you))?[.!]*"
)
_SET_JOINED = re.compile(r"(?i)set([a-z]+)\b")


def respaced(line: str) -> str:
    """Give a command's opening words the spaces that the grammar has, and PRACTICE and HINT no "please"."""
    if polite := _POLITE.fullmatch(line):
        return polite[1]
    if (spaced := _SPACED.match(line)) and (joined := spaced[0].replace(" ", "")).lower() in GRAMMAR.openers:
        return joined + line[spaced.end() :]
    setting = _SET_JOINED.match(line)
    is_joined = setting and setting[1].lower() in ("pw", "grace", *GRAMMAR.openers)
    return f"{line[:3]} {line[3:]}" if is_joined else line


def command(line: str) -> Node | None:
    if re.match(r"(?i)\s*(press|broadcast)(\s|$)", line):
        return GRAMMAR.parse(line, _PRESS_WORD)
    if setting := re.match(r"(?i)\s*set\s+(\w+\s*=.*)", line):
        return Tree("set", [Token("WORD", setting[1])])
    if rerun := re.match(r"(?i)\s*re-?run(?:[\s:,.!]+(.*)|$)", line):
        return Tree("rerun", [Token("WORD", rerun[1] or "")])  # Its orders may be of any length.
    return GRAMMAR.parse(line)


class Said(NamedTuple):
    """A sentence that answers a receipt or a query."""

    name: str
    sentence: str
    before: str = ""
    after: str = ""
    reason: str = ""
    """The sentence's other clauses, beside an UNDO."""


def may_answer(line: str) -> bool:
    return len(line) <= _LONGEST_ANSWER and bool(_YES_OR_UNDO.search(line) or _WHOLE_LINE_ANSWER.search(line))


def opens_with_yes(line: str) -> bool:
    return bool(re.match(rf"(?i)\W*{_YES}", line))


def answer(line: str) -> Said | None:
    """Only YES and UNDO may share their line with other sentences."""
    if name := _answer_in(line):
        return Said(name, line) if name != "okay" or _WHOLE_LINE_ANSWER.search(line) else None
    sentences = re.split(r"(?<=[.!?]) +", line)
    first = next((at for at, sentence in enumerate(sentences) if _YES_OR_UNDO.search(sentence)), None)
    if first is None:
        return None
    after = " ".join(sentences[first + 1 :])
    for start in dict.fromkeys((0, first)):
        said = " ".join(sentences[start : first + 1])
        # The end of "Shall I attack? Yes." is no answer to us.
        if (name := _answer_in(said)) == "undo" or (name == "yes" and not start):
            return Said(name, said, " ".join(sentences[:start]), after)
    clauses = _CLAUSE_BREAK.split(said, _MOST_CLAUSES - 1) if UNDO.search(said) and said[-1] != "?" else []
    for start, end in sorted(combinations(range(len(clauses) + 1), 2), key=lambda span: span[0] - span[1]):
        if _answer_in(" ".join(clauses[start:end])) == "undo":
            above, below = " ".join(clauses[:start]), " ".join(clauses[end:])
            if talk.is_reason(above, below):
                return Said("undo", said, " ".join(sentences[:first]), after, f"{above} {below}")
            break
    return None


def _answer_in(said: str) -> str | None:
    words = re.sub(r"(?i)\bthat(?:’s| is)\b", "that's", said.rstrip("?")).replace("’", "'")
    # With one word of lookahead, the grammar cannot tell "Yes, I confirm" from "Yes, I do".
    node = GRAMMAR.parse(re.sub(r"(?i)\bi (?=confirm)", "", words), _ANSWER_WORD, "answer")
    # "Could you undo that?" asks for it, and "Yes?" does not.
    asks = said.endswith("?") and not re.search(r"(?i)\b(can|could|would) you\b.*(undo|ignore|send)", said)
    return str(node.data) if node and not asks else None


def branch(line: str) -> Node | None:
    """Read an IF, ELSE or ENDIF line."""
    return GRAMMAR.parse(line.rstrip(": "), _BRANCH_WORD, "branch") if _BRANCH.match(line) else None
