import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from pbmserver.club.records import Person
from pbmserver.store.lock import sole_worker
from tests.helpers.club_server import CLUB, ClubServer, zine
from tests.helpers.server import GM, LocalServer, letter
from tests.helpers.server_process import rows


def back_up(club):
    target = club.folder / "copy.db"
    assert club.cli("backup", str(target), "--at", club.clock().isoformat()).exit_code == 0
    return target


def restore(club, file, *options):
    return club.cli("restore", str(file), "--at", club.clock().isoformat(), *options)


def test_a_backup_of_a_busy_server_has_every_letter_acknowledged_before_it(served, tmp_path_factory):
    club, shelf = LocalServer(served.begin().folder), tmp_path_factory.mktemp("shelf")
    served.order("France", "A Par - Bur")
    with ThreadPoolExecutor(1) as client:
        codes = client.map(served.offer, [served.letter("Italy", "A Ven H") for _ in range(40)])
        before = len(served.acknowledged)
        club.cli("backup", str(shelf))
    [copy] = shelf.iterdir()

    assert set(codes) == {250}
    assert rows(copy, "SELECT count(*) FROM raw_letters")[0][0] >= before
    assert copy.stat().st_mode & 0o077 == 0


def test_after_a_restore_no_deadline_runs_until_the_gm_says_so(club):
    club.start('silent_start = true\ngrace = "0"').reply("France", "A Par - Bur")
    copy = back_up(club)
    club.play(France="A Par - Pic")
    club.deliver(letter("Italy", "HELP"))

    assert "Unread letters taken over: 1" in restore(club, copy).output
    subjects = [mail.subject for mail in club.tick("+30d")]
    assert not any("Results" in subject for subject in subjects) and "Re: Orders" in subjects
    notice = club.last("France", "restored from a backup")
    assert "28 Feb 2031, 12:01" in notice and "Burgundy" in notice
    [old] = club.folder.glob("pbm.db.before-*")
    assert rows(old, "SELECT count(*) FROM log WHERE kind = 'played'") == [(1,)]

    club.reply("France", "A Par - Gas", notice)
    club.reply(GM, "RESUME")
    assert club.show()["phase"] == "S1901M"
    club.tick(club.deadline)
    assert "Paris -> Gascony" in club.last(GM, "Results")


def test_a_letter_that_was_held_after_the_backup_can_still_be_confirmed(club):
    copy = back_up(club.start("silent_start = true"))
    club.deliver(letter("Austria", "A Vie - Gal"))
    [query] = club.tick("+1m")
    restore(club, copy)
    club.tick("+1m")
    assert "To have that done, write: CONFIRM" in club.last("Austria", "restored")

    club.reply("Austria", "CONFIRM", query)
    assert club.orders("Austria") == ["A VIE - GAL"]


def test_a_letter_that_the_club_held_after_the_backup_can_still_be_confirmed(tmp_path, cheap_pictures):
    club = ClubServer(tmp_path).open(zine())
    copy = back_up(club)
    query = club.write("sam", "SUBSCRIBE", CLUB)
    restore(club, copy)
    club.tick("+1m")

    club.reply("sam", "CONFIRM", query)
    assert [person.address for person in club.records(Person) if person.subscribed] == ["sam@example.org"]


def test_a_letter_held_in_a_later_phase_is_reported_and_not_filed(club):
    copy = back_up(club.start("silent_start = true"))
    club.play()
    club.deliver(letter("Austria", "A Vie - Gal"))
    [query] = club.tick("+1m")
    restore(club, copy)
    club.tick("+1m")
    notice = club.last("Austria", "restored")
    assert "Not carried out" in notice and "write: CONFIRM" not in notice

    club.reply("Austria", "CONFIRM", query)
    assert club.orders("Austria") == []


def test_a_restore_by_an_earlier_clock_does_not_put_off_a_rehearsals_deadline(club):
    copy, deadline = back_up(club.start("silent_start = true")), club.deadline
    club.cli("restore", str(copy), "--at", "2026-01-01T00:00Z")
    club.tick("+1m")
    club.reply(GM, "RESUME")
    assert club.show()["status"] == "running" and (club.deadline - deadline).days <= 1


@pytest.mark.parametrize("loss", ["missing", "garbage", "torn"])
def test_a_lost_database_is_restored(club, loss):
    club.start().reply("France", "A Par - Bur")
    copy, whole = back_up(club), club.database.read_bytes()
    club.database.unlink()
    if loss != "missing":
        intact = whole[:8192] if loss == "torn" else b""
        club.database.write_bytes(intact + b"x" * len(whole))

    assert restore(club, copy, "--no-pause").exit_code == 0
    assert club.tick() == []
    assert club.show()["status"] == "running" and club.orders("France") == ["A PAR - BUR"]


def test_a_letter_unread_in_both_files_is_kept_once(club):
    club.start().deliver(letter("Italy", "HELP"))
    assert "taken over: 0" in restore(club, back_up(club)).output
    assert rows(club.database, "SELECT count(*) FROM inbox") == [(1,)]


def test_a_bad_restore_changes_nothing(club):
    copy = back_up(club.start())
    before, whole = club.database.read_bytes(), copy.read_bytes()
    with sole_worker(club.database):
        assert "already running" in restore(club, copy).output
    assert "not a backup" in restore(club, club.path).output
    assert "not a backup" in restore(club, club.database).output
    assert "No such file" in restore(club, club.folder / "none.db").output
    with closing(sqlite3.connect(copy)) as db:
        db.execute("PRAGMA user_version = 99")
    assert "newer pbmserver" in restore(club, copy).output
    copy.write_bytes(whole[: len(whole) // 2])
    assert "malformed" in restore(club, copy).output
    assert club.database.read_bytes() == before
    assert not list(club.folder.glob(".pbmserver-*"))


def test_a_backup_overwrites_only_a_backup(club):
    back_up(club.start()), back_up(club)
    for target in (club.path, club.database):
        assert "is not a backup" in club.cli("backup", str(target)).output
    assert "Check the folder" in club.cli("backup", str(club.folder / "no" / "copy.db")).output
    assert club.show()["status"] == "running"
