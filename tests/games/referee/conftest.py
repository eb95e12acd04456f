import pytest

from tests.games.referee.sample_game import RefereedGame


@pytest.fixture
def refereed(club):
    return RefereedGame(club)
