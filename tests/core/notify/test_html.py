import io
import re
from html import unescape
from urllib.parse import parse_qs, urlsplit

import pytest
from lxml import html as tree
from PIL import Image

from pbmserver.service import renderer
from tests.helpers.server import GM, JUDGE, POWERS, letter


def parts(mail, kind):
    return [part for part in mail.message.walk() if part.get_content_type() == kind]


def page(mail):
    (part,) = parts(mail, "text/html")
    return part.get_content()


def picture(mail):
    (part,) = parts(mail, "image/png")
    return part.get_content()


def test_results_say_what_happened_to_you_then_what_to_do_then_the_rest(retreating):
    club = retreating()
    club.play(but=["Germany"])
    words = " ".join(tree.fromstring(page(club.last("France"))).body.text_content().split())
    marks = [
        "What happened to France",
        "Your army in Burgundy was dislodged",
        "by Sun 16 Mar 2031",
        "All orders",
    ]

    assert sorted(marks, key=words.index) == marks


@pytest.mark.real_pictures
def test_results_carry_their_map_inline_drawn_once_for_all(club, monkeypatch):
    drawn, draw = [], renderer.draw
    club.start()
    monkeypatch.setattr(renderer, "draw", lambda *picture: drawn.append(picture) or draw(*picture))
    club.play(France="A Par-Bur")
    mails = [club.last(who) for who in (GM, *POWERS)]
    (image,) = parts(mails[0], "image/png")

    assert len(drawn) == len({picture(mail) for mail in mails}) == 1
    assert f"cid:{image['Content-ID'].strip('<>')}" in page(mails[0])
    assert Image.open(io.BytesIO(picture(mails[0]))).width > 1000


@pytest.mark.provokes_fault
def test_a_failed_map_lets_the_text_go_alone(club, monkeypatch, caplog):
    monkeypatch.setattr(renderer, "draw", lambda *_: 1 / 0)
    club.start().play()

    assert club.results("France") == ["S1901M"]
    assert "<img" not in page(club.last("France")) and not parts(club.last("France"), "image/png")


@pytest.mark.real_pictures
def test_a_map_shows_pending_orders_only_to_their_proven_owner(club):
    bare = picture(club.start().reply("France", "MAP"))
    own = picture(club.reply("France", "A Par-Bur\nmap"))

    assert own != bare
    assert picture(club.reply("Italy", "MAP")) == picture(club.write("France", "MAP")) == bare
    assert picture(club.reply("Italy", "WHAT IF\nA Par-Pic\nEND")) not in (own, bare)


def test_every_mail_has_html_in_which_players_text_stays_text(club):
    trick = '<script>alert(1)</script><img src="cid:x@pbmserver"><a href=x>&amp;'
    club.start()
    club.write("France", f"A Par-{trick}", subject=trick)
    club.write("zoe", f"LIST {trick}", subject=trick)
    club.reply(
        "France",
        f"A Par-{trick}\nSET {trick}\nRETREATS: {trick}\nDATELINE <b>\n{trick}\nENDPRESS\nBROADCAST\n{trick}",
    )
    club.play()
    club.reply("Italy", "HISTORY")
    club.reply(GM, "LETTERS all")

    assert trick in unescape(page(club.last("Turkey", "Results")))
    for mail in club.mails:
        assert not tree.fromstring(page(mail)).xpath("//script | //a | //img[contains(@src, 'cid:x@')]"), mail


@pytest.mark.parametrize("line", ["A long story, told at length.", "Долгая история <&>"])
@pytest.mark.real_pictures
def test_a_long_mail_stays_under_gmails_limit_and_loses_nothing(club, line):
    club.start().reply("France", "BROADCAST\n" + f"{line}\n" * 5000 + "The end.\nENDPRESS")
    mail = club.last("Italy")

    assert 20_000 < len(parts(mail, "text/html")[0].get_payload()) < 100_000
    assert "The end." in mail and "The end." in parts(mail, "text/plain")[1].get_content()


def test_a_player_may_choose_plain_text_only(club):
    club.start().reply("France", "SET PLAIN")
    club.play()

    assert club.last("France").message.get_content_type() == "text/plain"
    assert picture(club.reply("France", "MAP"))
    assert page(club.reply("France", "SET HTML"))


def test_a_gm_may_override_the_html(club):
    (club.folder / "mine").mkdir()
    (club.folder / "mine" / "mail.html").write_text("<h1>Our club</h1>{{ body | rich }}")
    club.start(server='templates = "mine"')

    assert page(club.last("France")).startswith("<h1>Our club</h1>")


def test_a_reply_that_quotes_our_html_gives_only_its_own_orders(club):
    opening = club.start().last("France")
    quoted = re.search("(?s)<body>(.*)</body>", page(opening))[1]
    raw = club.answer("France", f'<div>A Par-Bur</div><blockquote type="cite">{quoted}</blockquote>')
    club.send(raw.replace(b"text/plain", b"text/html"))

    assert club.orders("France") == ["A PAR - BUR"]


def test_only_observers_get_an_unsubscribe_link_and_it_works_at_once(club):
    club.start('observers = "olga@example.org"')
    link = urlsplit(club.last("olga").message["List-Unsubscribe"].strip("<>"))
    club.send(letter("olga", "LEAVE", subject="unsubscribe heron 0123456789abcdef"))
    club.play()
    club.send(letter("olga", "", link.path, parse_qs(link.query)["subject"][0]))
    club.play()

    assert link.path == JUDGE and club.last("France").message["List-Unsubscribe"] is None
    assert club.results("olga") == ["S1901M"]
