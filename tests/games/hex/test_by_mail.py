import mailbox
import re
from io import BytesIO

import pytest
from click.testing import CliRunner
from PIL import Image

from pbmserver.cli import main
from pbmserver.games.hex import scenario_file
from tests.helpers.server import GM, LocalServer, Mail, address, game_table

ASSAULT = "3rd and 20th to E-6, Tanks to D-6, attack D-7 and advance"


def pictures(mail):
    return [part.get_content() for part in mail.message.walk() if part.get_content_type() == "image/png"]


def places(club):
    return {unit["name"]: unit["at"] for force in club.show()["forces"] for unit in force["present"]}


@pytest.fixture
def ford(club):
    return club.start('rules = "hex"', players=("Blue", "Orange"))


@pytest.mark.real_pictures
def test_the_odds_come_before_the_die_and_the_die_with_a_picture(ford):
    receipt = ford.reply("Blue", ASSAULT)
    assert "14 to 3 is 4-1. Chances in 6" in receipt
    assert ford.results() == []

    ford.reply("Blue", "READY")

    results = ford.last("Orange", "T1-Blue Results")
    die = re.search(r"14 to 3 is 4-1\. Die: (\d)", results.text)[1]
    assert f"d6 = {die} Battle 1: D-7 at 4-1" in results
    assert Image.open(BytesIO(pictures(results)[0])).width >= 900
    assert "Your orders for Orange" in results


@pytest.mark.parametrize("letter", ["Tanks to D-6", f"{ASSAULT}\nLancers to B-12"])
def test_ready_waits_while_an_attack_is_missing_or_a_move_illegal(ford, letter):
    assert "has not been ended" in ford.reply("Blue", f"{letter}\nREADY")
    assert ford.results() == []

    ford.reply("Blue", "READY")

    assert "Battle 1, D-7" in ford.last(GM, "Results")


def test_a_correction_is_played(ford):
    ford.reply("Blue", "Lancers to F-5. No wait, make that G-4.\nREADY")

    assert places(ford)["Lancers"] == "G-4"


def test_ready_waits_after_a_second_thought_that_was_not_understood(ford):
    assert "But only if it is safe" in ford.reply("Blue", "Lancers to F-5\nBut only if it is safe.\nREADY")
    assert ford.results() == []


def test_a_compulsory_attack_gets_one_warning(ford):
    ford.reply("Blue", "Tanks to D-6, attack D-7")
    receipt = ford.reply("Blue", "3rd and 20th to E-6")

    assert receipt.text.count("Take care") == 1
    assert "Not taken" not in receipt and "Still unordered" not in receipt


def test_a_letter_may_only_forbid_an_advance(ford):
    ford.reply("Blue", "Tanks to D-6, attack D-7. Take the hex if we win.")
    receipt = ford.reply("Blue", "Don't advance")

    assert "Cancelled: Tanks advances" in receipt and "nothing has changed" not in receipt


def test_the_deadline_plays_what_is_on_file(ford):
    ford.reply("Blue", "Lancers to F-5")
    ford.tick(ford.deadline)

    assert places(ford)["Lancers"] == "F-5"


def test_after_silence_and_grace_nothing_has_moved(ford):
    before = places(ford)
    ford.reply("Blue", "pass\nREADY")
    ford.tick(ford.deadline)
    ford.tick("+25h")

    assert (ford.results(), places(ford)) == (["T1-Blue", "T1-Orange"], before)


def test_the_defender_may_instruct_in_the_attackers_turn_unseen(ford):
    assert ford.reply("Orange", "If attacked, 5th retreats to A-9").text.count("5th retreats toward A-9") == 1

    ford.reply("Blue", "All hold\nREADY")

    assert "Standing instructions: 5th retreats toward A-9" in ford.last("Orange", "Results")
    assert not any("A-9" in mail for who in ("Blue", GM) for mail in ford.mails_to(who))


def test_withdrawing_a_unit_is_not_resigning(ford):
    assert "3rd from E-5 to E-4" in ford.reply("Blue", "WITHDRAW 3RD TO E-4")
    assert "WITHDRAW 20TH" in ford.reply("Blue", "WITHDRAW 20TH")
    assert "2nd from C-6" in ford.reply("Blue", "2nd to C-5")


@pytest.mark.real_pictures
def test_map_shows_the_orders_on_file(ford):
    bare = pictures(ford.reply("Blue", "MAP"))

    assert pictures(ford.reply("Blue", f"{ASSAULT}\nMAP")) not in ([], bare)


def test_orders_can_be_sent_ahead(ford):
    ford.reply("Orange", "PHASE T1-Orange\n5th to D-8")
    ford.reply("Blue", "pass\nREADY")

    assert ford.orders("Orange") == ["5th to D-8"]


def test_fourteen_people_order_only_their_own_units(club):
    lake = scenario_file.chosen({"scenario": "lake"}, str)
    teams = {side: [f"{side[0].lower()}{n}" for n in range(1, 7)] for side in lake.names}
    listed = "\n".join(f"{side.lower()} = {[*map(address, team)]}" for side, team in teams.items())
    table = game_table(settings='rules = "hex"\nscenario = "lake"', players=lake.names)
    club.configure(table, f"[games.heron.teams]\n{listed}", server="replies_per_hour = 500")
    club.tick()
    shares = {}
    for side in lake.sides:
        names = [unit.name for unit in side.units if unit.turn == 1]
        own = {mate: names[4 * n : 4 * n + 4] for n, mate in enumerate(teams[side.name])}
        club.reply(
            side.name, "\n".join(f"ASSIGN {', '.join(units)} to {mate}" for mate, units in own.items())
        )
        shares |= own
    everybody = [unit.name for side in lake.sides for unit in side.units if unit.turn == 1]

    for side, team in teams.items():
        enemy = lake.enemy_of(side)
        for mate in teams[enemy]:
            club.reply(mate, "\n".join(f"{name} holds" for name in everybody))
        assert club.orders(side) == club.orders(enemy) == []
        expected = []
        for mate in team:
            meddling = "cancel all\nall hold\n" + "\n".join(f"{name} holds" for name in everybody)
            assert "Not taken" in club.reply(mate, meddling)
            club.reply(mate, f"lose {shares[mate][0]} first\nREADY")
            expected += [f"lose {shares[mate][0]} first", *(f"{name} holds" for name in shares[mate])]
            assert club.orders(side) == sorted(expected)
        assert len(club.results()) == lake.names.index(side)
        club.reply(side, "READY")

    for who in (*lake.names, *shares):
        assert club.results(who) == ["T1-Westmark", "T1-Eastmark"]


def test_a_front_follows_the_ground_and_a_team_attacks_together(club):
    table = game_table(settings='rules = "hex"', players=("Blue", "Orange"))
    club.configure(table, f"[games.heron.teams]\nblue = {[address('ann'), address('bob')]}")
    club.tick()
    assert "your side is Blue" in club.mails_to("ann")[0]
    club.reply("Blue", "ASSIGN FRONT North to ann\nASSIGN FRONT South to bob")
    club.reply("ann", "Tanks to D-6, attack D-7")
    receipt = club.reply("bob", "3rd to E-6, attack D-7\nTanks to D-5\n20th to D-5")

    assert "3rd and Tanks against 5th in D-7. 10 to 3 is 3-1" in receipt
    assert "Tanks to D-6" in club.orders("Blue")

    club.reply("Blue", "READY")
    club.reply("Orange", "pass")
    club.reply("Orange", "READY")
    club.reply("bob", "20th to E-4")
    club.reply("ann", "20th to C-4")

    assert club.orders("Blue") == ["20th to C-4"]


def test_no_mail_or_picture_tells_of_a_hidden_unit(tmp_path):
    """Two games differ only in what Orange hides. Everybody else must be sent the same."""
    shipped = (scenario_file.FOLDER / "carriers.toml").read_text()
    fixed = re.sub(r'at = "(\S+) \S+ \S+"', r'at = "\1"', shipped)
    other = fixed.replace("A-17", "L-12").replace("Typhoon", "Tornado").replace('"4-2-3"', '"9-9-2"')
    probing = "Strike Force to B-8\nsearch Echo\nKestrel attacks Typhoon\nHobby attacks A-17\nMarines to A-17"
    games = []
    for number, (text, move) in enumerate(((fixed, "Main Body to A-15"), (other, "Picket to C-12"))):
        (tmp_path / str(number)).mkdir()
        club = LocalServer(tmp_path / str(number))
        (club.folder / "sea.toml").write_text(text)
        club.start(
            'rules = "hex"\nscenario = "sea.toml"\nobservers = ["eve@example.org"]',
            players=("Blue", "Orange"),
        )
        club.reply("Blue", f"{probing}\nMAP\nSTATUS")
        club.reply("Blue", "READY")
        club.reply("Orange", f"{move}\nsearch Golf\nREADY")
        for who in ("Blue", "eve"):
            club.reply(who, "MAP\nHISTORY\nSUMMARY\nRESEND")
        assert club.results() == ["T1-Blue", "T1-Orange"]
        assert "Picket" in club.last("Orange", "Results") and "Picket" in club.last(GM, "Results")
        games.append([as_read(mail) for who in ("Blue", "eve") for mail in club.mails_to(who)])

    assert games[0] == games[1]
    assert sum(len(drawn) for *_, drawn in games[0]) >= 9
    assert not re.search("Monsoon|Squall|Picket|Main Body", str([parts[:3] for parts in games[0]]))


def as_read(mail):
    """All of a mail but the hashes and seeds, which differ from game to game."""
    html = mail.message.get_body(("html",)).get_content()
    return (*(re.sub("[0-9a-f]{64}", "", text) for text in (mail.subject, mail.text, html)), pictures(mail))


def test_the_demo_plays_to_a_victory(tmp_path):
    result = CliRunner().invoke(
        main, ["demo", "--rules", "hex", "--out", str(tmp_path)], catch_exceptions=False
    )

    mails = [Mail(message.as_bytes()) for message in mailbox.Maildir(tmp_path / "outbox")]

    assert result.exit_code == 0
    assert re.search(r"(Blue|Orange) wins (on|by|because|the tie)", result.output)
    assert any("Die:" in mail and pictures(mail) for mail in mails)
