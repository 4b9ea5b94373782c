"""The portfolio, the programme's page, the pack and its sheets say the same, at once."""

import io
from dataclasses import replace
from datetime import date, timedelta

import pytest
from openpyxl import load_workbook

from openclose_site.tests.pages.reading import ask, lines, pack, page, table_of, text_of
from programmes import roles
from programmes.actions.programmes import set_status
from programmes.models import Programme
from programmes.tests.factories import PersonFactory, ProgrammeFactory, UserFactory, allowance_plan
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import void_change
from reviews.actions.escalations import answer_escalation
from reviews.actions.handover import hand_over
from reviews.actions.weekly import run_review
from reviews.messaging.collect import collect
from reviews.models import Delivery, Escalation
from reviews.tests.recording import record

DAY, WEEK = timedelta(days=1), timedelta(days=7)


def everywhere(client, programme):
    """The row, the sheet's line and the page's words, once they have been found to agree."""
    (row,) = table_of(client.get("/"), "portfolio")
    (line,) = lines(client)
    text = text_of(client.get(page("programme", programme)))
    header, cells = load_workbook(io.BytesIO(pack(client, format="xlsx").content)).active.values
    plain = ["" if cell is None else str(cell).removesuffix(" 00:00:00") for cell in cells]

    assert table_of(pack(client), "portfolio") == [row]
    assert dict(zip(header, plain, strict=True)) == line
    assert row[1].startswith(line["Standing"])
    assert f"As it stands now {line['Standing']}" in text
    assert line["Why"] in text
    return row, line, text


def test_voiding_a_recovery_makes_it_late_at_once(client, manager, network):
    record(network, "slip", "PERMIT", 4)
    recovery = record(network, "recovery", "PERMIT", 4)
    run_review()

    void_change(change=recovery, person=manager, reason="Wrong store")

    row, line, _ = everywhere(client, network)
    assert (line["Standing"], line["Forecast"]) == ("Date is slipping", "2027-04-30")
    assert row[3:6] == ["30 Apr 2027", "+4 days", "Building permit Tom Vasquez"]


def test_a_slip_after_the_review_is_marked_as_new(client, allowance):
    record(allowance, "slip", "SIGN", 1)
    run_review()

    record(allowance, "slip", "LEASE", 26)

    row, line, text = everywhere(client, allowance)
    new = "New since the review: 26 days later · Was within float · 1 newer change"
    assert (line["Standing"], line["Impact (days)"]) == ("Date is slipping", "26")
    assert line["New since the review"] == "26 days later; Was within float; 1 newer change"
    assert row[1].endswith(new)
    assert row[-1] == "Not yet told"
    assert new in text
    assert "Last reading, 1 Mar 2027 Slip absorbed" in text


def test_a_new_baseline_shows_its_own_target(client, manager, allowance):
    record(allowance, "slip", "LEASE", 5)
    run_review()

    record(allowance, "date_moved", date=date(2027, 8, 16))
    rebaseline(programme=allowance, author=manager, reason="Agreed")

    row, line, _ = everywhere(client, allowance)
    assert (row[2], row[4]) == ("16 Aug 2027 Drift +14 days", "0 days")
    assert (line["Target"], line["Impact (days)"]) == ("2027-08-16", "0")


@pytest.mark.slow
@pytest.mark.parametrize(("status", "after"), [("live", "Unconfirmed"), ("on_hold", "On hold")])
def test_an_opened_store_says_how_late_until_that_is_voided(
    client, clock, manager, allowance, status, after
):
    clock.move_to(date(2027, 8, 5))
    client.force_login(manager.user)
    run_review()
    set_status(programme=allowance, status=status, author=None, reason="Landlord")

    opened = record(allowance, "complete")

    row, line, text = everywhere(client, allowance)
    assert row[1].startswith("Complete Opened on 5 Aug, 3 days late")
    assert (line["Completed on"], line["Completed late (days)"]) == ("2027-08-05", "3")
    assert "Opened on 5 Aug, 3 days late" in text

    void_change(change=opened, person=manager, reason="Wrong store")

    _, line, _ = everywhere(client, allowance)
    assert (line["Standing"], line["Completed on"]) == (after, "")


def test_the_sheets_keep_the_warnings_and_the_confidential_mark(client, manager):
    programme = ProgrammeFactory(manager=manager, confidential=True)
    run_review()
    ask(programme)

    row, line, _ = everywhere(client, programme)

    book = load_workbook(io.BytesIO(pack(client, format="xlsx").content))
    sheet = book.active
    assert row[1] == "Possible delay No late tasks 1 open question"
    assert "date holds" not in line["Why"]
    assert (line["Confidential"], line["Warnings"]) == ("Confidential", "1 open question")
    assert book.sheetnames == ["Portfolio", "About (Confidential)"]
    assert (sheet.auto_filter.ref, sheet.freeze_panes) == (sheet.dimensions, "A2")
    assert (sheet.page_setup.orientation, sheet.oddHeader.center.text) == (
        "landscape",
        "Confidential",
    )


def test_the_task_with_its_own_delay_is_told_from_those_that_wait(client, network):
    record(network, "slip", "PERMIT", 5)
    run_review()

    row, line, text = everywhere(client, network)

    assert row[1] == "Date is slipping 1 task with its own delay, 3 waiting on it"
    assert [line[n] for n in ("Late tasks", "Tasks with own delay", "Tasks waiting")] == list("413")
    assert "1 task with its own delay, 3 waiting on it" in text


def test_with_no_news_there_is_one_card(client, allowance):
    run_review()

    _, _, text = everywhere(client, allowance)

    assert "Last reading" not in text
    assert "Nothing has been recorded since the review of 1 Mar 2027." in text


def test_a_finished_task_that_binds_is_said_to_be_finished(client, clock, manager, allowance):
    clock.move_to(date(2027, 6, 7))
    client.force_login(manager.user)
    record(allowance, "done", "LEASE", date=date(2027, 6, 4))
    run_review()

    row, line, _ = everywhere(client, allowance)

    assert row[5] == "Lease execution (finished) Nadia Okafor"
    assert (line["Binding task"], line["Binding task is finished"]) == ("Lease execution", "Yes")


def test_an_unconfirmed_task_needs_attention_whatever_else_is_recorded(client, manager):
    lease, *others = allowance_plan().tasks
    tasks = (replace(lease, baseline_finish_date=date(2027, 2, 25)), *others)
    programme = ProgrammeFactory(manager=manager, plan=replace(allowance_plan(), tasks=tasks))
    run_review()

    record(programme, "slip", "SIGN", 1)
    record(programme, "slip", "LEASE", 1)

    assert "1 unconfirmed programme" in client.get("/").context["attention"].summary


def test_an_answer_is_not_shown_for_a_newer_slip_of_another_task(client, allowance):
    record(allowance, "slip", "LEASE", 2)
    run_review()
    told = Escalation.objects.get()
    answer_escalation(escalation=told, person=told.person, answer="on_it")

    record(allowance, "slip", "UTIL", 9)

    assert everywhere(client, allowance)[1]["Owner's answer"] == "Not yet told"


def test_a_leavers_successor_has_been_told_and_has_not_answered(client, allowance):
    record(allowance, "slip", "LEASE", 2)
    run_review()
    told, admin = (
        Escalation.objects.get(),
        PersonFactory(user=UserFactory(role=roles.ADMINISTRATOR)),
    )
    collect()
    Delivery.objects.update(status=Delivery.Status.SENT)
    answer_escalation(escalation=told, person=told.person, answer="on_it")

    hand_over(leaver=told.person, successor=PersonFactory(), author=admin)

    assert everywhere(client, allowance)[1]["Owner's answer"] == "Not yet told"
    Delivery.objects.update(status=Delivery.Status.SENT)
    assert everywhere(client, allowance)[1]["Owner's answer"] == "No answer yet"


def test_nothing_later_changes_a_week(client, clock, manager, allowance):
    slip = record(allowance, "slip", "LEASE", 2)
    run_review()
    week = {"week": "2027-03-01", "manager": manager.pk}
    before = lines(client, **week), table_of(client.get("/", week), "portfolio")
    clock.shift(WEEK + DAY)

    told = Escalation.objects.get()
    answer_escalation(escalation=told, person=told.person, answer="on_it", promise="Chasing")
    void_change(change=slip, person=manager, reason="Wrong store")
    record(allowance, "manager", name="Omar Said")
    allowance.refresh_from_db()
    rebaseline(
        programme=allowance, author=allowance.manager, reason="Agreed", target_date=date(2027, 9, 6)
    )
    run_review()
    ask(allowance)
    set_status(programme=allowance, status="on_hold", author=None, reason="Landlord")

    assert (lines(client, **week), table_of(client.get("/", week), "portfolio")) == before
    assert [line["Manager"] for line in before[0]] == ["Mina Patel"]
    assert lines(client, week="2027-03-01", manager=allowance.manager_id) == []
    assert lines(client, week="2027-03-08", manager=manager.pk) == []


@pytest.mark.slow
@pytest.mark.parametrize(("days", "when"), [(5, "6 Mar"), (7, "8 Mar"), (10, "11 Mar")])
def test_a_programme_that_was_reviewed_late_is_in_its_weeks_pack(
    client, clock, manager, days, when
):
    on_fridays = ProgrammeFactory(store="Late", review_weekday=4)
    ProgrammeFactory(store="Prompt")
    run_review(programmes=Programme.objects.filter(store="Prompt"))
    clock.shift(days * DAY)
    ProgrammeFactory(store="Started since", review_weekday=4)
    run_review()
    for status in ("on_hold", "live"):
        set_status(programme=on_fridays, status=status, author=None, reason="Landlord")

    found = {line["Store"]: line["Warnings"] for line in lines(client, week="2027-03-01")}

    started = {"Started since": ""} if days < 7 else {}
    assert found == {"Late": f"Reviewed late, on {when}", "Prompt": ""} | started
    assert f"Reviewed late, on {when}" in text_of(pack(client, week="2027-03-01"))
