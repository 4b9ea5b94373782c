"""Which of a network's open blocks hold the date, and when the others will."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from programmes.scheduling import floats
from programmes.scheduling.passes import NEVER, day_of, morning
from reviews.rules.blocks import open_block
from reviews.rules.kinds import SITE
from reviews.rules.network.forecast import Forecast
from reviews.rules.outcome import OpenBlock, TaskPosition


def open_blocks(forecast: Forecast, positions: Sequence[TaskPosition]) -> tuple[OpenBlock, ...]:
    state, calendar = forecast.reported, forecast.frame.plan.calendar
    site, found = state.open_block(SITE), []
    if site:
        found.append(open_block(site, positions, state, calendar=calendar))
    if not (named := [each for each in state.open_blocks if each is not site]):
        return tuple(found)
    free = forecast.with_state(
        replace(state, blocks=tuple(b for b in state.blocks if b not in named))
    )
    spare, spare_if_free = _spare_days(forecast), _spare_days(free)
    has_moved = forecast.end_date > free.end_date
    for block in named:
        task = forecast.network.places[block.task]
        days = spare[task]
        found.append(
            open_block(
                block,
                positions,
                state,
                calendar=None if forecast.tasks[task].elapsed else calendar,
                # Once its float is all spent it is on the path, but it moves the date a day later.
                critical=spare_if_free[task] == 0 or (days == 0 and has_moved),
                moves_from_date=None if days is None else _moves_from(forecast, task, days),
            )
        )
    return tuple(found)


def _spare_days(forecast: Forecast) -> list[int | None]:
    """How many more days each task can lose, from today, before the forecast end moves."""
    network, dates = forecast.network, forecast.dates
    late = network.backward(dates.end, forecast.lengthened, forecast.open_edges())
    spare = floats.total_floats(
        network, dates, dates.end, forecast.lengthened, forecast.open_edges()
    )
    today = morning(forecast.reported.today)
    for task, finish in enumerate(late.finishes):
        if dates.starts[task] < today or task in network.started:
            # Its start is behind it, so only what waits for its finish can be moved.
            is_needed = finish < NEVER
            spare[task] = (
                network.days_between(task, dates.finishes[task], finish) if is_needed else None
            )
    return [days and max(0, days) for days in spare]


def _moves_from(forecast: Forecast, task: int, spare_days: int) -> date:
    """The morning after it has lost one day more than it can spare."""
    first = max(morning(forecast.reported.today), forecast.dates.starts[task] & ~1)
    return day_of(forecast.network.evening_after(task, first, spare_days + 1)) + timedelta(1)
