"""`login`: get an OAuth refresh token from the mail provider."""

from pathlib import Path

import click

from pbmserver import config as configs
from pbmserver.cli.options import config_option, plain_errors
from pbmserver.mail.auth import oauth_login
from pbmserver.mail.auth.access import AccessError
from pbmserver.mail.auth.oauth import OAuth


@click.command()
@config_option
@click.option("--paste", is_flag=True, help="The browser is on another machine: paste where it ends up.")
def login(path: Path, paste: bool) -> None:
    """Get the provider's consent for OAuth, and keep the refresh token.

    \b
    Example:
      pbmserver login --config pbm.toml
    """
    with plain_errors():
        config = configs.load(path, games=False)
    logins = [table.login.credentials for table in (config.receive, config.send) if table.login]
    accounts = {each.token_file: each for each in logins if isinstance(each, OAuth)}
    if not accounts:
        raise click.ClickException(f"{path}: login.oauth is not set, and a password needs no consent.")
    for oauth in accounts.values():
        try:
            _authorize(oauth, paste)
        except AccessError as error:
            raise click.ClickException(f"{path}: login: {error}") from None
        click.echo(f"The token is in {oauth.token_file}. Now run `pbmserver check --live`.")


def _authorize(oauth: OAuth, paste: bool) -> None:
    def show(url: str) -> str | None:
        click.echo(f"Open this page, and sign in as {oauth.user}:\n\n{url}\n")
        ask = "It ends on a page that cannot be loaded. Paste that page's address"
        return str(click.prompt(ask, hide_input=True)) if paste else None

    if oauth.provider.device_url:
        oauth_login.by_device(
            oauth, lambda url, code: click.echo(f"Open {url} as {oauth.user}, and enter {code}")
        )
    elif oauth.provider.authorize_url:
        oauth_login.by_browser(oauth, show)
    else:
        raise AccessError("give device_url or authorize_url, or put a refresh token in token_file.")
