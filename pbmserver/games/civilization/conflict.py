"""Step 4: units move and retreat by Diplomacy's resolver, and take the provinces in which they stand."""

from pbmserver.games.civilization.calendar import phase_of
from pbmserver.games.civilization.events import ConquestEvent
from pbmserver.games.civilization.legality import barred
from pbmserver.games.civilization.world import Land, World
from pbmserver.games.diplomacy.board import FLEET
from pbmserver.games.diplomacy.orders import parse_order
from pbmserver.games.diplomacy.position import Dislodged, Unit
from pbmserver.games.diplomacy.shared import Ignored, Movement, Orders, ResultsFacts, Retreats, results_facts
from pbmserver.ruleset import Event


class _Conflict(Movement):
    """A movement phase in which a unit that may not move may not retreat either."""

    def __init__(self, world: World, orders: Orders) -> None:
        self._world = world
        allowed: dict[str, list[str]] = {nation: [] for nation in orders}
        refused = []
        for nation, texts in orders.items():
            for text in texts:
                if (order := parse_order(text)) and (reason := barred(world, nation, order)):
                    refused.append(Ignored(nation, text, reason[0].lower() + reason[1:-1]))
                else:
                    allowed[nation].append(text)
        super().__init__(world.position(), allowed)
        self.ignored += refused

    def outcome(self) -> tuple[dict[str, Unit], dict[str, Dislodged]]:
        units, beaten = super().outcome()
        for province, (unit, _) in beaten.items():
            if self._world.is_sick(unit.power) or (unit.kind == FLEET and not self._world.sails(unit.power)):
                beaten[province] = Dislodged(unit, ())
        return units, beaten

    def fighters(self) -> set[str]:
        """Return the units that contested a province with a foreign unit. Giving support does not count."""
        fought = set()
        for province, attackers in self.attackers.items():
            rivals = [origin for origin in attackers if self.prevention(origin)]
            if province in self.units and not self.moved.get(province):
                rivals.append(province)
            if len({self.units[origin].power for origin in rivals}) > 1:
                fought.update(rivals)
        return fought


def fight(world: World, orders: Orders) -> None:
    conflict = _Conflict(world, orders)
    for origin in conflict.fighters():
        world.nations[world.units[origin].power].battles += 1
    _report(world, conflict)
    world.units, beaten = conflict.outcome()
    world.dislodged = {province: entry for province, entry in beaten.items() if entry.retreats}
    _occupy(world)


def retreat(world: World, orders: Orders) -> None:
    retreats = Retreats(world.position(), orders)
    _report(world, retreats)
    world.units, world.dislodged = retreats.outcome(), {}
    _occupy(world)


def _report(world: World, resolution: Movement | Retreats) -> None:
    phase = phase_of(world.turn, world.stage)
    results: ResultsFacts = {**results_facts(resolution), "phase": phase.code, "title": phase.title}
    world.events.append(Event(phase.kind, {**results, "nation": None}, None))


def _occupy(world: World) -> None:
    for province, unit in sorted(world.units.items()):
        land = world.lands.get(province)
        if land is None or land.owner == unit.power:
            continue
        dead = land.workers * world.terms.conquest_percent // 100
        world.nations[unit.power].retaken += land.rebel
        world.lands[province] = Land(unit.power, land.workers - dead)
        world.announce(
            ConquestEvent,
            unit.power,
            province=world.spell(province),
            loser=land.owner and world.name(land.owner),
            rebel=land.rebel,
            workers=dead,
            bureaucrats=land.bureaucrats,
            survivors=land.workers - dead,
        )
