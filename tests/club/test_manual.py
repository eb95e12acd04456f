"""The manual's examples for the zine and tournaments, the errors of a config, and the demo."""

import mailbox
import re

import pytest
from click.testing import CliRunner

from pbmserver.cli import main
from pbmserver.club import script
from pbmserver.config import club as settings
from tests.helpers import manual
from tests.helpers.club_server import cup, zine
from tests.helpers.server import game_table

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


@pytest.mark.parametrize(
    ("tables", "error"),
    [
        (zine('every = "fortnight"'), 'zine.every: "fortnight" is not a number of months or days'),
        (zine("cutoff = 32"), "zine.cutoff: write a day of the month before"),
        (zine('every = "2d"\npreview = "3d"'), "zine.preview: this is as long as"),
        (zine("titel = 1"), "zine.titel: unknown key. Did you mean title?"),
        (zine('meets = [{name = "A", place = "B"}]'), "zine.meets[1].day: add this key"),
        (zine() + "player_count = 3", "zine.games.duel: an ad finds one opponent"),
        (zine() + game_table("club"), "games.club: the zine and the tournaments need this name"),
        (cup() + game_table("cup-2"), "tournaments.cup: its games are named cup-1"),
        (cup(game=""), "stages[1].format: this needs a game for two"),
        (cup("by_region = true"), "stages[1].by_region: the tournament has no regions"),
        (cup("rounds = 2"), 'stages[1].rounds: a stage with format = "knockout" has no use'),
        (cup("", 'format = "swiss"'), 'stages[2].format: "swiss" is not a choice'),
        (cup(game='missed = "wait"'), "games.duel.missed: a silent player would hold up"),
        (cup(game='gm = "a@example.org"'), "games.duel.gm: the club sets this"),
        (cup(game='rules = "nim"'), 'games.duel.rules: no ruleset "nim"'),
        ("[tournaments]\ncup = 1", "begin each with a line such as [tournaments.cup]"),
    ],
)
def test_a_fault_in_the_config_names_the_key_and_the_fix(club_server, tables, error):
    club_server.configure(tables)
    result = club_server.cli("check")

    assert result.exit_code and error in result.output


def test_the_demo_plays_a_season(tmp_path):
    result = CliRunner().invoke(
        main, ["demo", "--rules", "club", "--out", str(tmp_path)], catch_exceptions=False
    )

    subjects = [str(mail["Subject"]) for mail in mailbox.Maildir(tmp_path / "outbox")]
    assert result.exit_code == 0 and "is the champion" in result.output
    assert subjects.count("DEMO:club - The Postal Heron, number 2") == 9
    first, second = ((tmp_path / f"site/club/zine-{number}.html").read_text("utf-8") for number in (1, 2))
    assert (
        "slow game" in first and "never late" in first and "real post" in second and "real post" not in first
    )
    for page in (tmp_path / "site").rglob("*.html"):
        text = page.read_text("utf-8")
        assert "@players.example" not in text
        for target in re.findall(r'(?:href|src)="(?!mailto:|data:)([^"#]+)', text):
            assert (page.parent / target).exists(), (page, target)
