"""A person's own tasks: the weekly list, `/openclose mine` and the App Home tab."""

from collections.abc import Sequence

from programmes.scheduling.words import count_days
from reviews.rules.phrases import day, float_of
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


def home(tasks: Sequence[OwnedTask], caveat: str, waiting: Sequence[Sequence[Block]]) -> Block:
    """`waiting` holds the questions and proposals that are theirs to answer."""
    head = [actions(button("Write a note", "write_note", "new", "primary"))]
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
    if position.float_days is None:
        spare = "float unknown"
    elif position.float_days < 0:
        spare = f"{count_days(-position.float_days)} past its float"
    else:
        spare = float_of(position.float_days)
    name = safe(position.name or position.key)
    return [
        section(f"*{name}*, {due}; {spare}\n{title(snapshot.programme)}"),
        buttons(*task.key),
    ]
