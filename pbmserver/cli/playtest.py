"""`playtest`: many games of The Fall of Civilization between bots."""

import json
import os
import tomllib
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from pbmserver.playtest import STYLES, PlaytestPlan, configure, play_games, report, summarise
from pbmserver.playtest.games import GameRecord
from pbmserver.ruleset import OptionError

_BOTS = click.Choice(list(STYLES))


def _keys(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> dict[str, Any]:
    try:
        return tomllib.loads("\n".join(texts))
    except tomllib.TOMLDecodeError as error:
        fix = "Write each key once, as in the config, like decline_cards=3 or 'seafaring=\"Law\"'."
        raise click.BadParameter(f"{error}. {fix}") from None


@click.command()
@click.option("--games", type=click.IntRange(1, 100_000), default=100, show_default=True, help="How many.")
@click.option("--map", "board", metavar="NAME", help="One of our maps, or a .toml file. [default: standard]")
@click.option("--preset", metavar="NAME", help="printed or short. [default: printed]")
@click.option("--set", "keys", multiple=True, callback=_keys, metavar="KEY=VALUE", help="Change a rule.")
@click.option("--bots", type=_BOTS, default="careful", show_default=True, help="How the nations play.")
@click.option("--odd", type=_BOTS, help="Have one nation, a different one each game, play this way.")
@click.option("--seed", default="1", show_default=True, help="The same seed gives the same games.")
@click.option("--jobs", type=click.IntRange(1, 256), help="Processes to use. [default: one a processor]")
@click.option("--plot", type=Path, default="playtest.png", show_default=True, help="Where the plot goes.")
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def playtest(
    games: int,
    board: str | None,
    preset: str | None,
    keys: dict[str, Any],
    bots: str,
    odd: str | None,
    seed: str,
    jobs: int | None,
    plot: Path,
    as_json: bool,
) -> None:
    """Have bots play The Fall of Civilization, and report game length, wins and causes of collapse.

    It needs no config and sends no mail. Careful bots try to survive, greedy ones go after centres as in
    Diplomacy, and idle ones leave everything to the defaults.

    \b
    Example:
      pbmserver playtest --games 200 --preset short --set buy_off_cost=30
    """
    named = {key: value for key, value in (("map", board), ("preset", preset)) if value is not None}
    try:
        plan = PlaytestPlan(configure(keys | named, _load), seed, bots, odd)
    except OptionError as error:
        raise click.ClickException(f"{error}.") from None
    if plot.is_dir() or not os.access(plot if plot.exists() else plot.parent, os.W_OK):
        raise click.ClickException(f"{plot} cannot be written. Give --plot a file in a folder that exists.")
    found = summarise(plan, _play(plan, games, min(games, jobs or os.cpu_count() or 1)))
    click.echo(json.dumps(found) if as_json else "\n".join(report(found)))
    # Imported late, as Pillow is slow to load.
    from pbmserver.playtest.plot import draw

    try:
        plot.write_bytes(draw(found))
    except OSError as error:
        raise click.ClickException(f"{plot}: {error.strerror}. Choose another --plot.") from None
    click.echo(f"The plot is in {plot}", err=True)


def _load(name: str) -> str:
    return Path(name).read_text("utf-8-sig", errors="replace")


def _play(plan: PlaytestPlan, games: int, jobs: int) -> list[GameRecord]:
    console, records = Console(stderr=True), []
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Playing", total=games)
        for done, record in enumerate(play_games(plan, games, jobs), 1):
            records.append(record)
            progress.advance(task)
            # A log or a pipe gets a line for each tenth, in place of the bar.
            if not console.is_terminal and done * 10 // games > (done - 1) * 10 // games:
                click.echo(f"Played {done:,} of {games:,}", err=True)
    return records
