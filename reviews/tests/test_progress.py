"""Blocks, reasons and the guards, as recorded. PERMIT runs from 1 to 26 March."""

from datetime import UTC, date, datetime

import pytest

from programmes.refusals import NotPermitted, Refused
from programmes.scheduling.amendments import CutLink
from programmes.tests.factories import PersonFactory, ProgrammeFactory, network_plan
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import void_change
from reviews.actions.notes import post_facts
from reviews.actions.questions import answer_question
from reviews.actions.reasons import set_reason
from reviews.actions.weekly import review_programme
from reviews.models import Source
from reviews.queries.snapshots import snapshot_of
from reviews.replay import differences
from reviews.rules import SITE, Fact, Kind
from reviews.rules.facts import Unit
from reviews.tests.recording import record, write

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]


@pytest.fixture
def programme():
    return ProgrammeFactory(plan=network_plan())


@pytest.fixture
def go_to(clock):
    return lambda month, day: clock.move_to(datetime(2027, month, day, 9, tzinfo=UTC))


def tell(programme, kind, task, days=None, *, source=Source.SLACK, on=None, **more):
    """As a site's form does."""
    fact = Fact(Kind(kind), on or programme.today(), task, days, **more)
    return post_facts(
        programme=programme, facts=[fact], text=kind, author=programme.manager, source=source
    )


def choose(note, option):
    question = note.questions.filter(answered_at=None).get()
    answer_question(question=question, person=note.author, option=option)


def asked(note):
    return [(each.ask.text, [x.label for x in each.ask.options]) for each in note.questions.all()]


def told(programme):
    return [(each.kind, each.task, each.person.name) for each in programme.escalations.all()]


def finish(programme, key):
    return next(each.finish_date for each in snapshot_of(programme).positions if each.key == key)


def test_a_stoppage_is_one_escalation_to_the_manager_and_grows_only_at_reviews(programme, go_to):
    manager = programme.manager.name
    go_to(3, 3)
    record(programme, "blocked", SITE, reason="contractor")
    assert told(programme) == [("blocked", SITE, manager)]

    go_to(3, 4)
    first = review_programme(programme=programme)
    go_to(3, 12)
    record(programme, "risk", "SIGN")
    assert len(told(programme)) == 1
    go_to(3, 15)
    second = review_programme(programme=programme)
    record(programme, "unblocked", SITE)
    go_to(3, 22)
    third = review_programme(programme=programme)

    readings = [(r.impact_days, r.cause, r.escalate_now, r.flagged) for r in (first, second, third)]
    assert readings == [(1, SITE, False, True), (10, SITE, False, True), (10, SITE, False, False)]
    assert told(programme) == [("blocked", SITE, manager), ("grown", "PERMIT", manager)]
    assert first.carried.state["blocks"] == second.carried.state["blocks"]
    assert list(differences(programme)) == []


def test_a_block_beside_a_larger_slip_does_not_have_that_slip_told_again(programme, go_to):
    record(programme, "slip", "PERMIT", 10)
    review_programme(programme=programme)
    go_to(3, 3)
    record(programme, "blocked", "FITOUT")
    go_to(3, 8)
    review_programme(programme=programme)
    assert told(programme) == [
        ("slip", "PERMIT", "Tom Vasquez"),
        ("blocked", "FITOUT", "Callum Reid"),
    ]


def test_a_block_that_cost_nothing_is_cleared_only_once_it_ends(programme, go_to):
    record(programme, "blocked", "FITOUT")
    review_programme(programme=programme)
    go_to(3, 8)
    record(programme, "unblocked", "FITOUT")
    assert [kind for kind, *_ in told(programme)] == ["blocked"]
    review_programme(programme=programme)
    assert told(programme)[1:] == [("cleared", "FITOUT", "Callum Reid")]


def test_a_new_baseline_keeps_what_is_open_and_does_not_tell_the_block_again(programme, go_to):
    record(programme, "started", "PERMIT")
    record(programme, "will_start", "SIGN", date=date(2027, 4, 12))
    record(programme, "risk", "FITOUT", reason="supplier")
    record(programme, "blocked", SITE, reason="weather")
    go_to(3, 8)
    rebaseline(programme=programme, author=programme.manager, reason="Agreed")
    go_to(3, 10)
    reading = review_programme(programme=programme)

    snapshot = snapshot_of(programme)
    [block], [risk] = snapshot.outcome.blocks, snapshot.outcome.risks
    assert (block.since_date, block.reason, block.lost_days) == (date(2027, 3, 1), "weather", 2)
    assert (risk.task, risk.reason) == ("FITOUT", "supplier")
    assert [(p.started_date, p.will_start_date) for p in snapshot.positions[::2]] == [
        (date(2027, 3, 1), None),
        (None, date(2027, 4, 12)),
    ]
    assert (reading.impact_days, reading.escalate_now, len(told(programme))) == (2, False, 1)
    assert list(differences(programme)) == []


def test_voiding_a_block_gives_back_its_days(programme, go_to):
    block = record(programme, "blocked", "PERMIT")
    go_to(3, 8)
    review_programme(programme=programme)
    void_change(change=block, person=programme.manager, reason="Wrong store")
    outcome = snapshot_of(programme).outcome
    assert (outcome.verdict, outcome.blocks) == ("ON_TRACK", ())


def test_a_reason_can_be_changed_after_its_reading_with_who_did(programme, go_to):
    block = record(programme, "blocked", "PERMIT", reason="design")
    review_programme(programme=programme)
    set_reason(change=block, reason="authority", person=programme.manager)

    assert snapshot_of(programme).outcome.blocks[0].reason == "authority"
    edits = block.reason_edits.values_list("was", "reason", "author")
    assert list(edits) == [("design", "authority", programme.manager_id)]
    assert list(differences(programme)) == []
    with pytest.raises(NotPermitted):
        set_reason(change=block, reason="weather", person=PersonFactory())
    with pytest.raises(Refused, match="Only a delay"):
        set_reason(
            change=record(programme, "done", "PERMIT"), reason="site", person=programme.manager
        )


@pytest.mark.parametrize(("opens", "closes"), [("blocked", "unblocked"), ("risk", "risk_closed")])
def test_a_reason_does_not_pass_to_the_next_block_or_risk(programme, opens, closes):
    record(programme, opens, "PERMIT", reason="design")
    record(programme, closes, "PERMIT")
    record(programme, opens, "PERMIT")

    outcome = snapshot_of(programme).outcome
    assert [each.reason for each in (*outcome.blocks, *outcome.risks)] == [""]


def test_the_guard_is_stored_with_its_change_so_that_later_days_do_not_move_it(programme, go_to):
    go_to(3, 17)
    cut = record(programme, "plan_amended", amendment=CutLink("FITOUT", "PERMIT"))
    go_to(3, 24)
    assert (cut.guard_date, finish(programme, "FITOUT")) == (date(2027, 3, 17), date(2027, 4, 13))
    assert "starts on 17 Mar rather than 1 Mar" in cut.caveat


@pytest.mark.parametrize(("option", "day"), [(0, 1), (1, 14), (2, 8)])
def test_good_news_in_a_note_is_asked_about_with_both_dates(programme, option, day):
    record(programme, "slip", "PERMIT", 9)
    note = write(programme, "Building permit is running 4 days late", programme.manager)

    assert asked(note) == [
        (
            "Building permit stands to finish on 8 Apr, and “Building permit 4 days behind” "
            "brings that forward to 1 Apr. Is that right?",
            ["Yes, it finishes on 1 Apr", "No, 4 more days: 14 Apr", "No change"],
        )
    ]
    assert finish(programme, "PERMIT") == date(2027, 4, 8)
    choose(note, option)
    note.refresh_from_db()
    assert (finish(programme, "PERMIT"), note.status) == (date(2027, 4, day), "read")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "task", "fields", "is_asked"),
    [
        ("forecast", "PERMIT", {"date": date(2027, 4, 1)}, True),
        ("forecast", "PERMIT", {"date": date(2027, 4, 20)}, False),
        ("remaining", "PERMIT", {"days": 3}, True),
        ("recovery", "PERMIT", {"days": 3}, False),
        ("started", "FITOUT", {}, True),
        ("started", "SIGN", {}, False),
    ],
)
def test_only_news_that_would_bring_work_forward_is_held(programme, kind, task, fields, is_asked):
    record(programme, "slip", "PERMIT", 9)
    note = tell(programme, kind, task, **fields)
    assert (note.changes.count(), note.questions.count()) == ((0, 1) if is_asked else (1, 0))


@pytest.mark.parametrize(
    ("blocked", "slipped"), [("PERMIT", "PERMIT"), (SITE, "PERMIT"), (SITE, SITE)]
)
def test_a_slip_during_a_block_may_be_the_same_days(programme, go_to, blocked, slipped):
    record(programme, "blocked", blocked)
    go_to(3, 4)
    note = tell(programme, "slip", slipped, 3)
    assert (note.changes.count(), note.questions.get().ask.about) == (0, "same_days")
    choose(note, 1)
    assert note.changes.get().days == 3


def test_news_of_one_task_asks_whether_the_site_is_working_again(programme, go_to):
    record(programme, "blocked", SITE)
    go_to(3, 4)
    note = tell(programme, "percent", "PERMIT", percent=10)
    assert snapshot_of(programme).outcome.blocked
    assert asked(note)[0][0] == "The site has been blocked since 1 Mar. Is it working again?"
    choose(note, 0)
    assert snapshot_of(programme).outcome.blocks == ()


def test_a_late_answer_that_the_site_is_working_keeps_the_days_lost_meanwhile(programme, go_to):
    record(programme, "blocked", SITE)
    go_to(3, 3)
    note = tell(programme, "percent", "PERMIT", percent=10)
    go_to(3, 10)
    choose(note, 0)
    assert snapshot_of(programme).state.blocks[0].until_date == date(2027, 3, 10)


def test_a_block_that_comes_back_on_the_day_that_it_cleared_is_told_again(programme):
    record(programme, "blocked", SITE)
    record(programme, "unblocked", SITE)
    review_programme(programme=programme)
    record(programme, "blocked", SITE)
    record(programme, "risk", "SIGN")
    assert [kind for kind, *_ in told(programme)] == ["blocked", "cleared", "blocked"]


def test_days_lost_by_the_site_after_a_slip_has_cleared_are_told(programme, go_to):
    record(programme, "slip", "PERMIT", 2)
    review_programme(programme=programme)
    for kind in ("blocked", "unblocked"):
        record(programme, kind, SITE)
    record(programme, "recovery", "PERMIT", 2)
    go_to(3, 8)
    review_programme(programme=programme)
    go_to(3, 15)
    record(programme, "slip", SITE, 1)
    review_programme(programme=programme)
    assert [kind for kind, *_ in told(programme)] == ["slip", "blocked", "cleared", "returned"]


def test_work_with_news_since_it_was_offered_is_not_closed_as_planned(programme, go_to):
    go_to(3, 30)
    note = tell(programme, "started", "FITOUT")
    record(programme, "slip", "PERMIT", 1)
    choose(note, 0)
    note.refresh_from_db()
    assert snapshot_of(programme).state.done == {}
    assert note.remark == (
        "Left out, as there has been other news since: “Building permit done on 26 Mar”."
    )


def test_a_start_offers_the_overdue_work_before_it_in_one_step(programme, go_to):
    go_to(4, 27)
    note = tell(programme, "started", "OPEN")
    assert snapshot_of(programme).state.done == {}
    record(programme, "done", "SIGN", date=date(2027, 4, 5))
    choose(note, 0)
    assert snapshot_of(programme).state.done == {
        "PERMIT": date(2027, 3, 26),
        "FITOUT": date(2027, 4, 23),
        "SIGN": date(2027, 4, 5),
    }


@pytest.mark.parametrize(("source", "is_asked"), [(Source.SLACK, True), (Source.API, False)])
def test_a_slip_that_would_bring_the_date_forward_is_asked_about_or_explained(
    programme, go_to, source, is_asked
):
    go_to(3, 5)
    record(programme, "forecast", "FITOUT", date=date(2027, 4, 30))
    record(programme, "forecast", "PERMIT", date=date(2027, 3, 31))
    note = tell(programme, "slip", "PERMIT", 3, source=source, on=date(2027, 3, 3))

    said = note.questions.get().ask.text if is_asked else note.changes.get().caveat
    assert "the date comes forward from 6 May to 3 May" in said
    assert note.changes.exists() is not is_asked


@pytest.mark.parametrize(("unit", "days"), [(Unit.CALENDAR_DAYS, 20), (Unit.WORKING_DAYS, 28)])
def test_weeks_of_work_left_are_stored_in_the_task_s_own_days(programme, unit, days):
    note = tell(programme, "remaining", "PERMIT", 28, unit=unit)

    assert [(change.days, change.unit) for change in note.changes.all()] == [(days, Unit.DAYS)]
