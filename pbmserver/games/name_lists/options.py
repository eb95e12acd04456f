"""Checks the keys of a table that a GM wrote."""

from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from pbmserver.reading.names import key as folded
from pbmserver.ruleset import OptionError

LONGEST_NAME = 50


class Options:
    def __init__(self, table: object, known: Collection[str], path: str = "") -> None:
        if not isinstance(table, Mapping):
            raise OptionError(path, "write a table: its name in square brackets, then `key = value` lines.")
        self._table: Mapping[str, Any] = table
        self._path = path
        for key in table:
            if key not in known:
                near = get_close_matches(key, list(known), 1, 0.7)
                fix = f"Did you mean {near[0]}?" if near else f"Remove it, or use one of: {', '.join(known)}."
                raise self.error(key, f"unknown key. {fix}")

    def __contains__(self, key: str) -> bool:
        return key in self._table

    def get(self, key: str, default: Any = None) -> Any:
        return self._table.get(key, default)

    def path(self, key: str) -> str:
        return f"{self._path}.{key}" if self._path else key

    def error(self, key: str, fix: str) -> OptionError:
        return OptionError(self.path(key), fix)

    def text(self, key: str, default: str = "", longest: int = 500) -> str:
        value = self.get(key, default)
        if not isinstance(value, str) or len(value) > longest:
            raise self.error(key, f"write text in quotes, of up to {longest} characters.")
        return " ".join(value.split())

    def flag(self, key: str, default: bool) -> bool:
        value = self.get(key, default)
        if not isinstance(value, bool):
            raise self.error(key, "write true or false, without quotes.")
        return value

    def number(self, key: str, default: int | None, least: int, most: int) -> int:
        value = self.get(key, default)
        if type(value) is not int or not least <= value <= most:
            raise self.error(key, f"write a whole number from {least} to {most}, without quotes.")
        return value

    def lists(self, key: str, least: int, most: int, example: str) -> dict[str, list[str]]:
        """Read a table of lists of names."""
        table = self.get(key)
        if not isinstance(table, Mapping) or not 0 < len(table) <= 500:
            raise self.error(key, f"write a table with lines such as {example}.")
        path = self.path(key)
        return {
            label: names(f"{path}.{label}", [value] if isinstance(value, str) else value, least, most)
            for label, value in zip(names(path, list(table), 1, 500), table.values(), strict=True)
        }

    def nicknames(self, known: Iterable[str]) -> dict[str, list[str]]:
        if "nicknames" not in self:
            return {}
        real = {folded(name): name for name in known}
        found = {}
        for name, others in self.lists("nicknames", 1, 20, 'Athletics = ["Oakland", "A\'s"]').items():
            if folded(name) not in real:
                raise self.error(f"nicknames.{name}", f"no such name. {choose(name, real.values())}")
            for other in others:
                if real.get(folded(other), real[folded(name)]) != real[folded(name)]:
                    raise self.error(f"nicknames.{name}", f'"{other}" is another\'s full name. Remove it.')
            found[real[folded(name)]] = others
        return found


def names(path: str, value: object, least: int, most: int) -> list[str]:
    if not isinstance(value, list) or not least <= len(value) <= most:
        raise OptionError(path, f"write a list of {least} to {most} names, in quotes, in square brackets.")
    seen: dict[str, str] = {}
    for item in value:
        name = " ".join(item.split()) if isinstance(item, str) else ""
        if not folded(name) or len(name) > LONGEST_NAME or set(name) & set(";=|") or not name.isprintable():
            fix = f"Write up to {LONGEST_NAME} characters in quotes, with a letter or digit and no ; = or |."
            raise OptionError(path, f'"{item}" will not do as a name. {fix}')
        if folded(name) in seen:
            raise OptionError(path, f'"{name}" cannot be told from "{seen[folded(name)]}". Change one.')
        seen[folded(name)] = name
    return list(seen.values())


def headings(path: str, groups: Mapping[str, list[str]]) -> None:
    """Check that a reader can tell each heading from the names under it, and those from numbers."""
    everybody = list(dict.fromkeys(name for group in groups.values() for name in group))
    names(path, [*groups, *everybody], 1, 10_000)
    for name in (*groups, *everybody):
        if name in groups and ":" in name:
            raise OptionError(path, f'the heading "{name}" has a colon. Remove it.')
        if folded(name).isdecimal() and int(folded(name)) <= len(everybody):
            raise OptionError(path, f'"{name}" would be taken for a place in the list. Add a word to it.')


def choose(word: str, known: Iterable[str]) -> str:
    choices = list(known)
    near = get_close_matches(word, choices, 1, 0.6)
    return f"Did you mean {near[0]}?" if near else f"Use one of: {', '.join(choices[:30])}."
