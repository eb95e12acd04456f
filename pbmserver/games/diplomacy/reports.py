"""Positions and results as plain JSON, with the names that templates print. All of it is public."""

from collections.abc import Iterable
from functools import lru_cache
from typing import cast

from pbmserver.games.diplomacy.adjustments import Adjustments, removal_sequence
from pbmserver.games.diplomacy.board import ARMY, FLEET, Board, province_of
from pbmserver.games.diplomacy.calendar import ADJUSTMENT, MOVEMENT, RETREAT, phase_of
from pbmserver.games.diplomacy.movement import Movement
from pbmserver.games.diplomacy.orders import parse_order, spell
from pbmserver.games.diplomacy.plans import Ignored
from pbmserver.games.diplomacy.position import Dislodged, Position
from pbmserver.games.diplomacy.state import (
    DislodgedFacts,
    ForcesFacts,
    HelpedFacts,
    IgnoredFacts,
    OrderFacts,
    OwnershipFacts,
    ResultsFacts,
    UnitFacts,
    WinterFacts,
)
from pbmserver.games.diplomacy.turn import Resolution
from pbmserver.games.diplomacy.verdicts import OrderVerdict, verdicts
from pbmserver.ruleset import Event


def unit_facts(board: Board, kind: str, place: str) -> UnitFacts:
    return _unit_facts(board, kind, place).copy()


@lru_cache(maxsize=4096)
def _unit_facts(board: Board, kind: str, place: str) -> UnitFacts:
    province = board.provinces[province_of(place)]
    return {"kind": kind, "place": place, "name": board.spell(place), "sea": province.kind == "sea"}


def dislodged_facts(board: Board, entry: Dislodged) -> DislodgedFacts:
    unit = entry.unit
    return {
        **unit_facts(board, unit.kind, unit.place),
        "power": board.powers[unit.power].name,
        "adjective": board.powers[unit.power].adjective,
        "retreats": sorted(map(board.spell, entry.retreats)),
    }


def ownership_facts(position: Position, winner: str | None) -> OwnershipFacts:
    board, centers = position.board, position.centers_by_power()
    units = [
        unit.power for unit in (*position.units.values(), *(e.unit for e in position.dislodged.values()))
    ]
    return {
        "owners": [
            {
                "power": power.name,
                "centers": sorted(map(board.spell, centers.get(key, ()))),
                "units": units.count(key),
                "winner": key == winner,
            }
            for key, power in board.powers.items()
        ],
        "unowned": sorted(map(board.spell, board.centers - position.centers.keys())),
    }


def forces_facts(position: Position) -> list[ForcesFacts]:
    board = position.board
    forces: dict[str, ForcesFacts] = {
        key: {"power": power.name, "units": [], "dislodged": []} for key, power in board.powers.items()
    }
    for unit in sorted(position.units.values()):
        forces[unit.power]["units"].append(unit_facts(board, unit.kind, unit.place))
    for entry in sorted(position.dislodged.values()):
        forces[entry.unit.power]["dislodged"].append(dislodged_facts(board, entry))
    return list(forces.values())


def winter_facts(position: Position, power: str) -> WinterFacts:
    """Return where a power may build and what, or the units that go if it orders no removals."""
    board, builds = position.board, position.builds_due(power)
    doomed = removal_sequence(position, power)[: position.removals_due(power)]
    return {
        "builds": builds,
        "sites": [
            [unit_facts(board, kind, place) for kind in (ARMY, FLEET) for place in board.places(kind, site)]
            for site in (position.build_sites(power) if builds else ())
        ],
        "removals": [unit_facts(board, unit.kind, unit.place) for unit in doomed],
    }


def results_event(resolution: Resolution, unattended: bool = False) -> Event:
    return Event(phase_of(resolution.position.phase).kind, dict(results_facts(resolution, unattended)), None)


def results_among(events: Iterable[Event]) -> list[tuple[str, ResultsFacts]]:
    """Return the kind of phase and the data of each event that reports a phase's results."""
    kinds = (MOVEMENT, RETREAT, ADJUSTMENT)
    return [(event.kind, cast(ResultsFacts, event.data)) for event in events if event.kind in kinds]


def results_facts(resolution: Resolution, unattended: bool = False) -> ResultsFacts:
    """Report a phase. It is `unattended` if it ran at once because no player had anything to order."""
    position = resolution.position
    board, phase = position.board, phase_of(position.phase)
    found, ignored = verdicts(resolution)
    beaten = resolution.outcome()[1].values() if isinstance(resolution, Movement) else ()
    surpluses = position.surpluses() if isinstance(resolution, Adjustments) else {}
    return {
        "phase": phase.code,
        "title": phase.title,
        "unattended": unattended,
        "orders": [_order_facts(position, verdict) for verdict in found],
        "ignored": [
            _ignored_facts(position, entry) for entry in sorted(ignored, key=lambda entry: entry.power)
        ],
        "dislodged": [dislodged_facts(board, entry) for entry in sorted(beaten)],
        "unusable": {
            board.powers[power].name: surplus - position.builds_due(power)
            for power, surplus in surpluses.items()
            if surplus > position.builds_due(power)
        },
    }


def _order_facts(position: Position, verdict: OrderVerdict) -> OrderFacts:
    board, order = position.board, verdict.order
    helped: HelpedFacts | None = None
    if order.helped:
        other = position.units.get(province_of(order.helped))
        foreign = board.powers[other.power].adjective if other and other.power != verdict.power else ""
        kind = order.helped_kind or (ARMY if order.helped in board.army_adjacency else FLEET)
        helped = {**unit_facts(board, kind, order.helped), "adjective": foreign}
    return {
        "power": board.powers[verdict.power].name,
        "order": str(order),
        "success": verdict.success,
        "notes": list(verdict.notes),
        "reason": verdict.reason,
        "given": verdict.given,
        "routine": verdict.routine,
        "spelt": spell(board, order, winter=position.phase[-1] == "A"),
        "verb": order.verb,
        "unit": unit_facts(board, order.kind, order.place) if order.place else None,
        "helped": helped,
        "to": board.spell(order.to),
        "route": [board.spell(sea) for sea in verdict.route],
    }


def _ignored_facts(position: Position, entry: Ignored) -> IgnoredFacts:
    board, order = position.board, parse_order(entry.text)
    return {
        "power": board.powers[entry.power].name,
        "order": entry.text,
        "spelt": spell(board, order, winter=position.phase[-1] == "A") if order else entry.text,
        "reason": entry.reason,
    }
