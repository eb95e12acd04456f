import gc
import logging
import logging.handlers
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.helpers import placeholder_pictures
from tests.helpers.paths import ROOT
from tests.helpers.server import LocalServer

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_collection_finish():
    # Otherwise the garbage collector walks every module and collected test again and again.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def logged_exceptions():
    """The server's log records that carry an exception. Unlike caplog, it also covers fixtures."""
    handler = logging.handlers.BufferingHandler(sys.maxsize)
    handler.addFilter(lambda record: bool(record.exc_info))
    logging.getLogger("pbmserver").addHandler(handler)
    yield handler.buffer
    logging.getLogger("pbmserver").removeHandler(handler)


@pytest.fixture(autouse=True)
def fail_on_logged_exception(request, logged_exceptions):
    """The server logs its own exceptions and carries on, so without this a test could pass despite one."""
    yield
    tracebacks = [logging.Formatter().format(record) for record in logged_exceptions]
    logged_exceptions.clear()
    if tracebacks and not request.node.get_closest_marker("provokes_fault"):
        advice = "The server logged an exception. If that is intended, mark the test provokes_fault."
        pytest.fail("\n\n".join([advice, *tracebacks]), pytrace=False)


@pytest.fixture
def cheap_pictures(request, monkeypatch):
    """Replace drawing with placeholders, unless the test is marked real_pictures."""
    if not request.node.get_closest_marker("real_pictures"):
        placeholder_pictures.install(monkeypatch)


@pytest.fixture(scope="session")
def shared():
    """The folder of outside test data, which is not part of this repository."""
    folder = ROOT.parent / "shared"
    if not (folder / "rules").is_dir():
        pytest.skip("the outside test data is not in ../shared")
    return folder


@pytest.fixture
def club(tmp_path, cheap_pictures):
    return LocalServer(tmp_path)
