"""Tells a GM who is not getting the game's mail."""

import logging
from datetime import timedelta

from pbmserver.core import keys
from pbmserver.core.office import Office
from pbmserver.core.table import Table
from pbmserver.core.trouble import contained, tell_operator
from pbmserver.core.wording import Phrase
from pbmserver.store.backlog import Outgoing

log = logging.getLogger(__name__)

QUIET_SPELL = timedelta(days=30)
"""No bounce proves no delivery, so an address counts as well again only after this long without failure."""
LONG_DELAY = timedelta(hours=12)
LEAST_TRIES = 3
MAILS_A_PASS = 200


def report(office: Office) -> None:
    backlog = office.store.backlog
    for mail in backlog.unnoticed(office.now - LONG_DELAY, LEAST_TRIES, MAILS_A_PASS):
        backlog.notice(mail.ref)
        if mail.game and office.store.games.has_member(mail.game, mail.recipient):
            last = backlog.note_failure(mail.recipient, mail.game, office.now)
            if last is None or office.now - last > QUIET_SPELL:
                with contained(office, f"{mail.game}: its GM could not be told"):
                    _tell(office, mail.game, mail)


def _tell(office: Office, name: str, mail: Outgoing) -> None:
    table = Table.load(office, name)
    member = table.game.member(mail.recipient) if table else None
    if table is None or member is None:
        return
    log.warning("%s: %s is not getting its mail", name, member.address)
    # The far server's words may hold the address too.
    named = {
        "address": member.address,
        "reason": keys.without_keys(" ".join((mail.error or "").split()))[:300],
    }
    for master in table.game.masters:
        if master is not member:
            hidden = table.game.hides_names and not master.neutral_gm
            facts = dict.fromkeys(named) if hidden else named
            phrase = Phrase(
                "upkeep.unreachable",
                seats=member.seats,
                since=mail.queued,
                trying=mail.status == "queued",
                **facts,
            )
            table.tell([master], phrase)
    if member.gm and office.server.operator != member.address:
        tell_operator(office, Phrase("upkeep.gm_unreachable", game=name, **named))
