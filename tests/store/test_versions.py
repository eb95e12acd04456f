import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pbmserver.store import Store
from tests.club import GM, Mail
from tests.upkeep.rig import rows

STORED = Path(__file__).parent / "version-1"


def stored(suffix):
    return (STORED / f"pbm.{suffix}").read_bytes()


@pytest.fixture
def old(club):
    club.database.write_bytes(gzip.decompress(stored("db.gz")))
    club.path.write_bytes(stored("toml"))
    club.set_clock(stored("time").decode())
    return club


def test_a_version_1_database_ends_up_with_the_tables_of_a_new_one(old, tmp_path):
    for path in (old.database, tmp_path / "new.db"):
        Store(path).close()
    sql = "SELECT t.name, c.name, c.type FROM sqlite_master t LEFT JOIN pragma_table_info(t.name) c"
    assert set(rows(old.database, sql)) == set(rows(tmp_path / "new.db", sql))


def test_a_game_from_version_1_plays_on(old):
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
