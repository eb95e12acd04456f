"""Keeps the web archive current while the server runs, from a process of its own."""

import asyncio
import logging
import threading
from collections.abc import Callable
from dataclasses import replace

from pbmserver import site
from pbmserver.clock import Clock, SetClock
from pbmserver.config import Config
from pbmserver.service.side_process import SideProcess
from pbmserver.store import StoreError, StoreTrouble

log = logging.getLogger(__name__)

LOOK_SECONDS = 1.0
REST_FACTOR = 10
"""After a pass it rests this many times as long, so that a big club's archive cannot hog a core."""
LONGEST_REST_SECONDS = 120


def publish(config: Config, clock: Clock) -> str | None:
    """Bring the configured site up to date, and return what went wrong, if anything."""
    try:
        if config.server.site:
            site.publish(config, config.server.site, clock)
    except (site.SiteError, StoreError, StoreTrouble) as error:
        return f"The web archive is not up to date: {error}"
    return None


async def keep_current(config: Callable[[], Config], clock: Clock, news: threading.Event) -> None:
    """Publish whenever `news` is set, until cancelled."""
    process, loop = SideProcess(), asyncio.get_running_loop()
    try:
        while True:
            began = loop.time()
            if news.is_set() and config().server.site:
                news.clear()
                try:
                    light = replace(config(), games={}, club=None)
                    fault = await process.run(None, publish, light, SetClock(clock()))
                except Exception as error:
                    fault = f"The web archive could not be made: {error!r}"
                if fault:
                    log.error("%s", fault)
            await asyncio.sleep(min(LOOK_SECONDS + REST_FACTOR * (loop.time() - began), LONGEST_REST_SECONDS))
    finally:
        process.close()
