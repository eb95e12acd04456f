"""The editor corrects a piece before it is printed."""

import pytest

from tests.helpers.club_server import zine

APRIL = "2031-04-01 12:00Z"
TEXT = "A week is a lnog\ntime to think about three units, and a week is short."


@pytest.fixture
def club(club_server):
    club_server.open(zine('identity = "sender"')).subscribe("Ann")
    club_server.ask("Ann", f"ARTICLE Slow gmaes\n{TEXT}")
    return club_server


def test_words_are_corrected_and_the_writer_is_told(club):
    club.reply(
        "editor",
        'EDIT "lnog time" TO "long time"\nEDIT 1 “gmaes” to “games”\nAPPROVE\nEd',
        club.last("editor"),
    )
    assert "CANCEL 1" in (told := club.last("Ann", "has corrected")) and "Slow games" in told
    club.tick(APRIL)

    assert "a long time to think" in club.issue("Ann", 1) and "gmaes" not in club.issue("Ann", 1)
    assert "has been printed" in club.ask("editor", 'EDIT 1 "three" TO "four"')


def test_the_whole_text_is_replaced(club):
    assert "still waits for you" in club.ask("editor", "EDIT 1 Patience\nThink.\n\nThen write.\nEND\nEd")

    assert "| Patience | | Think. | | Then write." in club.last("Ann", "has corrected")


@pytest.mark.parametrize(
    ("who", "text", "answer"),
    [
        ("Ann", 'EDIT 1 "lnog" TO "long"', "only the editor"),
        ("editor", 'EDIT 1 "week" TO "month"', "2 times"),
        ("editor", 'EDIT 1 "hree" TO "wo"', "does not have"),
        ("editor", "EDIT 1 lnog to long", "unchanged or empty"),
        ("editor", "EDIT 1\nThanks, Ed", "with a line END"),
        (
            "editor",
            'EDIT 1\nPlease change "month" to "year", and leave all the rest as it is.',
            "with a line END",
        ),
    ],
)
def test_an_edit_that_is_in_doubt_changes_nothing(club, who, text, answer):
    assert answer in club.ask(who, text) and not club.mails_to("Ann", "has corrected")


def test_a_note_that_replaced_the_text_is_shown_and_can_be_undone(club):
    club.ask("editor", 'EDIT 1 "lnog" TO "long"\nAPPROVE 1')
    receipt = club.ask("editor", "EDIT 1 tidy up\nPlease mend the spelling.\nEND")
    assert "keeps only 0 of its 16 words" in receipt and "That replaces this: | Slow gmaes" in receipt

    assert "A week is a long" in club.reply("editor", "EDIT 1 UNDO\nSorry.", receipt)
    assert "A week is a long" in club.last("Ann", "taken back a change")
    assert "lnog" in club.ask("editor", "EDIT 1 undo")
    assert "as its writer sent it" in club.ask("editor", "EDIT 1 UNDO")
    assert "Warning" not in club.ask("editor", f"EDIT 1\n{TEXT.replace('lnog', 'long')}\nEND")
    club.tick(APRIL)
    assert "Slow gmaes" in club.issue("Ann", 1) and "spelling" not in club.issue("Ann", 1)


@pytest.mark.parametrize(
    ("last", "told"),
    [
        ("APPROVE 1", "which will be in number 1"),
        ("", "has yet to decide"),
        ("APPROVE 1\nREJECT 1 Too slow", "has turned down"),
        ("EDIT 1 UNDO\nEDIT 1 UNDO\nAPPROVE 1", "The editor has taken your article"),
    ],
)
def test_the_writer_gets_one_mail_with_the_state_in_which_a_letter_leaves_the_piece(club, last, told):
    before = len(club.mails_to("Ann"))
    club.ask("editor", f'EDIT 1 "lnog" TO "long"\nEDIT 1 "gmaes" TO "games"\n{last}')

    (mail,) = club.mails_to("Ann")[before:]
    assert told in mail and "lnog" not in mail and ("gmaes" in mail) == ("UNDO" in last)
