"""Storing what one extract says as notes, questions and changes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from django.conf import settings
from django.db.models import Q
from django.db.models.functions import Lower
from django.utils import timezone
from pydantic import TypeAdapter

from programmes.models import PlaybookTask, Programme
from programmes.refusals import Refused, validate
from programmes.scheduling.plan import Method
from reviews import rules
from reviews.actions.changes import build_changes
from reviews.actions.notes import build_questions
from reviews.actions.open_questions import expire_questions
from reviews.extracts import Entry, Extract, news, read_entries
from reviews.extracts.table import as_table
from reviews.models import Change, Note, Question, Source, StoredExtract
from reviews.queries.snapshots import Snapshot, snapshots_of, with_changes
from reviews.reader.interface import ReadNote
from reviews.reader.known import Aliases
from reviews.readers import builtin_reader, configured_reader
from reviews.rules.facts import Fact, Kind
from reviews.screening import Screened, screen

EXTRACT_JSON = TypeAdapter(Extract)


@dataclass(frozen=True)
class ReadExtract:
    extract: Extract
    file_name: str
    entries: list[tuple[Entry, ReadNote]]
    commentary: list[tuple[Entry, ReadNote]]


def read_prose(extract: Extract, file_name: str) -> ReadExtract:
    """Call it outside any transaction, since a language model is a network call."""
    return read_all_prose([(file_name, extract)])[0]


def read_all_prose(files: Sequence[tuple[str, Extract]]) -> list[ReadExtract]:
    """As `read_prose`, for named extracts of different programmes, which share their queries."""
    running = Programme.objects.alias(lower=Lower("reference")).filter(
        lower__in=[extract.reference.lower() for _, extract in files],
        baselines__is_current=True,
    )
    snapshots = {each.programme.reference.lower(): each for each in snapshots_of(list(running))}
    aliases_of = cache(_aliases_of)
    read = []
    for file_name, extract in files:
        snapshot = snapshots.get(extract.reference.lower())
        entries_of = partial(
            read_entries,
            state=snapshot.state if snapshot else None,
            aliases=aliases_of(
                snapshot.programme.playbook_id if snapshot else None, extract.playbook
            ),
            day_first=settings.DAY_FIRST,
        )
        notes = (Entry(extract.review_date, 1, extract.site_notes),) if extract.site_notes else ()
        # Commentary yields only proposals, so it is never worth a language model's call.
        commentary = entries_of(replace(extract, entries=notes), builtin_reader())
        entries = entries_of(extract, configured_reader())
        read.append(ReadExtract(extract, file_name, entries, commentary))
    return read


def _aliases_of(playbook_id: int | None, name: str) -> Aliases:
    """Those of the programme's playbook or, if it has none, of the one that the header names."""
    which = Q(playbook=playbook_id) if playbook_id else Q(playbook__name__iexact=name)
    return dict(
        PlaybookTask.objects.filter(which).order_by("playbook").values_list("key", "aliases")
    )


def store_week(ledger: Snapshot, read: ReadExtract, *, is_baseline: bool) -> Snapshot:
    """Store the extract's news on a locked programme, and give the ledger with it counted."""
    extract = read.extract
    previous = None if is_baseline else _previous_extract(ledger, extract)
    repeated = previous is not None and previous.site_notes == extract.site_notes
    commentary = [] if repeated else read.commentary
    ledger = with_changes(ledger, _store_news(ledger, previous, extract, read.entries, commentary))
    _follow_header(ledger, extract)
    expire_questions(ledger)
    return ledger


def _previous_extract(snapshot: Snapshot, extract: Extract) -> Extract:
    """What this extract's news is measured against: the last one, or else the programme itself."""
    programme = snapshot.programme
    if programme.status not in (Programme.Status.LIVE, Programme.Status.COMPLETE):
        raise Refused(f"{programme.reference} is {programme.get_status_display().lower()}")
    if snapshot.baseline_plan.method is not Method.ALLOWANCE:
        raise Refused(f"{programme.reference} computes its float from links, which extracts lack")
    stored = StoredExtract.objects.filter(reading__programme=programme)
    if parsed := stored.order_by("-reading__review_date").values_list("parsed", flat=True).first():
        return EXTRACT_JSON.validate_python(parsed)
    return replace(
        extract,
        plan=as_table(snapshot.current_plan),
        target_date=snapshot.outcome.target_date or extract.target_date,
        manager=snapshot.state.manager,
        entries=(),
        site_notes="",
    )


def _store_news(
    snapshot: Snapshot,
    previous: Extract | None,
    extract: Extract,
    entries: Sequence[tuple[Entry, ReadNote]],
    commentary: Sequence[tuple[Entry, ReadNote]],
) -> list[Change]:
    said = [fact for _, read in entries for fact in read.facts]
    facts = news(previous, extract, said, state=snapshot.state)
    implied = [fact for fact in facts if not any(fact is each for each in said)]
    table = [fact for fact in implied if fact.kind == Kind.PLAN_AMENDED]
    header = [fact for fact in implied if fact.kind != Kind.PLAN_AMENDED]

    # The table arrives first. Entries are screened against it, and against those before them.
    changes = build_changes(snapshot, table, author=None, source=Source.EXTRACT)
    snapshot = _after(snapshot, table)
    questions: list[Question] = []
    in_order = sorted(entries, key=lambda each: each[0].on)
    for source, items in ((Source.EXTRACT, in_order), (Source.EXTRACT_NOTES, commentary)):
        for entry, read in items:
            note, screened = _store_note(snapshot, entry, read, source)
            changes += build_changes(
                snapshot, screened.facts, author=None, source=source, note=note
            )
            questions += build_questions(note, screened.asks, screened.passed_over)
            snapshot = _after(snapshot, screened.facts)
    changes += build_changes(snapshot, header, author=None, source=Source.EXTRACT)

    Question.objects.bulk_create(questions)
    return Change.objects.bulk_create(changes)


def _after(snapshot: Snapshot, facts: Sequence[Fact]) -> Snapshot:
    return replace(snapshot, state=rules.advance(snapshot.baseline_plan, snapshot.state, facts))


def _store_note(
    snapshot: Snapshot, entry: Entry, read: ReadNote, source: str
) -> tuple[Note, Screened]:
    note = Note(
        programme=snapshot.programme,
        text=entry.text,
        source=source,
        written_date=entry.on,
        reader=read.reader,
        read_at=timezone.now(),
    )
    screened = screen(note, read, snapshot, query_repeats=False)
    note.status = Note.Status.ASKING if screened.asks else Note.Status.READ
    note.remark = " ".join(screened.remarks)
    note.save()
    return note, screened


def _follow_header(snapshot: Snapshot, extract: Extract) -> None:
    programme = snapshot.programme
    # An extract with no store line gives its reference instead, which is no news.
    store = programme.store if extract.store == extract.reference else extract.store
    manager_id = snapshot.state.manager_id or programme.manager_id
    header = (extract.kind, store, extract.region or programme.region, manager_id)
    if header != (programme.kind, programme.store, programme.region, programme.manager_id):
        programme.kind, programme.store, programme.region, programme.manager_id = header
        validate(programme)
        programme.save()
