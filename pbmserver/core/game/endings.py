"""How a game ends, and its final record."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pbmserver.core.game import dice_sources
from pbmserver.core.game.record import Ending
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.templates import Phrase

How = Literal["win", "draw", "concession", "year_limit", "terminated"]


def close(session: GameSession, how: How, winners: list[str], *, forfeit: bool = False) -> None:
    game = session.game
    game.ending = Ending(how=how, winners=winners, at=session.now, forfeit=forfeit)
    game.pause = None
    for name, seat in game.seats.items():
        if seat.call and (standby := game.member_by_id(seat.call.member)):
            phrase = Phrase("seats.call_withdrawn", seat=name, eliminated=False, over=True)
            session.mailer.tell([standby], phrase)
        seat.call = None
    session.log("ended", how=how, winners=winners)


def end(session: GameSession, how: How, winners: list[str], *, forfeit: bool = False) -> None:
    """End the game between phases, and tell everybody."""
    close(session, how, winners, forfeit=forfeit)
    started = session.game.turn is not None
    session.mailer.announce(
        Phrase("endings.over", sentence=sentence(session)), finale(session) if started else ""
    )


def sentence(session: GameSession) -> str | None:
    ending = session.game.ending
    if ending is None:
        return None
    if session.game.practice and ending.how == "terminated":
        phrase = Phrase("practice.over", eliminated=bool(session.game.holders(session.game.out)))
        return " ".join(session.context.templates.say(phrase, ()).split())
    return " ".join(
        session.context.templates.say(
            Phrase(
                "endings.forfeit" if ending.forfeit else f"endings.{ending.how}",
                winners=ending.winners,
                period=session.rules.period,
            ),
            (),
        ).split()
    )


def finale(session: GameSession) -> str:
    return session.mailer.render(
        "finale.txt", summary=summary(session), scores=scores(session), seed=dice_sources.secret_seed(session)
    )


def summary(session: GameSession) -> str:
    heading = session.rules.chart
    figures = {
        "heading": heading,
        "chart": chart(session) if heading else {},
        "seats": list(session.game.seats),
    }
    return session.mailer.render(
        "summary.txt", roster=[] if session.game.setup.open else roster(session), **figures
    )


def roster(session: GameSession, *, unmasked: bool = False) -> list[dict[str, Any]]:
    """Return who has held each seat, without addresses while the game is anonymous."""
    # Strangers who enter a contest have not agreed to show each other their addresses.
    hidden = (session.game.hides_names or session.game.setup.open) and not unmasked
    replaced = any(seat.holders[1:] for seat in session.game.seats.values())
    titles = {phase.code: phase.title for phase in session.phases()} if replaced else {}
    return [
        {
            "seat": name,
            "status": seat.status,
            "stand_in": session.game.has_stand_in(name) and name not in session.game.out,
            "holders": [
                {"address": None if hidden else held.address, "since": held.since}
                | ({"since_title": titles.get(held.since, "a phase since taken back")} if index else {})
                for index, held in enumerate(seat.holders)
            ],
        }
        for name, seat in session.game.seats.items()
    ]


def chart(session: GameSession) -> dict[str, Mapping[str, int]]:
    """Return each seat's strength at the start, and at the end of each year."""
    played = session.played()
    snapshots = {"Start": played[0].data["before"] if played else session.game.snapshot}
    snapshots |= {str(entry.data["turn"]["phase"]["year"]): entry.data["after"] for entry in played}
    snapshots[list(snapshots)[-1]] = session.game.snapshot
    return {year: session.rules.standings(session.state(snapshot)) for year, snapshot in snapshots.items()}


def scores(session: GameSession) -> dict[str, dict[str, float]]:
    game = session.game
    if game.ending is None or not game.ending.winners or not session.rules.scored:
        return {}
    strength = session.rules.standings(session.state())
    played = [name for name, seat in game.seats.items() if seat.status != "unplayed"]
    return {seat: _score(seat, game.ending.winners, strength) for seat in played}


def _score(seat: str, winners: Sequence[str], strength: Mapping[str, int]) -> dict[str, float]:
    """Share 100 points among the winners: equally, and by the squares of their strength."""
    if seat not in winners:
        return {"draw_size": 0, "sum_of_squares": 0}
    squares = sum(strength[winner] ** 2 for winner in winners)
    return {
        "draw_size": 100 / len(winners),
        "sum_of_squares": 100 * strength[seat] ** 2 / squares if squares else 0,
    }
