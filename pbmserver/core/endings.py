"""How a game ends, and its final record."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pbmserver.core import chance
from pbmserver.core.game import Ending
from pbmserver.core.table import Table
from pbmserver.core.wording import Phrase

How = Literal["win", "draw", "concession", "year_limit", "terminated"]


def close(table: Table, how: How, winners: list[str]) -> None:
    game = table.game
    game.ending = Ending(how=how, winners=winners, at=table.now)
    game.pause = None
    for seat in game.seats.values():
        seat.call = None
    table.log("ended", how=how, winners=winners)


def end(table: Table, how: How, winners: list[str]) -> None:
    """End the game between phases, and tell everybody."""
    close(table, how, winners)
    started = table.game.turn is not None
    table.announce(Phrase("endings.over", sentence=sentence(table)), finale(table) if started else "")


def sentence(table: Table) -> str | None:
    ending = table.game.ending
    if ending is None:
        return None
    return " ".join(
        table.office.wording.say(Phrase(f"endings.{ending.how}", winners=ending.winners), ()).split()
    )


def finale(table: Table) -> str:
    return table.render(
        "finale.txt", summary=summary(table), scores=scores(table), seed=chance.secret_seed(table)
    )


def summary(table: Table) -> str:
    heading = table.rules.chart
    figures = {"heading": heading, "chart": chart(table) if heading else {}, "seats": list(table.game.seats)}
    return table.render("summary.txt", roster=[] if table.game.setup.open else roster(table), **figures)


def roster(table: Table, *, unmasked: bool = False) -> list[dict[str, Any]]:
    """Return who has held each seat, without addresses while the game is anonymous."""
    # Strangers who enter a contest have not agreed to show each other their addresses.
    hidden = (table.game.hides_names or table.game.setup.open) and not unmasked
    return [
        {
            "seat": name,
            "status": seat.status,
            "holders": [
                {"address": None if hidden else held.address, "since": held.since} for held in seat.holders
            ],
        }
        for name, seat in table.game.seats.items()
    ]


def chart(table: Table) -> dict[str, Mapping[str, int]]:
    """Return each seat's strength at the start, and then as each year left it."""
    played = table.played()
    snapshots = {"Start": played[0].data["before"] if played else table.game.snapshot}
    snapshots |= {str(entry.data["turn"]["phase"]["year"]): entry.data["after"] for entry in played}
    snapshots[list(snapshots)[-1]] = table.game.snapshot
    return {year: table.rules.standings(table.state(snapshot)) for year, snapshot in snapshots.items()}


def scores(table: Table) -> dict[str, dict[str, float]]:
    game = table.game
    if game.ending is None or not game.ending.winners or not table.rules.scored:
        return {}
    strength = table.rules.standings(table.state())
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
