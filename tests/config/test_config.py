import json

import pytest

from tests.helpers.server import game_table, letter

SENDER = 'identity = "sender"'


@pytest.mark.parametrize(
    ("old", "new", "key", "fix"),
    [
        ('movement = "7d"', 'movement = "7"', "games.heron.movement", '"7d"'),
        ('movement = "7d"', 'movment = "7d"', "games.heron.movment", "Did you mean movement?"),
        ('movement = "7d"', "grace = 24", "games.heron.grace", "needs its unit"),
        ('movement = "7d"', 'early = "maybe"', "games.heron.early", "true or false"),
        ('movement = "7d"', 'identity = "from"', "games.heron.identity", '"key" or "sender"'),
        ('movement = "7d"', 'rules = "chess"', "games.heron.rules", '"diplomacy"'),
        ('movement = "7d"', "player_count = 5", "games.heron.players.italy", "nobody plays Italy"),
        ('movement = "7d"', 'skip_days = ["Caturday"]', "games.heron.skip_days", '"Saturday"'),
        (
            'movement = "7d"',
            "deadlines = {Easter = 2031-04-11T18:00:00}",
            "games.heron.deadlines.Easter",
            "S1901M",
        ),
        ("Europe/London", "London", "games.heron.timezone", "Europe/London"),
        ("2031-03-07T18:00:00", "2031-03-07", "games.heron.first_deadline", "2031-03-07T18:00:00"),
        ('gm = "gm@example.org"', "", "games.heron.gm", "Add a line"),
        ("gm@example.org", "judge+x@judge.example.net", "games.heron.gm", "server's own address"),
        ("france =", "spain =", "games.heron.players.spain", "austria, england"),
        ("france@example.org", "france at example", "games.heron.players.france", "ann@example.org"),
        ("games.heron", 'games."my game"', "games.my game", "letters, digits"),
        ("[server]", '[server]\ndatabse = "x.db"', "server.databse", "Did you mean database?"),
        ("[server]", '[receive]\nsmtp = "8025"\n[server]', "receive.smtp", "127.0.0.1:8025"),
        ('"7d"', "“7d”", "line", "straight quotes"),
    ],
)
def test_a_config_error_names_the_file_the_key_and_the_fix(club, old, new, key, fix):
    club.configure(game_table(settings='movement = "7d"'))
    club.edit(old, new)
    result = club.cli("check")

    assert result.exit_code == 1
    assert all(words in result.output for words in (str(club.path), key, fix))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_config_reads_the_same_however_it_was_saved(club, encoding):
    club.configure("# Café", game_table())
    clean = club.cli("check").output
    club.path.write_bytes(club.path.read_text().replace("\n", "\r\n").encode(encoding))

    assert club.cli("check").output == clean
    assert "2031-03-14 18:00" in clean


def test_init_writes_a_config_that_runs_and_never_overwrites_one(club):
    assert club.cli("init").exit_code == 0
    assert "starts at once" in club.cli("check").output
    assert not club.database.exists()
    assert club.cli("init").exit_code == 1

    club.cli("tick")
    assert len(club.collect()) == 8


def test_a_bad_config_keeps_the_last_good_one_and_loses_no_letter(club):
    club.configure(game_table(settings=SENDER))
    club.cli("tick", "--at", "2031-03-01T00:00Z")
    club.edit("[server]", "[server")

    assert (
        club.cli("deliver", "--at", "2031-03-02T00:00Z", input=letter("France", "A Par-Bur")).exit_code == 0
    )
    ticked = club.cli("tick", "--at", "2031-03-03T00:00Z")
    assert ticked.exit_code == 1 and "last good config" in ticked.output
    assert json.loads(club.cli("show", "heron", "--json").stdout)["orders"] == {"FRANCE": ["A PAR - BUR"]}


def test_deliver_asks_the_mail_system_to_try_again_when_it_cannot_store(club):
    assert club.cli("deliver", input=letter("France", "A Par-Bur")).exit_code == 75


def test_a_tick_leaves_letters_that_have_not_arrived_yet(club):
    club.start(SENDER).cli("deliver", "--at", "2031-03-05T00:00Z", input=letter("France", "A Par-Bur"))

    assert club.tick("2031-03-04 00:00Z") == []
    assert len(club.tick("2031-03-05 00:00Z")) == 1
