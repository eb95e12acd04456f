"""Finds the letter or game that keeps killing the process, without blaming one for kills from outside."""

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

DEATHS = 3
"""After each so many deaths with it in hand, a suspect is tried in a process of its own."""
MOST_DEATHS = 30
"""For one that passes every trial, and yet kills the server itself."""
TRIAL_SECONDS = 120

Deed = Callable[[Store], object]


class CrashGuard:
    def __init__(self, store: Store, database: Path, mark: str) -> None:
        self._store = store
        self._database = database
        self._mark = mark

    @cached_property
    def _deaths(self) -> dict[str, int]:
        return self._store.meta(self._mark) or {}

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
        with self._store.unsynced_transaction():
            self._store.set_meta(self._mark, deaths)

    def guilty(self, name: int | str, deed: Deed) -> bool:
        """Only a death that we live to see convicts. `deed` must pickle, and all that it does is undone."""
        deaths = self.deaths(name)
        if not DEATHS <= deaths < MOST_DEATHS:
            return deaths >= MOST_DEATHS
        case = [self._mark, name, deaths // DEATHS]
        if self._store.meta("acquitted") == case:
            return False
        import multiprocessing  # Seldom needed, and every tick would pay for it.

        log.warning("The server died %d times with %s in hand, so it is tried apart", deaths, name)
        context = multiprocessing.get_context("spawn")
        news, reporter = context.Pipe(duplex=False)
        child = context.Process(target=_stand_trial, args=(self._database, deed, case, reporter))
        heard = []
        with news, suppress(EOFError):
            with reporter:
                child.start()
            while True:
                heard.append(news.recv())
        child.join()
        return heard == ["begun"] and child.exitcode != -signal.SIGTERM


class _Undo(Exception):
    pass


def _stand_trial(database: Path, deed: Deed, case: list[object], reporter: Any) -> None:
    def report(word: str) -> None:
        with suppress(OSError):  # The server may have been killed again.
            reporter.send(word)

    faulthandler.dump_traceback_later(TRIAL_SECONDS, exit=True)
    with Store(database) as store:
        report("begun")
        try:
            with suppress(_Undo), store.transaction():
                deed(store)
                raise _Undo
        finally:
            report("survived")
        # Noted here, so that the trial counts even if the server does not live to hear of it.
        store.set_meta("acquitted", case)
