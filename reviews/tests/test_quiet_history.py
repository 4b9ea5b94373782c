"""What was loaded quietly and is still true is released once people are being told."""

from datetime import timedelta

import pytest

from programmes.actions.programmes import put_on_schedule
from programmes.models import Programme
from programmes.tests.factories import PlaybookFactory
from reviews.actions.baselines import rebaseline
from reviews.actions.daily import turn_days
from reviews.actions.extracts import load_extract, load_extracts
from reviews.actions.weekly import review_programme, run_review
from reviews.extracts import parse_extract
from reviews.models import Escalation
from reviews.replay import differences
from reviews.tests.extract_text import extract_text
from reviews.tests.recording import record

pytestmark = pytest.mark.usefixtures("db", "clock")

SLIP, RECOVERY = "TAG: SLIP UTIL 3d", "TAG: RECOVERED UTIL 3d"


def extract(*entries, **more):
    return parse_extract(extract_text(*entries, **more).encode(), "w.txt")


def load(*entries, notify=False, **more):
    return load_extract(extract=extract(*entries, **more), file_name="w.txt", notify=notify).reading


def released():
    return list(Escalation.objects.filter(released=True).values_list("kind", "task"))


@pytest.fixture
def programme():
    return load(SLIP).programme


def test_loading_quietly_releases_nothing(clock, programme):
    load(week=2)
    load(SLIP)
    clock.shift(timedelta(8))
    turn_days()
    assert released() == []


def test_a_later_extract_with_notify(programme):
    readings = [load(week=week, notify=True) for week in (2, 3)]

    assert released() == [("slip", "UTIL")]
    assert [each.escalate_now for each in readings] == [False, False]
    assert (Escalation.objects.count(), list(differences(programme))) == (1, [])


def test_the_same_extract_with_notify(programme):
    load(SLIP, notify=True)
    assert released() == [("slip", "UTIL")]


def test_the_same_folder_with_notify(programme):
    list(load_extracts(files=[("w.txt", extract(SLIP))], notify=True))
    assert released() == [("slip", "UTIL")]


@pytest.mark.slow
@pytest.mark.parametrize("days_later", [0, 7])
@pytest.mark.parametrize("is_one", [False, True])
def test_a_review_even_one_that_finds_it_already_read(clock, programme, days_later, is_one):
    put_on_schedule(programme=programme)
    clock.shift(timedelta(days_later))
    review_programme(programme=programme) if is_one else run_review()
    assert released() == [("slip", "UTIL")]


def test_a_change_by_hand_only_with_same_day_notice(programme):
    record(programme, "slip", "SIGN", 1)
    assert released() == []
    Programme.objects.update(playbook=PlaybookFactory(same_day_notice=True))
    record(programme, "slip", "SIGN", 1)
    assert released() == [("slip", "UTIL")]


def test_a_change_by_hand_that_is_told_at_once(programme):
    record(programme, "blocked", "*")
    assert released() == [("slip", "UTIL"), ("blocked", "*")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("weeks", "news"),
    [
        ([RECOVERY], []),
        (["TAG: SLIP UTIL 9d"], [("grown", "UTIL")]),
        ([RECOVERY, SLIP], [("returned", "UTIL")]),
        (["TAG: SLIP LEASE 9d"], [("slip", "LEASE")]),
        (["TAG: COMPLETE PRG-0007"], []),
    ],
)
def test_only_the_last_word_on_a_slip_that_stands(programme, weeks, news):
    for week, entry in enumerate(weeks, 2):
        load(entry, week=week)
    load(SLIP, notify=True)
    assert released() == news


def test_a_follow_up_that_is_sent_takes_the_slips_place(programme):
    load("TAG: SLIP UTIL 9d", week=2, notify=True)
    assert released() == [("grown", "UTIL")]


def test_a_quiet_all_clear_reaches_someone_who_was_told_of_the_slip():
    load(SLIP, notify=True)
    load(RECOVERY, week=2)
    load(week=3, notify=True)
    assert released() == [("slip", "UTIL"), ("cleared", "UTIL")]


@pytest.mark.parametrize(("chain", "news"), [("", [("context_incomplete", "")]), ("A -> B", [])])
def test_a_warning_only_while_it_is_true(chain, news):
    load(chain="")
    load(week=2, chain=chain, notify=True)
    assert released() == news


def test_nothing_from_before_a_new_baseline(programme):
    rebaseline(programme=programme, author=programme.manager, reason="Accepted")
    load(SLIP, notify=True)
    assert released() == []
