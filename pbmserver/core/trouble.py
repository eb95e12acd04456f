"""Keeps one fault small: a letter is set aside, or one game is paused, and the GM is told."""

import logging

from pbmserver.core import deadlines
from pbmserver.core.office import Office, Ration
from pbmserver.core.table import Table
from pbmserver.core.wording import Phrase
from pbmserver.mail import headers, mime
from pbmserver.store import StoreTrouble
from pbmserver.store.inbox import Arrival

log = logging.getLogger(__name__)
NOTICES_PER_HOUR = 5
MAX_GAMES_TOLD = 10


def set_aside(office: Office, arrival: Arrival) -> None:
    store = office.store
    sender = _sender(office, arrival)
    tagged = office.server.judge.tag(arrival.recipient)[0]
    names = [tagged] if store.games.exists(tagged) else list(store.games.of_member(sender, MAX_GAMES_TOLD))
    store.inbox.file(arrival.id, "set_aside", sender, names[0] if len(names) == 1 else None, {})
    log.error("Letter %d from %s was set aside", arrival.id, sender or "an unknown sender")
    ration = Ration("set aside", NOTICES_PER_HOUR)
    for name in names:
        try:
            with store.transaction():
                table = Table.load(office, name)
                if table and not table.game.ending:
                    member = table.game.member(sender)
                    who = None if table.game.hides_names else sender
                    facts = {
                        "number": arrival.id,
                        "arrived": arrival.arrived,
                        "seats": member.seats if member else [],
                    }
                    table.tell(
                        table.game.masters, Phrase("trouble.set_aside", sender=who, **facts), ration=ration
                    )
                    writers = [member] if member and not member.gm else []
                    table.tell(
                        writers, Phrase("trouble.yours_set_aside", arrived=arrival.arrived), ration=ration
                    )
        except StoreTrouble:
            raise
        except Exception:
            log.exception("%s: its GM could not be told", name)


def _sender(office: Office, arrival: Arrival) -> str:
    try:
        return headers.addresses(mime.head(office.store.inbox.raw(arrival.id)).all("from"))[0]
    except StoreTrouble:
        raise
    except Exception:
        return (arrival.mail_from or "").lower()


def pause_for_fault(office: Office, name: str, error: Exception) -> None:
    try:
        with office.store.transaction():
            if table := Table.load(office, name):
                deadlines.pause(table, "fault")
                # The error's text stays in the log: it may quote orders, and a GM may play.
                table.tell(table.game.masters, Phrase("trouble.turn_failed", error=type(error).__name__))
                table.save()
    except StoreTrouble:
        raise
    except Exception:
        log.exception("%s: its record cannot be opened, so its clock is stopped", name)
        office.store.games.stop_clock(name)
