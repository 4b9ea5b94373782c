"""Nobody hears of the moment between a change and its correction."""

from datetime import date

import pytest
from django.urls import reverse

from programmes import roles
from programmes.refusals import NotPermitted
from programmes.tests.factories import PersonFactory, PlaybookFactory, ProgrammeFactory, UserFactory
from reviews.actions.changes import void_change
from reviews.actions.questions import answer_question, correct_change
from reviews.actions.weekly import review_programme
from reviews.models import Question
from reviews.queries.snapshots import snapshot_of
from reviews.rules import Fact, Kind
from reviews.tests.recording import read_as, record

pytestmark = pytest.mark.usefixtures("db", "clock")


@pytest.fixture
def manager():
    return PersonFactory(user=UserFactory(role=roles.PROGRAMME_MANAGER))


@pytest.fixture
def programme(manager):
    return ProgrammeFactory(manager=manager, playbook=PlaybookFactory(same_day_notice=True))


def slip(days, task="UTIL"):
    return Fact(Kind.SLIP, date(2027, 3, 1), task, days)


def told(programme):
    return list(programme.escalations.values_list("kind", flat=True))


def impact(programme):
    return snapshot_of(programme).outcome.impact_days


@pytest.fixture(params=["from a note", "by hand"])
def change(request, programme):
    if request.param == "by hand":
        return record(programme, "slip", "UTIL", 5)
    return read_as(programme, slip(5)).changes.get()


@pytest.mark.slow
@pytest.mark.parametrize("is_reviewed", [False, True])
def test_the_action(programme, change, is_reviewed):
    if is_reviewed:
        review_programme(programme=programme)
    correct_change(change=change, person=programme.manager, fact=slip(6))
    assert (told(programme), impact(programme)) == (["slip"], 4)


@pytest.mark.slow
def test_the_desk(client, programme, change):
    client.force_login(programme.manager.user)
    url = reverse("correct-change", args=[change.pk])

    assert url in client.get(reverse("programme", args=[programme.reference])).text
    client.post(url, {"kind": "slip", "task": "UTIL", "days": 6})

    assert (told(programme), impact(programme)) == (["slip"], 4)


def test_what_was_meant_takes_its_place_among_the_days_changes(clock, programme, change):
    clock.shift(60)
    record(programme, "recovery", "UTIL", 1)
    correct_change(change=change, person=programme.manager, fact=slip(6))
    assert impact(programme) == 3


def test_a_correction_that_ends_the_slip_is_an_all_clear(programme, change):
    correct_change(change=change, person=programme.manager, fact=slip(1))
    assert told(programme) == ["slip", "cleared"]


def test_an_undo_and_then_a_new_report_are_two_pieces_of_news(programme, change):
    void_change(change=change, person=programme.manager, reason="Undone")
    read_as(programme, slip(6))
    assert told(programme) == ["slip", "cleared", "returned"]


@pytest.mark.parametrize(("option", "news"), [(1, []), (0, ["cleared"])])
def test_the_all_clear_waits_while_what_was_meant_is_asked_about(programme, option, news):
    change = read_as(programme, slip(5)).changes.get()
    record(programme, "blocked", "UTIL")

    correct_change(change=change, person=programme.manager, fact=slip(6))
    record(programme, "unblocked", "UTIL")
    assert told(programme) == ["slip", "blocked"]

    answer_question(question=Question.objects.get(), person=programme.manager, option=option)
    assert told(programme) == ["slip", "blocked", *news]


def test_only_someone_who_may_still_record_corrects_a_change_entered_by_hand(programme):
    former = PersonFactory()
    change = record(programme, "slip", "UTIL", 5, author=former)
    with pytest.raises(NotPermitted):
        correct_change(change=change, person=former, fact=slip(6), actor=former)
