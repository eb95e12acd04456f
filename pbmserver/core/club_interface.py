"""The interface through which the worker runs the club. The core does not import the club."""

from collections.abc import Callable
from datetime import datetime
from typing import Protocol

from pbmserver.config import Config
from pbmserver.core.context import Context
from pbmserver.core.letters.handler import Disposition, Overdue
from pbmserver.core.letters.incoming import Incoming


class Handling(Protocol):
    blank: Callable[[str], str]
    """Masks the letter's secrets in the copy that is kept."""

    def handle(self) -> Disposition | Overdue: ...


class ClubInterface(Protocol):
    """It keeps all its state in the store, so it can be pickled for a child process."""

    def configure(self, context: Context, config: Config) -> None: ...

    def claim(self, context: Context, incoming: Incoming) -> Handling | None:
        """Return a handler if the letter is for the club, or None if it is for a game."""

    def due(self, context: Context) -> datetime | None:
        """Return the time of the club's next step."""

    def step(self, context: Context) -> None: ...

    def put_off(self, context: Context, cause: str) -> None:
        """Postpone a step that has failed, so that the steps after it can run."""
