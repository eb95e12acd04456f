"""A refereed game as a ruleset."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, cast

from pbmserver.games.referee import calls, now, reading, sample, turns, views
from pbmserver.games.referee.options import configure
from pbmserver.games.referee.playing import RefereedPhase, deal
from pbmserver.games.referee.state import RefereeOptions, RefereeState, RefereeView
from pbmserver.ruleset import (
    GM,
    Dice,
    Finished,
    Json,
    Outcome,
    Phase,
    Problem,
    Reading,
    Ruleset,
    Setup,
    State,
    View,
)

# A wargamer's own verbs. Where the core would take one for a command, it is far more likely an order.
_ORDERS = re.compile(
    r"(?i)(retreats|builds|remov(als|es)|if|else|clear|reveal|activate|form|rename|purge|dummy|proxy|withdraw)\b"
    r"|(accept|correct|create|enter|get|map|monitor|observe|send|stand ?by|take ?over|watch|join|leave) "
    r"|(prefer|promote|replace|eject|process|status|list) (?!.*@)"
    r"|phase (?!T[0-9])|extend \D*$|set (up|sail|out|off|fire|course)\b|press (on|forward|ahead|home|the)\b"
)
_GMS_ORDERS = re.compile(r"(?i)(clear|if|else)\b")


class Referee(Ruleset):
    kinds: ClassVar[Mapping[str, str]] = {"turn": "7d", "writing": "2d"}
    period: ClassVar[str] = "turn"
    names_seats: ClassVar[bool] = True
    acts_at_once: ClassVar[bool] = True
    passes_files: ClassVar[bool] = True

    def configure(self, options: Mapping[str, Any], load: Callable[[str], str]) -> Setup:
        return configure(options, load)

    def start(self, options: Json, seats: Sequence[str], dice: Dice) -> Outcome:
        checked = cast(RefereeOptions, options)
        state: RefereeState = {
            **checked,
            "version": views.VERSION,
            "seats": list(seats),
            "turn": 1,
            "mover": 0,
            "writing": False,
            "out": [],
            "winners": None,
            "hands": {seat: [] for seat in seats},
            "piles": dict(checked["decks"]),
            "discards": {deck: [] for deck in checked["decks"]},
        }
        for deck, count in checked["deal"].items():
            for seat in seats:
                deal(state, deck, count, seat, dice)
        return Outcome(dict(state))

    def phase(self, state: State) -> Phase | Finished:
        game = cast(RefereeState, state)
        return turns.phase(game) if game["winners"] is None else Finished(tuple(game["winners"]))

    def view(self, state: State, seat: str | None) -> View:
        return dict(views.view(cast(RefereeState, state), seat))

    def read(self, view: View, text: str, on_file: Sequence[str], partners: Sequence[str] = ()) -> Reading:
        seen = cast(RefereeView, view)
        return reading.read(seen, reading.own_part(seen["seat"] or "", partners, text), on_file)

    def resolve(self, state: State, orders: Mapping[str, Sequence[str]], dice: Dice) -> Outcome:
        return RefereedPhase(cast(RefereeState, state), dice).outcome(orders)

    def act(self, state: State, seat: str, line: str, dice: Dice) -> Outcome | Problem:
        return RefereedPhase(cast(RefereeState, state), dice).at_once(seat, line)

    def proofread(self, view: View, phase: Phase, text: str, ranked: bool) -> tuple[Problem, ...]:
        _, at_once, waiting, problems = now.split(cast(RefereeView, view), text.splitlines())
        reason = "A call with NOW cannot be sent ahead. Leave out NOW, or send it in its turn."
        faults = [problem for problem in problems if problem.line not in waiting]
        return (*faults, *(Problem(line, reason) for line in (*waiting, *at_once)))

    def standings(self, state: State) -> Mapping[str, int]:
        game = cast(RefereeState, state)
        return {seat: int(seat in (game["winners"] or ())) for seat in game["seats"]}

    def out(self, state: State) -> Sequence[str]:
        return list(cast(RefereeState, state)["out"])

    def describe(self, state: State) -> Json:
        view, phase = views.view(cast(RefereeState, state), None), self.phase(state)
        return {
            "phase": phase.code if isinstance(phase, Phase) else None,
            "turn": view["turn"],
            "out": view["out"],
            "hand_sizes": view["hand_sizes"],
            "pile_sizes": view["pile_sizes"],
        }

    def claims(self, view: View, line: str) -> bool:
        seen = cast(RefereeView, view)
        if now.is_plainly_one(line):
            return True
        if seen["seat"] == GM:
            return bool(_GMS_ORDERS.match(line))
        verb, _, rest = line.lower().partition(" ")
        if verb.strip(".!") == "draw" and not rest:
            return bool(seen["decks"])
        if verb in ("draw", "concede") and rest:
            return not calls.seats_in(seen, rest.removeprefix("to "))
        return bool(_ORDERS.match(line))

    def find_phase(self, view: View, text: str) -> Phase | None:
        return turns.find(cast(RefereeView, view), text)

    def sample(self) -> Json:
        return sample.options()

    def bot(self, view: View, dice: Dice) -> str:
        return sample.letter(cast(RefereeView, view), dice)

    def pieces(self, view: View) -> Mapping[str, str]:
        return {front.casefold(): front for front in cast(RefereeView, view)["fronts"]}

    def pick(self, view: View, text: str) -> tuple[str, ...] | Problem:
        fronts = self.pieces(view)
        named = tuple(re.split(r" *(?:,| and ) *", text.strip().casefold()))
        if set(named) <= set(fronts):
            return named
        known = ", ".join(fronts.values())
        return Problem(text, f"The fronts are {known}." if fronts else "The GM must first set `fronts`.")

    def moves(self, view: View, order: str) -> tuple[str, ...]:
        label = calls.bare(order)[0].partition(":")[0].casefold()
        return (label,) if label in self.pieces(view) else ()
