"""Orders on file for the open phase."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from pbmserver.core.game.record import Filing, Turn
from pbmserver.core.game.session import GameSession
from pbmserver.ruleset import Reading


def on_file(session: GameSession, seat: str) -> list[str]:
    filing = session.turn.filed.get(seat)
    return filing.orders if filing else []


def filed(turn: Turn) -> dict[str, list[str]]:
    return {seat: filing.orders for seat, filing in turn.filed.items()}


def standing(session: GameSession, seat: str) -> Reading:
    """Return what is on file, spelt out."""
    return session.rules.read(session.view(seat), "", on_file(session, seat))


def trial(
    session: GameSession, seats: Sequence[str], text: str, snapshot: int | None = None
) -> dict[str, Reading]:
    """Read a text for each of one person's seats, with nothing on file, and record nothing."""
    return {
        seat: session.rules.read(session.view(seat, snapshot), text, (), partners(seats, seat))
        for seat in seats
    }


def partners(seats: Sequence[str], seat: str) -> list[str]:
    return [other for other in seats if other != seat]


def submit(
    session: GameSession, seat: str, text: str, arrived: datetime, others: Sequence[str] = ()
) -> Reading:
    """Merge a letter's orders into those on file, in the place that its arrival gives it."""
    filing = session.turn.filed.get(seat, Filing())
    dated = list(zip(filing.orders, filing.arrived, strict=True))
    view = session.view(seat)
    reading = session.rules.read(view, text, [order for order, at in dated if at <= arrived], others)
    if later := [order for order, at in dated if at > arrived]:
        merged = session.rules.read(view, "\n".join(later), reading.orders)
        reading = replace(reading, orders=merged.orders, spelt=merged.spelt, missing=merged.missing)
    record(session, seat, reading, arrived)
    return reading


def record(session: GameSession, seat: str, reading: Reading, arrived: datetime) -> None:
    filing = session.turn.filed.get(seat, Filing())
    dates = dict(zip(filing.orders, filing.arrived, strict=True))
    dates |= {order: max(arrived, dates.get(order, arrived)) for order in reading.taken}
    session.turn.filed[seat] = Filing(
        orders=list(reading.orders),
        arrived=[dates.get(order, arrived) for order in reading.orders],
        # A rejected line is something that the player will want to mend before an early run.
        complete=bool(reading.orders) and not (reading.missing or reading.problems or reading.warnings),
    )


def reread(session: GameSession) -> None:
    """Keep those orders on file that are still legal, after the position has been corrected."""
    for seat, filing in list(session.turn.filed.items()):
        reading = session.rules.read(session.view(seat), "\n".join(filing.orders), ())
        record(session, seat, replace(reading, taken=()), session.now)
