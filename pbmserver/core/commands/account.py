"""A member's own settings: password, key, time zone, form of mail, WAIT, READY and absences."""

from datetime import time, timedelta

from pbmserver.config import times
from pbmserver.config.schedule import DAY
from pbmserver.core.commands.request import OWN, PLAYER, Needs, Reply, Request, verb
from pbmserver.core.game import orders
from pbmserver.core.notify.templates import Phrase, Refusal
from pbmserver.core.parsing.script import Command
from pbmserver.ruleset import GM

MAX_ABSENCES = 3


@verb("password", needs=OWN)
def password(request: Request, command: Command) -> Reply:
    set_password(request, command)
    return Phrase("letters.password_set", game=request.game.name)


def set_password(request: Request, command: Command) -> None:
    if command.password:
        request.member.set_password(command.password)


@verb("new_key", needs=OWN)
def new_key(request: Request, command: Command) -> Reply:
    request.member.replace_keys()
    return Phrase("letters.new_key")


@verb("timezone", needs=OWN)
def timezone(request: Request, command: Command) -> Reply:
    try:
        zone = times.zone_name(command.args[0])
    except ValueError as error:
        return Refusal("letters.bad_value", fix=str(error))
    request.context.store.people.prefer(request.member.address, timezone=zone)
    return Phrase("deadlines.timezone", zone=zone)


@verb("plain", "html", needs=OWN)
def plain(request: Request, command: Command) -> Reply:
    request.context.store.people.prefer(request.member.address, plain=command.name == "plain")
    return Phrase("letters.plain", plain=command.name == "plain")


@verb("digest", "no_digest", needs=OWN)
def digest(request: Request, command: Command) -> Reply:
    request.context.store.people.prefer(request.member.address, digest=command.name == "digest")
    if command.name == "no_digest":
        request.context.store.outbox.end_wait(request.member.address, request.at)
    return Phrase("budget.digest_chosen", on=command.name == "digest")


@verb("wait", "no_wait", needs=PLAYER)
def wait(request: Request, command: Command) -> Reply:
    for seat in request.member.seats:
        request.session.turn.set_wait(seat, command.name == "wait")
    request.touch()
    return Phrase("deadlines.wait", wait=command.name == "wait", early=request.game.policy.early)


@verb("ready", "not_ready", needs=OWN | Needs.TURN | Needs.UNSEALED)
def ready(request: Request, command: Command) -> Reply:
    session, turn = request.session, request.session.turn
    seats = [seat for seat in request.game.orders_for(request.member) if seat in turn.phase.asked]
    if request.member.team:
        return Refusal("teams.only_commander")
    if not seats or turn.phase.runs == "deadline":
        return Refusal("deadlines.not_on_your_word", asked=bool(seats))
    for seat in seats if command.name == "ready" else ():
        reading = request.readings.setdefault(seat, orders.standing(session, seat))
        if reading.problems or reading.warnings or request.not_understood(seat) or request.unsettled:
            return Refusal("deadlines.not_ready_yet")
        if seat == GM and reading.missing:
            return Refusal("deadlines.gm_not_ready", missing=reading.missing)
    for seat in seats:
        turn.set_ready(seat, command.name == "ready")
        turn.set_wait(seat, False)
        # The commander's word covers the team, or one subordinate's talk could hold up the turn.
        for last in turn.latest.get(seat, {}).values() if command.name == "ready" else ():
            last.blocks, last.doubts = False, []
    request.touch()
    bots = [name for name, seat in request.game.seats.items() if seat.status == "bot"]
    alone = set(turn.phase.asked) <= {*seats, *bots}
    return Phrase("deadlines.ready", ready=command.name == "ready", alone=alone)


@verb("absence", needs=PLAYER)
def absence(request: Request, command: Command) -> Reply:
    policy, member = request.game.policy, request.member
    first, last = command.args
    try:
        start = times.moment(first, request.arrived, policy.zone, time(0))
        end = (
            times.moment(last, start, policy.zone, time(23, 59))
            if last
            else start + DAY - timedelta(minutes=1)
        )
    except ValueError as error:
        return Refusal("letters.bad_value", fix=str(error))
    if end <= start or end <= request.at:
        return Refusal("deadlines.absence_past")
    # Absences laid end to end would get round the limit.
    joined = [(a, b) for a, b in member.absences if a - DAY <= end and start <= b + DAY] + [(start, end)]
    longest = times.LONGEST if request.by_gm else times.length(policy.max_absence)
    if max(b for _, b in joined) - min(a for a, _ in joined) > longest:
        return Refusal("deadlines.absence_too_long", longest=longest)
    if len(member.absences) >= MAX_ABSENCES:
        return Refusal("deadlines.too_many_absences", most=MAX_ABSENCES)
    member.absences.append((start, end))
    return Phrase(
        "deadlines.absence", start=start, end=end, covers=start <= request.session.turn.deadline <= end
    )


@verb("no_absence", needs=PLAYER)
def no_absence(request: Request, command: Command) -> Reply:
    member, zone = request.member, request.game.policy.zone
    kept = []
    if command.args[0]:
        try:
            day = times.moment(command.args[0].lower().partition(" to ")[0], request.arrived, zone, time(0))
        except ValueError as error:
            return Refusal("letters.bad_value", fix=str(error))
        kept = [(start, end) for start, end in member.absences if not start - DAY < day <= end]
    cancelled, member.absences = len(member.absences) - len(kept), kept
    return Phrase("deadlines.absences_cancelled", count=cancelled)
