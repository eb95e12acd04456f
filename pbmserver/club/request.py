"""One letter to the club while it is obeyed, and the table of command handlers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from pbmserver.club.context import ClubContext
from pbmserver.club.records import Person, Piece
from pbmserver.club.script import ClubCommand
from pbmserver.core.notify.templates import Phrase

Who = Literal["anybody", "proven", "subscriber", "editor"]
"""All but the first need proof."""
Reply = list[Phrase | str]


@dataclass(frozen=True)
class ClubRequest:
    club: ClubContext
    address: str
    arrived: datetime
    thread: dict[str, Any]
    """What we noted about the mail that it answers."""
    before: dict[int, Piece] = field(default_factory=dict)
    """The pieces that the editor has named, as the letter found them."""

    @property
    def person(self) -> Person:
        return self.club.admit(self.address)


Handler = Callable[[ClubRequest, ClubCommand], Reply]
VERBS: dict[str, tuple[Who, Handler]] = {}


def verb(*names: str, who: Who) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        VERBS.update(dict.fromkeys(names, (who, handler)))
        return handler

    return register


def quoted(text: str) -> str:
    """Set a reader's words off from ours. No line of it can be taken for a command if it comes back."""
    return "\n".join(f"| {line}".rstrip() for line in text.split("\n"))
