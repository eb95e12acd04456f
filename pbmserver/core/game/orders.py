"""Orders on file for the open phase."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from pbmserver.core.game.record import Cancel, Filing, Turn, Undo
from pbmserver.core.game.session import GameSession
from pbmserver.ruleset import GM, Reading

MAX_CANCELS = 100
MAX_SLOT_LENGTH = 200


def filing(session: GameSession, seat: str) -> Filing:
    return session.turn.filed.get(seat) or Filing()


def on_file(session: GameSession, seat: str) -> list[str]:
    return filing(session, seat).orders


def filed(turn: Turn) -> dict[str, list[str]]:
    """Return the orders with which a phase is played."""
    own = {seat: each.orders for seat, each in turn.filed.items()}
    return own | {seat: given for seat, given in turn.stand_ins.items() if not own.get(seat)}


def standing(session: GameSession, seat: str) -> Reading:
    """Return what is on file, spelt out."""
    return session.read(seat, "", on_file(session, seat))


def files_only(session: GameSession, seat: str) -> bool:
    """Say whether a seat's turn is wholly in its files, in a game where that is a way to play."""
    filed = filing(session, seat)
    return session.rules.passes_files and seat != GM and bool(filed.files) and not filed.orders


def trial(
    session: GameSession, seats: Sequence[str], text: str, snapshot: int | None = None
) -> dict[str, Reading]:
    """Read a text for each of one person's seats, with nothing on file, and record nothing."""
    return {seat: session.read(seat, text, (), partners(seats, seat), snapshot) for seat in seats}


def partners(seats: Sequence[str], seat: str) -> list[str]:
    return [other for other in seats if other != seat]


def cleared(reading: Reading, before: Sequence[str]) -> list[str]:
    """Return the slots that a text cleared."""
    if reading.edits is None:
        return [order[:MAX_SLOT_LENGTH] for order in before if order not in reading.orders]
    return [edit.slot[:MAX_SLOT_LENGTH] for edit in reading.edits if edit.order is None]


def gives_orders(reading: Reading, before: Sequence[str] = ()) -> bool:
    """Say whether a text gave, cancelled or tried to give any order."""
    tried = reading.taken or reading.at_once or reading.problems or reading.queried
    return bool(tried or cleared(reading, before))


def as_of(session: GameSession, seat: str, arrived: datetime) -> list[str]:
    kept = session.turn.filed.get(seat)
    return [order for order, at in kept.dated if at <= arrived] if kept else []


def preview(session: GameSession, seat: str, text: str, arrived: datetime, others: Sequence[str]) -> Reading:
    """Read a text over the orders that were on file when it arrived, and record nothing."""
    return session.read(seat, text, as_of(session, seat, arrived), others, called=_called(session, seat))


def _called(session: GameSession, seat: str) -> list[str]:
    """Return the lines that a seat has had answered at once in the open phase."""
    calls = [entry.data for entry in session.entries("at_once")] if session.rules.acts_at_once else []
    return [it["line"] for it in calls if (it["seat"], it["phase"]) == (seat, session.turn.phase.code)]


def submit(
    session: GameSession, seat: str, text: str, arrived: datetime, others: Sequence[str] = ()
) -> Reading:
    """Merge a letter's orders into those on file. What a later letter set or cleared still stands."""
    old, reading = filing(session, seat), preview(session, seat, text, arrived, others)
    slots = cleared(reading, as_of(session, seat, arrived))
    later = [order for order, at in old.dated if at > arrived]
    cancels = [cancel for cancel in old.cancels if cancel.at > arrived]
    if later or cancels:
        merged = _fold(session, seat, [(order, arrived) for order in reading.orders], cancels, later)
        reading = replace(reading, orders=merged.orders, spelt=merged.spelt, missing=merged.missing)
    record(session, seat, reading, arrived)
    note_cancels(session, seat, [Cancel(slot=slot, at=arrived) for slot in slots])
    return reading


def _fold(
    session: GameSession,
    seat: str,
    earlier: list[tuple[str, datetime]],
    cancels: list[Cancel],
    later: list[str],
) -> Reading:
    """Apply later letters to some orders. Their orders are read as text, so that the ruleset merges them."""
    edits = session.read(seat, "\n".join(order for order, _ in earlier), ()).edits if cancels else None
    slots = {edit.order: edit.slot for edit in edits or ()}

    def covers(cancel: Cancel, order: str) -> bool:
        if cancel.slot not in ("", slots.get(order, order)[:MAX_SLOT_LENGTH]):
            return False
        if cancel.pieces is None:
            return True
        moved = set(session.rules.moves(session.view(seat), order))
        return bool(moved) and moved <= set(cancel.pieces)

    kept = [order for order, at in earlier if not any(c.at > at and covers(c, order) for c in cancels)]
    return session.read(seat, "\n".join(later), kept)


def note_cancels(session: GameSession, seat: str, cancels: list[Cancel]) -> None:
    if cancels:
        kept = session.turn.filed[seat]
        in_order = sorted([*kept.cancels, *cancels], key=lambda cancel: cancel.at)
        latest = {(cancel.slot, str(cancel.pieces)): cancel for cancel in in_order}
        kept.cancels = sorted(latest.values(), key=lambda cancel: cancel.at)[-MAX_CANCELS:]


def record(session: GameSession, seat: str, reading: Reading, arrived: datetime) -> None:
    session.turn.filed[seat] = _updated(filing(session, seat), reading, arrived)


def _updated(old: Filing, reading: Reading, arrived: datetime) -> Filing:
    dates = dict(old.dated)
    dates |= {order: max(arrived, dates.get(order, arrived)) for order in reading.taken}
    return Filing(
        orders=list(reading.orders),
        arrived=[dates.get(order, arrived) for order in reading.orders],
        cancels=old.cancels,
        files=old.files,
        # A rejected line is something that the player will want to mend before an early run.
        complete=bool(reading.orders) and not (reading.missing or reading.problems or reading.warnings),
    )


def without(session: GameSession, seat: str, letter: Undo) -> Filing:
    """Return the filing as it would be without one letter. What teammates have sent since then stands."""
    now, before = filing(session, seat), letter.before
    known = set(before.dated)
    since = [
        (order, at)
        for order, at in now.dated
        if (order, at) not in known and (at > letter.at or order not in letter.added)
    ]
    cancels = [cancel for cancel in now.cancels if cancel.at > letter.at]
    if not since and not cancels:
        return before.model_copy()
    reading = _fold(session, seat, before.dated, cancels, [order for order, _ in since])
    both = before.dated + since
    dated = Filing(
        orders=[o for o, _ in both],
        arrived=[at for _, at in both],
        cancels=before.cancels + cancels,
        files=before.files,
    )
    return _updated(dated, replace(reading, taken=()), letter.at)


def reread(session: GameSession) -> None:
    """Keep those orders that are still legal after a correction of the position, also for an UNDO."""

    def legal(seat: str, old: Filing) -> Filing:
        reading = session.read(seat, "\n".join(old.orders), ())
        return _updated(old, replace(reading, taken=()), session.now)

    turn = session.turn
    turn.filed = {seat: legal(seat, old) for seat, old in turn.filed.items()}
    for seat, writers in turn.latest.items():
        for undo in (last.undo for last in writers.values() if last.undo):
            undo.before = legal(seat, undo.before)
