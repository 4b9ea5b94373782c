"""Several facts in one note, of every kind, through screening, answers and corrections."""

from datetime import date, timedelta

import pytest

from programmes.tests.factories import MONDAY, ProgrammeFactory, network_plan
from reviews.actions.questions import answer_question, correct_change
from reviews.queries.snapshots import snapshot_of
from reviews.reader.interface import Ask, Option, Unclear
from reviews.rules import Fact, Kind
from reviews.tests.recording import read_as, record


@pytest.fixture
def programme(db, clock):
    return ProgrammeFactory(plan=network_plan())


@pytest.fixture
def fact(programme):
    return lambda kind, task="PERMIT", days=None, **more: Fact(
        Kind(kind), programme.today(), task, days, quote=f"{task} {kind}", **more
    )


def recorded(note):
    standing = note.changes.filter(status="accepted").order_by("pk")
    return [(change.kind, change.task) for change in standing]


def asked(note):
    return [question.ask.about for question in note.questions.waiting()]


def answer(note, option=0):
    question = note.questions.waiting().first()
    answer_question(question=question, person=note.programme.manager, option=option)


def offering(*facts):
    options = tuple(Option(each.task, (each,)) for each in facts)
    return Ask(Unclear.MEANING, "Is it?", facts[0].quote, options, facts[0])


def test_progress_of_several_tasks_is_recorded_with_its_reasons(programme, fact):
    note = read_as(
        programme,
        fact("percent", percent=10),
        fact("remaining", days=25),
        fact("will_start", "FITOUT", date=date(2027, 4, 12), reason="contractor"),
        fact("risk", "SIGN", reason="supplier"),
        fact("blocked", "*", reason="weather"),
    )
    reasons = [change.reason for change in note.changes.order_by("pk")]
    assert (reasons, asked(note)) == (["", "", "contractor", "supplier", "weather"], [])


def test_old_news_is_remarked_on_and_bad_news_of_a_finished_task_is_asked_about(programme, fact):
    record(programme, "done", "PERMIT")
    old = (fact("started"), fact("percent", percent=90), fact("unblocked", "SIGN"))
    note = read_as(programme, *old, fact("blocked"))
    assert note.remark == (
        "Building permit is already done, on 1 Mar. Signage install is not blocked."
    )
    assert [question.ask.draft.kind for question in note.questions.all()] == ["blocked"]


def test_one_tasks_good_news_takes_one_answer(programme, fact):
    record(programme, "slip", "PERMIT", 10)
    early = (fact("started", "FITOUT"), fact("remaining", "FITOUT", 3))
    note = read_as(programme, *early)
    assert (recorded(note), asked(note)) == ([], ["good_news"])
    answer(note)
    assert recorded(note) == [("started", "FITOUT"), ("remaining", "FITOUT")]


def test_held_delay_can_be_recorded_though_its_note_finished_the_task(programme, fact, clock):
    record(programme, "blocked", "PERMIT")
    clock.shift(timedelta(days=35))
    note = read_as(programme, fact("done", date=programme.today()), fact("slip", days=2))
    assert (recorded(note), asked(note)) == ([("done", "PERMIT")], ["same_days"])
    assert not snapshot_of(programme).state.open_blocks

    answer(note, 1)
    assert (recorded(note), asked(note)) == ([("done", "PERMIT"), ("slip", "PERMIT")], [])


def test_start_can_be_corrected_though_its_note_finished_the_task(programme, fact, clock):
    clock.shift(timedelta(days=10))
    note = read_as(programme, fact("started", date=MONDAY), fact("done"))
    meant = fact("started", date=date(2027, 3, 3))
    correct_change(change=note.changes.get(kind="started"), person=programme.manager, fact=meant)
    assert recorded(note) == [("done", "PERMIT"), ("started", "PERMIT")]
    assert snapshot_of(programme).state.started == {"PERMIT": date(2027, 3, 3)}


def test_site_slip_beside_the_end_of_a_stoppage_is_asked_about(programme, fact, clock):
    record(programme, "blocked", "*")
    clock.shift(timedelta(days=3))
    note = read_as(programme, fact("unblocked", "*"), fact("slip", "*", 3, reason="weather"))
    assert (recorded(note), asked(note)) == ([("unblocked", "*")], ["same_days"])
    answer(note, 1)
    assert note.changes.get(kind="slip").reason == "weather"


def test_answers_do_not_repeat_the_notes_follow_on_question(programme, fact):
    record(programme, "blocked", "*")
    later = fact("will_start", "SIGN", date=date(2027, 4, 5))
    note = read_as(programme, fact("started"), asks=[offering(later)])
    answer(note)
    assert asked(note) == ["site_working"]


def test_task_that_is_in_doubt_is_not_offered_as_done_as_planned(programme, fact, clock):
    clock.shift(timedelta(days=35))
    note = read_as(programme, fact("started", "FITOUT"), asks=[offering(fact("blocked"))])
    assert asked(note) == ["meaning"]


def test_answer_that_would_be_refused_is_not_offered(programme, fact):
    record(programme, "done", "PERMIT")
    note = read_as(programme, passed_over=[offering(fact("blocked"), fact("blocked", "SIGN"))])
    assert [option.label for option in note.questions.get().ask.options] == ["SIGN"]
