"""Finds the letter or game that keeps crashing the process, without blaming one for a kill from outside.

Before each piece of work we store which items it has, and afterwards we clear that. An item that is still
stored at the next start was in progress during a crash.
"""

import faulthandler
import logging
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from pbmserver.store import Store, StoreTrouble

log = logging.getLogger(__name__)

CRASHES_PER_TEST = 3
"""Each time an item has been in this many more crashes, it is run again in a child process."""
MAX_CRASHES = 30
"""After this many it is blamed, even if it never crashed the child."""
CHILD_TIMEOUT_SECONDS = 120
_PASSED = "acquitted"
"""The stored key for the last test that an item passed."""

Work = Callable[[Store], object]


class CrashGuard:
    def __init__(self, store: Store, database: Path, key: str) -> None:
        """The counts are stored under `key`."""
        self._store = store
        self._database = database
        self._key = key

    @cached_property
    def _crashes(self) -> dict[str, int]:
        return self._store.meta(self._key) or {}

    def crashes(self, item: int | str) -> int:
        return self._crashes.get(str(item), 0)

    def batch_size(self, waiting: Sequence[int | str]) -> int:
        """Say how many of the first items may run together. One that has been in a crash runs alone."""
        self._crashes = {str(item): count for item in waiting if (count := self.crashes(item))}
        return next((index or 1 for index, item in enumerate(waiting) if self.crashes(item)), len(waiting))

    @contextmanager
    def in_progress(self, items: Sequence[int | str]) -> Iterator[None]:
        """Count a crash against these items in advance, and undo that if the block ends, even by an error."""
        self._save(self._crashes | {str(item): self.crashes(item) + 1 for item in items})
        try:
            yield
            for item in items:
                self._crashes.pop(str(item), None)
        finally:
            with suppress(StoreTrouble):  # The next save corrects the counts.
                self._save(self._crashes)

    def _save(self, crashes: dict[str, int]) -> None:
        with self._store.unsynced_transaction():
            self._store.set_meta(self._key, crashes)

    def causes_crash(self, item: int | str, work: Work) -> bool:
        """Run the item again in a child process. True if the child crashes.

        `work` must pickle, and all that it does is rolled back.
        """
        crashes = self.crashes(item)
        if not CRASHES_PER_TEST <= crashes < MAX_CRASHES:
            return crashes >= MAX_CRASHES
        test = [self._key, item, crashes // CRASHES_PER_TEST]
        if self._store.meta(_PASSED) == test:
            return False
        import multiprocessing  # It is seldom needed, and importing it would slow every tick.

        log.warning("The server died %d times while working on %s, so that is tried apart", crashes, item)
        processes = multiprocessing.get_context("spawn")
        receiver, sender = processes.Pipe(duplex=False)
        child = processes.Process(target=_run_in_child, args=(self._database, work, test, sender))
        reports = []
        with receiver, suppress(EOFError):
            with sender:
                child.start()
            while True:
                reports.append(receiver.recv())
        child.join()
        return reports == ["begun"] and child.exitcode != -signal.SIGTERM


class _RollBack(Exception):
    pass


def _run_in_child(database: Path, work: Work, test: list[object], sender: Any) -> None:
    def report(word: str) -> None:
        with suppress(OSError):  # The server may have been killed again.
            sender.send(word)

    faulthandler.dump_traceback_later(CHILD_TIMEOUT_SECONDS, exit=True)
    with Store(database) as store:
        report("begun")
        try:
            with suppress(_RollBack), store.transaction():
                work(store)
                raise _RollBack
        finally:
            report("survived")
        # The child stores the result, so that it counts even if the server is killed meanwhile.
        store.set_meta(_PASSED, test)
