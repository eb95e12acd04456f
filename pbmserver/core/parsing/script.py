"""A letter's text as a list of commands, and the loop that reads one for a game or for the club."""

from abc import ABC, abstractmethod
from collections import deque
from dataclasses import dataclass, field
from typing import ClassVar, Generic, TypeVar

from pbmserver.core.parsing import grammar
from pbmserver.core.parsing.grammar import Node

MAX_WORDS_PARSED = 8000
_WORDS_PER_LINE = 6
"""Starting a parse costs about as much as this many words."""
_MOST_WORDS_COUNTED = 60
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff"))
_PASSWORD_ARGUMENT = {
    "password": 0,
    **dict.fromkeys(("join", "observe", "standby", "takeover", "create"), 1),
    "no_such_game": 1,  # With the game's name misspelt, the password must still be blanked.
}


@dataclass
class Command:
    name: str
    """A rule of the grammar, "orders" for a game's text that is no command, or the name of a mistake."""
    line: str
    children: list[Node] = field(default_factory=list)
    body: list[str] = field(default_factory=list)
    """The lines below it that belong to it."""
    closed: bool = True
    """False if its body ran to the end of the letter with no closing line."""
    password: str | None = None
    """The hash of `new_password`."""

    @property
    def args(self) -> list[str]:
        return [grammar.text(child) for child in self.children]

    @property
    def new_password(self) -> str:
        """The password that it sets, if any."""
        position = _PASSWORD_ARGUMENT.get(self.name)
        word = self.children[position] if position is not None and position < len(self.children) else None
        return str(word) if isinstance(word, str) else ""


C = TypeVar("C", bound=Command)


@dataclass
class Script(Generic[C]):
    commands: list[C] = field(default_factory=list)

    def first(self, *names: str) -> C | None:
        for command in self.commands:
            if command.name in names:
                return command
        return None


def visible(text: str) -> str:
    """Drop the zero-width characters that editors leave in, and make every space a plain one."""
    return text.translate(_INVISIBLE).replace("\xa0", " ")


class ScriptReader(ABC, Generic[C]):
    """Goes through a text once, line by line. A command may take the lines below it as its body."""

    MAX_COMMANDS: ClassVar[int]

    def __init__(self, text: str) -> None:
        self._lines = deque(text.splitlines())
        self._count = self._parsed = 0

    def _may_parse(self, line: str) -> bool:
        """Count a line that opens like a command, and say whether the letter is still within its limit."""
        self._parsed += _WORDS_PER_LINE + len(line.split(maxsplit=_MOST_WORDS_COUNTED))
        return self._parsed <= MAX_WORDS_PARSED

    def _read_all(self) -> None:
        while self._lines:
            line = self._lines.popleft()
            command = self._command_in(line)
            if command is None:
                self._add_text(line)
            elif command.name == "signoff":
                return
            elif self._count < self.MAX_COMMANDS:
                self._count += 1
                self._add(command)
            elif not self._goes_on_past_limit(command, line):
                return

    @abstractmethod
    def _command_in(self, line: str) -> C | None: ...

    @abstractmethod
    def _add(self, command: C) -> None: ...

    @abstractmethod
    def _add_text(self, line: str) -> None: ...

    @abstractmethod
    def _goes_on_past_limit(self, command: C, line: str) -> bool:
        """Note a command that is one too many, and say whether the lines below it are still read."""
