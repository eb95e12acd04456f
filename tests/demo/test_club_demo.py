"""`pbmserver demo --rules club`."""

import mailbox
import re

from click.testing import CliRunner

from pbmserver.cli import main


def test_the_demo_plays_a_season(tmp_path, cheap_pictures):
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
