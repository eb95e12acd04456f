"""Plays each phase of a season."""

from collections.abc import Mapping, Sequence

from pbmserver.games.league import (
    calendar,
    choices,
    draft,
    fixtures,
    honours,
    lineups,
    scores,
    statistics,
    trades,
    upgrades,
)
from pbmserver.games.league.list_language import DRAFT, KEEP
from pbmserver.games.league.state import (
    AcrossSeasons,
    LeagueOptions,
    LeagueOutcome,
    LeagueState,
    LockedWeek,
    Rosters,
)
from pbmserver.games.name_lists import votes
from pbmserver.games.name_lists.sheet import listed, parts
from pbmserver.ruleset import GM, Event

Orders = Mapping[str, Sequence[str]]


def first(options: LeagueOptions) -> LeagueState:
    teams = options["teams"]
    league: AcrossSeasons = {
        **options,
        "version": upgrades.VERSION,
        "retired": [],
        "champions": [],
        "lineups": {},
    }
    return _new_season(league, 1, list(teams), {team: [] for team in teams})


def _new_season(league: AcrossSeasons, season: int, order: list[str], rosters: Rosters) -> LeagueState:
    return {
        **league,
        "drafted": False,
        "weeks": [],
        "tries": 0,
        "awards": [],
        "season": season,
        "order": order,
        "rosters": rosters,
    }


def resolve(state: LeagueState, orders: Orders) -> LeagueOutcome:
    stage, now = calendar.stage(state), calendar.week(state)
    figures = statistics.figures(orders.get(GM, ()))
    scored = scores.apply(statistics.remembered(state, orders.get(GM, ())), figures)
    if stage == "statistics":
        # PROCESS can bring us here without statistics, and that must not score every game 0-0.
        tries = 0 if now in figures else state["tries"] + 1
        unscored = (Event("unscored", {"week": now}, None),) if tries else ()
        played = LeagueOutcome({**scored.state, "tries": tries}, unscored)
    elif calendar.phase(scored.state) != calendar.phase(state):
        # The correction has put other teams into this round, whose owners have had no say yet.
        played = LeagueOutcome(scored.state)
    else:
        step = {"draft": _draft, "lineups": _lock, "voting": _count, "offseason": _keep}[stage]
        played = step(scored.state, {seat: trades.other_orders(own) for seat, own in orders.items()})
    # Trades come after the line-ups lock, as those were chosen from the old rosters.
    traded = trades.make(played.state, orders)
    events = (*scored.events, *played.events, *traded.events, *crowning(state, scored.state))
    return LeagueOutcome(traded.state, events)


def crowning(before: LeagueState, after: LeagueState) -> tuple[Event, ...]:
    champion = fixtures.following(after)
    if not isinstance(champion, str) or champion == fixtures.following(before):
        return ()
    return (Event("champion", {"team": champion, "season": after["season"]}, None),)


def _draft(state: LeagueState, orders: Orders) -> LeagueOutcome:
    lists = {team: listed(parts(orders.get(team, ())).get(DRAFT, "")) for team in state["teams"]}
    rosters, picks = draft.run(state, lists)
    after: LeagueState = {**state, "drafted": True, "rosters": rosters, "lineups": {}}
    return LeagueOutcome(after, (Event("drafted", {"picks": picks}, None),))


def _lock(state: LeagueState, orders: Orders) -> LeagueOutcome:
    due = fixtures.following(state)
    assert isinstance(due, fixtures.Week), "there is no phase for line-ups without games"
    teams = [team for game in due.games for team in game]
    locked = {team: lineups.from_orders(state, team, orders.get(team, ())) for team in teams}
    stood = [team for team in teams if not orders.get(team)]
    games = due.to_json()
    news = {**games, "lineups": locked, "week": calendar.week(state), "stood": stood}
    week: LockedWeek = {
        "games": games["games"],
        "round": games["round"],
        "game": games["game"],
        "lineups": locked,
        "statistics": {},
        "scores": {},
        "worth": {},
        "real": "",
    }
    weeks = [*state["weeks"], week]
    return LeagueOutcome(
        {**state, "weeks": weeks, "lineups": state["lineups"] | locked}, (Event("locked", news, None),)
    )


def _count(state: LeagueState, orders: Orders) -> LeagueOutcome:
    # A correction may have changed the nominees since the ballots were cast.
    ballots = [parts(orders[team]) for team in state["teams"] if orders.get(team)]
    categories = {
        award: list(dict.fromkeys([*names, *(n for b in ballots for n in listed(b.get(award, "")))]))
        for award, names in honours.nominees(state).items()
    }
    awards = votes.tally(categories, ballots)
    return LeagueOutcome({**state, "awards": awards}, (Event("awards", {"awards": awards}, None),))


def _keep(state: LeagueState, orders: Orders) -> LeagueOutcome:
    rosters = {}
    for team, roster in state["rosters"].items():
        chosen = parts(orders.get(team, ())).get(KEEP)
        kept = listed(chosen) if chosen else choices.default_keepers(state, team)
        rosters[team] = [name for name in roster if name in kept]
    champion = fixtures.following(state)
    assert isinstance(champion, str), "keepers are chosen only after the final"
    order = sorted((row["team"] for row in reversed(fixtures.records(state))), key=lambda t: t == champion)
    league: LeagueState = {**state, "champions": [*state["champions"], champion]}
    after = _new_season(league, state["season"] + 1, order, rosters)
    return LeagueOutcome(after, (Event("kept", {"rosters": rosters}, None),))
