"""Takes letters and deadlines, each game's in time order, and each whole or not at all."""

import logging
from datetime import UTC, datetime

from pbmserver import times
from pbmserver.clock import Clock
from pbmserver.config import Config
from pbmserver.core import deadlines, keys, reconfigure, timetable
from pbmserver.core.incoming import Incoming, examine
from pbmserver.core.letters import Delivery, Overdue
from pbmserver.core.office import Office
from pbmserver.core.table import Table
from pbmserver.core.trouble import pause_for_fault, set_aside
from pbmserver.core.wording import Wording
from pbmserver.mail.dkim import Dns, system_dns
from pbmserver.mail.redact import redact
from pbmserver.settings import SettingError
from pbmserver.store import Store, StoreTrouble
from pbmserver.store.inbox import Arrival

log = logging.getLogger(__name__)

TRIES = 3
# Several pieces of work share a commit, but few enough that intake never waits long for the lock.
LETTERS_A_COMMIT = 16
GAMES_A_COMMIT = 4
BYTES_A_COMMIT = 5_000_000
FOREVER = datetime(9000, 1, 1, tzinfo=UTC)


class Worker:
    def __init__(self, store: Store, config: Config, clock: Clock, dns: Dns = system_dns) -> None:
        self._store = store
        self._clock = clock
        self._dns = dns
        self._server = config.server
        self._wording = Wording(config.server.templates)
        self._blameless: set[int] = set()

    def office(self) -> Office:
        return Office(self._store, self._server, self._wording, self._clock())

    def configure(self, config: Config) -> None:
        """Start the games that are new, and apply what has changed in the others."""
        self._server, self._wording = config.server, Wording(config.server.templates)
        applied = self._store.games.config_digests()
        names = [name for name, game in config.games.items() if applied.get(name) != reconfigure.digest(game)]
        for first in range(0, len(names), LETTERS_A_COMMIT):
            with self._store.transaction():
                for name in names[first : first + LETTERS_A_COMMIT]:
                    self._configure(config, name)

    def _configure(self, config: Config, name: str) -> None:
        try:
            with self._store.transaction():
                reconfigure.apply(self.office(), name, config.games[name])
            log.info("%s: took its settings from %s", name, config.path)
        except StoreTrouble:
            raise
        except SettingError as error:
            log.error("%s: %s", config.path, error)
        except Exception:
            log.exception("%s: its settings could not be applied", name)

    def work(self, horizon: datetime, until: datetime = FOREVER) -> bool:
        """Do a little of what is waiting, and say whether there was any.

        Every source of mail has been read up to `horizon`. Letters that arrived after `until` are left.
        """
        return self.read_letters(horizon, until) | self._run_deadlines(horizon)

    def read_letters(self, horizon: datetime, until: datetime = FOREVER) -> bool:
        inbox = self._store.inbox
        arrivals = inbox.unread(until, horizon, LETTERS_A_COMMIT)
        if not arrivals:
            return False
        # A letter that was in hand when something went wrong is tried alone, so that it takes no other down.
        suspect = next((index for index, arrival in enumerate(arrivals) if arrival.tries), len(arrivals))
        arrivals = arrivals[: suspect or 1]
        if arrivals[0].tries >= TRIES and arrivals[0].id not in self._blameless:
            with self._store.transaction():
                set_aside(self.office(), arrivals[0])
            return True
        # The try is counted first, because a letter may take the whole process down with it.
        with self._store.transaction():
            inbox.count_try([arrival.id for arrival in arrivals if arrival.id not in self._blameless])
        self._blameless = {arrival.id for arrival in arrivals}
        self._read_batch(arrivals, horizon)
        self._blameless = set()
        return True

    def _read_batch(self, arrivals: list[Arrival], horizon: datetime) -> None:
        examined: list[tuple[Arrival, bytes, Incoming | None]] = []
        for arrival in arrivals:
            if sum(len(raw) for _, raw, _ in examined) < BYTES_A_COMMIT:
                raw = self._store.inbox.raw(arrival.id)
                examined.append((arrival, raw, self._examine(arrival, raw)))
        with self._store.transaction():
            tried = 0
            for arrival, raw, incoming in examined:
                tried += 1
                if incoming is None or not self._read(arrival, raw, incoming, horizon):
                    break  # Later letters wait their turn behind it.
            self._store.inbox.count_try([arrival.id for arrival in arrivals[tried:]], -1)

    def _examine(self, arrival: Arrival, raw: bytes) -> Incoming | None:
        try:
            return examine(arrival, raw, self._server.judge, self._dns)
        except Exception:
            log.exception("Letter %d could not be opened", arrival.id)
            return None

    def _read(self, arrival: Arrival, raw: bytes, incoming: Incoming, horizon: datetime) -> bool:
        inbox = self._store.inbox
        try:
            with self._store.transaction():
                delivery = Delivery(self.office(), incoming)
                while isinstance(fate := delivery.handle(), Overdue):
                    if fate.due > horizon or not self.advance(fate.game, fate.due):
                        inbox.park(arrival.id, fate.game, fate.due)
                        return True
                inbox.file(arrival.id, fate.status, incoming.letter.sender, fate.game, fate.data)
                kept = redact(raw, delivery.blank)
                inbox.keep_as(arrival.id, keys.without_keys(arrival.recipient), None if kept == raw else kept)
        except StoreTrouble:
            raise
        except Exception:
            log.exception("Letter %d could not be dealt with", arrival.id)
            return False
        log.info(
            "%s: letter %d from %s: %s", fate.game or "-", arrival.id, incoming.letter.sender, fate.status
        )
        return True

    def _run_deadlines(self, horizon: datetime) -> bool:
        names = self._store.games.due_by(horizon, GAMES_A_COMMIT, unless_unread=True)
        if not names:
            return False
        with self._store.transaction():
            return any([self.advance(name, horizon) for name in names])  # noqa: C419  (all must run)

    def advance(self, name: str, horizon: datetime) -> bool:
        """Take a game's next step, unless a letter that came before it is still unread."""
        try:
            with self._store.transaction():
                table = Table.load(self.office(), name)
                step = timetable.next_step(table.game) if table else None
                if (
                    table is None
                    or step is None
                    or step[0] > horizon
                    or self._store.inbox.unread_by(step[0], name)
                ):
                    return False
                phase = table.turn.phase.code
                deadlines.take(table, *step)
                table.save()
        except StoreTrouble:
            raise
        except Exception as error:
            log.exception("%s: its turn failed, so it is paused", name)
            pause_for_fault(self.office(), name, error)
            return True
        log.info("%s: %s: %s", name, phase, step[1].replace("_", " "))
        return True

    def allow_for_downtime(self, closed: datetime) -> None:
        """Our listeners took no mail from `closed` until now."""
        office, grace = self.office(), times.length(self._server.downtime_grace)
        for name in self._store.games.due_by(office.now + grace) if grace else ():
            with self._store.transaction():
                if table := Table.load(office, name):
                    deadlines.allow_for_downtime(table, closed, grace)
                    table.save()
