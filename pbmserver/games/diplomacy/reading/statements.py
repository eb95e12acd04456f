"""What a letter says, before the position gives it a meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pbmserver.games.diplomacy.reading import talk
from pbmserver.games.diplomacy.reading.lexer import Token
from pbmserver.games.diplomacy.reading.lines import TokenLine
from pbmserver.games.diplomacy.reading.syntax import OrderPhrase
from pbmserver.games.diplomacy.reading.talk import Doubt
from pbmserver.ruleset import Phase


@dataclass(eq=False)
class Statement:
    """An order, or with no `phrase`, words that were meant as one."""

    phrase: OrderPhrase | None
    tokens: Sequence[Token]
    line: TokenLine
    doubt: Doubt | None = None
    quote: str = ""
    power: str = ""
    """The power whose name stands over it."""
    phase: Phase | None = None
    cancels: bool = False
    """Whether the writer asks for this order, or this unit's, to be struck from the file."""
    taken_back: bool = False
    objects: bool = False
    """Whether it is no order, but speaks against orders that may be on file."""
    bare: str = ""
    """The verb for a unit that is named with none, if the letter shows it."""
    block: int = 0
    """Orders on lines that follow one another share this number."""
    revises: bool = False
    """Whether, though doubted, it may be meant in place of an earlier order: "No: A Par-Pic"."""

    @property
    def is_terse(self) -> bool:
        """Whether its line is mostly the words of orders, rather than prose."""
        words = talk.content(self.line.tokens) or self.line.tokens
        if self.line.phrases[1:] or self.tokens[0].start <= words[0].start:
            return True
        return 4 * len(talk.content(self.tokens)) >= 3 * len(words)

    @cached_property
    def subject(self) -> set[str]:
        """The provinces in which the unit that it is about could be."""
        if self.phrase:
            return self.phrase.actors
        return set(next((token.provinces for token in self.tokens if token.provinces), ()))


@dataclass
class TakeBack:
    """Words that withdraw what came before them."""

    words: Sequence[Token]
    line: TokenLine
    doubt: Doubt = Doubt.CANCEL
    cancels: bool = False
    block: int = 0
