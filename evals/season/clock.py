"""A clock for Django alone, since time-machine is not installed in production."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from unittest import mock

from django.utils import timezone

TICK = timedelta(microseconds=1)


@dataclass
class Clock:
    moment: datetime

    def move_to(self, day: date, hour: int) -> None:
        self.moment = max(self.moment, _moment(day, hour))

    def now(self, tz: tzinfo | None = None) -> datetime:
        """No two readings are the same, because the product orders events by their times."""
        self.moment += TICK
        return self.moment.astimezone(tz)


@contextmanager
def clock_from(day: date) -> Iterator[Clock]:
    clock = Clock(_moment(day, 0))
    # Fields hold `timezone.now` itself as their default, so it is what that calls which is patched.
    stand_in = type("datetime", (datetime,), {"now": staticmethod(clock.now)})
    with mock.patch.object(timezone, "datetime", stand_in):
        yield clock


def _moment(day: date, hour: int) -> datetime:
    return datetime.combine(day, time(hour), timezone.get_default_timezone())
