"""A person's own note, with what was made of it, as far as that is about their own tasks."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.text import capfirst

from openclose_site.personal.scope import Scope
from openclose_site.personal.veil import Veil
from reviews import rules
from reviews.errands import is_offer, split_remark
from reviews.models import Change, Note, Question
from reviews.reader.interface import Unclear
from reviews.rules import Field

STANDING = (Change.Status.ACCEPTED, Change.Status.PROPOSED)
# The reader does not know who wrote a note.
ONLY_THE_MANAGER = "Only the manager can change the plan."
FOR_THE_MANAGER = "To change the plan, sign in and use the programme's page."


@dataclass(frozen=True)
class Recorded:
    change: Change
    said: str
    caveat: str
    can_be_undone: bool


@dataclass(frozen=True)
class Asked:
    question: Question
    # Empty if it is about someone else's task, which leaves it for the manager.
    text: str
    # By their place among all of the question's options.
    options: dict[int, str]
    ending: str = ""

    @property
    def is_theirs(self) -> bool:
        return bool(self.text)

    @property
    def is_open(self) -> bool:
        return self.is_theirs and self.question.answered_at is None

    @property
    def is_offer(self) -> bool:
        return is_offer(self.question)

    @property
    def lacks_options(self) -> bool:
        return len(self.options) < len(self.question.ask.options)

    @property
    def blank(self) -> Field | None:
        """The date or the days that would complete its draft, if either would."""
        draft = self.question.ask.draft
        if not (draft and draft.task):
            return None
        return next((each for each in (Field.DATE, Field.DAYS) if each in draft.spec.needs), None)


@dataclass(frozen=True)
class ReadBack:
    note: Note
    recorded: Sequence[Recorded]
    asked: Sequence[Asked]
    promise: str
    remark: str
    effect: str
    is_managers: bool

    @property
    def is_waiting(self) -> bool:
        return any(each.is_open and each.question.is_waiting for each in self.asked)


def read_back(note: Note, scope: Scope, *, with_effect: bool = False) -> ReadBack:
    veil = scope.veil(note.programme_id)
    questions = [ask_of(question, veil) for question in note.questions.all()]
    changes = list(note.changes.all())
    # The effect of news of someone else's task would give away that task's float.
    with_effect = with_effect and all(each.task in veil.tasks for each in changes)
    promise, remark = split_remark(note.remark)
    return ReadBack(
        note,
        [_recorded(change, veil, note) for change in changes],
        # Earlier work that is someone else's comes from the plan, and not from their words.
        [q for q in questions if q.is_theirs or q.question.ask.about != Unclear.EARLIER_WORK],
        promise,
        veil.sentences(remark),
        capfirst(veil.over(veil.snapshot.effect_of(note))) if with_effect else "",
        is_managers=veil.snapshot.programme.manager_id == scope.person.pk,
    )


def ask_of(question: Question, veil: Veil) -> Asked:
    ask = question.ask
    options = {
        at: veil.over(option.label)
        for at, option in enumerate(ask.options)
        if all(fact.task in veil.tasks for fact in option.facts if fact.task)
    }
    is_anothers = ask.draft is not None and ask.draft.task not in {"", *veil.tasks}
    if is_anothers or (ask.about == Unclear.EARLIER_WORK and len(options) < len(ask.options)):
        return Asked(question, "", {})
    text = veil.sentences(ask.text) if ask.about == Unclear.TASK else veil.over(ask.text)
    if veil.snapshot.programme.manager_id == veil.person.pk:
        text = text.replace(ONLY_THE_MANAGER, FOR_THE_MANAGER)
    return Asked(question, text, options, veil.over(question.ending))


def _recorded(change: Change, veil: Veil, note: Note) -> Recorded:
    said = rules.describe(change.as_fact(), veil.snapshot.current_plan)
    is_theirs = change.author_id == veil.person.pk and not change.decided_by_id
    is_current = change.baseline_id == veil.snapshot.baseline.pk
    return Recorded(
        change,
        veil.knowing(note.text).over(said),
        veil.sentences(change.caveat) if change.task in veil.tasks else "",
        can_be_undone=is_theirs and is_current and change.status in STANDING,
    )
