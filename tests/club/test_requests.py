"""Letters to the club as people write them. The letters and their readings are model-labelled."""

import pytest

from pbmserver.club import script
from pbmserver.club.records import Entry, Person, Piece
from tests.helpers.club_server import cup, zine
from tests.helpers.server import game_table

SENDER = 'identity = "sender"'


@pytest.mark.parametrize(
    "line", ["NAME calling is rude.", "NAME Ben", "UNSUBSCRIBE", "LETTER Writing is an art.", "STOP!"]
)
def test_all_above_an_end_is_text_and_the_receipt_says_so(club_server, line):
    club_server.open(zine(SENDER)).subscribe("Ann")
    receipt = club_server.ask("Ann", f"ARTICLE Manners\nFirst.\n{line}\nLast.\nEND")

    assert [piece.text for piece in club_server.records(Piece)] == [f"First.\n{line}\nLast."]
    assert [one.name for one in club_server.records(Person) if one.subscribed] == ["Ann"]
    assert "were not obeyed" in receipt and line in receipt


def test_without_an_end_a_sentence_is_text_and_what_a_command_cuts_off_is_reported(club_server):
    club_server.open(zine(SENDER)).subscribe("Ann")
    receipt = club_server.ask(
        "Ann", "ARTICLE Manners\nNAME calling is rude.\nRATINGS\nare vanity.\nSo there."
    )

    assert [piece.text for piece in club_server.records(Piece)] == ["NAME calling is rude."]
    assert "2 lines were outside any text" in receipt and "are vanity." in receipt


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("Could you unsubscribe me from the zine, please?", ["unsubscribe"]),
        ("I'd like to subscribe to The Heron. Thanks, Ann", ["subscribe"]),
        ("Yes, I confirm my subscription.", ["confirm"]),
        ("Please approve 3", ["approve"]),
        ("Please don't unsubscribe me.", []),
        ("Please unsubscribe me from the game", []),
        ("I cannot confirm that.", []),
        ("I subscribe to the view that Italy is weak.", []),
    ],
)
def test_a_request_is_a_command_and_a_remark_is_not(line, meant):
    assert [command.name for command in script.read(line).commands] == meant
    assert not script.read(line, chatting=True).commands


@pytest.mark.parametrize("text", ["Please subscribe me to the zine", "Hi, please subscribe me."])
def test_a_player_subscribes_and_leaves_in_plain_words(club_server, text):
    club_server.open(zine(), game_table())
    query = club_server.write("France", text, subject="Hello")
    assert "You subscribe to The Heron" in club_server.reply("France", "Yes, confirm please!", query)
    club_server.tick("2031-04-01 09:00Z")

    answer = club_server.reply("France", "Please unsubscribe me.", club_server.issue("France", 1))
    assert "no more issues" in club_server.confirmed("France", answer)


@pytest.mark.parametrize("text", ["ENTER The Spring Cup", "Please enter me in the spring cup.", "enter Cup"])
def test_a_tournament_answers_to_its_title(club_server, text):
    club_server.open(cup().replace("The Cup", "The Spring Cup"))

    assert "You are entered" in club_server.write("Ann", text, subject="Hello")
    assert "1 so far" in club_server.write("Ann", "STANDINGS Spring Cup")
    club_server.write("Ann", "WITHDRAW from The Spring Cup")
    assert not club_server.records(Entry)


def test_a_reply_to_an_ad_that_is_yet_to_be_printed_is_told_so(club_server):
    club_server.open(zine(SENDER)).subscribe("Ann", "Ben")
    club_server.ask("Ann", "AD Anybody?")

    assert "ad 1 has not been printed yet" in club_server.ask("Ben", "REPLY 1 Me!")
    assert "Check its number" in club_server.ask("Ben", "REPLY 2 Me!")


def test_the_editor_is_answered_in_english(club_server):
    club_server.open(zine(SENDER)).subscribe("Ann")
    club_server.ask("Ann", "LETTER Fine zine.")

    assert "\nLetter 1 will be in number 1." in club_server.ask("editor", "APPROVE 1").text
