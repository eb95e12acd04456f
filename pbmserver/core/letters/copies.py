"""Whether a letter is a copy of one from an earlier turn, in a game where no order is ever out of date."""

import re
from collections.abc import Iterable, Iterator, Sequence

from pbmserver.core.commands.request import Request
from pbmserver.core.game import at_once, orders
from pbmserver.core.game.record import Filing

MAX_ROUTINE_WORDS = 12
_DICE = re.compile(r"(?i)\b[0-9]*d[0-9]+(?: ?[-+] ?[0-9]+)?")


def has_old_log(request: Request, seats: Sequence[str]) -> bool:
    """Pictures do not count, as a signature's logo comes with every letter."""
    sent = {file.id for file in request.files.taken if not file.type.startswith("image/")}
    return bool(sent) and any(sent & files for _, files in _earlier_turns(request, seats))


def is_copy(request: Request, seats: Sequence[str], text: str) -> bool:
    if not request.session.rules.acts_at_once:
        return False
    readings = orders.trial(request.session, seats, text).values()
    lines = [line for reading in readings for line in (*reading.taken, *reading.at_once)]
    sent = {file.id for file in request.files.taken}
    if not sent and _is_routine(lines):
        return False
    return any(sent <= files and _repeats(lines, old) for old, files in _earlier_turns(request, seats))


def _repeats(lines: list[str], old: list[str]) -> bool:
    """A whole turn that comes again may have a remark with it: "Did this arrive?"."""
    added = _not_in(old, lines)
    return not added or (_is_routine(added) and not _is_routine(old) and not _not_in(lines, old))


def _not_in(text: list[str], lines: list[str]) -> list[str]:
    """Return the lines that a text lacks, however either is wrapped."""
    whole = _words(text)
    return [line for line in lines if _words([line]) not in whole]


def _words(lines: Iterable[str]) -> str:
    return " ".join(["", *re.findall(r"\w+", " ".join(lines).casefold()), ""])


def _is_routine(lines: list[str]) -> bool:
    """Say whether they could be meant in any turn: short, with no figures of hexes, units or odds."""
    text = _DICE.sub("dice", " ".join(lines))
    return len(text.split()) <= MAX_ROUTINE_WORDS and not re.search(r"[0-9].*[0-9]|[^\s0-9][0-9]", text)


def _earlier_turns(request: Request, seats: Sequence[str]) -> Iterator[tuple[list[str], set[str]]]:
    """Yield the lines and the files' ids that these seats sent in each phase that has run."""
    calls = [call for call in at_once.answered(request.session) if call.seat in seats]
    for turn in (entry.data["turn"] for entry in request.session.played()):
        filings = [Filing.model_validate(filed) for seat, filed in turn["filed"].items() if seat in seats]
        lines = [order for filing in filings for order in filing.orders]
        lines += [call.line for call in calls if call.phase == turn["phase"]["code"]]
        yield lines, {file.id for filing in filings for file in filing.files}
