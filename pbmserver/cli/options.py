"""What the commands share: options, and errors that end without a traceback."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import click

from pbmserver import config as configs
from pbmserver.clock import Clock, SetClock, system_clock
from pbmserver.config import Config, ConfigError
from pbmserver.store import StoreError, StoreTrouble
from pbmserver.store.lock import AlreadyRunning


def _clock(ctx: click.Context, param: click.Parameter, text: str | None) -> Clock:
    if text is None:
        return system_clock
    try:
        moment = datetime.fromisoformat(text)
        if not 1970 < moment.year < 9000:
            raise ValueError(text)
    except ValueError:
        raise click.BadParameter(
            f'"{text}" is not an ISO 8601 time. Write it like 2031-03-07T18:00:00Z.'
        ) from None
    return SetClock(moment if moment.tzinfo else moment.replace(tzinfo=UTC))


config_option = click.option(
    "--config",
    "path",
    type=Path,
    default="pbm.toml",
    metavar="FILE",
    help="The config file. [default: pbm.toml]",
)
at_option = click.option(
    "--at",
    "clock",
    callback=_clock,
    metavar="TIME",
    help="Act as of this ISO 8601 time (UTC unless it has an offset).",
)


@contextmanager
def plain_errors(failure: type[click.ClickException] = click.ClickException) -> Iterator[None]:
    try:
        yield
    except (ConfigError, StoreError, AlreadyRunning) as error:
        raise failure(str(error)) from None
    except StoreTrouble as error:
        raise failure(f"The database cannot be used just now: {error}. Try again.") from None


def server_config(path: Path) -> Config:
    """Return the server's own settings, from the last good config if the present one is bad."""
    config, error = configs.load_or_last_good(path, games=False)
    if error:
        click.echo(f"Warning: {error}\nThe last good config was used instead.", err=True)
    return config


def start_logging(level: int) -> None:
    logging.basicConfig(
        level=level, format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S"
    )
    # aiosmtpd would log every command, and with it the secret reply addresses.
    logging.getLogger("mail.log").setLevel(logging.CRITICAL)
