from pbmserver.games.diplomacy.rules import Diplomacy
from tests.club import game_table
from tests.clubhouse.house import CLOSE, cup, zine

ZOE = "zoe@example.org"
SENDER = 'identity = "sender"'


def test_an_erased_reader_leaves_the_file_the_issues_the_draw_and_the_ratings(house, monkeypatch):
    monkeypatch.setattr(Diplomacy, "picture", lambda *_: None)
    house.open(zine(SENDER), cup("best_of = 3", game='player_count = 2\nmovement = "90d"')).subscribe("Ben")
    house.ask(ZOE, "SUBSCRIBE\nNAME Zoë Wren\nENTER cup\nLETTER My own words.\nAD My own ad.\nGAMES: go")
    house.ask("Ben", "ENTER cup\nAD Another ad.\nGAMES: go")
    house.ask("editor", "APPROVE 1")
    house.tick(CLOSE)
    house.lose("cup-1", "ben")
    house.tick("2031-04-01 09:00Z")
    assert all("Zoë Wren" in house.page(name) for name in ("zine-1", "tournament-cup", "ratings"))

    assert house.cli("erase", ZOE, "--yes").exit_code == 0

    stored = house.database.read_bytes().lower()
    assert not any(trace in stored for trace in (b"zoe@", b"wren", b"my own"))
    before = len(house.mails_to(ZOE))
    house.tick("2031-06-01 09:00Z")
    pages = "".join(house.page(name) for name in ("zine-1", "zine-2", "tournament-cup", "ratings", "index"))
    assert "Another ad." in pages and "(erased)" in pages and "Wren" not in pages and "My own" not in pages
    assert house.name(house.cup.champion) == "Ben" and house.issue("Ben", 2)
    assert len(house.mails_to(ZOE)) == before and not [mail for mail in house.mails if "erased" in mail.to]
    assert "no ad 2 is open" in house.ask("Ben", "REPLY 2 Hello?")


def test_an_erased_subordinate_leaves_the_team_and_so_does_one_who_was_only_invited(house):
    teams = f'teams = {{ France = ["{ZOE}"] }}'
    house.open(game_table(settings=f"{SENDER}\n{teams}"))
    house.write("France", "ENLIST yan@example.org\nASSIGN A Par TO zoe")
    house.write(ZOE, "A Par - Bur")
    assert house.game("heron").seats["France"].invited and house.game("heron").turn.charges["France"].pieces
    assert "still names" in house.cli("erase", ZOE, "--yes").output
    house.configure()

    for address in (ZOE, "yan@example.org"):
        assert house.cli("erase", address, "--yes").exit_code == 0
        assert address.encode() not in house.database.read_bytes()

    game = house.game("heron")
    assert not (
        game.subordinates("France") or game.seats["France"].invited or game.turn.charges["France"].pieces
    )
    assert house.orders("France") == ["A PAR - BUR"]
    house.write("gm", "SET grace = 12h")
    assert not house.game("heron").subordinates("France") and house.game("heron").policy.grace == "12h"
    assert not [mail for mail in house.mails if "erased" in mail.to]
