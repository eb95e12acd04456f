"""Seats that lose their player, and the standbys who take them over."""

from pbmserver import times
from pbmserver.core import results, timetable
from pbmserver.core.game import Call, Member, Tenure, new_seed
from pbmserver.core.table import Table
from pbmserver.core.wording import Phrase


def call(table: Table, name: str) -> None:
    """Offer a seat to the first standby who is free, if there is one."""
    game = table.game
    seat = game.seats[name]
    busy = {other.call.member for other in game.seats.values() if other.call}
    free = [
        m
        for m in game.members
        if m.standby and not m.posts and m.id not in busy and not game.has_played(m.address)
    ]
    together = holder.seats if (holder := game.holder(name)) else [name]
    if name in game.out or any(game.seats[other].call for other in together) or not free:
        return
    seat.call = Call(member=free[0].id, until=table.now + times.length(game.policy.standby_time))
    table.log("called", seat=name, address=free[0].address)
    phrase = Phrase("seats.called", game=game.name, seat=name, until=seat.call.until)
    table.tell(free[:1], phrase, results.listing(table))


def call_for_empty_seats(table: Table) -> None:
    game = table.game
    if (turn := game.open_turn) is None:
        return
    wanted = turn.stage == "stalled" and (game.policy.missed == "standby" or turn.number == 1)
    silent = timetable.overdue(turn) if wanted else []
    for name, seat in game.seats.items():
        if seat.status in ("dropped", "vacant") or (seat.status == "playing" and name in silent):
            call(table, name)


def pass_over(table: Table, name: str) -> None:
    """Strike a standby who declined or did not answer from the list, and try the next."""
    seat = table.game.seats[name]
    if seat.call and (member := table.game.member_by_id(seat.call.member)):
        member.standby = False
    seat.call = None
    call_for_empty_seats(table)


def drop(table: Table, names: list[str]) -> None:
    for name in names:
        table.game.seats[name].status = "dropped"
        mark(table, name, "dropped")
    if names:
        table.announce(Phrase("seats.dropped", seats=names))
    call_for_empty_seats(table)


def reinstate(table: Table, name: str) -> None:
    """Give a seat back to a player who has turned up again before anybody took it."""
    seat = table.game.seats[name]
    seat.status = "playing"
    _withdraw_call(table, name)


def _withdraw_call(table: Table, name: str, taker: Member | None = None) -> None:
    seat = table.game.seats[name]
    if seat.call and (standby := table.game.member_by_id(seat.call.member)) and standby is not taker:
        table.tell([standby], Phrase("seats.call_withdrawn", seat=name))
    seat.call = None


def vacate(table: Table, names: list[str], conduct: str | None = None) -> None:
    """Take seats from their player. Orders on file stay; votes and orders sent ahead go with the player."""
    game, turn = table.game, table.turn
    for name in names:
        if conduct and name not in game.out and not game.ending:
            mark(table, name, conduct)
        if holder := game.holder(name):
            holder.seats.remove(name)
            holder.seed = new_seed()
        seat = game.seats[name]
        seat.status, seat.misses, seat.plans = "vacant", 0, []
        turn.ballots.pop(name, None)
        turn.set_wait(name, False)
        turn.set_ready(name, False)
        table.log("vacated", seat=name)
    turn.changed = max(turn.changed, table.now)


def hand_over(table: Table, names: list[str], member: Member, *, keep_orders: bool = True) -> None:
    """Seat a replacement, who gets the position, a new key and fresh time."""
    game, turn = table.game, table.turn
    leaving = [holder for holder in game.holders(names) if holder is not member]
    vacate(table, names)
    table.tell(leaving, Phrase("seats.replaced_you", seats=names))
    for name in names:
        _withdraw_call(table, name, member)
        game.seats[name].status = "playing"
        game.seats[name].holders.append(Tenure(address=member.address, since=turn.phase.code))
        if not keep_orders and not turn.draw:
            turn.filed.pop(name, None)
        elif name in turn.filed:
            turn.filed[name].complete = False
    member.seats += names
    member.standby = member.observer = False
    member.team = None
    member.seed = new_seed()
    if not turn.draw and any(name in turn.phase.waiting for name in names):
        deadline = max(turn.deadline, timetable.full_time(game, turn.phase, table.now))
        timetable.set_deadline(game, turn, deadline, table.now)
        if game.pause:
            game.pause.since = table.now
    table.log("taken_over", seats=names, address=member.address)
    results.brief(table, [member], Phrase("seats.welcome", game=game.name, seats=names))
    address = None if game.hides_names else member.address
    table.announce(
        Phrase("seats.taken_over", seats=names, address=address, deadline=turn.deadline), but=member
    )
    call_for_empty_seats(table)


def dismiss(table: Table, member: Member) -> None:
    """End a member's lesser roles."""
    member.entrant = member.observer = member.standby = False
    member.team = None
    if seat := table.game.called_for(member):
        pass_over(table, seat)


def mark(table: Table, name: str, conduct: str) -> None:
    game = table.game
    if holder := game.holder(name):
        # Tied to the phase last played, so that rolling it back clears the mark.
        table.office.store.people.mark(holder.address, game.name, game.last_played or 0, conduct)
