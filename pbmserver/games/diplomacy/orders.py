"""Orders as values, as canonical strings ("A MAR S A PAR - BUR") and in full words."""

import re
from functools import lru_cache
from typing import NamedTuple

from pbmserver.games.diplomacy.board import Board, province_of

HOLD = "H"
MOVE = "-"
SUPPORT = "S"
CONVOY = "C"
RETREAT = "R"
DISBAND = "D"
"""In a retreat phase, and also a removal in winter."""
BUILD = "B"
WAIVE = "WAIVE"


class Order(NamedTuple):
    """An order as written, legal or not. `str` gives its canonical form; unused fields are empty."""

    verb: str
    kind: str = ""
    place: str = ""
    to: str = ""
    """Where the unit goes, or where the unit that it supports or convoys goes."""
    via: bool = False
    helped_kind: str = ""
    helped: str = ""
    """The place of the unit that is supported or convoyed."""

    @property
    def province(self) -> str:
        return province_of(self.place)

    def __str__(self) -> str:
        words = [self.kind, self.place, self.verb, self.helped_kind, self.helped]
        if self.helped and self.to:
            words.append(MOVE)
        words += [self.to, "VIA" if self.via else ""]
        return " ".join(filter(None, words))


_PLACE = r"\w\w+(?:/\w+)?"
_CANONICAL = re.compile(
    rf"""(?:(?P<kind>[AF])\ )? (?P<place>{_PLACE}) \ (?P<verb>[-HSCRDB])
    (?: (?:\ (?P<helped_kind>[AF]))? \ (?P<helped>{_PLACE}) (?:\ H)? )??
    (?: (?: (?<=\ [-R]) | \ - ) (?:\ {_PLACE}\ -)* \ (?P<to>{_PLACE}) )?
    (?P<via>\ VIA)?""",
    re.VERBOSE,
)
# Whether each verb names another unit, and whether it names a destination.
_SHAPES = {
    *((verb, False, False) for verb in (HOLD, DISBAND, BUILD)),
    *((verb, False, True) for verb in (MOVE, RETREAT)),
    *((verb, True, True) for verb in (SUPPORT, CONVOY)),
    (SUPPORT, True, False),
}


@lru_cache(maxsize=1 << 16)
def parse_order(text: str) -> Order | None:
    """Read a canonical string, or return None if it is not one.

    Unit types may be missing (DATC 4.C.1), and a convoy route is passed over (4.A.6).
    """
    text = " ".join(text.upper().split())
    if text == WAIVE:
        return Order(WAIVE)
    match = _CANONICAL.fullmatch(text)
    if match is None:
        return None
    kind, place, verb, helped_kind, helped, to, via = match.groups("")
    if (verb, bool(helped), bool(to)) not in _SHAPES:
        return None
    return Order(verb, kind, place, to, bool(via) and verb == MOVE, helped_kind, helped)


def spell_unit(board: Board, kind: str, place: str) -> str:
    return f"{kind} {board.spell(place)}".lstrip()


def spell(board: Board, order: Order, winter: bool = False) -> str:
    """Write an order as a receipt prints it. In `winter` a disband is a removal."""
    if order.verb == WAIVE:
        return "Waive a build"
    unit = spell_unit(board, order.kind, order.place)
    to = board.spell(order.to)
    if order.verb == MOVE:
        return f"{unit} - {to} via convoy" if order.via else f"{unit} - {to}"
    helped = spell_unit(board, order.helped_kind, order.helped)
    return {
        HOLD: f"{unit} holds",
        SUPPORT: f"{unit} supports {helped}" + (f" - {to}" if to else ""),
        CONVOY: f"{unit} convoys {helped} - {to}",
        RETREAT: f"{unit} retreats to {to}",
        DISBAND: f"Remove {unit}" if winter else f"{unit} disbands",
        BUILD: f"Build {unit}",
    }[order.verb]
