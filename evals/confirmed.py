"""Notes that staff confirmed or corrected, as labelled cases. Live data is only read."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from django.db.models import Q, QuerySet

from programmes.models import Programme
from programmes.plans import baseline_plans
from reviews.actions.notes import FORM
from reviews.extracts.weeks import TAG_READER
from reviews.models import Change, Note, Question, Source
from reviews.queries.snapshots import Snapshot, snapshot_of
from reviews.reader.interface import NoteToRead, Unclear
from reviews.reader.llm.privacy import masked
from reviews.reader.scoring import labelled
from reviews.readers import note_to_read
from reviews.rules import SITE, Fact, Kind
from reviews.settling import FOLLOW_ON, HELD
from reviews.splitting.names import Store
from reviews.splitting.usage import without_secrets

NOTES_FILE, PLAYBOOKS_FILE = "notes.jsonl", "playbooks.json"
# The product's questions on what a note does not say.
_BESIDE = (Unclear.SITE_WORKING, Unclear.EARLIER_WORK)


def settled_notes() -> QuerySet[Note]:
    """Notes in which a person decided, voided or answered something, and nothing still waits."""
    checked = (
        Q(changes__decided_at__isnull=False)
        | Q(changes__voided_at__isnull=False)
        | Q(questions__answered_by__isnull=False)
    )
    notes = Note.objects.filter(pk__in=Note.objects.filter(checked), status=Note.Status.READ)
    # A form's text was never read, and commentary is rejected for its place, not its meaning.
    unread = Q(reader__in=[FORM, TAG_READER]) | Q(source=Source.EXTRACT_NOTES)
    # Nobody said what the words behind an expired question meant.
    expired = Question.objects.filter(has_expired=True, is_passed_over=False)
    unknown = expired.exclude(asked__about__in=[about.value for about in HELD + FOLLOW_ON])
    notes = notes.exclude(pk__in=unknown.values("note"))
    return notes.exclude(unread).exclude(changes__status=Change.Status.PROPOSED).order_by("pk")


def export_cases(notes: QuerySet[Note], folder: Path) -> None:
    """A confidential programme is named only if one of its own notes is among them."""
    unnamed = Programme.objects.filter(confidential=True).exclude(pk__in=notes.values("programme"))
    secrets = [Store(each.pk, each.reference, each.store, True) for each in unnamed]
    playbooks: dict[str, list[dict[str, object]]] = {}
    lines = []
    rows = notes.select_related("programme", "author").prefetch_related("changes", "questions")
    for note in rows:
        programme, known = note.programme, note_to_read(note, _as_it_arrived(note))
        store = Store(programme.pk, programme.reference, programme.store)
        case = {
            "id": f"note-{note.pk}",
            "group": "confirmed",
            "playbook": _add_playbook(playbooks, programme.reference, known),
            "date": note.written_date.isoformat(),
            "text": without_secrets(masked(note.text), store, secrets),
            **_state(known),
            **_labels(note),
        }
        lines.append(json.dumps(case, ensure_ascii=False) + "\n")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / NOTES_FILE).write_text("".join(lines), encoding="utf-8")
    (folder / PLAYBOOKS_FILE).write_text(json.dumps(playbooks, indent=1), encoding="utf-8")


def _as_it_arrived(note: Note) -> Snapshot:
    """The programme on the baseline of the time, with only the changes that came before."""
    baselines = note.programme.baselines.order_by("number")
    baseline = baselines.filter(created_at__lte=note.created_at).last() or baselines[0]
    plan = baseline_plans([baseline])[baseline.pk]
    then = replace(snapshot_of(note.programme), baseline=baseline, plan=plan)
    earlier = baseline.changes.filter(status=Change.Status.ACCEPTED, arrived_at__lt=note.created_at)
    return replace(then, state=then.state_after(earlier))


def _add_playbook(
    playbooks: dict[str, list[dict[str, object]]], reference: str, known: NoteToRead
) -> str:
    """Its name: the programme's reference, with a number if its tasks have changed."""
    tasks: list[dict[str, object]] = [
        {"id": task.key, "name": task.name, "owner": task.owner, "aliases": task.aliases}
        for task in known.tasks
    ]
    names = chain([reference], (f"{reference} ({number})" for number in count(2)))
    return next(name for name in names if playbooks.setdefault(name, tasks) == tasks)


def _state(known: NoteToRead) -> dict[str, object]:
    blocked = [task.key for task in known.tasks if task.is_blocked]
    return {
        "done": [task.key for task in known.tasks if not task.is_open],
        "under_way": [task.key for task in known.tasks if task.is_under_way],
        "blocked": [SITE, *blocked] if known.is_site_blocked else blocked,
        "date_order": "day-first" if known.day_first else "month-first",
    }


def _labels(note: Note) -> dict[str, object]:
    accepted = [c.as_fact() for c in note.changes.all() if c.status == Change.Status.ACCEPTED]
    questions = list(note.questions.all())
    # An amount that the writer gave when asked is not in the note, so asking was right.
    vague = {q.ask.quote for q in questions if q.ask.about == Unclear.AMOUNT}
    vague &= {fact.quote for fact in accepted}
    facts = [fact for fact in _in_the_words(note, accepted) if fact.quote not in vague]
    changes = dict.fromkeys(labelled(fact) for fact in facts)
    return {
        "changes": [change.model_dump(mode="json", exclude_none=True) for change in changes],
        "ask": bool(vague),
    }


def _in_the_words(note: Note, accepted: Sequence[Fact]) -> Iterator[Fact]:
    """The product's own questions change what counts, but not what the note says."""
    asks = [question.ask for question in note.questions.all()]
    finishes = {a.draft.task for a in asks if a.about == Unclear.FINISH_DATE and a.draft}
    held = [ask for ask in asks if ask.about in HELD and ask.draft]
    added = {
        (fact.kind, fact.task)
        for ask in asks
        if ask.about in HELD or ask.about in _BESIDE
        for option in ask.options
        for fact in option.facts
    } | {(Kind.FORECAST, task) for task in finishes}
    yield from (fact for fact in accepted if (fact.kind, fact.task) not in added)
    yield from (ask.draft for ask in held if ask.draft)
    # One yes may stand for several facts.
    yield from (f for ask in held if ask.about == Unclear.GOOD_NEWS for f in ask.options[0].facts)
