"""The mails that give a position: a game's start, each phase's results, and a seat's briefing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from pbmserver.core import chance, endings, orders, teams
from pbmserver.core.game import Member, Turn
from pbmserver.core.markup import Text
from pbmserver.core.office import Priority
from pbmserver.core.table import Table
from pbmserver.core.wording import Phrase, when
from pbmserver.mail.compose import Mail
from pbmserver.ruleset import GM, Event, Finished, Json, Problem
from pbmserver.store.games import Entry


@dataclass(frozen=True)
class Played:
    turn: Turn
    events: Sequence[Event]
    dice: Json | None = None

    @classmethod
    def logged(cls, entry: Entry) -> "Played":
        events = [Event(**event) for event in entry.data["events"]]
        return cls(Turn.model_validate(entry.data["turn"]), events, entry.data.get("dice"))


def visible(events: Iterable[Event], seats: Sequence[str]) -> list[Event]:
    return [event for event in events if event.audience is None or set(event.audience) & set(seats)]


def mail(
    table: Table, members: Iterable[Member], played: Played, problems: Mapping[str, Sequence[Problem]]
) -> None:
    """Send the results of the phase just played, with the position and the deadline as they now stand."""
    game = table.game
    sentence = endings.sentence(table)
    finale = endings.finale(table) if game.ending else ""
    phase = played.turn.phase
    rolls = chance.rolls(table, played.dice)
    shared: dict[tuple[object, ...], tuple[str, list[Json]]] = {}
    for member in members:
        events, eyes = visible(played.events, game.hats(member)), game.viewpoint(member)
        audience = (eyes, *map(id, events))
        if audience not in shared:
            report = _report(table, played.turn, events, ending=sentence, **outlook(table, eyes))
            shared[audience] = report, table.figure(phase.title, eyes, events)
        report, figures = shared[audience]
        text = table.render(
            "results.txt",
            report=report,
            played=phase,
            news=[_news(table, seat, events) for seat in member.posts],
            rolls=rolls,
            figures=figures,
            postal_press=played.turn.postal_press,
            sentence=sentence,
            finale=finale,
            **_yours(table, member, problems),
        )
        _post(table, member, table.mail(member, f"{phase.label} Results", text), figures)


def _news(table: Table, seat: str, events: Sequence[Event]) -> Text:
    """Say what a phase did to one seat. Only HTML has it, as the plain text opens for mapping programs."""
    name = f"{table.game.policy.rules}/news.html"
    wording = table.office.wording
    return Text(
        "", lambda: wording.render(name, events=events, view=table.view(seat)) if wording.has(name) else ""
    )


def _report(table: Table, turn: Turn, events: Sequence[Event], **after: Any) -> str:
    played = {"turn": turn.number, "played": turn.phase, "played_deadline": table.local(turn.deadline)}
    return table.report("results", events=events, **played, **after)


def past(table: Table, entry: Entry, following: Turn | None) -> str:
    """Return an earlier phase's results as an observer saw them."""
    played = Played.logged(entry)
    after = outlook(table)
    if following:
        view = table.view(None, entry.data["after"])
        after = {"view": view, "next": following.phase, "deadline": table.local(following.deadline)}
    ending = None if following else endings.sentence(table)
    report = _report(table, played.turn, visible(played.events, ()), ending=ending, **after)
    rolls = chance.rolls(table, played.dice)
    return table.render("past.txt", report=report, rolls=rolls, postal_press=played.turn.postal_press)


def outlook(table: Table, seat: str | None = None) -> dict[str, Any]:
    turn = table.game.open_turn
    return {
        "view": table.view(seat),
        "next": turn and turn.phase,
        "deadline": turn and table.local(turn.deadline),
    }


def listing(table: Table, seat: str | None = None) -> str:
    finished = isinstance(table.rules.phase(table.state()), Finished)
    return table.report("position", turn=table.turn.number + finished, **outlook(table, seat))


def announce_start(table: Table, members: Iterable[Member]) -> None:
    game, figure = table.game, cache(partial(table.figure, table.turn.phase.title))
    for member in members:
        eyes = game.viewpoint(member)
        opening = table.report("start", seats=member.posts, turn=1, **outlook(table, eyes))
        figures = figure(eyes)
        text = table.render(
            "start.txt",
            report=opening,
            terms=table.render("terms.txt", policy=game.policy),
            roster=table.render("roster.txt", roster=endings.roster(table)) if not game.setup.open else "",
            proof=game.policy.identity == "key" and table.office.server.plus_addressing,
            figures=figures,
            **_yours(table, member, {}),
        )
        topic = table.say(Phrase("seats.started", seats=member.posts, phase=table.turn.phase), member)
        _post(table, member, table.mail(member, topic, text), figures)


def brief(table: Table, members: Iterable[Member], phrase: Phrase, *parts: str) -> None:
    """Send a notice with the whole position, and with each reader's own units and orders."""
    sight = cache(lambda eyes: (listing(table, eyes), table.figure(table.turn.phase.title, eyes)))
    for member in members:
        position, figures = sight(table.game.viewpoint(member))
        rest = table.render("briefing.txt", position=position, figures=figures, **_yours(table, member, {}))
        _post(table, member, table.notice(member, phrase, *parts, rest), figures)


def _yours(table: Table, member: Member, problems: Mapping[str, Sequence[Problem]]) -> dict[str, Any]:
    game, turn = table.game, table.game.open_turn
    hats = [seat for seat in game.hats(member) if turn and (seat != GM or turn.phase.gm)]
    asked = turn.phase.asked if turn else ()
    seats = [
        {
            "name": seat,
            **_sheet(table, member, seat),
            "problems": problems.get(seat, ()),
            "waiting": seat in asked,
            "team": teams.table_of(table, seat, member),
        }
        for seat in hats
        if seat not in game.out or seat in asked
    ]
    return {
        "seats": seats,
        "gm": member.gm,
        "secrets": game.setup.secrets,
        "turn": turn,
        "paused": table.game.pause is not None,
        "due": turn and when(turn.deadline, table.zones(member)),
        "to_order": turn is not None and any(seat in asked for seat in hats),
        "may_end": turn is not None and turn.phase.runs == "ready" and not member.team,
        "promise": chance.promise(table),
    }


def _sheet(table: Table, member: Member, seat: str) -> dict[str, Any]:
    """Offer orders to copy and edit, which must not undo those on file when they are sent back."""
    view = table.view(seat)
    units = teams.own_lines(table, member, table.report("turn", view=view))
    if not orders.on_file(table, seat):
        return {"units": units, "on_file": (), "is_filed": False}
    filed = orders.standing(table, seat)
    text = "\n".join(filed.spelt)
    if table.game.setup.secrets or table.rules.read(view, text, ()).orders != filed.orders:
        return {"units": units, "on_file": filed.spelt, "is_filed": False}
    text += "\n\nStill unordered:\n\n" * bool(filed.missing) + "\n".join(filed.missing)
    return {"units": teams.own_lines(table, member, text), "on_file": (), "is_filed": True}


def _post(table: Table, member: Member, mail: Mail, figures: list[Json]) -> None:
    game, mail = table.game, replace(mail, figures=figures)
    if (turn := game.open_turn) and not game.pause:
        title = table.say(Phrase("deadlines.appointment", game=game.name, phase=turn.phase), member)
        mail = replace(mail, appointment=(f"{game.name}-{turn.phase.code}", title, turn.deadline.isoformat()))
    table.office.post(table.envelope(member, Priority.RESULTS), mail)
