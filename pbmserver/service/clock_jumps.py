"""Notices when the clock jumps: it was set, or the machine was asleep or frozen."""

import logging
import threading
from datetime import datetime, timedelta

from pbmserver.clock import Clock

log = logging.getLogger(__name__)

JUMP = timedelta(minutes=1)


class ClockJumpDetector:
    """The event loop calls `check` twice a second, so a minute between two calls is never just heavy load.

    A comparison with the monotonic clock would miss a sleep on systems where that clock runs through it.
    """

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._last = clock()
        self._gaps: list[datetime] = []

    def check(self) -> list[datetime]:
        """Return the start of each forward jump that has not been handled."""
        with self._lock:
            last, self._last = self._last, self._clock()
            if abs(self._last - last) > JUMP:
                log.warning("The clock went from %s to %s", f"{last:%F %T}", f"{self._last:%F %T} UTC")
                if self._last > last:
                    self._gaps.append(last)
            return list(self._gaps)

    def mark_handled(self, gaps: list[datetime]) -> None:
        with self._lock:
            del self._gaps[: len(gaps)]
