from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbmserver.config import times
from pbmserver.config.schedule import Calendar, Span, Weekly
from pbmserver.dice import seeded

at = datetime.fromisoformat
LONDON = ZoneInfo("Europe/London")
ZONES = st.sampled_from(["Europe/London", "America/Sao_Paulo", "Australia/Lord_Howe", "Asia/Kathmandu"]).map(
    ZoneInfo
)
MOMENTS = st.datetimes(datetime(2017, 1, 1), datetime(2035, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001
PACES = st.sampled_from(["7d", "1d", "36h", "90m", "1d12h", "Fridays 18:00", "weekdays 01:30"]).map(
    times.pace
)


@given(ZONES, MOMENTS, PACES, st.times(), st.frozensets(st.sampled_from([0, 5, 6])), st.integers(-200, 2000))
def test_the_next_deadline_is_open_and_leaves_time_to_order(zone, deadline, pace, clock, closed, hours_late):
    calendar = Calendar(zone, clock, closed)
    now = deadline + timedelta(hours=hours_late)
    following = calendar.after_running(deadline, min(deadline, now), now, pace)

    assert following >= deadline and following.astimezone(zone).weekday() not in closed
    assert following - now >= pace.length / 6


def test_a_clock_time_that_daylight_saving_skips_comes_back_the_week_after():
    calendar = Calendar(LONDON, time(1, 30))
    skipped = calendar.following(at("2031-03-23 01:30Z"), Span(7))

    assert skipped == at("2031-03-30 02:30+01:00")
    assert calendar.following(skipped, Span(7)) == at("2031-04-06 01:30+01:00")


def test_hours_are_elapsed_time():
    assert Calendar(LONDON, time(18)).following(at("2031-03-29 18:00Z"), times.span("24h")) == at(
        "2031-03-30 18:00Z"
    )


@pytest.mark.parametrize(
    ("text", "pace"),
    [
        ("2 Weeks", Span(14)),
        ("1d 12h", Span(1, timedelta(hours=12))),
        ("0.5h", Span(0, timedelta(minutes=30))),
        ("Tues, Fri at 6 pm", Weekly(frozenset({1, 4}), time(18))),
        ("every day 09:00", Weekly(frozenset(range(7)), time(9))),
    ],
)
def test_paces(text, pace):
    assert times.pace(text) == pace


@pytest.mark.parametrize(
    "text", ["", "7", "0d", "-1d", "1 month", "400d", "Fridays", "Fridays 25:00", "18:00"]
)
def test_a_bad_pace_says_how_to_write_one(text):
    with pytest.raises(ValueError, match="Write"):
        times.pace(text)


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("fri", "2031-03-07 23:30Z"),
        ("9:15 April 2nd", "2031-04-02 09:15+01:00"),
        ("2031-03-03T10:00-05:00", "2031-03-03 15:00Z"),
        ("Mon 3 Mar 2031", "2031-03-03 23:30Z"),
    ],
)
def test_dates(text, moment):
    assert times.moment(text, at("2031-02-28 12:00Z"), LONDON, time(23, 30)) == at(moment)


@pytest.mark.parametrize("text", ["03/04/2031", "Tue 3 Mar 2031", "30 feb", "27 feb", "mar", "3 4 mar"])
def test_a_doubtful_date_is_refused(text):
    with pytest.raises(ValueError, match="not a date"):
        times.moment(text, at("2031-02-28 12:00Z"), LONDON, time(0))


def test_dice_follow_from_their_seed_and_show_every_face_about_equally():
    dice, again = seeded("seed", "a"), seeded("seed", "a")
    rolls = [dice.roll(6) for _ in range(6000)]

    assert rolls == [again.roll(6) for _ in range(6000)]
    assert all(900 < rolls.count(face) < 1100 for face in range(1, 7))
