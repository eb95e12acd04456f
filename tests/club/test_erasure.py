from pbmserver.games.diplomacy.rules import Diplomacy
from tests.helpers.club_server import CLOSE, cup, zine
from tests.helpers.server import game_table

ZOE = "zoe@example.org"
SENDER = 'identity = "sender"'


def test_an_erased_reader_leaves_the_file_the_issues_the_draw_and_the_ratings(club_server, monkeypatch):
    monkeypatch.setattr(Diplomacy, "picture", lambda *_: None)
    club_server.open(zine(SENDER), cup("best_of = 3", game='player_count = 2\nmovement = "90d"')).subscribe(
        "Ben"
    )
    club_server.ask(
        ZOE, "SUBSCRIBE\nNAME Zoë Wren\nENTER cup\nLETTER My own words.\nAD My own ad.\nGAMES: go"
    )
    club_server.ask("Ben", "ENTER cup\nAD Another ad.\nGAMES: go")
    club_server.ask("editor", "APPROVE 1")
    club_server.tick(CLOSE)
    club_server.lose("cup-1", "ben")
    club_server.tick("2031-04-01 09:00Z")
    assert all("Zoë Wren" in club_server.page(name) for name in ("zine-1", "tournament-cup", "ratings"))

    assert club_server.cli("erase", ZOE, "--yes").exit_code == 0

    stored = club_server.database.read_bytes().lower()
    assert not any(trace in stored for trace in (b"zoe@", b"wren", b"my own"))
    before = len(club_server.mails_to(ZOE))
    club_server.tick("2031-06-01 09:00Z")
    pages = "".join(
        club_server.page(name) for name in ("zine-1", "zine-2", "tournament-cup", "ratings", "index")
    )
    assert "Another ad." in pages and "(erased)" in pages and "Wren" not in pages and "My own" not in pages
    assert club_server.name(club_server.cup.champion) == "Ben" and club_server.issue("Ben", 2)
    assert len(club_server.mails_to(ZOE)) == before and not [
        mail for mail in club_server.mails if "erased" in mail.to
    ]
    assert "no ad 2 is open" in club_server.ask("Ben", "REPLY 2 Hello?")


def test_an_erased_subordinate_leaves_the_team_and_so_does_one_who_was_only_invited(club_server):
    teams = f'teams = {{ France = ["{ZOE}"] }}'
    club_server.open(game_table(settings=f"{SENDER}\n{teams}"))
    club_server.write("France", "ENLIST yan@example.org\nASSIGN A Par TO zoe")
    club_server.write(ZOE, "A Par - Bur")
    assert (
        club_server.game("heron").seats["France"].invited
        and club_server.game("heron").turn.charges["France"].pieces
    )
    assert "still names" in club_server.cli("erase", ZOE, "--yes").output
    club_server.configure()

    for address in (ZOE, "yan@example.org"):
        assert club_server.cli("erase", address, "--yes").exit_code == 0
        assert address.encode() not in club_server.database.read_bytes()

    game = club_server.game("heron")
    assert not (
        game.subordinates("France") or game.seats["France"].invited or game.turn.charges["France"].pieces
    )
    assert club_server.orders("France") == ["A PAR - BUR"]
    club_server.write("gm", "SET grace = 12h")
    assert (
        not club_server.game("heron").subordinates("France")
        and club_server.game("heron").policy.grace == "12h"
    )
    assert not [mail for mail in club_server.mails if "erased" in mail.to]
