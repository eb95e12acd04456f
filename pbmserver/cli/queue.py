"""`queue`: list stuck mail and letters, or print one."""

import json
from pathlib import Path
from typing import Any

import click

from pbmserver.cli.options import config_option
from pbmserver.cli.shared.stuck import chosen, open_context, set_aside_letters, unsent_mails
from pbmserver.core.context import Context
from pbmserver.core.identity import keys
from pbmserver.ops.health import stamp
from pbmserver.store.backlog import Outgoing, SetAside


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
    with open_context(path) as context:
        letters, mails = set_aside_letters(context), unsent_mails(context)
        if name is not None:
            [one] = chosen({**letters, **mails}, [name], False, "stuck mail or letter")
            click.echo(_printable(_text(context, one).replace("\r\n", "\n")))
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
        click.echo(_printable("\n    ".join([head, *notes])))
    if not rows:
        click.echo("Nothing is queued, failed or set aside.")


def _printable(text: str) -> str:
    """Remove reply keys, and control characters, with which a sender could drive the terminal."""
    return "".join(c if c.isprintable() or c in "\n\t" else "?" for c in keys.without_keys(text))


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
