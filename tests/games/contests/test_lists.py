"""Rankings as people type them. The letters and their readings are model-labelled."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbmserver.ruleset import Edit
from tests.games.contests.sample_games import BASEBALL, ENTRY_OF_1986, ContestGame, problem_text

TITLES = ["Afrika Korps", "Diplomacy", "1830", "Squad Leader", "War and Peace"]
RANKED = ("Ranking: Diplomacy; Squad Leader; 1830; War and Peace; Afrika Korps",)
WEST = ("NL West: Dodgers; Reds; Braves; Giants; Padres; Astros",)


@pytest.fixture(scope="module")
def contest():
    return ContestGame("contest", {"titles": TITLES, "tiebreak": "How many votes will be cast?"})


@pytest.fixture(scope="module")
def pool():
    return ContestGame("pool", BASEBALL)


@pytest.fixture(scope="module")
def closed_pool():
    return ContestGame("pool", BASEBALL).play(Ann=ENTRY_OF_1986)


@pytest.mark.parametrize(
    "text",
    [
        "Diplomacy, Squad Leader, 1830, War and Peace, Afrika Korps",
        "Diplomacy\nSquad Leader\n1830\nWar and Peace\nAfrika Korps",
        "1. Diplomacy\n2. Squad Leader\n3. 1830\n4. War and Peace\n5. Afrika Korps",
        "1) dip 2) SL 3) 1830 4) war & peace 5) AK",
        "5. Afrika Korps\n4. War and Peace\n3. 1830\n2. Squad Leader\n1. Diplomacy",
        "Afrika Korps - 5\nDiplomacy - 1\n1830 - 3\nSquad Leader - 2\nWar and Peace - 4",
        "- Diplomacy\n- Squad Leader\n- 1830\n- War and Peace\n- Afrika Korps",
        "Diplomacy > Squad Leader > 1830 > War and Peace > Afrika Korps",
        "1st Diplomacy\n2nd Squad Leader\n3rd 1830\n4th War and Peace\n5th Afrika Korps",
        "Hi Don,\n\nMy entry: Diplomacy, Sqaud Leader, 1830, War and Peace and Africa Korps.\n\nThanks,\nAnn",
        "1. Diplomacy (of course!)\n2. Squad Leader - a classic\n3. 1830\n4. War and Peace\n5. Afrika Korps",
        "Diplomacy\nSquad Leader\n1830\nWar and Peace\nAfrika Korps\n\nI never did like Afrika Korps much.",
        "Diplomacy\nSquad Leader\n1830\nWar and Peace\nAfrika Korps\nTie-break: (a number)\n\n"
        "Put them in order, from first to last.",
        "Worst to best:\nAfrika Korps, War and Peace, 1830, Squad Leader, Diplomacy",
        "1830 3 pts, Diplomacy 5 pts, Squad Leader 4 pts, War and Peace 2 pts, Afrika Korps 1 pt",
        "Rank,Title\n1,Diplomacy\n2,Squad Leader\n3,1830\n4,War and Peace\n5,Afrika Korps",
    ],
)
def test_a_list_is_read_however_it_is_typed(contest, text):
    reading = contest.read(text)

    assert (reading.orders, reading.problems) == (RANKED, ())


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Diplomacy, Squad Leader, 1830, War and Peace", "Missing: Afrika Korps"),
        ("Diplomacy, Dip, Squad Leader, 1830, War and Peace, Afrika Korps", "Repeated: Diplomacy"),
        ("Diplomacy, Monopoly, 1830, War and Peace, Afrika Korps", "Monopoly That is not a title"),
        ("1. Diplomacy\n1. 1830\n3. Squad Leader\n4. War and Peace\n5. Afrika Korps", "same number"),
        ("Diplomacy = 1830, Squad Leader, War and Peace, Afrika Korps", "tie"),
        ("Worst to best: 1. 1830 2. Diplomacy 3. SL 4. War and Peace 5. AK", "its numbers do not"),
        ("Dip, SL, 1830, AK third, then War and Peace", "There is no number for"),
        ("1830 5\nDiplomacy 4\nSquad Leader 3\nWar and Peace 2\nAfrika Korps 1", "look like points"),
        ("Please swap those two", "cannot tell which two"),
        ("Diplomacy, " * 5000, "over 20,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_a_faulty_list_is_explained_and_leaves_the_last_one_standing(contest, text, said):
    reading = contest.read(text, RANKED)

    assert said in problem_text(reading)
    assert (reading.orders, reading.taken) == (RANKED, ())


@pytest.mark.parametrize(
    "text", ["Thanks!", "1k Diplomacy", "Did you get it? I hope Diplomacy wins!", "Diplomacy"]
)
def test_chat_changes_nothing(contest, text):
    assert contest.read(text, RANKED).orders == RANKED


@pytest.mark.parametrize(
    ("text", "guess"),
    [
        ("Tie-break: 412", "412"),
        ("tiebreaker 1,250", "1250"),
        ("My guess is 3.5", "3.5"),
        ("How many votes will be cast? 1000", "1000"),
        ("412", "412"),
        ("I guess 250 votes.", "250"),
        ("I'd say about 1,250", "1250"),
        ("I guess 2 thousand", "2000"),
        ("Tie-break: one thousand two hundred and five", "1205"),
        ("Tie-break: -3", "-3"),
        ("Tie-break: 400 or 500", None),
        ("Tie-break: 1.250", None),
        ("Tie-break: 2k", "2000"),
    ],
)
def test_the_guess_is_one_plain_number(contest, text, guess):
    reading = contest.read(text, RANKED)

    assert reading.orders[1:] == ((f"Tie-break: {guess}",) if guess else ())
    assert bool(reading.problems or reading.unread) == (guess is None)


@pytest.mark.parametrize(
    "text",
    [
        "NL West\n1. Dodgers\n2. Reds\n3. Braves\n4. Giants\n5. Padres\n6. Astros",
        "dodgers reds braves giants padres astros",
        "Los Angeles Dodgers, Cincinnati Reds, Atlanta Braves, SF Giants, San Diego Padres, Houston Astros",
        "NLW: Dodgers/Reds/Braves/Giants/Padres/Astros",
    ],
)
def test_a_division_needs_no_heading(pool, text):
    reading = pool.read(text)

    assert (reading.orders, reading.problems) == (WEST, ())


def test_cancelling_an_entry_clears_every_slot(pool):
    reading = pool.read("Cancel my entry", WEST)

    assert (reading.orders, reading.edits, reading.unread) == ((), (Edit(""),), ())


def test_a_later_letter_replaces_only_its_own_division(pool):
    first = pool.read(ENTRY_OF_1986).orders
    second = pool.read("Cards, Mets, Cubs, Phillies, Expos, Pirates", first).orders

    assert second == (first[0], "NL East: Cardinals; Mets; Cubs; Phillies; Expos; Pirates", *first[2:])


def test_a_word_that_fits_two_teams_is_a_question_unless_its_list_settles_it(pool):
    assert "Red Sox White Sox" in problem_text(pool.read("1. Sox"))
    assert (
        "Royals; White Sox" in pool.read("Angels, Oakland, Royals, Sox, Twins, Mariners, Rangers").orders[0]
    )


@pytest.mark.parametrize(
    "text",
    [
        "Angels, Rangers, A's = Royals, White Sox, Twins, Mariners",
        "1. Angels\n2. Rangers\n3. A's\n3. Royals\n5. White Sox\n6. Twins\n7. Mariners",
        "1 Angels\n2 Rangers\nT3 A's\nT3 Royals\n5 White Sox\n6 Twins\n7 Mariners",
        "Angels, Rangers, A's and Royals (tied), White Sox, Twins, Mariners",
        "Angels 92 70\nRangers 87 75\nA's 76 86\nRoyals 76 86\nWhite Sox 72 90\nTwins 71 91\nMariners 67 95",
        "Team,W,L\nAngels,92,70\nRangers,87,75\nA's,76,86\nRoyals,76,86\nWhite Sox,72,90\nTwins,71,91\n"
        "Mariners,67,95",
        "Angels (1), A's (3.5), Royals (3.5), White Sox (5), Twins (6), Mariners (7), Rangers (2)",
        "AL West: 1. Angels, 2. Rangers, 3.5 A's, 3.5 Royals, 5. White Sox,\n   6. Twins, 7. Mariners",
    ],
)
def test_real_standings_may_have_a_tie(closed_pool, text):
    reading = closed_pool.read(text, seat="GM")

    assert reading.problems == ()
    assert reading.orders == ("AL West: Angels; Rangers; A's = Royals; White Sox; Twins; Mariners",)


def test_the_gm_is_told_of_equal_records_with_different_numbers(closed_pool):
    text = "1 Mets 108 54\n2 Phillies 86 75\n3 Cardinals 79 82\n4 Expos 79 82\n5 Cubs 70 90\n6 Pirates 64 98"

    assert "Cardinals and Expos have the same record" in closed_pool.read(text, seat="GM").remarks[0]


def test_a_stranger_in_a_whole_list_is_pointed_out(contest):
    reading = contest.read("Diplomacy\nSquad Leader\nMonopoly\n1830\nWar and Peace\nAfrika Korps")

    assert reading.orders == RANKED
    assert reading.unread == ("Monopoly",)


def test_a_tie_that_is_only_told_in_a_sentence_draws_a_warning(closed_pool):
    text = "Angels, Rangers, A's, Royals, White Sox, Twins, Mariners\n\nNote that the Royals tied for third."

    assert "No tie was read" in closed_pool.read(text, seat="GM").warnings[0]


@settings(max_examples=120)
@given(
    st.fixed_dictionaries({name: st.permutations(teams) for name, teams in BASEBALL["divisions"].items()}),
    st.sampled_from(["{name}", "{n}. {name}", "{n}) {name}", "#{n} {name}"]),
    st.sampled_from([", ", "; ", "\n"]),
    st.sampled_from([str, str.lower, str.upper]),
    st.integers(60, 78),
)
def test_any_order_reads_back_in_any_style_and_however_it_is_wrapped(pool, entry, form, between, case, width):
    lists = [
        f"{label}: " + between.join(form.format(n=n, name=name) for n, name in enumerate(teams, 1))
        for label, teams in entry.items()
    ]
    text = "\n".join(textwrap.fill(line, width) for line in "\n".join(lists).split("\n"))
    reading = pool.read(case(text))

    assert set(reading.orders) == {f"{label}: {'; '.join(teams)}" for label, teams in entry.items()}
    assert pool.read("\n".join(reading.spelt)).orders == reading.orders


WORDS = st.sampled_from(
    [
        *TITLES,
        *BASEBALL["divisions"]["NL West"],
        *"10=/,:()-²\n",
        *("2.", "3)", "3.5", "T3", "1k", "and", "tied"),
        " ",
    ]
)


@settings(max_examples=300)
@given(st.lists(WORDS | st.text(max_size=4), max_size=30).map(" ".join))
def test_no_text_breaks_a_reader_or_leaves_part_of_a_list(contest, closed_pool, text):
    for game, seat, names in (
        (contest, "Ann", TITLES),
        (closed_pool, "GM", BASEBALL["divisions"]["NL West"]),
    ):
        for order in game.read(text, seat=seat).orders:
            if not order.startswith("Tie-break"):
                assert sorted(order.partition(": ")[2].replace(" = ", "; ").split("; ")) == sorted(names)


def test_a_number_that_is_not_taken_as_the_guess_is_reported(contest):
    reading = contest.read("Pencil me in at a cool 250.", RANKED)

    assert len(reading.orders) == 1 and reading.unread == ("Pencil me in at a cool 250.",)


def test_a_title_is_no_guess(contest):
    assert len(contest.read("I guess 1830 wins.", RANKED).orders) == 1
