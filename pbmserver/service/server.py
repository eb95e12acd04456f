"""The wiring: listeners on the event loop, and a thread each for the worker, the courier and a mailbox."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from pbmserver import config as configs
from pbmserver import ops
from pbmserver.clock import Clock, system_clock
from pbmserver.config import Config, ConfigError, endpoint, times
from pbmserver.core.worker import Worker
from pbmserver.mail.auth.dkim import Dns, system_dns
from pbmserver.mail.incoming.imap import MailboxTrouble
from pbmserver.mail.outgoing.transports import TransportDown
from pbmserver.service import imap_poller, site_updater
from pbmserver.service.courier import Courier
from pbmserver.service.imap_poller import Poller
from pbmserver.service.intake import Intake
from pbmserver.service.listeners import ClockJumpDetector, Ports, cannot_listen
from pbmserver.service.wiring import make_worker
from pbmserver.store import Store, StoreTrouble
from pbmserver.store.lock import sole_worker

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5
"""How soon a deadline, a changed config or another process's work is noticed."""
TURN_SECONDS = 0.04
LONGEST_BACKOFF_SECONDS = 120
HEARTBEAT = timedelta(seconds=30)
TICK_TIMEOUT_SECONDS = 10
STOP_TIMEOUT_SECONDS = 5


def tick(config: Config, clock: Clock = system_clock, dns: Dns = system_dns) -> None:
    """Make one whole pass.

    When all else is done, raises `MailboxTrouble` if deadlines had to wait for an unread mailbox,
    or else `TransportDown` if mail had to stay in the outbox.
    """
    with Store(config.server.database) as store, sole_worker(config.server.database, TICK_TIMEOUT_SECONDS):
        worker = make_worker(store, config, clock, dns)
        worker.configure()
        poller, trouble = _poller(store, config, clock), None
        if poller:
            with closing(poller.mailbox):
                try:
                    poller.read()
                except MailboxTrouble as error:
                    trouble = error
        while worker.work(_horizon(now := clock(), poller), now):
            pass
        ops.attend(worker.context(), config)
        try:
            asyncio.run(Courier(store, config, clock).send_all())
        except TransportDown as closed:
            if not trouble:
                raise
            log.error("Mail waits in the outbox: %s", closed)
        finally:
            if fault := site_updater.publish(config, clock):
                log.error("%s", fault)
        if trouble:
            raise trouble


def _poller(store: Store, config: Config, clock: Clock) -> Poller | None:
    sources = [imap_poller.SOURCE] if config.receive.imap else []
    if (store.meta("sources") or []) != sources:
        store.set_meta("sources", sources)
    if not sources:
        return None
    poller = Poller(store, config, clock)
    poller.begin()
    return poller


def _horizon(listened_through: datetime, poller: Poller | None) -> datetime:
    # Punctual orders may still sit in a mailbox that we have not read, so the clock alone closes no phase.
    return min(listened_through, poller.horizon()) if poller else listened_through


@dataclass
class Server:
    config: Config
    clock: Clock = system_clock
    dns: Dns = system_dns
    ports: dict[str, int] = field(default_factory=dict)
    """The port of each listener, once it is open."""
    jumps_are_downtime: bool | None = None
    """By default, only those of the system's clock: tests and the demo set theirs days ahead."""

    def __post_init__(self) -> None:
        self._stopping = threading.Event()
        self._work = threading.Event()
        self._mail = threading.Event()
        self._all_sent = threading.Event()
        self._look = threading.Event()
        self._news = threading.Event()
        self._seen_config = self._config_stamp()
        self._last_beat: datetime | None = None
        self._clock_jumps: ClockJumpDetector | None = None
        self._listening = False

    def wake(self) -> None:
        """Look for work now, as after a change to an injected clock."""
        self._work.set()
        self._look.set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator["asyncio.Future[object]"]:
        """Serve until the block ends. The future is done if one of our threads dies."""
        server = self.config.server
        async with AsyncExitStack() as stack:
            store = stack.enter_context(Store(server.database))
            stack.enter_context(sole_worker(server.database, 1))
            poller = _poller(stack.enter_context(Store(server.database)), self.config, self.clock)
            intake = Intake(Store(server.database), server.judge, self.clock, self._work.set)
            stack.push_async_callback(intake.close)
            ports = await self._listen(stack, intake)
            threads = [
                asyncio.to_thread(self._work_on, store, intake, poller),
                asyncio.to_thread(self._carry, intake),
            ]
            threads += [asyncio.to_thread(self._poll, poller)] if poller else []
            tasks = [asyncio.ensure_future(thread) for thread in threads]
            try:
                yield asyncio.ensure_future(asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))
            finally:
                await ports.close()
                for event in (self._stopping, self._work, self._mail, self._look):
                    event.set()
                while (await asyncio.wait(tasks, timeout=POLL_SECONDS * 2))[1]:
                    if poller:
                        poller.mailbox.cut()
            for task in tasks:
                task.result()

    async def _listen(self, stack: AsyncExitStack, intake: Intake) -> Ports:
        ports = Ports(self.config)
        stack.push_async_callback(ports.close)
        await ports.open(intake)
        self.ports.update({kind: listener.port for kind, listener in ports.listeners.items()})
        self._listening = bool(ports.listeners)
        if where := self.config.server.metrics:
            try:
                metrics = await ops.metrics.listen(*endpoint(where), self.config, self.clock)
            except OSError as error:
                raise cannot_listen(self.config, "server.metrics", where, error) from None
            stack.callback(metrics.close)
            self.ports["metrics"] = metrics.sockets[0].getsockname()[1]
        if self.clock is system_clock if self.jumps_are_downtime is None else self.jumps_are_downtime:
            self._clock_jumps = ClockJumpDetector(self.clock)
        for chore in (
            self._keep_watch(ports),
            site_updater.keep_current(lambda: self.config, self.clock, self._news),
        ):
            stack.callback(asyncio.create_task(chore).cancel)
        return ports

    async def _keep_watch(self, ports: Ports) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            ports.refresh()
            if self._clock_jumps:
                self._clock_jumps.look()

    def _work_on(self, store: Store, intake: Intake, poller: Poller | None) -> None:
        worker = make_worker(store, self.config, self.clock, self.dns)
        applied = None
        while not self._stopping.is_set():
            intake.give_way()
            self._work.clear()
            try:
                # Taken before the beat, so that no leap of the clock can slip in between the two.
                horizon = _horizon(intake.horizon(), poller)
                self._beat(store, worker, intake)
                self._reload()
                if applied is not (config := self.config):
                    worker = make_worker(store, config, self.clock, self.dns)
                    worker.configure()
                    applied = config
                    self._news.set()
                    self._mail.set()
                if worker.work(horizon):
                    self._hand_over()
                else:
                    self._work.wait(POLL_SECONDS)
            except StoreTrouble as error:
                log.error("The database cannot be written (%s); trying again", error)
                self._stopping.wait(POLL_SECONDS * 2)
        with suppress(StoreTrouble):
            self._beat(store, worker, intake, last=True)

    def _hand_over(self) -> None:
        """Let the courier have a turn. Two threads at once cost more than one after the other."""
        self._all_sent.clear()
        self._mail.set()
        self._all_sent.wait(TURN_SECONDS)

    def _beat(self, store: Store, worker: Worker, intake: Intake, *, last: bool = False) -> None:
        """Record that we are listening, and allow for any time in which we were not."""
        now, refusing = self.clock(), intake.refusing_since
        gaps = self._clock_jumps.look() if self._clock_jumps else []
        if self._last_beat and not (refusing or gaps or last) and abs(now - self._last_beat) < HEARTBEAT:
            return
        listened = None if self._last_beat else store.meta("listening")
        closed = datetime.fromisoformat(listened) if listened else refusing
        if downtime := gaps + ([closed] if closed and self._listening else []):
            worker.allow_for_downtime(min(downtime))
        store.set_meta("listening", now.isoformat() if self._listening else None)
        # Just back from downtime, a mailbox looks stalled until it has had its first reading.
        returning = self.config.receive.imap and (gaps or not self._last_beat)
        self._last_beat, intake.refusing_since = now, None
        if self._clock_jumps:
            self._clock_jumps.allowed_for(gaps)
        if not returning:
            ops.attend(worker.context(), self.config)
        self._mail.set()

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
        kept = {key: getattr(old.server, key) for key in ("address", "database", "metrics")}
        configs.remember(new)
        self.config = replace(new, server=new.server.model_copy(update=kept), receive=old.receive)
        if (self.config.server, self.config.receive) != (new.server, new.receive):
            keys = "server.address, server.database, server.metrics, and [receive] with its login"
            log.warning("%s: %s change only at a restart", old.path, keys)

    def _poll(self, poller: Poller) -> None:
        pause, backoff = times.length(self.config.receive.poll).total_seconds(), 0.0
        with closing(poller.mailbox):
            while not self._stopping.is_set():
                self._look.clear()
                try:
                    stored = poller.read()
                    self._work.set()
                    if not stored:  # Otherwise more may have come meanwhile, which IDLE would not tell.
                        poller.mailbox.wait(pause, lambda s: self._stopping.is_set() or self._look.wait(s))
                    backoff = 0
                except (MailboxTrouble, StoreTrouble) as error:
                    # Providers drop connections daily, so only a second failure is news.
                    level = logging.ERROR if backoff else logging.INFO
                    backoff = min(backoff * 2 or POLL_SECONDS, LONGEST_BACKOFF_SECONDS)
                    log.log(level, "Deadlines wait for the mailbox; trying in %g seconds: %s", backoff, error)
                    self._stopping.wait(backoff)

    def _carry(self, intake: Intake) -> None:
        with Store(self.config.server.database) as store:
            while not self._stopping.is_set():
                asyncio.run(
                    self._carry_by(
                        self.config, Courier(store, self.config, self.clock, draw_apart=True), intake
                    )
                )

    async def _carry_by(self, config: Config, courier: Courier, intake: Intake) -> None:
        """Send mail until we stop, or the config changes the way to send it."""

        def stands() -> bool:
            now = self.config
            return not self._stopping.is_set() and (now.send, now.server) == (config.send, config.server)

        backoff = POLL_SECONDS
        while stands():
            intake.give_way()
            self._mail.clear()
            try:
                # With nothing on its way, this thread's loop has nothing else to do and may block.
                if await courier.send_some():
                    self._news.set()  # Whatever changes in public, by any process, is mailed to somebody.
                else:
                    self._all_sent.set()
                    if not self._mail.wait(POLL_SECONDS):
                        await courier.rest()
                backoff = POLL_SECONDS
            except (TransportDown, StoreTrouble) as error:
                backoff = min(backoff * 2, LONGEST_BACKOFF_SECONDS if isinstance(error, TransportDown) else 4)
                log.error("Mail waits in the outbox for %d seconds: %s", backoff, error)
                for _ in range(int(backoff / POLL_SECONDS)):
                    await asyncio.sleep(POLL_SECONDS if stands() else 0)
        with suppress(TransportDown, StoreTrouble):
            await courier.finish(STOP_TIMEOUT_SECONDS)
