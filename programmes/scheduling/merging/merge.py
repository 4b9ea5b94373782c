"""The three-way merge: which tasks come and go, and the amendments that result."""

from dataclasses import replace

from programmes.scheduling.amend import amended, differences, leave_out
from programmes.scheduling.amendments import (
    Amendment,
    CutLink,
    ReplaceTask,
    SetDuration,
    SetEnd,
    SetLink,
)
from programmes.scheduling.merging.links import LinkMerger, passed_over
from programmes.scheduling.merging.matching import in_terms_of
from programmes.scheduling.merging.tasks import TaskMerger, is_edited
from programmes.scheduling.merging.values import Merge, Remark, Running, called
from programmes.scheduling.plan import Method, Plan, Task


def merge(old: Plan, new: Plan, running: Running) -> Merge:
    """What to amend on a programme that has revision `old`, to give it `new`.

    All three use one float method. What the playbook has not changed is never touched.
    """
    own, passed = running.plan, passed_over(running)
    remarks: list[Remark] = []
    old, new = in_terms_of(own, *(replace(each, calendar=own.calendar) for each in (old, new)))
    left_out = [task.key for task in old.tasks if not own.task(task.key)]
    remarks += _of_left_out(old, new, left_out)
    old, new = leave_out(old, left_out), leave_out(new, left_out)
    end_key = _end(old, new, own, remarks)
    removed = [task for task in old.tasks if not new.task(task.key)]
    kept = {task.key: why for task in removed if (why := _why_kept(task, running, end_key))}
    dropped = [task.key for task in removed if task.key not in kept]
    for task in (task for task in own.tasks if task.key in kept):
        text = f"{called(task)} is no longer in the playbook. It stays, as {kept[task.key]}."
        remarks.append(Remark(task.key, text, is_conflict=task.key not in running.done))
    old, left = leave_out(old, dropped), leave_out(own, dropped)

    tasks = _tasks(old, new, left, TaskMerger(running, passed, remarks))
    if own.method is Method.NETWORK:
        LinkMerger(tasks, running, passed, remarks).merge(_without(old, kept), new, end_key)
    chain = _chain(leave_out(old, kept), new, left, remarks)
    wanted = replace(left, tasks=tuple(tasks.values()), end_key=end_key, chain=chain)
    amendments = _amendments(own, wanted)
    remarks += _of_silent_tasks(amendments, running)
    return Merge(tuple(amendments), tuple(sorted(remarks, key=lambda each: not each.is_conflict)))


def _of_left_out(old: Plan, new: Plan, left_out: list[str]) -> list[Remark]:
    return [
        Remark(key, f"{called(now)} is not in this programme, and stays out.")
        for key in left_out
        if (now := new.task(key)) and (was := old.task(key))
        if replace(now, aliases=was.aliases) != was
    ]


def _end(old: Plan, new: Plan, own: Plan, remarks: list[Remark]) -> str:
    if new.end_key in (old.end_key, own.end_key):
        return own.end_key
    is_here = not new.end_key or new.task(new.end_key) is not None
    if own.end_key == old.end_key and is_here:
        return new.end_key
    why = "it has been changed on this programme" if is_here else "that task is left out"
    text = f"The playbook now ends at {new.end_key or 'its last task'}. The end stays, as {why}."
    remarks.append(Remark("", text, is_conflict=True))
    return own.end_key


def _why_kept(old: Task, running: Running, end_key: str) -> str:
    """Why a task that the playbook has removed must stay, or "" if it can go."""
    own = running.plan.task(old.key)
    assert own
    reasons = {
        "it is finished": old.key in running.done,
        "it has begun": old.key in running.begun,
        "it has been reported on": old.key
        in running.delayed | running.with_news | running.with_finish,
        "it is the programme's end": old.key == end_key,
        "it has been changed on this programme": is_edited(old, own),
    }
    return next((why for why, holds in reasons.items() if holds), "")


def _without(plan: Plan, kept: dict[str, str]) -> Plan:
    """Links to a task that stays then look like the programme's own, so they stay too."""
    tasks = (
        replace(task, links=tuple(link for link in task.links if link.predecessor not in kept))
        for task in plan.tasks
    )
    return replace(plan, tasks=tuple(tasks))


def _tasks(old: Plan, new: Plan, own: Plan, merger: TaskMerger) -> dict[str, Task]:
    """In the programme's order, with each new task below the one that it follows in `new`."""
    tasks, order = {task.key: task for task in own.tasks}, [task.key for task in own.tasks]
    above = None
    for task in new.tasks:
        if task.key in tasks:
            tasks[task.key] = merger.merged(old.task(task.key), task, tasks[task.key])
        else:
            tasks[task.key] = merger.added(replace(task, links=(), soft_links=()))
            order.insert(order.index(above) + 1 if above else 0, task.key)
        above = task.key
    return {key: tasks[key] for key in order}


def _chain(old: Plan, new: Plan, own: Plan, remarks: list[Remark]) -> tuple[str, ...] | None:
    if own.method is Method.NETWORK or new.chain in (old.chain, own.chain):
        return own.chain
    if own.chain == old.chain:
        return new.chain
    text = "The playbook's dependency chain has changed. This programme's own stays."
    remarks.append(Remark("", text, is_conflict=True))
    return own.chain


def _amendments(own: Plan, wanted: Plan) -> list[Amendment]:
    # The end cannot be dropped, and the new one may not have been added yet.
    first: list[Amendment] = [SetEnd("")] if own.end_key and not wanted.task(own.end_key) else []
    # Nor can a task be shortened while its length is fixed.
    first += [
        ReplaceTask(replace(task, fixed_length=False))
        for task in own.tasks
        if task.fixed_length and (now := wanted.task(task.key)) and not now.fixed_length
    ]
    return first + differences(amended(own, first), wanted)


def _of_silent_tasks(amendments: list[Amendment], running: Running) -> list[Remark]:
    moved = {each.task for each in amendments if isinstance(each, SetDuration | SetLink | CutLink)}
    return [
        Remark(
            task.key,
            f"{called(task)} was due to start but is not reported started, so it is taken as "
            "not begun. If it has begun, record that first.",
        )
        for task in running.plan.tasks
        if task.key in moved & running.due
    ]
