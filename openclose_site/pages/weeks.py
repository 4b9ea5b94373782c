"""A week of the portfolio, Monday to Sunday: the readings published in it, and those it lacks."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from django.db.models import BigIntegerField, Max, Min, OuterRef, QuerySet, Subquery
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


def readings_in(
    programmes: QuerySet[Programme], week: date, columns: Sequence[str]
) -> tuple[dict[int, Any], dict[int, date]]:
    """By programme id: these columns of the week's last reading, and the day of a late review.

    A review that was due in the week belongs to it, even if it was made early in the next.
    """
    readings = Reading.objects.filter(programme__in=programmes).order_by("review_date")
    inside = readings.filter(review_date__range=days_of(week))
    unread = programmes.exclude(pk__in=inside.values("programme"))
    after = readings.filter(programme__in=unread, review_date__range=days_of(week + WEEK))
    names = ("pk", "programme", "review_date", "programme__review_weekday", *columns)

    last: dict[int, Any] = {}
    reviews: dict[int, tuple[Any, date]] = {}
    for row in (*inside.values_list(*names, named=True), *after.values_list(*names, named=True)):
        due_date = week + timedelta(row.programme__review_weekday)
        if row.review_date < week + WEEK:
            last[row.programme] = row
        if due_date <= row.review_date < due_date + WEEK:
            reviews.setdefault(row.programme, (row, due_date))
    late = {pk: due_date for pk, (row, due_date) in reviews.items() if row.review_date > due_date}
    late_rows = {pk: reviews[pk][0] for pk in _watched_on(late)}
    return late_rows | last, {pk: row.review_date for pk, row in late_rows.items()}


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
    """Those programmes that were on the weekly schedule, each on its own date."""
    scheduled = Programme.objects.filter(pk__in=dates, on_schedule=True).order_by()
    since = dict(scheduled.values_list("pk", "watched_since_date"))
    watched = {pk: (day or date.max) <= dates[pk] for pk, day in since.items()}
    # Resuming a programme resets that date, so the rest are looked up in their history.
    history = StatusChange.objects.filter(programme__in=[pk for pk in since if not watched[pk]])
    for pk, status, at in history.values_list("programme", "status", "created_at"):
        if timezone.localdate(at) <= dates[pk]:
            watched[pk] = status == Programme.Status.LIVE
    return {pk for pk in watched if watched[pk]}
