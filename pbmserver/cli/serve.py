"""`pbmserver serve`."""

import asyncio
import logging
import signal
from contextlib import suppress
from pathlib import Path

import click

from pbmserver import config as configs
from pbmserver.cli.options import config_option, plain_errors, start_logging
from pbmserver.service import server


@click.command()
@config_option
def serve(path: Path) -> None:
    """Take mail, run deadlines and send results, until SIGTERM or Ctrl-C.

    Changes to the config apply without a restart.

    \b
    Example:
      pbmserver serve --config pbm.toml
    """
    start_logging(logging.INFO)
    with plain_errors():
        config, error = configs.load_or_last_good(path)
        if error:
            logging.error("Starting with the last good config.\n%s", error)
        configs.remember(config)
        with suppress(KeyboardInterrupt):
            asyncio.run(_serve(server.Server(config)))


async def _serve(judge: server.Server) -> None:
    stop = asyncio.Event()
    with suppress(NotImplementedError):  # Windows has only Ctrl-C.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    async with judge.running() as died:
        died.add_done_callback(lambda _: stop.set())
        await stop.wait()
