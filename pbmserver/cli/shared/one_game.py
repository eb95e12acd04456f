"""Opening one game for `show`, `export` and `gm`, which may run beside the server."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from pbmserver.cli.options import plain_errors, server_config
from pbmserver.clock import Clock, system_clock
from pbmserver.config import Config
from pbmserver.core.game.session import GameSession
from pbmserver.core.worker import Worker
from pbmserver.service.wiring import make_worker
from pbmserver.store import Store


@contextmanager
def open_worker(path: Path, clock: Clock = system_clock) -> Iterator[tuple[Config, Store, Worker]]:
    with plain_errors():
        config = server_config(path)
        with Store(config.server.database) as store:
            yield config, store, make_worker(store, config, clock)


def load_session(worker: Worker, name: str) -> GameSession:
    session = GameSession.load(worker.context(), name.lower())
    if session is None:
        fix = (
            "Check the name. A game that is new in the config begins at the next `pbmserver tick` or `serve`."
        )
        raise click.ClickException(f'There is no game "{name}". {fix}')
    return session
