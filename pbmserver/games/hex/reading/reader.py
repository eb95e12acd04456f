"""Merges a letter's orders with those on file. For each unit, the latest legal order of a kind stands."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from pbmserver import reading
from pbmserver.games.hex.orders import HexOrder, Slot
from pbmserver.games.hex.plan import TurnPlan, admitted, objection
from pbmserver.games.hex.position import HexPosition
from pbmserver.games.hex.reading import meaning, receipt
from pbmserver.games.hex.reading.language import HexLanguage
from pbmserver.games.hex.reading.subjects import Change, HexSheet, Said
from pbmserver.reading import Meaning, Statement, has
from pbmserver.reading.interpreting import Unclear
from pbmserver.reading.text import shortened
from pbmserver.ruleset import Problem, Reading

MAX_REVISIONS = 5
"""Of one order in one letter. Each that fails costs a new plan."""
MAX_EFFORT = 2000
"""The orders read, plus the slots that they change. Full orders for thirty units take about 200."""
_TOO_LONG = "The letter is too long, and was not read from here on. Send the rest in another."
_OUR_NOTES = re.compile(
    r"""(?mx) ^\ *\( (?: Write\ orders\ like | Unless\ you\ move\ away | Set\ up\ in | No\ path\ to\ supply
    | You\ have\ \d+\ replacement | You\ may\ search | It\ is\ .{1,30}'s?\ turn | Standing\ instructions: )
    [^()]{0,4000} \) \ *$"""
)
"""The notes of templates/hex/notes.txt, which come back with the list of units that a player copies."""


@dataclass(frozen=True, eq=False)
class _FiledOrder:
    slot: Slot
    order: HexOrder | None
    line: str = ""
    """The sentence that gave it, or nothing for an order that was on file."""


def read(position: HexPosition, side: str, text: str, on_file: Sequence[str]) -> Reading:
    filed = {order.slot: order for order in admitted(position, side, on_file)}
    parsed = reading.parse(HexLanguage(position, side), _OUR_NOTES.sub("", text))
    # A first reading only learns where each unit is bound.
    draft = HexReader(position, side, filed, {})
    for statement in parsed.statements:
        if not statement.doubt and not statement.cancels:
            draft.obey(statement)
    return reading.read(parsed, lambda: HexReader(position, side, filed, draft.goals()))


class HexReader(Meaning):
    def __init__(
        self, position: HexPosition, side: str, filed: dict[Slot, HexOrder], goals: dict[str, str]
    ) -> None:
        super().__init__()
        self._position = position
        self._side = side
        self._filed = filed
        self._sheet = HexSheet(position, side, dict(filed), {})
        self._sheet.goals = goals or self.goals()
        self._drafting = not goals
        self._written: list[_FiledOrder] = []
        self._remarks: list[str] = []
        self._effort = 0
        self._cut_off: list[Problem] = []
        self._tentative = False
        """Whether it has obeyed an order that is in doubt."""

    def goals(self) -> dict[str, str]:
        moves = {order.unit: order.hexes[-1] for order in self._sheet.given("move") if order.hexes}
        return {name: moves.get(name, unit.at) for name, unit in self._sheet.own.items()}

    def obey(self, statement: Statement) -> list[str]:
        if self._effort > MAX_EFFORT:
            self._cut_off = self._cut_off or [Problem(shortened(statement.sentence), _TOO_LONG)]
            return []
        self._tentative |= bool(statement.doubt)
        try:
            changes = self._changes(statement)
        except Unclear as unclear:
            self.problems.append(unclear.problem(statement))
            self._sheet.said.append(Said(statement, [], taken=False))
            return []
        self._sheet.said.append(Said(statement, changes))
        self._enter(statement, changes)
        return [str(order) for _, order in changes if order]

    def _changes(self, statement: Statement) -> list[Change]:
        self._effort += 1
        phase, turn = statement.heading.phase, self._position.turn
        if phase and phase.year > turn:
            now = f"turn {turn}" if turn else "the set-up"
            raise Unclear(f"This is {now}. To send orders ahead, put PHASE {phase.code} above them.")
        if not statement.phrase:
            raise Unclear(_why_unreadable(statement))
        changes = meaning.interpret(self._sheet, statement)
        self._effort += len(changes)
        return changes

    def _enter(self, statement: Statement, changes: list[Change]) -> None:
        sheet, text = self._sheet, shortened(statement.sentence)
        # Only a cancel clears this kind of slot. The core keeps few cancels, so "cancel all" must be one.
        every = {slot for slot, order in changes if not order} >= {("lose", name) for name in sheet.own}
        for slot, order in changes:
            if why := order and objection(self._position, self._side, order):
                self.problems.append(Problem(text, _about(_FiledOrder(slot, order, text), why)))
                continue
            old = sheet.orders.pop(slot, None)
            if order:
                sheet.orders[slot] = order
            else:
                self.cleared.append("" if every else " ".join(slot))
                self._remarks += [f"Cancelled: {old}."] if old else []
            if order or old:
                self._written.append(_FiledOrder(slot, order, text))
            if slot[0] == "move" and order and (self._drafting or statement.doubt):
                sheet.goals[order.unit] = order.hexes[-1] if order.hexes else sheet.own[order.unit].at

    def skip(self, statement: Statement) -> None:
        """Keep what it would have ordered, for a correction to refer to."""
        changes: list[Change] = []
        with suppress(Unclear):
            changes = self._changes(statement) if self._effort <= MAX_EFFORT else []
        self._sheet.said.append(Said(statement, changes, taken=False))

    def cancel(self, statement: Statement) -> bool:
        """The grammar takes cancels by name. What is left, such as "withdraw 3rd", may be a move."""
        if statement.phrase or statement.names or self._effort > MAX_EFFORT:
            return False
        changes = meaning.cancelled(self._sheet)
        self._effort += len(changes)
        self._enter(statement, changes)
        return True

    def slot(self, order: str) -> str:
        filed = HexOrder.filed(order)
        return " ".join(filed.slot) if filed else order

    def finish(self) -> Reading:
        problems, later, written = list(self._cut_off), Counter[Slot](), list[_FiledOrder]()
        for entry in reversed(self._written):
            later[entry.slot] += 1
            written += [entry] if later[entry.slot] <= MAX_REVISIONS else []
        standing, plan, lapsed = self._settle(written[::-1], problems)
        orders = [entry.order for entry in standing if entry.order]
        fresh = [entry for entry in standing if entry.line]
        remarks = [*self._remarks[-receipt.MAX_NOTES :], *receipt.remarks(self._position, self._side, plan)]
        for order, why in lapsed.items():
            if order.kind in ("search", "advance") or any(entry.slot[1] == order.unit for entry in fresh):
                remarks.append(f'"{order}" is no longer on file. {why}')
            else:
                problems.append(Problem(str(order), f"This was on file, and has now lapsed. {why}"))
        # READY waits for a letter with warnings, so nobody fights a battle that they have not been shown.
        ordered = {entry.slot[1] for entry in fresh if entry.slot[0] in ("move", "attack")}
        return Reading(
            orders=tuple(map(str, orders)),
            # A question must spell an order as `obey` did, when there was no plan yet.
            spelt=tuple(receipt.spelt(None if self._tentative else plan, order) for order in orders),
            taken=tuple(str(entry.order) for entry in fresh if entry.order),
            problems=tuple(problems),
            remarks=tuple(remarks),
            missing=tuple(receipt.missing(plan, ordered)),
            warnings=tuple(receipt.neglected(plan, ordered)),
        )

    def _settle(
        self, written: list[_FiledOrder], problems: list[Problem]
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
            problems += [Problem(entry.line, _about(entry, why)) for entry, why in refused.items()]
            written = [entry for entry in written if entry not in refused]
            # An old order may have failed only because of one that is now refused.
            lapsed = {} if refused else lapsed | plan.faults


def _why_unreadable(statement: Statement) -> str:
    words = [word for word in statement.tokens if word.names or not word.kinds & {"FILLER", "LEAD", "MOVE"}]
    if unknown := next((word.text for word in words if not word.kinds), None):
        return f'"{unknown[:40]}" is not a unit, a place or a word of orders that you have here.'
    if has(words[:1], "FOE") and not has(words[:1], "UNIT"):
        return "That unit is the enemy's. You can order only your own."
    return 'This cannot be read as an order. Write it like "3rd and 4th to S-17, attack R-18".'


def _about(entry: _FiledOrder, why: str) -> str:
    """Name the order at fault, as the rest of its sentence may have been taken."""
    return f"{entry.order}: {why}" if re.search(r"(?i),|&|\b(and|then|all)\b", entry.line) else why
