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
    return session.read(seat, "", on_file(session, seat))


def trial(
    session: GameSession, seats: Sequence[str], text: str, snapshot: int | None = None
) -> dict[str, Reading]:
    """Read a text for each of one person's seats, with nothing on file, and record nothing."""
    return {seat: session.read(seat, text, (), partners(seats, seat), snapshot) for seat in seats}


def partners(seats: Sequence[str], seat: str) -> list[str]:
    return [other for other in seats if other != seat]


def _dated(session: GameSession, seat: str) -> list[tuple[str, datetime]]:
    filing = session.turn.filed.get(seat, Filing())
    return list(zip(filing.orders, filing.arrived, strict=True))


def preview(session: GameSession, seat: str, text: str, arrived: datetime, others: Sequence[str]) -> Reading:
    """Read a text over the orders that were on file when it arrived, and record nothing."""
    return session.read(seat, text, [order for order, at in _dated(session, seat) if at <= arrived], others)


def submit(
    session: GameSession, seat: str, text: str, arrived: datetime, others: Sequence[str] = ()
) -> Reading:
    """Merge a letter's orders into those on file. Orders that arrived later than it still win."""
    reading = preview(session, seat, text, arrived, others)
    if later := [order for order, at in _dated(session, seat) if at > arrived]:
        merged = session.read(seat, "\n".join(later), reading.orders)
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
