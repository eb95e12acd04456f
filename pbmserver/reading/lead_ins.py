"""What a sentence of talk with no colon says about the orders below it.

Most talk says nothing about them. So the further away the orders are, the plainer the sentence must be.
"""

from typing import NamedTuple

from pbmserver.reading import talk
from pbmserver.reading.sentences import Sentence
from pbmserver.reading.statements import Doubt
from pbmserver.reading.words import has

_SHORT_SENTENCE = 10
_UNREAL = (Doubt.CONDITION, Doubt.QUESTION, Doubt.REPORT, Doubt.SUPPOSAL)


class LeadIn(NamedTuple):
    doubt: Doubt
    crosses_blank: bool = False
    """Whether it also holds for orders that come after a blank line."""
    needs_own_paragraph: bool = False
    """Whether it crosses a blank line only if it is a paragraph by itself."""


def doubt_below(sentence: Sentence, after_order: bool) -> LeadIn | None:
    """`after_order` says that an order is just above, which "this" would then point at."""
    words, end = sentence.words, sentence.end
    if not words or has(words[:1], "HELLO", "BYE"):
        return None
    doubt = talk.cue(words) or (Doubt.QUESTION if end == "?" else None)
    unpunctuated = end in ("", ",")
    if unpunctuated and has(words[-1:], "UNFINISHED"):
        return LeadIn(doubt or Doubt.UNCLEAR, crosses_blank=any(talk.cue([it]) in _UNREAL for it in words))
    # In "the following: Oslo, Bergen", what is pointed at is in the sentence itself.
    if any(word.word in ("following", "below", "as follows") for word in words) and not has(
        sentence.tokens[:-1], "COLON"
    ):
        doubt = talk.cue_before_order(words) or (None if talk.is_first_person(words) else Doubt.UNCLEAR)
        return LeadIn(doubt, crosses_blank=True) if doubt and not has(words, "REPLACE") else None
    if doubt is None:
        return None
    conditional = has(words[:1], "CONDITION")
    if has(words, "FORWARD") and not after_order and not (conditional and len(sentence.parts) > 1):
        return _pointing(sentence, doubt)
    if conditional and end != "?" and len(sentence.parts) == 1 and len(words) <= _SHORT_SENTENCE:
        return LeadIn(doubt)  # A condition with no main clause: "Suppose I open east."
    if end == "?":
        return LeadIn(doubt) if has(words[:1], "SUPPOSAL") and not after_order else None  # "Shall we bounce?"
    title = len(words) <= 4 and talk.cue(words[:2]) and doubt is not Doubt.DENIAL
    return LeadIn(doubt) if unpunctuated and title else None


def _pointing(sentence: Sentence, doubt: Doubt) -> LeadIn | None:
    """Judge a sentence with "this" or "these" in it."""
    words = sentence.words
    # "Hope these aren't late" and "These replace my earlier orders" doubt nothing.
    loose = doubt is Doubt.OTHER_TIME or (doubt is Doubt.DENIAL and not has(words, "HEAD"))
    if not (talk.cue_before_order(words) or sentence.end == "?") or (
        loose and not talk.is_about_orders(words)
    ):
        return None
    # In the middle of a sentence, the word mostly belongs to a noun: "this Fall", "these days".
    pronoun = has([words[0], words[-1]], "FORWARD") or len(words) <= 4
    short = len(words) <= _SHORT_SENTENCE
    return LeadIn(doubt, pronoun and short, needs_own_paragraph=True) if pronoun or short else None
