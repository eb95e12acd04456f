import pytest

from tests.helpers.server import GM, POWERS, address, letter


def readers(club, words):
    return {mail.to.partition("@")[0].title() for mail in club.mails if words in mail.text}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("PRESS TO Turkey, Russia", {"Turkey", "Russia"}),
        ("press to turkey and russia:", {"Turkey", "Russia"}),
        ("PRESS TO TR", {"Turkey", "Russia"}),
        ("press +tr", {"Turkey", "Russia"}),
        ("PRESS TO M", {"Gm"}),
        ("PRESS TO ALL BUT G", set(POWERS) - {"France", "Germany"}),
        ("BROADCAST", {*POWERS, "Gm", "Olga"} - {"France"}),
        ("PRESS TO ALL", {*POWERS, "Gm", "Olga"} - {"France"}),
        ("PRESS", set()),
        ("PRESS TO Ger", set()),
        ("PRESS TO Turkey I agree", set()),
        ("PRESS GREY TO Turkey", set()),
        ("PRESS TO Turkey FAKE BROADCAST", set()),
        ("PRESS FOR Turkey", set()),
    ],
)
def test_press_reaches_those_named_and_is_never_orders(club, line, expected):
    club.start('observers = "olga@example.org"')
    receipt = club.reply("France", f"{line}\nA Par-Bur\nDRAW\nThe heron flies.\nENDPRESS\nF Bre-MAO")

    assert readers(club, "heron flies") == expected
    assert ("Not sent" in receipt) == (not expected)
    assert club.orders("France") == ["F BRE - MAO"]
    assert "vote" not in receipt


def test_press_with_no_end_says_that_its_moves_are_not_orders(club):
    receipt = club.start().reply("France", "PRESS TO Italy: hello\nA Par-Bur")

    assert "no ENDPRESS" in receipt
    assert club.orders("France") == []


def test_a_forgotten_endpress_does_not_show_one_power_anothers_press(club):
    club.start().reply("France", "PRESS TO Italy\nFriends!\nPRESS TO Austria\nLet us eat Italy.\nENDPRESS")

    assert readers(club, "eat Italy") == set()


def test_a_reply_answers_the_sender_even_with_its_message_id_replaced(club):
    club.start().reply("France", "BROADCAST\nPeace?")
    press = club.last("Italy")
    club.reply("Italy", "Agreed. You could play A Par H.\n\n> Peace?", press)
    club.write(
        "Austria", "Draw", to=club.last("Austria").reply_to, subject="Re: " + club.last("Austria").subject
    )

    assert readers(club, "Agreed") == {"France"}
    assert "Press from Austria to France" in club.last("France").subject
    assert club.show()["orders"] == {}


@pytest.mark.parametrize(
    ("word", "orders", "seen_by"), [("CONFIRM", ["A VEN - PIE"], set()), ("SEND", [], {"France"})]
)
def test_a_reply_that_is_only_orders_is_held_and_queried(club, word, orders, seen_by):
    club.start().reply("France", "PRESS TO Italy\nPeace?")
    query = club.reply("Italy", "Hi,\nA Ven-Pie\nThanks,\nIda", club.last("Italy"))
    assert readers(club, "Ven-Pie") == {"Italy"} and club.orders("Italy") == []

    club.reply("Italy", word, query)
    assert club.orders("Italy") == orders
    assert readers(club, "Ven-Pie") - {"Italy"} == seen_by


def test_an_answer_to_the_receipt_for_a_reply_is_not_press(club):
    club.start().reply("France", "PRESS TO Italy\nPeace?")
    receipt = club.reply("Italy", "Yes.", club.last("Italy"))
    club.reply("Italy", "Now for the stab.\nA Ven-Pie", receipt)

    assert club.orders("Italy") == ["A VEN - PIE"]
    assert "France" not in readers(club, "stab")


def test_grey_press_stays_grey_through_a_whole_conversation(club):
    club.start('press = "white/grey"').reply("France", "PRESS ANONYMOUSLY TO I\nBeware.")
    club.reply("Italy", "Who is this?", club.last("Italy"))
    club.reply("France", "A friend.", club.last("France"))

    assert "A friend." in club.last("Italy")
    assert not any(b"france" in mail.raw.lower() for mail in club.mails_to("Italy")[1:])


def test_fake_press_where_allowed(club):
    club.start("fake_press = true")
    club.reply(
        "France",
        "PRESS TO Italy FAKE BROADCAST\nOne.\nENDPRESS\nPRESS TO Turkey FAKE TO TR FAKE FROM Austria\nTwo.",
    )

    assert "Broadcast from France" in club.last("Italy").subject
    assert "Press from Austria to Turkey and Russia" in club.last("Turkey")
    assert readers(club, "One.") | readers(club, "Two.") == {"Italy", "Turkey"}
    assert "One." not in club.reply("Germany", "HISTORY")


def test_datelined_press_is_printed_with_the_results(club):
    club.start().reply("France", "DATELINE Paris\nAll is calm.\nENDPRESS\nPOSTAL PRESS\nSo there.")
    assert readers(club, "All is calm") == set()
    club.play()

    text = club.last("Turkey").text
    assert (
        text.index("The deadline for orders")
        < text.index("PARIS (France):\n  All is calm.")
        < text.index("So there.")
    )


@pytest.mark.parametrize("setting", ['press = "none"', "private_press = false"])
def test_the_gm_can_always_be_reached(club, setting):
    club.start(setting).reply("France", "PRESS TO Italy\nOne.\nENDPRESS\nPRESS TO GM\nTwo.")
    club.reply(GM, "Three.", club.last(GM))
    club.reply("France", "Four.", club.last("France"))

    assert [readers(club, word) for word in ("One.", "Two.", "Three.", "Four.")] == [
        set(),
        {"Gm"},
        {"France"},
        {"Gm"},
    ]


def test_an_anonymous_game_passes_on_no_header_signature_attachment_or_name(club):
    club.start("anonymous = true")
    text = f"BROADCAST\nFay Wray, that is {address('France')}, says hello.\n"
    text += "\nYours,\nFay\n-- \nWray & Co, 555-0199"
    raw = letter(
        "Fay Wray <france@example.org>", text, club.last("France").reply_to, "From Wray", X_Mailer="WrayMail"
    )
    club.send(raw)

    assert "says hello" in club.last("Italy")
    assert not any(word in club.last("Italy").raw for word in (b"Fay", b"Wray", b"france@", b"555-0199"))


def test_a_gm_who_plays_answers_as_the_gm_and_not_as_their_seat(club):
    club.start("anonymous = true", players={**{power: address(power) for power in POWERS}, "France": GM})
    club.reply("Italy", "PRESS TO GM\nMay we have more time?")
    club.reply(GM, "No.", club.last(GM))

    assert "Press from the GM" in club.last("Italy").subject and "France" not in club.last("Italy")


def test_a_reply_with_a_command_says_that_it_was_not_passed_on(club):
    club.start().reply("France", "PRESS TO Italy\nPeace?")
    receipt = club.reply("Italy", "Gladly.\nSET DRAW", club.last("Italy"))

    assert "read as a letter to the judge" in receipt and readers(club, "Gladly") == {"Italy"}
