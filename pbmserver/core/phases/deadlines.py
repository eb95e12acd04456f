"""What happens as time passes: reminders, grace, pauses and moved deadlines."""

from datetime import datetime, timedelta
from typing import Literal

from pbmserver.config import times
from pbmserver.config.schedule import DAY, HOUR
from pbmserver.core.game import dice_sources, endings, order_sheet, orders, questions, teams, timetable, votes
from pbmserver.core.game.record import Pause
from pbmserver.core.game.session import GameSession
from pbmserver.core.game.timetable import Step
from pbmserver.core.notify.outgoing import DELAYED_AFTER
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.phases import bots, lateness, standbys, turns
from pbmserver.ruleset import GM

_DAILY_REMINDERS = 7
_GIVE_DEADLINE = ("deadlines.reminder", "deadlines.moved")
"""The notices that are of no use once the deadline has come."""


def run_step(session: GameSession, due: datetime, step: Step) -> None:
    """Carry out a step that `timetable.next_step` found to be due."""
    turn = session.turn
    if step == "deadline":
        session.context.store.outbox.drop_lapsed(
            session.game.name, session.now, DELAYED_AFTER, _GIVE_DEADLINE
        )
    if questions.hold(session, due, step):
        return
    if session.game.practice and (step == "deserted" or (step == "deadline" and _is_left(session))):
        _end_practice(session, step)
        return
    if step == "run":
        bots.complete_orders(session)
        if dice_sources.close_orders(session, due):
            turns.play(session, due)
        return
    turn.changed = max(turn.changed, due) if step != "remind" else turn.changed
    if step == "remind":
        _remind(session)
    elif step == "call_over":
        _end_calls(session, due)
    elif step == "deserted":
        pause(session, "deserted")
    elif step == "rejoined":
        assert session.game.pause is not None
        resume(session, session.game.pause.since)
    elif _count_votes_for_time(session):
        pass  # They were waiting for a standby's answer, and would have lapsed with the phase.
    elif step == "deadline":
        _close(session)
    else:
        _end_grace(session)


def _is_left(session: GameSession) -> bool:
    return bool(set(timetable.silent(session.turn)) & set(session.game.voters))


def _end_practice(session: GameSession, step: Step) -> None:
    game = session.game
    endings.close(session, "terminated", [])
    if game.practice == "accepted":
        session.mailer.tell(game.holders(game.voters), Phrase("practice.lapsed", silent=step == "deadline"))


def _remind(session: GameSession) -> None:
    game, turn = session.game, session.turn
    turn.reminders = [at for at in turn.reminders[1:] if at > session.now]
    if turn.draw:
        dice_sources.ask_for_figures(session)
    elif turn.stage == "stalled":
        _ask_gm(session)
        if not lateness.announce_stall(session):
            awaited = game.holders(timetable.awaited(game, turn))
            phrase = Phrase("deadlines.still_waiting", phase=turn.phase)
            session.mailer.tell(awaited, phrase, order_sheet.offer(session))
    elif session.now < turn.deadline:
        owing = timetable.owing(game, turn)
        teams.remind(session)
        for member in game.holders(owing):
            missing = [
                what
                for seat in member.seats
                if seat in owing and not orders.files_only(session, seat)
                for what in orders.standing(session, seat).missing
            ]
            if missing:
                session.mailer.tell(
                    [member],
                    Phrase("deadlines.reminder", phase=turn.phase, at=turn.deadline, missing=missing),
                    order_sheet.offer(session),
                )


def _ask_gm(session: GameSession) -> None:
    if timetable.gm_owes(session.turn):
        missing = orders.standing(session, GM).missing
        session.mailer.tell(
            session.game.masters, Phrase("deadlines.gm_owes", phase=session.turn.phase, missing=missing)
        )


def _close(session: GameSession) -> None:
    game, turn = session.game, session.turn
    turn.stage, turn.reminders = "grace", []
    turn.late = [seat for seat in timetable.overdue(turn) if seat in game.voters]
    _ask_gm(session)
    if turn.late and session.now < turn.grace_end:
        lateness.report_grace(session)


def _end_grace(session: GameSession) -> None:
    game, turn = session.game, session.turn
    turn.stage = "stalled"
    standbys.call_for_empty_seats(session, reported=timetable.overdue(turn))
    if timetable.awaited(game, turn) or timetable.gm_owes(turn):
        turn.reminders = [session.now + DAY * days for days in range(1, _DAILY_REMINDERS + 1)]
    lateness.report_grace_over(session)


def _end_calls(session: GameSession, due: datetime) -> None:
    for name, seat in session.game.seats.items():
        if seat.call and seat.call.until <= due:
            if standby := session.game.member_by_id(seat.call.member):
                session.mailer.tell([standby], Phrase("seats.call_lapsed", seat=name))
                session.log("call_lapsed", address=standby.address, until=seat.call.until.isoformat())
            standbys.pass_over(session, name)
    count_votes(session)
    if not session.game.ending:
        lateness.announce_stall(session)


def move(session: GameSession, deadline: datetime, by: Literal["gm", "vote", "config"]) -> None:
    game, turn = session.game, session.turn
    timetable.set_deadline(game, turn, deadline, session.now)
    if game.pause:
        game.pause.since = session.now
    session.log("deadline", deadline=deadline.isoformat(), by=by)
    session.mailer.announce(Phrase("deadlines.moved", phase=turn.phase, deadline=deadline, by=by))


def extended(session: GameSession, by: str) -> datetime:
    calendar, span = session.game.policy.calendar(), times.span(by)
    deadline = calendar.add(session.turn.deadline, span)
    return deadline if deadline > session.now else calendar.add(session.now.replace(microsecond=0), span)


def pause(session: GameSession, by: Literal["gm", "vote", "fault", "deserted"]) -> None:
    game = session.game
    game.pause = Pause(since=game.pause.since if game.pause else session.now, by=by)
    if game.turn:
        game.turn.forced = False
    session.log("paused", by=by)
    session.mailer.announce(Phrase("deadlines.paused", by=by))


def resume(session: GameSession, stopped: datetime) -> None:
    """Restart the clock with the time that was left, and no less than a day of it."""
    game, turn = session.game, session.turn
    pace = timetable.pace(game, turn.phase)
    left = max(turn.deadline - stopped, min(DAY, pace.length))
    # A pause of a few minutes must not cost a whole day.
    earliest = session.now.replace(microsecond=0) + left - min(HOUR, pace.length / 24)
    deadline = turn.deadline
    if deadline < earliest:
        deadline = timetable.calendar(game, turn.phase, timetable.ordered(turn)).first_from(earliest, pace)
    offers_waited = not (game.pause and game.pause.by == "deserted")
    game.pause, game.wrong_clock, turn.unattended = None, None, game.deserted
    dice_sources.reopen(session)
    turn.changed, turn.prepared = session.now, False
    for ballot in turn.ballots.values():
        ballot.pause, ballot.draw, ballot.concede = False, None, None
    turn.proposals = []
    for seat in game.seats.values():
        if seat.call and offers_waited:
            seat.call.until += session.now - stopped
    timetable.set_deadline(game, turn, deadline, session.now)
    session.log("resumed", deadline=deadline.isoformat())
    session.mailer.announce(Phrase("deadlines.resumed", phase=turn.phase, deadline=deadline))


def count_votes(session: GameSession) -> None:
    """Carry out whatever has become unanimous, unless a standby may be about to get a vote."""
    if session.game.open_turn and not session.game.on_offer and not votes.settle_ending(session):
        _count_votes_for_time(session)


def _count_votes_for_time(session: GameSession) -> bool:
    """Extend or pause if every voter has asked to, and say whether either was done."""
    if extension := votes.extension(session.game):
        for ballot in session.turn.ballots.values():
            ballot.extend = None
        move(session, extended(session, extension), "vote")
    if pausing := votes.pause(session.game) and not session.game.pause:
        pause(session, "vote")
    return bool(extension or pausing)


def allow_for_downtime(session: GameSession, closed: datetime, grace: timedelta) -> None:
    """After downtime, hold a phase open while the senders' mail servers retry."""
    game, turn = session.game, session.turn
    until = session.now + min(grace, timetable.pace(game, turn.phase).length)
    if turn.draw or (turn.stage == "open" and turn.deadline < closed and not timetable.awaited(game, turn)):
        return  # Every letter that was in time had reached us.
    turn.not_before = max(until, turn.not_before or until)
    cutoff = turn.deadline if turn.stage == "open" else turn.grace_end
    session.log("downtime", closed=closed.isoformat(), until=until.isoformat())
    if closed <= cutoff <= session.now and not turn.after_downtime:
        turn.after_downtime = True
        session.mailer.announce(Phrase("deadlines.downtime", phase=turn.phase, until=until))
