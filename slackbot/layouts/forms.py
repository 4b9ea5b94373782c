"""The modal forms. Each input's block and action share a name, which is the field's."""

import json
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, assert_never

from programmes.models import Programme
from programmes.scheduling.plan import Plan, Task
from reviews.reader.interface import MAX_NOTE_LENGTH
from reviews.rules import REASONS, SITE, Fact, Unit
from reviews.rules.kinds import SPECS, About, Field, KindSpec
from slackbot.layouts.blocks import Block, Message, option, plain, safe, search, section, title

INPUT_LENGTH = min(3000, MAX_NOTE_LENGTH)
UNITS = {
    Unit.DAYS: "Days, as the plan counts them",
    Unit.WORKING_DAYS: "Working days",
    Unit.CALENDAR_DAYS: "Calendar days",
}
WARNING = "warning"
WHOLE_SITE = option("The whole site", SITE)
# The plan is amended on the site, where there is room for it.
KINDS: dict[str, KindSpec] = {
    kind: spec for kind, spec in SPECS.items() if spec.about is not About.PLAN
}
# What a form shows until its kind is chosen.
FIRST_FIELDS = [field for field in Field if field not in (Field.UNIT, Field.NAME, Field.AMENDMENT)]


def note_form(
    held: Block, programme: Programme | None = None, task: Task | None = None, text: str = ""
) -> Block:
    """`held` is given back with the submission, and may preset the "kind" and the whole "site".

    With "fixed" in it, the programme cannot be changed.
    """
    if programme and held.get("fixed"):
        blocks = [section(f"*{title(programme)}*")]
    else:
        chosen = programme_option(programme) if programme else None
        picker = _input("programme", "Programme", search("programme", "Search", chosen))
        blocks = [picker | {"dispatch_action": True}]
    box, hint = _text_box("text", text), "Anything to add. It is kept, and not read."
    if "kind" not in held:
        box["placeholder"] = plain("Meter fit pushed 3 days")
        hint = "Write it as you would say it, or use the fields below."
    blocks.append(_input("text", "Note", box, optional=True) | {"hint": plain(hint, 200)})
    if programme:
        held = held | {"programme": programme.pk}
    if programme or "kind" in held:
        about = WHOLE_SITE if held.get("site") else task_option(task) if task else None
        blocks += _fact_inputs(held.get("kind"), about, None, optional=True)
    return _modal("note", "Site note", blocks, held)


def fact_form(callback: str, held: Block, question: str, plan: Plan, draft: Fact | None) -> Block:
    """For correcting a change, or answering a question in a way that was not offered."""
    task = plan.task(draft.task) if draft else None
    about = WHOLE_SITE if draft and draft.task == SITE else task_option(task) if task else None
    inputs = _fact_inputs(draft.kind if draft else None, about, draft, optional=False)
    blocks = [section(safe(question, 1000)), *inputs]
    return _modal(callback, "What happened?", blocks, held)


def with_kind(view: Block, kind: str) -> Block:
    """A form drawn again with this kind's fields. Slack keeps what is typed in any that stay."""
    drawn = {block.get("block_id"): block for block in view["blocks"]}
    above = _without_warning(view["blocks"][: view["blocks"].index(drawn["kind"])])
    picker, *inputs = _fact_inputs(kind, None, None, optional=drawn["kind"]["optional"])
    blocks = [*above, picker, *(drawn.get(block["block_id"], block) for block in inputs)]
    held = json.loads(view["private_metadata"])
    return _modal(view["callback_id"], view["title"]["text"], blocks, held)


def with_warning(view: Block, text: str) -> Block:
    """The same form under a warning, so that Slack keeps what is typed in it."""
    kept = ("type", "callback_id", "private_metadata", "title", "submit", "close")
    blocks = [section(safe(text, 1000)) | {"block_id": WARNING}, *_without_warning(view["blocks"])]
    return {name: view[name] for name in kept if view.get(name)} | {"blocks": blocks}


def _without_warning(blocks: Sequence[Block]) -> list[Block]:
    return [block for block in blocks if block.get("block_id") != WARNING]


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


def _fact_inputs(
    kind: str | None, task: Block | None, draft: Fact | None, *, optional: bool
) -> list[Block]:
    """The kind, and then its fields. The rules say which are needed, so Slack requires none."""
    kinds = _choice("kind", {each: spec.label for each, spec in KINDS.items()}, kind)
    picker = _input("kind", "What happened", kinds, optional=optional) | {"dispatch_action": True}
    fields: Sequence[Field] = FIRST_FIELDS
    if kind in KINDS:
        picker["hint"], fields = plain(KINDS[kind].help, 2000), KINDS[kind].fields
    return [picker, *(_input(f, *_element(f, task, draft), optional=True) for f in fields)]


def _element(field: Field, task: Block | None, draft: Fact | None) -> tuple[str, Block]:
    value = getattr(draft, field, None)
    match field:
        case Field.TASK:
            return "Task", search(field, "Search", task)
        case Field.DAYS:
            return "Days", _number(field, value)
        case Field.UNIT:
            return "Counted in", _choice(field, UNITS, value or Unit.DAYS)
        case Field.DATE:
            return "Date", _date_picker(value)
        case Field.PERCENT:
            return "Per cent done", _number(field, value)
        case Field.REASON:
            return "Reason", _choice(field, REASONS, value)
        case Field.NAME:
            return "Name", _text_box(field, value) | {"multiline": False, "max_length": 200}
        case Field.AMENDMENT:
            raise ValueError("No form in Slack amends the plan.")
        case _:
            assert_never(field)


def _number(name: str, value: int | None) -> Block:
    box = {"type": "number_input", "action_id": name, "is_decimal_allowed": False}
    return box if value is None else box | {"initial_value": str(value)}


def _choice(name: str, labels: Mapping[Any, str], chosen: str | None) -> Block:
    options = {value: option(label, value) for value, label in labels.items()}
    block = {"type": "static_select", "action_id": name, "options": list(options.values())}
    return block | {"initial_option": options[chosen]} if chosen in options else block


def _text_box(name: str, text: str | None) -> Block:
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
