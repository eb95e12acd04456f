"""Words that the grammar refused, but that were meant as an order and so must be reported."""

from pbmserver.games.diplomacy.reading import talk
from pbmserver.games.diplomacy.reading.talk import VERBS, Words, has


def looks_like_order(words: Words, own: frozenset[str]) -> bool:
    """Say whether words that the grammar refused were meant as an order for a unit in `own`."""
    said = [word for word in words if not word.kinds & {"OPEN", "CLOSE", "FILLER", "COMMA"}]
    while said and talk.is_harmless(said[:1]) and not said[0].kinds & (VERBS | {"UNIT", "PLACE"}):
        said.pop(0)
    if not said:
        return False
    if any(_names_unit(said[at : at + 3], own) for at in range(len(said))):
        return True
    first, rest = said[0], said[1:]
    unknown = sum(not word.kinds for word in said)
    if not own.isdisjoint(first.provinces):
        if len(rest) == 3 and "RESULT" in rest[0].kinds and rest[0].word.endswith("s") and rest[2].provinces:
            return True  # "Vienna bounces in Galicia"
        return has(rest[:2], *VERBS, "TO", "COLON", "PLACE") and (unknown <= 2 or has(rest, "PLACE"))
    if "UNIT" in first.kinds and first.word != "a":
        header = first.word == "unit" and not has(rest, "PLACE")  # The top row of a table.
        return has(rest[:3], *VERBS, "TO", "PLACE") and unknown <= 2 and not header
    if first.provinces and len(rest) == 2 and "ASIDE" in rest[0].kinds:
        return not own.isdisjoint(rest[1].provinces)  # "Bur <- Par"
    if first.kinds & {"UNIT", "PLACE"} or not first.kinds:
        linked = any(word.word == "-" and at + 1 < len(rest) for at, word in enumerate(rest[:2]))
        if first.text == "A" and has(rest[1:2], *VERBS) and len(rest) < 8:
            return True
        return (linked or has(rest[:1], "SUPPORT", "CONVOY", "HOLD")) and has(said, "PLACE") and unknown <= 1
    if first.kinds & VERBS and len(first.word) > 1:
        alone = not rest and not talk.is_harmless([first]) and first.kinds & {"HOLD", "DISBAND", "WAIVE"}
        mine = any(not own.isdisjoint(word.provinces) for word in rest) or has(rest, "UNIT_WORD")
        return bool(alone) or ((mine or (has(rest, "PLACE") and first is words[0])) and unknown <= 1)
    return any(not own.isdisjoint(word.provinces) for word in said) and has(said, *VERBS) and unknown <= 1


def is_fragment(words: Words, own: frozenset[str]) -> bool:
    """Say whether a few words among orders are what is left of another: "Par Brg", "Pra-Bru", "-> Bur"."""
    said = talk.content(words)
    if not 0 < len(said) <= 2:
        return False
    if len(words) == 3 and words[1].word == "-" and all(len(it.word) == 3 and not it.kinds for it in said):
        return True
    if len(words) == 2 and "PLACE" in words[1].kinds and words[0].text.endswith((">", "→", "to")):
        return True
    named = not own.isdisjoint(said[0].provinces) and not said[0].guessed and said[0] is words[0]
    return named and not any(word.kinds for word in said[1:])


def is_misspelt(words: Words, among_orders: bool) -> bool:
    """Say whether words have the shape of an order, with one unknown word."""
    if not talk.is_garbled(words) or not words[1:] or words[0].word == "-":
        return False
    if words[0].text in ("A", "F") and words[1].text[0].isupper():
        return True
    aimed = among_orders and has(words, "PLACE", "UNIT") and has(words[1:], "TO", "VIA", "SUPPORT", "CONVOY")
    return aimed or (not words[0].kinds and words[1].word in ("h", "holds", "s", "supports", "convoys"))


def _names_unit(words: Words, own: frozenset[str]) -> bool:
    if len(words) < 2:
        return False
    if "UNIT_WORD" in words[1].kinds and len(words[1].word) > 1 and not own.isdisjoint(words[0].provinces):
        return True
    place = words[-1] if "IN" in words[1].kinds else words[1]
    return "UNIT" in words[0].kinds and words[0].text != "a" and not own.isdisjoint(place.provinces)
