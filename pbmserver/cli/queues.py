"""`queue`, `retry`, `release` and `discard`: mail that is stuck, also while the server runs."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from pbmserver.cli.options import config_option, plain_errors, server_config
from pbmserver.clock import system_clock
from pbmserver.core.context import Context
from pbmserver.core.identity import keys
from pbmserver.ops import resending
from pbmserver.ops.health import stamp
from pbmserver.service.wiring import make_worker
from pbmserver.store import Store
from pbmserver.store.backlog import Outgoing, SetAside

T = TypeVar("T")
_all_option = click.option("--all", "everything", is_flag=True, help="Every one that `queue` lists.")


@contextmanager
def _context(path: Path) -> Iterator[Context]:
    with plain_errors():
        config = server_config(path)
        with Store.existing(config.server.database) as store:
            yield make_worker(store, config, system_clock).context()


def _letters(context: Context) -> dict[str, SetAside]:
    return {str(letter.id): letter for letter in context.store.backlog.set_aside()}


def _mails(context: Context) -> dict[str, Outgoing]:
    return {mail.ref: mail for mail in context.store.backlog.unsent()}


def _chosen(stuck: Mapping[str, T], ids: Sequence[str], everything: bool, kind: str) -> list[T]:
    if bool(ids) == everything:
        raise click.UsageError("Give either IDs from `pbmserver queue`, or --all.")
    if unknown := [name for name in ids if name.lower() not in stuck]:
        raise click.ClickException(
            f"No {kind} has the ID {', '.join(unknown)}, so nothing was done. `pbmserver queue` lists them."
        )
    return [stuck[name] for name in dict.fromkeys(map(str.lower, ids)) or stuck]


def _safe(text: str) -> str:
    """Strangers wrote this, and a terminal would obey their control characters."""
    return "".join(c if c.isprintable() or c in "\n\t" else "?" for c in keys.without_keys(text))


@click.command()
@click.argument("name", metavar="[ID]", required=False)
@config_option
@click.option("--json", "as_json", is_flag=True, help="Print the list as JSON.")
def queue(name: str | None, path: Path, as_json: bool) -> None:
    """List the mail that is queued or has failed, and the letters set aside. With an ID, print that one.

    \b
    Example:
      pbmserver queue
    """
    with _context(path) as context:
        letters, mails = _letters(context), _mails(context)
        if name is not None:
            [one] = _chosen({**letters, **mails}, [name], False, "stuck mail or letter")
            click.echo(_safe(_text(context, one).replace("\r\n", "\n")))
            return
    rows = [*map(_letter_row, letters.values()), *map(_mail_row, mails.values())]
    if as_json:
        click.echo(json.dumps(rows, default=lambda moment: moment.isoformat()))
        return
    for row in rows:
        way = "from" if row["status"] == "set_aside" else "to"
        head = f"{row['id']:12}  {row['status']:9}  {stamp(row['since'])}  {way} {row['address'] or '?'}"
        again = f"next try {stamp(row['next_try'])}" if row.get("next_try") else None
        notes = [" ".join(note.split()) for note in (row.get("subject"), row["error"], again) if note]
        click.echo(_safe("\n    ".join([head, *notes])))
    if not rows:
        click.echo("Nothing is queued, failed or set aside.")


def _text(context: Context, one: object) -> str:
    if isinstance(one, SetAside):
        return context.store.inbox.raw(one.id).decode(errors="replace")
    assert isinstance(one, Outgoing)
    return f"To: {one.recipient}\nSubject: {one.subject}\n\n{context.store.outbox.text(one.ref)}"


def _letter_row(letter: SetAside) -> dict[str, Any]:
    row = {"id": str(letter.id), "status": "set_aside", "since": letter.arrived, "address": letter.sender}
    return row | {"game": letter.game, "error": letter.why}


def _mail_row(mail: Outgoing) -> dict[str, Any]:
    row = {"id": mail.ref, "status": mail.status, "since": mail.queued, "address": mail.recipient}
    return row | {
        "game": mail.game,
        "error": mail.error and keys.without_keys(mail.error),
        "subject": mail.subject,
        "tries": mail.tries,
        "next_try": mail.due if mail.status == "queued" and mail.due > mail.queued else None,
    }


@click.command()
@click.argument("ids", nargs=-1)
@_all_option
@config_option
def retry(ids: tuple[str, ...], everything: bool, path: Path) -> None:
    """Send queued or failed mail now, with `serve` or the next `tick`.

    \b
    Example:
      pbmserver retry --all
    """
    with _context(path) as context, context.store.transaction():
        mails = _chosen(_mails(context), ids, everything, "queued or failed mail")
        for mail in mails:
            resending.retry(context, mail)
    click.echo(f"Mails to be sent now: {len(mails)}.")


@click.command()
@click.argument("ids", nargs=-1)
@_all_option
@config_option
def release(ids: tuple[str, ...], everything: bool, path: Path) -> None:
    """Have letters that were set aside read again, as of the time when they first arrived.

    \b
    Example:
      pbmserver release 412
    """
    with _context(path) as context, context.store.transaction():
        letters = _chosen(_letters(context), ids, everything, "letter set aside")
        for letter in letters:
            context.store.backlog.release(letter.id)
    click.echo(f"Letters to be read again: {len(letters)}.")


@click.command()
@click.argument("ids", nargs=-1, required=True)
@config_option
def discard(ids: tuple[str, ...], path: Path) -> None:
    """Give up on queued or failed mail, or on letters that were set aside.

    \b
    Example:
      pbmserver discard 412 5f0c9a1b7e22
    """
    with _context(path) as context, context.store.transaction():
        stuck = _chosen({**_letters(context), **_mails(context)}, ids, False, "stuck mail or letter")
        for one in stuck:
            if isinstance(one, SetAside):
                context.store.backlog.discard_letter(one.id)
            elif isinstance(one, Outgoing):
                context.store.backlog.discard_mail(one.ref, context.now)
    click.echo(f"Discarded: {len(stuck)}.")
