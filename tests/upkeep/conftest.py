import os

import pytest

from tests.upkeep.rig import Relay, Rig


@pytest.fixture
def rig(tmp_path):
    if os.name != "posix":
        pytest.skip("needs SIGKILL")
    rig = Rig(tmp_path)
    yield rig
    rig.end()


@pytest.fixture
def relay():
    relay = Relay()
    yield relay
    relay.end()
