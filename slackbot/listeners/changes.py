"""The buttons on a reply and on a proposal. The actions that they call check who may."""

from django.db import transaction
from django.db.models import Q

from programmes.access import Action, require
from programmes.actions.programmes import lock
from programmes.models import Baseline
from programmes.refusals import Refused
from reviews import rules
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import confirm_proposal, reject_proposal, void_change
from reviews.actions.off_site import mark_off_site
from reviews.actions.questions import answer_question, correct_change
from reviews.actions.reasons import set_reason
from reviews.holding import NO_CHANGE
from reviews.messaging import outbox
from reviews.models import Change, Note, Question
from reviews.queries.snapshots import snapshot_of
from reviews.queries.stoppages import held_tasks
from reviews.queries.summaries import snapshot_now
from reviews.queries.targets import proposal_warnings, why_it_moved
from reviews.rules import REASONS, Kind
from reviews.rules.targets import past_warnings
from slackbot import cards
from slackbot.layouts import asking_first, forms, notes
from slackbot.layouts.blocks import MAX_OPTIONS, Block, option, remark
from slackbot.listeners.requests import NOT_YOURS, Click, Form, Request, blaming_the_date, one_of


def undo(click: Click) -> None:
    change = _change(click, click.value)
    void_change(change=change, person=click.person, reason="Undone in Slack", actor=click.person)
    _show_reply(click, change.note, change)


def undo_options(request: Request) -> list[Block]:
    note = _note(request, request.subject)
    plan = snapshot_of(note.programme).current_plan
    standing = note.changes.exclude(status__in=notes.UNDONE).order_by("pk")
    said = {change.pk: rules.describe(change.as_fact(), plan) for change in standing}
    return [option(text, pk) for pk, text in said.items() if request.matches(text)][:MAX_OPTIONS]


def turn_page(click: Click) -> None:
    """The value is the note and the page of its card."""
    pk, _, page = click.value.partition(":")
    if not (page.isdecimal() and len(page) < 5):
        raise Refused(NOT_YOURS)
    note = _note(click, pk)
    card = notes.reply(note, snapshot_now(note.programme), page=int(page))
    click.show(card, privately=cards.is_exposed(note))


def correct(click: Click) -> None:
    change = _change(click, click.value)
    require(click.person, Action.CORRECT, change.programme, whose=change.author)
    plan, fact = snapshot_of(change.programme).current_plan, change.as_fact()
    question = f"I recorded “{rules.describe(fact, plan)}”. What did you mean?"
    held = click.hold(change=change.pk, programme=change.programme_id)
    click.open(forms.fact_form("correction", held, question, plan, fact))


def submit_correction(form: Form) -> None:
    change = _change(form, form.held.get("change"))
    fact = form.fact(change.reported_date)
    with blaming_the_date(fact, change.programme):
        correct_change(change=change, person=form.person, fact=fact, actor=form.person)
    _show_reply(form, change.note, change)


def reason_options(request: Request) -> list[Block]:
    return [option(label, reason) for reason, label in REASONS.items() if request.matches(label)]


def give_reason(click: Click) -> None:
    change = _change(click, click.subject)
    set_reason(change=change, reason=click.value, person=click.person, actor=click.person)
    _show_reply(click, change.note, change)


def held_options(request: Request) -> list[Block]:
    held = held_tasks(snapshot_now(_change(request, request.subject).programme))
    found = [task for task in held if request.matches(task.name)]
    return [forms.task_option(task) for task in found[:MAX_OPTIONS]]


def off_site(click: Click) -> None:
    block = _change(click, click.subject)
    mark_off_site(block=block, task=click.value, person=click.person, actor=click.person)
    _show_reply(click, block.note, block)


def answer(click: Click) -> None:
    """The value is the question and the option chosen. No option means "no change"."""
    pk, _, chosen = click.value.partition(":")
    question = _question(click, pk)
    if chosen and not (chosen.isdecimal() and len(chosen) < 5):
        raise Refused(NOT_YOURS)
    at = int(chosen) if chosen else None
    answer_question(question=question, person=click.person, option=at, actor=click.person)
    _show_reply(click, question.note, question)
    labels = {str(n): each.label for n, each in enumerate(question.ask.options)}
    if question.answered_at and question.answer != labels.get(chosen, NO_CHANGE.label):
        raise _answered_already(question)


def answer_by_form(click: Click) -> None:
    question = _question(click, click.value)
    programme, ask = question.note.programme, question.ask
    require(click.person, Action.ANSWER, programme, whose=question.note.author)
    if question.answered_at:
        _show_reply(click, question.note)
        raise _answered_already(question)
    held = click.hold(question=question.pk, programme=programme.pk)
    plan = snapshot_of(programme).current_plan
    asked = f"“{ask.quote}” {ask.text}" if question.is_passed_over else ask.text
    click.open(forms.fact_form("answer", held, asked, plan, ask.draft))


def submit_answer(form: Form) -> None:
    question = _question(form, form.held.get("question"))
    fact = form.fact(question.note.written_date)
    with blaming_the_date(fact, question.note.programme):
        answer_question(question=question, person=form.person, facts=[fact], actor=form.person)
    if question.answered_at:
        raise _answered_already(question)
    _show_reply(form, question.note, question)


def confirm(click: Click) -> None:
    change = _change(click, click.value.partition(":")[0])
    if not _asks_before_confirming(click, change):
        change = confirm_proposal(change=change, person=click.person, actor=click.person)
        _show_decision(click, change)


def confirm_and_rebaseline(click: Click) -> None:
    change = _change(click, click.value.partition(":")[0])
    if change.kind != Kind.DATE_MOVED:
        raise Refused(NOT_YOURS)
    if _asks_before_confirming(click, change):
        return
    with transaction.atomic():
        change = confirm_proposal(change=change, person=click.person, actor=click.person)
        # After the first of two clicks, the change belongs to an earlier baseline.
        _rebaseline(click, change.baseline)
    _show_decision(click, change)


def reject(click: Click) -> None:
    change = _change(click, click.value)
    _show_decision(click, reject_proposal(change=change, person=click.person, actor=click.person))


def rebaseline_now(click: Click) -> None:
    pk = click.value.partition(":")[0]
    baseline = one_of(Baseline.objects.filter(programme__in=click.sender.programmes), pk)
    require(click.person, Action.REBASELINE, baseline.programme)
    snapshot = snapshot_of(baseline.programme)
    warnings = past_warnings(snapshot.state.moved_to_date, snapshot.on)
    if baseline.is_current and not asking_first.is_agreed(click.value, warnings):
        click.show(asking_first.before_rebaselining(baseline, warnings))
        return
    _rebaseline(click, baseline)
    click.show(remark(f"{baseline.programme} is re-baselined, and the watch goes on."))


def _asks_before_confirming(click: Click, change: Change) -> bool:
    """Asked at the click, since the move may have been entered after the card was sent."""
    if asking_first.is_agreed(click.value, proposal_warnings(change)):
        return False
    require(click.person, Action.DECIDE, change.programme)
    click.show(notes.proposal(change, snapshot_now(change.programme)))
    return True


@transaction.atomic
def _rebaseline(click: Click, baseline: Baseline) -> None:
    programme = lock(baseline.programme)
    require(click.person, Action.REBASELINE, programme)
    snapshot = snapshot_of(programme)
    if snapshot.baseline != baseline:
        return
    if snapshot.state.moved_to_date is None:
        raise Refused("The target is no longer moved, so there is nothing to re-baseline to.")
    reason = f"The target was moved to {snapshot.state.moved_to_date}. {why_it_moved(baseline)}"
    rebaseline(programme=programme, author=click.person, reason=reason, actor=click.person)


def _change(request: Request, pk: object) -> Change:
    return one_of(Change.objects.filter(programme__in=request.sender.answerable), pk)


def _note(request: Request, pk: object) -> Note:
    """A guest who may only answer an escalation has the cards of their own notes."""
    sender = request.sender
    own = Q(author=sender.person, programme__in=sender.answerable)
    return one_of(Note.objects.filter(own | Q(programme__in=sender.programmes)), pk)


def _question(request: Request, pk: object) -> Question:
    return one_of(Question.objects.filter(note__programme__in=request.sender.answerable), pk)


def _answered_already(question: Question) -> Refused:
    """Only the first answer counts, and whoever gives another must know that."""
    if question.has_expired:
        return Refused(f"{question.ending} If there is more to say, send a new note.")
    return Refused(
        f"{question.answered_by} has already answered “{question.answer}”, so this was not "
        "recorded. To change that, use Undo or Correct, or send a new note."
    )


def _show_reply(request: Request, note: Note | None, row: Change | Question | None = None) -> None:
    outbox.wake()  # What was meant may be a proposal, which the manager should hear of.
    if note:
        note.refresh_from_db()
        card = notes.reply(note, snapshot_now(note.programme), showing=row)
        request.show(card, privately=cards.is_exposed(note))
        if request.response_url:
            cards.mark_redrawn(note, request.person)


def _show_decision(click: Click, change: Change) -> None:
    click.show(notes.proposal(change, snapshot_now(change.programme)))
