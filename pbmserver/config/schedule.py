"""Deadline arithmetic. Instants are in UTC; only whole days and clock times look at a zone."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

DAY = timedelta(days=1)
HOUR = timedelta(hours=1)


@dataclass(frozen=True)
class Span:
    """An interval. Its days keep the wall-clock time across daylight saving; the rest is elapsed time."""

    days: int = 0
    rest: timedelta = timedelta()

    @property
    def length(self) -> timedelta:
        return self.days * DAY + self.rest


@dataclass(frozen=True)
class Weekly:
    """A calendar such as "Fridays 18:00". Monday is 0."""

    weekdays: frozenset[int]
    at: time

    @property
    def length(self) -> timedelta:
        """The shortest time between two of its deadlines."""
        days = sorted(self.weekdays)
        return min(b - a for a, b in zip(days, [*days[1:], days[0] + 7], strict=True)) * DAY


Pace = Span | Weekly


@dataclass(frozen=True)
class Calendar:
    zone: ZoneInfo
    clock: time | None = None
    """The time of day at which intervals of whole days end."""
    closed_weekdays: frozenset[int] = frozenset()
    holidays: tuple[tuple[date, date], ...] = ()
    absences: tuple[tuple[datetime, datetime], ...] = ()

    def at(self, day: date, clock: time) -> datetime:
        return datetime.combine(day, clock, self.zone).astimezone(UTC)

    def add(self, start: datetime, span: Span) -> datetime:
        if span.days:
            local = start.astimezone(self.zone)
            start = self.at(local.date() + span.days * DAY, local.time())
        return start.astimezone(UTC) + span.rest

    def is_open(self, moment: datetime) -> bool:
        day = moment.astimezone(self.zone).date()
        return not (
            day.weekday() in self.closed_weekdays
            or any(first <= day <= last for first, last in self.holidays)
            or any(first <= moment <= last for first, last in self.absences)
        )

    def first_from(self, earliest: datetime, pace: Pace) -> datetime:
        """Return the first deadline that the pace and the calendar allow, at or after `earliest`."""
        local = earliest.astimezone(self.zone)
        weekdays: frozenset[int] | range = range(7)
        if isinstance(pace, Weekly):
            clock, weekdays = pace.at, pace.weekdays
        elif self.clock is not None and not pace.rest:
            clock = self.clock
        elif self.is_open(earliest):
            return earliest
        else:
            clock = local.time()
        day = local.date()
        while True:
            moment = self.at(day, clock)
            if moment >= earliest and day.weekday() in weekdays and self.is_open(moment):
                return moment
            day += DAY

    def following(self, start: datetime, pace: Pace) -> datetime:
        """Return the deadline that comes after the one at `start`."""
        if isinstance(pace, Weekly):
            return self.first_from(start + pace.length / 4, pace)
        end = self.add(start, pace)
        if self.clock is not None and not pace.rest:
            # After a short phase or an extension, return to the game's usual time of day.
            usual = self.at(end.astimezone(self.zone).date(), self.clock)
            end = max(usual, start + pace.length * 0.75)
        return self.first_from(end, pace)

    def in_full(self, start: datetime, pace: Pace) -> datetime:
        """Return the first deadline that leaves a whole interval from `start`."""
        span = pace if isinstance(pace, Span) else Span(pace.length.days)
        return self.first_from(self.add(start, span), pace)

    def after_running(self, deadline: datetime, due: datetime, now: datetime, pace: Pace) -> datetime:
        """Return the next deadline, when a phase with this `deadline` fell `due` and is run `now`."""
        if now < deadline:
            # Players may have counted on being free until the old deadline.
            return max(self.following(now, pace), self.first_from(deadline, pace))
        planned = self.following(deadline, pace)
        if now - deadline <= (planned - deadline) / 4:
            return planned
        # Running a few minutes after the grace ended must not push the game on by a whole day.
        prompt = now - due <= min(HOUR, pace.length / 4)
        return max(planned, self.in_full(due if prompt else now, pace))
