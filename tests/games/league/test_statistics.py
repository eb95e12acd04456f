import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.games.league.sample_leagues import LISTS, RULES, SCORES, STATISTICS, LeagueGame, problem_text

ROWS = list(csv.reader(STATISTICS.splitlines()))
HEADER = STATISTICS.partition("\n")[0]
BETTER = STATISTICS.replace("Dan Marino,40,25,400,3", "Dan Marino,40,25,400,2")


def saved(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture(scope="module")
def waiting():
    """Week 1 is locked."""
    return LeagueGame().play(**LISTS).play()


@pytest.fixture
def scored():
    return LeagueGame().play(**LISTS).play().play(GM=STATISTICS)


def read(league, text, on_file=()):
    return league.read(text, on_file, seat="GM")


SPREADSHEETS = {
    "BOM and CRLF": "\ufeff" + saved(),
    "CR": saved(lineterminator="\r"),
    "semicolons and decimal commas": "sep=;\n" + saved(delimiter=";").replace("3.5", "3,5"),
    "a decimal comma in quotes": STATISTICS.replace("3.5", '"3,50"'),
    "tabs": saved(delimiter="\t"),
    "tabs pasted in a letter": "\n".join(line.rstrip() for line in saved(delimiter="\t").splitlines()),
    "a title": saved([["Gonzo League, week 1"] + [""] * 17, [""] * 18, *ROWS]),
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "columns reversed": saved([row[::-1] for row in ROWS]),
    "capitals": STATISTICS.upper(),
    "other headings": STATISTICS.replace("Player", "Name").replace("Catches", "receptions"),
    "surname first": saved([[", ".join(row[0].split()[::-1]), *row[1:]] for row in ROWS]),
    "no accents": STATISTICS.replace("Raúl", "Raul"),
    "more columns": saved(
        [[*ROWS[0], "Cmp%", "Notes"], *([*row, "55%", 'a "long",\nnote'] for row in ROWS[1:])]
    ),
    "empty rows and a total": saved([*ROWS[:4], [], [""] * 18, *ROWS[4:], ["Total", *["9"] * 17]]),
    "a row of headings again": saved([*ROWS[:4], ROWS[0], *ROWS[4:]]),
    "spaces": STATISTICS.replace(",", " , "),
    "dashes for blanks": saved([[cell or "-" for cell in row] for row in ROWS]),
    "an exponent": STATISTICS.replace("270", "2.70E+02"),
    "a true minus": STATISTICS.replace("-4", "−4"),
    "a note around it": f"Hi all,\n\nHere they are, at last.\n\n{STATISTICS}\nThanks, and good luck,\nDon",
    "two tables": saved([row[:5] for row in ROWS]) + "\n" + saved([row[:1] + row[5:] for row in ROWS]),
    "a position column": saved(
        [["Pos", *ROWS[0]], *([r[0][6:], "Bears", *r[1:]] if "Bears" in r[0] else ["", *r] for r in ROWS[1:])]
    ),
}


@pytest.mark.parametrize("how", SPREADSHEETS)
def test_a_file_as_a_spreadsheet_saves_it_reads_like_a_clean_one(waiting, how):
    reading = read(waiting, SPREADSHEETS[how])

    assert reading.problems == ()
    assert reading.orders == read(waiting, STATISTICS).orders
    assert "Week 1 | Bears DL | rush_att 20, rush_yds 60, sacks 3.5, fumbles 1" in reading.orders


@settings(max_examples=40)
@given(
    st.permutations(range(18)),
    st.permutations(ROWS[1:]),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_no_order_of_rows_or_columns_matters(waiting, columns, rows, delimiter, quoting):
    text = saved(
        [[row[at] for at in columns] for row in (ROWS[0], *rows)], delimiter=delimiter, quoting=quoting
    )

    assert sorted(read(waiting, text).orders) == sorted(read(waiting, STATISTICS).orders)


FAULTS = {
    "Joe Montanna No such player is in this league": BETTER.replace("Montana", "Montanna"),
    "Bears OL Bears DL Bears DB": BETTER.replace("Bears OL", "Bears"),
    "Missing column: sacks": saved([row[:11] + row[12:] for row in ROWS]),
    'not known: "Sax"': BETTER.replace("Sacks", "Sax"),
    "Missing column: Player": BETTER.replace("Player", "Who"),
    "No row of headings": BETTER.partition("\n")[2],
    "no row for any player": HEADER,
    '"Catches" and "Rec" both head catches': BETTER.replace("Fumbles", "Rec"),
    'Joe Montana has "2/0" for pass_yds': BETTER.replace("270", "2/0"),
    'has "1,270" for pass_yds': BETTER.replace("270", '"1,270"'),
    "cannot be below 0": BETTER.replace("0,2,\n", "0,-2,\n"),
    "Jerry Rice has two rows": BETTER + ",".join(ROWS[4]),
    "19 cells for 18 headings": BETTER.replace("Mike Ditka", "Ditka, Mike"),
    "4 cells for 18 headings": BETTER[:-18],
    "no player's name": BETTER.replace("Art Monk", ""),
    "in another table": BETTER + STATISTICS,
    "not locked yet": "Week 2\n" + BETTER,
    "limit of 200,000 characters": BETTER * 300,
}


@pytest.mark.parametrize("said", FAULTS)
def test_a_fault_is_named_and_nothing_is_half_applied(waiting, said):
    on_file = read(waiting, STATISTICS).orders
    reading = read(waiting, FAULTS[said], on_file)

    assert said in problem_text(reading)
    assert (reading.orders, reading.taken) == (on_file, ())


@settings(max_examples=150)
@given(st.integers(0, len(STATISTICS)), st.integers(0, 30), st.text(',;"\n\r\t|019.-a\0²', max_size=6))
def test_no_damage_breaks_the_reader(waiting, at, cut, noise):
    reading = read(waiting, STATISTICS[:at] + noise + STATISTICS[at + cut :])

    assert not (reading.problems and reading.orders)
    assert read(waiting, "\n".join(reading.orders)).orders == reading.orders


def test_unknown_players_are_skipped_only_on_request(waiting):
    reading = read(waiting, f"Skip unknown players\n\n{STATISTICS}Bubby Brister,9,9,9,9,,,,,,,,,,,,,")

    assert reading.orders == read(waiting, STATISTICS).orders
    assert "not in this league: Bubby Brister" in " ".join(reading.remarks)


def test_starters_without_figures_are_named(waiting):
    assert "count as not having played: Joe Morris, Steve Largent" in " ".join(
        read(waiting, STATISTICS).remarks
    )


def test_a_few_rows_correct_themselves_and_a_whole_file_replaces(waiting):
    first = read(waiting, STATISTICS).orders
    mended = read(waiting, f"{HEADER}\nMike Ditka{',' * 17}100\nArt Monk{',' * 17}", first).orders
    replaced = read(waiting, saved(ROWS[:1] + ROWS[2:]), first).orders

    assert set(mended) - set(first) == {"Week 1 | Mike Ditka | penalty_yds 100"}
    assert len(mended) == len(first) - 1
    assert replaced == first[1:]


def test_a_correction_on_file_scores_the_week_again_when_the_phase_runs(scored):
    scored.play(GM=f"Corrected figures for week 1 attached.\n\n{BETTER}")

    assert scored.state["weeks"][0]["scores"] == SCORES | {"Bob": 16}
    assert scored.phase.code == "Y1W02S"


def test_a_week_column_corrects_one_week_and_scores_the_next(scored):
    lines = [f"1,{line}" for line in BETTER.splitlines()[1:]] + [f"2,{','.join(ROWS[1])}"]
    scored.play().play(GM="\n".join([f"Week,{HEADER}", *lines]))

    assert [week["scores"] for week in scored.state["weeks"]] == [SCORES | {"Bob": 16}, {"Ann": 8, "Bob": 1}]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (BETTER, "Most of its figures are those of week 1"),
        (f"A correction:\n{saved(ROWS[:2])}", "not clear which week"),
        (f"{saved(ROWS[:2])}\nThat was for week 1.", "not clear which week"),
        (f"Not week 1 but week 2\n{saved(ROWS[:2])}", "not clear which week"),
        (f"Sorry that week 1 was late.\n{saved(ROWS[:2])}", "not clear which week"),
    ],
    ids=range(5),
)
def test_a_file_is_never_put_in_a_week_on_a_guess(scored, text, said):
    assert "Is it a correction?" in problem_text(read(scored, BETTER))
    assert said in problem_text(read(scored.play(), text))


def test_correct_takes_all_of_a_file_or_none(scored):
    assert "Montanna" in problem_text(
        RULES.amend(scored.state, "Week 1\n" + BETTER.replace("Montana", "Montanna"))
    )
    assert "changes no starter's" in problem_text(RULES.amend(scored.state, "Week 1\n" + STATISTICS))
    assert RULES.amend(scored.state, "Week 1\n" + BETTER).state["weeks"][0]["scores"]["Bob"] == 16


def test_a_week_without_statistics_is_not_scored():
    league = LeagueGame().play(**LISTS).play().play()

    assert (league.phase.code, league.state["weeks"][0]["scores"]) == ("Y1W01S2", {})
    assert league.play(GM=STATISTICS).phase.code == "Y1W02L"
