"""A refereed game's keys in the config."""

import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pbmserver.games.referee import charts
from pbmserver.games.referee.state import DiceChart, RefereeOptions
from pbmserver.ruleset import Json, OptionError, Seat, Setup

MAX_CARDS = 1000
_KEYS = ("seats", "title", "rotation", "double_blind", "write_up", "tables", "decks", "deal", "fronts")
_SHIPPED = Path(__file__).parent / "tables"
_TAKEN_NAMES = re.compile(
    r"d[0-9]+|an?|one|two|three|four|five|six|for|to|on|the|from|cards?|deck|pile|dice|die|table"
)


def configure(options: Mapping[str, Any], load: Callable[[str], str]) -> Setup:
    for key in options.keys() - _KEYS:
        raise OptionError(key, f"unknown key. Remove it. A refereed game's keys are {', '.join(_KEYS)}.")
    if not options["seats"]:
        raise OptionError("seats", 'name the sides, as in seats = ["Axis", "Allies"], or list the players.')
    blind = _flag(options, "double_blind", False)
    decks = {name: _deck(f"decks.{name}", cards) for name, cards in _named(options, "decks").items()}
    tables = {
        name: _table(f"tables.{name}", table, load) for name, table in _named(options, "tables").items()
    }
    checked: RefereeOptions = {
        "rotation": _flag(options, "rotation", False),
        "double_blind": blind,
        "write_up": _flag(options, "write_up", blind),
        "tables": tables,
        "decks": decks,
        "deal": _deal(_named(options, "deal"), decks, len(options["seats"])),
        "fronts": _names("fronts", options.get("fronts", []), 30),
    }
    (title,) = _names("title", [options.get("title", "Refereed game")], 60)
    seats = tuple(map(Seat, options["seats"]))
    return Setup(dict(checked), title, seats, dice=True, secrets=blind or bool(decks), blind=blind)


def _flag(options: Mapping[str, Any], key: str, default: bool) -> bool:
    if not isinstance(value := options.get(key, default), bool):
        raise OptionError(key, "write true or false, without quotes.")
    return value


def _named(options: Mapping[str, Any], key: str) -> Json:
    written = options.get(key, {})
    if not isinstance(written, Mapping):
        raise OptionError(key, f"write a line for each, beginning like {key}.NAME = .")
    for name in written:
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,19}", name) or _TAKEN_NAMES.fullmatch(name):
            raise OptionError(f"{key}.{name}", "choose another name: one word in small letters, like combat.")
    return dict(written)


def _names(key: str, names: object, longest: int) -> list[str]:
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise OptionError(key, "write each name in quotes, and a list of them in square brackets.")
    tidy = [" ".join(name.split()) for name in names]
    for name in tidy:
        if not 0 < len(name) <= longest or not name.isprintable() or (key == "fronts" and ":" in name):
            raise OptionError(key, f'"{name[:70]}" cannot serve. Use up to {longest} ordinary characters.')
    return tidy


def _table(key: str, written: object, load: Callable[[str], str]) -> DiceChart:
    if isinstance(written, str):
        shipped = {path.stem: path for path in _SHIPPED.glob("*.toml")}
        if written not in shipped and not written.lower().endswith(".toml"):
            raise OptionError(key, f"name a file that ends in .toml, or one of ours: {', '.join(shipped)}.")
        try:
            text = shipped[written].read_text("utf-8") if written in shipped else load(written)
            return charts.checked(key, tomllib.loads(text.removeprefix("\ufeff")))
        except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
            raise OptionError(key, f"{written} cannot be read ({error}). Correct it, or its name.") from None
    return charts.checked(key, written)


def _deck(key: str, written: object) -> list[str]:
    if isinstance(written, Mapping):
        if not all(type(count) is int and 0 < count <= MAX_CARDS for count in written.values()):
            raise OptionError(key, "give the number of each card, as in { Storm = 3, Calm = 5 }.")
        written = [card for card, count in list(written.items())[: MAX_CARDS + 1] for _ in range(count)]
    if isinstance(written, list):
        written = [str(card) if type(card) is int else card for card in written]
    cards = _names(key, written, 60)
    if not 0 < len(cards) <= MAX_CARDS:
        raise OptionError(key, f"a deck has from 1 to {MAX_CARDS} cards.")
    return cards


def _deal(written: Json, decks: Mapping[str, list[str]], seats: int) -> dict[str, int]:
    for name, count in written.items():
        if name not in decks:
            raise OptionError(f"deal.{name}", f"there is no such deck. Add decks.{name}, or remove this.")
        if type(count) is not int or not 0 <= count * seats <= len(decks[name]):
            fix = f"write how many cards each seat starts with: at most {len(decks[name]) // seats}."
            raise OptionError(f"deal.{name}", fix)
    return written
