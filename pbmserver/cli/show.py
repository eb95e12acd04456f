"""`show`: a game's position and orders, for the operator."""

import json
from pathlib import Path

import click

from pbmserver.cli.options import config_option
from pbmserver.cli.shared.one_game import load_session, open_worker
from pbmserver.core import console
from pbmserver.core.game import endings
from pbmserver.core.phases import results


@click.command()
@click.argument("game")
@config_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def show(game: str, path: Path, as_json: bool) -> None:
    """Show the operator a game's position, deadline and ALL orders on file.

    \b
    Example:
      pbmserver show heron --json
    """
    with open_worker(path) as (_, _, worker):
        session = load_session(worker, game)
        facts = console.show(session)
        if as_json:
            click.echo(json.dumps(facts))
            return
        click.echo(
            f"{session.game.name} is {session.game.status}. {endings.sentence(session) or ''}".rstrip()
        )
        if session.game.turn:
            click.echo(f"\n{results.listing(session)}\n\nOrders on file:{'' if facts['orders'] else ' none'}")
        for seat, orders in facts["orders"].items():
            click.echo(f"  {seat.title()}: {'; '.join(orders)}")
