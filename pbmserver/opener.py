"""Opens the next letters of a backlog in another process, while the worker deals with those before them."""

from collections.abc import Mapping, Sequence
from concurrent.futures import BrokenExecutor, Future

from pbmserver.mail.extract import Letter, extract_all
from pbmserver.sidework import SideProcess
from pbmserver.store import Store
from pbmserver.store.inbox import Arrival

LARGEST = 100_000
"""Bytes. A larger letter is left to the worker, so that few are ever held twice."""


class Opener:
    """Nothing waits for it: whatever it has not opened in time, the worker opens itself."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._process = SideProcess()
        self._opening: Future[dict[int, Letter]] | None = None

    def exchange(self, coming: Sequence[Arrival]) -> Mapping[int, Letter]:
        """Begin on these letters, and return those of the last call that are open."""
        last = self._opening
        if last and not last.done():
            return {}
        raws = {letter.id: (self._store.inbox.raw(letter.id, LARGEST), letter.mail_from) for letter in coming}
        small = {number: letter for number, letter in raws.items() if letter[0]}
        try:
            self._opening = self._process.submit(extract_all, small) if small else None
        except (BrokenExecutor, OSError):
            self.close()
        return last.result() if last and not last.exception() else {}

    def close(self) -> None:
        self._process.close()
        self._opening = None
