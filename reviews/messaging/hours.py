"""When a person may be messaged, and how long they have to answer."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.conf import settings

from programmes.models import Person, Programme
from programmes.scheduling.calendars import WorkCalendar


def calendar_of(programme: Programme | None) -> WorkCalendar:
    if programme and programme.calendar:
        return programme.calendar.as_work_calendar()
    return WorkCalendar()


def next_working_moment(person: Person, calendar: WorkCalendar, now: datetime) -> datetime:
    """`now` if they are at work or have set no hours, or else the start of their next shift."""
    start, end = person.work_start_time, person.work_end_time
    if start is None or end is None:
        return now
    zone = _zone(person)
    # A night shift belongs to the day on which it starts, which may be yesterday.
    day = now.astimezone(zone).date() - timedelta(1)
    while True:
        ends_at = datetime.combine(day + timedelta(1 if end <= start else 0), end, zone)
        if calendar.is_working(day) and now < ends_at:
            return max(now, datetime.combine(day, start, zone))
        day += timedelta(1)


def answer_due_at(person: Person, calendar: WorkCalendar, sent_at: datetime) -> datetime:
    """The same time of day, the allowed number of working days later."""
    return working_days_later(person, calendar, sent_at, settings.ANSWER_WORKING_DAYS)


def working_days_later(person: Person, calendar: WorkCalendar, at: datetime, days: int) -> datetime:
    local = at.astimezone(_zone(person))
    day = calendar.add_working_days(local.date(), days)
    return datetime.combine(day, local.timetz())


def morning_of(day: date, time_zone: str) -> datetime:
    """When a day's reminders begin, so that none comes at midnight."""
    return datetime.combine(day, time(settings.REVIEW_HOUR), ZoneInfo(time_zone))


def working_morning(person: Person, day: date) -> datetime:
    """That of this day or, if it is at a weekend, of the Monday."""
    return morning_of(WorkCalendar().add_working_days(day - timedelta(1), 1), _zone(person).key)


def local_date(person: Person, at: datetime) -> date:
    return at.astimezone(_zone(person)).date()


def date_at(programme: Programme, at: datetime) -> date:
    return at.astimezone(ZoneInfo(programme.time_zone)).date()


def _zone(person: Person) -> ZoneInfo:
    return ZoneInfo(person.time_zone or settings.TIME_ZONE)
