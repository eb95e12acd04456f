"""Reading a GM's own map: its TOML, its keys and their types. `map_checks` checks what they say."""

import json
import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, NamedTuple

from pbmserver.games.diplomacy.board import COASTS, Board, TomlTable, bundled_table, extended, own_board
from pbmserver.games.diplomacy.map_checks import Fault, map_faults

LONGEST = 500_000
MOST = {"provinces": 1000, "powers": 100}
MOST_SHOWN = 40
KINDS = ("land", "coast", "sea", "impassable")


class MapFileError(ValueError):
    """Has a line for each fault, with the file, the key and the fix."""

    def __init__(self, file: str, faults: Iterable[Fault]) -> None:
        lines = [": ".join(filter(None, (file, *fault))) for fault in dict.fromkeys(faults)]
        shown = [line.replace("\n", " ")[:500] for line in lines[:MOST_SHOWN]]
        if len(lines) > MOST_SHOWN:
            shown.append(f"and {len(lines) - MOST_SHOWN} more")
        super().__init__(
            "\n  ".join([f"the map has {len(lines)} faults:", *shown]) if lines[1:] else shown[0]
        )


class _Key(NamedTuple):
    fits: Callable[[Any], object]
    fix: str
    needed: bool = False


def _text(pattern: str) -> Callable[[Any], object]:
    return lambda value: isinstance(value, str) and value.isprintable() and re.fullmatch(pattern, value)


def _list_of(fits: Callable[[Any], object]) -> Callable[[Any], object]:
    return lambda value: isinstance(value, list) and all(map(fits, value))


def _whole(most: int) -> Callable[[Any], object]:
    return lambda value: type(value) is int and 1 <= value <= most


def _is_table(value: Any) -> bool:
    return isinstance(value, dict)


def _is_point(value: Any) -> object:
    finite = _list_of(lambda number: type(number) in (int, float) and -1e9 < number < 1e9)
    return finite(value) and len(value) == 2


def _is_fleet(value: Any) -> object:
    if isinstance(value, dict):
        return len(value) > 1 and value.keys() <= COASTS.keys() and all(map(_LINE, value.values()))
    return _LINE(value)


_LINE = _text(".*")
# Other signs would read as part of an order or of a judge's listing.
_PLACE_NAME = _text(r"(?=.{2,50}$)[^\W\d_](?:[^\W\d_]|[ .'’-])*")
_POWER_NAME = _text(r"[^\W\d_](?:[^\W\d_]|[ -]){1,39}")
_FLAG = _Key(lambda value: isinstance(value, bool), "write true or false, without quotes")
_MAP = {
    "title": _Key(_text(r"[^@]{1,60}"), 'write a short name in quotes, like "Five Italies"', True),
    "designer": _Key(_text(".{1,400}"), "write a name in quotes, on one line"),
    "notes": _Key(_list_of(_text(".{1,500}")), 'write a list of short sentences, like ["Fleets rule."]'),
    "first_year": _Key(_whole(9000), "write a year from 1 to 9000, without quotes", True),
    "victory_centers": _Key(_whole(MOST["provinces"]), "write a whole number, without quotes", True),
    "build_anywhere": _FLAG,
    "opening_builds": _FLAG,
    "shares": _Key(_is_table, "begin them with a line [shares]"),
    "powers": _Key(_is_table, "begin each power with a line like [powers.FRANCE]", True),
    "provinces": _Key(_is_table, "begin each province with a line like [provinces.PAR]", True),
}
_ENTRIES = {
    "powers": {
        "name": _Key(_POWER_NAME, 'write 2 to 40 letters, spaces or hyphens, like "France"', True),
        "adjective": _Key(_POWER_NAME, 'write 2 to 40 letters, spaces or hyphens, like "French"'),
        "initial": _Key(_text("[A-Z0-9]?"), 'write one letter in quotes, like "F"'),
        "aliases": _Key(_list_of(_POWER_NAME), 'write a list of names, like ["Gaul"]'),
        "units": _Key(_list_of(_LINE), 'write a list, like ["A PAR", "F STP/SC"]'),
        "colour": _Key(_text("#[0-9A-Fa-f]{6}"), 'write it like "#c0392b"'),
    },
    "provinces": {
        "name": _Key(_PLACE_NAME, 'write 2 to 50 letters, spaces or hyphens, like "North Sea"', True),
        "aliases": _Key(_list_of(_PLACE_NAME), 'write a list of names, like ["Nsea"]'),
        "kind": _Key(lambda value: value in KINDS, f"write one of {', '.join(KINDS)}, in quotes", True),
        "center": _FLAG,
        "home": _Key(_text(".+"), 'write the key of a power, like "FRANCE"'),
        "convoys": _FLAG,
        "army": _Key(_LINE, 'write the codes of its neighbours, like "BUR GAS PIC"'),
        "fleet": _Key(
            _is_fleet,
            'write the codes of its neighbours, like "ENG MAO"; for two coasts or more, write a line for '
            f"each of them, out of {', '.join(f'fleet.{coast}' for coast in COASTS)}",
        ),
        "at": _Key(_is_point, "write two numbers, x and y, like [3, 1.5]"),
    },
}
_CODES = {
    "powers": (r"[A-Z][A-Z0-9_]{1,39}", "make its key 2 to 40 plain letters or digits, like FRANCE"),
    "provinces": (r"[A-Z]{2,8}", "make its code 2 to 8 plain letters, like PAR"),
}
_NO_BASE = 'this is only for a map that extends another; add a line like extends = "standard"'
_OTHER_SPELLINGS = {"supply_center": "center", "sc": "center", "type": "kind", "home_of": "home"}


@lru_cache(maxsize=32)
def read_map(file: str, text: str) -> Board:
    """Return the board that a file describes, or raise `MapFileError` with all that is wrong."""
    faults: list[Fault] = []
    table = _tidied(_parsed(file, text), faults)
    if "extends" in table:
        if "title" not in table:
            faults.append(("title", f"this is missing; {_MAP['title'].fix}"))
        table = _extended(file, table, faults)
    # The folder is left out of the name, since players see it.
    return checked_map(re.split(r"[/\\]", file)[-1], table, faults, file)


def checked_map(name: str, table: TomlTable, faults: Iterable[Fault] = (), file: str = "") -> Board:
    """Check a map that extends no other."""
    found = [*faults, *_key_faults("", table, _MAP)]
    sound = _valid_entries(table, _MAP)
    damaged = set()
    for part, keys in _ENTRIES.items():
        if len(sound.get(part, ())) > MOST[part]:
            raise MapFileError(file or name, [(part, f"a map may have at most {MOST[part]}; take some out")])
        for code, entry in sound.get(part, {}).items():
            if entry_faults := list(_entry_faults(part, code, entry)):
                found += entry_faults
                damaged.add(f"{part}.{code}")
        if part in sound:
            sound[part] = {code: _valid_entries(entry, keys) for code, entry in sound[part].items()}
    if _ENTRIES.keys() <= sound.keys():
        found += map_faults(sound, damaged)
    if found:
        raise MapFileError(file or name, found)
    return own_board(name, json.dumps(table, separators=(",", ":"), ensure_ascii=False))


def _parsed(file: str, text: str) -> TomlTable:
    if len(text) > LONGEST:
        raise MapFileError(file, [("", f"it is over {LONGEST:,} characters long; name a map's file")])
    # Text copied from a web page or a mail brings these along.
    text = text.lstrip("\ufeff").replace("\xa0", " ").replace("\u200b", "").rstrip("\x1a")
    try:
        return tomllib.loads(unicodedata.normalize("NFC", text))
    except RecursionError:
        raise MapFileError(file, [("", "brackets are nested too deeply; remove some")]) from None
    except ValueError as error:
        where = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(where[1]) - 1] if where else text.rstrip().rpartition("\n")[2]
        if re.search("[“”‘’]", line):
            fix = 'use straight quotes ("), not curly ones'
        elif re.search("overwrite|twice", str(error)):
            fix = "this is set twice; remove one, or give the second province a code of its own"
        else:
            fix = 'write each line as key = "value", with text in quotes'
        raise MapFileError(file, [(str(error), f"in {line.strip()[:100]!r}: {fix}")]) from None


def _tidied(table: TomlTable, faults: list[Fault]) -> TomlTable:
    """Put codes in capitals, and neighbours in one form, however they were typed."""
    for part in _ENTRIES:
        if _is_table(table.get(part)):
            entries: TomlTable = {}
            for code, entry in table[part].items():
                if code.upper() in entries:
                    faults.append((f"{part}.{code}", "this is there twice, but for capitals; rename one"))
                entries.setdefault(code.upper(), _tidied_entry(entry) if _is_table(entry) else entry)
            table[part] = entries
    if _is_table(table.get("shares")):
        table["shares"] = {players: _each(_codes, shares) for players, shares in table["shares"].items()}
    return table


def _tidied_entry(entry: TomlTable) -> TomlTable:
    tidiers: Mapping[str, Callable[[Any], Any]] = {
        "army": _codes,
        "fleet": lambda value: (
            {coast.upper(): _codes(to) for coast, to in value.items()} if _is_table(value) else _codes(value)
        ),
        "home": _codes,
        "initial": _codes,
        "units": lambda value: _each(_codes, value),
        "kind": lambda value: value.lower() if isinstance(value, str) else value,
    }
    trimmed = {key: _each(_trimmed, _trimmed(value)) for key, value in entry.items()}
    return {key: tidiers[key](value) if key in tidiers else value for key, value in trimmed.items()}


def _trimmed(value: Any) -> Any:
    return " ".join(value.split()) if isinstance(value, str) else value


def _each(tidy: Callable[[Any], Any], value: Any) -> Any:
    return list(map(tidy, value)) if isinstance(value, list) else value


def _codes(value: Any) -> Any:
    if isinstance(value, list) and all(isinstance(code, str) for code in value):
        value = " ".join(value)
    return " ".join(value.upper().replace(",", " ").split()) if isinstance(value, str) else value


def _extended(file: str, table: TomlTable, faults: list[Fault]) -> TomlTable:
    try:
        base = bundled_table(str(table.pop("extends")).lower())
    except ValueError as error:
        raise MapFileError(file, [*faults, ("extends", str(error))]) from None
    keys = table.pop("remove", [])
    if not _list_of(_LINE)(keys):
        raise MapFileError(file, [*faults, ("remove", 'write a list of keys, like ["provinces.SWI"]')])
    for key in keys:
        try:
            base = extended(base, {"remove": [key]})
        except (KeyError, TypeError, ValueError):
            faults.append(("remove", f'the extended map has no "{key}"; write it like "provinces.SWI"'))
    merged = extended(base, table)
    designer = table.get("designer", "an unnamed designer")
    if isinstance(designer, str) and base.get("designer", "") not in designer:
        merged["designer"] = f"{designer}, after {base['designer']}"
    return {k: v for k, v in merged.items() if k in table or k not in ("extends", "remove", "edition")}


def _entry_faults(part: str, code: str, entry: Any) -> Iterator[Fault]:
    pattern, fix = _CODES[part]
    if not re.fullmatch(pattern, code):
        yield f"{part}.{code}", fix
    if _is_table(entry):
        yield from _key_faults(f"{part}.{code}.", entry, _ENTRIES[part])
    else:
        yield f"{part}.{code}", _MAP[part].fix


def _key_faults(prefix: str, table: TomlTable, keys: Mapping[str, _Key]) -> Iterator[Fault]:
    meant = set()
    for key, value in table.items():
        if key not in keys:
            near = get_close_matches(_OTHER_SPELLINGS.get(key, key.lower()), keys, 1)
            meant.update(near)
            if near:
                yield prefix + key, f"unknown key; did you mean {near[0]}?"
            elif key in _MAP or key in ("extends", "remove"):
                yield (
                    prefix + key,
                    'put it at the top of the file, above the first "["' if prefix else _NO_BASE,
                )
            else:
                yield prefix + key, f"unknown key; remove it, or use one of {', '.join(keys)}"
        elif not keys[key].fits(value):
            yield prefix + key, keys[key].fix
    for key, rule in keys.items():
        if rule.needed and key not in table and key not in meant:
            yield prefix + key, f"this is missing; {rule.fix}"


def _valid_entries(table: Any, keys: Mapping[str, _Key]) -> TomlTable:
    pairs = table.items() if _is_table(table) else ()
    return {key: value for key, value in pairs if key in keys and keys[key].fits(value)}
