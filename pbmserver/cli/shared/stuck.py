"""Finding the stuck mail and letters that `queue`, `retry`, `release` and `discard` act on."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import click

from pbmserver.cli.options import plain_errors, server_config
from pbmserver.clock import system_clock
from pbmserver.core.context import Context
from pbmserver.service.wiring import make_worker
from pbmserver.store import Store
from pbmserver.store.backlog import Outgoing, SetAside

T = TypeVar("T")
all_option = click.option("--all", "everything", is_flag=True, help="Every one that `queue` lists.")


@contextmanager
def open_context(path: Path) -> Iterator[Context]:
    with plain_errors():
        config = server_config(path)
        with Store.existing(config.server.database) as store:
            yield make_worker(store, config, system_clock).context()


def set_aside_letters(context: Context) -> dict[str, SetAside]:
    return {str(letter.id): letter for letter in context.store.backlog.set_aside()}


def unsent_mails(context: Context) -> dict[str, Outgoing]:
    return {mail.ref: mail for mail in context.store.backlog.unsent()}


def chosen(stuck: Mapping[str, T], ids: Sequence[str], everything: bool, kind: str) -> list[T]:
    """Return the items with these IDs, or all of them. `kind` names such an item in the error."""
    if bool(ids) == everything:
        raise click.UsageError("Give either IDs from `pbmserver queue`, or --all.")
    if unknown := [name for name in ids if name.lower() not in stuck]:
        raise click.ClickException(
            f"No {kind} has the ID {', '.join(unknown)}, so nothing was done. `pbmserver queue` lists them."
        )
    return [stuck[name] for name in dict.fromkeys(map(str.lower, ids)) or stuck]
