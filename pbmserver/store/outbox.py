"""Mail that is to go out, or has gone."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from pbmserver.store.connection import Connection, dumps, instant

LONGEST_WAIT = timedelta(hours=2)


@dataclass(frozen=True)
class Queued:
    ref: str
    """The local part of its Message-ID."""
    recipient: str
    game: str | None
    priority: int
    queued: datetime
    reply_to: str
    data: dict[str, Any]
    tries: int = 0


@dataclass(frozen=True)
class Allowance:
    """How many replies of one kind an address has had."""

    since: datetime
    used: int
    postponed: str | None = None


class Outbox:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def add(self, mail: Queued, about: dict[str, Any], due: datetime | None = None) -> None:
        self._db.run(
            "INSERT INTO outbox (ref, recipient, game, priority, queued, due, reply_to, about, data)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(mail.ref, mail.recipient, mail.game, mail.priority, mail.queued, due or 0),
            *(mail.reply_to, dumps(about), dumps(mail.data)),
        )

    def due(
        self, now: datetime, limit: int, *, priority: int | None = None, but: Collection[str] = ()
    ) -> list[Queued]:
        """Return the most urgent mails, less those to the addresses in `but`."""
        # Answers go first. The rest keep their order, so that a reader's latest mail has the latest key.
        # A mail that is due later than LONGEST_WAIT was deferred before the clock went back: it is due now.
        rows = self._db.rows(
            "SELECT ref, recipient, game, priority, queued, reply_to, data, tries FROM outbox"
            " WHERE status = 'queued' AND (due <= ? OR due > ? AND (error IS NOT NULL OR queued > ?))"
            " AND priority = coalesce(?, priority) AND recipient NOT IN (SELECT value FROM json_each(?))"
            " ORDER BY min(priority, 1), id LIMIT ?",
            *(now, now + LONGEST_WAIT, now, priority, dumps(list(but)), limit),
        )
        return [Queued(r[0], r[1], r[2], r[3], instant(r[4]), r[5], json.loads(r[6]), r[7]) for r in rows]

    def finish(self, ref: str, status: str, now: datetime, error: str | None = None) -> None:
        # The reply address holds a seat's key, which is of no more use here.
        sql = "UPDATE outbox SET status = ?, finished = ?, error = ?, reply_to = ''"
        self._db.run(sql + " WHERE ref = ? AND status = 'queued'", status, now, error, ref)

    def mark_sent(self, refs: Collection[str], now: datetime) -> None:
        """As `finish`, for many mails in one statement."""
        # The plus keeps SQLite to the index on `ref`.
        sql = "UPDATE outbox SET status = 'sent', finished = ?, error = NULL, reply_to = ''"
        sql += " WHERE ref IN (SELECT value FROM json_each(?)) AND +status = 'queued'"
        self._db.run(sql, now, dumps(list(refs)))

    def defer(self, ref: str, until: datetime, error: str) -> None:
        self._db.run(
            "UPDATE outbox SET due = ?, tries = tries + 1, error = ? WHERE ref = ?", until, error, ref
        )

    def put_off(self, recipient: str, until: datetime, error: str) -> None:
        """Make all the mail to an address wait, without counting a try against it."""
        sql = "UPDATE outbox SET due = ?, error = ? WHERE status = 'queued' AND recipient = ?"
        self._db.run(sql + " AND (due < ? OR error IS NOT NULL)", until, error, recipient, until)

    def came_back(self, ref: str) -> bytes | None:
        """Return a recent letter that names a mail of ours: that mail itself, or its bounce."""
        recent = "SELECT raw FROM raw_letters WHERE id > (SELECT max(id) - 200 FROM raw_letters)"
        raw: bytes | None = self._db.value(recent + " AND instr(raw, ?) LIMIT 1", ref.encode())
        return raw

    def about(self, ref: str) -> dict[str, Any] | None:
        """Return what the core noted about a mail, to make sense of a reply to it."""
        found: dict[str, Any] | None = self._db.json("SELECT about FROM outbox WHERE ref = ?", ref)
        return found

    def text(self, ref: str) -> str:
        return str((self._db.json("SELECT data FROM outbox WHERE ref = ?", ref) or {}).get("text", ""))

    def allowance(self, address: str, purpose: str) -> Allowance | None:
        sql = "SELECT since, used, postponed FROM allowances WHERE address = ? AND purpose = ?"
        rows = self._db.rows(sql, address, purpose)
        return Allowance(instant(rows[0][0]), *rows[0][1:]) if rows else None

    def set_allowance(self, address: str, purpose: str, allowance: Allowance) -> None:
        self._db.run(
            "INSERT OR REPLACE INTO allowances VALUES (?, ?, ?, ?, ?)",
            *(address, purpose, allowance.since, allowance.used, allowance.postponed),
        )
