"""The stored record of a game. A field added to it needs a default, so that older records still open."""

from pbmserver.core.game.record.game import Chain, Ending, Game, Pause
from pbmserver.core.game.record.people import (
    AdvanceOrders,
    Call,
    Member,
    Offer,
    RecoveredOrders,
    SeatRecord,
    Tenure,
)
from pbmserver.core.game.record.turn import (
    Asked,
    Assignments,
    Cancel,
    Draw,
    Filing,
    LastLetter,
    Quote,
    SeatVotes,
    Turn,
    Undo,
)

__all__ = [
    "AdvanceOrders",
    "Asked",
    "Assignments",
    "Call",
    "Cancel",
    "Chain",
    "Draw",
    "Ending",
    "Filing",
    "Game",
    "LastLetter",
    "Member",
    "Offer",
    "Pause",
    "Quote",
    "RecoveredOrders",
    "SeatRecord",
    "SeatVotes",
    "Tenure",
    "Turn",
    "Undo",
]
