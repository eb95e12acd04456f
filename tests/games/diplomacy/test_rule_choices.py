"""Each rule choice, under its number in the DATC. Every unit is named by its order."""

import pytest

from pbmserver.games.diplomacy.board import board_named
from pbmserver.games.diplomacy.checks import checked_position
from pbmserver.games.diplomacy.orders import parse_order
from pbmserver.games.diplomacy.turn import play
from pbmserver.games.diplomacy.verdicts import verdicts
from tests.games.diplomacy.sample_game import DiplomacyGame

POWERS = {power.initial: key for key, power in board_named("standard").powers.items()}


def lists(text):
    """Read "F: A PAR H, A MAR H; G: A MUN H"."""
    parts = (part.split(": ") for part in text.split("; ") if part)
    return {POWERS[initial]: items.split(", ") for initial, items in parts}


def move(orders, units=""):
    standing = lists(units) or {
        power: sorted({" ".join(text.split()[:2]) for text in texts})
        for power, texts in lists(orders).items()
    }
    return play(checked_position({"phase": "S1901M", "units": standing}), lists(orders))


def winter(centers, units, orders):
    position = checked_position({"phase": "W1901A", "units": lists(units), "centers": lists(centers)})
    return {unit.text for unit in play(position, lists(orders))[0].units.values()}


def arrivals(position, movement):
    return {
        position.units[movement.targets[origin]].text for origin, moved in movement.moved.items() if moved
    }


MOVES = {
    "equal forces bounce": ("F: A PAR - BUR; G: A MUN - BUR", ""),
    "support wins": ("F: A PAR - BUR, A MAR S A PAR - BUR; G: A MUN - BUR", "A BUR"),
    "support is cut": ("F: A PAR - BUR, A MAR S A PAR - BUR; G: A MUN - BUR; I: A PIE - MAR", ""),
    "no cut by one's own": ("F: A PAR - BUR, A MAR S A PAR - BUR, A SPA - MAR; G: A BUR H", "A BUR"),
    "no cut from the target": ("F: A PAR - BUR, A MAR S A PAR - BUR; G: A BUR - MAR", "A BUR"),
    "no self-dislodgement": ("F: A PAR - BUR, A MAR S A PAR - BUR, A BUR H", ""),
    "no help against one's own": ("F: A MAR S A MUN - BUR, A BUR H; G: A MUN - BUR", ""),
    "no swap by land": ("F: A PAR - BUR, A BUR - PAR", ""),
    "a ring goes round": ("F: A PAR - BUR, A BUR - GAS, A GAS - PAR", "A BUR, A GAS, A PAR"),
    "a ring is jammed": ("F: A PAR - BUR, A BUR - GAS, A GAS - PAR; G: A MUN - BUR", ""),
    "a beleaguered unit stays": (
        "F: A PAR - BUR, A MAR S A PAR - BUR; G: A MUN - BUR, A RUH S A MUN - BUR; I: A BUR H",
        "",
    ),
    "4.A.1 one route is enough": (
        "E: A LON - BEL, F NTH C A LON - BEL, F ENG C A LON - BEL; F: F BRE - ENG, F MAO S F BRE - ENG",
        "A BEL, F ENG",
    ),
    "4.A.1 the only route": (
        "E: A LON - BEL, F ENG C A LON - BEL; F: F BRE - ENG, F MAO S F BRE - ENG",
        "F ENG",
    ),
    "4.A.2 paradox": ("E: F WAL - ENG, F LON S F WAL - ENG; F: A BRE - LON, F ENG C A BRE - LON", "F ENG"),
    "4.A.2 a bystander's convoy sails": (
        "E: F WAL - ENG, F LON S F WAL - ENG; F: A BRE - LON, F ENG C A BRE - LON; "
        "I: A NAP - TUN, F ION C A NAP - TUN; T: F AEG - ION",
        "F ENG, A TUN",
    ),
    "4.A.3 own fleet": ("E: A NWY - SWE, F SKA C A NWY - SWE; R: A SWE - NWY", "A SWE, A NWY"),
    "4.A.3 foreign fleet": ("E: A NWY - SWE; R: A SWE - NWY, F SKA C A NWY - SWE", ""),
    "4.A.3 VIA": ("E: A NWY - SWE VIA; R: A SWE - NWY, F SKA C A NWY - SWE", "A SWE, A NWY"),
    "4.A.3 no falling back": ("E: A NWY - SWE VIA, F SKA H", ""),
    "4.A.4": (
        "I: A ROM - NAP VIA, F TYS C A ROM - NAP; T: A APU - ROM, F NAP S A APU - ROM; F: A TUS - ROM",
        "A ROM",
    ),
    "4.A.6": ("E: A LON - ENG - BEL, F NTH C A LON - BEL", "A BEL"),
    "4.A.7 head to head": (
        "F: A PAR - BUR, A MAR S A PAR - BUR, A BRE - PAR; G: A BUR - PAR",
        "A BUR, A PAR",
    ),
    "4.A.7 by convoy": (
        "E: A NWY - SWE VIA, F SKA C A NWY - SWE, F DEN S A NWY - SWE, F NTH - NWY; R: A SWE - NWY",
        "A SWE",
    ),
    "4.B.1": ("F: F MAO - SPA", ""),
    "4.B.2": ("F: F GAS - SPA", "F SPA/NC"),
    "4.B.3": ("F: F GAS - SPA/SC", ""),
    "4.B.4 no coast": ("F: F MAO - SPA/NC, F POR S F MAO - SPA; I: A SPA H", "F SPA/NC"),
    "4.B.4 other coast": ("F: F MAO - SPA/NC, F POR S F MAO - SPA/SC; I: A SPA H", ""),
    "4.B.4 inferred coast": ("F: F GAS - SPA, F POR S F GAS - SPA/NC; I: A SPA H", "F SPA/NC"),
    "4.B.6 needless": ("F: A GAS - SPA/SC, F POR S A GAS - SPA/NC; I: A SPA H", "A SPA"),
    "4.B.6 unknown": ("F: F GAS - SPA/WC, F BRE - PIC/NC", "F SPA/NC, F PIC"),
    "4.D.3": ("F: A PAR - MUN, A PAR - BUR, A PAR - PIC", "A BUR"),
    "4.D.3 an impossible support": (
        "F: A PAR S A BUR, A PAR S A MOS - BUR, A PAR - PIC; R: A MOS H",
        "A PIC",
    ),
    "4.E.1 an impossible move holds": (
        "F: A PIC - LON, A PAR S A PIC; G: A BEL - PIC, A BUR S A BEL - PIC",
        "",
    ),
    "4.E.1 a possible move does not": (
        "F: A PIC - LON, A PAR S A PIC; G: A BEL - PIC, A BUR S A BEL - PIC, F ENG H",
        "A PIC",
    ),
    "4.E.1 a fleet that no route needs": (
        "F: A MAR - SPA, F WES C A MAR - SPA; I: A SPA - MAR, F LYO C A MAR - SPA",
        "",
    ),
    "4.E.3": ("F: A PAR H, A MAR S A PAR - BUR, A BRE H, F ENG C A BRE - LON", ""),
}


@pytest.mark.parametrize(("orders", "expected"), MOVES.values(), ids=MOVES)
def test_who_arrives(orders, expected):
    assert arrivals(*move(orders)) == set(filter(None, expected.split(", ")))


MISNAMED = {
    "4.B.5": ("F: F SPA/SC", "F: F SPA/NC - LYO", {"F LYO"}),
    "4.C.1": ("F: A PAR, A MAR; G: A BUR", "F: PAR - BUR, MAR S PAR - BUR", {"A BUR"}),
    "4.C.2, 4.C.5": ("F: A PAR; I: A MAR; G: A BUR", "F: F PAR - BUR; I: F MAR S F PAR - BUR", {"A BUR"}),
    "4.D.9": (
        "F: A PAR, A MAR; G: A MUN; I: A BUR",
        "F: A PAR - BUR, A MAR S A PAR - BUR; G: A MUN S A BUR",
        set(),
    ),
    "4.E.5": ("F: A PAR; G: A MUN", "G: A PAR - BUR", set()),
}


@pytest.mark.parametrize(("units", "orders", "expected"), MISNAMED.values(), ids=MISNAMED)
def test_orders_that_do_not_match_the_units(units, orders, expected):
    assert arrivals(*move(orders, units)) == expected


def test_4_e_4_orders_are_not_repeated():
    game = DiplomacyGame()
    game.play(France="A PAR - BUR", Germany="A MUN - BUR")
    game.play(Germany="A MUN H")
    assert "A PAR" in game.position["units"]["FRANCE"]


def test_no_retreat_to_the_attackers_origin_an_occupied_province_or_a_standoff():
    position, _ = move("F: A PAR - BUR, A MAR S A PAR - BUR, A BRE - PIC; G: A BUR H; E: F ENG - PIC")
    assert position.dislodged["BUR"].retreats == ("BEL", "GAS", "MUN", "RUH")


def test_4_a_5_a_retreat_may_go_where_a_convoyed_attacker_came_from():
    position, _ = move("E: A NWY - SWE VIA, F SKA C A NWY - SWE, F DEN S A NWY - SWE; R: A SWE H")
    assert position.dislodged["SWE"].retreats == ("FIN", "NWY")


def test_a_unit_with_no_retreat_is_destroyed_at_once():
    position, _ = move("F: F MAO - POR, A SPA S F MAO - POR; I: F POR H")
    assert (position.phase, position.dislodged, len(position.units)) == ("F1901M", {}, 2)


@pytest.mark.parametrize(
    ("orders", "survivors"),
    [
        ("G: A BUR R MUN; I: A TYR R BOH", {"MUN", "BOH"}),
        ("G: A BUR R MUN; I: A TYR R MUN", set()),
        ("G: A BUR R PAR, A BUR - RUH, A BUR R MUN; I: A TYR D, A TYR R BOH", {"RUH"}),
        ("G: A TYR R BOH", set()),
    ],
)
def test_retreats(orders, survivors):
    before, _ = move(
        "F: A PAR - BUR, A MAR S A PAR - BUR; G: A BUR H; I: A TYR H; A: A VIE - TYR, A TRI S A VIE - TYR"
    )
    assert play(before, lists(orders))[0].units.keys() - before.units.keys() == survivors


WINTERS = {
    "4.B.7": ("R: STP", "", "R: F STP B", ""),
    "4.B.7 with a coast": ("R: STP", "", "R: F STP/NC B", "F STP/NC"),
    "4.B.6": ("R: STP, SEV", "", "R: A STP/NC B, F SEV/SC B", "A STP, F SEV"),
    "4.C.3": ("R: MOS, SEV", "", "R: MOS B, SEV B", "A MOS"),
    "4.C.4": ("R: MOS", "", "R: F MOS B", ""),
    "4.D.4": ("R: MOS, WAR", "R: A UKR", "R: A SEV B, A WAR B, A MOS B", "A UKR, A WAR"),
    "4.D.5": ("R: SEV, MOS", "", "R: F SEV B, A SEV B, A MOS B", "F SEV, A MOS"),
    "4.D.6": ("R: MOS", "R: A UKR, A LVN", "R: A FIN D, A UKR D, A LVN D", "A LVN"),
    "4.D.7": ("R: MOS, WAR", "", "", ""),
    "4.D.7 a waiver uses a build": ("R: MOS", "", "R: WAIVE, A MOS B", ""),
    "only at home": ("R: RUM, MOS", "R: A MOS", "R: A RUM B, A MOS B", "A MOS"),
    "no swapping of units": ("R: MOS", "R: A UKR", "R: A UKR D, A MOS B", "A UKR"),
    "4.D.8 farthest from any owned centre": ("R: TUN", "R: A MOS, A NAP", "", "A NAP"),
    "4.D.8 fleets first": ("R: MOS", "R: A LVN, F SEV", "", "A LVN"),
    "4.D.8 by name, not by code": ("R: STP", "R: F BOT, F FIN", "", "F BOT"),
    "4.D.8 no centres": ("F: PAR", "R: A MOS, F SEV", "", ""),
}


@pytest.mark.parametrize(("centers", "units", "orders", "expected"), WINTERS.values(), ids=WINTERS)
def test_winter(centers, units, orders, expected):
    assert winter(centers, units, orders) == set(filter(None, expected.split(", ")))


REASONS = [
    (MOVES["support is cut"][0], "MAR", ("cut",), "support cut from Piedmont"),
    (MOVES["support wins"][0], "MUN", ("bounce",), "bounced, 1 against 2 from Paris"),
    (MOVES["4.D.3"][0], "PAR", (), "moved unopposed"),
    (MOVES["no self-dislodgement"][0], "PAR", ("bounce",), "cannot dislodge its own unit in Burgundy"),
    (MOVES["no help against one's own"][0], "MUN", ("bounce",), "does not count against its own unit"),
    (MOVES["no cut from the target"][0], "BUR", ("bounce", "dislodged"), "dislodged from Paris, 2 against 1"),
    (MOVES["4.A.1 the only route"][0], "LON", ("no convoy",), "broken in English Channel"),
    (MOVES["4.A.2 paradox"][0], "BRE", ("no convoy",), "paradox"),
    (MOVES["4.A.3 foreign fleet"][0], "SKA", ("void",), "the army went by land"),
    (MOVES["4.A.3 no falling back"][0], "NWY", ("no convoy",), "no chain of fleets was ordered"),
    (MOVES["4.B.1"][0], "MAO", ("void",), "the coast must be named"),
    (MOVES["4.B.4 other coast"][0], "POR", ("void",), "was ordered to Spain (north coast)"),
    (
        "F: A PAR - BUR, A MAR S A PAR - BUR; G: A BUR H, A MUN S A BUR",
        "PAR",
        ("bounce",),
        "bounced, 2 against 2",
    ),
]


@pytest.mark.parametrize(("orders", "province", "notes", "reason"), REASONS)
def test_every_result_has_its_reason(orders, province, notes, reason):
    (verdict,) = (found for found in verdicts(move(orders)[1])[0] if found.order.province == province)
    assert (verdict.notes, verdict.success) == (notes, not notes)
    assert reason in verdict.reason


@pytest.mark.parametrize("text", ["", "A PAR", "A PAR -", "A PAR H BUR", "A PAR S", "F NTH C A LON", "hello"])
def test_half_an_order_is_none(text):
    assert parse_order(text) is None
