"""A file's progress as one report. With a status date, silence on a task is evidence too."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from math import ceil

from programmes.formats.imported import ImportedPlan, Notes, Progress
from programmes.scheduling.amendments import SetDate
from programmes.scheduling.plan import Method
from reviews import rules
from reviews.importing.draft import EVERY_DAY, Draft
from reviews.rules import Fact, Kind, TaskPosition, Trial


def report_of(
    imported: ImportedPlan, trial: Trial, notes: Notes, first: Sequence[Fact] = ()
) -> list[Fact]:
    """`first`, which are a newer copy's amendments, and then whatever else in the file is news."""
    status_date = imported.status_date
    draft = Draft(trial, [replace(fact, guard_date=status_date) for fact in first], notes)
    progress = imported.progress
    if status_date and imported.plan.method == Method.NETWORK:
        progress = tuple(_still_expected(each, status_date, notes) for each in progress)
    draft.absorb_delays()
    if status_date:
        notes.assumed(f"Work left counts from the status date, {status_date}")
        _Status(status_date, draft, progress).count()
    else:
        draft.add_dates_in(progress)
    if progress:
        _note_what_differs(progress, draft.positions(), notes)
    return draft.news()


def _still_expected(news: Progress, status_date: date, notes: Notes) -> Progress:
    """A date that was missed says nothing of the work left, and must not squeeze it to a day."""
    if (news.expected_start_date or status_date) < status_date:
        notes.ignored("Forecast starts that are before the status date", news.key)
        news = replace(news, expected_start_date=None)
    if news.done or not news.finish_date or news.finish_date >= status_date:
        return news
    notes.ignored("Expected finishes that are before the status date", news.key)
    return replace(news, finish_date=None)


class _Status:
    """Adds to a draft what a file reports as of `day`, the first on which any work is left."""

    def __init__(self, day: date, draft: Draft, progress: Iterable[Progress]) -> None:
        self.day, self.draft, self.known = day, draft, draft.trial.state
        self.plan = rules.current_plan(draft.trial.baseline_plan, draft.state())
        self.tasks = {task.key: task for task in self.plan.tasks}
        self.is_network = self.plan.method == Method.NETWORK
        self.progress = {each.key: each for each in progress}
        # A change to one of these would clear its block or its risk, which only news may do.
        risks = draft.trial.outcome().risks if self.known.risks else ()
        self.watched = {each.task for each in risks} | {x.task for x in self.known.open_blocks}

    def count(self) -> None:
        draft, news = self.draft, self.progress.values()
        # A task with no work left ended the day before, which the guard must allow.
        draft.guard_date = self.plan.calendar.add_working_days(self.day, -1)
        left = {each.key: days for each in news if (days := self._days_left(each)) is not None}
        if 0 in left.values():  # A report has one guard, which is the latest of its facts'.
            draft.facts = [replace(fact, guard_date=None) for fact in draft.facts]
        dated = [each for each in news if not each.done or each.finish_date]
        draft.add_dates_in(replace(x, finish_date=None) if x.key in left else x for x in dated)
        draft.facts += [self._remaining(key, days) for key, days in left.items()]
        self._date_the_undated()
        if self.watched:
            self.watched -= {f.task for f in draft.news() if f.kind == Kind.FORECAST}
        self._finish_no_earlier(but=left.keys())
        if self.is_network:
            self._start_no_earlier()
            draft.hold_expected()
            self._finish_no_earlier(but=left.keys())

    def _fact(self, kind: Kind, key: str, day: date) -> Fact:
        return Fact(kind, self.draft.trial.on, key, date=day)

    def _remaining(self, key: str, days: int) -> Fact:
        first = max(
            self.day, (key in self.progress and self.progress[key].started_date) or self.day
        )
        return replace(self._fact(Kind.REMAINING, key, first), days=days)

    def _days_left(self, news: Progress) -> int | None:
        """A remaining duration comes before an expected finish, and that before a per cent."""
        if news.done or news.key in self.known.done:
            return None
        if news.remaining_days is not None or news.finish_date or news.percent is None:
            return news.remaining_days
        planned_days = self.tasks[news.key].duration_days or 0
        return ceil(planned_days * (100 - news.percent) / 100) or None

    def _eve(self, key: str) -> date:
        """The task's last day before the status date."""
        in_working_days = self.is_network and not self.tasks[key].elapsed
        return (self.plan.calendar if in_working_days else EVERY_DAY).add_working_days(self.day, -1)

    def _date_the_undated(self) -> None:
        """The status date is no evidence of lateness, but nothing in the file happened after it."""
        draft, on = self.draft, self.draft.trial.on
        told = [each for each in self.progress.values() if each.key not in self.known.done]
        started = [x for x in told if x.percent and not x.started_date and self.is_network]
        done = [each for each in told if each.done and not each.finish_date]
        if not (started or done):
            return
        draft.add_dates_in(replace(each, done=False) for each in done)
        # Work left implies a start, which the rules would take from the day of the import.
        now = replace(draft, facts=[f for f in draft.facts if not self._lacks_start(f)]).positions()
        for each in started:
            if not now[each.key].started_date:
                day = min(now[each.key].start_date or self.day, self.day, on)
                draft.facts.append(self._fact(Kind.STARTED, each.key, day))
        for each in done:
            day = min(now[each.key].finish_date or on, self._eve(each.key), on)
            draft.facts.append(self._fact(Kind.DONE, each.key, max(day, each.started_date or day)))

    def _lacks_start(self, fact: Fact) -> bool:
        return fact.kind == Kind.REMAINING and not self.progress[fact.task].started_date

    def _finish_no_earlier(self, but: Iterable[str]) -> None:
        """Open work with no figure keeps its length, but ends no earlier than the status date."""
        settled = {*but, *(self.watched - self.progress.keys())}
        for key, now in self.draft.positions().items():
            if now.done or key in settled or not (now.finish_date and now.finish_date < self.day):
                continue
            if now.started_date:
                self.draft.facts.append(self._remaining(key, 1))
            elif not self.is_network and key not in self.watched:
                self.draft.facts.append(self._fact(Kind.FORECAST, key, self.day))

    def _start_no_earlier(self) -> None:
        """A floor goes only to the tasks that no other task's floor moves far enough."""
        draft = self.draft
        floors = {
            key: self._floor(key)
            for key, now in draft.positions().items()
            if not (now.done or now.started_date) and (now.start_date or self.day) < self.day
        }
        if not floors:
            return
        first_day = self.plan.calendar.add_working_days(self.day - timedelta(1), 1)
        then = draft.positions(list(floors.values()))
        needed = {key for key in floors if (then[key].start_date or first_day) <= first_day}
        needed |= floors.keys() & self.watched
        draft.facts = [f for f in draft.facts if f.kind != Kind.WILL_START or f.task not in needed]
        draft.facts += [fact for key, fact in floors.items() if key in needed]

    def _floor(self, key: str) -> Fact:
        if key not in self.watched:
            return self._fact(Kind.WILL_START, key, self.day)
        earliest_start = SetDate(key, "not_before_date", self.day)
        return Fact(Kind.PLAN_AMENDED, self.draft.trial.on, amendment=earliest_start)


def _note_what_differs(
    progress: Iterable[Progress], positions: dict[str, TaskPosition], notes: Notes
) -> None:
    for each in progress:
        now = positions[each.key]
        if now.done and each.started_date not in (None, now.started_date):
            notes.ignored("New actual starts for tasks that are done already", each.key)
