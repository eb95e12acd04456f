"""The player of the week, and the nominees for a season's awards."""

from collections import defaultdict
from fractions import Fraction

from pbmserver.games.league import boxes
from pbmserver.games.league.formulas import exact, plain
from pbmserver.games.league.scheme_types import (
    Scheme,
)
from pbmserver.games.league.state import (
    LeagueState,
    LockedWeek,
)
from pbmserver.ruleset import Json

NOMINEES = 10


def worths(scheme: Scheme, week: LockedWeek) -> dict[str, float]:
    """Return what each starter who played was worth, for a scheme with honours."""
    if not scheme["player_of_the_week"] and not scheme["awards"]:
        return {}
    values = (boxes.worth(scheme, lineup, week["statistics"]) for lineup in week["lineups"].values())
    return {name: plain(value) for team in values for name, value in team.items()}


def of_the_week(scheme: Scheme, week: LockedWeek) -> list[Json]:
    """Return the player of the week, or all who tie for it."""
    best = max(week["worth"].values(), default=0) if scheme["player_of_the_week"] else 0
    return [
        {"name": name, "team": team, "worth": best}
        for team, lineup in week["lineups"].items()
        for names in lineup["slots"].values()
        for name in names
        if best > 0 and week["worth"].get(name) == best
    ]


def season_worth(state: LeagueState) -> dict[str, float]:
    """Return the sums over the regular season, best first."""
    sums: dict[str, Fraction] = defaultdict(Fraction)
    for week in state["weeks"][: state["scheme"]["weeks"]]:
        for name, value in week["worth"].items():
            sums[name] += exact(value)
    return {name: plain(sums[name]) for name in sorted(sums, key=lambda name: (-sums[name], name))}


def nominees(state: LeagueState) -> dict[str, list[str]]:
    """Return the ten best for each award, and any who tie with the tenth."""
    worth, found = season_worth(state), {}
    for award, positions in state["scheme"]["awards"].items():
        names = [name for name in worth if state["players"][name] in positions]
        if len(names) > 1:
            found[award] = [name for name in names if worth[name] >= worth[names[:NOMINEES][-1]]]
    return found
