"""Diplomacy as a ruleset.

A state holds `position` (see `Position.to_json`), `players` (the powers that somebody plays),
`victory_centers`, `misorders` and `winner`. Nothing in it is secret.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from pbmserver.games.diplomacy import amendments, commands, reading, reports
from pbmserver.games.diplomacy.board import Board
from pbmserver.games.diplomacy.bot import write_orders
from pbmserver.games.diplomacy.calendar import find_phase, phase_of
from pbmserver.games.diplomacy.drawing.picture import describe_picture
from pbmserver.games.diplomacy.options import configure
from pbmserver.games.diplomacy.orders import parse_order
from pbmserver.games.diplomacy.plans import Orders
from pbmserver.games.diplomacy.position import Position, by_power
from pbmserver.games.diplomacy.turn import play, winner
from pbmserver.ruleset import (
    GM,
    Dice,
    Event,
    Finished,
    Json,
    Outcome,
    Phase,
    Problem,
    Reading,
    Ruleset,
    Setup,
    State,
    Trial,
    View,
)

_VERSION = 1


class Diplomacy(Ruleset):
    kinds: ClassVar[Mapping[str, str]] = {"movement": "7d", "retreat": "2d", "adjustment": "2d"}
    chart: ClassVar[str] = "Centre chart"
    scored: ClassVar[bool] = True

    def configure(self, options: Mapping[str, Any], load: Callable[[str], str]) -> Setup:
        return configure(options, load)

    def start(self, options: Json, seats: Sequence[str], dice: Dice) -> Outcome:
        position = Position.from_json(options["position"])
        players = sorted(_power(position.board, seat) for seat in seats)
        state = {**options, "version": _VERSION, "players": players, "winner": None}
        return _run(state, position, None)

    def phase(self, state: State) -> Phase | Finished:
        position = _position(state)
        powers = position.board.powers
        if state["winner"]:
            return Finished((powers[state["winner"]].name,))
        waiting = (
            power for key, power in powers.items() if key in state["players"] and position.has_orders(key)
        )
        return phase_of(position.phase, tuple(power.name for power in waiting))

    def view(self, state: State, seat: str | None) -> View:
        position = _position(state)
        power = _power(position.board, seat) if seat and seat != GM else None
        return {
            "version": _VERSION,
            "seat": seat,
            "power": power,
            "position": position.to_json(),
            "misorders": state["misorders"],
            "opening": position == Position.opening(position.board),
            "over": bool(state["winner"]),
            "forces": reports.forces_facts(position),
            "ownership": reports.ownership_facts(position, state["winner"]),
            "winter": reports.winter_facts(position, power) if power and position.phase[-1] == "A" else None,
        }

    def read(self, view: View, text: str, on_file: Sequence[str], partners: Sequence[str] = ()) -> Reading:
        position = _position(view)
        others = tuple(_power(position.board, seat) for seat in partners)
        return reading.read(position, view["power"], text, on_file, others, view["misorders"])

    def resolve(self, state: State, orders: Mapping[str, Sequence[str]], dice: Dice) -> Outcome:
        position = _position(state)
        return _run(state, position, {_power(position.board, seat): texts for seat, texts in orders.items()})

    def standings(self, state: State) -> Mapping[str, int]:
        position = _position(state)
        centers = position.centers_by_power()
        return {power.name: len(centers.get(key, ())) for key, power in position.board.powers.items()}

    def out(self, state: State) -> Sequence[str]:
        return [seat for seat, centers in self.standings(state).items() if not centers]

    def describe(self, state: State) -> Json:
        position = _position(state)
        data = position.to_json()
        dislodged = by_power(entry.unit for entry in position.dislodged.values())
        return {**data, "dislodged": dislodged, "retreats": data["dislodged"]}

    def find_phase(self, view: View, text: str) -> Phase | None:
        return find_phase(_position(view), text)

    def holds(self, view: View, condition: str) -> bool | Problem:
        return reading.holds(_position(view), condition)

    def proofread(self, view: View, phase: Phase, text: str, ranked: bool) -> tuple[Problem, ...]:
        return reading.proofread(_position(view), view["power"], phase, text, ranked)

    def read_ranked(self, view: View, text: str, on_file: Sequence[str]) -> Reading:
        return reading.read_ranked(_position(view), view["power"], text, on_file)

    def what_if(self, view: View, text: str, on_file: Sequence[str]) -> Trial:
        position, power = _position(view), view["power"]
        guesses, problems = reading.read_everyone(position, text)
        orders = dict(guesses)
        if power:
            orders[power] = _overlay(position, power, guesses.get(power, []), on_file)
        return Trial((reports.results_event(play(position, orders)[1]),), problems)

    def amend(self, state: State, text: str) -> Outcome | tuple[Problem, ...]:
        if state["winner"]:
            return (Problem(text, "The game has been won. Roll it back before correcting the position."),)
        result = amendments.amend(_position(state), text)
        if isinstance(result, amendments.Amended):
            return Outcome({**state, "position": result.position.to_json()}, result.events)
        return result

    def picture(
        self, view: View, title: str, events: Sequence[Event] = (), orders: Sequence[str] = ()
    ) -> Json | None:
        return describe_picture(_position(view), title, events, orders)

    def draw(self, picture: Json) -> bytes:
        # Only the process that draws pays for loading Pillow.
        from pbmserver.games.diplomacy.drawing import painter

        return painter.draw(picture)

    def bot(self, view: View, dice: Dice) -> str:
        return write_orders(_position(view), view["power"], dice)

    def pieces(self, view: View) -> Mapping[str, str]:
        return commands.pieces(_position(view), view["power"])

    def pick(self, view: View, text: str) -> tuple[str, ...] | Problem:
        return commands.pick(_position(view), view["power"], text)

    def moves(self, view: View, order: str) -> tuple[str, ...]:
        parsed = parse_order(order)
        return (parsed.province,) if parsed and view["position"]["phase"][-1] != "A" else ()

    def follow(self, events: Sequence[Event], seat: str, piece: str) -> str:
        return commands.follow(events, seat, piece)


def _position(state: State | View) -> Position:
    if state["version"] != _VERSION:
        raise ValueError(f"a Diplomacy state of version {state['version']} needs a newer pbmserver")
    return Position.from_json(state["position"])


def _power(board: Board, seat: str) -> str:
    return {power.name: key for key, power in board.powers.items()}[seat]


def _run(state: State, position: Position, orders: Orders | None) -> Outcome:
    """Play the orders, if there are any, and then the retreats and winters that concern no player."""
    events, victor = [], None
    while not victor and (orders is not None or _is_unattended(position, state["players"])):
        in_fall = position.phase[0] == "F"
        position, resolution = play(position, orders or {})
        events.append(reports.results_event(resolution, unattended=orders is None))
        if in_fall and position.phase[0] != "F":
            victor = winner(position, state["victory_centers"])
            events.append(Event("ownership", reports.ownership_facts(position, victor), None))
        orders = None
    return Outcome({**state, "position": position.to_json(), "winner": victor}, tuple(events))


def _is_unattended(position: Position, players: Sequence[str]) -> bool:
    return position.phase[-1] != "M" and not any(map(position.has_orders, players))


def _overlay(position: Position, power: str, guesses: Sequence[str], on_file: Sequence[str]) -> list[str]:
    """Add to a seat's trial orders those on file that they do not replace."""
    ordered = {order.province for order in map(parse_order, guesses) if order}
    kept = [str(order) for order in map(parse_order, on_file) if order and order.province not in ordered]
    if position.phase[-1] == "A":
        due = position.builds_due(power) + position.removals_due(power)
        kept = kept[::-1][: max(0, due - len(guesses))]
    return [*guesses, *kept]
