"""`release`: read letters again that were set aside."""

from pathlib import Path

import click

from pbmserver.cli.options import config_option
from pbmserver.cli.shared.stuck import all_option, chosen, open_context, set_aside_letters


@click.command()
@click.argument("ids", nargs=-1)
@all_option
@config_option
def release(ids: tuple[str, ...], everything: bool, path: Path) -> None:
    """Have letters that were set aside read again, as of the time when they first arrived.

    \b
    Example:
      pbmserver release 412
    """
    with open_context(path) as context, context.store.transaction():
        letters = chosen(set_aside_letters(context), ids, everything, "letter set aside")
        for letter in letters:
            context.store.backlog.release(letter.id)
    click.echo(f"Letters to be read again: {len(letters)}.")
