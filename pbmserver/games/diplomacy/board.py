"""A map: provinces, powers and borders.

A *province* is a code such as "SPA". A *place* is where a unit can stand: "SPA/NC" for a fleet there.
"""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

ARMY = "A"
FLEET = "F"
COASTS = {"NC": "north coast", "SC": "south coast", "EC": "east coast", "WC": "west coast"}

_MAPS = Path(__file__).parent / "maps"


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


@dataclass(frozen=True)
class Power:
    key: str
    name: str
    adjective: str
    initial: str
    aliases: tuple[str, ...]
    units: tuple[str, ...]
    """Those it starts with."""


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
        code, _, coast = place.partition("/")
        name = self.provinces[code].name if code in self.provinces else code
        return f"{name} ({COASTS.get(coast, coast)})" if coast else name


def map_names() -> list[str]:
    return sorted(path.stem for path in _MAPS.glob("*.toml"))


@cache
def board_named(name: str) -> Board:
    """Return a map that comes with the server, or raise `ValueError`."""
    if name not in map_names():
        raise ValueError(f"there is no map called {name!r}; the maps are: {', '.join(map_names())}")
    return board_from_toml((_MAPS / f"{name}.toml").read_text(encoding="utf-8"), name)


@lru_cache(maxsize=32)
def board_from_toml(text: str, name: str) -> Board:
    """Read a map in the form of maps/standard.toml."""
    data = tomllib.loads(text)
    provinces = data["provinces"]
    return Board(
        name=name,
        title=data["title"],
        first_year=data["first_year"],
        victory_centers=data["victory_centers"],
        build_anywhere=data.get("build_anywhere", False),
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


def _province(code: str, entry: dict[str, Any]) -> Province:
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
    )


def _power(key: str, entry: dict[str, Any]) -> Power:
    return Power(
        key=key,
        name=entry["name"],
        adjective=entry["adjective"],
        initial=entry.get("initial", ""),
        aliases=tuple(entry.get("aliases", ())),
        units=tuple(entry["units"]),
    )


def _fleet_places(code: str, entry: dict[str, Any]) -> dict[str, str]:
    fleet = entry.get("fleet")
    if isinstance(fleet, dict):
        return {f"{code}/{coast}": neighbours for coast, neighbours in fleet.items()}
    return {code: fleet} if fleet else {}
