"""Hex wargames as a ruleset."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from pbmserver.games.hex import bot, calendar, command, scenario_file, turn, upkeep, views
from pbmserver.games.hex.drawing import picture
from pbmserver.games.hex.plan import admitted
from pbmserver.games.hex.position import Position
from pbmserver.games.hex.reading import reader, sentences
from pbmserver.games.hex.reading.words import Vocabulary
from pbmserver.games.hex.scenario import Scenario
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
    chart = "Victory points"

    def configure(self, options: Mapping[str, Any], load: Callable[[str], str]) -> Setup:
        scenario = scenario_file.chosen(options, load)
        initials = [name[0].upper() for name in scenario.names]
        usable = [letter * (initials.count(letter) == 1 and letter not in "MO") for letter in initials]
        return Setup(
            options={"scenario": scenario.model_dump()},
            variant=scenario.title,
            seats=tuple(map(Seat, scenario.names, usable)),
            dice=True,
            secrets=True,  # Standing instructions are secret even on an open board.
            blind=scenario.rules.searches > 0,
        )

    def sample(self) -> Json:
        return {"scenario": scenario_file.DEFAULT}

    def start(self, options: Json, seats: Sequence[str], dice: Dice) -> Outcome:
        return Outcome(upkeep.set_up(Scenario.model_validate(options["scenario"]), seats, dice).save())

    def phase(self, state: State) -> Phase | Finished:
        position = Position.load(state)
        if position.winner:
            return Finished((position.winner,))
        return calendar.phase_of(position, position.turn, position.mover)

    def find_phase(self, view: View, text: str) -> Phase | None:
        return calendar.find(Position.load(view), text)

    def view(self, state: State, seat: str | None) -> View:
        return views.view(Position.load(state), seat)

    def describe(self, state: State) -> Json:
        view = self.view(state, None)
        return {key: view[key] for key in ("turn", "mover", "winner", "forces", "places")}

    def read(self, view: View, text: str, on_file: Sequence[str], partners: Sequence[str] = ()) -> Reading:
        if view["own"] is None:
            return Reading(())
        return reader.read(Position.load(view), view["seat"], text, on_file)

    def claims(self, view: View, line: str) -> bool:
        return view["own"] is not None and sentences.claims(
            Vocabulary(Position.load(view), view["seat"]), line
        )

    def resolve(self, state: State, orders: Mapping[str, Sequence[str]], dice: Dice) -> Outcome:
        position = Position.load(state)
        given = {s: admitted(position.known_to(s), s, orders.get(s, ())) for s in position.scenario.names}
        events = turn.play(position, given, dice)
        return Outcome(position.save(), tuple(events))

    def standings(self, state: State) -> Mapping[str, int]:
        position = Position.load(state)
        return {side: position.score(side) for side in position.scenario.names}

    def picture(
        self, view: View, title: str, events: Sequence[Event] = (), orders: Sequence[str] = ()
    ) -> Json | None:
        return picture.describe(view, title, events, orders)

    def draw(self, picture: Json) -> bytes:
        from pbmserver.games.hex.drawing import painter  # Only the courier should pay for loading Pillow.

        return painter.draw(picture)

    def bot(self, view: View, dice: Dice) -> str:
        moving = view["own"] is not None and view["own"]["moving"]
        return bot.letter(Position.load(view), dice) if moving else ""

    def pieces(self, view: View) -> Mapping[str, str]:
        return command.pieces(view)

    def pick(self, view: View, text: str) -> tuple[str, ...] | Problem:
        return command.pick(Position.load(view), view["seat"], text)

    def moves(self, view: View, order: str) -> tuple[str, ...]:
        return command.moves(order)
