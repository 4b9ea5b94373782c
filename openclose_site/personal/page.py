"""What the page shows: everything, or one programme, or one task."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from django.utils import timezone

from openclose_site.personal import cards
from openclose_site.personal.check_in import current_check_in
from openclose_site.personal.forms.base import PersonalForm, Said
from openclose_site.personal.forms.check_ins import AllAsPlanned, UndoCheckIn
from openclose_site.personal.forms.notes import WriteNote
from openclose_site.personal.forms.progress import site_form
from openclose_site.personal.links import LIFETIME
from openclose_site.personal.notes import read_back
from openclose_site.personal.scope import Scope
from openclose_site.personal.waiting import Message, standing, standing_copies
from programmes.models import Programme
from reviews.messaging.freshness import block_on
from reviews.messaging.owned_tasks import OwnedTask
from reviews.models import Note, Question
from reviews.rules import SITE, OpenBlock
from reviews.rules.spending import UNDER_WAY_FOR

# Past these, the rest are links to pages of their own.
MOST_PROGRAMMES, MOST_TASKS = 3, 12
RECENT_NOTES = 5
SOON = timedelta(days=7)


@dataclass(frozen=True)
class Section:
    programme: Programme
    stoppage: OpenBlock | None
    tasks: Sequence[cards.TaskCard]
    other_tasks: Sequence[OwnedTask]
    note_form: PersonalForm
    site_form: PersonalForm
    notes: Sequence[cards.NoteCard]


def home(scope: Scope, shown: Note | None) -> dict[str, Any]:
    messages = standing(scope)
    programmes = _workplaces(scope, messages)
    asking = _asking(scope, shown)
    context = {
        "waiting": [cards.of_message(scope, each) for each in messages if not each.is_answered],
        "answered": [cards.of_message(scope, each) for each in messages if each.is_answered],
        "copies": [cards.of_copy(scope, each) for each in standing_copies(scope, messages)],
        "asking": asking,
        **_check_in(scope),
    }
    if len(programmes) > MOST_PROGRAMMES:
        return context | {"listed": [(each, _by_date(scope, each)) for each in programmes]}
    above = [shown, *(card.read.note for card in asking)]
    return context | {"sections": [_section(scope, each, above) for each in programmes]}


def one_programme(scope: Scope, reference: str, shown: Note | None) -> dict[str, Any] | None:
    programme = _named(scope, reference)
    if not (programme and programme in _workplaces(scope, standing(scope, programme.pk))):
        return None
    return {"sections": [_section(scope, programme, [shown])]}


def one_task(scope: Scope, reference: str, key: str) -> dict[str, Any] | None:
    programme = _named(scope, reference)
    for task in scope.open_tasks(programme.pk) if programme else ():
        if task.position.key == key:
            return {"programme": programme, "task": cards.of_task(scope, task)}
    return None


def receipt(scope: Scope, note: Note | None, said: str) -> dict[str, Any]:
    return {
        "just_now": note and cards.of_note(scope, read_back(note, scope, with_effect=True)),
        "said": Said(said) if said in Said.values else None,
    }


def _named(scope: Scope, reference: str) -> Programme | None:
    return next((each for each in scope.programmes.values() if each.reference == reference), None)


def _workplaces(scope: Scope, messages: Sequence[Message]) -> list[Programme]:
    scope.load(scope.given_work)
    asked = {message.programme.pk for message in messages}
    theirs = [each for pk, each in scope.programmes.items() if scope.may_report_on(pk, asked)]
    return sorted(theirs, key=lambda each: _due_date(next(iter(_by_date(scope, each)), None)))


def _by_date(scope: Scope, programme: Programme) -> list[OwnedTask]:
    return sorted(scope.open_tasks(programme.pk), key=_due_date)


def _due_date(task: OwnedTask | None) -> date:
    return (task and (task.position.start_date or task.position.finish_date)) or date.max


def _is_current(task: OwnedTask) -> bool:
    it = task.position
    if it.started_date or task.is_overdue or task.is_blocked_by_name:
        return True
    start_date = it.start_date or (it.finish_date and it.finish_date - UNDER_WAY_FOR)
    return start_date is not None and start_date <= task.snapshot.on + SOON


def _section(scope: Scope, programme: Programme, above: Sequence[Note | None]) -> Section:
    snapshot, tasks = scope.snapshot(programme.pk), _by_date(scope, programme)
    recent = scope.notes.filter(programme=programme, created_at__gt=timezone.now() - LIFETIME)
    recent = recent.exclude(pk__in=[note.pk for note in above if note])[:RECENT_NOTES]
    current = [task for task in tasks if _is_current(task)][:MOST_TASKS]
    keys = {task.key for task in current}
    return Section(
        programme,
        block_on(SITE, snapshot),
        [cards.of_task(scope, task) for task in current],
        [task for task in tasks if task.key not in keys],
        WriteNote(scope, programme=programme.pk),
        site_form(scope, snapshot),
        [cards.of_note(scope, read_back(note, scope)) for note in recent],
    )


def _asking(scope: Scope, shown: Note | None) -> list[cards.NoteCard]:
    notes = scope.notes.filter(pk__in=Question.objects.waiting().values("note"))
    read = [read_back(note, scope) for note in notes.select_related("programme") if note != shown]
    return [cards.of_note(scope, each) for each in read if each.is_waiting]


def _check_in(scope: Scope) -> dict[str, Any]:
    if (check_in := current_check_in(scope)) is None:
        return {}
    form: PersonalForm | None = None
    if check_in.rows:
        form = AllAsPlanned(scope, shown=check_in.shown.signed_for(scope.person))
    elif check_in.has_recorded:
        form = UndoCheckIn(scope, delivery=check_in.delivery.pk)
    return {"check_in": check_in, "check_in_form": form}
