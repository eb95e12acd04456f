"""Reads one sentence from left to right, and decides which of its orders are meant.

A doubt that is raised before an order holds for the rest of the sentence. One that is raised after an order
reaches back to the sentence's start. A clause that nothing here takes whole makes the sentence unread.
"""

from collections.abc import Sequence
from dataclasses import replace

from pbmserver.reading import talk
from pbmserver.reading.grammar import OrderPhrase
from pbmserver.reading.language import Language
from pbmserver.reading.sentences import Clause, Sentence
from pbmserver.reading.statements import Doubt, Heading, Statement
from pbmserver.reading.words import Token, has

_LASTING = (Doubt.CONDITION, Doubt.QUESTION)
"""No "but" or "so" ends these."""


class SentenceReader:
    def __init__(
        self, language: Language, sentence: Sentence, heading: Heading, doubt: Doubt | None, signed_off: bool
    ) -> None:
        """`doubt` is carried over from the sentence before, and `signed_off` says that it was a sign-off."""
        self._language = language
        self._sentence = sentence
        self._text = sentence.text
        self._ordering = bool(phrases := sentence.phrases)
        self._last_order_at = phrases[-1].at if phrases else -1
        self.heading = heading
        self.doubt = doubt
        """The doubt that applies to the orders still to come."""
        self.signed_off = signed_off
        self.statements: list[Statement] = []
        self.unread = False
        self.introduces = False
        """Whether it has words that make sense only if an order follows, such as a heading."""
        self.takes_back: Sequence[Token] = ()
        """Words that take back the orders of earlier sentences."""
        self._orders: list[Statement] = []
        self._lead: list[Token] = []
        self._next_only: Doubt | None = None
        self._replaced: Statement | None = None
        self._instead: Sequence[Token] = ()
        self._cancelling = False

    def read(self) -> None:
        sentence, parts = self._sentence, self._sentence.parts
        body = [token for token in sentence.tokens if "STOP" not in token.kinds]
        if not self._ordering and len(parts) > 1 and self._is_attempt(body):
            parts = [Clause(body)]
        for at, part in enumerate(parts):
            if isinstance(part, OrderPhrase):
                self._order(part)
            else:
                following = parts[at + 1] if at + 1 < len(parts) else None
                follows = at > 0 and isinstance(parts[at - 1], OrderPhrase)
                self._clause(part, follows, isinstance(following, OrderPhrase) and not part.after)
        if self._replaced:  # "Not X", with nothing in its place.
            self._replaced.doubt = self._replaced.doubt or Doubt.DENIAL
            self.statements.append(self._replaced)
        if sentence.end == "?" and not has(sentence.words, "REQUEST"):
            self.unread |= not self._ordering
            self._reach_back(Doubt.QUESTION, self.statements)
        if self.unread:
            self._reach_back(Doubt.UNCLEAR, [each for each in self.statements if each.cancels])

    def _statement(self, phrase: OrderPhrase | None, tokens: Sequence[Token]) -> Statement:
        doubt = self._next_only or self.doubt or self.heading.doubt
        sentence = self._sentence
        return Statement(phrase, tokens, sentence.line, self._text, doubt, self.heading, self._lead)

    def _order(self, phrase: OrderPhrase) -> None:
        if self.signed_off and len(phrase.tokens) == 1 and talk.is_name(phrase.tokens[0]):
            return  # An initial, as in "Cheers, W".
        statement, last = self._statement(phrase, phrase.tokens), self._orders[-1] if self._orders else None
        instead, self._instead, self._next_only, self._lead = self._instead, (), None, []
        if instead and last and not last.doubt:
            last.replaces = statement
            return
        if instead and not statement.doubt:
            self._replaced = statement
            return
        if last and self._completes_replacement(last, statement.lead):
            self.statements.remove(self._orders.pop())
            self._replaced = last
        statement.replaces, self._replaced = self._replaced, None
        statement.cancels = self._cancelling
        self._orders.append(statement)
        self.statements.append(statement)

    @staticmethod
    def _completes_replacement(last: Statement, lead: Sequence[Token]) -> bool:
        """Say whether an order is the Y of "replace X with Y"."""
        linked = bool(lead) and lead[0].word in ("to", "with", "for", "by", "into") and len(lead) <= 2
        return linked and has(last.lead, "REPLACE") and lead[0].start < last.tokens[-1].end + 3

    def _clause(self, clause: Clause, follows: bool, leads: bool) -> None:
        """`follows` says that an order is just before it, and `leads` that one follows it with no mark."""
        words = clause.words
        self._lead = [*self._lead, *words] if len(self._lead) < 20 else list(words)
        if clause.before in ("but", "so") and self.doubt not in _LASTING:
            self.doubt = None
        if leads and self.unread and not self._orders and self._is_bargain(clause):
            self.doubt = self.doubt or Doubt.UNCLEAR
        if words:
            self._cancelling &= clause.before in ("and", "&") and talk.only(words, talk.BEFORE_ORDER)
        if follows and self._orders and (words or not leads) and self._may_continue(clause):
            self._attempt(words, True, leads)
        elif not words:
            commented = clause.before == "#" and not self._orders
            self._next_only = Doubt.UNCLEAR if commented else self._next_only if clause.aside else None
        elif not (self._is_formality(clause, follows, leads) or self._is_edit(clause, leads)):
            self._talk(clause, follows and not clause.before, leads)

    def _is_bargain(self, clause: Clause) -> bool:
        """Say whether the next order hangs on talk between two people: "Promise me Belgium and Mun - Bur"."""
        start = self._sentence.line.tokens[clause.at].start
        personal = any(it.word in ("me", "us", "you") and it.start < start for it in self._sentence.words)
        return personal and clause.before in ("and", "&") and not has(clause.words, "HEAD", "OWN")

    def _may_continue(self, clause: Clause) -> bool:
        """Say whether a clause may be the badly spelt rest of the order before it."""
        last, words = self._orders[-1], clause.words
        after = self._sentence.line.tokens[clause.at : clause.at + len(words) + bool(clause.before)]
        if last.phrase and self._language.may_continue(last.phrase, after):
            return True
        return not clause.before and has(words[:1], "DASH") and not talk.only(words, talk.AFTER_ORDER)

    def _is_formality(self, clause: Clause, follows: bool, leads: bool) -> bool:
        """Take a courtesy, a heading, or words that say nothing about the order beside them."""
        words = clause.words
        if words[0].word.isdigit() and (leads or clause.after == ")") and len(words) <= 2 and not follows:
            words = words[1:]  # The number of a list's item.
        if talk.is_courtesy(words) or (self.signed_off and talk.is_signature(words, signed_off=True)):
            self.signed_off = not has(words[:1], "HELLO")
            return True
        self.signed_off = False
        if talk.only(words, talk.AFTER_ORDER) and (follows or not has(words, "LABEL")):
            self.introduces |= not self._ordering and not talk.only(words, frozenset({"MARK"}))
        elif (follows and not clause.before and not leads) or not self._is_heading(clause, words, leads):
            return False
        if not follows or clause.before:
            self._resume(words)
        return True

    def _is_heading(self, clause: Clause, words: list[Token], leads: bool) -> bool:
        """Take words that introduce the orders after them, with a mark or without."""
        if self._orders and self._last_order_at < clause.at:
            return False
        rest = words
        if has(words, "REPLACE") and leads:
            rest = [word for word in words if not word.names]  # "Change my Paris order to"
        elif len(words) <= 3 and clause.after in (",", "-") and words[-1].word in ("no", "nope"):
            rest = words[:-1]  # "No, A Par - Pic"
        elif has(words, "LABEL") and not leads and not words[0].kinds and talk.is_name(words[0]):
            rest = words[1:]  # The game's name, in "Heron F1901M".
        if not (talk.leads_order(rest, bool(self._orders)) if leads else talk.only(rest, talk.BEFORE_ORDER)):
            return False
        if has(words, "LABEL"):
            if (heading := self._language.heading(words, self._sentence.line, self.heading)) is None:
                return False
            self.heading = heading
        self.introduces |= not self._ordering and not all(word.seat for word in words)
        return True

    def _resume(self, words: Sequence[Token]) -> None:
        """Let words such as "my orders" or "this turn" end the doubt of what came before them."""
        if has(words, "OWN") and self.doubt is None and not has(words, "REPORT"):
            self.heading = replace(
                self.heading, doubt=None, seat=self.heading.seat if has(words, "LABEL") else ""
            )
        elif has(words, "OWN", "HEAD", "REVISE") and self.doubt not in _LASTING and self._is_set_off(words):
            self.doubt = None

    def _is_set_off(self, words: Sequence[Token]) -> bool:
        """Say whether words start a new thought: they come after an order, or end in a colon."""
        after = self._sentence.line.text[words[-1].end :].lstrip()
        return after.startswith(":") or (bool(self._orders) and has(words, "REVISE"))

    def _is_edit(self, clause: Clause, leads: bool) -> bool:
        """Take a clause that cancels an order, takes one back, or names the one that another replaces."""
        words, meant = clause.words, talk.said(clause.words)
        if not meant:
            return False
        naming = talk.only(meant[1:], self._language.grammar.terminals | {"FILLER", "EVERY"})
        plain = naming and not has(meant, "EXCEPT") and not talk.cue([it for it in meant[1:] if not it.names])
        if "INSTEAD" in meant[0].kinds and plain and leads and len(meant) == 1 and not clause.aside:
            self._instead = words
            return True
        if "INSTEAD" in meant[0].kinds and plain and self._orders and (meant[1:] or leads):
            self._instead = words if leads else ()
            self._orders[-1].replaces = self._statement(None, meant[1:]) if meant[1:] else None
            return True
        if "CANCEL" in meant[0].kinds and plain and leads and len(meant) == 1:
            self._cancelling = True
            return True
        every = has(words, "EVERY") and has(words, "HEAD", "OWN") and not has(words, "BACK")
        named = any(it.names and "EVERY" not in it.kinds for it in meant)  # "Both" is also a sea.
        if "CANCEL" in meant[0].kinds and plain and not leads and (every or named):
            self.statements.append(replace(self._statement(None, words), cancels=True))
            return True
        if (
            talk.second_thought(words) is Doubt.TAKEN_BACK
            and has(meant[:1], "TAKE_BACK", "CANCEL")
            and not leads
        ):
            self._take_back(words)
            self.unread |= not talk.only(meant[1:], frozenset({"BACK", "EVERY"}))
            return True
        return False

    def _take_back(self, words: Sequence[Token]) -> None:
        self._reach_back(Doubt.TAKEN_BACK, self._orders)
        self.takes_back = () if self._orders and not has(words, "EVERY") else words

    def _is_attempt(self, words: Sequence[Token]) -> bool:
        stated = [word for word in words if not (word.names or word.seat or "CHOICE" in word.kinds)]
        return (
            not talk.cue(stated) and not has(words[:1], "HELLO", "BYE") and self._language.is_attempt(words)
        )

    def _talk(self, clause: Clause, trails: bool, leads: bool) -> None:
        """Take a clause that is not understood. `trails` says that it follows an order with no mark."""
        words, last = clause.words, self._orders[-1:]
        choice = has(talk.said(words)[:1], "CHOICE") and (bool(last) or leads)
        in_prose = self.unread and not last
        if not (choice or in_prose) and self._is_attempt(words) and not (trails and talk.is_reason(words)):
            self._attempt(words, trails, leads)
            return
        self.unread = True
        remark = clause.aside or (bool(last) and talk.is_reason(words))
        if choice:
            self._reach_back(Doubt.CHOICE, last)
            self._next_only = Doubt.CHOICE if leads else None
            return
        if trails and not remark:
            self._reach_back(talk.cue(words) or Doubt.UNCLEAR, last if leads else self._orders)
        elif last and not trails and not (leads and not clause.aside):
            self._remark(clause)
        if leads and remark:
            self._next_only = Doubt.REMARK
        elif leads and self.doubt not in _LASTING:
            self.doubt = talk.cue(words) or self.doubt or Doubt.UNCLEAR
        elif not (remark or trails) and self.doubt not in _LASTING:
            self.doubt = talk.cue_before_order(words) or self.doubt

    def _attempt(self, words: Sequence[Token], trails: bool, leads: bool) -> None:
        """Take a garbled order. An order that it touches may be a piece of it, and is refused too."""
        trails = trails and bool(self._orders)  # The X of "not X" is no order of the writer's.
        if trails:
            self._reach_back(Doubt.BROKEN, self._orders[-1:])
            self._orders[-1].tokens = [*self._orders[-1].tokens, *words]
        if leads:
            self._next_only = Doubt.BROKEN
        if not trails and not leads:
            self.statements.append(self._statement(None, words))
            self._lead = []

    def _remark(self, clause: Clause) -> None:
        """Let a clause that a mark parts from the orders before it raise a doubt about them."""
        words, last = clause.words, self._orders[-1:]
        later = self._last_order_at > clause.at
        if has(talk.said(words)[:1], "CONDITION") and not (later and clause.before in ("and", "but")):
            self._reach_back(Doubt.CONDITION, last if clause.aside else self._orders)
        elif (clause.before == "/" and len(words) == 1) or (
            all(word.names for word in words) and clause.before in (",", "-", "(", "and", "&")
        ):
            self._reach_back(Doubt.CHOICE, last)
        elif talk.only(words, talk.BEFORE_ORDER) and has(words, "REVISE") and not later:
            self._take_back(words)
        elif not later:
            self._reach_back(talk.second_thought(words), last if clause.aside else self._orders)

    @staticmethod
    def _reach_back(doubt: Doubt | None, orders: list[Statement]) -> None:
        for order in orders:
            order.doubt = order.doubt or doubt
