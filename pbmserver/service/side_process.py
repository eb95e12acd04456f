"""A second process, for work that would otherwise keep intake from the interpreter."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import TypeVar

T = TypeVar("T")


class SideProcess:
    """Started when first needed, and again after it dies or hangs. It takes one piece of work at a time."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._turn = asyncio.Lock()
        self._pid: Future[int] | None = None

    def submit(self, work: Callable[..., T], *arguments: object) -> Future[T]:
        if self._pool is not None:
            return self._pool.submit(work, *arguments)
        # A forked child would inherit our threads' locks, and our claim on the database.
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent)
        self._pid = self._pool.submit(os.getpid)
        return self._pool.submit(work, *arguments)

    async def run(self, patience: float | None, work: Callable[..., T], *arguments: object) -> T:
        async with self._turn:
            try:
                return await asyncio.wait_for(asyncio.wrap_future(self.submit(work, *arguments)), patience)
            except (BrokenExecutor, TimeoutError):
                self.close()
                raise

    def close(self) -> None:
        pool, started, self._pool, self._pid = self._pool, self._pid, None, None
        pid = started.result() if started and not started.exception() else None
        for child in multiprocessing.active_children():
            if child.pid == pid:
                child.kill()
        if pool:
            pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
