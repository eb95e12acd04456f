"""What the orders to move, hold and retreat mean, and the corrections of their hexes."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import pairwise

from pbmserver.games.hex import grid, paths
from pbmserver.games.hex.orders import HexOrder, series
from pbmserver.games.hex.position import HexUnit
from pbmserver.games.hex.reading.lexicon import point
from pbmserver.games.hex.reading.subjects import NEAR_WORDS, Change, Said, Subjects, changes, holds
from pbmserver.reading import Doubt, has, sentences, talk
from pbmserver.reading.interpreting import Unclear, same_sentence, words_before

_STEPS = {"E": (0, 1), "W": (0, -1), "NE": (-1, 1), "NW": (-1, 0), "SE": (1, 0), "SW": (1, -1)}
_CROSSING = ("across", "cross", "crosses")
_COPIED = re.compile(r".+ (?:holds +\([\d-]+ in \S+\)|at \S+ +\([\d-]+\))")
"""A line of the list to copy. Left unedited below a move, it would undo that move."""
_WHICH_ORDER = (
    "It is not clear which order this is about, so none has changed. Write it whole, with its unit."
)


def move(it: Subjects) -> list[Change]:
    goals, before = it.hexes("goal"), it.previous()
    only_origin = it.subject and list(it.parse.children[1:]) == it.parse.find("origin")
    if only_origin and it.in_sentence and (attacks := it.in_sentence[0].orders("attack")):
        # "Attack D-7 with the Tanks from D-6 and the 3rd from E-6"
        posts = [HexOrder("move", unit.name, (*it.hexes("origin"),)) for unit in it.actors()]
        coming = [order for order in posts if it.sheet.own[order.unit].at not in order.hexes]
        return changes([*coming, *(replace(attacks[0], unit=order.unit) for order in posts)])
    if not it.subject and before and before.orders("attack", "advance") and not _approaches(it, before):
        if not it.sheet.is_held(*goals):
            raise Unclear("Units move before they fight. Afterwards they can enter only the enemy's hex.")
        return changes(HexOrder("advance", unit.name, (goals[-1],)) for unit in it.actors())
    units = it.actors()
    it.check_at(units, it.hexes("origin"))
    paired = it.parse.leaves("RESPECTIVELY")
    misplaced = it.parse.leaves("PUT") and not {*it.hexes("unit")} <= {unit.at for unit in units}
    if misplaced or (paired and len(goals) != len(units)):
        raise Unclear("Give each unit its own hex.")
    if it.sheet.position.placing and _COPIED.fullmatch(it.statement.sentence):
        _check_unmoved(it, (unit.name for unit in units if goals == [unit.at]))
    ways = [(goal,) for goal in goals] if paired else [_way(it, unit) for unit in units]
    for unit, way in zip(units, ways, strict=True):
        _check_roads_named_beside(it, unit, way)
    return changes(HexOrder("move", unit.name, way) for unit, way in zip(units, ways, strict=True))


def _check_roads_named_beside(it: Subjects, unit: HexUnit, way: tuple[str, ...]) -> None:
    """Words that were not understood may forbid a road: "avoiding the Pass Road". So it is not used."""
    position, line = it.sheet.position, it.statement.line
    if position.placing or not way or not has(line.tokens, "ROAD"):
        return
    own = next((each for each in sentences.split(line) if it.statement.tokens[0] in each.tokens), None)
    clauses = [part.words for part in (own.parts if own else ()) if isinstance(part, sentences.Clause)]
    for word in (word for words in clauses if not talk.is_reason(words) for word in words):
        if "ROAD" in word.kinds:
            path = paths.route(position.board, unit, way, paths.Front.facing(position, it.sheet.side))
            road = position.scenario.roads[word.value].hexes
            if not isinstance(path, str) and any({*step} <= {*road} for step in pairwise((unit.at, *path))):
                raise Unclear(
                    f'The cheapest way uses the {word.value}. To take it, write "via the {word.value}". '
                    'To keep off it, name the hexes of another way after "via".'
                )


def _approaches(it: Subjects, before: Said) -> bool:
    """Say whether the attack just ordered needs this move: "Tanks attack D-7, moving to D-6 first"."""
    sheet, attacks = it.sheet, before.orders("attack")
    moved = {order.unit for said in sheet.recent() for order in said.orders("move")}
    ready = (o.unit in moved or sheet.touches(sheet.own[o.unit].at, sheet.aim(o)) for o in attacks)
    held = sheet.is_held(*it.hexes("goal"))
    return bool(attacks) and not held and not any(ready) and not has(it.statement.tokens, "THEN")


def place(it: Subjects) -> list[Change]:
    placed = zip(it.parties(), it.hexes("goal"), strict=True)
    return changes(HexOrder("move", unit.name, (goal,)) for units, goal in placed for unit in units)


def _way(it: Subjects, unit: HexUnit) -> tuple[str, ...]:
    first, via, stops = it.hexes("first"), it.hexes("via"), it.hexes("goal")
    if unit.status != "present":
        return ()  # Any order for it is refused, with the reason.
    if it.parse.find("leg"):
        return (_by_compass(it, unit, stops),)
    if not (first or stops):
        raise Unclear('Name the hex, as in "3rd to S-17", or give a distance, as in "two hexes east".')
    # "D4-D5-D6" starts where the unit is, or else goes hex by hex from there.
    stepwise = all(grid.distance(*step) == 1 for step in pairwise((unit.at, *first, *stops)))
    if first and stops and not stepwise:
        it.check_at([unit], first)
        first = []
    if not it.subject and has([*it.statement.lead, *it.statement.tokens], "THEN"):
        first = list(it.sheet.way(unit))
    *stops, goal = *first, *stops
    if stops and via:
        raise Unclear('Give the way either with "via" or hex by hex, not both.')
    return *stops, *(via or ([] if stops else _by_road(it, unit, goal))), goal


def _by_road(it: Subjects, unit: HexUnit, goal: str) -> list[str]:
    """Return a hex halfway along each road that the move is to follow, unless the cheapest path has it."""
    position, tokens = it.sheet.position, it.statement.tokens
    at_goal = [word for part in it.parse.find("goal") for word in it.words("SCENERY", of=part)]
    halfway = []
    for word in it.words("SCENERY", "ROAD"):
        before = [each for each in tokens[: tokens.index(word)] if "FILLER" not in each.kinds][-1:]
        passes_by = has(before, "BESIDE") or any(each.word in _CROSSING for each in before)
        if "ROAD" in word.kinds and word not in at_goal and not passes_by:
            hexes = position.scenario.roads[word.value].hexes
            on, off = (min(hexes, key=partial(grid.distance, end)) for end in (unit.at, goal))
            halfway.append(hexes[(hexes.index(on) + hexes.index(off)) // 2])
    if not halfway or position.placing:
        return []
    path = paths.route(position.board, unit, [goal], paths.Front.facing(position, it.sheet.side))
    return [] if isinstance(path, str) or {*halfway} <= {*path} else halfway


def _by_compass(it: Subjects, unit: HexUnit, stated: list[str]) -> str:
    """Return the end of a move by direction. No hex is due north or south, so an odd number has two ends."""
    ends = {grid.locate(unit.at)}
    for leg in it.parse.find("leg"):
        count, bearing = it.words("NUMBER", of=leg)[0].value, point(it.words("DIRECTION", of=leg)[0])
        length = int(count) if count.isdecimal() and len(count) < 3 else grid.COLUMNS
        sides = [_STEPS[bearing]] * 2 if bearing in _STEPS else [_STEPS[bearing + side] for side in "EW"]
        (down, across), (_, other) = sides
        shifts = {across * part + other * (length - part) for part in (length // 2, length - length // 2)}
        ends = {(row + down * length, column + shift) for row, column in ends for shift in shifts}
    if not all(1 <= row <= grid.ROWS and column > 0 for row, column in ends):
        raise Unclear("That leads off the map.")
    goals = [grid.name(*end) for end in sorted(ends)]
    if stated and stated[-1] in goals:
        return stated[-1]
    if len(goals) > 1 or stated:
        readings = (f"{unit.name} to {goal}" for goal in (*goals[:3], *stated))
        raise Unclear("That could lead to more than one hex.", *readings)
    return goals[0]


def hold(it: Subjects) -> list[Change]:
    said = {word.word for word in it.words("HOLD", "PLACED")}
    standing = said and said <= {"stand", "stands", "stays", "remains"}
    written = (slot for each in it.sheet.recent() for slot, _ in each.changes)
    if it.parse.leaves("REST") and standing and it.sheet.orders.keys() - written:
        return []  # "The rest stands" is about the orders on file.
    named = bool(it.parse.leaves("UNIT", "ALL", "REST"))
    if it.in_sentence and not named and has(it.statement.lead[-1:], "INFINITIVE"):
        return []  # "2nd to C-5 to guard Weston" only says why.
    units = it.actors()
    posts = it.hexes("post") or ([] if it.parse.find("spared") or len(units) > 1 else it.hexes("unit"))
    it.check_at(units, posts)
    # A unit may be told to hold where its move ends.
    units = [unit for unit in units if not posts or unit.at in posts]
    units = [unit for unit in units if "there" not in said or ("move", unit.name) not in it.sheet.orders]
    # In "Tanks to D-5. They will hold Weston", the second sentence may only say why.
    revised = has(words_before(it.statement, NEAR_WORDS), "REVISE", "SORRY", "TAKE_BACK")
    explains = (it.parse.find("post") or not named) and not revised
    _check_unmoved(it, (unit.name for unit in units if explains or _COPIED.fullmatch(it.statement.sentence)))
    return holds(unit.name for unit in units)


def _check_unmoved(it: Subjects, names: Iterable[str]) -> None:
    for name in names:
        move = it.sheet.orders.get(("move", name))
        if move and move.hexes and any((move.slot, move) in each.changes for each in it.sheet.said):
            raise Unclear(f'This letter also moves {name}. If it is to stay, write "cancel {name}".')


def idle(it: Subjects) -> list[Change]:
    return holds(unit.name for unit in it.sheet.present if ("move", unit.name) not in it.sheet.orders)


def ditto(it: Subjects) -> list[Change]:
    last = it.previous()
    sentence = [said for said in it.sheet.recent() if last and same_sentence(said.statement, last.statement)]
    leader = it.sheet.units(last)[:1] if last and all(said.taken for said in sentence) else []
    orders = [o for said in reversed(sentence) for o in said.orders() if leader and o.unit == leader[0].name]
    if not it.subject or not orders or (it.parse.leaves("TOO") and orders[1:]):
        raise Unclear(_WHICH_ORDER)
    return changes(replace(order, unit=unit.name) for unit in it.actors() for order in orders)


def retreat(it: Subjects) -> list[Change]:
    goal = it.goal
    if not it.parse.leaves("RETREAT") and not (goal and it.parse.leaves("BEATEN", "YIELD", "IF_BEATEN")):
        raise Unclear('Write a move like "3rd to S-17", and a retreat like "3rd retreats toward S-12".')
    if it.parse.find("beaten") or it.parse.leaves("TOWARD", "USUAL"):
        attacked = it.units_in("beaten")
        units = attacked if attacked and not it.subject else it.actors()
        if attacked and {*attacked} != {*units}:
            raise Unclear("One unit's retreat cannot depend on another's battle.")
        return changes(HexOrder("retreat", unit.name, goal) for unit in units)
    if it.subject and it.words("RETREAT")[0].value == "move":
        return move(it)
    who = series(unit.name for unit in it.actors())
    why = "That could be a move now, or where to go if beaten."
    raise Unclear(why, f"{who} to {goal[0]}", f"{who} retreats toward {goal[0]}")


def amend(it: Subjects) -> list[Change]:
    last, (goal,) = it.previous(), it.hexes("goal")
    filed = [order for order in it.sheet.orders.values() if order.hexes]
    named = {at for order in filed for at in order.hexes}
    # If it is far from the only hex on file, it may correct an order that was refused.
    if not it.sheet.said and len(named) == 1 and grid.distance(goal, named.pop()) <= 2:
        return _redirected(it, filed, goal)
    rejected = (Doubt.TAKEN_BACK, Doubt.REPORT if it.parse.leaves("PREFER") else None)
    if not last or not (last.taken or last.statement.doubt in rejected):
        raise Unclear(_WHICH_ORDER)
    # The new hex may have been meant for an earlier order whose hex is nearer.
    units = {order.unit for order in last.orders()}
    others = (
        at for said in it.sheet.recent() for o in said.orders() if o.unit not in units for at in o.hexes
    )
    gap = min((grid.distance(goal, at) for order in last.orders() for at in order.hexes), default=0)
    if not it.in_sentence and any(grid.distance(goal, at) < gap for at in others):
        raise Unclear(_WHICH_ORDER)
    return _redirected(it, last.orders(), goal)


def swap(it: Subjects) -> list[Change]:
    (wrong,), (goal,) = it.hexes("wrong"), it.hexes("goal")
    orders = [order for order in it.sheet.orders.values() if wrong in order.hexes[-1:]]
    together = any(said.orders() == orders for said in it.sheet.recent())
    if len(orders) > 1 and not together:
        raise Unclear(_WHICH_ORDER)
    return _redirected(it, orders, goal)


def _redirected(it: Subjects, orders: list[HexOrder], goal: str) -> list[Change]:
    kinds = ("attack",) if it.sheet.is_held(goal) else ("move", "retreat")
    if not orders or not all(order.kind in kinds and len(order.hexes) == 1 for order in orders):
        raise Unclear(_WHICH_ORDER)
    return changes(replace(order, hexes=(goal,)) for order in orders)
