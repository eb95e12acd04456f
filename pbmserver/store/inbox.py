"""Letters that came in."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Any

from pbmserver.mailboxes import mailbox
from pbmserver.store.connection import Connection, dumps, instant

NO_GAME = ""
"""In the `game` column of a waiting letter that is for the club. NULL means that we do not know yet."""
_ROWS_A_STATEMENT = 200
# A postponed letter has its times in `data`. If the clock has gone back since its last try, it is due.
_POSTPONED = "coalesce(json_extract({0}.data, '$.tried') <= ? AND ? < json_extract({0}.data, '$.retry'), 0)"
_UNREAD = f"""
    SELECT id, arrived, mail_from, recipient, tries FROM inbox
    WHERE status = 'new' AND arrived <= ? AND waits_for <= ? AND NOT {_POSTPONED.format("inbox")}
    AND (waits_for = 0 OR NOT EXISTS (
        SELECT 1 FROM inbox AS other
        WHERE other.status = 'new' AND other.arrived <= inbox.waits_for AND {_POSTPONED.format("other")}
        AND (other.game = inbox.game OR inbox.game = '{NO_GAME}'
            AND (SELECT due FROM games WHERE name = other.game) <= inbox.waits_for)
    ) AND NOT EXISTS (SELECT 1 FROM json_each(?) WHERE key = inbox.game AND value <= inbox.waits_for))
    ORDER BY arrived, id LIMIT ?
"""


@dataclass(frozen=True)
class Arrival:
    id: int
    arrived: datetime
    mail_from: str | None
    recipient: str
    tries: int
    """How often reading it has raised an error."""


@dataclass(frozen=True)
class Filed:
    """A letter that has been dealt with."""

    id: int
    arrived: datetime
    status: str
    sender: str
    data: dict[str, Any]


class Inbox:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def add(self, arrived: datetime, source: str, mail_from: str | None, recipient: str, raw: bytes) -> int:
        return self.add_all(source, [(arrived, mail_from, recipient, raw)])

    def add_all(self, source: str, letters: Sequence[tuple[datetime, str | None, str, bytes]]) -> int:
        """Store letters together, and return the last one's number."""
        last = 0
        with self._db.transaction():
            # Few statements, because after each one this thread has to wait for the GIL again.
            for first in range(0, len(letters), _ROWS_A_STATEMENT):
                some = letters[first : first + _ROWS_A_STATEMENT]
                heads = [(at, source, _storable(sender), _storable(to)) for at, sender, to, _ in some]
                last = self._insert("inbox (arrived, source, mail_from, recipient)", heads)
                numbered = enumerate((raw for *_, raw in some), last - len(some) + 1)
                self._insert("raw_letters", list(numbered))
        return last

    def _insert(self, into: str, rows: Sequence[Sequence[object]]) -> int:
        places = ", ".join([f"({', '.join('?' * len(rows[0]))})"] * len(rows))
        return self._db.run(f"INSERT INTO {into} VALUES {places}", *chain(*rows)).lastrowid or 0

    def unread(
        self, until: datetime, horizon: datetime, now: datetime, limit: int, bots: Mapping[str, float] = {}
    ) -> list[Arrival]:
        """Return the oldest letters that can be read now.

        That omits the postponed, and those behind a step that is beyond `horizon` or waits for one of them,
        or for bots. `bots` has, for each game whose bots are thinking, when it needs their orders.
        """
        rows = self._db.rows(_UNREAD, until, horizon, now, now, now, now, dumps(bots), limit)
        return [Arrival(row[0], instant(row[1]), *row[2:]) for row in rows]

    def unread_by(self, moment: datetime, game: str) -> bool:
        """Say whether a letter that arrived by then, and may be for this game, is still unread."""
        sql = "SELECT 1 FROM inbox WHERE status = 'new' AND arrived <= ? AND coalesce(game, ?) = ? LIMIT 1"
        return self._db.value(sql, moment, game, game) is not None

    def raw(self, number: int) -> bytes:
        """Return a letter's bytes, which are empty if it is no longer kept."""
        return bytes(self._db.value("SELECT raw FROM raw_letters WHERE id = ?", number) or b"")

    def count_try(self, number: int) -> None:
        self._db.run("UPDATE inbox SET tries = tries + 1 WHERE id = ?", number)

    def park(self, number: int, game: str, deadline: datetime) -> None:
        sql = "UPDATE inbox SET game = ?, waits_for = ?, tries = 0 WHERE id = ?"
        self._db.run(sql, game, deadline, number)

    def postpone(self, number: int, game: str, writer: str, now: datetime, retry: datetime) -> None:
        since = self.postponed_since(number, now) or now
        times = {"since": since.timestamp(), "tried": now.timestamp(), "retry": retry.timestamp()}
        sql = "UPDATE inbox SET game = ?, sender = ?, data = ?, waits_for = 0, tries = 0 WHERE id = ?"
        self._db.run(sql, game, writer, dumps(times), number)

    def postponed_since(self, number: int, now: datetime) -> datetime | None:
        since = self._db.value("SELECT json_extract(data, '$.since') FROM inbox WHERE id = ?", number)
        return None if since is None else min(instant(since), now)

    def earlier_retry(self, number: int, arrived: datetime, game: str, writer: str) -> datetime | None:
        """Return when the writer's postponed letters from before this one will be tried again."""
        # SQLite would not bound its scan by (arrived, id), and many letters can have one arrival time.
        unread = (
            "SELECT data FROM inbox INDEXED BY inbox_new WHERE status = 'new' AND game = ?3 AND sender = ?4"
        )
        retry = self._db.value(
            "SELECT max(json_extract(data, '$.retry'))"
            f" FROM ({unread} AND arrived < ?1 UNION ALL {unread} AND arrived = ?1 AND id < ?2)",
            *(arrived, number, game, writer),
        )
        return None if retry is None else instant(retry)

    def file(self, number: int, status: str, sender: str, game: str | None, data: dict[str, Any]) -> None:
        sql = "UPDATE inbox SET status = ?, sender = ?, game = ?, data = ? WHERE id = ?"
        self._db.run(sql, status, _storable(sender), game, dumps(data), number)

    def keep_as(self, number: int, recipient: str, raw: bytes | None) -> None:
        """Replace what we keep of a letter by a copy with its secrets blanked."""
        self._db.run("UPDATE inbox SET recipient = ? WHERE id = ?", recipient, number)
        if raw is not None:
            self._db.run("UPDATE raw_letters SET raw = ? WHERE id = ?", raw, number)

    def of_game(self, game: str) -> list[Filed]:
        rows = self._db.rows(
            "SELECT id, arrived, status, sender, data FROM inbox"
            " WHERE game = ? AND status != 'new' ORDER BY arrived, id",
            game,
        )
        return [Filed(row[0], instant(row[1]), row[2], row[3], json.loads(row[4])) for row in rows]

    def first_sight(self, marks: Sequence[str]) -> bool:
        """Record a letter's fingerprints, and say whether all of them are new."""
        sql = "INSERT OR IGNORE INTO seen VALUES (?)"
        return sum(self._db.run(sql, mark).rowcount for mark in set(marks)) == len(set(marks))

    def hold(self, code: str, game: str, address: str, arrived: datetime, data: str) -> None:
        self._db.run("REPLACE INTO held VALUES (?, ?, ?, ?, ?)", code, game, mailbox(address), arrived, data)

    def held(self, code: str) -> str | None:
        data: str | None = self._db.value("SELECT data FROM held WHERE code = ?", code)
        return data

    def all_held(self, game: str, address: str, since: datetime, limit: int) -> list[str]:
        sql = "SELECT data FROM held WHERE address = ? AND game = ? AND arrived >= ?"
        return self._db.column(sql + " ORDER BY arrived DESC LIMIT ?", mailbox(address), game, since, limit)

    def latest_held(self, game: str, since: datetime, limit: int) -> list[str]:
        """Return each address's latest held letter, with the members' first."""
        return self._db.column(
            "SELECT data, max(arrived) FROM held WHERE game = ? AND arrived >= ? GROUP BY address"
            " ORDER BY json_extract(data, '$.member') IS NULL, max(arrived) DESC LIMIT ?",
            *(game, since, limit),
        )

    def keep_latest_held(self, game: str, address: str, count: int) -> None:
        """Delete an address's held letters but for the latest few."""
        older = "SELECT code FROM held WHERE address = ? AND game = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?"
        self._db.run(f"DELETE FROM held WHERE code IN ({older})", mailbox(address), game, count)

    def release(self, code: str) -> None:
        self._db.run("DELETE FROM held WHERE code = ?", code)


def _storable(text: str | None) -> str | None:
    # Undecodable bytes in an envelope come as surrogates, which SQLite refuses.
    return text and text.encode(errors="replace").decode()
