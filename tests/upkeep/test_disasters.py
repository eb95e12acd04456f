"""Each story ends in `audit`: no acknowledged letter lost, no phase run twice, every result sent."""

import signal
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from tests.club import GM
from tests.upkeep.rig import rows, until
from tests.upkeep.soak import soak

DEADLINE = "2031-03-07 18:00:01Z"
NO_GRACE = 'downtime_grace = "0"'


def dies_three_times(rig):
    return [rig.reap(), rig.start().reap(), rig.start().reap()] == [-signal.SIGKILL] * 3


def test_kills_at_random_moments(rig):
    assert soak(rig, kills=4, seed=7) >= 3


def test_a_full_disk_turns_letters_away_until_there_is_room(rig):
    resource = pytest.importorskip("resource")
    if not hasattr(resource, "prlimit"):
        pytest.skip("needs prlimit")
    rig.begin(server=NO_GRACE).order("France", "A Par - Bur")
    limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.prlimit(rig.process.pid, resource.RLIMIT_FSIZE, (0, limit[1]))
    late = rig.letter("Italy", "STATUS")
    rig.set_clock(DEADLINE)

    assert [rig.offer(late) for _ in range(3)] == [451] * 3
    assert not rig.played()

    resource.prlimit(rig.process.pid, resource.RLIMIT_FSIZE, limit)
    assert rig.offer(late) == 250
    assert "Paris -> Burgundy" in rig.results()
    assert rig.audit() == 1


def test_orders_turned_away_by_a_locked_database_still_count(rig):
    rig.begin().order("France", "A Par - Bur")
    rig.set_clock("2031-03-07 17:59:00Z")
    orders = rig.letter("Italy", "A Ven - Tyr")
    with closing(sqlite3.connect(rig.database, timeout=30, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert rig.offer(orders) == 451
        rig.set_clock("2031-03-07 18:10:00Z")
        until(lambda: "cannot be written" in rig.log, "the worker to meet the lock")
    until(lambda: rig.relay.to("Italy", "held open"), "word of the outage")
    assert rig.offer(orders) == 250

    rig.set_clock("2031-03-07 20:15:00Z")
    assert "Venice -> Tyrolia" in rig.results()
    assert rig.audit() == 1


def test_mail_waits_out_a_dead_relay_and_a_kill(rig):
    rig.begin(server=NO_GRACE).relay.close()
    assert rig.offer(rig.letter("France", "A Par - Bur")) == 250
    rig.set_clock(DEADLINE)
    until(lambda: rig.played() and "waits in the outbox" in rig.log, "the phase to run")
    rig.kill()
    rig.set_clock("2031-03-13 18:00:00Z")  # Longer than we would try an address that refuses us.
    complaints = rig.log.count("waits in the outbox")
    rig.start()
    until(lambda: rig.log.count("waits in the outbox") > complaints, "another try")

    rig.relay.open()
    assert "Paris -> Burgundy" in rig.results()
    assert rig.audit() == 1


def test_a_clock_that_leaps_ahead_and_back(rig):
    rig.faults("leaps are downtime")
    rig.begin().order("France", "A Par - Bur")
    rig.set_clock("2032-02-28 12:00Z")
    until(lambda: rig.relay.to(GM, "held open"), "word of the leap")
    assert not rig.played()

    rig.set_clock("2031-02-28 13:00Z")
    rig.order("France", "A Par - Pic")
    rig.set_clock("2031-02-27 13:00Z")
    rig.order("Italy", "A Ven - Tyr")
    rig.faults()
    rig.stop()
    rig.set_clock("2031-03-07 12:00Z")
    rig.start().order("Germany", "A Mun - Ruh")

    rig.set_clock(DEADLINE)
    results = rig.results()
    assert all(move in results for move in ("Paris -> Picardy", "Venice -> Tyrolia", "Munich -> Ruhr"))
    rig.set_clock("2031-03-07 17:00Z")
    rig.order("France", "STATUS")
    rig.set_clock(DEADLINE)
    assert rig.audit() == 1


def test_a_weeks_downtime_runs_one_phase_and_gives_the_next_its_time(rig):
    rig.begin(settings='movement = "2d"').order("France", "A Par - Bur")
    rig.kill()
    rig.set_clock("2031-03-14 12:00Z")
    rig.start().order("Italy", "A Ven - Tyr")  # Its sender has kept trying.
    assert not rig.played()

    rig.set_clock("2031-03-14 14:05Z")
    assert "Paris -> Burgundy" in rig.results() and "Venice -> Tyrolia" in rig.results()
    assert rig.audit() == 1
    [(deadline,)] = rows(rig.database, "SELECT json_extract(data, '$.turn.deadline') FROM games")
    assert datetime.fromisoformat(deadline) - rig.clock() >= timedelta(days=2, minutes=-1)


def test_a_letter_that_raises_an_error_holds_up_no_other(rig):
    rig.faults("letter raises")
    rig.begin()
    assert rig.offer(rig.letter("Italy", "A Ven - Tyr", X_Poison="yes")) == 250
    rig.order("France", "A Par - Bur")
    rig.set_clock(DEADLINE)

    assert "Paris -> Burgundy" in rig.results()
    assert rig.audit(set_aside=1) == 1
    assert rig.log.count("could not be opened") == 3
    assert rig.relay.to(GM, "could not be read") and rig.relay.to("Italy", "could not be read")


def test_a_letter_that_kills_the_process_is_set_aside_in_the_end(rig):
    rig.faults("letter kills")
    rig.begin().offer(rig.letter("Italy", "A Ven - Tyr", X_Poison="yes"))
    assert dies_three_times(rig)

    rig.start().order("France", "A Par - Bur")
    rig.set_clock(DEADLINE)
    assert "Paris -> Burgundy" in rig.results()
    assert rows(rig.database, "SELECT status FROM inbox WHERE id = 1") == [("set_aside",)]
    del rig.acknowledged[:-1]  # The kill may have come before its 250.
    assert rig.audit() == 1
    assert rig.relay.to(GM, "could not be read")


def test_three_unlucky_kills_do_not_set_a_letter_aside(rig):
    rig.faults("letter kills")
    rig.begin().offer(rig.letter("Italy", "A Ven - Tyr", X_Poison="only unlucky"))
    assert dies_three_times(rig)

    rig.faults()
    rig.start().order("France", "A Par - Bur")
    rig.set_clock(DEADLINE)
    assert "Venice -> Tyrolia" in rig.results()
    assert rig.audit() == 1
    assert "tried apart" in rig.log


@pytest.mark.parametrize("fault", ["raises", "kills"])
def test_a_failing_adjudication_pauses_only_its_game(rig, fault):
    rig.faults(f"egret {fault}")
    rig.begin("egret", "heron", server=NO_GRACE).order("France", "A Par - Bur", "egret")
    rig.set_clock(DEADLINE)
    if fault == "kills":
        assert dies_three_times(rig)
        rig.start()

    rig.results("heron")
    until(lambda: rig.relay.to(GM, "egret - The server failed"), "the GM to be told")
    assert not rig.played("egret")

    rig.faults()
    rig.order(GM, "PROCESS", "egret")
    assert "Paris -> Burgundy" in rig.results("egret")
    assert rig.audit() == 2
