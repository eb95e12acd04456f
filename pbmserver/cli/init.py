"""`init`: write a first config."""

from datetime import timedelta
from pathlib import Path

import click

from pbmserver import config as configs
from pbmserver.cli.options import config_option
from pbmserver.clock import system_clock
from pbmserver.config.settings import SettingError, check
from pbmserver.core.notify.templates import Templates
from pbmserver.mail.auth import dns_records, signing
from pbmserver.mail.auth.access import AccessError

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
        click.echo("\n".join(["", *_dns_records(path.with_name("dkim.pem"), server.judge.domain), ""]))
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


def _dns_records(key_file: Path, domain: str) -> list[str]:
    try:
        if not key_file.exists():  # One that is there may be published already.
            signing.make_key(key_file)
        return list(dns_records.wanted(signing.Signer(key_file, "pbm", domain)).values())
    except (AccessError, OSError) as error:
        raise click.ClickException(str(error)) from None
