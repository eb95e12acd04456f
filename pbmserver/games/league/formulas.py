"""The arithmetic of a scoring file. It is exact, so that 250 yards are never 249.99999."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, Literal

from lark import Lark, Tree, UnexpectedInput

from pbmserver.resources import GRAMMAR

LONGEST = 200
Figures = Mapping[str, Fraction]
Kind = Literal["goal", "measure"]
Number = int | float
_SIGNS: dict[str, Callable[..., Fraction]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "negate": operator.neg,
}
_TESTS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "=": operator.eq}


@cache
def _grammar() -> Lark:
    return Lark((GRAMMAR / "formula.lark").read_text("utf-8"), parser="lalr", start=["goal", "measure"])


@lru_cache(maxsize=512)
def _parsed(formula: str, kind: Kind) -> Tree[Any]:
    return _grammar().parse(formula, start=kind)


def names_in(formula: str, kind: Kind) -> set[str] | None:
    """Return the figures that a formula uses, or None if it cannot be read."""
    try:
        tree = _parsed(formula, kind) if len(formula) <= LONGEST else None
    except UnexpectedInput:
        return None
    return None if tree is None else {str(node.children[0]) for node in tree.find_data("name")}


def measure(formula: str, figures: Figures) -> Fraction | None:
    """Evaluate a formula. None if it divides by zero."""
    return _value(_parsed(formula, "measure").children[0], figures)


def goal(formula: str, figures: Figures) -> tuple[Number | None, bool]:
    """Return the figure on the left, as a box score prints it, and whether the goal is met."""
    left, test, right = _parsed(formula, "goal").children
    got, mark = _value(left, figures), _value(right, figures)
    met = got is not None and mark is not None and bool(_TESTS[str(test)](got, mark))
    return printed(got, up=test in ("<=", ">")), met


def _value(node: Any, figures: Figures) -> Fraction | None:
    if node.data == "number":
        return Fraction(node.children[0])
    if node.data == "name":
        return figures.get(node.children[0], Fraction(0))
    values = [_value(child, figures) for child in node.children]
    if None in values or (node.data == "divide" and not values[1]):
        return None
    return _SIGNS[node.data](*values)


def printed(value: Fraction | None, *, up: bool = False) -> Number | None:
    """Cut to two decimals, so that 249.999 does not look like a goal of 250 met."""
    return None if value is None else plain(Fraction((math.ceil if up else math.floor)(value * 100), 100))


def exact(number: Number) -> Fraction:
    return Fraction(number if isinstance(number, int) else str(number))


def plain(value: Fraction) -> Number:
    """Round to the two decimals in which points are kept."""
    if value.denominator != 1:
        value = round(value, 2)
    return int(value) if value.denominator == 1 else float(value)
