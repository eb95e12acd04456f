"""A provider's limits on sending, and how much of them is used."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

RESERVE = 5
"""The last fifth of a limit of an hour or longer is kept for results."""
_SLOTS = 100
_SECONDS = {"minute": 60, "hour": 3600, "day": 86400, "month": 31 * 86400}

Ledger = dict[str, list[list[float]]]
"""Under each limit's length, a few pairs of a time and the number of mails sent just before it."""


@dataclass(frozen=True)
class Limit:
    mails: int
    seconds: int


def limit(text: str) -> Limit:
    found = re.fullmatch(r"\s*([1-9][0-9]{0,8})\s*(?:/|an? |per )\s*(minute|hour|day|month)\s*", text.lower())
    if not found:
        raise ValueError(f'"{text}" is not a quota. Write it like "500/day", by minute, hour, day or month.')
    return Limit(int(found[1]), _SECONDS[found[2]])


def current(ledger: Ledger, limits: Sequence[Limit], now: float) -> Ledger:
    """Drop the expired entries. Future ones were sent before the clock went back, and count as now."""
    return {
        str(seconds): [[min(at, now), n] for at, n in ledger.get(str(seconds), []) if at > now - seconds]
        for seconds in {each.seconds for each in limits}
    }


def room(ledger: Ledger, limits: Sequence[Limit], *, results: bool) -> int:
    """How many more mails may go now."""

    def left(each: Limit) -> int:
        kept = 0 if results or each.seconds < 3600 else each.mails // RESERVE
        return each.mails - kept - int(sum(count for _, count in ledger[str(each.seconds)]))

    return max(0, min(map(left, limits)))


def charged(ledger: Ledger, now: float, mails: int) -> Ledger:
    """Count mails as sent; a negative number takes back the latest."""
    after = {}
    for seconds, entries in ledger.items():
        slot = int(seconds) / _SLOTS
        if entries and (mails < 0 or entries[-1][0] // slot == now // slot):
            after[seconds] = [*entries[:-1], [now, entries[-1][1] + mails]]
        else:
            after[seconds] = [*entries, [now, max(mails, 0)]]
    return after
