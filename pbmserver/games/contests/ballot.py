"""`rules = "ballot"`: a vote for awards, counted at the deadline."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, cast

from pbmserver.games.contests import sealed
from pbmserver.games.contests.state import BallotState, BallotTerms, BallotView
from pbmserver.games.name_lists import votes
from pbmserver.games.name_lists.options import Options, choose, headings
from pbmserver.reading.names import key
from pbmserver.ruleset import Dice, Event, Finished, Json, Outcome, Phase, Reading, Setup, State, View

MAX_NOMINEES = 500
_KEYS = ("categories", "own", "nicknames", *sealed.KEYS)


class Ballot(sealed.Sealed):
    kinds: ClassVar[Mapping[str, str]] = {"voting": "14d"}

    def configure(self, options: Mapping[str, Any], load: Callable[[str], str]) -> Setup:
        given = Options(options, _KEYS)
        categories = given.lists(
            "categories", 2, MAX_NOMINEES, '"Best Pitcher" = ["Clemens", "Scott", "Witt"]'
        )
        nominees = _nominees(categories)
        if len(nominees) > MAX_NOMINEES:
            raise given.error("categories", f"a ballot has at most {MAX_NOMINEES} nominees. Remove some.")
        headings("categories", categories)
        terms: BallotTerms = {
            "categories": categories,
            "nicknames": given.nicknames(nominees),
            "own": _own(given, nominees),
            "prompt": given.text("prompt"),
            "open": sealed.is_open(given),
        }
        return sealed.setup(given, terms, "Award ballot")

    def phase(self, state: State) -> Phase | Finished:
        game = cast(BallotState, state)
        if game["stage"] == "over":
            best = {row["name"] for award in game["awards"] for row in award["rows"] if row["place"] == 1}
            return Finished(tuple(seat for seat in game["seats"] if best & set(_owned(game, seat))))
        return Phase(
            "VOTE", "Ballot", "the voting round", "voting", 1, 0, tuple(game["seats"]), optional=True
        )

    def view(self, state: State, seat: str | None) -> View:
        game = cast(BallotState, state)
        terms = game["terms"]
        view: BallotView = {
            "categories": terms["categories"],
            "nicknames": terms["nicknames"],
            "own": _owned(game, seat),
            "prompt": terms["prompt"],
            "open": terms["open"],
            "stage": game["stage"],
            "awards": game.get("awards", []),
        }
        return dict(view)

    def read(self, view: View, text: str, on_file: Sequence[str], partners: Sequence[str] = ()) -> Reading:
        seen = cast(BallotView, view)
        return votes.read(seen["categories"], seen["nicknames"], seen["own"], text, on_file)

    def resolve(self, state: State, orders: Mapping[str, Sequence[str]], dice: Dice) -> Outcome:
        game = cast(BallotState, state)
        # Only the count is kept, so no view or export can show how anybody voted.
        ballots = sealed.unsealed(game["seats"], orders)
        awards = votes.tally(game["terms"]["categories"], ballots.values())
        after: BallotState = {**game, "stage": "over", "awards": awards}
        return Outcome(dict(after), (Event("counted", {"voters": len(ballots), "awards": awards}, None),))

    def standings(self, state: State) -> Mapping[str, int]:
        """Credit each voter with the points of their own nominees."""
        game = cast(BallotState, state)
        rows = [row for award in game.get("awards", ()) for row in award["rows"]]
        return {
            seat: sum(row["points"] for row in rows if row["name"] in _owned(game, seat))
            for seat in game["seats"]
        }

    def claims(self, view: View, line: str) -> bool:
        seen = cast(BallotView, view)
        return votes.language(seen["categories"], seen["nicknames"]).claims(line)

    def bot(self, view: View, dice: Dice) -> str:
        seen = cast(BallotView, view)
        return votes.bot(seen["categories"], seen["own"], dice)

    def sample(self) -> Json:
        batters = ["Abe Archer", "Cal Dunne", "Ed Foley", "Gus Hale", "Ike Jessop", "Kit Lomax"]
        pitchers = ["Max Noble", "Otis Pike", "Ray Stroud", "Ty Upton", "Vic Walsh", "Zeke Young"]
        owners = zip(sealed.SAMPLE_SEATS, batters, pitchers, strict=True)
        return {
            "seats": sealed.SAMPLE_SEATS,
            "prompt": "Vote for the season's awards.",
            "categories": {"Most Valuable Player": batters, "Best Pitcher": pitchers},
            "own": {seat: players for seat, *players in owners},
        }


def _nominees(categories: votes.Categories) -> list[str]:
    return list(dict.fromkeys(name for names in categories.values() for name in names))


def _owned(state: BallotState, seat: str | None) -> list[str]:
    """Return the nominees that a voter owns. A voter who is a nominee counts as one of them."""
    if not seat:
        return []
    terms = state["terms"]
    selves = [name for name in _nominees(terms["categories"]) if key(name) == key(seat)]
    return list(dict.fromkeys([*terms["own"].get(seat, ()), *selves]))


def _own(given: Options, nominees: Sequence[str]) -> dict[str, list[str]]:
    if given.get("own", {}) == {}:
        return {}
    seats = {key(seat): seat for seat in given.get("seats", ())}
    real, own = {key(name): name for name in nominees}, {}
    for voter, names in given.lists("own", 0, MAX_NOMINEES, 'ann = ["Clemens"]').items():
        if key(voter) not in seats:
            raise given.error(f"own.{voter}", "no such voter. Name them under players too.")
        if unknown := next((name for name in names if key(name) not in real), None):
            raise given.error(f"own.{voter}", f'"{unknown}" is not a nominee. {choose(unknown, nominees)}')
        own[seats[key(voter)]] = [real[key(name)] for name in names]
    return own
