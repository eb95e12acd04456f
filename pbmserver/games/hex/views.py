"""What each reader may see: a position with the secrets taken out, and what the templates print of it."""

from typing import Literal

from pbmserver.games.hex import combat, grid, paths, upkeep
from pbmserver.games.hex.plan import TurnPlan
from pbmserver.games.hex.position import SHADOWED, HexPosition, HexUnit
from pbmserver.games.hex.reading import receipt
from pbmserver.games.hex.state import (
    HexCharts,
    HexView,
    ListedForce,
    ListedPlace,
    ListedUnit,
    OwnSide,
    Status,
)
from pbmserver.ruleset import GM


def view(whole: HexPosition, seat: str | None) -> HexView:
    blind = whole.scenario.rules.searches > 0
    umpire = seat == GM and blind
    known = whole.copy() if umpire else whole.known_to(seat)
    for unit in known.units:
        if unit.side != seat:
            unit.toward = unit.lose = ""
            if blind and not umpire:
                unit.isolated = 0
    # A drop in the enemy's replacement factors would reveal that a hidden unit has been rebuilt.
    known.pools = {side: pool for side, pool in whole.pools.items() if umpire or not blind or side == seat}
    return {
        **known.save(),
        "seat": seat,
        "turn": known.turn,
        "mover": known.mover,
        "forces": [_force(known, side) for side in known.scenario.names],
        "places": _places(known),
        "own": _own(known, seat) if seat and seat in known.scenario.names else None,
        "charts": _charts(known),
    }


def _sight(unit: HexUnit) -> Literal["", "hidden", "shadowed", "seen"]:
    if not unit.hidden:
        return ""
    if unit.unseen:
        return "hidden"
    return "shadowed" if unit.sighting == SHADOWED else "seen"


def _listed(position: HexPosition, unit: HexUnit) -> ListedUnit:
    return {
        **unit.cited(),
        "place": position.board.places.get(unit.at, ""),
        "supply": unit.supply,
        "group": unit.group,
        "points": unit.points,
        "turn": unit.turn,
        "cost": unit.cost,
        "sight": _sight(unit),
        "isolated": unit.isolated,
        "toward": unit.toward,
        "lose": unit.lose,
        "setup": unit.setup,
    }


def _force(position: HexPosition, side: str) -> ListedForce:
    def listed(status: Status) -> list[ListedUnit]:
        return [_listed(position, u) for u in position.units if u.side == side and u.status == status]

    facts = position.scenario.side(side)
    return {
        "side": side,
        "score": position.score(side),
        "goal": facts.goal,
        "home": list(facts.home),
        "per_city": facts.replacements,
        "income": upkeep.income(position, side),
        "pool": position.pools.get(side),
        "present": listed("present"),
        "due": listed("due"),
        "lost": listed("lost"),
    }


def _places(position: HexPosition) -> list[ListedPlace]:
    places = sorted(position.scenario.places.items(), key=lambda pair: grid.locate(pair[1].at))
    return [{"name": n, "at": p.at, "points": p.points, "owner": position.owners[n]} for n, p in places]


def _own(position: HexPosition, side: str) -> OwnSide:
    moving = side == position.mover and not position.winner
    return {
        "moving": moving,
        "owed": list(receipt.missing(TurnPlan(position, []))) if moving and not position.placing else [],
        "depots": [position.board.places[at] for at in position.depots(side)],
        "cut_off": paths.cut_off(position, side),
    }


def _charts(position: HexPosition) -> HexCharts:
    scenario = position.scenario
    kinds = {terrain.name: terrain for terrain in position.board.terrain.values()}.values()
    return {
        "terrain": [kind.model_dump() for kind in sorted(kinds, key=lambda t: (t.closed, t.cost, t.name))],
        "table": [[column, scenario.table[column].split()] for column in combat.columns(scenario)],
        "results": [list(pair) for pair in scenario.meanings.items()],
    }
