"""A simple player for empty seats. It heads for weak powers' centres, and supports its attacks."""

from random import Random

from pbmserver.games.diplomacy.adjustments import removal_sequence
from pbmserver.games.diplomacy.board import ARMY, FLEET, province_of
from pbmserver.games.diplomacy.orders import (
    BUILD,
    CONVOY,
    DISBAND,
    HOLD,
    MOVE,
    RETREAT,
    SUPPORT,
    Order,
    spell,
)
from pbmserver.games.diplomacy.position import Position, Unit
from pbmserver.games.diplomacy.routes import find_route
from pbmserver.ruleset import Dice

_FADE = 0.6
"""What a centre is worth from one step farther away."""


def choose_orders(position: Position, power: str, dice: Dice) -> list[Order]:
    bot = EasyBot(position, power, Random(dice.roll(1_000_000)))
    return {"M": bot.moves, "R": bot.retreats, "A": bot.adjustments}[position.phase[-1]]()


def write_orders(position: Position, power: str, dice: Dice) -> str:
    orders = choose_orders(position, power, dice)
    return "".join(f"{spell(position.board, order, winter=position.phase[-1] == 'A')}\n" for order in orders)


class EasyBot:
    def __init__(self, position: Position, power: str, random: Random) -> None:
        self.position, self.board, self.power, self.random = position, position.board, power, random
        sizes = {owner: len(centers) for owner, centers in position.centers_by_power().items()}
        self.prizes = {
            center: random.uniform(1, 1.5) / (1 + sizes.get(position.centers.get(center, ""), 0)) ** 2
            for center in sorted(self.board.centers)
            if position.centers.get(center) != power
        }
        self.worth = {kind: self._spread(kind) for kind in (ARMY, FLEET)}
        self.idle = position.units_of(power)
        self.orders: list[Order] = []
        self.claimed: set[str] = set()

    def _spread(self, kind: str) -> dict[str, float]:
        """Value each place by the best prize that a unit of this kind can head for from there."""
        adjacency = self.board.adjacency(kind)
        worth = {place: self.prizes.get(province_of(place), 0.0) for place in adjacency}
        queue = [place for place in worth if worth[place]]
        for place in queue:
            for neighbour in adjacency[place]:
                if worth[neighbour] < worth[place] * _FADE:
                    worth[neighbour] = worth[place] * _FADE
                    queue.append(neighbour)
        return worth

    def moves(self) -> list[Order]:
        self.random.shuffle(self.idle)
        for unit in [unit for unit in self.idle if unit.province in self.prizes]:
            self._give(unit, HOLD)  # The centre is ours if we are still here after the fall.
        for center in sorted(self.prizes, key=lambda center: -self.prizes[center]):
            self._attack(center)
        for unit in [unit for unit in self.idle if unit.kind == ARMY and not self.worth[ARMY][unit.place]]:
            self._convoy(unit)
        self.idle.sort(key=lambda unit: self.worth[unit.kind][unit.place])
        while self.idle:
            self._advance(self.idle[-1])
        return [self._lend_support(order) for order in self.orders]

    def _give(
        self, unit: Unit, verb: str, to: str = "", helped: Unit | None = None, via: bool = False
    ) -> None:
        other = (helped.kind, helped.place) if helped else ("", "")
        self.orders.append(Order(verb, unit.kind, unit.place, to, via, *other))
        self.idle.remove(unit)
        self.claimed.add(province_of(to) if verb == MOVE else unit.province)

    def _attack(self, target: str) -> None:
        near = [unit for unit in self.idle if self.position.can_reach(unit, target)]
        if not near or target in self.claimed or (target in self.position.units and len(near) < 2):
            return
        self._move(near[0], self.board.entries(near[0].kind, near[0].place, target)[0])

    def _move(self, unit: Unit, to: str) -> None:
        self._give(unit, MOVE, to)
        target = province_of(to)
        defender = self.position.units.get(target)
        if defender and defender.power != self.power:
            for helper in [other for other in self.idle if self.position.can_reach(other, target)]:
                self._give(helper, SUPPORT, target, unit)

    def _convoy(self, army: Unit) -> None:
        fleets = {unit.province: unit for unit in self.idle if unit.province in self.board.waters}
        for target in sorted(self.worth[ARMY], key=lambda place: -self.worth[ARMY][place]):
            vacant = target not in self.position.units and target not in self.claimed
            route = find_route(self.board, army.province, target, fleets) if vacant else ()
            if route and self.worth[ARMY][target]:
                self._give(army, MOVE, target, via=True)
                for sea in route:
                    self._give(fleets[sea], CONVOY, target, army)
                return

    def _advance(self, unit: Unit) -> None:
        blocked = self.claimed | {other.province for other in self.idle}
        places = [place for place in self.position.reach(unit) if province_of(place) not in blocked]
        if places:
            self._move(unit, max(places, key=lambda place: self._appeal(unit.kind, place)))
        else:
            self._give(unit, HOLD)

    def _appeal(self, kind: str, place: str) -> float:
        return (self.worth[kind][place] + 1e-9) * self.random.uniform(1, 2)

    def _lend_support(self, order: Order) -> Order:
        """Turn a hold into support for an attack next door."""
        if order.verb == HOLD:
            for move in self.orders:
                target = province_of(move.to)
                if move.verb == MOVE and not move.via and self.board.entries(order.kind, order.place, target):
                    return Order(SUPPORT, order.kind, order.place, target, False, move.kind, move.place)
        return order

    def retreats(self) -> list[Order]:
        for unit, retreats in self.position.dislodged_of(self.power):
            if places := [place for place in retreats if province_of(place) not in self.claimed]:
                to = max(places, key=self.worth[unit.kind].__getitem__)
                self.claimed.add(province_of(to))
                self.orders.append(Order(RETREAT, unit.kind, unit.place, to))
            else:
                self.orders.append(Order(DISBAND, unit.kind, unit.place))
        return self.orders

    def adjustments(self) -> list[Order]:
        position, power = self.position, self.power
        sites = position.build_sites(power)
        self.random.shuffle(sites)
        for site in sites[: position.builds_due(power)]:
            choices = [(kind, place) for kind in (ARMY, FLEET) for place in self.board.places(kind, site)]
            self.orders.append(Order(BUILD, *max(choices, key=lambda choice: self._appeal(*choice))))
        doomed = removal_sequence(position, power)[: position.removals_due(power)]
        return self.orders + [Order(DISBAND, unit.kind, unit.place) for unit in doomed]
