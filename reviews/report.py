"""Readings as the commands print them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.core.management.base import OutputWrapper
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from programmes.models import Programme
from programmes.terminal import one_line, stream_of
from reviews.models import Reading

PIPED_WIDTH, NARROW_WIDTH = 200, 120
HEADINGS = ("Programme", "Store", "Read", "Verdict", "Task", "Owner", "Days", "Late", "Tell")


def as_json(reading: Reading) -> dict[str, Any]:
    return {
        "programme": reading.programme.reference,
        "review_date": reading.review_date.isoformat(),
        "verdict": reading.verdict,
        "binding_task": reading.binding_task or "NONE",
        "owner": reading.owner_name,
        "date_impact_days": reading.impact_days,
        "escalate_now": "YES" if reading.escalate_now else "NO",
        "rationale": reading.rationale,
        "caveats": reading.caveat_lines,
    }


def print_json(out: OutputWrapper, err: OutputWrapper, readings: Iterable[Reading]) -> None:
    for reading in readings:
        row = as_json(reading)
        out.write(json.dumps(row))
        for line in row["caveats"]:
            err.write(one_line(f"{row['programme']} {row['review_date']}: {line}"), style_func=str)


def print_table(
    out: OutputWrapper, readings: Sequence[Reading], missing: Mapping[Programme, str] | None = None
) -> None:
    terminal = out.isatty()
    console = Console(force_terminal=terminal, width=None if terminal else PIPED_WIDTH)
    with console.capture() as drawn:
        console.print(_table(readings, missing or {}, narrow=console.width < NARROW_WIDTH))
    lines = "\n".join(line.rstrip() for line in drawn.get().splitlines())
    stream_of(out).write(lines.removesuffix("\n") + "\n")
    out.write("Days: how far the date moves. Late: tasks behind baseline. Tell: escalate now.\n\n")
    for reading in readings:
        label = f"{reading.programme.reference} {reading.review_date}"
        if reading.binding_task or reading.missing:
            out.write(one_line(f"  {label}: {reading.explanation}"))
        for line in reading.caveat_lines:
            out.write(one_line(f"* {label}: {line}"))


def _table(readings: Sequence[Reading], missing: Mapping[Programme, str], *, narrow: bool) -> Table:
    headings = list(HEADINGS)
    if narrow:  # Better two columns fewer than every name cut short.
        headings.remove("Store")
        if len({reading.review_date for reading in readings}) <= 1:
            headings.remove("Read")
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=narrow)
    for heading in headings:
        table.add_column(
            heading,
            justify="right" if heading in ("Days", "Late") else "left",
            no_wrap=heading in ("Programme", "Read", "Verdict"),
            overflow="fold",
        )
    unread = [(each.reference, each.store, "", "NO READING") for each in missing]
    for cells in (*unread, *map(_cells, readings)):
        row = dict(zip(HEADINGS, cells, strict=False))
        row |= {heading: one_line(row[heading]) for heading in row.keys() - {"Verdict"}}
        # Text, so that brackets in a name are not taken for markup.
        texts = (Text(row.get(heading, "")) for heading in headings)
        table.add_row(*texts, style="bold" if row.get("Tell") == "YES" else None)
    return table


def _cells(reading: Reading) -> tuple[str, ...]:
    row = as_json(reading)
    return (
        row["programme"],
        reading.programme.store,
        row["review_date"],
        row["verdict"]
        + (" *" if row["caveats"] else "")
        + ("\nBLOCKED" if reading.blocked else ""),
        row["binding_task"],
        row["owner"],
        str(row["date_impact_days"]),
        str(reading.late_count),
        row["escalate_now"],
    )
