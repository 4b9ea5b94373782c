"""The buttons and the menu on a check-in."""

from dataclasses import replace

from django.db import transaction

from programmes.refusals import Refused
from reviews.actions.check_ins import confirm_check_in, undo_check_in
from reviews.messaging import check_ins, moved_starts
from reviews.models import Delivery, Note, Source
from slackbot import replies
from slackbot.layouts import check_ins as layouts
from slackbot.layouts import forms, letters
from slackbot.layouts.blocks import MAX_OPTIONS, Block, Message, option
from slackbot.listeners.requests import Click, Request, one_of

MOVED_ROOM = 3000


def all_as_planned(click: Click) -> None:
    delivery = _check_in(click, click.value)
    with transaction.atomic():
        confirmed = confirm_check_in(delivery=delivery, source=Source.SLACK, actor=click.person)
        for note in confirmed.notes:
            if note.status == Note.Status.ASKING:
                replies.queue_reply(note)
    answer = layouts.answered(delivery, confirmed)
    moved = letters.parts(moved_starts.parts_of(delivery), MOVED_ROOM)
    click.show(replace(answer, blocks=[*answer.blocks, *moved]))


def undo(click: Click) -> None:
    """The check-in comes back as it was sent, since that is what another tap would confirm."""
    delivery = _check_in(click, click.value)
    undo_check_in(delivery=delivery, actor=click.person)
    click.show(Message(**delivery.message or {}))


def task_options(request: Request) -> list[Block]:
    rows = check_ins.rows_in(_check_in(request, request.subject))
    labels = {
        f"{row.task.name[:45]}, {row.task.snapshot.programme.store}": row.task for row in rows
    }
    return [
        option(label, "{}:{}".format(*task.key))
        for label, task in labels.items()
        if request.matches(f"{label} {task.snapshot.programme.reference}")
    ][:MAX_OPTIONS]


def exception(click: Click) -> None:
    """The form, open at the likeliest news, which is a new finish."""
    rows = check_ins.rows_in(_check_in(click, click.subject))
    task = next((r.task for r in rows if "{}:{}".format(*r.task.key) == click.value), None)
    if task is None:
        raise Refused("That task is no longer open, or no longer yours.")
    snapshot, held = task.snapshot, click.hold(fixed=True, kind="forecast")
    click.open(forms.note_form(held, snapshot.programme, snapshot.current_plan.task(task.key[1])))


def _check_in(request: Request, pk: object) -> Delivery:
    theirs = request.person.deliveries.filter(kind=Delivery.Kind.TASK_LIST)
    return one_of(theirs.exclude(posted_at=None), pk)
