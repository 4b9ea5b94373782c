"""The task table and the dependency chain."""

import re
from collections import defaultdict
from datetime import date

from programmes.scheduling.plan import KEY_LENGTH, Method, Plan, Task
from reviews.extracts.dates import DATE, leading_date
from reviews.extracts.sections import Fault, Line, Section, label
from reviews.rules.objections import MAX_PLANNED_DAYS

COLUMNS = ("id", "playbook row", "owner", "baseline finish", "float")
OTHER_HEADINGS = {
    "task id": "id",
    "task": "playbook row",
    "name": "playbook row",
    "finish": "baseline finish",
    "float allowance": "float",
}
MAX_NAME_LENGTH = 200

KEY = r"\w+(?:[-./&]\w+)*"
ARROW = re.compile(r" ?(?:[-–—=]+>|→) ?")
CHAIN = re.compile(
    rf"(?:(?P<name>.*): ?)?(?P<keys>(?:{KEY})?(?:→(?:{KEY})?)+)\.?(?: ?\(.*| [-–—#].*)?"
)
NAMES_A_CHAIN = re.compile(r"chain|depend|path|order|sequence|opening|closure|refit", re.IGNORECASE)
CHAIN_OF_A_KIND = re.compile(
    r"chain \((opening|closure|refit)\)|\b(opening|closure|refit) ?(?:chain|:)"
)
FLOAT = re.compile(r"float:? ?([-+−]?\d{1,9}) ?(?:d|days?)\b", re.IGNORECASE)
LOOKS_LIKE_A_DATE = re.compile(r"\d{4}[-/.]\w+[-/.]\w|\d[-/.]\w+[-/.]\d")
TABLE_RULE = re.compile(r"[-=+|: ]+")
NOBODY = re.compile(r"[-–—?]*|n/?a|none|tb[acd]|not on file|unassigned", re.IGNORECASE)


def read_tasks(section: Section) -> tuple[Task, ...]:
    lines = [line for line in section.lines if not TABLE_RULE.fullmatch(line.text)]
    rows = [line for line in lines if "|" in line.text] or [
        line for line in lines if line.typed.count("\t") >= len(COLUMNS) - 1
    ]
    if not rows:
        raise Fault(section.line, f"“{section.title}” has no table with “|” between its columns.")
    headings = [OTHER_HEADINGS.get(label(cell), label(cell)) for cell in _cells(rows[0])]
    if absent := [column for column in COLUMNS if column not in headings]:
        raise Fault(rows[0].number, f"The task table has no “{absent[0]}” column heading.")
    numbers = {row.number for row in rows}
    for line in lines:
        if line.number > rows[0].number and line.number not in numbers and FLOAT.search(line.text):
            raise Fault(line.number, "This task row has no “|” between its columns.")

    tasks: dict[str, Task] = {}
    first_lines: dict[str, int] = {}
    for row in rows[1:]:
        task = _task(row, headings)
        if task.key in tasks:
            earlier = first_lines[task.key]
            raise Fault(row.number, f"Duplicate task id {task.key}; it is also on line {earlier}.")
        tasks[task.key], first_lines[task.key] = task, row.number
    return tuple(tasks.values())


def read_chain(section: Section, kind: str) -> tuple[str, ...] | None:
    """The keys on the policy's chain line, which may wrap, or `None` if it has none.

    Of a policy that gives a chain for each kind of programme, only that of `kind` is read.
    """
    chains: dict[str, list[str]] = defaultdict(list)
    keys = chains[kind]
    for line in section.lines:
        if heading := CHAIN_OF_A_KIND.search(line.text.casefold()):
            keys = chains[heading[1] or heading[2]]
        if len(line.text) < 20_000 and (found := CHAIN.fullmatch(ARROW.sub("→", line.text))):
            if not found["name"] or NAMES_A_CHAIN.search(found["name"]):
                keys += found["keys"].upper().split("→")
        elif keys and not keys[-1] and re.fullmatch(KEY, line.text):
            keys.append(line.text.upper())
    keys = chains[kind] or max(chains.values(), key=len)
    return tuple(dict.fromkeys(filter(None, keys))) or None


def as_table(plan: Plan) -> Plan:
    """As much of a plan as an extract can show, so that what it cannot show is no difference."""
    tasks = tuple(
        Task(
            key=task.key,
            name=task.name,
            owner=task.owner,
            baseline_finish_date=task.baseline_finish_date,
            float_days=task.float_days,
        )
        for task in plan.tasks
    )
    return Plan(tasks, Method.ALLOWANCE, target_date=plan.target_date, chain=plan.chain)


def person(text: str) -> str:
    return "" if NOBODY.fullmatch(text) else text


def _cells(line: Line) -> list[str]:
    if "|" in line.text:
        return [cell.strip() for cell in line.text.split("|")]
    return [" ".join(cell.split()) for cell in line.typed.split("\t")]


def _task(row: Line, headings: list[str]) -> Task:
    cells = _cells(row)
    if len(cells) < len(COLUMNS) or any(cells[len(headings) :]):
        raise Fault(row.number, f"This task row has {len(cells)} cells, not {len(headings)}.")
    cell = dict.fromkeys(COLUMNS, "") | dict(zip(headings, cells, strict=False))
    key, name, owner = cell["id"].upper(), cell["playbook row"], person(cell["owner"])
    if len(key) > KEY_LENGTH or not re.fullmatch(KEY, key):
        raise Fault(row.number, f"A task id is one word of up to {KEY_LENGTH} characters.")
    if max(len(name), len(owner)) > MAX_NAME_LENGTH:
        raise Fault(row.number, f"A name can be at most {MAX_NAME_LENGTH} characters long.")
    return Task(
        key=key,
        name=name or key,
        owner=owner,
        baseline_finish_date=_finish_date(cell["baseline finish"], row, key),
        float_days=_float_days(cell["float"], row),
    )


def _finish_date(cell: str, row: Line, key: str) -> date | None:
    # A cell with no date is not on file, but a mistyped date is a fault.
    if DATE.match(cell) or LOOKS_LIKE_A_DATE.search(cell):
        return leading_date(cell, row.number, f"The baseline finish of {key}")
    return None


def _float_days(cell: str, row: Line) -> int | None:
    found = FLOAT.match(cell)
    if found is None:
        return None
    days = int(found[1].replace("−", "-"))
    if abs(days) > MAX_PLANNED_DAYS:
        raise Fault(row.number, f"Float can be at most {MAX_PLANNED_DAYS:,} days.")
    return days
