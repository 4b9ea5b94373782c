from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.http import HttpRequest
from ninja import Query, Router
from ninja.errors import HttpError

from openclose_site.api.finding import (
    find_programme,
    visible_programmes,
)
from openclose_site.api.idempotency import idempotent
from openclose_site.api.paging import paged
from openclose_site.api.schemas import delays
from openclose_site.api.schemas import programmes as schemas
from openclose_site.api.schemas.plans import Task, TaskFilters, tasks_of
from programmes.access import Action, require
from programmes.actions import programmes as actions
from programmes.models import Calendar, Person, Playbook, Programme
from programmes.people import find_or_add_person, person_for_user
from programmes.refusals import Refused
from programmes.time_zones import site_time_zone
from reviews.actions import baselines
from reviews.queries.delays import delay_log
from reviews.queries.summaries import refresh_stale, snapshot_now

router = Router(tags=["Programmes"])

# The same words whether or not the caller may see the programme that has it.
REFERENCE_TAKEN = "That reference cannot be used. Choose another, or leave it out."


@router.get("/programmes", response=list[schemas.Programme])
@paged
def list_programmes(
    request: HttpRequest, filters: Query[schemas.ProgrammeFilters]
) -> QuerySet[Programme]:
    """Each programme that you may see, with its latest reading and how it stands now."""
    programmes = _with_summaries(visible_programmes(request))
    programmes = programmes.alias(latest_verdict=F("summary__last_reading__verdict"))
    return filters.filter(programmes).order_by("pk")


@router.post("/programmes", response={201: schemas.StartedProgramme})
@idempotent
@transaction.atomic
def start_programme(request: HttpRequest, body: schemas.NewProgramme) -> Programme:
    """Start a programme from a playbook."""
    require(request.user, Action.START)
    author = person_for_user(request.user)
    manager = find_or_add_person(body.manager) if body.manager else author
    programme = _new_programme(body, manager)
    plan = actions.plan_from_playbook(
        programme,
        people={role: find_or_add_person(name) for role, name in body.owners.items()},
        target_date=body.target_date,
        start_date=body.start_date,
        left_out=body.left_out,
    )
    members = [find_or_add_person(name) for name in body.members]
    try:
        actions.start_programme(
            programme=programme, plan=plan, author=author, members=members, actor=request.user
        )
    except IntegrityError:
        raise HttpError(409, "Another request took that reference first. Try again.") from None
    return _in_full(programme)


@router.get("/programmes/{reference}", response=schemas.ProgrammeInFull)
def get_programme(request: HttpRequest, reference: str) -> Programme:
    """A programme's last published reading, beside where it stands now."""
    return _in_full(find_programme(request, reference))


@router.get("/programmes/{reference}/tasks", response=list[Task])
@paged
def list_tasks(
    request: HttpRequest, reference: str, filters: Query[TaskFilters]
) -> list[dict[str, Any]]:
    """The tasks as amended, in plan order, with their dates and float as they stand now."""
    snapshot = snapshot_now(find_programme(request, reference))
    wanted = filters.model_dump(exclude_none=True).items()
    return [
        task
        for task in tasks_of(snapshot.current_plan, snapshot.outcome, snapshot.last_days)
        if all(str(task[name]).casefold() == str(value).casefold() for name, value in wanted)
    ]


@router.get("/programmes/{reference}/delays", response=delays.DelayLog)
def get_delay_log(request: HttpRequest, reference: str) -> dict[str, Any]:
    """Every move of the forecast since the first target. The rows add up to the drift."""
    programme = find_programme(request, reference)
    return delays.log_of(delay_log(programme), programme, request.user)


@router.post("/programmes/{reference}/status", response=schemas.ProgrammeInFull)
@idempotent
def set_status(request: HttpRequest, reference: str, body: schemas.NewStatus) -> Programme:
    """Set a programme live, on hold or cancelled. Completion is a change, not a status to set."""
    programme = actions.set_status(
        programme=find_programme(request, reference),
        status=body.status,
        author=person_for_user(request.user),
        reason=body.reason,
        actor=request.user,
    )
    return _in_full(programme)


@router.post("/programmes/{reference}/baselines", response={201: schemas.RebaselinedProgramme})
@idempotent
def rebaseline(request: HttpRequest, reference: str, body: schemas.NewBaseline) -> Programme:
    """Start a new baseline from today's forecast. Earlier baselines and readings stay."""
    programme = find_programme(request, reference)
    baselines.rebaseline(
        programme=programme,
        author=person_for_user(request.user),
        reason=body.reason,
        actor=request.user,
        target_date=body.target_date,
    )
    return _in_full(programme)


def _new_programme(body: schemas.NewProgramme, manager: Person) -> Programme:
    playbook = Playbook.objects.filter(pk=body.playbook_id).first()
    if playbook is None:
        raise Refused(f"There is no playbook {body.playbook_id}.")
    if Programme.objects.filter(reference__iexact=body.reference).exists():
        raise HttpError(409, REFERENCE_TAKEN)
    return actions.new_programme(
        kind=playbook.kind,
        playbook=playbook,
        manager=manager,
        calendar=_calendar(body.calendar) if body.calendar else None,
        time_zone=body.time_zone or site_time_zone(),
        **body.model_dump(
            include={"reference", "store", "region", "confidential", "review_weekday", "status"}
        ),
    )


def _calendar(name: str) -> Calendar:
    if calendar := Calendar.objects.filter(name__iexact=name).first():
        return calendar
    known = "; ".join(Calendar.objects.values_list("name", flat=True)) or "none"
    raise Refused(f"There is no calendar called {name}. On file: {known}.")


def _with_summaries(programmes: QuerySet[Programme]) -> QuerySet[Programme]:
    refresh_stale(programmes)
    return programmes.select_related("manager", "summary__last_reading")


def _in_full(programme: Programme) -> Programme:
    return _with_summaries(Programme.objects.filter(pk=programme.pk)).get()
