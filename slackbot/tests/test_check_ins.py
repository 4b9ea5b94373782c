"""The check-in: when it goes, what it lists, and what one tap records."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from programmes.models import Calendar, Programme
from programmes.scheduling.plan import Task
from programmes.tests.factories import MONDAY, ProgrammeFactory, network_plan
from reviews.actions.weekly import run_review
from reviews.messaging.check_ins import MOST_ROWS
from reviews.models import Change, Outbox, Question
from reviews.queries.snapshots import snapshot_of
from reviews.queries.summaries import summary_of
from reviews.tests.recording import record
from slackbot import jobs
from slackbot.listeners.requests import NOT_YOURS
from slackbot.tests.running import go_to, work
from slackbot.tests.slack_user import buttons_of, lines_of, text_of

FRIDAY = date(2027, 3, 5)


def short_plan(days=5):
    """Tom's permit is due on the first Friday, and Callum's fit-out follows it."""
    plan = network_plan()
    return replace(plan, tasks=(replace(plan.tasks[0], duration_days=days), *plan.tasks[1:]))


def check_ins(user):
    return [each for each in user.inbox if each["text"].startswith("Check-in")]


def recorded(programme):
    counting = programme.changes.filter(status=Change.Status.ACCEPTED)
    return [(each.kind, each.task, each.new_date) for each in counting]


@pytest.fixture
def start(maya, tom):
    def started(store, plan=None, **fields):
        return ProgrammeFactory(
            store=store, manager=maya.person, plan=plan or short_plan(), **fields
        )

    return started


@pytest.fixture
def friday(tom, clock, settings):
    """Read the programmes on Monday, go on to Friday, and give Tom's check-in."""

    def arrived():
        settings.MIDWEEK_CHECK_IN = False
        run_review()
        jobs.deliver()
        tom.inbox.clear()
        go_to(clock, FRIDAY)
        [message] = tom.inbox
        return message

    return arrived


def test_it_goes_on_the_working_day_before_the_review_and_once(start, tom, clock):
    start("York")
    run_review()
    jobs.deliver()
    sent = len(check_ins(tom))
    counts = []
    for day, hour in [(4, 23), (5, 5), (5, 6), (5, 15), (7, 9), (8, 9)]:
        clock.move_to(datetime(2027, 3, day, hour, tzinfo=UTC))
        run_review()
        jobs.deliver()
        counts.append(len(tom.inbox) - sent)
    assert counts == [0, 0, 1, 1, 1, 1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("is_on", "news", "days"),
    [(True, False, [1, 3, 5]), (True, True, [1, 5]), (False, False, [1, 5])],
)
def test_a_task_with_no_float_and_no_news_is_asked_about_at_midweek(
    start, tom, clock, settings, is_on, news, days
):
    settings.MIDWEEK_CHECK_IN, york = is_on, start("York", short_plan(20))
    go_to(clock, date(2027, 3, 2))
    if news:
        record(york, "percent", "PERMIT", percent=10)
    go_to(clock, date(2027, 3, 9))
    assert [each.sent_at.day for each in tom.person.deliveries.all()] == days


def test_it_waits_until_the_day_has_begun_at_every_store(start, tom, clock):
    start("York"), start("Fresno", time_zone="America/Los_Angeles")
    clock.move_to(datetime(2027, 3, 5, 7, tzinfo=UTC))
    jobs.deliver()
    assert tom.inbox == []
    clock.shift(timedelta(hours=1))
    jobs.deliver()
    assert text_of(tom.inbox).count("*Building permit* is done today") == 2


def test_one_that_takes_several_passes_is_still_one_message(start, tom, clock, monkeypatch):
    monkeypatch.setattr("reviews.messaging.check_ins.MOST_PER_PASS", 2)
    for number in range(5):
        start(f"Store {number}")
    clock.shift(timedelta(weeks=1))
    run_review()
    counts = []
    for _ in range(4):
        jobs.deliver()
        counts.append(len(tom.inbox))
    assert (counts, tom.inbox[0]["text"]) == (
        [0, 0, 1, 1],
        "Check-in: are these 5 tasks as planned?",
    )


@pytest.mark.slow
def test_a_holiday_brings_it_forward(start, tom, clock):
    england = Calendar.objects.create(name="England", country="GB", region="ENG")
    start("York", short_plan(30), calendar=england)
    go_to(clock, date(2027, 3, 24))
    tom.inbox.clear()
    go_to(clock, date(2027, 3, 25))  # Good Friday is the 26th.
    assert len(check_ins(tom)) == 1


@pytest.mark.slow
def test_one_tap_answers_for_every_programme_and_the_review_finds_nothing_in_doubt(
    start, friday, tom, maya, clock
):
    york, bath = start("York"), start("Bath", short_plan(20))
    message = friday()
    assert [line for line in lines_of(message) if line.startswith("*Building")] == [
        "*Building permit* is done today",
        "*Building permit* started on 1 Mar and finishes on 26 Mar",
    ]
    for _ in range(2):
        tom.click(message, "All as planned")
    assert (recorded(york), recorded(bath)) == (
        [("done", "PERMIT", FRIDAY)],
        [("started", "PERMIT", MONDAY)],
    )
    go_to(clock, date(2027, 3, 8))
    assert (maya.inbox[-1]["text"], len(tom.inbox)) == (
        "Week of 8 Mar 2027. 2 programmes: 2 quiet.",
        1,
    )


@pytest.mark.slow
def test_silence_is_unconfirmed_at_the_review_and_not_asked_about_twice(
    start, friday, tom, maya, clock
):
    start("York")
    friday()
    go_to(clock, date(2027, 3, 9))
    assert (len(tom.inbox), summary_of(Programme.objects.get()).badge.label) == (1, "Unconfirmed")


@pytest.mark.slow
def test_a_late_tap_records_what_was_shown_and_no_more(start, friday, tom, clock):
    york = start("York", short_plan(7))
    message = friday()
    clock.shift(timedelta(days=6))
    tom.click(message, "All as planned")
    assert recorded(york) == [("started", "PERMIT", MONDAY)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "news", [{"kind": "slip", "days": 2}, {"kind": "risk"}, {"kind": "blocked"}]
)
def test_an_exception_is_left_out_of_the_rest(start, friday, tom, clock, news):
    york, bath = start("York"), start("Bath")
    message = friday()
    clock.shift(timedelta(minutes=1))
    record(york, task="PERMIT", author=tom.person, **news)
    tom.click(message, "All as planned")
    assert (snapshot_of(york).state.done, snapshot_of(bath).state.done) == ({}, {"PERMIT": FRIDAY})
    assert "having had news since I asked: Building permit." in text_of(tom.responses[-1])


@pytest.mark.slow
def test_words_that_are_still_unread_may_be_the_exception(start, friday, tom):
    york = start("York")
    message = friday()
    tom.say("permit will be 3 days late", thread=message)
    tom.click(message, "All as planned")
    work()
    assert recorded(york) == [("behind", "PERMIT", None)]


@pytest.mark.slow
def test_a_stopped_site_is_not_confirmed_as_planned(start, friday, tom):
    york = start("York")
    message = friday()
    record(york, "blocked", "*")
    tom.click(message, "All as planned")
    assert (recorded(york), tom.responses[-1]["text"]) == (
        [("blocked", "*", None)],
        "Nothing was recorded.",
    )


@pytest.mark.slow
def test_it_can_be_undone_and_made_again(start, friday, tom):
    york = start("York")
    tom.click(friday(), "All as planned")
    tom.click(tom.responses[-1], "Undo")
    assert recorded(york) == []
    tom.click(tom.responses[-1], "All as planned")
    assert recorded(york) == [("done", "PERMIT", FRIDAY)]


@pytest.mark.slow
def test_it_asks_nothing_about_other_peoples_tasks(start, join, clock):
    callum = join("Callum Reid")
    york = start("York", short_plan(2))
    go_to(clock, FRIDAY)
    callum.click(check_ins(callum)[-1], "All as planned")
    assert recorded(york) == [("started", "FITOUT", date(2027, 3, 3))]
    assert not Question.objects.exists()


@pytest.mark.slow
def test_nobody_else_can_answer_it(start, friday, sam):
    york = start("York")
    sam.click(friday(), "All as planned")
    assert (recorded(york), sam.responses[-1]["text"]) == ([], NOT_YOURS)


@pytest.mark.slow
def test_a_guest_can_answer_for_their_own_tasks(start, friday, slack, tom):
    slack.users[tom.id]["is_restricted"] = True
    york = start("York")
    tom.click(friday(), "All as planned")
    assert recorded(york) == [("done", "PERMIT", FRIDAY)]


@pytest.mark.slow
def test_a_long_one_fits_and_covers_only_what_it_shows(start, friday, tom):
    tasks = tuple(Task(f"T{n}", "&" * 300, "", "Tom Vasquez", duration_days=5) for n in range(25))
    for number in range(2):
        start(
            "<" * 300,
            replace(network_plan(), tasks=tasks, end_key=""),
            reference="R" * 39 + str(number),
        )
    message = friday()
    assert buttons_of(message) == ["All as planned"]
    assert "It does not cover 10 more tasks" in text_of(message)
    tom.click(message, "All as planned")
    assert Change.objects.count() == MOST_ROWS


@pytest.mark.slow
def test_an_exception_in_a_long_one_is_chosen_from_a_menu(start, friday, slack, tom):
    programmes = [start(f"Store {number}") for number in range(6)]
    message = friday()
    assert tom.choices(message, "One is not as planned")[0] == "Building permit, Store 0"
    tom.choose(message, "One is not as planned", f"{programmes[2].pk}:PERMIT")
    tom.submit(slack.views[-1], date="2027-03-09")
    tom.click(message, "All as planned")
    assert ["PERMIT" in snapshot_of(each).state.done for each in programmes] == [
        *(True, True, False, True, True, True)
    ]
    assert recorded(programmes[2]) == [("forecast", "PERMIT", date(2027, 3, 9))]


@pytest.mark.slow
@pytest.mark.parametrize("fields", [{"confidential": True}, {"status": Programme.Status.ON_HOLD}])
def test_none_is_sent_for_a_secret_or_a_programme_on_hold(start, tom, clock, fields):
    Programme.objects.filter(pk=start("York").pk).update(**fields)
    start("Bath")
    go_to(clock, FRIDAY)
    sent = text_of(tom.inbox)
    assert ("Bath" in sent, "York" in sent) == (True, False)


@pytest.mark.slow
@pytest.mark.parametrize(("weeks_ago", "sent"), [(0, 0), (1, 1)])
def test_a_week_that_the_first_release_listed_is_not_listed_again(start, tom, weeks_ago, sent):
    start("York")
    Outbox.record(listed_week_date=MONDAY - timedelta(weeks=weeks_ago))
    run_review()
    jobs.deliver()
    assert len(tom.inbox) == sent
