"""The commissioner's CORRECT: statistics that take effect at once, and changes to rosters and the pool."""

import re

from pbmserver.games.league import calendar, players, scores, season, spreadsheet, statistics
from pbmserver.games.league.state import (
    LeagueOutcome,
    LeagueState,
)
from pbmserver.games.name_lists.sheet import capped, shortened
from pbmserver.reading.names import key
from pbmserver.ruleset import Event, Json, Problem

MAX_LINES = 200
_CHANGE = re.compile(r"(?i)(?:(add) (.+), ?(.+)|(move) (.+) to (.+)|(release|retire) (.+)())")
_FORMS = (
    'Write "add NAME, POSITION", "move NAME to TEAM", "release NAME" or "retire NAME". For statistics, '
    "put CORRECT on a line of its own, the week on the next, and attach the file."
)


def amend(state: LeagueState, text: str) -> LeagueOutcome | tuple[Problem, ...]:
    if len(text) > statistics.MAX_CHARACTERS:
        return statistics.read(state, text, ()).problems
    sheet = spreadsheet.read(text, state["scheme"]["columns"])
    if sheet.columns - set(spreadsheet.COMMON.values()) or sheet.problems:
        return _rescore(state, text)
    return _newcomers(state, text) if sheet.columns else _change(state, text)


def _rescore(state: LeagueState, text: str) -> LeagueOutcome | tuple[Problem, ...]:
    reading = statistics.read(state, text, ())
    figures = statistics.figures(reading.orders)
    if reading.problems:
        return reading.problems
    if calendar.week(state) in figures:
        reason = "It has not been scored yet. Send its file without CORRECT, or name an earlier week."
        return (Problem(f"Week {calendar.week(state)}", reason),)
    if not figures:
        return (Problem("The file", "It changes no starter's figures."),)
    scored = scores.apply(state, figures)
    return LeagueOutcome(scored.state, (*scored.events, *season.crowning(state, scored.state)))


def _newcomers(state: LeagueState, text: str) -> LeagueOutcome | tuple[Problem, ...]:
    """Add those in a new list of players who are not in the pool yet."""
    listed, problems = players.from_table(text)
    register = players.ExactPlayerIndex(state["scheme"], state["players"])
    new = [(name, position) for name, position in listed if not register.find(name, position)]
    pool, more = players.joined(state["scheme"], state["players"], new)
    if problems or more or not new:
        return capped(problems + more) or (Problem("The file", "Everybody in it is in the pool already."),)
    added = [{"verb": "add", "name": name, "to": pool[name]} for name in pool if name not in state["players"]]
    return LeagueOutcome({**state, "players": pool}, (Event("changed", {"changes": added}, None),))


def _change(state: LeagueState, text: str) -> LeagueOutcome | tuple[Problem, ...]:
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    if not 0 < len(lines) <= MAX_LINES:
        return (Problem(shortened(text), f"Write 1 to {MAX_LINES} changes, one to a line. {_FORMS}"),)
    after = state.copy()  # `_apply` replaces the values that it changes.
    results = [_apply(after, line) for line in lines]
    problems = [result for result in results if isinstance(result, Problem)]
    most = state["scheme"]["roster"]
    problems += [
        Problem(team, f"That gives it {len(roster)} players, and a roster holds {most}. Release some too.")
        for team, roster in after["rosters"].items()
        if len(roster) > most
    ]
    return capped(problems) or LeagueOutcome(after, (Event("changed", {"changes": results}, None),))


def _apply(state: LeagueState, line: str) -> Json | Problem:
    found = _CHANGE.fullmatch(line.rstrip(".")) if len(line) < 200 else None
    if found is None:
        return Problem(shortened(line), _FORMS)
    verb, written, target = (group for group in found.groups() if group is not None)
    verb = verb.lower()
    if verb == "add":
        pool, problems = players.joined(state["scheme"], state["players"], [(written, target)])
        state["players"] = pool
        return (
            problems[0] if problems else {"verb": verb, "name": list(pool)[-1], "to": list(pool.values())[-1]}
        )
    register = players.ExactPlayerIndex(state["scheme"], state["players"])
    name = register.find(written)
    team = next((team for team in state["teams"] if key(team) == key(target)), "")
    if name is None:
        return register.unknown(written, "Write the name in full.")
    if verb == "move" and not team:
        return Problem(target, f"No such team. Use one of: {', '.join(state['teams'])}.")
    state["rosters"] = {t: [n for n in roster if n != name] for t, roster in state["rosters"].items()}
    state["retired"] = [n for n in state["retired"] if n != name]
    if verb == "retire":
        state["retired"].append(name)
    if team:
        state["rosters"][team].append(name)
    return {"verb": verb, "name": name, "to": team}
