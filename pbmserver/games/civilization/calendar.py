"""Phases: their codes, and the ways in which people name them. The core's `year` is our turn number."""

import re

from pbmserver.games.civilization.world import MOVEMENT, RETREAT, TREASURY, World
from pbmserver.ruleset import Phase

_STAGES = {MOVEMENT: "movement", RETREAT: "retreats", TREASURY: "treasury"}
_BY_LETTER = {"m": MOVEMENT, "r": RETREAT, "t": TREASURY, "b": TREASURY}
_STAGE = r"movements?|moves|retreats?|treasury|builds"
NAMED = re.compile(
    rf"""(?ix) \b t (?P<short>\d{{1,3}}) (?P<letter>[mrt]) \b
    | \b (?:(?P<before>{_STAGE}) (?:\ orders)? [ ,]{{1,2}} (?:(?:for|of|in)\ )?)?
      (?<!this\ ) (?<!next\ ) (?<!last\ ) turn\ ? (?P<turn>\d{{1,3}}) \b
      (?:[ ,]{{1,2}} (?P<after>{_STAGE}) \b | (?!\ *(?:work|bur|boat|into|in\b)))"""
)


def phase_of(turn: int, stage: str, waiting: tuple[str, ...] = ()) -> Phase:
    code = f"T{turn}{stage[0].upper()}"
    return Phase(
        code=code,
        label=code,
        title=f"Turn {turn} {_STAGES[stage]}",
        kind=stage,
        year=turn,
        rank=turn * len(_STAGES) + list(_STAGES).index(stage),
        waiting=waiting,
        optional=stage == TREASURY,
    )


def phase_in(world: World, match: re.Match[str]) -> Phase:
    turn = int(match["short"] or match["turn"])
    if word := match["letter"] or match["after"] or match["before"]:
        return phase_of(turn, _BY_LETTER[word[0].lower()])
    return phase_of(turn, world.stage if turn == world.turn else MOVEMENT)


def find_phase(world: World, text: str) -> Phase | None:
    if match := NAMED.search(text):
        return phase_in(world, match)
    if not re.fullmatch(_STAGE, word := text.strip(" \t\r\n:.").lower()):
        return None
    phase = phase_of(world.turn, _BY_LETTER[word[0]])
    return (
        phase
        if phase.rank >= phase_of(world.turn, world.stage).rank
        else phase_of(world.turn + 1, phase.kind)
    )
