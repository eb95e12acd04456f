"""Reads a whole text: what a sentence says about the orders in the sentences above it and below it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pbmserver.reading import lines, talk
from pbmserver.reading.clauses import SentenceReader
from pbmserver.reading.language import Language
from pbmserver.reading.sentences import Clause, Sentence, split
from pbmserver.reading.statements import Doubt, Heading, Line, ParsedText, Statement
from pbmserver.reading.text import LONGEST_LINE, LONGEST_TEXT, clean, shortened, unstruck
from pbmserver.reading.words import Token, has
from pbmserver.ruleset import Problem

_SHORT_SENTENCE = 10
_FARTHEST = 60
"""How many orders back a second thought can reach."""


def parse(language: Language, text: str) -> ParsedText:
    if len(text) > LONGEST_TEXT or len(text := clean(text)) > LONGEST_TEXT:
        reason = f"The text is over {LONGEST_TEXT:,} characters, so none was read. Send the orders alone."
        return ParsedText(problems=[Problem(f"{text[:60]}...", reason)])
    return _LetterReader(language).read(text)


@dataclass
class _Scope:
    """The headings in force. They hold until a blank line ends the list below them."""

    heading: Heading
    used: bool = False
    gap: int = 0
    """The blank lines between the heading and its list: some mail programs put one after each line."""
    adjacent: bool = False
    """Whether its doubt holds only if an order comes next, with no blank line between."""
    weak: bool = False
    """Whether its doubt holds only if an order comes next."""


class _LetterReader:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._parsed = ParsedText()
        self._scope = _Scope(Heading())
        self._blanks = self._paragraph = self._run = 0
        self._sentences_in_paragraph = 0
        self._after_order = self._signed_off = False
        self._after_talk = False
        self._carried: Doubt | None = None
        self._introductions: list[str] = []
        """Sentences that are unread unless an order follows them."""
        self._regretted: list[Statement] = []
        """The orders above "I changed my mind", which are taken back unless another follows."""

    def read(self, text: str) -> ParsedText:
        parsed = self._parsed
        text, struck = unstruck(text)
        parsed.unread += [f"~{part.strip()}~" for part in struck if part.strip()]
        texts = text.splitlines()
        for at, each in enumerate(texts):
            if len(each) > LONGEST_LINE and not each.startswith(">"):
                reason = f"The line is over {LONGEST_LINE:,} characters, so it was not read. Break it up."
                parsed.problems.append(Problem(f"{each[:60]}...", reason))
                texts[at] = ""
        found = list(lines.unwrapped(self._language, texts))
        last = next((line for line in reversed(found) if line.tokens), None)
        for line in found:
            if not line.text:
                self._blank()
            elif line.tokens and not self._is_signature(line, line is last):
                self._line(line)
        parsed.unread = [shortened(sentence) for sentence in (*parsed.unread, *self._introductions)]
        for statement in self._regretted:
            statement.doubt = statement.doubt or Doubt.TAKEN_BACK
        self._keep_one_phase()
        return parsed

    def _blank(self) -> None:
        scope = self._scope
        self._blanks += 1
        self._paragraph += 1
        self._sentences_in_paragraph, self._carried = 0, None
        if scope.used and self._blanks > scope.gap:
            self._scope = _Scope(Heading(phase=scope.heading.phase))
        elif scope.adjacent:
            self._scope = _Scope(replace(scope.heading, doubt=None, seat=""))

    def _end_doubt(self) -> None:
        self._scope = _Scope(replace(self._scope.heading, doubt=None), self._scope.used, self._scope.gap)

    def _is_signature(self, line: Line, is_last: bool) -> bool:
        if self._signed_off:
            return talk.is_signature(line.tokens, signed_off=True) and not line.phrases
        bare = line.tokens[-1].word not in ("!", "?") and not has(line.tokens, "COMMA", "COLON")
        return is_last and bare and not line.phrases and talk.is_signature(line.tokens, signed_off=False)

    def _line(self, line: Line) -> None:
        scope = self._scope
        if scope.heading.prefix and any(token.names for token in line.tokens):
            headed = self._language.line(f"{scope.heading.prefix} {line.text.lstrip('-*•+.)0123456789 ')}")
            if len(headed.phrases) == 1 and len(headed.tokens) - len(headed.phrases[0].tokens) <= has(
                headed.tokens[-1:], "STOP"
            ):
                line = headed
        if not scope.used:
            scope.gap = self._blanks
        scope.used, self._blanks = True, 0
        for sentence in split(line):
            self._sentence(sentence)

    def _sentence(self, sentence: Sentence) -> None:
        parsed, words, ordering = self._parsed, sentence.words, bool(sentence.phrases)
        if self._scope.weak and not ordering:
            self._end_doubt()
        self._scope.weak = self._scope.adjacent = False
        later = self._after_talk and ordering and sentence.tokens[0].word == "then"
        doubt = self._carried or (Doubt.OTHER_TIME if later else None)
        reader = SentenceReader(self._language, sentence, self._scope.heading, doubt, self._signed_off)
        reader.read()
        self._look_back(sentence, reader)
        for statement in reader.statements:
            statement.paragraph, statement.run = self._paragraph, self._run
        parsed.statements += reader.statements
        if reader.unread:
            parsed.unread.append(sentence.text)
        elif reader.introduces:
            self._introductions.append(sentence.text)
            if has(words, "REVISE") and self._after_order and (earlier := self._earlier(adjacent=True)):
                self._regretted = self._reached(earlier, (), Doubt.TAKEN_BACK)
        if reader.statements:
            self._introductions, self._regretted = [], []
        self._look_ahead(sentence, reader)
        self._sentences_in_paragraph += 1
        self._signed_off = reader.signed_off and not reader.unread
        if words or ordering:
            self._after_talk = reader.unread and not ordering
            self._after_order = ordering or (self._after_order and not reader.unread)
        self._run += self._after_talk

    def _earlier(self, *, adjacent: bool = False) -> list[Statement]:
        """Return the latest orders. With `adjacent`, only those of this paragraph."""
        latest = (each for each in self._parsed.statements[-_FARTHEST:] if each.phrase and not each.cancels)
        return [each for each in latest if not adjacent or each.paragraph == self._paragraph]

    def _look_back(self, sentence: Sentence, reader: SentenceReader) -> None:
        """Let a second thought raise a doubt about the orders above it."""
        earlier = self._earlier()
        adjacent = bool(earlier) and earlier[-1].paragraph == self._paragraph
        words: Sequence[Token] = reader.takes_back
        doubt = Doubt.TAKEN_BACK if words else None
        if words and not (
            earlier and self._after_order and (adjacent or has(talk.said(words)[:1], "TAKE_BACK"))
        ):
            reader.unread, doubt = True, None
        elif not words and adjacent and self._after_order:
            words, doubt = self._second_thought(sentence, reader)
        elif not words and earlier and self._after_order and not sentence.parts and sentence.end == "?":
            doubt = Doubt.QUESTION
        named = {name for token in sentence.tokens for name in token.names}
        doubts = [reader.doubt, *(each.doubt for each in reader.statements)]
        denied = adjacent and Doubt.DENIAL in doubts and named
        for each in earlier if denied else ():
            if named <= each.names and each.paragraph == self._paragraph:
                each.doubt = each.doubt or Doubt.TAKEN_BACK
        for each in self._reached(earlier, words, doubt) if doubt else ():
            each.doubt = each.doubt or doubt

    @staticmethod
    def _second_thought(sentence: Sentence, reader: SentenceReader) -> tuple[Sequence[Token], Doubt | None]:
        clauses = [part.words for part in sentence.parts if isinstance(part, Clause) and part.words]
        if not clauses or not reader.unread or sentence.end == ":":
            return (), Doubt.QUESTION if not sentence.parts and sentence.end == "?" else None
        words = sentence.words
        first = next((it for it in clauses if not talk.only(it, talk.BEFORE_ORDER)), clauses[0])
        doubt, opening = talk.second_thought(first), sentence.tokens[0]
        if sentence.phrases or doubt is Doubt.CHOICE:
            return first, doubt if doubt is Doubt.CHOICE and first[0].start < opening.end + 9 else None
        if sentence.end == "?":
            advice = len(words) <= 6 and talk.cue(words) is not None and has(words, "SUPPOSAL")
            return first, Doubt.QUESTION if advice and talk.is_about_orders(words) else None
        if opening.text.islower() and (opening.word in ("but", "is") or talk.cue([opening])):
            return [*first, opening._replace(kinds=frozenset({"EVERY"}))], talk.cue(first)
        # "Sorry, typo: Picardy" corrects the order above it, though we cannot tell how.
        revises = any(has(it[:1], "REVISE") for it in clauses) or has(first, "INSTEAD")
        named = [word for word in talk.said(words) if word.names]
        short = len(talk.said(words)) <= len(named) + 1 and bool(named)
        return first, doubt or (Doubt.TAKEN_BACK if revises and short else None)

    @staticmethod
    def _reached(earlier: list[Statement], words: Sequence[Token], doubt: Doubt) -> list[Statement]:
        last = earlier[-1]
        if doubt is Doubt.CHOICE or any(word.word == "last one" for word in words):
            return [last]
        if doubt is Doubt.TAKEN_BACK and not has(words, "EVERY"):
            return [each for each in earlier if each.line is last.line]
        return [each for each in earlier if each.run == last.run]

    def _look_ahead(self, sentence: Sentence, reader: SentenceReader) -> None:
        """Let a heading, or a sentence that introduces a list, govern the orders below it."""
        heading, words, end = reader.heading, sentence.words, sentence.end
        listing = end in (";", ",", "and") and reader.statements and reader.doubt is not Doubt.DENIAL
        quoting = (
            sum(map(sentence.line.text[: sentence.tokens[-1].end + 1].count, '"“”')) % 2
            if reader.doubt
            else 0
        )
        self._carried = reader.doubt if listing or quoting else None
        if heading.phase:
            self._parsed.written_for = self._parsed.written_for or heading.phase
        if sentence.phrases and end != ":":
            # A label at the start of a line holds for that line, and a phase for the rest of the letter.
            if sentence.tokens[-1] is not sentence.line.tokens[-1] or not heading.seat:
                self._scope.heading = heading
            else:
                self._scope.heading = replace(self._scope.heading, phase=heading.phase)
            if has(sentence.tokens[-1:], "CHOICE"):
                self._carried = Doubt.CHOICE
        elif end == ":":
            self._scope = _Scope(replace(heading, doubt=reader.doubt or heading.doubt))
        elif heading != self._scope.heading:
            # A seat's name with no colon may be a signature.
            self._scope = _Scope(heading, adjacent=all(word.seat for word in talk.said(words) or words))
        elif reader.unread and words and (scope := self._introduced(sentence, heading)):
            self._scope = scope

    def _introduced(self, sentence: Sentence, heading: Heading) -> _Scope | None:
        """Return the scope of a sentence of talk that has no colon, if it is about the orders below it."""
        words, end = sentence.words, sentence.end
        doubt = talk.cue(words) or (Doubt.QUESTION if end == "?" else None)
        if doubt is None or has(words[:1], "HELLO", "BYE") or heading.doubt:
            return None
        scope = _Scope(replace(heading, doubt=doubt), weak=True)
        one_clause = len(sentence.parts) == 1 or not has(words[:1], "CONDITION")
        if len(words) == 1 and doubt is Doubt.CHOICE:
            self._carried = doubt
        elif end in ("", ",") and has(words[-1:], "UNFINISHED"):
            scope.adjacent = doubt in (Doubt.DENIAL, Doubt.OTHER_TIME, Doubt.CHOICE)
            return scope
        elif has(words, "FORWARD") and not self._after_order:
            alone = not self._sentences_in_paragraph and len(words) <= _SHORT_SENTENCE
            scope.adjacent = not alone and not any(word.word in ("following", "below") for word in words)
            # "Hope these aren't late" and "These replace my earlier orders" doubt nothing.
            loose = doubt is Doubt.OTHER_TIME or (doubt is Doubt.DENIAL and not has(words, "HEAD"))
            meant = talk.cue_before_order(words) or end == "?"
            return scope if meant and (not loose or talk.is_about_orders(words)) and one_clause else None
        elif has(words[:1], "CONDITION") and end != "?" and (one_clause or end == ","):
            scope.adjacent = True  # A condition with no main clause: "Suppose I open east."
            return scope
        elif end in ("", ",") and talk.cue(words[:2]) and doubt is not Doubt.DENIAL and len(words) <= 4:
            scope.adjacent = True
            return scope
        return None

    def _keep_one_phase(self) -> None:
        """Of orders under the headings of several phases, take those for this one, or else the first."""
        parsed, now = self._parsed, self._language.phase
        phases = [each.heading.phase or now for each in parsed.statements if each.phrase and not each.doubt]
        if not phases or not parsed.written_for:
            return
        chosen = now if now in phases else phases[0]
        parsed.written_for = (
            chosen if any(each.heading.phase == chosen for each in parsed.statements) else None
        )
        for each in parsed.statements:
            if (each.heading.phase or now) != chosen:
                each.doubt = each.doubt or Doubt.OTHER_PHASE
