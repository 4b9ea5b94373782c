from datetime import date, timedelta

import pytest
from django.db import IntegrityError

from programmes.actions.programmes import set_status
from programmes.models import ClosedDay, Programme
from programmes.refusals import Refused
from programmes.scheduling.amendments import SetDate, SetLink, SetOwner
from programmes.scheduling.plan import Link
from programmes.tests.factories import (
    MONDAY,
    CalendarFactory,
    PersonFactory,
    ProgrammeFactory,
    network_plan,
)
from reviews.actions.baselines import follow_calendar, rebaseline
from reviews.actions.changes import (
    NotPermitted,
    confirm_proposal,
    record_changes,
    reject_proposal,
    void_change,
)
from reviews.actions.notes import post_facts
from reviews.actions.weekly import run_review
from reviews.models import Change, Escalation, Source
from reviews.queries.snapshots import snapshot_of
from reviews.rules import Fact, Kind
from reviews.tests.recording import record

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]
WEEK = timedelta(days=7)


def now(programme):
    outcome = snapshot_of(programme).outcome
    return outcome.verdict, outcome.binding_task, outcome.owner, outcome.impact_days


def propose(programme, kind, **more):
    facts = [Fact(Kind(kind), MONDAY, **more)]
    note = post_facts(
        programme=programme, facts=facts, text="Said", author=PersonFactory(), source=Source.SLACK
    )
    return note.changes.get()


def test_changes_are_recorded_all_or_none_with_every_cause():
    programme = ProgrammeFactory()
    facts = [
        Fact(Kind.SLIP, MONDAY, "UTIL", 1),
        Fact(Kind.SLIP, MONDAY, "ROOF", 1),
        Fact(Kind.SLIP, MONDAY + WEEK, "UTIL", 1),
    ]

    with pytest.raises(Refused, match=r"ROOF is not a task.*still to come"):
        record_changes(programme=programme, facts=facts, author=None, source=Source.API)

    assert not Change.objects.exists()


def test_two_separate_edits_cannot_close_a_loop():
    programme = ProgrammeFactory(plan=network_plan())
    record(programme, "plan_amended", amendment=SetLink("SIGN", Link("FITOUT")))

    with pytest.raises(Refused, match="loop"):
        record(programme, "plan_amended", amendment=SetLink("FITOUT", Link("SIGN")))


def test_a_cancelled_programme_takes_no_change():
    programme = set_status(programme=ProgrammeFactory(), status="cancelled", author=None)
    with pytest.raises(Refused, match="cancelled"):
        record(programme, "slip", "UTIL", 1)


def test_a_proposal_counts_once_the_manager_confirms_it():
    programme = ProgrammeFactory()
    proposal = propose(programme, "date_moved", days=14)
    assert now(programme)[0] == "ON_TRACK"

    with pytest.raises(NotPermitted):
        confirm_proposal(change=proposal, person=proposal.author)
    confirm_proposal(change=proposal, person=programme.manager)
    confirm_proposal(change=proposal, person=programme.manager)

    assert now(programme) == ("DATE_MOVED", "", programme.manager.name, 14)
    with pytest.raises(NotPermitted):
        void_change(change=proposal, person=proposal.author, reason="Changed my mind")


def test_a_rejected_proposal_cannot_then_be_confirmed():
    programme = ProgrammeFactory()
    proposal = propose(programme, "complete")
    reject_proposal(change=proposal, person=programme.manager)

    with pytest.raises(Refused, match="already been rejected"):
        confirm_proposal(change=proposal, person=programme.manager)


def test_the_database_refuses_to_count_a_proposal():
    programme = ProgrammeFactory()
    propose(programme, "complete")
    (reading,) = run_review().readings

    with pytest.raises(IntegrityError, match="proposals_are_never_counted"):
        Change.objects.update(counted_in=reading)


def test_a_new_manager_takes_over_until_the_change_is_voided():
    programme, successor = ProgrammeFactory(), PersonFactory(name="Aisha Rahman")
    change = confirm_proposal(
        change=propose(programme, "manager", name="aisha rahman"), person=programme.manager
    )
    assert Programme.objects.get().manager == successor
    assert now(programme)[2] == "Aisha Rahman"

    void_change(change=change, person=successor, reason="Only holiday cover")

    assert Programme.objects.get().manager == programme.manager


def test_voiding_a_completion_restarts_the_watch():
    programme = ProgrammeFactory()
    change = record(programme, "complete")
    run_review()

    void_change(change=change, person=programme.manager, reason="That was the soft launch")

    assert Programme.objects.get().status == "live"


def test_a_void_needs_a_reason_and_the_right():
    programme = ProgrammeFactory()
    change = record(programme, "slip", "UTIL", 1)
    with pytest.raises(Refused, match="Say why"):
        void_change(change=change, person=programme.manager, reason=" ")
    with pytest.raises(NotPermitted):
        void_change(change=change, person=PersonFactory(), reason="I disagree")


def test_a_new_owner_is_the_one_escalated_to():
    programme, owner = ProgrammeFactory(), PersonFactory(name="Kate Doyle")
    record(programme, "plan_amended", amendment=SetOwner("UTIL", "Kate Doyle"))
    record(programme, "slip", "UTIL", 3)

    run_review()

    assert Escalation.objects.get().person == owner


def test_a_hard_deadline_that_is_passed_is_told_at_once_and_once():
    programme = ProgrammeFactory(plan=network_plan())
    deadline = SetDate("SIGN", "deadline_date", date(2027, 4, 5))
    record(programme, "plan_amended", amendment=deadline)

    record(programme, "slip", "SIGN", 2)
    assert Escalation.objects.get().kind == "deadline_passed"

    record(programme, "slip", "SIGN", 1)
    run_review()
    assert Escalation.objects.count() == 1


def test_rebaselining_ends_date_moved_and_the_watch_goes_on(clock):
    programme = ProgrammeFactory(plan=network_plan())
    slip = record(programme, "slip", "PERMIT", 5)
    (first,) = run_review().readings
    clock.shift(WEEK)
    record(programme, "date_moved", days=7)

    baseline = rebaseline(programme=programme, author=programme.manager, reason="Board agreed")

    assert (baseline.number, baseline.target_date) == (2, date(2027, 5, 3))
    assert now(programme)[0] == "ON_TRACK"
    record(programme, "slip", "PERMIT", 1)
    (second,) = run_review().readings
    assert (second.impact_days, second.escalate_now) == (1, True)
    assert (first.baseline.number, second.counted_changes.count()) == (1, 2)
    with pytest.raises(Refused, match="re-baselined since"):
        void_change(change=slip, person=programme.manager, reason="Wrong")


def test_a_new_closed_day_amends_running_programmes_once():
    calendar = CalendarFactory()
    programme = ProgrammeFactory(plan=network_plan(), calendar=calendar)
    ClosedDay.objects.create(calendar=calendar, date=date(2027, 3, 10))

    assert follow_calendar(calendar=calendar, author=None) == 1
    assert follow_calendar(calendar=calendar, author=None) == 0
    assert snapshot_of(programme).outcome.forecast_date == date(2027, 4, 27)
