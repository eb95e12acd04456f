import logging

import pytest

from pbmserver.core.identity import keys

MISTAKES = """\
SET PW plover and more
SET PASWORD plover
set passwrod plover
STE PASSWORD plover
SET PASS WORD plover
SET PASSWD plover
SET PWD: plover
SET PASS plover
SET PASSWORD TO plover
SET PASSWORD = plover
SET PASSWORD=plover
SET PASSWORD golden plover
Change my password to plover
NEW PASSWORD plover
PW plover
My password is plover, by the way.
SIGON Fheron plover
SINGON Fheron plover
SIGN-ON Fheron plover
SIGN IN Fheron plover
LOGON Fheron plover
SIGN ON Fherron plover
SIGNON: Fheron plover
SIGNON F heron plover
SIGNON Eheron plover
JION heron plover
OBSERVE herron plover
""".splitlines()


def assert_nowhere(club, caplog):
    stored = b"".join(path.read_bytes() for path in club.folder.glob("pbm.db*"))
    assert b"plover" not in stored and "plover" not in caplog.text
    assert not [mail for mail in club.mails if b"plover" in mail.raw or "plover" in mail]


@pytest.mark.parametrize("line", ["SET PW plover", "set pw plover", "SETPW plover"])
def test_set_pw_sets_a_password(club, caplog, line):
    caplog.set_level(logging.DEBUG, "pbmserver")
    assert "is set" in club.start().reply("France", line)
    club.write("elsewhere@example.com", "SIGNON Fheron plover\nA Par - Bur")

    assert club.orders("France") == ["A PAR - BUR"]
    assert_nowhere(club, caplog)


@pytest.mark.parametrize("line", [*MISTAKES, "SET PASSWORD\nplover"])
def test_a_mistaken_command_does_not_give_its_password_away(club, caplog, line):
    caplog.set_level(logging.DEBUG, "pbmserver")
    club.start().reply("France", f"{line}\nA Par - Bur")
    club.write("Italy", f"{line}\nA Rom - Apu", subject=line.replace("\n", " "))
    club.write("Nobody", line)

    assert_nowhere(club, caplog)


def test_the_receipt_says_that_a_misspelt_command_set_no_password(club):
    receipt = club.start().reply("France", "SET PASWORD qzx\nA Par - Bur")

    assert "A password is one word" in receipt and "qzx" not in receipt
    assert club.orders("France") == ["A PAR - BUR"]


@pytest.mark.parametrize(
    "talk",
    ["Let the pass stand", "Join me in Munich", "Get the password from him", "I lost my passport today"],
)
def test_talk_is_left_alone(talk):
    assert keys.blanker(talk, (), lambda word: word == "heron")(talk) == talk
