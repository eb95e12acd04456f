"""`retry`: send stuck mail now."""

from pathlib import Path

import click

from pbmserver.cli.options import config_option
from pbmserver.cli.shared.stuck import all_option, chosen, open_context, unsent_mails
from pbmserver.ops import resending


@click.command()
@click.argument("ids", nargs=-1)
@all_option
@config_option
def retry(ids: tuple[str, ...], everything: bool, path: Path) -> None:
    """Send queued or failed mail now, with `serve` or the next `tick`.

    \b
    Example:
      pbmserver retry --all
    """
    with open_context(path) as context, context.store.transaction():
        mails = chosen(unsent_mails(context), ids, everything, "queued or failed mail")
        for mail in mails:
            resending.retry(context, mail)
    click.echo(f"Mails to be sent now: {len(mails)}.")
