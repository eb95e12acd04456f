"""Works out a game's next timed step and when it is due, from the game's record alone."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from typing import Literal

from pbmserver.config import times
from pbmserver.config.schedule import Calendar, Pace
from pbmserver.core.game.record import Game, Turn
from pbmserver.ruleset import GM, Phase

Step = Literal["remind", "deadline", "grace_over", "call_over", "run", "deserted", "rejoined"]


def next_step(game: Game, *, reminders: bool = True, bots: bool = True) -> tuple[datetime, Step] | None:
    """With `bots` false, return the step that would come if no bot were still thinking."""
    turn = game.open_turn
    if turn is None:
        return None
    if game.practice and (game.pause or not game.voters):
        return turn.changed, "deserted"
    thinking = bots and bool(awaited_bots(game, turn))
    if turn.draw and not turn.draw.complete:
        due: list[tuple[datetime, Step]] = [(at, "remind") for at in turn.reminders[:1] if reminders]
        return due[0] if due and not game.pause else None
    if turn.forced or (turn.draw and not game.pause):
        return None if thinking else (turn.changed, "run")
    calls: list[tuple[datetime, Step]] = [(s.call.until, "call_over") for s in game.seats.values() if s.call]
    if game.pause and game.pause.by == "deserted":
        # The offers go on, as a standby who accepts ends this pause.
        return min(calls, default=None) if game.deserted else (turn.changed, "rejoined")
    if game.pause:
        return None
    if game.deserted and not turn.unattended:
        return turn.changed, "deserted"
    steps: list[tuple[datetime, Step]] = []
    if turn.stage == "open":
        if (turn.prepared or _all_done(game, turn)) and not (turn.waits or turn.in_doubt):
            steps.append((turn.changed, "run"))
        elif game.policy.early and _all_in(game, turn) and not turn.in_doubt:
            steps.append((turn.changed + times.length(game.policy.cooling_off), "run"))
        steps.append((turn.deadline, "deadline"))
    elif not awaited(game, turn) and not gm_owes(turn):
        steps.append((max(turn.changed, turn.deadline), "run"))
    elif turn.stage == "grace":
        steps.append((turn.grace_end, "grace_over"))
    steps = [(at, step) for at, step in steps if step != "run" or not thinking]
    steps = [(max(at, turn.not_before or at, turn.held_until or at), step) for at, step in steps + calls]
    steps += [(at, "remind") for at in turn.reminders[:1] if reminders]
    return min(steps, key=lambda step: step[0], default=None)


def _all_in(game: Game, turn: Turn) -> bool:
    # With no players left, every phase would count as complete and run at once.
    return bool(game.voters) and not (turn.waits or owing(game, turn) or awaited(game, turn) or gm_owes(turn))


def _all_done(game: Game, turn: Turn) -> bool:
    """Say whether a phase that need not wait for its deadline has all that it needs."""
    phase = turn.phase
    if phase.runs == "deadline":
        return False
    people = [seat for seat in phase.waiting if game.seats[seat].status not in ("bot", "unplayed")]
    if phase.gm == "must":
        people.append(GM)
    if not (people or game.voters) or gm_owes(turn):
        return False
    if phase.runs == "ready":
        return all(seat in turn.ready for seat in people)
    return all(seat in turn.ready or _complete(turn, seat) for seat in people)


def _complete(turn: Turn, seat: str) -> bool:
    return seat in turn.filed and turn.filed[seat].complete


def gm_owes(turn: Turn) -> bool:
    return turn.phase.gm == "must" and not _complete(turn, GM) and GM not in turn.ready


def silent(turn: Turn) -> list[str]:
    """Return the seats that have something to order and no order on file."""
    unready = [seat for seat in turn.phase.waiting if seat not in turn.ready]
    return [seat for seat in unready if seat not in turn.filed or turn.filed[seat].is_empty]


def ordered(turn: Turn) -> list[str]:
    """Return the seats whose orders are in."""
    missing = silent(turn)
    return [seat for seat in turn.phase.waiting if seat not in missing]


def overdue(turn: Turn) -> list[str]:
    """Return the seats that count as late: those with no orders, unless the phase is optional."""
    return [] if turn.phase.optional else silent(turn)


def owing(game: Game, turn: Turn) -> list[str]:
    """Return the seats in play whose orders are missing or incomplete."""
    playing = [seat for seat in game.voters if seat in turn.phase.waiting]
    return [seat for seat in playing if not _complete(turn, seat) and seat not in turn.ready]


def stood_in_for(game: Game, turn: Turn) -> list[str]:
    """Return the silent seats for which a bot orders if the phase runs now."""
    if game.policy.missed != "bot":
        return []
    late = overdue(turn) if turn.forced or turn.stage != "open" else []
    return [
        seat
        for seat in silent(turn)
        if game.has_stand_in(seat) or (seat in late and game.seats[seat].status == "playing")
    ]


def awaited_bots(game: Game, turn: Turn) -> list[str]:
    """Return the seats for which the strong bot must order before the phase runs."""
    bots = [name for name, seat in game.seats.items() if seat.status == "bot"]
    if not bots and game.policy.missed != "bot":
        return []
    seats = [seat for seat in silent(turn) if seat in bots] + stood_in_for(game, turn)
    seats = [seat for seat in seats if seat not in turn.bot_orders]
    return seats if seats and not turn.draw and game.has_strong_bots else []


def first_turn_waits(game: Game, turn: Turn) -> bool:
    """Say whether this is a first turn that does not run with a player silent."""
    if turn.number > 1 or game.policy.silent_start:
        return False
    # If no player at all has ordered, our mail may not be reaching them.
    return game.policy.missed != "bot" or not set(ordered(turn)) & set(game.voters)


def awaited(game: Game, turn: Turn) -> list[str]:
    """Return the silent seats that keep the phase from running."""
    policy = game.policy
    always = policy.missed == "wait" or first_turn_waits(game, turn)

    def blocks(name: str) -> bool:
        seat = game.seats[name]
        if seat.status == "bot" or name in game.out:
            return False
        in_grace = seat.status == "playing" and turn.stage != "stalled"
        return always or in_grace or (seat.call is not None and policy.missed == "standby")

    return [seat for seat in overdue(turn) if blocks(seat)]


def pace(game: Game, phase: Phase) -> Pace:
    return times.pace(game.policy.paces[phase.kind])


def calendar(game: Game, phase: Phase, done: Collection[str] = ()) -> Calendar:
    """Return the game's calendar, with the absences of those who have yet to order in this phase.

    `done` are the seats whose orders are in. Nobody need wait for their players to come back.
    """
    owing = game.holders([seat for seat in phase.waiting if seat not in done])
    absences = tuple(away for member in owing for away in member.absences)
    return replace(game.policy.calendar(game.clock), absences=absences)


def planned(game: Game, phase: Phase, number: int) -> datetime | None:
    """Return the deadline that the config sets for this phase in particular, if any."""
    named = {key.upper(): moment for key, moment in game.policy.deadlines.items()}
    moment = named.get(phase.code.upper()) or named.get(phase.label.upper())
    moment = moment or (game.policy.first_deadline if number == 1 else None)
    return moment and game.policy.instant(moment)


def full_time(game: Game, phase: Phase, now: datetime, done: Collection[str] = ()) -> datetime:
    return calendar(game, phase, done).in_full(now.replace(microsecond=0), pace(game, phase))


def set_deadline(game: Game, turn: Turn, deadline: datetime, now: datetime) -> None:
    turn.deadline = deadline
    turn.grace_end = deadline + times.length(game.policy.grace)
    turn.stage = "open"
    turn.late = []
    # Skip a reminder that would come soon after the mail that announced the deadline.
    notices = [times.length(text) for text in game.policy.reminders]
    turn.reminders = sorted(
        {deadline - notice for notice in notices if notice and deadline - now > notice * 1.5}
    )
