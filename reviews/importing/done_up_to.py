"""What must have happened on a programme for some of its tasks to be done."""

from collections.abc import Iterable
from datetime import date

from programmes.formats.imported import Progress
from programmes.scheduling.plan import LinkKind, Method, Plan
from reviews import rules


def implied_progress(plan: Plan, done: Iterable[str], *, today: date) -> dict[str, Progress]:
    """All that had to finish first is done, and all that had only to start has started."""
    if plan.method == Method.ALLOWANCE:
        return {key: Progress(key, done=True) for key in _up_the_chain(plan, done)}
    tasks = {task.key: task for task in plan.tasks}
    planned = {x.key: x for x in rules.positions(plan, rules.opening_state(plan, manager=""))}
    # Each is a task, and whether it is its finish or only its start that has come.
    events = dict.fromkeys((key, True) for key in done)
    waiting = list(events)
    for key, has_finished in waiting:
        reached = planned[key].finish_date if has_finished else planned[key].start_date
        for link in tasks[key].links:
            if link.kind in (LinkKind.FF, LinkKind.SF) and not has_finished:
                continue
            other = planned[link.predecessor]
            ends = [True, False] if link.kind in (LinkKind.FS, LinkKind.FF) else [False]
            if link.lag_days < 0 and reached:
                # With a lead, a task may be done before the one that it follows.
                days = {True: other.finish_date, False: other.start_date}
                ends = [end for end in ends if (days[end] or date.max) <= reached]
            if ends and (event := (other.key, ends[0])) not in events:
                events[event] = None
                waiting.append(event)

    def progress(key: str) -> Progress:
        if (key, True) in events or tasks[key].duration_days == 0:
            return Progress(key, done=True)
        return Progress(key, started_date=min(planned[key].start_date or today, today))

    return {key: progress(key) for key, _ in events}


def _up_the_chain(plan: Plan, done: Iterable[str]) -> list[str]:
    keys = list(done)
    chain = [key for key in plan.chain or () if plan.task(key)]
    last = max((chain.index(key) for key in keys if key in chain), default=0)
    return [*keys, *chain[:last]]
