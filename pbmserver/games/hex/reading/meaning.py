"""What a clause orders, on the board as the writer sees it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pbmserver.games.hex.orders import HexOrder, Slot, series
from pbmserver.games.hex.plan import attack_order
from pbmserver.games.hex.position import HexPosition, HexUnit
from pbmserver.games.hex.reading.clauses import HexClause
from pbmserver.games.hex.reading.words import HexWord

Change = tuple[Slot, HexOrder | None]
"""What a slot is to hold. None empties it."""


class UnclearClause(Exception):
    """Ends the reading of one sentence. The reader turns it into a problem."""

    def __init__(self, reason: str, *readings: str) -> None:
        super().__init__(reason)
        self.reason, self.readings = reason, readings


@dataclass
class LineContext:
    """What earlier clauses on a line have left for those without a subject."""

    last: list[HexUnit] = field(default_factory=list)
    moved: list[HexUnit] = field(default_factory=list)
    """Since the last attack."""
    attacked: bool = False
    broken: bool = False


class ClauseInterpreter:
    def __init__(
        self, position: HexPosition, side: str, sheet: dict[Slot, HexOrder], goals: dict[str, str]
    ) -> None:
        self._position = position
        self._side = side
        self._enemy = position.scenario.enemy_of(side)
        self._own = {unit.name: unit for unit in position.units if unit.side == side}
        self.sheet = dict(sheet)
        """The orders so far, legal or not."""
        self._goals = goals
        """Where the whole letter sends each unit, as an attack may be written before its move."""
        self.context = LineContext()

    def changes(self, clause: HexClause) -> list[Change]:
        reader: Callable[[HexClause], Sequence[HexOrder | Change]] = getattr(self, f"_{clause.kind}")
        return self.enter([(one.slot, one) if isinstance(one, HexOrder) else one for one in reader(clause)])

    def enter(self, changes: list[Change]) -> list[Change]:
        for slot, order in changes:
            self.sheet.pop(slot, None)
            self.sheet |= {slot: order} if order else {}
        return changes

    def _end(self, unit: HexUnit) -> str:
        return self._goals.get(unit.name, unit.at)

    def _named(self, word: HexWord) -> list[HexUnit]:
        units = [self._own[name] for name in word.own]
        present = [unit for unit in units if unit.status == "present"]
        if word.group and not present:
            raise UnclearClause(f'No unit of "{word.text}" is on the board.')
        if not word.group and len(units) > 1:
            raise UnclearClause(f'"{word.text}" could be {series(word.own[:6], "or")}. Write the whole name.')
        return present if word.group else units

    def _subject(self, clause: HexClause, *, after_moving: bool = False) -> list[HexUnit]:
        if not clause.each("subject"):
            if not self.context.last or self.context.broken:
                raise UnclearClause("It does not say which unit. Begin with the unit's name.")
            return self.context.last
        present, units = self._position.present(self._side), []
        for word, *place in clause.each("unit"):
            named = self._named(word)
            self._check_at(named, [at.text for at in place], either=True)
            units += named
        for *_, at in clause.each("stack"):
            there = [unit for unit in present if at.text == (self._end(unit) if after_moving else unit.at)]
            if not there:
                raise UnclearClause(f"You {'will have' if after_moving else 'have'} no unit in {at.text}.")
            units += there
        for word in clause.each("subject")[0]:
            ordered = {name for kind, name in self.sheet if kind == "move"} if word.kind == "REST" else ()
            units += [unit for unit in present if unit.name not in ordered]
        self.context.last, self.context.attacked = list(dict.fromkeys(units)), False
        return self.context.last

    def _check_at(self, units: Sequence[HexUnit], hexes: Sequence[str], *, either: bool = False) -> None:
        for unit in (unit for unit in units if unit.status == "present"):
            if hexes and hexes[0] != unit.at and not (either and hexes[0] == self._end(unit)):
                raise UnclearClause(f"{unit.name} is in {unit.at}, not {hexes[0]}.")

    def _move(self, clause: HexClause) -> list[HexOrder]:
        units, (*stops, goal) = self._subject(clause), clause.hexes("goal")
        if stops and clause.each("via"):
            raise UnclearClause('Give the way either with "via" or hex by hex, not both.')
        self._check_at(units, clause.hexes("origin"))
        orders = []
        for unit in units:
            # "3rd to S-16, then to S-17" is one move.
            onward = (
                not (clause.each("subject") or clause.corrects)
                and unit in self.context.moved
                and ("move", unit.name) in self.sheet
            )
            way = (
                *(self.sheet["move", unit.name].hexes if onward else ()),
                *stops,
                *clause.hexes("via"),
                goal,
            )
            orders.append(HexOrder("move", unit.name, () if way == (unit.at,) else way))
        self.context.moved = list(dict.fromkeys([*self.context.moved, *units]))
        return orders

    def _hold(self, clause: HexClause) -> list[HexOrder]:
        units = self._subject(clause)
        self._check_at(units, clause.hexes("post"))
        return [HexOrder("move", unit.name) for unit in units]

    def _pass(self, clause: HexClause) -> list[HexOrder]:
        idle = [unit for unit in self._position.present(self._side) if ("move", unit.name) not in self.sheet]
        return [HexOrder("move", unit.name) for unit in idle]

    def _targets(self, clause: HexClause) -> list[HexUnit]:
        troops, found = self._position.troops(self._enemy), []
        for word, *place in clause.each("target"):
            at = (place[0] if place else word).text
            named = [u for u in troops if u.name in word.foes or word.kind == "HEX"]
            named = [u for u in named if u.at == at or (word.kind != "HEX" and not place)]
            if word.kind != "HEX" and len(named) > 1:
                raise UnclearClause(
                    f'"{word.text}" could be {series([u.name for u in named[:6]], "or")}. Say which.'
                )
            if not named:
                supply = any(u.at == at or u.name in word.foes for u in self._position.present(self._enemy))
                why = "A supply unit is not attacked: move next to it, and it is captured."
                raise UnclearClause(why if supply and not place else f"You know of no such enemy in {at}.")
            found += named
        return found

    def _attackers(self, clause: HexClause, targets: Sequence[HexUnit]) -> list[HexUnit]:
        context, board = LineContext() if clause.everybody else self.context, self._position.board
        if clause.each("subject") and not clause.everybody:
            units = self._subject(clause, after_moving=True)
            return [unit for unit in units if not unit.supply] or units
        if context.broken:
            raise UnclearClause("The order before it was not taken, so it is not clear who is to attack.")
        if context.last and not context.moved:
            if context.attacked:
                raise UnclearClause(
                    'A unit fights one battle a turn. For both hexes, write "attack R-18 and R-19".'
                )
            return context.last
        idle = [unit for unit in self._position.troops(self._side) if ("attack", unit.name) not in self.sheet]
        near = [u for u in context.moved or idle if all(self._end(u) in board.exits[t.at] for t in targets)]
        # Those named just before were surely meant, and must be told if they are not next to it.
        if units := [unit for unit in (*near, *context.last) if unit.attack]:
            return units
        raise UnclearClause("No unit of yours that is free to attack will be next to it. Name the attackers.")

    def _attack(self, clause: HexClause) -> list[HexOrder]:
        targets, context = self._targets(clause), self.context
        units = self._attackers(clause, targets)
        for unit in units:
            if (post := clause.hexes("post")) and post[0] != self._end(unit):
                move = f"{unit.name} to {post[0]}, attack {targets[0].at}"
                raise UnclearClause(f"{unit.name} has no order to move to {post[0]}.", move)
        context.last, context.moved, context.attacked = list(dict.fromkeys(units)), [], True
        return [attack_order(self._position, unit.name, targets) for unit in context.last]

    def _join(self, clause: HexClause) -> list[HexOrder]:
        if clause.each("target"):
            return self._attack(clause)
        units, exits = self._subject(clause, after_moving=True), self._position.board.exits
        foes = self._position.troops(self._enemy)
        aims = {
            tuple(foe for foe in foes if foe.at in order.hexes or foe.name in order.foes)
            for order in self.sheet.values()
            if order.kind == "attack"
        }
        # The first reading of a letter does not yet know the goal of a move in this same sentence.
        moves = {u: self.sheet.get(("move", u.name)) for u in units}
        ends = [move.hexes[-1] if move and move.hexes else self._end(u) for u, move in moves.items()]
        near = [aim for aim in aims if all(at in exits[foe.at] for at in ends for foe in aim)]
        if len(near) != 1:
            why = "More than one attack is" if near else "No attack that you have ordered so far is"
            raise UnclearClause(f'{why} within reach. Name the hex, as in "attack R-18".')
        self.context.moved, self.context.attacked = [], True
        return [attack_order(self._position, unit.name, near[0]) for unit in units]

    def _advance(self, clause: HexClause) -> list[HexOrder]:
        goal = tuple(clause.hexes("goal"))
        if goal and not clause.has("WON") and not self._position.troops(self._enemy, goal[0]):
            return self._move(clause)
        units = self._subject(clause, after_moving=True)
        if clause.everybody:
            units = [unit for unit in units if ("attack", unit.name) in self.sheet]
        return [HexOrder("advance", unit.name, goal) for unit in units]

    def _stay(self, clause: HexClause) -> list[Change]:
        return [(("advance", unit.name), None) for unit in self._subject(clause, after_moving=True)]

    def _retreat(self, clause: HexClause) -> list[HexOrder]:
        goal = tuple(clause.hexes("goal"))
        if clause.has("TOWARD") or clause.has("BEATEN") or not goal:
            return [HexOrder("retreat", unit.name, goal) for unit in self._subject(clause)]
        if clause.has("FALL_BACK"):
            return self._move(clause)
        who = series(unit.name for unit in self._subject(clause))
        why = "That could be a move now, or where to go if beaten."
        raise UnclearClause(why, f"{who} to {goal[0]}", f"{who} retreats toward {goal[0]}")

    def _lose(self, clause: HexClause) -> list[HexOrder]:
        rank = "first" if clause.has("FIRST") else "last" if clause.has("LAST") else ""
        return [HexOrder("lose", unit.name, rank=rank) for unit in self._subject(clause)]

    def _areas(self, clause: HexClause) -> list[str]:
        areas, names = self._position.scenario.areas, []
        for (word,) in clause.each("area"):
            around = [name for name in sorted(areas) if word.text in self._position.board.region(areas[name])]
            if word.kind == "HEX" and len(around) != 1:
                raise UnclearClause(
                    f"Name an area: {series(around or sorted(areas), 'or') or 'this game has none'}."
                )
            names.append(around[0] if word.kind == "HEX" else word.text)
        return names

    def _search(self, clause: HexClause) -> list[HexOrder]:
        return [HexOrder("search", area) for area in self._areas(clause)]

    def _rebuild(self, clause: HexClause) -> list[HexOrder]:
        words = [word for (word,) in clause.each("member")]
        if any(word.group for word in words):
            raise UnclearClause("Name each unit that is to be rebuilt.")
        units, cities = (
            [self._named(w)[0] for w in words],
            clause.hexes("post") or self._position.depots(self._side),
        )
        if len(cities) != 1:
            readings = (f"rebuild {units[0].name} at {self._position.board.places[at]}" for at in cities)
            raise UnclearClause(
                "Say in which city." if cities else "You hold no city to rebuild in.", *readings
            )
        return [HexOrder("rebuild", unit.name, (cities[0],)) for unit in units]

    def _cancel(self, clause: HexClause) -> list[HexOrder | Change]:
        names = {unit.name for unit in self._subject(clause)}
        slots = [slot for slot in self.sheet if slot[1] in names or clause.everybody]
        if not slots:
            raise UnclearClause("There is no such order on file.")
        # A unit that is told to hold has been ordered, so its side is not silent and its team knows by whom.
        ordered = dict.fromkeys(name for kind, name in slots if kind in ("move", "attack"))
        return [*((slot, None) for slot in slots), *(HexOrder("move", name) for name in ordered)]

    def _cancel_attack(self, clause: HexClause) -> list[Change]:
        targets = self._targets(clause)
        names = {unit.name for unit in self._subject(clause)} if clause.each("subject") else self._own
        attacks = [
            order
            for order in self.sheet.values()
            if order.kind == "attack" and order.unit in names
            if not targets or any(foe.at in order.hexes or foe.name in order.foes for foe in targets)
        ]
        if not attacks:
            raise UnclearClause("There is no such attack on file.")
        return [change for o in attacks for change in ((o.slot, None), (("advance", o.unit), None))]

    def _cancel_search(self, clause: HexClause) -> list[Change]:
        areas = self._areas(clause) or self._position.scenario.areas
        return [(slot, None) for slot in self.sheet if slot[0] == "search" and slot[1] in areas]
