"""What a picture shows: Diplomacy's description of the units, with the people and the owners added.

A province is [owner, workers, bureaucrats, rebel]; boat people are [nation, sea, count]; a migration is
[nation, from, to, failed]. A nation is an index into `powers`.
"""

from collections.abc import Sequence
from dataclasses import replace

from pbmserver.games.civilization.decrees import BUILD, MIGRATE, parse_decree, those
from pbmserver.games.civilization.world import MOVEMENT, RETREAT, World
from pbmserver.games.diplomacy.drawing.picture import BUILT, LOST, describe_picture
from pbmserver.ruleset import Event, Json


def describe(
    world: World, key: str | None, title: str, events: Sequence[Event], orders: Sequence[str]
) -> Json:
    decrees = [decree for text in orders if (decree := parse_decree(text))]
    military = [text for text in orders if not parse_decree(text)]
    military += [f"{decree.item} {decree.place} B" for decree in those(decrees, BUILD)]
    battles = [event for event in events if event.kind in (MOVEMENT, RETREAT)]
    picture = describe_picture(replace(world.position(), board=world.atlas), title, battles, military)
    number = {nation: index for index, nation in enumerate(world.nations)}
    by_name = {world.name(nation): index for nation, index in number.items()}
    built = {event.data["province"] for event in events if event.kind == "build"}
    fallen = {index for nation, index in number.items() if world.nations[nation].fell}
    for unit in picture["units"]:
        unit[3] = LOST if unit[0] in fallen else BUILT if unit[2].partition("/")[0] in built else unit[3]
    for (nation, own), power in zip(world.nations.items(), picture["powers"], strict=True):
        power["level"] = 0 if own.fell else own.level
        power["columns"] = [len(column) for column in own.columns]
        power["people"] = [world.workers(nation), world.bureaucrats(nation)]
    migrations = [
        [by_name[event.data["nation"]], *event.data["path"], not event.data["moved"]]
        for event in events
        if event.kind == "migration"
    ]
    migrations += [[number[key], each.place, each.to, False] for each in those(decrees, MIGRATE) if key]
    return picture | {
        "centers": {code: owner for code, owner in picture["centers"].items() if code in world.lands},
        "lands": {
            code: [number.get(land.owner or ""), land.workers, land.bureaucrats, land.rebel]
            for code, land in world.lands.items()
            if land.owner or land.people or land.rebel
        },
        "boats": sorted([number[k], *boat] for k, own in world.nations.items() for boat in own.boats.items()),
        "wasted": sorted(world.wasted),
        "migrations": migrations,
        "heights": [len(column) for column in world.terms.institutions],
    }
