"""The real server, with SMTP on both sides and an injected clock."""

import asyncio
import gzip
import json
import signal
import subprocess
import sys
from contextlib import asynccontextmanager
from datetime import datetime

import aiosmtplib
import pytest

from pbmserver import config
from pbmserver.mail.incoming import smtp
from pbmserver.service.server import Server
from tests.helpers.mapping_program import MappingProgram
from tests.helpers.server import GM, JUDGE, POWERS, game_table, letter
from tests.helpers.smtp_players import EVERYBODY, Players


@asynccontextmanager
async def serving(club, settings="", server=""):
    players = Players(club)
    relay = await smtp.listen("127.0.0.1", 0, players, hostname="example.org")
    mail_tables = f'[receive]\nsmtp = "127.0.0.1:0"\n[send]\nsmtp = "127.0.0.1:{relay.port}"'
    club.configure(mail_tables, game_table(settings=settings), server=server)
    players.server = Server(config.load(club.path), club.clock, club.dns.get)
    try:
        async with players.server.running():
            await players.until(lambda: len(club.mails) >= len(EVERYBODY))
            yield players
    finally:
        await relay.close()


def won_game(shared):
    with gzip.open(shared / "rules/games.jsonl.gz", "rt") as lines:
        for game in map(json.loads, lines):
            largest = [max(map(len, step["expect"]["centers"].values())) for step in game["steps"]]
            if largest[-1] >= 18 > largest[-2] and len(game["steps"][0]["orders"]) == 7:
                return game
    raise AssertionError("no game was played to a win")


def test_a_real_game_is_played_to_its_end_with_the_right_position_in_every_results_mail(club, shared):
    async def play():
        async with serving(club, 'grace = "0s"\nreminders = []\ndropout_after = 99') as players:
            for step in won_game(shared)["steps"]:
                assert club.show()["phase"] == step["phase"]
                for power, orders in step["orders"].items():
                    await players.reply(power, "\n".join(orders))
                await players.run_deadline()
                position = club.show()
                assert {key: position[key] for key in step["expect"]} == step["expect"]
                units = {(power, unit) for power, units in position["units"].items() for unit in units}
                for who, program in programs.items():
                    program.read(club.last(who, "Results").text)
                    assert (program.units, program.centers) == (units, position["centers"])

    programs = {who: MappingProgram() for who in EVERYBODY}
    asyncio.run(play())

    assert club.show()["deadline"] is None
    assert "has won" in club.last(GM)


def test_unknown_recipients_are_refused_and_nothing_is_relayed(club):
    async def play():
        async with serving(club) as players:
            for recipient in ("nobody@judge.example.net", "judge@example.org", "france@example.org"):
                with pytest.raises(aiosmtplib.SMTPRecipientsRefused, match="550"):
                    await players.send(letter("France", "help"), recipient)
            await players.reply("France", "A Par-Bur")

    asyncio.run(play())

    assert club.orders("France") == ["A PAR - BUR"]


def test_the_config_and_the_gms_command_line_work_while_it_runs(club):
    async def play():
        async with serving(club) as players:
            good = club.path.read_text()
            club.path.write_text("[server")
            await players.reply("France", "A Par-Bur")
            club.path.write_text(good.replace("2031-03-07", "2031-03-09"))
            await players.until(lambda: club.mails_to("France", "New deadline"))
            club.cli("gm", "heron", "extend", "1d", "--at", club.clock().isoformat())
            await players.until(lambda: len(club.mails_to("France", "New deadline")) == 2)

    asyncio.run(play())

    assert club.deadline == datetime.fromisoformat("2031-03-10 18:00Z")


def test_the_web_archive_is_kept_current(club):
    async def play():
        async with serving(club, server='site = "www"') as players:
            await players.reply("France", "BROADCAST\nVive la paix.")
            async with asyncio.timeout(150):
                while not any(
                    "Vive la paix." in page.read_text() for page in club.folder.glob("www/**/*.html")
                ):
                    await asyncio.sleep(0.05)  # Another process writes it, and tells nobody.

    asyncio.run(play())
    club.configure(game_table(), server='site = "www"')
    club.reply("France", "BROADCAST\nVive la guerre.")

    assert any("Vive la guerre." in page.read_text() for page in club.folder.glob("www/**/*.html"))


def test_after_downtime_retries_get_their_grace_and_the_next_phase_its_full_time(club):
    async def play():
        async with serving(club) as players:
            for power in POWERS:
                await players.reply(power, "All units hold")
        club.set_clock("2031-03-08 09:00Z")
        async with serving(club) as players:
            await players.until(lambda: club.mails_to("France", "after an outage"))
            await players.reply("France", "A Par-Bur")
            assert club.results() == []
            club.set_clock("+2h")
            await players.until(lambda: club.results() == ["S1901M"])

    asyncio.run(play())

    assert "A BUR" in club.show()["units"]["FRANCE"]
    assert club.deadline == datetime.fromisoformat("2031-03-15 18:00Z")


def test_serve_is_the_only_worker_and_stops_cleanly_on_sigterm(club):
    club.configure('[receive]\nsmtp = "127.0.0.1:0"')
    command = [sys.executable, "-m", "pbmserver", "serve", "--config", club.path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as first:
        try:
            assert JUDGE in first.stderr.readline()
            second = subprocess.run(command, capture_output=True, text=True, timeout=60)
        finally:
            first.send_signal(signal.SIGTERM)
        assert first.wait(60) == 0
    assert second.returncode == 1 and "already running" in second.stderr


def test_the_demo_plays_to_a_win_and_leaves_its_mail(tmp_path):
    command = [sys.executable, "-m", "pbmserver", "demo", "--out", tmp_path]
    run = subprocess.run(command, capture_output=True, text=True, check=True)

    assert "has won" in run.stdout and not run.stderr
    assert (
        run.stdout.endswith("site/index.html\n")
        and "games/heron" in (tmp_path / "site/index.html").read_text()
    )
    assert f"{len(list((tmp_path / 'outbox/new').iterdir()))} mails came out" in run.stdout
