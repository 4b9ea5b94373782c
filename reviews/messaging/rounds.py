"""Which programmes are owed a round of check-ins now."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from enum import Enum, auto
from functools import cache
from zoneinfo import ZoneInfo

from django.conf import settings
from django.utils import timezone

from programmes.models import Calendar
from programmes.scheduling.calendars import WorkCalendar
from reviews.messaging import hours
from reviews.models import CheckInRound, Outbox
from reviews.queries.summaries import BATCH_SIZE
from reviews.timetable import WEEK, Slot, scheduled, slots_of

MIDWEEK_WORKING_DAYS = 2


class Occasion(Enum):
    EVE = auto()
    # It missed the eve, by starting late or through an outage, so follows the review instead.
    LATE = auto()
    # Asked once a week, an owner would sit on a slip for two or three days.
    MIDWEEK = auto()


@dataclass(frozen=True)
class Round:
    occasion: Occasion
    # The day as of which its tasks are chosen: that of its review or, at midweek, its own.
    on: date


def owed() -> dict[int, Round]:
    """By programme id."""
    now, listed_week = timezone.now(), Outbox.load().listed_week_date
    calendars = {each.pk: each.as_work_calendar() for each in Calendar.objects.all()}
    rows = scheduled().values_list("pk", "calendar", "check_in_round__review_date")
    known = {pk: (calendar_id, last or date.min) for pk, calendar_id, last in rows}
    slots, rounds = slots_of(scheduled()), {}
    zones = {slot.time_zone for slot in slots}

    @cache
    def has_begun(day: date) -> bool:
        """At every store, so that all of a person's make one message, and "today" is true in it."""
        midnights = (datetime.combine(day, time(), ZoneInfo(zone)) for zone in zones)
        return now >= max(hours.morning_of(day, settings.TIME_ZONE), *midnights)

    for slot in slots:
        calendar_id, last = known.get(slot.programme_id, (None, date.max))
        if listed_week:
            last = max(last, slot.week_start(listed_week + timedelta(days=6)))
        calendar = calendars.get(calendar_id or 0, WorkCalendar())
        begun = _begun(slot, calendar, slot.today(now), has_begun)
        if found := next((each for each in begun if each.on > last), None):
            rounds[slot.programme_id] = found
    return rounds


def record(rounds: Mapping[int, Round]) -> None:
    CheckInRound.objects.bulk_create(
        [CheckInRound(programme_id=pk, review_date=rounds[pk].on) for pk in sorted(rounds)],
        update_conflicts=True,
        unique_fields=["programme"],
        update_fields=["review_date"],
        batch_size=BATCH_SIZE,
    )


def _begun(
    slot: Slot, calendar: WorkCalendar, today: date, has_begun: Callable[[date], bool]
) -> list[Round]:
    this, coming = slot.week_start(today), slot.week_start(today) + WEEK
    eve = calendar.add_working_days(coming, -1)
    if slot.is_unread(coming) and has_begun(eve):
        return [Round(Occasion.EVE, coming)]
    if slot.last_read_date is None or slot.is_unread(today):
        return []
    rounds = [Round(Occasion.LATE, slot.week_start(slot.last_read_date))]
    midweek = calendar.add_working_days(this, MIDWEEK_WORKING_DAYS)
    is_midweek = today == midweek and has_begun(midweek)
    if settings.MIDWEEK_CHECK_IN and is_midweek and slot.last_read_date < midweek:
        rounds.append(Round(Occasion.MIDWEEK, midweek))
    return rounds
