"""The GM's commands."""

from datetime import datetime, time

from pbmserver.config import times
from pbmserver.config.policy import BOT
from pbmserver.core.commands import names
from pbmserver.core.commands.request import MASTER, Needs, Reply, Request, verb
from pbmserver.core.game import endings, orders, pictures, timetable
from pbmserver.core.notify.templates import Phrase, Refusal, when
from pbmserver.core.parsing.script import Command
from pbmserver.core.phases import bots, deadlines, results, standbys, turns
from pbmserver.core.setup import forming, reconfigure
from pbmserver.dice import seeded
from pbmserver.mail.addresses import checked_address
from pbmserver.mailboxes import is_among
from pbmserver.ruleset import Finished, Outcome

RUNNING = MASTER | Needs.TURN
OPEN = RUNNING | Needs.UNSEALED
MAX_LETTER_SHOWN = 20_000
MAX_LETTERS_SHOWN = 50


def _future(request: Request, text: str) -> datetime | Phrase:
    policy = request.game.policy
    try:
        moment = times.moment(
            text, request.arrived, policy.zone, policy.calendar(request.game.clock).clock or time(23, 30)
        )
    except ValueError as error:
        return Refusal("letters.bad_value", fix=str(error))
    if not request.session.now < moment < request.session.now + 5 * times.LONGEST:
        return Refusal("master.not_future", moment=moment)
    return moment


def _address(request: Request, text: str) -> str | Phrase:
    try:
        address = checked_address(text)
    except ValueError as error:
        return Refusal("letters.bad_value", fix=str(error))
    return Refusal("master.own_address") if request.context.server.judge.owns(address) else address


@verb("deadline", "grace", "not_before", needs=OPEN)
def set_time(request: Request, command: Command) -> Reply:
    session, turn = request.session, request.session.turn
    moment = _future(request, command.args[0])
    if isinstance(moment, Phrase):
        return moment
    if command.name == "deadline":
        deadlines.move(session, moment, "gm")
        if (wrong := request.game.wrong_clock) and (wrong.replay or wrong.unsure):
            if wrong.replay:
                request.note(Phrase("recovery.results_stand"))
            wrong.replay, wrong.unsure = None, False
        return Phrase("master.deadline", deadline=moment)
    if command.name == "not_before":
        turn.not_before = moment
    elif moment < turn.deadline:
        return Refusal("master.grace_before_deadline")
    else:
        turn.grace_end = moment
        turn.stage = "open" if turn.stage == "open" else "grace"
    session.mailer.announce(Phrase(f"master.{command.name}", phase=turn.phase, moment=moment))
    return Phrase("master.done")


@verb("process", needs=OPEN)
def process(request: Request, command: Command) -> Reply:
    session, turn = request.session, request.session.turn
    if command.args[0]:
        named = session.find_phase(command.args[0])
        if named is None or named.rank != turn.phase.rank:
            return Refusal("master.wrong_phase", phase=turn.phase)
    turn.forced = True
    request.touch()
    session.log("forced", by=request.member.address)
    session.mailer.announce(Phrase("master.forced", phase=turn.phase), but=[request.member])
    return Phrase("master.processing", phase=turn.phase)


@verb("preview", needs=RUNNING | Needs.NEUTRAL)
def preview(request: Request, command: Command) -> Reply:
    session = request.session
    # Use separate dice, so that a preview does not reveal the real rolls.
    outcome = session.rules.resolve(
        session.state(), orders.filed(session.turn), seeded(session.game.seed, "preview")
    )
    request.show(
        pictures.describe(session, "preview", request.game.viewpoint(request.member), outcome.events)
    )
    return Phrase("master.preview", phase=session.turn.phase), session.mailer.report(
        "events", events=outcome.events
    )


@verb("replace", needs=RUNNING)
def replace(request: Request, command: Command) -> Reply:
    session = request.session
    word, newcomer = command.args if len(command.args) == 2 else command.args[0].rpartition(" ")[::2]
    if not word:
        return Refusal("master.replace_form")
    seat = session.seat(word)
    if seat is None or session.game.seats[seat].status == "unplayed":
        return names.unknown(session, word)
    if seat in session.game.out:
        return Refusal("seats.eliminated", seat=seat)
    if newcomer.lower() == BOT:
        reconfigure.give_to_bot(session, [seat])
        return Phrase("master.done")
    address = _address(request, newcomer)
    if isinstance(address, Phrase):
        return address
    if request.game.hides_names and not request.member.neutral_gm:
        return Refusal("master.you_play")
    if (owner := session.game.member(address)) and owner.second_address(address) and seat not in owner.seats:
        return Refusal("addresses.is_second", address=address, main=owner.address)
    member = session.game.admit(address)
    if member.gm and session.game.setup.blind:
        return Refusal("master.blind")
    if seat in member.seats:
        return Refusal("master.already_holds", seat=seat)
    # A GM who plays could otherwise read a rival's orders by handing the seat to a friend.
    standbys.hand_over(session, [seat], member, "gm", keep_orders=request.member.neutral_gm)
    return Phrase("master.done")


@verb("eject", needs=MASTER)
def eject(request: Request, command: Command) -> Reply:
    session, game = request.session, request.game
    seat = session.seat(command.args[0])
    if seat is None and game.hides_names and not request.member.neutral_gm:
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
        standbys.dismiss(session, member)
    if seats:
        standbys.unseat(session, seats, "ejected")
        session.mailer.announce(standbys.vacancy(session, "seats.ejected", seats))
    else:
        session.mailer.tell([member], Phrase("seats.ejected_you", game=game.name, seats=[]))
    return Phrase("master.done")


@verb("correct", "correct_below", needs=OPEN)
def correct(request: Request, command: Command) -> Reply:
    session, game, turn = request.session, request.game, request.session.turn
    if game.setup.blind and not request.member.neutral_gm:
        return Refusal("master.you_play")
    text = command.args[0].replace(";", "\n") if command.args else "\n".join(command.body)
    outcome = session.rules.amend(session.state(), text)
    if not isinstance(outcome, Outcome):
        return Refusal("master.not_corrected"), session.mailer.render(
            "trial.txt", events="", problems=outcome, refused=True
        )
    phase = session.rules.phase(outcome.state)
    if isinstance(phase, Finished):
        return Refusal("master.would_win")
    session.save_state(outcome.state)
    if phase.rank == turn.phase.rank:
        turn.phase = phase
        orders.reread(session)
        bots.move(session)
    else:
        turns.open_phase(
            session, phase, turn.number, timetable.full_time(game, phase, session.now), turn.charges
        )
    request.touch()
    standbys.call_for_empty_seats(session)
    changes = session.mailer.report("events", events=results.visible(outcome.events, ()))
    session.log("corrected", text=text, by=request.member.address)
    session.mailer.publish(Phrase("master.corrected"), changes)
    results.brief(session, session.mailer.audience, Phrase("master.corrected"), changes)
    return Phrase("master.done")


@verb("rollback", needs=MASTER | Needs.STARTED)
def rollback(request: Request, command: Command) -> Reply:
    session, text = request.session, command.args[0]
    played = session.played()
    turns_played = [entry.data["turn"] for entry in played]
    named = session.find_phase(text) if text else None
    found = [
        index
        for index, turn in enumerate(turns_played)
        if not text
        or text.lstrip("0") == str(turn["number"])
        or (named and named.rank == turn["phase"]["rank"])
    ]
    if not found and named and named.rank == session.turn.phase.rank:
        # During its retreats, "Spring 1901" names the open phase, but here it means the moves before them.
        titles = [turn["phase"]["title"].lower() for turn in turns_played]
        found = [index for index, title in enumerate(titles) if title.startswith(f"{text.lower()} ")]
    if not found:
        return Refusal(
            "master.nothing_to_roll_back", phases=[turn["phase"]["title"] for turn in turns_played[-4:]]
        )
    turns.roll_back(session, played[found[-1] :])
    phrase = Phrase("master.rolled_back", phase=session.turn.phase, deadline=session.turn.deadline)
    session.mailer.publish(phrase)
    results.brief(session, session.mailer.audience, phrase)
    return Phrase("master.deadline", deadline=session.turn.deadline)


@verb("promote", needs=MASTER)
def promote(request: Request, command: Command) -> Reply:
    address = _address(request, command.args[0])
    if isinstance(address, Phrase):
        return address
    deputy = request.game.admit(address)
    if request.game.setup.blind and (deputy.order_seats or deputy.entrant):
        return Refusal("master.blind")
    deputy.gm = True
    request.session.log("promoted", address=address)
    request.session.mailer.announce(Phrase("master.promoted", address=address))
    return Phrase("master.done")


@verb("terminate", needs=MASTER)
def terminate(request: Request, command: Command) -> Reply:
    if request.game.ending:
        return Refusal("letters.game_over", game=request.game.name)
    endings.end(request.session, "terminated", [])
    return Phrase("master.done")


@verb("begin", needs=MASTER)
def begin(request: Request, command: Command) -> Reply:
    if request.game.status != "forming":
        return Refusal("master.already_started")
    forming.start(request.session)
    return Phrase("master.done")


@verb("letters", needs=MASTER | Needs.NEUTRAL)
def letters(request: Request, command: Command) -> Reply:
    """Show the evidence for a dispute: each letter as it arrived, how it was read, and its receipt."""
    session, store = request.session, request.context.store
    who, phase_text = command.args
    seat = session.seat(who)
    if seat is None and "@" not in who and who.lower() != "all":
        return names.unknown(session, who)
    phase = session.find_phase(phase_text) if phase_text and request.game.turn else None
    if phase_text and phase is None:
        return Refusal(
            "master.no_such_phase", text=phase_text, example=request.game.turn and session.turn.phase
        )
    found = [
        letter
        for letter in store.inbox.of_game(request.game.name)
        if is_among(who.lower(), ["all", letter.sender]) or seat in letter.data.get("seats", ())
        if phase is None or letter.data.get("phase") == phase.code
    ]
    shown = [
        {
            "letter": letter,
            "arrived": when(letter.arrived, session.mailer.zones(request.member)),
            "raw": store.inbox.raw(letter.id)[:MAX_LETTER_SHOWN].decode(errors="replace"),
            "receipt": store.outbox.text(letter.data.get("receipt") or ""),
        }
        for letter in found[-MAX_LETTERS_SHOWN:]
    ]
    return Phrase("master.letters", found=len(found), shown=len(shown)), session.mailer.render(
        "letters.txt", letters=shown, titles={phase.code: phase.title for phase in session.phases()}
    )
