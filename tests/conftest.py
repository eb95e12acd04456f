import pytest
from hypothesis import HealthCheck, settings

from tests.helpers.paths import ROOT
from tests.helpers.server import LocalServer

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of outside test data, which is not part of this repository."""
    folder = ROOT.parent / "shared"
    if not (folder / "rules").is_dir():
        pytest.skip("the outside test data is not in ../shared")
    return folder


@pytest.fixture
def club(tmp_path):
    return LocalServer(tmp_path)
