"""What the words of talk.toml say about a clause."""

from collections.abc import Sequence

from pbmserver.reading.grammar import Grammar
from pbmserver.reading.statements import Doubt
from pbmserver.reading.words import Token, has
from pbmserver.resources import GRAMMAR

Words = Sequence[Token]

_COURTESY = Grammar(GRAMMAR / "courtesy.lark", longest=8)
_CUES = {doubt.name: doubt for doubt in list(Doubt)[:7]} | {"CANCEL": Doubt.DENIAL, "TAKE_BACK": Doubt.DENIAL}
AFTER_ORDER = frozenset({"GLUE", "MARK", "BYE"})
BEFORE_ORDER = AFTER_ORDER | {"LEAD", "HEAD", "LABEL", "REVISE", "REPLACE", "HELLO"}
_ABOUT_ORDERS = BEFORE_ORDER | set(_CUES) | {"BACK", "EVERY", "FILLER"}


def only(words: Words, kinds: frozenset[str]) -> bool:
    return all(word.kinds & kinds for word in words)


def said(words: Words) -> list[Token]:
    """Leave out the marks, and the words that say nothing."""
    return [word for word in words if not word.kinds & BEFORE_ORDER]


def cue(words: Words) -> Doubt | None:
    """Return the most serious doubt that any of these words raises."""
    kinds = {kind for word in words if not word.kinds & {"GLUE", "LEAD"} for kind in word.kinds}
    return next((doubt for kind, doubt in _CUES.items() if kind in kinds), None)


def cue_before_order(words: Words) -> Doubt | None:
    """Like `cue`, for a clause that introduces orders. An apology or a reason may say nearly anything."""
    if cue(words) is Doubt.CONDITION:
        return Doubt.CONDITION
    free = (
        at for at, it in enumerate(words) if it.kinds & {"HELLO", "BYE", "REASON"} and "LEAD" not in it.kinds
    )
    return cue(words[: next(free, len(words))])


def is_name(word: Token) -> bool:
    return word.text[0].isupper() and (not word.kinds or len(word.word) == 1 or word.guessed)


def is_courtesy(words: Words) -> bool:
    """Say whether courtesy.lark takes all of a clause."""
    if not has(words[:1], "HELLO", "BYE", "FOOTER"):
        return False
    named = [
        word._replace(kinds=word.kinds | ({"WORD", "NAME"} if is_name(word) else {"WORD"}))
        for word in words
        if "MARK" not in word.kinds
    ]
    return _COURTESY.whole(named) is not None


def is_signature(words: Words, *, signed_off: bool) -> bool:
    """Say whether a clause is only a name. After a sign-off it may also be one of the game's: "Den"."""
    named = [word for word in words if "MARK" not in word.kinds]
    fits = all(
        is_name(it) or (signed_off and it.text.istitle() and bool(it.names or it.seat)) for it in named
    )
    return fits and len(named) <= (3 if signed_off else 2) and not cue(named)


def is_reason(words: Words) -> bool:
    """Say whether words that follow an order with no mark only say why: "to keep Russia out"."""
    rest = list(words)
    while rest and rest[0].kinds & AFTER_ORDER and "REASON" not in rest[0].kinds:
        rest.pop(0)
    if not has(rest[:1], "REASON") or has(rest, "CONDITION"):
        return False
    return rest[0].word != "to" or (len(rest) > 1 and rest[1].text.islower() and not rest[1].names)


def second_thought(words: Words) -> Doubt | None:
    """Return the doubt that a clause raises about the orders just before it, if it is about them."""
    meant = said(words)
    if has(meant[:1], "TAKE_BACK") or (has(meant[:1], "CANCEL") and has(words, "BACK")):
        return Doubt.TAKEN_BACK
    if has(meant[:1], "CHOICE"):
        return Doubt.CHOICE
    if has(meant[:1], "CONDITION") and meant[0].word not in ("if", "when", "what if", "otherwise", "once"):
        return Doubt.CONDITION
    doubt = cue([word for word in words if not word.seat and word.word not in ("you", "your")])
    known = only(words, _ABOUT_ORDERS)
    if doubt is Doubt.DENIAL:
        pointed = has(words[:4], "BACK") and (known or not has(words[:1], "LEAD"))
        return Doubt.TAKEN_BACK if pointed or (known and not has(words, "LEAD", "REPLACE")) else None
    pointed = has(words[:1], "BACK") and words[0].word not in ("this", "these")
    return doubt if doubt is not Doubt.QUESTION and (pointed or (known and len(words) <= 3)) else None
