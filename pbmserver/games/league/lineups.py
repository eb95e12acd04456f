"""Reads an owner's line-up. What a letter leaves out stays as it was."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pbmserver.games.league import calendar, plays, squads, swaps
from pbmserver.games.league.naming import BENCH, Item, PlayerListReader
from pbmserver.games.league.state import (
    LeagueState,
    LeagueView,
    Lineup,
    team_of,
)
from pbmserver.games.name_lists.sheet import EntrySheet, listed, parts, series, shortened
from pbmserver.ruleset import Problem, Reading

PLAYS = "Plays"
_HEADING = re.compile(r"(?i)\W*(?:(?:my )?line.?up (?:for )?)?(?:week|wk) ?([0-9]{1,3})(?: line.?ups?)?\W*")


def read(view: LeagueView, text: str, on_file: Sequence[str]) -> Reading:
    sheet = EntrySheet.of(on_file)
    editor = _LineupEditor(sheet, view, from_orders(view, team_of(view), on_file))
    lines = [line.strip() for line in sheet.within_limit(text).splitlines()]
    weeks = {int(found[1]) for found in map(_HEADING.fullmatch, lines) if found}
    if weeks and max(weeks) > view["week"]:
        fix = f"To send one ahead, put PHASE week {max(weeks)} on the line above it."
        sheet.problems.append(
            Problem(f"Week {max(weeks)}", f"Line-ups are now for week {view['week']}. {fix}")
        )
    else:
        editor.read([line for line in lines if not _HEADING.fullmatch(line)])
    if sheet.taken:
        sheet.parts = orders(editor.lineup)
    if not sheet.parts:
        sheet.missing = ["Your line-up (without one, your last stands)"]
    written_for = calendar.named(view, f"week {min(weeks)} line-ups") if weeks else None
    return replace(sheet.reading([*view["scheme"]["slots"], PLAYS]), written_for=written_for)


def orders(lineup: Lineup) -> dict[str, str]:
    lines = {slot: "; ".join(names) for slot, names in lineup["slots"].items()}
    lines[PLAYS] = plays.spelt(lineup["split"])
    return {label: value for label, value in lines.items() if value}


def from_orders(state: LeagueState, team: str, on_file: Sequence[str]) -> Lineup:
    if not on_file:
        return squads.standing(state, team)
    scheme, given = state["scheme"], parts(on_file)
    split = squads.split(scheme, int(given[PLAYS].split()[0])) if scheme["split"] else {}
    wanted: Lineup = {
        "slots": {slot: listed(given.get(slot, "")) for slot in scheme["slots"]},
        "split": split,
    }
    return squads.filled(scheme, state["players"], state["rosters"][team], wanted)


class _LineupEditor:
    """Changes one line-up as a letter says."""

    def __init__(self, sheet: EntrySheet, view: LeagueView, lineup: Lineup) -> None:
        self.lineup = lineup
        self._sheet, self._scheme, self._players = sheet, view["scheme"], view["players"]
        self._roster = view["rosters"][team_of(view)]
        labels = {
            word: name for name, slot in self._scheme["slots"].items() for word in (name, *slot["also"])
        }
        self._reader = PlayerListReader(self._players, dict.fromkeys(("Bench", "Reserves"), BENCH) | labels)

    def read(self, lines: Sequence[str]) -> None:
        rest, split, problems = plays.take(self._scheme, lines)
        self._sheet.problems += problems
        if split:
            self.lineup["split"] = split
            self._sheet.taken.append(PLAYS)
        rest, changes = swaps.take(self._reader, rest)
        letter = self._reader.read("\n".join(rest))
        bench = [item for item in letter.items if item.label == BENCH]
        self._set(self._by_slot([item for item in letter.items if item.label != BENCH]))
        for line, coming, going in changes.pairs:
            if len(names := self._own_players([coming, going])) == 2:
                self._swap(line, *names)
        self._exchange(changes, bench)
        self._check_bench(bench)
        self._sheet.chat = letter.chat
        example = "Write a slot, a colon and its players, or: Start Smith for Jones."
        for line in letter.talk[:3]:
            if self._sheet.taken:
                self._sheet.remarks.append(f'"{shortened(line)}" was not read as part of the line-up.')
            else:
                self._sheet.problems.append(Problem(shortened(line), example))

    def _check_bench(self, items: Sequence[Item]) -> None:
        """A copied bench may be out of date, so it counts only for slots that the letter leaves alone."""
        benched = {name for item in items for name in item.names}
        for slot, names in self.lineup["slots"].items():
            for name in filter(benched.__contains__, names) if slot not in self._sheet.taken else ():
                self._sheet.problems.append(Problem(f"Bench {name}", f"Name who starts at {slot} instead."))

    def _by_slot(self, items: Sequence[Item]) -> dict[str, list[str]]:
        """Return the slots for which every name is clear."""
        given: dict[str, list[str]] = {}
        spoilt = set()
        for item in items:
            name = self._own(item)
            if isinstance(name, Problem):
                self._sheet.problems.append(name)
                spoilt.add(item.label)
                continue
            fitting = [slot for slot in squads.narrowest_first(self._scheme) if self._fits(name, slot)]
            free = [
                slot for slot in fitting if len(given.get(slot, ())) < self._scheme["slots"][slot]["count"]
            ]
            given.setdefault(item.label or (free or fitting)[0], []).append(name)
        return {slot: names for slot, names in given.items() if slot not in spoilt}

    def _own(self, item: Item) -> str | Problem:
        mine = [name for name in item.names if name in self._roster]
        fitting = [name for name in mine if not item.label or self._fits(name, item.label)]
        if len(fitting) == 1:
            return fitting[0]
        if fitting or not item.names:
            return self._reader.name_problem(replace(item, names=tuple(fitting)))
        spare = tuple(name for name in self._roster if item.label and self._fits(name, item.label))
        if mine:
            return Problem(
                item.said, f"{mine[0]} plays {self._players[mine[0]]}, not {item.label}.", spare[:6]
            )
        return Problem(item.said, f"Not on your roster: {series(item.names, 3)}.", spare[:6])

    def _fits(self, name: str, slot: str) -> bool:
        return squads.fits(self._scheme, self._players, name, slot)

    def _set(self, given: Mapping[str, list[str]]) -> None:
        slots, good = self.lineup["slots"], {}
        for slot, names in given.items():
            if len(names) == len(slots[slot]):
                good[slot] = names
            else:
                reason = (
                    f"{slot} takes {len(slots[slot])}, and this names {len(names)}. Name all who start there."
                )
                self._sheet.problems.append(Problem(shortened(f"{slot}: {', '.join(names)}"), reason))
        # Refusing one slot puts its old players back, who may clash in their turn.
        while twice := [
            n
            for n, uses in Counter(squads.starters({**self.lineup, "slots": slots | good})).items()
            if uses > 1
        ]:
            where = [slot for slot, names in (slots | good).items() if twice[0] in names]
            reason = f"That would start this player twice, at {series(where)}. Name somebody else for one."
            self._sheet.problems.append(Problem(twice[0], reason))
            good = {slot: names for slot, names in good.items() if slot not in where}
        slots.update(good)
        self._sheet.taken += good

    def _own_players(self, items: Sequence[Item]) -> list[str]:
        """Return the owner's players that these name, and report the rest."""
        names = [self._own(item) for item in items]
        self._sheet.problems += [name for name in names if isinstance(name, Problem)]
        return [name for name in names if isinstance(name, str)]

    def _slot_of(self, name: str) -> str | None:
        return next((slot for slot, names in self.lineup["slots"].items() if name in names), None)

    def _exchange(self, changes: swaps.Changes, bench: Sequence[Item]) -> None:
        """Pair those who are to start with those who are to sit, wherever in the letter each is named."""
        coming, going = self._own_players(changes.coming), self._own_players(changes.going)
        if len(coming) + len(going) < len(changes.coming) + len(changes.going):
            return
        if both := [name for name in coming if name in going]:
            self._sheet.problems.append(Problem(series(both), "The letter says both to start and to bench."))
            return
        sitting = [*going, *(item.names[0] for item in bench if len(item.names) == 1)]

        def places(new: str) -> list[str]:
            return [old for old in sitting if (slot := self._slot_of(old)) and self._fits(new, slot)]

        # Whoever fits the fewest places chooses first.
        for new in sorted(coming, key=lambda name: len(places(name))):
            if not self._slot_of(new) and (free := places(new)):
                self._swap(f"Start {new}", new, free[0])
        if stuck := [old for old in going if self._slot_of(old)]:
            for old in stuck:
                reason = f"Name who starts at {self._slot_of(old)} instead."
                spare = [f"{new} plays {self._players[new]}." for new in coming if not self._slot_of(new)]
                self._sheet.problems.append(Problem(f"Bench {old}", " ".join([reason, *spare])))
            return
        wanted = self._by_slot([Item(name, (name,)) for name in coming])
        self._set({slot: names for slot, names in wanted.items() if not all(map(self._slot_of, names))})
        # Starting a player who already starts counts as an order, so that the receipt shows the line-up.
        self._sheet.taken += filter(None, map(self._slot_of, coming))
        if going and not self._sheet.taken:
            self._sheet.remarks.append(f"On your bench already: {series(going)}.")

    def _swap(self, line: str, new: str, old: str) -> None:
        slot = self._slot_of(old)
        if slot is None:
            self._sheet.problems.append(Problem(shortened(line), f"{old} is not in your line-up."))
        elif not self._fits(new, slot):
            self._sheet.problems.append(
                Problem(shortened(line), f"{new} plays {self._players[new]}, not {slot}.")
            )
        else:
            self._set({slot: [new if name == old else name for name in self.lineup["slots"][slot]]})
