"""Copying and replacing the database file while other processes may be using it."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pbmserver.store.connection import BUSY_SECONDS, StoreError, check_version

SIDE_FILES = ("-wal", "-shm")


def _open(path: Path) -> "closing[sqlite3.Connection]":
    uri = f"{path.absolute().as_uri()}?mode=rw"
    return closing(sqlite3.connect(uri, timeout=BUSY_SECONDS, isolation_level=None, uri=True))


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


@contextmanager
def draft(source: Path, folder: Path) -> Iterator[Path]:
    """Yield a temporary, consistent and checked copy of `source`, readable only by its owner."""
    with tempfile.TemporaryDirectory(prefix=".pbmserver-", dir=folder) as scratch:
        path = Path(scratch, "draft.db")
        path.touch(0o600)
        with _open(source) as original, _open(path) as copy:
            version = original.execute("PRAGMA user_version").fetchone()[0]
            check_version(source, version)
            if not version or not original.execute("PRAGMA table_info(raw_letters)").fetchall():
                raise StoreError(f"{source}: not a pbmserver database. Name one that `backup` made.")
            original.backup(copy)
            if (verdict := copy.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                raise StoreError(f"{source}: damaged ({' '.join(verdict.split())}). Use an earlier backup.")
        yield path


def publish(path: Path, target: Path) -> None:
    """Make a draft one self-contained file, and give it its name only once it is all on the disk."""
    with _open(path) as copy:
        copy.execute("PRAGMA journal_mode = DELETE")
    _sync(path)
    path.replace(target)
    if os.name == "posix":
        _sync(target.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def install(path: Path, database: Path, aside: Path) -> int:
    """Make a draft the database, keeping the old one as `aside`. Return how many unread letters came over."""
    if database.exists():
        try:
            return _overwrite(path, database, aside)
        except sqlite3.OperationalError:
            raise  # Locked or full, which is no reason to give up on the old file.
        except sqlite3.DatabaseError:
            database.replace(aside)
    for suffix in SIDE_FILES:  # SQLite would apply an old write-ahead log to the new file.
        if (side := Path(f"{database}{suffix}")).exists():
            side.replace(f"{aside}{suffix}")
    publish(path, database)
    return 0


def _overwrite(path: Path, database: Path, aside: Path) -> int:
    with _open(database) as live, _open(path) as new:
        # The lock is kept until we close, so that `deliver` cannot store a letter that would then be lost.
        live.execute("PRAGMA locking_mode = EXCLUSIVE")
        live.executescript("BEGIN EXCLUSIVE; COMMIT")
        if live.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise sqlite3.DatabaseError("damaged")
        aside.touch(0o600)
        with _open(aside) as old:
            live.backup(old)
        carried = _carry_unread(live, new) if live.execute("PRAGMA user_version").fetchone()[0] else 0
        new.backup(live)
    return carried


def _carry_unread(old: sqlite3.Connection, new: sqlite3.Connection) -> int:
    carried = 0
    unread = "SELECT arrived, source, recipient, mail_from, raw FROM inbox JOIN raw_letters USING (id)"
    new.execute("BEGIN")
    for *envelope, raw in old.execute(unread + " WHERE status = 'new' ORDER BY id"):
        sql = "SELECT raw FROM inbox JOIN raw_letters USING (id) WHERE status = 'new' AND arrived = ?"
        if (raw,) not in new.execute(sql, envelope[:1]).fetchall():
            sql = "INSERT INTO inbox (arrived, source, recipient, mail_from) VALUES (?, ?, ?, ?)"
            new.execute("INSERT INTO raw_letters VALUES (?, ?)", (new.execute(sql, envelope).lastrowid, raw))
            carried += 1
    new.execute("COMMIT")
    return carried
