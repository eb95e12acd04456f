"""Opening a phase, playing it, and rolling it back."""

from dataclasses import replace
from datetime import datetime

from pbmserver.config.schedule import Span
from pbmserver.core.game import at_once, dice_sources, endings, orders, teams, timetable
from pbmserver.core.game.record import Assignments, Pause, Turn
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.outgoing import DELAYED_AFTER
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.phases import ahead, bots, changes, recovered, results, standbys
from pbmserver.ruleset import Finished, Phase, Problem
from pbmserver.store.games import LogEntry


def open_phase(
    session: GameSession,
    phase: Phase,
    number: int,
    deadline: datetime,
    charges: dict[str, Assignments] | None = None,
) -> dict[str, list[Problem]]:
    """Begin a turn, and return what was wrong with each seat's orders sent ahead."""
    game, now = session.game, session.now
    if game.practice:
        phase = replace(phase, runs="complete")
    game.serial += 1
    session.context.store.outbox.drop_lapsed(game.name, now, DELAYED_AFTER)
    turn = game.turn = Turn(
        number=number, phase=phase, opened=now, changed=now, deadline=deadline, grace_end=deadline
    )
    turn.charges = charges or {}
    timetable.set_deadline(game, turn, deadline, now)
    problems = {}
    for seat in phase.waiting:
        holder = game.holder(seat)
        problems[seat] = ahead.apply(session, seat, orders.partners(holder.seats, seat) if holder else [])
    recovered.apply(session)
    bots.move(session)
    for member in game.members:
        member.absences = [away for away in member.absences if away[1] > now]
    minor = phase.kind != next(iter(session.rules.kinds))
    only_bots = all(game.seats[seat].status == "bot" for seat in phase.waiting)
    all_in = not timetable.silent(turn) and not timetable.owing(game, turn)
    turn.prepared = minor and not phase.gm and (only_bots or (game.policy.run_ahead and all_in))
    return problems


def play(session: GameSession, due: datetime) -> None:
    """Adjudicate the open phase, open the next, and mail the results."""
    game, turn = session.game, session.turn
    before = game.snapshot
    basis = dice_sources.closed_basis(session)
    keyed = dice_sources.phase_dice(session, turn.phase, basis)
    outcome = session.rules.resolve(session.state(), orders.filed(turn), keyed)
    rolled = basis and basis | dice_sources.rolls_made(keyed)
    seats = {name: [seat.status, seat.misses, len(seat.holders)] for name, seat in game.seats.items()}
    dropouts = _mark_conduct(session)
    changes.report_revisions(session)
    session.save_state(outcome.state)
    session.log(
        "played",
        previous=game.last_played,
        before=before,
        after=game.snapshot,
        turn=turn.model_dump(
            mode="json", exclude={"ballots", "waits", "reminders", "draw", "latest", "asked"}
        ),
        events=[vars(event) for event in outcome.events],
        seats=seats,
        dice=rolled,
        # For `retiming`, should it turn out that the clock was wrong.
        lapsed={
            "turn": turn.model_dump(mode="json", include={"ballots", "waits"}),
            "absences": [
                m.model_dump(mode="json", include={"id", "absences"}) for m in game.members if m.absences
            ],
        },
    )
    game.last_played = game.serial
    following = session.rules.phase(outcome.state)
    problems = {}
    if isinstance(following, Finished):
        endings.close(session, "win", list(following.winners))
    else:
        at_once.resume(session, following.code)
        deadline = _next_deadline(session, turn, following, due)
        problems = open_phase(
            session, following, turn.number + 1, deadline, teams.carried(session, outcome.events)
        )
        if game.policy.last_year is not None and following.year > game.policy.last_year:
            endings.close(session, "year_limit", game.survivors)
        elif game.practice and not game.voters:
            endings.close(session, "terminated", [])
        elif game.pause:
            game.pause.since = session.now
    notices = [] if game.ending else _settle_seats(session, turn, dropouts)
    played = results.Played(turn, outcome.events, rolled)
    results.mail(session, session.mailer.audience, played, problems, notices)


def _settle_seats(session: GameSession, played: Turn, dropouts: list[str]) -> list[Phrase]:
    """Drop these seats, and pause if no player is left. Return the news, which goes with the results."""
    game = session.game
    news = standbys.drop(session, [seat for seat in game.voters if seat in dropouts])
    notices = [news] if news else []
    # The GM's RESUME of a deserted game holds for one phase, or for good if only bots are in play.
    only_bots = all(game.seats[seat].status == "bot" for seat in game.survivors)
    session.turn.unattended = played.unattended and only_bots
    if game.deserted and not game.pause and not session.turn.unattended:
        game.pause = Pause(since=session.now, by="deserted")
        session.log("paused", by="deserted")
        notices.append(paused := Phrase("deadlines.paused", by="deserted"))
        session.mailer.tell(game.masters, paused)
        session.mailer.publish(paused)
    return notices


def _next_deadline(session: GameSession, turn: Turn, phase: Phase, due: datetime) -> datetime:
    game, now = session.game, session.now.replace(microsecond=0)
    planned = timetable.planned(game, phase, turn.number + 1)
    if planned and planned > now:
        return planned
    calendar, pace = timetable.calendar(game, phase), timetable.pace(game, phase)
    deadline = calendar.after_running(turn.deadline, due, max(now, due), pace)
    if turn.after_downtime and isinstance(pace, Span):
        return max(deadline, calendar.in_full(now, pace))
    return deadline


def _mark_conduct(session: GameSession) -> list[str]:
    """Add this phase to each player's record, and return the seats that have now missed too many."""
    game, turn = session.game, session.turn
    silent, dropouts = timetable.silent(turn), []
    for name in () if turn.phase.optional or game.practice else turn.phase.waiting:
        seat, holder = game.seats[name], game.holder(name)
        # Nobody is late for a phase that the GM ran ahead of time.
        if holder is None or name in game.out or (name in silent and turn.forced):
            continue
        mark = "missed" if name in silent else "late" if name in turn.late else "on_time"
        session.context.store.people.mark(holder.address, game.name, game.serial, mark)
        # One person's seats drop out together, or not at all.
        if any(own in turn.phase.waiting and own not in silent for own in holder.seats):
            seat.misses = 0
        elif turn.phase.kind == next(iter(session.rules.kinds)):
            seat.misses += 1
            if seat.status == "playing" and seat.misses >= game.policy.dropout_after:
                dropouts += holder.seats
    return dropouts


def restore_seat(session: GameSession, played: LogEntry, name: str) -> None:
    """Take back what a phase counted against a seat, unless the seat has changed hands since."""
    seat, (status, misses, holders) = session.game.seats[name], played.data["seats"][name]
    if len(seat.holders) == holders and seat.status in ("playing", "dropped"):
        seat.misses = misses
        if status == "playing":
            standbys.reinstate(session, name)


def roll_back(session: GameSession, undone: list[LogEntry]) -> None:
    """Reopen the first of these phases, with the orders that were on file for it."""
    game, first = session.game, undone[0].data
    for entry in undone:
        for name in game.seats:
            for tenure in game.seats[name].holders:
                session.context.store.people.unmark(tenure.address, game.name, entry.serial)
    for name in first["seats"]:
        restore_seat(session, undone[0], name)
    old = Turn.model_validate(first["turn"])
    dice_sources.reopen(session)
    game.last_played = first["previous"]
    session.save_state(session.state(first["before"]))
    deadline = timetable.full_time(game, old.phase, session.now, timetable.ordered(old))
    open_phase(session, old.phase, old.number, deadline, old.charges)
    session.turn.filed = old.filed
    # With every order on file already, an early run would undo the rollback before anybody could write.
    session.turn.prepared = False
    for filing in session.turn.filed.values():
        filing.complete = False
    if game.pause:
        game.pause.since = session.now
    session.log("rolled_back", to=old.phase.code, undone=undone[0].serial)
