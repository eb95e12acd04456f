import base64
from datetime import timedelta

import pytest

from pbmserver.mail.incoming import file_kinds
from pbmserver.mail.limits import MB
from tests.games.referee.sample_game import calls, files_in, vlog, with_files, zipped
from tests.helpers.server import letter
from tests.helpers.server_process import rows

PHOTO = b"\xff\xd8\xff\xe0" + bytes(range(256)) * 200
LOG = {"turn.vlog": vlog("moves")}
PRESS = "PRESS TO Allies\nLook at this.\nENDPRESS"


def send(club, who, text, files, mail=None):
    club.send(with_files(club.answer(who, text, mail), files))
    return club.last(who)


def stored(club):
    return len(rows(club.database, "SELECT id FROM files"))


def got(club, who):
    return [name for mail in club.mails_to(who) for name in files_in(mail) if name != "deadline.ics"]


def test_a_file_is_sealed_with_the_turn_and_stored_once(refereed):
    club = refereed.start(observers=["olive@example.org"])
    send(club, "Axis", "Advance.", {"turn.vlog": vlog("a slip")})
    receipt = send(club, "Axis", "", LOG | {"board.jpg": PHOTO})
    assert "go to everybody" in receipt and "not read" not in receipt and got(club, "Allies") == []

    refereed.turn()

    for who in ("Allies", "gm", "olive"):
        assert files_in(club.last(who)).items() >= (LOG | {"board.jpg": PHOTO}).items()
    assert "Axis: turn.vlog" in club.last("Allies") and stored(club) == 3
    assert max(len(data) for (data,) in rows(club.database, "SELECT data FROM outbox")) < len(PHOTO)


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("turn.vlog", vlog("moves"), None),
        ("old.VLOG", b"!VCSK7a1f", None),
        ("board.jpg", PHOTO, None),
        ("setup.exe", b"hello", "program"),
        ("setup.exe. ", b"hello", "program"),
        ("board.jpg", b"MZ\x90\0", "program"),
        ("turn.vlog", b"\x7fELF\2", "program"),
        ("notes.txt", b"#!/bin/sh\n", "program"),
        ("turn.vlog", zipped({"savedGame": b"\xca\xfe\xba\xbe"}), "program"),
        ("board.jpg", PHOTO + zipped({"run.bat": b"dir"}), "program"),
        ("turn.vlog", zipped({"inner": vlog("moves")}), "archive"),
        ("turn.vlog", vlog("moves")[:40], "archive"),
        ("page.html", b"<p>", "kind"),
        ("turn.zip", zipped({"page.html": b"<p>"}), "kind"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_program_is_known_by_its_name_or_its_content(name, content, fault):
    assert file_kinds.fault(name, content) == fault


@pytest.mark.parametrize(
    ("keys", "files", "why"),
    [
        ({}, {"turn.vlog": b"MZ\x90\0"}, "is a program"),
        ({}, {"board.jpg": PHOTO * 210}, "10 MB"),
        ({"anonymous": True}, LOG, "anonymous"),
        ({"attachments": False}, LOG, "no attachments"),
    ],
    ids=["program", "size", "anonymous", "off"],
)
def test_a_turn_does_not_end_while_its_file_is_refused(refereed, keys, files, why):
    club = refereed.start(rotation=True, **keys)

    assert why in send(club, "Axis", "Advance.\nREADY", files)
    assert club.results() == [] and club.show()["doubts"]["AXIS"] and stored(club) == 0
    club.reply("Axis", "READY")
    assert club.results() == ["T1.1"] and got(club, "Allies") == []


@pytest.mark.parametrize("word", ["UNDO", "CANCEL"])
def test_a_file_can_be_withdrawn(refereed, word):
    club = refereed.start()
    send(club, "Axis", "Advance.", LOG)
    club.reply("Axis", word)
    refereed.turn()

    assert got(club, "Allies") == []


def test_a_held_letter_keeps_its_file_and_a_forger_passes_none(refereed):
    club = refereed.start(rotation=True)
    club.send(with_files(letter("Axis", ""), {"forged.jpg": PHOTO}))
    club.send(with_files(letter("Axis", "Advance.\nREADY"), LOG))
    club.reply("Axis", "CONFIRM", club.last("Axis"))

    assert got(club, "Allies") == ["turn.vlog"]


def test_in_a_double_blind_game_only_the_gm_gets_it(refereed):
    club = refereed.start(double_blind=True)
    send(club, "Axis", "Advance.", LOG)
    refereed.turn()

    assert got(club, "gm") == ["turn.vlog"] and got(club, "Allies") == []
    assert "turn.vlog" not in club.last("Allies")


def test_files_that_do_not_fit_follow_the_results(refereed):
    club = refereed.start()
    for side in ("Axis", "Allies"):
        send(club, side, "Advance.", {f"{side}.jpg": PHOTO * (8 * MB // len(PHOTO))})
    club.tick(club.deadline)

    assert sorted(got(club, "gm")) == ["Allies.jpg", "Axis.jpg"]
    assert max(len(mail.raw) for mail in club.mails) < 20_000_000


def test_a_file_goes_with_press_and_with_a_reply_and_not_with_the_turn(refereed):
    club = refereed.start()
    send(club, "Axis", PRESS, LOG)
    send(club, "Allies", "", {"board.jpg": PHOTO}, club.last("Allies"))
    refereed.turn()

    assert (got(club, "Allies"), got(club, "Axis"), got(club, "gm")) == (["turn.vlog"], ["board.jpg"], [])


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (PRESS.replace("Allies", "Allies GREY"), "grey or fake"),
        (PRESS.replace("Allies", "Allies FAKE BROADCAST"), "grey or fake"),
        (f"Advance.\n{PRESS}", "who is to get it"),
        (PRESS.replace("Allies", "Nobody"), "press was not sent"),
    ],
)
def test_a_file_stays_off_press_that_is_unsigned_or_unclear(refereed, text, why):
    club = refereed.start(press="white/grey", fake_press=True)

    assert why in send(club, "Axis", text, LOG)
    refereed.turn()
    assert got(club, "Allies") == []


def test_a_digest_carries_its_messages_files(refereed):
    club = refereed.start()
    club.reply("Allies", "SET DIGEST")
    send(club, "Axis", PRESS, LOG)
    send(club, "Axis", PRESS, {"board.jpg": PHOTO})
    club.tick("+25h")

    assert files_in(club.last("Allies")) == LOG | {"board.jpg": PHOTO}


def test_other_games_pass_files_only_if_the_config_says_so(club):
    club.start()
    assert "was not read" in send(club, "France", "PRESS TO Italy\nLook.\nENDPRESS", {"plan.jpg": PHOTO})

    club.edit("timezone", "attachments = true\ntimezone")
    send(club, "France", "PRESS TO Italy\nLook again.\nENDPRESS", {"plan.jpg": PHOTO})
    assert got(club, "Italy").count("plan.jpg") == 1


def test_retention_spares_only_the_file_of_an_open_turn(refereed):
    club = refereed.start(server='keep_letters = "1d"')
    send(club, "Axis", "Advance.", LOG)
    send(club, "Axis", PRESS, {"board.jpg": PHOTO})
    club.tick("+3d")
    assert stored(club) == 1

    refereed.turn()
    club.tick("+2h")
    assert "turn.vlog" in got(club, "Allies") and stored(club) == 0


def test_erase_takes_a_persons_files(refereed):
    club = refereed.start()
    send(club, "Axis", "Advance.", {"board.jpg": PHOTO})
    club.edit("axis@example.org", "sam@example.org")
    club.tick()

    assert club.cli("erase", "axis@example.org", "--yes").exit_code == 0
    assert stored(club) == 0 and PHOTO[:300] not in club.database.read_bytes()


def test_letters_read_again_after_a_restore_give_the_same_roll_and_keep_their_files_apart(refereed):
    club = refereed.start()
    backup = str(club.folder / "pbm.db.copy")
    club.cli("backup", backup, "--at", club.clock().isoformat())
    letters = [with_files(club.answer("Axis", "ROLL NOW 1d1000"), LOG)]
    letters.append(with_files(club.answer("Axis", PRESS), {"private.jpg": PHOTO}))
    for raw in letters:
        club.send(raw)
    first, arrived = calls(refereed), club.clock().isoformat()
    club.database.unlink()
    club.set_clock("+1h")
    club.cli("restore", backup, "--at", club.clock().isoformat())
    for raw in letters:
        club.deliver(raw, at=arrived)
    club.tick()

    assert [call["rolls"] for call in calls(refereed)] == [first[0]["rolls"]]
    club.reply("gm", "RESUME")
    refereed.turn()
    assert got(club, "gm") == ["turn.vlog"]


def test_two_photographs_of_one_name_both_go(refereed):
    club = refereed.start()
    raw = with_files(club.answer("Axis", "Advance."), {"image.jpg": PHOTO, "other.jpg": PHOTO + b"2"})
    club.send(raw.replace(b"other.jpg", b"image.jpg"))
    refereed.turn()
    assert sorted(got(club, "Allies")) == ["2-image.jpg", "image.jpg"]


def test_a_turn_that_is_only_a_log_is_no_pass(refereed):
    club = refereed.start(rotation=True)
    receipt = send(club, "Axis", "", LOG)
    assert "consists of turn.vlog" in receipt and "unordered" not in receipt
    assert "Axis: only files" in club.reply("gm", "STATUS")
    club.tick(club.deadline - timedelta(hours=1))
    assert club.last("Axis") == receipt

    club.reply("Axis", "ROLL NOW d6 for Bardia\nREADY")

    results = club.last("Allies", "T1.1 Results")
    assert "Axis sent its turn as a file" in results and "no orders" not in results


def holds_photo(club):
    """The file is kept as it is, and its letter keeps it in base64."""
    data = b"".join(file.read_bytes() for file in club.folder.glob("pbm.db*"))
    return [part in data for part in (PHOTO[:300], base64.b64encode(PHOTO)[76:152])]


@pytest.mark.parametrize("how", ["retention", "erase"])
@pytest.mark.parametrize("text", ["Advance.", PRESS, "held"])
def test_neither_copy_of_a_file_is_left(refereed, how, text):
    club = refereed.start(server='keep_letters = "10d"')
    raw = letter("Axis", "Advance.") if text == "held" else club.answer("Axis", text)
    club.send(with_files(raw, {"board.jpg": PHOTO}))
    refereed.turn()
    assert holds_photo(club) == [True, True]

    if how == "erase":
        club.edit("axis@example.org", "sam@example.org")
        club.tick()
        assert club.cli("erase", "axis@example.org", "--yes").exit_code == 0
    else:
        club.tick("+40d")

    assert holds_photo(club) == [False, False]
