"""What the verdicts ask of a way to get the float: `allowance` and `network` both answer it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Protocol

from programmes.scheduling.plan import Plan
from reviews.rules.facts import Fact
from reviews.rules.outcome import OpenBlock, TaskPosition, Unconfirmed
from reviews.rules.state import State

# The state before a report and its amendments, and the day before which it may put no work.
Guarding = tuple[State, date]


@dataclass(frozen=True, slots=True)
class Calculation:
    """The arithmetic of one programme, before any verdict. A task key of "" means none."""

    # Every task of the amended plan, in playbook order. `spent_days` is the task's own delay,
    # including any that a longer duration added.
    positions: tuple[TaskPosition, ...]
    # What must be filed before float can be known, as in "the duration of PERMIT".
    # When anything is missing, nothing below is looked at.
    missing: tuple[str, ...] = ()
    # The baseline's target, or its planned finish where it has none. Never the moved date.
    baseline_target_date: date | None = None
    forecast_date: date | None = None
    # Calendar days from the target in force (`State.moved_to_date`, if set) to a later forecast.
    overrun_days: int = 0
    # With an overrun: the task whose own delay sets the forecast, or PLAN; and who must act,
    # which is the cause unless that is done or is the plan.
    cause: str = ""
    binding_task: str = ""
    # With no overrun: the furthest upstream task that has own delay and exactly no float.
    exhausted_task: str = ""
    # The tasks that set the forecast, upstream first, and the task that would bind next.
    driving_path: tuple[str, ...] = ()
    next_task: str = ""
    # Given even when something is missing.
    blocks: tuple[OpenBlock, ...] = ()

    def position(self, key: str) -> TaskPosition | None:
        return next((each for each in self.positions if each.key == key), None)


class FloatMethod(Protocol):
    """A module of these functions. `plan` is always the baseline, unamended.

    None of them raises for a plan that lacks something: `Calculation.missing` says so instead.
    """

    def apply(
        self, plan: Plan, state: State, facts: Sequence[Fact], /, guard: Guarding | None = None
    ) -> State:
        """Count one report's movements, upstream first. `spent` keeps no zeros.

        The facts share a date, are complete, and name tasks of the amended plan; a task's start
        comes first and its `done` last. None is about a task already done, except a `forecast`,
        which then gives the day on which it really finished. None recovers a fixed-length task.
        """

    def calculate(self, plan: Plan, state: State, /) -> Calculation:
        """Called once in a review."""

    def unconfirmed(
        self, plan: Plan, state: State, standing: Calculation, on: date, /
    ) -> tuple[Unconfirmed, ...]:
        """Open tasks due before `on`, each with the end date if it really finishes on `on`."""

    def added_delay(
        self, plan: Plan, before: State, after: State, standing: Calculation, /
    ) -> dict[str, int]:
        """By task, the calendar days that its new own delay added to an already late forecast.

        `standing` is that of `after`. Called only when it has an overrun and `spent` or
        `amendments` differ between the two states. Empty if `before` was not late.
        """

    def rebaselined(self, plan: Plan, state: State, on: date, target_date: date | None, /) -> Plan:
        """The amended plan with today's forecast as its dates, and finished tasks marked done.

        With no `target_date`, the target is the moved date, or else the later of the baseline's
        target and the forecast.
        """


# Released names.
Standing = Calculation
FloatMethod.standing = FloatMethod.calculate  # type: ignore[attr-defined]
