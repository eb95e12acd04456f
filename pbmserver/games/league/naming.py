"""The players that an owner's letter names: on lines or between commas, numbered or under a slot."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from pbmserver.games.league.players import Players, in_order
from pbmserver.games.name_lists.courtesy import without_courtesies
from pbmserver.games.name_lists.lists import unwrapped
from pbmserver.games.name_lists.sheet import shortened
from pbmserver.reading.names import key, name_index, words
from pbmserver.ruleset import Problem

_NUMBER = re.compile(r"[-*•\s]*(?:#?([0-9]{1,4})(?:[.):]\s*|\s+-\s+|\s+))?")
_ASIDE = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_AGAINST = re.compile(r"(?i)\b(?:no|not|never|avoid|except|drop|cut|release|sit|out|injured)\b|n['’]t\b")
_LONGEST_NAME = 5
_MAX_MISSES = 500
"""After this many words that name nobody, only exact names are looked for, as fuzzy matching is slow."""
BENCH, _UNWANTED = " bench", " unwanted"


@dataclass(frozen=True)
class Item:
    said: str
    names: tuple[str, ...]
    """The players that it may mean."""
    label: str = ""
    number: int | None = None


@dataclass
class NamedPlayers:
    items: list[Item] = field(default_factory=list)
    talk: list[str] = field(default_factory=list)
    """Sentences that hold a player's name, but are no list."""
    chat: bool = False


class PlayerListReader:
    def __init__(self, players: Players, labels: Mapping[str, str]) -> None:
        """`labels` are the words that may stand before or after a name, each with what it means."""
        self._index = name_index(players, people=True)
        self._misses = 0
        self._surnames = {words(name)[-1] for name in players}
        self._labels = {key(word) + end: label for end in ("s", "") for word, label in labels.items()}

    def read(self, text: str) -> NamedPlayers:
        letter = NamedPlayers()
        lines = "\n".join(unwrapped(without_courtesies(re.sub(r"[^\S\n\t]+", " ", text)), self._index))
        for paragraph in re.split(r"\n{2,}", lines):
            items = self._paragraph(paragraph, letter)
            if any(item.names or item.label or item.number for item in items):
                letter.items += items
            elif items:
                self._pass_over(paragraph, letter)
        return letter

    def _paragraph(self, paragraph: str, letter: NamedPlayers) -> list[Item]:
        items: list[Item] = []
        heading = ""
        for line in filter(None, paragraph.split("\n")):
            found, label = self._items(line, heading)
            named = [item for item in found if item.said]
            wordy = any(len(item.said.split()) > _LONGEST_NAME for item in named)
            if wordy or line.endswith("?") or label == _UNWANTED:
                self._pass_over(line, letter)
            else:
                items += named
            # A label holds for the lines below if it has its line to itself, or the line runs on.
            if label != heading:
                heading = label if not named or line.endswith(",") or label in (BENCH, _UNWANTED) else ""
        return items

    def _pass_over(self, text: str, letter: NamedPlayers) -> None:
        letter.chat = True
        if self._mentions(text):
            letter.talk.append(text)

    def find(self, said: str, label: str = "") -> tuple[str, ...]:
        """A label completes "Bears" to "Bears OL", and tells one Smith from another."""
        if self._misses > _MAX_MISSES:
            return self._index.exactly(key(said))
        suffixed = self._index.find(f"{said} {label}") if label else ()
        whole = [name for name in suffixed if key(name).endswith(key(said) + key(label))]
        names = tuple(whole) or self._index.find(said)
        self._misses += not names
        return names

    def name_problem(self, item: Item) -> Problem:
        if item.names:
            return Problem(
                item.said, "That fits more than one player. Write the name in full.", item.names[:6]
            )
        near = self._index.nearest(item.said) if self._misses <= _MAX_MISSES else ()
        return Problem(shortened(item.said), "No such player is in this league.", near)

    def _items(self, line: str, label: str) -> tuple[list[Item], str]:
        """Return a line's items, and the label that holds at its end."""
        preface, colon, rest = line.partition(":")
        if colon and not self._label(preface.rpartition(",")[2]) and not self._mentions(preface):
            line, label = rest, _UNWANTED if _AGAINST.search(preface) else ""
        items = []
        for chunk in re.split(r";|\t(?=\D)|\s(?=[0-9]{1,4}[.)]\s)", line):
            start = _NUMBER.match(chunk)
            assert start, "every part of the pattern is optional"
            number = int(start[1]) if start[1] else None
            for part in self._parted(chunk[start.end() :]):
                head, colon, said = part.rpartition(":")
                label = (self._label(head) or "") if colon else label
                item, leads = self._item(said.strip(" .!"), label, number)
                items.append(item)
                label = item.label if leads else label
                number = None if item.said else number
        return items, label

    def _parted(self, text: str) -> list[str]:
        text = _ASIDE.sub(lambda aside: f" {aside[1]}" if self._label(aside[1]) else "", text)
        head, colon, name = text.rpartition(":")
        if self._index.exactly(key(in_order(name))):
            return [head + colon + in_order(name)]
        return re.split(r",|/| & | and | then ", text)

    def _item(self, said: str, label: str, number: int | None) -> tuple[Item, bool]:
        """Also say whether it opens with a label, which then holds for the names after it."""
        if not key(said) or self._index.exactly(key(said)):
            return Item(said if key(said) else "", self._index.exactly(key(said)), label, number), False
        parts = said.replace(" - ", " ").replace(" = ", " ").split()
        for size in range(min(3, len(parts)), 0, -1):
            # "K. Smith" is an initial, and "K Smith" a kicker.
            before = not parts[size - 1].endswith(".") and self._label(" ".join(parts[:size]))
            name = " ".join(parts[size:])
            if before and (not name or self.find(name, before)):
                return Item(name, self.find(name, before) if name else (), before, number), True
            after, name = self._label(" ".join(parts[-size:])), " ".join(parts[:-size])
            if after and name and (names := self.find(name, after)):
                return Item(name, names, label or after, number), False
        return Item(said, self.find(said, label), label, number), False

    def _label(self, text: str) -> str | None:
        """Read "RB2" as "RB"."""
        return self._labels.get(key(text)) or self._labels.get(re.sub(r"(?<=[a-z])[1-9]$", "", key(text)))

    def _mentions(self, text: str) -> bool:
        return any(word in self._surnames and word not in self._labels for word in words(text))
