"""The text of a receipt: what a letter's commands did, and the orders now on file."""

from pbmserver.core.commands.request import Request
from pbmserver.core.game import endings, orders, teams
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.phases import ahead
from pbmserver.ruleset import GM, Problem


def render(request: Request) -> str:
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
            "team": teams.render_team(session, seat, member),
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
