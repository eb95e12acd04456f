"""Exact names of places and powers, for listings and a GM's corrections, where nothing is guessed."""

import re
from functools import lru_cache

from pbmserver.games.diplomacy.board import COASTS, Board
from pbmserver.games.diplomacy.checks import PositionError


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", re.sub(r"^\s*the\s", "", name.casefold()))


@lru_cache(maxsize=32)
def _places(board: Board) -> dict[str, str]:
    places = {}
    for code, province in board.provinces.items():
        for name in (*province.aliases, province.name):
            places[_key(name)] = code
        for name in (*province.aliases, province.name, code):
            for coast in province.coasts:
                places[_key(name + coast)] = places[_key(name + COASTS.get(coast, coast))] = f"{code}/{coast}"
    return places | {_key(code): code for code in board.provinces}


def is_place(board: Board, name: str) -> bool:
    return _key(name) in _places(board)


def place_named(board: Board, name: str) -> str:
    if not is_place(board, name):
        raise PositionError(f"there is no place called {name.strip()!r}; write its full name or its code")
    return _places(board)[_key(name)]


def find_power(board: Board, name: str) -> str | None:
    for key, power in board.powers.items():
        if _key(name) in map(_key, (key, power.name, power.adjective, *power.aliases)):
            return key
    return None


def power_named(board: Board, name: str) -> str:
    power = find_power(board, name)
    if power is None:
        names = ", ".join(power.name for power in board.powers.values())
        raise PositionError(f"{name.strip()!r} is not a power; the powers are {names}")
    return power
