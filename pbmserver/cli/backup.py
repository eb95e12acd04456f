"""`backup`: a checked copy of the database."""

from pathlib import Path

import click

from pbmserver.cli.options import at_option, config_option, plain_errors, server_config
from pbmserver.clock import Clock
from pbmserver.ops import backups


@click.command()
@click.argument("target", metavar="FILE_OR_FOLDER", type=Path)
@config_option
@at_option
def backup(target: Path, path: Path, clock: Clock) -> None:
    """Copy the database and check the copy, also while the server runs. In a folder it gets a dated name.

    \b
    Example:
      pbmserver backup /var/backups/pbm
    """
    with plain_errors():
        click.echo(backups.back_up(server_config(path).server.database, target, clock()))
