"""What each rule of grammar/hex.lark changes in the orders on file."""

from collections.abc import Callable, Iterator
from typing import get_args

from pbmserver.games.hex.orders import HexOrder, Kind, series
from pbmserver.games.hex.reading import attacks, moves
from pbmserver.games.hex.reading.lexicon import own
from pbmserver.games.hex.reading.moves import changes
from pbmserver.games.hex.reading.subjects import Change, HexSheet, Subjects, UnclearOrder, is_everybody
from pbmserver.reading import OrderPhrase, Statement, has

_CONDITIONAL = ("retreat", "lose", "advance")


def interpret(sheet: HexSheet, statement: Statement, phrase: OrderPhrase) -> list[Change]:
    """Return the one reading of an order, or raise `UnclearOrder`."""
    _check_start(sheet, statement, phrase)
    readings, refusals = dict[frozenset[Change], list[Change]](), []
    for parse in phrase.parses:
        it = Subjects(sheet, statement, parse)
        try:
            found = [(slot, order and _plain(sheet, order)) for slot, order in _RULES[parse.rule](it)]
            _check_conditions(it, found)
            readings[frozenset(found)] = [*_replaced(it, found), *found]
        except UnclearOrder as unclear:
            refusals.append(unclear)
    if len(readings) > 1:
        readings.pop(frozenset(), None)  # "Stop the 3rd at F-5" is a move, not a hold where its move ends.
    if len(readings) > 1:
        spelt = ("; ".join(str(order) for _, order in found if order) for found in readings.values())
        raise UnclearOrder("This can be read in two ways.", *filter(None, spelt))
    if not readings:
        raise refusals[0]
    return readings.popitem()[1]


def _plain(sheet: HexSheet, order: HexOrder) -> HexOrder:
    """A move to the unit's own hex is a hold."""
    stays = order.kind == "move" and order.hexes == (sheet.own[order.unit].at,)
    return HexOrder("move", order.unit) if stays else order


def _check_start(sheet: HexSheet, statement: Statement, phrase: OrderPhrase) -> None:
    """Refuse what may be the end of a list: "3dr and 20th to E-6", "don't move 3rd and 20th a hex east"."""
    before, first = statement.line.tokens[max(0, phrase.at - 2) : phrase.at], phrase.tokens[:1]
    if not has(before[1:], "AND"):
        return
    if not before[0].kinds and has(first, "UNIT"):
        raise UnclearOrder(f'"{before[0].text[:40]}" is not one of your units.')
    earlier = sheet.said[-1].statement.tokens if sheet.said else ()
    listed = has(before[:1], "UNIT") and has(first, "UNIT") and has(earlier, "NOT", "CALL_OFF")
    if before[0] in earlier[-1:] and (listed or (has(earlier, "NOT") and has(first, "ATTACK", "ADVANCE"))):
        raise UnclearOrder("It is not clear whether you want this or not. Write it on a line of its own.")


def _check_conditions(it: Subjects, found: list[Change]) -> None:
    """An "if we win" or an "if beaten" cannot lead on to an order that has to be carried out first."""
    led = any(has(said.statement.tokens[:1], "IF", "IF_NEEDED", "IF_BEATEN") for said in it.in_sentence)
    if (led or it.is_conditional()) and any(kind not in _CONDITIONAL for (kind, _), _ in found):
        raise UnclearOrder("It depends on a condition. Only an advance or a retreat can wait for a battle.")


def _replaced(it: Subjects, found: list[Change]) -> list[Change]:
    """Strike the order of the 1st in "2nd to C-5 instead of the 1st". If no unit is named, ask."""
    statement, given = it.statement, [order for _, order in found if order]
    units, aims = {order.unit for order in given}, {(o.kind, o.hexes, o.foes) for o in given}
    others = [order for order in it.sheet.orders.values() if order.unit not in units]
    rivals = [o for o in others if (o.kind, o.hexes, o.foes) in aims and (o.hexes or o.kind == "advance")]
    if old := statement.replaces:
        named = {name for word in old.tokens if "UNIT" in word.kinds for name in own(word)}
        if named & units and not old.phrase:
            raise UnclearOrder("It both names and excludes a unit. Name only those that are meant.")
        hexes = {word.value for word in old.tokens if "HEX" in word.kinds}
        struck = [o for o in others if hexes & {*o.hexes}] if hexes else rivals
        return [(order.slot, None) for order in struck if order.unit in named]
    words = {word.word for word in statement.line.tokens if word.text in statement.sentence}
    leading = [word.word for word in statement.lead[-2:]]
    only = "only" in leading or leading == ["just", "the"]
    correcting = only or has(statement.lead, "REVISE") or "instead" in words
    if rivals and correcting and it.subject and words.isdisjoint(("too", "also", "as well")):
        reason = (
            f'Is this in place of "{rivals[0]}"? Send it again by itself, or with "cancel {rivals[0].unit}".'
        )
        raise UnclearOrder(reason)
    return []


def _lose(it: Subjects) -> list[Change]:
    words = [word.word for word in it.words(it.parse, "RANK")] or ["first"]
    ranks = [word if word in ("first", "last") else "" for word in words]
    ranked = zip(it.parties(), ranks, strict=True)
    return changes([HexOrder("lose", unit.name, rank=rank) for units, rank in ranked for unit in units])


def _areas(it: Subjects) -> Iterator[str]:
    areas, board = it.sheet.position.scenario.areas, it.sheet.position.board
    for part in it.parse.find("area"):
        (word,) = it.words(part)
        around = [name for name in sorted(areas) if word.value in (name, *board.region(areas[name]))]
        if len(around) != 1:
            raise UnclearOrder(
                f"Name an area: {series(around or sorted(areas), 'or') or 'this game has none'}."
            )
        yield around[0]


def _rebuild(it: Subjects) -> list[Change]:
    words, position = it.words(it.parse, "UNIT"), it.sheet.position
    if has(words, "GROUP"):
        raise UnclearOrder("Name each unit that is to be rebuilt.")
    units, cities = [it.named(word)[0] for word in words], it.hexes("post") or position.depots(it.sheet.side)
    if len(cities) != 1:
        readings = (f"rebuild {units[0].name} at {position.board.places[at]}" for at in cities)
        raise UnclearOrder("Say in which city." if cities else "You hold no city to rebuild in.", *readings)
    return changes([HexOrder("rebuild", unit.name, (cities[0],)) for unit in units])


def cancelled(sheet: HexSheet, names: list[str]) -> list[Change]:
    """Clear every slot of some units, or areas."""
    # A unit that is told to hold has been ordered, so its side is not silent and its team knows by whom.
    ordered = [name for name in names if {("move", name), ("attack", name)} & sheet.orders.keys()]
    cleared: list[Change] = [((kind, name), None) for name in names for kind in get_args(Kind)]
    return [*cleared, *changes([HexOrder("move", name) for name in ordered])]


def everything(sheet: HexSheet) -> list[str]:
    return [*sheet.own, *sheet.position.scenario.areas]


def _cancel(it: Subjects) -> list[Change]:
    if not it.subject or it.subject.leaves("REST"):
        raise UnclearOrder('This takes back no order. To do that, name the unit, as in "cancel 3rd".')
    if is_everybody(it.subject) and not it.subject.find("spared"):
        return cancelled(it.sheet, everything(it.sheet))
    names = [unit.name for unit in it.actors()]
    if any(word.word in ("move", "moves") for word in it.words(it.parse, "ORDERS")):
        return changes([HexOrder("move", name) for name in names])
    return cancelled(it.sheet, names)


def _cancel_move(it: Subjects) -> list[Change]:
    bound = [order.unit for order in it.sheet.given("move") if list(order.hexes[-1:]) == it.hexes("goal")]
    names = [unit.name for word in it.words(it.parse, "UNIT") for unit in it.named(word)] or bound
    if not names or not {*names} <= {*bound}:
        raise UnclearOrder("There is no such move on file, so nothing has changed.")
    return changes([HexOrder("move", name) for name in names])


def _cancel_attack(it: Subjects) -> list[Change]:
    sheet, targets, denied = it.sheet, it.targets(), bool(it.parse.leaves("NOT"))
    subjects = [part for part in it.parse.find("subject") if not part.leaves("THEY")]
    units = [unit for part in subjects for unit in it.listed(part, after_moving=True)]
    if not subjects and denied and it.in_sentence:
        units = it.actors()
    aimed = [order for order in sheet.given("attack") if not targets or {*targets} & {*sheet.aim(order)}]
    aimed = [order for order in aimed if not units or sheet.own[order.unit] in units]
    single = not units and not targets and it.words(it.parse, "ATTACK", "BATTLE")[0].word[-1] != "s"
    if single and len({sheet.aim(order) for order in aimed}) > 1:
        raise UnclearOrder(
            'You have ordered more than one attack. Name it, as in "cancel the attack on R-18".'
        )
    if not aimed and not denied:
        raise UnclearOrder("There is no such attack on file.")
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
    "search": lambda it: changes([HexOrder("search", area) for area in _areas(it)]),
    "rebuild": _rebuild,
    "cancel": _cancel,
    "cancel_move": _cancel_move,
    "cancel_attack": _cancel_attack,
    "cancel_search": lambda it: [
        (("search", area), None) for area in [*_areas(it)] or it.sheet.position.scenario.areas
    ],
}
