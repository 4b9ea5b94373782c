from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from programmes.access import Action, Actor, require
from programmes.leavers import refuse_leavers, refuse_owners
from programmes.models import Baseline, Calendar, Person, Programme, ProgrammeKind, StatusChange
from programmes.people import find_or_add_person
from programmes.plans import CALENDAR_JSON, playbook_plan, refuse_unusable, store_baseline_plan
from programmes.refusals import Refused, validate
from programmes.register import lock_register
from programmes.scheduling.amend import leave_out
from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.network import latest_start, schedule
from programmes.scheduling.plan import Method, Plan, Task
from programmes.signals import set_live

Status = Programme.Status

# Completion is not here: it is a change like any other, and the review records it.
NEXT_STATUSES: dict[str, set[str]] = {
    Status.DRAFT: {Status.LIVE, Status.CANCELLED},
    Status.LIVE: {Status.ON_HOLD, Status.CANCELLED},
    Status.ON_HOLD: {Status.LIVE, Status.CANCELLED},
    Status.CANCELLED: {Status.LIVE},
    Status.COMPLETE: set(),
}


def new_programme(
    *, kind: str, reference: str = "", confidential: bool | None = None, **fields: Any
) -> Programme:
    """An unsaved programme with the next free reference. A closure is confidential by default."""
    return Programme(
        kind=kind,
        reference=reference or _next_reference(),
        confidential=kind == ProgrammeKind.CLOSURE if confidential is None else confidential,
        **fields,
    )


def plan_from_playbook(
    programme: Programme,
    *,
    people: Mapping[str, Person],
    target_date: date | None = None,
    start_date: date | None = None,
    left_out: Collection[str] = (),
) -> Plan:
    """The plan that a programme would start with, from a person for each role. Saves nothing.

    A network is planned backward from the target unless it is given a start.
    """
    if programme.playbook is None:
        raise Refused("Choose a playbook.")
    template = playbook_plan(programme.playbook)
    if unknown := set(left_out) - {task.key for task in template.tasks}:
        raise Refused(f"The playbook has no task {', '.join(sorted(unknown))}.")
    if unknown := set(people) - {task.role for task in template.tasks}:
        raise Refused(f"The playbook has no role {', '.join(sorted(unknown))}.")
    if template.end_key in left_out:
        raise Refused(f"{template.end_key} is the programme's end, so it cannot be left out.")
    if target_date is None and (start_date is None or template.method is Method.ALLOWANCE):
        raise Refused("Give a target date.")

    template = leave_out(template, left_out)
    plan = replace(
        template,
        tasks=tuple(_staffed(task, people.get(task.role), target_date) for task in template.tasks),
        start_date=start_date,
        target_date=target_date,
        calendar=programme.calendar.as_work_calendar() if programme.calendar else WorkCalendar(),
    )
    refuse_unusable(plan)
    return _with_both_dates(plan)


@transaction.atomic
def start_programme(
    *,
    programme: Programme,
    plan: Plan,
    author: Person | None,
    members: Iterable[Person] = (),
    finished: Collection[str] = (),
    is_history: bool = False,
    actor: Actor = None,
) -> Programme:
    """Save a new programme, draft or live, with the plan as its first baseline.

    It may name a leaver only for the tasks that are `finished`, or if it `is_history`.
    """
    require(actor, Action.START)
    lock_register()
    validate(programme)
    require(actor, Action.START_FOR, whose=programme.manager)
    members = list(members)
    if not is_history:
        refuse_leavers([programme.manager, *members])
        refuse_owners(task for task in plan.tasks if task.key not in finished)
    if programme.status == Status.LIVE:
        programme.watched_since_date = programme.watched_since_date or programme.today()
    if programme.playbook and programme.playbook_revision is None:
        programme.playbook_revision = programme.playbook.revision
    programme.save()
    programme.members.add(*members)
    StatusChange.objects.create(programme=programme, status=programme.status, author=author)
    add_baseline(programme=programme, plan=plan, reason="", author=author)
    return programme


@transaction.atomic
def add_baseline(
    *, programme: Programme, plan: Plan, reason: str, author: Person | None
) -> Baseline:
    """Make the plan the current baseline. Owners given only by name are matched or added."""
    refuse_unusable(plan)
    plan = _with_both_dates(plan)
    names = {task.owner for task in plan.tasks if task.owner and task.owner_id is None}
    owner_ids = {name: find_or_add_person(name).pk for name in sorted(names)}
    tasks = (
        replace(task, owner_id=task.owner_id or owner_ids.get(task.owner)) for task in plan.tasks
    )
    earlier = programme.baselines.update(is_current=False)
    baseline = Baseline.objects.create(
        programme=programme,
        number=earlier + 1,
        method=plan.method.value,
        end_key=plan.end_key,
        chain=None if plan.chain is None else list(plan.chain),
        start_date=plan.start_date,
        target_date=plan.target_date,
        calendar=CALENDAR_JSON.dump_python(plan.calendar, mode="json"),
        manager=programme.manager,
        reason=reason,
        author=author,
    )
    store_baseline_plan(baseline, replace(plan, tasks=tuple(tasks)))
    programme.save(update_fields=["updated_at"])
    return baseline


@transaction.atomic
def set_status(
    *,
    programme: Programme,
    status: str,
    author: Person | None,
    reason: str = "",
    actor: Actor = None,
) -> Programme:
    """Set a programme live, on hold or cancelled. What leavers hold in a live one is passed on."""
    programme = lock(programme)
    require(actor, Action.CHANGE, programme)
    if status == programme.status:
        return programme
    if status not in NEXT_STATUSES[programme.status]:
        raise Refused(
            f"{programme.reference} is {programme.get_status_display().lower()}, "
            f"so it cannot be set to {Status(status).label.lower()}."
        )
    record_status(programme=programme, status=status, author=author, reason=reason)
    if status == Status.LIVE:
        set_live.send(Programme, programme=programme, author=author)
    return programme


def record_status(*, programme: Programme, status: str, author: Person | None, reason: str) -> None:
    """Write a status that the caller, holding the programme's lock, has already allowed."""
    programme.status = status
    if status == Status.LIVE:
        programme.watched_since_date = programme.today()
    programme.save(update_fields=["status", "watched_since_date", "updated_at"])
    StatusChange.objects.create(programme=programme, status=status, reason=reason, author=author)


@transaction.atomic
def put_on_schedule(*, programme: Programme, actor: Actor = None) -> Programme:
    """Review weekly a programme that until now waited for its extracts."""
    programme = lock(programme)
    require(actor, Action.CHANGE, programme)
    if not programme.on_schedule:
        programme.on_schedule, programme.watched_since_date = True, programme.today()
        programme.save(update_fields=["on_schedule", "watched_since_date", "updated_at"])
    return programme


def use_calendar(*, programme: Programme, calendar: Calendar | None, actor: Actor = None) -> None:
    """Say whose edits a programme follows. Its plan's working days change only by amendment."""
    require(actor, Action.CHANGE, programme)
    programme.calendar = calendar
    programme.save(update_fields=["calendar", "updated_at"])


def touch_programmes_of(person: Person) -> None:
    """After a renaming. Whatever was worked out before a programme's `updated_at` is stale."""
    owning = {"baselines__is_current": True, "baselines__tasks__owner": person}
    Programme.objects.filter(**owning).update(updated_at=timezone.now())


def lock(programme: Programme) -> Programme:
    """A fresh copy, held until the transaction ends. All of a programme's writers queue here."""
    return Programme.objects.select_for_update(no_key=True).get(pk=programme.pk)


def lock_by_reference(reference: str) -> Programme | None:
    """As `lock`. If there is no such programme, nobody else can start it meanwhile."""
    named = Programme.objects.select_for_update(no_key=True).filter(reference__iexact=reference)
    if programme := named.first():
        return programme
    lock_register()
    return named.first()


def _staffed(task: Task, owner: Person | None, target_date: date | None) -> Task:
    if owner:
        task = replace(task, owner=owner.name, owner_id=owner.pk)
    if target_date and task.lead_days is not None:
        task = replace(task, baseline_finish_date=target_date - timedelta(task.lead_days))
    return replace(task, lead_days=None, aliases=())


def _with_both_dates(plan: Plan) -> Plan:
    if plan.method is Method.ALLOWANCE or any(task.duration_days is None for task in plan.tasks):
        return plan
    if plan.start_date is None and plan.target_date is None:
        raise Refused("Give a start date or a target date.")
    if plan.start_date is None:
        return replace(plan, start_date=latest_start(plan))
    return replace(plan, target_date=plan.target_date or schedule(plan).finish_date)


def _next_reference() -> str:
    taken = Programme.objects.filter(reference__iregex=r"^PRG-[0-9]+$")
    numbers = (int(reference[4:]) for reference in taken.values_list("reference", flat=True))
    return f"PRG-{max(numbers, default=0) + 1:04}"
