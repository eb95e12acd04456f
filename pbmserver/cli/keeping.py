"""`backup`, `restore` and `erase`."""

from pathlib import Path

import click

from pbmserver import config as configs
from pbmserver.cli.options import at_option, config_option, plain_errors, server_config
from pbmserver.clock import Clock
from pbmserver.mail.addresses import checked_address
from pbmserver.ops import backups, erasure
from pbmserver.ops.health import stamp
from pbmserver.service.wiring import make_worker
from pbmserver.store import Store
from pbmserver.store.lock import sole_worker

MAX_NAMED = 20


def _some(names: list[str]) -> str:
    more = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return ", ".join(names[:MAX_NAMED]) + more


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


@click.command()
@click.argument("file", type=Path)
@config_option
@click.option("--no-pause", is_flag=True, help="Nothing has happened since the backup, as in a planned move.")
@at_option
def restore(file: Path, path: Path, no_pause: bool, clock: Clock) -> None:
    """Go back to a backup. Every game is paused until its GM resumes it, and its players are told.

    Stop `serve` first. The present database is kept beside the new one.

    \b
    Example:
      pbmserver restore /var/backups/pbm/pbm-20310307-030000.db
    """
    with plain_errors():
        done = backups.restore(server_config(path), file, clock(), pause=not no_pause)
    click.echo(f"Restored the backup of {stamp(done.taken)}.")
    if done.old_file:
        click.echo(f"The old database is {done.old_file}. Unread letters taken over: {done.letters_carried}.")
    if done.paused:
        click.echo(f"Paused until `pbmserver gm GAME resume`, or a GM's RESUME: {_some(done.paused)}.")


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
    click.echo(f"Games left: {_some(done.games) or 'none'}.")
    click.echo("Backups, logs, mailboxes and published pages are not changed.")
