"""The retreat phase."""

from pbmserver.games.diplomacy.board import province_of
from pbmserver.games.diplomacy.orders import DISBAND, MOVE, RETREAT, parse_order
from pbmserver.games.diplomacy.plans import (
    NO_COAST,
    REPEATED,
    UNREADABLE,
    WRONG_PHASE,
    Ignored,
    Orders,
    landings,
)
from pbmserver.games.diplomacy.position import Position, Unit, unit_at


class Retreats:
    """One retreat phase, resolved."""

    def __init__(self, position: Position, orders: Orders) -> None:
        self.position = position
        self.chosen: dict[str, str] = {}
        """For each province with a legal order, the place to retreat to, or nothing for a disband."""
        self.ignored: list[Ignored] = []
        for power, texts in orders.items():
            for text in texts:
                if fault := self._take(power, text):
                    self.ignored.append(Ignored(power, text, fault))

    def _take(self, power: str, text: str) -> str:
        order = parse_order(text)
        if order is None:
            return UNREADABLE
        if order.verb not in (RETREAT, MOVE, DISBAND):
            return WRONG_PHASE
        origin, board = order.province, self.position.board
        entry = self.position.dislodged.get(origin)
        if entry is None or entry.unit.power != power:
            return "the power has no dislodged unit there"
        if origin in self.chosen:
            return REPEATED
        places = [""] if order.verb == DISBAND else landings(board, entry.unit.kind, order.to, entry.retreats)
        if len(places) != 1:
            return NO_COAST if places else f"the unit cannot retreat to {board.spell(order.to)}"
        self.chosen[origin] = places[0]
        return ""

    def rivals(self, origin: str) -> list[str]:
        """Return the other units that retreat to the same province. If there are any, all are lost."""
        target = province_of(self.chosen[origin])
        return [other for other, to in self.chosen.items() if other != origin and province_of(to) == target]

    def outcome(self) -> dict[str, Unit]:
        units = dict(self.position.units)
        for origin, to in self.chosen.items():
            if to and not self.rivals(origin):
                unit = self.position.dislodged[origin].unit
                units[province_of(to)] = unit_at(unit.power, unit.kind, to)
        return units
