"""An owner's ranked list for the draft, and list of keepers. A new list replaces the one on file."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from pbmserver.games.league import scheme as schemes
from pbmserver.games.league import spreadsheet, squads
from pbmserver.games.league.naming import Item, PlayerListReader
from pbmserver.games.league.players import ExactPlayerIndex, in_order
from pbmserver.games.league.state import (
    LeagueState,
    LeagueView,
    team_of,
)
from pbmserver.games.name_lists.sheet import EntrySheet, listed, numbered, series, shortened
from pbmserver.ruleset import Problem, Reading

DRAFT, KEEP = "Draft", "Keep"
NOBODY = "nobody"
_NOBODY = re.compile(r"(?im)^\W{0,9}(?:(?:i )?keep(?:ers)?\W{1,9}(?:nobody|none|no one)|no keepers)\W{0,9}$")


def read_draft(view: LeagueView, text: str, on_file: Sequence[str]) -> Reading:
    sheet, free = EntrySheet.of(on_file), set(squads.undrafted(view))
    names = _names(sheet, view, _without_table(view, sheet.within_limit(text)), free)
    if gone := [name for name in names if name not in free]:
        sheet.remarks.append(f"Left out, as they are not in this draft: {series(gone)}.")
    if wanted := [name for name in names if name in free]:
        if len(before := listed(sheet.parts.get(DRAFT, ""))) > len(wanted):
            sheet.remarks.append(f"This replaces your list of {len(before)}. Always send the whole list.")
        sheet.take(DRAFT, wanted)
    picks = view["scheme"]["roster"] - len(view["rosters"][team_of(view)])
    if sheet.taken and len(wanted) < 2 * picks:
        sheet.remarks.append(f"You have {picks} picks. When your list runs out, the server picks for you.")
    if DRAFT not in sheet.parts:
        sheet.missing = ["Your ranked list (without one, the server picks for you)"]
    return sheet.reading([DRAFT], {DRAFT: numbered(DRAFT, listed(sheet.parts.get(DRAFT, "")))})


def read_keepers(view: LeagueView, text: str, on_file: Sequence[str]) -> Reading:
    sheet, roster, most = EntrySheet.of(on_file), view["rosters"][team_of(view)], view["scheme"]["keepers"]
    text = sheet.within_limit(text)
    # Our form has the whole roster under its "Keep:", and may be copied with it.
    text = "\n".join(re.findall(r"(?ims)^keep: *\S.*?(?:\n\s*\n|\Z)", text)) or text
    names = _names(sheet, view, _NOBODY.sub("", text), roster)
    if others := [name for name in names if name not in roster]:
        sheet.refuse(KEEP, series(others), "You may keep only your own players. Send the list again.")
    elif len(names) > most:
        sheet.refuse(KEEP, series(names), f"That is {len(names)} players, and you may keep {most}.")
    elif not leaves_room(view, names):
        sheet.refuse(
            KEEP, series(names), "With these, your picks could not fill a line-up. Keep fewer spares."
        )
    elif sheet.problems:
        sheet.remarks.append("No keepers were taken from this letter. Send the whole list again.")
    elif names or _NOBODY.search(text):
        sheet.take(KEEP, names or NOBODY)
        if len(names) < most:
            sheet.remarks.append(f"You may keep {most}. For each one fewer, you get a late pick.")
    if KEEP not in sheet.parts:
        sheet.missing = [
            f"Keepers (without a list, you keep {series(default_keepers(view, team_of(view))) or NOBODY})"
        ]
    return sheet.reading([KEEP])


def leaves_room(state: LeagueState, names: Sequence[str]) -> bool:
    scheme = state["scheme"]
    empty = squads.vacancies(scheme, squads.places(scheme), Counter(state["players"][name] for name in names))
    return empty.total() + len(names) <= scheme["roster"]


def default_keepers(state: LeagueState, team: str) -> list[str]:
    """Return the players who have been on the roster longest."""
    kept: list[str] = []
    for name in state["rosters"][team]:
        if len(kept) < state["scheme"]["keepers"] and leaves_room(state, [*kept, name]):
            kept.append(name)
    return kept


def _without_table(view: LeagueView, text: str) -> str:
    """Of a ranked list that comes as a spreadsheet, keep only the ranks and the names."""
    rows = spreadsheet.read(text, view["scheme"]["columns"] | {"rank": ["rk", "no"], "club": ["team"]}).rows
    register = ExactPlayerIndex(view["scheme"], view["players"])
    names = [register.find(row.name, row.cells.get("position", "")) or in_order(row.name) for row in rows]
    ranks = [f"{rank}. " if (rank := row.cells.get("rank", "")).isdecimal() else "" for row in rows]
    return "\n".join(rank + name for rank, name in zip(ranks, names, strict=True)) or text


def _names(sheet: EntrySheet, view: LeagueView, text: str, likely: Collection[str]) -> list[str]:
    labels = {word: word for word in schemes.positions(view["scheme"])}
    labels |= {word: name for name, slot in view["scheme"]["slots"].items() for word in slot["also"]}
    reader = PlayerListReader(view["players"], labels)
    letter = reader.read(
        re.sub(r"(?im)^[-* ]{0,9}(?:i(?: will|['’]ll)? )?(?:keep|draft)\b[ :]*+(?=\S)", "", text)
    )
    items = [_narrowed(view, item, likely) for item in letter.items]
    sheet.problems += [reader.name_problem(item) for item in items if len(item.names) != 1]
    sheet.chat = letter.chat
    if items:
        sheet.remarks += [
            f'"{shortened(line)}" was not read as part of the list.' for line in letter.talk[:3]
        ]
    else:
        reason = "Send the whole list, with a player to a line or commas between them."
        sheet.problems += [Problem(shortened(line), reason) for line in letter.talk[:3]]
    numbers = [item.number or 0 for item in items if len(item.names) == 1]
    names = [item.names[0] for item in items if len(item.names) == 1]
    if all(numbers) and len(set(numbers)) == len(numbers):
        names = [name for _, name in sorted(zip(numbers, names, strict=True))]
    elif (some := list(filter(None, numbers))) != sorted(some):
        sheet.remarks.append("The numbers repeat or have gaps, so the names stand in the order written.")
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        sheet.remarks.append(f"Named more than once, and counted at the first: {series(twice)}.")
    return list(dict.fromkeys(names))


def _narrowed(view: LeagueView, item: Item, likely: Collection[str]) -> Item:
    names = tuple(name for name in item.names if view["players"][name] == item.label) or item.names
    return replace(item, names=tuple(name for name in names if name in likely) or names)
