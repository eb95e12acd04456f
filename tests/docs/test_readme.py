"""The README's turn. `python -m tests.docs.test_readme` prints its mail, and draws its map again."""

import tempfile
from pathlib import Path

from tests.helpers.manual import blocks
from tests.helpers.paths import ROOT
from tests.helpers.server import LocalServer

RIVALS = {
    "Austria": "A Vie - Gal; A Bud - Ser; F Tri - Alb",
    "England": "F Lon - Eng; F Edi - Nth; A Lvp - Wal",
    "Germany": "A Mun - Bur; A Ber - Kie; F Kie - Den",
    "Italy": "A Ven - Tyr; A Rom - Ven; F Nap - Ion",
    "Russia": "A War - Gal; A Mos - Ukr; F Sev - Bla; F Stp - Bot",
    "Turkey": "A Con - Bul; A Smy - Con; F Ank - Bla",
}


def results(club):
    (letter,) = blocks("text letter France", "README")
    club.start().play(France=letter, **RIVALS)
    return club.last("France", "Results")


def test_the_readme_quotes_a_real_mail(club):
    (quoted,) = blocks("text results", "README")
    mail = results(club)

    for part in quoted.split("[...]"):
        assert part.strip() in mail.text


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        mail = results(LocalServer(Path(folder)))
    (picture,) = (part for part in mail.message.walk() if part.get_content_type() == "image/png")
    (ROOT / "docs/player/results.png").write_bytes(picture.get_content())
    print(mail.text)
