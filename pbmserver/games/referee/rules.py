"""A refereed game as a ruleset."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from pbmserver.games.referee import calls, reading, sample, turns
from pbmserver.games.referee.options import configure
from pbmserver.games.referee.playing import Playing, deal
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

_VERSION = 1
_SECRET = ("hands", "piles", "discards")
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
    names_seats: ClassVar[bool] = True

    def configure(self, options: Mapping[str, Any], load: Callable[[str], str]) -> Setup:
        return configure(options, load)

    def start(self, options: Json, seats: Sequence[str], dice: Dice) -> Outcome:
        state: State = {
            **options,
            "version": _VERSION,
            "seats": list(seats),
            "turn": 1,
            "mover": 0,
            "writing": False,
            "out": [],
            "winners": None,
            "hands": {seat: [] for seat in seats},
            "piles": dict(options["decks"]),
            "discards": {deck: [] for deck in options["decks"]},
        }
        for deck, count in options["deal"].items():
            for seat in seats:
                deal(state, deck, count, seat, dice)
        return Outcome(state)

    def phase(self, state: State) -> Phase | Finished:
        return turns.phase(state) if state["winners"] is None else Finished(tuple(state["winners"]))

    def view(self, state: State, seat: str | None) -> View:
        if state["version"] != _VERSION:
            raise ValueError(f"a refereed game of version {state['version']} needs a newer pbmserver")
        blind, hands = state["double_blind"], state["hands"]
        counted = bool(state["decks"]) and (seat == GM or not blind)
        return {key: value for key, value in state.items() if key not in _SECRET} | {
            "seat": seat,
            "secrets": blind or bool(state["decks"]),
            "hands": {
                holder: sorted(card for _, card in hand)
                for holder, hand in hands.items()
                if holder == seat or (blind and seat == GM)
            },
            "hand_sizes": {holder: len(hand) for holder, hand in hands.items() if counted},
            "pile_sizes": {deck: len(pile) for deck, pile in state["piles"].items() if counted},
        }

    def read(self, view: View, text: str, on_file: Sequence[str], partners: Sequence[str] = ()) -> Reading:
        return reading.read(view, reading.own_part(view["seat"], partners, text), on_file)

    def resolve(self, state: State, orders: Mapping[str, Sequence[str]], dice: Dice) -> Outcome:
        return Playing(state, dice, self.view).outcome(orders)

    def standings(self, state: State) -> Mapping[str, int]:
        return {seat: int(seat in (state["winners"] or ())) for seat in state["seats"]}

    def out(self, state: State) -> Sequence[str]:
        return list(state["out"])

    def describe(self, state: State) -> Json:
        view, phase = self.view(state, None), self.phase(state)
        shown = {key: view[key] for key in ("turn", "out", "hand_sizes", "pile_sizes")}
        return {"phase": phase.code if isinstance(phase, Phase) else None, **shown}

    def claims(self, view: View, line: str) -> bool:
        if view["seat"] == GM:
            return bool(_GMS_ORDERS.match(line))
        verb, _, rest = line.lower().partition(" ")
        if verb.strip(".!") == "draw" and not rest:
            return bool(view["decks"])
        if verb in ("draw", "concede") and rest:
            return not calls.seats_in(view, rest.removeprefix("to "))
        return bool(_ORDERS.match(line))

    def find_phase(self, view: View, text: str) -> Phase | None:
        return turns.find(view, text)

    def sample(self) -> Json:
        return sample.options()

    def bot(self, view: View, dice: Dice) -> str:
        return sample.letter(view, dice)

    def pieces(self, view: View) -> Mapping[str, str]:
        return {front.casefold(): front for front in view["fronts"]}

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
