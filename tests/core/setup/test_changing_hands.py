"""Offers to standbys, and the letters of players who have lost their seats."""

import pytest

from tests.helpers.server import GM, JUDGE, POWERS, address, game_table, letter

STANDBYS = 'standbys = ["sam@example.org", "sue@example.org"]\nstandby_time = "20d"'
BOT = f'missed = "bot"\nbot_level = "easy"\n{STANDBYS}'
APPEAL = "PRESS TO GM\nWhy was I replaced? I am france@example.org"


def miss(club, *silent):
    club.play(but=silent)
    club.tick("+25h")


@pytest.fixture
def offer(club):
    """England has dropped out, and a phase has run since its seat was offered to Sam."""
    miss(club.start(f"{BOT}\ndropout_after = 1"), "England")
    club.play(but=["England"])
    assert club.show()["phase"] != "F1901M"
    return club.last("sam", "Will you take over England")


@pytest.mark.parametrize("settings", [BOT, f"silent_start = true\n{STANDBYS}"])
def test_a_first_turn_that_runs_without_a_player_does_not_cost_the_seat(club, settings):
    miss(club.start(settings), "England")
    assert club.show()["phase"] == "F1901M" and not club.mails_to("sam", "Will you take over")

    miss(club, "England")
    assert club.mails_to("sam", "Will you take over England")
    own, gms = (
        [
            mail
            for mail in club.mails_to(who)
            if "standby has been called" in mail and "Results" not in mail.subject
        ]
        for who in ("England", GM)
    )
    assert len(own) == len(gms) == 1
    assert "You have missed too many turns" in own[0] and "England missed too many turns" in gms[0]


def test_the_player_and_the_gm_hear_of_an_offer_to_the_next_standby(club, offer):
    club.reply("sam", "DECLINE", offer)

    assert club.mails_to("sue", "Will you take over England")
    assert "To keep your seat" in (own := club.last("England", "England is on offer")) and "sue@" not in own
    assert "your seat" not in club.last(GM, "England is on offer")


def test_an_open_offer_is_answered_at_its_own_reply_address(club, offer):
    assert "You now play England" in club.reply("sam", "TAKEOVER", offer)


def test_a_player_whose_seat_a_standby_takes_is_told_why_and_reaches_the_gm_by_reply(club, offer):
    club.reply("sam", "TAKEOVER", offer)

    told = club.last("England", "You no longer play England")
    assert "You had missed a deadline for orders, and a standby has taken over." in told
    assert "below a line PRESS TO GM. You may be asked to CONFIRM that letter" in told
    assert "passed on to the GM" in club.reply("England", "CONFIRM", club.reply("England", APPEAL, told))


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("REPLACE France WITH zoe@example.org", "The GM has replaced you with another player."),
        ("REPLACE France WITH bot", "The GM has replaced you with a bot."),
        ("EJECT France", "The GM has removed you from France in heron."),
    ],
)
def test_a_player_whom_the_gm_unseats_gets_one_mail_that_says_so(club, command, why):
    before = len(club.start('identity = "sender"\nbot_level = "easy"').mails_to("France"))
    club.reply(GM, command)

    (told,) = club.mails_to("France")[before:]
    assert why in told and "PRESS TO GM" in told and "CONFIRM" not in told


def test_a_reply_address_from_before_the_offer_proves_nothing(club):
    club.start(f"{BOT}\ndropout_after = 1")
    earlier = club.write("sam", "STATUS")
    miss(club, "England")
    assert "DOES NOT COUNT YET" in club.reply("sam", "TAKEOVER", earlier)


def test_an_answer_to_a_withdrawn_offer_is_told_so_at_once(club, offer):
    club.reply("England", "All units hold")

    receipt = club.reply("sam", "TAKEOVER", offer)
    assert "has been withdrawn" in receipt and "CONFIRM" not in receipt
    assert "DOES NOT COUNT YET" in club.reply("sam", "LEAVE", offer)


@pytest.mark.parametrize("successor", ["bot", "zoe@example.org"])
def test_a_former_player_is_told_so_at_the_plain_address_while_the_game_runs(club, successor):
    club.start('bot_level = "easy"').reply(GM, f"REPLACE France WITH {successor}")

    answer = club.write("France", "A Par - Bur")
    assert "you no longer play France" in answer and "PRESS TO GM" in answer and "ADD ADDRESS" not in answer
    club.reply(GM, "END GAME")
    assert "is in no game here" in club.write("France", "A Par - Pic")


@pytest.mark.parametrize("identity", ["key", "sender"])
def test_a_former_players_reply_to_press_is_told_only_why_it_went_nowhere(club, identity):
    club.start(f'identity = "{identity}"').reply("France", "PRESS TO Turkey\nAre you there?")
    press = club.last("Turkey", "Press")
    club.reply(GM, "REPLACE Turkey WITH zoe@example.org")

    receipt = club.reply("Turkey", "Sorry Fay, I'm here now!", press)
    assert " ".join(receipt.text.partition("\n\n")[2].split()) == (
        "Your reply was not passed on, as you no longer play Turkey. "
        "To reach the GM, write your message below a line PRESS TO GM."
    )
    assert not any("here now" in mail for mail in club.mails_to("France"))
    assert "holds commands" in club.reply("Turkey", "Sorry!\nSTATUS", press)


def test_an_observer_who_has_left_is_not_told_that_a_reply_to_press_held_commands(club):
    club.start('observers = ["olga@example.org"]').reply("France", "BROADCAST\nPeace!")
    press = club.last("olga", "Broadcast")
    club.reply("olga", "LEAVE", press)

    receipt = club.reply("olga", "Hear, hear.", press)
    assert "only members of heron can answer" in receipt and "holds commands" not in receipt


def test_a_former_players_letter_goes_to_the_game_that_they_are_still_in(club):
    stork = game_table("stork", 'observers = ["france@example.org"]', {p: address(f"{p}2") for p in POWERS})
    club.configure(game_table(), stork)
    club.tick()
    club.reply(GM, "REPLACE France WITH zoe@example.org", club.last(GM, "heron"))
    assert "stork" in club.write("France", "STATUS").reply_to


def test_a_former_player_reaches_the_gm_after_confirming(club):
    club.start().reply(GM, "REPLACE France WITH zoe@example.org")

    query = club.write("France", APPEAL)
    assert "deadline" not in query and not club.mails_to(GM, "former player")
    assert "passed on to the GM" in club.reply("France", "CONFIRM", query)
    appeal = club.last(GM, "former player of France")
    assert "Why was I replaced?" in appeal and "write to france@example.org" in appeal


def test_a_gm_who_plays_an_anonymous_game_does_not_learn_a_former_players_address(club):
    club.start('identity = "sender"\nanonymous = true\ngm = "italy@example.org"').reply("France", "RESIGN")
    club.write("France", APPEAL)

    appeal = club.last("Italy", "former player of France")
    assert "Why was I replaced?" in appeal and b"france@" not in appeal.raw


@pytest.mark.parametrize(
    ("who", "heading"),
    [("stranger", "PRESS TO GM"), ("France", "PRESS TO GM, Italy"), ("France", "BROADCAST")],
)
def test_no_other_press_goes_out_from_a_non_member(club, who, heading):
    club.start('identity = "sender"').reply("France", "RESIGN")
    mails = club.send(letter(who, f"{heading}\nHello", JUDGE.replace("@", "+heron@")))
    assert [mail.to for mail in mails] == [address(who)] and "Not done" in mails[0]


@pytest.mark.parametrize("proven", [True, False])
def test_orders_to_a_game_that_is_over_are_told_that_first(club, proven):
    club.start().reply(GM, "END GAME")

    receipt = (club.reply if proven else club.write)("Italy", "A Rom H")
    assert receipt.text.split("\n\n")[1].startswith("The game is over, so no orders were read")
    assert "line of its own" not in receipt and receipt.words.count("The game is over") == 1


def test_the_note_about_a_bot_stands_below_its_press(club):
    club.start('bot_level = "easy"', players={power: address(power) for power in POWERS} | {"Turkey": "bot"})
    receipt = club.reply("France", "WAIT\nPRESS TO Germany, Turkey\nHello").words
    assert receipt.index("> PRESS TO Germany") < receipt.index("Turkey is played by a bot")
