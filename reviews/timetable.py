"""Which programmes are owed a reading. A programme's week starts on its review day."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from programmes.models import Programme
from reviews.models import Reading

WEEK = timedelta(days=7)
LONG_AGO = date(2000, 1, 1)


@dataclass(frozen=True, slots=True)
class Slot:
    """One programme's place in the timetable."""

    programme_id: int
    time_zone: str
    review_weekday: int
    watched_since_date: date | None
    last_read_date: date | None

    def today(self, now: datetime) -> date:
        return now.astimezone(ZoneInfo(self.time_zone)).date()

    def week_start(self, on: date) -> date:
        return on - timedelta((on.weekday() - self.review_weekday) % 7)

    def is_unread(self, on: date) -> bool:
        """Whether it has had no reading since the review day of the week that holds `on`."""
        return self.last_read_date is None or self.last_read_date < self.week_start(on)

    def is_due(self, now: datetime) -> bool:
        """Whether a review hour has passed, while it was being watched, with no reading since."""
        local = now.astimezone(ZoneInfo(self.time_zone))
        on = local.date() - timedelta(1 if local.hour < settings.REVIEW_HOUR else 0)
        return self.is_unread(on) and self.week_start(on) >= (self.watched_since_date or date.min)

    def missed_dates(self, on: date) -> list[date]:
        """The review days before this week's on which it was owed a reading and got none."""
        after_last = self.last_read_date and self.last_read_date + timedelta(1)
        since = max(filter(None, (after_last, self.watched_since_date)), default=on)
        weeks = (self.week_start(on) - since) // WEEK
        return [self.week_start(on) - WEEK * back for back in range(weeks, 0, -1)]


def review_due_at(programme: Programme, last_read_date: date | None) -> datetime | None:
    """The moment from which `Slot.is_due`, or `None` if the programme is not on the schedule."""
    if programme.status != Programme.Status.LIVE or not programme.on_schedule:
        return None
    after_last = last_read_date and last_read_date + timedelta(1)
    since = max(filter(None, (after_last, programme.watched_since_date)), default=LONG_AGO)
    due_date = since + timedelta((programme.review_weekday - since.weekday()) % 7)
    return datetime.combine(due_date, time(settings.REVIEW_HOUR), ZoneInfo(programme.time_zone))


def scheduled(programmes: QuerySet[Programme] | None = None) -> QuerySet[Programme]:
    programmes = Programme.objects.all() if programmes is None else programmes
    return programmes.filter(status=Programme.Status.LIVE, on_schedule=True)


def slots_of(programmes: QuerySet[Programme]) -> list[Slot]:
    newest = Reading.objects.filter(programme=OuterRef("pk")).order_by("-review_date")
    rows = programmes.annotate(last=Subquery(newest.values("review_date")[:1])).order_by("pk")
    fields = ("pk", "time_zone", "review_weekday", "watched_since_date", "last")
    return [Slot(*row) for row in rows.values_list(*fields)]


def due_slots(programmes: QuerySet[Programme] | None = None) -> list[Slot]:
    """Those of `programmes`, or of all, whose weekly reading is owed now."""
    now = timezone.now()
    return [slot for slot in slots_of(scheduled(programmes)) if slot.is_due(now)]
