import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbmserver.conformance import check
from pbmserver.ruleset import OptionError
from tests.games.contests.sample_games import (
    BASEBALL,
    ENTRY_OF_1986,
    STANDINGS_OF_1986,
    ContestGame,
    problem_text,
)

TITLES = ["Dune", "Midway", "Titan", "Waterloo"]
QUIZ = {"questions": ["Capital of Italy?", "Who crossed the Rubicon?", "Six less nine?"]}
CAPTION = {"prompt": "Caption the cover.", "max_words": 12, "winners": 1}
BALLOT = {
    "categories": {
        "MVP": ["Clemens", "Mattingly", "Rice", "Puckett"],
        "Rookie": ["Canseco", "Joyner", "Snyder"],
    },
    "own": {"Ann": ["Clemens"]},
}


def test_ties_go_to_the_closest_guess_and_no_guess_loses_them():
    game = ContestGame(
        "contest", {"titles": TITLES, "tiebreak": "Votes?", "winners": 2}, ["Ann", "Bob", "Cyd", "Dee"]
    )
    near = "Midway, Dune, Titan, Waterloo"
    game.play(
        Ann=near,
        Bob=f"{near}\nGuess: 90",
        Cyd=f"{near}\nGuess: 105",
        Dee="Waterloo, Titan, Midway, Dune\n100",
    )

    assert game.judge(", ".join(TITLES) + "\nTie-break: 100") == [
        (1, "Cyd", 2),
        (2, "Bob", 2),
        (3, "Ann", 2),
        (4, "Dee", 8),
    ]
    assert game.rules.phase(game.state).winners == ("Cyd", "Bob")


def test_ten_win_and_so_does_anybody_whom_nothing_parts_from_the_tenth():
    seats = [f"Fan {letter}" for letter in "ABCDEFGHIJKL"]
    guesses = dict(zip(seats, [*range(1, 11), 10, 11], strict=True))
    game = ContestGame("contest", {"titles": TITLES, "tiebreak": "Votes?"}, seats)
    game.play(**{seat: f"{', '.join(TITLES)}\nGuess: {guess}" for seat, guess in guesses.items()})
    game.judge(", ".join(TITLES) + "\nTie-break: 0")

    assert game.rules.phase(game.state).winners == tuple(seats[:11])


@settings(max_examples=60)
@given(st.permutations(TITLES), st.permutations(TITLES))
def test_a_ranking_scores_the_sum_of_its_distances(entry, real):
    ((_, _, score),) = (
        ContestGame("contest", {"titles": TITLES}).play(Ann=", ".join(entry)).judge(", ".join(real))
    )

    assert score == sum(abs(entry.index(title) - real.index(title)) for title in TITLES)


def test_a_division_left_out_scores_the_worst_possible():
    game = ContestGame("pool", BASEBALL)
    partial = ENTRY_OF_1986.partition("\n")[2]

    assert "NL West (if left out, it scores 18" in game.read(partial).missing[0]
    assert game.play(Ann=partial).judge(STANDINGS_OF_1986) == [(1, "Ann", 40 - 14 + 18)]


def test_either_of_two_teams_that_tie_for_first_is_a_winner():
    game = ContestGame("pool", {"divisions": {"East": ["Cubs", "Mets", "Expos"]}})
    game.play(Ann="Cubs, Mets, Expos", Bob="Mets, Cubs, Expos", Cyd="Expos, Cubs, Mets")

    assert game.judge("Cubs = Mets, Expos") == [(1, "Ann", 0), (1, "Bob", 0), (3, "Cyd", 4)]


@pytest.mark.parametrize(
    "text",
    [
        "1. Rome\n2. Caesar\n3. -3",
        "1. Rome 2. Caesar 3. -3",
        "Hello,\n\nQ3: -3\nQ1: Rome\nQ2: Caesar\n\nThanks,\nAnn",
        "1. Capital of Italy? Rome\n2. Who crossed the Rubicon?\nCaesar\n3) -3",
        "Rome\nCaesar\n-3",
    ],
)
def test_answers_are_read_however_they_are_numbered(text):
    assert ContestGame("contest", QUIZ).read(text).orders == ("1: Rome", "2: Caesar", "3: -3")


@pytest.mark.parametrize(
    ("text", "said"),
    [("4. Rome", "from 1 to 3"), ("1. Rome\n1. Milan", "more than once"), ("Rome\nCaesar", "number of its")],
)
def test_a_doubtful_answer_is_not_taken(text, said):
    reading = ContestGame("contest", QUIZ).read(text)

    assert said in problem_text(reading)
    assert reading.orders == ()


@pytest.mark.parametrize(
    "answer", ["Mrs. Dalloway", "Washington, D.C.", "1914 - 1918", "Me, Myself and I", "No", '"Yes, maybe"']
)
def test_an_answer_is_kept_whole_and_reads_back(answer):
    reading = ContestGame("contest", QUIZ).read(f"1: {answer}")

    assert (reading.orders, reading.unread) == ((f"1: {answer}",), ())


def test_a_blank_form_answers_nothing():
    assert ContestGame("contest", QUIZ).read("1.\n2.\n3.").orders == ()


def test_a_key_forgives_case_and_accents_but_not_signs_or_hedging():
    game = ContestGame("contest", QUIZ)
    game.play(Ann="1. ROMA\n2. César\n3. -3", Bob="1. Rome / Milan\n2. Cesar.\n3. 3", Cyd="1.\n2. Pompey\n3.")
    key = "1. Rome / Roma\n2. Caesar / Cesar\n3. -3"

    assert 'marks as wrong: "Pompey"' in " ".join(game.read(key, seat="GM").remarks)
    assert game.judge(key) == [(1, "Ann", 3), (2, "Bob", 1), (3, "Cyd", 0)]


@pytest.mark.parametrize("text", ["101, 109", "102, 102", "I like the one with the hens, not 101 so much"])
def test_a_doubtful_verdict_is_not_taken(text):
    reading = (
        ContestGame("contest", CAPTION).play(Ann="Entry: Hens!", Bob="Entry: Geese!").read(text, seat="GM")
    )

    assert reading.problems or reading.unread
    assert reading.orders == ()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("MVP: Clemens, Rice, Puckett", "nobody may put their own first"),
        ("MVP: Rice, Rice, Puckett", "Repeated: Rice"),
        ("MVP: Rice, Puckett", "needs 3 names"),
        ("MVP: Rice, Puckett, Joyner", "Not listed under MVP: Joyner"),
        ("MVP: Rice, Puckett, Boggs", "Boggs That is not a nominee"),
        ("MVP: Rice 3, Puckett 2, Clemens 1", "look like points"),
    ],
)
def test_a_faulty_vote_is_explained(text, said):
    reading = ContestGame("ballot", BALLOT).read(text)

    assert said in problem_text(reading)
    assert reading.orders == ()


def test_a_category_may_be_skipped_and_an_own_player_put_second():
    game = ContestGame("ballot", BALLOT)
    text = "MVP\n1. Rice\n2. Clemens\n3. Puckett\n\nRookie: skip"

    assert game.read(text, ["Rookie: Joyner; Canseco; Snyder"]).orders == (
        "MVP: Rice; Clemens; Puckett",
        "Rookie: skip",
    )
    assert [award["ballots"] for award in game.play(Ann=text).state["awards"]] == [1, 0]


def test_our_form_may_be_sent_back_half_filled_in():
    text = (
        "MVP: (three names, Clemens not first)\nRookie: Joyner, Canseco, Snyder\n\nYou may skip a category."
    )
    reading = ContestGame("ballot", BALLOT).read(f"{text} Nobody may put their own first.")

    assert (reading.orders, reading.problems) == (("Rookie: Joyner; Canseco; Snyder",), ())


def test_a_voter_who_is_a_nominee_is_their_own():
    game = ContestGame("ballot", {"categories": {"Best GM": ["Ann", "Bob", "Cyd"]}})

    assert "own first" in problem_text(game.read("Ann, Bob, Cyd"))
    assert game.read("Ann, Bob, Cyd", seat="Bob").orders


@pytest.mark.parametrize("options", [QUIZ | {"tiebreak": "How many?"}, CAPTION])
def test_quizzes_and_captions_conform(options):
    check(ContestGame("contest", options).rules, options | {"seats": ["Ann", "Bob", "Cyd"]})


@pytest.mark.parametrize(
    ("rules", "options", "said"),
    [
        ("contest", {}, "titles: say what to enter"),
        ("contest", {"titels": TITLES}, "Did you mean titles"),
        ("contest", {"titles": ["Dune", "dune"]}, "cannot be told from"),
        ("contest", {"titles": ["Dune", "2"]}, "taken for a place"),
        ("contest", {"titles": TITLES, **QUIZ}, "Remove one"),
        ("contest", {"titles": TITLES, "winners": 0}, "from 1 to 500"),
        ("contest", {"titles": TITLES, "nicknames": {"Dun": ["Arrakis"]}}, "Did you mean Dune"),
        ("contest", {"prompt": "Caption it.", "tiebreak": "How many?"}, "no use for this"),
        ("pool", {"divisions": {"East": ["Cubs", "Mets"], "West": ["Reds", "Mets"]}}, "in two divisions"),
        ("pool", {"divisions": ["Cubs", "Mets"]}, "write a table"),
        ("ballot", BALLOT | {"own": {"Zoe": ["Rice"]}}, "no such voter"),
        ("ballot", BALLOT | {"own": {"ann": ["Ryce"]}}, "Did you mean Rice"),
    ],
)
def test_a_bad_option_is_named_with_its_fix(rules, options, said):
    with pytest.raises(OptionError, match=said):
        ContestGame(rules, options)
