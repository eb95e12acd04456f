"""Playing a power's orders against guesses at everybody else's.

A change of orders can only affect the units that are tied to it by a chain of moves, supports and convoys.
So the orders are kept in such groups, and the resolver is given only the groups that a change touches.
"""

from collections.abc import Iterable, Sequence

from pbmserver.games.diplomacy.bots.choices import Choices, OrderSet
from pbmserver.games.diplomacy.bots.value import Valuation
from pbmserver.games.diplomacy.movement import Movement
from pbmserver.games.diplomacy.position import unit_at

_Group = frozenset[str]
_NOBODY: _Group = frozenset()
_RESOLVING = 4
"""The work of resolving a group, where valuing a position is 1."""
_DOUBT = 1.6
"""A change is given up once its loss so far, squared, is this many times the sum of its squared results."""


class _Trial:
    """The phase as it goes against one guess."""

    def __init__(self) -> None:
        self.groups: dict[str, _Group] = {}
        """By each province that an order of the group starts from or moves to."""
        self.total = 0
        self.value = 0.0


class Trials:
    def __init__(self, choices: Choices, valuation: Valuation) -> None:
        self._position, self._plan, self._valuation = choices.position, choices.plan, valuation
        self.orders: OrderSet = {}
        self.work = 0
        self._effects: dict[_Group, int] = {_NOBODY: 0}
        self._trials: list[_Trial] = []

    def start(self, orders: OrderSet, guesses: Sequence[OrderSet]) -> None:
        """Begin afresh. Groups that were resolved before are not resolved again."""
        self.orders, self._trials = dict(orders), [_Trial() for _ in guesses]
        total = self._valuation.total(self._position.units.values())
        for trial, guess in zip(self._trials, guesses, strict=True):
            trial.total = total
            self._add(trial, [*guess.values(), *orders.values()])
        self.work = 0

    def value(self) -> float:
        return sum(trial.value for trial in self._trials) / len(self._trials)

    def gain(self, change: OrderSet) -> float:
        """Return the mean gain from a change. One that starts badly is given up, with its loss so far."""
        old, new, touched = self._parts(change)
        effect, value = self._effect, self._valuation.value
        shifts: dict[frozenset[_Group], int] = {}
        gain = squares = 0.0
        for count, trial in enumerate(self._trials, 1):
            groups = frozenset([trial.groups.get(province, _NOBODY) for province in touched])
            shift = shifts.get(groups)
            if shift is None:
                shift = shifts[groups] = effect(new.union(*groups) - old) - sum(map(effect, groups))
            if shift:
                difference = value(trial.total + shift) - trial.value
                gain += difference
                squares += difference * difference
            if count % 4 == 0 and gain < 0 and gain * gain > _DOUBT * squares:
                break
        self.work += count
        return gain / count

    def adopt(self, change: OrderSet) -> None:
        old, new, touched = self._parts(change)
        for trial in self._trials:
            groups = {trial.groups.get(province, _NOBODY) for province in touched}
            trial.total -= sum(map(self._effect, groups))
            trial.groups = {
                province: group for province, group in trial.groups.items() if group not in groups
            }
            self._add(trial, new.union(*groups) - old)
        self.orders.update(change)

    def _parts(self, change: OrderSet) -> tuple[_Group, _Group, set[str]]:
        """Return the orders that a change takes out and puts in, and the provinces that it touches."""
        new = frozenset(change.values())
        old = frozenset(map(self.orders.__getitem__, change)) - new
        return old, new, {province for order in new for province in self._ends(order)}

    def _ends(self, order: str) -> tuple[str, str]:
        plan = self._plan(order)
        return plan.origin, plan.helped or plan.target or plan.origin

    def _add(self, trial: _Trial, orders: Iterable[str]) -> None:
        """Sort orders into groups, and play them."""
        joined: dict[str, set[str]] = {}
        by_origin = {}
        for order in orders:
            origin, other = self._ends(order)
            by_origin[origin] = order
            provinces = joined.get(origin, {origin}) | joined.get(other, {other})
            for province in provinces:
                joined[province] = provinces
        for province, provinces in joined.items():
            if province not in trial.groups:
                group = frozenset([by_origin[origin] for origin in provinces if origin in by_origin])
                trial.groups.update(dict.fromkeys(provinces, group))
                trial.total += self._effect(group)
        trial.value = self._valuation.value(trial.total)
        self.work += _RESOLVING

    def _effect(self, group: _Group) -> int:
        """Return how a group's orders change the sum of the marks."""
        effect = self._effects.get(group)
        if effect is None:
            self.work += _RESOLVING
            units, mark = self._position.units, self._valuation.mark
            plans = {plan.origin: plan for plan in map(self._plan, group)}
            moved = Movement(self._position, {}, plans).moved
            effect = 0
            for origin, succeeded in moved.items():
                if succeeded:
                    unit, plan = units[origin], plans[origin]
                    effect += mark(unit_at(unit.power, unit.kind, plan.to)) - mark(unit)
                    if (beaten := units.get(plan.target)) and not moved.get(plan.target):
                        effect += self._valuation.dislodged_mark(beaten, origin) - mark(beaten)
            self._effects[group] = effect
        return effect
