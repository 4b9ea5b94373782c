"""A plan as its file lays it out. Every format is read into this, and `assemble` does the rest."""

from dataclasses import dataclass, field
from datetime import date, datetime, time

from programmes.formats.dates import first_day, last_day
from programmes.formats.imported import ColumnUse, Notes
from programmes.formats.limits import MAX_DEPTH, check_count
from programmes.formats.shifts import Shifts
from programmes.formats.spelling import Length, TypedLink
from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.plan import Method

ON_START = ("not_before_date", "start_by_date")


@dataclass(slots=True, eq=False)
class Item:
    """A task or a heading."""

    key: str
    name: str
    place: str
    parent: "Item | None" = None
    heading: bool = False
    active: bool = True
    role: str = ""
    owner: str = ""
    aliases: tuple[str, ...] = ()
    fixed_length: bool = False

    length: Length | None = None
    links: list[TypedLink] = field(default_factory=list)
    lead_days: int | None = None
    float_days: int | None = None

    # The first and last day worked, as the file shows them. If `held`, the task was put there by
    # hand, and keeps that start even where its links would let it begin sooner.
    start_date: date | None = None
    finish_date: date | None = None
    held: bool = False
    # The file says that work has begun, though it may not say when.
    under_way: bool = False

    not_before_date: date | None = None
    # A milestone whose earliest date means the end of that day.
    waits_for_evening: bool = False
    finish_not_before_date: date | None = None
    start_by_date: date | None = None
    deadline_date: date | None = None

    done: bool = False
    # The actual finish, or the expected one while the task is open.
    progress_date: date | None = None
    # Set when the file's own dates were worked out around the actual finish.
    baseline_done_date: date | None = None
    started_date: date | None = None
    # Set when they were worked out around the actual start, whatever the task was to wait for.
    baseline_started_date: date | None = None
    expected_start_date: date | None = None
    remaining: Length | None = None
    percent: float | None = None
    # When work that has paused goes on, or `date.max` if the file does not say.
    resume_date: date | None = None

    off_site: bool = False
    shortest: Length | None = None
    # The keys of the items for which it waits only by preference.
    soft_links: tuple[str, ...] = ()

    # The file's program lets it stand there even where its links would have it later.
    overrides_links: bool = False
    starts_mid_day: bool = False
    # Not a date that the file shows, but one before which its program starts nothing.
    floor_date: date | None = None
    # Its own working days, where they are not the plan's.
    calendar: WorkCalendar | None = None
    # It began before its links allow, so the plan keeps its start.
    began_early: bool = False
    stopped: bool = False
    at_risk: bool = False

    def show(
        self, start: datetime | None, finish: datetime | None, shifts: Shifts, notes: Notes
    ) -> None:
        """Set the first and last day from the moments at which a program scheduled the task."""
        if self.length and not self.length.days and not (start and finish):
            start = finish = start or finish
        self.start_date, self.finish_date = shifts.days(start, finish)
        self.starts_mid_day = bool(start and shifts.is_mid_day(start))
        if (self.starts_mid_day or (finish and shifts.is_mid_day(finish))) and not self.heading:
            notes.approximated("Starts and finishes in mid-day take the whole day", self.key)

    def follow(self, shifts: Shifts, plan: Shifts, notes: Notes) -> None:
        """Keep the task's own calendar, if it is not the plan's."""
        if shifts.calendar in (None, plan.calendar) or self.heading:
            return
        self.calendar = shifts.calendar
        if self.length and self.length.elapsed:
            notes.approximated("Tasks on a seven-day calendar run in calendar days", self.key)
        else:
            notes.approximated("The calendar of most tasks is used for these too", self.key)

    def hold_late(self, notes: Notes) -> None:
        self.held = True
        if not self.heading:
            when = "no sooner than in the file" if self.start_date else "as soon as they can"
            notes.approximated(f"As-late-as-possible tasks start {when}", self.key)

    def constrain(self, field: str, moment: datetime) -> None:
        """Set one of the four constraint dates from a moment on the task's start or finish."""
        if self.length and not self.length.days:
            day = moment.date()
            self.waits_for_evening |= "not_before" in field and first_day(moment) > day
        else:
            day = first_day(moment) if field in ON_START else last_day(moment)
        setattr(self, field, day)

    def headings(self) -> "list[Item]":
        """The headings over this item, nearest first."""
        above = []
        item = self
        while item.parent:
            item = item.parent
            above.append(item)
            check_count(len(above), MAX_DEPTH, "levels of headings")
        return above


@dataclass(slots=True)
class Outline:
    name: str
    items: list[Item] = field(default_factory=list)
    method: Method = Method.NETWORK
    start_date: date | None = None
    target_date: date | None = None
    calendar: WorkCalendar | None = None
    end_key: str = ""
    chain: tuple[str, ...] | None = ()
    silent_on: frozenset[str] = frozenset(
        {"role", "aliases", "fixed_length", "off_site", "shortest_days", "soft_links"}
    )
    emails: dict[str, str] = field(default_factory=dict)
    notes: Notes = field(default_factory=Notes)
    # A datetime where it has a time, to be set against when work ends on that weekday.
    status_date: date | None = None
    day_ends: dict[int, time] = field(default_factory=dict)
    confidential: bool = False
    # The dates were worked out by a scheduling program, not typed.
    scheduled: bool = False
    kind: str = ""
    columns: tuple[ColumnUse, ...] = ()


def nest(items: list[Item], levels: list[int]) -> None:
    """Put each item under the nearest one above it that has a lower level."""
    above: list[tuple[int, Item]] = []
    for item, level in zip(items, levels, strict=True):
        while above and above[-1][0] >= level:
            above.pop()
        if above:
            item.parent = above[-1][1]
            item.parent.heading = True
        above.append((level, item))


def with_exceptions(weekdays: frozenset[int], worked: dict[date, bool]) -> WorkCalendar:
    unusual = {day for day in worked if worked[day] != (day.weekday() in weekdays)}
    extra = frozenset(day for day in unusual if worked[day])
    return WorkCalendar(weekdays, closed_dates=frozenset(unusual - extra), extra_dates=extra)
