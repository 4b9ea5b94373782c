"""What a file says has happened, as of its status date, with each contradiction said."""

from datetime import date, datetime, timedelta

from programmes.formats.dates import USUAL_END_OF_DAY
from programmes.formats.imported import Notes, Progress
from programmes.formats.outline import Item, Outline
from programmes.formats.spelling import MAX_DAYS
from programmes.formats.text import FormatError
from programmes.scheduling.calendars import WorkCalendar

NOT_BEGUN = "With no actual start and no per cent complete, these have not begun"


def first_day_left(status: date, outline: Outline, calendar: WorkCalendar) -> date:
    """A status date timed at or after the end of the working day means the next working day."""
    if not isinstance(status, datetime):
        return status
    if status.time() < outline.day_ends.get(status.weekday(), USUAL_END_OF_DAY):
        return status.date()
    day = calendar.add_working_days(status.date(), 1)
    outline.notes.assumed(f"The status date, {status:%Y-%m-%d %H:%M}, ends a day, so means {day}")
    return day


def doubt_statuses(items: list[Item], notes: Notes) -> None:
    """As of a status date, only an actual start or a per cent shows that work has begun."""
    for item in items:
        if item.under_way and not (item.done or item.started_date or item.percent):
            item.under_way = False
            notes.assumed(NOT_BEGUN, _where(item))


def progress_in(
    items: list[Item], status_date: date | None, calendar: WorkCalendar, notes: Notes
) -> tuple[Progress, ...]:
    """Raises FormatError for progress that cannot be true."""
    if problems := [f"{item.place}: {cause}." for item in items if (cause := _impossible(item))]:
        raise FormatError(*problems)
    found = []
    for item in items:
        if status_date:
            _note_later_actuals(item, status_date, notes)
        progress = (
            _finished(item, notes) if item.done else _open(item, status_date, calendar, notes)
        )
        if progress != Progress(item.key):
            found.append(progress)
    return tuple(found)


def _impossible(item: Item) -> str:
    start, finish = item.started_date, item.progress_date
    if start and finish and finish < start:
        which = "actual" if item.done else "expected"
        return f"the {which} finish, {finish}, is before the actual start, {start}"
    if item.percent is not None and not 0 <= item.percent <= 100:
        return f"the per cent complete, {item.percent:g}, is not from 0 to 100"
    if item.remaining and not 0 <= item.remaining.days <= MAX_DAYS:
        return f"the remaining duration is not from 0 to {MAX_DAYS:,} days"
    return ""


def _note_later_actuals(item: Item, status_date: date, notes: Notes) -> None:
    actuals = (item.started_date, item.progress_date if item.done else None)
    if any(day and day > status_date for day in actuals):
        text = f"Actual dates after the status date, {status_date}, count as they are given"
        notes.assumed(text, _where(item))


def _finished(item: Item, notes: Notes) -> Progress:
    if (item.remaining and item.remaining.days) or 0 < (item.percent or 0) < 100:
        notes.ignored("Work left on tasks that the file also gives as finished", _where(item))
    return Progress(item.key, True, item.progress_date, item.started_date)


def _open(item: Item, status_date: date | None, calendar: WorkCalendar, notes: Notes) -> Progress:
    key, finish, start = item.key, item.progress_date, item.started_date
    has_begun = bool(start or item.percent)
    if status_date is None:
        if item.baseline_started_date and item.finish_date:
            notes.approximated("Tasks under way finish when the file expects", key)
        if item.percent or (item.remaining and item.remaining != item.length):
            text = "Per cent complete and remaining durations, as there is no status date"
            notes.ignored(text, key)
        elif item.under_way and not (start or item.began_early):
            notes.ignored("Statuses that say under way, as they give no actual start", key)
        return Progress(key, False, finish, start, None if start else item.expected_start_date)
    if not has_begun:
        if item.remaining and item.remaining.days and _differs(item):
            notes.assumed(NOT_BEGUN, _where(item))
        return Progress(key, False, finish, None, item.expected_start_date)
    if item.resume_date and item.resume_date > calendar.add_working_days(status_date, 1):
        notes.approximated("These are paused in the file, but go on from the status date", key)
    if not start and item.start_date and item.start_date > status_date:
        notes.assumed("Part done before their Start date, these began on the status date", key)
        start = status_date
    days = _days_left(item, status_date, calendar, notes)
    return Progress(key, False, finish, start or item.start_date, None, days, item.percent)


def _differs(item: Item) -> bool:
    return bool(item.remaining and item.length and item.remaining.days != item.length.days)


def _days_left(item: Item, status_date: date, calendar: WorkCalendar, notes: Notes) -> int | None:
    """The remaining duration, in the task's own days."""
    if item.remaining is None:
        return None
    if item.remaining.days.denominator > 1:
        notes.approximated("Part-day remaining durations are rounded up to whole days", item.key)
    days = item.remaining.whole_days
    if item.fixed_length:
        notes.assumed("Work left cannot shorten a task of fixed length", item.key)
    if not days:
        notes.assumed("With no work left but no actual finish, these stay open", _where(item))
    elif item.calendar and item.length:
        eve = max(status_date, item.started_date or status_date) - timedelta(1)
        last = item.calendar.add_working_days(eve, days)
        if item.length.elapsed:
            return (last - eve).days
        return max(1, calendar.working_days_between(eve, last))
    elif item.remaining.elapsed and item.length and not item.length.elapsed:
        eve = status_date - timedelta(1)
        return max(1, calendar.working_days_between(eve, eve + timedelta(days)))
    return days


def _where(item: Item) -> str:
    return f"{item.key} ({item.place})"
