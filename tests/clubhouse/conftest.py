import pytest

from tests.clubhouse.house import House


@pytest.fixture
def house(tmp_path):
    return House(tmp_path)
