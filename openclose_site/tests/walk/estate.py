"""A small estate with a row of every kind, whose words can be recognised wherever they appear."""

from dataclasses import replace
from datetime import timedelta

from django.apps import apps
from django.contrib.admin.models import CHANGE, LogEntry
from django.utils import timezone

from programmes.models import Programme
from programmes.tests.factories import ProgrammeFactory, network_plan
from reviews.actions.notes import post_note
from reviews.actions.weekly import run_review
from reviews.messaging.collect import collect
from reviews.models import ModelCall, Note, Source
from reviews.tests.recording import record, write
from slackbot.models import Delivery

MARKUP = "\"'><img src=x onerror=alert(1)>"


def add_programme(stem, *, manager, owner, playbook, editor, **fields):
    """A slipping programme. Its reference, store, region, tasks and notes begin with `stem`."""
    plan = network_plan()
    tasks = tuple(
        replace(task, name=f"{stem}task {task.key} {MARKUP}", owner=owner.name, owner_id=owner.pk)
        for task in plan.tasks
    )
    programme = ProgrammeFactory(
        reference=f"{stem}reference",
        store=f"{stem}store {MARKUP}",
        region=f"{stem}region {MARKUP}",
        manager=manager,
        playbook=playbook,
        plan=replace(plan, tasks=tasks),
        **fields,
    )
    words = f"{stem}note {MARKUP}"
    record(programme, "done", "PERMIT", author=manager, quote=words)
    record(programme, "slip", "FITOUT", 9, author=manager, quote=words)
    write(programme, f"TAG: SLIP FITOUT 9d\n{words}", owner)  # Asked about, as a repeat.
    write(programme, f"TAG: COMPLETE {programme.reference}\n{words}", owner)  # A proposal.
    failed = post_note(programme=programme, text=words, author=owner, source=Source.SLACK)
    Note.objects.filter(pk=failed.pk).update(status=Note.Status.FAILED, remark=words)
    run_review(programmes=Programme.objects.filter(pk=programme.pk))
    programme.escalations.update(answer="on_it", answered_by=owner, promise=words)
    collect()
    long_ago = timezone.now() - timedelta(hours=3)
    programme.deliveries.update(status=Delivery.Status.FAILED, reason=words, created_at=long_ago)
    ModelCall.objects.create(request=words)
    LogEntry.objects.log_actions(editor.pk, [programme], CHANGE)
    return programme


def every_row():
    """The ids on file, by model."""
    return {
        model: set(model._base_manager.values_list("pk", flat=True)) for model in apps.get_models()
    }
