"""A message, a task or a note, each with the forms that act on it."""

from collections.abc import Sequence
from dataclasses import dataclass

from openclose_site.personal.forms.answers import answer_forms, writing_forms
from openclose_site.personal.forms.base import PersonalForm
from openclose_site.personal.forms.notes import Undo, question_forms
from openclose_site.personal.forms.progress import site_form, task_forms
from openclose_site.personal.notes import Asked, ReadBack, Recorded
from openclose_site.personal.scope import Scope
from openclose_site.personal.waiting import Message
from reviews.messaging.owned_tasks import OwnedTask
from reviews.rules import SITE


@dataclass(frozen=True)
class MessageCard:
    message: Message
    answers: Sequence[PersonalForm]
    # News of its task or of the site, which answers it too.
    reports: Sequence[PersonalForm]


@dataclass(frozen=True)
class TaskCard:
    task: OwnedTask
    forms: Sequence[PersonalForm]


@dataclass(frozen=True)
class NoteCard:
    read: ReadBack
    changes: Sequence[tuple[Recorded, PersonalForm | None]]
    questions: Sequence[tuple[Asked, Sequence[PersonalForm]]]


def of_message(scope: Scope, message: Message) -> MessageCard:
    letter = message.letter
    reports = task_forms(scope, letter.task) if letter.task else []
    if letter.block and letter.block.task == SITE:
        reports = [site_form(scope, scope.snapshot(message.programme.pk))]
    return MessageCard(message, answer_forms(scope, message), reports)


def of_copy(scope: Scope, message: Message) -> MessageCard:
    return MessageCard(message, writing_forms(scope, message), ())


def of_task(scope: Scope, task: OwnedTask) -> TaskCard:
    return TaskCard(task, task_forms(scope, task))


def of_note(scope: Scope, read: ReadBack) -> NoteCard:
    return NoteCard(
        read,
        [(r, Undo(scope, change=r.change.pk) if r.can_be_undone else None) for r in read.recorded],
        [(asked, question_forms(scope, asked)) for asked in read.asked],
    )
