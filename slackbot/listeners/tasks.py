"""The buttons and the menu on a task. Each is a note by whoever clicked."""

from django.db import transaction

from programmes.access import Action, can
from programmes.refusals import Refused
from reviews import rules
from reviews.actions.changes import try_changes
from reviews.actions.notes import post_facts
from reviews.messaging.owned_tasks import OwnedTask
from reviews.models import Change, Question, Source
from reviews.queries.snapshots import Snapshot, snapshot_of
from reviews.rules import SITE, SPECS, About, Fact, Kind
from reviews.rules.objections import form_objection, task_objection
from reviews.rules.phrases import day
from slackbot import replies
from slackbot.layouts import forms
from slackbot.layouts.blocks import Block, option
from slackbot.listeners.requests import (
    NOT_YOURS,
    BadField,
    Click,
    Form,
    Request,
    best_effort,
    one_of,
    publish_home,
)

TASK_KINDS = [kind for kind, spec in SPECS.items() if spec.about is About.TASK]


def done(click: Click) -> None:
    task = _task(click, click.value)
    _report_fact(click, task.snapshot, Fact(Kind.DONE, task.snapshot.on, task.position.key))


def on_track(click: Click) -> None:
    task = _task(click, click.value)
    snapshot, key, name = task.snapshot, task.position.key, task.position.name
    if task.block:
        raise Refused(f"{name} is blocked, so it is not on track. Say first that work goes on.")
    # Once its date has passed, "on track" does not say when it will start or finish.
    if task.unconfirmed and task.unconfirmed.not_started:
        _open_form(click, snapshot, key, Kind.WILL_START)
    elif task.is_overdue:
        new_date(click)
    else:
        _report(click, snapshot, [], f"{name} is on track.", _once(click, snapshot, key, "ok"))


def news(click: Click) -> None:
    """The value is a kind. One that needs only its task is recorded; any other opens the form."""
    pk, _, key = click.subject.partition(":")
    if click.value not in TASK_KINDS:
        raise Refused(NOT_YOURS)
    if key == SITE:
        snapshot = snapshot_of(one_of(click.sender.answerable, pk))
    else:
        snapshot = _task(click, click.subject).snapshot
    fact = Fact(Kind(click.value), snapshot.on, key)
    if form_objection(fact):
        _open_form(click, snapshot, key, fact.kind)
    else:
        try_changes(snapshot, [fact])
        _report_fact(click, snapshot, fact)


def news_options(request: Request) -> list[Block]:
    """What can be said of a task as it stands, a block first."""
    task = _task(request, request.subject)
    snapshot, position = task.snapshot, task.position
    said = {Kind.BLOCKED: task.is_blocked_by_name, Kind.STARTED: position.started_date}
    options = []
    for kind in sorted(TASK_KINDS, key=lambda kind: kind != Kind.BLOCKED):
        fact = Fact(kind, snapshot.on, position.key)
        is_idle = said.get(kind) or task_objection(snapshot.current_plan, snapshot.state, fact)
        if not is_idle and request.matches(fact.spec.label):
            options.append(option(fact.spec.label, kind))
    return options


def new_date(click: Click) -> None:
    task = _task(click, click.value)
    name, due_date = task.position.name or task.position.key, task.position.finish_date
    question = f"When will {name} finish?"
    if due_date and task.is_overdue:
        question = f"{name} was due on {day(due_date, task.snapshot.on)}. When will it finish?"
    if task.is_blocked_by_name:
        question += " A new date ends its block."
    shown = None if task.is_overdue or task.block else due_date
    click.open(forms.new_date_form(click.hold(task=click.value), question, shown))


def submit_new_date(form: Form) -> None:
    task = _task(form, str(form.held.get("task")))
    finish_date = form.date()
    if finish_date is None or finish_date < task.snapshot.on:
        raise BadField("date", "Give today or a later day. If it has finished, press Done.")
    fact = Fact(Kind.FORECAST, task.snapshot.on, task.position.key, date=finish_date)
    try_changes(task.snapshot, [fact])
    text = rules.describe(fact, task.snapshot.current_plan)
    _report(form, task.snapshot, [fact], text, form.request_key)


def _task(request: Request, value: str) -> OwnedTask:
    """A task that is the sender's, or that they stand in for as its owner's deputy or manager."""
    pk, _, key = value.partition(":")
    snapshot = snapshot_of(one_of(request.sender.answerable, pk))
    position = next((each for each in snapshot.positions if each.key == key), None)
    if position is None:
        raise Refused(NOT_YOURS)
    person, programme = request.person, snapshot.programme
    owners = {person.pk, *person.deputy_for.values_list("pk", flat=True)}
    is_theirs = (position.owner_id or programme.manager_id) in owners
    if is_theirs or can(person, Action.CHANGE, programme):
        return OwnedTask(snapshot, position)
    raise Refused(f"{position.name} is not your task. Write a note about it instead.")


def _open_form(click: Click, snapshot: Snapshot, key: str, kind: Kind) -> None:
    held = click.hold(fixed=True, kind=kind, site=key == SITE)
    click.open(forms.note_form(held, snapshot.programme, snapshot.current_plan.task(key)))


def _once(click: Click, snapshot: Snapshot, task: str, kind: str) -> str:
    """A key that a double click shares, but not one after an Undo, an answer or other news."""
    programme, person = snapshot.programme, click.person
    others = programme.changes.filter(task=task).exclude(kind=kind, status=Change.Status.ACCEPTED)
    answers = Question.objects.filter(note__programme=programme, answered_by=person)
    turn = others.count() + answers.count()
    return f"slack:{kind}:{person.pk}:{programme.pk}:{task}:{snapshot.on}:{turn}"


def _report_fact(click: Click, snapshot: Snapshot, fact: Fact) -> None:
    text = rules.describe(fact, snapshot.current_plan)
    _report(click, snapshot, [fact], text, _once(click, snapshot, fact.task, fact.kind))


def _report(request: Request, snapshot: Snapshot, facts: list[Fact], text: str, key: str) -> None:
    with transaction.atomic():
        note = post_facts(
            programme=snapshot.programme,
            facts=facts,
            text=text,
            author=request.person,
            source=Source.SLACK,
            request_key=key,
            actor=request.person,
        )
        replies.queue_reply(note, response_url=request.response_url)
    if not request.response_url:
        with best_effort():
            publish_home(request.sender)
