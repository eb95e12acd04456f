"""Classifying the words around an order: harmless, or a reason to doubt that it is meant."""

from collections.abc import Sequence
from enum import Enum
from itertools import pairwise

from pbmserver.games.diplomacy.reading.lexer import Token

Words = Sequence[Token]


class Doubt(Enum):
    """Why words that have the form of an order are not taken as one."""

    CONDITION = "It depends on a condition."
    QUESTION = "It is a question."
    ALTERNATIVE = "It offers a choice, and a unit takes one order."
    PAST = "It seems to be about an earlier turn."
    FUTURE = "It seems to be about a later turn."
    REPORT = "It seems to report what somebody said."
    CANCEL = "You seem to take it back."
    NEGATION = "Its sentence seems to say that you do not want it."
    SUPPOSAL = "It reads as a thought, not as an order."
    RIVAL = "It stands under the name of another power."
    UNCLEAR = "I do not understand the words around it."
    BROKEN = "I cannot tell where this order starts and ends."
    COMMENT = "It is part of a comment."
    STRUCK = "It is struck through."
    OTHER_PHASE = "It stands under the heading of another phase."
    OTHER_LIST = "Builds and removals each need a list of their own."
    CONTRAST = "You seem to replace it."


_DOUBTS = {doubt.name: doubt for doubt in list(Doubt)[:10]} | {
    "JOKE": Doubt.CANCEL,
    "TAKE_BACK": Doubt.CANCEL,
}
_DOUBTING = frozenset(_DOUBTS)
_HARMLESS = frozenset(
    {"HARMLESS", "GREETING", "SIGN_OFF", "DASH", "SLASH", "OPEN", "CLOSE", "COMMA", "COLON", "STOP"}
)
_ABOUT = _HARMLESS | _DOUBTING | {"ABOUT", "BACKWARD", "FORWARD", "REPLACE", "ASIDE", "FILLER"}
VERBS = frozenset({"HOLD", "MOVE", "RETREAT", "SUPPORT", "CONVOY", "DISBAND", "BUILD", "WAIVE", "OFF"})
_OF_ORDERS = VERBS | {"PLACE", "UNIT", "COAST", "TO", "VIA", "STILL", "UNITS", "REST", "POWER"}
_OPENERS = frozenset({"GREETING", "SIGN_OFF", "REASON"})


def has(words: Words, *kinds: str) -> bool:
    for word in words:  # noqa: SIM110 (the hottest loop of the reader, and twice as fast as any())
        if not word.kinds.isdisjoint(kinds):
            return True
    return False


def is_harmless(words: Words) -> bool:
    return all(word.kinds & _HARMLESS for word in words)


def doubt_in(words: Words) -> Doubt | None:
    """Return the most serious doubt that any of these words raises."""
    kinds = {kind for word in words if "HARMLESS" not in word.kinds for kind in word.kinds & _DOUBTING}
    return next((doubt for kind, doubt in _DOUBTS.items() if kind in kinds), None)


def content(words: Words) -> list[Token]:
    return [word for word in words if word.word[0].isalnum() or not word.kinds & _HARMLESS]


def opens_freely(words: Words) -> bool:
    """Say whether a clause is a greeting, a farewell or a reason, and so may say nearly anything."""
    said = content(words)
    return bool(said) and bool(said[0].kinds & _OPENERS) and not has(said, "UNREAL", "JOKE")


def is_about_orders(words: Words, naming: bool = False) -> bool:
    """Say whether a clause has no subject but the orders themselves: "don't do that", "Germany's idea"."""
    if any("RIVAL" in word.kinds and "'" not in word.text for word in words) and not has(words, "REPORT"):
        return False  # "Austria might attack" is about Austria.
    return all(word.kinds & _ABOUT or (naming and word.kinds & _OF_ORDERS) for word in words)


def is_preamble(words: Words) -> bool:
    """Say whether words may stand right before an order: "please", "Hi Anne", "change my Paris order to"."""
    if is_harmless(words):
        return True
    if has(words[:1], "GREETING") and all(not word.kinds and word.text.istitle() for word in words[1:3]):
        return is_harmless(words[3:])
    return has(words, "REPLACE") and all(word.kinds & _HARMLESS or "PLACE" in word.kinds for word in words)


def speaks(word: Token) -> bool:
    return word.word.split()[0] in ("i", "im", "ill", "ive", "we")


def makes_topic(words: Words) -> bool:
    """Say whether harmless words turn the order after them into a topic: "The safe move is", "Thanks for"."""
    last, before = words[-1], words[:-1]
    if last.word in ("is", "are", "move is"):
        return not has(before, "OWN", "REPLACE", "POWER", "COMMIT", "RESUME", "FORWARD", "BACKWARD", "SEASON")
    if last.word == "from" and any(map(speaks, before)):
        return not has(before, "REPLACE")
    return has(before[-1:], "GREETING", "SIGN_OFF", "CLOSING") and last.word in (
        "from",
        "for",
        "to",
        "on",
        "with",
    )


def is_postscript(words: Words) -> bool:
    """Say whether words may stand right after an order: "please", "is my order", but not "is usual"."""
    owned = has(words, "OWN") and has(words, "ORDER_NOUN")
    predicate = has(content(words)[:1], "PREDICATE") or (len(words) == 1 and has(words, "COMPLEMENT"))
    return is_harmless(words) and (owned or not predicate)


def is_about_earlier_letter(words: Words) -> bool:
    """Say whether a clause only sets earlier orders aside: "ignore my last email"."""
    return has(words, "CANCEL", "REPLACE") and has(words, "PAST") and not has(words, "NEGATION", "CONDITION")


def is_contrast(words: Words) -> bool:
    """Say whether a clause is "not", "instead of" or the like, with at most a place after it."""
    rest = [word for word in words if "CONTRAST" not in word.kinds]
    return len(rest) < len(words) and all(word.kinds & (_HARMLESS | _OF_ORDERS) for word in rest)


def rules_out(words: Words) -> bool:
    """Say whether a clause names what an order is not: "not Burgundy", "rather than a fleet"."""
    return is_contrast(words) and has(words, "PLACE", "UNIT_WORD", "RETREAT", "HOLD", "DISBAND", "COAST")


def is_heading(words: Words) -> bool:
    """Say whether words before a colon leave what follows as the writer's orders."""
    if doubt_in(words):
        return False
    return has(words, "ANNOUNCE", "POWER") or all(word.kinds & (_HARMLESS | _OF_ORDERS) for word in words)


def takes_back(words: Words) -> bool:
    """Say whether a clause withdraws what was written before it."""
    if has(words, "TAKE_BACK", "JOKE") and (len(content(words)) <= 3 or is_about_orders(words, naming=True)):
        return True
    doubt = doubt_in([word for word in words if "RIVAL" not in word.kinds])
    if not doubt or opens_freely(words) != has(words[:1], "GREETING") or is_about_earlier_letter(words):
        return False
    if (has(words, "NEGATION") and has(words, "REPLACE")) or words[0].word == "if":
        return False  # "I won't be changing these", "If that's wrong, tell me".
    if has(words, "CANCEL") and has(words, "BACKWARD") and has(words, "ORDER_NOUN"):
        return True
    if has(words, "CANCEL", "NEGATION"):
        return is_about_orders(words, naming=not has(words, "RIVAL")) and _points_back(words)
    pointed = has(words[:2], "BACKWARD", "FORWARD")
    return pointed and is_about_orders(words) and doubt is not Doubt.CONDITION


def is_pointed(words: Words) -> bool:
    """Say whether a retraction can only be about orders. "Just kidding" may be about any remark before it."""
    ends = (" that", " back", "wait", "above", "line", "last one")
    return has(words, "PLACE", "ORDER_NOUN", "PLURAL") or any(word.word.endswith(ends) for word in words)


def _points_back(words: Words) -> bool:
    bare = all(word.kinds & {"NEGATION", "CANCEL", "INTERJECTION"} for word in words)
    # The "that" of "promised that I would not" points at nothing.
    joining = {word.start for word, after in pairwise(words) if word.word == "that" and speaks(after)}
    pointing = [word for word in words if word.start not in joining]
    return bare or has(pointing, "BACKWARD", "FORWARD", "PLACE", "PLURAL")


def is_garbled(words: Words) -> bool:
    """Say whether words are those of an order, except for one unknown word."""
    strange = [word for word in content(words) if not word.kinds & (_OF_ORDERS | {"FILLER", "OF", "IN"})]
    return len(strange) <= 1 and not any(word.kinds for word in strange) and not doubt_in(words)


def label(said: Words) -> str:
    """Return the power whose orders these words announce."""
    powers = {word.power for word in said if "POWER" in word.kinds}
    plain = all(word.kinds & {"POWER", "SEASON", "NUMBER", "ORDER_NOUN", "OF"} for word in said)
    return powers.pop() if plain and len(powers) == 1 else ""
