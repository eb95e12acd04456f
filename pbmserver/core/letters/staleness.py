"""Whether a letter seems written for a phase that has already run."""

import re
from collections.abc import Mapping
from typing import Any

from pbmserver.core.commands.request import Request
from pbmserver.core.game import orders
from pbmserver.core.letters import copies
from pbmserver.core.parsing.game_script import GameScript
from pbmserver.ruleset import Reading

# Obeyed a phase late, these would do something that their writer never meant.
_FOR_ONE_PHASE = (
    "become",
    "process",
    "rollback",
    "correct",
    "correct_below",
    "draw",
    "propose_draw",
    "concede",
    "extend",
    "deadline",
    "retreats",
)


def why_stale(
    request: Request,
    script: GameScript,
    subject: str,
    key_serial: int | None,
    thread: Mapping[str, Any],
    *,
    whatever_it_says: bool = False,
) -> str | None:
    session, game = request.session, request.game
    turn = game.open_turn
    if turn is None or game.serial == 1:
        return None
    seats = game.orders_for(request.member) if script.orders.strip() else []
    readings = {
        seat: orders.preview(session, seat, script.orders, request.arrived, orders.partners(seats, seat))
        for seat in seats
    }
    # A READY that was meant for the last turn would end this one with nothing ordered.
    ends_turn = turn.phase.runs != "deadline" and script.first("ready") is not None
    has_orders = (
        whatever_it_says
        or ends_turn
        or (bool(request.files) and not script.first("press", "broadcast"))
        or any(
            orders.gives_orders(reading) or list(reading.orders) != orders.on_file(session, seat)
            for seat, reading in readings.items()
        )
    )
    if request.arrived < turn.opened and (has_orders or script.first(*_FOR_ONE_PHASE)):
        return "crossed"
    if not has_orders:
        return None
    heading = next((reading.written_for for reading in readings.values() if reading.written_for), None)
    if heading and heading.rank < turn.phase.rank:
        return "heading"
    if key_serial not in (None, game.serial):
        return "old_key"
    own = game.orders_for(request.member)
    if not script.first("press", "broadcast") and copies.has_old_log(request, own):
        return "old_file"
    answers = thread.get("serial") if thread.get("game") == game.name else None
    if heading or answers == game.serial:
        return None
    if answers is not None and key_serial is None:
        return "old_mail"
    last = session.last_played()
    if named := session.find_phase(subject):
        # The natural way to order is to answer the last results.
        results = last and re.search(r"(?i)\bresults\b", subject)
        return (
            "subject"
            if named.rank < (last.data["turn"]["phase"]["rank"] if results and last else turn.phase.rank)
            else None
        )
    if key_serial is None and last and _fits_better(request, script, readings, last.data["before"]):
        return "fits"
    if key_serial is None and copies.is_copy(request, own, script.orders):
        return "copy"
    return None


def _fits_better(
    request: Request, script: GameScript, readings: Mapping[str, Reading], snapshot: int
) -> bool:
    """Say whether orders that partly fail now were all good in the last phase."""
    taken = sum(len(reading.taken) for reading in readings.values())
    if not taken or not any(reading.problems for reading in readings.values()):
        return False
    before = orders.trial(request.session, list(readings), script.orders, snapshot).values()
    return (
        not any(reading.problems for reading in before)
        and sum(len(reading.taken) for reading in before) > taken
    )
