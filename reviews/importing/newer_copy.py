"""Line up a newer copy of a plan with the one on file, so that only real differences show."""

from collections import Counter
from dataclasses import fields, replace
from itertools import count

from programmes.formats.imported import ImportedPlan, ImportNote, NoteKind, listed
from programmes.scheduling.amend import leave_out
from programmes.scheduling.plan import Plan, Task

TASK_FIELDS = frozenset(field.name for field in fields(Task))


def matched(imported: ImportedPlan, old: Plan) -> ImportedPlan:
    """Give tasks the keys that they have on file. Row numbers shift, so names count before them."""
    keys = _old_keys(imported.plan, old)
    moved = [f"{new} is {key}" for new, key in keys.items() if new != key]
    if not moved:
        return imported
    tasks = tuple(
        replace(
            task,
            key=keys[task.key],
            links=tuple(replace(link, predecessor=keys[link.predecessor]) for link in task.links),
            soft_links=tuple(keys[key] for key in task.soft_links),
        )
        for task in imported.plan.tasks
    )
    plan = imported.plan
    chain = plan.chain and tuple(keys.get(key, key) for key in plan.chain)
    text = f"Renumbered tasks are matched by name, and keep their IDs: {listed(moved)}."
    return replace(
        imported,
        plan=replace(plan, tasks=tasks, end_key=keys.get(plan.end_key, ""), chain=chain),
        progress=tuple(replace(each, key=keys[each.key]) for each in imported.progress),
        file_dates={keys[key]: dates for key, dates in imported.file_dates.items()},
        stopped=tuple(keys[key] for key in imported.stopped),
        at_risk=tuple(keys[key] for key in imported.at_risk),
        places={keys[key]: place for key, place in imported.places.items()},
        notes=(*imported.notes, ImportNote(NoteKind.ASSUMED, text)),
    )


def filled_in(imported: ImportedPlan, old: Plan) -> ImportedPlan:
    """Keep what is on file wherever the file has no place to say otherwise."""
    plan, silent = imported.plan, imported.silent_on
    keys = {task.key for task in plan.tasks}
    dropped = [task.key for task in old.tasks if task.key not in keys]
    before = {task.key: task for task in leave_out(old, dropped).tasks}
    kept = silent & TASK_FIELDS | ({"elapsed"} if "duration_days" in silent else set())

    def filled(task: Task) -> Task:
        if task.key not in before:
            return task
        task = replace(task, **{field: getattr(before[task.key], field) for field in kept})
        return _with_unused_limits(task, before[task.key])

    plan = replace(
        plan,
        tasks=tuple(map(filled, plan.tasks)),
        end_key=plan.end_key or (old.end_key if old.end_key in keys else ""),
        chain=old.chain if "chain" in silent else plan.chain,
        calendar=old.calendar if "calendar" in silent else plan.calendar,
    )
    return replace(imported, plan=plan)


def _with_unused_limits(task: Task, was: Task) -> Task:
    """An export cannot hold a limit that an amendment has passed by, so its absence is no news."""
    if was.shortest_days and task.shortest_days == min(was.shortest_days, was.duration_days or 0):
        task = replace(task, shortest_days=was.shortest_days)
    waited, waits = ({link.predecessor for link in each.links} for each in (was, task))
    soft = [key for key in task.soft_links if key in waits]
    soft += [key for key in was.soft_links if key not in waited | waits]
    return replace(task, soft_links=tuple(soft))


def _old_keys(new: Plan, old: Plan) -> dict[str, str]:
    known = {task.key.casefold(): task.key for task in old.tasks}
    keys = {
        task.key: known[task.key.casefold()]
        for task in new.tasks
        if task.key.casefold() in known and not _is_a_position(task.key)
    }
    unmatched = [task for task in new.tasks if task.key not in keys and _is_a_position(task.key)]
    taken = set(keys.values())
    old_names = _by_name([task for task in old.tasks if task.key not in taken])
    for name, key in _by_name(unmatched).items():
        if name in old_names:
            keys[key] = old_names[name]
    taken = set(keys.values())
    shifted = any(key.casefold() != was.casefold() for key, was in keys.items())
    used = taken | set(known.values()) | {task.key for task in new.tasks}
    for task in new.tasks:
        # With no row shifted, a new name under an old number is a task renamed.
        if task.key not in keys and (task.key in taken or (shifted and task.key in known)):
            keys[task.key] = next(key for n in count(2) if (key := f"{task.key}-{n}") not in used)
        keys.setdefault(task.key, task.key)
    return keys


def _by_name(tasks: list[Task]) -> dict[tuple[str, int], str]:
    """Keys by name and turn, for names that come round more than once."""
    seen: Counter[str] = Counter()
    keys = {}
    for task in tasks:
        if name := task.name.casefold():
            seen[name] += 1
            keys[name, seen[name]] = task.key
    return keys


def _is_a_position(key: str) -> bool:
    return key.removeprefix("row-").replace(".", "").isdigit()
