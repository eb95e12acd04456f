"""Compares the results that earlier issues printed with those that stand now."""

from datetime import datetime

from pbmserver.club import games, scoring, standings
from pbmserver.club.context import ClubContext, mention
from pbmserver.club.records import Fixture, Issue, Tournament
from pbmserver.core.game import endings
from pbmserver.core.game.session import GameSession
from pbmserver.ruleset import Json


def result_of(club: ClubContext, session: GameSession) -> Json:
    """Return the result that stands for a game, in words. All its values are None while the game is open."""
    ending = session.game.ending
    fixture = club.records.get(Fixture, session.game.name)
    verdict = standings.verdict(club, fixture) if ending else None
    return {
        "ending": verdict or endings.sentence(session),
        "ended": ending and ending.at.isoformat(),
        "verdict": verdict,
        "winners": list(map(mention, _winners(club, session, fixture))) if ending else None,
    }


def _winners(club: ClubContext, session: GameSession, fixture: Fixture | None) -> list[int | None]:
    """Return who won a finished game or shared its draw. A bot has no number."""
    game = session.game
    if fixture and (tournament := club.records.get(Tournament, fixture.tournament)):
        bout = next((bout for bout in tournament.bouts() if bout.game == game.name), None)
        return [bout.players[side] for side in scoring.winners(bout.finishes)] if bout else []
    # A contest's entrants are not listed.
    seats = game.ending.winners if game.ending and not game.setup.open else []
    return list(
        dict.fromkeys(games.number_of(club, it.address) if it else None for it in map(game.holder, seats))
    )


class Printed:
    """What the zine last said of each game and tournament, and the corrections that are due."""

    def __init__(self, club: ClubContext) -> None:
        self._club = club
        self._games: dict[str, Json] = {}
        self._tournaments: dict[str, Json] = {}
        self.corrections: list[Json] = []
        for issue in club.records.all(Issue):
            content, number = issue.content, {"number": issue.number}
            results = (*content["finished"], *content.get("corrections", ()))
            self._games |= {one["name"]: one | number for one in results if "ending" in one}
            self._tournaments |= {one["name"]: one | number for one in content["tournaments"]}

    def check_game(self, name: str) -> None:
        old = self._games.get(name)
        if old is None or old["ending"] is None:
            return
        new = result_of(self._club, games.load(self._club, name))
        if new["winners"] and new["winners"] == old.get("winners"):
            return
        # Comparing the words alone would take a reworded template for a new result.
        if new["ending"] != old["ending"] and any(new[key] != old.get(key) for key in ("ended", "verdict")):
            self.corrections.append(new | {"name": name, "issue": old["number"]})

    def needs_standings(self, tournament: Tournament, since: datetime) -> bool:
        """A finished tournament is printed once, and again if one of its results changes."""
        old = self._tournaments.get(tournament.name)
        if old and old["status"] == "over":
            return bool(old.get("mended", 0) != tournament.mended)
        return tournament.status != "cancelled" and (tournament.ended is None or tournament.ended > since)

    def check_champion(self, shown: Json) -> None:
        """`shown` is a tournament as this issue will print it."""
        old = self._tournaments.get(shown["name"])
        if old and old["champion"] and old["champion"] != shown["champion"]:
            facts = {"title": shown["title"], "was": old["champion"], "champion": shown["champion"]}
            self.corrections.append(facts | {"issue": old["number"]})
