"""Adds a letter's lines to those on file. Free text cannot be merged, so only CANCEL removes a line."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pbmserver.games.referee import calls, continuations, now, rolls, turns, write_ups
from pbmserver.games.referee.calls import Call, CardCall, DealCall, ShuffleCall, VerdictCall
from pbmserver.games.referee.first_version import number
from pbmserver.games.referee.rolls import RollCall
from pbmserver.games.referee.state import RefereeView
from pbmserver.games.referee.views import VERSION, writer
from pbmserver.reading import free_text
from pbmserver.ruleset import GM, Edit, Phase, Problem, Reading

MAX_LINES = 500
MAX_LINE = 2000
MAX_CALLS = 100
MAX_ABOUT_CALLS = 30_000
"""In characters, for all of a letter's lines that mention a roll, an attack or odds."""


def read(view: RefereeView, text: str, on_file: Sequence[str]) -> Reading:
    # A greeting and a sign-off would count as orders, and could give a name away.
    lines = free_text.without_sign_off(free_text.without_greeting(list(map(_tidy, text.splitlines()))))
    if sum(len(line) for line in lines if rolls.mentions_one(line)) > MAX_ABOUT_CALLS:
        reason = (
            f"A letter may have {MAX_ABOUT_CALLS:,} characters in lines about rolls and attacks. "
            "Nothing in this one was taken. Send it in parts, which add up."
        )
        return replace(_read_sealed(view, [], on_file), problems=(Problem(lines[0][:200], reason),))
    if view["seat"] != GM and view["version"] == VERSION:
        lines = continuations.joined(lines[: 4 * MAX_LINES])
    lines, at_once, waiting, faults = now.split(view, lines[: 4 * MAX_LINES])
    reading = _read_sealed(view, lines, on_file)
    problems = (*faults, *reading.problems)
    return replace(reading, at_once=tuple(at_once), queried=tuple(waiting), problems=problems)


def _read_sealed(view: RefereeView, lines: list[str], on_file: Sequence[str]) -> Reading:
    sheet = _LinesOnFile(view, on_file)
    if view["seat"] != GM and view["seat"] not in turns.phase(view).waiting:
        reason = (
            "You have nothing to order now. Send it again when you are asked for orders. "
            'Out of turn you may send press, or make a call with NOW, such as "ROLL NOW d6 for Tobruk".'
        )
        said = [line[:200] for line in lines if line]
        problems = tuple(Problem(line, reason) for line in said[:1])
        return Reading((), problems=problems, chat=bool(said), unread=tuple(said[1:MAX_LINES]))
    if view["seat"] == GM:
        lines, sheet.problems = write_ups.addressed(view, lines)
    sheet.add([line for line in lines if line])
    sheet.note_second_thoughts(lines)
    return sheet.reading()


def own_part(seat: str, partners: Sequence[str], text: str) -> str:
    """Leave out what stands under the name of another of the writer's seats."""
    names = {name.casefold(): name == seat for name in (seat, *partners) if partners}
    lines, mine = [], True
    for line in text.splitlines():
        heading = names.get(line.strip(" :").casefold())
        mine = mine if heading is None else heading
        if mine and heading is None:
            lines.append(line)
    return "\n".join(lines)


def _tidy(line: str) -> str:
    return "".join(c if c.isprintable() else " " for c in line[: MAX_LINE + 1].expandtabs(4)).rstrip()


def call_on_file(view: RefereeView, line: str) -> Call | None:
    found = None if write_ups.is_addressed(view, line) else calls.call(view, line)
    return None if isinstance(found, Problem) else found


class _LinesOnFile:
    def __init__(self, view: RefereeView, on_file: Sequence[str]) -> None:
        self._view = view
        self._kept: dict[int, str] = dict(enumerate(on_file, 1))
        self._taken: list[str] = []
        self._cleared: list[str] = []
        """Each line is its own slot, and "" is all."""
        self._calls = {line: call_on_file(view, line) for line in on_file}
        self._heading: Phase | None = None
        self.problems: list[Problem] = []
        self._remarks: list[str] = []
        self._warnings: list[str] = []
        self._unread: list[str] = []

    @property
    def _orders(self) -> list[str]:
        return [*self._kept.values(), *self._taken]

    def add(self, lines: list[str]) -> None:
        lines = [line for line in lines[: 2 * MAX_LINES] if not self._handle_cancel_or_heading(line)]
        kept = list(self._kept.values())
        if lines and "\n{}\n".format("\n".join(lines)) in "\n{}\n".format("\n".join(kept)):
            self._remarks.append("This was on file already, so nothing was added.")
            for line in (line for line in lines if not self._calls[line]):
                self._note_if_like_a_call(line)
            return
        repeats = Counter(_plain(line) for line in kept if self._calls[line])
        for line in lines:
            if len(self._orders) >= MAX_LINES:
                reason = f"At most {MAX_LINES} lines can be on file. Nothing from here on was taken."
                self.problems.append(Problem(line[:200], reason))
                break
            if repeats[_plain(line)]:
                # A letter that is sent again must never give a second roll.
                repeats[_plain(line)] -= 1
                self._remarks.append(
                    f'"{line.strip()}" was on file already. To ask twice, word it differently.'
                )
            elif fault := self._fault(line):
                self.problems.append(Problem(line.strip()[:200], fault))
            else:
                self._taken.append(line)
        if any(not self._calls[line] for line in self._taken):
            self._remarks.append(free_text.AS_WRITTEN)
        if any(isinstance(self._calls[line], VerdictCall) for line in self._taken):
            self._remarks.append("That takes effect when this phase runs. To run it now, send PROCESS.")
        if kept and self._taken:
            self._remarks.append("This was added to what you sent before. To start again, begin with CANCEL.")

    def note_second_thoughts(self, lines: list[str]) -> None:
        """Text changes no call, so its writer must be told if it seems meant to."""
        rolled = {line for line in self._taken if isinstance(self._calls[line], RollCall)}
        for line in continuations.second_thoughts(lines, rolled) if self._view["seat"] != GM else ():
            if line in self._taken and not self._calls[line] and line.strip() not in self._unread:
                self._unread.append(line.strip())
                self._remarks.append(
                    f'"{line.strip()[:80]}" is sealed as text. It neither repeats nor changes a call. '
                    "Write each call in full, on one line. To withdraw one, send CANCEL with its number."
                )

    def _handle_cancel_or_heading(self, line: str) -> bool:
        """Obey a CANCEL or note a heading. True if the line is either, and so not an order."""
        if len(line) >= 100:
            return False
        tree = calls.parsed(line)
        if tree and tree.data == "turn":
            self._heading = turns.of_turn(self._view, number(tree.children[0]))
        elif tree and tree.data == "cancel":
            self._cancel(line, list(map(number, tree.children)))
        elif free_text.cancels(line, ("orders",)):
            self._cancel(line, [])
        else:
            return False
        return True

    def _cancel(self, line: str, numbers: list[int]) -> None:
        if not numbers:
            self._kept.clear()
            self._cleared.append("")
        for at in numbers:
            if at in self._kept:
                self._cleared.append(self._kept.pop(at))
            else:
                self.problems.append(Problem(line, f"No line {at} is on file from an earlier letter."))

    def _fault(self, line: str) -> str | None:
        if len(line) > MAX_LINE:
            return f"A line is at most {MAX_LINE} characters. Break it up, and send it again."
        if write_ups.is_addressed(self._view, line):
            self._calls[line] = None
            return None
        found = calls.call(self._view, line)
        if isinstance(found, Problem):
            return found.reason
        self._calls[line] = found
        if found is None:
            return self._fault_in_prose(line)
        if self._view["version"] < VERSION and found != calls.call({**self._view, "version": VERSION}, line):
            return f"Not all of this would count. Write it like {calls.examples(self._view)}."
        if isinstance(found, RollCall) and (earlier := now.rolled_already(self._view, line, found)):
            return (
                f'This would roll again for "{earlier[:80]}". If you want that, add "again". '
                "To tell how it went, leave out the odds and dice."
            )
        asked = [call for order in self._orders if (call := self._calls[order])]
        if len(asked) >= MAX_CALLS:
            return f"At most {MAX_CALLS} lines a turn may call for dice or cards."
        if isinstance(found, CardCall):
            spent = sum(isinstance(call, CardCall) and call.card == found.card for call in asked)
            if self._view["hands"][writer(self._view)].count(found.card) <= spent:
                return f"You have no {found.card}{' left' if spent else ''} in your hand."
        return None

    def _fault_in_prose(self, line: str) -> str | None:
        texts = calls.bare(line)
        if any(re.match(r"ROLL\b", text) for text in texts) and not line.isupper():
            return f"No dice can be read here. Write a line like {calls.examples(self._view)}."
        self._note_if_like_a_call(line)
        hand = () if self._view["double_blind"] else self._view["hands"].get(writer(self._view), ())
        for card in (card for card in hand if re.search(rf"(?i)(?<!\w){re.escape(card)}(?!\w)", line)):
            self._warnings.append(f'"{line.strip()[:80]}" names your {card}, and everybody will read it.')
        return None

    def _note_if_like_a_call(self, line: str) -> None:
        if not write_ups.is_addressed(self._view, line) and calls.looks_like_one(self._view, line):
            self._unread.append(line.strip())
            self._remarks.append(
                f'"{line.strip()[:80]}" is sealed as text. It rolls no dice and moves no card. '
                f"If it should, send it again like {calls.how_to_write(self._view, line)}."
            )

    def reading(self) -> Reading:
        view, orders = self._view, self._orders
        gm = view["seat"] == GM
        owed = not orders and (view["writing"] or not gm)
        missing = "The write-up" if gm else "Your orders (without them, you make no further move)"
        return Reading(
            orders=tuple(orders),
            spelt=tuple(f"{n}. {line}{_meaning(self._calls[line])}" for n, line in enumerate(orders, 1)),
            taken=tuple(self._taken),
            problems=tuple(self.problems),
            remarks=tuple(dict.fromkeys(self._remarks)),
            warnings=tuple(dict.fromkeys(self._warnings)),
            unread=tuple(self._unread),
            missing=(missing,) if owed else (),
            written_for=self._heading,
            chat=any(not self._calls[line] for line in self._taken),
            edits=(*map(Edit, dict.fromkeys(self._cleared)), *(Edit(line, line) for line in self._taken)),
        )


def _plain(line: str) -> str:
    """Return a line without what a receipt adds to it, as a player may copy it from there."""
    return re.sub(r" \[[^][]*\]$", "", calls.bare(line)[0]).casefold()


def _meaning(call: Call | None) -> str:
    match call:
        case RollCall(dice, modifier, table, column):
            modified = f"{dice}{modifier:+}" if modifier else dice
            rolled = "no roll" if column and "result" in column else modified
            where = f" on {table} {column['name']}".rstrip() if column else ""
            return f"  [{rolled}{where}]"
        case DealCall(deck, count, seats):
            return f"  [{count} from {deck} to {', '.join(seats)}]"
        case CardCall(how, card, to):
            return f"  [{how}s {card} to {to}]" if to else f"  [{how}s {card}]"
        case ShuffleCall(deck):
            return f"  [the discards go back into {deck}]"
        case VerdictCall(how, seats):
            return f"  [{'ENDS THE GAME, won by' if how == 'winner' else 'eliminates'} {', '.join(seats)}]"
    return ""
