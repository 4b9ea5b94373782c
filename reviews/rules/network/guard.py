"""No work in the past: a change may bring nothing forward to before the day on which it is made."""

from datetime import date

from programmes.scheduling.passes import day_of, morning
from reviews.rules.network.forecast import Forecast


class Guard:
    def __init__(self, before: Forecast, day: date) -> None:
        self._before, self._day = before, day

    def hold_start(self, forecast: Forecast, task: int) -> None:
        """For a task that has not begun."""
        was = self._before.network.places.get(forecast.network.keys[task])
        floor = self._day if was is None else min(self._day, day_of(self._before.dates.starts[was]))
        if day_of(forecast.dates.starts[task]) < floor:
            forecast.hold_back(task, floor)

    def hold_finish(self, forecast: Forecast, task: int) -> int:
        """For an open task. Gives the days by which it had to be made longer."""
        network, finish = forecast.network, forecast.dates.finishes[task]
        was = self._before.network.places.get(network.keys[task])
        if was is None or finish >= morning(self._day):
            return 0
        floor = min(
            self._before.dates.finishes[was], network.evening_after(task, morning(self._day), 1)
        )
        delay = forecast.delays[task]
        # More than once only where giving it a length moves its start.
        while day_of(finish := forecast.dates.finishes[task]) < day_of(floor):
            days = max(1, network.worked_between(task, finish, floor | 1))
            forecast.set_length(task, forecast.length(task) + days)
        return forecast.delays[task] - delay
