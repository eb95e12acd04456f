"""`export`: a game's public record as JSON."""

import json
from pathlib import Path

import click

from pbmserver.cli.options import config_option
from pbmserver.cli.shared.one_game import load_session, open_worker
from pbmserver.core import console


@click.command()
@click.argument("game")
@config_option
def export(game: str, path: Path) -> None:
    """Print a whole game as JSON, with nothing that an observer may not see.

    \b
    Example:
      pbmserver export heron > heron.json
    """
    with open_worker(path) as (_, _, worker):
        click.echo(json.dumps(console.export(load_session(worker, game)), indent=1))
