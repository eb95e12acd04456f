"""The draft: each pick goes to the first player on its owner's list who can still be had."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count

from pbmserver.games.league import squads
from pbmserver.games.league.state import (
    LeagueState,
)
from pbmserver.ruleset import Json


def run(state: LeagueState, lists: Mapping[str, Sequence[str]]) -> tuple[dict[str, list[str]], list[Json]]:
    """Return the rosters and the picks. The order reverses after each round."""
    draft, picks = _Draft(state), []
    for number in count(1):
        order = state["order"] if number % 2 else state["order"][::-1]
        teams = [team for team in order if len(draft.rosters[team]) < state["scheme"]["roster"]]
        for team in teams[: len(draft.free)]:
            name = draft.pick(team, lists.get(team, ()))
            listed = name in lists.get(team, ())
            pick = {"round": number, "team": team, "name": name, "listed": listed}
            picks.append(pick | {"position": state["players"][name]})
        if not teams or not draft.free:
            break
    return draft.rosters, picks


class _Draft:
    def __init__(self, state: LeagueState) -> None:
        self._scheme, self._players = state["scheme"], state["players"]
        self.rosters = {team: list(roster) for team, roster in state["rosters"].items()}
        self.free: dict[str, str] = {name: self._players[name] for name in squads.undrafted(state)}
        self._vacancies: dict[frozenset[tuple[str, int]], Counter[str]] = {}
        self._needs = {team: self._lacks(self._has(team)) for team in self.rosters}

    def pick(self, team: str, wanted: Sequence[str]) -> str:
        supply = Counter(self.free.values())
        allowed = self._allowed(team, supply) or list(supply)
        name = next((name for name in wanted if self.free.get(name) in allowed), None)
        if name is None:
            urgency = {position: self._urgency(team, position) for position in allowed}
            best = [position for position in allowed if urgency[position] == min(urgency.values())]
            name = next(name for name, position in self.free.items() if position in best)
        del self.free[name]
        self.rosters[team].append(name)
        self._needs[team] = self._lacks(self._has(team))
        return name

    def _has(self, team: str) -> Counter[str]:
        return Counter(self._players[name] for name in self.rosters[team])

    def _lacks(self, positions: Counter[str]) -> Counter[str]:
        key = frozenset(positions.items())
        if key not in self._vacancies:
            self._vacancies[key] = squads.vacancies(self._scheme, squads.places(self._scheme), positions)
        return self._vacancies[key]

    def _allowed(self, team: str, supply: Counter[str]) -> list[str]:
        """Return the positions whose pick leaves this team, and every other, able to fill a line-up."""
        has, before = self._has(team), self._needs[team]
        picks_left = self._scheme["roster"] - len(self.rosters[team]) - 1
        demand: Counter[str] = sum(self._needs.values(), Counter())
        short, others = squads.vacancies(self._scheme, demand, supply).total(), demand - before

        def may_take(position: str) -> bool:
            one = Counter([position])
            after = self._lacks(has + one)
            if after.total() > picks_left and after.total() == before.total():
                return False
            return squads.vacancies(self._scheme, others + after, supply - one).total() <= short

        return list(filter(may_take, supply))

    def _urgency(self, team: str, position: str) -> float:
        """Rank a position for an automatic pick, lowest first: empty slots, then the fewest reserves."""
        has = self._has(team)
        if self._lacks(has + Counter([position])).total() < self._needs[team].total():
            return -1
        slots = self._scheme["slots"].values()
        starters = sum(slot["count"] for slot in slots if position in slot["positions"])
        return (has[position] + 1) / starters
