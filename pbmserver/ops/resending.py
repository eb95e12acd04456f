"""Sends a stuck mail again."""

from pbmserver.core.context import Context
from pbmserver.core.game.session import GameSession
from pbmserver.core.notify.outgoing import Priority
from pbmserver.store.backlog import Outgoing


def retry(context: Context, mail: Outgoing) -> None:
    if mail.status == "queued":
        context.store.backlog.make_due(mail.ref)
    else:
        context.store.backlog.requeue(mail.ref, _reply_address(context, mail))


def _reply_address(context: Context, mail: Outgoing) -> str:
    """Rebuild the reply address for the mail's phase. The outbox drops it once a mail is sent or fails."""
    session = GameSession.load(context, mail.game) if mail.game else None
    member = session.game.member(mail.recipient) if session else None
    if session is None or member is None:
        return ""
    session.game.serial = mail.about.get("serial", session.game.serial)  # This session is never saved.
    return session.mailer.envelope(member, Priority(mail.priority)).reply_to
