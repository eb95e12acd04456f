"""Decides whether a list beside unknown words is the writer's own, or may be another's or of another time."""

import re
from collections.abc import Sequence
from itertools import groupby, takewhile

from pbmserver.reading import Doubt, ParsedText, Statement, Token, has, talk
from pbmserver.reading.text import shortened

SHORTEST_LIST = 3
_NEARBY = 20
_OWN_LIST = re.compile(r"(?i)\b(?:mine|my own)\b")
_POSSESSIVE = re.compile(r"(?i)(?!(?:there|who|what|one|let)'s)\w+'s")


def is_personal(word: Token) -> bool:
    return word.word.split()[0] in ("i", "ill", "im", "id", "ive", "my")


def may_be_anothers(words: Sequence[Token]) -> bool:
    """Say whether words have the form of a person or a date: "my barber", "Dad's", "per Bob", "1985"."""
    own = has(words, "HEAD", "ENTRY", "GROUP") or any(map(is_personal, words))
    for at, word in enumerate(words):
        before = words[max(at - 1, 0) : at]
        if re.fullmatch(r"(19|20)\d\d", word.word) and not (word.names or own):
            return True
        if not all(kind.endswith("_ED") for kind in word.kinds):
            continue
        announced = has(words[max(at - 2, 0) : at + 4], "ENTRY", "HEAD", "PLACE", "GROUP")
        owned = has(before, "MY") and not announced
        proper = at > 0 and word.text.istitle() and not has(before, "MARK", "HELLO", "BYE", "GLUE")
        subject = at == 1 and talk.is_name(words[0]) and not words[0].word.endswith("ing")
        acts = subject and word.word.endswith(("s", "ed"))
        acts |= at == 1 and words[0].text == "The" and len(words) > 3
        if owned or _POSSESSIVE.fullmatch(word.text) or ((proper or acts) and not own):
            return True
    return False


def reported(tokens: Sequence[Token], *, revising: bool) -> set[int]:
    """Return the indexes of the words that introduce a list, and may say whose it is or of when.

    With `revising` a list is on file, so any unknown words before a colon count.
    """
    found: set[int] = set()
    start = 0
    for at, token in enumerate(tokens):
        colon = "COLON" in token.kinds
        if colon or (has([token], "COMMA", "DASH") and has(tokens[at + 1 : at + 3], "NAME")):
            label = tokens[max(start, at - _NEARBY) : at]
            own = has(label, "REVISE", "REPLACE", "HEAD", "ENTRY", "OWN") or any(map(is_personal, label))
            last = list(takewhile(lambda word: "COMMA" not in word.kinds, reversed(label)))
            unknown = revising and colon and not own and not all(it.kinds for it in last)
            if not has(label, "NAME") and (unknown or may_be_anothers(label)):
                found.update(range(at - len(label), at))
        if has([token], "COLON", "STOP") or token.word in ("so", "but"):
            start = at + 1
    return found


def weigh(statements: Sequence[Statement]) -> None:
    """Lift the doubt of unknown words from a list that is plainly the writer's, and raise it on another's."""
    for listed in _by_sentence(statements):
        first, last = listed[0], listed[-1]
        after = last.line.tokens[last.phrase.at + len(last.phrase.tokens) :][:_NEARBY] if last.phrase else []
        rest = list(takewhile(lambda word: not has([word], "STOP", "OPEN", "HELLO", "BYE"), after))
        if len(listed) >= SHORTEST_LIST and may_be_anothers(rest):
            _report(listed)
        elif (
            first.doubt is Doubt.UNCLEAR
            and not first.cancels
            and (_is_own(first.lead, rest) or _is_row(listed))
        ):
            for statement in listed:
                statement.doubt = None if statement.doubt is Doubt.UNCLEAR else statement.doubt


def doubt_if_disowned(parsed: ParsedText) -> None:
    """In "Conventional wisdom: A, B, C. Mine to follow", the writer's own list is yet to come."""
    last = max((at for at, it in enumerate(parsed.unread) if _OWN_LIST.search(it)), default=0)
    above = set(parsed.unread[:last])
    for listed in _by_sentence(parsed.statements):
        if shortened(listed[0].sentence) in above and not any(map(is_personal, listed[0].lead)):
            _report(listed)


def _by_sentence(statements: Sequence[Statement]) -> list[list[Statement]]:
    return [list(listed) for _, listed in groupby(statements, lambda it: (id(it.line), it.sentence))]


def _report(listed: Sequence[Statement]) -> None:
    for statement in listed:
        statement.doubt = statement.doubt or Doubt.REPORT


def _is_own(lead: Sequence[Token], rest: Sequence[Token]) -> bool:
    """Say whether unknown words are followed by such as "I pick", or go with "I reckon" or "my forecast"."""
    known = list(takewhile(lambda word: word.kinds & talk.BEFORE_ORDER, reversed(lead)))
    if len(known) == len(lead):
        return has(lead[:1], "GROUP") and talk.only(rest, talk.AFTER_ORDER)  # "Batters, in order, are"
    ranks = has([*lead, *rest], "ORDERED") and any(map(is_personal, lead))
    claimed = ranks or has(lead, "OPINION") or (has(lead, "MY") and has(lead, "ENTRY"))
    return any(map(is_personal, known)) or (claimed and not may_be_anothers(lead))


def _is_row(listed: Sequence[Statement]) -> bool:
    """Say whether a line is one numbered name and a remark: "1. Mets all the way"."""
    (first, *others), opening = listed, listed[0].line.tokens[0]
    numbered = first.tokens[0] is opening and "NUMBER" in opening.kinds and bool(first.names)
    return numbered and not others and len(first.line.phrases) == 1 and not first.heading.doubt
