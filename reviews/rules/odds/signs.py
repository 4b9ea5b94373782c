"""What the odds look at: a few numbers that say how a programme has been going."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from statistics import fmean

from programmes.scheduling.words import count_days, counted
from reviews.rules.outcome import Outcome, TaskPosition

# A task is tight if it was planned with no more than this share of the plan's length to spare.
TIGHT = 0.05
# Past this, more lateness says no more about what is still to come.
MOST_LATENESS = 0.5


@dataclass(frozen=True, slots=True)
class Signs:
    """Days are calendar days."""

    on: date
    target_date: date
    # The forecast, or the date that follows if an unconfirmed task is really still open.
    forecast_date: date
    # Up to that date, from `on` and from the first day of the plan.
    days_left: int
    days_in_all: int
    tasks: int
    behind: int
    ahead: int
    mean_days_behind: float
    tight_share: float
    work_is_done: bool = False
    takes_silence_for_delay: bool = False

    @property
    def due_date(self) -> date:
        """The first date that can be missed: the forecast, or the target if that comes sooner."""
        return min(self.forecast_date, self.target_date)

    @property
    def days_in_hand(self) -> int:
        return (self.target_date - self.forecast_date).days

    @property
    def is_slipping(self) -> bool:
        return self.days_in_hand < 0

    @property
    def net_share_behind(self) -> float:
        return (self.behind - self.ahead) / self.tasks

    @property
    def lateness(self) -> float:
        """How far the average task is behind, as a share of the time left."""
        return min(max(self.mean_days_behind / self.days_left, 0), MOST_LATENESS)

    def __str__(self) -> str:
        if self.work_is_done:
            return "its work is done"
        if self.on > self.target_date:
            return "its target has passed"
        progress = f"{self.behind or 'none'} of its {counted(self.tasks, 'task')} "
        progress += "are behind plan" if self.behind > 1 else "is behind plan"
        if self.ahead:
            progress += f" and {self.ahead} ahead"
        spare = count_days(abs(self.days_in_hand)) if self.days_in_hand else "no day"
        spare += " to win back" if self.is_slipping else " in hand"
        said = f"{progress}, with {spare} and {count_days(self.days_left)} of work left"
        return said + ", if its unconfirmed work is still open" * self.takes_silence_for_delay


def signs_of(
    outcome: Outcome, on: date, end_key: str = "", first: Iterable[TaskPosition] = ()
) -> Signs | None:
    """None for a programme that is complete, is blocked or cannot be judged.

    `first` has the tasks as first planned, since re-baselining makes no programme safer.
    """
    target_date, forecast_date = outcome.target_date, outcome.forecast_date
    planned = {task.key: task for task in first if task.baseline_finish_date}
    dated = [
        (was, was.baseline_finish_date, task.finish_date)
        for task in outcome.positions
        if (was := planned.get(task.key, task)).baseline_finish_date and task.finish_date
    ]
    if not (target_date and forecast_date and dated) or outcome.blocked or outcome.is_complete:
        return None
    ending = [task for task in outcome.positions if task.key == end_key] or outcome.positions
    # Allowances may all be done long before the date, which then says nothing of the opening.
    last_date = max(task.finish_date or date.min for task in ending)
    work_is_done = forecast_date <= min(on, last_date) and all(task.done for task in ending)
    if not work_is_done:
        if_open = (task.would_end_date for task in outcome.unconfirmed if task.would_end_date)
        forecast_date = max(forecast_date, on, *if_open)

    overdue = {task.task for task in outcome.unconfirmed if not task.not_started}
    gaps = [((on if task.key in overdue else now) - was).days for task, was, now in dated]
    first_date = min(task.baseline_start_date or was for task, was, _ in dated)
    planned_days = (max(was for _, was, _ in dated) - first_date).days + 1
    has_starts = any(task.baseline_start_date for task, _, _ in dated)
    days_left = max(1, (forecast_date - (max(on, first_date) if has_starts else on)).days + 1)
    return Signs(
        on=on,
        target_date=target_date,
        forecast_date=forecast_date,
        days_left=days_left,
        days_in_all=max(days_left, (forecast_date - first_date).days + 1),
        tasks=len(gaps),
        behind=sum(days > 0 for days in gaps),
        ahead=sum(days < 0 for days in gaps),
        mean_days_behind=fmean(gaps),
        tight_share=_tight_share([task for task, _, _ in dated], planned_days),
        work_is_done=work_is_done,
        takes_silence_for_delay=bool(outcome.unconfirmed),
    )


def _tight_share(tasks: list[TaskPosition], planned_days: int) -> float:
    """Where most tasks are tight, as in a single chain, nearly every delay reaches the end."""
    floats = [task.baseline_float_days for task in tasks if task.baseline_float_days is not None]
    limit = min(floats, default=0) + TIGHT * planned_days
    return sum(days <= limit for days in floats) / len(tasks)
