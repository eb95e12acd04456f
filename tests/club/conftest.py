import pytest

from tests.helpers.club_server import ClubServer


@pytest.fixture
def club_server(tmp_path, cheap_pictures, first_ticks):
    return ClubServer(tmp_path, first_ticks)
