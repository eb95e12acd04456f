"""The interface through which the worker runs the club. The core does not import the club."""

from collections.abc import Callable
from datetime import datetime
from typing import Protocol

from pbmserver.config import Config
from pbmserver.core.incoming import Incoming
from pbmserver.core.letters import Fate, Overdue
from pbmserver.core.office import Office


class Handling(Protocol):
    blank: Callable[[str], str]
    """Masks the letter's secrets in the copy that is kept."""

    def handle(self) -> Fate | Overdue: ...


class ClubInterface(Protocol):
    """It keeps all its state in the store, so it can be pickled for a child process."""

    def configure(self, office: Office, config: Config) -> None: ...

    def claim(self, office: Office, incoming: Incoming) -> Handling | None:
        """Return a handler if the letter is for the club, or None if it is for a game."""

    def due(self, office: Office) -> datetime | None:
        """Return the time of the club's next step."""

    def step(self, office: Office) -> None: ...

    def put_off(self, office: Office, cause: str) -> None:
        """Postpone a step that has failed, so that the steps after it can run."""
