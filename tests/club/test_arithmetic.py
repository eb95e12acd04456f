"""Pairings, scores and ratings."""

from collections import Counter
from datetime import UTC, datetime
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbmserver.club import pairings, ratings, scoring, script
from pbmserver.club.handler import VERBS
from pbmserver.club.records import Finish, Result
from pbmserver.dice import seeded
from pbmserver.site.bracket import ROW, bracket

seeds = st.integers(0, 10**6).map(lambda number: seeded(str(number), "test"))


def players(least, most):
    return st.integers(least, most).map(lambda count: list(range(1, count + 1)))


@settings(max_examples=60)
@given(players(2, 70), seeds)
def test_a_first_round_seats_each_once_and_leaves_a_power_of_two(field, dice):
    for first in (pairings.seeded_round(field), pairings.drawn_round(field, lambda a, b: a * b % 5, dice)):
        assert sorted(player for match in first for player in match) == field
        assert len(first).bit_count() == 1 and len(first) < len(field) <= 2 * len(first)
        assert all(len(match) in (1, 2) for match in first)


@given(players(3, 70))
def test_the_best_seeds_get_the_byes_and_meet_last(field):
    first = pairings.seeded_round(field)
    byes = sorted(match[0] for match in first if len(match) == 1)

    assert byes == field[: len(byes)]
    assert sum(player in (1, 2) for match in first[: len(first) // 2] for player in match) == 1


@given(players(2, 40), seeds)
def test_two_who_ask_for_each_other_meet(field, dice):
    def affinity(one, other):
        return pairings.MUTUAL if {one, other} == {1, 2} else 3

    assert {1, 2} in map(set, pairings.drawn_round(field, affinity, dice))


@given(players(2, 30))
def test_in_a_round_robin_each_meets_each_once_and_one_at_a_time(field):
    rounds = pairings.round_robin(field)

    assert sorted(tuple(sorted(match)) for one in rounds for match in one) == list(combinations(field, 2))
    assert all(len({player for match in one for player in match}) == 2 * len(one) for one in rounds)
    assert len(rounds) == len(field) - 1 + len(field) % 2


def seated(field, rounds, dice):
    earlier = []
    for _ in range(rounds):
        yield (boards := pairings.boards(field, 7, earlier, dice))
        earlier += boards


@settings(max_examples=40)
@given(players(2, 45), seeds)
def test_boards_seat_everybody_evenly_and_repeat_no_power_in_three_rounds(field, dice):
    rounds = list(seated(field, 3, dice))
    for boards in rounds:
        assert {player for board in boards for player in board} - {None} == set(field)
        assert all(len(board) == 7 and len(set(board) - {None}) == min(7, len(field)) for board in boards)
    seats = [(p, side) for boards in rounds for board in boards for side, p in enumerate(board) if p]
    games = Counter(player for player, _ in seats).values()

    assert len(set(seats)) == len(seats) and max(games) - min(games) <= 1


@pytest.mark.parametrize(("count", "rounds", "least"), [(49, 2, 0), (70, 3, 0), (14, 2, 18), (21, 2, 15)])
def test_boards_repeat_as_few_opponents_as_can_be(count, rounds, least):
    """Seven from two boards are at best 4 and 3, or 9 pairs; from three, 3, 2 and 2, or 5 pairs."""
    boards = [board for one in seated(range(1, count + 1), rounds, seeded("", "")) for board in one]
    met = Counter(pair for board in boards for pair in combinations(sorted(board), 2))

    assert sum(times - 1 for times in met.values()) == least


def test_in_seven_rounds_each_plays_each_power():
    boards = [board for one in seated(range(1, 15), 7, seeded("", "")) for board in one]

    assert len({(player, side) for board in boards for side, player in enumerate(board)}) == 14 * 7


def board(*centres, solo=False, lasted=(0,) * 7):
    top = max(centres)
    return [
        Finish(won=own == top if solo else own > 0, strength=own, lasted=years)
        for own, years in zip(centres, lasted, strict=True)
    ]


def test_each_system_scores_a_draw():
    finishes = board(12, 10, 6, 6, 0, 0, 0, lasted=(9, 9, 9, 9, 7, 4, 4))

    assert scoring.draw_size(finishes) == [25, 25, 25, 25, 0, 0, 0]
    assert scoring.sum_of_squares(finishes) == pytest.approx([n / 3.16 for n in (144, 100, 36, 36, 0, 0, 0)])
    assert scoring.carnage(finishes) == [7012, 6010, 4506, 4506, 3000, 1500, 1500]
    assert scoring.open_tribute(finishes) == [70 + 2 + 6 + 6 + 3 * 12, 64 - 2, 52 - 6, 52 - 6, 0, 0, 0]


def test_two_who_top_the_board_each_get_a_quarter_of_the_tribute():
    assert scoring.open_tribute(board(11, 11, 9, 3, 0, 0, 0))[:4] == [
        67 + 43 // 4,
        67 + 43 // 4,
        61 - 2,
        43 - 8,
    ]


def test_each_system_gives_a_solo_everything():
    scores = [system(board(18, 10, 6, 0, 0, 0, 0, solo=True)) for system in scoring.SYSTEMS.values()]

    assert scores == [[points, 0, 0, 0, 0, 0, 0] for points in (100, 100, 28034, 340)]


def result(winners, losers):
    at = datetime(2031, 1, 1, tzinfo=UTC)
    return Result(game="g", rules="r", at=at, winners=winners, losers=losers, alone=len(winners) == 1)


def test_ratings_follow_elo():
    assert ratings.rate([result([1], [2])]) == {1: 1516, 2: 1484}
    assert ratings.rate([result([1], [2]), result([2], [1])])[2] == pytest.approx(1501.47, abs=0.01)
    assert ratings.rate([result([1], [2, 3, 4, 5, 6, 7])])[1] == pytest.approx(1516)


@given(st.lists(st.tuples(st.permutations(range(8)), st.integers(1, 7), st.integers(2, 7)), max_size=12))
def test_ratings_only_change_hands(games):
    rated = ratings.rate(result(order[:size][:won], order[:size][won:]) for order, won, size in games)

    assert sum(rated.values()) == pytest.approx(1500 * len(rated))


@given(players(2, 70))
def test_no_two_boxes_of_a_bracket_overlap(field):
    def match(pair):
        sides = [{"name": player and f"P{player}", "won": False} for player in [*pair, None, None][:2]]
        return {"how": "", "sides": sides}

    rounds = [[match(pair) for pair in pairings.seeded_round(field)]]
    while len(rounds[-1]) > 1:
        rounds.append([match([]) for _ in rounds[-1][::2]])
    drawn = bracket([{"title": "", "matches": matches} for matches in rounds])

    assert len(drawn["matches"]) == len(field) - 1
    assert all(0 < box["y"] < drawn["height"] - 2 * ROW for box in drawn["matches"])
    assert all(
        a["x"] != b["x"] or abs(a["y"] - b["y"]) > 2 * ROW for a, b in combinations(drawn["matches"], 2)
    )


WORDS = [
    "AD",
    "ad:",
    "REPLY",
    "to",
    "12",
    "9" * 30,
    "END",
    "ANSWER",
    "GAMES:",
    "ENTER",
    "set",
    "\n",
    "\0",
    "é",
    ":",
]


@given(st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join), st.booleans())
def test_any_text_is_sorted_into_known_commands(text, chatting):
    assert all(command.name in VERBS for command in script.read(text, chatting=chatting).commands)
