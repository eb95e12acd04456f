"""Locks: one worker to a database, and one writing thread at a time."""

import sqlite3
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path


class AlreadyRunning(Exception):
    pass


class FairLock:
    """A re-entrant lock that threads get in the order in which they asked.

    With `threading.RLock`, a busy worker could take it back many times before a waiting thread woke up.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._queue: deque[int] = deque()
        """The ids of the holder, and of the threads that wait."""

    @contextmanager
    def held(self) -> Iterator[None]:
        me = threading.get_ident()
        with self._changed:
            holding = me in self._queue
        if holding:
            yield
            return
        try:
            with self._changed:
                self._queue.append(me)
                self._changed.wait_for(lambda: self._queue[0] == me)
            yield
        finally:
            with self._changed:
                self._queue.remove(me)
                self._changed.notify_all()


@contextmanager
def sole_worker(database: Path, timeout: float = 0) -> Iterator[None]:
    """Hold the lock beside the database, waiting up to `timeout` seconds for it."""
    # SQLite's own file lock works on every system, and is released even if the process is killed.
    path = database.with_name(database.name + ".lock")
    connection = sqlite3.connect(path, timeout=timeout, isolation_level=None, check_same_thread=False)
    with closing(connection) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if "locked" not in str(error):
                raise
            fix = "Stop it first, or leave the work to it."
            raise AlreadyRunning(
                f"{database}: another `pbmserver serve` or `tick` is already running on it. {fix}"
            ) from None
        yield


def is_running(database: Path) -> bool:
    try:
        with sole_worker(database):
            return False
    except AlreadyRunning:
        return True
