"""PRACTICE: a private game against bots, started by one letter."""

import re

import pytest

from pbmserver.core.setup import practice
from tests.core.identity.test_unchecked_signatures import Dns, sign
from tests.helpers.club_server import ClubServer, zine
from tests.helpers.fake_bots import Holding
from tests.helpers.server import GM, JUDGE, game_table, letter
from tests.helpers.server_process import rows

ORDERS = "A Ven - Tyr\nA Rom - Ven\nF Nap - Ion"


@pytest.fixture
def strong(monkeypatch):
    return Holding(monkeypatch)


@pytest.fixture
def club(tmp_path, cheap_pictures, strong):
    club = ClubServer(tmp_path).open(game_table(), server="practice_games = 2")
    club.dns = Dns()
    return club


def begin(club, who="pat", text="PRACTICE Italy"):
    """Return the name of the game."""
    (opening,) = club.send(letter(who, text, subject="Hello"))
    return re.search(r"practice-\w+", opening.subject)[0]


def ranks(club, game):
    return [rank for (rank,) in rows(club.database, f"SELECT rank FROM outbox WHERE game = '{game}'")]


def test_it_is_off_by_default(club):
    club.edit("practice_games = 2", "")
    assert "offers no practice games" in club.write("pat", "PRACTICE")


def test_a_newcomer_writes_once_and_each_phase_runs_when_the_orders_are_in(club, strong):
    game = begin(club)
    assert "You are Italy" in club.last("pat").subject and "HINT" in club.last("pat")
    assert ranks(club, game) == [4] and not strong.asked

    club.reply("pat", ORDERS)
    assert club.show(game)["phase"] == "F1901M"
    assert "Bots play Austria, England, France, Germany, Russia and Turkey." in club.last("pat", "Results")

    club.reply("pat", "F Ion - Tun")
    assert club.show(game)["phase"] == "F1901M"
    club.reply("pat", "READY")
    club.reply("pat", "Build F Nap")
    assert club.results("pat") == ["S1901M", "F1901M", "F1901B"]
    assert set(ranks(club, game)[1:]) == {3}
    assert not rows(club.database, "SELECT 1 FROM conduct")


@pytest.mark.parametrize(
    ("text", "subject"),
    [("", "Practice"), ("Hi,\n\npractise as turkey\n\nThanks, Pat", "Hi"), ("PRACTICE\nI am new here.", "?")],
)
def test_ways_to_ask(club, text, subject):
    (opening,) = club.send(letter("pat", text, subject=subject))
    assert f"You are {'Turkey' if 'turkey' in text else ''}" in opening.subject


def test_help_names_it_where_it_can_be_used(club):
    assert "PRACTICE" in club.write("pat", "HELP") and "HINT" not in club.reply("France", "HELP")
    begin(club)
    assert "HINT" in (page := club.reply("pat", "HELP")) and "PRESS" not in page


def test_an_unknown_power_is_refused(club):
    assert "must be one of Austria, England" in club.write("pat", "PRACTICE Spain")


def test_a_hint_shows_the_bots_orders_and_files_none(club):
    game = begin(club)
    assert "follows in a moment" in club.reply("pat", "hint")
    assert "A Rome holds" in club.last("pat", "Hint for") and club.orders("Italy", game) == []

    club.reply("pat", ORDERS)
    (receipt,) = club.send(club.answer("pat", "HINT"))
    assert "A Tyrolia holds" in receipt and club.orders("Italy", game) == []


def test_a_real_game_gives_no_hint(club, strong):
    assert "only in a practice game" in club.reply("France", "HINT") and not strong.asked


def test_a_forger_gets_no_bot_to_think_and_the_game_lapses_in_silence(club, strong):
    game = begin(club)
    assert len(club.send(letter("pat", f"{ORDERS}\nHINT", subject=game))) == 1
    sent = len(club.mails_to("pat"))
    club.tick("+1d"), club.tick("+2d")

    assert club.show(game)["status"] == "over" and not strong.asked
    assert len(club.mails_to("pat")) == sent and set(ranks(club, game)) == {4}


def test_no_game_starts_if_the_pool_has_no_room_for_its_mail(club):
    club.edit("practice_games = 2", "practice_games = 9\nunproven_per_day = 2")
    begin(club)
    assert club.send(letter("sam", "PRACTICE")) == []
    assert len(rows(club.database, "SELECT 1 FROM games")) == 2


def test_a_game_that_is_left_ends_without_reminder_or_grace(club):
    game = begin(club)
    club.reply("pat", ORDERS)
    sent = len(club.mails_to("pat"))
    for _ in range(10):
        club.tick("+1d")

    (notice,) = club.mails_to("pat")[sent:]
    assert "practice game has ended" in notice.subject and club.show(game)["status"] == "over"


def test_it_ends_with_its_player(club):
    game = begin(club)
    club.reply("pat", "RESIGN")
    assert club.show(game)["status"] == "over" and not rows(club.database, "SELECT 1 FROM conduct")
    assert begin(club) != game


def test_it_ends_when_its_player_is_eliminated(club):
    game = begin(club)
    with club.session(game) as session:
        state = session.state()
        state["position"]["centers"].pop("ITALY")
        session.save_state(state), session.save()
    club.send(club.answer("pat", "READY"))
    assert club.show(game)["status"] == "over"


def test_it_is_rationed_by_address(club):
    games = [begin(club, who) for who in ("pat", "pat", "pat+2@example.org")]
    assert [club.show(game)["status"] for game in games] == ["over", "running", "running"]
    assert "may start 3 practice games in a day" in club.write("pat", "PRACTICE")

    club.reply("pat", "STATUS", club.last("pat", games[1]))
    club.tick("+25h")
    assert f"{games[1]} is still going on" in club.write("pat", "PRACTICE")


def test_forged_letters_take_no_place_and_end_no_newcomers_offer(club):
    early = begin(club, "pat")
    for number in range(7):  # More than the places, and than a day's starts.
        begin(club, f"victim{number}")
    late = begin(club, "sam")

    for who, game in (("pat", early), ("sam", late)):
        club.reply(who, ORDERS)
        assert club.show(game)["phase"] == "F1901M"
    assert "no room" in club.write("zoe", "PRACTICE")
    assert "no room" in club.send(sign(letter("kim", "PRACTICE")))[0]


def test_a_reply_to_an_offer_is_refused_until_a_place_is_free(club, strong):
    game = begin(club, "pat")
    begin(club, "sam"), club.reply("sam", "STATUS")
    (opening,) = club.send(sign(letter("zoe", "PRACTICE")))
    assert "You are" in opening.subject and "never wrote it" not in opening
    strong.asked.clear()

    assert "has run out of room" in club.reply("pat", ORDERS)
    assert club.orders("Italy", game) == [] and not strong.asked

    club.reply("sam", "RESIGN")
    club.reply("pat", ORDERS)
    assert club.show(game)["phase"] == "F1901M"


def test_a_days_starts_are_rationed_for_the_server(club):
    club.edit("practice_games = 2", "practice_games = 1")
    for who in ("pat", "sam", "zoe"):
        begin(club, who), club.reply(who, "RESIGN")
    assert "no room" in club.write("kim", "PRACTICE")
    club.tick("+1d")
    begin(club, "kim")


def test_the_oldest_of_too_many_offers_ends(club, monkeypatch):
    monkeypatch.setattr(practice, "SPARE_OFFERS", 1)
    games = [begin(club, "pat")]
    club.reply("pat", "STATUS")
    games += [begin(club, who) for who in ("sam", "zoe", "kim")]
    assert [club.show(game)["status"] for game in games] == ["running", "over", "running", "running"]


@pytest.mark.parametrize("heading", ["PRESS TO Russia", "BROADCAST"])
def test_press_gets_only_the_bots_answer(club, heading):
    begin(club)
    receipt = club.reply("pat", f"{heading}\nPeace?\nENDPRESS")
    assert "not read press or negotiate" in receipt and "Sent to" not in receipt


def test_its_results_wait_behind_real_mail_and_never_move_up(club):
    game = begin(club)
    club.edit("[games.heron]", '[send]\nmaildir = "outbox"\nquota = "15/month"\n[games.heron]')
    for _ in range(20):
        club.reply("France", "A Par - Bur")
    club.reply("pat", ORDERS)
    club.tick("+2d")
    assert club.show(game)["phase"] == "F1901M" and not club.results("pat")
    assert min(ranks(club, game)) == 3


def test_it_is_closed_to_others(club):
    game = begin(club)
    club.reply("pat", ORDERS)
    for text in (f"OBSERVE {game}", f"STANDBY {game}", f"LIST {game}", f"HISTORY {game}"):
        for answer in (club.write("sam", text), club.reply("France", text)):
            assert "Fall 1901" not in answer and "Tyrolia" not in answer and "[confirm" not in answer.subject
    assert "Tyrolia" not in club.write("sam", "MAP", to=JUDGE.replace("@", f"+{game}@"))
    for text in ("ENLIST sam@example.org", "SET ADDRESS sam@example.org", "PAUSE", "EXTEND 9d"):
        (receipt,) = club.send(club.answer("pat", text))
        assert "does not take this command" in receipt
    assert "EXTEND" not in club.reply("pat", "Can we extend the deadline by two days?")


def test_it_is_off_the_list_the_archive_and_the_zine(club):
    club.configure(game_table(), zine(first="2031-03-02T09:00:00"), server='practice_games = 2\nsite = "www"')
    club.subscribe("sam")
    for who in ("pat", "zoe"):
        begin(club, who)
        club.reply(who, ORDERS)
    club.reply("zoe", "RESIGN")
    club.tick("2031-03-02 10:00Z")

    pages = [path for path in (club.folder / "www").rglob("*") if path.suffix in (".html", ".json")]
    for text in (club.issue("sam", 1).text, club.write("kim", "LIST").text, " ".join(map(str, pages))):
        assert "heron" in text and "practice-" not in text
    assert not any("practice-" in page.read_text("utf-8") for page in pages)


def test_a_players_letters_still_find_their_real_game(club):
    club.edit("[games.heron]", '[games.heron]\nidentity = "sender"')
    club.tick()
    game = begin(club, "France")
    club.reply("France", ORDERS, club.last("France", game))

    club.write("France", "A Par - Bur")
    assert club.orders("France") == ["A PAR - BUR"]
    assert "in a letter by itself" in club.write("France", "A Mar - Spa\nPRACTICE")
    assert club.orders("France") == ["A MAR - SPA", "A PAR - BUR"] and not club.mails_to(GM, "practice")


def test_a_new_letter_from_somebody_with_no_other_game_finds_it(club):
    game = begin(club)
    club.send(sign(letter("pat", ORDERS)))
    assert club.show(game)["phase"] == "F1901M"
    assert "heron" in club.write("pat", "LIST")


def test_its_player_can_be_erased(club):
    begin(club)
    assert club.cli("erase", "pat@example.org", "--yes").exit_code == 0
    assert b"pat@example.org" not in club.database.read_bytes()


@pytest.mark.parametrize(
    "text", ["Practice Germany please", "Please practice as Germany.", "PRACTICE Germany, please"]
)
def test_practice_may_be_asked_for_politely(club, text):
    assert begin(club, text=text) and "Germany" in club.last("pat").subject


def test_the_receipts_speak_to_one_player_among_bots(club):
    begin(club)
    assert "It runs now" in club.reply("pat", "A Rom - Apu\nREADY")
    assert "A bot would give these orders" in club.reply("pat", "hint please")
    assert "Your practice game has ended" in club.reply("pat", "RESIGN")


def test_orders_for_an_expired_game_are_told_only_that_it_is_over(club):
    begin(club)
    club.tick("+3d")
    receipt = club.reply("pat", "A Rom H")
    assert receipt.text.split("\n\n")[1].startswith("The game is over")
    assert receipt.words.endswith("To start another, write PRACTICE.")


def test_a_stranger_hears_of_practice_only_where_it_is_allowed(club):
    wish = "I would like to practice as Italy please"
    assert "just the word PRACTICE" in club.write("pat", wish)
    club.edit("practice_games = 2", "")
    assert "PRACTICE" not in club.write("kim", wish)
