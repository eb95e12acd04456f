"""The figures in a line that may call for dice: odds, factors, dice, modifiers and turns."""

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, lru_cache

from lark import Lark, Token, Tree, UnexpectedInput

from pbmserver.resources import GRAMMAR

_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_MULTIPLES: dict[str, Fraction | int] = {
    "doubled": 2,
    "tripled": 3,
    "trebled": 3,
    "quadrupled": 4,
    "halved": Fraction(1, 2),
}
_LOOKALIKES = str.maketrans("ſıİ", "sii")  # With case ignored, these match the letters of "six".
# "At 2-1" gives odds, but "his 2-1" is a counter and "hex 2-1" a place.
_BEFORE_ODDS = re.compile(
    r"(?:^|[(=,:;@–—-]|\b(?i:at|odds|of|is|so|gives|now|roll)|\b(?i:attack)(?: on)?(?: [A-Z]\w+){0,3}) ?$"
)
# In "Savena attacks the fortress 1-3" they end the clause, and no word such as "his" makes them a counter.
_AFTER_A_TARGET = re.compile(
    r"(?i)\b(?:attacks?|assaults?|soaks?[- ]off)(?: (?!with\b)\S+){0,4}"
    r"(?<!\bhis)(?<!\bher)(?<!\bthe)(?<!\bmy)(?<!our)(?<!\btheir)(?<!\ban)(?<!\ba)(?<!\benemy) $"
)
_ENDS_A_CLAUSE = re.compile(r"$|[,;]| \(| [-+−][0-9]")
_NAMES_A_PLACE = re.compile(r"(?i)\bhex(es)? $")
_LABELS_A_NUMBER = re.compile(r"\b([A-Z]\w*|hex|battle|combat|no\.) $")


@dataclass(frozen=True)
class Ratio:
    attack: Fraction
    defence: Fraction
    start: int
    end: int
    mark: str
    """What stands between its sides: "vs", "to", ":" or "-"."""
    fault: str = ""
    """Why its factors cannot be trusted, unless the line also states the odds."""

    @property
    def is_reduced(self) -> bool:
        small = 1 in (self.attack, self.defence) or {self.attack, self.defence} == {2, 3}
        return small and self.mark != "vs" and not self.fault


@dataclass
class Figures:
    ratios: list[Ratio] = field(default_factory=list)
    dice: list[Token] = field(default_factory=list)
    modifiers: list[Token] = field(default_factory=list)
    turns: list[Token] = field(default_factory=list)
    loose: list[Token] = field(default_factory=list)
    """Numbers and multiples that belong to none of the above, and do not look like names."""


@cache
def _parser() -> Lark:
    return Lark((GRAMMAR / "rolls.lark").read_text("utf-8"), parser="lalr")


@lru_cache(maxsize=512)
def find(text: str) -> Figures | None:
    try:
        items = _parser().parse(text.translate(_LOOKALIKES)).children
    except UnexpectedInput:
        return None
    found = Figures()
    for item in items:
        first, last = _ends(item)
        before, after = text[: start(first)], text[end(last) :]
        kind = item.data if isinstance(item, Tree) else item.type
        if kind in ("ratio", "ODDS") and _NAMES_A_PLACE.search(before[-10:]):
            continue
        if isinstance(item, Tree) and kind == "ratio":
            found.ratios.append(_ratio(item, start(first), end(last), text))
        elif kind == "ODDS":
            attack, defence = map(Fraction, re.split(r" ?[-–] ?", first))
            ratio = Ratio(attack, defence, start(first), end(last), "-")
            if _are_odds(ratio, before[-60:], after):
                found.ratios.append(ratio)
        elif kind == "dice":
            # "D12" is a hex, unless it is what is rolled.
            if not first.startswith("D") or re.search(r"(?i)\broll( now)?:?( an?)? $", before[-15:]):
                found.dice.append(first)
        elif kind in ("MODIFIER", "TURN"):
            (found.modifiers if kind == "MODIFIER" else found.turns).append(first)
        elif kind == "SCALE" or (kind == "side" and first is not last):
            found.loose.append(last)
        elif kind == "side" and not _is_name(first, before, after):
            found.loose.append(first)
    return found


def _are_odds(ratio: Ratio, before: str, after: str) -> bool:
    if before.lower().endswith(" at "):
        return True
    if re.match(r"(?i) (vs?|versus)\b", after) or re.search(r"(?i)\bvs? $", before):
        return False  # They are counters.
    ends_an_attack = ratio.is_reduced and _AFTER_A_TARGET.search(before) and _ENDS_A_CLAUSE.match(after)
    return bool(ends_an_attack or _BEFORE_ODDS.search(before) or re.match(r" (odds|attack|column)\b", after))


def scaled(ratio: Ratio, scale: Token) -> Ratio | None:
    """Apply a "doubled to 8" that stands apart from its factors, if only one side's can come to that."""
    found = re.fullmatch(r"(?i)\W*([a-z]+)\D*([0-9]+)", scale)
    if found is None or found[1].lower() not in _MULTIPLES:
        return None
    times, total = _MULTIPLES[found[1].lower()], Fraction(found[2])
    attack, defence = (abs(side * times - total) < 1 for side in (ratio.attack, ratio.defence))
    if attack == defence or total in (ratio.attack, ratio.defence):
        return None
    return replace(ratio, attack=total) if attack else replace(ratio, defence=total)


def start(token: Token) -> int:
    return token.start_pos or 0


def end(token: Token) -> int:
    return token.end_pos or 0


def _ends(item: Token | Tree[Token]) -> tuple[Token, Token]:
    tokens = list(item.scan_values(bool)) if isinstance(item, Tree) else [item]
    return tokens[0], tokens[-1]


def _is_name(number: Token, before: str, after: str) -> bool:
    """Tell "hex 1407", "Hill 112" and "21 Panzer" from factors."""
    if re.match(r"(?i) ?(and|&|,|plus) ?[0-9]", after) and len(number) < 4:
        return False
    return len(number) > 3 or bool(_LABELS_A_NUMBER.search(before[-30:]) or re.match(r" [A-Z]|:", after))


def _number(text: str) -> Fraction:
    return Fraction(_NUMBERS.index(text.lower()) + 1) if text.isalpha() else Fraction(text)


def _ratio(tree: Tree[Token], first: int, last: int, text: str) -> Ratio:
    left, versus, right = tree.children
    assert isinstance(left, Tree) and isinstance(right, Tree)
    (attack, one), (defence, other) = _side(left), _side(right)
    if re.search(r"^[^+]*\d\+1$", text[first:last]):
        other = 'The last "+1" may be a factor or a modifier. Add it in, or write "+1 DRM".'
    mark = str(versus).strip(" -").lower()
    return Ratio(attack, defence, first, last, mark if mark in (":", "to") else "vs", one or other)


def _side(tree: Tree[Token]) -> tuple[Fraction, str]:
    """Return one side's factors, and any fault in them."""
    *terms, total, scale = (str(child or "") for child in tree.children)
    factors = sum(map(_number, terms), Fraction())
    if total and Fraction(total.lstrip("= ")) != factors:
        return factors, f"{' + '.join(terms)} is {factors}, and not {total.lstrip('= ')}."
    if not scale:
        return factors, ""
    numbers, word = [*map(Fraction, re.findall(r"[0-9]+", scale))], scale.strip(", ").split()[0].lower()
    word = word.partition("=")[0]
    scaled = factors * (_MULTIPLES.get(word) or numbers.pop(0))
    if numbers:
        agrees = abs(numbers[0] - scaled) < 1  # Games round a half up or down.
        return numbers[0], "" if agrees else f"Its factors come to {float(scaled):g}, and not {numbers[0]}."
    if word in _MULTIPLES:
        return (
            scaled,
            f'Is {factors} {word} already? Write "{factors} ({word} to {int(scaled)})", or only the total.',
        )
    return scaled, "Give the total of those factors." if terms[1:] and not total else ""


def dice(token: Token) -> str:
    """Return dice in the usual notation."""
    if not re.search(r"(?i)di(c)?e$", token):
        return str(token)
    count = token.split()[0].lower()
    return f"{_number(count) if count.isdigit() or count in _NUMBERS else 1}d6"


def modifier(token: Token) -> int:
    found = re.search(r"(?i)([-−–]|minus|less|subtract)? ?([0-9]+|one|two|three)", token)
    return 0 if found is None else int(_number(found[2])) * (-1 if found[1] else 1)
