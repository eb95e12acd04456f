"""`discard`: give up on stuck mail or letters."""

from pathlib import Path

import click

from pbmserver.cli.options import config_option
from pbmserver.cli.shared.stuck import chosen, open_context, set_aside_letters, unsent_mails
from pbmserver.store.backlog import Outgoing, SetAside


@click.command()
@click.argument("ids", nargs=-1, required=True)
@config_option
def discard(ids: tuple[str, ...], path: Path) -> None:
    """Give up on queued or failed mail, or on letters that were set aside.

    \b
    Example:
      pbmserver discard 412 5f0c9a1b7e22
    """
    with open_context(path) as context, context.store.transaction():
        stuck = chosen(
            {**set_aside_letters(context), **unsent_mails(context)}, ids, False, "stuck mail or letter"
        )
        for one in stuck:
            if isinstance(one, SetAside):
                context.store.backlog.discard_letter(one.id)
            elif isinstance(one, Outgoing):
                context.store.backlog.discard_mail(one.ref, context.now)
    click.echo(f"Discarded: {len(stuck)}.")
