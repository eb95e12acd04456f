"""The answer that every letter gets."""

import re
from dataclasses import replace
from zoneinfo import ZoneInfo

from pbmserver.core import ahead, endings, held, keys, orders, teams
from pbmserver.core.markup import Text, rich
from pbmserver.core.office import Envelope, Office, Priority, Ration
from pbmserver.core.visit import Visit
from pbmserver.core.wording import Phrase
from pbmserver.mail.compose import Mail
from pbmserver.mail.extract import Letter
from pbmserver.ruleset import GM, Problem
from pbmserver.schedule import HOUR


def body(visit: Visit) -> str:
    table, game, member = visit.table, visit.game, visit.member
    turn = game.open_turn
    problems = [
        *visit.problems,
        *(problem for reading in visit.readings.values() for problem in reading.problems),
    ]
    seats = [
        {
            "name": seat,
            "reading": visit.readings.get(seat) or orders.standing(table, seat),
            "waiting": seat in turn.phase.waiting or seat == GM,
            "team": teams.table_of(table, seat, member),
            "plans": ahead.pending(table, seat) if seat != GM else [],
            "wishes": _wishes(visit, seat),
        }
        for seat in game.orders_for(member)
        if turn and visit.proven and (seat not in game.out or seat in turn.phase.waiting)
        if seat != GM or turn.phase.gm == "must" or orders.on_file(table, GM)
    ]
    answers = [
        (
            visit.blank(answer.line)[:200],
            table.say(answer.phrase, member) if answer.phrase else "",
            answer.enclosure,
        )
        for answer in visit.answers
    ]
    closing = Phrase(
        "letters.closing",
        sentence=endings.sentence(table),
        turn=turn if member.belongs else None,
        paused=game.pause is not None,
        overdue=turn is not None and visit.at > turn.deadline,
        deadline=turn and turn.deadline,
        may_end=turn is not None
        and turn.phase.runs == "ready"
        and not member.team
        and any(seat in turn.phase.asked and seat not in turn.ready for seat in game.orders_for(member)),
    )
    return table.render(
        "receipt.txt",
        problems=[
            Problem(visit.blank(p.line), visit.blank(p.reason), p.readings) for p in dict.fromkeys(problems)
        ],
        warnings=[visit.blank(text) for reading in visit.readings.values() for text in reading.warnings],
        answers=answers,
        seats=seats,
        turn=turn,
        closing=table.say(closing, member),
        figures=visit.figures,
    )


def _wishes(visit: Visit, seat: str) -> list[str]:
    turn = visit.table.turn
    if visit.member.team or (seat not in turn.ballots and seat not in turn.waits):
        return []
    phrase = Phrase("letters.wishes", ballot=turn.ballots.get(seat), wait=seat in turn.waits)
    return [wish for wish in visit.table.say(phrase, visit.member).split("\n\n") if wish]


def send(visit: Visit, letter: Letter, *, was_member: bool) -> str | None:
    """Answer at the address on file, whatever the letter's From and Reply-To say."""
    table, member, office = visit.table, visit.member, visit.office
    turn = table.game.open_turn
    ration = held.strangers()
    if member.belongs or was_member:
        # A forger must not be able to use up the receipts that the player needs.
        purpose = f"receipt {table.game.name} {table.game.serial}" if visit.proven else "unproven"
        latest = turn.deadline if turn and turn.deadline > table.now else table.now + HOUR
        ration = Ration(purpose, office.server.replies_per_hour, latest if visit.proven else None)
    text = table.render("notice.txt", parts=[body(visit)])
    # An answer to this receipt is neither a reply to press nor a second confirmation.
    subject = held.CODE_IN_SUBJECT.sub("", visit.blank(letter.subject))
    mail = _answer(letter, subject or table.subject("Receipt"), text)
    mail = replace(mail, figures=visit.figures)
    return office.post(replace(table.envelope(member, Priority.ANSWER), ration=ration), mail)


def send_without_game(office: Office, letter: Letter, subject: str, *parts: Phrase | str) -> str | None:
    zones = office.zones(letter.sender, ZoneInfo("UTC"))
    worded = [office.wording.say(part, zones) if isinstance(part, Phrase) else part for part in parts]
    text = office.wording.text("notice.txt", judge=office.server.code, game=None, parts=worded)
    known = bool(office.store.games.of_member(letter.sender, 1))
    ration = Ration("unproven", office.server.replies_per_hour) if known else held.strangers()
    return office.post(
        Envelope(letter.sender, Priority.ANSWER, ration=ration), _answer(letter, subject, text)
    )


def thread(letter: Letter) -> tuple[str, ...]:
    names = (*(letter.references or (letter.in_reply_to,)), letter.message_id) if letter.message_id else ()
    return tuple(name for name in names if keys.without_keys(name) == name)


def _answer(letter: Letter, subject: str, text: str) -> Mail:
    subject = subject if re.match(r"(?i)re:", subject) else f"Re: {subject or 'your letter'}"
    blanked = Text(keys.without_keys(text), lambda: keys.without_keys(rich(text)))
    return Mail(subject, blanked, answer=True, thread=thread(letter))
