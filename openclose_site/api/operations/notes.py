from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest
from ninja import Query, Router

from openclose_site.api.finding import (
    find_row,
    find_writable_programme,
    one_of,
    require_writable,
    visible_programmes,
    visible_rows,
)
from openclose_site.api.idempotency import idempotent, idempotent_in_steps, request_key
from openclose_site.api.paging import paged
from openclose_site.api.schemas import notes as schemas
from openclose_site.api.schemas.changes import Step
from programmes.people import person_for_user
from programmes.refusals import Refused
from reviews.actions import notes, questions
from reviews.models import Change, Note, Question, Source
from reviews.readers import reading_is_quick

router = Router(tags=["Notes"])

NOTES = Note.objects.select_related("programme", "author").prefetch_related(
    "questions", Prefetch("changes", Change.objects.select_related("programme", "author"))
)


@router.post("/programmes/{reference}/notes", response={201: schemas.Note})
@idempotent_in_steps
def post_note(request: HttpRequest, reference: str, body: schemas.NewNote) -> Note:
    """Post a site note. A moved date, a completion or a new manager in it is only a proposal.

    The answer shows how it was read. With a language model it is `unread` until a worker has
    read it: fetch it again.
    """
    programme, key = find_writable_programme(request, reference), request_key(request)
    # One that was stored stands, though the programme may have ended before this second try.
    stored = programme.notes.exclude(request_key="").filter(request_key=key).first()
    note = stored or notes.post_note(
        programme=programme,
        text=body.text,
        author=person_for_user(request.user),
        actor=request.user,
        source=Source.API,
        request_key=key,
        written_date=body.written_date,
    )
    if reading_is_quick():
        notes.read_note(note_id=note.pk)
    return NOTES.get(pk=note.pk)


@router.get("/notes", response=list[schemas.Note])
@paged
def list_notes(request: HttpRequest, filters: Query[schemas.NoteFilters]) -> QuerySet[Note]:
    return filters.filter(visible_rows(request, NOTES, filters.programme))


@router.get("/notes/{id}", response=schemas.Note)
def get_note(request: HttpRequest, id: int) -> Note:
    return find_row(request, NOTES, id)


@router.post("/questions/{id}/answer", response=schemas.Note)
@idempotent
def answer_question(request: HttpRequest, id: int, body: schemas.Answer) -> Note:
    """Answer a question about a note. Only the first answer counts."""
    question = one_of(Question.objects.filter(note__programme__in=visible_programmes(request)), id)
    require_writable(request, question.note.programme)
    questions.answer_question(
        question=question,
        person=person_for_user(request.user),
        actor=request.user,
        option=body.option,
        facts=[change.fact(question.note.written_date) for change in body.changes or ()],
    )
    return NOTES.get(pk=question.note_id)


@router.post("/changes/{id}/correct", response=schemas.Note)
@idempotent
def correct_change(request: HttpRequest, id: int, body: Step) -> Note:
    """Void a change that came from a note, and record what was meant in its place."""
    change = find_row(request, Change.objects.select_related("programme"), id)
    require_writable(request, change.programme)
    if change.note_id is None:
        raise Refused("Only a change from a note is corrected here. Void it with `instead`.")
    questions.correct_change(
        change=change,
        person=person_for_user(request.user),
        fact=body.fact(change.reported_date),
        actor=request.user,
    )
    return NOTES.get(pk=change.note_id)
