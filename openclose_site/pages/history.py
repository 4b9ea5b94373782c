"""A programme's notes, changes, readings, messages and baselines as one list, newest first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import Min, Prefetch, QuerySet

from programmes.models import Programme
from reviews.messaging.queries import deliveries_of
from reviews.models import Change, Question, ReasonEdit, RunEntry

# What each tab of the history holds.
SHELVES = {
    "notes": ("note",),
    "changes": ("note", "change"),
    "readings": ("reading", "missed"),
    "messages": ("message",),
    "plan": ("baseline", "status"),
}


@dataclass(frozen=True, order=True, slots=True)
class Mark:
    """Enough of an event to put it in order. Only those on the page are fetched."""

    on: date
    at: datetime
    kind: str
    pk: int


@dataclass(frozen=True)
class Event:
    on: date
    kind: str
    row: Any


def marks_of(programme: Programme, shelf: str = "") -> list[Mark]:
    marks = sorted(_marks(programme), reverse=True)
    if shelf not in SHELVES:
        return marks
    marks = [mark for mark in marks if mark.kind in SHELVES[shelf]]
    if shelf == "changes":
        fruitful = set(programme.changes.values_list("note", flat=True))
        return [mark for mark in marks if mark.kind == "change" or mark.pk in fruitful]
    return marks


def events_of(programme: Programme, marks: Sequence[Mark]) -> list[Event]:
    ids = defaultdict(list)
    for mark in marks:
        ids[mark.kind].append(mark.pk)
    sources = _sources(programme)
    rows = {kind: sources[kind].in_bulk(pks) for kind, pks in ids.items()}
    if "change" in rows:
        rows["change"] = _with_companions(programme, rows["change"])
    return [Event(mark.on, mark.kind, rows[mark.kind][mark.pk]) for mark in marks]


def notes_in_full(programme: Programme) -> QuerySet[Any]:
    questions = Question.objects.select_related("answered_by")
    return programme.notes.select_related("author").prefetch_related(
        Prefetch("changes", _changes()), Prefetch("questions", questions)
    )


def _first_of_each_report(programme: Programme) -> list[tuple[date, datetime, int]]:
    """Changes entered together, as an import's are, make one event."""
    reports = (
        programme.changes.filter(note=None)
        .order_by()
        .values("reported_date", "arrived_at", "report_id")
    )
    return list(
        reports.annotate(first=Min("pk")).values_list("reported_date", "arrived_at", "first")
    )


def _with_companions(programme: Programme, firsts: dict[int, Change]) -> dict[int, list[Change]]:
    together = defaultdict(list)
    times = [first.arrived_at for first in firsts.values()]
    for change in _changes().filter(programme=programme, note=None, arrived_at__in=times):
        together[change.reported_date, change.arrived_at, change.report_id].append(change)
    return {
        pk: together[first.reported_date, first.arrived_at, first.report_id]
        for pk, first in firsts.items()
    }


def _changes() -> QuerySet[Change]:
    edits = Prefetch("reason_edits", ReasonEdit.objects.select_related("author"))
    return Change.objects.select_related("author", "decided_by", "voided_by").prefetch_related(
        edits
    )


def _sources(programme: Programme) -> dict[str, QuerySet[Any]]:
    return {
        "note": notes_in_full(programme),
        "change": programme.changes.all(),
        "reading": programme.readings.all(),
        "missed": programme.run_entries.all(),
        "message": programme.escalations.select_related("person", "answered_by").prefetch_related(
            Prefetch("deliveries", deliveries_of(programme))
        ),
        "baseline": programme.baselines.select_related("author"),
        "status": programme.status_changes.select_related("author"),
    }


def _marks(programme: Programme) -> Iterator[Mark]:
    zone = ZoneInfo(programme.time_zone)
    missed = programme.run_entries.filter(status=RunEntry.Status.MISSED)
    dated: dict[str, Iterable[tuple[date, datetime, int]]] = {
        "note": programme.notes.values_list("written_date", "created_at", "pk"),
        "change": _first_of_each_report(programme),
        "reading": programme.readings.values_list("review_date", "created_at", "pk"),
        "missed": missed.values_list("run__review_date", "run__created_at", "pk"),
    }
    for kind, rows in dated.items():
        yield from (Mark(on, at, kind, pk) for on, at, pk in rows)

    raised = ("between_reviews", "reading__review_date", "created_at", "pk")
    for between_reviews, on, at, pk in programme.escalations.values_list(*raised):
        yield Mark(at.astimezone(zone).date() if between_reviews else on, at, "message", pk)

    # The first status is told with the first baseline.
    for at, pk in programme.status_changes.values_list("created_at", "pk")[1:]:
        yield Mark(at.astimezone(zone).date(), at, "status", pk)

    # A baseline comes before its readings, even where they were loaded as history.
    baselines = programme.baselines.annotate(first_read=Min("readings__review_date"))
    for first_read, at, pk in baselines.values_list("first_read", "created_at", "pk"):
        yield Mark(min(at.astimezone(zone).date(), first_read or date.max), at, "baseline", pk)
