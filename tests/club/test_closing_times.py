"""LIST shows when the club's entries and ads close, and downtime puts those times back."""

import asyncio
from datetime import datetime

import pytest

from pbmserver import config
from pbmserver.mail.incoming import smtp
from pbmserver.service.server import Server
from pbmserver.service.wiring import make_worker
from pbmserver.store import Store
from tests.helpers.club_server import CLOSE, CLUB, cup, zine
from tests.helpers.server import letter
from tests.helpers.smtp_players import Players

TABLES = zine('identity = "sender"'), cup(settings='time_limit = "1d"')


@pytest.fixture
def club(club_server):
    club_server.open(*TABLES).subscribe("Ann").enter(["Ann", "Ben"])
    return club_server


def outage(club, closed, back):
    club.set_clock(back)
    with Store(club.database) as store:
        make_worker(store, club.load_config(), club.clock).allow_for_downtime(datetime.fromisoformat(closed))
    club.tick()


@pytest.mark.parametrize("subject", ["hello", "club"])
def test_list_shows_the_tournaments_and_the_zine(club, subject):
    answer = club.write("Zoe", "LIST", subject=subject)

    assert "cup The Cup. Entries close on Mon 10 Mar 2031" in answer and "ENTER cup" in answer
    assert "The Heron. Number 1 comes out on Tue 1 Apr 2031" in answer
    assert "Entrants: Ann, Ben" in club.write("Zoe", "LIST cup", subject=subject)


def test_an_entry_that_an_outage_delayed_is_in_the_draw(club):
    outage(club, "2031-03-10 17:00Z", "2031-03-10 21:00Z")
    assert "23:00" in club.last("Ben", "entries stay open")
    assert "23:00" in club.ask("Cal", "ENTER cup")
    club.tick("2031-03-10 23:00Z")

    assert len(club.cup.stages[0][0].players) == 3


def test_an_outage_after_the_close_extends_nothing(club):
    outage(club, "2031-03-10 18:01Z", "2031-03-10 21:00Z")

    assert club.cup.status == "running"


def test_a_games_time_limit_waits(club):
    club.tick(CLOSE)
    outage(club, "2031-03-11 17:00Z", "2031-03-11 19:00Z")
    assert not club.game("cup-1").ending
    club.tick("+2h")

    assert club.game("cup-1").ending


@pytest.mark.parametrize("back", ["2031-03-16 06:00Z", "2031-04-02 06:00Z"])
def test_an_ad_that_an_outage_delayed_is_in_its_issue(club, back):
    outage(club, "2031-03-15 20:00Z", back)
    assert "in number 1" in club.ask("Ann", "AD Delayed.") and club.mails_to("editor", "stay open")
    club.tick("2031-04-02 08:00Z")

    assert "Delayed." in club.issue("Ann", 1)
    assert "in number 2" in club.ask("Ann", "AD Late.")


def test_a_server_that_was_stopped_over_the_closing_times_takes_the_retried_letters(club_server):
    club = club_server.open(*TABLES).subscribe("Ann")
    club.enter(["Ann", "Ben"])

    async def serve_one(who, text):
        players, count = Players(club), len(club.mails_to(who, "Receipt"))
        relay = await smtp.listen("127.0.0.1", 0, players, hostname="example.org")
        club.configure(f'[receive]\nsmtp = "127.0.0.1:0"\n[send]\nsmtp = "127.0.0.1:{relay.port}"', *TABLES)
        players.server = Server(config.load(club.path), club.clock, club.dns.get)
        async with players.server.running():
            await players.send(letter(who, text, CLUB), CLUB)
            await players.until(lambda: len(club.mails_to(who, "Receipt")) > count)
        await relay.close()

    asyncio.run(serve_one("Ann", "LIST"))
    club.set_clock("2031-03-16 06:00Z")
    asyncio.run(serve_one("Cal", "ENTER cup"))
    club.configure(*TABLES)
    assert "in number 1" in club.ask("Ann", "AD Delayed.") and club.mails_to("Ben", "entries stay open")
    club.tick("+2h")

    assert len(club.cup.stages[0][0].players) == 3


def test_a_gap_between_ticks_extends_nothing(club):
    club.tick("2031-03-16 06:00Z")

    assert club.cup.status == "running" and "in number 2" in club.ask("Ann", "AD Late.")
