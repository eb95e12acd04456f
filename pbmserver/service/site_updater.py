"""Keeps the web archive current while the server runs, from a child process."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from pbmserver.clock import Clock, SetClock
from pbmserver.config import Config
from pbmserver.service.child_process import ChildDied, ChildProcess, Parent, next_restart_delay
from pbmserver.service.events import ServerEvents
from pbmserver.store import StoreError, StoreTrouble

log = logging.getLogger(__name__)

PAUSE_FACTOR = 10
"""After a pass it pauses this many times as long, so that a big club's archive cannot hog a core."""
LONGEST_PAUSE_SECONDS = 120


def publish(config: Config, clock: Clock) -> None:
    """Bring the configured site up to date, and log any failure."""
    if not config.server.site:
        return
    from pbmserver import site  # Most servers have none, and `serve` needs it only in the child.

    try:
        site.publish(config, config.server.site, clock)
    except (site.SiteError, StoreError, StoreTrouble) as error:
        log.error("The web archive is not up to date: %s", error)


def _publish_on_request(parent: Parent) -> None:
    while job := parent.call("next_pass"):
        config, now = job
        publish(config, SetClock(now))


class SiteUpdater:
    def __init__(self, config: Callable[[], Config], clock: Clock, events: ServerEvents) -> None:
        self._config = config
        self._clock = clock
        self._events = events
        self._child = ChildProcess("site updater")
        self._pass_began: float | None = None
        self._restart_delay = 0.0

    def run(self) -> None:
        """Publish after each change until the server stops. No process starts unless there is a site."""
        events = self._events
        while self._wait_for_change():
            try:
                self._child.run(self, _publish_on_request)
            except ChildDied as death:
                if events.stopping.is_set():
                    return
                self._restart_delay = delay = next_restart_delay(self._restart_delay)
                log.error("The web archive could not be made (%s); trying again in %g seconds", death, delay)
                events.site_stale.set()
                events.stopping.wait(max(delay, self._pause()))

    def next_pass(self) -> tuple[Config, datetime] | None:
        """Called by the child. Wait until there is something to publish; None tells it to end."""
        if self._pass_began is not None:
            self._restart_delay = 0
            self._events.stopping.wait(self._pause())
        if not self._wait_for_change():
            return None
        self._events.site_stale.clear()
        self._pass_began = time.monotonic()
        return replace(self._config(), games={}, text="", club=None), self._clock()

    def kill(self) -> None:
        self._child.kill()

    def _pause(self) -> float:
        """Return the seconds to wait after the pass that has just ended."""
        began, self._pass_began = self._pass_began, None
        took = time.monotonic() - began if began else 0
        return min(2 * self._events.poll_seconds + PAUSE_FACTOR * took, LONGEST_PAUSE_SECONDS)

    def _wait_for_change(self) -> bool:
        """False if the server stops first."""
        events = self._events
        while not (events.site_stale.is_set() and self._config().server.site):
            if events.stopping.wait(events.poll_seconds):
                break
        return not events.stopping.is_set()
