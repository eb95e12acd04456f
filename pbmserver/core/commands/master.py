"""The GM's commands."""

from datetime import datetime, time

from pbmserver import times
from pbmserver.core import (
    deadlines,
    endings,
    forming,
    orders,
    reconfigure,
    results,
    standbys,
    timetable,
    turns,
)
from pbmserver.core.commands import names
from pbmserver.core.script import Command
from pbmserver.core.visit import MASTER, Needs, Reply, Visit, verb
from pbmserver.core.wording import Phrase, Refusal, when
from pbmserver.mail.addresses import checked_address
from pbmserver.policy import BOT
from pbmserver.ruleset import Finished, Outcome

RUNNING = MASTER | Needs.TURN
OPEN = RUNNING | Needs.UNSEALED
MAX_LETTER_SHOWN = 20_000
MAX_LETTERS_SHOWN = 50


def _future(visit: Visit, text: str) -> datetime | Phrase:
    policy = visit.game.policy
    try:
        moment = times.moment(
            text, visit.arrived, policy.zone, policy.calendar(visit.game.clock).clock or time(23, 30)
        )
    except ValueError as error:
        return Refusal("letters.bad_value", fix=str(error))
    if not visit.table.now < moment < visit.table.now + 5 * times.LONGEST:
        return Refusal("master.not_future", moment=moment)
    return moment


def _address(visit: Visit, text: str) -> str | Phrase:
    try:
        address = checked_address(text)
    except ValueError as error:
        return Refusal("letters.bad_value", fix=str(error))
    return Refusal("master.own_address") if visit.office.server.judge.owns(address) else address


@verb("deadline", "grace", "not_before", needs=OPEN)
def set_time(visit: Visit, command: Command) -> Reply:
    table, turn = visit.table, visit.table.turn
    moment = _future(visit, command.args[0])
    if isinstance(moment, Phrase):
        return moment
    if command.name == "deadline":
        deadlines.move(table, moment, "gm")
        return Phrase("master.deadline", deadline=moment)
    if command.name == "not_before":
        turn.not_before = moment
    elif moment < turn.deadline:
        return Refusal("master.grace_before_deadline")
    else:
        turn.grace_end = moment
        turn.stage = "open" if turn.stage == "open" else "grace"
    table.announce(Phrase(f"master.{command.name}", phase=turn.phase, moment=moment))
    return Phrase("master.done")


@verb("process", needs=OPEN)
def process(visit: Visit, command: Command) -> Reply:
    table, turn = visit.table, visit.table.turn
    if command.args[0]:
        named = table.rules.find_phase(table.view(None), command.args[0])
        if named is None or named.rank != turn.phase.rank:
            return Refusal("master.wrong_phase", phase=turn.phase)
    turn.forced = True
    visit.touch()
    table.log("forced", by=visit.member.address)
    table.announce(Phrase("master.forced", phase=turn.phase), but=visit.member)
    return Phrase("master.processing", phase=turn.phase)


@verb("preview", needs=RUNNING | Needs.NEUTRAL)
def preview(visit: Visit, command: Command) -> Reply:
    table = visit.table
    # Other dice than the real ones, so that a preview foretells no roll.
    outcome = table.rules.resolve(table.state(), orders.filed(table.turn), table.dice("preview"))
    visit.show(table.figure("preview", visit.game.viewpoint(visit.member), outcome.events))
    return Phrase("master.preview", phase=table.turn.phase), table.report("events", events=outcome.events)


@verb("replace", needs=RUNNING)
def replace(visit: Visit, command: Command) -> Reply:
    table = visit.table
    word, newcomer = command.args if len(command.args) == 2 else command.args[0].rpartition(" ")[::2]
    if not word:
        return Refusal("master.replace_form")
    seat = table.seat(word)
    if seat is None or table.game.seats[seat].status == "unplayed":
        return names.unknown(table, word)
    if newcomer.lower() == BOT:
        reconfigure.give_to_bot(table, [seat])
        return Phrase("master.done")
    address = _address(visit, newcomer)
    if isinstance(address, Phrase):
        return address
    if visit.game.hides_names and not visit.member.neutral_gm:
        return Refusal("master.you_play")
    member = table.game.admit(address)
    if member.gm and table.game.setup.blind:
        return Refusal("master.blind")
    if seat in member.seats:
        return Refusal("master.already_holds", seat=seat)
    # A GM who plays could otherwise read a rival's orders by handing the seat to a friend.
    standbys.hand_over(table, [seat], member, keep_orders=visit.member.neutral_gm)
    return Phrase("master.done")


@verb("eject", needs=MASTER)
def eject(visit: Visit, command: Command) -> Reply:
    table, game = visit.table, visit.game
    seat = table.seat(command.args[0])
    if seat is None and game.hides_names and not visit.member.neutral_gm:
        return Refusal("master.you_play")
    member = game.holder(seat) if seat else game.member(command.args[0].lower().strip("<>"))
    if member is None:
        return Refusal("master.nobody", word=command.args[0])
    seats = [seat] if seat else list(member.seats)
    if seats and game.open_turn is None:
        return (
            Refusal("letters.game_over", game=game.name) if game.ending else Refusal("seats.named_in_config")
        )
    if not seat:
        if game.masters == [member]:
            return Refusal("master.last_gm")
        member.gm = False
        standbys.dismiss(table, member)
    if seats:
        standbys.vacate(table, seats, "ejected")
    table.tell([member], Phrase("seats.ejected_you", game=game.name, seats=seats))
    if seats:
        table.announce(Phrase("seats.ejected", seats=seats))
        standbys.call_for_empty_seats(table)
    return Phrase("master.done")


@verb("correct", "correct_below", needs=OPEN)
def correct(visit: Visit, command: Command) -> Reply:
    table, game, turn = visit.table, visit.game, visit.table.turn
    if game.setup.blind and not visit.member.neutral_gm:
        return Refusal("master.you_play")
    text = command.args[0].replace(";", "\n") if command.args else "\n".join(command.body)
    outcome = table.rules.amend(table.state(), text)
    if not isinstance(outcome, Outcome):
        return Refusal("master.not_corrected"), table.render("trial.txt", events="", problems=outcome)
    phase = table.rules.phase(outcome.state)
    if isinstance(phase, Finished):
        return Refusal("master.would_win")
    table.keep(outcome.state)
    if phase.rank == turn.phase.rank:
        turn.phase = phase
        orders.reread(table)
        turns.move_bots(table)
    else:
        turns.open_phase(table, phase, turn.number, timetable.full_time(game, phase, table.now), turn.charges)
    visit.touch()
    changes = table.report("events", events=results.visible(outcome.events, ()))
    table.log("corrected", text=text, by=visit.member.address)
    table.publish(Phrase("master.corrected"), changes)
    results.brief(table, table.audience, Phrase("master.corrected"), changes)
    return Phrase("master.done")


@verb("rollback", needs=MASTER | Needs.STARTED)
def rollback(visit: Visit, command: Command) -> Reply:
    table, text = visit.table, command.args[0]
    played = table.played()
    turns_played = [entry.data["turn"] for entry in played]
    named = table.rules.find_phase(table.view(None), text) if text else None
    found = [
        index
        for index, turn in enumerate(turns_played)
        if not text
        or text.lstrip("0") == str(turn["number"])
        or (named and named.rank == turn["phase"]["rank"])
    ]
    if not found:
        return Refusal(
            "master.nothing_to_roll_back", phases=[turn["phase"]["code"] for turn in turns_played[-8:]]
        )
    turns.roll_back(table, played[found[-1] :])
    phrase = Phrase("master.rolled_back", phase=table.turn.phase, deadline=table.turn.deadline)
    table.publish(phrase)
    results.brief(table, table.audience, phrase)
    return Phrase("master.deadline", deadline=table.turn.deadline)


@verb("promote", needs=MASTER)
def promote(visit: Visit, command: Command) -> Reply:
    address = _address(visit, command.args[0])
    if isinstance(address, Phrase):
        return address
    deputy = visit.game.admit(address)
    if visit.game.setup.blind and (deputy.posts or deputy.entrant):
        return Refusal("master.blind")
    deputy.gm = True
    visit.table.log("promoted", address=address)
    visit.table.announce(Phrase("master.promoted", address=address))
    return Phrase("master.done")


@verb("terminate", needs=MASTER)
def terminate(visit: Visit, command: Command) -> Reply:
    if visit.game.ending:
        return Refusal("letters.game_over", game=visit.game.name)
    endings.end(visit.table, "terminated", [])
    return Phrase("master.done")


@verb("begin", needs=MASTER)
def begin(visit: Visit, command: Command) -> Reply:
    if visit.game.status != "forming":
        return Refusal("master.already_started")
    forming.start(visit.table)
    return Phrase("master.done")


@verb("letters", needs=MASTER | Needs.NEUTRAL)
def letters(visit: Visit, command: Command) -> Reply:
    """For a dispute: each letter as it arrived, how it was read, and its receipt."""
    table, store = visit.table, visit.office.store
    who, phase_text = command.args
    seat = table.seat(who)
    if seat is None and "@" not in who and who.lower() != "all":
        return names.unknown(table, who)
    phase = table.rules.find_phase(table.view(None), phase_text) if phase_text and visit.game.turn else None
    if phase_text and phase is None:
        return Refusal("master.no_such_phase", text=phase_text)
    found = [
        letter
        for letter in store.inbox.of_game(visit.game.name)
        if who.lower() in ("all", letter.sender) or seat in letter.data.get("seats", ())
        if phase is None or letter.data.get("phase") == phase.code
    ]
    shown = [
        {
            "letter": letter,
            "arrived": when(letter.arrived, table.zones(visit.member)),
            "raw": store.inbox.raw(letter.id)[:MAX_LETTER_SHOWN].decode(errors="replace"),
            "receipt": store.outbox.text(letter.data.get("receipt") or ""),
        }
        for letter in found[-MAX_LETTERS_SHOWN:]
    ]
    return Phrase("master.letters", found=len(found), shown=len(shown)), table.render(
        "letters.txt", letters=shown
    )
