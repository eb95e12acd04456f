"""What a sentence of talk with no colon says about the orders below it.

Most talk says nothing about them. So across a blank line, a sentence must plainly point at them.
"""

from pbmserver.reading import talk
from pbmserver.reading.sentences import Clause, Sentence
from pbmserver.reading.statements import Doubt
from pbmserver.reading.words import has

_SHORT_SENTENCE = 10
_UNREAL = (Doubt.CONDITION, Doubt.QUESTION, Doubt.REPORT, Doubt.SUPPOSAL)
_BEING = ("is", "are", "was", "were")


def doubt_below(sentence: Sentence, after_order: bool, opens_paragraph: bool) -> tuple[Doubt | None, bool]:
    """Return the doubt, and whether it crosses a blank line. With `after_order`, "this" points upwards."""
    words, end = sentence.words, sentence.end
    if not words or has(words[:1], "HELLO", "BYE"):
        return None, False
    doubt = talk.cue(words) or (Doubt.QUESTION if end == "?" else None)
    short, one_clause = len(words) <= _SHORT_SENTENCE, len(sentence.parts) == 1
    if end in ("", ",") and has(words[-1:], "UNFINISHED") and not _is_about_a_piece(sentence):
        # Talk often ends in "to" or "about", but seldom in a bare "is": "His advice was".
        rest = [word for word in words if "UNFINISHED" not in word.kinds]
        being = words[-1].word in _BEING and words[-2:][0].word not in ("you", "we", "they")
        broken_off = being or (one_clause and talk.is_about_orders(rest))
        return doubt or Doubt.UNCLEAR, broken_off and any(talk.cue([word]) in _UNREAL for word in words)
    # In "the following: Oslo, Bergen", what is pointed at is in the sentence itself.
    below = [word for word in words if word.word in ("following", "below", "as follows")]
    if below and not has(sentence.tokens[:-1], "COLON"):
        doubt = talk.cue_before_order(words) or (None if talk.is_first_person(words) else Doubt.UNCLEAR)
        crosses = short or below[-1] is words[-1] or (doubt is not Doubt.UNCLEAR and has(words, "HEAD"))
        return None if has(words, "REPLACE") else doubt, crosses
    if end == "?" and short and opens_paragraph and not after_order and _asks_about_a_list(sentence):
        return Doubt.QUESTION, True
    last = sentence.parts[-1]
    if not end and isinstance(last, Clause) and has(words[-1:], "LEAD") and not has(words, "FORWARD"):
        # It has no stop, and ends as an order may begin: "Rumour has it that I'm opening".
        runs_on = talk.cue_before_order([it for it in last.words if it.word not in ("you", "your")])
        if runs_on in _UNREAL:
            return runs_on, False
    conditional = has(words[:1], "CONDITION")
    if doubt and has(words, "FORWARD") and not after_order and (one_clause or not conditional):
        # "Hope these aren't late" and "These replace my earlier orders" doubt nothing.
        loose = doubt is Doubt.OTHER_TIME or (doubt is Doubt.DENIAL and not has(words, "HEAD"))
        loose |= end != "?" and not talk.cue([word for word in words if word.word not in ("you", "your")])
        cued = (talk.cue_before_order(words) or end == "?") and (not loose or talk.is_about_orders(words))
        # In the middle of a sentence, the word mostly belongs to a noun: "this Fall", "these days".
        pronoun = has([words[0], words[-1]], "FORWARD") or len(words) <= 4
        pronoun |= any(word.word == "these" for word in words[:3])
        crosses = pronoun and short and opens_paragraph and _is_about_a_list(sentence, doubt)
        return doubt if cued and (pronoun or short) else None, crosses
    supposes = conditional and one_clause and short  # "Suppose I open east."
    proposes = has(words[:1], "SUPPOSAL") and not after_order  # "Shall we bounce?"
    title = end in ("", ",") and talk.cue(words[:2]) and doubt is not Doubt.DENIAL
    idea = doubt is Doubt.SUPPOSAL and talk.is_about_orders(words) and not after_order  # "Just a thought."
    denies = doubt is Doubt.DENIAL and has(words, "HEAD") and talk.is_about_orders(words)  # "Not my orders"
    heads = len(words) <= 4 and (title or idea or (denies and not after_order))
    return doubt if (proposes if end == "?" else supposes or heads) else None, False


def _is_about_a_piece(sentence: Sentence) -> bool:
    """Say whether its last words finish an order of its own: "R-1 down the road as far as it can go"."""
    words = sentence.words
    opens = any(token.names and not token.seat for token in sentence.tokens[:2])
    ends = any(word.word in ("it", "as far as") for word in words[-4:-1])
    return opens and ends and not talk.is_first_person(words)


def _asks_about_a_list(sentence: Sentence) -> bool:
    """Say whether a question has no subject but what follows: "Is this too bold?", "May I float an idea?"."""
    words = sentence.words
    if len(sentence.parts) > 1 or any(it.names or it.seat or "you" in it.word for it in words):
        return False
    pointed = words[0].word in _BEING and has(words[1:2], "FORWARD")
    return pointed or has(words[-1:], "SUPPOSAL")


def _is_about_a_list(sentence: Sentence, doubt: Doubt) -> bool:
    """Tell "How about this?" and "He wants me to play this" from "This could get messy"."""
    words = sentence.words
    if has(words, "HEAD") or not any(word.word == "this" for word in words):
        return True
    offered = has(words[:1], "CONDITION", "QUESTION") or (sentence.end == "?" and len(words) <= 5)
    return offered or (doubt in _UNREAL and has(words[-2:-1], "UNFINISHED") and words[-1].word == "this")
