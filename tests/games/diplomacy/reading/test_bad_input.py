"""Limits, and texts that nobody would write."""

from hypothesis import given, settings
from hypothesis import strategies as st

from pbmserver.games.diplomacy.calendar import phase_of
from pbmserver.games.diplomacy.orders import WAIVE, parse_order
from pbmserver.games.diplomacy.reading import holds, proofread, read, read_everyone, read_ranked
from pbmserver.reading.meaning import MOST_PROBLEMS
from pbmserver.reading.text import LONGEST_LINE, LONGEST_TEXT, MOST_LINES
from tests.games.diplomacy.reading.casebook import FOLDER, POSITIONS, load

OPENING = POSITIONS["opening"]
CASES = [case for path in sorted(FOLDER.glob("*.txt")) for case in load(path)]


def test_a_long_line_costs_only_itself():
    reading = read(OPENING, "FRANCE", f"Par-Bur\nMar-Spa {'x' * LONGEST_LINE}\nBre-MAO")
    assert reading.orders == ("A PAR - BUR", "F BRE - MAO")
    assert [f"{LONGEST_LINE:,} characters" in problem.reason for problem in reading.problems] == [True]


def test_a_long_text_is_refused_and_the_file_is_kept():
    reading = read(OPENING, "FRANCE", "Par-Bur\n" * LONGEST_TEXT, ["A PAR H"])
    assert reading.orders == ("A PAR H",)
    assert [f"{LONGEST_TEXT:,} characters" in problem.reason for problem in reading.problems] == [True]


def test_too_many_lines_are_refused_and_blank_ones_do_not_count():
    assert read(OPENING, "FRANCE", "x\n\n" * (MOST_LINES - 1) + "Par-Bur").orders == ("A PAR - BUR",)
    reading = read(OPENING, "FRANCE", "x\n" * MOST_LINES + "Par-Bur")
    assert not reading.orders and f"{MOST_LINES:,} lines" in reading.problems[0].reason


def test_a_flood_of_bad_lines_gets_a_short_answer():
    reading = read(OPENING, "FRANCE", "".join(f"A Par-x{n}\n" for n in range(500)) + "Bre-MAO")
    assert reading.orders == ("F BRE - MAO",)
    assert len(reading.problems) == MOST_PROBLEMS + 1


def exercise(position, power, text):
    # The two readings are usually equal, and then one check serves for both.
    for reading in {read(position, power, text), read_ranked(position, power, text, ())}:
        orders = [parse_order(order) for order in reading.orders]
        places = [order.province for order in orders if order.verb != WAIVE]
        assert len(set(places)) == len(places)
        assert position.phase[-1] != "A" or len(orders) <= abs(position.surplus(power))
        again = read(position, power, "\n".join(reading.orders))
        assert (again.orders, again.problems) == (reading.orders, ())
        assert all(problem.line and problem.reason for problem in reading.problems)
    read(position, power, text, partners=["FRANCE", "TURKEY"], misorders=True)
    proofread(OPENING, power, phase_of(position.phase), text, True)
    holds(position, text)


def spliced(random):
    """Return a case with a text that is cut together from several."""
    case = random.choice(CASES)
    text = case.text
    for _ in range(random.randint(1, 4)):
        other = random.choice(CASES).text
        cut, start = random.randint(0, len(text)), random.randint(0, len(other))
        text = text[:cut] + other[start : start + random.randint(0, 25)] + text[cut + random.randint(0, 4) :]
    return case.position, case.power, text


@settings(max_examples=500)
@given(st.randoms(use_true_random=True))
def test_spliced_texts_give_only_sound_orders(random):
    exercise(*spliced(random))


@settings(max_examples=200)
@given(st.text(max_size=40), st.sampled_from(["", "Par-Bur", "A Par ", "waive "]))
def test_any_characters(text, start):
    exercise(OPENING, "FRANCE", start + text)
    exercise(POSITIONS["winter"], "GERMANY", start + text)
    read_everyone(OPENING, start + text)
