"""Merges a letter's orders with those on file. For each unit, the latest legal order of a kind stands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pbmserver.games.hex import calendar
from pbmserver.games.hex.orders import HexOrder, Slot
from pbmserver.games.hex.plan import TurnPlan, admitted, objection
from pbmserver.games.hex.position import HexPosition
from pbmserver.games.hex.reading import receipt
from pbmserver.games.hex.reading.afterthoughts import Afterthoughts
from pbmserver.games.hex.reading.meaning import Change, ClauseInterpreter, LineContext, UnclearClause
from pbmserver.games.hex.reading.sentences import HexLetter, HexSentence
from pbmserver.games.hex.reading.words import HexVocabulary
from pbmserver.ruleset import Problem, Reading

MAX_PROBLEMS = 40
MAX_NOTES = 10
MAX_REVISIONS = 5
"""Of one order in one letter. Each that fails costs a new plan."""


@dataclass(frozen=True, eq=False)
class _FiledOrder:
    slot: Slot
    order: HexOrder | None
    line: str = ""
    """The sentence that gave it, or nothing for an order that was on file."""


def read(position: HexPosition, side: str, text: str, on_file: Sequence[str]) -> Reading:
    return _HexReader(position, side, on_file).read(HexLetter(text, HexVocabulary(position, side)))


class _HexReader:
    def __init__(self, position: HexPosition, side: str, on_file: Sequence[str]) -> None:
        self._position = position
        self._side = side
        self._filed = {order.slot: order for order in admitted(position, side, on_file)}
        self._problems: list[Problem] = []
        self._remarks: list[str] = []
        self._warnings: list[str] = []

    def read(self, letter: HexLetter) -> Reading:
        position, side = self._position, self._side
        sentences = letter.sentences
        if letter.turn and letter.turn > position.turn:
            ahead = calendar.phase_of(position, letter.turn, side).code
            why = f"This is turn {position.turn}. To send orders ahead, put PHASE {ahead} above them."
            sentences = [
                HexSentence(s.text, s.line, fault=why) if s.clauses or s.fault else s for s in sentences
            ]
        written = self._entries(sentences)
        standing, plan, lapsed = self._settle(written)
        orders = [entry.order for entry in standing if entry.order]
        fresh = [entry for entry in standing if entry.line]
        remarks = list(self._lapses(lapsed, {entry.slot[1] for entry in fresh}))
        # READY waits for a letter with warnings, so nobody fights a battle that they have not been shown.
        ordered = {entry.slot[1] for entry in fresh if entry.slot[0] in ("move", "attack")}
        talk = [sentence.text for sentence in sentences if sentence.suspect]
        warnings = (
            *receipt.passed_over(talk),
            *self._warnings[:MAX_NOTES],
            *receipt.neglected(plan, ordered),
        )
        # A cancellation is not an order on file, but the core must know that the letter did something.
        taken = (str(entry.order or f"cancel {entry.slot[1]}") for entry in fresh)
        return Reading(
            orders=tuple(map(str, orders)),
            spelt=tuple(receipt.spelt(plan, order) for order in orders),
            taken=tuple(dict.fromkeys(taken)),
            problems=tuple(dict.fromkeys(self._problems))[:MAX_PROBLEMS],
            remarks=(*self._remarks[:MAX_NOTES], *receipt.remarks(position, side, plan), *remarks),
            missing=tuple(receipt.missing(plan, ordered)),
            written_for=calendar.phase_of(position, letter.turn, side) if letter.turn else None,
            chat=letter.chat,
            warnings=warnings,
        )

    def _entries(self, sentences: Sequence[HexSentence]) -> list[_FiledOrder]:
        # The first reading only learns where each unit is bound.
        draft, _ = self._meanings(sentences, self._goals([*self._filed.items()]))
        goals = self._goals([*self._filed.items(), *((entry.slot, entry.order) for entry in draft)])
        entries, self._problems = self._meanings(sentences, goals)
        revisions: dict[Slot, list[_FiledOrder]] = {}
        for entry in entries:
            revisions.setdefault(entry.slot, []).append(entry)
        return [entry for entry in entries if entry in revisions[entry.slot][-MAX_REVISIONS:]]

    @staticmethod
    def _goals(changes: Sequence[Change]) -> dict[str, str]:
        moves = {name: order for (kind, name), order in changes if kind == "move"}
        return {name: order.hexes[-1] for name, order in moves.items() if order and order.hexes}

    def _meanings(
        self, sentences: Sequence[HexSentence], goals: dict[str, str]
    ) -> tuple[list[_FiledOrder], list[Problem]]:
        meaning = ClauseInterpreter(self._position, self._side, self._filed, goals)
        entries, problems, line = list[_FiledOrder](), list[Problem](), -1
        thoughts = Afterthoughts(meaning)
        for sentence in sentences:
            if not (sentence.clauses or sentence.fault):
                thoughts.interrupt()
                continue
            if sentence.line != line:
                meaning.context, line = LineContext(), sentence.line
            text, sheet = sentence.text[:200], dict(meaning.sheet)
            try:
                if sentence.fault:
                    raise UnclearClause(sentence.fault)
                _refuse_leftover(text, entries)
                changes = thoughts.changes(sentence)
            except UnclearClause as unclear:
                problems.append(Problem(text, unclear.reason, unclear.readings))
                meaning.sheet, meaning.context = sheet, LineContext(broken=True)
                thoughts.interrupt()
                continue
            meaning.context.broken = False
            for slot, order in dict(changes).items():
                if why := order and objection(self._position, self._side, order):
                    problems.append(Problem(text, _about(_FiledOrder(slot, order, text), why)))
                else:
                    entries.append(_FiledOrder(slot, order, text))
        self._remarks, self._warnings = thoughts.remarks, thoughts.warnings
        return entries, problems

    def _settle(
        self, written: list[_FiledOrder]
    ) -> tuple[list[_FiledOrder], TurnPlan | None, dict[HexOrder, str]]:
        """Strike out illegal orders until the rest make a plan. Return too the old ones that have lapsed."""
        lapsed: dict[HexOrder, str] = {}
        while True:
            old = [_FiledOrder(slot, order) for slot, order in self._filed.items() if order not in lapsed]
            latest = {entry.slot: entry for entry in (*old, *written)}
            standing = [entry for entry in (*old, *written) if latest[entry.slot] is entry]
            if self._side != self._position.mover or self._position.winner:
                return standing, None, lapsed
            plan = TurnPlan(self._position, [entry.order for entry in standing if entry.order])
            if not plan.faults:
                return standing, plan, lapsed
            refused = {
                e: plan.faults[e.order] for e in standing if e.line and e.order and e.order in plan.faults
            }
            self._problems += [Problem(entry.line, _about(entry, why)) for entry, why in refused.items()]
            written = [entry for entry in written if entry not in refused]
            # An old order may have failed only because of one that is now refused.
            lapsed = {} if refused else lapsed | plan.faults

    def _lapses(self, lapsed: dict[HexOrder, str], named: set[str]) -> Iterator[str]:
        for order, why in lapsed.items():
            if order.unit in named or order.kind in ("search", "advance"):
                yield f'"{order}" is no longer on file. {why}'
            else:
                self._problems.append(Problem(str(order), f"This was on file, and has now lapsed. {why}"))


def _refuse_leftover(text: str, earlier: Sequence[_FiledOrder]) -> None:
    """A line of the list to copy, left unedited below a move, would undo that move."""
    if copied := re.fullmatch(r"(.+) holds \([\d-]+ in \S+\)", text):
        name = copied[1]
        if any(entry.slot == ("move", name) and entry.order and entry.order.hexes for entry in earlier):
            raise UnclearClause(f'This letter also moves {name}. If it is to stay, write "cancel {name}".')


def _about(entry: _FiledOrder, why: str) -> str:
    """Name the order at fault, as the rest of its sentence may have been taken."""
    return f"{entry.order}: {why}" if re.search(r"(?i),|&|\b(and|then|all)\b", entry.line) else why
