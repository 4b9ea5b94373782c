"""A network programme's dates: on its baseline, and with the changes counted so far."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, lru_cache

from programmes.scheduling.amend import amended
from programmes.scheduling.amendments import AddTask, Amendment, ReplaceTask, SetDuration
from programmes.scheduling.network import start_tick
from programmes.scheduling.passes import Dates, Network, day_of, evening
from programmes.scheduling.plan import Plan
from reviews.rules.state import State


@dataclass(frozen=True, slots=True)
class Frame:
    """What slips leave alone. It is shared between calls, so nothing in it may be changed."""

    plan: Plan
    network: Network
    start: int
    # Days by which amendments have lengthened each task, which are own delay.
    growth: list[int]
    baseline: Network
    baseline_dates: Dates
    baseline_target: int


@lru_cache(maxsize=16)
def frame_of(plan: Plan, amendments: tuple[Amendment, ...]) -> Frame:
    """Raises a ValueError if the plan cannot be given dates."""
    current = amended(plan, amendments)
    planned = _first_durations(plan, amendments)
    if amendments:
        # A duration that was filed late completes the baseline; it delays nothing.
        lacking = (t.key for t in plan.tasks if t.duration_days is None and t.key in planned)
        plan = amended(plan, [SetDuration(key, planned[key]) for key in lacking])
    baseline = Network(plan)
    network = Network(current) if amendments else baseline
    start = start_tick(plan, baseline)
    dates = baseline.forward(start, baseline.no_delays, baseline.done)
    growth = [(task.duration_days or 0) - planned.get(task.key, 0) for task in current.tasks]
    target = evening(plan.target_date) if plan.target_date else dates.end
    return Frame(current, network, start, growth, baseline, dates, target)


def _first_durations(plan: Plan, amendments: tuple[Amendment, ...]) -> dict[str, int]:
    filed = [(task.key, task.duration_days) for task in plan.tasks]
    for amendment in amendments:
        match amendment:
            case SetDuration(key, days):
                filed.append((key, days))
            case AddTask(task) | ReplaceTask(task):
                filed.append((task.key, task.duration_days))
    return {key: days for key, days in reversed(filed) if days is not None}


class Forecast:
    """A working copy of the state, by each task's place in the amended playbook."""

    def __init__(self, plan: Plan, state: State) -> None:
        self.frame = frame_of(plan, state.amendments)
        self.network = network = self.frame.network
        self.tasks = self.frame.plan.tasks
        self._state = state
        places = network.places
        self.delays = list(network.no_delays)
        for key, days in state.spent.items():
            if key in places:
                self.delays[places[key]] = max(days, -network.durations[places[key]])
        self.done = network.done | {places[k]: day for k, day in state.done.items() if k in places}
        self.pins = self.done | {places[k]: day for k, day in state.held_to.items() if k in places}
        moved = state.moved_to_date
        self.target = evening(moved) if moved else self.frame.baseline_target

    @cached_property
    def dates(self) -> Dates:
        if self.network is self.frame.baseline and not any(self.delays) and not self.pins:
            return self.frame.baseline_dates
        return self.network.forward(self.frame.start, self.delays, self.pins)

    @property
    def end_date(self) -> date:
        return day_of(self.dates.end)

    @property
    def overrun_days(self) -> int:
        return max(0, (self.dates.end >> 1) - (self.target >> 1))

    def own_delay(self, task: int) -> int:
        return self.delays[task] + self.frame.growth[task]

    def length(self, task: int) -> int:
        return self.network.days_between(task, self.dates.starts[task], self.dates.finishes[task])

    def baseline_finish(self, task: int) -> int:
        """For a task added since the baseline, its finish with no delay of its own."""
        place = self.frame.baseline.places.get(self.network.keys[task])
        if place is None:
            return self.placed(task, -self.frame.growth[task])[1]
        return self.frame.baseline_dates.finishes[place]

    def earliest_finish(self, task: int) -> int:
        """How far back a recovery can bring a task: its baseline, or where amendments put it."""
        finish = min(self.baseline_finish(task), self.dates.finishes[task])
        if task in self.done:
            return finish
        return min(finish, self.placed(task, min(0, -self.frame.growth[task]))[1])

    def placed(self, task: int, delay: int) -> tuple[int, int]:
        """Where the task's links would put it with that delay, done or not."""
        dates = self.dates
        return self.network.place(task, self.frame.start, dates.starts, dates.finishes, delay)

    def set_length(self, task: int, days: int) -> None:
        self.delays[task] = max(0, days) - self.network.durations[task]
        self._place_again(task)

    def each_in_turn(self, tasks: Collection[int]) -> Iterator[int]:
        """Those tasks upstream first, for `set_length`, which is passed on in the same sweep."""
        if not tasks:
            return
        starts, finishes = list(self.dates.starts), list(self.dates.finishes)
        self.dates = Dates(starts, finishes, self.dates.end)
        reached: set[int] = set()
        for task in self.network.order:
            if not reached.isdisjoint(self.network.predecessors[task]):
                self._place_again(task)
                reached.add(task)
            if task in tasks:
                yield task
                reached.add(task)
        self.dates = Dates(starts, finishes, self.network.end_of(finishes))

    def _place_again(self, task: int) -> None:
        placed = self.placed(task, self.delays[task])
        if task in self.pins:
            placed = self.network.pin(task, self.pins[task], placed[1], self.delays[task])
        self.dates.starts[task], self.dates.finishes[task] = placed

    def state(self) -> State:
        keys = self.network.keys
        return replace(
            self._state,
            spent={keys[task]: days for task, days in enumerate(self.delays) if days},
            done={keys[task]: day for task, day in self.done.items()},
            held_to={keys[task]: day for task, day in self.pins.items() if day != self.done[task]},
        )
