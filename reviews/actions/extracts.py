"""Turning one review extract into a programme's changes and its reading, whole or not at all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.db import transaction
from django.utils import timezone
from pydantic import TypeAdapter

from programmes.actions.programmes import lock_by_reference, new_programme, start_programme
from programmes.formats.text import storable
from programmes.models import Programme
from programmes.people import find_or_add_person
from programmes.refusals import Refused, validate
from programmes.scheduling.plan import Method
from reviews import rules
from reviews.actions.changes import build_changes
from reviews.actions.notes import build_questions
from reviews.actions.readings import publish
from reviews.caveats import Caveat, CaveatKind, caveat
from reviews.extracts import Entry, Extract, ExtractError, news, read_entries
from reviews.extracts.table import as_table
from reviews.ledger import Ledger, ledger_of, with_changes
from reviews.models import Change, Note, Question, Reading, Source, StoredExtract
from reviews.reader.interface import ReadNote
from reviews.readers import builtin_reader, configured_reader, reading_is_quick
from reviews.rules.facts import Fact, Kind
from reviews.screening import Screened, screen

EXTRACT_JSON = TypeAdapter(Extract)


@dataclass(frozen=True)
class Loaded:
    reading: Reading
    # False when the same extract was already on file.
    is_new: bool


def load_extract(
    *, extract: Extract, file_name: str, notify: bool = False, allow_gap: bool = False
) -> Loaded:
    """Store an extract and read its programme, or raise `ExtractError` and store nothing.

    Escalations are released only with `notify`. `allow_gap` lets through an extract whose
    previous review is not on file.
    """
    programmes = Programme.objects.filter(reference__iexact=extract.reference)
    # Looked at again under the lock; this first look only saves paying for a model's calls.
    if not reading_is_quick() and (
        stored := _stored_reading(programmes.first(), extract, file_name, allow_gap)
    ):
        return Loaded(stored, is_new=False)

    # Prose is read before the transaction opens, since a language model is a network call.
    entries = read_entries(extract, configured_reader())
    commentary = _read_site_notes(extract)
    try:
        with transaction.atomic():
            programme = lock_by_reference(extract.reference)
            if stored := _stored_reading(programme, extract, file_name, allow_gap):
                return Loaded(stored, is_new=False)
            ledger = ledger_of(programme or _start(extract), extract.review_date)
            previous = _previous_extract(ledger, extract) if programme else None
            if previous and previous.site_notes == extract.site_notes:
                commentary = []
            changes = _store_week(ledger, previous, extract, entries, commentary)
            reading = _publish(with_changes(ledger, changes), extract, file_name, notify)
            return Loaded(reading, is_new=True)
    except Refused as refusal:
        raise ExtractError(file_name, 1, str(refusal)) from None


def is_stored(extract: Extract) -> bool:
    stored = StoredExtract.objects.filter(reading__review_date=extract.review_date)
    return stored.filter(digest=extract.digest).exists()


def _stored_reading(
    programme: Programme | None, extract: Extract, file_name: str, allow_gap: bool
) -> Reading | None:
    """The reading that this same extract has already made. Refuses one that is out of order."""
    readings = programme.readings.all() if programme else Reading.objects.none()
    last = readings.order_by("-review_date").first()
    which = f"{extract.reference} on {extract.review_date}"
    if last and last.review_date >= extract.review_date:
        same_day = readings.filter(review_date=extract.review_date)
        if reading := same_day.filter(extract__digest=extract.digest).first():
            return reading
        cause = (
            f"it contradicts the stored review of {which}"
            if same_day.exists()
            else f"{which} comes before the stored review of {last.review_date}, "
            "and weeks are read strictly in order"
        )
        raise ExtractError(file_name, extract.review_date_line, cause)

    if not allow_gap and (gap := _gap(programme, extract, last)):
        cause = f"{gap}; load the earlier extract first, or allow the gap (--allow-gap)"
        raise ExtractError(file_name, extract.previous_review_line, cause)
    return None


def _gap(programme: Programme | None, extract: Extract, last: Reading | None) -> str:
    previous_date = extract.previous_review_date
    if previous_date is None:
        return f"it names no previous review, but {last.review_date} is on file" if last else ""
    if last and last.review_date == previous_date:
        return ""
    if programme and programme.readings.filter(review_date=previous_date).exists():
        return ""
    return f"the previous review of {extract.reference}, on {previous_date}, is not on file"


def _read_site_notes(extract: Extract) -> list[tuple[Entry, ReadNote]]:
    """Commentary yields only proposals, so it is never worth a language model's call."""
    entries = (Entry(extract.review_date, 1, extract.site_notes),) if extract.site_notes else ()
    return read_entries(replace(extract, entries=entries), builtin_reader())


def _start(extract: Extract) -> Programme:
    programme = new_programme(
        kind=extract.kind,
        reference=extract.reference,
        store=extract.store,
        region=extract.region,
        manager=find_or_add_person(extract.manager),
        status=Programme.Status.LIVE,
        on_schedule=False,
        review_weekday=extract.review_date.weekday(),
    )
    return start_programme(programme=programme, plan=extract.plan, author=None)


def _previous_extract(ledger: Ledger, extract: Extract) -> Extract:
    """What this extract's news is measured against: the last one, or else the programme itself."""
    programme = ledger.programme
    if programme.status not in (Programme.Status.LIVE, Programme.Status.COMPLETE):
        raise Refused(f"{programme.reference} is {programme.get_status_display().lower()}")
    if ledger.plan.method is not Method.ALLOWANCE:
        raise Refused(f"{programme.reference} computes its float from links, which extracts lack")
    stored = StoredExtract.objects.filter(reading__programme=programme)
    if parsed := stored.order_by("-reading__review_date").values_list("parsed", flat=True).first():
        return EXTRACT_JSON.validate_python(parsed)
    return replace(
        extract,
        plan=as_table(ledger.current_plan),
        target_date=ledger.outcome.target_date or extract.target_date,
        manager=ledger.state.manager,
        entries=(),
        site_notes="",
    )


def _store_week(
    ledger: Ledger,
    previous: Extract | None,
    extract: Extract,
    entries: Sequence[tuple[Entry, ReadNote]],
    commentary: Sequence[tuple[Entry, ReadNote]],
) -> list[Change]:
    said = [fact for _, read in entries for fact in read.facts]
    facts = news(previous, extract, said, state=ledger.state)
    implied = [fact for fact in facts if not any(fact is each for each in said)]
    table = [fact for fact in implied if fact.kind == Kind.PLAN_AMENDED]
    header = [fact for fact in implied if fact.kind != Kind.PLAN_AMENDED]

    # The table arrives first. Entries are screened against it, and against those before them.
    changes = build_changes(ledger, table, author=None, source=Source.EXTRACT)
    ledger = _after(ledger, table)
    questions: list[Question] = []
    in_order = sorted(entries, key=lambda each: each[0].on)
    for source, items in ((Source.EXTRACT, in_order), (Source.EXTRACT_NOTES, commentary)):
        for entry, read in items:
            note, screened = _store_note(ledger, entry, read, source)
            changes += build_changes(ledger, screened.facts, author=None, source=source, note=note)
            questions += build_questions(note, screened.asks)
            ledger = _after(ledger, screened.facts)
    changes += build_changes(ledger, header, author=None, source=Source.EXTRACT)

    Question.objects.bulk_create(questions)
    return Change.objects.bulk_create(changes)


def _after(ledger: Ledger, facts: Sequence[Fact]) -> Ledger:
    return replace(ledger, state=rules.advance(ledger.plan, ledger.state, facts))


def _store_note(ledger: Ledger, entry: Entry, read: ReadNote, source: str) -> tuple[Note, Screened]:
    note = Note(
        programme=ledger.programme,
        text=entry.text,
        source=source,
        written_date=entry.on,
        reader=read.reader,
        read_at=timezone.now(),
    )
    screened = screen(note, read, ledger, query_repeats=False)
    note.status = Note.Status.ASKING if screened.asks else Note.Status.READ
    note.remark = " ".join(screened.remarks)
    note.save()
    return note, screened


def _publish(ledger: Ledger, extract: Extract, file_name: str, notify: bool) -> Reading:
    programme = ledger.programme
    header = (extract.kind, extract.store, extract.region, ledger.state.manager_id)
    if header != (programme.kind, programme.store, programme.region, programme.manager_id):
        programme.kind, programme.store, programme.region = header[:3]
        programme.manager_id = ledger.state.manager_id or programme.manager_id
        validate(programme)
        programme.save()

    caveats: list[Caveat] = []
    if gap := _gap(programme, extract, ledger.last_reading):
        text = f"Read although {gap}, so float that was spent earlier may be missing."
        caveats.append(caveat(CaveatKind.MISSED_REVIEW, text))
    moves = any(change.kind == Kind.DATE_MOVED for change in ledger.new_changes)
    if moves and not ledger.last_reading and not ledger.state.moved_to_date:
        text = (
            f"Open question: an entry moves the target to {extract.target_date}, which the "
            "header already shows. What was it before? Until that is known, no move is counted."
        )
        caveats.append(caveat(CaveatKind.OPEN_QUESTION, text))
    (reading,) = publish([ledger], released=notify, more_caveats={programme.pk: caveats})
    StoredExtract.objects.create(
        reading=reading,
        file_name=storable(file_name),
        digest=extract.digest,
        parsed=EXTRACT_JSON.dump_python(extract, mode="json"),
    )
    return reading
