"""Puts statistics into a week, and scores it: for the first time, or again."""

from collections.abc import Mapping

from pbmserver.games.league import boxes, honours
from pbmserver.games.league.scheme_types import (
    Scheme,
)
from pbmserver.games.league.state import (
    LeagueOutcome,
    LeagueState,
    LockedWeek,
    TeamBoxScore,
)
from pbmserver.ruleset import Event, Json

Figures = Mapping[int, boxes.Statistics]
"""Rows by week and by player. An empty row says that the player did not play."""


def apply(state: LeagueState, figures: Figures) -> LeagueOutcome:
    weeks, events = list(state["weeks"]), []
    for number in sorted(figures):
        old = weeks[number - 1]
        scheme: Scheme = {**state["scheme"], "scores": old.get("scored_by", state["scheme"]["scores"])}
        rows = {**old["statistics"], **figures[number]}
        week: LockedWeek = {**old, "statistics": {name: dict(row) for name, row in rows.items() if row}}
        games = [_game(scheme, week, away, home) for away, home in week["games"]]
        week["scores"] = {side["team"]: side["total"] for game in games for side in game}
        week["worth"] = honours.worths(scheme, week)
        weeks[number - 1] = week
        news: Json = {"week": number, "round": week["round"], "game": week["game"], "games": games}
        news["stars"] = honours.of_the_week(scheme, week)
        if old["scores"]:
            changed = [game for game in games if game != _game(scheme, old, game[0]["team"], game[1]["team"])]
            news |= {"games": changed, "before": old["scores"], "players": sorted(figures[number])}
        events.append(Event("rescored" if old["scores"] else "scored", news, None))
    return LeagueOutcome({**state, "weeks": weeks}, tuple(events))


def _game(scheme: Scheme, week: LockedWeek, away: str, home: str) -> list[TeamBoxScore]:
    return [
        {"team": team, **boxes.box(scheme, week["lineups"][team], week["statistics"], at_home=team == home)}
        for team in (away, home)
    ]
