"""The mails that give a position: a game's start, each phase's results, and a seat's briefing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from pbmserver.core.game import (
    at_once,
    dice_sources,
    endings,
    guidance,
    order_sheet,
    orders,
    pictures,
    questions,
    teams,
    timetable,
)
from pbmserver.core.game.record import Member, SeatVotes, Turn
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.envelope import Rank
from pbmserver.core.notify.markup import Text
from pbmserver.core.notify.templates import Phrase, when
from pbmserver.core.phases import turn_files
from pbmserver.mail.outgoing.compose import Mail
from pbmserver.ruleset import GM, Event, Finished, Json, Problem
from pbmserver.store.games import LogEntry


@dataclass(frozen=True)
class Played:
    turn: Turn
    events: Sequence[Event]
    dice: Json | None = None

    @classmethod
    def logged(cls, entry: LogEntry) -> "Played":
        events = [Event(**event) for event in entry.data["events"]]
        return cls(Turn.model_validate(entry.data["turn"]), events, entry.data.get("dice"))


def visible(events: Iterable[Event], seats: Sequence[str]) -> list[Event]:
    return [event for event in events if event.audience is None or set(event.audience) & set(seats)]


def mail(
    session: GameSession,
    members: Iterable[Member],
    played: Played,
    problems: Mapping[str, Sequence[Problem]],
    notices: Sequence[Phrase] = (),
    *,
    again: bool = False,
) -> None:
    """Send the results of the phase just played, with the position and the deadline as they now stand."""
    game = session.game
    sentence = endings.sentence(session)
    finale = endings.finale(session) if game.ending else ""
    phase = played.turn.phase
    rolls = dice_sources.rolls(session, played.dice)
    shared: dict[tuple[object, ...], tuple[str, list[Json]]] = {}
    happened = [*at_once.events(session, phase.code), *played.events]
    for member in members:
        events, viewer = visible(happened, game.visible_seats(member)), game.viewpoint(member)
        audience = (viewer, *map(id, events))
        if audience not in shared:
            report = _report(session, played.turn, events, ending=sentence, **position_facts(session, viewer))
            shared[audience] = report, pictures.describe(session, phase.title, viewer, events)
        report, figures = shared[audience]
        files, of_files = turn_files.send(session, member, played.turn)
        told = [*notices, *of_files, *_lapsed_votes(session, played.turn, member)]
        text = session.mailer.render(
            "results.txt",
            report=report,
            played=phase,
            news=[_for_seat(session, "news", seat, events=events) for seat in member.order_seats],
            notices=[session.context.templates.notice(it, session.mailer.zones(member))[1] for it in told],
            bots=_bots(session, played.turn),
            rolls=rolls,
            figures=figures,
            postal_press=played.turn.postal_press,
            sentence=sentence,
            finale=finale,
            **_reader_facts(session, member, problems),
        )
        _post(
            session,
            member,
            replace(session.mailer.compose(member, f"{phase.label} Results", text), attachments=files),
            figures,
            again=again,
        )


def _lapsed_votes(session: GameSession, played: Turn, member: Member) -> list[Phrase]:
    """Everybody hears of a draw that was proposed. That anybody else voted is told only to that voter."""
    voted = any(played.ballots.get(seat, SeatVotes()) != SeatVotes() for seat in member.seats)
    if session.game.ending or not (voted or played.proposals):
        return []
    return [Phrase("votes.lapsed", proposed=bool(played.proposals), ballot=voted)]


def _bots(session: GameSession, played: Turn, seats: list[str] | None = None) -> str:
    """Say which seats bots play, by default as things now stand, and for which they stood in."""
    game = session.game
    if seats is None:
        seats = [seat for seat in game.survivors if game.seats[seat].status == "bot"]
    stand_ins = [seat for seat in timetable.silent(played) if seat in played.stand_ins]
    phrase = Phrase("bots.in_results", seats=seats, stand_ins=stand_ins)
    return session.context.templates.say(phrase, ()) if seats or stand_ins else ""


def _for_seat(session: GameSession, template: str, seat: str, **values: Any) -> Text:
    """Return one seat's own part of a mail. HTML only: mapping programs parse the start of the plain text."""
    name = f"{session.game.policy.rules}/{template}.html"
    wording = session.context.templates
    return Text(
        "", lambda: wording.render(name, view=session.view(seat), **values) if wording.has(name) else ""
    )


def _report(session: GameSession, turn: Turn, events: Sequence[Event], **after: Any) -> str:
    played = {"turn": turn.number, "played": turn.phase, "played_deadline": session.local(turn.deadline)}
    with_files = [seat for seat, filing in turn.filed.items() if filing.files]
    return session.mailer.report("results", events=events, with_files=with_files, **played, **after)


def past_report(session: GameSession, entry: LogEntry, following: Turn | None) -> str:
    """Return the ruleset's report of an earlier phase, as an observer saw it."""
    played = Played.logged(entry)
    after = position_facts(session)
    if following:
        view = session.view(None, entry.data["after"])
        after = {"view": view, "next": following.phase, "deadline": session.local(following.deadline)}
    ending = None if following else endings.sentence(session)
    events = visible([*at_once.events(session, played.turn.phase.code), *played.events], ())
    return _report(session, played.turn, events, ending=ending, **after)


def past(session: GameSession, entry: LogEntry, following: Turn | None) -> str:
    """Return an earlier phase's results as an observer saw them."""
    return session.mailer.render(
        "past.txt",
        report=past_report(session, entry, following),
        bots=_bots(
            session,
            Played.logged(entry).turn,
            [s for s, was in entry.data["seats"].items() if was[0] == "bot"],
        ),
        rolls=dice_sources.rolls(session, entry.data.get("dice")),
        postal_press=Turn.model_validate(entry.data["turn"]).postal_press,
    )


def position_facts(session: GameSession, seat: str | None = None) -> dict[str, Any]:
    turn = session.game.open_turn
    return {
        "view": session.view(seat),
        "next": turn and turn.phase,
        "deadline": turn and session.local(turn.deadline),
    }


def listing(session: GameSession, seat: str | None = None) -> str:
    finished = isinstance(session.rules.phase(session.state()), Finished)
    return session.mailer.report(
        "position", turn=session.turn.number + finished, **position_facts(session, seat)
    )


def announce_start(session: GameSession, members: Iterable[Member], *, again: bool = False) -> None:
    game, figure = session.game, cache(partial(pictures.describe, session, session.turn.phase.title))
    for member in members:
        viewer = game.viewpoint(member)
        opening = session.mailer.report(
            "start", seats=member.order_seats, turn=1, **position_facts(session, viewer)
        )
        figures, (heading, position) = figure(viewer), guidance.split_heading(opening)
        text = session.mailer.render(
            "start.txt",
            report=opening,
            heading=heading,
            position=position,
            introduction=guidance.introduction(session, member),
            terms=session.terms(),
            roster=session.mailer.render("roster.txt", roster=endings.roster(session))
            if not game.setup.open
            else "",
            figures=figures,
            **_reader_facts(session, member, {}),
        )
        topic = session.mailer.say(
            Phrase("seats.started", seats=member.order_seats, phase=session.turn.phase), member
        )
        _post(session, member, session.mailer.compose(member, topic, text), figures, again=again)


def brief(session: GameSession, members: Iterable[Member], phrase: Phrase, *parts: str) -> None:
    """Send a notice with the whole position, and with each reader's own units and orders."""
    position_for = cache(
        lambda viewer: (
            listing(session, viewer),
            pictures.describe(session, session.turn.phase.title, viewer),
        )
    )
    for member in members:
        position, figures = position_for(session.game.viewpoint(member))
        rest = session.mailer.render(
            "briefing.txt", position=position, figures=figures, **_reader_facts(session, member, {})
        )
        _post(session, member, session.mailer.notice(member, phrase, *parts, rest), figures)


def _reader_facts(
    session: GameSession, member: Member, problems: Mapping[str, Sequence[Problem]]
) -> dict[str, Any]:
    game, turn = session.game, session.game.open_turn
    visible_seats = [seat for seat in game.visible_seats(member) if turn and (seat != GM or turn.phase.gm)]
    asked = turn.phase.asked if turn else ()
    seats = [
        {
            "name": seat,
            **_sheet(session, member, seat),
            "problems": problems.get(seat, ()),
            "waiting": seat in asked,
            "team": teams.render_team(session, seat, member),
        }
        for seat in visible_seats
        if seat not in game.out or seat in asked
    ]
    return {
        "seats": seats,
        "own_positions": [_for_seat(session, "own", seat) for seat in member.order_seats],
        "gm": member.gm,
        "secrets": game.setup.secrets,
        "turn": turn,
        "paused": session.game.pause is not None,
        "due": turn and when(turn.deadline, session.mailer.zones(member)),
        "to_order": turn is not None and any(seat in asked for seat in visible_seats),
        "sheet": order_sheet.offer(session) if member.order_seats else "",
        "may_end": turn is not None and turn.phase.runs == "ready" and not member.team,
        "promise": dice_sources.commitments(session),
    }


def _sheet(session: GameSession, member: Member, seat: str) -> dict[str, Any]:
    """Offer orders to copy and edit, which must not undo those on file when they are sent back."""
    view = session.view(seat)
    units = teams.own_lines(session, member, session.mailer.report("turn", view=view))
    if not orders.on_file(session, seat):
        return {"units": units, "on_file": (), "is_filed": False}
    filed = orders.standing(session, seat)
    text = "\n".join(filed.spelt)
    if session.game.setup.secrets or session.rules.read(view, text, ()).orders != filed.orders:
        return {"units": units, "on_file": filed.spelt, "is_filed": False}
    if filed.missing:
        text += "\n\nStill unordered:\n\n" + "\n".join(filed.missing)
    return {"units": teams.own_lines(session, member, text), "on_file": (), "is_filed": True}


def _post(
    session: GameSession, member: Member, mail: Mail, figures: list[Json], *, again: bool = False
) -> None:
    """`again` is for a copy that a letter asked for."""
    game, mail = session.game, replace(mail, figures=figures)
    if (turn := game.open_turn) and not game.pause:
        title = session.mailer.say(Phrase("deadlines.appointment", game=game.name, phase=turn.phase), member)
        mail = replace(mail, appointment=(f"{game.name}-{turn.phase.code}", title, turn.deadline.isoformat()))
    if again:
        session.context.post(replace(session.mailer.envelope(member, Rank.PRESS), topic="copy"), mail)
        return
    envelope = session.mailer.envelope(member, Rank.TURN)
    session.context.store.outbox.renew_reply_address(member.address, game.name, envelope.reply_to)
    questions.ask(session, member, session.context.post(envelope, mail))
