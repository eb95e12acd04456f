"""The players that an owner's letter names: on lines or between commas, numbered or under a slot."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from pbmserver.games.contests.courtesy import without_courtesies
from pbmserver.games.contests.lists import unwrapped
from pbmserver.games.contests.names import key, roll_of, words
from pbmserver.games.contests.sheet import shortened
from pbmserver.games.league.players import Players, in_order
from pbmserver.ruleset import Problem

_NUMBER = re.compile(r"[-*•\s]*(?:#?([0-9]{1,4})(?:[.):]\s*|\s+-\s+|\s+))?")
_ASIDE = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_LONGEST_NAME = 5


@dataclass(frozen=True)
class Item:
    said: str
    names: tuple[str, ...]
    """The players that it may mean."""
    label: str = ""
    number: int | None = None


@dataclass
class Letter:
    items: list[Item] = field(default_factory=list)
    talk: list[str] = field(default_factory=list)
    """Sentences that hold a player's name, but are no list."""
    chat: bool = False


class Reader:
    def __init__(self, players: Players, labels: Mapping[str, str]) -> None:
        """`labels` are the words that may stand before or after a name, each with what it means."""
        self._players = players
        self._roll = roll_of(players, people=True)
        self._labels = {key(word) + end: label for end in ("s", "") for word, label in labels.items()}

    def read(self, text: str) -> Letter:
        letter = Letter()
        lines = "\n".join(unwrapped(without_courtesies(text), self._roll))
        for paragraph in re.split(r"\n{2,}", lines):
            items: list[Item] = []
            heading = ""
            for line in filter(None, paragraph.split("\n")):
                found = list(self._items(line, heading))
                if any(len(item.said.split()) > _LONGEST_NAME for item in found) or line.endswith("?"):
                    letter.chat = True
                    letter.talk += [line] * self._mentions(line)
                    continue
                # A label holds for the lines below if it has its line to itself, or the line runs on.
                if found and (not found[-1].said or line.endswith(",") or found[-1].label != heading):
                    heading = found[-1].label if not found[-1].said or line.endswith(",") else ""
                items += [item for item in found if item.said]
            if any(item.names or item.label or item.number for item in items):
                letter.items += items
            elif items:
                letter.chat = True
                letter.talk += [paragraph] * self._mentions(paragraph)
        return letter

    def find(self, said: str, label: str = "") -> tuple[str, ...]:
        """A label completes "Bears" to "Bears OL", and tells one Smith from another."""
        suffixed = self._roll.find(f"{said} {label}") if label else ()
        whole = [name for name in suffixed if key(name).endswith(key(said) + key(label))]
        return tuple(whole) or self._roll.find(said)

    def doubt(self, item: Item) -> Problem:
        if item.names:
            return Problem(
                item.said, "That fits more than one player. Write the name in full.", item.names[:6]
            )
        return Problem(
            shortened(item.said), "No such player is in this league.", self._roll.nearest(item.said)
        )

    def _items(self, line: str, label: str) -> Iterator[Item]:
        for chunk in re.split(r";|\t(?=\D)|\s+(?=[0-9]{1,4}[.)]\s)", line):
            start = _NUMBER.match(chunk)
            assert start, "every part of the pattern is optional"
            number, rest = int(start[1]) if start[1] else None, chunk[start.end() :]
            for said in self._parted(rest):
                item = self._item(said.strip(" .!"), label, number)
                if item.said or item.label != label:
                    yield item
                # One that follows a name is for that name alone.
                label = item.label if ":" in said or not item.said or self._leads(said) else label
                number = None if item.said else number

    def _parted(self, text: str) -> list[str]:
        text = _ASIDE.sub(lambda aside: f" {aside[1]}" if self._label(aside[1]) else "", text)
        if self._roll.exactly(key(in_order(text.rpartition(":")[2]))):
            head, colon, name = text.rpartition(":")
            return [head + colon + in_order(name)]
        return re.split(r",|/| & | and | then ", text)

    def _item(self, said: str, label: str, number: int | None) -> Item:
        head, colon, rest = said.rpartition(":")
        if colon:
            label, said = self._label(head) or "", rest.strip()
        if not key(said) or self._roll.exactly(key(said)):
            return Item(said if key(said) else "", self._roll.exactly(key(said)), label, number)
        parts = said.replace(" - ", " ").replace(" = ", " ").split()
        for size in range(min(3, len(parts)), 0, -1):
            for word, name in ((parts[:size], parts[size:]), (parts[-size:], parts[:-size])):
                meant = self._label(" ".join(word)) if not word[-1].endswith(".") else None
                if meant and not name and not colon:
                    return Item("", (), meant, number)
                if meant and name and (names := self.find(" ".join(name), meant)):
                    return Item(" ".join(name), names, label if colon and label else meant, number)
        return Item(said, self.find(said, label), label, number)

    def _leads(self, said: str) -> bool:
        parts = said.split()
        return any(self._label(" ".join(parts[:size])) for size in range(1, min(4, len(parts))))

    def _label(self, text: str) -> str | None:
        """Read "RB2" as "RB"."""
        return self._labels.get(key(text)) or self._labels.get(re.sub(r"(?<=[a-z])[1-9]$", "", key(text)))

    def _mentions(self, text: str) -> bool:
        surnames = {words(name)[-1] for name in self._players} - self._labels.keys()
        return any(word in surnames for word in words(text))
