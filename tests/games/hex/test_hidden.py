import pytest

from pbmserver.core.phases.results import visible
from pbmserver.ruleset import GM
from tests.games.hex.sample_game import RULES, HexGame, LoadedDice, configured, scenario

SEA = {"areas": {"North": "O-10..T-23", "South": "U-10..Z-25"}, "rules": {"searches": 1}}


def sea(blue="Kestrel 4-4-6 S-12, hidden", red="Typhoon 4-4-4 R-18, hidden", **keys):
    return HexGame(blue, red, **(SEA | keys))


def test_only_its_side_and_the_gm_see_a_hidden_unit_or_its_moves():
    hex_game = sea().play("Kestrel to S-13")

    assert [hex_game.seen_by(seat) for seat in ("Blue", "Red", None)] == [{"Kestrel"}, {"Typhoon"}, set()]
    assert hex_game.seen_by(GM) == {"Kestrel", "Typhoon"}
    assert ["Kestrel" in hex_game.report(seat) for seat in ("Blue", GM, "Red", None)] == [
        True,
        True,
        False,
        False,
    ]


def test_a_unit_that_a_retreat_shows_up_is_reported_with_the_cause():
    hex_game = sea("Kestrel 8-4-6 S-16", "Squall 2-2-4 R-18; Typhoon 4-4-4 R-20, hidden")

    report = hex_game.play("Kestrel to S-17, attack R-18", 3).report("Blue")

    assert "Typhoon is spotted in R-20, as it was within the range of a retreat." in report


def test_a_gm_who_sees_hidden_units_may_not_play():
    assert RULES.configure({"scenario": "carriers"}, str).blind
    assert not RULES.configure({}, str).blind


def test_an_empty_search_is_known_only_to_the_searcher():
    hex_game = sea().play("search South")

    assert "searches South and finds nothing" in hex_game.report("Blue")
    assert "South" not in hex_game.report("Red")
    assert hex_game.seen_by("Blue") == {"Kestrel"}


def test_what_is_found_is_shadowed_through_its_next_move_and_then_slips_away():
    hex_game = sea().play("search North")
    assert "Red Typhoon is spotted in R-18 by a search." in hex_game.report("Red")

    assert "Typhoon: R-18 > R-19" in hex_game.play("Typhoon to R-19").report("Blue")
    assert not hex_game.refusal("Kestrel to S-18, attack R-19")

    hex_game.play().play("Typhoon to R-21")
    assert "Typhoon slips out of view. It was last seen in R-19" in hex_game.report("Blue")
    assert "R-21" not in hex_game.report("Blue")
    assert hex_game.seen_by("Blue") == {"Kestrel"}


def test_of_too_many_searches_the_latest_stand():
    reading = sea().read("search South", ["search North"])

    assert (reading.orders, reading.problems) == (("search South",), ())
    assert "search 1 area a turn" in reading.remarks[-1]


def test_a_unit_that_runs_into_a_hidden_enemy_halts_and_both_are_seen():
    hex_game = sea().play("Kestrel to S-18")

    assert hex_game.at("Kestrel") == ["S-17"]
    assert hex_game.seen_by(None) == {"Kestrel", "Typhoon"}
    assert not hex_game.told("battle")
    assert hex_game.view("Red")["own"]["owed"]


def test_halted_units_do_not_overstack():
    hex_game = sea("1st 4-4-9 S-12; 2nd 4-4-9 S-13; 3rd 4-4-9 S-14")

    hex_game.play("1st to S-19, 2nd to S-20, 3rd to S-21")

    assert sorted(hex_game.at("1st", "2nd", "3rd")) == ["S-16", "S-17", "S-17"]


def test_an_attack_whose_units_are_halted_is_called_off():
    hex_game = sea("Kestrel 4-4-9 S-12", "Typhoon 4-4-4 R-18, hidden; Barge 1-1-1 S-21")

    hex_game.play("Kestrel to S-20, attack S-21")

    assert "The attack on S-21 is called off" in hex_game.report("Blue")
    assert hex_game.at("Barge") == ["S-21"]


def test_an_automatic_victory_that_is_halted_opens_no_way():
    red = "Typhoon 4-4-4 V-14, hidden; Barge 1-1-1 S-17"
    hex_game = sea(
        "Kestrel 7-4-9 X-12; Hobby 1-1-5 S-14", red, rules={"searches": 1, "automatic_victory": True}
    )

    hex_game.play("Kestrel to T-16 via V-14, attack S-17\nHobby to S-19")

    assert hex_game.at("Kestrel", "Hobby", "Barge") == ["W-13", "S-16", "S-17"]


def test_a_hidden_unit_that_takes_a_place_is_seen():
    hex_game = sea(places={"Tern": {"at": "S-13", "owner": "Red"}}).play("Kestrel to Tern")

    assert "Kestrel" in hex_game.seen_by("Red")


LETTERS = [
    "Kestrel to R-18",
    "Kestrel to S-17, attack R-18",
    "Kestrel to S-18 via S-17",
    "Kestrel attacks Typhoon",
    "Kestrel attacks Typhon",
    "Typhoon to R-19",
    "Kestrel attacks enemy Typhoon at R-18",
    "attack R-18 and advance",
    "cancel the attack on R-18",
    "rebuild Typhoon",
    "Kestrel to S-17 and attack",
    "Kestrel to S-17, then attack the Typhoon?",
    "Maybe Kestrel five hexes east, next to the Typhoon",
    "Advance if the Typhoon retreats",
]


@pytest.mark.parametrize("text", LETTERS)
def test_a_receipt_is_the_same_wherever_the_enemy_hides_and_whatever_it_is_called(text):
    near, far = sea(), sea(red="Monsoon 9-9-4 Z-25, hidden; Squall 1-1-1 Y-20, hidden, turn=2")

    assert near.view("Blue") == far.view("Blue")
    assert near.read(text) == far.read(text)
    assert RULES.pick(near.view("Blue"), text) == RULES.pick(far.view("Blue"), text)


def test_a_picture_is_the_same_wherever_the_enemy_hides():
    def pictured(order, seat):
        hex_game = sea().play().play(order)
        return RULES.draw(RULES.picture(hex_game.view(seat), "Title", visible(hex_game.events, [seat])))

    assert pictured("Typhoon to R-20", "Blue") == pictured("Typhoon to P-18. Search South", "Blue")
    assert pictured("Typhoon to R-20", "Red") != pictured("Typhoon to P-18", "Red")


def test_units_with_the_same_choice_of_hexes_set_out_together_by_a_secret_roll():
    text = scenario("1st 4-4-4 S-12, hidden; 2nd 4-4-4 S-12, hidden", "5th 4-4-4 Z-25", **SEA)
    options = configured(text.replace('at = "S-12"', 'at = "S-12 T-12 U-12"')).options
    dice = LoadedDice()
    dice.secret = LoadedDice(3)

    state = RULES.start(options, ["Blue", "Red"], dice).state

    assert [unit["at"] for unit in state["units"]] == ["U-12", "U-12", "Z-25"]
    assert "U-12" not in str(RULES.view(state, "Red"))


def test_an_order_may_follow_a_cancel_that_covers_the_searches():
    assert sea().read("Cancel all. Kestrel to S-13.", ["search North"]).orders == ("Kestrel to S-13",)
