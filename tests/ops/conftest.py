import os

import pytest

from tests.helpers.server_process import Relay, ServerProcess


@pytest.fixture
def served(tmp_path):
    if os.name != "posix":
        pytest.skip("needs SIGKILL")
    served = ServerProcess(tmp_path)
    yield served
    served.end()


@pytest.fixture
def relay():
    relay = Relay()
    yield relay
    relay.end()
