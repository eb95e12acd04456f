import asyncio
import json
from datetime import timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families

from pbmserver import config, ops
from pbmserver.core.worker import Worker
from pbmserver.mail.outgoing.transports import TransportDown
from pbmserver.store import Store
from tests.helpers.server import LocalServer, game_table, letter
from tests.helpers.server_process import until


def health(club, *options):
    result = club.cli("health", "--json", "--at", club.clock().isoformat(), *options)
    report = json.loads(result.output)
    assert result.exit_code == (0 if report["healthy"] else 1)
    return " ".join(report["problems"])


def samples(text):
    families = text_string_to_metric_families(text)
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_a_cron_job_is_healthy_until_it_stops(club):
    club.start().set_clock("+10m")
    assert health(club) == ""
    assert club.cli("health", "--at", club.clock().isoformat()).output.startswith("Healthy.\nGames: ")

    club.deliver(letter("France", "A Par - Bur"))
    club.set_clock("+40m")
    assert "No work is being done" in health(club) and "Unread letters: 1" in health(club)
    assert health(club, "--patience", "2h") == ""
    club.tick()
    assert health(club) == ""


def test_a_killed_server_is_noticed_at_once(served):
    club = LocalServer(served.begin().folder)
    club.clock = served.clock
    until(lambda: health(club) == "", "good health")
    served.kill()
    assert "`pbmserver serve` has stopped" in health(club)


def test_a_dead_relay_is_a_problem(club, relay):
    club.configure(f'[send]\nsmtp = "127.0.0.1:{relay.port}"', game_table())
    relay.close()
    with pytest.raises(TransportDown):
        club.tick()
    assert "No mail can be sent" in health(club)
    relay.open()
    club.tick()
    assert health(club) == ""


def test_a_missing_or_damaged_database_is_a_problem_and_is_not_made(club):
    club.configure()
    assert "no such file" in health(club) and not club.database.exists()
    club.database.write_bytes(b"not a database" * 100)
    assert "cannot be opened" in health(club)


def test_the_operator_hears_once_of_a_stall_and_once_of_its_end(club):
    club.start(server='operator = "root@example.org"')
    settings, began = config.load(club.path), club.clock()

    def attend(minutes, read_through, error=None):
        club.clock.now = began + timedelta(minutes=minutes)
        with Store(club.database) as store:
            store.set_meta("sources", ["imap"])
            read = began + timedelta(minutes=read_through)
            store.set_meta("source:imap", {"read_through": read.isoformat(), "error": error})
            ops.attend(Worker(store, settings, club.clock).context(), settings)
            return [mail.data["subject"] for mail in store.outbox.due(club.clock(), 9)]

    assert attend(600, 0) == attend(601, 601) == []  # We were down, and the mailbox was not.
    assert attend(620, 601, "wrong password") == []
    assert attend(640, 601, "wrong password") == attend(900, 601) == ["PBMS - Mail is not being read"]
    assert "imap is not being read" in health(club)
    assert attend(901, 901)[1:] == attend(902, 902)[1:] == ["PBMS - Mail is being read again"]


def test_metrics_for_the_textfile_collector(club, tmp_path):
    club.start().deliver(letter("France", "A Par - Bur"))
    club.cli("metrics", "--out", str(tmp_path / "pbm.prom"), "--at", "2031-02-28T12:02Z")

    found = samples((tmp_path / "pbm.prom").read_text())
    assert found["pbm_games", "running"] == found["pbm_letters_received_total",] == 1
    assert found["pbm_letters_unread_wait_seconds",] == 120
    assert found["pbm_mails_written_total",] == len(club.mails)
    assert "Check its folder" in club.cli("metrics", "--out", str(tmp_path / "no" / "pbm.prom")).output


def test_the_metrics_endpoint_outlives_bad_requests(club):
    async def ask(port, request):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(request)
        answer = await reader.read()
        writer.close()
        return answer.decode()

    async def ask_all(*requests):
        async with await ops.metrics.listen("127.0.0.1", 0, config.load(club.path), club.clock) as server:
            return [await ask(server.sockets[0].getsockname()[1], request) for request in requests]

    club.start()
    long, other, good = asyncio.run(
        ask_all(b"x" * 9000, b"GET /pbm.db HTTP/1.1\r\n\r\n", b"GET /metrics HTTP/1.1\r\nHost: a\r\n\r\n")
    )
    assert long == "" and other.startswith("HTTP/1.1 404")
    assert samples(good.partition("\r\n\r\n")[2])["pbm_games", "running"] == 1
