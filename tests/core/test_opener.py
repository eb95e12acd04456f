import os
import signal
from concurrent.futures import wait
from contextlib import closing

from pbmserver import config
from pbmserver.core.worker import FOREVER, LETTERS_A_COMMIT, Worker
from pbmserver.mail.extract import extract
from pbmserver.opener import LARGEST, Opener
from pbmserver.store import Store
from tests.club import letter


def test_small_letters_are_opened_ahead_and_a_dead_process_loses_nothing(club):
    small, large = letter("France", "A Par - Bur"), letter("France", "A Par H\n" * LARGEST)
    for raw in (small, large):
        club.deliver(raw)
    with Store(club.database) as store, closing(Opener(store)) as opener:
        coming = store.inbox.unread(FOREVER, FOREVER, 9)

        def in_time():
            wait([opener._opening] if opener._opening else [])
            return opener.exchange(coming)

        assert in_time() == {}
        assert in_time() == {coming[0].id: extract(small)}
        os.kill(opener._process._pid.result(), signal.SIGKILL)
        assert {coming[0].id: extract(small)} in [in_time() for _ in range(6)][-2:]


def test_a_backlog_that_is_opened_ahead_keeps_its_order(club):
    club.start('identity = "sender"')
    for place in ["Bur", "Pic"] * LETTERS_A_COMMIT + ["Gas"]:
        club.deliver(letter("France", f"A Par - {place}"))
    with Store(club.database) as store, closing(Opener(store)) as opener:
        worker = Worker(store, config.load(club.path), club.clock, open_ahead=opener.exchange)
        while worker.read_letters(club.clock()):
            wait([opener._opening] if opener._opening else [])

    assert club.orders("France") == ["A PAR - GAS"]
