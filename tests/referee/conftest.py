import pytest

from tests.referee.desert import Desert


@pytest.fixture
def desert(club):
    return Desert(club)
