from dataclasses import replace
from datetime import date

import pytest
from django.urls import reverse

from openclose_site.api.keys import issue_key
from openclose_site.tests.desk.browsing import errors, said, typed
from programmes.models import Person, Programme
from programmes.tests.factories import (
    CalendarFactory,
    PersonFactory,
    PlaybookFactory,
    ProgrammeFactory,
    UserFactory,
    network_plan,
)
from reviews.models import Reading
from reviews.queries.snapshots import snapshot_of
from reviews.tests.recording import record


def start(client, playbook, **changes):
    url = reverse("start-programme", query={"playbook": playbook.pk})
    basics = {"store": "Leeds", "target_date": "2027-06-01"}
    return client.post(url, typed(client.get(url)) | basics | changes)


def act(client, name, programme, *args, **changes):
    url = reverse(name, args=[programme.reference, *args])
    return client.post(url, typed(client.get(url)) | changes)


def test_starting_takes_a_person_for_each_role_and_leaves_tasks_out(client, manager):
    tom = PersonFactory(name="Tom Vasquez")
    people = {"owner:Design": "tom vasquez", "owner:Construction": "Callum Reid"}

    response = start(client, PlaybookFactory(), left_out=["SIGN"], **people)

    programme = Programme.objects.get()
    plan = snapshot_of(programme).plan
    assert response.url == reverse("programme", args=["PRG-0001"])
    assert (programme.status, programme.manager, programme.confidential) == ("live", manager, False)
    assert [task.owner for task in plan.tasks] == [tom.name, "Callum Reid", ""]
    assert (plan.start_date, plan.target_date) == (date(2027, 4, 6), date(2027, 6, 1))


def test_a_newcomer_is_added_once_and_offered_for_the_next_programme(client, manager):
    playbook, ana = PlaybookFactory(), "Ana Silva <ana@example.com>"
    start(client, playbook, **{"owner:Design": ana, "owner:Operations": "ANA@example.com"})
    ProgrammeFactory(playbook=playbook, plan=network_plan(), confidential=True)

    url = reverse("start-programme", query={"playbook": playbook.pk, "same_people": 1})
    values = typed(client.get(url))

    assert Person.objects.get(email__iexact="ana@example.com").name == "Ana Silva"
    assert (values["owner:Operations"], values["owner:Construction"]) == ([ana], [""])


def test_the_preview_gives_the_plan_check_and_adds_nobody(client, manager):
    data = {"owner:Design": "Tom Vasquez", "start_date": "2027-05-03", "preview": ""}

    response = start(client, PlaybookFactory(), **data)

    assert response.context["newcomers"] == ["Tom Vasquez"]
    assert "The target of 2027-06-01 cannot be met" in response.text
    assert response.text.count("has no owner.") == 1, "said once, for all such tasks"
    assert (Programme.objects.count(), list(Person.objects.all())) == (0, [manager])


def test_a_closure_is_confidential_and_only_ticked_owners_are_members(client, manager):
    data = {"owner:Design": "Tom", "member:Design": "on", "owner:Construction": "Callum"}

    start(client, PlaybookFactory(kind="closure"), **data)

    programme = Programme.objects.get(confidential=True)
    assert [person.name for person in programme.members.all()] == ["Tom"]


@pytest.mark.parametrize(("who", "for_others"), [("manager", False), ("administrator", True)])
def test_only_an_administrator_starts_one_for_someone_else(client, request, who, for_others):
    me, other = request.getfixturevalue(who), PersonFactory()
    start(client, PlaybookFactory(), manager=other.pk)
    assert Programme.objects.get().manager == (other if for_others else me)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "field", "cause"),
    [
        ({"target_date": ""}, "target_date", "Give a target date."),
        ({"owner:Design": "Sam"}, "owner:Design", "2 people are called Sam. Give an email."),
        (
            {"owner:Design": "Gone"},
            "owner:Design",
            "Gone has left. Choose someone who is still here.",
        ),
        ({"reference": "a/b"}, "__all__", "Reference: Use letters, digits, dots and dashes."),
    ],
)
def test_a_start_that_is_refused_leaves_nothing_behind(client, manager, data, field, cause):
    PersonFactory.create_batch(2, name="Sam")
    PersonFactory(name="Gone", is_active=False)

    response = start(client, PlaybookFactory(), **{"owner:Operations": "Newcomer"} | data)

    assert errors(response) == {field: [cause]}
    assert (Programme.objects.count(), Person.objects.count()) == (0, 4)


def test_adding_a_programme_in_the_admin_leads_to_the_choice_of_playbook(client, manager):
    PlaybookFactory(name="High street")
    response = client.get(reverse("admin:programmes_programme_add"), follow=True)
    assert [playbook.name for playbook in response.context["playbooks"]] == ["High street"]


def test_re_baselining_starts_from_the_forecast_as_edited(client, network):
    record(network, "slip", "PERMIT", 5)

    act(client, "rebaseline", network, reason="Council delay", **{"days:FITOUT": 18})

    plan = snapshot_of(network).plan
    assert [task.duration_days for task in plan.tasks] == [25, 18, 5, 1]
    assert plan.target_date == date(2027, 5, 3)


def test_an_allowance_is_re_baselined_with_edited_dates_and_float(client, allowance):
    act(client, "rebaseline", allowance, reason="x", **{"date:UTIL": "2027-06-20", "days:UTIL": 0})

    task = snapshot_of(allowance).plan.task("UTIL")
    assert (task.baseline_finish_date, task.float_days) == (date(2027, 6, 20), 0)


def test_a_slip_that_arrives_while_the_form_is_open_is_kept(client, network):
    url = reverse("rebaseline", args=[network.reference])
    data = typed(client.get(url)) | {"reason": "Replanned"}
    record(network, "slip", "SIGN", 2)

    client.post(url, data)

    assert snapshot_of(network).plan.task("SIGN").duration_days == 7
    assert "re-baselined it after you opened" in errors(client.post(url, data))["__all__"][0]


def test_a_preview_of_re_baselining_saves_nothing(client, network):
    record(network, "slip", "PERMIT", 5)
    response = act(client, "rebaseline", network, reason="Late", preview="")
    assert (response.context["effect"].after.verdict, network.baselines.count()) == ("ON_TRACK", 1)


def test_a_fixed_length_task_is_not_shortened_by_re_baselining(client, manager):
    plan = network_plan()
    plan = replace(plan, tasks=tuple(replace(task, fixed_length=True) for task in plan.tasks))
    programme = ProgrammeFactory(manager=manager, plan=plan)

    response = act(client, "rebaseline", programme, reason="x", **{"days:SIGN": 2})

    assert list(errors(response)) == ["days:SIGN"]


def test_a_programme_is_held_resumed_and_cancelled(client, allowance):
    for status in ("on_hold", "live", "cancelled"):
        act(client, "set-status", allowance, status, reason=f"Now {status}")

    history = allowance.status_changes.values_list("status", "reason")[1:]
    assert list(history) == [(each, f"Now {each}") for each in ("on_hold", "live", "cancelled")]
    assert "is cancelled" in act(client, "rebaseline", allowance).context["closed"]


def test_completion_is_not_a_status_to_set(client, allowance):
    url = reverse("set-status", args=[allowance.reference, "complete"])
    assert client.post(url).status_code == 404


def test_a_programme_of_extracts_goes_on_the_schedule(client, manager):
    programme = ProgrammeFactory(manager=manager, on_schedule=False)
    client.post(reverse("put-on-schedule", args=[programme.reference]))
    assert Programme.objects.get().on_schedule


def test_reviewing_twice_in_a_day_says_that_nothing_is_new(client, allowance):
    url = reverse("review-programme", args=[allowance.reference])
    assert said(client.post(url)).startswith("On track.")
    assert said(client.post(url)).startswith("It has already been read today")


def test_a_manager_runs_the_review_of_their_own_programmes(client, allowance):
    ProgrammeFactory()
    record(allowance, "slip", "UTIL", 5)

    assert list(client.get(reverse("run-review")).context["unread"]) == [allowance]
    assert said(client.post(reverse("run-review"))) == "Read 1 programme; 1 escalated."
    assert Reading.objects.get().programme == allowance


def test_only_ones_own_drafts_are_set_live_from_the_list(client, manager):
    mine = ProgrammeFactory.create_batch(2, manager=manager, status="draft")
    others = [ProgrammeFactory(status="draft"), ProgrammeFactory(manager=manager, status="on_hold")]
    data = {"action": "set_live", "_selected_action": [each.pk for each in mine + others]}

    response = client.post(reverse("admin:programmes_programme_changelist"), data)

    assert set(Programme.objects.filter(status="live")) == set(mine)
    assert said(response).startswith("Left 2 alone")


def test_a_hand_over_shows_what_moves_and_ends_the_leavers_keys(client, administrator):
    leaver, heir = PersonFactory(user=UserFactory()), PersonFactory(name="Bo")
    programme = ProgrammeFactory(manager=leaver)
    issue_key(user=leaver.user, name="Tracker", maker=administrator.user)
    url = reverse("hand-over", args=[leaver.pk])

    assert programme.store in client.get(url).text
    response = client.post(url, {"successor": heir.pk})

    assert said(response).endswith("Bo needs a login with the programme manager role.")
    assert (
        Programme.objects.get().manager,
        leaver.user.api_keys.filter(revoked_at=None).count(),
    ) == (heir, 0)


def test_a_closed_day_moves_the_programmes_on_that_calendar(client, administrator):
    calendar = CalendarFactory()
    programme = ProgrammeFactory(calendar=calendar, plan=network_plan())
    data = {
        "name": calendar.name,
        "weekdays": calendar.weekdays,
        "closed_days-TOTAL_FORMS": 1,
        "closed_days-INITIAL_FORMS": 0,
        "closed_days-0-date": "2027-03-10",
    }

    client.post(reverse("admin:programmes_calendar_change", args=[calendar.pk]), data)

    assert snapshot_of(programme).outcome.forecast_date == date(2027, 4, 27)


@pytest.mark.parametrize(
    ("data", "cause"), [({"country": "ZZ"}, "No public holidays"), ({"weekdays": []}, "required")]
)
def test_an_unusable_calendar_is_refused(client, administrator, data, cause):
    inline = {"closed_days-TOTAL_FORMS": 0, "closed_days-INITIAL_FORMS": 0}
    url = reverse("admin:programmes_calendar_add")
    assert cause in client.post(url, {"name": "Ours", "weekdays": [0]} | inline | data).text
