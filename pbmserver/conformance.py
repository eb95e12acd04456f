"""Checks a ruleset against the interface by having its bots play. See docs/developer/rulesets.md."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from datetime import UTC, datetime
from typing import Any, TypeVar

from pbmserver import rulesets
from pbmserver.config.policy import set_up
from pbmserver.core.notify.templates import Templates
from pbmserver.core.phases.results import visible
from pbmserver.dice import KeyedDice, seeded
from pbmserver.ruleset import GM, Event, Finished, Json, Outcome, Phase, Ruleset, State

__all__ = ["check"]
T = TypeVar("T")
Orders = Mapping[str, Sequence[str]]
_DEADLINE = datetime(2031, 3, 7, 18, tzinfo=UTC)
_NONSENSE = ("\x00\u202e{{ 1 }} <b> %s '; --", "9" * 5000, "-\n" * 50, "1. 2. 3. -> to x, ( $ 1e999 ²")


def check(rules: Ruleset, options: Mapping[str, Any] | None = None, seeds: int = 3, phases: int = 40) -> None:
    """Play `seeds` games for up to `phases` phases each, and raise AssertionError at the first fault."""
    checker = _Checker(rules, rules.sample() if options is None else options)
    for seed in range(seeds):
        checker.play(str(seed), phases)


def _require(condition: object, fault: str) -> None:
    # Not `assert`, which python -O would drop.
    if not condition:
        raise AssertionError(fault)


def _through_json(value: T, what: str) -> T:
    """Return a copy that has been through JSON, which must equal the original."""
    try:
        copy: T = json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise AssertionError(f"{what} is not JSON: {error}") from None
    _require(copy == value, f"{what} does not survive JSON. Use lists, and text for keys.")
    return copy


def _call_pure(what: str, call: Callable[..., T], *arguments: Any) -> T:
    """Call twice, and require equal results and unchanged arguments."""
    mine = deepcopy(arguments)
    result = call(*mine)
    unchanged = all(a == b for a, b in zip(mine, arguments, strict=True) if not isinstance(a, KeyedDice))
    _require(unchanged, f"{what} changed its arguments")
    _require(result == call(*deepcopy(arguments)), f"{what} gave two answers to the same question")
    return result


class _OneRollChanged(KeyedDice):
    """Rolls like `KeyedDice(key)`, except that roll `number` gives a different value."""

    def __init__(self, key: str, number: int) -> None:
        super().__init__(key)
        self._number = number

    def roll(self, sides: int, why: str = "") -> int:
        value = super().roll(sides, why)
        return (value + sides // 2 - 1) % sides + 1 if len(self.rolls) == self._number else value


class _Checker:
    def __init__(self, rules: Ruleset, options: Mapping[str, Any]) -> None:
        self.rules = rules
        self.name = rulesets.name_of(rules)
        _require(self.name, "it is not registered under the entry point group pbmserver.rulesets")
        self.setup = set_up(rules, options, str)
        self.seats = [seat.name for seat in self.setup.seats]
        _require(self.seats, "these options give no seats")

    def play(self, seed: str, phases: int) -> None:
        options = _through_json(self.setup.options, "Setup.options")
        state = _call_pure("start", self.rules.start, options, self.seats, seeded(seed, "start")).state
        state = _through_json(state, "the first state")
        past: list[Phase] = []
        while len(past) < phases and isinstance(phase := _call_pure("phase", self.rules.phase, state), Phase):
            try:
                self._check_phase(phase, past, state)
                state = self._play_phase(state, phase, f"{seed}:{phase.code}")
            except AssertionError as fault:
                raise AssertionError(f"{self.name}, game {seed}, {phase.code}: {fault}") from None
            past.append(phase)
        if isinstance(end := self.rules.phase(state), Finished):
            _require(set(end.winners) <= set(self.seats), "a winner is not a seat")

    def _check_phase(self, phase: Phase, past: list[Phase], state: State) -> None:
        _require("version" in state, "the state has no version")
        _require(phase.kind in self.rules.kinds, f"{phase.kind} is not one of its kinds")
        _require(set(phase.waiting) <= set(self.seats), "it waits for somebody who has no seat")
        _require(all(phase.code != old.code for old in past), "an earlier phase had this code")
        _require(all(phase.rank > old.rank for old in past), "an earlier phase ranks as high")
        _require(set(self.rules.standings(state)) >= set(self.seats), "a seat has no standing")
        _through_json(self.rules.describe(state), "the description")
        _call_pure("choices", self.rules.choices, self.rules.view(state, None), "")

    def _play_phase(self, state: State, phase: Phase, key: str) -> State:
        writers = (*phase.waiting, GM) if phase.gm else phase.waiting
        orders = {seat: given for seat in writers if (given := self._orders(state, seat, key))}
        keyed = KeyedDice(key, f"secret:{key}")
        outcome = _call_pure(
            "resolve", self.rules.resolve, state, orders, keyed
        )  # This rolls copies of the dice.
        backwards = self.rules.resolve(state, dict(reversed(orders.items())), keyed)
        _require(backwards == outcome, "the outcome depends on who wrote first")
        _require(self.setup.dice or not (keyed.rolls or keyed.secret.rolls), "it rolls without Setup.dice")
        shown = {reader: self._shown_to(outcome, reader) for reader in (None, GM, *self.seats)}
        if not self.setup.secrets:
            _require(all(e.audience is None for e in outcome.events), "a private event needs Setup.secrets")
            _require(not keyed.secret.rolls, "a secret roll needs Setup.secrets")
        for change, other in self._variations(state, orders, key, len(keyed.secret.rolls)):
            for reader, seen in shown.items():
                if _events_for(other, reader) == _events_for(outcome, reader):
                    fault = f"{reader or 'the public'} can see {change}, and no event tells them of it"
                    _require(self._shown_to(other, reader) == seen, fault)
        return _through_json(outcome.state, "the state")

    def _orders(self, state: State, seat: str, key: str) -> tuple[str, ...]:
        view = _through_json(self.rules.view(state, seat), f"the view of {seat}")
        self._render("turn", view=view)
        _require(isinstance(self.rules.choices(view, ""), tuple), f"MOVES is refused for {seat}")
        text = _call_pure("bot", self.rules.bot, view, seeded(key, seat))
        reading = _call_pure("read", self.rules.read, view, text, ())
        _require(not reading.problems, f"the bot's orders for {seat} are refused: {reading.problems}")
        orders = reading.orders
        _require(len(reading.spelt) == len(orders), "`spelt` does not match `orders` one for one")
        _require(not any("\n" in order for order in orders), "an order on file is more than a line")
        back = self.rules.read(view, "\n".join(orders), ()).orders
        _require(sorted(back) == sorted(orders), f"{orders} read back as {back}")
        _require(self.rules.read(view, "", orders).orders == orders, "an empty letter changes the orders")
        for nonsense in _NONSENSE:
            kept = self.rules.read(view, nonsense, orders)
            _require(kept.taken or kept.orders == orders, "a letter that gives no order loses some")
        return orders

    def _variations(
        self, state: State, orders: Orders, key: str, secret_rolls: int
    ) -> Iterator[tuple[str, Outcome]]:
        """Replay the phase with one thing changed. Yield what was changed, and the outcome."""
        for seat in orders:
            others = {other: given for other, given in orders.items() if other != seat}
            yield f"the orders of {seat}", self.rules.resolve(state, others, KeyedDice(key, f"secret:{key}"))
        yield "the orders", self.rules.resolve(state, {}, KeyedDice(key, f"secret:{key}"))
        for number in sorted({1, (secret_rolls + 1) // 2, secret_rolls}) if secret_rolls else ():
            keyed = KeyedDice(key)
            keyed.secret = _OneRollChanged(f"secret:{key}", number)
            yield f"secret roll {number}", self.rules.resolve(state, orders, keyed)

    def _shown_to(self, outcome: Outcome, reader: str | None) -> Json:
        """Return all that a reader is shown after a phase."""
        view = _through_json(self.rules.view(outcome.state, reader), f"the view of {reader or 'the public'}")
        events = [
            Event(e.kind, _through_json(e.data, f"the event {e.kind}"), e.audience)
            for e in _events_for(outcome, reader)
        ]
        phase = self.rules.phase(outcome.state)
        following = phase if isinstance(phase, Phase) else None
        return {
            "view": view,
            "phase": phase,
            "standings": dict(self.rules.standings(outcome.state)),
            "description": self.rules.describe(outcome.state),
            "events": self._render("events", events=events),
            "position": self._render("position", view=view, turn=1, next=following, deadline=_DEADLINE),
            "picture": _through_json(self.rules.picture(view, "Title", events), "the picture"),
        }

    def _render(self, name: str, **values: Any) -> str:
        common = {"judge": "PBMS", "game": "heron", "variant": self.setup.variant}
        return Templates(None).render(f"{self.name}/{name}.txt", **common, **values)


def _events_for(outcome: Outcome, reader: str | None) -> list[Event]:
    return visible(outcome.events, [reader] if reader else [])
