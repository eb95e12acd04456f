"""Cases for `pbmserver adjudicate`: a position and the orders of the phases that follow, as JSON."""

import json
from dataclasses import replace
from typing import Any

from pbmserver.games.diplomacy.checks import PositionError, checked_phase, checked_position, checked_power
from pbmserver.games.diplomacy.plans import Orders
from pbmserver.games.diplomacy.position import Position, by_power
from pbmserver.games.diplomacy.turn import play

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def run_case(case: Any) -> str:
    """Return a line of JSON with the position after each step, or raise `PositionError`."""
    position = checked_position(case)
    if not isinstance(case.get("steps"), list):
        raise PositionError('"steps" must be a list of objects with "phase" and "orders"')
    results = []
    centers, owners = None, {}
    for number, step in enumerate(case["steps"], 1):
        try:
            orders = _orders(position, step)
            if step.get("phase", position.phase) != position.phase:
                position = _go_to(position, checked_phase(step["phase"]))
        except PositionError as error:
            raise PositionError(f"step {number}: {error}") from None
        position, _ = play(position, orders)
        if position.centers is not centers:
            centers, owners = position.centers, position.centers_by_power()
        dislodged = position.dislodged.values()
        results.append(
            {
                "phase": position.phase,
                "units": by_power(position.units.values()),
                "dislodged": by_power([entry.unit for entry in dislodged]) if dislodged else {},
                "centers": owners,
            }
        )
    return _encode({"id": case.get("id"), "steps": results})


def _orders(position: Position, step: Any) -> Orders:
    orders = step.get("orders", {}) if isinstance(step, dict) else None
    if not isinstance(orders, dict):
        raise PositionError('a step must be an object whose "orders" has a list for each power')
    for power, texts in orders.items():
        if not isinstance(texts, list) or not {str}.issuperset(map(type, texts)):
            raise PositionError(f"the orders of {power} must be a list of strings")
    if orders.keys() <= position.board.powers.keys():
        return orders
    merged: dict[str, list[str]] = {}
    for name, texts in orders.items():
        merged.setdefault(checked_power(position.board, name), []).extend(texts)
    return merged


def _go_to(position: Position, phase: str) -> Position:
    """Go to the phase that a step names. Retreats and winters on the way are played with no orders."""
    if position.phase[-1] == "R" and phase[-1] != "R":
        position, _ = play(position, {})
    if position.phase[-1] == "A" and int(phase[1:-1]) > int(position.phase[1:-1]):
        position, _ = play(position, {})
    return replace(position, phase=phase)
