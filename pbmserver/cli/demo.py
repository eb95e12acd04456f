"""`demo`: a whole game by real mail, shown in the terminal."""

import asyncio
import logging
import tempfile
from pathlib import Path

import click
from rich.console import Console

from pbmserver import rulesets
from pbmserver.cli.options import plain_errors, start_logging
from pbmserver.demo.club import ClubDemo
from pbmserver.demo.game import Demo, Progress
from pbmserver.demo.world import DemoServer
from pbmserver.site import SiteError

CLUB = "club"


@click.command()
@click.option("--rules", default="diplomacy", metavar="NAME", show_default=True, help='A ruleset, or "club".')
@click.option(
    "--out", type=Path, metavar="DIR", help="Where to leave the mail. [default: a new temporary folder]"
)
def demo(rules: str, out: Path | None) -> None:
    """Play a game between bots, by real SMTP on loopback with a fast clock.

    Every mail that the server sent is left in the Maildir DIR/outbox, and the game's web archive in DIR/site.

    \b
    Example:
      pbmserver demo --out demo-out
    """
    start_logging(logging.WARNING)
    try:
        if rules != CLUB:
            rulesets.find(rules)
    except LookupError as error:
        raise click.BadParameter(str(error), param_hint="--rules") from None
    folder = out or Path(tempfile.mkdtemp(prefix="pbmserver-demo-"))
    console = Console(highlight=False, markup=False, soft_wrap=True)
    try:
        world = DemoServer(folder)
    except OSError as error:
        raise click.ClickException(f"{error.filename}: {error.strerror}. Choose another --out.") from None
    with plain_errors():
        last_mail = asyncio.run(_play(rules, world, console))
    console.rule("The last mail")
    console.print(last_mail)
    console.print(
        f"{world.letters} letters went in and {world.mails} mails came out. Read them in {folder / 'outbox'}"
    )
    try:
        with console.status("Drawing the web archive"):
            front_page = world.publish()
    except SiteError as error:
        raise click.ClickException(str(error)) from None
    console.print(f"Step through it, turn by turn, at {front_page.absolute().as_uri()}")


async def _play(rules: str, world: DemoServer, console: Console) -> str:
    if rules != CLUB:
        return await Demo(rules, world).play(lambda progress: _show(console, progress))

    def show(heading: str, text: str) -> None:
        console.rule(heading)
        console.print(text)

    return await ClubDemo(world, show).play()


def _show(console: Console, progress: Progress) -> None:
    if progress.number == 1:
        console.rule("A player writes")
        console.print(progress.letter)
        console.rule("The receipt")
        console.print(progress.receipt)
        console.rule("At the deadline")
        console.print(progress.results)
        console.rule("The game goes on")
    leader = max(progress.standings.values(), default=0)
    console.print(f"{progress.played:%Y-%m-%d}  {progress.phase:<7}", end="")
    for seat, strength in progress.standings.items():
        style = "bold green" if strength == leader else "" if strength else "dim"
        console.print(f"  {seat[:3]} {strength:>2}", style=style, end="")
    console.print()
