"""Who meets whom: the schedule, the standings and the play-offs. All follow from the weeks played."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, islice

from pbmserver.games.league.formulas import plain
from pbmserver.games.league.state import (
    Division,
    DivisionTable,
    Games,
    LeagueState,
    LockedWeek,
    TeamRecord,
    WeekGames,
)


@dataclass(frozen=True)
class Week:
    """The fields are those of `WeekGames`."""

    games: Games
    round: str = ""
    game: int = 0

    def to_json(self) -> WeekGames:
        return {"games": self.games, "round": self.round, "game": self.game}


def schedule(divisions: Sequence[Division], weeks: int) -> list[Games]:
    """Everybody meets everybody, then their own division again, and so on with home and away swapped."""
    groups = [division["teams"] for division in divisions]
    first = _round_robin([team for teams in groups for team in teams])
    again: list[Games] = []
    if len(groups) > 1 and all(len(teams) == len(groups[0]) and not len(teams) % 2 for teams in groups):
        met = {(away, home) for games in first for away, home in games}
        for rounds in zip(*map(_round_robin, groups), strict=True):
            again.append([[b, a] if (a, b) in met else [a, b] for games in rounds for a, b in games])

    def cycles() -> Iterator[Games]:
        for cycle in count():
            yield from ([game[:: -1 if cycle % 2 else 1] for game in games] for games in first + again)

    return list(islice(cycles(), weeks))


def _round_robin(teams: Sequence[str]) -> list[Games]:
    """The circle method, with home and away by turns. With an odd number, one team rests each week."""
    circle = list(teams if len(teams) % 2 else teams[:-1])
    size, rounds = len(circle), []
    for week in range(size):
        pairs = [[circle[(week + n) % size], circle[(week - n) % size]] for n in range(1, size // 2 + 1)]
        games = [pair[:: 1 if n % 2 else -1] for n, pair in enumerate(pairs)]
        if size < len(teams):
            games.append([circle[week], teams[-1]][:: 1 if week % 2 else -1])
        rounds.append(games)
    return rounds


def records(state: LeagueState) -> list[TeamRecord]:
    """Return the regular season's records: by share of games won, then by points for and against."""
    # Scores have two decimals, so whole hundredths are exact, and much quicker than fractions.
    results: dict[str, list[tuple[int, int]]] = {team: [] for team in state["teams"]}
    for week in state["weeks"][: state["scheme"]["weeks"]]:
        for away, home in week["games"] if week["scores"] else ():
            pair = round(100 * week["scores"][away]), round(100 * week["scores"][home])
            results[away].append(pair)
            results[home].append(pair[::-1])
    rows: list[TeamRecord] = []
    for team, scores in results.items():
        won, lost = sum(us > them for us, them in scores), sum(us < them for us, them in scores)
        scored, allowed = (plain(Fraction(sum(pair[side] for pair in scores), 100)) for side in (0, 1))
        tied = len(scores) - won - lost
        rows.append(
            {"team": team, "won": won, "lost": lost, "tied": tied, "scored": scored, "allowed": allowed}
        )
    return sorted(rows, key=lambda row: (-_share(row), -row["scored"], row["allowed"]))


def _share(row: TeamRecord) -> Fraction:
    games = row["won"] + row["lost"] + row["tied"]
    return Fraction(2 * row["won"] + row["tied"], 2 * games) if games else Fraction(1, 2)


def tables(state: LeagueState) -> list[DivisionTable]:
    rows = records(state)
    return [
        {
            "conference": d["conference"],
            "name": d["name"],
            "rows": [r for r in rows if r["team"] in d["teams"]],
        }
        for d in state["divisions"]
    ]


def seeds(state: LeagueState) -> list[list[str]]:
    """Return each conference's play-off teams: its division winners, and then the best of the rest."""
    order = [row["team"] for row in records(state)]
    conferences = dict.fromkeys(division["conference"] for division in state["divisions"])
    if state["scheme"]["playoffs"] < 2:
        return [order[:1]]
    seeded = []
    for conference in conferences:
        groups = [d["teams"] for d in state["divisions"] if d["conference"] == conference]
        leaders = {min(teams, key=order.index) for teams in groups}
        teams = sorted(
            (t for teams in groups for t in teams), key=lambda t: (t not in leaders, order.index(t))
        )
        seeded.append(teams[: state["scheme"]["playoffs"] // len(conferences)])
    return seeded


def following(state: LeagueState) -> Week | str:
    """Return the week after those that have been scored, or else the champion."""
    scheme, scored = state["scheme"], [week for week in state["weeks"] if week["scores"]]
    if len(scored) < scheme["weeks"]:
        return Week(schedule(state["divisions"], scheme["weeks"])[len(scored)])
    alive, played = seeds(state), scored[scheme["weeks"] :]
    order = [row["team"] for row in records(state)]
    while True:
        if len(alive) > 1 and all(len(teams) == 1 for teams in alive):
            alive = [sorted((team for (team,) in alive), key=order.index)]
        if len(alive) == 1 and len(alive[0]) <= 2:
            return _final(alive[0], played, scheme["final_games"])
        games = [game for teams in alive for game in _pairs(teams)]
        if not played:
            return Week(games, "conference" if len(alive) > 1 and len(alive[0]) == 2 else "playoff")
        scores = played.pop(0)["scores"]
        beaten = {home if scores[away] > scores[home] else away for away, home in games}
        alive = [[team for team in teams if team not in beaten] for teams in alive]


def _pairs(seeded: Sequence[str]) -> Games:
    """Pair the best seed at home with the worst. Top seeds get byes, so that a power of two goes on."""
    playing = seeded[(1 << (len(seeded) - 1).bit_length()) - len(seeded) :]
    return [[playing[-1 - at], playing[at]] for at in range(len(playing) // 2)]


def _final(seeded: Sequence[str], played: Sequence[LockedWeek], games: int) -> Week | str:
    if len(seeded) == 1:
        return seeded[0]
    better, worse = seeded
    upsets = sum(week["scores"][worse] > week["scores"][better] for week in played)
    if max(upsets, len(played) - upsets) > games // 2:
        return worse if upsets > games // 2 else better
    game = [better, worse] if len(played) % 2 else [worse, better]
    return Week([game], "final", len(played) + 1 if games > 1 else 0)


def first_changed_playoff(state: LeagueState) -> int | None:
    """Return the first play-off week whose games no longer follow from the weeks before it."""
    for at in range(state["scheme"]["weeks"], len(state["weeks"])):
        due = following({**state, "weeks": state["weeks"][:at]})
        if not isinstance(due, Week) or due.games != state["weeks"][at]["games"]:
            return at + 1
    return None
