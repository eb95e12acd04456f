"""Step 3: workers walk, and boat people sail and land. All move at once."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pbmserver.games.civilization.decrees import MIGRATE, Decree, spell, those
from pbmserver.games.civilization.events import MigrationEvent
from pbmserver.games.civilization.world import World


@dataclass
class _Party:
    nation: str
    decree: Decree
    going: int
    stopped: str = ""
    """Why some or all stay behind: "standoff" or "full"."""


def migrate(world: World, decrees: Mapping[str, Sequence[Decree]]) -> None:
    """Carry out legal decrees."""
    parties = [
        _Party(nation, decree, decree.number)
        for nation in world.living
        for decree in those(decrees.get(nation, ()), MIGRATE)
    ]
    _stand_off(world, parties)
    _turn_back_the_excess(world, parties)
    for party in parties:
        _report(world, party)
    for party in parties:
        _shift(world, party.nation, party.decree.place, -party.going)
        _shift(world, party.nation, party.decree.to, party.going)


def _stand_off(world: World, parties: Sequence[_Party]) -> None:
    settlers = [party for party in parties if _is_unclaimed(world, party.decree.to)]
    nations = defaultdict(set)
    for party in settlers:
        nations[party.decree.to].add(party.nation)
    for party in settlers:
        if len(nations[party.decree.to]) > 1:
            party.going, party.stopped = 0, "standoff"


def _is_unclaimed(world: World, province: str) -> bool:
    return province in world.lands and world.owner(province) is None


def _turn_back_the_excess(world: World, parties: Sequence[_Party]) -> None:
    """Those who stay behind may overfill the province that they meant to leave, so go on until all fit."""
    gain: Counter[str] = Counter()
    for party in parties:
        gain[party.decree.place] -= party.going
        gain[party.decree.to] += party.going

    def first_to_stay(province: str) -> _Party:
        # Boat people give way to a nation's own workers, the largest boatload first; then the last ordered.
        coming = [party for party in reversed(parties) if party.decree.to == province and party.going]
        return max(coming, key=lambda party: 0 if party.decree.place in world.lands else party.going)

    while full := [code for code in gain if code in world.lands and gain[code] > max(0, world.room(code))]:
        party = first_to_stay(full[0])
        party.going, party.stopped = party.going - 1, "full"
        gain[party.decree.to] -= 1
        gain[party.decree.place] += 1


def _report(world: World, party: _Party) -> None:
    decree = party.decree
    host = world.owner(decree.to)
    world.announce(
        MigrationEvent,
        party.nation,
        spelt=spell(world, decree),
        path=[decree.place, decree.to],
        to=world.spell(decree.to),
        moved=party.going,
        stayed=decree.number - party.going,
        why=party.stopped,
        settled=bool(party.going) and _is_unclaimed(world, decree.to),
        joined=world.name(host) if party.going and host and host != party.nation else None,
    )


def _shift(world: World, nation: str, province: str, count: int) -> None:
    if not count:
        return
    if land := world.lands.get(province):
        land.workers += count
        land.owner = land.owner or nation
        return
    boats = world.nations[nation].boats
    boats[province] = boats.get(province, 0) + count
    if not boats[province]:
        del boats[province]
