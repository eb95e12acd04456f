"""The SMTP and LMTP listeners, and their certificate."""

import logging
import ssl
from contextlib import suppress

from pbmserver.config import Config, ConfigError, Receive, endpoint
from pbmserver.mail.auth.access import AccessError
from pbmserver.mail.incoming import smtp

log = logging.getLogger(__name__)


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
                # Tried on a spare context first, as a half-renewed pair would spoil the one in use.
                self._load(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
                self._load(self.context)
            except AccessError as error:
                log.warning("The old certificate stays in use: %s", error)


class Listeners:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._certificate: Certificate | None = None
        self.by_kind: dict[str, smtp.Listener] = {}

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
                self.by_kind[kind] = listener = await smtp.listen(
                    *endpoint(where), receiver, hostname=judge.domain, lmtp=kind == "lmtp", tls=tls
                )
            except OSError as error:
                raise cannot_listen(self._config, f"receive.{kind}", where, error) from None
            log.info("Taking mail for %s by %s on port %d", judge.address, kind.upper(), listener.port)

    def refresh_certificate(self) -> None:
        if self._certificate:
            self._certificate.refresh()

    async def close(self) -> None:
        while self.by_kind:
            await self.by_kind.popitem()[1].close()


def cannot_listen(config: Config, key: str, where: str, error: OSError) -> ConfigError:
    fix = "Choose another address, or stop what is using this one."
    if isinstance(error, PermissionError):
        fix = "A port below 1024 needs CAP_NET_BIND_SERVICE, or Postfix in front."
    return ConfigError(f"{config.path}: {key}: cannot listen on {where} ({error.strerror}). {fix}")
