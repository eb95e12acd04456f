"""Ranked choices, proofreading, the tests of IF, and WHAT IF."""

import pytest

from pbmserver.games.diplomacy.calendar import phase_of
from pbmserver.games.diplomacy.reading import holds, proofread, read_everyone, read_ranked
from pbmserver.ruleset import Problem
from tests.games.diplomacy.reading.casebook import POSITIONS

OPENING, MIDDLE, RETREAT, WINTER = (POSITIONS[name] for name in ("opening", "middle", "retreat", "winter"))
RANKED = [
    (RETREAT, "FRANCE", "A Bur - Gas, Par, Mar", ["A BUR R GAS"]),
    (RETREAT, "FRANCE", "A Bur - Mar, Par, Gas", ["A BUR R PAR"]),
    (RETREAT, "FRANCE", "A Bur: Mar or Mun or disband", ["A BUR D"]),
    (RETREAT, "FRANCE", "A Bur: Mar, Bel, or OTB", ["A BUR D"]),
    (RETREAT, "FRANCE", "A Bur-Mar; A Bur-Par; A Bur-Gas", ["A BUR R PAR"]),
    (RETREAT, "FRANCE", "A Bur-Mar or A Bur-Par", ["A BUR R PAR"]),
    (
        RETREAT,
        "FRANCE",
        "If dislodged, Burgundy retreats to Marseilles, otherwise to Gascony.",
        ["A BUR R GAS"],
    ),
    (RETREAT, "FRANCE", "Retreat Bur to Mar, failing that Pic", ["A BUR R PIC"]),
    (RETREAT, "FRANCE", "A Bur - Mar, Par, Eng - Lon, Bre", ["A BUR R PAR", "F ENG R BRE"]),
    (RETREAT, "FRANCE", "A Bur - Pic, Par\nF Eng - Pic, Bre", ["A BUR R PIC", "F ENG R BRE"]),
    (RETREAT, "FRANCE", "A Mar - Spa, Pie\nF MAO - Por", []),
    (RETREAT, "FRANCE", "A Bur - Mar, Mun", []),
    (WINTER, "GERMANY", "F Kie, A Mun, A Ber", ["F KIE B", "A MUN B"]),
    (WINTER, "GERMANY", "Build F Kie then A Kie then A Ber", ["F KIE B", "A BER B"]),
    (WINTER, "ITALY", "Build A Ven, or else F Nap, or A Rom", ["F NAP B"]),
    (WINTER, "ITALY", "1. A Ven\n2. A Rom\n3. F Nap", ["A ROM B"]),
    (WINTER, "ITALY", "Build A Ven, otherwise waive", ["WAIVE"]),
    (WINTER, "TURKEY", "Remove F Ank, A Arm, F Bla", ["A ARM D"]),
    (WINTER, "TURKEY", "Build A Con, F Ank\nRemove F Aeg", ["F AEG D"]),
    (WINTER, "TURKEY", "Build F Ank then A Con", []),
    (WINTER, "TURKEY", "F Ank, A Con, F Smy", []),
    (WINTER, "ITALY", "Remove A Ven then F Nap", []),
    (WINTER, "AUSTRIA", "Build A Vie, A Bud", []),
]


@pytest.mark.parametrize(("position", "power", "text", "orders"), RANKED)
def test_the_first_legal_choices_stand(position, power, text, orders):
    reading = read_ranked(position, power, text, ())
    assert (list(reading.orders), reading.problems) == (orders, ())


@pytest.mark.parametrize(("position", "power", "text", "orders"), RANKED)
def test_sound_choices_pass_proofreading(position, power, text, orders):
    assert proofread(MIDDLE, power, phase_of(position.phase), text, True) == ()


@pytest.mark.parametrize(
    ("code", "text", "reason"),
    [
        ("F1904R", "A Bur - Gas, Xyz", "Xyz"),
        ("F1904R", "A Xyz - Gas", "Xyz"),
        ("F1904R", "A Bur - Gas, Spa", "Burgundy does not border Spain."),
        ("F1904R", "F Bre - Par", "A fleet cannot enter Paris."),
        ("F1904R", "F MAO - Spa", "Say which coast."),
        ("F1904R", "A Bur S A Par", "This is a retreat phase"),
        ("F1904R", "Germany: A Mun - Boh", "another power"),
        ("W1904A", "Build A Bur", "Burgundy is not one of your home centres."),
        ("W1904A", "Build F Par", "A fleet cannot be built in Paris."),
        ("W1904A", "Build Bre", "army or a fleet"),
        ("W1904A", "A Par - Bur", "This is an adjustment phase"),
        ("S1905M", "A Par - Mun", "Paris does not border Munich."),
        ("S1905M", "A Par - Bur if I can", "condition"),
        ("S1905M", "F Bre C A Pic - Lon", "Only a fleet at sea can convoy."),
        ("S1905M", "A Par S A Mun", "Paris does not border Munich."),
        ("S1905M", "Build A Par", "This is a movement phase"),
    ],
)
def test_proofreading_finds_what_can_never_be_right(code, text, reason):
    problems = proofread(MIDDLE, "FRANCE", phase_of(code), text, True)
    assert len(problems) == 1
    assert reason in problems[0].reason or reason in problems[0].line


def test_proofreading_allows_for_units_that_are_not_there_yet():
    text = "Hi Sam\nA Mun-Ber, A Bre-Lon, F Eng C A Bre-Lon, F Bla S A Arm-Sev, the rest hold\nThanks"
    assert proofread(MIDDLE, "FRANCE", phase_of("S1905M"), text, False) == ()


@pytest.mark.parametrize(
    ("test", "true"),
    [
        ("Munich", True),
        ("bur", False),
        ("German Army Munich", True),
        ("a German army in Munich", True),
        ("Germany Mun", True),
        ("French Army Munich", False),
        ("F Bel", False),
        ("English Channel", True),
        ("English Fleet English Channel", True),
        ("French Eng", False),
        ("F Spa/sc", True),
        ("F Spa/nc", False),
        ("F Tyr", True),
    ],
)
def test_conditions(test, true):
    assert holds(MIDDLE, test) is true


@pytest.mark.parametrize("test", ["", "Xyz", "German", "Nor", "F Mun", "Mun Ber", "A Mun - Bur"])
def test_a_bad_condition_is_a_problem(test):
    assert isinstance(holds(MIDDLE, test), Problem)


def test_a_guess_may_order_anybody():
    text = "Par-Bur\nGermany:\nMun-Bur\nKie-Mos\n\nItaly: all hold\nBur-Bel\nVie-Xyz"
    orders, problems = read_everyone(OPENING, text)
    assert orders == {
        "FRANCE": ["A PAR - BUR"],
        "GERMANY": ["A MUN - BUR"],
        "ITALY": ["A ROM H", "A VEN H", "F NAP H"],
    }
    assert {problem.line for problem in problems} == {"Kie-Mos", "Bur-Bel", "Vie-Xyz"}
