from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from ninja import File, Form, Query, Router, Status, UploadedFile
from ninja.errors import HttpError

from openclose_site.api.finding import (
    find_row,
    find_writable_programme,
    visible_programmes,
    visible_rows,
)
from openclose_site.api.idempotency import idempotent_in_steps
from openclose_site.api.paging import paged
from openclose_site.api.schemas import readings as schemas
from programmes.access import Action, require
from programmes.formats.limits import check_size
from programmes.formats.text import FormatError
from programmes.models import Programme
from programmes.people import person_for_user
from programmes.refusals import NotPermitted, Refused
from reviews.actions import weekly
from reviews.actions.extracts import load_extract
from reviews.extracts import ExtractError, parse_extract
from reviews.models import Escalation, Reading

router = Router(tags=["Reviews"])

READINGS = Reading.objects.select_related("programme")
ESCALATIONS = Escalation.objects.select_related("programme", "person")


@router.post("/reviews", response=schemas.Review)
@idempotent_in_steps
def run_review(request: HttpRequest, body: schemas.NewReview | None = None) -> dict[str, Any]:
    """Read each live programme that has no reading this week, and give the week's readings."""
    body = body or schemas.NewReview(date=None, programmes=None)
    named = [find_writable_programme(request, each) for each in body.programmes or ()]
    programmes = Programme.objects.filter(pk__in=[each.pk for each in named]) if named else None
    result = weekly.run_review(on=body.date, programmes=programmes, actor=request.user)
    read = {reading.programme for reading in result.readings}
    passed_over = "It was not live and on the weekly schedule in that week."
    missing = {each: passed_over for each in named if each not in read} | result.missing
    return {
        "complete": not missing,
        "readings": result.readings,
        "missing": [{"programme": each.reference, "cause": why} for each, why in missing.items()],
    }


@router.post("/extracts", response={200: schemas.Reading, 201: schemas.Reading})
@idempotent_in_steps
def upload_extract(
    request: HttpRequest, file: File[UploadedFile], options: Form[schemas.ExtractOptions]
) -> Status[Reading]:
    """Load one review extract and read its programme. One already on file gives 200."""
    require(request.user, Action.MANAGE)
    person_for_user(request.user)  # They may be the manager whom it names, not yet linked.
    name = file.name or "extract"
    try:
        check_size(file.size or 0)
        extract = parse_extract(file.read(), name)
        loaded = load_extract(
            extract=extract, file_name=name, actor=request.user, **options.model_dump()
        )
    except NotPermitted:
        if visible_programmes(request).filter(reference__iexact=extract.reference).exists():
            raise
        raise Http404(
            f"There is no programme {extract.reference}, and you cannot start it from this extract."
        ) from None
    except FormatError as error:
        raise HttpError(413, str(error)) from None
    except ExtractError as error:
        raise Refused(str(error).replace("--allow-gap", "allow_gap=true")) from None
    return Status(201 if loaded.is_new else 200, loaded.reading)


@router.get("/readings", response=list[schemas.Reading])
@paged
def list_readings(
    request: HttpRequest, filters: Query[schemas.ReadingFilters]
) -> QuerySet[Reading]:
    return filters.filter(visible_rows(request, READINGS, filters.programme))


@router.get("/readings/{id}", response=schemas.Reading)
def get_reading(request: HttpRequest, id: int) -> Reading:
    return find_row(request, READINGS, id)


@router.get("/escalations", response=list[schemas.Escalation])
@paged
def list_escalations(
    request: HttpRequest, filters: Query[schemas.EscalationFilters]
) -> QuerySet[Escalation]:
    return filters.filter(visible_rows(request, ESCALATIONS, filters.programme))


@router.get("/escalations/{id}", response=schemas.Escalation)
def get_escalation(request: HttpRequest, id: int) -> Escalation:
    return find_row(request, ESCALATIONS, id)
