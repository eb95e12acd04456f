"""Checking a position that comes from outside."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from pbmserver.games.diplomacy.board import ARMY, FLEET, Board, board_named, building_anywhere, province_of
from pbmserver.games.diplomacy.position import Dislodged, Position, Unit, unit_at

_PHASE = re.compile(r"[SF][0-9]{4}[MR]|W[0-9]{4}A")
_KEYS = ("phase", "units", "centers", "dislodged", "retreats", "map", "map_data", "build_anywhere")


class PositionError(ValueError):
    """Says what is wrong with a position, and how to fix it."""


def checked_phase(code: object) -> str:
    if not isinstance(code, str) or not _PHASE.fullmatch(code):
        raise PositionError(f'"phase" must be a code such as "S1901M", "F1901R" or "W1901A", not {code!r}')
    return code


def checked_position(data: object, board: Board | None = None) -> Position:
    """Read a position in the form of `Position.to_json`, or raise `PositionError`.

    It must be for `board`, if that is given. Otherwise it names its own map.
    """
    if not isinstance(data, dict) or "units" not in data:
        raise PositionError('a position must be a JSON object with "phase", "units" and "centers"')
    if board is None:
        board = _board(data)
    elif data.get("map", board.name) != board.name:
        raise PositionError(f'it is for another map; add map = "{data["map"]}"')
    elif data.get("build_anywhere") is True and not board.build_anywhere:
        raise PositionError("it is from a game with builds anywhere; add build_anywhere = true")
    phase = checked_phase(data.get("phase"))
    units: dict[str, Unit] = {}
    for power, text in _entries(board, data, "units"):
        unit = checked_unit(board, power, text)
        if unit.province in units:
            raise PositionError(f"two units stand in {board.spell(unit.province)}; take one out")
        units[unit.province] = unit
    dislodged = _dislodged(board, data, units)
    if dislodged and phase[-1] != "R":
        raise PositionError(f"there are dislodged units, but {phase} is not a retreat phase")
    return Position(board, phase, units, _centers(board, data), dislodged)


def check_spelling(keys: Collection[str]) -> None:
    """Other programs add keys of their own, so only a near miss of a key that is absent is refused."""
    for known in (known for known in _KEYS if known not in keys):
        for key in (key for key in keys if len(key) <= len(known) + 1):
            if _shortenings(key.lower().replace("centre", "center")) & _shortenings(known):
                raise PositionError(f'a position has no key "{key}"; write "{known}"')


def _shortenings(word: str) -> set[str]:
    """Two words share one of these if a letter was added, dropped, changed or moved. "max" is not "map"."""
    return {word, *(word[:at] + word[at + 1 :] for at in range(len(word)) if len(word) > 3)}


def _board(data: dict[str, Any]) -> Board:
    name = str(data.get("map", "standard"))
    try:
        if "map_data" in data:
            # Imported here so that `adjudicate` starts quickly.
            from pbmserver.games.diplomacy.map_file import checked_map

            table = json.loads(str(data["map_data"]))
            board = checked_map(name, table if isinstance(table, dict) else {})
        else:
            board = board_named(name)
    except (ValueError, RecursionError) as error:
        raise PositionError(str(error)) from None
    anywhere = data.get("build_anywhere", board.build_anywhere)
    if not isinstance(anywhere, bool):
        raise PositionError('"build_anywhere" must be true or false')
    return building_anywhere(board, anywhere)


def checked_unit(board: Board, power: str, text: str) -> Unit:
    kind, _, place = " ".join(text.upper().split()).partition(" ")
    province = province_of(place)
    if kind not in (ARMY, FLEET) or province not in board.provinces:
        raise PositionError(f'{text!r} is not a unit on this map; write one like "A PAR" or "F STP/SC"')
    if place not in board.adjacency(kind):
        what = "an army" if kind == ARMY else "a fleet"
        if places := board.places(kind, province):
            raise PositionError(f"{what} in {board.spell(province)} must be in {' or '.join(places)}")
        raise PositionError(f"{what} cannot stand in {board.spell(province)}")
    return unit_at(power, kind, place)


def checked_power(board: Board, name: str) -> str:
    if name.upper() not in board.powers:
        raise PositionError(f"{name!r} is not a power; the powers are {', '.join(board.powers)}")
    return name.upper()


def _by_power(board: Board, data: dict[str, Any], key: str) -> Iterator[tuple[str, object]]:
    table = data.get(key, {})
    if not isinstance(table, dict):
        raise PositionError(f'"{key}" must be an object with an entry for each power')
    for name, value in table.items():
        yield checked_power(board, name), value


def _entries(board: Board, data: dict[str, Any], key: str) -> Iterator[tuple[str, str]]:
    for power, texts in _by_power(board, data, key):
        for text in _strings(texts, f'"{key}" of {power}'):
            yield power, text


def _strings(value: object, what: str) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(text, str) for text in value):
        raise PositionError(f"{what} must be a list of strings")
    return value


def _centers(board: Board, data: dict[str, Any]) -> dict[str, str]:
    centers: dict[str, str] = {}
    for power, text in _entries(board, data, "centers"):
        center = text.upper()
        if center not in board.centers:
            raise PositionError(f"{board.spell(center)} is not a supply centre; take it out of {power}'s")
        if center in centers:
            raise PositionError(f"{board.spell(center)} is listed twice; give it one owner")
        centers[center] = power
    return centers


def _dislodged(board: Board, data: dict[str, Any], units: dict[str, Unit]) -> dict[str, Dislodged]:
    dislodged: dict[str, Dislodged] = {}
    # `show --json` only names the units under "dislodged", and has their retreats under "retreats".
    for power, entries in _by_power(board, data, "retreats" if "retreats" in data else "dislodged"):
        if not isinstance(entries, dict):
            raise PositionError(f'give each dislodged unit of {power} its retreats: {{"A BUR": ["GAS"]}}')
        for text, places in entries.items():
            unit = checked_unit(board, power, text)
            if unit.province in dislodged:
                raise PositionError(f"two units are dislodged from {board.spell(unit.province)}")
            retreats = sorted({place.upper() for place in _strings(places, f"the retreats of {text}")})
            if not retreats:
                raise PositionError(f"{unit.text} has no retreat, so it is destroyed; take it out")
            for place in retreats:
                if place not in board.adjacency(unit.kind)[unit.place]:
                    raise PositionError(f"{unit.text} cannot retreat to {place}, which it does not border")
                if province_of(place) in units:
                    raise PositionError(f"{unit.text} cannot retreat to {place}, which is occupied")
            dislodged[unit.province] = Dislodged(unit, tuple(retreats))
    return dislodged
