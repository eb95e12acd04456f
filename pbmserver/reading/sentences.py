"""Cuts a line into sentences, and each of those into orders and the clauses between them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from pbmserver.reading.grammar import OrderPhrase
from pbmserver.reading.statements import Line
from pbmserver.reading.words import Token

_CONJUNCTIONS = frozenset({"and", "&", "+", "but", "while", "whilst", "whereas", "so"})


@dataclass
class Clause:
    """Words that are in no order. Where `before` or `after` is empty, no mark parts it from its neighbour."""

    words: list[Token] = field(default_factory=list)
    before: str = ""
    after: str = ""
    at: int = 0
    """The index in the line of its first token, or of the mark before that."""
    aside: bool = False
    """Whether it stands in brackets after an order, or after a "#"."""


@dataclass
class Sentence:
    line: Line
    parts: list[OrderPhrase | Clause] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)
    end: str = ""
    """The mark that ends it, which is empty at the bare end of a line."""

    @property
    def text(self) -> str:
        """As written, with the quotation marks and emphasis at the ends of its line."""
        line, first, last = self.line, self.tokens[0], self.tokens[-1]
        start = 0 if first is line.tokens[0] else first.start
        return line.text[start : None if last is line.tokens[-1] else last.end]

    @property
    def ends_in_quotation(self) -> bool:
        return sum(map(self.line.text[: self.tokens[-1].end + 1].count, '"“”')) % 2 == 1

    @property
    def phrases(self) -> list[OrderPhrase]:
        return [part for part in self.parts if isinstance(part, OrderPhrase)]

    @property
    def words(self) -> list[Token]:
        """The words outside its orders."""
        return [word for part in self.parts if isinstance(part, Clause) for word in part.words]


def split(line: Line) -> Iterator[Sentence]:
    phrases = {phrase.at: phrase for phrase in line.phrases}
    sentence, clause = Sentence(line), Clause()
    at = depth = 0
    ordered = False
    while at < len(line.tokens):
        token, phrase = line.tokens[at], phrases.get(at)
        sentence.tokens += phrase.tokens if phrase else [token]
        if phrase:
            sentence.parts += [clause, phrase] if clause.words or clause.before else [phrase]
            at += len(phrase.tokens)
            clause, ordered = Clause(at=at, aside=depth > 0), True
            continue
        at += 1
        if "STOP" in token.kinds and not _is_inside_sentence(line, at, clause, depth):
            while at < len(line.tokens) and "STOP" in line.tokens[at].kinds:
                sentence.tokens.append(line.tokens[at])
                at += 1
            asked = any(mark.word == "?" for mark in sentence.tokens if mark.start >= token.start)
            yield _ended(sentence, clause, "?" if asked else token.word)
            sentence, clause, depth, ordered = Sentence(line), Clause(at=at), 0, False
        elif mark := _mark(line, at - 1, ordered and _only_follows(clause), at in phrases):
            if ordered and mark in "(#":
                depth += 1 if mark == "(" else len(line.tokens)  # No bracket closes a "#" comment.
            depth -= mark == ")" and depth > 0
            clause.after = mark
            sentence.parts += [clause] if clause.words else []
            clause = Clause(before=mark, at=at - 1, aside=depth > 0)
        else:
            clause.words.append(token)
    if sentence.tokens:
        yield _ended(sentence, clause, "" if clause.words else clause.before)


def _only_follows(clause: Clause) -> bool:
    """Say whether nothing but "please" or the like has come since the last order."""
    return not clause.before and all("GLUE" in word.kinds for word in clause.words)


def _ended(sentence: Sentence, clause: Clause, end: str) -> Sentence:
    sentence.parts += [clause] if clause.words or clause.before == "-" else []
    sentence.end = end
    return sentence


def _is_inside_sentence(line: Line, after: int, clause: Clause, depth: int) -> bool:
    """Say whether a stop only numbers an item ("1."), or stands in a bracket that is still to be closed."""
    stop = line.tokens[after - 1]
    if stop.word == "." and len(clause.words) == 1 and clause.words[0].word.isdigit():
        return True
    return depth > 0 and stop.word != ";" and ")" in line.text[stop.end : stop.end + 200]


def _mark(line: Line, at: int, after_order: bool, before_order: bool) -> str:
    token = line.tokens[at]
    if token.word == "-":
        # A dash parts clauses only beside an order, and with a space: "A Par - Xanadu" stays one clause.
        before = not at or line.text[token.start - 1].isspace() or token.text in "—–"
        after = line.text[token.end : token.end + 1].isspace()
        return "-" if (after_order and before) or (before_order and (before or after)) else ""
    return token.word if token.word in _CONJUNCTIONS or token.word in ",:()#/" else ""
