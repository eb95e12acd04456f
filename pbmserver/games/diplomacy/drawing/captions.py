"""Choosing spots for names and centre marks that units and orders do not cover."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from pbmserver.games.diplomacy.drawing.arrows import Path

_CELL = 6
_ROW = 1 << 12


class OccupiedCells:
    """The cells of a coarse grid that something has been drawn on."""

    def __init__(
        self, units: Iterable[complex], paths: Iterable[Path], ringed: Iterable[complex] = ()
    ) -> None:
        self._cells: set[int] = set()
        for at in units:
            self._cells |= _box(at, 19, 19)
        for at in ringed:
            self._cells |= _box(at, 24, 24) | _box(at + 19 - 19j, 9, 9)
        for path in paths:
            self._cells |= _box(path[-1], 7, 7)
            for start, end in pairwise(path):
                count = int(abs(end - start) / _CELL) + 1
                points = (start + (end - start) * n / count for n in range(count))
                self._cells.update([int(p.imag) // _CELL * _ROW + int(p.real) // _CELL for p in points])

    def cover(self, at: complex, across: int, down: int) -> int:
        """Count the cells that are taken within this reach of a point."""
        return len(self._cells & _box(at, across, down))

    def occupy(self, at: complex, across: int, down: int) -> None:
        self._cells |= _box(at, across, down)

    def claim(self, spots: Sequence[complex], width: int) -> complex:
        """Return the first of the spots that is least covered, for something of about this width."""
        at, reach = spots[0], width // 2 + 1
        if not self._cells.isdisjoint(_box(at, reach, 9)):
            at = min(spots, key=lambda spot: len(self._cells & _box(spot, reach, 9)))
        self._cells |= _box(at, reach - 3, 6)
        return at


@lru_cache(maxsize=2048)
def _box(at: complex, across: int, down: int) -> frozenset[int]:
    x, y = int(at.real), int(at.imag)
    columns = range((x - across) // _CELL, (x + across) // _CELL + 1)
    rows = range((y - down) // _CELL, (y + down) // _CELL + 1)
    return frozenset(row * _ROW + column for row in rows for column in columns)
