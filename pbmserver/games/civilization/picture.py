"""What a picture shows: Diplomacy's description of the units, with the people and the owners added."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict, cast

from pbmserver.games.civilization.decrees import BUILD, MIGRATE, parse_decree, those
from pbmserver.games.civilization.events import BuildEvent, MigrationEvent, data_if, nation_of
from pbmserver.games.civilization.world import World
from pbmserver.games.diplomacy.board import province_of
from pbmserver.games.diplomacy.shared import BUILT, LOST, BoardPicture, describe_picture, picture_json
from pbmserver.ruleset import Event, Json


class PicturedNation(TypedDict):
    level: int
    columns: list[int]
    """How many institutions stand in each."""
    people: list[int]
    """Workers and bureaucrats."""


class CivilizationPicture(BoardPicture):
    """A nation is an index into `powers`."""

    nations: list[PicturedNation]
    """One for each of `powers`. In JSON, their keys are merged into those entries."""
    lands: dict[str, tuple[int | None, int, int, bool]]
    """Owner, workers, bureaucrats, and whether it is in rebellion."""
    boats: list[tuple[int, str, int]]
    """Nation, sea and count."""
    wasted: list[str]
    migrations: list[tuple[int, str, str, bool]]
    """Nation, origin, target, and whether it failed."""
    heights: list[int]
    """Of each column of institutions, when the game began."""


def describe(
    world: World, key: str | None, title: str, events: Sequence[Event], orders: Sequence[str]
) -> CivilizationPicture:
    decrees = [decree for text in orders if (decree := parse_decree(text))]
    military = [text for text in orders if not parse_decree(text)]
    military += [f"{decree.item} {decree.place} B" for decree in those(decrees, BUILD)]
    picture = describe_picture(replace(world.position(), board=world.atlas), title, events, military)
    number = {nation: index for index, nation in enumerate(world.nations)}
    by_name = {world.name(nation): index for nation, index in number.items()}
    built = {build["province"] for event in events if (build := data_if(BuildEvent, event))}
    fallen = {index for nation, index in number.items() if world.nations[nation].fell}
    migrations = [
        (by_name[nation_of(event)], move["path"][0], move["path"][1], not move["moved"])
        for event in events
        if (move := data_if(MigrationEvent, event))
    ]
    migrations += [(number[key], each.place, each.to, False) for each in those(decrees, MIGRATE) if key]
    return {
        **picture,
        "units": [
            (owner, kind, place, LOST if owner in fallen else BUILT if province_of(place) in built else state)
            for owner, kind, place, state in picture["units"]
        ],
        "centers": {code: owner for code, owner in picture["centers"].items() if code in world.lands},
        "nations": [
            {
                "level": 0 if own.fell else own.level,
                "columns": [len(column) for column in own.columns],
                "people": [world.workers(nation), world.bureaucrats(nation)],
            }
            for nation, own in world.nations.items()
        ],
        "lands": {
            code: (number.get(land.owner or ""), land.workers, land.bureaucrats, land.rebel)
            for code, land in world.lands.items()
            if land.owner or land.people or land.rebel
        },
        "boats": sorted((number[k], *boat) for k, own in world.nations.items() for boat in own.boats.items()),
        "wasted": sorted(world.wasted),
        "migrations": migrations,
        "heights": [len(column) for column in world.terms.institutions],
    }


def to_json(picture: CivilizationPicture) -> Json:
    data = picture_json(picture)
    del data["nations"]
    return data | {
        "powers": [{**a, **b} for a, b in zip(picture["powers"], picture["nations"], strict=True)],
        "lands": {code: list(land) for code, land in picture["lands"].items()},
        "boats": list(map(list, picture["boats"])),
        "migrations": list(map(list, picture["migrations"])),
    }


def from_json(data: Json) -> CivilizationPicture:
    return cast(CivilizationPicture, {**data, "nations": data["powers"]})
