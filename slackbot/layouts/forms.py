"""The modal forms. Each input's block and action share a name, which is the field's."""

import json
from collections.abc import Mapping
from datetime import date
from typing import Any

from programmes.models import Programme
from programmes.scheduling.plan import Plan, Task
from reviews.reader.interface import MAX_NOTE_LENGTH
from reviews.rules import Fact, Kind, Unit
from slackbot.layouts.blocks import Block, Message, option, plain, safe, search, section, title

INPUT_LENGTH = min(3000, MAX_NOTE_LENGTH)
HAPPENINGS = {
    Kind.SLIP: "It slipped by some days",
    Kind.RECOVERY: "It won back some days",
    Kind.BEHIND: "It is this far behind in all",
    Kind.FORECAST: "It has a new finish date",
    Kind.DONE: "It is done",
    Kind.DATE_MOVED: "The programme's target has moved",
    Kind.COMPLETE: "The programme is complete",
}
UNITS = {
    Unit.DAYS: "Days, as the plan counts them",
    Unit.WORKING_DAYS: "Working days",
    Unit.CALENDAR_DAYS: "Calendar days",
}


def note_form(
    held: Block, programme: Programme | None = None, task: Task | None = None, text: str = ""
) -> Block:
    """`held` is given back with the submission. With an escalation in it, the programme is set."""
    if programme and "escalation" in held:
        blocks = [section(f"*{title(programme)}*")]
    else:
        chosen = programme_option(programme) if programme else None
        picker = _input("programme", "Programme", search("programme", "Search", chosen))
        blocks = [picker | {"dispatch_action": True}]
    box = _text_box("text", text) | {"placeholder": plain("Meter fit pushed 3 days")}
    hint = "Write it as you would say it, or use the fields below."
    blocks.append(_input("text", "Note", box, optional=True) | {"hint": plain(hint, 200)})
    if programme:
        held = held | {"programme": programme.pk}
        blocks += _fact_inputs(task, None, optional=True)
    return _modal("note", "Site note", blocks, held)


def fact_form(callback: str, held: Block, question: str, plan: Plan, draft: Fact | None) -> Block:
    """For correcting a change, or answering a question in a way that was not offered."""
    task = plan.task(draft.task) if draft else None
    blocks = [section(safe(question, 1000)), *_fact_inputs(task, draft, optional=False)]
    return _modal(callback, "What happened?", blocks, held)


def new_date_form(held: Block, question: str, finish_date: date | None) -> Block:
    blocks = [
        section(safe(question, 600)),
        _input("date", "Finishes on", _date_picker(finish_date)),
    ]
    return _modal("new_date", "New date", blocks, held)


def on_it_form(held: Block, programme: Programme) -> Block:
    blocks = [
        section(f"*{title(programme)}*"),
        _input("text", "What will you do?", _text_box("text", "")),
        _input("date", "By when?", _date_picker(None)),
    ]
    return _modal("on_it", "I'm on it", blocks, held)


def notice(message: Message) -> Block:
    """A modal that only says something."""
    blocks = message.blocks or [section(message.text)]
    return {"type": "modal", "title": plain("Openclose"), "close": plain("Close"), "blocks": blocks}


def programme_option(programme: Programme) -> Block:
    return option(str(programme), programme.pk)


def task_option(task: Task) -> Block:
    return option(f"{task.name[:55]} ({task.key})" if task.name else task.key, task.key)


def _fact_inputs(task: Task | None, draft: Fact | None, *, optional: bool) -> list[Block]:
    days = {"type": "number_input", "action_id": "days", "is_decimal_allowed": False}
    if draft and draft.days is not None:
        days["initial_value"] = str(draft.days)
    tasks = search("task", "Search", task_option(task) if task else None)
    kinds = _choice("kind", HAPPENINGS, draft.kind if draft else None)
    return [
        _input("task", "Task", tasks, optional=True),
        _input("kind", "What happened", kinds, optional=optional),
        _input("days", "Days", days, optional=True),
        *([_input("unit", "Counted in", _choice("unit", UNITS, draft.unit))] if draft else []),
        _input("date", "Date", _date_picker(draft.date if draft else None), optional=True),
    ]


def _choice(name: str, labels: Mapping[Any, str], chosen: str | None) -> Block:
    options = {value: option(label, value) for value, label in labels.items()}
    block = {"type": "static_select", "action_id": name, "options": list(options.values())}
    return block | {"initial_option": options[chosen]} if chosen in options else block


def _text_box(name: str, text: str) -> Block:
    box = {"type": "plain_text_input", "action_id": name, "multiline": True}
    filled = {"initial_value": text[:INPUT_LENGTH]} if text else {}
    return box | {"max_length": INPUT_LENGTH} | filled


def _date_picker(chosen: date | None) -> Block:
    picker = {"type": "datepicker", "action_id": "date"}
    return picker | {"initial_date": chosen.isoformat()} if chosen else picker


def _input(name: str, label: str, element: Block, *, optional: bool = False) -> Block:
    block = {"type": "input", "block_id": name, "label": plain(label), "element": element}
    return block | {"optional": optional}


def _modal(callback: str, heading: str, blocks: list[Block], held: Block) -> Block:
    return {
        "type": "modal",
        "callback_id": callback,
        "title": plain(heading, 24),
        "submit": plain("Send"),
        "close": plain("Cancel"),
        "private_metadata": json.dumps(held),
        "blocks": blocks,
    }
