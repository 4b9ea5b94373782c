"""The forecast of one state, by either float method, and what it would be without some delays."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from datetime import date, timedelta
from functools import cached_property

from programmes.scheduling.passes import day_of
from programmes.scheduling.plan import Method, Plan, Task
from reviews.rules import allowance, network
from reviews.rules.kinds import SITE
from reviews.rules.network.cause import hindsight
from reviews.rules.network.forecast import Forecast
from reviews.rules.plans import current_plan
from reviews.rules.state import State


class Gauge(ABC):
    """Only `end` and `task` may be asked of one that has no forecast, or is complete."""

    def __init__(self, plan: Plan, state: State) -> None:
        self.plan, self.state = plan, state

    @property
    def end(self) -> date | None:
        """As a reading gives it: the day of completion, or the forecast if there can be one."""
        return self.state.complete_date or self._forecast_date

    @property
    @abstractmethod
    def _forecast_date(self) -> date | None: ...

    def task(self, key: str) -> Task | None:
        return current_plan(self.plan, self.state).task(key)

    @abstractmethod
    def own_days(self, key: str) -> int: ...

    @abstractmethod
    def end_without(self, delays: Mapping[str, int]) -> date:
        """Had those tasks not had those days of their own. `SITE` takes back every stoppage."""

    @abstractmethod
    def rank(self, key: str) -> int:
        """Lower for a task that is further upstream."""

    def steps_between(self, first: date, last: date) -> int:
        """The days by which a delay can move the date, so that a weekend is not taken for one."""
        return (last - first).days


def gauge_of(plan: Plan, state: State) -> Gauge:
    return _Network(plan, state) if plan.method == Method.NETWORK else _Allowance(plan, state)


class _Network(Gauge):
    def __init__(self, plan: Plan, state: State) -> None:
        super().__init__(plan, state)
        self._known = network.forecast_if_known(plan, state)

    @property
    def _forecast(self) -> Forecast:
        assert self._known is not None
        return self._known

    @property
    def _forecast_date(self) -> date | None:
        return self._known.end_date if self._known else None

    def own_days(self, key: str) -> int:
        place = self._forecast.network.places.get(key)
        return 0 if place is None else self._forecast.own_delay(place)

    def end_without(self, delays: Mapping[str, int]) -> date:
        places = self._forecast.network.places
        taken_back = {places[key]: days for key, days in delays.items() if key in places}
        return day_of(hindsight(self._forecast, taken_back, no_stoppage=SITE in delays).end)

    @cached_property
    def _ranks(self) -> dict[str, int]:
        if self._known is None:
            return {}
        links = self._known.frame.network
        return {links.keys[task]: rank for rank, task in enumerate(links.order)}

    def rank(self, key: str) -> int:
        return self._ranks.get(key, -1)

    def steps_between(self, first: date, last: date) -> int:
        return self._forecast.frame.plan.calendar.working_days_between(first, last)


class _Allowance(Gauge):
    def __init__(self, plan: Plan, state: State) -> None:
        super().__init__(plan, state)
        self._calculation = allowance.calculate(plan, state)

    @property
    def _forecast_date(self) -> date | None:
        return self._calculation.forecast_date

    def own_days(self, key: str) -> int:
        position = self._calculation.position(key)
        return position.own_days if position else 0

    def end_without(self, delays: Mapping[str, int]) -> date:
        finished = {task.key for task in self.plan.tasks if task.done_date}
        floats = (
            each.float_days + delays.get(each.key, 0) + (each.stopped_days if SITE in delays else 0)
            for each in self._calculation.positions
            if each.float_days is not None and each.key not in finished
        )
        overrun_days = allowance.overrun_of(self.plan, self.state, min(floats, default=0))
        assert self._forecast_date is not None
        return self._forecast_date + timedelta(overrun_days - self._calculation.overrun_days)

    def rank(self, key: str) -> int:
        chain = self.plan.chain or ()
        return chain.index(key) if key in chain else len(chain)
