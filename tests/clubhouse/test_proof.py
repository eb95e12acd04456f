"""Who may speak for whom, and which letters are the club's."""

import base64

import dkim
import pytest
from nacl.signing import SigningKey

from pbmserver.club import script
from pbmserver.club.records import Held, Person, Piece
from tests.club import GM, JUDGE, game_table, letter
from tests.clubhouse.house import CLUB, cup, zine

FORGERIES = [
    ("editor", "APPROVE 1"),
    ("editor", "REJECT 1"),
    ("editor", "ANSWER 1 Forged."),
    ("editor", "ARTICLE Forged\nWords."),
    ("Ann", "UNSUBSCRIBE"),
    ("Ann", "UNSUBSCRIBE 2-000000000000"),
    ("Ann", "AD Forged."),
    ("Ann", "CANCEL 1"),
    ("Ann", "NAME Fool"),
    ("Ann", "NEW KEY"),
    ("Ann", "WITHDRAW cup"),
    ("Ann", "ENTER cup\nOPPONENTS Nobody"),
    ("Ann", "CONFIRM 000000000000\nWITHDRAW cup"),
    ("Zed", "SUBSCRIBE\nAD Forged."),
    ("Zed", "ENTER cup"),
]


@pytest.fixture(params=["", "plus_addressing = false"])
def busy(house, request):
    house.open(zine(), cup(identity="key"), server=request.param).subscribe("Ann", "Mal")
    house.ask("Ann", "ENTER cup\nLETTER Genuine.")
    return house


def test_forged_letters_change_nothing(busy):
    before = busy.rows()
    for who, text in FORGERIES:
        busy.set_clock("+1h")
        for to in (JUDGE, CLUB, CLUB.replace("@", ".000aaaaaaaaaaaaaaaa@")):
            mails = busy.send(letter(who, text, to, "club", Reply_To="mal@example.org"))
            assert [(mail.to, "[confirm" in mail.subject) for mail in mails] == [
                (f"{who.lower()}@example.org", True)
            ], (who, text)

    assert busy.rows() == before


def test_the_editor_approves_by_reply_or_else_by_confirming(busy):
    answer = busy.reply("editor", "APPROVE", busy.last("editor", "Letter 1"))
    if "plus_addressing" in busy.path.read_text():
        assert "| APPROVE" in answer and not busy.records(Piece)[0].approved
        assert "No letter of yours" in busy.reply("Mal", "CONFIRM", answer)
        busy.reply("editor", "confirm", answer)
        assert "No letter of yours" in busy.reply("editor", "confirm", answer)

    assert busy.records(Piece)[0].approved


def test_one_readers_key_proves_nothing_for_another_and_is_replaced(house):
    house.open(zine()).subscribe("Ann", "Mal")
    anns = house.last("Ann")

    assert "[confirm" in house.reply("Mal", "NAME Fool", anns).subject
    assert house.last("Ann", "has been replaced").reply_to != anns.reply_to
    assert "[confirm" in house.reply("Ann", "NAME Fool", anns).subject
    assert "you go by Annie" in house.reply("Ann", "NAME Annie", house.last("Ann", "has been replaced"))


def test_a_key_lapses_and_is_in_no_issue_and_no_kept_letter(house):
    house.open(zine()).subscribe("Ann")
    receipt = house.last("Ann")
    house.reply("Ann", f"LETTER My key is {receipt.reply_to}", receipt)
    house.tick("2031-04-01 09:00Z")

    assert house.issue("Ann", 1).reply_to == CLUB
    assert "[confirm" in house.reply("Ann", "NAME Late", receipt).subject
    assert receipt.reply_to.split(".")[1].split("@")[0].encode() not in house.database.read_bytes()


def test_a_key_that_was_copied_to_somebody_else_is_replaced(house):
    house.open(zine()).subscribe("Ann")
    receipt = house.last("Ann")

    assert "has been replaced" in house.reply("Ann", "RATINGS", receipt, Cc="mal@example.org")
    assert "[confirm" in house.reply("Ann", "NAME Fool", receipt).subject


def test_dkim_proves_a_letter_and_then_the_key_alone_does_not(house):
    key = SigningKey.generate()
    house.dns["s._domainkey.example.org"] = b"v=DKIM1; k=ed25519; p=" + base64.b64encode(
        bytes(key.verify_key)
    )
    house.open(zine())
    raw = letter("editor", "ARTICLE Editorial\nWelcome.")
    secret = base64.b64encode(bytes(key))
    signed = dkim.sign(raw, b"s", b"example.org", secret, signature_algorithm=b"ed25519-sha256") + raw

    (receipt,) = house.send(signed)
    assert "will be in number 1" in receipt and not house.send(signed)
    assert "[confirm" in house.reply("editor", "REJECT 1", receipt).subject


def test_a_strangers_words_are_not_mailed_on_and_a_held_letter_lapses(house):
    query = house.open(zine()).write("Zed", "SUBSCRIBE\nAD Buy pills.")
    assert "pills" not in query and "SUBSCRIBE and AD" in query
    house.tick("+15d")

    assert not house.records(Held) and "No letter of yours" in house.reply("Zed", "CONFIRM", query)
    assert [person.address for person in house.records(Person)] == ["editor@example.org"]


def test_an_automatic_reply_confirms_nothing(house):
    query = house.open(zine()).write("Zed", "SUBSCRIBE")

    assert not house.send(house.answer("Zed", "CONFIRM", query, Auto_Submitted="auto-replied"))


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("A Par - Bur", "Orders"),
        ("Question: when is it due\n\nA Par - Bur", "Orders"),
        ("QUESTION when is it due\n\nA Par - Bur", "heron"),
        ("Letter follows.\nA Par - Bur", "Our club game"),
        ("SIGNON Fheron\nA Par - Bur", "club"),
        ("HELP\nA Par - Bur", "Orders"),
        ("RATINGS\nA Par - Bur", "Orders"),
    ],
)
def test_a_players_letter_still_reaches_their_game(house, text, subject):
    house.open(zine(), game_table(settings='identity = "sender"')).subscribe("France")

    assert "Game: Heron" in house.write("France", text, subject=subject)


def test_orders_that_are_sent_to_the_club_are_pointed_out(house):
    house.open(zine(), game_table(settings='identity = "sender"'))

    assert "orders for heron" in house.write("France", "RATINGS\nA Par - Bur", CLUB)
    assert not house.orders("France")


def test_a_letter_to_the_club_that_is_set_aside_is_kept_from_its_writers_gm(house, monkeypatch):
    house.open(zine(), game_table())
    monkeypatch.setattr(script, "read", lambda *_, **__: 1 / 0)

    assert not house.send(letter("France", "REPLY 1 Between us.", CLUB))
    assert "Between us" not in house.cli("gm", "heron", "letters all").output


def test_the_operators_gm_command_reads_waiting_club_mail_as_the_clubs(house):
    house.open(zine(), game_table())
    house.deliver(letter("Ann", "SUBSCRIBE", CLUB))
    house.cli("gm", "heron", "status", "--at", "2031-03-01T00:00Z")
    house.tick("2031-03-01 00:00Z")

    assert "confirm your subscription" in house.last("Ann").subject


def test_a_stranger_finds_the_club_by_help_by_subject_or_after_a_greeting(house):
    house.open(zine(), game_table())

    assert all(words in house.write("Ann", "help") for words in ("JOIN game", "SUBSCRIBE"))
    assert "subscription" in house.write("Ben", "", subject="Subscribe").subject
    assert "subscription" in house.write("Cy", "Dear editor,\n\nSubscribe me.\n\nThanks").subject
    assert "SUBSCRIBE" in house.write(GM, "HELP CLUB")


def test_no_game_can_be_created_under_the_clubs_name(house):
    house.open(zine(), server='creators = "*"')

    assert "is taken" in house.write("Ann", "CREATE club")


def test_the_club_follows_a_player_to_a_new_address(house):
    house.open(zine(), game_table()).subscribe("France")
    house.reply("France", "SET ADDRESS fifi@example.org", house.last("France", ":heron"))
    house.reply("Fifi", "CONFIRM", house.last("Fifi"))
    house.tick("2031-04-01 09:00Z")

    assert house.issue("Fifi", 1) and not house.mails_to("France", "number 1")
