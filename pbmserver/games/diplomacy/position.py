"""A position, and what is possible in it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from pbmserver.games.diplomacy.board import ARMY, FLEET, Board, MapReference, board_of, province_of
from pbmserver.games.diplomacy.routes import find_route, is_needed


class PositionJson(MapReference):
    """A position as it is stored. Its tables are by power."""

    phase: str
    units: dict[str, list[str]]
    centers: dict[str, list[str]]
    dislodged: dict[str, dict[str, list[str]]]
    """Each dislodged unit, with the places to which it may retreat."""


class Unit(NamedTuple):
    """Make one with `unit_at`."""

    power: str
    kind: str
    place: str
    province: str
    text: str
    """Such as "F STP/SC"."""


@lru_cache(maxsize=1 << 14)
def unit_at(power: str, kind: str, place: str) -> Unit:
    return Unit(power, kind, place, province_of(place), f"{kind} {place}")


@lru_cache(maxsize=1 << 14)
def _stored_unit(power: str, text: str) -> Unit:
    return unit_at(power, *text.split())


class Dislodged(NamedTuple):
    unit: Unit
    retreats: tuple[str, ...]


def by_power(units: Iterable[Unit]) -> dict[str, list[str]]:
    """Return sorted lists of units, leaving out powers that have none."""
    lists: defaultdict[str, list[str]] = defaultdict(list)
    for unit in units:
        lists[unit.power].append(unit.text)
    return _sorted_lists(lists)


def _sorted_lists(lists: Mapping[str, list[str]]) -> dict[str, list[str]]:
    table = {}
    for power in sorted(lists):
        table[power] = names = lists[power]
        names.sort()
    return table


@dataclass(frozen=True)
class Position:
    board: Board
    phase: str
    """A code: "S1901M", "F1901R", "W1901A"."""
    units: Mapping[str, Unit]
    """By province."""
    centers: Mapping[str, str]
    """The owner of each centre that has one."""
    dislodged: Mapping[str, Dislodged] = field(default_factory=dict)
    """By province. These are not among `units`."""

    @classmethod
    @lru_cache(maxsize=16)
    def opening(cls, board: Board) -> "Position":
        units = [unit_at(key, *text.split()) for key, power in board.powers.items() for text in power.units]
        centers = {code: province.home for code, province in board.provinces.items() if province.home}
        phase = f"W{board.first_year - 1:04}A" if board.opening_builds else f"S{board.first_year:04}M"
        return cls(board, phase, {unit.province: unit for unit in units}, centers)

    @classmethod
    def from_json(cls, data: PositionJson) -> "Position":
        """Read what `to_json` wrote. Positions from outside go through `checks.checked_position`."""
        units = [_stored_unit(power, text) for power, texts in data["units"].items() for text in texts]
        dislodged = [
            Dislodged(_stored_unit(power, text), tuple(retreats))
            for power, entries in data.get("dislodged", {}).items()
            for text, retreats in entries.items()
        ]
        return cls(
            board_of(data),
            data["phase"],
            {unit.province: unit for unit in units},
            {center: power for power, centers in data.get("centers", {}).items() for center in centers},
            {entry.unit.province: entry for entry in dislodged},
        )

    def to_json(self) -> PositionJson:
        dislodged: dict[str, dict[str, list[str]]] = {}
        for unit, retreats in sorted(self.dislodged.values()):
            dislodged.setdefault(unit.power, {})[unit.text] = list(retreats)
        return {
            **self.board.reference,
            "phase": self.phase,
            "units": by_power(self.units.values()),
            "centers": self.centers_by_power(),
            "dislodged": dislodged,
        }

    def centers_by_power(self) -> dict[str, list[str]]:
        lists: defaultdict[str, list[str]] = defaultdict(list)
        for center, owner in self.centers.items():
            lists[owner].append(center)
        return _sorted_lists(lists)

    def units_of(self, power: str) -> list[Unit]:
        return sorted([unit for unit in self.units.values() if unit.power == power])

    def dislodged_of(self, power: str) -> list[Dislodged]:
        return sorted(entry for entry in self.dislodged.values() if entry.unit.power == power)

    def reach(self, unit: Unit) -> tuple[str, ...]:
        """Return the places that a unit can move to with no convoy."""
        return self.board.adjacency(unit.kind)[unit.place]

    def can_reach(self, unit: Unit, province: str) -> bool:
        """Say whether a unit borders a province in a way that lets it move or give support there."""
        return province in self.board.neighbours[unit.text]

    def convoy_route(self, origin: str, target: str, without: str = "") -> tuple[str, ...]:
        """Return a shortest chain of fleets, anybody's, that could carry an army between two provinces."""
        if not self._are_shores(origin, target):
            return ()
        return find_route(self.board, origin, target, self.fleets_afloat() - {without})

    def can_convoy(self, fleet: str, origin: str, target: str) -> bool:
        """Say whether an army stands in `origin` and some route to `target` needs the fleet in `fleet`."""
        army = self.units.get(origin)
        if army is None or army.kind != ARMY or not self._are_shores(origin, target):
            return False
        fleets = self.fleets_afloat()
        return fleet in fleets and is_needed(self.board, fleet, origin, target, fleets)

    def _are_shores(self, origin: str, target: str) -> bool:
        land = self.board.army_adjacency
        return origin != target and origin in land and target in land

    def fleets_afloat(self) -> set[str]:
        """Return the provinces of the fleets that could convoy."""
        return {sea for sea in self.units.keys() & self.board.waters if self.units[sea].kind == FLEET}

    def build_sites(self, power: str) -> list[str]:
        """Return the vacant centres in which a power may build. `Board.places` says what fits there."""
        board = self.board
        return sorted(
            center
            for center, owner in self.centers.items()
            if owner == power
            and center not in self.units
            and (board.build_anywhere or board.provinces[center].home == power)
        )

    def surpluses(self) -> dict[str, int]:
        """Return each power's centres less its units."""
        surpluses = dict.fromkeys(self.board.powers, 0)
        for owner in self.centers.values():
            surpluses[owner] += 1
        for unit in self.units.values():
            surpluses[unit.power] -= 1
        return surpluses

    def surplus(self, power: str) -> int:
        return self.surpluses()[power]

    def builds_due(self, power: str) -> int:
        """Return how many builds a power has both the centres and the room for."""
        surplus = self.surplus(power)
        return min(surplus, len(self.build_sites(power))) if surplus > 0 else 0

    def removals_due(self, power: str) -> int:
        return max(0, -self.surplus(power))

    def has_orders(self, power: str) -> bool:
        """Say whether a power has anything to order in this phase."""
        if self.phase[-1] == "M":
            return any(unit.power == power for unit in self.units.values())
        if self.phase[-1] == "R":
            return bool(self.dislodged_of(power))
        return bool(self.removals_due(power) or self.builds_due(power))
