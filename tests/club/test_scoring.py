"""Scoring systems and ratings."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbmserver.club import ratings, scoring
from pbmserver.club.records import Finish, Result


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
