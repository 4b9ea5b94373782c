"""The report that a file comes to, built up by steps, of which only the news is kept."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from programmes.formats.imported import Notes, Progress
from programmes.scheduling.amendments import SetDuration
from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.plan import Method
from reviews import rules
from reviews.importing.progress import (
    ONE_REPORT,
    days_added,
    finishes_if_unblocked,
    progress_facts,
)
from reviews.rules import Fact, Kind, State, TaskPosition, Trial

EVERY_DAY = WorkCalendar(frozenset(range(7)))
MOST_TRIES = 10
FIGURES = (Kind.FORECAST, Kind.REMAINING)


@dataclass
class Draft:
    """Each step sees where the last left the tasks, just as recording them would."""

    trial: Trial
    facts: list[Fact]
    notes: Notes
    # For facts that have none of their own. With none, it is the day of the import.
    guard_date: date | None = None
    # By task, the days of delay that a longer duration now holds.
    absorbed: dict[str, int] = field(default_factory=dict)
    # The finishes that the file expects for open tasks.
    expected: dict[str, date] = field(default_factory=dict)

    def absorb_delays(self) -> None:
        """A delay already reported, and now written into a longer duration, must count once."""
        trial = self.trial
        edits = [f.amendment for f in self.facts if isinstance(f.amendment, SetDuration)]
        tasks = {task.key: task for task in trial.current_plan.tasks}
        added = days_added(trial.baseline_plan, trial.state) if edits else {}
        for edit in edits:
            task = tasks[edit.task]
            kept = trial.state.kept_days.get(task.key, 0)  # The amendment itself takes these back.
            days = min(edit.days - (task.duration_days or edit.days), added.get(task.key, 0)) - kept
            if days > 0 and not task.fixed_length:
                self.absorbed[task.key] = days

    def add_dates_in(self, progress: Iterable[Progress]) -> None:
        """An expected finish holds even if it is not new, as other news may move its task."""
        trial, progress = self.trial, list(progress)
        expected = {
            each.key: each.finish_date
            for each in progress
            if each.finish_date and not (each.done or each.key in trial.state.done)
        }
        others = (replace(x, finish_date=None) if x.key in expected else x for x in progress)
        self.facts += progress_facts(trial.baseline_plan, trial.state, others, on=trial.on)
        self.expected |= expected
        self.hold_expected()

    def hold_expected(self) -> None:
        """Call it again after a step that may move a task into a block."""
        on, expected = self.trial.on, self.expected
        self.facts = [
            fact
            for fact in self.facts
            if not (fact.task in expected and fact.kind in (Kind.FORECAST, Kind.SLIP))
        ]
        stated = [Fact(Kind.FORECAST, on, key, date=day) for key, day in expected.items()]
        if stated and self.trial.state.open_blocks:
            stated = self._around_blocks(stated)
        # Work left is decided after them, and must count after them.
        left = [fact for fact in self.facts if fact.kind == Kind.REMAINING]
        self.facts = [*(f for f in self.facts if f.kind != Kind.REMAINING), *stated, *left]

    def state(self, more: Sequence[Fact] = ()) -> State:
        facts = [*self.facts, *more]
        return self._after([*facts, *self._recoveries(facts)])

    def positions(self, more: Sequence[Fact] = ()) -> dict[str, TaskPosition]:
        return self._positions(self.state(more))

    def news(self) -> list[Fact]:
        """Less each figure that leaves its task as it was, so that a file counts only once."""
        was, now, amended = self.trial.state, self.state(), self._amended()
        fixed = {task.key for task in self.trial.current_plan.tasks if task.fixed_length}

        # An allowance's days can be counted another way and give the same date.
        is_network = self.trial.baseline_plan.method == Method.NETWORK
        stood = {} if is_network else self._positions(amended)

        def is_news(fact: Fact) -> bool:
            if fact.kind not in FIGURES:
                return True
            task = stood.get(fact.task)
            if task and fact.kind == Kind.FORECAST and fact.date == task.finish_date:
                return False
            if len({_figures(state, fact.task) for state in (was, amended, now)}) > 1:
                return True
            return fact.task not in fixed and bool(self.trial.objection(fact))

        recoveries = self._recoveries(self.facts)
        for fact in recoveries:
            self.notes.assumed("A longer duration includes the slip already reported", fact.task)
        news = list(filter(is_news, self.facts))
        if news and len(news) < len(self.facts):
            # A figure may have held its task only by bringing the guard into the report.
            wanted, got = self._positions(now), self._positions(self._after([*news, *recoveries]))
            moved = {key for key in got if got[key].finish_date != wanted[key].finish_date}
            news = [fact for fact in self.facts if fact.task in moved or is_news(fact)]
        return self._dated([*news, *recoveries])

    def _dated(self, facts: Iterable[Fact]) -> list[Fact]:
        return [replace(fact, guard_date=fact.guard_date or self.guard_date) for fact in facts]

    def _after(self, facts: Iterable[Fact]) -> State:
        counted = (fact.in_report(ONE_REPORT) for fact in self.trial.guarded(self._dated(facts)))
        return rules.advance(self.trial.baseline_plan, self.trial.state, counted)

    def _amended(self) -> State:
        return self._after(fact for fact in self.facts if fact.kind == Kind.PLAN_AMENDED)

    def _positions(self, state: State) -> dict[str, TaskPosition]:
        return {each.key: each for each in rules.positions(self.trial.baseline_plan, state)}

    def _around_blocks(self, stated: list[Fact]) -> list[Fact]:
        """An export's finishes leave out what a block costs, so they must not win those days back.

        Nor may they clear it, as a forecast would.
        """
        plan, facts = self.trial.baseline_plan, list[Fact]()
        was = finishes_if_unblocked(plan, self.trial.state)
        while True:  # One finish may move another task clear of the block, or clear the block.
            state = self.state(facts)
            stood, free = self._positions(state), finishes_if_unblocked(plan, state)
            waiting = {fact.task: self.expected[fact.task] for fact in stated}
            ready = {
                key
                for key in waiting
                if stood[key].finish_date == free[key] and not state.open_block(key)
            } or {
                key
                for key, day in waiting.items()
                if day > (free[key] or date.min) and day != was.get(key)
            }
            if not ready:
                break
            facts += [fact for fact in stated if fact.task in ready]
            stated = [fact for fact in stated if fact.task not in ready]
        for key in (key for key, day in waiting.items() if day < (free[key] or day)):
            self.notes.ignored("Earlier finishes for tasks that a block still holds", key)
        slipping = [stood[key] for key, day in waiting.items() if day > (free[key] or day)]
        return facts + self._slips(slipping, facts)

    def _slips(self, tasks: list[TaskPosition], facts: list[Fact]) -> list[Fact]:
        """To their expected finishes. The rest of the report can take up part of a slip."""
        slips: dict[str, Fact] = {}
        for _ in range(MOST_TRIES if tasks else 0):
            state = self.state([*facts, *slips.values()])
            free = finishes_if_unblocked(self.trial.baseline_plan, state)
            gaps = {x.key: self._days_between(x, free[x.key], self.expected[x.key]) for x in tasks}
            if max(gaps.values()) <= 0:
                break
            for key in (key for key in gaps if gaps[key] > 0):
                days = gaps[key] + ((key in slips and slips[key].days) or 0)
                slips[key] = Fact(Kind.SLIP, self.trial.on, key, days=days)
        return list(slips.values())

    def _recoveries(self, facts: Sequence[Fact]) -> list[Fact]:
        """For the absorbed delays of tasks to which the file gives no finish."""
        stated = {fact.task for fact in facts if fact.kind in (*FIGURES, Kind.DONE, Kind.SLIP)}
        absorbed = {key: days for key, days in self.absorbed.items() if key not in stated}
        if not absorbed:
            return []
        state = self._after(facts)
        stood, then = self._positions(self._amended()), self._positions(_less(state, absorbed))
        found = []
        for key, days in absorbed.items():
            # In one report, a follower's figure includes the knock-on.
            whole = self._days_between(then[key], then[key].finish_date, stood[key].finish_date)
            found.append(Fact(Kind.RECOVERY, self.trial.on, key, days=max(days, whole)))
        return found

    def _days_between(self, task: TaskPosition, first: date | None, last: date | None) -> int:
        calendar = self.trial.current_plan.calendar if task.in_working_days else EVERY_DAY
        return calendar.working_days_between(first, last) if first and last else 0


def _less(state: State, days: Mapping[str, int]) -> State:
    return replace(state, spent=state.spent | {k: state.spent.get(k, 0) - days[k] for k in days})


def _figures(state: State, key: str) -> tuple[object, ...]:
    return state.spent.get(key), state.done.get(key), state.forecasts.get(key)
