"""The names of turns. Each side's turn is a phase, such as T3-Blue."""

import re

from pbmserver.games.hex.position import HexPosition
from pbmserver.ruleset import Phase


def _code(side: str) -> str:
    return "".join(filter(str.isalnum, side))


def phase_of(position: HexPosition, turn: int, side: str) -> Phase:
    code, rank = f"T{turn}-{_code(side)}", 2 * turn + position.scenario.names.index(side)
    waiting = (side,) if side in position.played else ()
    return Phase(code, code, f"Turn {turn} ({side})", "turn", turn, rank, waiting, runs="ready")


def find(position: HexPosition, text: str) -> Phase | None:
    for side in position.scenario.names:
        name = f"(?:{re.escape(side)}|{_code(side)})"
        if match := re.search(rf"(?i)\bt(?:urn)? ?([1-9][0-9]?)[-, (]*{name}\b", text):
            return phase_of(position, int(match[1]), side)
    return None
