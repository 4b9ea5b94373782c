"""The day-one workbook: a whole portfolio of half-done programmes, each on a named playbook."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date

from openpyxl.worksheet.datavalidation import DataValidation

from programmes.formats.cells import Cells
from programmes.formats.imported import ImportNote, Notes, Progress
from programmes.formats.limits import check_count
from programmes.formats.sheets import OLD_OFFICE, PDF, ZIP, read_sheets
from programmes.formats.tables import Record, Table, build_workbook, find_tables, save_workbook
from programmes.formats.text import FormatError
from programmes.scheduling.plan import Method, Plan, Task

MAX_PROGRAMMES = 1_000
OWNER = "Owner: "
PROGRAMME_COLUMNS = {
    "reference": ["Reference", "Programme", "Ref", "ID"],
    "store": ["Store", "Store name", "Site"],
    "playbook": ["Playbook"],
    "target": ["Target", "Target date", "Opening date"],
    "start": ["Start", "Start date"],
    "manager": ["Manager", "Programme manager"],
    "confidential": ["Confidential"],
    "members": ["Members"],
    "region": ["Region"],
    "calendar": ["Calendar"],
    "time_zone": ["Time zone"],
    "left_out": ["Leave out"],
    "done_up_to": ["Done up to"],
}
TASK_COLUMNS = {
    "programme": ["Programme", "Reference", "Store"],
    "task": ["Task", "Task ID", "ID", "Task name"],
    "owner": ["Owner"],
    "actual": ["Actual finish"],
    "expected": ["Expected finish", "Forecast finish"],
    "done": ["Done"],
    "deadline": ["Deadline", "Hard deadline"],
}
GUIDE = [
    ("Column", "What to put in it"),
    ("Programmes", "One row for each programme. All arrive as drafts, and send nothing."),
    ("Reference", "Your own, or empty for the next free one."),
    ("Store, Playbook, Target, Manager", "Needed. A person is a name, an email, or Name <email>."),
    ("Start", "Empty: the plan is worked backward from the target."),
    ("Confidential", "Yes or no. Empty: yes for a closure."),
    ("Members", "Who else may know of a confidential programme, separated by semicolons."),
    ("Calendar, Time zone", "Empty: Monday to Friday, and the site's time zone."),
    ("Leave out", "Tasks that do not apply, separated by semicolons."),
    ("Done up to", "These finished as planned, with all that had to start or finish first."),
    (f"{OWNER}role", "Who holds that role on this programme."),
    ("Progress", "One row for each task that has news, or an owner or deadline of its own."),
    ("Programme, Task", "The reference or store, and an ID or name from the sheet Playbook tasks."),
    ("Actual finish, Done", "The day on which it finished, or yes under Done if as planned."),
    ("Expected finish", "For an open task that will not finish as planned."),
]


@dataclass(frozen=True, slots=True)
class TaskNews:
    place: str
    progress: Progress
    owner: str
    deadline_date: date | None
    # Where each of its cells is, by field.
    places: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Entry:
    """One programme. Tasks are given by their keys in its playbook."""

    place: str
    reference: str
    store: str
    playbook: str
    target_date: date | None
    start_date: date | None
    manager: str
    confidential: bool | None
    members: tuple[str, ...]
    region: str
    calendar: str
    time_zone: str
    left_out: tuple[str, ...]
    done_up_to: tuple[str, ...]
    owners: Mapping[str, str]
    news: dict[str, TaskNews] = field(default_factory=dict)
    # Where each of its cells is, by field. A role's field begins with OWNER.
    places: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Workbook:
    """All that could be read. A cell with a fault reads as empty."""

    entries: list[Entry]
    notes: tuple[ImportNote, ...]
    problems: list[str]


def write_template(playbooks: Mapping[str, Plan]) -> bytes:
    header = [names[0] for names in PROGRAMME_COLUMNS.values()]
    tasks = [(name, t.key, t.name, t.role) for name, plan in playbooks.items() for t in plan.tasks]
    book = build_workbook(
        {
            "Programmes": [header + [OWNER + role for role in _roles(playbooks)]],
            "Progress": [[names[0] for names in TASK_COLUMNS.values()]],
            "Playbooks": [("Playbook",), *((name,) for name in playbooks)],
            "Playbook tasks": [("Playbook", "ID", "Name", "Role"), *tasks],
            "Read me": GUIDE,
        }
    )
    lists = {"C": f"Playbooks!$A$2:$A${len(playbooks) + 1}", "G": '"yes,no"'}
    for column, values in lists.items():
        rule = DataValidation("list", values, sqref=f"{column}2:{column}{MAX_PROGRAMMES + 1}")
        book["Programmes"].add_data_validation(rule)
    return save_workbook(book)


def is_day_one(data: bytes) -> bool:
    if data.startswith((OLD_OFFICE, PDF)):
        return False
    if not data.startswith(ZIP) and b"playbook" not in data[:5000].replace(b"\0", b"").lower():
        return False
    return bool(find_tables(read_sheets(data, last_row=100), PROGRAMME_COLUMNS, _lists_programmes))


def read_workbook(data: bytes, playbooks: Mapping[str, Plan], *, day_first: bool) -> Workbook:
    sheets, notes = read_sheets(data), Notes()
    roles = {OWNER + role: [OWNER + role, f"{role} owner", role] for role in _roles(playbooks)}
    table = find_tables(sheets, roles | PROGRAMME_COLUMNS, _lists_programmes)[0]
    if not table.records:
        raise FormatError("The workbook lists no programmes.")
    check_count(len(table.records), MAX_PROGRAMMES, "programmes")
    cells = Cells(table, ["target", "start"], day_first=day_first, notes=notes)
    entries = [_entry(cells, record, playbooks) for record in table.records]
    problems = cells.problems
    _note_ignored(table, notes)
    others = [sheet for sheet in sheets if sheet is not table.sheet]
    tables = find_tables(others, TASK_COLUMNS, lambda found: {"programme", "task"} <= set(found))
    for each in tables:
        # A column that proves no order of day and month follows the Programmes sheet.
        order = cells.dates.day_first
        task_cells = Cells(each, ["actual", "expected", "deadline"], day_first=order, notes=notes)
        _read_news(task_cells, entries, playbooks)
        problems += task_cells.problems
        _note_ignored(each, notes)
    read = {"Playbooks", "Playbook tasks", "Read me", *(each.sheet.name for each in tables)}
    for sheet in others:
        if sheet.rows and sheet.name not in read:
            notes.ignored("Sheets with no Programme and Task columns", sheet.name)
    return Workbook(entries, notes.all(), problems)


def _lists_programmes(fields: Collection[str]) -> bool:
    return {"store", "playbook", "manager"} <= set(fields)


def _roles(playbooks: Mapping[str, Plan]) -> list[str]:
    return [*dict.fromkeys(t.role for plan in playbooks.values() for t in plan.tasks if t.role)]


def _note_ignored(table: Table, notes: Notes) -> None:
    for title in table.ignored:
        notes.ignored(f"The column “{title}”")


def _entry(cells: Cells, record: Record, playbooks: Mapping[str, Plan]) -> Entry:
    for needed in ("store", "playbook", "manager"):
        if not record[needed]:
            cells.fault(record, needed, f"the {needed} is missing")
    name = next((n for n in playbooks if n.casefold() == record["playbook"].casefold()), "")
    if record["playbook"] and not name:
        known = ", ".join(playbooks) or "none yet"
        cells.fault(record, "playbook", f"“{record['playbook']}” is not a playbook ({known})")
    plan = playbooks.get(name, Plan(()))

    def tasks(column: str) -> tuple[str, ...]:
        return (cells.read(record, column, lambda text: _keys(text, plan)) if name else ()) or ()

    start_date = cells.date(record, "start")
    if not cells.read(record, "target", str) and not (
        record["start"] and plan.method == Method.NETWORK
    ):
        cells.fault(record, "target", "the target is missing")
    left_out, done_up_to = tasks("left_out"), tasks("done_up_to")
    if plan.end_key in left_out:
        cells.fault(record, "left_out", f"{plan.end_key} is the end, so it cannot be left out")
    for key in (key for key in done_up_to if key in left_out):
        cells.fault(record, "done_up_to", f"{key} is left out of this programme")
    return Entry(
        place=cells.table.place(record),
        reference=record["reference"],
        store=record["store"],
        playbook=name,
        target_date=cells.date(record, "target"),
        start_date=start_date,
        manager=record["manager"],
        confidential=cells.flag(record, "confidential"),
        members=tuple(filter(None, map(str.strip, record["members"].split(";")))),
        region=record["region"],
        calendar=record["calendar"],
        time_zone=record["time_zone"],
        left_out=tuple(key for key in left_out if key != plan.end_key),
        done_up_to=tuple(key for key in done_up_to if key not in left_out),
        owners={
            task.role: owner
            for task in plan.tasks
            if (owner := cells.read(record, OWNER + task.role, str))
        },
        places=_places(cells.table, record),
    )


def _places(table: Table, record: Record) -> dict[str, str]:
    return {name: table.place(record, name) for name in table.columns}


def _read_news(cells: Cells, entries: list[Entry], playbooks: Mapping[str, Plan]) -> None:
    named: dict[str, list[Entry]] = {}
    for entry in entries:
        for name in {entry.reference.casefold(), entry.store.casefold()} - {""}:
            named.setdefault(name, []).append(entry)
    for record in cells.table.records:
        actual, expected = cells.date(record, "actual"), cells.date(record, "expected")
        done, deadline = bool(cells.flag(record, "done") or actual), cells.date(record, "deadline")
        found = named.get(record["programme"].casefold(), [])
        if len(found) != 1:
            many = "more than one programme" if found else "no programme"
            cells.fault(record, "programme", f"“{record['programme']}” names {many} in this file")
        elif not record["task"]:
            cells.fault(record, "task", "the task is missing")
        elif plan := playbooks.get(found[0].playbook):
            try:
                key = _task(record["task"], plan).key
            except ValueError as error:
                cells.fault(record, "task", str(error))
                continue
            if key in found[0].news or key in found[0].left_out:
                again = "left out of" if key in found[0].left_out else "listed twice for"
                cells.fault(record, "task", f"{key} is {again} this programme")
                continue
            progress = Progress(key, done, actual or expected)
            place, places = cells.table.place(record), _places(cells.table, record)
            found[0].news[key] = TaskNews(place, progress, record["owner"], deadline, places)


def _keys(text: str, plan: Plan) -> tuple[str, ...]:
    names = {task.name.casefold() for task in plan.tasks}
    parts = [part.strip() for part in text.split(";")]
    typed = [x for p in parts for x in ([p] if p.casefold() in names else p.split(","))]
    keys, causes = [], []
    for each in filter(None, map(str.strip, typed)):
        try:
            keys.append(_task(each, plan).key)
        except ValueError as error:
            causes.append(str(error))
    if causes:
        raise ValueError("; ".join(causes))
    return tuple(keys)


def _task(text: str, plan: Plan) -> Task:
    found = [task for task in plan.tasks if task.key.casefold() == text.casefold()] or [
        task for task in plan.tasks if task.name.casefold() == text.casefold()
    ]
    if len(found) != 1:
        raise ValueError(
            f"“{text}” names {'several tasks' if found else 'no task'} in the playbook"
        )
    return found[0]


# Released names.
def read_day_one(
    data: bytes, playbooks: Mapping[str, Plan], *, day_first: bool
) -> tuple[list[Entry], tuple[ImportNote, ...]]:
    book = read_workbook(data, playbooks, day_first=day_first)
    if book.problems:
        raise FormatError(*book.problems)
    return book.entries, book.notes
