"""The courier's process under `serve`: its crashes, its parent's, and what passes between the two."""

import os
import signal
import subprocess
import sys
import threading
from functools import partial

import pytest

from pbmserver.service.child_process import ChildDied, ChildProcess, next_restart_delay
from pbmserver.store.lock import FairLock
from tests.helpers.loopback_services import Relay, in_background, serving, token_server
from tests.helpers.server import GM, letter
from tests.helpers.server_process import has_ended, until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
DEADLINE = "2031-03-07 18:00:01Z"
NO_GRACE = 'downtime_grace = "0"'


def test_a_killed_courier_is_replaced_and_its_mail_still_goes(served):
    first = served.begin(server=NO_GRACE).children("courier")[0]
    os.kill(first, signal.SIGSTOP)
    assert served.offer(served.letter("France", "A Par - Bur")) == 250
    served.set_clock(DEADLINE)
    until(served.played, "the phase to run without a courier")
    os.kill(first, signal.SIGKILL)

    assert b"image/png" in served.results().raw
    assert "ERROR The courier's process ended (killed by signal 9)" in served.log
    assert served.audit() == 1
    assert [has_ended(pid) for pid in served.children("courier")] == [True, True]


def test_a_courier_that_falls_silent_is_replaced(served):
    served.faults("short timeouts")
    os.kill(served.begin().children("courier")[0], signal.SIGSTOP)

    assert "Burgundy" in served.order("France", "A Par - Bur")


def test_even_a_suspended_courier_ends_with_its_parent(served):
    [orphan] = served.begin().children("courier")
    os.kill(orphan, signal.SIGSTOP)
    assert served.offer(served.letter("France", "A Par - Bur")) == 250
    served.kill()

    until(lambda: has_ended(orphan), "the courier to end")
    assert "Burgundy" in served.start().answer_to(served.acknowledged[-1])
    assert served.audit() == 0


@pytest.mark.parametrize(
    "fault, deaths, logged",
    [
        ("raises", 0, "could not be drawn, so its text goes alone\nTraceback"),
        ("kills", 2, "crashes the courier, so its text goes alone"),
        ("hangs", 1, "took too long to draw, so its text goes alone"),
    ],
)
def test_a_failing_map_lets_the_text_go_alone(served, fault, deaths, logged):
    served.faults(f"map {fault}")
    served.begin()

    assert b"image/png" not in served.relay.to(GM)[0].raw
    assert served.log.count("The courier's process ended") == deaths
    assert "ERROR The map " in served.log and logged in served.log
    served.faults()
    assert b"image/png" in served.order("France", "A Par - Bur\nMAP").raw


def test_only_the_parent_acts_on_signals_and_a_new_config_reaches_the_courier(served):
    [first] = served.begin().children("courier")
    for number in (signal.SIGINT, signal.SIGTERM):
        os.kill(first, number)
    served.order("France", "A Par - Bur")
    served.configure(send='maildir = "sent"')
    until(lambda: len(served.children("courier")) == 2, "a courier with the new settings")

    assert has_ended(first)
    assert served.offer(served.letter("Italy", "A Ven - Tyr")) == 250
    until(lambda: list(served.folder.glob("sent/new/*")), "a receipt in the Maildir")
    served.stop()
    assert "ERROR" not in served.log and all(map(has_ended, served.children("courier")))


def test_ctrl_c_stops_both_processes_quietly(club):
    club.configure()
    club.deliver(letter("ann", "help"))
    command = [sys.executable, "-m", "pbmserver", "serve", "--config", club.path]
    # A job that was started in the background inherits an ignored SIGINT.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    options = {"stderr": subprocess.PIPE, "text": True, "process_group": 0, "preexec_fn": heed_ctrl_c}
    with subprocess.Popen(command, **options) as server:
        try:
            until(club.collect, "the answer")
        finally:
            os.killpg(server.pid, signal.SIGINT)
        log = server.communicate(timeout=60)[1]  # It returns only when the courier has closed the pipe too.

    assert server.returncode == 0 and "ERROR" not in log and "Traceback" not in log


def test_a_killed_site_updater_is_replaced(served):
    served.begin(server='site = "www"')
    os.kill(until(lambda: served.children("site updater"), "the site updater")[0], signal.SIGKILL)
    served.order("France", "BROADCAST\nVive la paix.")

    pages = served.folder / "www"
    until(lambda: any("Vive la paix." in page.read_text() for page in pages.rglob("*.html")), "the press")
    served.stop()
    assert [has_ended(pid) for pid in served.children("site updater")] == [True, True]


def test_the_courier_logs_in_with_the_parents_token_and_logs_no_secret(club, caplog):
    renewals = []

    def answer(path, form):
        renewals.append(form["refresh_token"])
        return {"access_token": "secret-access", "refresh_token": "secret-refresh", "expires_in": 3600}

    (club.folder / "token.json").write_text("secret-first")
    with token_server(answer) as url, in_background(Relay().listening(login=True)) as relay:
        login = f'[login]\noauth = "other"\nclient_id = "pbm"\ntoken_url = "{url}"'
        club.configure(f'[send]\nsmtp = "127.0.0.1:{relay.port}"', login)
        club.deliver(letter("ann", "help"))
        with serving(club):
            until(lambda: "refused the login" in caplog.text, "the courier's complaint")
            relay.token = "secret-access"
            until(lambda: relay.mails, "the answer")

    assert renewals[:2] == ["secret-first", "secret-refresh"]
    assert "secret-" not in caplog.text


@pytest.mark.provokes_fault
def test_a_childs_exception_is_logged_by_the_parent(caplog):
    with pytest.raises(ChildDied, match="exit status 1"):
        ChildProcess("divider").run(None, divmod, 2)

    assert "The divider failed" in caplog.text and "TypeError" in caplog.text


def test_restarts_slow_down_to_a_limit():
    assert [next_restart_delay(last) for last in (0, 0.25, 8, 16, 30)] == [0.25, 0.5, 16, 30, 30]


def test_a_busy_writer_cannot_take_the_lock_back_from_one_that_waits():
    lock, order = FairLock(), []

    def write(name):
        with lock.held(), lock.held():
            order.append(name)

    with lock.held():
        (waiter := threading.Thread(target=write, args=("intake",))).start()
        until(lambda: waiter.ident in lock._queue, "the other thread to queue")
    write("worker")
    waiter.join()

    assert order == ["intake", "worker"]
