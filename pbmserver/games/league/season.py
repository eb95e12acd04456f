"""Plays each phase of a season."""

from collections.abc import Mapping, Sequence

from pbmserver.games.contests import votes
from pbmserver.games.contests.sheet import listed, parts
from pbmserver.games.league import calendar, choices, draft, fixtures, honours, lineups, scores, statistics
from pbmserver.ruleset import GM, Event, Json, Outcome, State

Orders = Mapping[str, Sequence[str]]


def first(options: Json) -> State:
    teams = options["teams"]
    league = options | {"version": 1, "retired": [], "champions": [], "lineups": {}}
    return _begun(league, 1, list(teams), {team: [] for team in teams})


def _begun(state: State, season: int, order: list[str], rosters: Json) -> State:
    fresh: Json = {"drafted": False, "weeks": [], "tries": 0, "awards": []}
    return state | fresh | {"season": season, "order": order, "rosters": rosters}


def resolve(state: State, orders: Orders) -> Outcome:
    stage, now = calendar.stage(state), calendar.week(state)
    figures = statistics.figures(orders.get(GM, ()))
    scored = scores.apply(state, figures)
    if stage == "statistics":
        # PROCESS can bring us here without statistics, and that must not score every game 0-0.
        tries = 0 if now in figures else state["tries"] + 1
        unscored = (Event("unscored", {"week": now}, None),) * bool(tries)
        played = Outcome(scored.state | {"tries": tries}, unscored)
    elif calendar.phase(scored.state) != calendar.phase(state):
        # The correction has put other teams into this round, whose owners have had no say yet.
        played = Outcome(scored.state)
    else:
        step = {"draft": _draft, "lineups": _lock, "voting": _count, "offseason": _keep}[stage]
        played = step(scored.state, orders)
    return Outcome(played.state, (*scored.events, *played.events, *crowning(state, scored.state)))


def crowning(before: State, after: State) -> tuple[Event, ...]:
    champion = fixtures.following(after)
    if not isinstance(champion, str) or champion == fixtures.following(before):
        return ()
    return (Event("champion", {"team": champion, "season": after["season"]}, None),)


def _draft(state: State, orders: Orders) -> Outcome:
    lists = {team: listed(parts(orders.get(team, ())).get(choices.DRAFT, "")) for team in state["teams"]}
    rosters, picks = draft.run(state, lists)
    after = state | {"drafted": True, "rosters": rosters, "lineups": {}}
    return Outcome(after, (Event("drafted", {"picks": picks}, None),))


def _lock(state: State, orders: Orders) -> Outcome:
    due = fixtures.following(state)
    assert isinstance(due, fixtures.Week), "there is no phase for line-ups without games"
    teams = [team for game in due.games for team in game]
    locked = {team: lineups.from_orders(state, team, orders.get(team, ())) for team in teams}
    week = {"games": due.games, "round": due.round, "game": due.game, "lineups": locked}
    news = week | {"week": calendar.week(state), "stood": [team for team in teams if not orders.get(team)]}
    weeks = [*state["weeks"], week | {"statistics": {}, "scores": {}, "worth": {}}]
    return Outcome(
        state | {"weeks": weeks, "lineups": state["lineups"] | locked}, (Event("locked", news, None),)
    )


def _count(state: State, orders: Orders) -> Outcome:
    # A correction may have changed the nominees since the ballots were cast.
    ballots = [parts(orders[team]) for team in state["teams"] if orders.get(team)]
    categories = {
        award: list(dict.fromkeys([*names, *(n for b in ballots for n in listed(b.get(award, "")))]))
        for award, names in honours.nominees(state).items()
    }
    awards = votes.tally(categories, ballots)
    return Outcome(state | {"awards": awards}, (Event("awards", {"awards": awards}, None),))


def _keep(state: State, orders: Orders) -> Outcome:
    rosters = {}
    for team, roster in state["rosters"].items():
        chosen = parts(orders.get(team, ())).get(choices.KEEP)
        kept = listed(chosen) if chosen else choices.default_keepers(state, team)
        rosters[team] = [name for name in roster if name in kept]
    champion = fixtures.following(state)
    order = sorted((row["team"] for row in reversed(fixtures.records(state))), key=lambda t: t == champion)
    after = _begun(
        state | {"champions": [*state["champions"], champion]}, state["season"] + 1, order, rosters
    )
    return Outcome(after, (Event("kept", {"rosters": rosters}, None),))
