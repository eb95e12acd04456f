"""Finds rulesets by entry point, so that a third party can add a game."""

from functools import cache
from importlib.metadata import entry_points

from pbmserver.ruleset import Ruleset

_GROUP = "pbmserver.rulesets"


@cache
def names() -> list[str]:
    return sorted(entry_points(group=_GROUP).names)


def name_of(rules: Ruleset) -> str | None:
    """Return the name under which a ruleset, or a class that it derives from, is registered."""
    registered = {point.value: point.name for point in entry_points(group=_GROUP)}
    paths = (f"{kind.__module__}:{kind.__qualname__}" for kind in type(rules).__mro__)
    return next((registered[path] for path in paths if path in registered), None)


@cache
def find(name: str) -> Ruleset:
    if name not in names():
        choices = ", ".join(f'"{known}"' for known in names())
        raise LookupError(f'no ruleset "{name}" is installed. Choose from {choices}.')
    rules: Ruleset = entry_points(group=_GROUP)[name].load()()
    return rules
