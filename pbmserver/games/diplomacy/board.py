"""A map: provinces, powers and borders.

A *province* is a code such as "SPA". A *place* is where a unit can stand: "SPA/NC" for a fleet there.
"""

import json
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, TypedDict

ARMY = "A"
FLEET = "F"
COASTS = {"NC": "north coast", "SC": "south coast", "EC": "east coast", "WC": "west coast"}

TomlTable = dict[str, Any]
"""A map as TOML reads it. The format is in docs/gm/variants.md."""

_MAPS = Path(__file__).parent / "maps"


class MapReference(TypedDict, total=False):
    """The keys of a stored position that say which board it is on. With none, it is the standard one."""

    map: str
    edition: int
    map_data: str
    """A GM's own map, as one string of JSON."""
    build_anywhere: bool
    designer: str
    notes: list[str]


def province_of(place: str) -> str:
    return place.partition("/")[0]


@dataclass(frozen=True)
class Province:
    code: str
    name: str
    aliases: tuple[str, ...]
    kind: str
    """One of land, coast, sea and impassable."""
    center: bool
    home: str | None
    coasts: tuple[str, ...]
    """Such as ("NC", "SC"). Empty unless there is more than one."""
    convoys: bool
    """Whether a fleet here may convoy."""
    at: tuple[float, float] | None = None
    """Where its tile is drawn: x rightwards and y downwards, on any scale."""


@dataclass(frozen=True)
class Power:
    key: str
    name: str
    adjective: str
    initial: str
    aliases: tuple[str, ...]
    units: tuple[str, ...]
    """Those it starts with."""
    colour: str | None = None
    """Such as "#c0392b"."""


@dataclass(frozen=True, eq=False, repr=False)
class Board:
    name: str
    title: str
    first_year: int
    victory_centers: int
    build_anywhere: bool
    provinces: Mapping[str, Province]
    powers: Mapping[str, Power]
    army_adjacency: Mapping[str, tuple[str, ...]]
    """Has a key for every place where an army can stand."""
    fleet_adjacency: Mapping[str, tuple[str, ...]]
    """Has a key for every place where a fleet can stand."""
    shares: Mapping[int, tuple[tuple[str, ...], ...]]
    geography: str | None = None
    """The bundled map whose provinces and borders these are."""
    designer: str = ""
    notes: tuple[str, ...] = ()
    opening_builds: bool = False
    """Whether play starts with the winter before `first_year`."""
    reference: MapReference = field(default_factory=lambda: MapReference())
    """What `board_of` needs to find this board again."""

    @cached_property
    def centers(self) -> frozenset[str]:
        return frozenset(code for code, province in self.provinces.items() if province.center)

    @cached_property
    def waters(self) -> frozenset[str]:
        """The provinces in which a fleet may convoy."""
        return frozenset(code for code, province in self.provinces.items() if province.convoys)

    @cached_property
    def shores(self) -> Mapping[str, frozenset[str]]:
        """For each province, those that it meets by water, on any coast."""
        return {
            code: frozenset(
                province_of(to) for place in self.places(FLEET, code) for to in self.fleet_adjacency[place]
            )
            for code in self.provinces
        }

    @cached_property
    def borders(self) -> Mapping[str, frozenset[str]]:
        """For each province, those that it meets by land or by water."""
        return {code: shore.union(self.army_adjacency.get(code, ())) for code, shore in self.shores.items()}

    @cached_property
    def neighbours(self) -> Mapping[str, frozenset[str]]:
        """For each unit, such as "F SPA/NC", the provinces that it borders."""
        return {
            f"{kind} {place}": frozenset(map(province_of, reach))
            for kind in (ARMY, FLEET)
            for place, reach in self.adjacency(kind).items()
        }

    def distances(self, sources: Iterable[str]) -> dict[str, int]:
        """Count the borders, of any kind, between each province and the nearest of `sources`."""
        distance = dict.fromkeys(sources, 0)
        queue = list(distance)
        for province in queue:
            for neighbour in self.borders[province]:
                if neighbour not in distance:
                    distance[neighbour] = distance[province] + 1
                    queue.append(neighbour)
        return distance

    def adjacency(self, kind: str) -> Mapping[str, tuple[str, ...]]:
        return self.army_adjacency if kind == ARMY else self.fleet_adjacency

    def places(self, kind: str, province: str) -> tuple[str, ...]:
        """Return where in a province a unit of this kind can stand."""
        coasts = self.provinces[province].coasts
        if kind == FLEET and coasts:
            return tuple(f"{province}/{coast}" for coast in coasts)
        return (province,) if province in self.adjacency(kind) else ()

    def entries(self, kind: str, place: str, province: str) -> tuple[str, ...]:
        """Return the places in `province` that a unit can step to. If there are any, it can support there."""
        return tuple(to for to in self.adjacency(kind).get(place, ()) if province_of(to) == province)

    def spell(self, place: str) -> str:
        """Write a place in full: "St Petersburg (south coast)"."""
        if province := self.provinces.get(place):
            return province.name
        code, _, coast = place.partition("/")
        name = self.provinces[code].name if code in self.provinces else code
        return f"{name} ({COASTS.get(coast, coast)})" if coast else name


@cache
def map_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _MAPS.glob("*.toml") if "." not in path.stem))


@cache
def board_named(name: str) -> Board:
    """Return the newest edition of a map that comes with the server, or raise `ValueError`."""
    return _bundled(name, bundled_table(name).get("edition", 1))


def board_of(position: MapReference) -> Board:
    """Return the board of a stored position: the one on which its game began, whatever has changed since."""
    name = position.get("map", "standard")
    if "map_data" in position:
        board = own_board(name, position["map_data"])
    else:
        board = _bundled(name, position.get("edition", 1))
    return building_anywhere(board, position["build_anywhere"]) if "build_anywhere" in position else board


@lru_cache(maxsize=256)
def building_anywhere(board: Board, allowed: bool) -> Board:
    if board.build_anywhere == allowed:
        return board
    return replace(board, build_anywhere=allowed, reference={**board.reference, "build_anywhere": allowed})


@lru_cache(maxsize=128)
def own_board(name: str, map_data: str) -> Board:
    """Return a GM's checked map. It is stored as one string of JSON, which serves as the cache's key."""
    board = board_from_table(json.loads(map_data), name)
    twins = (other.geography for other in map(board_named, map_names()) if _same_geography(board, other))
    return replace(board, geography=next(twins, None), reference={**_reference(board), "map_data": map_data})


@cache
def _bundled(name: str, edition: int) -> Board:
    table = bundled_table(name)
    if edition != table.get("edition", 1):
        # A release that corrects a map keeps the old file as NAME.EDITION.toml, for games under way.
        if not (_MAPS / f"{name}.{edition}.toml").exists():
            raise ValueError(f"edition {edition} of the map {name} needs a newer pbmserver")
        table = _table(f"{name}.{edition}")
    board = board_from_table(table, name)
    base = table.get("extends", name).partition(".")[0]
    is_base = base == name and table is bundled_table(name)
    return replace(
        board,
        geography=base if is_base or _same_geography(board, board_named(base)) else None,
        reference={**_reference(board), "edition": edition} if edition > 1 else _reference(board),
    )


def _reference(board: Board) -> MapReference:
    if board.name == "standard":
        return {"map": board.name}
    # A variant's credit and special rules go with its positions, into the opening mail and exports.
    return {
        "map": board.name,
        "designer": board.designer,
        "notes": list(board.notes),
        "build_anywhere": board.build_anywhere,
    }


def _same_geography(one: Board, other: Board) -> bool:
    return one.provinces.keys() == other.provinces.keys() and all(
        {place: set(reach) for place, reach in one.adjacency(kind).items()}
        == {place: set(reach) for place, reach in other.adjacency(kind).items()}
        for kind in (ARMY, FLEET)
    )


def bundled_table(name: str) -> TomlTable:
    if name not in map_names():
        raise ValueError(f"there is no map called {name!r}; the maps are: {', '.join(map_names())}")
    return _table(name)


@cache
def _table(stem: str) -> TomlTable:
    table = tomllib.loads((_MAPS / f"{stem}.toml").read_text(encoding="utf-8"))
    return extended(_table(table["extends"]), table) if "extends" in table else table


def extended(base: TomlTable, changes: TomlTable) -> TomlTable:
    """Merge a map into the one that it extends, after deleting the dotted keys listed under `remove`."""
    for key in changes.get("remove", ()):
        base = _without(base, key.split("."))
    return _merged(base, changes)


def _without(table: TomlTable, path: list[str]) -> TomlTable:
    rest = dict(table)
    inner = rest.pop(path[0])
    return table | {path[0]: _without(inner, path[1:])} if path[1:] else rest


def _merged(base: TomlTable, changes: TomlTable) -> TomlTable:
    return base | {
        key: _merged(base[key], new) if isinstance(new, dict) and isinstance(base.get(key), dict) else new
        for key, new in changes.items()
    }


def board_from_table(data: TomlTable, name: str) -> Board:
    provinces = data["provinces"]
    return Board(
        name=name,
        title=data["title"],
        designer=data.get("designer", ""),
        notes=tuple(data.get("notes", ())),
        first_year=data["first_year"],
        victory_centers=data["victory_centers"],
        build_anywhere=data.get("build_anywhere", False),
        opening_builds=data.get("opening_builds", False),
        provinces={code: _province(code, entry) for code, entry in provinces.items()},
        powers={key: _power(key, entry) for key, entry in data["powers"].items()},
        army_adjacency={
            code: tuple(entry.get("army", "").split())
            for code, entry in provinces.items()
            if entry["kind"] in ("land", "coast")
        },
        fleet_adjacency={
            place: tuple(neighbours.split())
            for code, entry in provinces.items()
            for place, neighbours in _fleet_places(code, entry).items()
        },
        shares={
            int(players): tuple(tuple(share.split()) for share in shares)
            for players, shares in data.get("shares", {}).items()
        },
    )


def _province(code: str, entry: TomlTable) -> Province:
    fleet = entry.get("fleet")
    return Province(
        code=code,
        name=entry["name"],
        aliases=tuple(entry.get("aliases", ())),
        kind=entry["kind"],
        center=entry.get("center", False),
        home=entry.get("home"),
        coasts=tuple(fleet) if isinstance(fleet, dict) else (),
        convoys=entry.get("convoys", entry["kind"] == "sea"),
        at=(float(entry["at"][0]), float(entry["at"][1])) if "at" in entry else None,
    )


def _power(key: str, entry: TomlTable) -> Power:
    return Power(
        key=key,
        name=entry["name"],
        adjective=entry.get("adjective") or entry["name"],
        initial=entry.get("initial", ""),
        aliases=tuple(entry.get("aliases", ())),
        units=tuple(entry.get("units", ())),
        colour=entry.get("colour"),
    )


def _fleet_places(code: str, entry: TomlTable) -> dict[str, str]:
    fleet = entry.get("fleet")
    if isinstance(fleet, dict):
        return {f"{code}/{coast}": neighbours for coast, neighbours in fleet.items()}
    return {code: fleet} if fleet else {}
