"""Starts and stops the parts of `pbmserver serve`.

The listeners run on the event loop, and intake writes on a thread of its own. The worker, the mailbox's
poller, the courier's supervisor and the site updater have a thread each; the last two run a child process.
"""

import asyncio
import signal
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

from pbmserver import ops
from pbmserver.clock import Clock, system_clock
from pbmserver.config import Config, endpoint
from pbmserver.mail.auth.dkim import Dns, system_dns
from pbmserver.service.clock_jumps import ClockJumpDetector
from pbmserver.service.config_reloader import ConfigReloader
from pbmserver.service.courier_supervisor import CourierSupervisor
from pbmserver.service.events import POLL_SECONDS, ServerEvents
from pbmserver.service.imap_poller import Poller, open_poller
from pbmserver.service.intake import Intake
from pbmserver.service.listeners import Listeners, cannot_listen
from pbmserver.service.site_updater import SiteUpdater
from pbmserver.service.worker_loop import WorkerLoop
from pbmserver.store import Store
from pbmserver.store.lock import sole_worker

STOP_TIMEOUT_SECONDS = 20
"""After this a courier that has not stopped is killed. What it had not recorded is sent again."""


class Server:
    def __init__(
        self,
        config: Config,
        clock: Clock = system_clock,
        dns: Dns = system_dns,
        *,
        jumps_are_downtime: bool | None = None,
        poll_seconds: float = POLL_SECONDS,
    ) -> None:
        """By default only the system clock's jumps are downtime: tests and the demo set theirs days ahead."""
        self._config = ConfigReloader(config)
        self._clock = clock
        self._dns = dns
        self._jumps_are_downtime = clock is system_clock if jumps_are_downtime is None else jumps_are_downtime
        self._events = ServerEvents(poll_seconds)
        self._courier = CourierSupervisor(self._config.current, clock, self._events)
        self._site = SiteUpdater(self._config.current, clock, self._events)
        self.ports: dict[str, int] = {}
        """The port of each listener, once it is open."""

    @property
    def config(self) -> Config:
        return self._config.current()

    def wake(self) -> None:
        """Look for work now, as after a change to an injected clock."""
        self._events.work_waiting.set()
        self._events.check_mailbox.set()

    async def run_until_signalled(self, on_ready: Callable[[], object] = lambda: None) -> None:
        """Serve until SIGTERM or Ctrl-C, or until a thread fails."""
        stop = asyncio.Event()
        with suppress(NotImplementedError):  # Windows has only Ctrl-C.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
        async with self.running() as failed:
            failed.add_done_callback(lambda _: stop.set())
            on_ready()
            await stop.wait()

    @asynccontextmanager
    async def running(self) -> AsyncIterator["asyncio.Future[object]"]:
        """Serve until the block ends. The future is done if one of our threads fails."""
        database, clock, events = self.config.server.database, self._clock, self._events
        async with AsyncExitStack() as stack:
            store = stack.enter_context(Store(database))
            stack.enter_context(sole_worker(database, 1))
            poller = open_poller(stack.enter_context(Store(database)), self.config, clock)
            intake = Intake(Store(database), self.config.server.judge, clock, events.work_waiting.set)
            stack.push_async_callback(intake.close)
            listeners = await self._listen(stack, intake)
            jumps = ClockJumpDetector(clock) if self._jumps_are_downtime else None
            stack.callback(asyncio.create_task(self._check_regularly(listeners, jumps)).cancel)
            listening = bool(listeners.by_kind)
            worker = WorkerLoop(
                store, self._config, clock, self._dns, events, intake, poller, jumps, listening
            )
            loops: list[Callable[[], None]] = [worker.run, self._courier.run, self._site.run]
            if poller:
                loops.append(partial(poller.run, events))
            pool = ThreadPoolExecutor(len(loops), "server")
            stack.callback(pool.shutdown, wait=False)
            threads = [asyncio.wrap_future(pool.submit(loop)) for loop in loops]
            try:
                yield asyncio.ensure_future(asyncio.wait(threads, return_when=asyncio.FIRST_COMPLETED))
            finally:
                try:
                    await listeners.close()
                finally:
                    await self._stop(threads, poller)
            for thread in threads:
                thread.result()

    async def _listen(self, stack: AsyncExitStack, intake: Intake) -> Listeners:
        listeners = Listeners(self.config)
        stack.push_async_callback(listeners.close)
        await listeners.open(intake)
        self.ports.update({kind: listener.port for kind, listener in listeners.by_kind.items()})
        if where := self.config.server.metrics:
            try:
                metrics = await ops.metrics.listen(*endpoint(where), self.config, self._clock)
            except OSError as error:
                raise cannot_listen(self.config, "server.metrics", where, error) from None
            stack.callback(metrics.close)
            self.ports["metrics"] = metrics.sockets[0].getsockname()[1]
        return listeners

    async def _check_regularly(self, listeners: Listeners, jumps: ClockJumpDetector | None) -> None:
        while True:
            await asyncio.sleep(self._events.poll_seconds)
            listeners.refresh_certificate()
            self._courier.kill_if_hung()
            if jumps:
                jumps.check()

    async def _stop(self, threads: "list[asyncio.Future[None]]", poller: Poller | None) -> None:
        self._events.stop()
        give_up = time.monotonic() + STOP_TIMEOUT_SECONDS
        try:
            while (await asyncio.wait(threads, timeout=self._events.poll_seconds * 2))[1]:
                self._site.kill()  # The next start completes its pass.
                if poller:
                    poller.mailbox.cut()
                if time.monotonic() > give_up:
                    self._courier.kill()
        finally:  # If a second Ctrl-C cancels the wait, no child may outlive our lock on the database.
            self._courier.kill()
            self._site.kill()
