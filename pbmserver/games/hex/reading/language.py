"""How hex orders are written, for the shared reader."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from pbmserver.games.hex import calendar
from pbmserver.games.hex.position import HexPosition
from pbmserver.games.hex.reading.lexicon import lexicon_of
from pbmserver.reading import Grammar, Heading, Language, OrderPhrase, Token, has
from pbmserver.reading.statements import Line
from pbmserver.reading.text import LONGEST_LINE
from pbmserver.resources import GRAMMAR

ORDERS = Grammar(GRAMMAR / "hex.lark", costs={"JOINER": 3})
"""A bare "and attack" is the last resort, so that it does not lose its target to the next order."""
_LISTED = frozenset({"UNIT", "HEX", "FOE", "AREA", "ATTACK", "ADVERB", "SCENERY", "THEY", "PILE", "SEP"})
_SHORT_LIST, _MOST_LISTED = 24, 1000
_ALSO_COMMAND = re.compile(r"(?i)\s*(withdraw|leave|replace|send|take|stand|clear|watch|extend)\b(?!.*@)")


class HexLanguage(Language):
    joins_short_lines = True

    def __init__(self, position: HexPosition, side: str) -> None:
        now = calendar.phase_of(position, position.turn, side)
        super().__init__(lexicon_of(position, side), ORDERS, phase=now)
        self._position = position
        self._side = side
        self._listed = 0

    def line(self, text: str) -> Line:
        """A long list is parsed again from each of its words, so a letter may have only so much of them."""
        tokens = self.lex(text)
        runs = groupby(tokens, lambda token: not token.kinds or "STOP" in token.kinds)
        counts = (sum(not token.kinds.isdisjoint(_LISTED) for token in run) for _, run in runs)
        listed = sum(count for count in counts if count > _SHORT_LIST)
        self._listed += listed
        if listed and self._listed > _MOST_LISTED:
            return Line(text, tokens, [])
        return Line(text, tokens, *self.grammar.scan(tokens))

    def heading(self, words: Sequence[Token], line: Line, above: Heading) -> Heading | None:
        if turn := next((int(word.value) for word in words if "TURN" in word.kinds), 0):
            above = replace(above, phase=calendar.phase_of(self._position, turn, self._side), doubt=None)
        verbs = [word for word in words if has([word], "ATTACK", "HOLD", "SEARCH")]
        if verbs and "COLON" not in line.tokens[-1].kinds and line.phrases:
            # Within a line, such a verb is a label only before a colon: "Attack: 3rd vs R-18".
            return above if line.text[words[-1].end :].lstrip().startswith(":") else None
        return replace(above, prefix=verbs[-1].text if verbs else "")

    def is_attempt(self, words: Sequence[Token]) -> bool:
        """Also take a few words that lead from a unit, or from a number such as "4th", to a hex."""
        said = [word for word in words if not word.kinds & {"FILLER", "GLUE", "LEAD"} or word.names]
        named = has(said[:2], "UNIT") or any(word.word[0].isdigit() for word in said[:1])
        aimed = named and has(said[-1:], "HEX") and len(said) <= 5
        return aimed or super().is_attempt(words)

    def may_continue(self, phrase: OrderPhrase, after: Sequence[Token]) -> bool:
        """In "3rd and 20th to E-6 and F-6", they are not both meant for E-6."""
        return has(after[:1], "AND") and has(after[1:2], "HEX") and has(phrase.tokens[-1:], "HEX")

    def claims(self, line: str) -> bool:
        """Say whether a line is an order, though it looks like a command: "WITHDRAW 3RD" must not resign."""
        read = self.line(line[:LONGEST_LINE])
        if read.phrases and read.phrases[0].at == 0 and len(read.phrases[0].tokens) > 1:
            return True
        # A game may have a name that reads as a hex, so a hex claims only the most drastic of these commands.
        drastic = has(read.tokens[:1], "RETREAT") and has(read.tokens, "HEX", "ALL")
        return bool(_ALSO_COMMAND.match(line)) and (drastic or has(read.tokens[1:], "UNIT"))
