"""What-if and recording run one trial."""

from datetime import UTC, datetime

import pytest

from openclose_site.tests.api.calling import picked, refusal
from programmes.tests.factories import PersonFactory, ProgrammeFactory, network_plan
from reviews.actions.weekly import review_programme
from reviews.rules import SPECS, Field, Kind
from reviews.tests.recording import record

DONE = {"kind": "done", "task": "PERMIT"}
SLIP = {"kind": "slip", "task": "PERMIT", "days": 3}


@pytest.fixture
def network(manager):
    return ProgrammeFactory(reference="N1", manager=manager.person, plan=network_plan())


def send(caller, operation, *changes):
    return caller.post(f"programmes/N1/{operation}", {"changes": changes})


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ([DONE, SLIP], "Building permit is already done, on 1 Mar."),
        (
            [{"kind": "manager", "name": "Sam Twin"}],
            "2 people are called Sam Twin. Give an email instead.",
        ),
        (
            [{"kind": "manager", "name": "Lee Gone"}],
            "Lee Gone has left. Choose someone who is still here.",
        ),
        (
            [
                {"kind": "started", "task": "SIGN"},
                {"kind": "will_start", "task": "SIGN", "date": "2027-04-05"},
            ],
            "Signage install started on 1 Mar. Say when it will finish, or what is left.",
        ),
        (
            [DONE | {"date": "2020-03-01"}],
            "2020-03-01 is long before the plan starts, on 2027-03-01; check the year.",
        ),
    ],
)
@pytest.mark.parametrize("operation", ["what-if", "changes"])
def test_both_refuse_the_same_things_and_save_nothing(manager, network, operation, changes, cause):
    PersonFactory.create_batch(2, name="Sam Twin")
    PersonFactory(name="Lee Gone", is_active=False)
    assert refusal(send(manager, operation, *changes)) == (422, cause)
    assert not network.changes.exists()


@pytest.mark.parametrize("operation", ["what-if", "changes"])
def test_both_refuse_a_complete_programme(manager, network, operation):
    record(network, "complete")
    review_programme(programme=network)
    cause = "N1 is complete, so nothing more is recorded on it."
    assert refusal(send(manager, operation, SLIP)) == (422, cause)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [kind for kind in Kind if kind != Kind.PLAN_AMENDED])
def test_what_if_gives_what_recording_then_does_for_every_kind(manager, network, clock, kind):
    record(network, "slip", "PERMIT", 6)
    record(network, "blocked", "PERMIT")
    record(network, "risk", "PERMIT")
    clock.move_to(datetime(2027, 3, 10, 9, tzinfo=UTC))
    values = {
        Field.TASK: "PERMIT",
        Field.DAYS: 2,
        Field.DATE: "2027-04-20",
        Field.PERCENT: 10,
        Field.NAME: "Ana",
    }
    change = {"kind": kind} | {field: values[field] for field in SPECS[kind].needs}

    then = send(manager, "what-if", change).json()["then"]
    now = send(manager, "changes", change).json()["now"]

    answers = ("verdict", "binding_task", "owner", "date_impact_days", "forecast_date", "flagged")
    assert picked(then, *answers) == picked(now, *answers)


@pytest.mark.parametrize("step", [1, -1])
def test_a_firmer_figure_in_the_same_call_wins_over_a_per_cent(manager, network, clock, step):
    clock.move_to(datetime(2027, 3, 24, 9, tzinfo=UTC))
    left = {"kind": "remaining", "task": "PERMIT", "days": 3}
    changes = [left, {"kind": "percent", "task": "PERMIT", "percent": 10}][::step]
    assert send(manager, "changes", *changes).json()["now"]["forecast_date"] == "2027-04-27"


def test_a_capped_recovery_says_why(manager, network, clock):
    record(network, "slip", "PERMIT", 10)
    clock.move_to(datetime(2027, 4, 6, 9, tzinfo=UTC))
    recovery = {"kind": "recovery", "task": "PERMIT", "days": 10}
    why = (
        "It is capped, as no work can be put in the past: "
        "Building permit finishes on 6 Apr rather than 26 Mar."
    )
    assert send(manager, "what-if", recovery).json()["caveats"] == [why]
    recorded = send(manager, "changes", recovery).json()
    assert recorded["changes"][0]["caveat"] == why
    assert [why in line for line in recorded["now"]["caveats"]] == [True]


def test_a_stoppage_is_recorded_with_a_reason_that_can_be_changed(manager, network):
    recorded = send(manager, "changes", {"kind": "blocked", "task": "*", "reason": "contractor"})
    [change] = recorded.json()["changes"]
    assert picked(change, "task", "reason", "description") == (
        "*",
        "contractor",
        "Whole site blocked (reason: contractor)",
    )
    assert recorded.json()["now"]["flagged"] is True
    changed = manager.post(f"changes/{change['id']}/reason", {"reason": "weather"})
    assert changed.json()["reason"] == "weather"


def test_a_start_offers_the_overdue_tasks_before_it_ready_to_record(manager, network, clock):
    clock.move_to(datetime(2027, 3, 30, 9, tzinfo=UTC))
    offered = send(manager, "changes", {"kind": "started", "task": "FITOUT"}).json()[
        "done_as_planned"
    ]
    assert offered == [DONE | {"date": "2027-03-26"}]
    assert send(manager, "changes", *offered).json()["now"]["unconfirmed"] == []
