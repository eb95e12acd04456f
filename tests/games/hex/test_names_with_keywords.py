"""A scenario's own names win over the words of orders that they contain."""

import pytest

from tests.games.hex.sample_game import HexGame

ROADS = {
    "Pass Road": {"hexes": "S-10..S-20", "cost": "1/2"},
    "Via Balbia": {"hexes": "S-10 R-10..R-15 S-15", "cost": "1/2"},
}
PLACES = {"Kestrel": {"at": "S-15"}, "Halfaya Pass": {"at": "S-13"}, "Fort Capuzzo": {"at": "T-11"}}


def read(text):
    game = HexGame("R-4 2-2-7 S-10;Hold Force 1-1-4 T-11", "5th 1-1-1 Z-25", roads=ROADS, places=PLACES)
    reading = game.read(text)
    assert not (reading.problems or reading.unread), (reading.problems, reading.unread)
    return "; ".join(reading.orders)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("R-4 to Kestrel via the Pass Road", "R-4 to S-15"),
        ("R-4 along the Pass Road to Kestrel", "R-4 to S-15"),
        ("R-4 takes the Pass Road to Kestrel", "R-4 to S-15"),
        ("R-4 to Kestrel by the pass road", "R-4 to S-15"),
        ("Move R-4 to Kestrel on the Pass Road", "R-4 to S-15"),
        ("R-4 to Kestrel using Pass Road", "R-4 to S-15"),
        ("R-4 through the pass to Kestrel", "R-4 to S-15"),
        ("R-4 to Halfaya Pass", "R-4 to S-13"),
        ("R-4 to Kestrel via Halfaya Pass", "R-4 to S-15 via S-13"),
        ("Hold Force to Halfaya Pass", "Hold Force to S-13"),
        ("Hold Force holds the Fort Capuzzo", "Hold Force holds"),
    ],
)
def test_a_name_is_read_whole(text, meant):
    assert read(text) == meant


@pytest.mark.parametrize("way", ["along the Via Balbia", "via Balbia"])
def test_a_move_takes_the_road_that_it_names_even_if_another_is_shorter(way):
    assert read(f"R-4 to Kestrel {way}") == "R-4 to S-15 via R-12"


def test_a_road_that_is_only_crossed_is_not_followed():
    assert read("R-4 across the Via Balbia to Q-10") == "R-4 to Q-10"


@pytest.mark.parametrize(
    "rest",
    [", avoiding the Pass Road", " avoiding the Pass Road", ", not by the Pass Road", ", off Pass Road"],
)
def test_a_road_that_may_be_forbidden_is_neither_taken_nor_offered(rest):
    game = HexGame("R-4 2-2-7 S-10", "5th 1-1-1 Z-25", roads=ROADS, places=PLACES)
    reading = game.read(f"R-4 to Kestrel{rest}")

    assert not (reading.orders or reading.queried) and "uses the Pass Road" in reading.problems[0].reason


def test_an_unread_order_casts_no_doubt_on_the_next():
    game = HexGame("R-4 2-2-7 S-10;Hold Force 1-1-4 T-11", "5th 1-1-1 Z-25", roads=ROADS, places=PLACES)
    reading = game.read("R-4 down the Pass Road as far as it can go\nHold Force to T-12")

    assert reading.orders == ("Hold Force to T-12",) and reading.unread
