"""Printing a list of games that may be very long."""

MAX_NAMED = 20


def abridged(names: list[str]) -> str:
    more = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return ", ".join(names[:MAX_NAMED]) + more
