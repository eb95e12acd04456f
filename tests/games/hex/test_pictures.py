from io import BytesIO

from PIL import Image

from pbmserver.games.hex import grid
from pbmserver.games.hex.drawing import scenery
from pbmserver.games.hex.drawing.counters import BATTLE, STYLES
from pbmserver.games.hex.position import HexPosition
from tests.games.hex.sample_game import RULES, HexGame, configured


def drawn(hex_game, orders=()):
    picture = RULES.picture(hex_game.view("Blue"), "Heron", hex_game.events, orders)
    return Image.open(BytesIO(RULES.draw(picture))).convert("RGB")


def shows(hex_game, image, at, colour, offset=0j):
    spot = scenery.MapLayout(HexPosition.load(hex_game.state).board).point(at, offset)
    pixel = image.getpixel((round(spot.real), round(spot.imag)))
    return max(abs(a - b) for a, b in zip(pixel, colour, strict=True)) < 24


def test_counters_stand_in_their_hexes_with_the_move_and_the_attack():
    hex_game = HexGame("3rd 4-4-4 S-14", "5th 4-4-4 S-18").play("3rd to S-17, attack S-18", 1)
    blue, red = STYLES

    image = drawn(hex_game)

    assert shows(hex_game, image, "S-17", blue.fill)
    assert shows(hex_game, image, hex_game.at("5th")[0], red.fill)
    assert shows(hex_game, image, "S-15", blue.line)
    assert shows(hex_game, image, "S-17", BATTLE, 50)
    assert shows(hex_game, image, "V-15", scenery.GROUND["clear"])


def test_orders_on_file_are_drawn_as_they_would_leave_the_board():
    hex_game = HexGame("3rd 4-4-4 S-14", "5th 4-4-4 S-18")

    image = drawn(hex_game, ["3rd to S-17"])

    assert shows(hex_game, image, "S-17", STYLES[0].fill)
    assert shows(hex_game, image, "S-17", BATTLE, 50)


def test_the_sides_differ_in_lightness_and_the_terrains_in_sign():
    dark, light = (Image.new("RGB", (1, 1), style.fill).convert("L").getpixel((0, 0)) for style in STYLES)
    signs = [tuple(scenery.sign(look, 0j, 10)) for look in scenery.GROUND if look != "clear"]

    assert light - dark > 120
    assert len(set(signs)) == len(signs)


def test_the_largest_board_with_the_tallest_stacks_can_be_drawn():
    rows = "\n".join(f"{grid.name(row, 27 - row // 2)} {'.f' * 30}" for row in range(1, 42))
    sides = "".join(
        f'[[sides]]\nname = "{side}"\nunits = ['
        + ",".join(
            f'{{name = "Unit {n}", factors = "99-99-9", at = "{row}-{30 + n // 6}"}}' for n in range(150)
        )
        + "]\n"
        for side, row in (("Blue", "C"), ("Red", "KK"))
    )
    text = f'title = "Big"\nturns = 1\nmap = """\n{rows}"""\n[rules]\nstacking = 6\n{sides}'
    state = RULES.start(configured(text).options, ["Blue", "Red"], None).state

    png = RULES.draw(RULES.picture(RULES.view(state, None), "Big"))

    assert Image.open(BytesIO(png)).width < 3400
    assert len(png) < 2_000_000
