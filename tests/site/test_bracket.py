"""The drawing of a knockout bracket."""

from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from pbmserver.club import pairings
from pbmserver.site.bracket import ROW, bracket


@given(st.integers(2, 70).map(lambda count: list(range(1, count + 1))))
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
