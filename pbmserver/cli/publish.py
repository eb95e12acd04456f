"""`publish`: the web archive."""

from pathlib import Path

import click

from pbmserver import site
from pbmserver.cli.options import config_option, plain_errors, server_config
from pbmserver.clock import system_clock


@click.command()
@config_option
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help='The site\'s folder. [default: server.site, or else "site" beside the config]',
)
def publish(path: Path, out: Path | None) -> None:
    """Write a static web site of the games, with nothing that an observer may not see.

    It may run beside `serve`. Only what has changed is written again.

    \b
    Example:
      pbmserver publish --out /var/www/games
    """
    with plain_errors():
        config = server_config(path)
        folder = out or config.server.site or path.parent / "site"
        try:
            count = site.publish(config, folder, system_clock)
        except site.SiteError as error:
            raise click.ClickException(str(error)) from None
    front = (folder / "index.html").resolve()
    click.echo(f"Updated {count} game{'' if count == 1 else 's'}. The site is at {front.as_uri()}")
