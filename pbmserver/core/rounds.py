"""Fetches the beacon's rounds for the games that wait on one, outside any transaction."""

import logging
from datetime import datetime, timedelta

from pbmserver import beacon
from pbmserver.core.office import Office
from pbmserver.core.table import Table
from pbmserver.core.wording import Phrase

log = logging.getLogger(__name__)
_MARK = "awaiting the beacon"
_LAG = timedelta(seconds=20)
"""A relay may take this long to have a new round, so until then a failure is no news."""
_SOON = timedelta(seconds=2)
_LATER = timedelta(minutes=2)


def want(office: Office, game: str, at: datetime | None) -> None:
    """Say when to ask for a game's round, or with None that it needs none."""
    wanted = {name: when for name, when in (office.store.mark(_MARK) or {}).items() if name != game}
    office.store.set_mark(_MARK, wanted | ({game: at.isoformat()} if at else {}))


def collect(office: Office) -> bool:
    """Ask for the rounds that are due, and say whether there were any."""
    wanted = office.store.mark(_MARK) or {}
    due = [name for name, at in wanted.items() if datetime.fromisoformat(at) <= office.now]
    fetched: dict[int, str] = {}
    trouble = ""
    for name in due:
        table = Table.load(office, name)
        number = _awaited(table) if table else None
        # One failure serves for all, or a dead relay would hold up the mail for seconds a game.
        if number and number not in fetched and not trouble:
            try:
                fetched[number] = beacon.fetch(office.server.beacon, number)
            except beacon.BeaconTrouble as error:
                trouble = str(error)
                log.warning("%s: no dice from %s: %s", name, office.server.beacon, error)
        with office.store.transaction():
            _hand_in(office, name, fetched, trouble)
    return bool(due)


def _awaited(table: Table) -> int | None:
    draw = table.game.turn and table.game.turn.draw
    return draw.round if draw and not draw.complete else None


def _hand_in(office: Office, name: str, fetched: dict[int, str], trouble: str) -> None:
    table = Table.load(office, name)
    number = _awaited(table) if table else None
    if table is None or number is None or (draw := table.turn.draw) is None:
        want(office, name, None)
        return
    fresh = office.now < beacon.published(number) + _LAG
    if number in fetched:
        draw.signature = fetched[number]
        table.turn.changed = max(table.turn.changed, beacon.published(number))
        table.log("draw", **draw.model_dump(mode="json"))
    elif trouble and not fresh and not draw.gm_told:
        draw.gm_told = True
        facts = {"phase": table.turn.phase, "relay": office.server.beacon, "why": trouble}
        table.tell(table.game.masters, Phrase("dice.no_beacon", **facts))
    want(office, name, None if draw.complete else office.now + (_SOON if fresh else _LATER))
    table.save()
