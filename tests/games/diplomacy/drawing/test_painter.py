"""What is on the PNG."""

import gzip
import json
import os
import subprocess
import sys
from itertools import combinations, islice

import pytest
from PIL import ImageChops

from pbmserver.games.art.colours import ALARM, GROWTH, LAND, SEA, colours_of
from pbmserver.games.diplomacy import reports, turn
from pbmserver.games.diplomacy.board import map_names
from pbmserver.games.diplomacy.drawing.chart import chart_named
from pbmserver.games.diplomacy.drawing.layout import PITCH, WIDEST, lay_out
from pbmserver.games.diplomacy.drawing.legend import TITLE_HEIGHT
from pbmserver.games.diplomacy.drawing.tiles import tiled_chart
from pbmserver.games.diplomacy.position import Position
from tests.games.diplomacy.drawing.pictured_game import RULES, PicturedGame, pixels

# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
EYES = {
    "usual": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "protanopia": ((0.152, 1.053, -0.205), (0.115, 0.786, 0.099), (-0.004, -0.048, 1.052)),
    "deuteranopia": ((0.367, 0.861, -0.228), (0.280, 0.673, 0.047), (-0.012, 0.043, 0.969)),
    "tritanopia": ((1.256, -0.077, -0.179), (-0.078, 0.931, 0.148), (0.005, 0.691, 0.304)),
}
XYZ = ((0.434, 0.376, 0.190), (0.213, 0.715, 0.072), (0.018, 0.109, 0.873))


class SteppingDice:
    """Dice that run through their sides."""

    def __init__(self):
        self.count = 0

    def roll(self, sides):
        self.count += 7919
        return self.count % sides + 1


def seen(colour, eye):
    """Return a colour in CIELAB, as one kind of eye sees it."""
    values = [((part / 255 + 0.055) / 1.055) ** 2.4 for part in colour]
    for matrix in (EYES[eye], XYZ):
        values = [min(1, max(0, sum(a * b for a, b in zip(row, values, strict=True)))) for row in matrix]
    x, y, z = (value ** (1 / 3) for value in values)
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


def least_difference(colours, eye):
    pairs = combinations([seen(colour, eye) for colour in colours], 2)
    return min(sum((a - b) ** 2 for a, b in zip(*pair, strict=True)) ** 0.5 for pair in pairs)


def count(image, colour, at, reach=30):
    x, y = at.real, at.imag + TITLE_HEIGHT
    colours = image.crop((x - reach, y - reach, x + reach, y + reach)).getcolors()
    return sum(number for number, found in colours if found == colour)


def colour_of(picture, name):
    return colours_of(next(power["colour"] for power in picture["powers"] if power["name"] == name))


@pytest.mark.parametrize("eye", EYES)
def test_the_seven_powers_differ_from_each_other_and_from_the_ground(eye):
    power_colours = [colours_of(power["colour"]) for power in PicturedGame().picture()["powers"]]

    assert least_difference([each.strong for each in power_colours], eye) > 20
    assert least_difference([LAND, SEA, *(each.tint for each in power_colours)], eye) > 12


def test_only_centres_take_their_owners_colour():
    picture, at = PicturedGame({"FRANCE": ["A BUR"]}).picture(), chart_named("standard").places
    image, france = pixels(picture), colour_of(picture, "France")

    assert count(image, france.tint, at["PAR"]) > 2000
    assert count(image, france.tint, at["BUR"], 24) == 0
    assert count(image, france.strong, at["BUR"]) > 500


def test_two_powers_of_one_colour_still_look_different():
    pictures = [PicturedGame({power: ["A BUR"]}).picture() for power in ("FRANCE", "GERMANY")]
    for picture in pictures:
        for power in picture["powers"]:
            power.update(colour="#35aee8", units=1)

    assert ImageChops.difference(*map(pixels, pictures)).getbbox()


def test_failure_and_dislodgement_are_red_and_builds_green():
    at = chart_named("standard").places
    units = {"FRANCE": ["A PAR"], "GERMANY": ["A MUN", "A RUH"]}
    moved = PicturedGame(units).play(France=["A PAR - BUR"])
    bounced = PicturedGame(units).play(France=["A PAR - BUR"], Germany=["A MUN - BUR"])
    beaten = PicturedGame({**units, "FRANCE": ["A BUR"]}).play(Germany=["A MUN - BUR", "A RUH S A MUN - BUR"])
    built = PicturedGame({}, "W1901A").play(France=["A PAR B"])

    assert count(pixels(moved), ALARM, at["BUR"], 70) == 0
    assert count(pixels(bounced), ALARM, at["BUR"], 70) > 100
    assert count(pixels(beaten), ALARM, at["BUR"], 70) > 300
    assert count(pixels(built), GROWTH, at["PAR"]) > 300


def test_a_move_round_the_back_of_the_world_does_not_cross_it():
    game = PicturedGame({"CHINA": ["F NWP"]}, map="world")
    before, after = (pixels(game.picture(orders=orders)) for orders in ([], ["F NWP - NPO"]))
    changed = ImageChops.difference(
        before.crop((0, 0, before.width, 900)), after.crop((0, 0, after.width, 900))
    )

    left, _, right, _ = changed.getbbox()
    assert (left, right) == (0, before.width)
    assert changed.crop((400, 0, before.width - 400, 900)).getbbox() is None


@pytest.mark.parametrize("title", ["", "Ünïcödé Ж 🙂\n<b>", "long " * 5000])
def test_any_title_stays_in_its_band(title):
    plain, titled = (pixels(PicturedGame().picture(text)) for text in ("Test", title))

    _, _, right, bottom = ImageChops.difference(plain, titled).getbbox()
    assert right < plain.width and bottom <= TITLE_HEIGHT


def test_another_process_draws_the_same_bytes():
    picture = PicturedGame().play(France=["A PAR - BUR", "A MAR S A PAR - BUR"], Germany=["A MUN - BUR"])
    code = (
        "import json, sys; from pbmserver.games.diplomacy.rules import Diplomacy;"
        "sys.stdout.buffer.write(Diplomacy().draw(json.load(sys.stdin)))"
    )
    text, environment = json.dumps(picture, sort_keys=True).encode(), {**os.environ, "PYTHONHASHSEED": "5"}

    assert subprocess.check_output([sys.executable, "-c", code], input=text, env=environment) == RULES.draw(
        picture
    )


@pytest.mark.parametrize("name", map_names())
def test_every_phase_of_a_bots_game_shows_every_unit(name):
    game, dice = PicturedGame(map=name), SteppingDice()
    for _ in range(4):
        views = {seat: RULES.view(game.state, seat) for seat in RULES.phase(game.state).waiting}
        picture = game.play(
            **{seat: RULES.read(v, RULES.bot(v, dice), ()).orders for seat, v in views.items()}
        )
        shown = {f"{kind} {place}" for _, kind, place, state in picture["units"] if state in ("", "built")}
        assert shown == {unit for units in game.view["position"]["units"].values() for unit in units}
    image, at = pixels(picture), chart_named(picture["chart"]).places
    for power, _, place, state in picture["units"]:
        assert (
            state or count(image, colours_of(picture["powers"][power]["colour"]).strong, at[place]) > 150
        ), place
    assert isinstance(picture["chart"], str)


def test_crowded_real_positions_stay_under_150_kb(shared):
    pictures = []
    with gzip.open(shared / "rules/games.jsonl.gz", "rt", encoding="utf-8") as file:
        for game in map(json.loads, islice(file, 30)):
            position = Position.from_json(game)
            for step in game["steps"]:
                position, resolution = turn.play(position, step["orders"])
                view = {"version": 1, "position": position.to_json()}
                pictures.append(RULES.picture(view, game["id"], [reports.results_event(resolution)]))
    pictures.sort(key=lambda picture: -len(picture["orders"]))

    assert len(pictures[9]["orders"]) > 28
    assert max(len(RULES.draw(picture)) for picture in pictures[:10]) < 150_000


def test_a_map_with_borders_of_its_own_is_drawn_as_tiles():
    text = 'extends = "standard"\ntitle = "Pass"\n[provinces]\n'
    text += 'SWI = { kind = "land", center = true, army = "MUN" }\n'
    text += 'MUN = { army = "BER BOH BUR KIE RUH SIL SWI TYR" }\n'
    picture = PicturedGame(map="pass.toml", files={"pass.toml": text}).play(Germany=["A MUN - SWI"])
    colours = {colour: number for number, colour in pixels(picture).getcolors()}

    assert picture["chart"]["SWI"]["army"] == ["MUN"]
    assert colours[colour_of(picture, "Germany").tint] > 3 * 4000


def test_a_changed_map_keeps_the_lie_of_the_land():
    text = 'extends = "standard"\ntitle = "Tunnel"\n[provinces]\nLON.army = "PIC WAL YOR"\n'
    text += 'PIC.army = "BEL BRE BUR LON PAR"\n'
    picture = PicturedGame(map="tunnel.toml", files={"tunnel.toml": text}).picture()
    at = tiled_chart(json.dumps(picture["chart"])).places

    assert at["POR"].real < at["PAR"].real < at["BER"].real < at["MOS"].real
    assert at["NWY"].imag < at["BER"].imag < at["ROM"].imag < at["TUN"].imag


def grid(side):
    cells = {f"{x},{y}": complex(x, y) for x in range(side) for y in range(side)}
    return {a: [b for b in cells if abs(cells[a] - cells[b]) == 1] for a in cells}, cells


def test_tiles_keep_the_arrangement_that_the_gm_gave_on_any_scale():
    borders, cells = grid(3)

    for scale in (0.001, 1, 1e6):
        places = lay_out(borders, {code: scale * at for code, at in cells.items() if code != "1,1"})
        assert places == {code: PITCH * at for code, at in cells.items()}


def test_tiles_with_no_places_lie_near_their_neighbours():
    borders, _ = grid(5)
    places = lay_out(borders, {})

    for code, neighbours in borders.items():
        nearest = sorted(places, key=lambda other: abs(places[other] - places[code]))
        assert set(nearest[1 : len(neighbours) + 1]) == set(neighbours)


@pytest.mark.parametrize("given", [{}, {"0,0": 5, "0,1": 5}, {"0,0": 0, "0,1": 1, "1,1": 2, "2,2": 1e12}])
def test_tiles_never_overlap_or_stray(given):
    places = lay_out({**grid(3)[0], "island": []}, given)

    gaps = [abs(a - b) for a, b in combinations(places.values(), 2)]
    assert 110 < min(gaps) < max(gaps) < 1.5 * WIDEST
