"""Games: each one's present record, its snapshots and its log."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pbmserver.mailboxes import mailbox
from pbmserver.store.connection import Connection, dumps, instant

# A practice game has a status of its own, which keeps it out of every list of games.
PRACTICE = "practice"
PRACTISED = "practised"
FORMER = -1
"""In the index of members, marks a former player of an unfinished game, who is no member of it."""


@dataclass(frozen=True)
class LogEntry:
    at: datetime
    kind: str
    serial: int
    data: dict[str, Any]


@dataclass(frozen=True)
class LogSummary:
    """A log entry without its data."""

    id: int
    game: str
    kind: str
    at: datetime


class Games:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def record(self, name: str) -> str | None:
        data: str | None = self._db.value("SELECT data FROM games WHERE name = ?", name)
        return data

    def exists(self, name: str) -> bool:
        return self._db.value("SELECT 1 FROM games WHERE name = ?", name) is not None

    def save(self, name: str, status: str, due: datetime | None, config_digest: str, data: str) -> None:
        # Most saves change only the record. Setting the other columns would rewrite their indexes even so.
        same = "UPDATE games SET data = ? WHERE name = ? AND status = ? AND due IS ? AND config_digest = ?"
        if self._db.run(same, data, name, status, due, config_digest).rowcount:
            return
        self._db.run(
            "INSERT INTO games VALUES (?, ?, ?, ?, ?) ON CONFLICT (name) DO UPDATE SET"
            " status = excluded.status, due = excluded.due,"
            " config_digest = excluded.config_digest, data = excluded.data",
            *(name, status, due, config_digest, data),
        )

    def stop(self, name: str) -> None:
        self._db.run("UPDATE games SET status = 'paused', due = NULL WHERE name = ?", name)

    def names(self, status: str, limit: int = -1) -> list[str]:
        return self._db.column("SELECT name FROM games WHERE status = ? ORDER BY name LIMIT ?", status, limit)

    def config_digests(self) -> dict[str, str]:
        return dict(self._db.rows("SELECT name, config_digest FROM games"))

    def due_by(self, moment: datetime, limit: int = -1, *, unless_unread: bool = False) -> list[str]:
        """Return the games due by `moment`. `unless_unread` omits those with an earlier letter unread."""
        sql = "SELECT name FROM games WHERE due <= ?"
        if unless_unread:
            sql += (
                " AND NOT EXISTS (SELECT 1 FROM inbox WHERE status = 'new' AND arrived <= games.due"
                " AND coalesce(inbox.game, games.name) = games.name)"
            )
        return self._db.column(sql + " ORDER BY due LIMIT ?", moment, limit)

    def set_members(self, game: str, members: Mapping[str, int]) -> None:
        """Index a game by its members' mailboxes. True marks those who play in it or run it; see `FORMER`."""
        self._db.run("DELETE FROM members WHERE game = ?", game)
        for address, active in sorted(members.items(), key=lambda member: member[1]):
            self._db.run("INSERT OR REPLACE INTO members VALUES (?, ?, ?)", mailbox(address), game, active)

    def of_member(self, address: str, limit: int, *, practice: bool = False) -> dict[str, bool]:
        """Return an address's real games, or else its practice games. True is as in `set_members`."""
        rows = self._db.rows(
            "SELECT game, active FROM members JOIN games ON games.name = members.game"
            " WHERE address = ? AND active >= 0 AND (status IN (?, ?)) = ?"
            " ORDER BY active DESC, game LIMIT ?",
            *(mailbox(address), PRACTICE, PRACTISED, practice, limit),
        )
        return {game: bool(active) for game, active in rows}

    def left_by(self, address: str, limit: int) -> list[str]:
        """Return the unfinished games in which an address used to play, unless it is a member of any."""
        rows = self._db.rows(
            "SELECT game, active FROM members JOIN games ON games.name = members.game"
            " WHERE address = ? AND status NOT IN ('over', ?, ?) ORDER BY active DESC, game LIMIT ?",
            *(mailbox(address), PRACTICE, PRACTISED, limit),
        )
        return [game for game, _ in rows] if all(active == FORMER for _, active in rows) else []

    def is_practice(self, name: str | None) -> bool:
        return self._db.value("SELECT status FROM games WHERE name = ?", name) in (PRACTICE, PRACTISED)

    def has_member(self, game: str, address: str) -> bool:
        sql = "SELECT 1 FROM members WHERE address = ? AND game = ? AND active >= 0"
        return self._db.value(sql, mailbox(address), game) is not None

    def add_snapshot(self, game: str, serial: int, state: Mapping[str, Any]) -> None:
        self._db.run("INSERT INTO snapshots VALUES (?, ?, ?)", game, serial, dumps(state))

    def snapshot(self, game: str, serial: int) -> dict[str, Any]:
        state: dict[str, Any] = self._db.json(
            "SELECT data FROM snapshots WHERE game = ? AND serial = ?", game, serial
        )
        return state

    def log(self, game: str, entry: LogEntry) -> None:
        sql = "INSERT INTO log (game, at, kind, serial, data) VALUES (?, ?, ?, ?, ?)"
        self._db.run(sql, game, entry.at, entry.kind, entry.serial, dumps(entry.data))

    def logged_after(self, kind: str, moment: datetime) -> list[str]:
        return self._db.column("SELECT DISTINCT game FROM log WHERE kind = ? AND at > ?", kind, moment)

    def logged_since(self, number: int, kinds: Sequence[str], limit: int) -> list[LogSummary]:
        """Return the entries of these kinds, in any game, that follow entry `number`."""
        sql = "SELECT id, game, kind, at FROM log WHERE id > ? AND kind IN (SELECT value FROM json_each(?))"
        rows = self._db.rows(sql + " ORDER BY id LIMIT ?", number, dumps(kinds), limit)
        return [LogSummary(row[0], row[1], row[2], instant(row[3])) for row in rows]

    def entries(self, game: str, kind: str, serial: int | None = None) -> list[LogEntry]:
        sql = "SELECT at, kind, serial, data FROM log WHERE game = ? AND kind = ?"
        if serial is None:
            rows = self._db.rows(sql + " ORDER BY id", game, kind)
        else:
            rows = self._db.rows(sql + " AND serial = ? ORDER BY id", game, kind, serial)
        return [LogEntry(instant(row[0]), row[1], row[2], json.loads(row[3])) for row in rows]
