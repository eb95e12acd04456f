"""A GM's corrections to the position."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from pbmserver.games.diplomacy.board import province_of
from pbmserver.games.diplomacy.checks import PositionError, checked_unit
from pbmserver.games.diplomacy.names import find_power, is_place, place_named, power_named
from pbmserver.games.diplomacy.position import Dislodged, Position, Unit
from pbmserver.games.diplomacy.reports import unit_facts
from pbmserver.games.diplomacy.state import OwnerAmendment, UnitAmendment, UnitChange
from pbmserver.ruleset import Event, Problem

_FORMS = (
    'write "add France A Par", "remove A Par", "move A Par - Bur", "owner Bel France" or "owner Bel none"'
)
_LONGEST = 200
_KIND = re.compile(r"(?:^| )(army|fleet|a|f) ", re.IGNORECASE)
_ARROW = re.compile(r"[-–—]+>?|→| to ", re.IGNORECASE)


@dataclass(frozen=True)
class Amended:
    position: Position
    events: tuple[Event, ...]


def amend(position: Position, text: str) -> Amended | tuple[Problem, ...]:
    """Apply the lines in turn. If any is wrong, return only what is wrong."""
    draft, problems = _Draft(position), []
    actions: dict[str, Callable[[str], None]] = {
        "add": draft.add,
        "remove": draft.remove,
        "move": draft.move,
        "owner": draft.owner,
    }
    for line in filter(None, (" ".join(part.split()) for part in re.split(r"[\r\n;\ufeff]", text))):
        verb, _, rest = line.partition(" ")
        try:
            if verb.lower() not in actions or not rest or len(line) > _LONGEST:
                raise PositionError(_FORMS)
            actions[verb.lower()](rest)
        except PositionError as error:
            problems.append(Problem(line, f"Not applied: {error}."))
    if problems or not draft.events:
        return tuple(problems) or (Problem(text, f"There is no correction here: {_FORMS}."),)
    return Amended(draft.finish(), tuple(draft.events))


class _Draft:
    def __init__(self, position: Position) -> None:
        self.position, self.board = position, position.board
        self.units = dict(position.units)
        self.centers = dict(position.centers)
        self.dislodged = dict(position.dislodged)
        self.events: list[Event] = []

    def add(self, text: str) -> None:
        name, kind, place = _split_unit(text)
        if not name or not kind:
            raise PositionError('name the power and the kind of unit: "add France A Par"')
        self._record("add", self._put(power_named(self.board, name), kind, place_named(self.board, place)))

    def remove(self, text: str) -> None:
        first, _, rest = text.partition(" ")
        if first.lower() == "dislodged":
            unit = self._find(rest, {province: entry.unit for province, entry in self.dislodged.items()})
            del self.dislodged[unit.province]
        else:
            unit = self.units.pop(self._find(text, self.units).province)
        self._record("remove", unit)

    def move(self, text: str) -> None:
        # Some names have a hyphen of their own.
        halves = [(text[: arrow.start()], text[arrow.end() :]) for arrow in _ARROW.finditer(text)]
        if not halves:
            raise PositionError('say where to: "move A Par - Bur"')
        fits = (
            h for h in halves if is_place(self.board, _split_unit(h[0])[2]) and is_place(self.board, h[1])
        )
        origin, to = next(fits, halves[0])
        unit = self._find(origin, self.units)
        moved = self._put(unit.power, unit.kind, place_named(self.board, to), unit)
        self._record("move", unit, to=self.board.spell(moved.place))

    def owner(self, text: str) -> None:
        splits = [(text[: gap.start()], text[gap.end() :]) for gap in re.finditer(" ", text)]
        if not splits:
            raise PositionError('name the centre and its owner: "owner Bel France" or "owner Bel none"')
        place, name = next((split for split in splits if find_power(self.board, split[1])), splits[-1])
        center = province_of(place_named(self.board, place))
        if center not in self.board.centers:
            raise PositionError(f"{self.board.spell(center)} is not a supply centre")
        if name.lower() in ("none", "nobody", "neutral", "unowned"):
            self.centers.pop(center, None)
            owner = None
        else:
            self.centers[center] = power_named(self.board, name)
            owner = self.board.powers[self.centers[center]].name
        data = OwnerAmendment(change="owner", center=self.board.spell(center), power=owner)
        self.events.append(Event("amendment", dict(data), None))

    def finish(self) -> Position:
        """Drop each retreat to a province that is now occupied, and destroy units left with none."""
        dislodged = {}
        for province, (unit, retreats) in self.dislodged.items():
            if left := tuple(place for place in retreats if province_of(place) not in self.units):
                dislodged[province] = Dislodged(unit, left)
            else:
                self._record("destroy", unit)
        return replace(self.position, units=self.units, centers=self.centers, dislodged=dislodged)

    def _find(self, text: str, units: dict[str, Unit]) -> Unit:
        name, kind, place = _split_unit(text)
        province = province_of(place_named(self.board, place))
        unit = units.get(province)
        if unit is None:
            hint = (
                '; for the dislodged one write "remove dislodged ..."' if province in self.dislodged else ""
            )
            raise PositionError(f"there is no such unit in {self.board.spell(province)}{hint}")
        if kind not in ("", unit.kind) or (name and power_named(self.board, name) != unit.power):
            raise PositionError(f"the unit there is {self.board.powers[unit.power].name}'s {unit.text}")
        return unit

    def _put(self, power: str, kind: str, place: str, instead_of: Unit | None = None) -> Unit:
        unit = checked_unit(self.board, power, f"{kind} {place}")
        if self.units.get(unit.province) not in (None, instead_of):
            raise PositionError(
                f"{self.board.spell(unit.province)} is occupied; move or remove that unit first"
            )
        if instead_of:
            del self.units[instead_of.province]
        self.units[unit.province] = unit
        return unit

    def _record(self, change: UnitChange, unit: Unit, to: str = "") -> None:
        power, facts = self.board.powers[unit.power].name, unit_facts(self.board, unit.kind, unit.place)
        data = UnitAmendment(change=change, power=power, unit=facts)
        if to:
            data["to"] = to
        self.events.append(Event("amendment", dict(data), None))


def _split_unit(text: str) -> tuple[str, str, str]:
    """Split "France A Par" into power, kind and place. The first two may be missing."""
    match = _KIND.search(text)
    return (text[: match.start()], match[1][0].upper(), text[match.end() :]) if match else ("", "", text)
