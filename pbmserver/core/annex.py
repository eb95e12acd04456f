"""Something beside the games that takes letters and keeps time, in the worker's order and transactions."""

from collections.abc import Callable
from datetime import datetime
from pkgutil import resolve_name
from typing import Protocol

from pbmserver.config import Config
from pbmserver.core.incoming import Incoming
from pbmserver.core.letters import Fate, Overdue
from pbmserver.core.office import Office
from pbmserver.store import Store

ANNEX = "(annex)"
"""Stands where the worker would name a game, as in `Overdue`. No game can have this name."""
_MARK = "annex"


class Handling(Protocol):
    blank: Callable[[str], str]
    """Masks the letter's secrets in the copy that is kept."""

    def handle(self) -> Fate | Overdue: ...


class Annex(Protocol):
    """It takes no arguments, and keeps all that it knows in the store."""

    def configure(self, office: Office, config: Config) -> None: ...

    def claim(self, office: Office, incoming: Incoming) -> Handling | None:
        """Take a letter away from the games, or return None."""

    def due(self, office: Office) -> datetime | None:
        """Return the time of its next step."""

    def step(self, office: Office) -> None: ...

    def put_off(self, office: Office, cause: str) -> None:
        """Get a step that has failed out of the way of the others."""


def attach(store: Store, annex: Annex) -> None:
    """Note it in the store, so that no worker, whichever command made it, hands its letters to a game."""
    name = f"{type(annex).__module__}:{type(annex).__qualname__}"
    if store.mark(_MARK) != name:
        store.set_mark(_MARK, name)


def attached(store: Store) -> Annex | None:
    name = store.mark(_MARK)
    return resolve_name(name)() if name and name.startswith("pbmserver.") else None
