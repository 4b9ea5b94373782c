"""Float against hard deadlines, which MS Project and P6 fold into the total float they show."""

from programmes.scheduling.network import schedule, start_tick
from programmes.scheduling.passes import Network, day_of, morning
from programmes.scheduling.plan import Link, LinkKind, Plan, Task

ALL_DEADLINES = "(deadlines)"


def deadline_floats(plan: Plan) -> dict[str, int]:
    """How far each task can move before it, or one that follows it, misses a deadline.

    The deadlines become links to one last day, each with the lag that is left until then.
    """
    deadlines = {t.key: t.deadline_date for t in plan.tasks if t.deadline_date and not t.done_date}
    if not deadlines:
        return {}
    network = Network(plan)
    start = start_tick(plan, network)
    finishes = network.forward(start, network.no_delays, network.done).finishes
    last_day = max(deadlines.values())
    links = []
    for key, deadline in deadlines.items():
        finish = finishes[network.places[key]]
        # A milestone at the start of a day moves by whole days, so it has until a day's start.
        kind = LinkKind.FS if finish == morning(day_of(finish)) else LinkKind.FF
        links.append(Link(key, kind, (last_day - deadline).days, elapsed=True))
    end = Task(ALL_DEADLINES, duration_days=1, elapsed=True, links=tuple(links))
    bound = Plan(
        (*plan.tasks, end),
        start_date=day_of(start),
        target_date=last_day,
        calendar=plan.calendar,
        end_key=end.key,
    )
    floats = {key: timing.total_float_days for key, timing in schedule(bound).tasks.items()}
    return {key: days for key, days in floats.items() if days is not None and key != end.key}
