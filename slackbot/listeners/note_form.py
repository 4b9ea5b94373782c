"""The form for a note, and its two searchable lists."""

from dataclasses import replace

from django.db import transaction
from django.db.models import Q

from programmes.models import Programme
from programmes.refusals import Refused
from reviews import rules
from reviews.actions.answers import answer_with_note
from reviews.actions.changes import ENDED, try_changes
from reviews.actions.notes import post_facts, post_note
from reviews.models import Note, Source
from reviews.other_stores import refuse_news_of_others
from reviews.queries.snapshots import snapshot_of
from reviews.rules.kinds import SITE, Field
from slackbot import replies
from slackbot.layouts import forms
from slackbot.layouts.blocks import MAX_OPTIONS, Block
from slackbot.listeners.escalations import escalation_for
from slackbot.listeners.requests import (
    FILLED_IN,
    NOT_YOURS,
    BadField,
    Click,
    Form,
    Request,
    blaming_the_date,
    one_of,
)

FIGURES = [field for field in Field if field not in FILLED_IN]


def write_note(click: Click) -> None:
    click.open(forms.note_form({}))


def note_as_form(click: Click) -> None:
    """The form, with the words of a note in which nothing was read."""
    notes = Note.objects.filter(author=click.person, programme__in=click.sender.answerable)
    note = one_of(notes, click.value)
    task = snapshot_of(note.programme).current_plan.task(note.about_task)
    held = click.hold(fixed=True, kind=None, site=note.about_task == SITE)
    click.open(forms.note_form(held, note.programme, task, note.text))


def site_news(click: Click) -> None:
    """The form, set for the whole site. The value is the kind, and the programme if it is known."""
    kind, _, pk = click.value.partition(":")
    if kind not in forms.KINDS:
        raise Refused(NOT_YOURS)
    held = click.hold(kind=kind, site=True)
    if pk:
        click.open(forms.note_form(held | {"fixed": True}, one_of(click.sender.answerable, pk)))
    else:
        click.open(forms.note_form(held))


def choose_programme(click: Click) -> None:
    """The form's task list depends on its programme, so the form is drawn again."""
    programme = one_of(click.sender.programmes, click.value)
    view = forms.note_form(click.held, programme, text=click.field("text"))
    kind = click.field("kind")
    click.redraw(forms.with_kind(view, kind) if kind else view)


def choose_kind(click: Click) -> None:
    click.redraw(forms.with_kind(click.body["view"], click.value))


def submit_note(form: Form) -> None:
    escalation = None
    if "escalation" in form.held:
        escalation = escalation_for(form, form.held["escalation"])
        programme = escalation.programme
    elif form.held.get("fixed"):
        programme = one_of(form.sender.answerable, form.held.get("programme"))
    else:
        programme = one_of(form.sender.programmes, form.field("programme"))
    with transaction.atomic():
        if "kind" in form.held or form.field("kind") or any(map(form.field, FIGURES)):
            note = _post_fields(form, programme)
        else:
            note = _post_words(form, programme)
        replies.queue_reply(note, response_url=form.response_url)
        if escalation:
            answer_with_note(escalations=[escalation], note=note, actor=form.person)


def programme_options(request: Request) -> list[Block]:
    programmes = request.sender.programmes.exclude(status__in=ENDED)
    for word in request.searched:
        programmes = programmes.filter(Q(reference__icontains=word) | Q(store__icontains=word))
    return [forms.programme_option(programme) for programme in programmes[:MAX_OPTIONS]]


def task_options(request: Request) -> list[Block]:
    chosen = request.held.get("programme") or request.field("programme")
    snapshot = snapshot_of(one_of(request.sender.answerable, chosen))
    tasks = snapshot.current_plan.tasks
    found = [task for task in tasks if request.matches(f"{task.key} {task.name} {task.owner}")]
    found.sort(key=lambda task: task.key in snapshot.state.done)
    options = [forms.task_option(task) for task in found[:MAX_OPTIONS]]
    spec = forms.KINDS.get(request.field("kind"))
    if (spec is None or spec.whole_site) and request.matches("the whole site *"):
        options.insert(0, forms.WHOLE_SITE)
    return options[:MAX_OPTIONS]


def _post_words(form: Form, programme: Programme) -> Note:
    if not form.field("text"):
        raise BadField("text", "Write a note, or say below what happened.")
    task = form.field("task")
    if task not in ("", SITE) and not snapshot_of(programme).current_plan.task(task):
        raise BadField("task", "That is not one of this programme's tasks.")
    try:
        refuse_news_of_others(form.field("text"), programme, form.person)
    except Refused as refusal:
        raise BadField("text", str(refusal)) from None
    return post_note(
        programme=programme,
        text=form.field("text"),
        author=form.person,
        source=Source.SLACK,
        request_key=form.request_key,
        about_task=task,
        actor=form.person,
    )


def _post_fields(form: Form, programme: Programme) -> Note:
    """The fields say what happened. Any words are kept with it, and are not read as well."""
    snapshot = snapshot_of(programme)
    fact = replace(form.fact(snapshot.on), quote=form.field("text"))
    if not programme.notes.filter(request_key=form.request_key).exists():
        with blaming_the_date(fact, programme):
            try_changes(snapshot, [fact])
    return post_facts(
        programme=programme,
        facts=[fact],
        text=fact.quote or rules.describe(fact, snapshot.current_plan),
        author=form.person,
        source=Source.SLACK,
        request_key=form.request_key,
        actor=form.person,
    )
