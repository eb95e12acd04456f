"""Sends a stuck mail again."""

from pbmserver.core.office import Office, Priority
from pbmserver.core.table import Table
from pbmserver.store.backlog import Outgoing


def retry(office: Office, mail: Outgoing) -> None:
    if mail.status == "queued":
        office.store.backlog.hurry(mail.ref)
    else:
        office.store.backlog.requeue(mail.ref, _reply_address(office, mail))


def _reply_address(office: Office, mail: Outgoing) -> str:
    """The outbox forgets a finished mail's key, so work out again the one for the phase it was written in."""
    table = Table.load(office, mail.game) if mail.game else None
    member = table.game.member(mail.recipient) if table else None
    if table is None or member is None:
        return ""
    table.game.serial = mail.about.get("serial", table.game.serial)  # This table is never saved.
    return table.envelope(member, Priority(mail.priority)).reply_to
