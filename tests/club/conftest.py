import pytest

from tests.helpers.club_server import ClubServer


@pytest.fixture
def club_server(tmp_path, cheap_pictures):
    return ClubServer(tmp_path)
