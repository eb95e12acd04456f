"""The rolls that stand when a phase is played again. Each is tied to its `why`, which is its declaration."""

from collections import Counter
from collections.abc import Iterable, Sequence

from pbmserver.ruleset import Json

_Call = tuple[str, int, bool]


def _call(why: str, sides: int, digit: bool) -> _Call:
    return why.casefold().rstrip(".!"), sides, digit


class KeptRolls:
    """Made from the rolls of each earlier playing, oldest first. Each roll can be taken once."""

    def __init__(self, playings: Iterable[Sequence[Json]] = ()) -> None:
        self._left: dict[tuple[_Call, int], Json] = {}
        self._asked = Counter[_Call]()
        for rolls in playings:
            counts = Counter[_Call]()
            for roll in rolls:
                call = _call(roll["why"], roll["sides"], roll["digit"])
                counts[call] += 1
                self._left[call, counts[call]] = roll

    def take(self, why: str, sides: int, digit: bool) -> int | None:
        call = _call(why, sides, digit)
        self._asked[call] += 1
        roll = self._left.pop((call, self._asked[call]), None)
        return None if roll is None else int(roll["value"])

    def without(self, rolls: Iterable[Json]) -> list[Json]:
        """Return those that these rolls leave unused."""
        for roll in rolls:
            self.take(roll["why"], roll["sides"], roll["digit"])
        return list(self._left.values())


def of(dice: Json, kind: str) -> KeptRolls:
    """Return what stands for a phase's record of dice. `kind` is "rolls" or "secret_rolls"."""
    return KeptRolls(playing.get(kind, ()) for playing in dice.get("earlier", ()))
