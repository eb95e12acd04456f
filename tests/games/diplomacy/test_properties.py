"""What must hold in any position, tried on crowded corners of the map with orders that often fit."""

from hypothesis import given, settings
from hypothesis import strategies as st

from pbmserver.games.diplomacy.board import ARMY, FLEET, board_named, province_of
from pbmserver.games.diplomacy.checks import checked_position
from pbmserver.games.diplomacy.orders import CONVOY, HOLD, MOVE, SUPPORT, Order, parse_order
from pbmserver.games.diplomacy.position import Position, unit_at
from pbmserver.games.diplomacy.reports import results_event
from pbmserver.games.diplomacy.turn import play

BOARD = board_named("standard")
battles = st.randoms(use_true_random=True).map(lambda random: (*battle(random), random))


def battle(random):
    distance = BOARD.distances([random.choice(["NTH", "ENG", "ION", "MAO", "BLA", "BAL", "MUN"])])
    region = sorted(province for province, steps in distance.items() if steps <= 2)
    units = {}
    for province in random.sample(region, len(region) * 4 // 5):
        choices = [(kind, place) for kind in (ARMY, FLEET) for place in BOARD.places(kind, province)]
        units[province] = unit_at(random.choice(list(BOARD.powers)[:4]), *random.choice(choices))
    position = Position(BOARD, "F1901M", units, Position.opening(BOARD).centers)
    given = {}
    for unit in units.values():
        if random.random() < (0.2 if unit.province in BOARD.waters else 0.5):
            overseas = [to for to in region if unit.kind == ARMY and position.convoy_route(unit.province, to)]
            via = bool(overseas) and random.random() < 0.6
            to = random.choice(overseas if via else position.reach(unit))
            given[unit] = Order(MOVE, unit.kind, unit.place, to, via)
    moves = list(given.values())
    for unit in units.values():
        given.setdefault(unit, helping_order(position, unit, moves, random))
    orders = {}
    for unit, order in given.items():
        orders.setdefault(unit.power, []).append(str(order))
    return position, orders


def helping_order(position, unit, moves, random):
    def helping(verb, other, to=""):
        return Order(verb, unit.kind, unit.place, to, False, other.kind, other.place)

    convoys = [
        helping(CONVOY, m, m.to) for m in moves if position.can_convoy(unit.province, m.province, m.to)
    ]
    supports = [helping(SUPPORT, m, m.to) for m in moves if position.can_reach(unit, province_of(m.to))] * 3
    supports += [helping(SUPPORT, u) for u in position.units.values() if position.can_reach(unit, u.province)]
    return random.choice(convoys or [*supports, Order(HOLD, unit.kind, unit.place)])


def shuffled(items, random):
    return random.sample(list(items), len(items))


def retreat_orders(position, random):
    orders = {}
    for unit, retreats in sorted(position.dislodged.values()):
        orders.setdefault(unit.power, []).append(f"{unit.text} R {random.choice(retreats)}")
    return orders


@settings(max_examples=300)
@given(battles)
def test_the_sequence_of_powers_units_and_orders_does_not_matter(case):
    position, orders, random = case
    units = dict(shuffled(position.units.items(), random))
    mixed = {power: shuffled(orders[power], random) for power in shuffled(orders, random)}
    after, resolution = play(position, orders)
    again, other = play(Position(BOARD, position.phase, units, position.centers), mixed)
    assert again == after
    assert results_event(other).data["orders"] == results_event(resolution).data["orders"]


@settings(max_examples=300)
@given(battles)
def test_no_two_units_share_a_province_and_none_vanishes(case):
    position, orders, random = case
    after, movement = play(position, orders)
    ends = [movement.targets[p] if movement.moved.get(p) else p for p in position.units]
    beaten = [p for p in position.units if not movement.moved.get(p) and movement.winner(p)]
    assert sorted(ends) == sorted([*after.units, *beaten])
    assert all(position.units[p].power != after.units[p].power for p in beaten)
    assert checked_position(after.to_json()) == after
    if after.dislodged:
        final, _ = play(after, retreat_orders(after, random))
        assert final.units.items() >= after.units.items()


@settings(max_examples=300)
@given(battles)
def test_a_move_succeeds_exactly_if_it_is_stronger_than_all_that_opposes_it(case):
    _, movement = play(*case[:2])
    for origin, target in movement.targets.items():
        attack, defence = movement.clash(origin)
        rivals = [movement.prevention(rival) for rival in movement.attackers[target] if rival != origin]
        arrives = origin not in movement.convoys or bool(movement.arrives(origin))
        assert movement.moved[origin] == (arrives and attack > max([defence, *rivals]))


@given(battles)
def test_canonical_orders_read_back_as_themselves(case):
    for texts in case[1].values():
        assert [str(parse_order(text)) for text in texts] == texts


WORDS = [
    "A",
    "F",
    "PAR",
    "BRE",
    "STP/SC",
    "SPA/XC",
    "SWI",
    "XYZ",
    "ENG",
    "-",
    "S",
    "C",
    "H",
    "R",
    "D",
    "B",
    "VIA",
]
nonsense = st.builds(
    "{} {} {}".format,
    st.sampled_from(["A PAR", "F BRE", "BRE", "A BRE/NC", "A MUN", "A XYZ"]),
    st.sampled_from("-SCHRDB"),
    st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join),
)


@settings(max_examples=300)
@given(st.sampled_from(["S1901M", "W1901A"]), st.lists(nonsense | st.text(max_size=9), max_size=6))
def test_nonsense_harms_nobody_else_and_can_be_reported(phase, texts):
    opening = Position.opening(BOARD)
    position = Position(BOARD, phase, opening.units, {**opening.centers, "BEL": "FRANCE"})
    after, resolution = play(position, {"FRANCE": texts})
    assert after.units_of("GERMANY") == opening.units_of("GERMANY")
    assert all(order["reason"] for order in results_event(resolution).data["orders"])
