"""The manual's examples for the zine and tournaments."""

import re

from pbmserver.club import script
from pbmserver.config import club as settings
from tests.helpers import manual

MANUAL = "\n".join(manual.page(page) for page in ("zine", "tournaments"))


def blocks(kind):
    return re.findall(rf"(?ms)^```{kind}\n(.*?)^```", MANUAL)


def test_the_manuals_configs_run_and_its_letters_are_obeyed(club_server):
    club_server.open(*blocks("toml"))
    for who, text in blocks(r"text club (\w+)"):
        receipt = club_server.ask("Ann" if who == "newcomer" and "SUBSCRIBE" in text else who, text)
        assert receipt.text.count("\n> ") and not re.search("Not |not taken|none of", receipt.text), receipt
    club_server.tick("2031-04-01 09:00Z")

    issue = club_server.last("Ann", "number 1")
    assert all(words in issue for words in ("three units", "Only by convoy", "Rusty", "Entrants: Ben Okafor"))
    checked = club_server.cli("check", "--at", "2031-03-01T00:00Z").output
    assert "Sun 1 Jun 2031, 09:00 Europe/London; ads close Thu 15 May 2031" in checked
    assert "cup: entries close on Mon 1 Sep 2031" in checked


def test_every_tabled_command_is_read_and_every_key_is_described():
    cells = re.findall(r"(?m)^\| (`[A-Z]{2}.*?) \|", MANUAL)
    lines = [line for cell in cells for line in re.findall("`(.*?)`", cell)]

    assert len(lines) > 20 and [line for line in lines if script.command(line) is None] == []
    for model in (settings.ZineSettings, settings.Meet, settings.TournamentSettings, settings.StageSettings):
        assert [key for key in model.model_fields if f"`{key}`" not in MANUAL] == []
