"""Compulsory attacks: what the server adds when the orders leave some out."""

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction

from pbmserver.games.hex import grid
from pbmserver.games.hex.combat import Battle
from pbmserver.games.hex.position import HexPosition, HexUnit


def complete(position: HexPosition, ordered: Sequence[Battle], spent: Collection[HexUnit]) -> list[Battle]:
    """Return battles in which every enemy that is touched is attacked, and all who can attack do."""
    touches = position.board.touches
    able = [unit for unit in position.troops(position.mover) if unit.attack and unit not in spent]
    battles = list(ordered)
    idle = [unit for unit in able if not any(unit in battle.attackers for battle in battles)]
    spared: dict[str, list[HexUnit]] = {}
    for enemy in position.troops(position.opponent):
        if any(touches(u.at, enemy.at) for u in able) and not any(enemy in b.defenders for b in battles):
            spared.setdefault(enemy.at, []).append(enemy)
    # The hexes with the fewest to attack them choose first.
    for at in sorted(spared, key=lambda at: (sum(touches(u.at, at) for u in idle), grid.locate(at))):
        if near := [unit for unit in idle if touches(unit.at, at)]:
            unit = min(near, key=lambda u: (sum(touches(u.at, other) for other in spared), -u.attack))
            idle.remove(unit)
            battles.append(Battle([unit], spared[at], ordered=False))
        else:
            old, new = max(_divisions(position, battles, spared[at]), key=lambda d: _merit(position, d[1]))
            battles = [*(battle for battle in battles if battle is not old), *new]
    for unit in idle:
        if within := [battle for battle in battles if all(touches(unit.at, at) for at in battle.hexes)]:
            weakest = min(within, key=lambda battle: battle.odds(position).ratio)
            battles[battles.index(weakest)] = Battle([*weakest.attackers, unit], weakest.defenders, False)
    return battles


def _divisions(
    position: HexPosition, battles: Sequence[Battle], spared: list[HexUnit]
) -> Iterator[tuple[Battle, list[Battle]]]:
    """Yield each way to make a battle cover one more stack: all attack it too, or one unit soaks off."""
    for battle in battles:
        near = [unit for unit in battle.attackers if position.board.touches(unit.at, spared[0].at)]
        if near == battle.attackers:
            yield battle, [Battle(near, [*battle.defenders, *spared], ordered=False)]
        for unit in near if len(battle.attackers) > 1 else ():
            rest = [other for other in battle.attackers if other is not unit]
            yield battle, [Battle(rest, battle.defenders, False), Battle([unit], spared, False)]


def _merit(position: HexPosition, battles: Sequence[Battle]) -> tuple[bool, Fraction]:
    odds = [battle.odds(position) for battle in battles]
    return not any(one.hopeless for one in odds), odds[0].ratio
