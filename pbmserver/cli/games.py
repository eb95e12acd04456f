"""`show`, `export` and `gm`: one game, also while the server runs."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

import click

from pbmserver.cli.options import at_option, config_option, plain_errors, server_config
from pbmserver.clock import Clock, system_clock
from pbmserver.config import Config
from pbmserver.core import console
from pbmserver.core.game import endings
from pbmserver.core.game.session import GameSession
from pbmserver.core.phases import results
from pbmserver.core.worker import Worker
from pbmserver.mail import limits
from pbmserver.mail.incoming import files
from pbmserver.mail.mime import charsets
from pbmserver.service.wiring import make_worker
from pbmserver.store import Store
from pbmserver.store.lock import AlreadyRunning, sole_worker

TIMEOUT_SECONDS = 10


@contextmanager
def _opened(path: Path, clock: Clock = system_clock) -> Iterator[tuple[Config, Store, Worker]]:
    with plain_errors():
        config = server_config(path)
        with Store(config.server.database) as store:
            yield config, store, make_worker(store, config, clock)


def _session(worker: Worker, name: str) -> GameSession:
    session = GameSession.load(worker.context(), name.lower())
    if session is None:
        fix = (
            "Check the name. A game that is new in the config begins at the next `pbmserver tick` or `serve`."
        )
        raise click.ClickException(f'There is no game "{name}". {fix}')
    return session


@click.command()
@click.argument("game")
@config_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def show(game: str, path: Path, as_json: bool) -> None:
    """Show the operator a game's position, deadline and ALL orders on file.

    \b
    Example:
      pbmserver show heron --json
    """
    with _opened(path) as (_, _, worker):
        session = _session(worker, game)
        facts = console.show(session)
        if as_json:
            click.echo(json.dumps(facts))
            return
        click.echo(
            f"{session.game.name} is {session.game.status}. {endings.sentence(session) or ''}".rstrip()
        )
        if session.game.turn:
            click.echo(f"\n{results.listing(session)}\n\nOrders on file:{'' if facts['orders'] else ' none'}")
        for seat, orders in facts["orders"].items():
            click.echo(f"  {seat.title()}: {'; '.join(orders)}")


@click.command()
@click.argument("game")
@config_option
def export(game: str, path: Path) -> None:
    """Print a whole game as JSON, with nothing that an observer may not see.

    \b
    Example:
      pbmserver export heron > heron.json
    """
    with _opened(path) as (_, _, worker):
        click.echo(json.dumps(console.export(_session(worker, game)), indent=1))


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("game")
@click.argument("words", nargs=-1)
@config_option
@click.option("--as", "address", metavar="ADDRESS", help="Act as this deputy. [default: the GM]")
@click.option("--file", type=click.File("rb"), help="Add this file's text, such as a week's statistics.")
@at_option
def gm(
    game: str, words: tuple[str, ...], path: Path, address: str | None, file: BinaryIO | None, clock: Clock
) -> None:
    """Give a GM's command, in the words that a letter would use. "-" reads them from standard input.

    The mail that it causes goes out with `serve` or the next `tick`.

    \b
    Examples:
      pbmserver gm heron status
      pbmserver gm heron extend 2d
      pbmserver gm heron replace France with zoe@example.org
    """
    if not words and not file:
        raise click.UsageError("Give a command, such as `status`, or a --file.")
    text = _text_of(sys.stdin.buffer) if words == ("-",) else " ".join(words)
    text += f"\n{_text_of(file)}" if file else ""
    with _opened(path, clock) as (config, store, worker):
        name = _session(worker, game).game.name
        _read_waiting_mail(config, store, worker, clock())
        with store.transaction():
            session = _session(worker, name)
            acting = (address or session.game.policy.gm).lower()
            masters = session.game.masters
            member = next((m for m in masters if m.address == acting), None if address else masters[0])
            if member is None:
                raise click.ClickException(
                    f"{address} is not a GM of {name}. Name a deputy, or leave --as out."
                )
            receipt, done = console.run(session, member, text)
            if session.game.open_turn and session.turn.forced:
                worker.advance(name, clock())
    click.echo(receipt)
    if not done:
        raise click.ClickException("Not everything was done. `pbmserver gm GAME help` lists the commands.")


def _text_of(file: BinaryIO) -> str:
    content = file.read(limits.TEXT_CHARACTERS + 1)
    if len(content) > limits.TEXT_CHARACTERS:
        raise click.ClickException(f"The text is over {limits.TEXT_CHARACTERS:,} bytes. Give it in parts.")
    if not files.is_text(content):
        raise click.ClickException("That is not text. Save it as CSV or plain text, and give that.")
    return charsets.decode(content, "")


def _read_waiting_mail(config: Config, store: Store, worker: Worker, now: datetime) -> None:
    """Let the letters that came before this command count, without running a deadline that it may move."""
    never = datetime.fromtimestamp(0, UTC)
    give_up = time.monotonic() + TIMEOUT_SECONDS
    while store.inbox.unread(now, never, 1) and time.monotonic() < give_up:
        with suppress(AlreadyRunning), sole_worker(config.server.database, 0.1):
            while worker.read_letters(never, now):
                pass
