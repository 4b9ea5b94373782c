"""Load a portfolio of half-done programmes from the day-one workbook."""

from dataclasses import replace
from functools import cache

from django.db import transaction

from programmes.actions.programmes import new_programme, plan_from_playbook
from programmes.formats.day_one import Entry, read_day_one, write_template
from programmes.formats.imported import ImportedPlan, Progress
from programmes.formats.text import FormatError
from programmes.models import Calendar, Person, Playbook, Programme
from programmes.people import find_or_add_person
from programmes.plans import playbook_plan
from programmes.refusals import Refused
from programmes.scheduling.plan import LinkKind, Method, Plan
from programmes.time_zones import site_time_zone
from reviews.importing.programmes import import_programme
from reviews.importing.report import Report, Result, refuse


def day_one_template() -> bytes:
    return write_template({each.name: playbook_plan(each) for each in Playbook.objects.all()})


@transaction.atomic
def load_day_one(*, data: bytes, day_first: bool, author: Person | None) -> Report:
    """Start every programme as a draft, or none of them, with every row's fault at once."""
    playbooks = {playbook.name: playbook for playbook in Playbook.objects.all()}
    plans = {name: playbook_plan(playbook) for name, playbook in playbooks.items()}
    entries, notes = read_day_one(data, plans, day_first=day_first)
    results, problems = [], []
    # A reference that is given must not go to a row above it that has none.
    for entry in sorted(entries, key=lambda entry: not entry.reference):
        try:
            with transaction.atomic():
                results.append(_start(entry, playbooks[entry.playbook], author))
        except Refused as refusal:
            problems.append(f"{entry.place}: {refusal}")
        except FormatError as error:
            problems += error.problems
    refuse(problems)
    return Report(results, list(notes))


def _start(entry: Entry, playbook: Playbook, author: Person | None) -> Result:
    twins = Programme.objects.filter(store__iexact=entry.store, playbook=playbook)
    if not entry.reference and twins.exclude(status=Programme.Status.CANCELLED).exists():
        raise Refused(
            f"{entry.store} is on this playbook already. Give a reference to add another."
        )
    calendar = Calendar.objects.filter(name__iexact=entry.calendar).first()
    if entry.calendar and not calendar:
        raise Refused(f"There is no calendar called “{entry.calendar}”.")
    person = cache(find_or_add_person)
    programme = new_programme(
        kind=playbook.kind,
        reference=entry.reference,
        confidential=entry.confidential,
        store=entry.store,
        region=entry.region,
        playbook=playbook,
        manager=person(entry.manager),
        calendar=calendar,
        time_zone=entry.time_zone or site_time_zone(),
    )
    plan = plan_from_playbook(
        programme,
        people={role: person(name) for role, name in entry.owners.items()},
        target_date=entry.target_date,
        start_date=entry.start_date,
        left_out=entry.left_out,
    )
    imported = ImportedPlan(
        _with_news(plan, entry),
        entry.store,
        _progress(plan, entry),
        places={t.key: entry.place for t in plan.tasks}
        | {k: n.place for k, n in entry.news.items()},
    )
    members = [person(name) for name in entry.members]
    return import_programme(imported=imported, programme=programme, author=author, members=members)


def _with_news(plan: Plan, entry: Entry) -> Plan:
    tasks = []
    for task in plan.tasks:
        if news := entry.news.get(task.key):
            task = replace(task, deadline_date=news.deadline_date)
            task = replace(task, owner=news.owner, owner_id=None) if news.owner else task
        tasks.append(task)
    return replace(plan, tasks=tuple(tasks))


def _progress(plan: Plan, entry: Entry) -> tuple[Progress, ...]:
    waits = {
        task.key: [x.predecessor for x in task.links if x.kind in (LinkKind.FS, LinkKind.FF)]
        for task in plan.tasks
    }
    if plan.method == Method.ALLOWANCE:
        chain = [key for key in plan.chain or () if key in waits]
        waits |= {key: chain[:at] for at, key in enumerate(chain)}
    done = [key for key in entry.done_up_to if key in waits]
    for key in done:
        done += [each for each in waits[key] if each not in done]
    progress = {key: Progress(key, done=True) for key in done}
    for key, news in entry.news.items():
        if news.progress.done or news.progress.finish_date:
            progress[key] = news.progress
    return tuple(progress.values())
