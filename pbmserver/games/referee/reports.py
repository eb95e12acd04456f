"""Lines that tell how a roll came out. They have odds or dice as a call does, and must not be rolled."""

import re
from collections.abc import Iterable

from pbmserver.games.referee.state import DiceChart

_ANNOUNCED = re.compile(r"(?i)(?:[:=>→(]| [-–—]|\b(?:was|is|result|gave|gives|got|rolled))(?: an?)? ?$")
_ENDS_A_CLAUSE = re.compile(r"$| ?[.,;!)]| [-–—(]| (?:so|and)\b")
_HOPED_FOR = re.compile(r"(?i)\b(?:on|for|of|need\w*|want\w*|avoid\w*|risk\w*)(?: an?| any| the)? $")


def _mentions(tables: Iterable[DiceChart], text: str) -> list[re.Match[str]]:
    """Find the tables' results in a line. A number or a single letter could be anything."""
    columns = [column for table in tables for column in table["columns"]]
    results = {str(row[2]) for column in columns for row in column.get("rows", ())}
    results |= {column["result"] for column in columns if "result" in column}
    words = [it for it in results if len(it) > 1 and any(map(str.isalpha, it))]
    pattern = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    return list(re.finditer(rf"(?i)(?<![\w/-])(?:{pattern})(?![\w/-])", text))


def stated(tables: Iterable[DiceChart], text: str) -> re.Match[str] | None:
    """Return a result that the line plainly states after its figures: "Bardia (3-1): DB2"."""
    for found in _mentions(tables, text):
        before, after = text[: found.start()], text[found.end() :]
        if re.search(r"[0-9]", before) and _ANNOUNCED.search(before[-20:]) and _ENDS_A_CLAUSE.match(after):
            return found
    return None


def supposes_one(tables: Iterable[DiceChart], text: str) -> bool:
    """Say whether a line is one sentence on what is to follow a result: "If that is a DE, 21/5 moves in"."""
    found = re.fullmatch(r"(?i)(?:if|on) ([^,.;!?]+)(?:,[^.;!?]*)?[.!]?", text)
    return bool(found and _mentions(tables, found[1]))


def may_be_one(table: DiceChart, text: str, target: range) -> bool:
    """`target` is the part of the line that names what is attacked, which may be a hex such as "D2"."""
    return stated([table], text) is not None or any(
        found.start() not in target and not _HOPED_FOR.search(text[: found.start()][-30:])
        for found in _mentions([table], text)
    )
