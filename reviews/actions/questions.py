"""A writer's answers and corrections."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction
from django.utils import timezone

from programmes.access import Action, Actor, require
from programmes.actions.programmes import lock
from programmes.models import Person, Programme
from programmes.refusals import Refused
from reviews import rules
from reviews.actions.changes import (
    build_changes,
    follow_through,
    follow_void,
    mark_voided,
    try_changes,
)
from reviews.actions.lessons import learn_from_answer, learn_from_correction
from reviews.actions.notes import store_screened
from reviews.models import Change, Note, Question
from reviews.queries.snapshots import Snapshot, snapshot_of
from reviews.reader.interface import ReadNote, Unclear
from reviews.rules import Fact, Kind
from reviews.rules.phrases import listed
from reviews.screening import screen, tasks_in_question
from reviews.settling import HELD


@transaction.atomic
def answer_question(
    *,
    question: Question,
    person: Person,
    option: int | None = None,
    facts: Sequence[Fact] = (),
    actor: Actor = None,
) -> Question:
    """Answer with one of its options, or with facts; neither means "no change".

    Only the first answer counts. The facts are dated and ordered as the note was.
    """
    programme = lock(question.note.programme)
    question = Question.objects.select_related("note").get(pk=question.pk)
    note, ask = question.note, question.ask
    for each in (person, actor):
        require(each, Action.ANSWER, programme, whose=note.author)
    if question.answered_at:
        return question

    plan = snapshot_of(programme).current_plan
    if option is None:
        question.answer = "; ".join(rules.describe(fact, plan) for fact in facts) or "No change"
    elif 0 <= option < len(ask.options):
        question.answer, facts = ask.options[option].label, ask.options[option].facts
    else:
        raise Refused("That is not one of the question's options.")
    question.answered_by, question.answered_at = person, timezone.now()
    question.save()

    facts = [replace(fact, quote=fact.quote or ask.quote) for fact in facts]
    # That the site is working now says nothing of the days since it was asked.
    on = programme.today() if ask.about == Unclear.SITE_WORKING else note.written_date
    facts = [replace(fact, on=max(on, note.written_date)) for fact in facts]
    if option is not None and ask.about in (Unclear.SITE_WORKING, Unclear.EARLIER_WORK):
        facts = _still_open(facts, question)
    _add_to_note(note, facts, programme, person, answered=ask.about)
    if not facts and ask.about in HELD:
        follow_through(programme)  # An all-clear may have waited for this answer.
    learn_from_answer(note, ask, facts, plan)
    return question


@transaction.atomic
def correct_change(
    *, change: Change, person: Person, fact: Fact, reason: str = "Corrected", actor: Actor = None
) -> None:
    """Void a change and record what was meant, in its place in the order.

    Nobody hears of the moment between the two, in which a slip would seem to have cleared.
    """
    programme = lock(change.programme)
    change = Change.objects.select_related("note").get(pk=change.pk)
    if change.status in (Change.Status.VOIDED, Change.Status.REJECTED):
        raise Refused(f"This change has already been {change.get_status_display().lower()}.")
    if change.note is None:  # What takes its place counts at once, a moved date included.
        require(actor, Action.CHANGE, programme)
    mark_voided(programme, change, person, reason, actor)
    follow_through(programme, telling=False)
    fact = replace(fact, on=change.reported_date, quote=change.quote, task_words=change.task_words)
    if note := change.note:
        learn_from_correction(note, change, fact, snapshot_of(programme).current_plan)
        _add_to_note(note, [fact], programme, person, answered=Unclear.REPEAT, telling=False)
    else:
        _put_in_place_of(change, fact, snapshot_of(programme), person)
    follow_void(programme, change, person)


def _put_in_place_of(change: Change, fact: Fact, snapshot: Snapshot, person: Person) -> None:
    facts = try_changes(snapshot, [fact]).facts
    for meant in build_changes(snapshot, facts, author=person, source=change.source):
        meant.arrived_at, meant.report_id = change.arrived_at, change.report_id
        meant.save()


def _still_open(facts: Sequence[Fact], question: Question) -> list[Fact]:
    """Leave out any task that has had other news since it was offered, and remark on it."""
    note = question.note
    accepted = note.programme.changes.filter(status=Change.Status.ACCEPTED)
    changes = accepted.exclude(note=note, updated_at__lte=question.opened_at)
    has_news = set(changes.filter(arrived_at__gte=note.created_at).values_list("task", flat=True))
    has_news |= tasks_in_question(note.programme)
    trial = snapshot_of(note.programme).trial()
    left_out = [fact for fact in facts if fact.task in has_news or trial.objection(fact)]
    if said := [f"“{rules.describe(fact, trial.current_plan)}”" for fact in left_out]:
        remark = f"Left out, as there has been other news since: {listed(said, 8)}."
        note.remark = f"{note.remark} {remark}".strip()
    return [fact for fact in facts if fact not in left_out]


def _add_to_note(
    note: Note,
    facts: Sequence[Fact],
    programme: Programme,
    person: Person,
    *,
    answered: Unclear,
    telling: bool = True,
) -> None:
    snapshot = snapshot_of(programme, max(programme.today(), note.written_date))
    before, finishes = _before_its_finishes(snapshot, note, facts)
    facts = (*facts, *finishes)
    if facts:  # "No change" settles a question even once the programme has ended.
        try_changes(before, facts)
    screened = screen(note, ReadNote(facts, (), note.reader), before, answered=answered)
    stored = {(fact.kind, fact.task) for fact in finishes}
    screened.facts = [fact for fact in screened.facts if (fact.kind, fact.task) not in stored]
    store_screened(note, screened, snapshot, person, telling=telling)


def _before_its_finishes(
    snapshot: Snapshot, note: Note, facts: Sequence[Fact]
) -> tuple[Snapshot, list[Fact]]:
    """A note's facts count together, so its own "done" is no bar to the rest of that task's news.

    Gives the programme without those finishes, and the finishes, to be tried with the facts.
    """
    tasks = {fact.task for fact in facts if fact.kind not in (Kind.DONE, Kind.FORECAST)}
    tasks &= snapshot.state.done.keys() - {fact.task for fact in facts if fact.kind == Kind.DONE}
    finishes = [
        change
        for change in (snapshot.counted_changes if tasks else ())
        if (change.note_id, change.kind) == (note.pk, Kind.DONE) and change.task in tasks
    ]
    if not finishes:
        return snapshot, []
    others = [change for change in snapshot.counted_changes if change not in finishes]
    before = replace(snapshot, state=snapshot.state_after(others))
    before.counted_changes = others
    return before, [change.as_fact() for change in finishes]
