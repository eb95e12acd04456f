"""Reloads the config when its file changes."""

import logging
from contextlib import suppress
from dataclasses import replace

from pbmserver import config as configs
from pbmserver.config import Config, ConfigError

log = logging.getLogger(__name__)


class ConfigReloader:
    """One thread calls `reload`; any may ask for the `current` config."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._seen = self._file_stamp()

    def current(self) -> Config:
        return self._config

    def reload(self) -> None:
        if (stamp := self._file_stamp()) == self._seen:
            return
        self._seen, old = stamp, self._config
        try:
            new = configs.load(old.path)
        except ConfigError as error:
            log.error("The last good config stays in force.\n%s", error)
            return
        kept = {key: getattr(old.server, key) for key in ("address", "database", "metrics")}
        configs.remember(new)
        self._config = replace(new, server=new.server.model_copy(update=kept), receive=old.receive)
        if (self._config.server, self._config.receive) != (new.server, new.receive):
            keys = "server.address, server.database, server.metrics, and [receive] with its login"
            log.warning("%s: %s change only at a restart", old.path, keys)

    def _file_stamp(self) -> object:
        with suppress(OSError):
            status = self._config.path.stat()
            return status.st_mtime_ns, status.st_size, status.st_ino
        return None
