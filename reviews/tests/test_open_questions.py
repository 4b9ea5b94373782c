from dataclasses import replace
from datetime import date, timedelta
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from programmes.scheduling.amendments import DropTask
from programmes.tests.factories import MONDAY, ProgrammeFactory, network_plan
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import void_change
from reviews.actions.open_questions import pass_on_questions
from reviews.actions.questions import answer_question
from reviews.actions.weekly import review_programme
from reviews.models import Question
from reviews.queries.summaries import summary_of
from reviews.reader.interface import Ask, Option, Unclear
from reviews.rules import Fact, Kind
from reviews.settling import is_bad_news, settling_news
from reviews.tests.recording import read_as, record

LATER = date(2027, 4, 9)


def fact(kind, task="PERMIT", days=None, **more):
    return Fact(Kind(kind), MONDAY, task, days, **more)


def ask(about, draft, *offered):
    options = tuple(Option("This", (each,)) for each in offered)
    return Ask(Unclear(about), "What did you mean?", "some words", options, draft)


HOW_LONG = ask("amount", fact("slip"), fact("slip", days=1), fact("slip", days=2))
WHICH = ask("task", fact("slip", "", 3), fact("slip", days=3), fact("slip", "SIGN", 3))
REPEAT = ask("repeat", fact("slip", days=3), fact("slip", days=3))
STOPPED = ask("meaning", fact("blocked"), fact("blocked"))


@pytest.mark.parametrize(
    ("asked", "later", "is_settled"),
    [
        (HOW_LONG, [fact("slip", days=9)], True),
        (HOW_LONG, [fact("forecast", date=LATER)], True),
        (HOW_LONG, [fact("remaining", days=4)], True),
        (HOW_LONG, [fact("done")], True),
        (HOW_LONG, [fact("plan_amended", "", amendment=DropTask("PERMIT"))], True),
        (HOW_LONG, [fact("complete", "")], True),
        (HOW_LONG, [fact("done", "SIGN")], False),
        (HOW_LONG, [fact("started"), fact("percent", percent=50), fact("risk")], False),
        (HOW_LONG, [fact("blocked"), fact("recovery", days=1)], False),
        (WHICH, [fact("slip", "SIGN", 3)], True),
        (WHICH, [fact("slip", "SIGN", 1)], False),
        (WHICH, [fact("done")], False),
        (WHICH, [fact("done"), fact("behind", "SIGN", 2)], True),
        (REPEAT, [fact("slip", days=3)], False),
        (REPEAT, [fact("behind", days=3)], True),
        (STOPPED, [fact("blocked")], True),
        (STOPPED, [fact("will_start", date=LATER)], True),
        (STOPPED, [fact("remaining", days=2), fact("unblocked", "*")], False),
        (ask("amount", fact("slip", "*")), [fact("slip", "*", 2)], True),
        (ask("task", fact("slip", "")), [fact("slip", days=2), fact("done")], False),
        (ask("meaning", None), [fact("done")], False),
        (ask("amount", fact("date_moved", "")), [fact("date_moved", "", date=LATER)], True),
    ],
)
def test_what_later_news_settles(asked, later, is_settled):
    assert settling_news(asked, later) == (later[-1] if is_settled else None)


@pytest.mark.parametrize(
    ("asked", "is_bad"),
    [
        *((each, True) for each in (HOW_LONG, WHICH, REPEAT, STOPPED, ask("meaning", None))),
        (ask("task", fact("done", ""), fact("done")), False),
        (ask("site_working", fact("unblocked", "*")), False),
        (ask("good_news", fact("forecast", date=LATER)), False),
        (ask("good_news", fact("behind", days=4), fact("slip", days=4)), True),
    ],
)
def test_what_is_bad_news(asked, is_bad):
    assert is_bad_news(asked) is is_bad


@pytest.fixture
def programme(db, clock):
    return ProgrammeFactory(plan=network_plan())


def standing(note):
    note.refresh_from_db()
    return note.status, [doubt for doubt in summary_of(note.programme).doubts if "quest" in doubt]


def void(change):
    void_change(change=change, person=change.programme.manager, reason="Wrong")


ASKING, READ = ("asking", ["1 open question"]), ("read", [])


def test_question_expires_and_reopens_if_that_news_is_voided(programme):
    note = read_as(programme, asks=[HOW_LONG])
    assert standing(note) == ASKING

    news = record(programme, "forecast", "PERMIT", date=LATER)
    question = answer_question(question=note.questions.get(), person=programme.manager, option=0)
    assert (standing(note), note.changes.count()) == (READ, 0)
    assert question.ending == (
        "Settled by “Building permit finishes on 9 Apr” of 1 Mar, so it needs no answer."
    )

    void(news)
    assert (standing(note), note.questions.get().ending) == (ASKING, "")


def test_question_stays_closed_while_any_news_settles_it(programme):
    note = read_as(programme, asks=[HOW_LONG])
    first = read_as(programme, fact("slip", days=4)).changes.get()
    record(programme, "done", "PERMIT")
    void(first)
    assert standing(note) == READ


def test_earlier_back_dated_and_other_programmes_news_settles_nothing(programme, clock):
    record(programme, "forecast", "PERMIT", date=LATER)
    clock.shift(timedelta(days=2))
    note = read_as(programme, asks=[HOW_LONG])
    record(programme, "slip", "PERMIT", 2, on=MONDAY)
    record(ProgrammeFactory(plan=network_plan()), "done", "PERMIT")
    assert standing(note) == ASKING


def test_answered_question_is_never_reopened(programme):
    note = read_as(programme, asks=[HOW_LONG])
    answer_question(question=note.questions.get(), person=programme.manager, option=1)
    void(note.changes.get())
    assert standing(note) == READ


@pytest.mark.parametrize("ending", ["unblocked", "voided"])
def test_whether_the_site_is_working_is_not_asked_once_it_is(programme, ending):
    block = record(programme, "blocked", "*")
    note = read_as(programme, fact("started"))
    assert note.questions.get().ask.about == "site_working"
    if ending == "voided":
        void(block)
    else:
        record(programme, "unblocked", "*")
    assert standing(note) == READ


def test_open_question_takes_the_green_from_a_programme_and_a_passed_over_sentence_does_not(
    programme,
):
    review_programme(programme=programme)
    note = read_as(programme, passed_over=[STOPPED])
    assert (standing(note), summary_of(programme).badge.tone) == (READ, "good")
    read_as(programme, asks=[STOPPED])
    assert summary_of(programme).badge.tone == "warn"


def test_passed_over_sentence_expires_too(programme):
    read_as(programme, passed_over=[replace(STOPPED, quote="no permit yet")])
    record(programme, "done", "PERMIT")
    assert Question.objects.get().has_expired


def test_task_dropped_by_a_new_baseline_takes_its_question_with_it(programme):
    dropped = read_as(programme, asks=[ask("amount", fact("slip", "SIGN"))])
    for task in ("PERMIT", "*", "NEVER-PLANNED"):
        read_as(programme, asks=[ask("amount", fact("slip", task))])

    rebaseline(
        programme=programme, author=programme.manager, reason="No sign", edits=[DropTask("SIGN")]
    )
    assert standing(dropped) == ("read", ["3 open questions"])
    ending = dropped.questions.get().ending
    assert ending.startswith("Settled by")

    rebaseline(programme=programme, author=programme.manager, reason="Again")
    record(programme, "risk", "FITOUT")
    assert Question.objects.get(has_expired=True).ending == ending


def test_bad_news_asked_about_before_the_upgrade_reaches_the_manager(programme, clock):
    read_as(programme, asks=[HOW_LONG, ask("task", fact("done", ""), fact("done"))])
    Question.objects.update(is_bad_news=False)
    migration = import_module("reviews.migrations.0011_fill_in_earlier_questions")
    migration.fill_in(apps, SimpleNamespace(connection=connection))
    clock.shift(timedelta(days=3))
    pass_on_questions()
    assert [bool(each.passed_on_at) for each in Question.objects.all()] == [True, False]
