"""MOVES and SHEET, and the links to the order sheet."""

import pytest

from pbmserver.config import ConfigError
from tests.helpers.server import GM, game_table

SITE = 'site_url = "https://example.org/games/"'
LINK = "https://example.org/games/games/heron/orders.html"


def files(mail):
    return {part.get_filename(): part.get_content() for part in mail.message.iter_attachments()}


@pytest.mark.parametrize("line", ["MOVES", "moves", "Moves heron"])
def test_moves_says_where_each_of_the_writers_units_can_go(club, line):
    receipt = club.start().reply("France", line)

    assert "A Paris can move to Brest, Burgundy, Gascony or Picardy." in receipt
    assert "F Brest can move to English Channel, Gascony, Mid-Atlantic Ocean or Picardy." in receipt
    assert "A Marseilles can move" in receipt and "Munich" not in receipt


def test_moves_with_a_place_gives_its_supports_and_convoys_too(club):
    club.start().play(France="F Bre - MAO\nA Par - Gas")

    assert "With a convoy it can reach North Africa or Portugal." in club.reply("France", "MOVES")
    receipt = club.reply("France", "MOVES Mid-Atlantic Ocean")

    assert "Portugal, Spain (north coast), Spain (south coast) or Western Mediterranean." in receipt
    assert "It can support A Gascony to hold, or into Brest or Spain." in receipt
    assert "It can convoy A Gascony to Brest, North Africa, Portugal or Spain." in receipt
    assert "A Marseilles can" not in receipt
    assert "A Munich can move to" in club.reply("France", "MOVES Munich")
    assert "nothing to order in Ruhr" in club.reply("France", "MOVES Ruhr")
    assert 'no place called "Narnia"' in club.reply("France", "MOVES Narnia")


def test_moves_lists_retreats_builds_and_removals(club):
    club.start().play(France="A Par - Bur\nA Mar - Spa", Germany="A Mun - Ruh\nA Ber - Mun")
    club.play(France="A Bur - Bel", Germany="A Ruh - Kie\nF Kie - Hol", Italy="A Ven - Tri")

    receipt = club.reply("France", "MOVES")

    assert "You may build 2 units." in receipt
    assert "In Marseilles you can build an army or a fleet. In Paris you can build an army." in receipt
    assert "You have nothing to move in Winter 1901" in club.reply("Turkey", "MOVES")


@pytest.mark.parametrize(
    "text",
    [
        "Moves\nA Par - Bur",
        "MOVES:\nA Par - Bur",
        "MOVES Spring 1901\nA Par - Bur",
        "MOVES FOR FRANCE\nA Par - Bur",
        "MOVES: A Par - Bur",
        "MOVES A Par - Bur",
        "Moves for this turn\nA Par - Bur",
    ],
)
def test_moves_as_a_heading_is_no_command(club, text):
    receipt = club.start().reply("France", text)

    assert club.orders("France") == ["A PAR - BUR"]
    assert "can move to" not in receipt and "no place called" not in receipt


def test_asking_about_a_unit_in_winter_neither_removes_nor_builds(club):
    club.start().play(Italy="A Ven - Tri", Austria="F Tri - Alb", France="A Mar - Spa")
    club.play()

    for line in ("MOVES Vienna", "MOVES A Vie", "moves Vienna"):
        assert "A Vienna can be removed." in club.reply("Austria", line)
    assert "In Marseilles you can build" in club.reply("France", "MOVES A Marseilles")
    assert not club.orders("Austria") and not club.orders("France")


def test_moves_may_stand_beside_orders(club):
    receipt = club.start().reply("France", "A Par - Bur\nMOVES Brest")

    assert club.orders("France") == ["A PAR - BUR"] and "F Brest can move to" in receipt


def test_the_gm_has_no_moves_but_may_ask_about_a_place(club):
    assert "You have no seat" in club.start().reply(GM, "MOVES")
    assert "A Paris can move to" in club.reply(GM, "MOVES Paris")


def test_the_gm_has_no_moves_in_winter_either(club):
    club.start().play(France="A Mar - Spa")
    club.play()

    assert "You have no seat" in club.reply(GM, "MOVES")
    assert "In Marseilles you can build" in club.reply(GM, "MOVES Marseilles")


def test_sheet_mails_one_file_with_no_key_and_no_pending_order(club):
    club.start()
    assert "reply with the word SHEET" in club.last("France")
    before = files(club.reply("France", "SHEET\nSHEET"))
    club.reply("France", "A Par - Bur")
    receipt = club.reply("Italy", "Sheet")

    assert list(before) == ["heron-S1901M-orders.html"] and files(receipt) == before
    assert receipt.reply_to.partition("@")[0].partition(".")[2] not in before["heron-S1901M-orders.html"]


def test_an_unproven_letter_gets_a_sheet_only_in_place_of_a_map(club):
    club.start()

    assert files(club.write("France", "SHEET"))
    receipt = club.write("Italy", "MAP\nSHEET")

    assert not files(receipt) and "Too large to attach: heron-S1901M-orders.html" in receipt


def test_an_unproven_letter_gets_no_large_sheet(club, monkeypatch):
    monkeypatch.setattr("pbmserver.core.notify.outgoing.MAX_UNPROVEN_FILE", 50_000)
    club.start()

    assert not files(club.write("France", "SHEET")) and files(club.reply("France", "SHEET"))


def test_the_mails_that_ask_for_orders_link_to_the_sheet(club):
    club.start(server=SITE)
    opening = club.last("France")
    club.play()
    results = club.last("France", "Results")
    club.tick("2031-03-14 17:00Z")
    club.tick("+2h")

    for mail in (opening, results, club.last("France", "Reminder"), club.last("France")):
        assert LINK in mail.text.splitlines()
        assert f'href="{LINK}"' in mail.message.get_body(("html",)).get_content()
    assert LINK not in club.last(GM, "Results")


def test_a_player_in_two_games_names_the_game(club):
    club.configure(game_table(), game_table("egret"))
    club.tick()

    assert list(files(club.write("France", "SHEET egret"))) == ["egret-S1901M-orders.html"]
    assert "A Paris can move" in club.write("France", "MOVES egret")


def test_a_site_url_must_be_a_web_address(club):
    club.configure(game_table(), server='site_url = "example.org/games"')

    with pytest.raises(ConfigError, match=r"server.site_url: write the web address"):
        club.load_config()


def test_moves_in_a_hex_game_gives_each_units_reach_only_to_its_own_side(club):
    club.start('rules = "hex"\nscenario = "ford"', players=("Blue", "Orange"))

    assert "Tanks in D-4 can reach A-5 to A-9," in club.reply("Blue", "MOVES")
    assert "Lancers" not in club.reply("Blue", "MOVES Tanks")
    assert "nothing to move" in club.reply("Orange", "MOVES")
    assert "can reach" not in club.write("Blue", "MOVES")


def test_moves_in_civilization_covers_units_and_workers(club):
    receipt = club.start('rules = "fall-of-civilization"').reply("France", "MOVES Paris")

    assert "A Paris can move to Brest," in receipt and "Workers in Paris can go to Brest," in receipt


def test_moves_in_a_game_of_free_text_says_how_to_order_and_may_head_the_orders(club):
    club.start('rules = "referee"\nseats = ["Axis", "Allies"]', players=("Axis", "Allies"))

    assert "Write whatever your game needs." in club.reply("Axis", "MOVES")
    assert "1. MOVES 2. Panzers to Tobruk" in club.reply("Axis", "MOVES\nPanzers to Tobruk")
