from functools import partial
from random import Random

import pytest

from pbmserver.games.diplomacy.board import board_named, map_names
from pbmserver.games.diplomacy.bots.choices import Choices
from pbmserver.games.diplomacy.bots.guesses import Guesser
from pbmserver.games.diplomacy.bots.odds import fitted_odds
from pbmserver.games.diplomacy.bots.strong import choose_orders
from pbmserver.games.diplomacy.bots.trials import Trials
from pbmserver.games.diplomacy.bots.value import Valuation
from pbmserver.games.diplomacy.checks import checked_position
from pbmserver.games.diplomacy.legal import legal_orders
from pbmserver.games.diplomacy.movement import Movement
from pbmserver.games.diplomacy.orders import CONVOY, MOVE, SUPPORT, parse_order
from tests.helpers.bot_games import easy_orders, play_game
from tests.helpers.dumbbot import dumbbot_orders

STANDARD = board_named("standard")
SEEDS = range(3)
hasty = partial(choose_orders, effort=2)


def position_of(phase, units, centers, **more):
    """Take units separated by commas, and centres by spaces."""
    units = {power: text.split(", ") for power, text in units.items()}
    centers = {power: text.split() for power, text in centers.items()}
    return checked_position({"phase": phase, "units": units, "centers": centers, **more})


def orders_of(position, power, seed=0, **options):
    return sorted(map(str, choose_orders(position, power, seed, **options)))


def everything_but(centers):
    return " ".join(STANDARD.centers - set(centers.split()))


def assert_sane(position, power, texts):
    legal, orders = legal_orders(position)[power], list(map(parse_order, texts))
    assert all(order in legal[order.province] for order in orders)
    due = (
        position.builds_due(power) + position.removals_due(power) if position.phase[0] == "W" else len(legal)
    )
    assert len({order.province for order in orders}) == len(orders) == due
    if position.phase[-1] != "M":
        return
    # With nobody else on the board, every move works and every support and convoy fits an order.
    own = {unit.province: unit for unit in position.units_of(power)}
    alone = Movement(type(position)(position.board, position.phase, own, {}), {power: texts})
    assert all(alone.moved.values()), texts
    helpers = {unit for units in (*alone.supporters.values(), *alone.convoys.values()) for unit in units}
    assert helpers == {order.province for order in orders if order.verb in (SUPPORT, CONVOY)}, texts
    for order in orders:
        if order.verb == SUPPORT:
            aim = (order.to or order.helped)[:3]
            assert any(
                aim == unit.province
                or position.can_reach(unit, aim)
                or position.convoy_route(unit.province, aim)
                for unit in position.units.values()
                if unit.power != power
            ), order


@pytest.mark.parametrize("name", map_names())
def test_its_orders_are_complete_legal_and_fit_together_on_every_map(name):
    board = board_named(name)
    players = list(board.powers)[:2]
    bots = dict.fromkeys(board.powers, easy_orders) | dict.fromkeys(players, hasty)
    for position, orders, _ in play_game(board, bots, "sane", 6 if name == "standard" else 2):
        for power in orders.keys() & players:
            assert_sane(position, power, orders[power])


@pytest.mark.parametrize("name", map_names())
def test_its_orders_still_fit_together_once_rivals_have_answered(name):
    board = board_named(name)
    game = play_game(board, dict.fromkeys(board.powers, easy_orders), "answers", 3)
    *_, position = (position for position, _, _ in game if position.phase[-1] == "M")
    power = min(unit.power for unit in position.units.values())
    assert_sane(position, power, orders_of(position, power, effort=20))


def test_it_outgrows_six_bots_of_either_kind():
    for rival in (easy_orders, dumbbot_orders):
        bots = dict.fromkeys(STANDARD.powers, rival) | {"FRANCE": partial(choose_orders, effort=6)}
        *_, (_, _, end) = play_game(STANDARD, bots, "growth", 5)
        assert len(end.centers_by_power()["FRANCE"]) >= 8


def test_playing_only_the_touched_groups_agrees_with_playing_the_whole_phase():
    random = Random(1)
    for position, _, _ in play_game(STANDARD, dict.fromkeys(STANDARD.powers, easy_orders), "groups", 5):
        if position.phase[-1] == "M":
            guessers = {power: Guesser(Choices(position, power), "ENGLAND") for power in STANDARD.powers}
            ours = guessers.pop("ENGLAND")
            theirs = {power: random.choice(guesser.guesses(5, random)) for power, guesser in guessers.items()}
            guess = {origin: order for orders in theirs.values() for origin, order in orders.items()}
            valuation = Valuation(position, "ENGLAND", 18, fitted_odds())
            trials = Trials(Choices(position, "ENGLAND"), valuation)
            trials.start(ours.guesses(1, random)[0], [guess])
            for orders in ours.guesses(5, random):
                change = dict(orders.items() - trials.orders.items())
                expected = trials.value() + trials.gain(change)
                trials.adopt(change)
                everyone = {
                    power: list(each.values()) for power, each in (theirs | {"ENGLAND": orders}).items()
                }
                movement = Movement(position, everyone)
                units, beaten = movement.outcome()
                total = valuation.total(units.values())
                total += sum(valuation.dislodged_mark(beaten[at].unit, movement.winner(at)) for at in beaten)
                assert trials.value() == valuation.value(total) == pytest.approx(expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_england_lands_an_army_abroad_by_1902(seed):
    bots = dict.fromkeys(STANDARD.powers, dumbbot_orders) | {"ENGLAND": partial(choose_orders, effort=8)}
    armies = {
        unit.province
        for _, _, after in play_game(STANDARD, bots, f"england {seed}", 2)
        for unit in after.units_of("ENGLAND")
        if unit.kind == "A"
    }
    assert armies - {"CLY", "EDI", "LON", "LVP", "WAL", "YOR"}


def test_it_convoys_through_a_chain_of_fleets():
    position = position_of(
        "S1905M", {"ENGLAND": "A LVP, F NAO, F NWG, F BAR"}, {"ENGLAND": everything_but("MOS WAR")}
    )
    assert "A LVP - STP VIA" in orders_of(position, "ENGLAND")


def test_it_supports_an_attack_on_a_held_centre():
    position = position_of(
        "F1903M", {"FRANCE": "A NAF, F TYS", "ITALY": "A TUN"}, {"FRANCE": "NAP ROM", "ITALY": "TUN"}
    )
    verbs = {order.verb: order.to for order in choose_orders(position, "FRANCE", 0)}
    assert verbs == {MOVE: "TUN", SUPPORT: "TUN"}


def test_it_stays_in_a_new_centre_through_the_fall():
    position = position_of("F1901M", {"ITALY": "F TUN"}, {"ITALY": "ROM"})
    assert orders_of(position, "ITALY") == ["F TUN H"]


def test_it_covers_a_threatened_centre():
    position = position_of(
        "F1902M", {"RUSSIA": "A LVN", "GERMANY": "A SIL"}, {"RUSSIA": "WAR MOS STP", "GERMANY": "BER MUN KIE"}
    )
    assert orders_of(position, "RUSSIA") == ["A LVN - WAR"]


def test_where_it_must_guess_it_varies_its_attack():
    centers = {"FRANCE": "PAR MAR BRE", "GERMANY": "MUN KIE BER BEL"}
    position = position_of("F1903M", {"FRANCE": "A GAS", "GERMANY": "A BUR"}, centers)
    attacks = {orders_of(position, "GERMANY", seed)[0] for seed in range(20)}
    assert attacks == {"A BUR - PAR", "A BUR - MAR"}


def test_where_it_must_guess_it_varies_its_defence():
    centers = {"FRANCE": "PAR MAR BRE SPA POR", "GERMANY": "MUN KIE BER BEL"}
    position = position_of("F1903M", {"FRANCE": "A GAS", "GERMANY": "A BUR"}, centers)
    covered = {orders_of(position, "FRANCE", seed)[0] for seed in range(20)}
    assert covered >= {"A GAS - PAR", "A GAS - MAR"}


def test_it_keeps_its_last_centre_rather_than_chase_the_leader():
    centers = {
        "GERMANY": "MUN STP MOS WAR SEV RUM BUL CON ANK SMY GRE SER BUD NWY SWE BEL HOL",
        "ITALY": "TUN",
    }
    position = position_of("F1910M", {"FRANCE": "F TUN", "GERMANY": "A MOS"}, centers)
    assert orders_of(position, "FRANCE") == ["F TUN H"]


def test_it_leaves_a_home_centre_free_for_a_build():
    position = position_of("F1901M", {"TURKEY": "A BUL, A SMY"}, {"TURKEY": "SMY GRE SER"})
    assert "A SMY H" not in orders_of(position, "TURKEY")


@pytest.mark.parametrize(
    ("leader", "other", "prize"), [("GERMANY", "ITALY", "MUN"), ("ITALY", "GERMANY", "BEL")]
)
def test_it_turns_on_a_leader_who_nears_victory(leader, other, prize):
    far = "STP MOS WAR SEV RUM BUL CON ANK SMY GRE SER BUD NWY SWE"
    centers = {"FRANCE": "PAR MAR BRE", "GERMANY": "MUN", "ITALY": "BEL"}
    centers[leader] += f" {far}"
    position = position_of("F1908M", {"FRANCE": "A BUR", leader: "A MOS", other: "A APU"}, centers)
    assert orders_of(position, "FRANCE") == [f"A BUR - {prize}"]


def test_a_game_with_a_lower_goal_has_its_leader_sooner():
    centers = {"FRANCE": "PAR MAR BRE", "ITALY": "BEL STP MOS WAR SEV RUM", "GERMANY": "MUN"}
    position = position_of("F1904M", {"FRANCE": "A BUR"}, centers)
    assert orders_of(position, "FRANCE") == ["A BUR - MUN"]
    assert orders_of(position, "FRANCE", victory_centers=7) == ["A BUR - BEL"]


def test_it_retreats_into_a_centre_and_never_two_units_to_one_place():
    dislodged = {"FRANCE": {"A BUR": ["BEL", "GAS", "PIC"], "A RUH": ["BEL", "HOL"], "F NTH": ["HOL"]}}
    position = position_of(
        "F1903R", {"GERMANY": "A BUR, A RUH, F NTH"}, {"FRANCE": "PAR"}, dislodged=dislodged
    )
    orders = choose_orders(position, "FRANCE", 0)
    assert {"BEL", "HOL"} <= {order.to for order in orders}
    assert len({order.to for order in orders}) == 3


def test_it_builds_what_can_reach_the_enemy():
    island = position_of("W1902A", {"ENGLAND": "A YOR, A WAL"}, {"ENGLAND": "LON EDI LVP"})
    assert [order.kind for order in choose_orders(island, "ENGLAND", 0)] == ["F"]
    centers = {"FRANCE": everything_but("MUN WAR VIE BUD")}
    inland = position_of("W1909A", {"FRANCE": "F MAO"}, centers)
    assert [order.kind for order in choose_orders(inland, "FRANCE", 0)] == ["A", "A", "A"]


def test_it_removes_the_unit_that_is_doing_least():
    position = position_of(
        "W1904A",
        {"AUSTRIA": "A VIE, A BUD, F NAO", "RUSSIA": "A GAL, A RUM"},
        {"AUSTRIA": "VIE BUD", "RUSSIA": "RUM WAR"},
    )
    assert orders_of(position, "AUSTRIA") == ["F NAO D"]


def test_a_power_with_nothing_to_order_gives_no_orders():
    assert orders_of(position_of("S1905M", {"FRANCE": "A PAR"}, {}), "ITALY") == []
