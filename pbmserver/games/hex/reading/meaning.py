"""What each rule of grammar/hex.lark changes in the orders on file."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import get_args

from pbmserver.games.hex.orders import HexOrder, Kind, series
from pbmserver.games.hex.reading import attacks, moves
from pbmserver.games.hex.reading.lexicon import own
from pbmserver.games.hex.reading.subjects import Change, HexSheet, Subjects, changes, holds, is_everybody
from pbmserver.reading import Parse, Statement, has
from pbmserver.reading.interpreting import Unclear, each_reading, words_before

_CONDITIONAL = ("retreat", "lose", "advance")


def interpret(sheet: HexSheet, statement: Statement) -> list[Change]:
    """Return the one reading of an order, or raise `Unclear`."""
    _check_start(sheet, statement)
    readings = {
        frozenset(found): found for found in each_reading(statement, partial(_read, sheet, statement))
    }
    if len(readings) > 1:
        readings.pop(frozenset(), None)  # "Stop the 3rd at F-5" is a move, not a hold where its move ends.
    if len(readings) > 1:
        spelt = ("; ".join(str(order) for _, order in found if order) for found in readings.values())
        raise Unclear("This can be read in two ways.", *filter(None, spelt))
    return readings.popitem()[1]


def _read(sheet: HexSheet, statement: Statement, parse: Parse) -> list[Change]:
    it = Subjects(sheet, statement, parse)
    found = [(slot, order and _plain(sheet, order)) for slot, order in _RULES[parse.rule](it)]
    # An "if we win" or an "if beaten" cannot lead on to an order that has to be carried out first.
    led = any(has(said.statement.tokens[:1], "IF", "IF_NEEDED", "IF_BEATEN") for said in it.in_sentence)
    if (led or it.is_conditional()) and any(kind not in _CONDITIONAL for (kind, _), _ in found):
        raise Unclear("It depends on a condition. Only an advance or a retreat can wait for a battle.")
    return [*_replaced(it, found), *found]


def _plain(sheet: HexSheet, order: HexOrder) -> HexOrder:
    """A move to the unit's own hex is a hold. In the set-up, a move has no way."""
    if order.kind == "move" and sheet.position.placing:
        order = HexOrder("move", order.unit, order.hexes[-1:])
    stays = order.kind == "move" and order.hexes == (sheet.own[order.unit].at,)
    return HexOrder("move", order.unit) if stays else order


def _check_start(sheet: HexSheet, statement: Statement) -> None:
    """Refuse what may be the end of a list: "3dr and 20th to E-6", "don't move 3rd and 20th a hex east"."""
    before, first = words_before(statement, 2), statement.tokens[:1]
    if not has(before[1:], "AND"):
        return
    if not before[0].kinds and has(first, "UNIT"):
        raise Unclear(f'"{before[0].text[:40]}" is not one of your units.')
    earlier = sheet.said[-1].statement.tokens if sheet.said else ()
    listed = has(before[:1], "UNIT") and has(first, "UNIT") and has(earlier, "NOT", "CALL_OFF")
    if before[0] in earlier[-1:] and (listed or (has(earlier, "NOT") and has(first, "ATTACK", "ADVANCE"))):
        raise Unclear("It is not clear whether you want this or not. Write it on a line of its own.")


def _replaced(it: Subjects, found: list[Change]) -> list[Change]:
    """Strike the order of the 1st in "2nd to C-5 instead of the 1st". If no unit is named, ask."""
    statement, given = it.statement, [order for _, order in found if order]
    units, aims = {order.unit for order in given}, {(o.kind, o.hexes, o.foes) for o in given}
    others = [order for order in it.sheet.orders.values() if order.unit not in units]
    rivals = [o for o in others if (o.kind, o.hexes, o.foes) in aims and (o.hexes or o.kind == "advance")]
    if old := statement.replaces:
        named = {name for word in old.tokens if "UNIT" in word.kinds for name in own(word)}
        if named & units and not old.phrase:
            raise Unclear("It both names and excludes a unit. Name only those that are meant.")
        hexes = {word.value for word in old.tokens if "HEX" in word.kinds}
        struck = [o for o in others if hexes & {*o.hexes}] if hexes else rivals
        return [(order.slot, None) for order in struck if order.unit in named]
    words = {word.word for word in statement.line.tokens if word.text in statement.sentence}
    leading = [word.word for word in statement.lead[-2:]]
    only = "only" in leading or leading == ["just", "the"]
    correcting = only or has(statement.lead, "REVISE") or "instead" in words
    if rivals and correcting and it.subject and words.isdisjoint(("too", "also", "as well")):
        how = f'Send it again by itself, or with "cancel {rivals[0].unit}".'
        raise Unclear(f'Is this in place of "{rivals[0]}"? {how}')
    return []


def _lose(it: Subjects) -> list[Change]:
    ranked = zip(it.parties(), [word.value for word in it.words("RANK")] or ["first"], strict=True)
    return changes(HexOrder("lose", unit.name, rank=rank) for units, rank in ranked for unit in units)


def _areas(it: Subjects) -> Iterator[str]:
    areas, board = it.sheet.position.scenario.areas, it.sheet.position.board
    for part in it.parse.find("area"):
        (word,) = it.words(of=part)
        around = [name for name in sorted(areas) if word.value in (name, *board.region(areas[name]))]
        if len(around) != 1:
            raise Unclear(f"Name an area: {series(around or sorted(areas), 'or') or 'this game has none'}.")
        yield around[0]


def _rebuild(it: Subjects) -> list[Change]:
    words, position = it.words("UNIT"), it.sheet.position
    if has(words, "GROUP"):
        raise Unclear("Name each unit that is to be rebuilt.")
    units, cities = [it.named(word)[0] for word in words], it.hexes("post") or position.depots(it.sheet.side)
    if len(cities) != 1:
        readings = (f"rebuild {units[0].name} at {position.board.places[at]}" for at in cities)
        raise Unclear("Say in which city." if cities else "You hold no city to rebuild in.", *readings)
    return changes(HexOrder("rebuild", unit.name, (cities[0],)) for unit in units)


def cancelled(sheet: HexSheet, units: list[str] | None = None) -> list[Change]:
    """Clear every slot of some units, or else of all units and areas."""
    names = [*sheet.own, *sheet.position.scenario.areas] if units is None else units
    # A unit whose move or attack is called off by name holds, so that its side does not count as silent.
    active = {
        order.unit for order in (*sheet.given("move"), *sheet.given("attack")) if order.hexes or order.foes
    }
    cleared: list[Change] = [((kind, name), None) for name in names for kind in get_args(Kind)]
    return [*cleared, *holds([name for name in units or () if name in active])]


def _cancel(it: Subjects) -> list[Change]:
    if not it.subject or it.subject.leaves("REST"):
        raise Unclear('This takes back no order. To do that, name the unit, as in "cancel 3rd".')
    if is_everybody(it.subject) and not it.subject.find("spared"):
        return cancelled(it.sheet)
    names = [unit.name for unit in it.actors()]
    if any(word.word in ("move", "moves") for word in it.words("ORDERS")):
        return holds(names)
    return cancelled(it.sheet, names)


def _cancel_move(it: Subjects) -> list[Change]:
    bound = [order.unit for order in it.sheet.given("move") if list(order.hexes[-1:]) == it.hexes("goal")]
    names = [unit.name for unit in it.units_in("unit")] or bound
    if not names or not {*names} <= {*bound}:
        raise Unclear("There is no such move on file, so nothing has changed.")
    return holds(names)


def _cancel_attack(it: Subjects) -> list[Change]:
    sheet, targets, denied = it.sheet, it.targets(), bool(it.parse.leaves("NOT"))
    units = [unit for part in it.subjects for unit in it.listed(part, after_moving=True)]
    if not it.subjects and denied and it.in_sentence:
        units = it.actors()
    aimed = [order for order in sheet.given("attack") if not targets or {*targets} & {*sheet.aim(order)}]
    aimed = [order for order in aimed if not units or sheet.own[order.unit] in units]
    single = not units and not targets and it.words("ATTACK", "BATTLE")[0].word[-1] != "s"
    if single and len({sheet.aim(order) for order in aimed}) > 1:
        raise Unclear('You have ordered more than one attack. Name it, as in "cancel the attack on R-18".')
    if not aimed and not denied:
        raise Unclear("There is no such attack on file.")
    names = [order.unit for order in aimed] if targets or not units else [unit.name for unit in units]
    return [change for name in names for change in ((("attack", name), None), (("advance", name), None))]


_RULES: dict[str, Callable[[Subjects], list[Change]]] = {
    "move": moves.move,
    "place": moves.place,
    "hold": moves.hold,
    "idle": moves.idle,
    "unchanged": lambda _: [],
    "ditto": moves.ditto,
    "retreat": moves.retreat,
    "amend": moves.amend,
    "swap": moves.swap,
    "attack": attacks.attack,
    "join": attacks.join,
    "advance": attacks.advance,
    "stay": attacks.stay,
    "halt": attacks.halt,
    "lose": _lose,
    "search": lambda it: changes(HexOrder("search", area) for area in _areas(it)),
    "rebuild": _rebuild,
    "cancel": _cancel,
    "cancel_move": _cancel_move,
    "cancel_attack": _cancel_attack,
    "cancel_search": lambda it: [
        (("search", area), None) for area in [*_areas(it)] or it.sheet.position.scenario.areas
    ],
}
