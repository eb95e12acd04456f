"""What a letter leaves in doubt, and the commands that settle it: UNDO, YES, OK, NO and DROP."""

from collections.abc import Sequence

from pbmserver.core.commands.request import OWN, Needs, Reply, Request, verb
from pbmserver.core.game import orders, teams
from pbmserver.core.game.record import LastLetter, Undo
from pbmserver.core.identity.held import Held
from pbmserver.core.notify.templates import Phrase, Refusal
from pbmserver.core.parsing import game_lines
from pbmserver.core.parsing.script import Command

COMMANDS = ("undo", "yes", "okay", "no")
MAX_QUOTED = 20
MAX_QUOTE_LENGTH = 300


def quoted(request: Request, sentences: list[str]) -> list[str]:
    """Return the first sentences, blanked and shortened, as they are stored and printed."""
    blanked = (" ".join(request.blank(each).split()) for each in list(dict.fromkeys(sentences))[:MAX_QUOTED])
    return [text if len(text) <= MAX_QUOTE_LENGTH else f"{text[:MAX_QUOTE_LENGTH]}..." for text in blanked]


def remember(request: Request) -> None:
    """Record this as the writer's latest letter, for each seat that they order for."""
    turn = request.session.turn
    turn.letters += 1
    refused = [
        answer.line for answer in request.answers if answer.line and isinstance(answer.phrase, Refusal)
    ]
    for seat in request.game.orders_for(request.member):
        reading, writers = request.readings.get(seat), turn.latest.setdefault(seat, {})
        last = writers.setdefault(request.member.id, LastLetter())
        unread = request.not_understood(seat)
        problems = [problem.line for problem in (*(reading.problems if reading else ()), *request.problems)]
        undo = _undo_for(request, seat)
        if last.queried and request.session.rules.acts_at_once and not request.asked_again:
            _note_unmade(request, last.queried, reading.queried if reading else ())
        if undo or unread or (reading and reading.queried):
            last.number, last.at, last.by_gm = turn.letters, request.at, request.by_gm
            last.queried, last.undo = list(reading.queried if reading else ()), undo or last.undo
        elif request.unsettled:
            continue
        if last.blocks:
            request.touch()
        last.doubts = quoted(request, [*unread, *problems, *refused])
        last.only_queried = set(unread) <= set(problems)
        last.blocks = bool(unread or (reading and reading.queried))


def _note_unmade(request: Request, waiting: list[str], asked_anew: Sequence[str]) -> None:
    """A receipt lists the orders on file, but would not show that a call at once is missing."""
    repeated = {*asked_anew, *(call.line for call in request.calls)}
    if lines := [line for line in waiting if line not in repeated]:
        request.note(Phrase("at_once.unmade", lines=quoted(request, lines)))


def _undo_for(request: Request, seat: str) -> Undo | None:
    """Return what UNDO will need, or None if the letter had no orders for the seat."""
    if seat not in request.ordered:
        return None
    (before, marked), session = request.before[seat], request.session
    known = set(before.dated)
    return Undo(
        number=session.turn.letters,
        at=request.at,
        by_gm=request.by_gm,
        before=before,
        added=[order for order, at in orders.filing(session, seat).dated if (order, at) not in known],
        marked=sorted(set(teams.marked(session, seat, request.member)) - set(marked)),
    )


def _latest(request: Request) -> dict[str, LastLetter]:
    latest = request.game.turn.latest if request.game.turn else {}
    found = {
        seat: latest.get(seat, {}).get(request.member.id) for seat in request.game.orders_for(request.member)
    }
    return {seat: last for seat, last in found.items() if last}


def pending(request: Request) -> dict[str, LastLetter]:
    """Return, by seat, the writer's letter that a YES would settle."""
    return {seat: last for seat, last in _latest(request).items() if last.queried or last.blocks}


def calls_wait(request: Request) -> bool:
    """Say whether a YES would have calls answered at once."""
    return request.session.rules.acts_at_once and any(last.queried for last in pending(request).values())


def note_unclear_yes(request: Request, lines: Sequence[str]) -> None:
    """A line such as "Yes, and then I'm done" makes no call, so READY beside it must not end the turn."""
    if calls_wait(request):
        request.unread += [line.strip() for line in lines if game_lines.opens_with_yes(line)]


def held_press(request: Request) -> list[Held]:
    return [kept for kept in request.held_letters() if kept.kind == "press"]


def still_held(request: Request) -> Phrase:
    return Refusal("held.still_held", press=bool(held_press(request)))


@verb("drop", needs=OWN)
def drop(request: Request, command: Command) -> Reply:
    """Forget the held letter that the writer was asked about, or else their one piece of held press."""
    asked_about = [kept for kept in request.held_letters() if kept.code == request.query]
    meant = asked_about if request.query else held_press(request)
    if len(meant) != 1:
        return Refusal("held.not_dropped", several=bool(meant))
    request.context.store.inbox.release(meant[0].code)
    return Phrase("held.dropped", held=meant[0], arrived=meant[0].arrived)


def _means_another(request: Request, letter: LastLetter | Undo) -> Phrase | None:
    """Refuse unless this is the letter that the writer has in mind."""
    if request.answering is None and letter.at:
        if any(kept.arrived > letter.at for kept in request.held_letters()):
            return still_held(request)
    elif (request.answering or 0) < letter.number:
        return Refusal("doubts.another_letter")
    return Refusal("doubts.another_writer") if letter.by_gm != request.by_gm else None


@verb("undo", needs=OWN | Needs.TURN | Needs.UNSEALED)
def undo(request: Request, command: Command) -> Reply:
    session, member, latest = request.session, request.member, _latest(request)
    every = {seat: last.undo for seat, last in latest.items() if last.undo}
    letter = max(every.values(), key=lambda each: each.number, default=None)
    if letter is None or letter.done:
        return Refusal("doubts.nothing_to_undo", again=letter is not None)
    if refusal := _means_another(request, letter):
        return refusal
    meant = {seat: each for seat, each in every.items() if each.number == letter.number}
    filings = {seat: orders.without(session, seat, each) for seat, each in meant.items()}
    if member.team and not teams.may_restore(session, member, filings[member.team].orders):
        return Refusal("doubts.reassigned")
    for seat, each in meant.items():
        request.restore(seat, filings[seat])
        marked = teams.marked(session, seat, member)
        marked[:] = [piece for piece in marked if piece not in each.marked]
        each.done, latest[seat].queried = True, []
    return Phrase("doubts.undone", at=letter.at)


@verb("yes", "okay", "no", needs=OWN | Needs.TURN | Needs.UNSEALED)
def settle(request: Request, command: Command) -> Reply:
    letters = pending(request)
    if not letters:
        return still_held(request) if held_press(request) else Phrase("doubts.no_doubt")
    latest = max(_latest(request).values(), key=lambda last: last.number)
    # The receipt for a vote or for press may quote talk too, and clearing that files nothing.
    harmless = request.answering == 0 and not any(last.queried for last in letters.values())
    if not harmless and (refusal := _means_another(request, latest)):
        return refusal
    queried = {seat: last.queried for seat, last in letters.items() if last.number == latest.number}
    if any(queried.values()) and command.name == "okay":
        request.asked_again = True  # "OK, thanks" may only acknowledge that nothing was filed.
        return Refusal("doubts.yes_or_no")
    for seat, offered in queried.items():
        letters[seat].queried = []
        if offered and command.name == "yes":
            request.submit(seat, "\n".join(offered))
    if command.name == "no":
        # Said of unread text, "No" may mean that it was more than talk, so that doubt stands.
        stands = not all(last.only_queried for last in letters.values())
        return (Refusal if stands else Phrase)(
            "doubts.declined",
            queried=any(queried.values()),
            stands=stands,
            calls=request.session.rules.acts_at_once,
        )
    if any(reading.at_once for reading in request.readings.values()):
        return None  # Their results are the answer.
    return Phrase("doubts.settled", filed=any(queried.values()))
