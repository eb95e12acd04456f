import pytest

from tests.helpers.server import GM


@pytest.fixture(autouse=True)
def no_fault_goes_unseen(caplog):
    """The worker survives its own exceptions, so without this a test could pass over one."""
    yield
    assert not [record.message for record in caplog.get_records("call") if record.exc_info]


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
