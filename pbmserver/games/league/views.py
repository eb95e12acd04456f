"""What a reader sees: the whole state, and what the templates print of it."""

from pbmserver.games.league import calendar, choices, fixtures, honours, squads
from pbmserver.games.league.state import LeagueState, LeagueSummary, LeagueView, ViewExtras
from pbmserver.ruleset import Phase


def view(state: LeagueState, seat: str | None) -> LeagueView:
    public = summary(state)
    extras: ViewExtras = {}
    if public["stage"] == "voting":
        extras["nominees"], extras["worth"] = honours.nominees(state), honours.season_worth(state)
    if seat and seat in state["teams"]:
        extras["lineup"], extras["keeps"] = squads.standing(state, seat), choices.default_keepers(state, seat)
    return {**state, **public, "seat": seat, "undrafted": squads.undrafted(state), **extras}


def summary(state: LeagueState) -> LeagueSummary:
    phase, due = calendar.phase(state), fixtures.following(state)
    return {
        "phase": phase.code if isinstance(phase, Phase) else None,
        "stage": calendar.stage(state),
        "season": state["season"],
        "week": calendar.week(state),
        "tables": fixtures.tables(state),
        "next": None if isinstance(due, str) else due.to_json(),
        "champions": [*state["champions"], due] if isinstance(due, str) else state["champions"],
        "rosters": state["rosters"],
        "schedule": fixtures.schedule(state["divisions"], state["scheme"]["weeks"]),
        "scores": [week["scores"] for week in state["weeks"] if week["scores"]],
    }
