"""One worker to a database."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path


class AlreadyRunning(Exception):
    pass


@contextmanager
def sole_worker(database: Path, patience: float = 0) -> Iterator[None]:
    """Hold the lock beside the database, waiting up to `patience` seconds for it."""
    # SQLite's own file lock works on every system, and ends with the process however that ends.
    path = database.with_name(database.name + ".lock")
    connection = sqlite3.connect(path, timeout=patience, isolation_level=None, check_same_thread=False)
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
