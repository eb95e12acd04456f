"""Playing the last phase again with some orders changed.

The new playing is logged under the same serial as the old, and so replaces it. If the same phase follows,
that keeps its serial too, so that the players' keys and held letters stay good.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from pbmserver.core.game import at_once, dice_sources, endings, orders, teams, timetable
from pbmserver.core.game.record import AdvanceOrders, Assignments, Filing, Member, Turn
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.templates import Phrase, Refusal
from pbmserver.core.phases import changes, results, standbys, turns
from pbmserver.ruleset import GM, Finished, Phase, Problem, State
from pbmserver.store.games import LogEntry


@dataclass
class _Carried:
    """What became of the things that players had sent for the following phase."""

    phase: Phase | None = None
    orders: dict[str, dict[str, str]] = field(default_factory=dict)
    """By seat, each order with its words."""
    voted: list[str] = field(default_factory=list)
    problems: dict[str, list[Problem]] = field(default_factory=dict)


def same_position(first: State, second: State) -> bool:
    # A state that has not been stored yet may hold tuples.
    return bool(json.loads(json.dumps(first)) == json.loads(json.dumps(second)))


def play_again(
    session: GameSession, entry: LogEntry, revised: Mapping[str, Sequence[str]], gm: Member
) -> Phrase:
    """Play `entry`'s phase with these seats' orders in place of theirs, and return the answer for the GM."""
    game, old = session.game, results.Played.logged(entry)
    turn = old.turn.model_copy(deep=True)
    for seat, filed in revised.items():
        files = turn.filed.get(seat, Filing()).files
        turn.filed[seat] = Filing(orders=list(filed), arrived=[session.now] * len(filed), files=files)
    before = entry.data["before"]
    changed = changes.in_orders(session, old.turn, turn, before)
    if not changed:
        return Refusal("rerun.no_change", phase=turn.phase)
    basis = dice_sources.rerun_basis(session, turn.phase, session.state(before), orders.filed(turn), old.dice)
    keyed = dice_sources.phase_dice(session, turn.phase, basis)
    outcome = session.rules.resolve(session.state(before), orders.filed(turn), keyed)
    if game.setup.dice and not basis and keyed.has_new_rolls:
        return Refusal("rerun.no_dice", phase=turn.phase)
    new = results.Played(turn, outcome.events, basis and basis | dice_sources.rolls_made(keyed))

    was_state, was_over = session.state(), game.ending is not None
    moved = not same_position(was_state, outcome.state)
    carried = _sent_since(session, turn) if moved else _Carried()
    session.save_state(outcome.state)
    replaced = {
        "after": game.snapshot,
        "turn": turn.model_dump(mode="json", include=set(entry.data["turn"])),
        "events": [vars(event) for event in outcome.events],
        "dice": new.dice,
    }
    session.context.store.games.log(
        game.name, LogEntry(session.now, "played", entry.serial, entry.data | replaced)
    )
    session.log("rerun", phase=turn.phase.code, seats=list(changed), by=gm.address)
    _excuse(session, entry, [seat for seat in timetable.silent(old.turn) if revised.get(seat)])
    if moved:
        _follow_on(session, new, carried)

    strength, was_strength = session.rules.standings(outcome.state), session.rules.standings(was_state)
    facts = {
        "phase": turn.phase,
        "plays": [] if game.hides_names else gm.order_seats,
        "moved": moved,
        "standings": {s: (was_strength.get(s), n) for s, n in strength.items() if was_strength.get(s) != n},
        "reopened": was_over and not game.ending,
    }

    def account(reader: Member | None) -> Phrase:
        seats = game.visible_seats(reader) if reader else []
        return Phrase(
            "rerun.account",
            # A GM who plays has hindsight, so everybody sees what such a GM changes.
            changes=changes.as_seen(session, changed, reader) if gm.neutral_gm else changed,
            outcome=changes.in_outcome(session, *(results.visible(it.events, seats) for it in (old, new))),
            **facts,
        )

    session.mailer.publish(account(None), serial=entry.serial)
    for member in session.mailer.audience:
        notices = [account(member), *_own_notices(session, member, carried)]
        results.mail(session, [member], new, carried.problems, notices)
    return Phrase("rerun.done", phase=turn.phase, changes=changed)


def _excuse(session: GameSession, entry: LogEntry, seats: list[str]) -> None:
    """Clear the missed turn of seats whose orders the GM has now entered."""
    for name in seats:
        if holder := session.game.holder(name):
            session.context.store.people.unmark(holder.address, session.game.name, entry.serial)
            for own in holder.seats:
                turns.restore_seat(session, entry, own)


def _sent_since(session: GameSession, played: Turn) -> _Carried:
    """Note the following phase's orders while the position for which they were written still stands."""
    game, turn = session.game, session.turn
    if turn.number == played.number:  # That phase ended the game.
        return _Carried()
    sent = {
        seat: changes.spelt(session, seat, filing.orders)
        for seat, filing in turn.filed.items()
        if not _is_automatic(session, seat, filing)
    }
    voted = [seat for seat, ballot in turn.ballots.items() if ballot.draw is not None or ballot.concede]
    if turn.proposals:  # Everybody knows of that vote.
        voted = game.voters
    return _Carried(turn.phase, sent, [] if game.ending else voted)


def _is_automatic(session: GameSession, seat: str, filing: Filing) -> bool:
    """Say whether these orders come only from a bot or from orders sent ahead, and so can be made anew."""
    if seat == GM:
        return False
    record, turn = session.game.seats[seat], session.turn
    planned = any(plan.phase.rank == turn.phase.rank for plan in record.plans)
    times = {*filing.arrived, *(cancel.at for cancel in filing.cancels)}
    return record.status == "bot" or (planned and times <= {turn.opened})


def _follow_on(session: GameSession, played: results.Played, carried: _Carried) -> None:
    """Replace the following phase, or the ending, with what the new position calls for."""
    game, old = session.game, session.turn
    phase = session.rules.phase(session.state())
    same = isinstance(phase, Phase) and carried.phase is not None and phase.rank == carried.phase.rank
    if not same:
        _keep_for_later(session, carried)
    game.turn = played.turn
    if isinstance(phase, Finished):
        endings.close(session, "win", list(phase.winners))
        return
    deadline = timetable.full_time(game, phase, session.now)
    if carried.phase:
        deadline = max(deadline, _time_left(session, old))
    if same:
        game.serial -= 1  # `open_phase` counts it up again.
    at_once.resume(session, phase.code)
    charges = teams.carried(session, played.events)
    carried.problems = turns.open_phase(session, phase, played.turn.number + 1, deadline, charges)
    turn = session.turn
    if carried.phase:
        turn.postal_press, turn.not_before = old.postal_press, old.not_before
        turn.grace_end = max(turn.grace_end, old.grace_end)
    if same:
        _take_over(session, old, carried)
    if any(seat in game.voters for seat in phase.waiting):
        # Nothing may run early on orders that were written before these results.
        turn.prepared = False
        for filing in turn.filed.values():
            filing.complete = False
    if game.policy.last_year is not None and phase.year > game.policy.last_year:
        endings.close(session, "year_limit", game.survivors)
        return
    dice_sources.reopen(session)
    if game.pause:
        game.pause.since = session.now
    session.log("deadline", deadline=deadline.isoformat(), by="gm")
    standbys.call_for_empty_seats(session)


def _time_left(session: GameSession, turn: Turn) -> datetime:
    """Return a phase's deadline, put back by the time for which the game has been paused."""
    pause = session.game.pause
    return turn.deadline + (session.now - pause.since) if pause else turn.deadline


def _keep_for_later(session: GameSession, carried: _Carried) -> None:
    """Turn the orders on file into orders sent ahead, which are filed if their phase comes after all."""
    for seat, sent in carried.orders.items():
        if carried.phase and (record := session.game.seats.get(seat)):
            record.plans = [plan for plan in record.plans if plan.phase.rank != carried.phase.rank]
            if sent:
                record.plans.append(AdvanceOrders(phase=carried.phase, lines=list(sent)))


def _take_over(session: GameSession, old: Turn, carried: _Carried) -> None:
    """Give the reopened phase all that was sent for it, less what no longer fits the position."""
    turn = session.turn
    for filing in turn.filed.values():
        filing.arrived = [old.opened] * len(filing.orders)
    turn.opened, turn.letters, turn.latest, turn.quotes = old.opened, old.letters, old.latest, old.quotes
    turn.waits, turn.ballots, turn.unattended = old.waits, old.ballots, old.unattended
    for ballot in turn.ballots.values():
        ballot.draw = ballot.concede = None
    turn.filed |= {seat: old.filed[seat] for seat in carried.orders}
    orders.reread(session)
    for seat, sent in carried.orders.items():
        carried.problems.pop(seat, None)
        # The reader may mend an order to fit another unit, which its writer never meant.
        filing = turn.filed[seat]
        kept = [(order, at) for order, at in filing.dated if order in sent]
        filing.orders, filing.arrived = [order for order, _ in kept], [at for _, at in kept]
    for seat, shares in old.charges.items():
        left = session.rules.pieces(session.view(seat))
        pieces = turn.charges.get(seat, Assignments()).pieces | shares.pieces
        turn.charges[seat] = shares.model_copy(update={"pieces": {p: pieces[p] for p in pieces if p in left}})


def _own_notices(session: GameSession, member: Member, carried: _Carried) -> list[Phrase]:
    """Tell a player what has become of the orders and votes that they had sent for the following phase."""
    turn, phase = session.game.open_turn, carried.phase
    if turn is None or phase is None:
        return []
    notices = []
    for seat in session.game.visible_seats(member):
        if sent := carried.orders.get(seat):
            waits = phase.rank > turn.phase.rank and seat != GM
            kept = orders.on_file(session, seat) if phase.rank == turn.phase.rank else []
            notices.append(
                Phrase(
                    "rerun.carried",
                    seat=seat,
                    phase=phase,
                    first=turn.phase if waits else None,
                    kept=[words for order, words in sent.items() if waits or order in kept],
                    dropped=[words for order, words in sent.items() if not waits and order not in kept],
                )
            )
    if set(member.seats) & set(carried.voted):
        notices.append(Phrase("rerun.vote_lapsed"))
    return notices
