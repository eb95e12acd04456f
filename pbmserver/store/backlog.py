"""Mail that is stuck on its way in or out, and the figures that show it."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pbmserver.store.connection import Connection, instant

_MAIL = (
    "SELECT ref, status, recipient, game, priority, queued, due, tries, error,"
    " json_extract(data, '$.subject'), about FROM outbox WHERE "
)


@dataclass(frozen=True)
class Outgoing:
    ref: str
    status: str
    recipient: str
    game: str | None
    priority: int
    queued: datetime
    due: datetime
    tries: int
    error: str | None
    subject: str | None
    """None once its text has been pruned."""
    about: dict[str, Any]


@dataclass(frozen=True)
class SetAside:
    id: int
    arrived: datetime
    sender: str
    game: str | None
    why: str


@dataclass(frozen=True)
class Waiting:
    count: int
    since: datetime | None
    """When the oldest of them became due."""


class Backlog:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def _mails(self, where: str, *values: object) -> list[Outgoing]:
        return [
            Outgoing(
                r[0],
                r[1],
                r[2],
                r[3],
                r[4],
                instant(r[5]),
                instant(max(r[5:7])),
                r[7],
                r[8],
                r[9],
                json.loads(r[10]),
            )
            for r in self._db.rows(_MAIL + where, *values)
        ]

    def mail(self, ref: str) -> Outgoing | None:
        return next(iter(self._mails("ref = ?", ref)), None)

    def unsent(self) -> list[Outgoing]:
        found = self._mails("status = 'queued'") + self._mails("status = 'failed'")
        return sorted(found, key=lambda mail: mail.queued)

    def unreported(self, queued_before: datetime, tries: int, limit: int) -> list[Outgoing]:
        """Return the failed and the long-delayed mails on which `mark_reported` has not been called."""
        slow = "status = 'queued' AND tries >= ? AND queued < ? AND noticed = 0 LIMIT ?"
        failed = self._mails("status = 'failed' AND noticed = 0 LIMIT ?", limit)
        return failed + self._mails(slow, tries, queued_before, limit)

    def mark_reported(self, ref: str) -> None:
        self._db.run("UPDATE outbox SET noticed = 1 WHERE ref = ?", ref)

    def note_failure(self, address: str, game: str, now: datetime) -> datetime | None:
        """Record that a game's mail did not reach an address, and return when that last happened."""
        sql = "SELECT last_failure FROM unreachable WHERE address = ? AND game = ?"
        last = self._db.value(sql, address, game)
        self._db.run("INSERT OR REPLACE INTO unreachable VALUES (?, ?, ?)", address, game, now)
        return None if last is None else instant(last)

    def bounce(self, ref: str, now: datetime, error: str) -> None:
        sql = (
            "UPDATE outbox SET status = 'failed', finished = coalesce(finished, ?), error = ?, reply_to = ''"
        )
        self._db.run(sql + " WHERE ref = ?", now, error, ref)

    def make_due(self, ref: str) -> None:
        self._db.run("UPDATE outbox SET due = 0 WHERE ref = ? AND status = 'queued'", ref)

    def requeue(self, ref: str, reply_to: str) -> None:
        self._db.run(
            "UPDATE outbox SET status = 'queued', due = 0, tries = 0, finished = NULL, error = NULL,"
            " noticed = 0, reply_to = ? WHERE ref = ?",
            *(reply_to, ref),
        )

    def discard_mail(self, ref: str, now: datetime) -> None:
        sql = "UPDATE outbox SET status = 'discarded', finished = ?, reply_to = '' WHERE ref = ?"
        self._db.run(sql, now, ref)

    def set_aside(self) -> list[SetAside]:
        rows = self._db.rows(
            "SELECT id, arrived, sender, game, json_extract(data, '$.why') FROM inbox"
            " WHERE status = 'set_aside' ORDER BY id"
        )
        return [SetAside(row[0], instant(row[1]), *row[2:]) for row in rows]

    def release(self, number: int) -> None:
        self._db.run(
            "UPDATE inbox SET status = 'new', tries = 0, waits_for = 0, game = NULL WHERE id = ?",
            number,
        )

    def discard_letter(self, number: int) -> None:
        self._db.run("UPDATE inbox SET status = 'discarded', recipient = '' WHERE id = ?", number)

    def _waiting(self, since: str, rows: str, *values: object) -> Waiting:
        count, first = self._db.rows(f"SELECT count(*), min({since}) FROM {rows}", *values)[0]
        return Waiting(count, None if first is None else instant(first))

    def unread(self) -> Waiting:
        return self._waiting("arrived", "inbox WHERE status = 'new'")

    def queued(self) -> Waiting:
        return self._waiting("max(queued, due)", "outbox WHERE status = 'queued'")

    def overdue(self, now: datetime) -> Waiting:
        return self._waiting("due", "games WHERE due <= ?", now)

    def failed(self) -> int:
        return int(self._db.value("SELECT count(*) FROM outbox WHERE status = 'failed'"))

    def total_ever(self, table: str) -> int:
        """Return how many rows the inbox or the outbox has ever had."""
        return int(self._db.value("SELECT seq FROM sqlite_sequence WHERE name = ?", table) or 0)

    def games(self) -> dict[str, int]:
        return dict(self._db.rows("SELECT status, count(*) FROM games GROUP BY status"))

    def paused_by_fault(self) -> list[str]:
        return self._db.column(
            "SELECT name FROM games WHERE status = 'paused'"
            " AND CASE WHEN json_valid(data) THEN json_extract(data, '$.pause.by') = 'fault' ELSE 1 END"
        )
