"""Who hears that their start, or the target, has moved."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from programmes.actions.programmes import set_status
from programmes.models import Person, Programme
from programmes.scheduling.amendments import SetOwner
from programmes.tests.factories import ProgrammeFactory, network_plan
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import confirm_proposal, void_change
from reviews.messaging.collect import collect
from reviews.models import KnownDates
from reviews.rules import Fact, Kind
from reviews.tests.recording import read_as, record
from slackbot import jobs
from slackbot.tests.running import go_to, headline
from slackbot.tests.slack_user import lines_of

MOVED = "Your dates have moved"


def moves(user):
    lines = [line for each in user.inbox for line in lines_of(each)]
    return [line.split(": ", 1)[1] for line in lines if " now starts " in line]


def void(change):
    void_change(change=change, person=change.programme.manager, reason="A mistake")


@pytest.fixture
def luis(join):
    """His signage follows the permit, and has float."""
    return join("Luis Ferreira")


@pytest.fixture
def soon(maya, tom, luis):
    """The signage starts on Monday 8 March."""
    plan = network_plan()
    plan = replace(plan, tasks=(replace(plan.tasks[0], duration_days=5), *plan.tasks[1:]))
    return ProgrammeFactory(reference="PRG-2", store="Bath", manager=maya.person, plan=plan)


@pytest.mark.slow
class TestStarts:
    def test_a_near_one_is_told_that_day_with_both_dates_and_why(self, soon, luis):
        record(soon, "slip", "PERMIT", 5, reason="authority")
        jobs.deliver()
        jobs.deliver()
        assert [each["text"] for each in luis.inbox] == [MOVED]
        assert lines_of(luis.inbox[0])[-1] == (
            "• PRG-2 Bath: Signage install now starts on 15 Mar; it was 8 Mar. "
            "Why: Building permit +5 days (reason: authority)."
        )

    def test_small_moves_add_up_to_the_threshold(self, soon, luis):
        record(soon, "slip", "PERMIT", 2)
        record(soon, "risk", "OPEN")
        jobs.deliver()
        assert luis.inbox == []
        record(soon, "slip", "PERMIT", 3)
        jobs.deliver()
        assert moves(luis) == [
            "Signage install now starts on 15 Mar; it was 8 Mar. "
            "Why: Building permit +2 days; Building permit +3 days."
        ]

    def test_a_far_one_waits_for_the_check_in(self, york, luis, clock):
        record(york, "slip", "PERMIT", 5)
        go_to(clock, date(2027, 3, 2))
        luis.inbox.clear()
        record(york, "slip", "PERMIT", 6)
        go_to(clock, date(2027, 3, 4))
        assert luis.inbox == []
        go_to(clock, date(2027, 3, 5))
        assert [each["text"] for each in luis.inbox] == [MOVED]
        assert moves(luis) == [
            "Signage install now starts on 13 Apr; it was 5 Apr. Why: Building permit +6 days."
        ]

    def test_one_message_a_day_covers_every_programme(self, soon, maya, luis, clock):
        other = ProgrammeFactory(
            manager=maya.person,
            plan=replace(
                network_plan(),
                tasks=(
                    replace(network_plan().tasks[0], duration_days=5),
                    *network_plan().tasks[1:],
                ),
            ),
        )
        for programme in (soon, other):
            record(programme, "slip", "PERMIT", 5)
        jobs.deliver()
        record(soon, "recovery", "PERMIT", 5)
        jobs.deliver()
        assert (len(luis.inbox), len(moves(luis))) == (1, 2)
        clock.shift(timedelta(days=1))
        jobs.deliver()
        assert moves(luis)[2:] == [
            "Signage install now starts on 8 Mar; it was 15 Mar. Why: Building permit -5 days."
        ]

    def test_several_with_one_cause_are_listed_beneath_it(self, soon, luis):
        record(soon, "plan_amended", amendment=SetOwner("FITOUT", "Luis Ferreira", luis.person.pk))
        record(soon, "slip", "PERMIT", 5)
        jobs.deliver()
        assert lines_of(luis.inbox[0])[2:] == [
            "• PRG-2 Bath: 2 of your tasks have moved. Why: Building permit +5 days.",
            "    ◦ Fit-out construction now starts on 15 Mar; it was 8 Mar.",
            "    ◦ Signage install now starts on 15 Mar; it was 8 Mar.",
        ]

    def test_only_fresh_news_goes_before_the_morning(self, soon, luis, clock):
        counts = []
        for day, hour, slips in [(2, 1, True), (2, 2, True), (3, 1, False), (3, 6, False)]:
            clock.move_to(datetime(2027, 3, day, hour, 1, tzinfo=UTC))
            if slips:
                record(soon, "slip", "PERMIT", 5)
            jobs.deliver()
            counts.append(len(luis.inbox))
        assert counts == [1, 1, 1, 2]

    def test_one_that_is_undone_before_it_goes_is_never_told(self, soon, luis, clock):
        slip = record(soon, "slip", "PERMIT", 5)
        collect()
        assert luis.person.deliveries.get().kind == "moved_starts"
        void(slip)
        jobs.deliver_news()
        go_to(clock, date(2027, 3, 3))
        assert moves(luis) == []

    def test_one_that_is_undone_afterwards_is_told_again(self, soon, luis, clock):
        slip = record(soon, "slip", "PERMIT", 5)
        jobs.deliver()
        clock.shift(timedelta(days=1))
        void(slip)
        jobs.deliver()
        assert moves(luis)[1] == (
            "Signage install now starts on 8 Mar; it was 15 Mar. "
            "Why: the report “Building permit +5 days” was withdrawn."
        )

    def test_a_block_moves_them_with_no_further_news(self, soon, luis, clock):
        record(soon, "blocked", "PERMIT", reason="authority")
        go_to(clock, date(2027, 3, 8))
        assert moves(luis) == [
            "Signage install now starts no earlier than 15 Mar; it was 8 Mar. "
            "Why: Building permit has been blocked since 1 Mar (reason: authority)."
        ]

    def test_a_blocks_drift_is_then_left_to_the_check_in(self, soon, luis, clock):
        record(soon, "blocked", "PERMIT")
        go_to(clock, date(2027, 3, 26))
        kinds = [each.kind for each in luis.person.deliveries.filter(status="sent")]
        assert kinds == ["moved_starts", "task_list", "task_list"]

    def test_a_start_that_comes_forward_is_told_though_it_has_passed(self, soon, luis, clock):
        go_to(clock, date(2027, 3, 8))
        slip = record(soon, "slip", "PERMIT", 6)
        jobs.deliver()
        void(slip)
        jobs.deliver()
        go_to(clock, date(2027, 3, 9))
        assert "was free to start on 8 Mar; it was to be 16 Mar." in lines_of(luis.inbox[-1])[-1]
        assert luis.person.deliveries.filter(kind="moved_starts").count() == 2

    def test_moves_that_could_not_be_sent_go_as_one_once_they_can(self, soon, luis, clock):
        Person.objects.filter(pk=luis.person.pk).update(email="")
        for _ in range(3):
            record(soon, "slip", "PERMIT", 5)
            jobs.deliver()
            clock.shift(timedelta(days=1))
        Person.objects.filter(pk=luis.person.pk).update(email="luis@example.com")
        jobs.deliver()
        assert [each.split(". ")[0] for each in moves(luis)] == [
            "Signage install now starts on 29 Mar; it was 8 Mar"
        ]

    def test_a_re_baselining_does_not_tell_it_twice(self, soon, maya, luis, clock):
        record(soon, "slip", "PERMIT", 5)
        jobs.deliver()
        rebaseline(programme=soon, author=maya.person, reason="Agreed")
        clock.shift(timedelta(days=1))
        jobs.deliver()
        assert len(moves(luis)) == 1

    @pytest.mark.parametrize("is_theirs", [True, False])
    def test_nobody_is_told_a_date_that_they_gave(self, soon, luis, maya, is_theirs):
        author = luis if is_theirs else maya
        record(soon, "will_start", "SIGN", date=date(2027, 3, 16), author=author.person)
        jobs.deliver()
        assert [each["text"] for each in luis.inbox] == ([] if is_theirs else [MOVED])

    def test_it_goes_to_whoever_owns_the_task_by_then(self, soon, luis, sam):
        record(soon, "slip", "PERMIT", 5)
        collect()
        record(soon, "plan_amended", amendment=SetOwner("SIGN", "Sam Carter", sam.person.pk))
        jobs.deliver()
        assert (len(moves(luis)), len(moves(sam))) == (0, 1)

    def test_it_waits_out_a_hold(self, soon, maya, luis):
        record(soon, "slip", "PERMIT", 5)
        collect()
        for status, told in [(Programme.Status.ON_HOLD, 0), (Programme.Status.LIVE, 1)]:
            set_status(programme=soon, status=status, author=maya.person)
            jobs.deliver()
            assert len(moves(luis)) == told

    def test_a_non_member_hears_nothing_of_a_secret(self, soon, luis):
        Programme.objects.update(confidential=True)
        record(soon, "slip", "PERMIT", 5)
        jobs.deliver()
        assert (luis.inbox, luis.person.deliveries.count()) == ([], 0)

    def test_moves_from_before_an_upgrade_are_not_news(self, soon, luis):
        KnownDates.objects.create(programme=soon, starts=None)
        record(soon, "slip", "PERMIT", 5)
        record(soon, "date_moved", date=date(2027, 5, 4))
        jobs.deliver()
        assert luis.inbox == []
        record(soon, "slip", "PERMIT", 5)
        jobs.deliver()
        assert [each.split(". ")[0] for each in moves(luis)] == [
            "Signage install now starts on 22 Mar; it was 15 Mar"
        ]


class TestTarget:
    NEW = "The opening date is now 10 May"

    @pytest.fixture
    def channel(self, york, slack):
        york.slack_channel = slack.add_channel()
        york.save()
        return slack.messages_to(york.slack_channel)

    def test_it_is_told_once_confirmed_and_once_only(self, york, channel, maya, tom, luis, sam):
        record(york, "done", "PERMIT")
        move = Fact(Kind.DATE_MOVED, york.today(), date=date(2027, 5, 10))
        proposal = read_as(york, move, author=sam.person).changes.get()
        jobs.deliver()
        assert channel == []
        confirm_proposal(change=proposal, person=maya.person)
        jobs.deliver()
        rebaseline(programme=york, author=maya.person, reason="Agreed")
        jobs.deliver()
        told = [[m for m in inbox if self.NEW in m["text"]] for inbox in (channel, luis.inbox)]
        assert [len(each) for each in (*told, tom.inbox, sam.inbox)] == [1, 1, 0, 0]
        assert told[0][0]["text"] == (
            f"PRG-1 York: {self.NEW}. It was 26 Apr, so it is 14 days later."
        )

    @pytest.mark.slow
    def test_a_void_is_told_too(self, york, channel):
        move = record(york, "date_moved", date=date(2027, 5, 10))
        jobs.deliver()
        void(move)
        jobs.deliver()
        assert [headline(each) for each in channel] == [self.NEW, "The opening date is now 26 Apr"]

    def test_moves_that_were_never_sent_are_told_as_one(self, york, channel):
        for day in (3, 10):
            record(york, "date_moved", date=date(2027, 5, day))
            collect()
        jobs.deliver()
        assert [each["text"].split(". ")[1] for each in channel] == [
            "It was 26 Apr, so it is 14 days later."
        ]

    def test_a_secret_is_kept_from_the_channel_and_non_members(self, york, channel, tom, luis):
        Programme.objects.update(confidential=True)
        york.members.add(tom.person)
        record(york, "date_moved", date=date(2027, 5, 10))
        jobs.deliver()
        assert (channel, luis.inbox, [headline(each) for each in tom.inbox]) == ([], [], [self.NEW])
