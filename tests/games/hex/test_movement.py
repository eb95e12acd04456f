import pytest

from tests.games.hex.sample_game import HexGame

FAR = "9th 1-1-4 Z-25"
WALL = {f"{row}-17": "~" for row in "OPQRTUVWXYZ"}
"""Water down the map, with a gap at S-17."""


def test_the_server_finds_a_way_round():
    hex_game = HexGame("3rd 4-4-4 S-15", FAR, ground={"S-16": "~"})

    assert hex_game.read("3rd to S-17").spelt == ("3rd from S-15 to S-17 via R-16, R-17",)
    assert hex_game.play("3rd to S-17").at("3rd") == ["S-17"]


def test_the_player_may_choose_the_way():
    hex_game = HexGame("3rd 4-4-4 S-15", FAR).play("3rd to S-17 via T-15, T-16")

    assert hex_game.told("moved")[0]["path"] == ["S-15", "T-15", "T-16", "S-17"]


@pytest.mark.parametrize(("sign", "needed"), [("f", 5), ("m", 6), ("s", 6)])
def test_terrain_costs_movement(sign, needed):
    assert not HexGame("3rd 4-4-4 S-15", FAR, ground=WALL).refusal("3rd to S-19")
    hex_game = HexGame("3rd 4-4-4 S-15", FAR, ground={**WALL, "S-17": sign})

    assert f"has 4 movement points, and needs {needed}" in hex_game.refusal("3rd to S-19")


def test_a_river_costs_one_more():
    hex_game = HexGame("3rd 4-4-2 S-16", FAR, ground=WALL, rivers="S-17/S-18")

    assert "needs 3" in hex_game.refusal("3rd to S-18")


def test_one_hex_is_always_allowed_to_a_unit_that_can_move():
    hex_game = HexGame("3rd 4-4-1 S-16; Fort 0-4-0 T-16", FAR, ground={"S-17": "m"})

    assert "cannot move" in hex_game.refusal("Fort to T-17")
    assert hex_game.play("3rd to S-17").at("3rd") == ["S-17"]


@pytest.mark.parametrize(
    ("order", "why"),
    [
        ("3rd to R-17", "R-17 is water"),
        ("3rd to A-1", "not on the map"),
        ("3rd to S-18", "The enemy holds S-18"),
    ],
)
def test_some_hexes_cannot_be_entered(order, why):
    assert why in HexGame("3rd 4-4-4 S-15", "5th 4-4-4 S-18", ground=WALL).refusal(order)


def test_a_blocked_hexside_stops_moves_zones_and_attacks():
    hex_game = HexGame("3rd 4-4-9 S-16", "5th 4-4-4 S-18", ground=WALL, blocked="S-17/S-18 S-17/R-18")

    assert "No path" in hex_game.refusal("3rd to R-19")
    assert "hexside between S-17 and S-18 is blocked" in hex_game.refusal("3rd to S-17, attack S-18")
    assert not hex_game.play("3rd to S-17").told("battle")


def test_a_unit_stops_in_a_zone_of_control():
    hex_game = HexGame("3rd 4-4-9 S-15", "5th 4-4-4 R-18", ground=WALL)

    assert "must stop in the enemy's zone of control, as at S-17" in hex_game.refusal("3rd to T-18")
    assert "must stop" in hex_game.refusal("3rd to S-18 via S-17")


def test_a_unit_may_leave_a_zone_of_control():
    hex_game = HexGame("3rd 4-4-4 S-17", "5th 4-4-4 R-18").play("3rd to S-14")

    assert hex_game.at("3rd") == ["S-14"]
    assert not hex_game.told("battle")


def test_a_unit_with_no_attack_keeps_out_of_zones_of_control():
    assert "may not enter" in HexGame("Staff 0-1-4 S-15", "5th 4-4-4 R-18").refusal("Staff to S-17")


STACK = "1st 4-4-4 S-16; 2nd 4-4-4 S-16; 3rd 4-4-4 S-15"


def test_stacking_counts_only_at_the_end():
    hex_game = HexGame(STACK, FAR)

    assert "S-16 would hold 1st, 2nd and 3rd" in hex_game.refusal("3rd to S-16")
    assert not hex_game.refusal("3rd to S-17 via S-16")
    assert hex_game.play("3rd to S-16, 1st to S-15").at("1st", "3rd") == ["S-15", "S-16"]


def test_an_order_on_file_keeps_its_place_in_a_stack():
    reading = HexGame(STACK, FAR).read("1st to T-15", ["2nd to T-15", "3rd to T-15"])

    assert reading.orders == ("2nd to T-15", "3rd to T-15")


def test_a_move_lapses_aloud_when_the_room_for_it_is_taken_back():
    reading = HexGame(STACK, FAR).read("1st holds", ["1st to S-17", "3rd to S-16"])

    assert reading.orders == ("1st holds",)
    assert [problem.line for problem in reading.problems] == ["3rd to S-16"]


def test_an_automatic_victory_opens_the_way_in_the_same_turn():
    forces = "Tanks 14-4-4 S-15; 3rd 4-4-9 S-14", f"5th 2-2-4 S-17; {FAR}"
    letter = "3rd to S-20\nTanks to S-16, attack S-17 and advance"
    assert "zone of control" in HexGame(*forces, ground=WALL).refusal(letter)

    hex_game = HexGame(*forces, ground=WALL, rules={"automatic_victory": True}).play(letter)

    assert hex_game.at("Tanks", "3rd", "5th") == ["S-17", "S-20", None]
    assert "Automatic victory, during movement" in hex_game.report()


def test_six_to_one_opens_no_way():
    hex_game = HexGame(
        "Tanks 13-4-4 S-15; 3rd 4-4-9 S-14", "5th 2-2-4 S-17", ground=WALL, rules={"automatic_victory": True}
    )

    assert "3rd to S-20" not in hex_game.read("Tanks to S-16, attack S-17\n3rd to S-20").orders


def test_an_automatic_victory_excuses_no_soak_off():
    red, rules = "5th 2-2-4 S-17; 6th 6-6-4 S-17", {"automatic_victory": True}
    hex_game = HexGame("Tanks 14-4-4 S-16; Scouts 1-1-4 S-14", red, rules=rules)

    alone = hex_game.read("Tanks attack 5th").remarks
    helped = hex_game.read("Tanks attack 5th\nScouts to S-16, attack 6th").remarks

    assert alone[0].startswith("Battle 1, compulsory: Tanks against 5th and 6th in S-17. 14 to 8")
    assert helped[0].startswith("Battle 1, an automatic victory: Tanks against 5th")


def test_one_automatic_victory_leads_to_another():
    hex_game = HexGame(
        "Tanks 14-4-4 S-16; 3rd 7-4-9 S-14",
        f"5th 2-2-4 S-17; 6th 1-1-4 S-21; {FAR}",
        ground=WALL,
        rules={"automatic_victory": True},
    ).play("3rd to S-20, attack S-21\nTanks attack S-17")

    assert [(battle["hexes"], battle["overrun"]) for battle in hex_game.told("battle")] == [
        (["S-17"], True),
        (["S-21"], True),
    ]


def test_a_supply_unit_is_captured_in_passing_and_then_takes_its_captors_orders():
    hex_game = HexGame("3rd 4-4-4 S-15", f"Carts 0-0-4 R-18, supply; {FAR}").play("3rd to U-17 via S-17")

    assert "Blue captures the supply unit Carts in R-18" in hex_game.report()
    assert "enemy's" in hex_game.refusal("Carts to R-19")
    assert hex_game.play().play("Carts to R-16").at("Carts") == ["R-16"]


def test_an_escort_guards_a_supply_unit_until_it_is_driven_off():
    def owner_after(die):
        hex_game = HexGame("3rd 4-4-4 S-16", "Carts 0-0-4 R-18, supply; 5th 4-4-4 R-18")
        return hex_game.play("3rd to S-17, attack R-18", die)["Carts"]["side"]

    assert (owner_after(4), owner_after(1)) == ("Red", "Blue")


def test_a_supply_unit_does_not_stack_and_is_not_attacked():
    hex_game = HexGame(f"{STACK}; Mules 0-0-4 S-15, supply", f"Carts 0-0-4 S-17, supply; {FAR}")

    assert not hex_game.refusal("Mules to S-16")
    assert "is not attacked" in hex_game.refusal("1st attacks S-17")
