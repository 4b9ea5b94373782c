"""Tell which tasks of two plans are the same work, where their ids differ."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from programmes.scheduling.plan import Plan, Task


def in_terms_of(own: Plan, old: Plan, new: Plan) -> tuple[Plan, Plan]:
    """Two revisions with the programme's ids.

    An id that the playbook has changed, or a step already added by hand, is then no new task.
    """
    old = _rekeyed(old, _namesakes(old, own))
    new = _rekeyed(new, _namesakes(new, old))
    by_hand = replace(own, tasks=tuple(task for task in own.tasks if not old.task(task.key)))
    found = _namesakes(new, by_hand)
    return old, _rekeyed(new, {key: theirs for key, theirs in found.items() if not old.task(key)})


def _namesakes(plan: Plan, other: Plan) -> dict[str, str]:
    """For each id that only `plan` has, the one that only `other` has under the same name."""
    ours = _by_name(task for task in plan.tasks if not other.task(task.key))
    theirs = _by_name(task for task in other.tasks if not plan.task(task.key))
    return {key: theirs[name] for name, key in ours.items() if name in theirs}


def _by_name(tasks: Iterable[Task]) -> dict[str, str]:
    named = [(" ".join(task.name.casefold().split()), task.key) for task in tasks]
    counts = Counter(name for name, _ in named)
    return {name: key for name, key in named if name and counts[name] == 1}


def _rekeyed(plan: Plan, keys: Mapping[str, str]) -> Plan:
    def to(key: str) -> str:
        return keys.get(key, key)

    if not keys:
        return plan
    tasks = tuple(
        replace(
            task,
            key=to(task.key),
            links=tuple(replace(link, predecessor=to(link.predecessor)) for link in task.links),
            soft_links=tuple(map(to, task.soft_links)),
        )
        for task in plan.tasks
    )
    chain = plan.chain and tuple(map(to, plan.chain))
    return replace(plan, tasks=tasks, end_key=to(plan.end_key), chain=chain)
