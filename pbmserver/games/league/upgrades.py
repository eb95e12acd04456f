"""Brings a league that an earlier release started up to date."""

from pbmserver.games.league import scheme as schemes
from pbmserver.games.league.scheme_types import ScoringRule
from pbmserver.games.league.state import LeagueState, LockedWeek

VERSION = 2
_UNSCALED = "pass_cmp >= 18"
"""Gonzo Football's goal for completions in version 1. A team that called no pass could meet it."""


def upgraded(state: LeagueState) -> LeagueState:
    """Scale the completions from the next week that is scored. Earlier weeks keep the rules that they had."""
    if state["version"] >= VERSION:
        return state
    old = state["scheme"]["scores"]
    gonzo = schemes.read("gonzo-football", str)["scores"][0]
    unscaled: ScoringRule = {**gonzo, "goals": gonzo["goals"] | {"completions": _UNSCALED}}
    if old[0] != unscaled:
        return {**state, "version": VERSION}
    weeks: list[LockedWeek] = [{**it, "scored_by": old} if it["scores"] else it for it in state["weeks"]]
    return {
        **state,
        "version": VERSION,
        "weeks": weeks,
        "scheme": {**state["scheme"], "scores": [gonzo, *old[1:]]},
    }
