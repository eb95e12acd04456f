"""Runs a function in a child process, which can call methods of an object in its parent.

The two exchange pickles over the child's standard input and output. The child's log records go to the
parent's handlers, and it ends when its parent does. `multiprocessing` would add a tracker process and
import the main script again, and a fork would inherit our threads' locks.
"""

import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

log = logging.getLogger(__name__)

FIRST_RESTART_SECONDS = 0.25
LONGEST_RESTART_SECONDS = 30
_PR_SET_PDEATHSIG = 1


class ChildDied(Exception):
    """The child could not be started, or it ended before its function returned."""


class CallFailed(Exception):
    """Raised by a method in the parent, and again in the child that called it."""


def next_restart_delay(last: float) -> float:
    return min(last * 2 or FIRST_RESTART_SECONDS, LONGEST_RESTART_SECONDS)


class ChildProcess:
    """The parent's side. One thread calls `run`, and any may call `kill`."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, target: object, function: Callable[..., None], *arguments: object) -> None:
        """Run `function(parent, *arguments)` in a new process, and answer its calls with `target`'s methods.

        Blocks until the process has ended. Raises `ChildDied`.
        """
        try:
            self._process = process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import main; main()", self._name],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                start_new_session=True,  # Ctrl-C must reach only the parent, which stops the child in order.
            )
        except OSError as error:
            raise ChildDied(f"it could not be started: {error}") from None
        assert process.stdin and process.stdout
        log.debug("The %s runs as process %d", self._name, process.pid)
        try:
            _reply(process.stdin, (logging.getLogger().level, pickle.dumps((function, arguments))))
            _answer_calls(target, process.stdout, process.stdin)
        except BaseException:
            process.kill()
            raise
        finally:
            status = process.wait()
            process.stdout.close()
            with suppress(OSError):
                process.stdin.close()
        if status:
            raise ChildDied(f"killed by signal {-status}" if status < 0 else f"exit status {status}")

    def kill(self) -> None:
        if self._process:
            self._process.kill()


def _answer_calls(target: object, calls: IO[bytes], replies: IO[bytes]) -> None:
    while True:
        try:
            message = pickle.load(calls)
        except (EOFError, pickle.UnpicklingError):  # The child has ended, perhaps in mid-message.
            return
        if isinstance(message, logging.LogRecord):
            if (logger := logging.getLogger(message.name)).isEnabledFor(message.levelno):
                logger.handle(message)
            continue
        method, arguments, wants_reply = message
        try:
            result = getattr(target, method)(*arguments)
        except CallFailed as error:
            result = error
        if wants_reply:
            _reply(replies, result)


def _reply(pipe: IO[bytes], message: object) -> None:
    with suppress(OSError):  # If the child has died, the next read says so.
        _write(pipe, message)


def _write(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


class Parent:
    """The child's side. Any of its threads may use it."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._outgoing = outgoing
        self._writing = threading.Lock()
        self._calling = threading.Lock()
        self._replies: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=self._read, args=(incoming,), daemon=True).start()

    def call(self, method: str, *arguments: object) -> Any:
        """Call a method in the parent, and wait for its result. Raises `CallFailed`."""
        with self._calling:
            self.send((method, arguments, True))
            result = self.receive()
        if isinstance(result, CallFailed):
            raise result
        return result

    def notify(self, method: str, *arguments: object) -> None:
        """Call a method in the parent without waiting for it."""
        self.send((method, arguments, False))

    def send(self, message: object) -> None:
        try:
            with self._writing:
                _write(self._outgoing, message)
        except OSError:  # The parent has died.
            os._exit(1)

    def receive(self) -> Any:
        return self._replies.get()

    def _read(self, incoming: IO[bytes]) -> None:
        try:
            while True:
                self._replies.put(pickle.load(incoming))
        finally:  # The parent has died.
            os._exit(1)


class _LogToParent(logging.Handler):
    def __init__(self, parent: Parent) -> None:
        super().__init__()
        self._parent = parent

    def emit(self, record: logging.LogRecord) -> None:
        # Arguments and tracebacks may not pickle. Formatting leaves them as `message` and `exc_text`.
        self.format(record)
        record.msg, record.args = record.message, None
        if record.exc_info:
            record.exc_info = (None, None, None)
        self._parent.send(record)


def main() -> None:
    """The child's entry point."""
    # A service manager may signal all our processes at once. The parent decides when this one stops.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if sys.platform == "linux":
        # The thread in `Parent` cannot end a process that is suspended, or stuck in C code. The kernel can.
        with suppress(ImportError, OSError, AttributeError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    parent = Parent(sys.stdin.buffer, os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # A stray print in a ruleset must not corrupt the pipe.
    level, work = parent.receive()
    logging.basicConfig(level=level, handlers=[_LogToParent(parent)])
    try:
        function, arguments = pickle.loads(work)
        function(parent, *arguments)
    except BaseException:
        log.exception("The %s failed", sys.argv[1])
        os._exit(1)
    os._exit(0)  # An ordinary exit would wait for threads that may be stuck.
