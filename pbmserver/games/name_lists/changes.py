"""Changes to a ranked list on file. Each returns the new list, or says why there is none."""

import re

from pbmserver.games.name_lists.places import Item
from pbmserver.reading import has, talk

SEND_ALL = "To change this list, send all of it, from first to last."


def changed(names: list[str], items: list[Item], size: int | None) -> list[str] | str:
    """Return the list on file as one or two items change it. It is empty if they ask for no change."""
    first = items[0]
    if replaced := [(it, it.statement.replaces) for it in items if it.statement.replaces]:
        for item, old in replaced:
            others = old.names.intersection(names)
            if len(others) != 1 or len(replaced) < len(items):
                return f'I cannot find the place of "{old.quote}". {SEND_ALL}'
            names = swapped(names, item.name, others.pop())
        return names
    said = [word for it in items for word in (*it.statement.lead, *it.statement.tokens)]
    said += first.statement.line.tokens[-3:]
    moves = all(
        re.search(r"(?i)\bto \w+(st|nd|rd|th)$", it.statement.quote) for it in items
    )  # "Cubs to third"
    if not names or not (moves or has(said, "CHANGE", "REVISE", "REPLACE")) or talk.cue(first.statement.lead):
        return ""
    if len(items) == 2 and items[1].link in ("above", "below") and items[1].name in names:
        rest = [name for name in names if name != first.name]
        return moved(names, first.name, rest.index(items[1].name) + (items[1].link == "below"), size)
    if not all(item.place and abs(item.place) <= len(names) for item in items):
        return ""
    places = {
        int(it.place - 1 if it.place > 0 else len(names) + it.place): it.name for it in items if it.place
    }
    if len(items) == 1 and first.name not in names and has(said, "REPLACE"):
        return swapped(names, first.name, names[min(places)])
    if len(items) == 1:
        return moved(names, first.name, min(places), size)
    if len(places) < len(items) or not {item.name for item in items} <= set(names):
        return SEND_ALL
    rest = [name for name in reversed(names) if name not in places.values()]
    return [places.get(at) or rest.pop() for at in range(len(names))]


def moved(names: list[str], name: str, to: int, size: int | None) -> list[str] | str:
    """A new name that is not put last may push the others down, or replace one."""
    rest = [other for other in names if other != name]
    if name not in names and size and to != len(names) - 1:
        return SEND_ALL
    return [*rest[:to], name, *rest[to:]][: size or None]


def swapped(names: list[str], one: str, other: str) -> list[str]:
    """If only one of the two is in the list, the other takes its place."""
    return [{one: other, other: one}.get(name, name) for name in names]
