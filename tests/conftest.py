import gc
import itertools
import logging
import logging.handlers
import os
import shutil
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.helpers import placeholder_pictures
from tests.helpers.first_ticks import FirstTicks
from tests.helpers.paths import ROOT
from tests.helpers.server import GM, LocalServer
from tests.helpers.server_process import ServerProcess

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

_FIRST_TICKS = FirstTicks()
_FOLDER_NUMBERS = itertools.count()

# Many containers set this, and each child process would then compile the package again.
if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):
    os.environ.setdefault("PYTHONPYCACHEPREFIX", str(ROOT / ".pytest_cache" / "bytecode"))


def pytest_configure():
    """Keep temporary folders in memory if there is room, as the server syncs every letter and mail."""
    memory = "/dev/shm"
    if "TMPDIR" not in os.environ and os.access(memory, os.W_OK):
        stats = os.statvfs(memory)
        if stats.f_bavail * stats.f_frsize > 2**31 and not stats.f_flag & os.ST_NOEXEC:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", memory)


def pytest_collection_finish():
    # Otherwise the garbage collector walks every module and collected test again and again.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture
def tmp_path(request, tmp_path_factory):
    """Like pytest's, which lists all earlier folders to number each new one. Kept only if the test fails."""
    folder = tmp_path_factory.mktemp(f"test{next(_FOLDER_NUMBERS)}", numbered=False)
    failures = request.session.testsfailed
    yield folder
    if request.session.testsfailed == failures:
        shutil.rmtree(folder, ignore_errors=True)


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
def cheap_pictures(request):
    """Replace drawing with placeholders, unless the test is marked real_pictures."""
    with pytest.MonkeyPatch.context() as patch:
        if not request.node.get_closest_marker("real_pictures"):
            # If the test patches too, one object must undo both, or they may be undone in the wrong order.
            patches_too = "monkeypatch" in request.fixturenames
            placeholder_pictures.install(request.getfixturevalue("monkeypatch") if patches_too else patch)
        yield


@pytest.fixture
def first_ticks(request):
    """The copies of started servers, or None if this test may change or watch how a server starts."""
    markers = {marker.name for marker in request.node.iter_markers()}
    if markers & {"real_pictures", "provokes_fault"} or {"monkeypatch", "caplog"} & {*request.fixturenames}:
        return None
    return _FIRST_TICKS


@pytest.fixture(scope="session")
def shared():
    """The folder of outside test data, which is not part of this repository."""
    folder = ROOT.parent / "shared"
    if not (folder / "rules").is_dir():
        pytest.skip("the outside test data is not in ../shared")
    return folder


@pytest.fixture
def club(tmp_path, cheap_pictures, first_ticks):
    return LocalServer(tmp_path, first_ticks)


@pytest.fixture
def served(tmp_path):
    if os.name != "posix":
        pytest.skip("needs SIGKILL")
    served = ServerProcess(tmp_path)
    yield served
    served.end()


@pytest.fixture
def retreating(club):
    """Return a function that plays to Fall 1901, ready for Germany to dislodge France from Burgundy."""

    def start(settings=""):
        club.start(settings)
        club.play(France="A Par-Bur", Germany="A Mun-Ruh; A Ber-Mun; F Kie-Den")
        club.reply("Germany", "A Ruh-Bur; A Mun S A Ruh-Bur")
        assert club.results(GM) == ["S1901M"]
        return club

    return start
