"""Sharing a side's units among a team."""

import re

from pbmserver.games.hex import grid
from pbmserver.games.hex.orders import HexOrder, series
from pbmserver.games.hex.position import HexPosition
from pbmserver.games.hex.reading.lexicon import lexicon_of, own
from pbmserver.games.hex.state import (
    HexView,
)
from pbmserver.ruleset import Problem

_BOX = re.compile(r"(?i)\b([a-z]{1,2}-?\d\d?) ?\.\. ?([a-z]{1,2}-?\d\d?)\b")
_ROWS = re.compile(r"(?i)\brows? ([a-z]{1,2})\b(?: ?(?:-|\.\.) ?([a-z]{1,2})\b)?")


def pieces(view: HexView) -> dict[str, str]:
    """Units that are still to arrive count, so that they can be assigned beforehand."""
    names = (u["name"] for u in view["units"] if u["side"] == view["seat"] and u["status"] != "lost")
    return {name: name for name in names}


def moves(line: str) -> tuple[str, ...]:
    """Searches and replacements belong to the whole side, and so to its commander."""
    order = HexOrder.filed(line)
    return (order.unit,) if order and order.kind not in ("search", "rebuild") else ()


def pick(position: HexPosition, side: str, text: str) -> tuple[str, ...] | Problem:
    """Return the units that a text names, or that stand in the fronts, rows, boxes or hexes that it names."""
    board, scenario = position.board, position.scenario
    boxes = [[grid.named(corner) or "" for corner in box] for box in _BOX.findall(text)]
    bands = [[grid.named(f"{row or rows[0]}1") or "" for row in rows] for rows in _ROWS.findall(text)]
    words = lexicon_of(position, side).lex(_ROWS.sub(",", _BOX.sub(",", text)))
    if not all(map(all, (*boxes, *bands))) or not (boxes or bands or words):
        return Problem(text, 'Name units, a front, rows such as "rows A-F", or a box such as "A-1..F-9".')
    hexes, names = board.region(map("..".join, boxes)), set[str]()
    for band in bands:
        top, bottom = sorted(grid.locate(row)[0] for row in band)
        hexes |= {at for at in board.terrain if top <= grid.locate(at)[0] <= bottom}
    for word in words:
        if word.kinds & {"FRONT", "AREA"}:
            hexes |= board.region((scenario.fronts | scenario.areas)[word.value])
        elif "ALL" in word.kinds and len(words) == 1 and not hexes:
            names |= {unit.name for unit in position.units}
        elif "HEX" in word.kinds and word.value in board.terrain:
            hexes.add(word.value)
        elif "UNIT" in word.kinds and ("GROUP" in word.kinds or len(own(word)) == 1):
            names |= {*own(word)}
        elif "UNIT" in word.kinds:
            either = series(own(word)[:6], "or")
            return Problem(text, f'"{word.text}" could be {either}. Write the whole name.')
        elif not word.kinds & {"SEP", "AT", "STACK", "ALL", "FILLER"}:
            fronts = f" The fronts are {series(sorted(scenario.fronts))}." if scenario.fronts else ""
            return Problem(text, f'"{word.text[:40]}" is not one of your units, a front or a hex.{fronts}')
    left = [unit for unit in position.units if unit.side == side and unit.status != "lost"]
    return tuple(u.name for u in left if u.name in names or (u.status == "present" and u.at in hexes))
