"""The buttons on a task: Done, On track and New date. Each is a note by whoever clicked."""

from django.db import transaction

from programmes.access import Action, can
from programmes.refusals import Refused
from reviews import rules
from reviews.actions.changes import try_changes
from reviews.actions.notes import post_facts
from reviews.models import Change, Source
from reviews.queries.snapshots import snapshot_of
from reviews.rules import Fact, Kind
from reviews.rules.phrases import day
from slackbot import outbox
from slackbot.layouts import forms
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
from slackbot.owned_tasks import OwnedTask


def done(click: Click) -> None:
    task = _task(click, click.value)
    fact = Fact(Kind.DONE, task.snapshot.on, task.position.key)
    text = rules.describe(fact, task.snapshot.current_plan)
    _report(click, task, [fact], text, _once_a_day(click, task, "done"))


def on_track(click: Click) -> None:
    task = _task(click, click.value)
    if task.is_overdue:
        # Its date has passed, so "on track" does not say when it will finish.
        new_date(click)
    else:
        _report(
            click, task, [], f"{task.position.name} is on track.", _once_a_day(click, task, "ok")
        )


def new_date(click: Click) -> None:
    task = _task(click, click.value)
    name, due_date = task.position.name or task.position.key, task.position.finish_date
    question = f"When will {name} finish?"
    if due_date and task.is_overdue:
        question = f"{name} was due on {day(due_date, task.snapshot.on)}. When will it finish?"
    shown = None if task.is_overdue else due_date
    click.open(forms.new_date_form(click.hold(task=click.value), question, shown))


def submit_new_date(form: Form) -> None:
    task = _task(form, str(form.held.get("task")))
    finish_date = form.date()
    if finish_date is None or finish_date < task.snapshot.on:
        raise BadField("date", "Give today or a later day. If it has finished, press Done.")
    fact = Fact(Kind.FORECAST, task.snapshot.on, task.position.key, date=finish_date)
    try_changes(task.snapshot, [fact])
    _report(form, task, [fact], rules.describe(fact, task.snapshot.current_plan), form.request_key)


def _task(request: Request, value: str) -> OwnedTask:
    """A task that is the sender's, or that they stand in for as its owner's deputy or manager."""
    pk, _, key = value.partition(":")
    snapshot = snapshot_of(one_of(request.sender.answerable, pk))
    position = next((each for each in snapshot.positions if each.key == key), None)
    if position is None:
        raise Refused(NOT_YOURS)
    person, programme = request.person, snapshot.programme
    owners = {person.pk, *person.deputy_for.values_list("pk", flat=True)}
    if (position.owner_id or programme.manager_id) in owners or can(
        person, Action.CHANGE, programme
    ):
        return OwnedTask(snapshot, position)
    raise Refused(f"{position.name} is not your task. Write a note about it instead.")


def _once_a_day(click: Click, task: OwnedTask, what: str) -> str:
    """A key that a double click shares, but a click after an Undo does not."""
    programme, key = task.snapshot.programme, task.position.key
    undone = programme.changes.filter(task=key, status=Change.Status.VOIDED).count()
    return f"slack:{what}:{click.person.pk}:{programme.pk}:{key}:{task.snapshot.on}:{undone}"


def _report(request: Request, task: OwnedTask, facts: list[Fact], text: str, key: str) -> None:
    with transaction.atomic():
        note = post_facts(
            programme=task.snapshot.programme,
            facts=facts,
            text=text,
            author=request.person,
            source=Source.SLACK,
            request_key=key,
            actor=request.person,
        )
        outbox.queue_reply(note, response_url=request.response_url)
    if not request.response_url:
        with best_effort():
            publish_home(request.sender)
