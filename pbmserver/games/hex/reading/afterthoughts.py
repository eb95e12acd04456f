"""Corrections and take-backs. One is obeyed only if there is just one order that it can be about."""

from dataclasses import dataclass, replace

from pbmserver.games.hex import grid
from pbmserver.games.hex.orders import HexOrder, Slot, series
from pbmserver.games.hex.reading.clauses import HexClause
from pbmserver.games.hex.reading.meaning import Change, ClauseInterpreter, UnclearClause
from pbmserver.games.hex.reading.sentences import HexSentence

_REWRITE = "Write the whole order again, with the unit's name."


@dataclass(frozen=True)
class _Said:
    """A clause that was understood."""

    line: int
    changes: list[Change]
    replaced: dict[Slot, HexOrder | None]
    corrects: bool

    @property
    def orders(self) -> list[HexOrder]:
        return [order for _, order in self.changes if order]


class Afterthoughts:
    """Follows a letter for `ClauseInterpreter`, and remembers what "that" could be."""

    def __init__(self, meaning: ClauseInterpreter) -> None:
        self._meaning = meaning
        self._said: list[_Said] = []
        self._hexes: dict[Slot, tuple[str, ...]] = {}
        self._last: list[_Said] = []
        """The clauses of the sentence just read, if it gave orders."""
        self.remarks: list[str] = []
        self.warnings: list[str] = []

    def interrupt(self) -> None:
        """Take note of a sentence that gave no order. A correction might be about that."""
        self._last = []

    def changes(self, sentence: HexSentence) -> list[Change]:
        own: list[_Said] = []
        remarks, warnings = list[str](), list[str]()
        quote = f'"{sentence.text[:80]}"'
        for clause in sentence.clauses:
            last, before = own or self._last, dict(self._meaning.sheet)
            if clause.kind == "undo":
                changes = self._meaning.enter(self._undo(clause, last, sentence.line))
                remarks.append(f"{quote} takes back: {_listed(last[0].orders)}.")
            elif clause.kind == "amend" or self._is_change_of_goal(clause):
                orders = self._amend(clause, last)
                changes = self._meaning.enter([(order.slot, order) for order in orders])
                remarks.append(f"{quote} was read as: {_listed(orders)}.")
            else:
                changes = self._meaning.changes(clause)
                if clause.corrects and (left := self._left_standing(changes, last, before)):
                    warnings.append(f"{quote} does not take back: {_listed(left)}. To do so, cancel it.")
            replaced = {slot: before.get(slot) for slot, _ in changes}
            own.append(_Said(sentence.line, changes, replaced, clause.corrects or clause.kind == "amend"))
        self._said += own
        self._hexes |= {order.slot: order.hexes for said in own for order in said.orders}
        self._last = own if sentence.clauses[-1].kind != "undo" else []
        self.remarks += remarks
        self.warnings += warnings
        return [change for said in own for change in said.changes]

    def _bound_for(self, at: str) -> list[HexOrder]:
        return [order for order in self._meaning.sheet.values() if at in order.hexes]

    def _is_change_of_goal(self, clause: HexClause) -> bool:
        """Say whether "change F-5 to G-4" is about an order, and not about a stack in F-5."""
        changed = clause.kind == "move" and any(word.text == "change" for word in clause.words[:2])
        return changed and any(self._bound_for(at) for at in clause.hexes("stack"))

    def _amend(self, clause: HexClause, last: list[_Said]) -> list[HexOrder]:
        (goal, *more), wrong = clause.hexes("goal"), clause.hexes("wrong", "stack")
        if wrong:
            orders = self._bound_for(wrong[0])
            sure = len(wrong) == 1 and (len(orders) == 1 or any(said.orders == orders for said in self._said))
        else:
            orders = last[0].orders if len(last) == 1 else []
            sure = not self._fits_another(goal, orders)
        plain = all(order.kind in ("move", "retreat") and len(order.hexes) == 1 for order in orders)
        if more or clause.each("via") or not (orders and sure and plain):
            raise UnclearClause(f"It is not clear which order this corrects, so none has changed. {_REWRITE}")
        return [replace(order, hexes=(goal,)) for order in orders]

    def _fits_another(self, goal: str, orders: list[HexOrder]) -> bool:
        """Say whether the new hex is nearer to one in an earlier order, for which it may have been meant."""
        gap = min((grid.distance(goal, at) for order in orders for at in order.hexes), default=0)
        slots = {order.slot for order in orders}
        others = {at for slot, hexes in self._hexes.items() if slot not in slots for at in hexes}
        return any(grid.distance(goal, at) < gap for at in others)

    def _undo(self, clause: HexClause, last: list[_Said], line: int) -> list[Change]:
        # Under a list of orders, "scratch that" may mean the last or the lot.
        pointed = any("last" in word.text for word in clause.words)
        # After a correction, it may mean the correction or the whole order.
        single = len(last) == 1 and last[0].orders and not last[0].corrects
        if not (single and (pointed or last[0].line == line or self._said == last)):
            raise UnclearClause('This takes back no order. To do that, name the unit, as in "cancel 3rd".')
        return [
            (slot, old or (HexOrder("move", slot[1]) if slot[0] == "move" else None))
            for slot, old in last[0].replaced.items()
        ]

    def _left_standing(
        self, changes: list[Change], last: list[_Said], before: dict[Slot, HexOrder]
    ) -> list[HexOrder]:
        """Return the orders that "Sorry, 2nd to C-5" may have been meant to replace, and does not."""
        slots, kinds = {slot for slot, _ in changes}, {slot[0] for slot, _ in changes}
        earlier = [order for said in last or self._said[-1:] for order in said.orders]
        if not earlier:
            goals = {order.hexes for _, order in changes if order and order.hexes}
            earlier = [order for order in before.values() if order.hexes in goals and order.kind in kinds]
        alike = [order for order in earlier if order.kind in kinds] or earlier
        return [order for order in alike if order.slot not in slots]


def _listed(orders: list[HexOrder]) -> str:
    return series(map(str, orders))
