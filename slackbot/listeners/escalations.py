"""The buttons on an escalation."""

from programmes.access import Action, can
from programmes.models import Person
from programmes.refusals import Refused
from reviews.actions.answers import say_not_mine
from reviews.actions.escalations import answer_escalation
from reviews.messaging import routing
from reviews.models import Delivery, Escalation
from reviews.queries.snapshots import snapshot_of
from reviews.rules import SITE
from slackbot.layouts import escalations, forms
from slackbot.listeners.requests import NOT_YOURS, BadField, Click, Form, Request, one_of


def escalation_for(request: Request, pk: object) -> Escalation:
    """An escalation that was put to the sender, or that is on a programme which they manage."""
    escalation = one_of(Escalation.objects.filter(programme__in=request.sender.answerable), pk)
    put_to_them = escalation.deliveries.filter(person=request.person, posted_at__isnull=False)
    if put_to_them.exclude(role=Delivery.Role.COPY).exists():
        return escalation
    if can(request.person, Action.CHANGE, escalation.programme):
        return escalation
    raise Refused(NOT_YOURS)


def on_it(click: Click) -> None:
    escalation = escalation_for(click, click.value)
    click.open(forms.on_it_form(click.hold(escalation=escalation.pk), escalation.programme))


def submit_on_it(form: Form) -> None:
    escalation = escalation_for(form, form.held.get("escalation"))
    promise, promise_date = form.field("text"), form.date()
    if not promise:
        raise BadField("text", "Say what you will do.")
    if promise_date is None or promise_date < escalation.programme.today():
        raise BadField("date", "Give today or a later day.")
    escalation = answer_escalation(
        escalation=escalation,
        person=form.person,
        answer=Escalation.Answer.ON_IT,
        promise=promise,
        promise_date=promise_date,
        actor=form.person,
    )
    _show_answer(form, escalation)


def give_update(click: Click) -> None:
    escalation = escalation_for(click, click.value)
    about = routing.subject_of(escalation.notice)
    task = snapshot_of(escalation.programme).current_plan.task(about)
    held = click.hold(escalation=escalation.pk, fixed=True, site=about == SITE)
    click.open(forms.note_form(held, escalation.programme, task))


def not_mine(click: Click) -> None:
    escalation, person = escalation_for(click, click.value), click.person
    escalation = say_not_mine(escalation=escalation, person=person, actor=person)
    _show_answer(click, escalation)


def _show_answer(request: Request, escalation: Escalation) -> None:
    posted = escalation.deliveries.filter(person=request.person).exclude(ts="")
    theirs = posted.exclude(kind=Delivery.Kind.RELAY).last()
    if theirs and theirs.message:
        request.show(escalations.with_answer(theirs.message, escalation))


# Released names.
def count_as_answer(escalation: Escalation, person: Person) -> None:
    answer = Escalation.Answer.UPDATED
    answer_escalation(escalation=escalation, person=person, answer=answer, actor=person)
