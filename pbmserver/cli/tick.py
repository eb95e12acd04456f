"""`pbmserver tick`."""

import logging
from pathlib import Path

import click

from pbmserver import config as configs
from pbmserver.cli.options import at_option, config_option, plain_errors, start_logging
from pbmserver.clock import Clock
from pbmserver.mail.incoming.imap import MailboxTrouble
from pbmserver.mail.outgoing.transports import TransportDown
from pbmserver.service.tick import tick as run_pass


@click.command()
@config_option
@at_option
def tick(path: Path, clock: Clock) -> None:
    """Make one whole pass: start new games, read mail, run deadlines, send, and exit.

    \b
    Example, for cron:
      pbmserver tick --config pbm.toml
    """
    start_logging(logging.WARNING)
    with plain_errors():
        config, error = configs.load_or_last_good(path)
        configs.remember(config)
        try:
            run_pass(config, clock)
        except TransportDown as down:
            click.echo(f"Warning: mail waits in the outbox for the next pass: {down}", err=True)
        except MailboxTrouble as trouble:
            click.echo(f"Warning: deadlines wait until the mailbox can be read: {trouble}", err=True)
        if error:
            raise click.ClickException(f"{error}\nThis pass used the last good config instead.")
