"""What a game tells the shared reader about the way its orders are written."""

from collections.abc import Sequence

from pbmserver.reading.grammar import Grammar, OrderPhrase
from pbmserver.reading.statements import Heading, Line
from pbmserver.reading.words import Lexicon, Token, has
from pbmserver.ruleset import Phase


class Language:
    """Use it as it is, or override what does not fit the game.

    Besides terminals, a game's words may have these classes: GLUE, LEAD and HEAD as in talk.toml; LABEL, for
    a word of a heading that `heading` looks at; and FILLER, for one that is passed over inside an order.
    """

    joins_short_lines = False
    """Whether an order may be spread over short lines. Wrapped lines are joined in any case."""

    def __init__(
        self, lexicon: Lexicon, grammar: Grammar, modes: tuple[str, ...] = ("",), phase: Phase | None = None
    ) -> None:
        """With `phase`, the open one, orders under the headings of other phases are not taken."""
        self.lexicon = lexicon
        self.grammar = grammar
        self.modes = modes
        self.phase = phase

    def lex(self, text: str) -> list[Token]:
        """Override this to add the classes that depend on who writes, and when."""
        return self.lexicon.lex(text)

    def line(self, text: str) -> Line:
        tokens = self.lex(text)
        return Line(text, tokens, *self.grammar.scan(tokens, self.modes))

    def heading(self, words: Sequence[Token], line: Line, above: Heading) -> Heading | None:
        """Return what a clause with a LABEL word says, given what held `above`. None if it is no heading."""
        return above

    def is_attempt(self, words: Sequence[Token]) -> bool:
        """Say whether words that the grammar refused were meant as an order, and so are a mistake to name."""
        said = [word for word in words if "MARK" not in word.kinds or "DASH" in word.kinds]
        while said and has(said[:1], "GLUE", "DASH") and not said[0].names:
            said.pop(0)
        terminals = self.grammar.terminals
        strange = [word for word in said if word.kinds.isdisjoint(terminals) and "FILLER" not in word.kinds]
        # Words of talk, and long unknown words in lower case, show that it is prose.
        if any(word.kinds or (word.text.islower() and len(word.word) > 3) for word in strange):
            return False
        if len(said) < 2 or said[0].seat or not any(word.names for word in said):
            return False
        opens = bool(said[0].names) or (said[0] not in strange and not has(said[:1], "LEAD", "FILLER"))
        prose = any(word.word in ("is", "are") for word in said)
        return opens and not prose and len(strange) <= 2 and 2 * len(strange) < len(said)

    def may_continue(self, phrase: OrderPhrase, after: Sequence[Token]) -> bool:
        """Say whether the words after an order, from any mark on, may be the rest of it, badly spelt."""
        return False

    def is_whole(self, phrase: OrderPhrase) -> bool:
        """Say whether an order names all that it needs, and so is unlikely to go on in the next line."""
        return True
