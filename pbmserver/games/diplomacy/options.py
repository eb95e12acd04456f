"""A Diplomacy game's keys in the config."""

import json
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any

from pbmserver.games.diplomacy.board import Board, board_named
from pbmserver.games.diplomacy.checks import PositionError, checked_position
from pbmserver.games.diplomacy.listing import read_listing
from pbmserver.games.diplomacy.position import Position
from pbmserver.ruleset import OptionError, Seat, Setup

_KEYS = ("map", "victory_centers", "misorders", "position", "listing")
_LONGEST = 50_000_000
"""Characters in a position file. An export carries a whole game's history."""


def configure(options: Mapping[str, Any], load: Callable[[str], str]) -> Setup:
    for key in options:
        if key not in _KEYS:
            nearest = get_close_matches(key, _KEYS, 1, cutoff=0)[0]
            fix = f"unknown key; did you mean {nearest}? Rename or remove it. Diplomacy's keys are"
            raise OptionError(key, f"{fix} {', '.join(_KEYS)}")
    try:
        board = board_named(_text(options, "map", "standard").lower())
    except ValueError as error:
        raise (error if isinstance(error, OptionError) else OptionError("map", str(error))) from None
    misorders = options.get("misorders", False)
    if not isinstance(misorders, bool):
        raise OptionError("misorders", "write true or false, without quotes")
    position = _position(board, options, load)
    victory = _victory_centers(position, options)
    return Setup(
        options={"position": position.to_json(), "victory_centers": victory, "misorders": misorders},
        variant=board.title,
        seats=tuple(
            Seat(power.name, power.initial, (power.adjective, *power.aliases))
            for power in board.powers.values()
        ),
        shares={
            players: tuple(tuple(board.powers[key].name for key in share) for share in shares)
            for players, shares in board.shares.items()
        },
    )


def _text(options: Mapping[str, Any], key: str, default: str = "") -> str:
    value = options.get(key, default)
    if not isinstance(value, str) or not value.strip():
        raise OptionError(key, "write some text in quotes, or leave the key out")
    return value


def _position(board: Board, options: Mapping[str, Any], load: Callable[[str], str]) -> Position:
    keys = [key for key in ("position", "listing") if key in options]
    if not keys:
        return Position.opening(board)
    if len(keys) > 1:
        raise OptionError("listing", "give either position or listing, not both")
    key, value = keys[0], _text(options, keys[0])
    try:
        position = _read(board, load(value) if key == "position" else value)
        if position.board is not board:
            raise PositionError(f'it is for another map; add map = "{position.board.name}"')
        if not position.units or not position.centers:
            raise PositionError("it must have both units and owned centres")
        if int(position.phase[1:-1]) < board.first_year:
            raise PositionError(f"its year must be {board.first_year} or later")
    except PositionError as error:
        raise OptionError(key, f"{value}: {error}" if key == "position" else str(error)) from None
    return position


def _read(board: Board, text: str) -> Position:
    if len(text) > _LONGEST:
        raise PositionError(f"it is over {_LONGEST:,} characters long; keep only the position")
    text = text.lstrip("\ufeff").strip()
    if not text.startswith(("{", "[")):
        return read_listing(board, text)
    try:
        data = json.loads(text, object_pairs_hook=_without_repeats)
    except PositionError:
        raise
    except (ValueError, RecursionError) as error:
        raise PositionError(f"mend its JSON: {error}") from None
    return checked_position(data.get("position", data) if isinstance(data, dict) else data, board.name)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # JSON would keep the last entry for a power, and lose the units of the first without a word.
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise PositionError(f'"{key}" is written twice in one object; merge the two')
        table[key] = value
    return table


def _victory_centers(position: Position, options: Mapping[str, Any]) -> int:
    board = position.board
    victory = options.get("victory_centers", board.victory_centers)
    largest, total = max(map(len, position.centers_by_power().values())), len(board.centers)
    if type(victory) is not int or not largest < victory <= total:
        fix = f"write a whole number above {largest}, which one power already owns, and at most {total}"
        raise OptionError("victory_centers", fix)
    return victory
