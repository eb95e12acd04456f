"""One battle: the die, the losses, the retreats and the advance."""

from collections.abc import Mapping, Sequence

from pbmserver.games.hex import combat, grid, paths
from pbmserver.games.hex.combat import Battle
from pbmserver.games.hex.event_log import EventLog
from pbmserver.games.hex.orders import HexOrder, series
from pbmserver.games.hex.position import HexPosition, HexUnit
from pbmserver.games.hex.scenario import RESULTS
from pbmserver.games.hex.state import (
    BattleEvent,
    BattleFacts,
    UnitFate,
)
from pbmserver.ruleset import Dice

RETREAT = 2


def described(position: HexPosition, battle: Battle) -> BattleFacts:
    odds = battle.odds(position)
    covers = {unit: battle.cover(position, unit) for unit in battle.defenders}
    return {
        "hexes": battle.hexes,
        "where": series(map(position.board.call, battle.hexes)),
        "attackers": [unit.cited() for unit in battle.attackers],
        "defenders": [{**u.cited(), "multiple": times, "cover": why} for u, (times, why) in covers.items()],
        "attack": odds.attack,
        "defence": odds.defence,
        "odds": odds.column,
        "ordered": battle.ordered,
    }


class Fighting:
    def __init__(self, log: EventLog, advances: Mapping[str, HexOrder], dice: Dice) -> None:
        self._log = log
        self._position = log.position
        self._advances = advances
        self._dice = dice
        self._fought = 0
        self._fates: list[UnitFate] = []

    def fight(self, battle: Battle, *, overrun: bool = False) -> None:
        self._fought += 1
        self._fates = []
        self._log.spot([*battle.attackers, *battle.defenders], "battle")
        facts, odds = described(self._position, battle), battle.odds(self._position)
        why = f"Battle {self._fought}: {series(battle.hexes)} at {odds.column}"
        die = self._dice.roll(len(odds.results), why) if len(odds.results) > 1 else None
        result = odds.results[(die or 1) - 1]
        struck = battle.attackers if result[0] == "A" else battle.defenders
        if overrun:
            for unit in struck:
                self._destroy(unit, "eliminated")
        elif result in ("AB", "DB"):
            self._drive_back(struck)
        else:
            exchanged = result == "EX"
            for unit in combat.exchange(*battle.strengths(self._position)) if exchanged else struck:
                self._eliminate(unit, "eliminated")
        if result[0] != "A" and not overrun:
            self._advance(battle, facts)
        meaning = (RESULTS if overrun else self._position.scenario.meanings)[result]
        event: BattleEvent = {
            "number": self._fought,
            "overrun": overrun,
            **facts,
            "die": die,
            "result": result,
            "meaning": meaning,
            "fates": self._fates,
        }
        self._log.announce("battle", **event)

    def follow_up(self, overruns: Sequence[tuple[Battle, list[str]]]) -> None:
        """Advance after automatic victories. Other moves come first, so they take any free stacking room."""
        for battle, hexes in overruns:
            for unit in battle.attackers:
                start = unit.at
                if self._step_in(unit, hexes):
                    self._log.report(unit, "moved", path=[start, unit.at], note="advanced")

    def _note(self, unit: HexUnit, fate: str, path: Sequence[str], lost_steps: int = 0) -> None:
        self._fates.append({"unit": unit.cited(), "fate": fate, "path": list(path), "steps": lost_steps})

    def _way_back(self, unit: HexUnit, length: int) -> paths.Path | None:
        # Reveal hidden units that could block the retreat, as the path chosen would betray them anyway.
        near = [u for u in self._position.present() if grid.distance(u.at, unit.at) <= length]
        self._log.spot(near, "retreat")
        return paths.retreat(self._position, unit, length)

    def _drive_back(self, units: Sequence[HexUnit]) -> None:
        for unit in units:
            if path := self._way_back(unit, RETREAT):
                unit.at = path[-1]
                self._note(unit, "retreated", path)
            else:
                self._eliminate(unit, "trapped")

    def _eliminate(self, unit: HexUnit, fate: str) -> None:
        path = self._way_back(unit, 1) if unit.steps > 1 else None
        loss = 1 if path else 2
        if unit.steps <= loss:
            self._destroy(unit, fate)
        else:
            unit.steps -= loss
            unit.at = path[-1] if path else unit.at
            self._note(unit, "reduced", path or [unit.at], loss)

    def _destroy(self, unit: HexUnit, fate: str) -> None:
        self._note(unit, fate, [unit.at])
        self._log.destroy(unit)

    def _advance(self, battle: Battle, facts: BattleFacts) -> None:
        for unit, before in zip(battle.attackers, facts["attackers"], strict=True):
            hit = any(fate["unit"] == unit.cited() for fate in self._fates)
            if unit.at == before["at"] and not hit and self._step_in(unit, facts["hexes"]):
                self._note(unit, "advanced", [before["at"], unit.at])

    def _step_in(self, unit: HexUnit, hexes: Sequence[str]) -> bool:
        position, order = self._position, self._advances.get(unit.name)
        for at in (order.hexes or hexes) if order else ():
            if not position.troops(position.opponent, at) and position.has_room(unit, at):
                unit.at = at
                return True
        return False
