"""A week of the portfolio, Monday to Sunday: the readings published in it, and those it lacks."""

from dataclasses import replace
from datetime import date, timedelta

from django.db.models import BigIntegerField, Exists, Max, Min, OuterRef, QuerySet, Subquery
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce
from django.utils import timezone

from programmes.models import Baseline, Programme, StatusChange
from reviews.badges import UNREAD
from reviews.models import CarriedState, Reading, RunEntry
from reviews.timetable import WEEK, due_slots

NOT_READ = replace(UNREAD, label="Not read")


def monday_of(day: date) -> date:
    return day - timedelta(day.weekday())


def days_of(week: date) -> tuple[date, date]:
    return week, week + timedelta(6)


def weeks_read(programmes: QuerySet[Programme]) -> list[date]:
    """Every Monday from the newest reading back to the oldest."""
    dates = Reading.objects.filter(programme=OuterRef("pk")).values("review_date")
    ends = programmes.aggregate(
        first=Min(Subquery(dates.order_by("review_date")[:1])),
        last=Max(Subquery(dates.order_by("-review_date")[:1])),
    )
    if ends["first"] is None:
        return []
    first, last = monday_of(ends["first"]), monday_of(ends["last"])
    return [last - WEEK * back for back in range((last - first) // WEEK + 1)]


def unread_in(programmes: QuerySet[Programme], week: date) -> QuerySet[Programme]:
    read = Reading.objects.filter(programme=OuterRef("pk"), review_date__range=days_of(week))
    return programmes.exclude(Exists(read))


def late_reviews(programmes: QuerySet[Programme], week: date) -> dict[int, tuple[int, date]]:
    """By programme id, the id and date of a reading made after the day on which it was due.

    It belongs to the week in which it was due, even if it was made early in the next.
    """
    nearby = Reading.objects.filter(
        programme__in=programmes.filter(on_schedule=True),
        review_date__range=(week, week + 2 * WEEK),
    )
    columns = ("programme", "programme__review_weekday", "pk", "review_date")
    first, due_dates = {}, {}
    for pk, weekday, reading_id, on in nearby.order_by("-review_date").values_list(*columns):
        due_date = week + timedelta(weekday)
        if due_date <= on < due_date + WEEK:
            first[pk], due_dates[pk] = (reading_id, on), due_date
    late = {pk: due_date for pk, due_date in due_dates.items() if first[pk][1] > due_date}
    return {pk: first[pk] for pk in _watched_on(late)}


def owed_in(programmes: QuerySet[Programme], week: date) -> set[int]:
    """Those whose review of that week failed, was missed or is still to be made."""
    entries = RunEntry.objects.filter(
        programme__in=programmes, run__review_date__range=days_of(week)
    )
    owed = set(entries.exclude(status=RunEntry.Status.READ).values_list("programme", flat=True))
    # Until the worker comes back, the weeks of an outage have no entries.
    now = timezone.now()
    for slot in due_slots(programmes):
        today = slot.today(now)
        if week in map(monday_of, [*slot.missed_dates(today), slot.week_start(today)]):
            owed.add(slot.programme_id)
    return owed


def managed_in(programmes: QuerySet[Programme], week: date, person_id: int) -> QuerySet[Programme]:
    """Those that were this person's at their last reading by the week's end, or at the start."""
    read = CarriedState.objects.filter(
        reading__programme=OuterRef("pk"), reading__review_date__lt=week + WEEK
    )
    named = read.order_by("-reading__review_date").values(
        named=Cast(KT("state__manager_id"), BigIntegerField())
    )
    first = Baseline.objects.filter(programme=OuterRef("pk"), number=1).values("manager")
    then = Coalesce(Subquery(named[:1]), Subquery(first), output_field=BigIntegerField())
    return programmes.alias(manager_then=then).filter(manager_then=person_id)


def _watched_on(dates: dict[int, date]) -> set[int]:
    """Those programmes that were live, each on its own date."""
    since = dict(Programme.objects.filter(pk__in=dates).values_list("pk", "watched_since_date"))
    watched = {pk: (day or date.max) <= dates[pk] for pk, day in since.items()}
    # Resuming a programme resets that date, so the rest are looked up in their history.
    history = StatusChange.objects.filter(programme__in=[pk for pk in since if not watched[pk]])
    for pk, status, at in history.values_list("programme", "status", "created_at"):
        if timezone.localdate(at) <= dates[pk]:
            watched[pk] = status == Programme.Status.LIVE
    return {pk for pk in watched if watched[pk]}
