"""Changes to a line-up that are written as sentences: "Bench Smith, start Jones"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from pbmserver.games.league.naming import Item, PlayerListReader

_IN, _OUT = r"start|play|put in|bring in", r"bench|sit|rest|take out"
_BETWEEN = re.compile(
    rf"(?i)(?:[,;.]|,? (?:and|but|then)) (?=(?:please )?(?:{_IN}|{_OUT}|replace) )"
    r"|(?:(?<= in)|(?<= out))(?:[,;.]| and) "
)
_FRAME = re.compile(r"(?i)(?:[-*•] )?(?:please )?(.+?)(?: instead| this week)?(?:,? please)?[.!,;]?")
_SWAP = re.compile(
    rf"(?i)(?:{_IN}) (.{{2,50}}?) (?:for|over|instead of|in place of) (.{{2,50}})"
    rf"|(?:replace|{_OUT}) (.{{2,50}}?) (?:with|for) (.{{2,50}})"
)
# "Bench:" is left to the list's reader, as it may be a copy of our own form.
_HALF = re.compile(rf"(?i)(?:{_IN}):? (.+)|(?:{_OUT}) ([^:]+)|([^:,]+) in|([^:,]+) out")
_LONGEST_LINE = 300
_LONGEST_NAME = 4


@dataclass
class Changes:
    pairs: list[tuple[str, Item, Item]] = field(default_factory=list)
    """The words, who comes in, and who goes out."""
    coming: list[Item] = field(default_factory=list)
    going: list[Item] = field(default_factory=list)


def take(reader: PlayerListReader, lines: Sequence[str]) -> tuple[list[str], Changes]:
    """Return the lines that are something else, and the changes."""
    rest: list[str] = []
    changes = Changes()
    for line in lines:
        readable = len(line) < _LONGEST_LINE and "?" not in line
        clauses = _BETWEEN.split(line) if readable else []
        unread = [clause for clause in clauses if not _note(reader, clause, changes)]
        rest += [line] if unread == clauses else unread
    return rest, changes


def _note(reader: PlayerListReader, clause: str, changes: Changes) -> bool:
    """Add a clause to the changes, if it is one."""

    def item(said: str) -> Item:
        return Item(said, reader.find(said))

    framed = _FRAME.fullmatch(" ".join(clause.split()))
    words = framed[1] if framed else ""
    if swap := _SWAP.fullmatch(words):
        new, old = item(swap[1] or swap[4]), item(swap[2] or swap[3])
        if new.names or old.names:
            changes.pairs.append((clause, new, old))
            return True
    if not (half := _HALF.fullmatch(words)):
        return False
    said = re.split(r", (?:and )?| and | & ", next(filter(None, half.groups())))
    if any(len(name.split()) > _LONGEST_NAME for name in said):
        return False
    items = [item(name) for name in said]
    # "Rest assured" is chat, and "Start Brister" a name that we do not know.
    if not any(one.names or ((half[1] or half[2]) and one.said.istitle()) for one in items):
        return False
    (changes.coming if half[1] or half[3] else changes.going).extend(items)
    return True
