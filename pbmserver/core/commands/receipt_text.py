"""The text of a receipt: what a letter's commands did, and the orders now on file."""

import re
from typing import Any

from pbmserver.core.commands import doubts
from pbmserver.core.commands.request import Request
from pbmserver.core.game import at_once, endings, orders, teams
from pbmserver.core.notify.templates import Phrase
from pbmserver.core.parsing import game_lines
from pbmserver.core.phases import ahead
from pbmserver.ruleset import GM, Problem

_GUIDANCE = re.compile(r"(?i)\W*(help|rules)\b")


def render(request: Request) -> str:
    session, game, member = request.session, request.game, request.member
    turn = game.open_turn
    problems = [
        *request.problems,
        *(problem for reading in request.readings.values() for problem in reading.problems),
    ]
    seats: list[dict[str, Any]] = [
        {
            "name": seat,
            "reading": request.readings.get(seat) or orders.standing(session, seat),
            "waiting": seat in turn.phase.waiting or seat == GM,
            "team": teams.render_team(session, seat, member),
            "plans": ahead.pending(session, seat) if seat != GM else [],
            "wishes": _wishes(request, seat),
            "unwritten": _unwritten(request, seat),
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
    brief = _needs_no_orders(request)
    closing = Phrase(
        "letters.closing",
        sentence=endings.sentence(session),
        unread=bool(request.unread),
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
        unread=_unread(request),
        offer=_offer(request),
        problems=[
            Problem(request.blank(p.line), request.blank(p.reason), p.readings)
            for p in dict.fromkeys(problems)
        ],
        warnings=[request.blank(text) for reading in request.readings.values() for text in reading.warnings],
        answers=answers,
        seats=[] if brief else seats,
        silent=[
            s["name"]
            for s in seats
            if brief and s["waiting"] and not (s["unwritten"] or orders.on_file(session, s["name"]))
        ],
        turn=turn,
        over=game.ending is not None,
        closing=session.mailer.say(closing, member),
        figures=request.figures,
    )


def _unwritten(request: Request, seat: str) -> str:
    """Say what a seat's turn consists of, if it has no orders on file and yet is no pass."""
    session, phase = request.session, request.session.turn.phase
    if orders.on_file(session, seat) or seat not in phase.waiting:
        return ""
    files = orders.filing(session, seat).files if orders.files_only(session, seat) else []
    called = any(call.seat == seat and call.phase == phase.code for call in at_once.answered(session))
    phrase = Phrase("at_once.unwritten", seat=seat, phase=phase, files=files, called=called)
    return session.mailer.say(phrase, request.member) if files or called else ""


def _needs_no_orders(request: Request) -> bool:
    """Say whether the letter was only press, HELP or RULES, so that its receipt need not list the orders."""
    said = [(answer.line, answer.phrase.key if answer.phrase else "") for answer in request.answers]
    press = [key.startswith("press.") or key == "teams.sent" or _GUIDANCE.match(line) for line, key in said]
    others = [line for (line, _), is_press in zip(said, press, strict=True) if line and not is_press]
    return any(press) and not (others or request.gave_orders or request.ordered)


def _unread(request: Request) -> dict[str, object] | None:
    game, turn, member = request.game, request.game.open_turn, request.member
    sentences = [*(each for reading in request.readings.values() for each in reading.unread), *request.unread]
    if not sentences or game.ending:
        return None
    capitals = (word for each in sentences for word in re.findall(r"\b[A-Z]{4,}\b", each))
    advice = Phrase(
        "doubts.about_unread",
        orders=bool(request.readings),
        plain=request.has_said("plain.passed_on", "plain.not_passed_on", "plain.offer"),
        offered=request.has_said("plain.offer"),
        not_undone=not any(game_lines.UNDO.search(answer.line) for answer in request.answers)
        and any(map(game_lines.UNDO.search, sentences)),
        command=next((word for word in capitals if word.lower() in game_lines.GRAMMAR.openers), None),
        undo=any(
            orders.on_file(request.session, seat) != request.before[seat][0].orders
            for seat in request.ordered
        ),
        waits=turn and turn.in_doubt and (game.policy.early or turn.phase.runs != "deadline"),
        seat=request.by_gm and member.seats[0],
        called=bool(request.calls),
    )
    return {
        "sentences": doubts.quoted(request, sentences),
        "more": max(0, len(set(sentences)) - doubts.MAX_QUOTED),
        "advice": request.session.mailer.say(advice, member),
    }


def _offer(request: Request) -> str:
    """Say what YES would file."""
    session, member = request.session, request.member
    spelt = [
        request.blank(order)
        for seat, reading in request.readings.items()
        if reading.queried
        for order in session.read(seat, "\n".join(reading.queried), ()).spelt or reading.queried
    ]
    seat, calls = request.by_gm and member.seats[0], session.rules.acts_at_once
    phrase = Phrase("doubts.offer", orders=spelt, seat=seat, calls=calls)
    return session.mailer.say(phrase, member) if spelt else ""


def _wishes(request: Request, seat: str) -> list[str]:
    turn = request.session.turn
    if request.member.team or (seat not in turn.ballots and seat not in turn.waits):
        return []
    phrase = Phrase("letters.wishes", ballot=turn.ballots.get(seat), wait=seat in turn.waits)
    return [wish for wish in request.session.mailer.say(phrase, request.member).split("\n\n") if wish]
