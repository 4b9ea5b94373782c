"""A file's progress as one report. With a status date, silence on a task is evidence too."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from math import ceil

from programmes.formats.imported import ImportedPlan, Notes, Progress
from programmes.scheduling.amendments import SetDate
from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.plan import Method
from reviews import rules
from reviews.importing.progress import ONE_REPORT, progress_facts
from reviews.rules import Fact, Kind, State, TaskPosition, Trial

EVERY_DAY = WorkCalendar(frozenset(range(7)))


def report_of(
    imported: ImportedPlan, trial: Trial, notes: Notes, first: Sequence[Fact] = ()
) -> list[Fact]:
    """`first`, which are a newer copy's amendments, and then whatever else in the file is news."""
    status_date = imported.status_date
    draft = _Draft(trial, [replace(fact, guard_date=status_date) for fact in first])
    progress = imported.progress
    if status_date and imported.plan.method == Method.NETWORK:
        progress = tuple(_still_expected(each, status_date, notes) for each in progress)
    if status_date:
        notes.assumed(f"Work left counts from the status date, {status_date}")
        _Status(status_date, draft, progress).count()
    else:
        draft.add_dates_in(progress)
    if progress:
        _note_what_differs(progress, draft.positions(), notes)
    return draft.news()


def _still_expected(news: Progress, status_date: date, notes: Notes) -> Progress:
    """A finish that was missed says nothing of the work left, and must not squeeze it to a day."""
    if news.done or not news.finish_date or news.finish_date >= status_date:
        return news
    notes.ignored("Expected finishes that are before the status date", news.key)
    return replace(news, finish_date=None)


class _Draft:
    """A report that grows by steps, each of which sees where the last left the tasks."""

    def __init__(self, trial: Trial, facts: list[Fact]) -> None:
        self.trial, self.facts = trial, facts

    def add_dates_in(self, progress: Iterable[Progress]) -> None:
        trial = self.trial
        self.facts += progress_facts(trial.baseline_plan, trial.state, progress, on=trial.on)

    def state(self, more: Sequence[Fact] = ()) -> State:
        facts = (fact.in_report(ONE_REPORT) for fact in (*self.facts, *more))
        return rules.advance(self.trial.baseline_plan, self.trial.state, facts)

    def positions(self, more: Sequence[Fact] = ()) -> dict[str, TaskPosition]:
        found = rules.positions(self.trial.baseline_plan, self.state(more))
        return {each.key: each for each in found}

    def news(self) -> list[Fact]:
        """Less each figure that leaves its task as it was, so that a file counts only once."""
        was, now = self.trial.state, self.state()

        def is_news(fact: Fact) -> bool:
            if fact.kind not in (Kind.FORECAST, Kind.REMAINING):
                return True
            pairs = ((was.spent, now.spent), (was.done, now.done), (was.forecasts, now.forecasts))
            moved = any(before.get(fact.task) != after.get(fact.task) for before, after in pairs)
            return moved or bool(self.trial.objection(fact))

        return list(filter(is_news, self.facts))


class _Status:
    """Adds to a draft what a file reports as of `day`, the first on which any work is left."""

    def __init__(self, day: date, draft: _Draft, progress: Iterable[Progress]) -> None:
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
        left = {each.key: days for each in news if (days := self._days_left(each)) is not None}
        dated = [each for each in news if not each.done or each.finish_date]
        draft.add_dates_in(replace(x, finish_date=None) if x.key in left else x for x in dated)
        draft.facts += [self._remaining(key, days) for key, days in left.items()]
        self._date_the_undated()
        self._finish_no_earlier(but=left.keys())
        if self.is_network:
            self._start_no_earlier()
        # A task with no work left ended the day before, which the guard must allow.
        guard_date = self.plan.calendar.add_working_days(self.day, -1)
        draft.facts = [replace(f, guard_date=f.guard_date or guard_date) for f in draft.facts]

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
        now = _Draft(draft.trial, [f for f in draft.facts if not self._lacks_start(f)]).positions()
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
