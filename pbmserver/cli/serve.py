"""`pbmserver serve`."""

import asyncio
import gc
import logging
from contextlib import suppress
from pathlib import Path

import click

from pbmserver import config as configs
from pbmserver.cli.options import config_option, plain_errors, start_logging
from pbmserver.service.server import Server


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
        # Otherwise the collector walks every module and configured game again and again.
        gc.freeze()
        gc.set_threshold(20_000)
        with suppress(KeyboardInterrupt):
            asyncio.run(Server(config).run_until_signalled())
