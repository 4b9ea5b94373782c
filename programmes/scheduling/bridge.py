"""Take tasks or links out of a plan without losing the order that they imposed on the rest."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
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


def overlapped(plan: Plan, key: str, other: str) -> Plan:
    """The plan in which a task has stopped waiting for the `other`.

    It waits for what the other waited for, and what followed it waits for both.
    """
    tasks, days_a_week = {task.key: task for task in plan.tasks}, len(plan.calendar.weekdays)
    task, predecessor = tasks[key], tasks[other]
    # The link's wait goes with it. A lead stays, or the new links would hold more than it did.
    cut = [replace(x, lag_days=min(0, x.lag_days)) for x in task.links if x.predecessor == other]
    if not cut:
        return plan
    inherited = [_joined(x, predecessor, y, days_a_week) for x in predecessor.links for y in cut]
    kept = [link for link in task.links if link.predecessor != other]
    tasks[key] = _relinked(task, [*kept, *inherited], needed=inherited)
    followers = {each.key: each for each in plan.tasks for x in each.links if x.predecessor == key}
    for follower in followers.values():
        outward = [link for link in follower.links if link.predecessor == key]
        passed = [_joined(x, task, y, days_a_week) for x in cut for y in outward]
        tasks[follower.key] = _relinked(follower, [*follower.links, *passed], needed=passed)
    end = tasks.get(plan.end_key)
    if (
        end
        and key in waited_for(tasks, [end.key])
        and other not in waited_for(tasks, [end.key], _is_sure)
    ):
        last = Link(other, LinkKind.FF)
        tasks[end.key] = _relinked(end, [*end.links, last], needed=[last])
    return replace(plan, tasks=tuple(tasks.values()))


def waited_for(
    tasks: Mapping[str, Task], keys: Iterable[str], by: Callable[[Link], bool] = lambda _: True
) -> set[str]:
    """Those tasks, and all that they wait for at any remove, `by` such links alone."""
    found = set(keys)
    queue = list(found)
    for key in queue:
        links = filter(by, tasks[key].links) if key in tasks else ()
        fresh = {link.predecessor for link in links} - found
        found |= fresh
        queue += fresh
    return found


def _is_sure(link: Link) -> bool:
    """Whether its predecessor finishes first, however long either task takes."""
    return link.kind[0] == "F" and link.lag_days >= 0


def _bridged(task: Task, dropped: Task, days_a_week: int) -> Task:
    """A new link is a preference only if both of those that it joins were."""
    links, needed = [], []
    preferred = dropped.soft_links if dropped.key in task.soft_links else ()
    for old in task.links:
        if old.predecessor == dropped.key:
            inward = (x for x in dropped.links if x.predecessor not in (task.key, dropped.key))
            joined = [_joined(link, dropped, old, days_a_week) for link in inward]
            links += joined
            needed += [link for link in joined if link.predecessor not in preferred]
        else:
            links.append(old)
            needed += [] if old.predecessor in task.soft_links else [old]
    soft_links = tuple(dict.fromkeys((*task.soft_links, *preferred)))
    return _relinked(replace(task, soft_links=soft_links), links, needed=needed)


def _relinked(task: Task, links: Iterable[Link], *, needed: Iterable[Link]) -> Task:
    strongest: dict[tuple[str, LinkKind, bool], Link] = {}
    for link in links:
        slot = (link.predecessor, link.kind, link.elapsed)
        if slot not in strongest or link.lag_days > strongest[slot].lag_days:
            strongest[slot] = link
    optional = {slot[0] for slot in strongest} - {link.predecessor for link in needed}
    soft_links = tuple(key for key in task.soft_links if key in optional)
    return replace(task, links=tuple(strongest.values()), soft_links=soft_links)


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
