"""Tells the operator when a mailbox goes unread, as no phase can close meanwhile."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta

from pbmserver.core.context import Context
from pbmserver.core.faults import tell_operator
from pbmserver.core.notify.templates import Phrase
from pbmserver.store import Store

log = logging.getLogger(__name__)

STALL = timedelta(minutes=30)
CATCH_UP_TIME = timedelta(minutes=5)
"""How long a source gets to catch up before the alarm, as all are behind after our own downtime."""


@dataclass(frozen=True)
class Source:
    name: str
    read_through: datetime | None
    error: str | None


def sources(store: Store) -> list[Source]:
    found = []
    for name in store.meta("sources") or ():
        mark = store.meta(f"source:{name}") or {}
        read = mark.get("read_through")
        found.append(Source(name, datetime.fromisoformat(read) if read else None, mark.get("error")))
    return found


def report(context: Context) -> None:
    store, now = context.store, context.now
    before, behind = store.meta("stalls") or {}, {}
    for source in sources(store):
        note = before.get(source.name, {"noticed": now.isoformat(), "told": False})
        if source.read_through and now - source.read_through <= STALL:
            if note["told"]:
                log.info("%s is being read again", source.name)
                tell_operator(context, Phrase("upkeep.source_recovered", name=source.name))
            continue
        noticed = datetime.fromisoformat(note["noticed"])
        since = source.read_through or noticed
        if not note["told"] and now - since > STALL and (source.error or now - noticed >= CATCH_UP_TIME):
            log.error("%s has not been read since %s, and deadlines wait for it", source.name, since)
            phrase = Phrase("upkeep.source_stalled", name=source.name, since=since, error=source.error)
            tell_operator(context, phrase)
            note = note | {"told": True}
        behind[source.name] = note
    if behind != before:
        store.set_meta("stalls", behind)
