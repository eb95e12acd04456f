"""Whose turn it is. A state has the `turn`, the `mover` in a rotation, and whether the GM is `writing`."""

import re
from typing import Literal

from pbmserver.ruleset import Json, Phase

_SEATS = 1000


def phase(game: Json) -> Phase:
    return _phase(game, game["turn"], game["mover"], game["writing"])


def _phase(game: Json, turn: int, mover: int, writing: bool) -> Phase:
    seats = game["seats"][mover : mover + 1] if game["rotation"] else game["seats"]
    code = f"T{turn}" + f".{mover + 1}" * game["rotation"] + "W" * writing
    title = f"Turn {turn}" + f" ({seats[0]})" * game["rotation"] + " write-up" * writing
    rank = (turn * _SEATS + mover) * 2 + writing
    if writing:
        return Phase(code, code, title, "writing", turn, rank, gm="must", runs="ready")
    waiting = tuple(seat for seat in seats if seat not in game["out"])
    runs: Literal["ready", "deadline"] = "ready" if game["rotation"] else "deadline"
    return Phase(code, code, title, "turn", turn, rank, waiting, gm="may", runs=runs)


def following(game: Json) -> Json:
    if game["write_up"] and not game["writing"]:
        return {"writing": True}
    movers = [n for n, seat in enumerate(game["seats"]) if seat not in game["out"] and game["rotation"]]
    later = [n for n in movers if n > game["mover"]]
    return {"writing": False, "turn": game["turn"] + (not later), "mover": (later or movers or [0])[0]}


def of_turn(view: Json, turn: int) -> Phase:
    """Return the phase that a heading such as "Turn 3" means to its writer."""
    if turn == view["turn"]:
        return phase(view)
    mine = view["seats"].index(view["seat"]) if view["seat"] in view["seats"] else 0
    return _phase(view, turn, mine * view["rotation"], False)


def find(view: Json, text: str) -> Phase | None:
    found = re.search(r"(?i)\bT([1-9][0-9]{0,3})(?:\.([1-9][0-9]{0,2}))?(W?)\b", text)
    if not found or bool(found[2]) != view["rotation"] or int(found[2] or 1) > len(view["seats"]):
        return None
    return _phase(view, int(found[1]), int(found[2] or 1) - 1, bool(found[3]))
