"""The shipped charts, measured pixel by pixel against the rules."""

import json
from collections import Counter
from functools import cache
from itertools import combinations

import pytest
from PIL import ImageChops

from pbmserver.games.diplomacy.board import board_named, map_names, province_of
from pbmserver.games.diplomacy.drawing.chart import CHARTS, LABEL_TEXT, UNIT_RADIUS, chart_named
from pbmserver.games.diplomacy.drawing.picture import CHARTED

NAMES = sorted(CHARTED)
SHORTEST = 9
every_chart = pytest.mark.parametrize("name", NAMES)


@cache
def seams(name):
    """Return, for each two regions that touch, the pixels at which they do."""
    chart, found = chart_named(name), {}
    codes, width = list(chart.numbers), chart.regions.width
    data = chart.regions.tobytes()
    for dx, dy in ((1, 0), (0, 1)):
        differ = ImageChops.difference(chart.regions, ImageChops.offset(chart.regions, -dx, -dy))
        marks, at = differ.point(lambda value: value > 0).tobytes(), -1
        while (at := marks.find(1, at + 1)) >= 0:
            y, x = divmod(at, width)
            if x + dx < width and y + dy < chart.regions.height:
                pair = frozenset((codes[data[at]], codes[data[at + dx + dy * width]]))
                found.setdefault(pair, []).append((x, y))
    return found


@cache
def declared(name):
    """Return the borders that a chart shows as a dotted line or a note."""
    data = json.loads((CHARTS / f"{name}.json").read_text(encoding="utf-8"))
    notes = {frozenset((code, to)) for code, note in data["notes"].items() for to in note.split()[1:]}
    return notes | {frozenset(link["between"]) for link in data["links"]}


def test_every_bundled_map_has_real_geography():
    assert {board_named(name).geography for name in map_names()} == CHARTED


@every_chart
def test_drawn_borders_are_those_of_the_rules(name):
    board = board_named(name)
    playable = {code for code, province in board.provinces.items() if province.kind != "impassable"}
    drawn = {pair: len(pixels) for pair, pixels in seams(name).items() if pair <= playable}
    wanted = {frozenset((code, other)) for code in playable for other in board.borders[code]}

    assert drawn.keys() | declared(name) == wanted
    assert min(length for pair, length in drawn.items() if pair not in declared(name)) >= SHORTEST


def test_only_borders_that_cross_or_leave_the_map_are_links():
    links = {name: sorted("-".join(sorted(pair)) for pair in declared(name)) for name in NAMES}

    assert all(link.startswith("BX") and "-BX" in link for link in links.pop("youngstown"))
    assert {name: found for name, found in links.items() if found} == {
        "ancmed": ["ALE-SIN", "AUS-LIB", "AUS-TYN"],
        "hundred": ["CAL-LON"],
    }


@every_chart
def test_every_border_is_inked(name):
    ink = chart_named(name).ink
    for pair, pixels in seams(name).items():
        shades = Counter(ink.getpixel(pixel) >= 2 for pixel in pixels)
        assert shades[True] >= shades[False] or len(pixels) < SHORTEST, pair


@every_chart
def test_each_coast_lies_on_its_own_seas(name):
    board, chart = board_named(name), chart_named(name)
    for code, province in board.provinces.items():
        seas = [other for other in board.borders[code] if board.provinces[other].kind == "sea"]
        for coast in province.coasts:
            at, own = chart.places[f"{code}/{coast}"], board.fleet_adjacency[f"{code}/{coast}"]
            gaps = {
                sea: min(abs(complex(*p) - at) for p in seams(name)[frozenset((code, sea))]) for sea in seas
            }
            assert min(gaps, key=gaps.get) in own, (code, coast)
            assert min(gaps.values()) < 1.5 * UNIT_RADIUS, (code, coast)


@every_chart
def test_the_coasts_of_a_province_do_not_run_into_each_other(name):
    board = board_named(name)
    for code, province in board.provinces.items():
        shores = []
        for coast in province.coasts:
            reach = map(province_of, board.fleet_adjacency[f"{code}/{coast}"])
            seas = [sea for sea in reach if board.provinces[sea].kind == "sea"]
            shores.append({sea: seams(name)[frozenset((code, sea))] for sea in seas})
        for one, other in combinations(shores, 2):
            # Spain's coasts share the Mid-Atlantic, on either side of Portugal.
            ours, theirs = (
                [complex(*p) for sea in a.keys() - b.keys() for p in a[sea][::4]]
                for a, b in ((one, other), (other, one))
            )
            assert all(abs(p - q) > SHORTEST for p in ours for q in theirs), code


@every_chart
def test_units_names_and_centres_are_in_their_own_provinces(name):
    board, chart = board_named(name), chart_named(name)
    spots = list(chart.places.items())
    spots += [(code, at) for code in board.centers for at in chart.centers[code]]
    spots += [
        (label.text.upper(), at) for label in chart.labels if label.size == LABEL_TEXT for at in label.spots
    ]

    assert chart.places.keys() >= board.army_adjacency.keys() | board.fleet_adjacency.keys()
    assert [place for place, at in spots if not chart.holds(province_of(place), at)] == []


@every_chart
def test_units_do_not_overlap(name):
    for (one, here), (other, there) in combinations(chart_named(name).places.items(), 2):
        assert province_of(one) == province_of(other) or abs(here - there) >= 2 * UNIT_RADIUS, (one, other)
