"""A person's own tasks: the weekly list, `/openclose mine` and the App Home tab."""

from collections.abc import Sequence

from programmes.scheduling.words import count_days
from reviews.models import Summary
from reviews.rules.phrases import day
from slackbot.layouts.blocks import (
    VIEW_BLOCKS,
    Block,
    Message,
    actions,
    button,
    context,
    fitting,
    safe,
    section,
    title,
)
from slackbot.layouts.digest import listing
from slackbot.owned_tasks import OwnedTask

NO_TASKS = "You have no open tasks."
VIEW_LENGTH = 60_000


def weekly_list(tasks: Sequence[OwnedTask]) -> Message:
    count = (
        "One of your tasks threatens" if len(tasks) == 1 else f"{len(tasks)} of your tasks threaten"
    )
    text = f"{count} a date this week."
    return Message(text, fitting([[section(f"*{text}*")], *map(_task, tasks)]))


def mine(tasks: Sequence[OwnedTask], caveat: str) -> Message:
    text = "Your open tasks, least float first." if tasks else NO_TASKS
    return Message(text, fitting([_heading(text, caveat), *map(_task, tasks)]))


def home(
    tasks: Sequence[OwnedTask],
    caveat: str,
    waiting: Sequence[Sequence[Block]],
    summaries: Sequence[Summary],
) -> Block:
    """`waiting` holds the questions and proposals that are theirs to answer."""
    head = [actions(button("Write a note", "write_note", "new", "primary"))]
    if summaries:
        head.append(listing("Your programmes", summaries))
    if waiting:
        head.append(section("*Waiting for you*"))
    text = "Your open tasks, least float first." if tasks else NO_TASKS
    groups = [head, *waiting, _heading(text, caveat), *map(_task, tasks)]
    return {"type": "home", "blocks": fitting(groups, blocks=VIEW_BLOCKS, length=VIEW_LENGTH)}


def buttons(programme_id: int, key: str) -> Block:
    value = f"{programme_id}:{key}"
    return actions(
        button("Done", "task_done", value),
        button("On track", "task_on_track", value),
        button("New date", "task_new_date", value),
    )


def _heading(text: str, caveat: str) -> list[Block]:
    return [section(f"*{text}*"), *([context(safe(caveat, 300))] if caveat else [])]


def _task(task: OwnedTask) -> list[Block]:
    position, snapshot = task.position, task.snapshot
    if position.finish_date is None:
        due = "no finish date on file"
    elif task.is_overdue:
        due = f"was due on {day(position.finish_date, snapshot.on)} and is not reported done"
    else:
        due = f"due on {day(position.finish_date, snapshot.on)}"
    name, programme = safe(position.name or position.key), title(snapshot.programme)
    return [section(f"*{name}*, {due}; {_float_and_delay(task)}\n{programme}"), buttons(*task.key)]


def _float_and_delay(task: OwnedTask) -> str:
    position = task.position
    kind = "working" if position.in_working_days else ""
    if task.float_days is None:
        spare = "float unknown"
    elif task.float_days < 0:
        spare = f"{count_days(-task.float_days, kind)} past its float"
    else:
        spare = f"{count_days(task.float_days, kind)} of float" if task.float_days else "no float"
    if position.spent_days > 0:
        return f"{spare}, with {count_days(position.spent_days, kind)} of its own delay"
    return f"{spare}, waiting on earlier work" if position.is_late else spare
