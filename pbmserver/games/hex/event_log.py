"""The events of a turn, and who may see each. All that hides or shows a unit is here."""

from collections.abc import Iterable
from typing import Any

from pbmserver.games.hex.position import SEEN, SHADOWED, UNSEEN, HexPosition, HexUnit
from pbmserver.ruleset import GM, Event


class EventLog:
    def __init__(self, position: HexPosition) -> None:
        self.position = position
        self.events: list[Event] = []

    def announce(self, kind: str, /, **data: Any) -> None:
        self.events.append(Event(kind, data, None))

    def tell_side(self, side: str, kind: str, /, **data: Any) -> None:
        """Tell one side. The GM hears too if there are hidden units, as such a GM cannot be playing."""
        blind = self.position.scenario.rules.searches > 0
        self.events.append(Event(kind, {"side": side, **data}, (side, GM) if blind else (side,)))

    def report(self, unit: HexUnit, kind: str, /, **data: Any) -> None:
        """Tell all who can see a unit."""
        if unit.unseen:
            self.tell_side(unit.side, kind, unit=unit.cited(), **data)
        else:
            self.announce(kind, unit=unit.cited(), **data)

    def spot(self, units: Iterable[HexUnit], cause: str) -> None:
        """Bring hidden units into view for the whole of their enemy's next turn."""
        for unit in units:
            level = SEEN if unit.side == self.position.mover else SHADOWED
            if unit.hidden and unit.sighting < level:
                self.announce("spotted", unit=unit.cited(), again=not unit.unseen, cause=cause)
                unit.sighting = level

    def contacts(self) -> list[HexUnit]:
        """Return the hidden units that stand next to an enemy."""
        present, board = self.position.present(), self.position.board
        near = {(unit.side, at) for unit in present for at in (unit.at, *board.exits[unit.at])}
        return [u for u in present if u.hidden and (self.position.scenario.enemy_of(u.side), u.at) in near]

    def fade(self) -> None:
        """Lower the sighting level of each of the moving side's units by one."""
        for unit in self.position.present(self.position.mover):
            if unit.sighting == SEEN:
                self.announce("faded", unit=unit.cited())
            unit.sighting = max(UNSEEN, unit.sighting - 1)

    def destroy(self, unit: HexUnit) -> None:
        position, enemy = self.position, self.position.scenario.enemy_of(unit.side)
        position.kills[enemy] = position.kills.get(enemy, 0) + unit.points
        unit.status, unit.at, unit.isolated, unit.sighting = "lost", "", 0, UNSEEN
