from dataclasses import replace
from datetime import date, timedelta

import pytest
from django.urls import reverse

from openclose_site.tests.pages.reading import ask, stores, table_of, text_of
from programmes import roles
from programmes.actions.programmes import set_status
from programmes.tests.factories import PersonFactory, ProgrammeFactory, allowance_plan, network_plan
from reviews.actions.baselines import rebaseline
from reviews.actions.escalations import answer_escalation
from reviews.actions.weekly import review_programme, run_review
from reviews.messaging.collect import collect_news
from reviews.models import Escalation
from reviews.tests.recording import record
from slackbot.models import Delivery

WEEK = timedelta(days=7)


def only_row(client, **query):
    (row,) = table_of(client.get("/", query), "portfolio")
    return row


def test_a_stranger_is_sent_to_the_login(client):
    assert client.get("/").url == f"{reverse('admin:login')}?next=/"


def test_an_empty_install_says_how_to_begin(client, administrator):
    response = client.get("/")

    assert "No programmes yet" in text_of(response)
    assert reverse("start-programme") in response.text


def test_staff_with_no_role_are_told_so_and_shown_nothing(client, sign_in):
    ProgrammeFactory()
    sign_in(None)

    assert text_of(client.get("/")).startswith("You have no role yet")


def test_worst_comes_first_and_nothing_unwatched_is_green(client, manager):
    overdue = replace(allowance_plan().tasks[0], baseline_finish_date=date(2027, 2, 1))
    ProgrammeFactory(store="Fine")
    ProgrammeFactory(store="Draft", status="draft")
    ProgrammeFactory(store="Silent", plan=replace(allowance_plan(), tasks=(overdue,)))
    ProgrammeFactory(store="No map", plan=replace(allowance_plan(), chain=None))
    held = ProgrammeFactory(store="Held")
    for store, task, days in [("Absorbed", "SIGN", 9), ("Tight", "UTIL", 2)]:
        record(ProgrammeFactory(store=store), "slip", task, days)
    for store, days in [("Late", 1), ("Later", 4)]:
        record(ProgrammeFactory(store=store), "slip", "LEASE", days)
    run_review()
    set_status(programme=held, status="on_hold", author=None, reason="Landlord")
    ProgrammeFactory(store="New", review_weekday=3)

    response = client.get("/")

    assert [(r.programme.store, r.badge.label, r.badge.tone) for r in response.context["rows"]] == [
        ("Later", "Date is slipping", "bad"),
        ("Late", "Date is slipping", "bad"),
        ("Silent", "Unconfirmed", "bad"),
        ("Tight", "Out of float", "warn"),
        ("No map", "Cannot be judged", "warn"),
        ("Absorbed", "Slip absorbed", "good"),
        ("Fine", "On track", "good"),
        ("New", "On track", ""),
        ("Held", "On hold", ""),
        ("Draft", "Draft", ""),
    ]
    assert response.context["headline"] == "2 of 10 programmes are slipping past target"
    assert stores(client.get("/", {"verdict": "unread"})) == ["New"]
    assert stores(client.get("/", {"verdict": "on_hold"})) == ["Held"]


def test_a_row_gives_the_task_the_days_the_change_and_the_answer(client, clock, manager):
    programme = ProgrammeFactory(reference="A1", store="Quay", region="West", plan=network_plan())
    run_review()
    clock.shift(WEEK)
    record(programme, "slip", "PERMIT", 5)
    run_review()
    told = Escalation.objects.get()
    answer_escalation(
        escalation=told,
        person=told.person,
        answer="on_it",
        promise="Chasing",
        promise_date=date(2027, 3, 12),
    )

    assert only_row(client) == [
        "Quay A1 · Opening · West",
        "Date is slipping 1 task with its own delay, 3 waiting on it",
        "26 Apr 2027",
        "3 May 2027",
        "+7 days",
        "Building permit Tom Vasquez",
        "7 days later Was on track",
        "On it , by 12 Mar “Chasing”",
    ]


def test_nobody_is_said_to_be_silent_until_their_message_has_gone(client, allowance):
    record(allowance, "slip", "LEASE", 2)
    run_review()
    collect_news()
    assert only_row(client)[-1] == "Not sent"

    Delivery.objects.update(status=Delivery.Status.SENT)
    assert only_row(client)[-1] == "No answer yet"


def test_one_owners_answer_is_not_shown_for_the_next_owners_slip(client, clock, allowance):
    record(allowance, "slip", "LEASE", 2)
    run_review()
    told = Escalation.objects.get()
    answer_escalation(escalation=told, person=told.person, answer="on_it")
    clock.shift(WEEK)
    record(allowance, "slip", "UTIL", 9)
    run_review()

    assert only_row(client)[-2:] == ["5 days later Was Lease execution", "Not sent"]
    assert only_row(client, week="2027-03-01")[-1] == "On it"


def test_a_second_reading_in_a_week_is_still_compared_with_last_week(client, clock, allowance):
    run_review()
    clock.shift(WEEK)
    record(allowance, "slip", "LEASE", 2)
    run_review()
    clock.shift(timedelta(days=1))
    review_programme(programme=allowance)

    assert only_row(client)[6] == "2 days later Was on track"


def test_drift_is_counted_from_the_first_target(client, clock, manager, allowance):
    rebaseline(programme=allowance, author=manager, reason="Moved", target_date=date(2027, 8, 16))
    run_review()

    assert only_row(client)[2] == "16 Aug 2027 Drift +14 days"


@pytest.mark.parametrize("doubt", ["overdue", "question"])
def test_a_good_verdict_that_is_in_doubt_is_not_green(client, clock, allowance, doubt):
    if doubt == "question":
        ask(allowance)
    run_review()
    if doubt == "overdue":
        clock.shift(WEEK)

    (row,) = client.get("/").context["rows"]

    shown = {"overdue": ("On track", ""), "question": ("Possible delay", "warn")}
    assert (row.badge.label, row.badge.tone) == shown[doubt]
    (listed,) = client.get("/", {"week": "2027-03-01", "verdict": row.badge.key}).context["rows"]
    assert listed.badge.label == row.badge.label
    said = {"overdue": "Review overdue", "question": "1 open question"}
    assert row.doubts == [said[doubt]]


def test_a_reading_that_waits_for_an_extract_shows_its_age(client, clock, manager):
    review_programme(programme=ProgrammeFactory(on_schedule=False))
    clock.shift(timedelta(days=8))

    (row,) = client.get("/").context["rows"]

    assert (row.badge.tone, row.doubts) == ("", ["Last read on 1 Mar"])


def test_a_moved_date_does_not_hide_an_overrun_of_it(client, allowance):
    record(allowance, "date_moved", days=7)
    record(allowance, "slip", "LEASE", 10)
    run_review()

    assert only_row(client)[1] == "Date moved 1 task with its own delay 3 days past the new date"
    assert client.get("/").context["headline"] == "1 of 1 programme has a moved date"


def test_unknown_impact_is_not_shown_as_zero(client, manager):
    ProgrammeFactory(plan=replace(allowance_plan(), chain=None))
    run_review()

    assert only_row(client)[1:5] == ["Cannot be judged", "2 Aug 2027", "–", "–"]
    assert client.get("/").context["headline"] == "1 of 1 programme cannot be vouched for"


def test_filters_and_search(client, manager):
    other = PersonFactory(name="Omar Said")
    ProgrammeFactory(store="Café d’Or", region="North", manager=manager)
    record(ProgrammeFactory(store="Mill", region="South", manager=other), "slip", "UTIL", 5)
    ProgrammeFactory(store="Yard", region="South", kind="closure", manager=other)
    run_review()

    for query, expected in [
        ({"kind": "closure"}, ["Yard"]),
        ({"region": "South"}, ["Mill", "Yard"]),
        ({"manager": manager.pk}, ["Café d’Or"]),
        ({"region": "South", "verdict": "ON_TRACK"}, ["Yard"]),
        ({"q": " CAFE d'or "}, ["Café d’Or"]),
        ({"q": "ingrid utility"}, ["Mill"]),
        ({"q": "%"}, []),
    ]:
        assert stores(client.get("/", query)) == expected, query


@pytest.mark.parametrize(
    "query",
    [{"manager": "x"}, {"week": "soon"}, {"week": "0001-01-01"}, {"q": "\0"}, {"verdict": "RED"}],
)
def test_a_filter_that_makes_no_sense_is_named_and_left_out(client, allowance, query):
    response = client.get("/", query)

    assert list(response.context["filters"].errors) == list(query)
    assert stores(response) == [allowance.store]


def test_an_earlier_week_shows_what_was_read_then_or_that_it_was_missed(client, clock, allowance):
    run_review()
    clock.shift(2 * WEEK)
    client.force_login(allowance.manager.user)
    record(allowance, "slip", "LEASE", 2)
    run_review()

    assert only_row(client, week="2027-03-03")[1] == "On track No late tasks"
    assert only_row(client, week="2027-03-08")[1] == "Not read Review missed"
    assert "Follows a missed review" in only_row(client)[6]
    weeks = client.get("/").context["filters"].fields["week"].widget.choices
    assert [value for value, _ in weeks] == ["", "2027-03-15", "2027-03-08", "2027-03-01"]


def test_an_ended_programme_leaves_after_a_week_but_can_be_found(client, clock, allowance):
    record(allowance, "complete")
    run_review()
    assert stores(client.get("/")) == [allowance.store]

    clock.shift(WEEK)

    assert stores(client.get("/")) == []
    assert stores(client.get("/", {"verdict": "COMPLETE"})) == [allowance.store]
    assert stores(client.get("/", {"q": allowance.reference})) == [allowance.store]


def test_pages_keep_the_filters_and_totals_cover_every_page(client, manager, monkeypatch):
    monkeypatch.setattr("openclose_site.pages.views.portfolio.PAGE_SIZE", 2)
    ProgrammeFactory.create_batch(3, manager=manager, status="draft")

    response = client.get("/", {"kind": "opening"})

    assert 'href="?kind=opening&amp;page=2"' in response.text
    assert [(badge.label, count) for badge, count in response.context["totals"]] == [("Draft", 3)]
    assert len(stores(client.get("/", {"page": 2}))) == 1


def test_the_sidebar_offers_only_what_the_role_can_open(client, sign_in):
    def links():
        groups = client.get("/").context["sidebar_navigation"]
        return {item["link"] for group in groups for item in group["items"]}

    sign_in(roles.ADMINISTRATOR)
    everything = links()
    sign_in(roles.VIEWER)
    offered = links()

    assert {reverse("admin:auth_user_changelist"), reverse("import-plan")} <= everything - offered
    assert {link: client.get(link).status_code for link in offered} == dict.fromkeys(offered, 200)
