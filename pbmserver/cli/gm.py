"""`gm`: a GM's command from the terminal."""

import sys
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

import click

from pbmserver.cli.options import at_option, config_option
from pbmserver.cli.shared.one_game import load_session, open_worker
from pbmserver.clock import Clock
from pbmserver.config import Config
from pbmserver.core import console
from pbmserver.core.game import bot_queue
from pbmserver.core.game.session import GameSession
from pbmserver.core.letters import large_sheets
from pbmserver.core.worker import Worker
from pbmserver.mail import limits
from pbmserver.mail.incoming import files
from pbmserver.mail.mime import charsets
from pbmserver.mailboxes import is_among
from pbmserver.ruleset import Problem
from pbmserver.service.bot_runner import BotRunner
from pbmserver.store import Store
from pbmserver.store.lock import AlreadyRunning, sole_worker

TIMEOUT_SECONDS = 10


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("game")
@click.argument("words", nargs=-1)
@config_option
@click.option("--as", "address", metavar="ADDRESS", help="Act as this deputy. [default: the GM]")
@click.option(
    "--file",
    "sheets",
    type=click.File("rb"),
    multiple=True,
    help="Add this file's text, such as a week's statistics. It may be given more than once.",
)
@at_option
def gm(
    game: str,
    words: tuple[str, ...],
    path: Path,
    address: str | None,
    sheets: tuple[BinaryIO, ...],
    clock: Clock,
) -> None:
    """Give a GM's command, in the words that a letter would use. "-" reads them from standard input.

    The mail that it causes goes out with `serve` or the next `tick`.

    \b
    Examples:
      pbmserver gm heron status
      pbmserver gm heron extend 2d
      pbmserver gm heron replace France with zoe@example.org
    """
    if not words and not sheets:
        raise click.UsageError("Give a command, such as `status`, or a --file.")
    if words == ("-",):
        text = _text_of([sys.stdin.buffer, *sheets])
    else:
        text = f"{' '.join(words)}\n{_text_of(sheets)}".removesuffix("\n")
    with open_worker(path, clock) as (config, store, worker):
        name = load_session(worker, game).game.name
        _read_waiting_mail(config, store, worker, clock())
        with store.transaction():
            session = load_session(worker, name)
            acting = (address or session.game.policy.gm).lower()
            masters = session.game.masters
            member = next(
                (m for m in masters if is_among(acting, m.addresses)),
                None if address or not masters else masters[0],
            )
            if member is None:
                raise click.ClickException(
                    f"{acting} is not a GM of {name}. Name a deputy, or leave --as out."
                )
            receipt, done = console.run(session, member, _within_limit(session, text))
            if session.game.open_turn and session.turn.forced:
                worker.advance(name, clock())
        if session.game.open_turn and session.turn.forced and bot_queue.seats(session.game):
            with closing(BotRunner()) as bots:
                bots.finish(worker.context(), clock())
            worker.advance(name, clock())
    click.echo(receipt)
    if not done:
        raise click.ClickException("Not everything was done. `pbmserver gm GAME help` lists the commands.")


def _text_of(sources: Sequence[BinaryIO]) -> str:
    most = limits.SHEET_BYTES + 1
    given = (files.File(str(getattr(source, "name", "")), source.read(most)) for source in sources)
    contents = [files.unpacked(file, most).content for file in given]
    if refusal := limits.sheets_refusal(contents):
        raise click.ClickException(refusal)
    if not all(map(files.is_text, contents)):
        raise click.ClickException("That is not text. Save it as CSV or plain text, and give that.")
    return "\n".join(charsets.decode(content, "") for content in contents)


def _within_limit(session: GameSession, text: str) -> str:
    kept = large_sheets.condensed(session, text) if len(text) > limits.TEXT_CHARACTERS else text
    if kept is None:
        raise click.ClickException(
            f"The text is over {limits.TEXT_CHARACTERS:,} characters. Give it in parts."
        )
    if isinstance(kept, Problem):
        raise click.ClickException(f"{kept.line}\n{kept.reason}")
    return kept


def _read_waiting_mail(config: Config, store: Store, worker: Worker, now: datetime) -> None:
    """Read the letters that arrived before this command. Run no deadline, as the command may move it."""
    never = datetime.fromtimestamp(0, UTC)
    give_up = time.monotonic() + TIMEOUT_SECONDS
    while store.inbox.unread(now, never, worker.context().now, 1) and time.monotonic() < give_up:
        with suppress(AlreadyRunning), sole_worker(config.server.database, 0.1):
            while worker.read_letters(never, now):
                pass
