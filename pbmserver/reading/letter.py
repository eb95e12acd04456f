"""Reads a whole text: what a sentence says about the orders in the sentences above it and below it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pbmserver.reading import lead_ins, lines, second_thoughts, talk
from pbmserver.reading.clauses import SentenceReader
from pbmserver.reading.language import Language
from pbmserver.reading.sentences import Sentence, split
from pbmserver.reading.statements import Doubt, Heading, Line, ParsedText, Statement
from pbmserver.reading.text import LONGEST_LINE, LONGEST_TEXT, MOST_LINES, clean, shortened, unstruck
from pbmserver.reading.words import Token, has
from pbmserver.ruleset import Problem

_ITEM_MARK = re.compile(r"^[-*•+ ]*(?:\d+[.) ]+)?")
_LOCAL = (Doubt.DENIAL, Doubt.UNCLEAR)
"""These doubts do not go on past a semicolon."""
_REGRETS = ("no", "nope", "sorry")
_FARTHEST = 60
"""How many orders back a second thought can reach."""


def parse(language: Language, text: str) -> ParsedText:
    if len(text) > LONGEST_TEXT or len(text := clean(text)) > LONGEST_TEXT:
        limit = f"{LONGEST_TEXT:,} characters"
    elif sum(bool(line.strip()) for line in text.splitlines()) > MOST_LINES:
        limit = f"{MOST_LINES:,} lines"
    else:
        return _LetterReader(language).read(text)
    reason = f"The text is over {limit}, so none was read. Send the orders alone."
    return ParsedText(problems=[Problem(f"{text[:60]}...", reason)])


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
        self._in_paragraph = self._after_order = self._after_talk = self._signed_off = False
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
        self._in_paragraph, self._carried = False, None
        if scope.used and (self._blanks > scope.gap or self._after_talk):
            self._scope = _Scope(Heading(phase=scope.heading.phase), used=True)
        elif scope.adjacent:
            self._scope = _Scope(replace(scope.heading, doubt=None, seat=""))

    def _is_signature(self, line: Line, is_last: bool) -> bool:
        if self._signed_off:
            return talk.is_signature(line.tokens, signed_off=True) and not line.phrases
        stopped = has(line.tokens[-1:], "STOP") and len(line.tokens[-2:][0].word) > 1
        bare = bool(self._parsed.statements) and not stopped and not has(line.tokens, "COMMA", "COLON")
        return is_last and bare and not line.phrases and talk.is_signature(line.tokens, signed_off=False)

    def _line(self, line: Line) -> None:
        scope = self._scope
        if scope.heading.prefix and any(token.names for token in line.tokens):
            headed = self._language.line(f"{scope.heading.prefix} {_ITEM_MARK.sub('', line.text)}")
            if len(headed.phrases) == 1 and len(headed.tokens) - len(headed.phrases[0].tokens) <= has(
                headed.tokens[-1:], "STOP"
            ):
                line = headed
        scope.gap = min(scope.gap, self._blanks) if scope.used else self._blanks
        self._blanks = 0
        for sentence in split(line):
            self._sentence(sentence)

    def _sentence(self, sentence: Sentence) -> None:
        parsed, words, ordering = self._parsed, sentence.words, bool(sentence.phrases)
        if self._scope.weak and not ordering:
            self._scope.heading = replace(self._scope.heading, doubt=None)
        self._scope.used, self._scope.weak, self._scope.adjacent = True, False, False
        later = self._after_talk and ordering and sentence.tokens[0].word == "then"
        doubt = self._carried or (Doubt.OTHER_TIME if later else None)
        reader = SentenceReader(self._language, sentence, self._scope.heading, doubt, self._signed_off)
        reader.read()
        self._look_back(sentence, reader)
        self._check_revision(sentence, reader)
        for statement in reader.statements:
            statement.paragraph, statement.run = self._paragraph, self._run
        parsed.statements += reader.statements
        if reader.unread:
            parsed.unread.append(sentence.text)
            parsed.talk.add(self._paragraph)
        elif reader.introduces:
            self._introductions.append(sentence.text)
            if has(words, "REVISE") and self._after_order and (earlier := self._earlier(adjacent=True)):
                self._regretted = second_thoughts.reached(earlier, (), Doubt.TAKEN_BACK)
        if reader.statements:
            self._introductions, self._regretted = [], []
        self._look_ahead(sentence, reader)
        self._in_paragraph = True
        self._signed_off = reader.signed_off and not reader.unread
        if words or ordering:
            self._after_talk = reader.unread and not ordering
            self._after_order = ordering or (self._after_order and not reader.unread)
        self._run += self._after_talk

    def _check_revision(self, sentence: Sentence, reader: SentenceReader) -> None:
        """In "A Par - Bur. No wait, A Mar - Bur", we cannot tell whether the first order is still wanted."""
        marks = [it.start for it in sentence.words if has([it], "REVISE", "REPLACE") or it.word in _REGRETS]
        if any(word.word == "instead" for word in sentence.words):
            marks += [it.tokens[0].start for it in reader.statements[-1:]]
        if reader.unread or not (marks or self._regretted):
            return
        start = min(marks, default=0)
        new = [each for each in reader.statements if each.tokens[0].start >= start]
        old = [*self._earlier(adjacent=True), *(each for each in reader.statements if each not in new)]
        if not new or not old or old[-1].doubt or new[0].replaces or has(new[0].tokens[:1], "REVISE"):
            return
        if not any((each.first_names or {""}) & (new[0].first_names or {""}) for each in old):
            self._parsed.unread += [sentence.text] if marks else self._introductions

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
        # "Cancel both of those" reaches past a blank line, but "Never mind, I found it" does not.
        pointing = has(words, "EVERY", "BACK") or any(it.word.endswith(" that") for it in words)
        near = adjacent or (talk.is_about_orders(words) and (pointing or not reader.unread))
        if words and not (earlier and self._after_order and near):
            reader.unread, doubt = True, None
        elif not words and adjacent and self._after_order and not self._asks_new_topic(sentence):
            words, doubt = second_thoughts.doubt_above(sentence, reader.unread)
        elif not words and earlier[1:] and self._after_order and sentence.text == "?":
            doubt = Doubt.QUESTION
        named = {name for token in sentence.tokens for name in token.names}
        doubts = [reader.doubt, *(each.doubt for each in reader.statements)]
        denied = adjacent and Doubt.DENIAL in doubts and named
        for each in earlier if denied else ():
            if named <= each.names and each.paragraph == self._paragraph:
                each.doubt = each.doubt or Doubt.TAKEN_BACK
        for each in second_thoughts.reached(earlier, words, doubt) if doubt else ():
            each.doubt = each.doubt or doubt

    def _asks_new_topic(self, sentence: Sentence) -> bool:
        """Say whether a question is a heading but for its mark, so it doubts no order: "Pensions?"."""
        if sentence.end != "?" or len(sentence.tokens) > 3 or any(it.names for it in sentence.tokens):
            return False
        return has(self._language.lex(f"{sentence.text.rstrip('?')}:"), "LABEL")

    def _look_ahead(self, sentence: Sentence, reader: SentenceReader) -> None:
        """Let a heading, or a sentence that introduces a list, govern the orders below it."""
        above, end, line = self._scope.heading, sentence.end, sentence.line
        # A name or a date in a sentence of talk is no heading: "I hear from Russia and Turkey".
        heading = above if (reader.unread and end != ":") or end == "?" else reader.heading
        listing = end in (";", ",", "and") and reader.statements and reader.doubt not in _LOCAL
        self._carried = reader.doubt if reader.doubt and (listing or sentence.ends_in_quotation) else None
        self._parsed.written_for = self._parsed.written_for or reader.heading.phase
        if end == ":":
            # "Give me your word. In return:" goes on from talk, where "Nearly forgot:" does not.
            goes_on = reader.unread and self._after_talk and self._in_paragraph
            unclear = Doubt.UNCLEAR if goes_on and not talk.may_announce(sentence.words) else None
            self._scope = _Scope(replace(heading, doubt=reader.doubt or heading.doubt or unclear))
        elif sentence.phrases and not (reader.unread and not end and has(sentence.tokens[-1:], "UNFINISHED")):
            # A seat's name at the start of a line holds for that line. A phase holds to the letter's end.
            ends_line = sentence.tokens[-1] is line.tokens[-1] and reader.heading.seat
            kept = above if ends_line else reader.heading
            self._scope.heading = kept if kept.phase is heading.phase else replace(kept, phase=heading.phase)
            self._carried = Doubt.CHOICE if has(sentence.tokens[-1:], "CHOICE") else self._carried
        elif heading != above:
            # A seat's name with no colon may be a signature.
            self._scope = _Scope(
                heading, adjacent=heading.seat != above.seat and heading.phase == above.phase
            )
        elif reader.unread and has(sentence.tokens[:1], "CHOICE") and len(sentence.tokens) == 1:
            self._carried = Doubt.CHOICE
        elif reader.unread and not above.doubt:
            opens = not (self._in_paragraph and self._after_talk)
            doubt, crosses = lead_ins.doubt_below(sentence, self._after_order, opens)
            if doubt:
                self._scope = _Scope(replace(above, doubt=doubt), adjacent=not crosses, weak=True)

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
