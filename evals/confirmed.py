"""Notes that staff confirmed or corrected, as labelled cases. Live data is only read."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from django.db.models import Q, QuerySet

from reviews.actions.notes import FORM
from reviews.extracts.weeks import TAG_READER
from reviews.models import Change, Note, Source
from reviews.queries.snapshots import snapshot_of
from reviews.reader.interface import Unclear
from reviews.reader.llm.privacy import masked
from reviews.reader.scoring import as_change
from reviews.readers import note_to_read
from reviews.rules import Fact, Kind

NOTES_FILE, PLAYBOOKS_FILE = "notes.jsonl", "playbooks.json"
# The product's questions on what a note does say, and on what it does not.
_HELD = (Unclear.REPEAT, Unclear.SAME_DAYS, Unclear.GOOD_NEWS, Unclear.ORDER)
_BESIDE = (Unclear.SITE_WORKING, Unclear.EARLIER_WORK)


def settled_notes() -> QuerySet[Note]:
    """Notes in which a person decided, voided or answered something, and nothing still waits."""
    checked = (
        Q(changes__decided_at__isnull=False)
        | Q(changes__voided_at__isnull=False)
        | Q(questions__answered_at__isnull=False)
    )
    notes = Note.objects.filter(pk__in=Note.objects.filter(checked), status=Note.Status.READ)
    # A form's text was never read, and commentary is rejected for its place, not its meaning.
    unread = Q(reader__in=[FORM, TAG_READER]) | Q(source=Source.EXTRACT_NOTES)
    return notes.exclude(unread).exclude(changes__status=Change.Status.PROPOSED).order_by("pk")


def export_cases(notes: QuerySet[Note], folder: Path) -> None:
    playbooks: dict[str, list[dict[str, object]]] = {}
    lines = []
    for note in notes.select_related("programme", "author").prefetch_related(
        "changes", "questions"
    ):
        reference = note.programme.reference
        if reference not in playbooks:
            playbooks[reference] = [
                {"id": task.key, "name": task.name, "owner": task.owner, "aliases": task.aliases}
                for task in note_to_read(note, snapshot_of(note.programme)).tasks
            ]
        lines.append(json.dumps(_case(note), ensure_ascii=False) + "\n")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / NOTES_FILE).write_text("".join(lines), encoding="utf-8")
    (folder / PLAYBOOKS_FILE).write_text(json.dumps(playbooks, indent=1), encoding="utf-8")


def _case(note: Note) -> dict[str, object]:
    accepted = [c.as_fact() for c in note.changes.all() if c.status == Change.Status.ACCEPTED]
    questions = list(note.questions.all())
    # An amount that the writer gave when asked is not in the note, so asking was right.
    vague = {q.ask.quote for q in questions if q.ask.about == Unclear.AMOUNT}
    vague &= {fact.quote for fact in accepted}
    facts = [fact for fact in _in_the_words(note, accepted) if fact.quote not in vague]
    changes = dict.fromkeys(as_change(fact) for fact in facts)
    return {
        "id": f"note-{note.pk}",
        "group": "confirmed",
        "playbook": note.programme.reference,
        "date": note.written_date.isoformat(),
        "text": masked(note.text),
        "changes": [change.model_dump(mode="json", exclude_none=True) for change in changes],
        "ask": bool(vague),
    }


def _in_the_words(note: Note, accepted: Sequence[Fact]) -> Iterator[Fact]:
    """The product's own questions change what counts, but not what the note says."""
    asks = [question.ask for question in note.questions.all()]
    finishes = {a.draft.task for a in asks if a.about == Unclear.FINISH_DATE and a.draft}
    held = [ask for ask in asks if ask.about in _HELD and ask.draft]
    added = {
        (fact.kind, fact.task)
        for ask in asks
        if ask.about in _HELD or ask.about in _BESIDE
        for option in ask.options
        for fact in option.facts
    } | {(Kind.FORECAST, task) for task in finishes}
    yield from (fact for fact in accepted if (fact.kind, fact.task) not in added)
    yield from (ask.draft for ask in held if ask.draft)
