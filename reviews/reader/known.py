"""What a reader is told of a programme's tasks."""

from collections.abc import Mapping, Sequence
from datetime import date

from programmes.scheduling.plan import Plan
from reviews.reader.interface import KnownTask
from reviews.rules.state import State

# A playbook's other names for its tasks, by their ids.
Aliases = Mapping[str, Sequence[str]]


def known_tasks(plan: Plan, state: State, on: date, aliases: Aliases) -> tuple[KnownTask, ...]:
    """The tasks as they stood `on` a day, so that a late report is read as its writer meant it."""
    blocked = blocked_on(state, on)
    by_key = {key.casefold(): tuple(names) for key, names in aliases.items()}
    tasks = []
    for task in plan.tasks:
        is_open = on < (state.done.get(task.key, task.done_date) or date.max)
        tasks.append(
            KnownTask(
                key=task.key,
                name=task.name,
                owner=task.owner,
                aliases=by_key.get(task.key.casefold(), task.aliases),
                is_open=is_open,
                is_under_way=is_open and (state.start_of(task) or date.max) <= on,
                is_blocked=is_open and task.key in blocked,
            )
        )
    return tuple(tasks)


def blocked_on(state: State, on: date) -> set[str]:
    return {b.task for b in state.blocks if b.since_date <= on < (b.until_date or date.max)}
