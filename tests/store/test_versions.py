import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pbmserver.club.records import Piece
from pbmserver.store import Store
from pbmserver.store.schema import VERSION
from tests.games.referee.sample_game import verify
from tests.helpers.club_server import ClubServer
from tests.helpers.server import GM, Mail
from tests.helpers.server_process import rows
from tests.store import sample_club


def stored_by(version):
    return lambda suffix: (Path(__file__).parent / f"version-{version}" / f"pbm.{suffix}").read_bytes()


@pytest.fixture(params=range(1, VERSION + 1))
def stored(request):
    """Return a reader of the files that one format left behind."""
    return stored_by(request.param)


@pytest.fixture
def old(club, stored):
    club.database.write_bytes(gzip.decompress(stored("db.gz")))
    club.path.write_bytes(stored("toml"))
    club.set_clock(stored("time").decode())
    return club


def test_a_stored_database_ends_up_with_the_tables_of_a_new_one(old, tmp_path):
    for path in (old.database, tmp_path / "new.db"):
        Store(path).close()
    sql = "SELECT t.name, c.name, c.type FROM sqlite_master t LEFT JOIN pragma_table_info(t.name) c"
    assert set(rows(old.database, sql)) == set(rows(tmp_path / "new.db", sql))


def test_a_stored_game_plays_on(old, stored):
    # One receipt was still queued, and one letter unread.
    assert [mail.to for mail in old.tick()] == ["russia@example.org", "germany@example.org"]
    assert [old.show(game)["status"] for game in ("heron", "egret", "stork")] == [
        "running",
        "forming",
        "over",
    ]

    assert old.send(stored("repeated.eml")) == []
    old.reply("Austria", "A Bud - Ser", Mail(stored("results.eml")))
    old.reply("Turkey", "CONFIRM", Mail(stored("query.eml")))
    old.reply("Italy", "Gladly.", Mail(stored("press.eml")))
    assert "Gladly." in old.last("France")
    assert "Asia/Tokyo" in old.write("England", "SIGNON Eheron plover\nF Lon - Nth")

    old.tick(old.deadline), old.tick("+1d")
    results = old.last(GM, "F1901M Results")
    assert all(
        f"-> {to}" in results for to in ("Belgium", "Serbia", "Bulgaria", "Holland", "Rumania", "North Sea")
    )
    assert old.cli("gm", "heron", "rollback", "S1901M", "--at", old.clock().isoformat()).exit_code == 0
    assert "A PAR - BUR" in old.orders("France")


@pytest.mark.parametrize("stored", [stored_by(2)], ids=["2"])
def test_a_stored_query_can_be_answered(old, stored):
    old.reply("France", "YES", Mail(stored("doubt.eml")))

    assert sorted(old.orders("France")) == ["A BUR - BEL", "A SPA - GAS"]


def test_every_other_stored_game_and_the_club_play_on(tmp_path, stored):
    club_server = ClubServer(tmp_path)
    club_server.database.write_bytes(gzip.decompress(stored("club.db.gz")))
    club_server.path.write_bytes(stored("club.toml"))
    club_server.set_clock(stored("club.time").decode())
    before = {name: sample_club.table(club_server, name).game for name in sample_club.RULES}

    for name in sample_club.RULES:
        sample_club.send_orders(club_server, name)
    club_server.play_out(lambda *_: "ben")
    club_server.tick("2031-04-02 12:00Z")

    for name, old in before.items():
        game = sample_club.table(club_server, name).game
        assert game.status != "paused" and (old.ending or game.last_played != old.last_played), name
        assert verify(json.loads(club_server.cli("export", name).output)).exit_code == 0
    assert club_server.name(club_server.cup.champion) == "ann" and club_server.issue("ann", 1)


def test_a_letter_that_the_club_held_in_version_1_can_be_confirmed_and_its_keys_still_work(tmp_path):
    club_server = ClubServer(tmp_path)
    held = stored_by("1-held")
    club_server.database.write_bytes(gzip.decompress(held("db.gz")))
    club_server.path.write_bytes(held("toml"))
    club_server.set_clock(held("time").decode())

    club_server.reply("Ann", "CONFIRM", Mail(held("query.eml")))
    assert [piece.text for piece in club_server.records(Piece)] == ["Sent before the upgrade."]
    assert "password for the club is set" in club_server.reply(
        "Ann", "SET PASSWORD plover", Mail(held("receipt.eml"))
    )


def test_the_clubs_class_path_is_migrated_away(tmp_path):
    database = tmp_path / "pbm.db"
    database.write_bytes(gzip.decompress(stored_by(1)("club.db.gz")))
    naming_it = "SELECT name FROM marks WHERE name || data LIKE '%annex%' OR data LIKE '%pbmserver.%'"
    assert ("annex",) in rows(database, naming_it)

    Store(database).close()

    assert rows(database, naming_it) == []


@pytest.mark.parametrize("stored", [stored_by(1)], ids=["1"])
@pytest.mark.parametrize(
    ("words", "status"), [("tick", 1), ("serve", 1), ("show heron", 1), ("health", 1), ("deliver", 75)]
)
def test_a_newer_database_is_refused_and_left_alone(old, words, status):
    with closing(sqlite3.connect(old.database)) as db:
        db.execute("PRAGMA user_version = 99")
    before = old.database.read_bytes()

    result = old.cli(*words.split(), input="From: ann@example.org\n\nHELP")
    assert result.exit_code == status
    assert "newer pbmserver" in result.output and "Upgrade" in result.output
    assert old.database.read_bytes() == before
