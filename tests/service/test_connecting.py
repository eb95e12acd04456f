"""From the README's trial run, whose mail stays in a folder, to real mail."""

from datetime import timedelta

import pytest

from pbmserver.store import Store
from tests.helpers.club_server import ClubServer, cup, zine
from tests.helpers.loopback_services import Relay, in_background
from tests.helpers.server import GM, POWERS, address, game_table

TRIAL = '[send]\nmaildir = "outbox"'


@pytest.fixture
def relay():
    relay = Relay()
    with in_background(relay.listening()):
        yield relay


def start(club, settings=""):
    club.configure(TRIAL, game_table(settings=f'observers = ["olga@example.org"]\n{settings}'))
    club.tick()


def connect(club, relay, at):
    club.edit('maildir = "outbox"', f'smtp = "127.0.0.1:{relay.port}"')
    club.tick(at)
    return {mail.to: mail for mail in relay.mails}


def test_everybody_gets_an_opening_mail_and_fresh_time(club, relay):
    start(club)
    club.reply("France", "A Par - Bur")
    club.tick("2031-03-09 12:00Z")
    mails = connect(club, relay, "2031-03-10 12:00Z")

    assert len(relay.mails) == 9 and set(mails) == set(map(address, (*POWERS, GM, "olga")))
    assert "Burgundy" in mails[address("France")] and club.deadline >= club.clock() + timedelta(days=7)
    club.reply("Italy", "A Ven - Tyr", mails[address("Italy")])
    assert club.orders("Italy") == ["A VEN - TYR"]

    club.edit(f"127.0.0.1:{relay.port}", f"localhost:{relay.port}")
    club.tick("+1m")
    assert len(relay.mails) == 10


def test_turns_that_ran_in_the_trial_drop_nobody(club, relay):
    start(club, "silent_start = true\ndropout_after = 1")
    club.tick("2031-03-09 12:00Z")
    mails = connect(club, relay, "2031-03-10 12:00Z")
    assert "The game so far" in mails[address("France")].subject and club.show()["status"] == "running"
    with club.session("heron") as session:
        assert len(session.game.voters) == 7


def test_a_new_address_is_announced_with_fresh_time(club):
    start(club)
    club.edit("judge@judge.example.net", "umpire@example.com")
    mails = club.tick("2031-03-07 12:00Z")
    assert len(mails) == 9 and all("umpire@example.com" in mail for mail in mails)
    assert club.deadline >= club.clock() + timedelta(days=7)
    assert "Burgundy" in club.reply("France", "A Par - Bur")


def test_a_new_address_is_announced_to_the_clubs_readers_entrants_and_officers(tmp_path, cheap_pictures):
    club = ClubServer(tmp_path).open(zine(), cup(identity="key")).subscribe("sam", "leaver")
    club.ask("leaver", "UNSUBSCRIBE")
    club.ask("ann", "ENTER cup\nNAME Ann")
    club.edit("judge@judge.example.net", "umpire@example.com")

    mails = club.tick("+1h")
    assert sorted(mail.to for mail in mails) == sorted(map(address, ("sam", "ann", "editor", GM)))
    assert all("umpire@example.com" in mail for mail in mails) and club.tick("+1h") == []
    assert "[confirm" not in club.reply("sam", "UNSUBSCRIBE", club.last("sam")).subject


def test_another_folder_briefs_nobody(club):
    start(club)
    club.edit('"outbox"', '"outbox2"')
    club.tick("+1d")
    assert not list(club.folder.glob("outbox2/new/*"))


def test_a_database_from_before_we_noted_how_mail_goes_briefs_nobody(club, relay):
    start(club)
    with Store(club.database) as store:
        store.recovery.forget("how mail goes")
    assert connect(club, relay, "+1d") == {}
