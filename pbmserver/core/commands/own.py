"""A member's own affairs: password, key, address, time zone, plain text, WAIT, READY and absences."""

from datetime import time, timedelta

from pbmserver import times
from pbmserver.core import held, orders
from pbmserver.core.game import new_seed
from pbmserver.core.script import Command
from pbmserver.core.visit import OWN, PLAYER, Needs, Reply, Visit, verb
from pbmserver.core.wording import Phrase, Refusal
from pbmserver.mail.addresses import checked_address
from pbmserver.ruleset import GM
from pbmserver.schedule import DAY

MAX_ABSENCES = 3


@verb("password", needs=OWN)
def password(visit: Visit, command: Command) -> Reply:
    set_password(visit, command)
    return Phrase("letters.password_set", game=visit.game.name)


def set_password(visit: Visit, command: Command) -> None:
    member = visit.member
    if command.password:
        member.password, member.wrong_guesses, member.next_guess = command.password, 0, None


@verb("new_key", needs=OWN)
def new_key(visit: Visit, command: Command) -> Reply:
    visit.member.seed = new_seed()
    return Phrase("letters.new_key")


@verb("address", needs=OWN)
def address(visit: Visit, command: Command) -> Reply:
    try:
        new = checked_address(command.args[0] or visit.sender)
    except ValueError as error:
        return Refusal("letters.bad_value", fix=str(error))
    if new == visit.member.address or visit.office.server.judge.owns(new):
        return Refusal("letters.same_address", address=visit.member.address)
    # Whether the address is another member's is said only to that address: the game may be anonymous.
    held.ask_new_address(visit, new)
    return Phrase("letters.address_asked", address=new)


@verb("timezone", needs=OWN)
def timezone(visit: Visit, command: Command) -> Reply:
    try:
        zone = times.zone_name(command.args[0])
    except ValueError as error:
        return Refusal("letters.bad_value", fix=str(error))
    visit.office.store.people.prefer(visit.member.address, timezone=zone)
    return Phrase("deadlines.timezone", zone=zone)


@verb("plain", "html", needs=OWN)
def plain(visit: Visit, command: Command) -> Reply:
    visit.office.store.people.prefer(visit.member.address, plain=command.name == "plain")
    return Phrase("letters.plain", plain=command.name == "plain")


@verb("wait", "no_wait", needs=PLAYER)
def wait(visit: Visit, command: Command) -> Reply:
    for seat in visit.member.seats:
        visit.table.turn.set_wait(seat, command.name == "wait")
    visit.touch()
    return Phrase("deadlines.wait", wait=command.name == "wait", early=visit.game.policy.early)


@verb("ready", "not_ready", needs=OWN | Needs.TURN | Needs.UNSEALED)
def ready(visit: Visit, command: Command) -> Reply:
    table, turn = visit.table, visit.table.turn
    seats = [seat for seat in visit.game.orders_for(visit.member) if seat in turn.phase.asked]
    if visit.member.team:
        return Refusal("teams.only_commander")
    if not seats or turn.phase.runs == "deadline":
        return Refusal("deadlines.not_on_your_word", asked=bool(seats))
    for seat in seats if command.name == "ready" else ():
        reading = visit.readings.setdefault(seat, orders.standing(table, seat))
        if reading.problems or reading.warnings:
            return Refusal("deadlines.not_ready_yet")
        if seat == GM and reading.missing:
            return Refusal("deadlines.gm_not_ready", missing=reading.missing)
    for seat in seats:
        turn.set_ready(seat, command.name == "ready")
        turn.set_wait(seat, False)
    visit.touch()
    return Phrase("deadlines.ready", ready=command.name == "ready", alone=set(turn.phase.asked) <= set(seats))


@verb("absence", needs=PLAYER)
def absence(visit: Visit, command: Command) -> Reply:
    policy, member = visit.game.policy, visit.member
    first, last = command.args
    try:
        start = times.moment(first, visit.arrived, policy.zone, time(0))
        end = (
            times.moment(last, start, policy.zone, time(23, 59))
            if last
            else start + DAY - timedelta(minutes=1)
        )
    except ValueError as error:
        return Refusal("letters.bad_value", fix=str(error))
    if end <= start or end <= visit.at:
        return Refusal("deadlines.absence_past")
    # Absences laid end to end would get round the limit.
    joined = [(a, b) for a, b in member.absences if a - DAY <= end and start <= b + DAY] + [(start, end)]
    longest = times.LONGEST if visit.by_gm else times.length(policy.max_absence)
    if max(b for _, b in joined) - min(a for a, _ in joined) > longest:
        return Refusal("deadlines.absence_too_long", longest=longest)
    if len(member.absences) >= MAX_ABSENCES:
        return Refusal("deadlines.too_many_absences", most=MAX_ABSENCES)
    member.absences.append((start, end))
    return Phrase("deadlines.absence", start=start, end=end, covers=start <= visit.table.turn.deadline <= end)


@verb("no_absence", needs=PLAYER)
def no_absence(visit: Visit, command: Command) -> Reply:
    member, zone = visit.member, visit.game.policy.zone
    kept = []
    if command.args[0]:
        try:
            day = times.moment(command.args[0].lower().partition(" to ")[0], visit.arrived, zone, time(0))
        except ValueError as error:
            return Refusal("letters.bad_value", fix=str(error))
        kept = [(start, end) for start, end in member.absences if not start - DAY < day <= end]
    cancelled, member.absences = len(member.absences) - len(kept), kept
    return Phrase("deadlines.absences_cancelled", count=cancelled)
