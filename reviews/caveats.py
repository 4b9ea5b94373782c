"""What a reading could not count, and what it has capped or corrected. Silence is not green."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from textwrap import shorten
from typing import NotRequired, TypedDict

from django.db.models import prefetch_related_objects

from reviews import rules
from reviews.models import Change, Note, Reading
from reviews.models.notes import NOT_READ
from reviews.queries.snapshots import Snapshot
from reviews.rules.phrases import day
from reviews.wording import CaveatKind

# How a question that an extract itself leaves open begins. It has no row that could be answered.
EXTRACT_QUESTION = "Open question: "


class Caveat(TypedDict):
    kind: str
    text: str
    is_bad_news: NotRequired[bool]


def caveat(kind: CaveatKind, text: str) -> Caveat:
    return Caveat(kind=kind.value, text=text)


def caveats_of(snapshots: Sequence[Snapshot]) -> dict[int, list[Caveat]]:
    """By programme id, in three queries."""
    by_id = {snapshot.programme.pk: snapshot for snapshot in snapshots}
    found = defaultdict(list)
    for programme_id, each in _waiting(by_id):
        found[programme_id].append(each)
    for programme_id, kind, text in _corrected(snapshots):
        found[programme_id].append(caveat(kind, text))
    return found


def lasting_caveats(reading: Reading) -> list[Caveat]:
    """Those that only the next reading can settle."""
    return [each for each in reading.caveats if each["text"].startswith(EXTRACT_QUESTION)]


def _waiting(snapshots: dict[int, Snapshot]) -> Iterator[tuple[int, Caveat]]:
    unsettled = (*NOT_READ, Note.Status.ASKING)
    asking = []
    for note in Note.objects.filter(programme__in=snapshots, status__in=unsettled).order_by("pk"):
        on = snapshots[note.programme_id].on
        if note.written_date > on:
            continue
        if note.status == Note.Status.ASKING:
            asking.append(note)
        else:
            text = f"The note of {day(note.written_date, on)} is unread: {_quoted(note.text)}"
            yield note.programme_id, caveat(CaveatKind.UNREAD_NOTE, text)

    prefetch_related_objects(asking, "questions")
    for note in asking:
        written = day(note.written_date, snapshots[note.programme_id].on)
        for question in (each for each in note.questions.all() if each.is_waiting):
            ask = question.ask
            text = f"Open question on {_quoted(ask.quote or note.text)} of {written}: "
            asked = caveat(CaveatKind.OPEN_QUESTION, text + ask.text)
            if question.is_bad_news:
                asked["is_bad_news"] = True
            yield note.programme_id, asked

    for change in Change.objects.filter(programme__in=snapshots, status=Change.Status.PROPOSED):
        snapshot = snapshots[change.programme_id]
        if change.reported_date <= snapshot.on:
            text = f"Waiting to be confirmed: {_described(change, snapshot)}."
            yield change.programme_id, caveat(CaveatKind.PROPOSAL, text)


def _corrected(snapshots: Sequence[Snapshot]) -> Iterator[tuple[int, CaveatKind, str]]:
    for snapshot in snapshots:
        for change in snapshot.new_changes:
            if change.caveat:
                yield change.programme_id, CaveatKind.ADJUSTED, change.caveat
        for change in snapshot.corrections:
            text = (
                f"Corrected: {_described(change, snapshot)} was voided by {change.voided_by} "
                f"({change.void_reason})."
            )
            yield change.programme_id, CaveatKind.CORRECTION, text


def _described(change: Change, snapshot: Snapshot) -> str:
    words = rules.describe(change.as_fact(), snapshot.current_plan)
    return f"“{words}” of {day(change.reported_date, snapshot.on)}"


def _quoted(text: str) -> str:
    return f"“{shorten(text, 120, placeholder='…')}”"
