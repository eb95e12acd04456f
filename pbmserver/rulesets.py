"""Finds rulesets by entry point, so that a third party can add a game."""

from functools import cache
from importlib.metadata import entry_points

from pbmserver.ruleset import Ruleset

_GROUP = "pbmserver.rulesets"


@cache
def find(name: str) -> Ruleset:
    installed = entry_points(group=_GROUP)
    if name not in installed.names:
        choices = ", ".join(f'"{known}"' for known in sorted(installed.names))
        raise LookupError(f'no ruleset "{name}" is installed. Choose from {choices}.')
    rules: Ruleset = installed[name].load()()
    return rules
