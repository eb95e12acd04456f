"""Tells the operator when a mailbox goes unread, as no phase can close meanwhile."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta

from pbmserver.core.office import Office
from pbmserver.core.trouble import tell_operator
from pbmserver.core.wording import Phrase
from pbmserver.store import Store

log = logging.getLogger(__name__)

STALL = timedelta(minutes=30)
FIRST_LOOK = timedelta(minutes=5)
"""After our own downtime every source is behind, until it has had its turn."""


@dataclass(frozen=True)
class Source:
    name: str
    read_through: datetime | None
    error: str | None


def sources(store: Store) -> list[Source]:
    found = []
    for name in store.mark("sources") or ():
        mark = store.mark(f"source:{name}") or {}
        read = mark.get("read_through")
        found.append(Source(name, datetime.fromisoformat(read) if read else None, mark.get("error")))
    return found


def report(office: Office) -> None:
    store, now = office.store, office.now
    before, behind = store.mark("stalls") or {}, {}
    for source in sources(store):
        note = before.get(source.name, {"noticed": now.isoformat(), "told": False})
        if source.read_through and now - source.read_through <= STALL:
            if note["told"]:
                log.info("%s is being read again", source.name)
                tell_operator(office, Phrase("upkeep.source_recovered", name=source.name))
            continue
        noticed = datetime.fromisoformat(note["noticed"])
        since = source.read_through or noticed
        if not note["told"] and now - since > STALL and (source.error or now - noticed >= FIRST_LOOK):
            log.error("%s has not been read since %s, and deadlines wait for it", source.name, since)
            phrase = Phrase("upkeep.source_stalled", name=source.name, since=since, error=source.error)
            tell_operator(office, phrase)
            note = note | {"told": True}
        behind[source.name] = note
    if behind != before:
        store.set_mark("stalls", behind)
