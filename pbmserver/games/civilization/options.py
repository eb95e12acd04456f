"""The game's keys in the config."""

from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from pbmserver.games.civilization.state import CivilizationOptions
from pbmserver.games.civilization.terms import DISASTERS, PRESETS, Terms
from pbmserver.games.diplomacy.board import Board, province_of
from pbmserver.games.diplomacy.shared import (
    BOARD_KEYS,
    PositionError,
    configured_board,
    place_named,
    power_named,
    seats_of,
    shares_of,
)
from pbmserver.ruleset import Json, OptionError, Setup

KEYS = ("preset", *BOARD_KEYS, *Terms.model_fields)
_STANDARD_HOMES = {
    "AUSTRIA": ("BOH", "GAL", "TYR"),
    "ENGLAND": ("CLY", "WAL", "YOR"),
    "FRANCE": ("BUR", "GAS", "PIC"),
    "GERMANY": ("PRU", "RUH", "SIL"),
    "ITALY": ("APU", "PIE", "TUS"),
    "RUSSIA": ("FIN", "LVN", "UKR"),
    "TURKEY": ("ARM", "SYR"),
}
_NAMES = "Names are up to 30 letters, spaces and &"
_SHAPES = {
    "home_provinces": 'write a table of lists, like { France = ["Bur", "Gas"] }',
    "institutions": f'write 1 to 8 columns of 1 to 10 names, like [["Law", "Music"], ["Pottery"]]. {_NAMES}',
    "trade_cards": "write how many cards, 0 to 99, have each value from 1 to at most 20, like [14, 10, 9]",
    "disasters": "write how many of each there are in a deck, 0 to 99, like { Famine = 2 }",
    "decline_deck": f'write cards, like {{ Lawyers = {{ targets = ["Law"], copies = 2 }} }}. {_NAMES}',
    "pension_cost": "write a number from 0 to 10000, without quotes, like 1.5",
}


def configure(options: Mapping[str, Any], load: Callable[[str], str]) -> Setup:
    for key in options:
        if key not in KEYS:
            nearest = get_close_matches(key, KEYS, 1, cutoff=0)[0]
            raise OptionError(key, f"unknown key; did you mean {nearest}? Rename or remove it")
    preset = options.get("preset", "printed")
    if not isinstance(preset, str) or preset not in PRESETS:
        raise OptionError("preset", "write " + " or ".join(f'"{name}"' for name in PRESETS))
    board = configured_board(options, load)
    terms = _terms(PRESETS[preset] | {key: options[key] for key in Terms.model_fields if key in options})
    _check_institutions(terms)
    _check_numbers(terms)
    filled = {"home_provinces": _homes(board, terms), "disasters": Terms().disasters | terms.disasters}
    checked = CivilizationOptions(
        map=board.reference.copy(), terms=terms.model_copy(update=filled).model_dump(mode="json")
    )
    return Setup(
        options=dict(checked),
        variant=f"The Fall of Civilization ({board.title})",
        seats=seats_of(board),
        shares=shares_of(board),
        dice=True,
        secrets=True,
        # Every choice has a default, so not even the first turn waits for a silent player.
        defaults={"silent_start": True},
    )


def _terms(written: Json) -> Terms:
    try:
        return Terms.model_validate(written)
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
    schema = Terms.model_json_schema()["properties"][key]
    if key in _SHAPES:
        raise OptionError(key, _SHAPES[key])
    if schema["type"] == "integer":
        limits = f"from {schema['minimum']} to {schema['maximum']}"
        raise OptionError(key, f"write a whole number {limits}, without quotes")
    example = 'a name in quotes, like "Law"' if schema["type"] == "string" else "a list of names in quotes"
    raise OptionError(key, f"write {example}")


def _check_names(key: str, names: Sequence[str], known: Sequence[str], what: str) -> None:
    for name in names:
        if name not in known:
            raise OptionError(key, f'"{name}" is not {what}. Choose from {", ".join(known)}')
        if names.count(name) > 1:
            raise OptionError(key, f'"{name}" is named twice. Remove one')


def _check_institutions(terms: Terms) -> None:
    known = terms.institution_names
    for column in terms.institutions:
        _check_names("institutions", column, known, "an institution")
    for key in ("red_tape", "fanaticism_targets"):
        _check_names(key, getattr(terms, key), known, "an institution")
    for key in ("seafaring", "terrorism_target", "famine_guard"):
        if name := getattr(terms, key):
            _check_names(key, [name], known, 'an institution (write "" for none)')
    for card in terms.decline_deck.values():
        _check_names("decline_deck", card.targets, known, "an institution")
    targets = {target for card in terms.decline_deck.values() for target in card.targets}
    for name in known:
        if name not in targets:
            raise OptionError("decline_deck", f"no card destroys {name}, so no nation could fall. Add one")


def _check_numbers(terms: Terms) -> None:
    _check_names("disasters", list(terms.disasters), DISASTERS, "a disaster")
    _check_names("passable", terms.passable, DISASTERS, "a disaster")
    if not any(terms.trade_cards):
        raise OptionError("trade_cards", "the deck has no trade card. Give it at least one")
    if (people := terms.centre_workers + terms.centre_bureaucrats) > terms.centre_limit:
        fix = f"a home centre starts with {people} people. Raise this, or lower centre_workers"
        raise OptionError("centre_limit", fix)
    if terms.province_workers > terms.province_limit:
        fix = f"a home province starts with {terms.province_workers}. Raise this, or lower province_workers"
        raise OptionError("province_limit", fix)
    if terms.crowding_roll > terms.crowding_die:
        raise OptionError("crowding_roll", f"write at most {terms.crowding_die}, which is crowding_die")


def _homes(board: Board, terms: Terms) -> dict[str, tuple[str, ...]]:
    """Return each nation's home provinces that are not centres: the GM's, or else the map's."""
    given: dict[str, tuple[str, ...]] = {}
    seen: set[str] = set()
    try:
        for name, places in terms.home_provinces.items():
            key = power_named(board, name)
            codes = tuple(province_of(place_named(board, place)) for place in places)
            given[key] = given.get(key, ()) + codes
            for code in codes:
                if code in board.centers or code not in board.army_adjacency:
                    raise PositionError(f"{board.spell(code)} is a centre, or is not land. Take it out")
                if code in seen:
                    raise PositionError(f"{board.spell(code)} is listed twice. Give it one nation")
                seen.add(code)
    except PositionError as error:
        raise OptionError("home_provinces", str(error)) from None
    usual = _usual_homes(board)
    return {key: given.get(key, tuple(c for c in usual[key] if c not in seen)) for key in board.powers}


def _usual_homes(board: Board) -> Mapping[str, tuple[str, ...]]:
    plain = sorted(board.army_adjacency.keys() - board.centers)
    if board.geography == "standard" and board.powers.keys() == _STANDARD_HOMES.keys():
        return {key: tuple(code for code in codes if code in plain) for key, codes in _STANDARD_HOMES.items()}
    near = {code: {board.provinces[other].home for other in board.borders[code]} - {None} for code in plain}
    return {key: tuple(code for code in plain if near[code] == {key}) for key in board.powers}
