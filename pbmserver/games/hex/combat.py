"""Odds, the combat table and the arithmetic of exchanges."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from pbmserver.games.hex import grid
from pbmserver.games.hex.position import HexPosition, HexUnit
from pbmserver.games.hex.scenario import Scenario


@dataclass(frozen=True)
class Odds:
    attack: int
    defence: int
    column: str
    results: tuple[str, ...]
    """One for each face of the die, or only one if there is no roll."""

    @property
    def certain(self) -> bool:
        return self.results == ("DE",)

    @property
    def hopeless(self) -> bool:
        """Whether they are below the table's worst column."""
        return self.results == ("AE",)

    @property
    def ratio(self) -> Fraction:
        return Fraction(self.attack, self.defence)


@lru_cache(maxsize=256)
def ratio_of(column: str) -> Fraction:
    return Fraction(*map(int, column.split("-")))


def columns(scenario: Scenario) -> list[str]:
    return list(_worst_first(tuple(scenario.table)))


@lru_cache(maxsize=16)
def _worst_first(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(names, key=ratio_of))


def odds(scenario: Scenario, attack: int, defence: int) -> Odds:
    """Round in the defender's favour."""
    if attack >= scenario.rules.certain_odds * defence:
        return Odds(attack, defence, f"{attack // defence}-1", ("DE",))
    ratios = ((column, ratio_of(column)) for column in columns(scenario))
    reached = [column for column, ratio in ratios if ratio.numerator * defence <= ratio.denominator * attack]
    if not reached:
        plain = f"{attack // defence}-1" if attack >= defence else f"1-{-(-defence // attack)}"
        return Odds(attack, defence, plain, ("AE",))
    return Odds(attack, defence, reached[-1], tuple(scenario.table[reached[-1]].split()))


@dataclass(eq=False)
class Battle:
    attackers: list[HexUnit]
    defenders: list[HexUnit]
    ordered: bool = True
    """False if the server made or changed it, to meet the duty to attack."""

    @property
    def hexes(self) -> list[str]:
        return sorted({unit.at for unit in self.defenders}, key=grid.locate)

    def cover(self, position: HexPosition, defender: HexUnit) -> tuple[int, str]:
        """Return the multiple of a unit's defence, and what gives it. Only the best counts."""
        terrain, river = position.board.terrain[defender.at], position.scenario.rules.river_defence
        across = all((unit.at, defender.at) in position.board.rivers for unit in self.attackers)
        return (river, "river") if across and river > terrain.defence else (terrain.defence, terrain.name)

    def strengths(self, position: HexPosition) -> tuple[dict[HexUnit, int], dict[HexUnit, int]]:
        defence = {unit: unit.defence * self.cover(position, unit)[0] for unit in self.defenders}
        return {unit: unit.attack for unit in self.attackers}, defence

    def odds(self, position: HexPosition) -> Odds:
        attack, defence = self.strengths(position)
        return odds(position.scenario, sum(attack.values()), sum(defence.values()))


def in_order(position: HexPosition, battles: Sequence[Battle]) -> list[Battle]:
    """Best odds first, so that units in a soak-off are still there to block the main attack's retreat."""
    return sorted(
        battles, key=lambda b: (-b.odds(position).ratio, grid.locate(b.hexes[0]), b.defenders[0].name)
    )


def exchange(attack: Mapping[HexUnit, int], defence: Mapping[HexUnit, int]) -> list[HexUnit]:
    """Return the units lost: all of the weaker side, and at least as many factors of the stronger."""
    weaker, stronger = sorted((attack, defence), key=lambda side: sum(side.values()))
    lost, owed = list(weaker), sum(weaker.values())
    for rank in ("first", "", "last"):
        paid = _cheapest({unit: worth for unit, worth in stronger.items() if unit.lose == rank}, owed)
        lost += paid
        owed -= sum(stronger[unit] for unit in paid)
    return lost


def _cheapest(units: Mapping[HexUnit, int], owed: int) -> list[HexUnit]:
    """Return the units with the smallest total of at least `owed`, as few as possible; or all, if none."""
    sums: dict[int, list[HexUnit]] = {0: []}
    for unit, worth in units.items():
        for total, chosen in list(sums.items()):
            rival = sums.get(total + worth)
            if total < owed and (rival is None or len(chosen) + 1 < len(rival)):
                sums[total + worth] = [*chosen, unit]
    enough = [total for total in sums if total >= owed]
    return sums[min(enough)] if enough else list(units)
