"""Dice that follow from a seed."""

import hmac


class SeededDice:
    def __init__(self, seed: str, purpose: str) -> None:
        self._seed = seed.encode()
        self._purpose = purpose
        self._drawn = 0

    def roll(self, sides: int) -> int:
        # Numbers in the last, incomplete run of `sides` would favour low faces.
        fair = 2**64 - 2**64 % sides
        while True:
            self._drawn += 1
            digest = hmac.digest(self._seed, f"{self._purpose}:{self._drawn}".encode(), "sha256")
            number = int.from_bytes(digest[:8])
            if number < fair:
                return number % sides + 1
