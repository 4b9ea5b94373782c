from dataclasses import replace
from datetime import date

import pytest
from django.db import IntegrityError

from programmes import access, roles
from programmes.actions.playbooks import EditedMeanwhile, save_playbook
from programmes.actions.programmes import (
    new_programme,
    plan_from_playbook,
    set_status,
    start_programme,
)
from programmes.models import Playbook
from programmes.people import find_or_add_person
from programmes.plans import baseline_plan, playbook_plan
from programmes.refusals import Refused
from programmes.scheduling.plan import Link
from programmes.tests.factories import (
    MONDAY,
    PersonFactory,
    PlaybookFactory,
    ProgrammeFactory,
    UserFactory,
)

pytestmark = pytest.mark.django_db


def draft(playbook, **fields):
    fields = {"kind": "opening", "store": "Leeds", "manager": PersonFactory()} | fields
    return new_programme(playbook=playbook, **fields)


def test_a_programme_is_planned_backward_from_its_target_with_a_person_for_each_role():
    programme, designer = draft(PlaybookFactory()), PersonFactory()

    plan = plan_from_playbook(programme, people={"Design": designer}, target_date=date(2027, 4, 26))
    stored = baseline_plan(
        start_programme(programme=programme, plan=plan, author=None).baselines.get()
    )

    assert stored == plan
    assert (stored.start_date, stored.task("PERMIT").owner_id) == (MONDAY, designer.pk)


def test_a_task_left_out_has_its_links_bridged():
    plan = plan_from_playbook(
        draft(PlaybookFactory()), people={}, start_date=MONDAY, left_out=["FITOUT"]
    )

    assert set(plan.task("OPEN").links) == {Link("PERMIT"), Link("SIGN")}
    assert plan.target_date == date(2027, 4, 5)


def test_editing_a_playbook_never_alters_a_running_programme_and_is_recorded():
    playbook = PlaybookFactory()
    programme = draft(playbook)
    plan = plan_from_playbook(programme, people={}, start_date=MONDAY)
    start_programme(programme=programme, plan=plan, author=None)
    template = playbook_plan(playbook)
    longer = (replace(template.tasks[0], duration_days=99), *template.tasks[1:])

    save_playbook(playbook=playbook, plan=replace(template, tasks=longer), author=None)

    assert baseline_plan(programme.baselines.get()) == plan
    assert playbook.revisions.first().edits == ["PERMIT: duration from “20d” to “99d”"]


def test_the_second_of_two_editors_is_stopped():
    playbook = PlaybookFactory()
    other_copy, plan = Playbook.objects.get(), playbook_plan(playbook)
    save_playbook(playbook=playbook, plan=plan, author=PersonFactory(name="Jin Park"))

    with pytest.raises(EditedMeanwhile, match="Jin Park"):
        save_playbook(playbook=other_copy, plan=plan, author=None)


def test_closures_are_confidential_and_references_are_unique_in_any_case():
    ProgrammeFactory(reference="PRG-0041")

    closure = draft(None, kind="closure")

    assert (closure.reference, closure.confidential) == ("PRG-0042", True)
    with pytest.raises(Refused, match="already a programme"):
        ProgrammeFactory(reference="prg-0041")


def test_the_database_allows_one_current_baseline():
    baseline = ProgrammeFactory().baselines.get()
    baseline.pk, baseline.number = None, 2
    with pytest.raises(IntegrityError, match=r"one_current_baseline|\.programme_id$"):
        baseline.save()


def test_a_draft_cannot_be_put_on_hold():
    with pytest.raises(Refused, match="is draft"):
        set_status(programme=ProgrammeFactory(status="draft"), status="on_hold", author=None)


def test_a_name_that_two_people_share_is_never_guessed():
    PersonFactory.create_batch(2, name="Renée Girard")
    with pytest.raises(Refused, match="2 people"):
        find_or_add_person("RENÉE  girard")


def test_a_confidential_programme_exists_for_its_manager_members_and_administrators():
    manager, member, outsider = (PersonFactory(user=UserFactory(role=roles.VIEWER)) for _ in "abc")
    administrator = PersonFactory(user=UserFactory(role=roles.ADMINISTRATOR))
    programme = ProgrammeFactory(confidential=True, manager=manager, members=[member])
    owner = programme.baselines.get().tasks.first().owner

    people = (manager, member, administrator, outsider)
    assert [access.visible_to_user(each.user).count() for each in people] == [1, 1, 1, 0]
    assert [access.visible_to_person(each).count() for each in (*people, owner)] == [1, 1, 1, 0, 0]
    assert [access.writable_by_user(each.user).count() for each in people] == [0, 0, 1, 0]
