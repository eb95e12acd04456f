"""Doubts raised by the words after an order: in brackets, after a dash or comma, or in a new sentence."""

from pbmserver.games.diplomacy.reading import prose, talk
from pbmserver.games.diplomacy.reading.syntax import OrderPhrase
from pbmserver.games.diplomacy.reading.talk import Doubt, Words, has


def unfinished(order: OrderPhrase | None, words: Words) -> Doubt | None:
    """Catch a support whose destination was not understood, so that it is not read as a support to hold."""
    if not order or order.forms[0].verb != "support" or not words:
        return None
    if "COAST" in words[0].kinds:
        return Doubt.BROKEN
    if order.forms[0].names("target"):
        return None
    said = talk.content(words)
    if not has(words[:1], "TO", "MOVE", "SLASH") or has(said[:1], "REASON", "SIGN_OFF"):
        return None
    chat = said and words[0].word == "-" and said[0].kinds and "PLACE" not in said[0].kinds
    return None if chat else Doubt.BROKEN


def in_aside(order: OrderPhrase | None, words: Words, has_orders: bool) -> Doubt | None:
    """Judge the words of a bracket or a "#" comment, apart from any orders that it holds."""
    if has_orders:
        doubt = talk.doubt_in(words) if has(words[:1], "CONDITION", "ALTERNATIVE") else None
        doubt = doubt or (Doubt.CONDITION if has(words, "UNREAL") else None)
        doubt = doubt or (unfinished(order, words) if has(words[:1], "COAST") else None)
    else:
        doubt = doubt_in_comment(words) or unfinished(order, words)
    said = talk.content(words)
    score = len(said) == 3 and has(said[:1], "NUMBER") and has(said[2:], "NUMBER")
    if score or (doubt is Doubt.QUESTION and len(said) > 2):
        return None  # "(1 against 1)", "(is that allowed?)"
    return doubt


def from_dash(words: Words) -> Words:
    """Return a dash and what it sets off, if only harmless words stand before it."""
    dash = next((at for at, word in enumerate(words) if word.word in ("-", "/")), len(words))
    return words[dash:] if talk.content(words[dash:]) and talk.is_postscript(words[:dash]) else ()


def after_dash(words: Words, text: str, attempt: bool) -> Doubt | None:
    dash, said = words[0], talk.content(words)
    spaced = text[dash.start - 1].isspace() or dash.text in "—–"
    if (attempt and len(said) > 1 and spaced) or ("RESULT" in said[0].kinds and ">" in dash.text):
        return None
    placed = "PLACE" in said[0].kinds and not said[0].kinds & {"HARMLESS", "POWER"}
    return Doubt.BROKEN if not spaced or (placed and len(said) < 3) else doubt_in_comment(words)


def is_reason(said: Words) -> bool:
    """Say whether words right after an order only say why, or goodbye."""
    opener = next((at for at, word in enumerate(said) if word.kinds & {"REASON", "SIGN_OFF"}), len(said))
    if not talk.is_postscript(said[:opener]) or not talk.opens_freely(said[opener:]):
        return False
    return not has(said, "CONDITION") and not (has(said, "PREDICATE") and said[opener].word.startswith("to "))


def afterthought(words: Words) -> Doubt | None:
    """Return the doubt that a sentence adds to the one before: "Or maybe Ruhr.", "But only if he agrees."."""
    first = next((word for word in words if not talk.is_harmless([word])), None)
    if first and first.word in ("or", "alternatively"):
        return Doubt.ALTERNATIVE
    return Doubt.CONDITION if first and {"UNREAL", "CONDITION"} <= first.kinds else None


def is_remark(words: Words) -> bool:
    """Say whether a clause after an order is a remark of its own, which leaves the order as it is."""
    said = talk.content(words)
    signed = len(said) <= 2 and all(not word.kinds and word.text.istitle() for word in said)
    opens = has(said[:1], "REMARK", "POWER", "CONTRAST", "RESULT") or talk.opens_freely(said)
    return signed or opens or talk.is_harmless(said) or talk.is_about_earlier_letter(said)


def doubt_in_comment(words: Words) -> Doubt | None:
    """Return the doubt, if any, that a comment raises about the order before it."""
    said = talk.content(words)
    commas = [at for at, word in enumerate(words[:40]) if "COMMA" in word.kinds]
    if commas and not talk.opens_freely(said):
        return doubt_in_comment(words[: commas[0]]) or doubt_in_comment(words[commas[0] + 1 : 40])
    if talk.is_harmless(said):
        return Doubt.QUESTION if not said and has(words, "QUESTION") else None
    doubt = talk.doubt_in(said)
    if has(said, "UNREAL", "JOKE", "TAKE_BACK"):
        return doubt or Doubt.SUPPOSAL
    if talk.opens_freely(said) or talk.is_about_earlier_letter(said) or talk.rules_out(said):
        return None
    first = next(
        word for word in said if (not talk.is_harmless([word]) and word.word != "only") or word is said[-1]
    )
    if first.kinds & {"CONDITION", "ALTERNATIVE"}:
        return doubt
    if has(said, "CANCEL") and has(said, "BACKWARD", "FORWARD"):
        return doubt
    if doubt is Doubt.RIVAL or not talk.is_about_orders(said, naming=doubt is Doubt.SUPPOSAL):
        return None
    return doubt


def corrects_place(words: Words, text: str) -> bool:
    """Say whether a line only gives another place for the order above it: "Oops, Pic", "*Pic"."""
    others = [word for word in words if not word.provinces]
    marked = has(others, "AMENDING") or (text.startswith("*") and text.count("*") == 1 and text[1].isalpha())
    return marked and len(words) - len(others) == 1 and talk.is_harmless(others)


def may_amend(doubt: Doubt | None, sentence: Words) -> bool:
    """Say whether an order that is not taken was perhaps meant in place of an earlier one."""
    if doubt is Doubt.CANCEL:
        return any(word.word in ("first", "first one", "previous line", "above") for word in sentence)
    if doubt in (Doubt.UNCLEAR, Doubt.BROKEN) and not prose.is_hearsay(sentence):
        return True
    return doubt in (Doubt.PAST, Doubt.SUPPOSAL) and has(sentence, "AMENDING", "REPLACE")
