from datetime import date, timedelta

import pytest
from django.urls import reverse

from openclose_site.pages.insights import costs_of, durations_of
from openclose_site.tests.pages.reading import table_of, text_of
from programmes.models import Programme
from programmes.scheduling.amendments import AddTask
from programmes.scheduling.plan import Link, Task
from programmes.tests.factories import PlaybookFactory, ProgrammeFactory, network_plan
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import void_change
from reviews.actions.weekly import run_review
from reviews.tests.recording import record

WEEK = timedelta(days=7)


def costs():
    return [(c.key, c.days, c.programmes, c.worst_days) for c in costs_of(Programme.objects.all())]


def test_a_slip_is_counted_once_however_many_weeks_it_stands(clock):
    one, two = ProgrammeFactory.create_batch(2)
    record(one, "slip", "LEASE", 3)
    record(two, "slip", "LEASE", 1)
    record(two, "slip", "SIGN", 10)
    run_review()
    clock.shift(WEEK)
    run_review()
    clock.shift(WEEK)
    record(one, "slip", "LEASE", 2)
    record(two, "slip", "UTIL", 6)
    run_review()

    assert costs() == [("LEASE", 6, 2, 5), ("UTIL", 3, 1, 3)]


def test_a_task_that_adds_to_anothers_slip_bears_its_own_days(clock, network):
    record(network, "slip", "PERMIT", 5)
    run_review()
    clock.shift(WEEK)
    record(network, "slip", "FITOUT", 2)
    run_review()

    assert costs() == [("PERMIT", 7, 1, 7), ("FITOUT", 2, 1, 2)]


def test_a_voided_slip_costs_nothing_though_readings_counted_it(clock, manager, network):
    mistake = record(network, "slip", "PERMIT", 5)
    run_review()
    clock.shift(WEEK)
    record(network, "slip", "FITOUT", 2)
    run_review()

    void_change(change=mistake, person=manager, reason="Wrong store")
    assert costs() == [("FITOUT", 2, 1, 2)]

    clock.shift(WEEK)
    record(network, "slip", "OPEN", 1)
    run_review()
    assert costs() == [("FITOUT", 2, 1, 2), ("OPEN", 1, 1, 1)]


def test_a_voided_recovery_hides_no_days(clock, manager, allowance):
    record(allowance, "slip", "LEASE", 5)
    mistake = record(allowance, "recovery", "LEASE", 4)
    run_review()

    void_change(change=mistake, person=manager, reason="Wrong store")

    assert costs() == [("LEASE", 5, 1, 5)]


def test_a_task_that_was_added_later_is_named(clock, network):
    survey = Task("ASB", "Asbestos survey", duration_days=5, links=(Link("FITOUT"),))
    record(network, "plan_amended", amendment=AddTask(survey, followers=("OPEN",)))
    record(network, "slip", "ASB", 1)
    run_review()

    assert [cost.name for cost in costs_of(Programme.objects.all())] == ["Asbestos survey"]


def test_actual_duration_leaves_out_inherited_delay_and_survives_a_rebaseline(clock, manager):
    late, prompt = ProgrammeFactory.create_batch(2, plan=network_plan())
    record(late, "slip", "PERMIT", 5)
    rebaseline(programme=late, author=manager, reason="Agreed")
    clock.shift(7 * WEEK)
    for programme in (late, prompt):
        record(programme, "done", "PERMIT")
        record(programme, "done", "SIGN")

    assert [
        (each.key, each.planned_days, each.actual_days, each.worst_over_days, each.overran)
        for each in durations_of(Programme.objects.all())
    ] == [("PERMIT", 20, 22.5, 5, 1), ("SIGN", 5, 5, 0, 0)]


def test_an_allowance_has_lateness_but_no_duration(client, clock, manager, allowance):
    clock.move_to(date(2027, 6, 10))
    client.force_login(manager.user)
    record(allowance, "done", "LEASE", date=date(2027, 6, 4))

    assert table_of(client.get(reverse("insights")), "measured") == [
        ["Lease execution LEASE", "+3", "+3", "1 of 1"]
    ]


def test_each_playbook_has_its_own_figures(client, manager):
    busy, quiet = PlaybookFactory.create_batch(2)
    ProgrammeFactory.create_batch(2, playbook=quiet)
    record(ProgrammeFactory(playbook=busy), "slip", "LEASE", 3)
    run_review()

    assert "No task has moved a date yet." in text_of(client.get(reverse("insights")))
    assert table_of(client.get(reverse("insights"), {"playbook": busy.pk}), "measured") == [
        ["Lease execution LEASE", "3", "", "1 of 1", "3 days"]
    ]


@pytest.mark.parametrize(("playbook", "status"), [("none", 200), ("0", 404), ("x", 404)])
def test_only_a_playbook_in_use_can_be_chosen(client, allowance, playbook, status):
    assert client.get(reverse("insights"), {"playbook": playbook}).status_code == status
