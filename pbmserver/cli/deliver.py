"""`deliver`: one letter from standard input."""

import sys
from pathlib import Path

import click

from pbmserver.cli.options import at_option, config_option, plain_errors, server_config
from pbmserver.clock import Clock
from pbmserver.mail import limits
from pbmserver.store import Store


class _Bounce(click.ClickException):
    exit_code = 65  # EX_DATAERR


class _TryAgain(click.ClickException):
    exit_code = 75  # EX_TEMPFAIL


@click.command()
@config_option
@click.option(
    "--to", "recipient", metavar="ADDRESS", help="The envelope's recipient. [default: from the headers]"
)
@at_option
def deliver(path: Path, recipient: str | None, clock: Clock) -> None:
    """Store one letter from standard input, for `tick` or `serve` to read.

    Trouble on our side ends with status 75, so that a mail system tries again.

    \b
    Example, in a .forward file:
      "|pbmserver deliver --config /srv/pbm/pbm.toml"
    """
    raw = sys.stdin.buffer.read(limits.MESSAGE_BYTES + 1)
    if len(raw) > limits.MESSAGE_BYTES:
        megabytes = limits.MESSAGE_BYTES // limits.MB
        raise _Bounce(f"The letter passes the limit of {megabytes} MB. Leave out large attachments.")
    if not raw.strip():
        raise _Bounce("There is no letter on standard input. Pipe one in.")
    # Read the clock under the write lock, so that no phase can close between the stamp and the insert.
    with plain_errors(_TryAgain), Store(server_config(path).server.database) as store, store.transaction():
        store.inbox.add(clock(), "pipe", None, (recipient or "").strip("<>"), raw)
