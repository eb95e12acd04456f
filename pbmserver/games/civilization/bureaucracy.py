"""Step 5, and the other ways in which people are picked from provinces or placed in them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal

from pbmserver.games.civilization.decrees import CONVERT, PENSION, REMOVE, Decree, those
from pbmserver.games.civilization.events import ConversionEvent, PensionEvent, RecallEvent, RemovalEvent
from pbmserver.games.civilization.world import World

PeopleKind = Literal["workers", "bureaucrats"]
WORKERS: PeopleKind = "workers"
BUREAUCRATS: PeopleKind = "bureaucrats"


def take(world: World, nation: str, kind: PeopleKind, count: int, named: Sequence[Decree] = ()) -> list[str]:
    """Take up to `count` people off the board, and return the province of each."""
    return list(islice(_taken(world, nation, kind, named), count))


def _taken(world: World, nation: str, kind: PeopleKind, named: Sequence[Decree]) -> Iterator[str]:
    """Those that the player named go first; then one from the province with most workers, then by name."""
    lands = {code: world.lands[code] for code in sorted(world.owned(nation), key=world.spell)}
    chosen = [decree.place for decree in named for _ in range(min(decree.number, world.limit(decree.place)))]
    while able := [
        code for code, land in lands.items() if (land.workers if kind == WORKERS else land.bureaucrats)
    ]:
        chosen = [code for code in chosen if code in able]
        code = chosen.pop(0) if chosen else max(able, key=lambda code: lands[code].workers)
        if kind == WORKERS:
            lands[code].workers -= 1
        else:
            lands[code].bureaucrats -= 1
        yield code


def run_bureaucracy(world: World, nation: str, decrees: Sequence[Decree]) -> None:
    _convert(world, nation, those(decrees, CONVERT))
    due = removals_due(world, nation)
    if removed := take(world, nation, BUREAUCRATS, due, those(decrees, REMOVE)):
        world.announce(RemovalEvent, nation, count=len(removed), where=world.tally(removed))
    _pension(world, nation, those(decrees, PENSION))


def conversions_due(world: World, nation: str) -> tuple[int, int, int]:
    """Return the conversions for centres, then for bureaucrats (the new ones too), then for red tape."""
    terms = world.terms
    for_centres = len(world.centres(nation)) // terms.centres_per_conversion
    bureaucrats = world.bureaucrats(nation) + min(for_centres, world.workers(nation))
    risks = sum(name in terms.red_tape for name in world.nations[nation].at_risk)
    return for_centres, bureaucrats // terms.bureaucrats_per_conversion, risks // terms.risks_per_conversion


def removals_due(world: World, nation: str) -> int:
    idle = [code for code in world.nations[nation].idle if world.owner(code) == nation]
    return len(idle) * world.terms.idle_centre_removals


def _convert(world: World, nation: str, named: Sequence[Decree]) -> None:
    due = conversions_due(world, nation)
    converted = take(world, nation, WORKERS, sum(due), named)
    for code in converted:
        world.lands[code].bureaucrats += 1
    if converted:
        world.announce(
            ConversionEvent, nation, count=len(converted), due=list(due), where=world.tally(converted)
        )


def _pension(world: World, nation: str, decrees: Sequence[Decree]) -> None:
    retired = []
    for decree in decrees:
        if decree.place:
            count = min(decree.number, world.lands[decree.place].bureaucrats)
            retired += take(world, nation, BUREAUCRATS, count, [decree])
        else:
            retired += take(world, nation, BUREAUCRATS, decree.number)
    world.nations[nation].pensioners += len(retired)
    if retired:
        world.announce(PensionEvent, nation, count=len(retired), where=world.tally(retired))


def install(world: World, nation: str, count: int) -> tuple[list[str], int]:
    """Place bureaucrats in provinces. Return the province of each that fits, and the workers displaced."""
    owned = sorted(world.owned(nation), key=world.spell)
    placed: list[str] = []
    displaced = 0
    for centre, home in ((True, True), (True, False), (False, True), (False, False)):
        tier = [c for c in owned if (c in world.atlas.centers, world.is_home(nation, c)) == (centre, home)]
        while len(placed) < count and (free := [c for c in tier if world.room(c) or world.lands[c].workers]):
            code = max(free, key=lambda code: (world.room(code), world.lands[code].workers))
            if not world.room(code):
                world.lands[code].workers -= 1
                displaced += 1
            world.lands[code].bureaucrats += 1
            placed.append(code)
    return placed, displaced


def recall_pensioners(world: World, nation: str) -> None:
    own = world.nations[nation]
    if own.pensioners and own.level < world.terms.pension_level:
        placed, displaced = install(world, nation, own.pensioners)
        where = world.tally(placed)
        world.announce(
            RecallEvent, nation, count=own.pensioners, placed=len(placed), displaced=displaced, where=where
        )
        own.pensioners = 0
