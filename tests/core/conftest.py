import pytest

from tests.helpers.server import GM


@pytest.fixture
def retreating(club):
    """Return a function that plays to Fall 1901, ready for Germany to dislodge France from Burgundy."""

    def start(settings=""):
        club.start(settings)
        club.play(France="A Par-Bur", Germany="A Mun-Ruh; A Ber-Mun; F Kie-Den")
        club.reply("Germany", "A Ruh-Bur; A Mun S A Ruh-Bur")
        assert club.results(GM) == ["S1901M"]
        return club

    return start
