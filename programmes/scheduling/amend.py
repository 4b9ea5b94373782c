"""Apply amendments to a plan, put them in words, and find those between two plans."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import dropwhile
from typing import assert_never

from programmes.scheduling.amendments import (
    AddTask,
    Amendment,
    CutLink,
    DropTask,
    Overlap,
    Rename,
    ReplaceTask,
    SetCalendar,
    SetChain,
    SetDate,
    SetDuration,
    SetEnd,
    SetFloat,
    SetLink,
    SetOffSite,
    SetOwner,
    SetShortest,
    SetSoftLink,
)
from programmes.scheduling.bridge import leave_out, overlapped
from programmes.scheduling.plan import Link, LinkKind, Method, Plan, Task
from programmes.scheduling.words import count_days

__all__ = ["amended", "describe", "differences", "leave_out"]

DATE_NAMES = {
    "baseline_finish_date": "baseline finish",
    "not_before_date": "earliest start",
    "deadline_date": "hard deadline",
}


def amended(plan: Plan, amendments: Iterable[Amendment]) -> Plan:
    """The plan after each amendment in turn.

    One that names a task the plan lacks does nothing, so history still replays after the change
    that added the task is voided. `check.check_amendments` is what refuses a bad amendment.
    """
    amendments = tuple(amendments)
    if not amendments:
        return plan
    tasks = {task.key: task for task in plan.tasks}
    for amendment in amendments:
        match amendment:
            case SetChain(chain):
                plan = replace(plan, chain=chain)
            case SetCalendar(calendar):
                plan = replace(plan, calendar=calendar)
            case SetEnd(end_key):
                plan = replace(plan, end_key=end_key)
            case AddTask():
                plan = _add(plan, tasks, amendment)
            case DropTask(key):
                plan = leave_out(replace(plan, tasks=tuple(tasks.values())), [key])
                tasks = {task.key: task for task in plan.tasks}
            case Overlap(key, other) if key in tasks and other in tasks:
                plan = overlapped(replace(plan, tasks=tuple(tasks.values())), key, other)
                tasks = {task.key: task for task in plan.tasks}
            case _ if amendment.task in tasks:
                tasks[amendment.task] = _edited(tasks[amendment.task], amendment)
    return replace(plan, tasks=tuple(tasks.values()))


def _add(plan: Plan, tasks: dict[str, Task], amendment: AddTask) -> Plan:
    key = amendment.task
    below = list(dropwhile(lambda other: other != amendment.before, tasks))
    tasks[key] = amendment.added
    for other in below:
        tasks[other] = tasks.pop(other)
    if plan.method is Method.NETWORK:
        for follower in amendment.followers:
            if follower in tasks:
                tasks[follower] = _linked(tasks[follower], Link(key))
        return plan
    chain = plan.chain or ()
    places = [chain.index(follower) for follower in amendment.followers if follower in chain]
    if key in chain or not places:
        return plan
    return replace(plan, chain=(*chain[: min(places)], key, *chain[min(places) :]))


def _edited(task: Task, amendment: Amendment) -> Task:
    match amendment:
        case SetDuration(days=days):
            task = replace(task, duration_days=days)
        case SetLink(link=link):
            task = _linked(task, link)
        case CutLink(predecessor=key):
            task = replace(task, links=tuple(x for x in task.links if x.predecessor != key))
            task = _edited(task, SetSoftLink(task.key, key, soft=False))
        case SetShortest(days=shortest_days):
            task = replace(task, shortest_days=shortest_days)
        case SetSoftLink(predecessor=key, soft=soft):
            others = tuple(other for other in task.soft_links if other != key)
            task = replace(task, soft_links=(*others, key) if soft else others)
        case SetFloat(days=float_days):
            task = replace(task, float_days=float_days)
        case SetDate(field="baseline_finish_date", value=value):
            task = replace(task, baseline_finish_date=value)
        case SetDate(field="not_before_date", value=value):
            task = replace(task, not_before_date=value)
        case SetDate(field="deadline_date", value=value):
            task = replace(task, deadline_date=value)
        case SetOwner(owner=owner, owner_id=owner_id):
            task = replace(task, owner=owner, owner_id=owner_id)
        case SetOffSite(off_site=off_site):
            task = replace(task, off_site=off_site)
        case Rename(name=name):
            task = replace(task, name=name)
        case ReplaceTask(replacement):
            task = replace(replacement, started_date=task.started_date)
    return task


def _linked(task: Task, link: Link) -> Task:
    links = [link if old.predecessor == link.predecessor else old for old in task.links]
    return replace(task, links=tuple(dict.fromkeys([*links, link])))


def describe(amendment: Amendment, plan: Plan | None = None) -> str:
    """The amendment as an instruction, with no full stop: "Make FLOOR take 4 days".

    The tasks of `plan` are called by their names, and any other by its id.
    """

    def name(key: str) -> str:
        task = plan.task(key) if plan else None
        return task.name if task and task.name else key

    match amendment:
        case SetDuration(key, days):
            return f"Make {name(key)} {f'take {count_days(days)}' if days else 'a milestone'}"
        case SetLink(key, link):
            return f"Make {name(key)} {_describe_link(link, name(link.predecessor))}"
        case CutLink(key, predecessor):
            return f"Stop {name(key)} waiting for {name(predecessor)}"
        case Overlap(key, predecessor):
            return f"Let {name(key)} run alongside {name(predecessor)}"
        case SetShortest(key, shortest_days):
            if shortest_days is None:
                return f"Clear {name(key)}'s shortest duration"
            return f"Set {name(key)}'s shortest duration to {count_days(shortest_days)}"
        case SetSoftLink(key, predecessor, soft):
            wait = f"{name(key)}'s wait for {name(predecessor)}"
            return f"Mark {wait} as {'only a preference' if soft else 'needed'}"
        case SetFloat(key, float_days):
            if float_days is None:
                return f"Mark {name(key)}'s float as not on file"
            return f"Give {name(key)} {count_days(float_days)} of float"
        case SetDate(key, field, value):
            what = f"{name(key)}'s {DATE_NAMES[field]}"
            return f"Set {what} to {value}" if value else f"Clear {what}"
        case SetOwner(key, owner):
            return f"Give {name(key)} to {owner}" if owner else f"Leave {name(key)} with no owner"
        case SetOffSite(key, off_site):
            return f"Mark {name(key)} as {'off' if off_site else 'on'} site"
        case Rename(key, new_name):
            return f"Rename {key if name(key) == new_name else name(key)} to “{new_name}”"
        case AddTask():
            return _describe_addition(amendment, name)
        case DropTask(key):
            return f"Drop {name(key)}"
        case ReplaceTask():
            return f"Update the details of {name(amendment.task)}"
        case SetEnd(key):
            return f"End the programme at {name(key) or 'the latest finish of all'}"
        case SetChain(chain):
            if chain is None:
                return "Mark the dependency map as not on file"
            return f"Set the dependency chain to {' -> '.join(map(name, chain)) or 'none'}"
        case SetCalendar(calendar):
            return f"Work {calendar}"
        case _:
            assert_never(amendment)


def _describe_link(link: Link, predecessor: str) -> str:
    waits = "start" if link.kind in (LinkKind.FS, LinkKind.SS) else "finish"
    event = "finishes" if link.kind in (LinkKind.FS, LinkKind.FF) else "starts"
    lag = count_days(abs(link.lag_days), "calendar" if link.elapsed else "")
    when = "once" if not link.lag_days else f"{lag} {'after' if link.lag_days > 0 else 'before'}"
    return f"{waits} {when} {predecessor} {event}"


def _describe_addition(amendment: AddTask, name: Callable[[str], str]) -> str:
    task = amendment.added
    parts = [f"Add {task.key} ({task.name})" if task.name else f"Add {task.key}"]
    if task.duration_days:
        parts.append(f"taking {count_days(task.duration_days, 'calendar' if task.elapsed else '')}")
    if task.links:
        parts.append("after " + " and ".join(name(link.predecessor) for link in task.links))
    if amendment.followers:
        parts.append("before " + " and ".join(map(name, amendment.followers)))
    return ", ".join(parts)


def differences(old: Plan, new: Plan) -> list[Amendment]:
    """Amendments that give `old` the tasks, end, chain and calendar of `new`.

    A new order of tasks or links is no difference, nor is an actual start. Links are cut before
    any is added, so that reversing one does not pass through a loop.
    """
    wanted = {task.key: task for task in new.tasks}
    dropped = [task.key for task in old.tasks if task.key not in wanted]
    left = leave_out(old, dropped)
    kept = {task.key: task for task in left.tasks}
    edits = [edit for key, task in kept.items() for edit in _task_differences(task, wanted[key])]
    found: list[Amendment] = [DropTask(key) for key in dropped]
    found += [edit for edit in edits if isinstance(edit, CutLink)]
    found += _additions(wanted, kept)
    found += [edit for edit in edits if not isinstance(edit, CutLink)]
    if new.end_key != left.end_key:
        found.append(SetEnd(new.end_key))
    if new.chain != left.chain:
        found.append(SetChain(new.chain))
    if new.calendar != left.calendar:
        found.append(SetCalendar(new.calendar))
    return found


def _additions(wanted: dict[str, Task], kept: dict[str, Task]) -> Iterator[AddTask]:
    """Each new task, placed above the next row that is in the plan by then."""
    keys, present = list(wanted), set(kept)
    for task in _upstream_first(wanted, kept):
        below = (key for key in keys[keys.index(task.key) :] if key in present)
        yield AddTask(task, before=next(below, ""))
        present.add(task.key)


def _upstream_first(wanted: dict[str, Task], kept: dict[str, Task]) -> list[Task]:
    added = {key: task for key, task in wanted.items() if key not in kept}
    waits = {key: [link.predecessor for link in task.links] for key, task in added.items()}
    try:
        return [added[key] for key in TopologicalSorter(waits).static_order() if key in added]
    except CycleError:
        return list(added.values())  # The plan check names the loop.


def _task_differences(old: Task, new: Task) -> list[Amendment]:
    new = replace(new, started_date=old.started_date)
    if old == new:
        return []
    edits = list(_named_edits(old, new))
    for edit in edits:
        old = _edited(old, edit)
    reordered = replace(old, links=new.links, soft_links=new.soft_links)
    if set(old.links) != set(new.links) or reordered != new:
        edits.append(ReplaceTask(new))
    return edits


def _named_edits(old: Task, new: Task) -> Iterator[Amendment]:
    key = new.key
    if old.name != new.name:
        yield Rename(key, new.name)
    if (old.owner, old.owner_id) != (new.owner, new.owner_id):
        yield SetOwner(key, new.owner, new.owner_id)
    if old.off_site != new.off_site:
        yield SetOffSite(key, new.off_site)
    if new.duration_days not in (None, old.duration_days):
        yield SetDuration(key, new.duration_days or 0)
    if old.float_days != new.float_days:
        yield SetFloat(key, new.float_days)
    for field in ("baseline_finish_date", "not_before_date", "deadline_date"):
        if getattr(old, field) != getattr(new, field):
            yield SetDate(key, field, getattr(new, field))
    still_waits = {link.predecessor for link in new.links}
    for predecessor in dict.fromkeys(link.predecessor for link in old.links):
        if predecessor not in still_waits:
            yield CutLink(key, predecessor)
    yield from (SetLink(key, link) for link in new.links if link not in old.links)
    if old.shortest_days != new.shortest_days:
        yield SetShortest(key, new.shortest_days)
    for predecessor in dict.fromkeys(link.predecessor for link in new.links):
        if (soft := predecessor in new.soft_links) != (predecessor in old.soft_links):
            yield SetSoftLink(key, predecessor, soft)
