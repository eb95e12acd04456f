import base64
import json
import sqlite3
from contextlib import closing

import pytest

from pbmserver.core import crash_guard, faults
from pbmserver.core.letters import handler
from pbmserver.store import Store, StoreTrouble
from tests.helpers.server import GM, letter
from tests.helpers.server_process import rows


def break_reading(monkeypatch, error):
    def handle(self):
        raise error

    monkeypatch.setattr(handler.LetterHandler, "handle", handle)


def quarantine(club, raw):
    with pytest.MonkeyPatch.context() as patch:
        break_reading(patch, RuntimeError())
        club.send(raw)
    return json.loads(club.cli("queue", "--json").output)[-1]["id"]


@pytest.mark.provokes_fault
def test_a_released_letter_counts_as_proven_and_punctual(club):
    club.start(server='operator = "root@example.org"')
    number = quarantine(club, club.answer("France", "A Par - Bur"))
    assert f"pbmserver release {number}" in club.last("root")
    assert "from france@example.org" in club.cli("queue").output

    assert club.cli("release", number).exit_code == 0
    club.tick()
    assert club.orders("France") == ["A PAR - BUR"]
    assert "Nothing is queued" in club.cli("queue").output


@pytest.mark.parametrize("encoded", [False, True])
@pytest.mark.provokes_fault
def test_no_secret_of_a_letter_set_aside_is_shown_and_no_password_kept(club, encoded):
    key = club.start().last("France").reply_to.split(".")[1].split("@")[0]
    raw = club.answer("France", "SET PASSWORD plover77\nA Par - Bur\n\x1b[2J")
    if encoded:
        head, _, body = raw.partition(b"\n\n")
        raw = head.replace(b"7bit", b"base64") + b"\n\n" + base64.encodebytes(body)
    number = quarantine(club, raw)

    printed, sent = club.cli("queue", number).output, club.reply(GM, "LETTERS all").text
    for shown in (printed, sent):
        assert "A Par - Bur" in shown and key not in shown and "plover77" not in shown
    assert "\x1b" not in printed
    assert b"plover77" not in club.database.read_bytes()

    club.cli("release", number)
    club.tick()
    assert "scrypt" not in rows(club.database, "SELECT data FROM games")[0][0]


@pytest.mark.provokes_fault
def test_a_letter_that_cannot_be_cleared_is_not_shown_to_the_gm(club, monkeypatch):
    club.start()
    monkeypatch.setattr(faults, "redact", lambda *_: 1 / 0)
    number = quarantine(club, club.answer("France", "SET PASSWORD plover77\nA Par - Bur"))
    assert "plover77" not in club.cli("queue", number).output
    assert "A Par - Bur" not in club.reply(GM, "LETTERS all")
    assert club.mails_to(GM, "could not be read")


def test_a_letter_that_kills_even_its_setting_aside_goes_unopened(club, monkeypatch):
    club.start().deliver(letter("France", "A Par - Bur"))
    with Store(club.database) as store:
        store.set_meta("letters in hand", {"1": crash_guard.MAX_CRASHES})
    monkeypatch.setattr(faults.mime, "parse", lambda raw: pytest.fail("it was opened"))
    club.tick()
    assert "kept killing" in club.cli("queue").output


def test_trouble_with_the_disk_is_never_held_against_a_letter(club, monkeypatch):
    club.start().deliver(club.answer("France", "A Par - Bur"))
    break_reading(monkeypatch, sqlite3.OperationalError("database or disk is full"))
    for _ in range(crash_guard.CRASHES_PER_TEST + 2):
        with pytest.raises(StoreTrouble):
            club.tick()
    monkeypatch.undo()
    club.tick()
    assert club.orders("France") == ["A PAR - BUR"]


@pytest.mark.parametrize(
    "damage",
    ["INSERT INTO snapshots VALUES ('heron', 2, '{}')", "UPDATE games SET data = 'not a record'"],
)
@pytest.mark.provokes_fault
def test_a_damaged_game_is_paused_and_the_server_goes_on(club, damage):
    club.start('silent_start = true\ngrace = "0"', server='operator = "root@example.org"')
    with closing(sqlite3.connect(club.database)) as db, db:
        db.execute(damage)
    club.tick("2031-03-08 18:00Z")
    assert club.mails_to("root", "heron is paused")
    assert "Paused by a fault: heron" in club.cli("health", "--at", "2031-03-08T18:00Z").output


@pytest.mark.provokes_fault
def test_discarding_and_unknown_ids(club):
    number = quarantine(club.start(), club.answer("France", "A Par - Bur"))
    for words in (("release", number, "99"), ("retry", number), ("discard", "x"), ("queue", "99")):
        result = club.cli(*words)
        assert result.exit_code == 1 and "nothing was done" in result.output
    assert club.cli("release").exit_code == 2

    club.cli("discard", number)
    assert club.cli("release", "--all").output == "Letters to be read again: 0.\n"
