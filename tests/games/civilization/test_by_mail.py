"""Whole games, as players and the GM see them."""

import io
import mailbox
import re
import textwrap

import pytest
from click.testing import CliRunner
from PIL import Image

from pbmserver.cli import main
from pbmserver.core.notify.templates import Templates
from pbmserver.games.civilization.terms import DISASTERS
from pbmserver.games.diplomacy.board import map_names
from pbmserver.games.diplomacy.drawing.chart import chart_named
from tests.games.civilization.sample_game import RULES, CivilizationGame
from tests.helpers.server import POWERS, address

# With only ones in the deck, every budget is known.
CALM = ", ".join(f'"{name}" = 0' for name in DISASTERS)
GAME = f'rules = "fall-of-civilization"\ngrace = "0h"\ntrade_cards = [30]\ndisasters = {{ {CALM} }}'


def html(mail):
    return mail.message.get_body(("html",)).get_content()


@pytest.mark.real_pictures
def test_a_turn_by_mail(club):
    club.start(GAME)
    welcome = club.last("France")
    assert "Bob Olsen" in welcome and "Your secret trade cards: 1, 1 and 1. Your budget is $39." in welcome

    receipt = club.reply("France", "Hello!\nSEND 2 WORKERS PIC-BEL\nA Mar-Pie\n2 Par-Bur\nThanks")
    assert "2 workers Picardy - Belgium" in receipt and 'Not taken (1): "2 Par-Bur"' in receipt
    club.tick(club.deadline)
    results = club.last("Italy", "T1M Results")
    assert "Belgium is settled" in results and "Takes Piedmont from Italy, killing 1 worker" in results

    assert "Not taken" not in club.reply("France", "Pension 2\nSell A Paris to Italy for $12\nbuy off")
    assert "Not taken" not in club.reply("Italy", "BUY A PARIS FROM FRANCE FOR $12")
    club.tick(club.deadline)

    french = club.last("France", "T1T Results")
    assert "2 pensions at $1.50 -3" in french and "A Paris, sold to Italy +12" in french
    assert "sold to Italy</td>" in html(french) and "Drama &amp; Poetry" in html(french)
    assert any(part.get_content_type() == "image/png" for part in french.message.walk())
    for reader in ("Germany", "gm"):
        mail = club.last(reader, "T1T Results")
        assert "Sells A Paris to Italy, and the province with it." in mail
        assert "Ledger of France" not in mail and "sold to" not in mail.text + html(mail)
    assert club.show()["phase"] == "T2M" and "A PAR" in club.show()["units"]["ITALY"]


def test_orders_that_look_like_commands_reach_the_game(club):
    club.start(GAME)
    club.tick(club.deadline)

    receipt = club.reply("France", "ACCEPT ITALY $20\n\nSend Italy $20\n\nBuilds:\nA Paris")

    assert receipt.text.count("lower level") == 2 and "already stands in Paris" in receipt


def test_orders_for_a_phase_that_has_run_are_held(club):
    club.start(GAME)
    club.tick(club.deadline)
    club.tick(club.deadline)

    club.reply("France", "Turn 1 movement\n1 worker Pic-Bel")

    assert club.orders("France") == []


def test_orders_may_be_sent_ahead_for_the_treasury(club):
    club.start(GAME)

    club.reply("France", "A Par-Bur\nPHASE turn 1 treasury\npension 2")
    club.tick(club.deadline)

    assert club.orders("France") == ["pension 2"]


def test_a_rollback_restores_the_ledger_and_the_orders(club):
    club.start(GAME)
    club.tick(club.deadline)
    club.reply("France", "pension 2")
    club.tick(club.deadline)

    club.reply("gm", "ROLLBACK")

    assert (club.show()["phase"], club.orders("France")) == ("T1T", ["pension 2"])
    assert club.show()["nations"][2]["pensioners"] == 0


def test_the_player_of_two_nations_gets_both_ledgers_and_no_other(club):
    players = {power: address(power) for power in POWERS} | {"Italy": address("France")}
    club.start(GAME, players=players)
    club.reply("France", "1 worker Pic-Bel\n1 worker Rom-Tus")
    assert [club.orders(power) for power in ("France", "Italy")] == [
        ["1 workers PIC - BEL"],
        ["1 workers ROM - TUS"],
    ]

    club.tick(club.deadline)
    club.tick(club.deadline)

    assert re.findall(r"Ledger of (\w+)", club.last("France", "T1T Results").text) == ["France", "Italy"]


def test_a_subordinate_moves_only_the_pieces_that_are_assigned(club):
    club.start(GAME + '\nteams = { france = ["bob@example.org"] }')
    club.reply("France", "ASSIGN workers in Picardy, A Paris TO bob")

    club.reply("bob", "1 worker Pic-Bel\nA Par-Bur\n1 worker Par-Gas")

    assert club.orders("France") == ["1 workers PIC - BEL", "A PAR - BUR"]


def test_a_gm_who_plays_cannot_preview_the_others_ledgers(club):
    club.start(GAME, players={power: address(power) for power in POWERS} | {"Italy": address("gm")})
    club.tick(club.deadline)

    assert "Ledger" not in club.reply("gm", "PREVIEW")


def test_silent_players_never_stall_the_game(club):
    club.start('rules = "fall-of-civilization"\ndecline_cards = 99')

    for _ in range(8):
        if club.show()["deadline"]:
            club.tick("+9d")

    assert club.show()["deadline"] is None
    assert "HAS FALLEN" in club.mails_to("gm", "Results")[-1]


@pytest.mark.parametrize("stage", ["movement", "retreat", "treasury"])
def test_the_orders_to_copy_can_be_sent_back_as_they_are_and_each_example_is_legal(stage):
    game = CivilizationGame().station("France", "A BUR")
    game["Italy"].lose(["Law"])
    if stage == "retreat":
        game.station("Germany", "A RUH").play(Germany="A Mun-Bur\nA Ruh S A Mun-Bur")
    elif stage == "treasury":
        game.treasury(France=["Terrorism", "Nuclear Meltdown"]).world.leaks = [["FRANCE", "MAR"]]
        game["France"].kept, game["France"].idle = ["Liberation Movement", "Terrorism", "Terrorism"], ["PAR"]
        del game.world.units["PAR"]
    text = Templates(None).render("fall-of-civilization/turn.txt", view=game.view("France"))

    reading = game.read(f"Your orders for France, {game.phase.title}, to copy and edit:\n\n{text}")

    assert reading.orders and not reading.problems and not reading.missing
    examples = re.findall(r"example: (.+)", text.replace("\n#   ", " "))
    assert len(examples) == {"movement": 1, "retreat": 0, "treasury": 13}[stage]
    assert all(game.read(example).orders for example in examples)
    # Copied from the HTML, the advice has no # before it.
    advice = re.sub(r"(?m)^# ", "", text.replace("\n#   ", " "))
    for width in (999, 72, 60, 40):
        wrapped = "\n".join(textwrap.fill(line, width) + "\n" for line in advice.splitlines())
        assert set(game.read(wrapped).orders) <= set(reading.orders), wrapped


def test_a_name_stays_text_in_html():
    game = CivilizationGame().treasury(France=["Religious Fanaticism"]).play()
    events, view = game.events, game.view("France")
    for event in events:
        event.data.update({"sender": "<b>x"} if event.kind == "disaster" else {})
    view["nations"][0]["provinces"][0]["name"] = view["own"]["example"] = "<b>x"

    for name in ("events", "news", "site", "position", "turn"):
        page = Templates(None).render(f"fall-of-civilization/{name}.html", events=events, view=view)
        assert "&lt;b&gt;x" in page and "<b>x" not in page, name


@pytest.mark.parametrize("name", map_names())
def test_the_map_shows_people_on_every_board(name):
    game = CivilizationGame(map=name)
    before = RULES.draw(RULES.picture(game.view(None), "Title"))
    game.world.lands[game.world.owned(game.world.players[0])[0]].workers -= 1

    assert RULES.draw(RULES.picture(game.view(None), "Title")) != before


def test_a_province_that_is_no_centre_takes_its_owners_colour():
    def colour(game, code):
        image = Image.open(io.BytesIO(RULES.draw(RULES.picture(game.view(None), "")))).convert("RGB")
        at = chart_named("standard").places[code]
        return max(image.crop((at.real - 60, at.imag + 34, at.real + 60, at.imag + 94)).getcolors())[1]

    assert (
        colour(CivilizationGame().put("NAF", "France", 1), "NAF")
        == (150, 220, 255)
        != colour(CivilizationGame(), "NAF")
    )


def test_the_demo_plays_to_the_end_by_real_mail(tmp_path, cheap_pictures):
    result = CliRunner().invoke(main, ["demo", "--rules", "fall-of-civilization", "--out", str(tmp_path)])

    assert result.exit_code == 0 and re.search("(has|have) won", result.output)
    assert any("T3T Results" in mail["Subject"] for mail in mailbox.Maildir(tmp_path / "outbox"))
