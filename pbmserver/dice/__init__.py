"""Dice derived from a key, so that anybody who has the key can roll them again.

docs/player/dice.md gives players this derivation, and exported games depend on it: it must never change.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pbmserver.dice.kept import KeptRolls
from pbmserver.ruleset import Dice

T = TypeVar("T")


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def orders_hash(orders: Mapping[str, Sequence[str]], salt: str = "") -> str:
    given = {seat: list(lines) for seat, lines in orders.items() if lines}
    return sha256(salt + json.dumps(given, sort_keys=True, separators=(",", ":")))


def face(key: str, number: int, sides: int) -> int:
    """Return roll `number`, counting from 1."""
    if not 1 <= sides <= 2**256:
        raise ValueError(f"a die cannot have {sides} sides")
    digest = sha256(f"{key}:{number}")
    # The last, incomplete run of `sides` would favour low faces.
    while int(digest, 16) >= 2**256 - 2**256 % sides:
        digest = sha256(digest)
    return int(digest, 16) % sides + 1


@dataclass(frozen=True)
class Roll:
    sides: int
    value: int
    why: str
    digit: bool = False
    """Whether the value is from 0 to 9, and not from 1 to 10."""
    stock: int | None = None
    """Which of the phase's figures gave the digit, counting from 1."""
    kept: bool = False
    """Whether it stands from an earlier playing of its phase."""


class KeyedDice:
    """The `Dice` of a real game. It records its rolls. `figures` pairs each stock figure with its seat."""

    def __init__(self, key: str, secret_key: str = "", figures: Sequence[tuple[str, str]] = ()) -> None:
        self._key = key
        self._unused = dict(enumerate(figures, 1))
        self.secret = KeyedDice(secret_key) if secret_key else self
        self.secret._unused = self._unused
        self.rolls: list[Roll] = []
        self.kept = KeptRolls()

    @property
    def has_new_rolls(self) -> bool:
        return not all(roll.kept for roll in (*self.rolls, *self.secret.rolls))

    def roll(self, sides: int, why: str = "") -> int:
        kept = self.kept.take(why, sides, False)
        value = face(self._key, len(self.rolls) + 1, sides) if kept is None else kept
        self.rolls.append(Roll(sides, value, why, kept=kept is not None))
        return value

    def digit(self, why: str = "", seat: str = "") -> int:
        if (kept := self.kept.take(why, 10, True)) is not None:
            self.rolls.append(Roll(10, kept, why, digit=True, kept=True))
            return kept
        stock = next((n for n, (owner, _) in self._unused.items() if owner in (seat, "")), None)
        if stock is None:
            value = face(self._key, len(self.rolls) + 1, 10) - 1
        else:
            value = int(self._unused.pop(stock)[1][-1])
        self.rolls.append(Roll(10, value, why, digit=True, stock=stock))
        return value


def seeded(seed: str, purpose: str) -> KeyedDice:
    """Return dice that are never published: for bots, the draw of seats, previews and tests."""
    return KeyedDice(f"{seed}:{purpose}")


def take(pile: Sequence[T], count: int, dice: Dice, why: str = "") -> tuple[list[T], list[T]]:
    """Draw `count` cards at random, with one roll for each. Return them, and the rest in their old order."""
    rest = list(pile)
    return [rest.pop(dice.roll(len(rest), why) - 1) for _ in range(min(count, len(rest)))], rest
