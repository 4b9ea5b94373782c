import socket
from datetime import UTC, datetime, time, timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from programmes.models import Person, Programme
from reviews.actions.weekly import review_programme
from reviews.messaging import claims, collect, outbox, queries, sending
from reviews.tests.recording import record
from slackbot.channel import SlackChannel
from slackbot.models import Delivery
from slackbot.tests.running import delivery_to, escalate, work

POST = "chat.postMessage"


@pytest.fixture
def slipped(programme):
    escalate(programme)
    return programme


def keep_working(clock, passes=4):
    for _ in range(passes):
        work()
        clock.shift(timedelta(minutes=16))


@pytest.mark.parametrize(
    "fault", ["drop_after", "500_after", "drop", "500", "429", "internal_error", "rate_limited"]
)
def test_owner_gets_exactly_one_message(slipped, slack, ingrid, maya, clock, fault):
    slack.fail(POST, fault)
    keep_working(clock)
    assert (len(ingrid.inbox), len(maya.inbox)) == (1, 1)
    assert (delivery_to(ingrid).status, delivery_to(ingrid).ts) == ("sent", ingrid.inbox[0]["ts"])


def test_post_that_times_out_is_found_in_the_history(slipped, slack, ingrid, settings):
    settings.SLACK_TIMEOUT_SECONDS = 0.3
    slack.fail(POST, "hang_after")
    work()
    assert (len(ingrid.inbox), delivery_to(ingrid).status) == (1, "sent")


def test_post_that_is_slow_to_show_is_waited_for(slipped, slack, ingrid, clock):
    slack.history_lag = 20
    slack.fail(POST, "drop_after")
    work()
    assert delivery_to(ingrid).status == "uncertain"
    clock.shift(timedelta(seconds=10))
    outbox.retry(delivery=delivery_to(ingrid))
    keep_working(clock)
    assert (len(ingrid.inbox), delivery_to(ingrid).status) == (1, "sent")


def test_nothing_is_resent_while_the_history_cannot_be_read(slipped, slack, ingrid, clock):
    slack.fail(POST, "drop_after")
    slack.fail("conversations.history", *["500"] * 6)
    keep_working(clock)
    assert (len(ingrid.inbox), delivery_to(ingrid).status) == (1, "uncertain")
    keep_working(clock)
    assert (len(ingrid.inbox), delivery_to(ingrid).status) == (1, "sent")


def test_history_is_searched_past_its_first_page(slipped, slack, ingrid, clock):
    slack.fail(POST, "drop_after")
    slack.fail("conversations.history", "500")
    work()
    slack.page_size = 2
    ingrid.inbox.extend({"ts": ingrid.inbox[0]["ts"] + "1", "text": "chat"} for _ in range(5))
    keep_working(clock)
    assert sum("metadata" in message for message in ingrid.inbox) == 1


def test_uncertain_follow_up_is_found_in_its_thread(slipped, slack, ingrid, clock):
    work()
    clock.shift(timedelta(weeks=1))
    escalate(slipped, days=6)
    slack.fail(POST, "drop_after")
    keep_working(clock)
    assert [each.get("thread_ts") for each in ingrid.inbox] == [None, ingrid.inbox[0]["ts"]]


def test_uncertain_post_is_settled_even_if_overtaken(slipped, slack, ingrid, clock):
    slack.fail(POST, "drop_after")
    slack.fail("conversations.history", "500")
    work()
    record(slipped, "recovery", "UTIL", 5)
    keep_working(clock)
    assert delivery_to(ingrid).status == "sent"


def test_a_short_pause_is_waited_out_in_the_same_pass(slipped, slack, ingrid, maya):
    slack.fail(POST, "429")
    began_at = timezone.now()
    work()
    assert (len(ingrid.inbox), len(maya.inbox), slack.calls.count(POST)) == (1, 1, 3)
    assert min(each.sent_at for each in Delivery.objects.all()) >= began_at + timedelta(seconds=2)


def test_a_long_pause_holds_the_whole_queue_until_it_ends(slipped, slack, ingrid, clock):
    slack.retry_after = 120
    slack.fail(POST, "429")
    work()
    work()
    assert slack.calls.count(POST) == 1
    clock.shift(timedelta(seconds=120))
    work()
    assert len(ingrid.inbox) == 1


def test_a_pass_ends_though_every_post_is_paused(slipped, slack):
    slack.retry_after = 0
    slack.fail(POST, *["429"] * 20)
    work()
    assert slack.calls.count(POST) == outbox.MAX_SILENCES


@pytest.mark.parametrize(("fault", "posts"), [("empty", 2), ("empty_after", 1)])
def test_an_ok_that_names_no_post_is_not_taken_for_one(slipped, slack, ingrid, clock, fault, posts):
    slack.fail(POST, fault)
    work()
    assert delivery_to(ingrid).status == ("sent" if posts == 1 else "uncertain")
    keep_working(clock)
    assert (len(ingrid.inbox), delivery_to(ingrid).ts) == (1, ingrid.inbox[0]["ts"])
    assert slack.calls.count(POST) == posts + 1


@pytest.mark.parametrize("fault", ["ekm_access_denied", "no_permission"])
def test_a_denial_of_one_conversation_holds_up_no_other(slipped, slack, ingrid, maya, clock, fault):
    slack.fail(POST, fault)
    work()
    assert (len(maya.inbox), queries.hold_reason()) == (1, "")
    slack.fail(POST, fault)
    keep_working(clock, 2)
    assert (delivery_to(ingrid).status, delivery_to(maya).role) == ("failed", "manager")


def test_a_denial_of_every_conversation_fails_nothing(slipped, slack, ingrid, maya, clock):
    slack.fail(POST, *["ekm_access_denied"] * 8)
    keep_working(clock, 6)
    assert (len(ingrid.inbox), len(maya.inbox)) == (1, 1)


@pytest.mark.slow
def test_back_off_doubles_and_never_gives_up(slipped, settings, ingrid, clock):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.SLACK_API_URL = f"http://127.0.0.1:{closed.getsockname()[1]}/api/"
        waits = []
        for _ in range(10):
            work()
            wait = delivery_to(ingrid).due_at - timezone.now()
            waits.append(5 * round(wait.total_seconds() / 5))
            clock.shift(wait + timedelta(seconds=1))
    assert waits == [5, 10, 20, 40, 80, 160, 320, 640, 900, 900]
    assert delivery_to(ingrid).reason == "It will be tried again: Slack could not be reached."


@pytest.mark.slow
def test_message_outlasts_an_hour_of_failing_posts(slipped, slack, ingrid, clock):
    slack.fail(POST, *["500"] * 16)
    keep_working(clock, 12)
    assert len(ingrid.inbox) == 1


@pytest.mark.slow
def test_posts_that_keep_vanishing_go_to_the_manager(slipped, slack, ingrid, maya, clock):
    Person.objects.filter(pk=maya.person.pk).update(
        work_start_time=time(20), work_end_time=time(21)
    )
    slack.fail(POST, *["500"] * SlackChannel.most_lost_posts)
    keep_working(clock, SlackChannel.most_lost_posts + 2)
    assert (delivery_to(ingrid).status, delivery_to(maya).role) == ("failed", "manager")


def test_dead_token_holds_the_queue_until_it_is_mended(slipped, slack, ingrid, maya):
    slack.token, good = "another", slack.token
    work()
    assert queries.hold_reason() == (
        "Slack messages are held because SLACK_BOT_TOKEN is not a valid token (invalid_auth). "
        "Run slack_check."
    )
    assert len(slack.calls) == 1
    assert queries.unsent(Programme.objects.all()).count() == 2
    slack.token = good
    work()
    assert (len(ingrid.inbox), len(maya.inbox), queries.hold_reason()) == (1, 1, "")


def test_wrong_address_holds_the_queue_and_fails_nothing(slipped, slack):
    slack.fail("users.lookupByEmail", "404")
    work()
    assert "does not answer as Slack does (HTTP 404)" in queries.hold_reason()
    assert set(Delivery.objects.values_list("status", flat=True)) == {"waiting"}


def test_refused_blocks_go_as_plain_text(slipped, slack, ingrid):
    slack.fail(POST, "invalid_blocks")
    work()
    [message] = ingrid.inbox
    assert "blocks" not in message
    assert "Utility connection moves the date by 3 days" in message["text"]


def test_plain_text_stays_in_its_thread(slipped, slack, ingrid, clock):
    work()
    clock.shift(timedelta(weeks=1))
    escalate(slipped, days=6)
    slack.fail(POST, "invalid_blocks")
    work()
    assert [each.get("thread_ts") for each in ingrid.inbox] == [None, ingrid.inbox[0]["ts"]]


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["accesslimited", "org_login_required", "team_added_to_org"])
def test_trouble_with_the_whole_workspace_fails_no_message(slipped, slack, ingrid, clock, fault):
    slack.fail("users.lookupByEmail", fault)
    keep_working(clock)
    assert len(ingrid.inbox) == 1


def test_message_that_cannot_be_written_holds_up_no_other(slipped, ingrid, clock):
    Delivery.objects.create(key="broken", kind="remark", person=ingrid.person, message={"x": 1})
    keep_working(clock, sending.MAX_CRASHES)
    assert (len(ingrid.inbox), Delivery.objects.get(key="broken").status) == (1, "failed")


def test_worker_that_lost_its_lease_posts_nothing(slipped, ingrid, clock):
    collect.collect_news()
    stalled = outbox._claim_next()
    clock.shift(claims.lease())
    work()
    sending.attempt(stalled)
    assert len(ingrid.inbox) == 1


def test_posts_to_one_person_keep_slacks_pace(programme, slack, settings, ingrid):
    slack.post_gap, settings.SLACK_POST_GAP_SECONDS = 0.1, 0.4
    for number in range(3):
        Delivery.objects.create(
            key=str(number), kind="remark", person=ingrid.person, message={"text": str(number)}
        )
    work()
    assert ([each["text"] for each in ingrid.inbox], slack.refusals) == (["0", "1", "2"], [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hours", "zone", "now", "expected"),
    [
        ((8, 17), "", (3, 1, 9), None),
        ((10, 17), "", (3, 1, 9), (3, 1, 10)),
        ((8, 17), "America/New_York", (3, 1, 9), (3, 1, 13)),
        ((8, 17), "", (3, 5, 17), (3, 8, 8)),
        ((22, 6), "", (3, 6, 3), None),
        ((22, 6), "", (3, 8, 3), (3, 8, 22)),
        ((8, 17), "Europe/London", (3, 26, 18), (3, 29, 7)),
    ],
)
def test_working_hours_are_respected(slipped, ingrid, clock, hours, zone, now, expected):
    Person.objects.filter(pk=ingrid.person.pk).update(
        work_start_time=time(hours[0]), work_end_time=time(hours[1]), time_zone=zone
    )
    clock.move_to(datetime(2027, *now, tzinfo=UTC))
    work()
    if expected:
        start_at = datetime(2027, *expected, tzinfo=UTC)
        assert (ingrid.inbox, delivery_to(ingrid).due_at) == ([], start_at)
        assert queries.oldest_waiting_at() is None
        clock.move_to(start_at)
        work()
    assert len(ingrid.inbox) == 1


def test_with_no_slack_messages_wait_and_the_command_fails(slipped, settings, slack):
    settings.SLACK_BOT_TOKEN = ""
    assert queries.oldest_waiting_at() == slipped.escalations.get().created_at
    with pytest.raises(CommandError, match=r"Slack is not set up.*Waiting: 3"):
        call_command("slack_deliver")
    assert (set(Delivery.objects.values_list("status", flat=True)), slack.calls) == (
        {"waiting"},
        [],
    )


def test_command_succeeds_only_when_nothing_is_left(slipped, slack, clock, capsys):
    slack.retry_after = 30
    slack.fail(POST, "429")
    with pytest.raises(
        CommandError, match=r"Slack asked for a pause\.(?s:.*)try is due in (29|30) sec"
    ):
        call_command("slack_deliver")
    clock.shift(timedelta(seconds=30))
    capsys.readouterr()
    call_command("slack_deliver")
    assert capsys.readouterr().out.splitlines() == [
        "Sent: Escalation for Ingrid Solberg on PRG-0042.",
        "Sent: Escalation for Maya Lindgren on PRG-0042.",
        "Sent: Weekly digest for Maya Lindgren.",
    ]


def test_command_gives_another_worker_a_moment_to_finish(slipped, ingrid, monkeypatch):
    collect.collect()
    others = [outbox._claim_next()]

    def other_worker(seconds):
        sending.attempt(others.pop())
        outbox.deliver()

    monkeypatch.setattr("time.sleep", other_worker)
    call_command("slack_deliver")
    assert len(ingrid.inbox) == 1


def test_command_says_that_replies_wait_for_the_worker(programme, sam, capsys):
    review_programme(programme=programme)
    sam.command("note PRG-0042 all quiet")
    call_command("slack_deliver")
    assert "Replies to 1 note will go once qcluster has read" in capsys.readouterr().err


def test_command_keeps_failing_until_someone_has_been_told(slipped, ingrid, maya):
    Person.objects.update(email="")
    for _ in range(2):
        with pytest.raises(CommandError, match="Nobody has been told of PRG-0042: Slip UTIL"):
            call_command("slack_deliver")
    Person.objects.filter(pk=ingrid.person.pk).update(email="ingrid@example.com")
    call_command("slack_deliver")
    assert len(ingrid.inbox) == 1


def test_quiet_history_messages_nobody(slipped, slack):
    slipped.escalations.update(released=False)
    work()
    assert slack.calls == []


def test_quiet_history_that_is_still_true_is_told_once_at_the_next_review(slipped, ingrid, clock):
    slipped.escalations.update(released=False)
    for _ in range(2):
        clock.shift(timedelta(weeks=1))
        review_programme(programme=slipped)
        work()
    assert len(ingrid.inbox) == 1


def test_a_step_that_fails_holds_up_no_other(slipped, ingrid, maya, monkeypatch):
    monkeypatch.setattr("reviews.messaging.known_dates.compare", lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        call_command("deliver")
    assert (len(ingrid.inbox), maya.inbox[-1]["text"][:7]) == (1, "Week of")
