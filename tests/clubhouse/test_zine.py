import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

import pytest

from pbmserver.club import contents
from pbmserver.club import zine as zines
from pbmserver.club.records import Person
from pbmserver.core.suspects import DEATHS, MOST_DEATHS
from pbmserver.games.diplomacy.rules import Diplomacy
from pbmserver.store import Store
from tests.club import GM, JUDGE, POWERS, game_table, letter
from tests.clubhouse.house import html, number_in, zine

APRIL, JUNE, AUGUST = "2031-04-01 09:00Z", "2031-06-01 09:00Z", "2031-08-01 09:00Z"
SENDER = 'identity = "sender"'
SLOW = f'{SENDER}\nmovement = "60d"\n'


def test_issues_come_numbered_on_schedule_and_only_to_those_who_confirmed(house):
    house.open(zine(f"{SENDER}\nfirst_number = 41")).subscribe("Ann")
    assert "confirm your subscription" in house.write("Ben", "SUBSCRIBE").subject

    house.tick("2031-04-01 08:59Z")
    assert not house.mails_to("Ann", "The Heron, number")
    house.tick(APRIL)
    house.tick(JUNE)

    assert "Number 41, 1 April 2031" in house.issue("Ann", 41)
    assert "Number 42 · 1 June 2031" in html(house.issue("Ann", 42))
    assert house.issue("editor", 42) and len(house.mails_to("Ben")) == 1


def test_after_a_long_stop_one_issue_comes_and_not_all_that_were_missed(house):
    house.open(zine()).subscribe("Ann")
    house.tick("2031-10-05 12:00Z")

    assert "comes out on Mon 1 Dec 2031" in house.issue("Ann", 1)
    assert len(house.mails_to("Ann", "The Heron, number")) == 1


def test_a_long_list_of_readers_each_get_one_copy(house, monkeypatch):
    monkeypatch.setattr(zines, "COPIES_A_COMMIT", 2)
    readers = ["Ann", "Ben", "Cy", "Di", "Ed"]
    house.open(zine()).subscribe(*readers).tick(APRIL)

    assert len({house.issue(who, 1).message["List-Unsubscribe"] for who in readers}) == 5


@pytest.mark.parametrize("how", ["link", "button", "line", "word"])
def test_every_issue_has_an_unsubscribe_that_works(house, how):
    house.open(zine()).subscribe("Ann", "Ben").tick(APRIL)
    issue = house.issue("Ann", 1)
    link = urlsplit(str(issue.message["List-Unsubscribe"]).strip("<>"))
    query = {key: value for key, (value,) in parse_qs(link.query).items()}
    assert link.query.split("&")[0] in html(issue)

    if how == "line":
        house.reply("Ann", issue.text.rpartition("one line:")[2], issue)
    elif how == "word":
        house.confirmed("Ann", house.write("Ann", "unsubscribe"))
    else:
        marks = {"Auto_Submitted": "auto-replied"} if how == "button" else {}
        house.send(letter("ann@elsewhere.example", query["body"], link.path, query["subject"], **marks))
    house.tick(JUNE)

    assert house.issue("Ben", 2) and not house.mails_to("Ann", "number 2")


def test_only_what_the_editor_has_passed_is_printed(house):
    house.open(zine()).subscribe("Ann")
    house.ask(
        "Ann", "ARTICLE The Lepanto: a defence\nNAME OF THE GAME\nConvoy early.\nEND\nLETTER Fine zine."
    )
    house.ask("Ann", "QUESTION\nMay armies swim?\nLETTER\nRude words.\nLETTER\nUnread words.")

    assert "will be in number 1" in house.reply("editor", "Approve", house.last("editor", "Article 1"))
    assert "printed with its answer" in house.reply("editor", "APPROVE 3")
    house.reply("editor", "ANSWER 3\nOnly by convoy.\nAPPROVE 2\nREJECT 4 Mind your language")
    house.tick("2031-03-29 09:00Z")
    preview = house.last("editor", "Preview")
    assert "Convoy early" in preview and "5 letter Unread words" in preview
    assert not house.mails_to("Ann", "number 1")
    house.tick(APRIL)

    issue = house.issue("Ann", 1)
    for words in ("NAME OF THE GAME", "Fine zine.", "May armies swim?", "Only by convoy."):
        assert words in issue and words in html(issue)
    assert "THE LEPANTO: A DEFENCE" in issue and "By Ann" in issue
    assert not any(words in issue for words in ("Rude", "Unread", "APPROVE"))
    assert "Mind your language" in house.last("Ann", "turned down")

    house.confirmed("editor", house.reply("editor", "APPROVE 5", preview))
    house.tick(JUNE)
    assert "Unread words" in house.issue("Ann", 2) and "Fine zine" not in house.issue("Ann", 2)
    house.ask("Ann", "ISSUE 1")
    assert "Fine zine" in house.last("Ann", "number 1")


def test_an_issue_reports_openings_standbys_meets_results_and_endings(house):
    meets = """meets = [
        {name = "Summer meet", day = 2031-06-14, place = "Leeds"},
        {name = "Old meet", day = 2031-03-14, place = "York"}
    ]"""
    quick = f'{SLOW}grace = "0h"\nsilent_start = true'
    tables = game_table("heron", quick), game_table("crane", players=POWERS[:2]), game_table("stork", SLOW)
    house.open(zine(meets), *tables).subscribe("Ann", "Russia")
    house.post("France", "heron", "A Par - Bur")
    house.post("Italy", "heron", "RESIGN")
    for power in POWERS:
        house.post(power, "stork", "CONCEDE Russia")
    house.post("Russia", "stork", "STATEMENT\nI owe it all to Turkey, turkey@example.org.")
    house.post("Olga", "stork", "OBSERVE stork\nBROADCAST\nBuy my pills.")
    house.tick("2031-03-07 18:00Z")
    house.tick(APRIL)

    issue = house.issue("Ann", 1)
    assert "5 places left. To play, write JOIN crane" in issue
    assert "heron needs a standby for Italy" in issue
    assert "Summer meet: Sat 14 Jun 2031, Leeds" in issue and "Old meet" not in issue
    assert "Paris - Burgundy" in issue and "Paris - Burgundy" in html(issue)
    assert "Russia has won by concession" in issue and "Russia: Russia" in issue and "Russia 4" in issue
    assert "Closing statement of Russia: I owe it all to Turkey, [address withheld]." in issue
    assert "pills" not in issue and "@example.org" not in issue.text + html(issue)
    assert sum(part.get_content_type() == "image/png" for part in issue.message.walk()) == 1

    house.post("Turkey", "stork", "STATEMENT\nA late word.")
    house.tick(JUNE)
    house.tick(AUGUST)
    assert "A late word" in house.issue("Ann", 2) and "owe it all" not in house.issue("Ann", 2)
    assert "stork" not in house.issue("Ann", 3)


def test_no_secret_of_a_running_game_is_printed(house):
    house.open(zine(), game_table("heron", f"{SLOW}anonymous = true", deadline="2031-05-01T18:00:00"))
    house.subscribe("Ann").ask("France", "NAME Fifi")
    before = house.ask("editor", "PREVIEW") and house.last("editor", "Preview")
    house.post("France", "heron", "A Par - Gas\nDRAW\nDATELINE Paris\nSoon.\nENDPRESS\nPRESS TO Italy\nHush.")
    house.tick("+1h")
    house.ask("editor", "PREVIEW")
    after = house.last("editor", "Preview")

    assert house.orders("France") and after is not before
    assert after.text == before.text and html(after) == html(before) and "Fifi" not in after
    pictures = [[p.get_content() for p in m.message.walk() if p.get_filename()] for m in (before, after)]
    assert pictures[0] == pictures[1] != []


def test_an_event_that_only_one_seat_may_see_is_not_printed(house, monkeypatch):
    def in_secret(*arguments, resolve=Diplomacy.resolve):
        outcome = resolve(*arguments)
        return replace(outcome, events=tuple(replace(e, audience=("France",)) for e in outcome.events))

    monkeypatch.setattr(Diplomacy, "resolve", in_secret)
    house.open(zine(), game_table(settings=f'{SLOW}grace = "0h"\nsilent_start = true')).subscribe("France")
    house.post("France", "heron", "A Par - Bur")
    house.tick("2031-03-07 18:00Z")
    house.tick(APRIL)

    assert "Burgundy" in house.last("France", "S1901M Results")
    assert "* heron" in house.issue("France", 1) and "Burgundy" not in house.issue("France", 1)
    assert "Burgundy" not in house.page("zine-1")


def test_old_games_are_rated_quietly_and_a_leaver_gains_nothing_from_a_standby(house):
    house.open(game_table(settings=SLOW), game_table("stork", SLOW))
    house.post(GM, "heron", "REPLACE Turkey WITH zed@example.org")
    for who in (*POWERS[:-1], "zed"):
        house.post(who, "heron", "DRAW")
    house.tick("+1h")
    house.configure(zine(SENDER))
    house.tick("+2d")
    house.post(GM, "stork", "END GAME")

    listed = house.ask("Turkey", "NAME Tom\nRATINGS")
    assert "after 1 game " in listed.words and "7. Tom 1484 0 0 1" in listed and "1503 0 1 0" in listed
    assert not any("ratings list" in mail.subject for mail in house.mails)


def test_a_player_who_is_new_to_the_ratings_is_told_how_to_choose_a_name(house):
    house.open(zine(), game_table(settings=SLOW))
    for power in POWERS:
        house.post(power, "heron", "CONCEDE Russia")
    house.tick("+1h")
    house.reply("Russia", "NAME Rita", house.last("Russia", "ratings list"))

    assert "1. Rita" in house.page("ratings") and "2. Player " in house.page("ratings")


def test_a_game_that_cannot_be_reported_does_not_stop_the_issue(house, monkeypatch):
    house.open(zine(), game_table(settings=SLOW), game_table("crane", players=())).subscribe("Ann")
    monkeypatch.setattr(Diplomacy, "standings", lambda *_: 1 / 0)
    house.tick(APRIL)

    assert "JOIN crane" in house.issue("Ann", 1) and "heron:" not in house.issue("Ann", 1)


def test_a_failing_issue_is_tried_again_and_holds_up_no_letter(house, monkeypatch):
    house.open(zine(), server='operator = "op@example.org"').subscribe("Ann")
    with monkeypatch.context() as patch:
        patch.setattr(contents, "gather", lambda *_: 1 / 0)
        house.tick(APRIL)
        assert "ZeroDivisionError" in house.last("op")
        assert "no ratings" in house.ask("Ann", "RATINGS")
    house.tick("+1h")

    assert house.issue("Ann", 1)


@pytest.mark.parametrize(("deaths", "guilty"), [(DEATHS, False), (MOST_DEATHS, True)])
def test_a_step_that_may_have_killed_the_server_is_tried_apart_or_put_off(house, deaths, guilty):
    house.open(zine(), server='operator = "op@example.org"')
    with Store(house.database) as store:
        store.set_mark("club steps in hand", {"club": deaths})
    house.tick(APRIL)

    assert len(house.mails_to("editor", "Preview")) == (not guilty)
    assert any("a crash of the server" in mail for mail in house.mails_to("op")) == guilty
    house.tick("+1h")
    assert house.issue("editor", 1)


def test_readers_words_stay_text(house):
    house.open(zine(SENDER)).subscribe("Ann")
    house.ask("Ann", "ARTICLE <b>x</b> {{ 6 * 7 }}\n<script>a()</script>\nEND\nAD <i>y</i>\nSIDE: <u>z</u>")
    house.ask("editor", "ANSWER 1 <img src=x>")
    house.tick(APRIL)

    for page in (html(house.issue("Ann", 1)), house.page("zine-1"), html(house.last("editor", "Article"))):
        assert "&lt;script&gt;a()" in page and "{{ 6 * 7 }}" in page
        assert not any(tag in page for tag in ("<b>x", "<script>a", "<i>y", "<u>z", "<img src=x"))


@pytest.mark.parametrize(
    ("who", "text", "answer"),
    [
        ("Ann", "ARTICLE\nNo title.", "needs a title"),
        ("Ann", "LETTER", "has no text"),
        ("Ann", "QUESTION " + "why " * 300, "the most is 1000"),
        ("Ann", "LETTER a\n" * 6, "5 pieces of yours are waiting"),
        ("Ann", "APPROVE 1", "only the editor"),
        ("Ann", "NAME ann@example.org", "up to 30 letters"),
        ("Ann", "NAME The Editor", "not one of ours"),
        ("Ann", "ISSUE 9", "No issue has come out"),
        ("Ann", "Name Annie", "write its first word in capitals"),
        ("Ann", "A Par - Bur", "reply to a mail of that game"),
        ("Ben", "NAME ANN", "somebody else goes by that name"),
        ("Ben", "LETTER Hello", "for subscribers"),
        ("editor", "APPROVE 99", "no piece 99"),
        ("editor", "REJECT", "give the piece's number"),
    ],
)
def test_a_mistake_is_named_with_its_fix(house, who, text, answer):
    house.open(zine(SENDER)).subscribe("Ann")

    assert answer in house.ask(who, text)


def test_a_piece_can_be_taken_back_only_by_its_writer(house):
    house.open(zine(SENDER)).subscribe("Ann", "Ben")
    number = number_in(house.ask("Ann", "LETTER Second thoughts"))
    house.ask("editor", f"APPROVE {number}")

    assert "Not done" in house.ask("Ben", f"CANCEL {number}")
    assert "will not be printed" in house.ask("Ann", f"CANCEL {number}")
    house.tick(APRIL)
    assert "Second thoughts" not in house.issue("Ann", 1)


def test_a_bad_config_keeps_the_zine_and_a_removed_one_stops_it(house):
    house.open(zine()).subscribe("Ann")
    house.cli("tick", "--at", "2031-03-01T00:00Z")
    house.edit('"The Heron"', "The Heron")
    house.cli("tick", "--at", APRIL)
    house.collect()
    assert house.issue("Ann", 1)

    house.configure()
    house.tick(JUNE)
    assert not house.mails_to("Ann", "number 2")
    assert "no more issues" in house.ask("Ann", "UNSUBSCRIBE")


def test_a_changed_calendar_moves_the_coming_issue_and_keeps_its_number(house):
    house.open(zine()).subscribe("Ann").tick(APRIL)
    house.edit("first_issue = 2031-04-01T09:00:00", 'first_issue = 2031-01-31T09:00:00\nevery = "1 month"')
    house.tick("+1d")
    assert not house.mails_to("Ann", "number 2")
    house.tick(datetime(2031, 4, 30, 9, tzinfo=UTC))

    assert "30 April 2031" in house.issue("Ann", 2)


def test_a_tick_with_no_club_loads_none_of_it(house):
    house.start(server='site = "www"')
    program = "import sys; from pbmserver.cli import main; main(standalone_mode=False); print(*sys.modules)"
    arguments = ["tick", "--config", str(house.path), "--at", "2031-03-01T00:00Z"]
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True, check=True
    )

    loaded = [name for name in done.stdout.split() if "club" in name]
    assert loaded == ["pbmserver.store.club"]


def test_a_server_with_no_club_shows_none(house):
    house.start()

    assert "club" not in house.write("Ann", "HELP").text.lower()
    assert "in no game" in house.write("Ann", "SUBSCRIBE")
    assert 'no game "club"' in house.write(GM, "SUBSCRIBE", JUDGE.replace("@", "+club@"))
    house.cli("publish", "--out", str(house.folder / "www"))
    assert "club" not in (house.folder / "www/index.html").read_text("utf-8").lower()
    assert not house.records(Person) and not (house.folder / "www/club").exists()
