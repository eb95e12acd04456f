"""Merging with the orders on file, and what the writer is told."""

import pytest

from pbmserver.games.diplomacy.reading import read
from pbmserver.ruleset import Edit
from tests.games.diplomacy.reading.casebook import POSITIONS

OPENING, MIDDLE, RETREAT, WINTER = (POSITIONS[name] for name in ("opening", "middle", "retreat", "winter"))


def test_an_empty_text_shows_what_is_on_file():
    reading = read(OPENING, "FRANCE", "", ["A PAR - BUR"])
    assert (reading.orders, reading.spelt, reading.taken) == (("A PAR - BUR",), ("A Paris - Burgundy",), ())
    assert reading.missing == ("A Marseilles (holds)", "F Brest (holds)")


def test_only_a_valid_order_replaces_one_on_file():
    reading = read(OPENING, "FRANCE", "Par-Pic\nMar-Mun", ["A PAR - BUR", "A MAR - SPA"])
    assert set(reading.orders) == {"A PAR - PIC", "A MAR - SPA"}
    assert reading.taken == ("A PAR - PIC",)
    assert [(each.line, each.reason) for each in reading.problems] == [
        ("Mar-Mun", "Marseilles does not border Munich.")
    ]
    assert "A Marseilles - Burgundy" in reading.problems[0].readings


def test_an_ambiguous_order_offers_its_readings():
    (problem,) = read(OPENING, "ENGLAND", "F Lon-Eng, F Edi-Nor").problems
    assert problem.line == "F Edi-Nor"
    assert set(problem.readings) == {"F Edinburgh - North Sea", "F Edinburgh - Norwegian Sea"}


def test_a_doubtful_order_is_quoted_with_its_sentence():
    (problem,) = read(OPENING, "FRANCE", "Hello. Par-Bur if Germany agrees. Bye").problems
    assert (problem.line, problem.readings) == ("Par-Bur if Germany agrees.", ("A Paris - Burgundy",))
    assert "condition" in problem.reason


@pytest.mark.parametrize(
    "text", ["Cancel A Par-Bur", "Please cancel my order for Paris.", "cancel A Paris - Burgundy"]
)
def test_an_order_on_file_can_be_cancelled(text):
    reading = read(OPENING, "FRANCE", text, ["A PAR - BUR", "F BRE H"])
    assert (reading.orders, reading.problems) == (("F BRE H",), ())
    assert reading.remarks == ("Cancelled: A Paris - Burgundy.",)


@pytest.mark.parametrize(
    "text",
    [
        "Don't cancel A Par-Bur",
        "Should I cancel A Par-Bur?",
        "Cancel A Par-Bur?",
        "Cancel A Par-Bur if Germany objects",
        "If Germany objects, cancel my order for Paris.",
        "Germany wants me to cancel my order for Paris.",
        "I might cancel my order for Paris.",
        "Cancel my order for Paris, unless Germany agrees.",
        "Cancel A Par-Pic",
    ],
)
def test_talk_of_cancelling_cancels_nothing(text):
    assert read(OPENING, "FRANCE", text, ["A PAR - BUR"]).orders == ("A PAR - BUR",)


def test_a_denial_that_leaves_an_order_on_file_is_never_met_with_silence():
    denied = read(OPENING, "FRANCE", "Do not move Paris to Burgundy.", ["A PAR - BUR"])
    assert denied.orders == ("A PAR - BUR",) and "still on file" in denied.problems[0].reason
    vague = read(OPENING, "FRANCE", "Don't move Paris.", ["A PAR - BUR"])
    assert (vague.orders, vague.unread) == (("A PAR - BUR",), ("Don't move Paris.",))


@pytest.mark.parametrize(
    ("text", "left", "edits"),
    [
        ("Cancel all my orders.", (), [Edit(""), Edit("PAR")]),
        ("Cancel my order for Brest", ("A PAR - BUR",), [Edit("BRE")]),
        ("Mar-Spa instead of Par-Bur", ("A MAR - SPA",), [Edit("PAR"), Edit("MAR", "A MAR - SPA")]),
        ("Replace Par-Bur with Par-Pic", ("A PAR - PIC",), [Edit("PAR", "A PAR - PIC")]),
    ],
)
def test_a_letter_gives_its_edits_even_for_a_unit_with_no_order(text, left, edits):
    reading = read(OPENING, "FRANCE", text, ["A PAR - BUR"])
    assert (reading.orders, list(reading.edits), reading.unread) == (left, edits, ())


def test_an_order_that_is_taken_back_leaves_the_one_on_file():
    reading = read(OPENING, "FRANCE", "Par-Pic. No wait, scratch that.", ["A PAR - BUR"])
    assert reading.orders == ("A PAR - BUR",)
    assert len(reading.problems) == 1


@pytest.mark.parametrize(
    "rest",
    ["The rest stand.", "Everything else stays the same.", "Brest remains unchanged.", "Leave Brest as is."],
)
def test_a_revision_that_leaves_the_rest_alone_does_not_make_it_hold(rest):
    reading = read(OPENING, "FRANCE", f"Par-Pic. {rest}", ["A PAR - BUR", "F BRE - MAO", "A MAR - SPA"])
    assert set(reading.orders) == {"A PAR - PIC", "F BRE - MAO", "A MAR - SPA"}


def test_the_latest_builds_stand():
    reading = read(WINTER, "GERMANY", "Build F Kie", ["A MUN B", "A BER B"])
    assert reading.orders == ("A BER B", "F KIE B")
    assert reading.remarks == ("You have 2 builds, so the latest stand. Dropped: Build A Munich.",)


def test_a_build_replaces_a_waive_before_it_replaces_a_build():
    assert read(WINTER, "GERMANY", "Build F Kie", ["A MUN B", "WAIVE"]).orders == ("A MUN B", "F KIE B")


def test_a_letter_sent_twice_waives_once():
    first = read(WINTER, "RUSSIA", "Build A Mos, waive one")
    second = read(WINTER, "RUSSIA", "Build A Mos, waive one", first.orders)
    assert second.orders == first.orders == ("A MOS B", "WAIVE")
    assert second.missing == ("1 build (unused)",)


def test_what_is_unordered_is_listed_with_its_fate():
    assert read(RETREAT, "FRANCE", "Bur-Gas").missing == ("F English Channel (disbands)",)
    assert read(WINTER, "FRANCE", "Remove Gas").missing == ("1 removal (the farthest from home goes)",)


@pytest.mark.parametrize(
    ("power", "text", "remark"),
    [
        ("FRANCE", "A Marsielles H", 'I read "Marsielles" as Marseilles.'),
        ("ITALY", "F Ion-Tyr", 'I read "Tyr" as Tyrrhenian Sea.'),
        ("FRANCE", "F Par H", "The unit in Paris is an army."),
        ("FRANCE", "F Spa/nc - Wes", "The fleet in Spain is on the south coast."),
        ("FRANCE", "Par-Bur, Pic-Bur", "2 of your units are ordered to Burgundy."),
        ("FRANCE", "Par-Gas, Pic S Par-Bur", "its order is A Paris - Gascony."),
        ("FRANCE", "Par-Gas, Pic S Par", "its order is A Paris - Gascony."),
        ("FRANCE", "Pic S Par-Bur", "it has no order."),
        ("ENGLAND", "Yor-Den", "none of your fleets is ordered to convoy it."),
        ("FRANCE", "Par-Bur supported by Mun", "Mun is not your unit: its owner must order that help."),
    ],
)
def test_remarks(power, text, remark):
    reading = read(MIDDLE, power, text)
    assert not reading.problems
    assert len(reading.remarks) == 1
    assert reading.remarks[0].endswith(remark)


def test_orders_that_fit_together_draw_no_remark():
    assert read(MIDDLE, "ENGLAND", "Yor-Den, Nth C Yor-Den, Nwg S Nwy, Nwy H").remarks == ()


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Spring '01, France: Par-Bur", "S1901M"),
        ("Orders for Fall 1902\nPar-Bur", "F1902M"),
        ("Hi Sam,\nHere are my Fall 1901 orders.\nPar-Bur", "F1901M"),
        ("Heron F1901M\nPar-Bur", "F1901M"),
        ("Fall 1901 - Par-Bur", "F1901M"),
        ("Par-Bur\nSee you in Fall 1902!", None),
        ("I will be away for Fall 1901.\nPar-Bur", None),
        ("Fall 1901 is going to be fun.\nPar-Bur", None),
        ("I can't send orders for Fall 1901 until June.\nPar-Bur", None),
        ("I will send orders for Fall 1901 later.\nPar-Bur", None),
        ("Par-Bur\n\nFall 1901:\nBur-Bel", None),
    ],
)
def test_only_a_heading_names_the_phase(text, code):
    reading = read(OPENING, "FRANCE", text)
    assert reading.orders == ("A PAR - BUR",)
    assert (reading.written_for and reading.written_for.code) == code


@pytest.mark.parametrize(
    ("text", "chat"),
    [
        ("Par-Bur", False),
        ("Hi Sam,\n\nMy orders for Spring 1901:\nPar-Bur\nBre-MAO\n\nBest wishes,\nJo Smith", False),
        ("Par-Bur\nSent from my iPhone", False),
        ("Par-Bur\nPar-Xyz\nJo", False),
        ("Par-Bur\nShall we split Belgium?", True),
        ("Par-Bur (trust me on this, old friend)", True),
        ("Thanks, but England has made a better offer.", True),
        ("Yes, I will.", True),
    ],
)
def test_chat(text, chat):
    assert read(OPENING, "FRANCE", text).chat is chat


def test_one_letter_serves_several_powers():
    text = "France:\nPar-Bur\nGermany:\nMun-Ruh\nKie-Xyz\n\nBre-MAO, Ber-Kie, Ven H"
    french = read(OPENING, "FRANCE", text, partners=["GERMANY"])
    german = read(OPENING, "GERMANY", text, partners=["FRANCE"])
    assert french.orders == ("A PAR - BUR", "F BRE - MAO")
    assert german.orders == ("A MUN - RUH", "A BER - KIE")
    assert [problem.line for problem in french.problems] == ["Ven H"]
    assert [problem.line for problem in german.problems] == ["Kie-Xyz", "Ven H"]


def test_a_bare_waive_is_a_question_for_a_writer_with_two_powers():
    bare = read(WINTER, "ITALY", "Waive", partners=["GERMANY"])
    assert (bare.orders, len(bare.problems)) == ((), 1)
    assert read(WINTER, "ITALY", "Italy: waive\nGermany: waive", partners=["GERMANY"]).orders == ("WAIVE",)
    assert read(WINTER, "ITALY", "Waive", partners=["AUSTRIA"]).orders == ("WAIVE",)


def test_a_unit_with_no_verb_is_built_by_one_power_and_removed_by_its_partner():
    assert read(WINTER, "ITALY", "F Nap\nA Arm", partners=["TURKEY"]).orders == ("F NAP B",)
    turkish = read(WINTER, "TURKEY", "F Nap\nA Arm", partners=["ITALY"])
    assert (turkish.orders, turkish.problems) == (("A ARM D",), ())


@pytest.mark.parametrize(
    ("text", "orders"),
    [
        ("A Par-Mos", ("A PAR - MOS",)),
        ("A Mar S A Par", ("A MAR S A PAR",)),
        ("F Bre C A Par-Lon", ("F BRE C A PAR - LON",)),
        ("A Par-Nor", ()),
        ("A Par-Xyz", ()),
        ("A Mun-Mos", ()),
        ("Build A Par", ()),
    ],
)
def test_a_gm_may_let_misorders_through(text, orders):
    reading = read(OPENING, "FRANCE", text, misorders=True)
    assert reading.orders == orders
    assert bool(reading.problems) != bool(orders)
    assert any("will fail" in remark for remark in reading.remarks) == bool(orders)
