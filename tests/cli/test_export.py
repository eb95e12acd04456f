"""`pbmserver export`, and starting a game from what it writes."""

import json

import pytest

from tests.helpers.server import game_table


@pytest.mark.parametrize("source", ["export", "listing"])
def test_a_game_is_taken_over_from_an_export_or_a_listing(retreating, source):
    club = retreating()
    club.play(but=["Germany"])
    text = club.cli("export", "heron").output if source == "export" else club.reply("Italy", "LIST").text
    (club.folder / "old.txt").write_text(text)
    club.configure(game_table(), game_table("crane", 'position = "old.txt"', deadline=None))
    club.tick()

    assert all(
        club.show("crane")[key] == club.show()[key] for key in ("phase", "units", "centers", "dislodged")
    )


def test_an_export_holds_every_turn_and_no_secret(club):
    club.start("anonymous = true").play(France="A Par-Bur")
    club.reply("France", "A Bur-Bel\nPRESS TO Italy\nHush.")
    text = club.cli("export", "heron").output

    assert [turn["phase"] for turn in json.loads(text)["turns"]] == ["S1901M"]
    assert "A PAR - BUR" in text
    assert not any(secret in text for secret in ("BUR - BEL", "Hush", "@"))
