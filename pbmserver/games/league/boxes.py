"""Scores a line-up against a week's statistics."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction

from pbmserver.games.league import formulas
from pbmserver.games.league.formulas import exact, plain
from pbmserver.games.league.scheme_types import (
    Scheme,
    ScoringRule,
)
from pbmserver.games.league.state import (
    BoxLine,
    BoxScore,
    Lineup,
)

Statistics = Mapping[str, Mapping[str, str]]
"""Each figure of each starter who played, as a decimal in text."""


def box(scheme: Scheme, lineup: Lineup, statistics: Statistics, *, at_home: bool) -> BoxScore:
    lines = []
    for rule in scheme["scores"]:
        starters = [name for slot in rule["of"] for name in lineup["slots"][slot]]
        places = sum(scheme["slots"][slot]["count"] for slot in rule["of"])
        groups = [starters[at : at + 1] for at in range(places)] if rule["apart"] else [starters]
        lines += [_line(rule, group, lineup["split"], statistics) for group in groups]
    home = scheme["home_field"] if at_home else 0
    total = sum((exact(line["points"]) for line in lines), exact(home))
    return {"total": plain(total), "lines": lines, "home_field": home, "split": lineup["split"]}


def worth(scheme: Scheme, lineup: Lineup, statistics: Statistics) -> dict[str, Fraction]:
    """Return each starter's worth: the points that they score alone, less those of an absent player."""
    values = {}
    for slot, names in lineup["slots"].items():
        rules = [rule for rule in scheme["scores"] if slot in rule["of"]]
        for name in filter(statistics.__contains__, names):
            lines = ((rule, _line(rule, [name], lineup["split"], statistics)) for rule in rules)
            values[name] = Fraction(
                sum(exact(line["points"]) - exact(rule["absent"]) for rule, line in lines)
            )
    return values


def _line(
    rule: ScoringRule, starters: Sequence[str], split: Mapping[str, int], statistics: Statistics
) -> BoxLine:
    figures: dict[str, Fraction] = defaultdict(Fraction, {part: Fraction(n) for part, n in split.items()})
    for name in starters:
        for column, figure in statistics.get(name, {}).items():
            figures[column] += Fraction(figure)
    absent = [name for name in starters if name not in statistics]
    line: BoxLine = {
        "name": rule["name"],
        "players": list(starters),
        "absent": absent,
        "points": rule["absent"],
        "figures": [],
    }
    # A quarterback who did not play must not meet a goal of no interceptions.
    if len(absent) == len(starters) or (rule["only_if"] and not formulas.goal(rule["only_if"], figures)[1]):
        return line
    if "goals" in rule:
        goals = {label: formulas.goal(formula, figures) for label, formula in rule["goals"].items()}
        points = rule["points"][sum(met for _, met in goals.values())]
        return {**line, "points": points, "figures": [[label, *goal] for label, goal in goals.items()]}
    ((label, formula),) = rule["measure"].items()
    value = formulas.measure(formula, figures)
    return {**line, "points": _points(rule, value), "figures": [[label, formulas.printed(value), False]]}


def _points(rule: ScoringRule, value: Fraction | None) -> formulas.Number:
    if value is None:
        return 0
    if "each" in rule:
        return plain(value * exact(rule["each"]))
    return next((points for bound, points in reversed(rule["bands"]) if value >= exact(bound)), 0)
