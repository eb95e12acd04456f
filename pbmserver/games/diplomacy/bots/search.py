"""Improving a power's moves, a few orders at a time, for as long as that pays against the guesses."""

from collections.abc import Iterator
from itertools import combinations
from random import Random

from pbmserver.games.diplomacy.bots.choices import Choices, OrderSet, hold, move
from pbmserver.games.diplomacy.bots.trials import Trials
from pbmserver.games.diplomacy.orders import CONVOY, HOLD, MOVE
from pbmserver.games.diplomacy.position import Unit

_LEAST_GAIN = 1e-4


class Search:
    """Its orders always fit together: no two units collide, and what is supported or convoyed is ordered."""

    def __init__(self, choices: Choices, trials: Trials, random: Random) -> None:
        self._choices, self._trials, self._random = choices, trials, random
        self._plan, self._units, self._orders = choices.plan, choices.units, trials.orders

    def run(self, work: int) -> OrderSet:
        """Climb to the best orders nearby. While work remains, upset some of them and climb again."""
        trials, units = self._trials, list(self._units.values())
        while self.climb(units, work):
            pass
        best, best_value = dict(self._orders), trials.value()
        for _ in range(2 * len(units)):
            if trials.work >= work:
                break
            changes = list(self._changes(self._random.choice(units)))
            if not changes:
                continue
            change = self._random.choice(changes)
            trials.adopt(change)
            self.climb([unit for unit in self._around(change) if unit.province not in change], work)
            self.climb(self._around(change), work)
            if trials.value() > best_value + _LEAST_GAIN:
                best, best_value = dict(self._orders), trials.value()
            elif undo := {origin: order for origin, order in best.items() if order != self._orders[origin]}:
                trials.adopt(undo)
        self._drop_idle_moves()
        self._employ_idle()
        return self._orders

    def _around(self, change: OrderSet) -> list[Unit]:
        """Return the units of a change, and those that border where they are or are going."""
        provinces = {*change, *(self._plan(order).target for order in change.values())}
        near = {unit for province in provinces for unit in self._choices.beside.get(province, ())}
        return [unit for unit in self._units.values() if unit in near or unit.province in change]

    def climb(self, units: list[Unit], work: int) -> bool:
        """Make the best change for each unit in turn, and say whether there was any."""
        improved = False
        for unit in self._random.sample(units, len(units)):
            if self._trials.work >= work:
                return False
            best, most = None, _LEAST_GAIN
            for change in self._changes(unit):
                if (gain := self._trials.gain(change)) > most:
                    best, most = change, gain
            if best:
                self._trials.adopt(best)
                improved = True
        return improved

    def _changes(self, unit: Unit) -> Iterator[OrderSet]:
        seen = []
        for idea in self._ideas(unit):
            change = self._fitted(idea)
            if change and change not in seen:
                seen.append(change)
                yield change

    def _ideas(self, unit: Unit) -> Iterator[OrderSet]:
        choices, here = self._choices, unit.province
        ideas = [{here: hold(unit)}, *({here: move(unit, to)} for to in choices.position.reach(unit))]
        for idea in [*ideas, *choices.convoys[here].values()]:
            target = self._plan(idea[here]).target or here
            if target != here and target in self._units and self._plan(self._orders[target]).verb != MOVE:
                other = self._units[target]
                for to in choices.position.reach(other):
                    yield idea | {target: move(other, to)}
                continue
            yield idea
            backers = [
                (other.province, order)
                for other in choices.beside.get(target, ())
                if other.province not in idea and (order := choices.backing(other, idea[here]))
            ]
            for count in range(1, min(3, choices.threats[target]) + 1):
                for some in combinations(backers[:5], count):
                    yield idea | dict(some)
            if target != here:
                for other in choices.beside.get(here, ()):
                    if other.province not in idea:
                        to = choices.position.board.entries(other.kind, other.place, here)[0]
                        yield idea | {other.province: move(other, to)}
        for order in self._supports(unit):
            yield {here: order}

    def _supports(self, unit: Unit) -> list[str]:
        return [backing for order in self._orders.values() if (backing := self._choices.backing(unit, order))]

    def _fitted(self, idea: OrderSet) -> OrderSet:
        """Return an idea with the orders that it upsets mended, or nothing if it cannot be made to fit."""
        orders = self._orders | idea
        plans = {origin: self._plan(order) for origin, order in orders.items()}
        aims = {plans[origin].target: origin for origin in idea if plans[origin].verb == MOVE}
        if len(aims) < sum(plans[origin].verb == MOVE for origin in idea):
            return {}
        settled = False
        while not settled:
            settled = True
            for origin, plan in plans.items():
                other = plans.get(plan.helped or plan.target)
                if plan.verb == MOVE:
                    leader = aims.get(plan.target, origin)
                    blocked = other and (other.verb != MOVE or other.target == origin)
                    stranded = plan.by_sea and not (
                        self._choices.convoys[origin][plan.target].items() <= orders.items()
                    )
                    if leader == origin and not blocked and not stranded:
                        continue
                elif other is None or self._helps(orders[origin], orders[plan.helped]):
                    continue
                else:
                    leader = plan.helped
                if origin in idea:
                    return {}
                unit = self._units[origin]
                orders[origin] = self._choices.backing(unit, orders[leader]) or hold(unit)
                plans[origin], settled = self._plan(orders[origin]), False
        return {origin: order for origin, order in orders.items() if order != self._orders[origin]}

    def _helps(self, order: str, helped: str) -> bool:
        plan, other = self._plan(order), self._plan(helped)
        if plan.verb == CONVOY:
            return other.by_sea and other.target == plan.target
        return plan.target == (other.target if other.verb == MOVE else "")

    def _drop_idle_moves(self) -> None:
        """Take back each move that later changes have left with no use."""
        for origin, unit in self._units.items():
            if self._plan(self._orders[origin]).verb == MOVE:
                change = self._fitted({origin: hold(unit)})
                if self._trials.gain(change) > -_LEAST_GAIN:
                    self._trials.adopt(change)

    def _employ_idle(self) -> None:
        """Give each holding unit something to support, in case a rival does what no guess did."""
        for origin, unit in self._units.items():
            if self._plan(self._orders[origin]).verb == HOLD:
                gains = {order: self._trials.gain({origin: order}) for order in self._supports(unit)}
                if gains and max(gains.values()) > -_LEAST_GAIN:
                    self._trials.adopt({origin: max(gains, key=gains.__getitem__)})
