"""A player that tries to outlast the others. It uses no rival's secret, and makes no deals.

A centre brings a trade card, which costs about as much as the centre can yield, while any other province
is pure profit. So it spreads over those, keeps its provinces from filling, and pays its way if it can.
"""

from collections import Counter
from collections.abc import Iterator

from pbmserver.games.civilization import decrees as d
from pbmserver.games.civilization import legality
from pbmserver.games.civilization.decrees import Decree
from pbmserver.games.civilization.ledger import forecast
from pbmserver.games.civilization.terms import MELTDOWN
from pbmserver.games.civilization.world import MOVEMENT, RETREAT, World
from pbmserver.games.diplomacy import orders as military
from pbmserver.games.diplomacy.board import ARMY, province_of
from pbmserver.games.diplomacy.orders import Order
from pbmserver.games.diplomacy.position import Unit
from pbmserver.ruleset import Dice

_ARMIES = 3
"""It builds up to this many, when it has the money."""
_RESERVE = 200
"""It buys off a card only with this much to spare: a bad hand with no savings costs more cards than one."""


def choose(world: World, key: str, dice: Dice) -> list[Order | Decree]:
    if world.stage == MOVEMENT:
        chosen: list[Order | Decree] = [*_unit_orders(world, key, dice), *_Resettlement(world, key).decrees()]
    elif world.stage == RETREAT:
        chosen = [*_retreats(world, key)]
    else:
        chosen = [*_treasury(world, key, dice)]
    return chosen or [Decree(d.DEFAULTS)]


def _prize(world: World, key: str, province: str) -> int:
    """Return what taking a province is worth."""
    land = world.lands.get(province)
    if land is None or land.owner == key:
        return 0
    return -3 if province in world.atlas.centers else 4 + land.workers


def _unit_orders(world: World, key: str, dice: Dice) -> Iterator[Order]:
    board, idle = world.board, world.forces(key)
    distance = board.distances(code for code in world.lands if _prize(world, key, code) > 0)
    claimed = {unit.province for unit in idle}

    def appeal(unit: Unit, place: str) -> float:
        code = province_of(place)
        guarded = code != unit.province and code in world.units
        return _prize(world, key, code) - distance.get(code, 0) - 3 * guarded + dice.roll(20) / 10

    while idle:
        unit = idle.pop(0)
        moves = [
            Order(military.MOVE, unit.kind, unit.place, to)
            for to in board.adjacency(unit.kind)[unit.place]
            if province_of(to) not in claimed
        ]
        choices = [Order(military.HOLD, unit.kind, unit.place)]
        choices += [move for move in moves if not legality.barred(world, key, move)]
        order = max(choices, key=lambda order: appeal(unit, order.to or order.place))
        yield order
        claimed.add(target := province_of(order.to))
        if target in world.units:
            for helper in [other for other in idle if target in board.neighbours[other.text]]:
                idle.remove(helper)
                yield Order(military.SUPPORT, helper.kind, helper.place, target, False, unit.kind, unit.place)


def _retreats(world: World, key: str) -> Iterator[Order]:
    claimed = set()
    for unit, retreats in world.position().dislodged_of(key):
        if places := [place for place in retreats if province_of(place) not in claimed]:
            to = max(places, key=lambda place: _prize(world, key, province_of(place)))
            claimed.add(province_of(to))
            yield Order(military.RETREAT, unit.kind, unit.place, to)
        else:
            yield Order(military.DISBAND, unit.kind, unit.place)


class _Resettlement:
    """Moves workers one by one out of full provinces, where they would turn into bureaucrats."""

    def __init__(self, world: World, key: str) -> None:
        self.world, self.key = world, key
        self.moves: Counter[tuple[str, str]] = Counter()
        self.gain: Counter[str] = Counter()

    def decrees(self) -> Iterator[Decree]:
        world, key = self.world, self.key
        for origin in sorted(world.owned(key), key=world.room):
            for _ in range(world.lands[origin].workers - 1):
                if not (target := self._outlet(origin)):
                    break
                self.moves[origin, target] += 1
                self.gain.update({origin: -1, target: 1})
        for sea, count in sorted(world.nations[key].boats.items()):
            ports = [code for code in sorted(world.board.shores[sea]) if code in world.lands]
            if ports := [code for code in ports if world.room(code) and self._may(sea, code)]:
                self.moves[sea, ports[0]] = min(count, world.room(ports[0]))
        return (Decree(d.MIGRATE, count, *way) for way, count in self.moves.items())

    def _may(self, origin: str, target: str) -> bool:
        return not legality.fault(self.world, self.key, Decree(d.MIGRATE, 1, origin, target))

    def _room(self, province: str) -> int:
        return self.world.room(province) - self.gain[province]

    def _outlet(self, origin: str) -> str | None:
        world, full = self.world, not self._room(origin)
        near = [
            code
            for code in world.board.army_adjacency[origin]
            if self._room(code) and _prize(world, self.key, code) >= 0 and self._may(origin, code)
        ]
        if empty := [code for code in near if not world.lands[code].workers + self.gain[code]]:
            return max(empty, key=self._room)
        if full and (roomy := [code for code in near if self._room(code) > 1]):
            return max(roomy, key=self._room)
        if full and not _pensions_pay(world, self.key):
            seas = sorted(legality.seas_within(world, origin, 1))
            return next((sea for sea in seas if self._may(origin, sea)), None)
        return None


def _pensions_pay(world: World, key: str) -> bool:
    terms = world.terms
    return world.nations[key].level >= terms.pension_level and terms.pension_cost <= terms.bureaucrat_cost


def _treasury(world: World, key: str, dice: Dice) -> Iterator[Decree]:
    terms, bureaucrats = world.terms, world.bureaucrats(key)
    pensions = [Decree(d.PENSION, bureaucrats)] if bureaucrats and _pensions_pay(world, key) else []
    yield from pensions
    cash = forecast(world, key, pensions)["balance"]
    if cash >= terms.buy_off_cost + _RESERVE:
        cash -= terms.buy_off_cost
        yield Decree(d.BUY_OFF)
    armies = sum(unit.kind == ARMY for unit in world.forces(key))
    if armies < _ARMIES and cash >= terms.build_cost + len(terms.trade_cards):
        yield from [Decree(d.BUILD, place=site, item=ARMY) for site in world.position().build_sites(key)[:1]]
    yield from _cards(world, key, dice)


def _cards(world: World, key: str, dice: Dice) -> Iterator[Decree]:
    """Send what can be sent to the strongest rival, and lose as little as possible to the rest."""
    nation, rivals = world.nations[key], [other for other in world.living if other != key]
    for card in world.terms.passable:
        if card in nation.kept or card in nation.books.hand:
            leader = max(rivals, key=lambda other: (world.nations[other].level, dice.roll(100)))
            yield Decree(d.PASS, other=leader, item=card)
    if MELTDOWN in nation.books.hand and (sites := legality.reactors(world, key)):
        yield Decree(
            d.MELT, place=min(sites, key=lambda c: world.lands[c].workers - world.lands[c].bureaucrats)
        )

    def harm(code: str) -> int:
        workers = world.lands[code].workers
        return {key: -workers, None: 0}.get(world.owner(code), workers)

    spots = [legality.downwind(world, centre) for owner, centre in world.leaks if owner == key]
    yield from (Decree(d.FALLOUT, place=code) for code in dict.fromkeys(max(s, key=harm) for s in spots if s))
