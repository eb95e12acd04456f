"""The default bot. It searches for the orders that do best against its rivals' likely orders."""

from dataclasses import replace
from functools import partial
from random import Random

from pbmserver.games.diplomacy.board import ARMY, FLEET, province_of
from pbmserver.games.diplomacy.bots.odds import Odds, fitted_odds
from pbmserver.games.diplomacy.bots.rounds import Rounds
from pbmserver.games.diplomacy.bots.value import Valuation
from pbmserver.games.diplomacy.orders import BUILD, DISBAND, RETREAT, Order
from pbmserver.games.diplomacy.plans import planner
from pbmserver.games.diplomacy.position import Position, Unit, unit_at

EFFORT = 64
"""How many guesses the moves are tried against. The rounds of answers and the limit on work grow with it."""


def choose_orders(
    position: Position,
    power: str,
    seed: int | str,
    victory_centers: int | None = None,
    effort: int = EFFORT,
    odds: Odds | None = None,
) -> list[Order]:
    """Return a power's orders for any phase. The same arguments always give the same orders."""
    if not position.has_orders(power):
        return []
    goal = victory_centers or position.board.victory_centers
    bot = _Bot(power, Random(str(seed)), goal, odds or fitted_odds())
    # Equal positions must get equal orders, in whatever sequence their units were listed.
    position = replace(position, units=dict(sorted(position.units.items())))
    if position.phase[-1] == "M":
        return bot.moves(position, effort)
    if position.phase[-1] == "R":
        return bot.retreats(position)
    return bot.removals(position) if position.removals_due(power) else bot.builds(position)


class _Bot:
    def __init__(self, power: str, random: Random, victory_centers: int, odds: Odds) -> None:
        self._power, self._random, self._victory_centers, self._odds = power, random, victory_centers, odds

    def _valuation(self, position: Position) -> Valuation:
        return Valuation(position, self._power, self._victory_centers, self._odds)

    def moves(self, position: Position, effort: int) -> list[Order]:
        valuation_of = partial(Valuation, position, victory_centers=self._victory_centers, odds=self._odds)
        orders = Rounds(position, self._power, valuation_of, self._random, effort).choose()
        return [planner(position.board)(order).order for order in orders.values()]

    def retreats(self, position: Position) -> list[Order]:
        valuation = self._valuation(position)
        total = valuation.total(position.units.values())
        orders: list[Order] = []
        taken: set[str] = set()
        # The unit with the fewest ways out chooses first.
        for unit, places in sorted(position.dislodged_of(self._power), key=lambda entry: len(entry.retreats)):
            free = [unit_at(unit.power, unit.kind, to) for to in places if province_of(to) not in taken]
            if free:
                best = _best_addition(valuation, total, free)
                total += valuation.mark(best)
                taken.add(best.province)
                orders.append(Order(RETREAT, unit.kind, unit.place, best.place))
            else:
                orders.append(Order(DISBAND, unit.kind, unit.place))
        return orders

    def builds(self, position: Position) -> list[Order]:
        orders = []
        for _ in range(position.builds_due(self._power)):
            candidates = [
                unit_at(self._power, kind, place)
                for site in position.build_sites(self._power)
                for kind in (ARMY, FLEET)
                for place in position.board.places(kind, site)
            ]
            valuation = self._valuation(position)
            best = _best_addition(valuation, valuation.total(position.units.values()), candidates)
            position = replace(position, units={**position.units, best.province: best})
            orders.append(Order(BUILD, best.kind, best.place))
        return orders

    def removals(self, position: Position) -> list[Order]:
        valuation = self._valuation(position)
        total, units = valuation.total(position.units.values()), position.units_of(self._power)
        orders = []
        for _ in range(position.removals_due(self._power)):
            worst = max(units, key=lambda unit: valuation.value(total - valuation.mark(unit)))
            total -= valuation.mark(worst)
            units.remove(worst)
            orders.append(Order(DISBAND, worst.kind, worst.place))
        return orders


def _best_addition(valuation: Valuation, total: int, units: list[Unit]) -> Unit:
    return max(units, key=lambda unit: valuation.value(total + valuation.mark(unit)))
