"""From one position to the next."""

from collections.abc import Mapping

from pbmserver.games.diplomacy.adjustments import Adjustments
from pbmserver.games.diplomacy.movement import Movement
from pbmserver.games.diplomacy.plans import Orders
from pbmserver.games.diplomacy.position import Position, Unit
from pbmserver.games.diplomacy.retreats import Retreats

Resolution = Movement | Retreats | Adjustments


def play(position: Position, orders: Orders) -> tuple[Position, Resolution]:
    """Play a phase. The new position is in the next phase in which any power has something to order."""
    board, phase, centers = position.board, position.phase, position.centers
    if phase[-1] == "A":
        adjustments = Adjustments(position, orders)
        return Position(board, _next_spring(phase), adjustments.outcome(), centers), adjustments
    if phase[-1] == "R":
        retreats = Retreats(position, orders)
        return _end_season(position, retreats.outcome()), retreats
    movement = Movement(position, orders)
    units, beaten = movement.outcome()
    if dislodged := {province: entry for province, entry in beaten.items() if entry.retreats}:
        return Position(board, f"{phase[:-1]}R", units, centers, dislodged), movement
    return _end_season(position, units), movement


def _end_season(position: Position, units: Mapping[str, Unit]) -> Position:
    board, phase = position.board, position.phase
    if phase[0] == "S":
        return Position(board, f"F{phase[1:-1]}M", units, position.centers)
    taken = {province: unit.power for province, unit in units.items() if province in board.centers}
    winter = Position(board, f"W{phase[1:-1]}A", units, {**position.centers, **taken})
    for power, surplus in winter.surpluses().items():
        if surplus < 0 or (surplus > 0 and winter.build_sites(power)):
            return winter
    return Position(board, _next_spring(phase), units, winter.centers)


def _next_spring(phase: str) -> str:
    return f"S{int(phase[1:-1]) + 1:04}M"


def winner(position: Position, victory_centers: int) -> str | None:
    """Return the power that has enough centres to win, and more than any other."""
    counts = {power: len(centers) for power, centers in position.centers_by_power().items()}
    most = max(counts.values(), default=0)
    leaders = [power for power, count in counts.items() if count == most]
    return leaders[0] if most >= victory_centers and len(leaders) == 1 else None
