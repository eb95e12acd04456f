"""The winter: builds and removals."""

from collections.abc import Sequence

from pbmserver.games.diplomacy.board import ARMY, FLEET
from pbmserver.games.diplomacy.orders import BUILD, DISBAND, WAIVE, Order, parse_order
from pbmserver.games.diplomacy.plans import (
    NO_COAST,
    NO_UNIT,
    UNREADABLE,
    WRONG_PHASE,
    Ignored,
    Orders,
    known_place,
)
from pbmserver.games.diplomacy.position import Position, Unit, unit_at


class Adjustments:
    """One winter, resolved. Of too many orders, the first legal ones count (DATC 4.D.4, 4.D.6)."""

    def __init__(self, position: Position, orders: Orders) -> None:
        self.position = position
        self.built: list[Unit] = []
        self.removed: list[Unit] = []
        self.defaulted: list[Unit] = []
        """Removed by the default rule, because the power ordered too few removals."""
        self.waived: list[str] = []
        """A power for each WAIVE."""
        self.ignored: list[Ignored] = []
        self._units = dict(position.units)
        self._surplus = position.surpluses()
        for power, texts in orders.items():
            self._take(power, texts)
        for power, surplus in self._surplus.items():
            if surplus < 0:
                left = [unit for unit in removal_sequence(position, power) if unit.province in self._units]
                self.defaulted += [self._units.pop(unit.province) for unit in left[:-surplus]]

    def _take(self, power: str, texts: Sequence[str]) -> None:
        for text in texts:
            order = parse_order(text)
            if order is None:
                fault = UNREADABLE
            elif order.verb in (BUILD, WAIVE):
                fault = self._build(power, order)
            else:
                fault = self._remove(power, order) if order.verb == DISBAND else WRONG_PHASE
            if fault:
                self.ignored.append(Ignored(power, text, fault))

    def _build(self, power: str, order: Order) -> str:
        if self._surplus[power] <= 0:
            return "the power has no build left"
        if order.verb == WAIVE:
            self.waived.append(power)
        else:
            unit = self._new_unit(power, order)
            if isinstance(unit, str):
                return unit
            self._units[unit.province] = unit
            self.built.append(unit)
        self._surplus[power] -= 1
        return ""

    def _new_unit(self, power: str, order: Order) -> Unit | str:
        board, site = self.position.board, order.province
        if self.position.centers.get(site) != power:
            return "the power owns no centre there"
        if not board.build_anywhere and board.provinces[site].home != power:
            return "not one of the power's home centres"
        if site in self._units:
            return "the centre is occupied"
        if not order.kind and board.shores[site]:
            return "a build on a coast must say army or fleet"  # 4.C.3
        kind = order.kind or ARMY
        place = known_place(board, kind, order.place)
        if place in board.adjacency(kind):
            return unit_at(power, kind, place)
        if kind == ARMY:
            return "an army cannot be built at sea"
        return NO_COAST if board.places(FLEET, site) else "a fleet cannot be built inland"

    def _remove(self, power: str, order: Order) -> str:
        unit = self._units.get(order.province)
        if unit is None or unit.power != power:
            return NO_UNIT
        if self._surplus[power] >= 0:
            return "the power has no removal left to make"
        self.removed.append(self._units.pop(unit.province))
        self._surplus[power] += 1
        return ""

    def outcome(self) -> dict[str, Unit]:
        return self._units


def removal_sequence(position: Position, power: str) -> list[Unit]:
    """Return a power's units in the sequence in which they go if it orders no removals (4.D.8)."""
    board = position.board
    distance = board.distances([center for center, owner in position.centers.items() if owner == power])
    return sorted(
        position.units_of(power),
        key=lambda unit: (
            -distance.get(unit.province, len(board.provinces)),
            unit.kind != FLEET,
            board.provinces[unit.province].name.casefold(),
        ),
    )
