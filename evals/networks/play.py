"""One message on a programme of its own: how it stands unread, by the labels, and once read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import transaction
from django.test import override_settings

from evals.networks.plans import earlier_blocks, labelled_facts, plan_for
from evals.season.clock import clock_from
from programmes.actions.programmes import new_programme, start_programme
from programmes.models import Person, Playbook, Programme
from programmes.refusals import Refused
from reviews.actions.changes import record_changes
from reviews.actions.notes import post_note, read_note
from reviews.actions.weekly import review_programme
from reviews.badges import BLOCKED
from reviews.models import Note, Source
from reviews.queries.summaries import summary_of
from reviews.reader.cases import Case
from reviews.reader.interface import Reader
from reviews.rules import Fact, NoticeKind


@dataclass(frozen=True, slots=True)
class Shown:
    # As a page has it, where a block on the site or the driving path outranks any verdict.
    verdict: str
    binding_task: str
    impact_days: int
    # The tasks, or the site, whose slip or block has been escalated.
    escalated: frozenset[str]
    blocks: frozenset[str]
    doubts: frozenset[str]
    is_green: bool

    @property
    def answer(self) -> tuple[str, str, int]:
        return self.verdict, self.binding_task, self.impact_days


@dataclass(frozen=True, slots=True)
class Played:
    case: Case
    unread: Shown
    key: Shown
    read: Shown


def play(case: Case, reader: Reader, seed: int) -> Played:
    """On the message's own day, with nobody answering. It leaves the database as it was."""
    settings = override_settings(DAY_FIRST=case.note.day_first)
    with _undone(), settings, clock_from(case.note.written_date):
        programme = _reviewed_programme(case, seed)
        unread = _shown(programme)
        with _undone():
            _record(programme, labelled_facts(case), case)
            key = _shown(programme)
        note = post_note(programme=programme, text=case.note.text, author=None, source=Source.SLACK)
        note = read_note(note_id=note.pk, reader=reader)
        if note.status == Note.Status.FAILED:
            raise Refused(f"Message {case.id}: {note.remark}")
        return Played(case, unread, key, _shown(programme))


def _reviewed_programme(case: Case, seed: int) -> Programme:
    playbook = Playbook.objects.create(name=case.playbook, same_day_notice=True)
    programme = new_programme(
        kind=playbook.kind,
        store="Store 1",
        playbook=playbook,
        manager=Person.objects.create(name="Programme manager"),
        status=Programme.Status.LIVE,
    )
    start_programme(programme=programme, plan=plan_for(case, seed), author=None)
    _record(programme, earlier_blocks(case), case)
    review_programme(programme=programme)
    return programme


def _record(programme: Programme, facts: list[Fact], case: Case) -> None:
    try:
        if facts:
            record_changes(programme=programme, facts=facts, author=None, source=Source.API)
    except Refused as cause:
        raise Refused(f"The labels of message {case.id} cannot be counted. {cause}") from None


def _shown(programme: Programme) -> Shown:
    summary = summary_of(programme)
    raised = programme.escalations.filter(kind__in=(NoticeKind.SLIP, NoticeKind.BLOCKED))
    return Shown(
        verdict=BLOCKED.key if summary.blocked else summary.verdict,
        binding_task=summary.binding_task,
        impact_days=summary.impact_days,
        escalated=frozenset(raised.values_list("task", flat=True)),
        blocks=frozenset(block.task for block in summary.open_blocks),
        doubts=frozenset(summary.doubts),
        is_green=summary.badge.tone == "good",
    )


@contextmanager
def _undone() -> Iterator[None]:
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
