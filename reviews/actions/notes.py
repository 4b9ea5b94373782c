"""Storing a note, and turning it into changes and questions exactly once."""

import logging
from collections.abc import Sequence
from datetime import date, timedelta

from django.conf import settings
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django_q.tasks import async_task

from programmes.access import Action, Actor, require
from programmes.actions.programmes import lock
from programmes.formats.text import storable
from programmes.models import Person, Programme
from programmes.refusals import Refused
from reviews.actions.changes import build_changes, follow_through, refuse_if_ended
from reviews.actions.open_questions import expire_questions, status_of
from reviews.errands import read_without_errand
from reviews.leavers import refuse_gifts
from reviews.models import Change, Note, Question, Source
from reviews.models.notes import ASK_JSON, NoteLink
from reviews.other_stores import read_own_news, refuse_news_of_others
from reviews.queries.snapshots import Snapshot, snapshot_of
from reviews.queries.summaries import refresh_summary
from reviews.reader.interface import MAX_NOTE_LENGTH, Ask, Reader, ReadNote, Unclear
from reviews.readers import configured_reader
from reviews.rules.facts import Fact
from reviews.screening import Screened, screen
from reviews.settling import is_bad_news
from reviews.signals import news_to_tell

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
FORM = "form"


@transaction.atomic
def post_note(
    *,
    programme: Programme,
    text: str,
    author: Person | None,
    source: str,
    request_key: str = "",
    about_task: str = "",
    written_date: date | None = None,
    links: Sequence[NoteLink] = (),
    actor: Actor = None,
) -> Note:
    """Store a site note and queue its reading. A repeated `request_key` gives the first note.

    It takes no lock, because Slack waits three seconds for it and a review may hold one for longer.
    """
    require(actor, Action.REPORT, programme)
    note = _new_note(programme, text, author, source, written_date, links)
    if source == Source.WEB and actor:  # Slack divides a message among its stores beforehand.
        refuse_news_of_others(note.text, programme, actor)
    note.about_task = about_task
    note, is_new = _store_once(note, request_key)
    if is_new:
        async_task("reviews.jobs.read_note", note.pk, save=False)
    return note


@transaction.atomic
def post_facts(
    *,
    programme: Programme,
    facts: Sequence[Fact],
    text: str,
    author: Person | None,
    source: str,
    request_key: str = "",
    answering: Unclear | None = None,
    actor: Actor = None,
) -> Note:
    """As `post_note`, for a button or form: no reading is needed, but the same rules apply.

    `answering` is a kind of question that the form has already put.
    """
    programme = lock(programme)
    require(actor, Action.REPORT, programme)
    note, is_new = _store_once(_new_note(programme, text, author, source, None), request_key)
    if is_new:
        refuse_gifts(snapshot_of(programme), facts)
        _record(note, ReadNote(tuple(facts), (), FORM), programme, answering)
    return note


def read_note(*, note_id: int, reader: Reader | None = None) -> Note:
    """Read a note unless another worker has, or is doing so. Call it outside any transaction."""
    lease = timedelta(seconds=settings.JOB_TIMEOUT_SECONDS)
    claimed = unclaimed_notes().filter(pk=note_id)
    won = claimed.update(claimed_until_at=timezone.now() + lease, attempts=F("attempts") + 1)
    note = Note.objects.select_related("programme", "author").get(pk=note_id)
    if not won:
        return note
    if note.attempts > MAX_ATTEMPTS:
        return _fail(note, "Reading it was interrupted each time that it was tried.")
    try:
        reader, snapshot = reader or configured_reader(), snapshot_of(note.programme)
        read = read_own_news(note, lambda part: read_without_errand(reader, part, snapshot))
        with transaction.atomic():
            programme = lock(note.programme)
            note = Note.objects.get(pk=note_id)
            if note.status == Note.Status.UNREAD:  # The lease may have run out meanwhile.
                _record(note, read, programme)
    except (InterfaceError, OperationalError):
        raise  # The database's fault, not the note's: it is read again when the lease ends.
    except Exception as error:
        logger.exception("Note %s failed", note_id, extra={"programme": note.programme.reference})
        return _fail(note, f"It could not be read: {type(error).__name__}.")
    news_to_tell.send(Note)
    return note


@transaction.atomic
def retry_note(*, note: Note, actor: Actor = None) -> Note:
    """Queue a failed note to be read again."""
    require(actor, Action.CHANGE, lock(note.programme), whose=note.author)
    failed = Note.objects.filter(pk=note.pk, status=Note.Status.FAILED)
    if failed.update(status=Note.Status.UNREAD, attempts=0, claimed_until_at=None, remark=""):
        async_task("reviews.jobs.read_note", note.pk)
    return Note.objects.get(pk=note.pk)


def unclaimed_notes() -> QuerySet[Note]:
    free = Q(claimed_until_at=None) | Q(claimed_until_at__lt=timezone.now())
    return Note.objects.filter(free, status=Note.Status.UNREAD).order_by("pk")


def build_questions(
    note: Note, asks: Sequence[Ask], passed_over: Sequence[Ask] = ()
) -> list[Question]:
    return [
        Question(
            note=note,
            asked=ASK_JSON.dump_python(ask, mode="json"),
            is_passed_over=is_passed_over,
            is_bad_news=is_bad_news(ask),
        )
        for group, is_passed_over in ((asks, False), (passed_over, True))
        for ask in group
    ]


def store_screened(
    note: Note, screened: Screened, ledger: Snapshot, author: Person | None, *, telling: bool = True
) -> None:
    """Write a note's changes and questions, and set its status to match."""
    Change.objects.bulk_create(
        build_changes(ledger, screened.facts, author=author, source=note.source, note=note)
    )
    Question.objects.bulk_create(build_questions(note, screened.asks, screened.passed_over))
    note.status = status_of(note)
    note.remark = " ".join(filter(None, [note.remark, *screened.remarks]))
    note.save()
    if screened.facts:
        follow_through(ledger.programme, telling=telling)
    else:
        expire_questions(ledger)  # Other news may have come while it waited to be read.
        refresh_summary(ledger.programme)
    note.refresh_from_db(fields=["status"])


def refuse_if_too_long(text: str) -> None:
    if len(text) > MAX_NOTE_LENGTH:
        raise Refused(
            f"The note has {len(text):,} characters and the limit is {MAX_NOTE_LENGTH:,}. "
            "Send it in parts."
        )


def _new_note(
    programme: Programme,
    text: str,
    author: Person | None,
    source: str,
    written_date: date | None,
    links: Sequence[NoteLink] = (),
) -> Note:
    refuse_if_ended(programme)
    text = storable(text).strip()
    if not (text or links):
        raise Refused("The note is empty.")
    refuse_if_too_long(text)
    today = programme.today()
    if written_date and written_date > today:
        raise Refused(f"A note cannot be dated {written_date}, which is still to come.")
    return Note(
        programme=programme,
        text=text,
        links=list(links),
        author=author,
        source=source,
        written_date=written_date or today,
    )


def _store_once(note: Note, request_key: str) -> tuple[Note, bool]:
    if not request_key:
        note.save()
        return note, True
    fields = ("programme", "text", "links", "author", "source", "written_date", "about_task")
    # The exclusion matches the constraint's condition, which lets the look-up use its index.
    return Note.objects.exclude(request_key="").get_or_create(
        request_key=request_key, defaults={field: getattr(note, field) for field in fields}
    )


def _record(
    note: Note, read: ReadNote, programme: Programme, answered: Unclear | None = None
) -> None:
    snapshot = snapshot_of(programme)
    note.reader, note.read_at, note.claimed_until_at = read.reader, timezone.now(), None
    store_screened(note, screen(note, read, snapshot, answered=answered), snapshot, note.author)


def _fail(note: Note, remark: str) -> Note:
    unread = Note.objects.filter(pk=note.pk, status=Note.Status.UNREAD)
    with transaction.atomic():
        programme = lock(note.programme)
        unread.update(status=Note.Status.FAILED, remark=remark, claimed_until_at=None)
        refresh_summary(programme)
    news_to_tell.send(Note)
    return Note.objects.get(pk=note.pk)
