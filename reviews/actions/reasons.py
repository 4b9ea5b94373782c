"""Adding a reason to a delay, a block or a risk afterwards, or changing it."""

from django.db import transaction

from programmes.access import Action, Actor, require
from programmes.actions.programmes import lock
from programmes.models import Person
from programmes.refusals import Refused
from reviews.models import Change, ReasonEdit
from reviews.queries.summaries import refresh_summary
from reviews.rules import Field
from reviews.rules.objections import reason_objection


@transaction.atomic
def set_reason(*, change: Change, reason: str, person: Person, actor: Actor = None) -> Change:
    """It moves no date, so it is the one thing that can be altered. "" takes the reason away."""
    programme = lock(change.programme)
    change = Change.objects.get(pk=change.pk)
    for each in (person, actor):
        require(each, Action.CORRECT, programme, whose=change.author)
    if Field.REASON not in change.as_fact().spec.fields:
        raise Refused("Only a delay, a block or a risk has a reason.")
    if change.status != Change.Status.ACCEPTED:
        raise Refused(f"This change is {change.get_status_display().lower()}.")
    if objection := reason_objection(reason):
        raise Refused(objection)
    if reason != change.reason:
        ReasonEdit.objects.create(change=change, author=person, was=change.reason, reason=reason)
        change.reason = reason
        change.save(update_fields=["reason", "updated_at"])
        programme.save(update_fields=["updated_at"])
        refresh_summary(programme)
    return change
