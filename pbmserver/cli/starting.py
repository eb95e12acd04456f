"""`init` and `login`."""

from datetime import timedelta
from pathlib import Path

import click

from pbmserver import config as configs
from pbmserver.cli.options import config_option, plain_errors
from pbmserver.clock import system_clock
from pbmserver.config.settings import SettingError, check
from pbmserver.core.notify.templates import Templates
from pbmserver.mail.auth import dns_records, oauth_login, signing
from pbmserver.mail.auth.access import AccessError
from pbmserver.mail.auth.oauth import OAuth

_PASSWORD = "Make an app password at your provider, and put it in the environment variable PBM_PASSWORD."
_NEXT_STEPS = {
    "gmail": _PASSWORD,
    "fastmail": _PASSWORD,
    "microsoft365": "Register an app, put its id in login.client_id, and run `pbmserver login`.",
    "domain": "Add these DNS records. The MX must name this machine, and SPF must cover your relay:",
}


@click.command()
@config_option
@click.option("--preset", type=click.Choice(list(_NEXT_STEPS)), help="Where the judge's mail is kept.")
@click.option("--address", metavar="ADDRESS", help="The judge's own address. A preset needs it.")
def init(path: Path, preset: str | None, address: str | None) -> None:
    """Write a commented config to start from.

    \b
    Examples:
      pbmserver init --config club/pbm.toml
      pbmserver init --preset gmail --address heron.judge@gmail.com
      pbmserver init --preset domain --address judge@judge.example.net
    """
    if preset and not address:
        raise click.UsageError("A preset needs the judge's own address. Add --address.")
    try:
        server = (
            check(configs.ServerSettings, {"address": address}, {"folder": path.parent}) if address else None
        )
    except SettingError as error:
        raise click.BadParameter(error.faults[0][1], param_hint="--address") from None
    values = {"preset": preset} | ({"address": server.address} if server else {})
    text = Templates(None).render(
        "pbm.toml", first_day=(system_clock() + timedelta(days=14)).date(), **values
    )
    _write(path, text)
    if not (preset and server):
        click.echo(f"Wrote {path}. Put in your addresses, then run `pbmserver check` and `pbmserver serve`.")
        return
    click.echo(f"Wrote {path}. {_NEXT_STEPS[preset]}")
    if preset == "domain":
        click.echo("\n".join(["", *_records(path.with_name("dkim.pem"), server.judge.domain), ""]))
    click.echo("Put in your players, then run `pbmserver check --live` and `pbmserver serve`.")


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        fix = "Edit it, or name another file with --config."
        raise click.ClickException(f"{path} exists already. {fix}") from None
    except OSError as error:
        raise click.ClickException(f"{path}: cannot be written: {error.strerror}.") from None


def _records(key_file: Path, domain: str) -> list[str]:
    try:
        if not key_file.exists():  # One that is there may be published already.
            signing.make_key(key_file)
        return list(dns_records.wanted(signing.Signer(key_file, "pbm", domain)).values())
    except (AccessError, OSError) as error:
        raise click.ClickException(str(error)) from None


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
            _consent(oauth, paste)
        except AccessError as error:
            raise click.ClickException(f"{path}: login: {error}") from None
        click.echo(f"The token is in {oauth.token_file}. Now run `pbmserver check --live`.")


def _consent(oauth: OAuth, paste: bool) -> None:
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
