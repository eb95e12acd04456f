"""What the outbox needs to know about a mail: who gets it, how much it matters, and who caused it."""

import hashlib
import secrets
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from typing import Any


class Rank(IntEnum):
    """When mail is short, a lower number goes first. The numbers are stored."""

    TURN = 1
    """Results, and questions on which a player's turn hangs."""
    NOTICE = 2
    """Receipts for orders, reminders and alarms."""
    PRESS = 3
    """Press, listings, the zine, and all that observers get."""
    UNPROVEN = 4
    """Answers to letters that anybody could have written."""


@dataclass(frozen=True)
class Envelope:
    recipient: str
    rank: Rank
    game: str | None = None
    reply_to: str = ""
    about: dict[str, Any] = field(default_factory=dict)
    """What we need to know if the mail is answered."""
    topic: str = ""
    """It replaces an earlier mail on this topic to the same reader, if that is being held back."""
    lapses: bool = False
    """It is of no use once its phase has run."""
    deadline: datetime | None = None
    """If it is held back, it still goes well before this."""
    stranger: bool = False
    """The address is not on file."""
    empty: bool = False
    """It answers a letter that had no order and no command in it."""
    for_digest: bool = False
    """It may wait, if its reader has asked for a digest."""
    share: str = ""
    """It is counted under this share and never waits. Whoever sends it has checked that there is room."""
    ref: str = field(default_factory=lambda: secrets.token_hex(6))

    @property
    def is_question(self) -> bool:
        return "held" in self.about


@dataclass
class Cause:
    """The letter that is being obeyed. The server's own mail, such as results, has an empty one."""

    address: str = ""
    proven: bool = True
    words: str = ""
    """A hash of the letter's words, by which an automatic reply is known when it comes again."""
    mailed: set[str] = field(default_factory=set)
    """Who has been mailed since `over_share` was worked out."""
    over_share: bool = False


def words_hash(text: str) -> str:
    """Words with digits are left out, as an automatic reply may give a date or a ticket's number."""
    words = [
        word for word in text[:2000].lower().split() if word.isalpha() or not any(map(str.isdigit, word))
    ]
    return hashlib.sha256(" ".join(words).encode(errors="replace")).hexdigest()[:12]
