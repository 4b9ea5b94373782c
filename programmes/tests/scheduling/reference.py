"""A slow scheduler that steps through the calendar and tries things, to check the quick one.

A moment is `(date, MORNING)` or `(date, EVENING)`.
"""

from datetime import timedelta
from functools import cache

MORNING, EVENING = 0, 1
DAY = timedelta(1)


def counts(plan, day, elapsed):
    calendar = plan.calendar
    usual = day.weekday() in calendar.weekdays and day not in calendar.closed_dates
    return elapsed or usual or day in calendar.extra_dates


def next_morning(plan, moment, elapsed):
    day = moment[0] + DAY * moment[1]
    while not counts(plan, day, elapsed):
        day += DAY
    return day, MORNING


def after(plan, moment, days, elapsed):
    """The evening of the last of so many days, or the morning of the first if counting back."""
    for _ in range(days):
        moment = next_morning(plan, moment, elapsed)[0], EVENING
    for _ in range(-days):
        day = moment[0] - DAY * (1 - moment[1])
        while not counts(plan, day, elapsed):
            day -= DAY
        moment = day, MORNING
    return moment


def place(plan, task, start, finishes, delay):
    """Try each start in turn until every bound on the finish is met."""

    def meets(finish, bound):
        return (finish if bound[1] else next_morning(plan, finish, task.elapsed)) >= bound

    if task.duration_days + delay == 0:
        return (max([start, *finishes]),) * 2
    first = next_morning(plan, start, task.elapsed)
    while not all(
        meets(after(plan, first, task.duration_days, task.elapsed), bound)
        if task.duration_days
        else first >= bound
        for bound in finishes
    ):
        first = next_morning(plan, (first[0], EVENING), task.elapsed)
    return first, after(plan, first, task.duration_days + delay, task.elapsed)


def run(plan, delays=None, forced=None):
    """Each task's start and finish. With `forced`, only that task and what follows from it."""
    delays = delays or {}

    @cache
    def times(key):
        task = plan.task(key)
        if forced and key == forced[0]:
            return forced[1]
        starts, finishes = [], []
        for link in task.links:
            if other := times(link.predecessor):
                day, half = other[link.kind[0] == "F"]
                moment = after(plan, (day, half), link.lag_days, False)
                if link.elapsed:
                    moment = day + DAY * link.lag_days, half
                (finishes if link.kind[1] == "F" else starts).append(moment)
        if forced and not starts + finishes:
            return None
        for day in (plan.start_date, task.not_before_date):
            if day and not forced:
                starts.append(next_morning(plan, (day, MORNING), task.elapsed))
        start = max(starts) if starts else (min(finishes)[0] - DAY * 21, MORNING)
        return place(plan, task, start, finishes, delays.get(key, 0))

    return {task.key: found for task in plan.tasks if (found := times(task.key))}


def end(plan, delays=None, forced=None):
    times = run(plan, delays, forced)
    finishes = [finish for key, (_, finish) in times.items() if plan.end_key in ("", key)]
    return max(finishes)[0] if finishes else None


def total_float(plan, key, delays=None):
    """Move the task a day at a time, to find the last place from which the target is met."""
    task, start = plan.task(key), run(plan, delays)[key][0]
    length = task.duration_days + (delays or {}).get(key, 0)

    def end_if_moved(days):
        first = after(plan, start, days, task.elapsed)
        if length:
            first = next_morning(plan, first, task.elapsed)
        elif days < 0 and start[1] == EVENING:
            first = after(plan, first, -1, task.elapsed)[0], EVENING
        return end(plan, delays, (key, (first, after(plan, first, length, task.elapsed))))

    if end_if_moved(0) is None:
        return None
    days = 0
    while end_if_moved(days) <= plan.target_date:
        days += 1
    while end_if_moved(days) > plan.target_date:
        days -= 1
    return days
