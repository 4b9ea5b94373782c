"""Re-baselining, and carrying a calendar's edits into running programmes."""

from collections.abc import Sequence
from datetime import date

from django.db import transaction

from programmes.access import Action, Actor, require
from programmes.actions.programmes import add_baseline, lock
from programmes.leavers import refuse_owners
from programmes.models import Baseline, Calendar, Person, Programme
from programmes.refusals import Refused
from programmes.scheduling.amend import amended
from programmes.scheduling.amendments import Amendment, SetCalendar
from programmes.scheduling.plan import Plan
from reviews import rules
from reviews.actions.changes import ENDED, record_changes, refuse_if_ended
from reviews.actions.open_questions import expire_questions
from reviews.models import OpeningState, Source
from reviews.models.readings import STATE_JSON, TOLD_JSON
from reviews.queries.snapshots import Snapshot, snapshot_of
from reviews.queries.summaries import refresh_summary
from reviews.rules.facts import Fact, Kind


def next_baseline_plan(
    ledger: Snapshot, *, target_date: date | None = None, edits: Sequence[Amendment] = ()
) -> Plan:
    """Today's forecast, as edited, as the plan that re-baselining would store. Saves nothing."""
    if ledger.state.complete_date:
        raise Refused(f"{ledger.programme.reference} is complete, so it cannot be re-baselined.")
    if target_date:
        move = Fact(Kind.DATE_MOVED, ledger.on, date=target_date)
        if reason := rules.objection(ledger.baseline_plan, ledger.state, move):
            raise Refused(reason)
    plan = rules.rebaselined(
        ledger.baseline_plan, ledger.state, on=ledger.on, target_date=target_date
    )
    edited = amended(plan, edits)
    held = {(task.key, task.owner, task.owner_id) for task in plan.tasks if not task.done_date}
    refuse_owners(t for t in edited.tasks if (t.key, t.owner, t.owner_id) not in held)
    return edited


@transaction.atomic
def rebaseline(
    *,
    programme: Programme,
    author: Person,
    reason: str,
    target_date: date | None = None,
    edits: Sequence[Amendment] = (),
    actor: Actor = None,
) -> Baseline:
    """Start a new baseline from today's forecast. Earlier baselines and readings stay."""
    programme = lock(programme)
    require(actor, Action.REBASELINE, programme)
    refuse_if_ended(programme)
    if not reason.strip():
        raise Refused("Say why the programme is being re-baselined.")
    snapshot = snapshot_of(programme)
    plan = next_baseline_plan(snapshot, target_date=target_date, edits=edits)
    baseline = add_baseline(programme=programme, plan=plan, reason=reason.strip(), author=author)
    if (kept := rules.carried_over(snapshot.state, plan, snapshot.on)) != rules.State():
        told = snapshot.told.carried_over([each.task for each in kept.blocks])
        OpeningState.objects.create(
            baseline=baseline,
            state=STATE_JSON.dump_python(kept, mode="json"),
            told=TOLD_JSON.dump_python(told, mode="json"),
        )
    expire_questions(snapshot_of(programme))
    refresh_summary(programme)
    return baseline


def follow_calendar(*, calendar: Calendar, author: Person | None, actor: Actor = None) -> int:
    """Amend each running programme whose working days now differ. Returns how many there were."""
    require(actor, Action.EDIT_CALENDAR)
    work_calendar = calendar.as_work_calendar()
    behind = [
        programme
        for programme in calendar.programmes.exclude(status__in=ENDED)
        if snapshot_of(programme).current_plan.calendar != work_calendar
    ]
    for programme in behind:
        fact = Fact(Kind.PLAN_AMENDED, programme.today(), amendment=SetCalendar(work_calendar))
        record_changes(programme=programme, facts=[fact], author=author, source=Source.WEB)
    return len(behind)
