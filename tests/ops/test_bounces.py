import pytest

from tests.helpers.server import GM, JUDGE, address, game_table
from tests.helpers.server_process import rows

NOT_GETTING = "is not getting"


def bounce(returned, failed, number=1):
    head = f"""From: MAILER-DAEMON@mx.example.org
To: {JUDGE}
Subject: Undelivered Mail Returned to Sender
Message-ID: <bounce{number}@mx.example.org>
Content-Type: multipart/report; report-type=delivery-status; boundary=B

--B

It could not be delivered.
--B
Content-Type: message/delivery-status

Reporting-MTA: dns; mx.example.org

Final-Recipient: rfc822; {address(failed)}
Action: failed
Status: 5.1.1

--B
Content-Type: message/rfc822

"""
    return head.encode() + returned + b"\n--B--\n"


def test_the_gm_is_told_once_who_gets_no_mail(club):
    club.start().play()
    for number, mail in enumerate(club.mails_to("France")):
        club.send(bounce(mail.raw, "France", number))

    [notice] = club.mails_to(GM, NOT_GETTING)
    assert "France (france@example.org)" in notice
    assert not club.mails_to("MAILER-DAEMON@mx.example.org".lower())


def test_the_gm_is_told_again_after_a_quiet_month(club):
    club.start()
    club.send(bounce(club.last("France").raw, "France"))
    club.tick("+40d")
    club.send(bounce(club.write("France", "STATUS").raw, "France", 2))
    assert len(club.mails_to(GM, NOT_GETTING)) == 2


def test_a_bounce_is_known_though_the_provider_replaced_our_message_id(club):
    mail = club.start().last("France")
    club.send(bounce(mail.raw.replace(mail.id.encode(), b"<other@provider.example>"), "France"))
    assert club.mails_to(GM, NOT_GETTING)


@pytest.mark.parametrize("evidence", ["none", "invented", "the forger's own mail"])
def test_a_forged_bounce_alarms_nobody(club, evidence):
    club.start()
    returned = {
        "none": b"",
        "invented": b"Message-ID: <0123456789ab@judge.example.net>\n",
        "the forger's own mail": club.last("Italy").raw,
    }
    assert club.send(bounce(returned[evidence], "France")) == []
    assert "Nothing is queued" in club.cli("queue").output


def test_a_gm_who_plays_anonymously_learns_the_seat_and_not_the_address(club):
    club.start(f'anonymous = true\ngm = "italy@example.org"\ndeputies = ["{GM}"]')
    club.send(bounce(club.last("France").raw, "France"))

    playing, neutral = club.last("Italy", NOT_GETTING), club.last(GM, NOT_GETTING)
    assert "France" in playing and b"france@" not in playing.raw
    assert "france@example.org" in neutral


def test_the_operator_is_told_of_a_gm_who_gets_no_mail(club):
    club.start(server='operator = "root@example.org"')
    [notice] = club.send(bounce(club.last(GM).raw, GM))
    assert notice.to == "root@example.org" and GM in notice
    assert club.send(bounce(notice.raw, "root", 2)) == []


def test_a_bounce_is_kept_without_the_key_and_its_mail_can_be_sent_again(club):
    mail = club.start().last("France")
    club.send(bounce(mail.raw, "France"))
    key = mail.reply_to.split(".")[1].split("@")[0].encode()
    assert key not in rows(club.database, "SELECT raw FROM raw_letters")[0][0]

    club.cli("retry", "--all")
    [again] = club.tick()
    assert (again.id, again.reply_to, again.text) == (mail.id, mail.reply_to, mail.text)
    club.send(bounce(mail.raw, "France"))  # A second copy of the old bounce.
    assert "Nothing is queued" in club.cli("queue").output


def test_a_refusal_by_the_relay_is_reported_too(club, relay):
    relay.refused[address("France")] = "550 5.1.1 <france@example.org>: no such user"
    club.configure(f'[send]\nsmtp = "127.0.0.1:{relay.port}"', game_table())
    club.tick(), club.tick("+5m")
    club.write("France", "STATUS"), club.tick("+5m")

    [notice] = relay.to(GM, NOT_GETTING)
    assert "no such user" in notice


def test_a_mailbox_that_stays_full_is_reported_before_we_give_up(club, relay):
    relay.refused[address("France")] = "452 4.2.2 Mailbox full"
    club.configure(f'[send]\nsmtp = "127.0.0.1:{relay.port}"', game_table())
    for _ in range(4):
        club.tick("+3h")
    assert not relay.to(GM, NOT_GETTING)

    club.tick("+4h"), club.tick("+3h")
    [notice] = relay.to(GM, NOT_GETTING)
    assert "still trying" in notice

    relay.refused.clear()
    assert "Mailbox full" in club.cli("queue").output
    club.cli("retry", "--all")
    club.tick()
    assert relay.to("France")
