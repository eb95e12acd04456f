import pytest

from tests.helpers.server import GM, POWERS, letter


@pytest.fixture
def fall(club):
    club.start('identity = "sender"').play(France="A Par-Bur")
    return club


def test_a_reply_to_an_earlier_phases_address_is_held_not_bounced(club):
    opening = club.start().last("France")
    club.play()
    query = club.reply("France", "A Par-Bur", opening)

    assert "earlier phase" in query
    assert club.orders("France") == []
    club.reply("France", "CONFIRM", query)
    assert club.orders("France") == ["A PAR - BUR"]


def test_a_letter_that_crosses_the_results_counts_for_neither_phase(club):
    club.start('identity = "sender"')
    for power in POWERS:
        club.write(power, "All units hold")
    club.deliver(
        letter("France", "A Par-Bur", Date="Fri, 7 Mar 2031 12:00:00 +0000"), at="2031-03-07 18:00:01Z"
    )
    club.deliver(letter("Italy", "A Ven-Pie"), at="2031-03-07 18:00:00Z")
    club.deliver(letter(GM, "PROCESS"), at="2031-03-07 18:00:02Z")
    club.tick("2031-03-07 18:05Z")

    assert "A PAR" in club.show()["units"]["FRANCE"] and "A PIE" in club.show()["units"]["ITALY"]
    assert (club.show()["phase"], club.orders("France")) == ("F1901M", [])
    assert "before the results went out" in club.last("France", "confirm")


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("Orders", "Spring 1901:\nA Mar-Spa"),
        ("heron S1901M", "A Mar-Spa"),
        ("Orders", "A Par-Pic\nA Mar-Spa\nF Bre-MAO"),
    ],
)
def test_orders_that_seem_written_for_the_last_phase_are_held(fall, subject, text):
    assert "DOES NOT COUNT YET" in fall.write("France", text, subject=subject)
    assert fall.orders("France") == []


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("Re: PBMS:heron - S1901M Results", "A Mar-Spa"),
        ("Orders", "Fall 1901\nA Mar-Spa"),
        ("Orders", "Spring 1901 went well for me.\nA Mar-Spa"),
        ("Orders", "A Mar-Spa\nF Bre-Mos"),
    ],
)
def test_orders_for_the_present_phase_are_not(fall, subject, text):
    fall.write("France", text, subject=subject)

    assert fall.orders("France") == ["A MAR - SPA"]


def test_a_reply_to_an_old_mail_is_held_unless_it_names_the_present_phase(fall):
    opening = fall.mails_to("France")[0]
    fall.reply("France", "A Mar-Spa", opening)
    fall.reply("France", "Fall 1901\nF Bre-MAO", opening)

    assert fall.orders("France") == ["F BRE - MAO"]
