"""Our own open ports, and the times in which they took no mail."""

import logging
import ssl
import threading
from contextlib import suppress
from datetime import datetime, timedelta

from pbmserver.clock import Clock
from pbmserver.config import Config, ConfigError, Receive, endpoint
from pbmserver.mail.auth.access import AccessError
from pbmserver.mail.incoming import smtp

log = logging.getLogger(__name__)

JUMP = timedelta(minutes=1)


class Certificate:
    """The STARTTLS certificate, which is renewed every few weeks while we run."""

    def __init__(self, receive: Receive) -> None:
        assert receive.certificate is not None
        self._files = receive.certificate, receive.certificate_key or receive.certificate
        self._stamp = self._stamp_now()
        self.context = self._load(ssl.create_default_context(ssl.Purpose.CLIENT_AUTH))

    def _load(self, context: ssl.SSLContext) -> ssl.SSLContext:
        try:
            context.load_cert_chain(*self._files, password="")
        except OSError as error:
            raise AccessError(
                f"{self._files[0]} and its key cannot be loaded ({error.strerror}). "
                "Give a PEM chain, and its unencrypted key in certificate_key."
            ) from None
        return context

    def _stamp_now(self) -> object:
        with suppress(OSError):
            return [(status.st_mtime_ns, status.st_ino) for status in (file.stat() for file in self._files)]
        return None

    def refresh(self) -> None:
        if (stamp := self._stamp_now()) != self._stamp:
            self._stamp = stamp
            try:
                # Tried aside first, as a pair that is half renewed would spoil the context in use.
                self._load(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
                self._load(self.context)
            except AccessError as error:
                log.warning("The old certificate stays in use: %s", error)


class Ports:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._certificate: Certificate | None = None
        self.listeners: dict[str, smtp.Listener] = {}

    async def open(self, receiver: smtp.Receiver) -> None:
        """Raises `ConfigError`; call `close` even then."""
        path, receive, judge = self._config.path, self._config.receive, self._config.server.judge
        try:
            self._certificate = Certificate(receive) if receive.certificate else None
        except AccessError as error:
            raise ConfigError(f"{path}: receive.certificate: {error}") from None
        for kind, where in (("smtp", receive.smtp), ("lmtp", receive.lmtp)):
            if where is None:
                continue
            tls = self._certificate.context if self._certificate and kind == "smtp" else None
            try:
                self.listeners[kind] = listener = await smtp.listen(
                    *endpoint(where), receiver, hostname=judge.domain, lmtp=kind == "lmtp", tls=tls
                )
            except OSError as error:
                raise cannot_listen(self._config, f"receive.{kind}", where, error) from None
            log.info("Taking mail for %s by %s on port %d", judge.address, kind.upper(), listener.port)

    def refresh(self) -> None:
        if self._certificate:
            self._certificate.refresh()

    async def close(self) -> None:
        while self.listeners:
            await self.listeners.popitem()[1].close()


def cannot_listen(config: Config, key: str, where: str, error: OSError) -> ConfigError:
    fix = "Choose another address, or stop what is using this one."
    if isinstance(error, PermissionError):
        fix = "A port below 1024 needs CAP_NET_BIND_SERVICE, or Postfix in front."
    return ConfigError(f"{config.path}: {key}: cannot listen on {where} ({error.strerror}). {fix}")


class ClockJumpDetector:
    """Notices time that we did not live through: a clock that leapt, a machine that slept or was frozen.

    The event loop looks twice a second, so a minute between two looks is never just hard work. Unlike
    a comparison with the monotonic clock, this also holds where that clock runs on through a sleep.
    """

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._last = clock()
        self._gaps: list[datetime] = []

    def look(self) -> list[datetime]:
        """Return the start of each gap that has not been allowed for."""
        with self._lock:
            last, self._last = self._last, self._clock()
            if abs(self._last - last) > JUMP:
                log.warning("The clock went from %s to %s", f"{last:%F %T}", f"{self._last:%F %T} UTC")
                self._gaps += [last] * (self._last > last)
            return list(self._gaps)

    def allowed_for(self, gaps: list[datetime]) -> None:
        with self._lock:
            del self._gaps[: len(gaps)]
