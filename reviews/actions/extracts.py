"""Loading review extracts, each whole or not at all, and each programme's in order."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.db import OperationalError, transaction

from programmes.access import Action, Actor, can, require
from programmes.actions.programmes import lock_by_reference, new_programme, start_programme
from programmes.formats.text import storable
from programmes.leavers import leavers, refuse_leavers
from programmes.models import Person, Programme
from programmes.people import find_or_add_person, people_named
from programmes.refusals import Refused
from reviews.actions.changes import take_over
from reviews.actions.extract_changes import (
    EXTRACT_JSON,
    ReadExtract,
    read_all_prose,
    read_prose,
    store_week,
)
from reviews.actions.readings import publish
from reviews.actions.releasing import release_as_of_today
from reviews.caveats import EXTRACT_QUESTION, Caveat, caveat
from reviews.extracts import Extract, ExtractError
from reviews.leavers import stranded_in
from reviews.models import Reading, Source, StoredExtract
from reviews.queries.snapshots import Snapshot, snapshots_of, with_changes
from reviews.readers import reading_is_quick
from reviews.rules.facts import Kind
from reviews.wording import CaveatKind

BATCH_SIZE = 50
# An extract this old is history: whoever it names may well have been here then.
HISTORY_AFTER = timedelta(days=7)


@dataclass(frozen=True)
class Loaded:
    reading: Reading
    # False when the same extract was already on file.
    is_new: bool


def load_extract(
    *,
    extract: Extract,
    file_name: str,
    notify: bool = False,
    allow_gap: bool = False,
    actor: Actor = None,
) -> Loaded:
    """Store an extract and read its programme, or raise `ExtractError` and store nothing.

    Escalations are released only with `notify`, and then so are earlier ones that still stand.
    `allow_gap` lets through an extract whose previous review is not on file.
    """
    # Looked at again under the lock; this first look only saves paying for a model's calls.
    programme = Programme.objects.filter(reference__iexact=extract.reference).first()
    _require_right(actor, extract, programme)
    if stored := _stored_reading(programme, extract, file_name, allow_gap):
        release_as_of_today([stored.programme_id] if notify else [])
        return Loaded(stored, is_new=False)
    return _load_together([read_prose(extract, file_name)], notify, allow_gap)[0]


def load_extracts(
    *, files: Iterable[tuple[str, Extract]], notify: bool = False, allow_gap: bool = False
) -> Iterator[Loaded | ExtractError]:
    """As `load_extract` for each named extract, which come in review-date order.

    Those of one date share their queries. If one is refused, they are loaded one at a time.
    """
    for batch in _batches(files):
        if reading_is_quick():
            try:
                yield from _load_together(read_all_prose(batch), notify, allow_gap)
                continue
            except (ExtractError, OperationalError):  # The second is a deadlock with a review.
                pass
        for name, extract in batch:
            try:
                yield load_extract(
                    extract=extract, file_name=name, notify=notify, allow_gap=allow_gap
                )
            except ExtractError as error:
                yield error


def _require_right(actor: Actor, extract: Extract, programme: Programme | None) -> None:
    """Asked before the extract meets its programme, whose state a refusal would describe."""
    if programme:
        require(actor, Action.CHANGE, programme)
    elif not can(actor, Action.START_FOR):
        require(actor, Action.START)
        named = people_named(extract.manager)
        require(actor, Action.START_FOR, whose=named[0] if len(named) == 1 else None)


def _batches(files: Iterable[tuple[str, Extract]]) -> Iterator[list[tuple[str, Extract]]]:
    """Runs of extracts with one review date and no programme twice."""
    batch: list[tuple[str, Extract]] = []
    for name, extract in files:
        clashes = any(
            other.review_date != extract.review_date or other.reference == extract.reference
            for _, other in batch
        )
        if clashes or len(batch) == BATCH_SIZE:
            yield batch
            batch = []
        batch.append((name, extract))
    if batch:
        yield batch


@transaction.atomic
def _load_together(batch: Sequence[ReadExtract], notify: bool, allow_gap: bool) -> list[Loaded]:
    loaded: dict[int, Loaded] = {}
    programmes: dict[int, Programme] = {}
    started = set()
    for at, read in enumerate(batch):
        programme = lock_by_reference(read.extract.reference)
        if stored := _stored_reading(programme, read.extract, read.file_name, allow_gap):
            loaded[at] = Loaded(stored, is_new=False)
            continue
        with _blaming(read):
            programmes[at] = programme or _start(read.extract)
        if programme is None:
            started.add(at)

    if notify and loaded:
        release_as_of_today([each.reading.programme_id for each in loaded.values()])

    snapshots, caveats, gone = [], {}, leavers()
    before = snapshots_of(list(programmes.values()), batch[0].extract.review_date)
    for at, snapshot in zip(programmes, before, strict=True):
        with _blaming(batch[at]):
            snapshots.append(_store(snapshot, batch[at], gone, is_baseline=at in started))
        caveats[snapshot.programme.pk] = list(_caveats(snapshots[-1], batch[at].extract, gone))
    readings = dict(
        zip(programmes, publish(snapshots, released=notify, more_caveats=caveats), strict=True)
    )
    StoredExtract.objects.bulk_create(
        StoredExtract(
            reading=reading,
            file_name=storable(batch[at].file_name),
            digest=batch[at].extract.digest,
            parsed=EXTRACT_JSON.dump_python(batch[at].extract, mode="json"),
        )
        for at, reading in readings.items()
    )
    return [loaded.get(at) or Loaded(readings[at], is_new=True) for at in range(len(batch))]


def _store(
    before: Snapshot, read: ReadExtract, gone: Mapping[int, Person], *, is_baseline: bool
) -> Snapshot:
    """History is kept as it was written, but this week's extract gives nothing to a leaver."""
    snapshot = store_week(before, read, is_baseline=is_baseline)
    if snapshot.programme.today() - snapshot.on >= HISTORY_AFTER or snapshot.state.complete_date:
        return snapshot
    stranded = stranded_in(snapshot, gone)
    if is_baseline or snapshot.state.manager_id != before.state.manager_id:
        refuse_leavers([stranded.manager])
    if stranded.manager or not stranded.tasks:
        return snapshot
    return with_changes(snapshot, take_over(snapshot, stranded, None, Source.EXTRACT))


@contextmanager
def _blaming(read: ReadExtract) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise ExtractError(read.file_name, 1, str(refusal)) from None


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
    return start_programme(programme=programme, plan=extract.plan, author=None, is_history=True)


def _caveats(snapshot: Snapshot, extract: Extract, gone: Mapping[int, Person]) -> Iterator[Caveat]:
    if gap := _gap(snapshot.programme, extract, snapshot.last_reading):
        text = f"Read although {gap}, so float that was spent earlier may be missing."
        yield caveat(CaveatKind.MISSED_REVIEW, text)
    moves = any(change.kind == Kind.DATE_MOVED for change in snapshot.new_changes)
    if moves and not snapshot.last_reading and not snapshot.state.moved_to_date:
        text = (
            f"{EXTRACT_QUESTION}an entry moves the target to {extract.target_date}, which the "
            "header already shows. What was it before? Until that is known, no move is counted."
        )
        yield caveat(CaveatKind.OPEN_QUESTION, text)
    for leaver in () if snapshot.state.complete_date else stranded_in(snapshot, gone).people:
        text = (
            f"{EXTRACT_QUESTION}{leaver} has left, but has work here. Who takes over? "
            "An administrator can hand it over."
        )
        yield caveat(CaveatKind.OPEN_QUESTION, text)
