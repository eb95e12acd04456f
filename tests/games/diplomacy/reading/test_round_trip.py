"""Every legal order reads back as itself, however we print it and whatever the map."""

import json
from random import Random

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from pbmserver.games.diplomacy.board import ARMY, FLEET, Board, Power, Province, board_named, province_of
from pbmserver.games.diplomacy.orders import (
    BUILD,
    CONVOY,
    DISBAND,
    HOLD,
    MOVE,
    RETREAT,
    SUPPORT,
    WAIVE,
    Order,
    spell,
)
from pbmserver.games.diplomacy.position import Dislodged, Position, unit_at
from pbmserver.games.diplomacy.reading import read

STANDARD = board_named("standard")
KINDS = {ARMY: "Army", FLEET: "Fleet"}


def footings(board, province):
    return [(kind, place) for kind in (ARMY, FLEET) for place in board.places(kind, province)]


def crowd(board, chance):
    usable = [province for province in board.provinces if footings(board, province)]
    units = {
        province: unit_at(chance.choice(list(board.powers)), *chance.choice(footings(board, province)))
        for province in chance.sample(usable, len(usable) * 3 // 5)
    }
    return Position(board, "F1905M", units, {})


def movement_orders(position, unit):
    def order(verb, to="", via=False, other=None):
        return Order(
            verb, unit.kind, unit.place, to, via, other.kind if other else "", other.place if other else ""
        )

    board = position.board
    yield order(HOLD)
    yield from (order(MOVE, to) for to in position.reach(unit))
    if unit.kind == ARMY:
        yield from (
            order(MOVE, to, True) for to in board.provinces if position.convoy_route(unit.province, to)
        )
    for other in position.units.values():
        if position.can_reach(unit, other.province):
            yield order(SUPPORT, other=other)
        for to in position.reach(other) if other != unit else ():
            if position.can_reach(unit, province_of(to)):
                yield from (order(SUPPORT, aim, other=other) for aim in {to, province_of(to)})
        if other.kind == ARMY and unit.province in board.waters:
            for to in board.shores[unit.province]:
                if position.can_convoy(unit.province, other.province, to):
                    yield order(CONVOY, to, other=other)


def legal_orders(board, chance, count):
    """Yield a position, a power and a legal order, for `count` units in each kind of phase."""
    position = crowd(board, chance)
    for unit in chance.sample(list(position.units.values()), count):
        yield from ((position, unit.power, order) for order in movement_orders(position, unit))
        removal = Position(board, "W1905A", position.units, {})
        yield removal, unit.power, Order(DISBAND, unit.kind, unit.place)
        ways = tuple(to for to in position.reach(unit) if province_of(to) not in position.units)
        retreat = Position(board, "F1905R", {}, {}, {unit.province: Dislodged(unit, ways)})
        yield retreat, unit.power, Order(DISBAND, unit.kind, unit.place)
        yield from ((retreat, unit.power, Order(RETREAT, unit.kind, unit.place, to)) for to in ways)
    homes = {code: province.home for code, province in board.provinces.items() if province.home}
    winter = Position(board, "W1905A", {}, homes)
    for site in chance.sample(sorted(homes), min(count, len(homes))):
        yield winter, homes[site], Order(WAIVE)
        yield from ((winter, homes[site], Order(BUILD, *footing)) for footing in footings(board, site))


def judge_line(position, power, order):
    board, kind = position.board, KINDS.get(order.kind, "")
    unit, to = f"{kind} {board.spell(order.place)}", board.spell(order.to)
    other = position.units.get(province_of(order.helped))
    nation = f"{board.powers[other.power].adjective} " if other and other.power != power else ""
    helped = f"{nation}{KINDS.get(order.helped_kind)} {board.spell(order.helped)}" + (
        f" -> {to}" if to else ""
    )
    route = position.convoy_route(order.province, order.to) if order.via else ()
    removal = f"Removes the {kind.lower()} in {board.spell(order.place)}"
    text = {
        HOLD: f"{unit} HOLD",
        MOVE: " -> ".join([unit, *map(board.spell, route), to]),
        RETREAT: f"{unit} -> {to}",
        SUPPORT: f"{unit} SUPPORT {helped}",
        CONVOY: f"{unit} CONVOY {helped}",
        DISBAND: removal if position.phase[-1] == "A" else f"{unit} DISBAND",
        BUILD: f"Builds {'an army' if order.kind == ARMY else 'a fleet'} in {board.spell(order.place)}",
        WAIVE: "Build waived",
    }[order.verb]
    return f"{board.powers[power].name}: {text}.  (*bounce*)"


def misreadings(board, chance, count):
    for position, power, order in legal_orders(board, chance, count):
        spelt = spell(board, order, position.phase[-1] == "A")
        for text in (str(order), spelt, judge_line(position, power, order)):
            reading = read(position, power, text)
            if reading.orders != (str(order),) or reading.problems:
                yield text, reading.orders, [problem.reason for problem in reading.problems]


@settings(max_examples=12, phases=[Phase.generate])
@given(st.integers(0, 2**32))
def test_every_legal_order_reads_back(seed):
    assert list(misreadings(STANDARD, Random(seed), 12)) == []


def outside_board(path):
    data = json.loads(path.read_text(encoding="utf-8"))
    provinces = {
        code: Province(
            code,
            each["name"],
            (),
            each["kind"],
            each["supply_center"],
            each.get("home_of"),
            tuple(each.get("coasts", ())),
            each.get("convoys", each["kind"] == "sea"),
        )
        for code, each in data["provinces"].items()
    }
    powers = {key: Power(key, key.title(), key.title(), "", (), ()) for key in data["units"]}
    armies, fleets = (
        {at: tuple(to) for at, to in data[key].items()} for key in ("army_adjacency", "fleet_adjacency")
    )
    return Board(path.stem, path.stem, 1901, 18, False, provinces, powers, armies, fleets, {})


@pytest.mark.parametrize("name", ["ancmed", "hundred", "modern", "world", "youngstown"])
def test_orders_read_back_on_maps_whose_codes_are_english_words(shared, name):
    board = outside_board(shared / "rules/maps" / f"{name}.json")
    assert list(misreadings(board, Random(1), 20)) == []
