"""Counts how often the process has died with a letter or a game in hand."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property

from pbmserver.store import Store, StoreTrouble

DEATHS = 8
"""A kill from outside looks just like one that the letter caused, so it takes many in a row to convict."""


class Suspects:
    def __init__(self, store: Store, mark: str) -> None:
        self._store = store
        self._mark = mark

    @cached_property
    def _deaths(self) -> dict[str, int]:
        return self._store.mark(self._mark) or {}

    def deaths(self, name: int | str) -> int:
        return self._deaths.get(str(name), 0)

    def safe_count(self, waiting: Sequence[int | str]) -> int:
        """Say how many from the front may go together. A suspect goes alone, to take no other down."""
        self._deaths = {str(name): count for name in waiting if (count := self.deaths(name))}
        return next((index or 1 for index, name in enumerate(waiting) if self.deaths(name)), len(waiting))

    @contextmanager
    def in_hand(self, names: Sequence[int | str]) -> Iterator[None]:
        """Count a death beforehand, and take it back if we live, even to see a full disk."""
        self._note(self._deaths | {str(name): self.deaths(name) + 1 for name in names})
        try:
            yield
            for name in names:
                self._deaths.pop(str(name), None)
        finally:
            with suppress(StoreTrouble):  # The next note puts it right.
                self._note(self._deaths)

    def _note(self, deaths: dict[str, int]) -> None:
        with self._store.jotting():
            self._store.set_mark(self._mark, deaths)
