"""Units, orders and names keep out of each other's way."""

import pytest

from pbmserver.games.art.pen import along, length
from pbmserver.games.diplomacy.board import board_named
from pbmserver.games.diplomacy.drawing import arrows
from pbmserver.games.diplomacy.drawing.captions import OccupiedCells
from pbmserver.games.diplomacy.drawing.chart import UNIT_RADIUS, chart_named
from pbmserver.games.diplomacy.drawing.placement import Placement
from tests.games.diplomacy.drawing.pictured_game import PicturedGame
from tests.tools.sample_map import sample


def placed(picture):
    return Placement(chart_named(picture["chart"]), picture)


def test_a_beaten_unit_never_hides_the_arrow_that_beat_it():
    board, empty = board_named("standard"), PicturedGame().picture()
    attacks = [(origin, target) for origin, reach in board.army_adjacency.items() for target in reach]
    attacks += [(origin, target) for origin, reach in board.fleet_adjacency.items() for target in reach]
    for origin, target in attacks:
        units = [[0, "F", target, ""], [1, "F", target, "dislodged"]]
        orders = [[0, "-", [origin, target], False], [1, "-", [target, origin], True]]
        placement = placed({**empty, "units": units, "orders": orders})
        arrow = next(line for line in placement.lines if not line.failed)

        assert abs(arrow.path[-1] - placement.units[1][0]) > 1.5 * UNIT_RADIUS, (origin, target)


@pytest.mark.parametrize("order", ["F BXA - BXD", "F BXA S F NPO - BXD", "F BXA S F BXD"])
def test_an_order_between_boxes_goes_round_the_outside(order):
    chart = chart_named("youngstown")
    picture = PicturedGame({"JAPAN": ["F BXA", "F BXD", "F NPO"]}, map="youngstown").picture(orders=[order])
    lines = [line for line in placed(picture).lines if line.style is not arrows.supposed]
    points = [along(line.path, length(line.path) * n / 20) for line in lines for n in range(21)]

    crossed = {code for code in chart.numbers for point in points if chart.holds(code, point)}
    assert {"BXA", "BXD"} <= crossed <= {"BXA", "BXD", "NPO"}


def test_a_name_steps_aside_only_when_it_is_covered():
    spots = [100 + 100j, 100 + 140j, 100 + 180j]

    assert OccupiedCells([], []).claim(spots, 40) == spots[0]
    assert OccupiedCells([spots[0]], []).claim(spots, 40) == spots[1]
    assert OccupiedCells([spots[0]], [(140j, 300 + 140j)]).claim(spots, 40) == spots[2]


def test_the_powers_of_chaos_have_letters_of_their_own():
    tags = {power["name"]: power["tag"] for power in PicturedGame(map="chaos").picture()["powers"]}

    assert len(set(tags.values())) == 34
    assert (tags["Belgium"], tags["Berlin"], tags["Brest"]) == ("Be", "Bl", "Br")


def test_the_picture_in_the_manual_shows_every_mark_of_a_movement_phase():
    placement = placed(sample())

    assert {line.style for line in placement.lines} == {
        arrows.move,
        arrows.support,
        arrows.support_hold,
        arrows.convoy,
    }
    assert {line.style for line in placement.lines if line.failed} >= {arrows.move, arrows.support}
    assert {state for *_, state in placement.units} == {"", "dislodged", "lost"}
