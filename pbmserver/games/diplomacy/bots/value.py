"""What a position is worth to one power, in centres.

The search asks this many thousand times, so each unit's part is packed into one integer, its mark: what
it adds to the tally of each centre, and above those a score of its own. A position is the sum of its marks.
"""

from collections import Counter
from collections.abc import Iterable
from math import log
from operator import getitem, mul
from struct import Struct

from pbmserver.games.diplomacy.board import ARMY, FLEET
from pbmserver.games.diplomacy.bots.geography import geography_of
from pbmserver.games.diplomacy.bots.odds import (
    OCCUPANT,
    OURS,
    RETREATING,
    TALLY_BITS,
    THEIRS,
    Odds,
    owned_after_count,
)
from pbmserver.games.diplomacy.position import Position, Unit

_PULL = 0.12
"""For a unit being nearer to centres that are to be won or defended."""
_CROWDING = 1.0
"""How much less a centre draws a unit for those of its kind that are there already."""
_DEFENCE = 0.5
"""How much a threatened centre draws units, beside one that is to be won."""
_FERRY = 0.08
"""For a fleet lying off an army that has nothing left to walk to."""
_DISLODGED = 0.15
_DISLODGING = 0.05
_HOME = 1.6
"""What a home centre is worth beside any other, since without it a power cannot build."""
_BUILD = 0.4
"""For each build that there is both a centre and room for."""
_VICTORY = 3.0
"""For winning, and against being left with no centre."""
_ALARM = 0.66
"""The share of the centres needed for victory above which a leader is everybody's enemy."""
_SCALE = 10_000


class Valuation:
    def __init__(self, position: Position, power: str, victory_centers: int, odds: Odds) -> None:
        self._position, self._power, self._victory_centers = position, power, victory_centers
        self._geography = geography = geography_of(position.board)
        self._units = position.units_of(power)
        self._fall = position.phase[0] != "S"
        self._leader, self._alarm = _leader(position, power, victory_centers)
        owners = [position.centers.get(center) for center in geography.centers]
        self._owned = [owner == power for owner in owners]
        self._worths = [odds[self._fall, owned] for owned in self._owned]
        self._stakes = list(map(self._stake, geography.centers))
        self._sites = [
            index
            for index, center in enumerate(geography.centers)
            if self._owned[index]
            and (position.board.build_anywhere or position.board.provinces[center].home == power)
        ]
        self._draws = {kind: self._draws_on(kind) for kind in (ARMY, FLEET)}
        self._ferries = self._ferry_seas()
        self._layout = Struct(f"<{len(owners)}I")
        self._shift = TALLY_BITS * len(owners)
        self._marks: dict[Unit, int] = {}
        self._values: dict[int, float] = {}

    def _stake(self, center: str) -> float:
        board, owner = self._position.board, self._position.centers.get(center)
        stake = _HOME if board.provinces[center].home == self._power and not board.build_anywhere else 1
        if owner == self._leader:
            return stake + self._alarm
        # Those who stand against the leader need their centres.
        return stake if owner in (None, self._power) else stake - 0.8 * self._alarm

    def _draws_on(self, kind: str) -> list[float]:
        """Say how strongly each centre draws the units of a kind."""
        geography = self._geography
        rivals = [
            geography.steps[unit.text] for unit in self._position.units.values() if unit.power != self._power
        ]
        friends = [geography.nearness[unit.text] for unit in self._units if unit.kind == kind]
        draws = []
        for index, stake in enumerate(self._stakes):
            if self._owned[index]:
                stake *= _DEFENCE if any(steps[index] in (0, 1) for steps in rivals) else 0
            draws.append(stake / (1 + _CROWDING * sum(nearness[index] for nearness in friends)))
        return draws

    def _ferry_seas(self) -> set[str]:
        board, landmass = self._position.board, self._geography.landmass
        fronts = {
            landmass.get(center)
            for center, draw in zip(self._geography.centers, self._draws[ARMY], strict=True)
            if draw
        }
        stranded = [unit for unit in self._units if unit.kind == ARMY and landmass[unit.place] not in fronts]
        return {sea for army in stranded for sea in board.shores[army.province] & board.waters}

    def _pull(self, unit: Unit) -> float:
        """Score one of our units for its prospects. Each step towards them is worth about the same."""
        prospects = sum(map(mul, self._draws[unit.kind], self._geography.nearness[unit.text]))
        ferrying = unit.kind == FLEET and unit.province in self._ferries
        return _PULL * log(prospects + 1e-6) + (_FERRY if ferrying else 0)

    def mark(self, unit: Unit) -> int:
        mark = self._marks.get(unit)
        if mark is None:
            score = 0.0
            if unit.power == self._power:
                score = self._pull(unit)
            elif unit.power == self._leader and unit.province in self._position.board.centers:
                score = 0 if self._position.centers.get(unit.province) == unit.power else -self._alarm
            mark = self._marks[unit] = self._tallies(unit, 0) + self._bonus(score)
        return mark

    def dislodged_mark(self, unit: Unit, attacker: str) -> int:
        """A dislodged unit still counts as near the centres that it was near, as it may retreat."""
        if unit.power == self._power:
            return self._tallies(unit, 1) + self._bonus(self._pull(unit) - _DISLODGED)
        retreats = sum(
            RETREATING << TALLY_BITS * index
            for index, steps in self._geography.close[unit.text]
            if steps == 1 and self._geography.centers[index] != attacker
        )
        return self._tallies(unit, 1) + retreats + self._bonus(_DISLODGING)

    def _tallies(self, unit: Unit, nearest: int) -> int:
        adds = OURS if unit.power == self._power else THEIRS
        return sum(
            adds[max(steps, nearest)] << TALLY_BITS * index
            for index, steps in self._geography.close[unit.text]
        )

    def _bonus(self, score: float) -> int:
        """Return a mark that changes only the score."""
        return round(score * _SCALE) << self._shift

    def total(self, units: Iterable[Unit]) -> int:
        return sum(map(self.mark, units))

    def tallies(self, total: int) -> tuple[int, ...]:
        return self._layout.unpack((total & (1 << self._shift) - 1).to_bytes(self._layout.size, "little"))

    def value(self, total: int) -> float:
        """Return the worth of the position whose marks add up to `total`."""
        value = self._values.get(total)
        if value is None:
            tallies = self.tallies(total)
            value = sum(map(mul, self._stakes, map(getitem, self._worths, tallies)))
            value += (total >> self._shift) / _SCALE
            if self._position.phase[0] == "F":
                value += self._winter(tallies)
            self._values[total] = value
        return value

    def _winter(self, tallies: tuple[int, ...]) -> float:
        centers = sum(map(owned_after_count, self._owned, tallies))
        if centers >= self._victory_centers:
            return _VICTORY
        if not centers:
            return -_VICTORY
        room = sum(not tallies[index] & OCCUPANT for index in self._sites)
        return _BUILD * max(0, min(room, centers - len(self._units)))


def _leader(position: Position, power: str, victory_centers: int) -> tuple[str, float]:
    """Return the rival that nears victory ahead of us, if any, and how urgent that is, from 0 to 1."""
    sizes = Counter(position.centers.values())
    leader = max(sorted(sizes), key=sizes.__getitem__, default=power)
    progress = sizes[leader] / victory_centers
    if sizes[leader] <= sizes[power] or progress <= _ALARM:
        return "", 0.0
    return leader, min(1.0, 0.4 + 3 * (progress - _ALARM))
