"""Opening a phase, playing it, and taking it back."""

from datetime import datetime

from pbmserver.core import ahead, chance, endings, orders, results, standbys, teams, timetable
from pbmserver.core.game import Charges, Turn
from pbmserver.core.table import Table
from pbmserver.ruleset import Finished, Phase, Problem
from pbmserver.schedule import Span
from pbmserver.store.games import Entry


def open_phase(
    table: Table, phase: Phase, number: int, deadline: datetime, charges: dict[str, Charges] | None = None
) -> dict[str, list[Problem]]:
    """Begin a turn, and return what was wrong with each seat's orders sent ahead."""
    game, now = table.game, table.now
    game.serial += 1
    turn = game.turn = Turn(
        number=number, phase=phase, opened=now, changed=now, deadline=deadline, grace_end=deadline
    )
    turn.charges = charges or {}
    timetable.set_deadline(game, turn, deadline, now)
    problems = {}
    for seat in phase.waiting:
        holder = game.holder(seat)
        problems[seat] = ahead.apply(table, seat, orders.partners(holder.seats, seat) if holder else [])
    move_bots(table)
    for member in game.members:
        member.absences = [away for away in member.absences if away[1] > now]
    minor = phase.kind != next(iter(table.rules.kinds))
    only_bots = all(game.seats[seat].status == "bot" for seat in phase.waiting)
    all_in = not timetable.silent(turn) and not timetable.owing(game, turn)
    turn.prepared = minor and not phase.gm and (only_bots or (game.policy.run_ahead and all_in))
    return problems


def move_bots(table: Table) -> None:
    for seat in () if table.turn.draw else timetable.silent(table.turn):
        if table.game.seats[seat].status == "bot":
            dice = table.dice(f"bot:{seat}:{table.turn.phase.code}")
            orders.submit(table, seat, table.rules.bot(table.view(seat), dice), table.now)


def play(table: Table, due: datetime) -> None:
    """Adjudicate the open phase, open the next, and mail the results."""
    game, turn = table.game, table.turn
    before = game.snapshot
    cup = chance.cup(table)
    outcome = table.rules.resolve(table.state(), orders.filed(turn), cup)
    rolled = chance.record(table, cup)
    seats = {name: [seat.status, seat.misses, len(seat.holders)] for name, seat in game.seats.items()}
    dropouts = _mark_conduct(table)
    table.keep(outcome.state)
    table.log(
        "played",
        previous=game.last_played,
        before=before,
        after=game.snapshot,
        turn=turn.model_dump(mode="json", exclude={"ballots", "waits", "reminders", "draw"}),
        events=[vars(event) for event in outcome.events],
        seats=seats,
        dice=rolled,
    )
    game.last_played = game.serial
    following = table.rules.phase(outcome.state)
    problems = {}
    if isinstance(following, Finished):
        endings.close(table, "win", list(following.winners))
    else:
        deadline = _next_deadline(table, turn, following, due)
        problems = open_phase(
            table, following, turn.number + 1, deadline, teams.carried(table, outcome.events)
        )
        if game.policy.last_year is not None and following.year > game.policy.last_year:
            endings.close(table, "year_limit", game.survivors)
        elif game.pause:
            game.pause.since = table.now
    results.mail(table, table.audience, results.Played(turn, outcome.events, rolled), problems)
    if not game.ending:
        standbys.drop(table, [seat for seat in dropouts if seat not in game.out])


def _next_deadline(table: Table, turn: Turn, phase: Phase, due: datetime) -> datetime:
    game, now = table.game, table.now.replace(microsecond=0)
    planned = timetable.planned(game, phase, turn.number + 1)
    if planned and planned > now:
        return planned
    calendar, pace = timetable.calendar(game, phase), timetable.pace(game, phase)
    deadline = calendar.after_running(turn.deadline, due, max(now, due), pace)
    if turn.after_downtime and isinstance(pace, Span):
        return max(deadline, calendar.in_full(now, pace))
    return deadline


def _mark_conduct(table: Table) -> list[str]:
    """Add this phase to each player's record, and return the seats that have now missed too many."""
    game, turn = table.game, table.turn
    silent, dropouts = timetable.silent(turn), []
    for name in () if turn.phase.optional else turn.phase.waiting:
        seat, holder = game.seats[name], game.holder(name)
        # Nobody is late for a phase that the GM ran ahead of time.
        if holder is None or name in game.out or (name in silent and turn.forced):
            continue
        mark = "missed" if name in silent else "late" if name in turn.late else "on_time"
        table.office.store.people.mark(holder.address, game.name, game.serial, mark)
        # One person's seats drop out together, or not at all.
        if any(own in turn.phase.waiting and own not in silent for own in holder.seats):
            seat.misses = 0
        elif turn.phase.kind == next(iter(table.rules.kinds)):
            seat.misses += 1
            if seat.status == "playing" and seat.misses >= game.policy.dropout_after:
                dropouts.append(name)
    return dropouts


def roll_back(table: Table, undone: list[Entry]) -> None:
    """Reopen the first of these phases, with the orders that were on file for it."""
    game, first = table.game, undone[0].data
    for entry in undone:
        for name in game.seats:
            for tenure in game.seats[name].holders:
                table.office.store.people.unmark(tenure.address, game.name, entry.serial)
    for name, (status, misses, holders) in first["seats"].items():
        seat = game.seats[name]
        if len(seat.holders) == holders and seat.status in ("playing", "dropped"):
            seat.misses = misses
            if status == "playing":
                standbys.reinstate(table, name)
    old = Turn.model_validate(first["turn"])
    chance.reopen(table)
    game.last_played = first["previous"]
    table.keep(table.state(first["before"]))
    open_phase(table, old.phase, old.number, timetable.full_time(game, old.phase, table.now), old.charges)
    table.turn.filed = old.filed
    # With every order on file already, an early run would undo the rollback before anybody could write.
    table.turn.prepared = False
    for filing in table.turn.filed.values():
        filing.complete = False
    if game.pause:
        game.pause.since = table.now
    table.log("rolled_back", to=old.phase.code)
