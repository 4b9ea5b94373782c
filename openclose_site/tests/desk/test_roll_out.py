from dataclasses import replace
from datetime import date
from importlib import import_module
from io import StringIO
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.urls import reverse

from openclose_site.tests.desk.browsing import said, typed
from programmes import roles
from programmes.actions.playbooks import save_playbook
from programmes.actions.programmes import plan_from_playbook
from programmes.models import PlaybookRevision, Programme
from programmes.plans import playbook_plan
from programmes.revisions import content_now, content_of
from programmes.scheduling.amend import amended
from programmes.scheduling.amendments import AddTask, DropTask, SetDuration
from programmes.scheduling.plan import Link, Method, Plan, Task
from programmes.tests.factories import MONDAY, PersonFactory, PlaybookFactory, ProgrammeFactory
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import record_changes, void_change
from reviews.models import Change
from reviews.queries.snapshots import snapshot_of
from reviews.queries.summaries import summary_of
from reviews.rules import Fact, Kind

FIRE = Task("FIRE", "Fire certificate", "Design", duration_days=5, links=(Link("PERMIT"),))
NEW_STEP = AddTask(FIRE, ("FITOUT",), "FITOUT")


@pytest.fixture
def playbook():
    """Started on MONDAY, it opens on 26 April."""
    return PlaybookFactory(name="Opening")


def start(playbook, left_out=(), **fields):
    people = {"Design": PersonFactory(name="Tom Vasquez")}
    draft = Programme(playbook=playbook)
    plan = plan_from_playbook(draft, people=people, start_date=MONDAY, left_out=left_out)
    return ProgrammeFactory(playbook=playbook, plan=plan, **fields)


def revise(playbook, *edits):
    save_playbook(playbook=playbook, plan=amended(playbook_plan(playbook), edits), author=None)


def report(programme, kind, task, **more):
    fact = Fact(kind, programme.today(), task, **more)
    return record_changes(programme=programme, facts=[fact], author=None, source="web")


def preview(client, playbook):
    return client.get(reverse("roll-out", args=[playbook.pk]))


def agree(client, page):
    return client.post(page.wsgi_request.path, typed(page))


def stands(programme):
    programme.refresh_from_db()
    return programme.playbook_revision, summary_of(programme).forecast_date


def keys(programme):
    return [task.key for task in snapshot_of(programme).current_plan.tasks]


def test_every_running_programme_takes_it_at_one_click_and_only_once(
    client, administrator, playbook
):
    running = [start(playbook, status=status) for status in ("live", "on_hold", "draft")]
    cancelled = start(playbook, status="cancelled")
    revise(playbook, NEW_STEP)
    revise(playbook, SetDuration("FITOUT", 21))
    editor = client.get(reverse("edit-playbook", args=[playbook.pk]))
    assert "3 running programmes do not have revision 3" in editor.text

    page = preview(client, playbook)
    assert [offer.days_later for offer, _ in page.context["offers"]] == [8, 8, 8]
    assert not Change.objects.exists()

    assert said(agree(client, page)).endswith("3 programmes, with 9 amendments.")
    assert [stands(each) for each in running] == [(3, date(2027, 5, 4))] * 3
    assert stands(cancelled)[0] == 1
    assert set(Change.objects.values_list("author", "quote")) == {
        (administrator.pk, "From revision 3 of Opening")
    }
    assert snapshot_of(running[0]).current_plan.task("FIRE").owner == "Tom Vasquez"
    assert said(agree(client, page)) == "Revision 3 was rolled out already."
    assert Change.objects.count() == 9


def test_a_new_alias_or_setting_leaves_no_programme_behind(client, administrator, playbook):
    old = start(playbook)
    revise(playbook, NEW_STEP)
    recent, plan = start(playbook), playbook_plan(playbook)
    playbook.follow_up_days = 9
    for alias in ("sparks", "chippies"):
        tasks = (replace(plan.tasks[0], aliases=(alias,)), *plan.tasks[1:])
        save_playbook(playbook=playbook, plan=replace(plan, tasks=tasks), author=None)

    offers = preview(client, playbook).context["offers"]
    pages = [client.get(reverse("programme", args=[each.reference])) for each in (old, recent)]

    assert [offer.programme for offer, _ in offers] == [old]
    assert ["preview the update" in page.text for page in pages] == [True, False]


def test_an_imported_revision_says_who_is_behind(tmp_path, playbook):
    start(playbook)
    path, out = tmp_path / "opening.csv", StringIO()
    path.write_text("ID,Duration\nPERMIT,25d\nOPEN,1d")

    call_command("import_plan", path, playbook="Opening", replace=True, stdout=out)

    assert "“Opening” has 1 running programme without this revision." in out.getvalue()


def test_a_programme_that_has_changed_since_the_preview_is_held(client, administrator, playbook):
    quiet, busy = start(playbook), start(playbook, store="Busy Street")
    revise(playbook, NEW_STEP)
    page = preview(client, playbook)
    report(busy, Kind.SLIP, "SIGN", days=1)

    again = agree(client, page)

    assert "Held, with nothing recorded: Busy Street." in again.text
    assert (stands(quiet)[0], stands(busy)[0]) == (2, 1)
    agree(client, again)
    assert stands(busy) == (2, date(2027, 5, 3))


def test_an_editor_is_told_whose_job_it_is_and_the_manager_takes_it(
    client, manager, sign_in, playbook
):
    own = start(playbook, manager=manager)
    start(playbook, confidential=True, store="Secret Street")
    revise(playbook, NEW_STEP)
    address = reverse("take-update", args=[own.reference])
    assert address in client.get(reverse("programme", args=[own.reference])).text
    theirs = client.get(address)

    sign_in(roles.PLAYBOOK_EDITOR)
    page = preview(client, playbook)
    assert "for its manager, Mina Patel, or an administrator" in page.text
    assert "Secret Street" not in page.text
    assert "take" not in typed(page)
    client.post(page.wsgi_request.path, typed(theirs))
    assert (stands(own)[0], client.get(address).status_code) == (1, 403)

    client.force_login(manager.user)
    assert agree(client, theirs).url == reverse("programme", args=[own.reference])
    assert stands(own) == (2, date(2027, 5, 3))


@pytest.mark.slow
@pytest.mark.parametrize("is_rebaselined", [False, True])
def test_a_step_ahead_of_begun_work_runs_from_today(client, manager, on, playbook, is_rebaselined):
    programme = start(playbook, manager=manager)
    on(4, 21)
    report(programme, Kind.DONE, "PERMIT")
    report(programme, Kind.STARTED, "FITOUT")
    if is_rebaselined:
        rebaseline(programme=programme, author=manager, reason="Agreed")
    revise(playbook, NEW_STEP, SetDuration("PERMIT", 30))

    page = preview(client, playbook)
    agree(client, page)

    assert "comes before Fit-out construction, which has begun" in page.text
    dates = {
        each.key: (each.start_date, each.finish_date) for each in snapshot_of(programme).positions
    }
    assert dates["FIRE"] == (date(2027, 4, 21), date(2027, 4, 27))
    assert dates["FITOUT"] == (date(2027, 3, 29), date(2027, 4, 23))
    assert stands(programme) == (2, date(2027, 4, 28))


def test_a_voided_amendment_is_the_programme_s_own_choice(client, manager, playbook):
    programme = start(playbook, manager=manager)
    revise(playbook, NEW_STEP)
    agree(client, preview(client, playbook))
    void_change(change=programme.changes.first(), person=manager, reason="Not needed here")
    revise(playbook, SetDuration("FIRE", 9))

    agree(client, preview(client, playbook))

    assert stands(programme) == (3, date(2027, 4, 26))


def test_a_revision_kept_only_as_edits_is_read_from_the_first_baseline(client, manager, playbook):
    programme = start(playbook, manager=manager, left_out=["SIGN"])
    revise(playbook, NEW_STEP, SetDuration("FITOUT", 21))
    playbook.revisions.filter(number=1).update(content=None)

    agree(client, preview(client, playbook))

    assert keys(programme) == ["PERMIT", "FIRE", "FITOUT", "OPEN"]
    assert stands(programme) == (2, date(2027, 5, 4))


def test_an_unknown_revision_is_offered_what_has_been_saved_since(client, manager, playbook):
    programme = start(playbook, manager=manager)
    Programme.objects.update(playbook_revision=None)
    assert "there is nothing to compare with" in preview(client, playbook).text
    revise(playbook, NEW_STEP)

    page = preview(client, playbook)
    agree(client, page)

    assert "only what has changed since revision 1" in page.text
    assert stands(programme) == (2, date(2027, 5, 3))


def test_allowances_take_a_change_but_not_another_method(client, manager, playbook):
    network = start(playbook, manager=manager)
    plan = Plan((Task("A", "a", lead_days=10, float_days=2),), Method.ALLOWANCE)
    save_playbook(playbook=playbook, plan=plan, author=None)
    own = plan_from_playbook(Programme(playbook=playbook), people={}, target_date=date(2027, 6, 30))
    allowance = ProgrammeFactory(playbook=playbook, plan=own, manager=manager)
    revise(playbook, AddTask(Task("B", "b", lead_days=5, float_days=0)))

    page = preview(client, playbook)
    agree(client, page)

    assert "A running programme cannot change its method." in page.text
    assert (stands(network)[0], stands(allowance)[0]) == (1, 3)
    assert snapshot_of(allowance).positions[1].finish_date == date(2027, 6, 25)


def test_a_revision_is_shown_whole_and_restored_as_a_new_one(client, sign_in, playbook):
    sign_in(roles.PLAYBOOK_EDITOR)
    first = content_now(playbook)
    playbook.follow_up_days = 9
    revise(playbook, DropTask("SIGN"))
    one, two = (client.get(reverse("playbook-revision", args=[playbook.pk, n])) for n in (1, 2))
    assert two.context["removed"]["rows"][0][1][0] == ("name", "Signage install")

    agree(client, one)

    playbook.refresh_from_db()
    assert (playbook.revision, content_now(playbook)) == (3, first)
    assert playbook.revisions.first().edits[0] == "Restored revision 1"
    assert "saved this playbook after you opened it" in agree(client, one).text
    sign_in(roles.VIEWER)
    assert agree(client, one).status_code == 403


def test_an_upgrade_fills_in_the_latest_revision_and_each_programme_s(
    client, clock, administrator, playbook
):
    early = start(playbook)
    clock.shift(60)
    revise(playbook, NEW_STEP)
    clock.shift(60)
    late, doubtful = start(playbook), start(playbook)
    Programme.objects.filter(pk=doubtful.pk).update(
        created_at=playbook.revisions.first().created_at
    )
    Programme.objects.update(playbook_revision=None)
    PlaybookRevision.objects.update(content=None)

    migration = import_module("programmes.migrations.0005_fill_in_revisions")
    migration.fill_in(apps, SimpleNamespace(connection=connection))

    assert [content_of(each) for each in playbook.revisions.all()] == [content_now(playbook), None]
    assert [stands(each)[0] for each in (early, late, doubtful)] == [1, 2, None]
    page = client.get(reverse("playbook-revision", args=[playbook.pk, 1]))
    assert "Only the edits of this revision were kept" in page.text
    in_admin = reverse(
        "admin:programmes_playbookrevision_change", args=[playbook.revisions.last().pk]
    )
    assert page.wsgi_request.path in client.get(in_admin).text


@pytest.mark.slow
def test_the_editor_offers_the_real_figure_from_what_its_user_can_see(
    client, on, sign_in, playbook
):
    programmes = [start(playbook, confidential=number > 2) for number in range(5)]
    on(9, 1)
    for programme, days in zip(programmes, (0, 3, 60, 50, 50), strict=True):
        if days:
            report(programme, Kind.SLIP, "PERMIT", days=days)
        report(programme, Kind.DONE, "PERMIT")
        report(programme, Kind.DONE, "SIGN")
    sign_in(roles.PLAYBOOK_EDITOR)

    page = client.get(reverse("edit-playbook", args=[playbook.pk]))

    assert [row.typed["key"] for row in page.context["overrun_rows"]] == ["PERMIT"]
    assert "It ran over on 2 of 3 programmes. Two in three took 23d or less." in page.text
