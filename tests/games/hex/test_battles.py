import pytest

from tests.games.hex.sample_game import HexGame

FAR = "9th 1-1-4 Z-25"
RESERVE = "Reserve 1-1-4 Z-10"


def odds(hex_game, text):
    return [remark for remark in hex_game.read(text).remarks if remark.startswith("Battle")]


def test_the_receipt_gives_the_odds_and_the_chances():
    hex_game = HexGame("3rd 11-4-4 S-15; 20th 10-4-4 S-15", "5th 2-2-4 R-18", ground={"R-18": "C"})

    assert odds(hex_game, "3rd and 20th to S-17, attack R-18") == [
        "Battle 1: 3rd and 20th against 5th in R-18. 21 to 4 (city x2) is 5-1. "
        "Chances in 6: defender eliminated 4, defender back 2."
    ]


def test_a_river_helps_only_against_attackers_who_are_all_across_it():
    hex_game = HexGame("3rd 4-4-4 S-17; 4th 4-4-4 R-16", "5th 2-2-4 R-18", rivers="S-17/R-18")

    assert "4 to 4 (river x2)" in odds(hex_game, "3rd attacks R-18")[0]
    assert "8 to 2 is" in odds(hex_game, "4th to R-17\n3rd and 4th attack R-18")[0]


def test_multiples_do_not_combine():
    hex_game = HexGame("3rd 4-4-4 S-17", "5th 2-2-4 R-18", rivers="S-17/R-18", ground={"R-18": "m"})

    assert "4 to 4 (mountain x2)" in odds(hex_game, "3rd attacks R-18")[0]


def test_a_forgotten_attack_is_pointed_out_and_then_fought():
    hex_game = HexGame("3rd 4-4-4 S-15", "5th 2-2-4 R-18")
    reading = hex_game.read("3rd to S-17")

    assert reading.orders == ("3rd to S-17",)
    assert (reading.problems, reading.missing) == ((), ())
    assert 'will play "3rd attacks R-18" at 2-1' in reading.warnings[0]
    later = hex_game.read("", reading.orders)
    assert (later.missing, later.warnings) == (
        ("3rd attacks R-18 (compulsory; it will be fought at 2-1)",),
        (),
    )
    assert "A compulsory attack" in hex_game.play("3rd to S-17", 1, ignore_problems=True).report()


def test_silence_moves_nothing_and_fights_what_it_must():
    hex_game = HexGame("3rd 4-4-4 S-17; 4th 4-4-4 S-12", "5th 2-2-4 R-18").play("", 1)

    assert hex_game.at("3rd", "4th", "5th") == ["S-17", "S-12", None]


TWO = "5th 2-2-4 R-18; 6th 6-6-4 S-18"


def test_a_soak_off_frees_the_main_attack_and_is_fought_after_it():
    hex_game = HexGame("3rd 10-4-4 S-17; Scouts 1-1-4 S-17", TWO)

    hex_game.play("Scouts soak off against S-18, 3rd attacks R-18", 1, 1)

    assert hex_game.dice.asked == ["Battle 1: R-18 at 5-1", "Battle 2: S-18 at 1-6"]


def test_the_server_finds_the_soak_off_that_was_left_out():
    reading = HexGame("3rd 10-4-4 S-17; Scouts 1-1-4 S-17", TWO).read("3rd and Scouts attack R-18")

    assert 'will play "Scouts attacks S-18" at 1-6' in reading.warnings[1]
    assert reading.spelt[1] == "Scouts attacks R-18 (changed: see battle 2)"


def test_a_lone_unit_takes_on_all_that_it_touches():
    assert "8 to 8" in odds(HexGame("3rd 8-4-4 S-17", TWO), "3rd attacks R-18")[0]


def test_part_of_a_stack_can_be_soaked_off():
    hex_game = HexGame("3rd 10-4-4 S-17; Scouts 1-1-4 S-17", "5th 2-2-4 R-18; 6th 6-6-4 R-18")

    hex_game.play("3rd attacks 5th and advances; Scouts attack 6th", 1, 6)

    assert hex_game.at("3rd", "Scouts", "5th", "6th") == ["S-17", None, None, "R-18"]


def test_no_attack_may_be_worse_than_the_table():
    reading = HexGame("Scouts 1-1-4 S-15", "5th 7-7-4 R-18").read("Scouts to S-17, attack R-18")

    assert reading.orders == ()
    assert "no attack may be worse than 1-6" in reading.problems[-1].reason


def test_a_unit_that_stays_where_it_cannot_attack_is_lost_as_its_receipt_said():
    hex_game = HexGame(f"Scouts 1-1-4 S-17; {RESERVE}", "5th 7-7-4 R-18")

    assert "at 1-7, and fails with no roll" in hex_game.read("").missing[0]
    assert hex_game.play().at("Scouts") == [None]


def test_an_enemy_is_attacked_only_once():
    hex_game = HexGame("3rd 8-4-4 S-17; 4th 8-4-4 R-17", TWO)

    assert "only once a turn" in hex_game.refusal("3rd attacks R-18 and S-18\n4th attacks R-18")


def test_an_attacker_must_touch_every_defender():
    assert "not next to S-18" in HexGame("4th 8-4-4 R-17", TWO).refusal("4th attacks R-18 and S-18")


@pytest.mark.parametrize(("home", "end"), [("O-21", "P-20"), ("R-25", "R-20")])
def test_a_beaten_unit_goes_two_hexes_toward_home(home, end):
    hex_game = HexGame("3rd 4-4-4 S-17", "5th 4-4-4 R-18", sides=({}, {"home": home})).play(
        "3rd attacks R-18", 1
    )

    assert hex_game.at("5th") == [end]


def test_a_standing_instruction_lasts_and_is_secret():
    hex_game = HexGame("3rd 4-4-4 S-14", "5th 4-4-4 R-18", sides=({}, {"home": "O-21"}))
    hex_game.play(defender="5th retreats toward R-24")

    assert "R-24" not in str([hex_game.view("Blue"), hex_game.view("GM"), hex_game.report("Blue")])
    assert hex_game.play().play("3rd to S-17, attack R-18", 1).at("5th") == ["R-20"]


def test_a_beaten_attacker_retreats_too():
    hex_game = HexGame("3rd 4-4-4 S-17", "5th 4-4-4 R-18").play(
        "3rd attacks R-18. 3rd retreats toward S-10", 4
    )

    assert hex_game.at("3rd", "5th") == ["S-15", "R-18"]


def test_a_retreat_may_not_overstack():
    ground = dict.fromkeys(("Q-18", "Q-19", "Q-20", "S-19"), "~")
    red = "5th 4-4-4 R-18; 6th 4-4-4 R-20"

    for stacking, end in ((2, "R-20"), (1, None)):
        hex_game = HexGame("3rd 4-4-4 S-17", red, ground=ground, rules={"stacking": stacking})
        assert hex_game.play("3rd attacks R-18", 1).at("5th") == [end]


def test_only_those_who_were_told_to_advance_do_so_and_no_more_than_can_stack():
    blue = "1st 4-4-4 S-17; 2nd 4-4-4 S-17; 3rd 4-4-4 R-17"

    def after(text):
        return HexGame(blue, f"5th 4-4-4 R-18; {FAR}").play(text, 1).at("1st", "2nd", "3rd")

    assert after("attack R-18") == ["S-17", "S-17", "R-17"]
    assert after("attack R-18\n3rd advances") == ["S-17", "S-17", "R-18"]
    assert after("attack R-18 and advance") == ["R-18", "R-18", "R-17"]


@pytest.mark.parametrize(
    ("instruction", "lost"),
    [
        ("", ["2nd"]),
        ("lose 2nd last", ["1st"]),
        ("lose 3rd first", ["2nd", "3rd"]),
        ("lose 1st first", ["1st"]),
    ],
)
def test_an_exchange_takes_the_fewest_factors_unless_told_otherwise(instruction, lost):
    hex_game = HexGame("1st 6-4-4 S-17; 2nd 4-4-4 S-17; 3rd 2-4-4 R-17", "5th 4-4-4 R-18")

    hex_game.play(f"attack R-18\n{instruction}", 2)

    assert [name for name in ("1st", "2nd", "3rd") if hex_game.at(name) == [None]] == lost
    assert hex_game.at("5th") == [None]


def test_the_defender_chooses_its_loss_beforehand():
    hex_game = HexGame("3rd 4-5-6 S-17", "5th 2-2-6 R-18; 6th 2-2-6 R-18", ground={"R-18": "F"})

    assert hex_game.play("3rd attacks R-18", 2, defender="lose 6th first").at("5th", "6th") == ["R-18", None]


def test_an_even_exchange_takes_both():
    hex_game = HexGame(f"3rd 4-4-4 S-17; {RESERVE}", f"5th 4-4-4 R-18; {FAR}").play("3rd attacks R-18", 2)

    assert hex_game.at("3rd", "5th") == [None, None]


def test_a_scenario_may_have_its_own_table_and_die():
    table = {"1-1": "AE AE AE AE AE AE AE DB", "3-2": "AB AB AB AB AB AB AB DE"}
    hex_game = HexGame("3rd 7-4-4 S-17", f"5th 4-4-4 R-18; {FAR}", table=table).play("3rd attacks R-18", 8)

    assert "7 to 4 is 3-2. Die: 8. Red 5th is eliminated" in hex_game.report()


STEPS = {"step_losses": True}


def test_with_step_losses_a_unit_loses_a_fifth_and_a_hex():
    hex_game = HexGame("3rd 8-4-4 S-17", "5th 2-4-4 R-18", rules=STEPS, sides=({}, {"home": "R-25"}))

    hex_game.play("3rd attacks R-18", 1)

    assert "40 to 20 is 2-1" in hex_game.report()
    assert "5th loses a step and retreats to R-19; it is now 8-16-4" in hex_game.report()


def test_a_unit_that_cannot_retreat_loses_two_fifths_until_none_is_left():
    hex_game = HexGame("3rd 30-1-4 R-17; 4th 30-1-4 R-19", f"5th 0-4-4 R-18; {FAR}", rules=STEPS)

    left = [hex_game.play("attack R-18").play()["5th"]["steps"] for _ in range(2)]

    assert left == [3, 1]
    assert hex_game.play("attack R-18").at("5th") == [None]


def test_with_step_losses_an_exchange_costs_both_a_step_and_nobody_advances():
    hex_game = HexGame("3rd 4-4-4 S-17", "5th 4-4-4 R-18", rules=STEPS).play(
        "3rd attacks R-18 and advances", 2
    )

    assert [hex_game[name]["steps"] for name in ("3rd", "5th")] == [4, 4]
    assert "R-18" not in hex_game.at("3rd", "5th")
