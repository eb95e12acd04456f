"""Every legal order reads back as itself, however we print it and whatever the map."""

import json
from random import Random

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from pbmserver.games.diplomacy.board import Board, Power, Province, board_named, province_of
from pbmserver.games.diplomacy.orders import (
    BUILD,
    DISBAND,
    RETREAT,
    WAIVE,
    Order,
    spell,
)
from pbmserver.games.diplomacy.position import Dislodged, Position, unit_at
from pbmserver.games.diplomacy.reading import read
from tests.games.diplomacy.reading.order_texts import judge_line, movement_orders, possible_units

STANDARD = board_named("standard")


def crowded_position(board, random):
    usable = [province for province in board.provinces if possible_units(board, province)]
    units = {
        province: unit_at(random.choice(list(board.powers)), *random.choice(possible_units(board, province)))
        for province in random.sample(usable, len(usable) * 3 // 5)
    }
    return Position(board, "F1905M", units, {})


def legal_orders(board, random, count):
    """Yield a position, a power and a legal order, for `count` units in each kind of phase."""
    position = crowded_position(board, random)
    for unit in random.sample(list(position.units.values()), count):
        yield from ((position, unit.power, order) for order in movement_orders(position, unit))
        removal = Position(board, "W1905A", position.units, {})
        yield removal, unit.power, Order(DISBAND, unit.kind, unit.place)
        ways = tuple(to for to in position.reach(unit) if province_of(to) not in position.units)
        retreat = Position(board, "F1905R", {}, {}, {unit.province: Dislodged(unit, ways)})
        yield retreat, unit.power, Order(DISBAND, unit.kind, unit.place)
        yield from ((retreat, unit.power, Order(RETREAT, unit.kind, unit.place, to)) for to in ways)
    homes = {code: province.home for code, province in board.provinces.items() if province.home}
    winter = Position(board, "W1905A", {}, homes)
    for site in random.sample(sorted(homes), min(count, len(homes))):
        yield winter, homes[site], Order(WAIVE)
        yield from (
            (winter, homes[site], Order(BUILD, *kind_and_place))
            for kind_and_place in possible_units(board, site)
        )


def misreadings(board, random, count):
    for position, power, order in legal_orders(board, random, count):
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
