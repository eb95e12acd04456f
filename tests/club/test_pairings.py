"""Who meets whom in knockouts, round robins and boards."""

from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbmserver.club import pairings
from pbmserver.dice import seeded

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
    """A board drawn from two earlier ones repeats at least 9 pairs (4 + 3); from three, 5 (3 + 2 + 2)."""
    boards = [board for one in seated(range(1, count + 1), rounds, seeded("", "")) for board in one]
    met = Counter(pair for board in boards for pair in combinations(sorted(board), 2))

    assert sum(times - 1 for times in met.values()) == least


def test_in_seven_rounds_each_plays_each_power():
    boards = [board for one in seated(range(1, 15), 7, seeded("", "")) for board in one]

    assert len({(player, side) for board in boards for side, player in enumerate(board)}) == 14 * 7
