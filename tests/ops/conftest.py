import pytest

from tests.helpers.server_process import Relay


@pytest.fixture
def relay():
    relay = Relay()
    yield relay
    relay.end()
