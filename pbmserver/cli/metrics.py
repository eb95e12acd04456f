"""`metrics`: the server's figures for Prometheus."""

from pathlib import Path

import click

from pbmserver import ops
from pbmserver.cli.options import at_option, config_option, plain_errors, server_config
from pbmserver.clock import Clock


@click.command()
@config_option
@click.option("--out", type=Path, metavar="FILE", help="Replace this file in one step, instead of printing.")
@at_option
def metrics(path: Path, out: Path | None, clock: Clock) -> None:
    """Print the metrics for Prometheus. `serve` offers the same at server.metrics.

    \b
    Example, for node_exporter's textfile collector:
      pbmserver metrics --out /var/lib/prometheus/node-exporter/pbm.prom
    """
    with plain_errors():
        text = ops.metrics.exposition(server_config(path), clock)
    if out is None:
        click.echo(text, nl=False)
        return
    try:
        with click.open_file(out, "wb", atomic=True) as file:
            file.write(text)
    except OSError as error:
        raise click.ClickException(f"{out}: not written ({error.strerror}). Check its folder.") from None
