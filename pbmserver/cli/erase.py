"""`erase`: delete all that is stored about one person."""

from pathlib import Path

import click

from pbmserver import config as configs
from pbmserver.cli.options import at_option, config_option, plain_errors
from pbmserver.cli.shared.name_lists import abridged
from pbmserver.clock import Clock
from pbmserver.mail.addresses import checked_address
from pbmserver.ops import erasure
from pbmserver.service.wiring import make_worker
from pbmserver.store import Store
from pbmserver.store.lock import sole_worker


@click.command()
@click.argument("address")
@config_option
@click.option("--yes", is_flag=True, help="Do not ask first.")
@at_option
def erase(address: str, path: Path, yes: bool, clock: Clock) -> None:
    """Erase a person's letters, mail and record for good. Their seats fall vacant, and past moves stay.

    Take the address out of the config and stop `serve` first.

    \b
    Example:
      pbmserver erase ann@example.org
    """
    try:
        address = checked_address(address)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="ADDRESS") from None
    if not yes:
        click.confirm(f"Erase all data of {address}? This cannot be undone.", abort=True)
    with plain_errors():
        config = configs.load(path)
        with Store.existing(config.server.database) as store, sole_worker(config.server.database, 1):
            worker = make_worker(store, config, clock)
            worker.configure()
            configs.remember(config)
            done = erasure.erase(worker.context(), config, address)
    if not (done.games or done.deleted or done.rewritten):
        click.echo(f"Nothing is stored about {address}.")
        return
    click.echo(f"Erased {address}: {done.deleted} records deleted, {done.rewritten} rewritten.")
    click.echo(f"Games left: {abridged(done.games) or 'none'}.")
    click.echo("Backups, logs, mailboxes and published pages are not changed.")
