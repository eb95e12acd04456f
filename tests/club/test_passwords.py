"""The club's passwords, and the rest of what it shares with the games' way of proving a letter."""

import pytest

from pbmserver.club.records import Person, Piece
from tests.helpers.club_server import CLUB, zine
from tests.helpers.server import JUDGE, game_table


@pytest.fixture
def server(club_server):
    club_server.open(zine(), game_table()).subscribe("Ann", "Mal")
    assert "password for the club is set" in club_server.reply("Ann", "SET PASSWORD Plover!")
    return club_server


def names(server):
    return [person.name for person in server.records(Person) if person.name]


@pytest.mark.parametrize("to", [JUDGE, CLUB])
def test_a_password_proves_a_letter_that_answers_no_mail(server, to):
    assert "you go by Annie" in server.write("Ann", "SIGNON club plover!\nNAME Annie", to)


def test_a_wrong_password_holds_the_letter_and_says_so(server):
    query = server.write("Ann", "SIGNON club curlew\nNAME Fool")

    assert "[confirm" in query.subject and "was not accepted" in query
    assert "Fool" not in names(server)


def test_a_password_is_no_use_from_another_address(server):
    assert "[confirm" in server.write("Mal", "SIGNON club plover!\nNAME Fool").subject
    assert "Nothing in your letter was done" in server.write("Zed", "SIGNON club plover!\nNAME Fool")
    assert "Fool" not in names(server)


def test_guessing_locks_the_password_for_a_while_and_leaves_the_key_working(server):
    for guess in range(5):
        server.write("Ann", f"SIGNON club guess{guess}\nRATINGS")

    assert "Several letters" in server.last("Ann", "locked")
    assert "[confirm" in server.write("Ann", "SIGNON club plover!\nNAME Early").subject
    assert "you go by Keyed" in server.reply("Ann", "NAME Keyed", server.last("Ann", "locked"))
    server.set_clock("+1h")
    assert "you go by Later" in server.write("Ann", "SIGNON club plover!\nNAME Later")


def test_an_unproven_password_is_set_only_once_it_is_confirmed(server):
    query = server.write("Mal", "SET PASSWORD godwit", CLUB)
    assert "[confirm" in server.write("Mal", "SIGNON club godwit\nNAME Early").subject

    assert "password for the club is set" in server.reply("Mal", "CONFIRM", query)
    assert "you go by Mallory" in server.write("Mal", "SIGNON club godwit\nNAME Mallory")
    assert b"godwit" not in server.database.read_bytes()


def test_a_password_is_never_stored_mailed_or_printed(server):
    server.write("Ann", "SIGNON club Plover!\nLETTER My password is Plover! and I like it.")

    assert [piece.text for piece in server.records(Piece)] == ["My password is ******** and I like it."]
    assert b"plover" not in server.database.read_bytes().lower()
    assert not [mail for mail in server.mails if b"plover" in mail.raw.lower()]


def test_a_clubs_password_proves_nothing_in_a_game(server):
    server.subscribe("France").reply("France", "SET PASSWORD avocet", server.last("France", ":club"))

    assert "[confirm" in server.write("France", "SIGNON Fheron avocet\nA Par - Bur").subject
    assert not server.orders("France")


def test_a_clubs_code_releases_nothing_in_a_game(server):
    server.subscribe("France")
    code = server.write("France", "NAME Fool", CLUB).subject[-13:-1]

    assert "No letter of yours" in server.reply("France", f"CONFIRM {code}", server.last("France", ":heron"))
    assert "you go by Fool" in server.write("France", f"CONFIRM {code}")


def test_a_confirm_with_no_code_releases_only_the_letter_whose_query_it_answers(server):
    receipt, query = server.last("Ann"), server.write("Ann", "NAME Annie", CLUB)

    assert "No letter of yours" in server.reply("Ann", "CONFIRM", receipt)
    assert "you go by Annie" in server.reply("Ann", "CONFIRM", query, subject="Yes")


def test_a_forger_can_leave_only_so_many_letters_waiting(server):
    first = server.write("Ann", "NAME First", CLUB)
    for number in range(20):
        server.write("Ann", f"NAME Fool {number}", CLUB)

    assert "No letter of yours" in server.reply("Ann", "CONFIRM", first)
