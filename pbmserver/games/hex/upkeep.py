"""Between the moves: setting up, places, isolation, arrivals, replacements and victory."""

from collections.abc import Sequence

from pbmserver.games.hex import paths
from pbmserver.games.hex.board import board_of
from pbmserver.games.hex.chronicle import Chronicle
from pbmserver.games.hex.paths import Front
from pbmserver.games.hex.position import STEPS, Position, Unit
from pbmserver.games.hex.scenario import Scenario
from pbmserver.ruleset import Dice


def set_up(scenario: Scenario, played: Sequence[str], dice: Dice) -> Position:
    units = []
    for side in scenario.sides:
        # Units with the same choice of hexes set out together.
        chosen: dict[tuple[str, ...], str] = {}
        for counter in side.units:
            choice = tuple(counter.at)
            if choice not in chosen:
                why = f"Where a force of {side.name} sets out"
                chosen[choice] = choice[dice.secret.roll(len(choice), why) - 1 if choice[1:] else 0]
            unit = Unit(side.name, counter.name, list(map(int, counter.factors.split("-"))), chosen[choice])
            unit.status = "present" if counter.turn == 1 else "due"
            unit.turn, unit.group, unit.points = counter.turn, counter.group, counter.points
            unit.supply, unit.hidden = counter.supply, counter.hidden
            unit.steps = STEPS if scenario.rules.step_losses else 1
            units.append(unit)
    public = scenario.without_units()
    owners = {name: place.owner for name, place in scenario.places.items()}
    position = Position(public, board_of(public), units, owners, list(played))
    position.pools, position.kills = dict.fromkeys(scenario.names, 0), dict.fromkeys(scenario.names, 0)
    chronicle = Chronicle(position)
    _take_places(chronicle)
    chronicle.spot(chronicle.contacts(), "contact")
    return position


def end_turn(chronicle: Chronicle) -> None:
    position = chronicle.position
    chronicle.spot(chronicle.contacts(), "contact")
    _take_places(chronicle)
    _isolate(chronicle)
    if ending := _ending(position):
        position.winner, how = ending
        scores = {side: position.score(side) for side in position.scenario.names}
        chronicle.announce("victory", side=position.winner, how=how, scores=scores)
        return
    position.half += 1
    _reinforce(chronicle)
    chronicle.spot((unit for unit in chronicle.contacts() if unit.unseen), "contact")
    if position.turn > 1:
        position.pools[position.mover] += income(position, position.mover)


def income(position: Position, side: str) -> int:
    cities = sum(p.city and position.owners[name] == side for name, p in position.scenario.places.items())
    return cities * position.scenario.side(side).replacements


def _take_places(chronicle: Chronicle) -> None:
    position = chronicle.position
    for unit in position.present():
        name = position.board.places.get(unit.at)
        if name and not unit.supply and position.owners[name] != unit.side:
            position.owners[name] = unit.side
            chronicle.spot([unit], "place")
            chronicle.announce("taken", place=name, at=unit.at, side=unit.side)


def _isolate(chronicle: Chronicle) -> None:
    position = chronicle.position
    limit = position.scenario.rules.isolation
    supplied = paths.supplied(position, position.mover) if limit else set()
    for unit in position.troops(position.mover) if limit else ():
        unit.isolated = 0 if unit.at in supplied else unit.isolated + 1
        if unit.isolated >= limit:
            chronicle.spot([unit], "isolation")
            chronicle.announce("starved", unit=unit.cited())
            chronicle.destroy(unit)
        elif unit.isolated and position.scenario.rules.searches:
            # To know that a unit is in supply might be to know of a hidden supply unit.
            chronicle.confide(unit.side, "isolated", unit=unit.cited(), left=limit - unit.isolated)
        elif unit.isolated:
            chronicle.announce("isolated", unit=unit.cited(), left=limit - unit.isolated)


def _reinforce(chronicle: Chronicle) -> None:
    position = chronicle.position
    held = frozenset(unit.at for unit in position.present(position.opponent))
    barred = held | Front.facing(position, position.mover).zones
    for unit in position.units:
        due = unit.side == position.mover and unit.status == "due" and unit.turn <= position.turn
        if due and (at := paths.nearest_room(position, unit, unit.at, barred)):
            unit.status, unit.at = "present", at
            chronicle.report(unit, "arrived")


def _ending(position: Position) -> tuple[str, str] | None:
    """Return the winner and how they won, if the turn just played was the last."""
    scenario, waiting = position.scenario, position.opponent
    alive = {unit.side for unit in position.units if unit.status != "lost" and not unit.supply}
    if len(alive) == 1:
        return alive.pop(), "annihilation"
    # A goal must be held through the enemy's answer.
    if 0 < scenario.side(waiting).goal <= position.score(waiting):
        return waiting, "goal"
    if alive and position.half + 1 < 2 * scenario.turns:
        return None
    first, second = map(position.score, scenario.names)
    if first == second:
        return scenario.ties or scenario.names[1], "tie"
    return scenario.names[second > first], "points"
