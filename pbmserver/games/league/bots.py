"""A small invented league, and the letters of its owners and its commissioner."""

from itertools import product

from pbmserver.dice import take
from pbmserver.games.league import choices, lineups, squads
from pbmserver.games.league import scheme as schemes
from pbmserver.games.league.list_language import KEEP
from pbmserver.games.league.state import (
    LeagueView,
    team_of,
)
from pbmserver.games.name_lists import votes
from pbmserver.ruleset import GM, Dice, Json

_FIRST = ("Abe", "Cal", "Dex", "Gus", "Hal", "Ike", "Kit", "Lou", "Max", "Ned")
_LAST = ("Archer", "Boone", "Crane", "Dunne", "Foley", "Hale", "Jessop", "Lomax", "Noble", "Pike", "Stroud")
_TOWNS = ("Akron", "Canton", "Dayton", "Decatur", "Duluth", "Hammond", "Muncie", "Racine", "Toledo")
_USUAL = {
    "pass_att": (26, 42),
    "pass_cmp": (13, 25),
    "pass_yds": (160, 360),
    "rush_att": (12, 34),
    "rush_yds": (50, 150),
    "catches": (1, 7),
    "rec_yds": (10, 90),
    "sacks": (0, 5),
    "fumbles": (0, 3),
    "punts": (4, 5),
    "punt_yds": (170, 220),
    "penalty_yds": (15, 110),
    "ints": (0, 3),
    "fg": (0, 3),
    "runs": (1, 2),
    "rbi": (1, 3),
    "runs_allowed": (0, 5),
}
"""The range of each column in a typical real game. Any other column gets 0 or 1."""


def sample() -> Json:
    people = iter(f"{first} {last}" for first, last in product(_FIRST, _LAST))
    counts = {"QB": 13, "RB": 23, "WR": 23, "TE": 13, "P": 9, "K": 9, "Coach": 9}
    pool = {position: [next(people) for _ in range(count)] for position, count in counts.items()}
    return {
        "seats": ["Aces", "Bisons", "Comets", "Drakes", "Eagles", "Foxes", "Gulls", "Hawks"],
        "scoring": "gonzo-football",
        "draft_pool": pool | {unit: list(_TOWNS) for unit in ("OL", "DL", "DB")},
        "roster": 14,
        "weeks": 3,
        "seasons": 2,
    }


def letter(view: LeagueView, dice: Dice) -> str:
    stage, team = view["stage"], team_of(view)
    if team == GM:
        return _statistics(view, dice) if stage == "statistics" else ""
    roster = view["rosters"][team]
    if stage == "draft":
        return "\n".join(take(squads.undrafted(view), 2 * view["scheme"]["roster"], dice)[0])
    if stage == "voting":
        return votes.bot(view["nominees"], roster, dice)
    if stage == "offseason":
        return f"{KEEP}: {'; '.join(choices.default_keepers(view, team)) or choices.NOBODY}"
    lineup = squads.filled(view["scheme"], view["players"], take(roster, len(roster), dice)[0], None)
    if split := view["scheme"]["split"]:
        lineup["split"] = squads.split(view["scheme"], split["total"] * (39 + dice.roll(26)) // 100)
    return "\n".join(f"{label}: {value}" for label, value in lineups.orders(lineup).items())


def _statistics(view: LeagueView, dice: Dice) -> str:
    columns = list(view["scheme"]["columns"])
    lines = [f"Week {view['week']}", ",".join(["Player", *columns])]
    for lineup in view["weeks"][-1]["lineups"].values():
        for name in squads.starters(lineup):
            needed = schemes.needed(view["scheme"], view["players"][name])
            lines.append(",".join([name, *(str(_figure(c, dice)) if c in needed else "" for c in columns)]))
    return "\n".join(lines)


def _figure(column: str, dice: Dice) -> int:
    least, most = _USUAL.get(column, (0, 0))
    return least + dice.roll(most - least + 1) - 1 if most else int(dice.roll(5) == 1)
