"""Leave tasks out of a plan without losing the order that they imposed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from programmes.scheduling.plan import Link, LinkKind, Plan, Task


def leave_out(plan: Plan, keys: Iterable[str]) -> Plan:
    """The plan without those tasks. What waited for one waits for its predecessors instead.

    A task left out takes no time, and the lags on either side of it add up. Leaving out the
    named end is for the plan check to refuse.
    """
    tasks = {task.key: task for task in plan.tasks}
    gone = set(keys) & tasks.keys()
    if not gone:
        return plan
    followers = defaultdict(set)
    for task in plan.tasks:
        for link in task.links:
            followers[link.predecessor].add(task.key)
    for key in [key for key in tasks if key in gone]:
        dropped = tasks.pop(key)
        for follower in followers[key] & tasks.keys():
            tasks[follower] = _bridged(tasks[follower], dropped, len(plan.calendar.weekdays))
            for link in dropped.links:
                followers[link.predecessor].add(follower)
    chain = plan.chain and tuple(key for key in plan.chain if key not in gone)
    return replace(plan, tasks=tuple(tasks.values()), chain=chain)


def _bridged(task: Task, dropped: Task, days_a_week: int) -> Task:
    strongest: dict[tuple[str, LinkKind, bool], Link] = {}
    for old in task.links:
        links = [old]
        if old.predecessor == dropped.key:
            inward = (x for x in dropped.links if x.predecessor not in (task.key, dropped.key))
            links = [_joined(link, dropped, old, days_a_week) for link in inward]
        for link in links:
            slot = (link.predecessor, link.kind, link.elapsed)
            if slot not in strongest or link.lag_days > strongest[slot].lag_days:
                strongest[slot] = link
    return replace(task, links=tuple(strongest.values()))


def _joined(inward: Link, dropped: Task, outward: Link, days_a_week: int) -> Link:
    lags = [(inward.lag_days, inward.elapsed), (outward.lag_days, outward.elapsed)]
    if inward.kind[1] == "F" and outward.kind[0] == "S":
        # The follower could start this long before the finish that was held, and still can.
        lags.append((-(dropped.duration_days or 0), dropped.elapsed))
    working = sum(days for days, elapsed in lags if not elapsed)
    calendar = sum(days for days, elapsed in lags if elapsed)
    kind = LinkKind(inward.kind[0] + outward.kind[1])
    if calendar and not working:
        return Link(inward.predecessor, kind, calendar, elapsed=True)
    # A link has one unit, so a mixed lag becomes the working days that it usually holds.
    return Link(inward.predecessor, kind, working + calendar * days_a_week // 7)
