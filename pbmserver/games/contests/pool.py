"""`rules = "pool"`: predict the order of the teams in each division."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from pbmserver.games.contests import sealed
from pbmserver.games.contests.judged import Judged
from pbmserver.games.contests.state import ContestTerms
from pbmserver.games.name_lists.options import Options, headings
from pbmserver.ruleset import Json, Setup

MAX_TEAMS = 200
_KEYS = ("divisions", "nicknames", "tiebreak", "winners", *sealed.KEYS)


class Pool(Judged):
    kinds: ClassVar[Mapping[str, str]] = {"entries": "14d", "season": "200d"}

    def configure(self, options: Mapping[str, Any], load: Callable[[str], str]) -> Setup:
        given = Options(options, _KEYS)
        divisions = given.lists("divisions", 2, 40, '"NL East" = ["Cubs", "Mets", "Phillies"]')
        teams = Counter(team for division in divisions.values() for team in division)
        if twice := [team for team, count in teams.items() if count > 1]:
            raise given.error("divisions", f'"{twice[0]}" is in two divisions. Remove one, or add the towns.')
        if len(teams) > MAX_TEAMS:
            raise given.error("divisions", f"a pool has at most {MAX_TEAMS} teams. Split it in two.")
        headings("divisions", divisions)
        terms: ContestTerms = {
            "kind": "pool",
            "lists": divisions,
            "nicknames": given.nicknames(teams),
            "questions": [],
            "tiebreak": given.text("tiebreak", longest=200),
            "winners": given.number("winners", 1, 1, 500),
            "prompt": given.text("prompt"),
            "open": sealed.is_open(given),
        }
        return sealed.setup(given, terms, "Prediction pool")

    def sample(self) -> Json:
        return {
            "seats": sealed.SAMPLE_SEATS,
            "open": True,
            "prompt": "How will the divisions finish?",
            "divisions": {
                "NL West": ["Astros", "Braves", "Dodgers", "Giants", "Padres", "Reds"],
                "NL East": ["Cardinals", "Cubs", "Expos", "Mets", "Phillies", "Pirates"],
                "AL West": ["Angels", "A's", "Mariners", "Rangers", "Royals", "Twins", "White Sox"],
                "AL East": ["Blue Jays", "Brewers", "Indians", "Orioles", "Red Sox", "Tigers", "Yankees"],
            },
            "nicknames": {"A's": ["Athletics", "Oakland"], "Orioles": ["O's"]},
        }
