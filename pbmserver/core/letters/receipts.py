"""The answer that every letter gets."""

import re
from dataclasses import replace
from zoneinfo import ZoneInfo

from pbmserver.config.schedule import HOUR
from pbmserver.core.commands.request import Request
from pbmserver.core.context import Context
from pbmserver.core.game import endings, orders, teams
from pbmserver.core.identity import held, keys
from pbmserver.core.notify.markup import Text, rich
from pbmserver.core.notify.outgoing import Envelope, Priority, RateLimit
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.phases import ahead
from pbmserver.mail.incoming.extract import Letter
from pbmserver.mail.outgoing.compose import Mail
from pbmserver.ruleset import GM, Problem


def body(request: Request) -> str:
    session, game, member = request.session, request.game, request.member
    turn = game.open_turn
    problems = [
        *request.problems,
        *(problem for reading in request.readings.values() for problem in reading.problems),
    ]
    seats = [
        {
            "name": seat,
            "reading": request.readings.get(seat) or orders.standing(session, seat),
            "waiting": seat in turn.phase.waiting or seat == GM,
            "team": teams.table_of(session, seat, member),
            "plans": ahead.pending(session, seat) if seat != GM else [],
            "wishes": _wishes(request, seat),
        }
        for seat in game.orders_for(member)
        if turn and request.proven and (seat not in game.out or seat in turn.phase.waiting)
        if seat != GM or turn.phase.gm == "must" or orders.on_file(session, GM)
    ]
    answers = [
        (
            request.blank(answer.line)[:200],
            session.mailer.say(answer.phrase, member) if answer.phrase else "",
            answer.enclosure,
        )
        for answer in request.answers
    ]
    closing = Phrase(
        "letters.closing",
        sentence=endings.sentence(session),
        turn=turn if member.belongs else None,
        paused=game.pause is not None,
        overdue=turn is not None and request.at > turn.deadline,
        deadline=turn and turn.deadline,
        may_end=turn is not None
        and turn.phase.runs == "ready"
        and not member.team
        and any(seat in turn.phase.asked and seat not in turn.ready for seat in game.orders_for(member)),
    )
    return session.mailer.render(
        "receipt.txt",
        problems=[
            Problem(request.blank(p.line), request.blank(p.reason), p.readings)
            for p in dict.fromkeys(problems)
        ],
        warnings=[request.blank(text) for reading in request.readings.values() for text in reading.warnings],
        answers=answers,
        seats=seats,
        turn=turn,
        closing=session.mailer.say(closing, member),
        figures=request.figures,
    )


def _wishes(request: Request, seat: str) -> list[str]:
    turn = request.session.turn
    if request.member.team or (seat not in turn.ballots and seat not in turn.waits):
        return []
    phrase = Phrase("letters.wishes", ballot=turn.ballots.get(seat), wait=seat in turn.waits)
    return [wish for wish in request.session.mailer.say(phrase, request.member).split("\n\n") if wish]


def send(request: Request, letter: Letter, *, was_member: bool) -> str | None:
    """Answer at the address on file, whatever the letter's From and Reply-To say."""
    session, member, context = request.session, request.member, request.context
    turn = session.game.open_turn
    rate_limit = held.strangers()
    if member.belongs or was_member:
        # A forger must not be able to use up the receipts that the player needs.
        purpose = f"receipt {session.game.name} {session.game.serial}" if request.proven else "unproven"
        latest = turn.deadline if turn and turn.deadline > session.now else session.now + HOUR
        rate_limit = RateLimit(purpose, context.server.replies_per_hour, latest if request.proven else None)
    text = session.mailer.render("notice.txt", parts=[body(request)])
    # An answer to this receipt is neither a reply to press nor a second confirmation.
    subject = held.CODE_IN_SUBJECT.sub("", request.blank(letter.subject))
    mail = _answer(letter, subject or session.mailer.subject("Receipt"), text)
    mail = replace(mail, figures=request.figures)
    return context.post(
        replace(session.mailer.envelope(member, Priority.ANSWER), rate_limit=rate_limit), mail
    )


def send_without_game(context: Context, letter: Letter, subject: str, *parts: Phrase | str) -> str | None:
    zones = context.zones(letter.sender, ZoneInfo("UTC"))
    worded = [context.templates.say(part, zones) if isinstance(part, Phrase) else part for part in parts]
    text = context.templates.text("notice.txt", judge=context.server.code, game=None, parts=worded)
    known = bool(context.store.games.of_member(letter.sender, 1))
    rate_limit = RateLimit("unproven", context.server.replies_per_hour) if known else held.strangers()
    return context.post(
        Envelope(letter.sender, Priority.ANSWER, rate_limit=rate_limit), _answer(letter, subject, text)
    )


def thread(letter: Letter) -> tuple[str, ...]:
    names = (*(letter.references or (letter.in_reply_to,)), letter.message_id) if letter.message_id else ()
    return tuple(name for name in names if keys.without_keys(name) == name)


def _answer(letter: Letter, subject: str, text: str) -> Mail:
    subject = subject if re.match(r"(?i)re:", subject) else f"Re: {subject or 'your letter'}"
    blanked = Text(keys.without_keys(text), lambda: keys.without_keys(rich(text)))
    return Mail(subject, blanked, answer=True, thread=thread(letter))
