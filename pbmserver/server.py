"""The wiring: listeners on the event loop, and a thread each for the worker and the courier."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from pbmserver import config as configs
from pbmserver.clock import Clock, system_clock
from pbmserver.config import Config, ConfigError, endpoint
from pbmserver.core.worker import Worker
from pbmserver.courier import Courier
from pbmserver.intake import Intake
from pbmserver.mail import smtp
from pbmserver.mail.dkim import Dns, system_dns
from pbmserver.mail.roads import RoadClosed
from pbmserver.store import Store, StoreTrouble
from pbmserver.store.lock import sole_worker

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5
"""How soon a deadline, a changed config or another process's work is noticed."""
LONGEST_BACKOFF_SECONDS = 120
HEARTBEAT = timedelta(seconds=30)
TICK_PATIENCE_SECONDS = 10


def tick(config: Config, clock: Clock = system_clock, dns: Dns = system_dns) -> None:
    """Make one whole pass. Raises `RoadClosed` if mail had to stay in the outbox."""
    with Store(config.server.database) as store, sole_worker(config.server.database, TICK_PATIENCE_SECONDS):
        worker = Worker(store, config, clock, dns)
        worker.configure(config)
        while worker.work(now := clock(), now):
            pass
        asyncio.run(Courier(store, config, clock).send_all())


@dataclass
class Server:
    config: Config
    clock: Clock = system_clock
    dns: Dns = system_dns
    ports: dict[str, int] = field(default_factory=dict)
    """The port of each listener, once it is open."""

    def __post_init__(self) -> None:
        self._stopping = threading.Event()
        self._work = threading.Event()
        self._mail = threading.Event()
        self._seen_config = self._config_stamp()
        self._last_beat: datetime | None = None

    def wake(self) -> None:
        """Look for work now, as after a change to an injected clock."""
        self._work.set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator["asyncio.Future[object]"]:
        """Serve until the block ends. The future is done if the worker or the courier dies."""
        server = self.config.server
        async with AsyncExitStack() as stack:
            store = stack.enter_context(Store(server.database))
            stack.enter_context(sole_worker(server.database, 1))
            intake = Intake(Store(server.database), server.judge, self.clock, self.wake)
            stack.push_async_callback(intake.close)
            listeners = await self._listen(intake)
            threads = [asyncio.to_thread(self._work_on, store, intake), asyncio.to_thread(self._carry)]
            tasks = [asyncio.ensure_future(thread) for thread in threads]
            try:
                yield asyncio.ensure_future(asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))
            finally:
                for listener in listeners:
                    await listener.close()
                for event in (self._stopping, self._work, self._mail):
                    event.set()
                await asyncio.wait(tasks)
            for task in tasks:
                task.result()

    async def _listen(self, intake: Intake) -> list[smtp.Listener]:
        where = self.config.receive.smtp
        if where is None:
            return []
        try:
            listener = await smtp.listen(*endpoint(where), intake, hostname=self.config.server.judge.domain)
        except OSError as error:
            fix = "Choose another address, or stop what is using this one."
            raise ConfigError(
                f"{self.config.path}: receive.smtp: cannot listen on {where} ({error.strerror}). {fix}"
            ) from None
        self.ports["smtp"] = listener.port
        log.info("Taking mail for %s by SMTP on port %d", self.config.server.address, listener.port)
        return [listener]

    def _work_on(self, store: Store, intake: Intake) -> None:
        worker = Worker(store, self.config, self.clock, self.dns)
        applied = None
        while not self._stopping.is_set():
            self._work.clear()
            try:
                self._beat(store, worker, intake)
                self._reload()
                if applied is not (config := self.config):
                    worker.configure(config)
                    applied = config
                    self._mail.set()
                if worker.work(intake.horizon()):
                    self._mail.set()
                else:
                    self._work.wait(POLL_SECONDS)
            except StoreTrouble as error:
                log.error("The database cannot be written (%s); trying again", error)
                self._stopping.wait(POLL_SECONDS * 2)
        with suppress(StoreTrouble):
            self._beat(store, worker, intake, last=True)

    def _beat(self, store: Store, worker: Worker, intake: Intake, *, last: bool = False) -> None:
        """Record that we are listening, and allow for any time in which we were not."""
        now = self.clock()
        refusing = intake.refusing_since
        if self._last_beat and not (refusing or last) and abs(now - self._last_beat) < HEARTBEAT:
            return
        listened = None if self._last_beat else store.mark("listening")
        closed = datetime.fromisoformat(listened) if listened else refusing
        if closed and self.ports:
            worker.allow_for_downtime(closed)
            self._mail.set()
        store.set_mark("listening", now.isoformat() if self.ports else None)
        self._last_beat, intake.refusing_since = now, None

    def _config_stamp(self) -> object:
        with suppress(OSError):
            status = self.config.path.stat()
            return status.st_mtime_ns, status.st_size, status.st_ino
        return None

    def _reload(self) -> None:
        if (stamp := self._config_stamp()) == self._seen_config:
            return
        self._seen_config, old = stamp, self.config
        try:
            new = configs.load(old.path)
        except ConfigError as error:
            log.error("The last good config stays in force.\n%s", error)
            return
        if (new.server.address, new.server.database, new.receive) != (
            old.server.address,
            old.server.database,
            old.receive,
        ):
            log.warning(
                "%s: server.address, server.database and [receive] change only at a restart", old.path
            )
        configs.remember(new)
        kept = {"address": old.server.address, "database": old.server.database}
        self.config = replace(new, server=new.server.model_copy(update=kept), receive=old.receive)

    def _carry(self) -> None:
        with Store(self.config.server.database) as store, asyncio.Runner() as runner:
            config, backoff = self.config, POLL_SECONDS
            courier = Courier(store, config, self.clock)
            while not self._stopping.is_set():
                self._mail.clear()
                try:
                    if config is not self.config:
                        runner.run(courier.rest())
                        courier = Courier(store, config := self.config, self.clock)
                    if not runner.run(courier.send_some()) and not self._mail.wait(POLL_SECONDS):
                        runner.run(courier.rest())
                    backoff = POLL_SECONDS
                except (RoadClosed, StoreTrouble) as error:
                    backoff = min(backoff * 2, LONGEST_BACKOFF_SECONDS)
                    log.error("Mail waits in the outbox for %d seconds: %s", backoff, error)
                    self._stopping.wait(backoff)
            runner.run(courier.rest())
