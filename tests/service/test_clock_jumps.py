import pytest

from tests.helpers.loopback_services import serving
from tests.helpers.server import POWERS, letter
from tests.helpers.server_process import until


def ask(club, judge, who):
    """Have a letter answered, which shows that the worker and the courier have seen the new time."""
    club.deliver(letter(who, "help"))
    judge.wake()
    until(lambda: club.collect() is None or club.mails_to(who))


@pytest.mark.parametrize("real", [True, False])
def test_only_a_real_clocks_jump_is_downtime_and_going_back_repeats_nothing(club, real):
    club.start('identity = "sender"')
    for power in POWERS:
        club.write(power, "All units hold")
    with serving(club, jumps_are_downtime=real or None) as judge:
        club.set_clock("2031-03-07 19:00Z")
        ask(club, judge, "first")
        ask(club, judge, "second")
        assert club.show()["phase"] == ("S1901M" if real else "F1901M")
    club.tick("+3h")
    with serving(club, jumps_are_downtime=True) as judge:
        for who, time in (("third", "2031-03-07 17:00Z"), ("fourth", "2031-03-07 23:00Z")):
            club.set_clock(time)
            ask(club, judge, who)
    assert club.results() == ["S1901M"]
