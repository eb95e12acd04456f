"""Hex wargames as a ruleset."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, cast

from pbmserver.games.hex import bot, calendar, command, scenario_file, turn, upkeep, views
from pbmserver.games.hex.choices import choices
from pbmserver.games.hex.drawing import picture
from pbmserver.games.hex.drawing.picture import HexPicture
from pbmserver.games.hex.plan import admitted
from pbmserver.games.hex.position import HexPosition
from pbmserver.games.hex.reading import reader
from pbmserver.games.hex.reading.language import HexLanguage
from pbmserver.games.hex.scenario import Scenario
from pbmserver.games.hex.state import (
    HexOptions,
    HexState,
    HexView,
)
from pbmserver.ruleset import (
    Dice,
    Event,
    Finished,
    Json,
    Outcome,
    Phase,
    Problem,
    Reading,
    Ruleset,
    Seat,
    Setup,
    State,
    View,
)


class Hex(Ruleset):
    kinds: ClassVar[Mapping[str, str]] = {"turn": "4d"}
    period: ClassVar[str] = "turn"
    chart = "Victory points"

    def configure(self, options: Mapping[str, Any], load: Callable[[str], str]) -> Setup:
        scenario = scenario_file.chosen(options, load)
        initials = [name[0].upper() for name in scenario.names]
        usable = [letter if initials.count(letter) == 1 and letter not in "MO" else "" for letter in initials]
        checked: HexOptions = {"scenario": scenario.as_option()}
        return Setup(
            options=dict(checked),
            variant=scenario.title,
            seats=tuple(map(Seat, scenario.names, usable)),
            dice=True,
            secrets=True,  # Standing instructions are secret even on an open board.
            blind=scenario.rules.searches > 0,
            # Every unit has a hex to start in, so a set-up need not wait for a silent player.
            defaults={"silent_start": True} if scenario.setup else {},
        )

    def sample(self) -> Json:
        return {"scenario": scenario_file.DEFAULT}

    def start(self, options: Json, seats: Sequence[str], dice: Dice) -> Outcome:
        scenario = Scenario.model_validate(cast(HexOptions, options)["scenario"])
        return Outcome(dict(upkeep.set_up(scenario, seats, dice).save()))

    def phase(self, state: State) -> Phase | Finished:
        position = _position(state)
        if position.winner:
            return Finished((position.winner,))
        return calendar.phase_of(position, position.turn, position.mover)

    def find_phase(self, view: View, text: str) -> Phase | None:
        return calendar.find(_position(view), text)

    def view(self, state: State, seat: str | None) -> View:
        return dict(views.view(_position(state), seat))

    def describe(self, state: State) -> Json:
        view = views.view(_position(state), None)
        return {
            "turn": view["turn"],
            "mover": view["mover"],
            "winner": view["winner"],
            "forces": view["forces"],
            "places": view["places"],
        }

    def read(self, view: View, text: str, on_file: Sequence[str], partners: Sequence[str] = ()) -> Reading:
        side = _side(view)
        return reader.read(_position(view), side, text, on_file) if side else Reading(())

    def claims(self, view: View, line: str) -> bool:
        side = _side(view)
        return bool(side) and HexLanguage(_position(view), side).claims(line)

    def resolve(self, state: State, orders: Mapping[str, Sequence[str]], dice: Dice) -> Outcome:
        position = _position(state)
        given = {s: admitted(position.known_to(s), s, orders.get(s, ())) for s in position.scenario.names}
        events = turn.play(position, given, dice)
        return Outcome(dict(position.save()), tuple(events))

    def standings(self, state: State) -> Mapping[str, int]:
        position = _position(state)
        return {side: position.score(side) for side in position.scenario.names}

    def picture(
        self, view: View, title: str, events: Sequence[Event] = (), orders: Sequence[str] = ()
    ) -> Json | None:
        return dict(picture.describe(cast(HexView, view), title, events, orders))

    def draw(self, picture: Json) -> bytes:
        from pbmserver.games.hex.drawing import painter  # Only the courier should pay for loading Pillow.

        return painter.draw(cast(HexPicture, picture))

    def choices(self, view: View, text: str) -> tuple[str, ...] | Problem:
        return choices(_position(view), _side(view), text)

    def bot(self, view: View, dice: Dice) -> str:
        own = cast(HexView, view)["own"]
        return bot.letter(_position(view), dice) if own and own["moving"] else ""

    def pieces(self, view: View) -> Mapping[str, str]:
        return command.pieces(cast(HexView, view))

    def pick(self, view: View, text: str) -> tuple[str, ...] | Problem:
        return command.pick(_position(view), _side(view), text)

    def moves(self, view: View, order: str) -> tuple[str, ...]:
        return command.moves(order)


def _position(saved: State | View) -> HexPosition:
    return HexPosition.load(cast(HexState, saved))


def _side(view: View) -> str:
    """Return the side whose view this is, or "" for the GM's or the public's."""
    seen = cast(HexView, view)
    return seen["seat"] if seen["seat"] and seen["own"] else ""
