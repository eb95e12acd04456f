"""The commissioner's CORRECT: statistics that take effect at once, and changes to rosters and the pool."""

import re
from collections.abc import Iterator
from itertools import cycle

from pbmserver.games.league import calendar, players, scores, season, spreadsheet, statistics
from pbmserver.games.league.nflverse import letters
from pbmserver.games.league.state import (
    LeagueOutcome,
    LeagueState,
)
from pbmserver.games.name_lists.sheet import capped, series, shortened
from pbmserver.reading import Grammar, Language, free_text, parse
from pbmserver.reading.names import NameLexicon, name_index
from pbmserver.reading.text import LONGEST_TEXT
from pbmserver.resources import GRAMMAR
from pbmserver.ruleset import Event, Json, Problem

MAX_LINES = 200
_ADD = re.compile(r"(?i)add (.{1,100}), ?([^,]{1,40}?)\.?")
_TRADES = Grammar(GRAMMAR / "trades.lark")
_FORMS = (
    'Write "add NAME, POSITION", "move NAME to TEAM", "release NAME" or "retire NAME". For statistics, '
    "put CORRECT on a line of its own, the week on the next, and attach the file."
)


def amend(state: LeagueState, text: str) -> LeagueOutcome | tuple[Problem, ...]:
    if len(text) > statistics.MAX_CHARACTERS:
        return statistics.read(state, text, ()).problems
    if letters.contents(state, text).tables:
        return _rescore(state, text)
    sheet = spreadsheet.read(text, state["scheme"]["columns"])
    if sheet.columns - set(spreadsheet.COMMON.values()) or sheet.problems:
        return _rescore(state, text)
    return _newcomers(state, text) if sheet.columns else _change(state, text)


def _rescore(state: LeagueState, text: str) -> LeagueOutcome | tuple[Problem, ...]:
    reading = statistics.read(state, text, (), at_once=True)
    figures = statistics.figures(reading.orders)
    if reading.problems:
        return reading.problems
    if calendar.week(state) in figures:
        reason = "It has not been scored yet. Send its file without CORRECT, or name an earlier week."
        return (Problem(f"Week {calendar.week(state)}", reason),)
    if not figures:
        reason = "There is nothing to score again, as no figure changes."
        return (Problem("The file", " ".join([reason, *reading.remarks])),)
    scored = scores.apply(statistics.remembered(state, reading.orders), figures)
    return LeagueOutcome(scored.state, (*scored.events, *season.crowning(state, scored.state)))


def _newcomers(state: LeagueState, text: str) -> LeagueOutcome | tuple[Problem, ...]:
    """Add those in a new list of players who are not in the pool yet."""
    listed, problems = players.from_table(text)
    register = players.ExactPlayerIndex(state["scheme"], state["players"])
    new = [
        each
        for each in listed
        if not (register.find(each.name, each.position) or register.find(f"{each.name} {each.team}"))
    ]
    pool, identities, more = players.joined(state["scheme"], state["players"], new)
    if problems or more or not new:
        return capped(problems + more) or (Problem("The file", "Everybody in it is in the pool already."),)
    added = [{"verb": "add", "name": name, "to": pool[name]} for name in pool if name not in state["players"]]
    after: LeagueState = {**state, "players": pool, "identities": state.get("identities", {}) | identities}
    return LeagueOutcome(after, (Event("changed", {"changes": added}, None),))


def _change(state: LeagueState, text: str) -> LeagueOutcome | tuple[Problem, ...]:
    """Make all the changes or none: they take effect at once, so no sentence may be in doubt."""
    said = free_text.without_sign_off(free_text.without_greeting(text.splitlines()))
    lines = [" ".join(line.split()) for line in said if line.strip()]
    if not 0 < len(lines) <= MAX_LINES or len(text) > LONGEST_TEXT:
        return (Problem(shortened(text), f"Write 1 to {MAX_LINES} changes, one to a line. {_FORMS}"),)
    after = state.copy()  # Each change replaces the values that it alters.
    # Newcomers come first, so that the other lines can name them.
    added = {
        at: _add(after, *found.groups()) for at, line in enumerate(lines) if (found := _ADD.fullmatch(line))
    }
    indexes = {"NAME EACH": name_index(after["players"], people=True), "TEAM": name_index(after["teams"])}
    language = Language(NameLexicon(indexes, GRAMMAR / "trade-words.toml"), _TRADES)
    results = [
        result
        for at, line in enumerate(lines)
        for result in ([added[at]] if at in added else _apply(after, language, line))
    ]
    problems = [result for result in results if isinstance(result, Problem)]
    most = state["scheme"]["roster"]
    problems += [
        Problem(team, f"That gives it {len(roster)} players, and a roster holds {most}. Release some too.")
        for team, roster in after["rosters"].items()
        if len(roster) > most
    ]
    return capped(problems) or LeagueOutcome(after, (Event("changed", {"changes": results}, None),))


def _add(state: LeagueState, name: str, position: str) -> Json | Problem:
    pool, _, problems = players.joined(state["scheme"], state["players"], [players.Listed(name, position)])
    state["players"] = pool
    return problems[0] if problems else {"verb": "add", "name": list(pool)[-1], "to": list(pool.values())[-1]}


def _apply(state: LeagueState, language: Language, line: str) -> Iterator[Json | Problem]:
    parsed = parse(language, line)
    phrases = [
        it.phrase for it in parsed.statements if it.phrase and not (it.doubt or it.cancels or it.replaces)
    ]
    if parsed.unread or not phrases or len(phrases) < len(parsed.statements):
        yield Problem(shortened(line), f"{_FORMS} The teams are {series(state['teams'], 32)}.")
        return
    for phrase in phrases:
        rule = phrase.parses[0].rule
        words = phrase.words(phrase.parses[0], "NAME", "EACH", "TEAM")
        if vague := [word for word in words if "WHOLE_NAME" not in word.kinds or len(word.names) > 1]:
            yield from (Problem(word.text, "Write the name in full.", word.names[:6]) for word in vague)
            continue
        names = [word.names[0] for word in words if "NAME" in word.kinds]
        teams = [word.names[0] for word in words if "TEAM" in word.kinds][-1:] or [""]
        if rule == "trade":
            teams = [
                team
                for name in reversed(names)
                for team, roster in state["rosters"].items()
                if name in roster
            ]
            if len(set(teams)) < 2:
                yield Problem(shortened(line), "A trade needs players of two teams.")
                continue
        for name, team in zip(names, cycle(teams)):
            yield _transfer(state, "move" if team else rule, name, team)


def _transfer(state: LeagueState, verb: str, name: str, team: str) -> Json:
    state["rosters"] = {t: [n for n in roster if n != name] for t, roster in state["rosters"].items()}
    state["retired"] = [n for n in state["retired"] if n != name]
    if verb == "retire":
        state["retired"].append(name)
    if team:
        state["rosters"][team].append(name)
    return {"verb": verb, "name": name, "to": team}
