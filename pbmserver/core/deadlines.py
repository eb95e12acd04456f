"""What happens as time passes: reminders, grace, pauses and moved deadlines."""

from datetime import datetime, timedelta
from typing import Literal

from pbmserver import times
from pbmserver.core import chance, orders, standbys, teams, timetable, turns, votes
from pbmserver.core.game import Pause
from pbmserver.core.table import Table
from pbmserver.core.timetable import Step
from pbmserver.core.wording import Phrase
from pbmserver.ruleset import GM
from pbmserver.schedule import DAY, HOUR

NAGS = 7


def take(table: Table, due: datetime, step: Step) -> None:
    """Do the one thing that fell due."""
    turn = table.turn
    if step == "run":
        if chance.settle(table, due):
            turns.play(table, due)
        return
    turn.changed = max(turn.changed, due) if step != "remind" else turn.changed
    if step == "remind":
        _remind(table)
    elif step == "deadline":
        _close(table)
    elif step == "grace_over":
        _end_grace(table)
    else:
        _end_calls(table, due)


def _remind(table: Table) -> None:
    game, turn = table.game, table.turn
    turn.reminders = [at for at in turn.reminders[1:] if at > table.now]
    if turn.draw:
        chance.ask_for_figures(table)
    elif turn.stage == "stalled":
        _ask_gm(table)
        table.tell(
            game.holders(timetable.awaited(game, turn)), Phrase("deadlines.still_waiting", phase=turn.phase)
        )
    elif table.now < turn.deadline:
        owing = timetable.owing(game, turn)
        teams.remind(table)
        for member in game.holders(owing):
            missing = [
                what
                for seat in member.seats
                if seat in owing
                for what in orders.standing(table, seat).missing
            ]
            if missing:
                table.tell(
                    [member],
                    Phrase("deadlines.reminder", phase=turn.phase, at=turn.deadline, missing=missing),
                )


def _ask_gm(table: Table) -> None:
    if timetable.gm_owes(table.turn):
        missing = orders.standing(table, GM).missing
        table.tell(table.game.masters, Phrase("deadlines.gm_owes", phase=table.turn.phase, missing=missing))


def _close(table: Table) -> None:
    game, turn = table.game, table.turn
    turn.stage, turn.reminders = "grace", []
    turn.late = [seat for seat in timetable.overdue(turn) if seat in game.voters]
    _ask_gm(table)
    if turn.late and table.now < turn.grace_end:
        policy = "first" if turn.number == 1 and not game.policy.silent_start else game.policy.missed
        facts = {"phase": turn.phase, "until": turn.grace_end, "policy": policy}
        late = game.teams(turn.late)
        table.tell(late, Phrase("deadlines.you_are_late", **facts))
        others = [member for member in table.audience if member not in late and (member.posts or member.gm)]
        table.tell(others, Phrase("deadlines.others_are_late", seats=turn.late, **facts))


def _end_grace(table: Table) -> None:
    game, turn = table.game, table.turn
    turn.stage = "stalled"
    standbys.call_for_empty_seats(table)
    awaited = timetable.awaited(game, turn)
    if awaited or timetable.gm_owes(turn):
        turn.reminders = [table.now + DAY * days for days in range(1, NAGS + 1)]
    if awaited:
        called = [seat for seat in awaited if game.seats[seat].call]
        table.announce(Phrase("deadlines.stalled", phase=turn.phase, seats=awaited, called=called))


def _end_calls(table: Table, due: datetime) -> None:
    for name, seat in table.game.seats.items():
        if seat.call and seat.call.until <= due:
            if standby := table.game.member_by_id(seat.call.member):
                table.tell([standby], Phrase("seats.call_lapsed", seat=name))
            standbys.pass_over(table, name)
            if seat.call is None:
                table.tell(table.game.masters, Phrase("seats.no_standby", seat=name))


def move(table: Table, deadline: datetime, by: Literal["gm", "vote", "config"]) -> None:
    game, turn = table.game, table.turn
    timetable.set_deadline(game, turn, deadline, table.now)
    if game.pause:
        game.pause.since = table.now
    table.log("deadline", deadline=deadline.isoformat(), by=by)
    table.announce(Phrase("deadlines.moved", phase=turn.phase, deadline=deadline, by=by))


def extended(table: Table, by: str) -> datetime:
    calendar, span = table.game.policy.calendar(), times.span(by)
    deadline = calendar.add(table.turn.deadline, span)
    return deadline if deadline > table.now else calendar.add(table.now.replace(microsecond=0), span)


def pause(table: Table, by: Literal["gm", "vote", "fault"]) -> None:
    game = table.game
    game.pause = Pause(since=game.pause.since if game.pause else table.now, by=by)
    if game.turn:
        game.turn.forced = False
    table.log("paused", by=by)
    table.announce(Phrase("deadlines.paused", by=by))


def resume(table: Table, stopped: datetime) -> None:
    """Restart the clock with the time that was left, and no less than a day of it."""
    game, turn = table.game, table.turn
    pace = timetable.pace(game, turn.phase)
    left = max(turn.deadline - stopped, min(DAY, pace.length))
    # A pause of a few minutes must not cost a whole day.
    earliest = table.now.replace(microsecond=0) + left - min(HOUR, pace.length / 24)
    deadline = turn.deadline
    if deadline < earliest:
        deadline = timetable.calendar(game, turn.phase).first_from(earliest, pace)
    game.pause = None
    chance.reopen(table)
    turn.changed, turn.prepared = table.now, False
    for ballot in turn.ballots.values():
        ballot.pause, ballot.draw, ballot.concede = False, None, None
    for seat in game.seats.values():
        if seat.call:
            seat.call.until += table.now - stopped
    timetable.set_deadline(game, turn, deadline, table.now)
    table.log("resumed", deadline=deadline.isoformat())
    table.announce(Phrase("deadlines.resumed", phase=turn.phase, deadline=deadline))


def count_votes(table: Table) -> None:
    """Carry out whatever has become unanimous."""
    if table.game.open_turn is None or votes.settle_ending(table):
        return
    if extension := votes.extension(table.game):
        for ballot in table.turn.ballots.values():
            ballot.extend = None
        move(table, extended(table, extension), "vote")
    if votes.pause(table.game) and not table.game.pause:
        pause(table, "vote")


def allow_for_downtime(table: Table, closed: datetime, grace: timedelta) -> None:
    """Hold a phase open for the letters that senders will now try again."""
    game, turn = table.game, table.turn
    until = table.now + min(grace, timetable.pace(game, turn.phase).length)
    if turn.draw or (turn.stage == "open" and turn.deadline < closed and not timetable.awaited(game, turn)):
        return  # Every letter that was in time had reached us.
    turn.not_before = max(until, turn.not_before or until)
    cutoff = turn.deadline if turn.stage == "open" else turn.grace_end
    table.log("downtime", closed=closed.isoformat(), until=until.isoformat())
    if closed <= cutoff <= table.now and not turn.after_downtime:
        turn.after_downtime = True
        table.announce(Phrase("deadlines.downtime", phase=turn.phase, until=until))
