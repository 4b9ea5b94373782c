"""A network programme's dates: on its baseline, and with the changes counted so far."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, lru_cache

from programmes.scheduling.amend import amended
from programmes.scheduling.amendments import AddTask, Amendment, ReplaceTask, SetDuration
from programmes.scheduling.network import start_tick
from programmes.scheduling.passes import EVER, Dates, Edges, Network, day_of, evening, morning
from programmes.scheduling.plan import Plan
from reviews.rules.blocks import spans_holding, spans_of
from reviews.rules.network.live import LiveNetwork, linked
from reviews.rules.network.shares import Share, shares_of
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


# A review counts the news of a hundred programmes before it judges any of them.
@lru_cache(maxsize=128)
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

    def __init__(
        self, plan: Plan, state: State, starting: Collection[str] = (), frame: Frame | None = None
    ) -> None:
        """`starting` has the tasks that are about to be told to `begin`."""
        self._plan = plan
        self.frame = frame or frame_of(plan, state.amendments)
        self.network = network = self.frame.network
        self.tasks = self.frame.plan.tasks
        self.reported = state
        places = network.places
        self.delays = list(network.no_delays)
        for key, days in state.spent.items():
            if key in places:
                self.delays[places[key]] = max(days, -network.durations[places[key]])
        self.done = network.done | {places[k]: day for k, day in state.done.items() if k in places}
        self.pins = self.done | {places[k]: day for k, day in state.held_to.items() if k in places}
        moved = state.moved_to_date
        self.target = evening(moved) if moved else self.frame.baseline_target
        self.started = {places[k]: day for k, day in state.started.items() if k in places}
        self.promised = {
            places[k]: morning(day) for k, day in state.will_start.items() if k in places
        }
        self.floors = {places[k]: day for k, day in state.not_before.items() if k in places}
        self.inherited_days = {places[k]: n for k, n in state.inherited_days.items() if k in places}
        # `network` places the tasks. `links` is the same with no start, promise or block in it.
        self.links = network
        if (
            starting
            or self.started
            or self.promised
            or self.floors
            or state.blocks
            or network.started
        ):
            self._go_live({places[key] for key in starting})

    def _go_live(self, starting: Collection[int] = ()) -> None:
        state, plain = self.reported, self.frame.network
        started = plain.started | {task: morning(day) for task, day in self.started.items()}
        floors = {task: morning(day) for task, day in self.floors.items()}
        self.links = linked(plain, self._amended_dates, self.planned, {*started, *starting}, floors)
        named = {plain.places[each.task] for each in state.blocks if each.task in plain.places}
        spans = [spans_holding(state, row) if state.blocks else [] for row in self.tasks]
        resumes = {t: morning(max(end for _, end in spans_of(state, plain.keys[t]))) for t in named}
        self.network = live = LiveNetwork(self.links, spans, resumes)
        live.started = started
        for task, tick in self.promised.items():
            live.not_before[task] = max(live.not_before[task], tick)

    def with_state(self, state: State) -> "Forecast":
        return Forecast(self._plan, state)

    def with_frame(self, frame: Frame) -> "Forecast":
        """The same news on other durations and links."""
        return Forecast(self._plan, self.reported, frame=frame)

    @cached_property
    def _amended_dates(self) -> Dates:
        """With no task's own delay in them, as a longer duration is."""
        frame, network = self.frame, self.frame.network
        if network is frame.baseline:
            return frame.baseline_dates
        return network.forward(frame.start, [min(0, -days) for days in frame.growth], network.done)

    @cached_property
    def planned(self) -> Dates:
        """The baseline's dates, or where amendments put a task if that is earlier."""
        frame, network, dates = self.frame, self.frame.network, self._amended_dates
        if network is frame.baseline:
            return dates
        dates = Dates(list(dates.starts), list(dates.finishes), dates.end)
        for key, task in network.places.items():
            if (was := frame.baseline.places.get(key)) is not None:
                dates.starts[task] = min(dates.starts[task], frame.baseline_dates.starts[was])
                dates.finishes[task] = min(dates.finishes[task], frame.baseline_dates.finishes[was])
        return dates

    @cached_property
    def shares(self) -> dict[int, Share]:
        return shares_of(self)

    @cached_property
    def lengthened(self) -> list[int]:
        """As `delays`, with the days that blocks have added to open tasks."""
        days = list(self.delays)
        for task, share in self.shares.items():
            days[task] += share.lost
        return days

    def open_edges(self) -> Edges:
        """The links along which a delay can still pass."""
        edges = [
            [] if task in self.done else links for task, links in enumerate(self.network.edges)
        ]
        for task in self.network.started:
            edges[task] = [edge for edge in edges[task] if edge[2]]
        return edges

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
        share = self.shares.get(task)
        return self.delays[task] + self.frame.growth[task] + (share.own if share else 0)

    def stopped_days(self, task: int) -> int:
        return self.shares[task].stopped if task in self.shares else 0

    def span(self, task: int) -> int:
        return self.network.days_between(task, self.dates.starts[task], self.dates.finishes[task])

    def length(self, task: int) -> int:
        """The days of its span on which it is worked on."""
        if task in self.done:
            return self.span(task)
        return self.network.worked_between(task, self.dates.starts[task], self.dates.finishes[task])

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
        start = self.dates.starts[task]
        is_a_moment = start == self.dates.finishes[task] and task not in self.done
        if days > 0 and is_a_moment and spans_of(self.reported, self.network.keys[task]):
            # A milestone's work begins where its block has left it, not where it was first due.
            self.promise(task, day_of(start + 1))
        was, self.delays[task] = self.delays[task], max(0, days) - self.network.durations[task]
        if task in self.network.started:
            # A link to its finish had already made it longer.
            unheld = self.network.from_start(task, start, EVER, was)[1]
            held = max(unheld, self.network.held_until(task, self.dates))
            stretch = self.network.worked_between(task, unheld, held)
            self.inherit(task, min(stretch, self.delays[task] - was))
        self._place_again(task)

    def inherit(self, task: int, days: int) -> None:
        """So many of the days added to a task that has begun only leave it where it stood."""
        days = min(self.inherited_days.get(task, 0) + days, self.days_outrun(task))
        if days > self.inherited_days.get(task, 0):
            self.inherited_days[task] = days

    def by_links(self, task: int) -> int:
        """Where its links alone would start a task."""
        dates = self.dates
        return self.links.place(
            task, self.frame.start, dates.starts, dates.finishes, self.delays[task]
        )[0]

    def days_outrun(self, task: int) -> int:
        """The delay that a task would have inherited, had it not started first."""
        start = max(self.dates.starts[task], self.planned.starts[task])
        return max(0, self.network.days_between(task, start, self.by_links(task)))

    def begin(self, task: int, day: date) -> None:
        self.started[task], self.network.started[task] = day, morning(day)
        self._place_again(task)

    def promise(self, task: int, day: date) -> None:
        self.promised[task] = morning(day)
        self._set_earliest_start(task)

    def hold_back(self, task: int, day: date) -> None:
        self.floors[task] = day
        self._set_earliest_start(task)

    def _set_earliest_start(self, task: int) -> None:
        if self.network is self.frame.network:
            self._go_live()
        if task in self.floors:
            self.links.not_before[task] = max(
                self.links.not_before[task], morning(self.floors[task])
            )
        self.network.not_before[task] = max(
            self.links.not_before[task], self.promised.get(task, EVER)
        )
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
            self.reported,
            spent={keys[task]: days for task, days in enumerate(self.delays) if days},
            done={keys[task]: day for task, day in self.done.items()},
            held_to={keys[task]: day for task, day in self.pins.items() if day != self.done[task]},
            started={keys[task]: day for task, day in self.started.items()},
            will_start={keys[task]: day_of(tick) for task, tick in self.promised.items()},
            not_before={keys[task]: day for task, day in self.floors.items()},
            inherited_days={keys[task]: days for task, days in self.inherited_days.items()},
        )
