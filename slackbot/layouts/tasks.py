"""A person's own tasks: `/openclose mine` and the App Home tab."""

from collections.abc import Iterator, Sequence

from programmes.scheduling.words import count_days
from reviews.messaging.owned_tasks import OwnedTask
from reviews.models import Summary
from reviews.rules import Kind
from reviews.rules.phrases import because, day, float_of
from slackbot.layouts.blocks import (
    VIEW_BLOCKS,
    Block,
    Message,
    actions,
    button,
    context,
    fitting,
    safe,
    search,
    section,
    title,
)
from slackbot.layouts.digest import SITE_STOPPED, SITE_WORKING, listing

NO_TASKS = "You have no open tasks."
VIEW_LENGTH = 70_000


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
    stopped = button(SITE_STOPPED, "site_news:stopped", Kind.BLOCKED)
    working = button(SITE_WORKING, "site_news:working", Kind.UNBLOCKED)
    head = [actions(button("Write a note", "write_note", "new", "primary"), stopped, working)]
    if summaries:
        head.append(listing("Your programmes", summaries))
    if waiting:
        head.append(section("*Waiting for you*"))
    text = "Your open tasks, least float first." if tasks else NO_TASKS
    groups = [head, *waiting, _heading(text, caveat), *map(_task, tasks)]
    return {"type": "home", "blocks": fitting(groups, blocks=VIEW_BLOCKS, length=VIEW_LENGTH)}


def buttons(task: OwnedTask, *, on_track: bool = True) -> Block:
    """The likeliest news of a task. One that is blocked is not asked whether it is on plan."""
    value = "{}:{}".format(*task.key)
    first = []
    if task.is_blocked_by_name:
        first = [working_again(*task.key)]
    elif task.may_have_started and not task.block:
        first = [button("Started", f"task_news:{value}", Kind.STARTED)]
    as_planned = [] if task.block or not on_track else [button("On track", "task_on_track", value)]
    return actions(
        *first,
        button("Done", "task_done", value),
        *as_planned,
        button("New date", "task_new_date", value),
        other_news(task),
    )


def working_again(programme_id: int, key: str) -> Block:
    return button("Working again", f"task_news:{programme_id}:{key}", Kind.UNBLOCKED)


def other_news(task: OwnedTask) -> Block:
    label = "Other news" if task.is_blocked_by_name else "Blocked, or other news"
    return search("task_menu:{}:{}".format(*task.key), label)


def _heading(text: str, caveat: str) -> list[Block]:
    return [section(f"*{text}*"), *([context(safe(caveat, 300))] if caveat else [])]


def _task(task: OwnedTask) -> list[Block]:
    position, snapshot = task.position, task.snapshot
    if position.finish_date is None:
        due = "no finish date on file"
    elif task.block:
        due = f"due no earlier than {day(position.finish_date, snapshot.on)}"
    elif task.unconfirmed and (start_date := task.unconfirmed.start_date):
        due = f"was due to start on {day(start_date, snapshot.on)} and is not reported started"
    elif task.is_overdue:
        due = f"was due on {day(position.finish_date, snapshot.on)} and is not reported done"
    else:
        due = f"due on {day(position.finish_date, snapshot.on)}"
    head = f"*{safe(position.name or position.key)}*, {due}; {_float_and_delay(task)}"
    lines = [head, *_troubles(task), title(snapshot.programme)]
    return [section("\n".join(lines)), buttons(task)]


def _troubles(task: OwnedTask) -> Iterator[str]:
    on = task.snapshot.on
    if block := task.block:
        what = "Blocked" if task.is_blocked_by_name else "Held with the whole site"
        lost = count_days(block.lost_days, "working" if block.in_working_days else "")
        since = f"*{what}* since {day(block.since_date, on)}{because(block.reason)}"
        yield f"{since}, {lost} lost" if block.lost_days else since
    if risk := task.risk:
        yield f"At risk since {day(risk.since_date, on)}{because(risk.reason)}"


def _float_and_delay(task: OwnedTask) -> str:
    position = task.position
    kind = position.day_kind
    if task.float_days is None:
        spare = "float unknown"
    elif task.float_days < 0:
        spare = f"{count_days(-task.float_days, kind)} past its float"
    else:
        spare = float_of(task.float_days, kind)
    lost = {"of its own delay": position.own_days, "lost to a stoppage": position.stopped_days}
    if said := [f"{count_days(days, kind)} {how}" for how, days in lost.items() if days > 0]:
        return f"{spare}, with {' and '.join(said)}"
    return f"{spare}, waiting on earlier work" if position.is_late else spare


# Released names.
def weekly_list(tasks: Sequence[OwnedTask]) -> Message:
    count = (
        "One of your tasks threatens" if len(tasks) == 1 else f"{len(tasks)} of your tasks threaten"
    )
    text = f"{count} a date this week."
    return Message(text, fitting([[section(f"*{text}*")], *map(_task, tasks)]))
