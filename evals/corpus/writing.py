"""An extract as text. Only what the parser kept can be written, so this is an allow-list too."""

import textwrap
from collections.abc import Iterable, Sequence
from datetime import date

from programmes.scheduling.plan import Task
from reviews.extracts import Entry, Extract, parse_extract
from reviews.extracts import sections as titles
from reviews.rules import Fact, Kind

# A title, and the lines under it.
Section = tuple[str, Sequence[str]]

CONTACT = "Programme Manager Contact"
WIDTH = 88
_RULE = "-" * 64
_HEADINGS = ("ID", "Playbook row", "Owner", "Baseline finish", "Float")


def write_extract(extract: Extract, width: int = WIDTH) -> str:
    return lay_out(sections_of(extract, width))


def parse_text(text: str) -> Extract:
    return parse_extract(text.encode(), "a generated extract")


def lay_out(sections: Iterable[Section]) -> str:
    return "\n".join("\n".join([title, _RULE, *lines, ""]) for title, lines in sections)


def sections_of(extract: Extract, width: int = WIDTH) -> list[Section]:
    chain = extract.plan.chain
    changes = [line for entry in extract.entries for line in _entry_lines(entry, width)]
    header = {
        "Programme reference": extract.reference,
        "Programme type": extract.kind.upper(),
        "Store": extract.store,
        "Region": extract.region,
        "Target date (current baseline)": extract.target_date,
        "Programme manager (of record)": extract.manager,
        "Playbook": extract.playbook,
    }
    position = {
        "Review date": extract.review_date,
        "Previous review": extract.previous_review_date or "-- none",
    }
    policy = ["Dependency chain:", f"  {' -> '.join(chain)}"] if chain else ["No map is on file."]
    return [
        (titles.PROGRAMME, [f"{name} : {value}" for name, value in header.items() if value]),
        (titles.TASKS, _table(extract.plan.tasks)),
        (titles.POLICY, policy),
        (titles.POSITION, [f"{name} : {value}" for name, value in position.items()]),
        (titles.CHANGES, changes or ["-- nothing recorded"]),
        (titles.SITE_NOTES, _wrapped(extract.site_notes, width, "  ", "  ")),
    ]


def movement_tag(on: date, task: str, days: int) -> Entry:
    """A slip, or with negative days a recovery."""
    kind, word = (Kind.SLIP, "SLIP") if days > 0 else (Kind.RECOVERY, "RECOVERED")
    return Entry(on, 0, f"TAG: {word} {task} {abs(days)}d", Fact(kind, on, task, abs(days)))


def date_moved_tag(on: date, reference: str, target_date: date, days: int) -> Entry:
    text = f"TAG: DATE-MOVED {reference} -- target date moved to {target_date} ({days:+}d)"
    return Entry(on, 0, text, Fact(Kind.DATE_MOVED, on, days=days, date=target_date))


def complete_tag(on: date, reference: str) -> Entry:
    return Entry(on, 0, f"TAG: COMPLETE {reference}", Fact(Kind.COMPLETE, on))


def _table(tasks: Sequence[Task]) -> list[str]:
    rows = [_HEADINGS, *map(_cells, tasks)]
    return ["  " + " | ".join(row) for row in rows]


def _cells(task: Task) -> tuple[str, ...]:
    float_cell = "--" if task.float_days is None else f"float {task.float_days}d"
    return (
        task.key,
        task.name,
        task.owner or "--",
        str(task.baseline_finish_date or "--"),
        float_cell,
    )


def _entry_lines(entry: Entry, width: int) -> list[str]:
    first = f"{entry.on}  "
    return _wrapped(entry.text, width, first, " " * len(first))


def _wrapped(text: str, width: int, first: str, rest: str) -> list[str]:
    return textwrap.wrap(
        text,
        width,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
