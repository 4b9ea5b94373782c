"""Loads fixtures/demo/portfolio.toml through the product's own actions, a week at a time."""

import tomllib
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import slugify

from openclose_site.demo import past_year
from openclose_site.first_run.progress import end_first_run
from openclose_site.first_run.shipped import DESCRIPTION, SHIPPED
from programmes.actions.playbooks import save_playbook
from programmes.actions.programmes import new_programme, plan_from_playbook, start_programme
from programmes.models import Calendar, Firm, Person, Playbook, Programme, ProgrammeKind
from programmes.scheduling.network import schedule
from programmes.scheduling.plan import Method, Plan, Task
from reviews.actions.changes import record_changes
from reviews.actions.escalations import answer_escalation
from reviews.actions.notes import post_note, read_note
from reviews.actions.weekly import run_review
from reviews.models import Escalation, Source
from reviews.queries.snapshots import snapshot_of
from reviews.readers import builtin_reader
from reviews.rules import Fact, Kind, NoticeKind

WEEK = timedelta(days=7)
WEEKS_OF_HISTORY = 4
SITE_MANAGER = "Lee Hobbs"

Story = dict[str, Any]


def read_fixture() -> dict[str, Any]:
    return tomllib.loads((settings.FIXTURES_DIR / "demo/portfolio.toml").read_text("utf-8"))


def demo_programmes() -> QuerySet[Programme]:
    references = [story["reference"] for story in read_fixture()["programmes"]]
    return Programme.objects.filter(reference__in=references)


@transaction.atomic
def load_portfolio(*, with_past_year: bool = False) -> None:
    """Start every programme and review its earlier weeks. This week's review is left to run."""
    fixture, today = read_fixture(), timezone.localdate()
    first_date = today - WEEKS_OF_HISTORY * WEEK
    end_first_run()
    playbooks = _playbooks(fixture)
    calendar, _ = Calendar.objects.get_or_create(name="Monday to Friday")
    for name, firm in fixture["firms"].items():
        _employ(_person(name), firm)
    if with_past_year:
        past_year.live_through(
            [
                _start(story, fixture, playbooks["opening"], calendar, _start_date(story))
                for story in past_year.stories()
            ]
        )
    stories = [
        (_start(story, fixture, playbooks[story["playbook"]], calendar, first_date), story)
        for story in fixture["programmes"]
    ]
    for week in range(WEEKS_OF_HISTORY + 1):
        review_date = first_date + week * WEEK
        for programme, story in stories:
            _live_week(programme, story, review_date)
        if review_date < today:
            run_review(on=review_date, programmes=demo_programmes())
    for programme, story in stories:
        _promise(programme, story)


def _playbooks(fixture: dict[str, Any]) -> dict[str, Playbook]:
    kiosk = Plan(
        tasks=tuple(Task(**task) for task in fixture["kiosk"]["tasks"]),
        method=Method.ALLOWANCE,
        chain=tuple(fixture["kiosk"]["chain"]),
    )
    plans: dict[str, tuple[str, Plan]] = {each.kind: (each.name, each.plan()) for each in SHIPPED}
    plans["kiosk"] = ("Kiosk opening", kiosk)
    return {
        key: save_playbook(
            playbook=Playbook(
                name=f"{name} (illustrative)",
                kind=key if key in ProgrammeKind.values else ProgrammeKind.OPENING,
                description=DESCRIPTION,
            ),
            plan=plan,
            author=None,
        )
        for key, (name, plan) in plans.items()
    }


def _start(
    story: Story, fixture: dict[str, Any], playbook: Playbook, calendar: Calendar, since: date
) -> Programme:
    today = timezone.localdate()
    programme = new_programme(
        kind=playbook.kind,
        reference=story["reference"],
        store=story["store"],
        region=story["region"],
        manager=_person(story["manager"]),
        playbook=playbook,
        calendar=calendar,
        status=Programme.Status.LIVE,
        review_weekday=today.weekday(),
        watched_since_date=since,
        daily_cost=fixture["daily_costs"].get(story["region"]),
    )
    roles = set(playbook.tasks.values_list("role", flat=True))
    people = {role: _person(fixture["owners"][role]) for role in roles}
    start_date = _start_date(story)
    if playbook.method == Method.ALLOWANCE:
        target_date = start_date + fixture["kiosk"]["weeks"] * WEEK
        plan = plan_from_playbook(programme, people=people, target_date=target_date)
        unknown = story.get("no_float", ())
        tasks = (replace(t, float_days=None) if t.key in unknown else t for t in plan.tasks)
        plan = replace(plan, tasks=tuple(tasks))
    else:
        plan = plan_from_playbook(programme, people=people, start_date=start_date)
        finish_date, spare = schedule(plan).finish_date, story.get("spare", 0)
        plan = replace(plan, target_date=plan.calendar.add_working_days(finish_date, spare))
    members = [*people.values(), _person(SITE_MANAGER)] if programme.confidential else []
    return start_programme(programme=programme, plan=plan, author=None, members=members)


def _start_date(story: Story) -> date:
    weeks: int = story["weeks_in"]
    return _monday() - weeks * WEEK


def _live_week(programme: Programme, story: Story, review_date: date) -> None:
    """Report the week's events, and then the tasks that have finished."""
    for event in story.get("events", ()):
        on = timezone.localdate() + timedelta(event["day"])
        if not review_date - WEEK < on <= review_date:
            continue
        if "note" in event:
            note = post_note(
                programme=programme,
                text=event["note"],
                author=_person(SITE_MANAGER),
                source=Source.WEB,
                written_date=on,
            )
            read_note(note_id=note.pk, reader=builtin_reader())
        else:
            _record(programme, [_fact(event, on)])

    finished = [
        Fact(Kind.DONE, review_date, task.key)
        for task in snapshot_of(programme, review_date).positions
        if task.finish_date and task.finish_date < review_date
        if not task.done and task.key not in story.get("silent", ())
    ]
    if finished:
        _record(programme, finished)


def _fact(event: dict[str, Any], on: date) -> Fact:
    return Fact(
        Kind(event["kind"]),
        on,
        event.get("task", ""),
        event.get("days"),
        date=_monday() + timedelta(event["date"]) if "date" in event else None,
        percent=event.get("percent"),
        reason=event.get("reason", ""),
    )


def _monday() -> date:
    """Plans count from it, so that each story comes out the same whichever day the demo is run."""
    today = timezone.localdate()
    return today - timedelta(today.weekday())


def _record(programme: Programme, facts: list[Fact]) -> None:
    record_changes(programme=programme, facts=facts, author=programme.manager, source=Source.WEB)


def _promise(programme: Programme, story: Story) -> None:
    escalation = programme.escalations.filter(kind=NoticeKind.SLIP).last()
    if escalation and "promise" in story:
        answer_escalation(
            escalation=escalation,
            person=escalation.person,
            answer=Escalation.Answer.ON_IT,
            promise=story["promise"],
            promise_date=timezone.localdate() + timedelta(4),
        )


def _employ(person: Person, firm: str) -> None:
    person.firm, person.prefers_email = Firm.objects.get_or_create(name=firm)[0], True
    person.save(update_fields=["firm", "prefers_email"])


def _person(name: str) -> Person:
    email = f"{slugify(name).replace('-', '.')}@example.com"
    return Person.objects.get_or_create(email=email, defaults={"name": name})[0]
