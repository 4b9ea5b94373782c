from datetime import date
from typing import get_args

import pytest
from django.urls import reverse

from openclose_site.desk.change_kinds import KINDS
from openclose_site.tests.desk.browsing import enter, errors, said, typed
from programmes import roles
from programmes.scheduling.amendments import Amendment
from programmes.tests.factories import CalendarFactory, PersonFactory, ProgrammeFactory
from reviews.actions.notes import post_facts, post_note
from reviews.models import Change, Note, Source
from reviews.queries.snapshots import snapshot_of
from reviews.rules import Fact, Kind
from reviews.tests.recording import record

MOVED_TO = date(2027, 8, 16)
NEW_TASK = {"key": "ALARM", "name": "Alarm"}
# The programme's float method, what is typed, and the fact's kind or the amendment's op.
ENTRIES = [
    ("allowance", {"kind": "slip", "task": "UTIL", "days": 3}, "slip"),
    ("allowance", {"kind": "recovery", "task": "UTIL", "days": 1}, "recovery"),
    ("allowance", {"kind": "behind", "task": "UTIL", "days": 0}, "behind"),
    ("allowance", {"kind": "forecast", "task": "UTIL", "date": "2027-06-20"}, "forecast"),
    ("allowance", {"kind": "done", "task": "LEASE"}, "done"),
    ("allowance", {"kind": "date_moved", "target_date": MOVED_TO}, "date_moved"),
    ("allowance", {"kind": "complete"}, "complete"),
    ("allowance", {"kind": "manager"}, "manager"),
    ("allowance", {"kind": "set_owner", "task": "UTIL"}, "set_owner"),
    ("allowance", {"kind": "deadline_date", "task": "UTIL", "date": "2027-07-01"}, "set_date"),
    ("allowance", {"kind": "baseline_finish_date", "task": "UTIL", "date": MOVED_TO}, "set_date"),
    ("allowance", {"kind": "set_float", "task": "UTIL", "float_days": 0}, "set_float"),
    ("allowance", {"kind": "set_chain", "chain": "util -> sign"}, "set_chain"),
    (
        "allowance",
        {"kind": "add_tracked_task", "date": "2027-07-01", "float_days": 3} | NEW_TASK,
        "add_task",
    ),
    ("network", {"kind": "add_task", "duration": "1 wk", "links": "permit"} | NEW_TASK, "add_task"),
    ("network", {"kind": "not_before_date", "task": "SIGN", "date": "2027-04-05"}, "set_date"),
    ("network", {"kind": "set_duration", "task": "SIGN", "days": 8}, "set_duration"),
    ("network", {"kind": "set_link", "task": "SIGN", "links": "FITOUT SS+2d"}, "set_link"),
    ("network", {"kind": "cut_link", "task": "SIGN", "predecessor": "PERMIT"}, "cut_link"),
    ("network", {"kind": "overlap", "task": "SIGN", "predecessor": "PERMIT"}, "overlap"),
    ("network", {"kind": "set_shortest", "task": "SIGN", "days": 2}, "set_shortest"),
    (
        "network",
        {"kind": "set_soft_link", "task": "SIGN", "predecessor": "PERMIT", "soft": "on"},
        "set_soft_link",
    ),
    ("network", {"kind": "started", "task": "PERMIT"}, "started"),
    ("network", {"kind": "will_start", "task": "SIGN", "date": "2027-04-05"}, "will_start"),
    ("network", {"kind": "remaining", "task": "PERMIT", "days": 25}, "remaining"),
    ("network", {"kind": "percent", "task": "PERMIT", "percent": 5}, "percent"),
    ("network", {"kind": "blocked", "task": "*", "delay_reason": "contractor"}, "blocked"),
    ("network", {"kind": "unblocked", "task": "SIGN"}, "unblocked"),
    ("network", {"kind": "risk", "task": "SIGN"}, "risk"),
    ("network", {"kind": "risk_closed", "task": "SIGN"}, "risk_closed"),
    ("network", {"kind": "drop_task", "task": "SIGN"}, "drop_task"),
    ("network", {"kind": "rename", "task": "SIGN", "name": "Fascia"}, "rename"),
    ("network", {"kind": "fixed_length", "task": "SIGN", "fixed_length": "on"}, "replace_task"),
    ("network", {"kind": "set_off_site", "task": "SIGN", "off_site": "on"}, "set_off_site"),
    ("network", {"kind": "set_end", "task": "FITOUT"}, "set_end"),
    ("network", {"kind": "set_calendar"}, "set_calendar"),
]


def say(programme, kind, author=None, **details):
    fact = Fact(Kind(kind), programme.today(), **details)
    author = author or PersonFactory()
    return post_facts(
        programme=programme, facts=[fact], text="From site", author=author, source=Source.SLACK
    )


def test_the_table_below_enters_every_kind_of_change_and_amendment():
    ops = {each.__dataclass_fields__["op"].default for each in get_args(get_args(Amendment)[0])}
    assert {stored for _, _, stored in ENTRIES} == ops | set(Kind) - {Kind.PLAN_AMENDED}
    assert {data["kind"] for _, data, _ in ENTRIES} == set(KINDS)


@pytest.mark.slow
@pytest.mark.parametrize(("method", "data", "stored"), ENTRIES)
def test_a_change_entered_by_hand_counts_at_once(client, request, manager, method, data, stored):
    programme = request.getfixturevalue(method)
    if opening := {"unblocked": "blocked", "risk_closed": "risk"}.get(stored):
        record(programme, opening, data["task"])

    response = enter(client, programme, manager=PersonFactory().pk, **data)

    assert response.status_code == 302
    change = programme.changes.exclude(author=None).get()
    assert (change.amendment["op"] if change.amendment else change.kind) == stored
    assert (change.status, change.author) == ("accepted", manager)


def test_a_preview_shows_the_effect_and_saves_nothing(client, allowance):
    response = enter(client, allowance, kind="slip", task="UTIL", days=5, preview="")

    effect = response.context["effect"]
    assert (effect.before.impact_days, effect.after.impact_days) == (0, 3)
    assert not Change.objects.exists()


def test_the_address_fills_in_the_kind_and_the_task(client, network):
    url = reverse("record-change", args=[network.reference], query={"kind": "done", "task": "SIGN"})
    values = typed(client.get(url))
    assert (values["kind"], values["task"]) == (["done"], ["SIGN"])


def test_what_is_left_in_a_hidden_field_is_ignored(client, allowance):
    enter(client, allowance, kind="done", task="UTIL", days="x", links="NOPE", rebaseline="now")

    assert (allowance.changes.get().days, allowance.baselines.count()) == (None, 1)


@pytest.mark.parametrize(
    ("data", "field", "cause"),
    [
        ({"kind": "slip", "task": "SIGN"}, "days", "required"),
        ({"kind": "slip", "task": "SIGN", "days": 1000}, "__all__", "at most 999 days"),
        ({"kind": "forecast", "task": "SIGN", "date": "0027-01-01"}, "date", "check the year"),
        ({"kind": "done", "task": "SIGN", "reported_date": "2027-03-02"}, "__all__", "to come"),
        ({"kind": "set_link", "task": "PERMIT", "links": "OPEN"}, "__all__", "loop"),
        ({"kind": "set_link", "task": "SIGN", "links": "ROOF"}, "links", "“ROOF” is not a task"),
        ({"kind": "set_float", "task": "SIGN", "float_days": 1}, "kind", "valid choice"),
    ],
)
def test_a_bad_entry_is_refused_with_its_cause(client, network, data, field, cause):
    assert cause in errors(enter(client, network, **data))[field][0]
    assert not Change.objects.exists()


def test_a_programme_follows_the_calendar_that_it_is_moved_to(client, network):
    calendar = CalendarFactory(weekdays=list(range(7)))

    enter(client, network, kind="set_calendar", calendar=calendar.pk)

    network.refresh_from_db()
    assert network.calendar == calendar
    assert snapshot_of(network).outcome.forecast_date == date(2027, 4, 10)


def test_entering_a_date_move_re_baselines_by_default(client, allowance):
    url = reverse("record-change", args=[allowance.reference])

    client.post(url, typed(client.get(url)) | {"kind": "date_moved", "target_date": MOVED_TO})

    snapshot = snapshot_of(allowance)
    assert (snapshot.baseline.number, snapshot.baseline_plan.target_date) == (2, MOVED_TO)
    assert snapshot.outcome.verdict == "ON_TRACK"


@pytest.mark.parametrize(("choice", "goes_on"), [("later", False), ("edit", True)])
def test_re_baselining_can_be_put_off_or_edited_first(client, allowance, choice, goes_on):
    response = enter(client, allowance, kind="date_moved", target_date=MOVED_TO, rebaseline=choice)

    assert snapshot_of(allowance).outcome.verdict == "DATE_MOVED"
    assert response.url.startswith(reverse("rebaseline", args=[allowance.reference])) is goes_on


def test_confirming_a_date_move_re_baselines_once(client, allowance):
    proposal = say(allowance, "date_moved", date=MOVED_TO).changes.get()
    url = reverse("decide-proposal", args=[proposal.pk])
    data = typed(client.get(url)) | {"decision": "confirm"}
    assert snapshot_of(allowance).outcome.verdict == "ON_TRACK"

    client.post(url, data)
    client.post(url, data)

    baseline = snapshot_of(allowance).baseline
    assert (baseline.number, baseline.target_date) == (2, MOVED_TO)


def test_rejecting_a_date_move_leaves_the_baseline(client, allowance):
    proposal = say(allowance, "date_moved", date=MOVED_TO).changes.get()
    url = reverse("decide-proposal", args=[proposal.pk])

    response = client.post(url, typed(client.get(url)) | {"decision": "reject"})

    assert (allowance.changes.get().status, allowance.baselines.count()) == ("rejected", 1)
    assert response.url == reverse("programme", args=[allowance.reference])


def test_a_proposed_manager_is_matched_to_the_person_chosen(client, allowance):
    proposal, samir = say(allowance, "manager", name="Sam").changes.get(), PersonFactory()

    url = reverse("decide-proposal", args=[proposal.pk])
    client.post(url, {"decision": "confirm", "manager": samir.pk})

    allowance.refresh_from_db()
    assert allowance.manager == samir


def test_a_manager_who_hands_on_a_confidential_programme_is_not_sent_to_it(client, manager):
    programme = ProgrammeFactory(manager=manager, confidential=True)
    there = reverse("programme", args=[programme.reference])

    assert (
        enter(client, programme, kind="manager", manager=PersonFactory().pk, next=there).url == "/"
    )


def test_voiding_shows_its_effect_and_needs_a_reason(client, allowance):
    url = reverse("void-change", args=[record(allowance, "slip", "UTIL", 5).pk])

    assert client.get(url).context["effect"].after.verdict == "ON_TRACK"
    assert list(errors(client.post(url, {"reason": " "}))) == ["reason"]
    assert snapshot_of(allowance).outcome.impact_days == 3
    assert (
        said(client.post(url, {"reason": "Wrong store"})) == "Voided: Utility connection +5 days."
    )
    assert snapshot_of(allowance).outcome.impact_days == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "spent"),
    [
        ({"option": "0", "days": "left over"}, {"UTIL": 1}),
        ({"option": "1"}, {"UTIL": 2}),
        ({"option": "other", "kind": "slip", "task": "SIGN", "days": 4}, {"UTIL": 1, "SIGN": 4}),
    ],
)
def test_a_writer_answers_with_an_option_or_a_fact(client, sign_in, allowance, answer, spent):
    record(allowance, "slip", "UTIL", 1)
    question = say(allowance, "slip", sign_in(roles.VIEWER), task="UTIL", days=1).questions.get()
    url = reverse("answer-question", args=[question.pk])

    assert client.post(url, typed(client.get(url)) | answer).status_code == 302

    assert snapshot_of(allowance).state.spent == spent
    assert "answered:" in client.get(url).context["closed"]


def test_a_failed_note_is_read_again_with_one_button(client, allowance):
    text = "TAG: SLIP UTIL 1d"
    note = post_note(programme=allowance, text=text, author=None, source=Source.SLACK)
    Note.objects.update(status=Note.Status.FAILED)

    client.post(reverse("retry-note", args=[note.pk]))

    assert Note.objects.get().status == Note.Status.READ


@pytest.mark.parametrize("wanted", ["https://example.com/", "//example.com", "portfolio"])
def test_next_leads_only_to_this_site(client, allowance, wanted):
    response = enter(client, allowance, kind="complete", next=wanted)
    assert response.url == reverse("programme", args=[allowance.reference])
