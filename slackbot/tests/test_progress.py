"""Starts, work left, blocks and risks, given by the form, the buttons and the replies."""

import json
from datetime import date, timedelta

import pytest

from programmes.actions.programmes import set_status
from programmes.models import Programme
from programmes.tests.factories import MONDAY, ProgrammeFactory
from reviews.actions.weekly import run_review
from reviews.models import Change, Note
from reviews.queries.snapshots import snapshot_of
from reviews.tests.recording import record
from slackbot import jobs
from slackbot.layouts.notes import NOT_READ
from slackbot.listeners.requests import NOT_YOURS
from slackbot.tests.running import escalate, work
from slackbot.tests.slack_user import buttons_of, lines_of, text_of

MENU = "Blocked, or other news"
# Wednesday 31 March: PERMIT was due on the 26th, and FITOUT and SIGN on the 29th to start.
TO_FIT_OUT = timedelta(days=30)


@pytest.fixture
def send(york, slack, sam):
    """Fill in the form. Gives its errors, or else the reply."""

    def sent(kind, user=sam, **fields):
        user.command("PRG-1")
        user.pick(slack.views[-1], "kind", kind)
        errors = user.submit(slack.views[-1], **fields)
        work()
        return errors or user.responses[-1]

    return sent


def press(user, shown, label):
    user.click(shown, label)
    work()
    return user.responses[-1]


def counted(programme):
    return list(programme.changes.filter(status="accepted").values_list("kind", "task"))


@pytest.mark.slow
class TestTheForm:
    @pytest.mark.parametrize(
        ("kind", "fields", "said"),
        [
            ("started", {"date": "2027-03-01"}, "Building permit started on 1 Mar; the date holds"),
            ("will_start", {"date": "2027-03-08"}, "the date moves to 3 May"),
            ("remaining", {"days": 22}, "the date moves to 3 May"),
            ("percent", {"percent": 50}, "Building permit is 50% done; the date holds"),
            ("risk", {"reason": "authority"}, "at risk (reason: authority); the date holds"),
            ("blocked", {"date": "2027-03-01"}, "the date moves to 28 Apr, and it moves"),
            ("slip", {"task": "*", "days": 2, "reason": "weather"}, "the date moves to 28 Apr"),
        ],
    )
    def test_it_takes_each_kind(self, york, send, clock, kind, fields, said):
        clock.shift(timedelta(days=2))
        fields = {"task": "PERMIT"} | fields
        assert said in send(kind, **fields)["text"]
        assert counted(york) == [(kind, fields["task"])]

    @pytest.mark.parametrize(
        ("kind", "fields", "field", "error"),
        [
            ("blocked", {}, "task", "Say which task it is, or that it is the whole site."),
            ("risk", {"task": "*"}, "task", "That can be said of a task, but not of the whole"),
            ("percent", {"task": "SIGN"}, "percent", "Say what per cent is done."),
            ("percent", {"task": "SIGN", "percent": 100}, "percent", "Give a per cent from 1"),
            ("percent", {"task": "SIGN", "percent": "x"}, "percent", "Give a whole number"),
            ("risk", {"task": "SIGN", "reason": "luck"}, "reason", "The reason must be one of"),
            ("blocked", {"task": "*", "date": "2027-03-02"}, "date", "It cannot have stopped"),
            ("done", {"task": "SIGN", "date": "2020-03-02"}, "date", "2020-03-02 is long before"),
            ("unblocked", {"task": "*"}, "kind", "The site is not blocked."),
        ],
    )
    def test_mistakes_are_beside_their_field(self, send, kind, fields, field, error):
        assert send(kind, **fields)[field].startswith(error)
        assert not Note.objects.exists()

    def test_another_programme_keeps_the_chosen_kinds_fields(self, york, slack, sam):
        sam.command("stopped PRG-1")
        state = {"values": {"kind": {"kind": {"selected_option": {"value": "percent"}}}}}
        sam.pick(slack.views[-1] | {"state": state}, "programme", york.pk)
        sam.submit(slack.views[-1], task="PERMIT", percent=10)
        assert counted(york) == [("percent", "PERMIT")]

    def test_one_that_the_first_release_opened_can_still_be_sent(self, york, slack, tom):
        escalate(york, "PERMIT")
        work()
        tom.click(tom.inbox[0], "Give an update")
        view = slack.views[-1]
        held = {"response_url": "", "escalation": york.escalations.get().pk, "programme": york.pk}
        blocks = [b for b in view["blocks"] if b.get("block_id") not in ("percent", "reason")]
        tom.submit(view | {"private_metadata": json.dumps(held), "blocks": blocks}, kind="done")
        assert counted(york) == [("slip", "PERMIT"), ("done", "PERMIT")]

    def test_reason_alone_is_not_dropped(self, york, slack, sam):
        sam.command("PRG-1")
        errors = sam.submit(slack.views[-1], text="TAG: SLIP SIGN 1d", reason="weather")
        assert errors == {"kind": "Say what happened."}

    @pytest.mark.parametrize(("kind", "offered"), [(None, 1), ("blocked", 1), ("done", 0)])
    def test_whole_site_is_offered_where_it_can_be_meant(self, york, slack, sam, kind, offered):
        sam.command("PRG-1")
        state = {"values": {"kind": {"kind": {"selected_option": kind and {"value": kind}}}}}
        found = sam.search(slack.views[-1] | {"state": state}, "task", "site")
        assert found == ["The whole site"] * offered


class TestATasksButtons:
    def test_started_is_one_tap_and_offered_once(self, york, tom):
        mine = tom.command("mine")
        assert buttons_of(mine) == ["Started", "Done", "On track", "New date"]
        for _ in range(2):
            press(tom, mine, "Started")
        assert counted(york) == [("started", "PERMIT")]
        assert buttons_of(tom.command("mine")) == ["Done", "On track", "New date"]

    def test_block_can_come_and_go_and_come_in_one_day(self, york, tom):
        mine = tom.command("mine")
        tom.choose(mine, MENU, "blocked")
        press(tom, tom.command("mine"), "Working again")
        tom.choose(mine, MENU, "blocked")
        assert [kind for kind, _ in counted(york)] == ["blocked", "unblocked", "blocked"]

    def test_menu_offers_what_can_be_said(self, york, tom):
        record(york, "started", "PERMIT")
        record(york, "blocked", "PERMIT")
        assert tom.choices(tom.command("mine"), "Other news") == [
            "It has slipped",
            "It has recovered days",
            "It is so many days behind in all",
            "It has a new finish date",
            "It is done",
            "It has days of work left",
            "It is partly done",
            "It is no longer blocked",
            "It may slip",
        ]

    def test_menu_offers_no_start_date_where_the_plan_has_none(self, programme, ingrid):
        offered = ingrid.choices(ingrid.command("mine"), MENU)
        assert [each for each in offered if "start" in each] == ["It has started"]

    def test_own_delay_and_a_stoppage_are_both_given(self, york, tom, clock):
        clock.shift(timedelta(days=2))
        record(york, "slip", "PERMIT", 1)
        record(york, "slip", "*", 2)
        assert lines_of(tom.command("mine"))[1].endswith(
            "3 working days past its float, with 1 working day of its own delay "
            "and 2 working days lost to a stoppage"
        )

    def test_news_that_needs_a_figure_opens_the_form(self, york, slack, tom):
        tom.choose(tom.open_home(), MENU, "remaining")
        assert tom.submit(slack.views[-1], days=25, reason="authority") is None
        change = Change.objects.get()
        assert (change.task, change.days, change.reason) == ("PERMIT", 25, "authority")

    def test_only_whoever_stands_for_the_task_may(self, york, tom, sam):
        mine = tom.command("mine")
        sam.choose(mine, MENU, "blocked")
        tom.choose(mine, MENU, "complete")
        assert [each.responses[-1]["text"] for each in (sam, tom)] == [
            "Building permit is not your task. Write a note about it instead.",
            NOT_YOURS,
        ]
        assert (counted(york), sam.choices(mine, MENU)) == ([], [])

    def test_blocked_task_cannot_be_on_track(self, york, tom, clock):
        before = tom.command("mine")
        record(york, "blocked", "PERMIT", reason="authority")
        run_review()
        clock.shift(timedelta(days=3))
        mine = tom.command("mine")
        assert lines_of(mine)[1:3] == [
            "*Building permit*, due no earlier than 31 Mar; 3 working days past its float, "
            "with 3 working days of its own delay",
            "*Blocked* since 1 Mar (reason: authority), 3 working days lost",
        ]
        assert buttons_of(mine) == ["Working again", "Done", "New date"]
        assert press(tom, before, "On track")["text"].startswith("Building permit is blocked")

    @pytest.mark.parametrize(("news", "asked"), [("blocked", 0), ("started", 1)])
    def test_check_in_does_not_ask_if_a_blocked_task_is_on_plan(
        self, york, join, settings, clock, news, asked
    ):
        settings.SHORT_FLOAT_DAYS, luis = 20, join("Luis Ferreira")
        clock.shift(timedelta(weeks=4))
        record(york, news, "SIGN")
        run_review()
        jobs.deliver()
        assert len(luis.inbox) == asked

    def test_check_in_leaves_out_what_a_stoppage_holds(self, york, tom):
        record(york, "blocked", "*")
        run_review()
        jobs.deliver()
        assert tom.inbox == []
        assert "*Held with the whole site* since 1 Mar" in text_of(tom.command("mine"))

    def test_start_that_is_overdue_is_asked_for(self, york, slack, tom, clock):
        record(york, "will_start", "PERMIT", date=date(2027, 3, 3))
        clock.shift(timedelta(weeks=1))
        mine = tom.command("mine")
        assert "was due to start on 3 Mar and is not reported started" in text_of(mine)
        tom.click(mine, "On track")
        tom.submit(slack.views[-1], date="2027-03-10")
        assert snapshot_of(york).state.will_start == {"PERMIT": date(2027, 3, 10)}


class TestTheWholeSite:
    def test_command_stops_it_and_starts_it(self, york, slack, sam):
        for verb in ("stopped", "working"):
            assert sam.command(f"{verb} York") is None
            sam.submit(slack.views[-1])
        assert counted(york) == [("blocked", "*"), ("unblocked", "*")]

    def test_command_keeps_the_words_after_the_programme(self, york, slack, sam):
        sam.command("stopped York contractor gone bust")
        sam.submit(slack.views[-1])
        assert list(york.changes.values_list("kind", "task", "quote")) == [
            ("blocked", "*", "contractor gone bust")
        ]

    def test_command_with_other_words_is_a_note(self, york, slack, sam):
        Programme.objects.update(slack_channel="C1")
        sam.command("stopped the painters at noon", channel="C1")
        assert (Note.objects.get().text, slack.views) == ("stopped the painters at noon", [])

    def test_home_tab_asks_which(self, york, slack, sam):
        sam.click(sam.open_home(), "The site has stopped")
        sam.pick(slack.views[-1], "programme", york.pk)
        sam.submit(slack.views[-1], text="Gone bust", reason="contractor")
        assert list(york.changes.values_list("task", "reason", "quote")) == [
            ("*", "contractor", "Gone bust")
        ]

    def test_form_is_set_before_its_programme_is_chosen(self, york, slack, sam):
        sam.click(sam.open_home(), "The site has stopped")
        sam.submit(slack.views[-1], programme=york.pk, text="Gone bust")
        assert counted(york) == [("blocked", "*")]

    def test_on_hold_it_is_recorded_and_its_writer_hears_that_nobody_is_told(
        self, york, slack, sam, maya
    ):
        set_status(programme=york, status="on_hold", author=None)
        sam.click(sam.command("status York"), "The site has stopped")
        sam.submit(slack.views[-1])
        work()
        assert "on hold, so nobody is told until it is live again" in text_of(sam.responses[-1])
        assert (counted(york), maya.inbox) == ([("blocked", "*")], [])

    def test_status_has_the_button_that_applies(self, york, slack, sam):
        sam.click(sam.command("status York"), "The site has stopped")
        sam.submit(slack.views[-1])
        press(sam, sam.command("status York"), "The site is working again")
        assert counted(york) == [("blocked", "*"), ("unblocked", "*")]

    def test_confidential_one_does_not_exist_for_others(self, york, slack, sam, maya):
        record(york, "blocked", "*")
        status = maya.command("status York")
        Programme.objects.update(confidential=True)
        assert press(sam, status, "The site is working again")["text"] == NOT_YOURS
        assert "York" not in str(sam.command("stopped PRG-1"))
        assert (counted(york), slack.views) == ([("blocked", "*")], [])


@pytest.mark.slow
class TestWordsThatChangedNothing:
    def test_reply_offers_the_stoppage(self, york, slack, sam):
        sam.say("York: all quiet")
        work()
        assert NOT_READ in text_of(sam.inbox[0])
        sam.click(sam.inbox[0], "The site has stopped")
        sam.submit(slack.views[-1])
        assert counted(york) == [("blocked", "*")]

    def test_form_refuses_another_stores_news(self, york, slack, sam):
        ProgrammeFactory(store="Bath")
        sam.command("")

        errors = sam.submit(slack.views[-1], programme=york.pk, text="Bath: the site has stopped")

        assert "is under another store's name" in errors["text"]

    def test_form_keeps_the_words_and_needs_a_kind(self, york, slack, sam, tom):
        sam.say("York: waiting for the council")
        work()
        assert press(tom, sam.inbox[0], "Open the form")["text"] == NOT_YOURS
        sam.click(sam.inbox[0], "Open the form")
        assert sam.submit(slack.views[-1]) == {"kind": "Say what happened."}
        sam.submit(slack.views[-1], kind="blocked", task="PERMIT")
        assert Change.objects.get().quote == "waiting for the council"

    @pytest.mark.parametrize(
        ("task", "label"), [("PERMIT", "Working again"), ("*", "The site is working again")]
    )
    def test_reply_in_a_blocks_thread_offers_its_end(self, york, tom, maya, task, label):
        record(york, "blocked", task)
        work()
        maya.say("Thanks", thread=maya.inbox[0])
        work()
        maya.click(maya.inbox[-1], label)
        assert counted(york) == [("blocked", task), ("unblocked", task)]

    def test_a_button_needs_no_other_way(self, york, tom):
        assert buttons_of(press(tom, tom.command("mine"), "On track")) == []


@pytest.mark.slow
class TestTheReplyToAStoppage:
    @pytest.fixture
    def reply(self, york, send, clock):
        clock.shift(TO_FIT_OUT)
        record(york, "done", "PERMIT")
        return send("blocked", task="*", date="2027-03-29")

    def test_its_writer_can_mark_a_held_task_off_site_and_undo_that(self, york, sam, reply):
        assert "*It holds*\n• Fit-out construction\n• Signage install\n" in text_of(reply)
        assert "the date moves to 28 Apr" in reply["text"]
        assert sam.choices(reply, "Mark as off site") == [
            "Fit-out construction (FITOUT)",
            "Signage install (SIGN)",
        ]
        sam.choose(reply, "Mark as off site", "FITOUT")
        reply = sam.responses[-1]
        assert "*It holds*\n• Signage install\n" in text_of(reply)
        assert snapshot_of(york).outcome.forecast_date == date(2027, 4, 26)
        sam.click(reply, "Undo", value=york.changes.last().pk)
        assert snapshot_of(york).outcome.forecast_date == date(2027, 4, 28)

    def test_so_can_the_manager_and_nobody_else(self, york, tom, maya, reply):
        tom.choose(reply, "Mark as off site", "FITOUT")
        maya.choose(reply, "Mark as off site", "SIGN")
        assert tom.responses[-1]["text"].startswith("Only the block's writer or the programme")
        assert [task.key for task in snapshot_of(york).positions if task.off_site] == ["SIGN"]

    def test_the_right_covers_only_what_it_holds_while_it_lasts(self, york, sam, reply, clock):
        sam.choose(reply, "Mark as off site", "OPEN")
        record(york, "unblocked", "*")
        record(york, "blocked", "*")
        sam.choose(reply, "Mark as off site", "SIGN")
        assert [each["text"][:18] for each in sam.responses[-2:]] == [
            "The block does not",
            "That block is over",
        ]

    def test_reason_can_be_added_and_changed(self, york, sam, tom, reply):
        assert len(sam.choices(reply, "Add a reason")) == 10
        sam.choose(reply, "Add a reason", "weather")
        sam.choose(sam.responses[-1], "Change the reason", "contractor")
        tom.choose(reply, "Add a reason", "design")
        assert "blocked since 29 Mar (reason: contractor)" in sam.responses[-1]["text"]
        assert snapshot_of(york).outcome.blocks[0].reason == "contractor"

    def test_correcting_it_starts_from_the_whole_site(self, york, slack, sam, reply):
        sam.click(reply, "Correct")
        assert sam.submit(slack.views[-1], date="2027-03-30") is None
        assert snapshot_of(york).state.open_block("*").since_date == date(2027, 3, 30)


@pytest.mark.slow
class TestQuestions:
    @pytest.mark.parametrize(
        ("choice", "days"), [("Yes, it finishes on 1 Apr", 4), ("No, 4 more days: 14 Apr", 13)]
    )
    def test_good_news(self, york, send, sam, choice, days):
        record(york, "slip", "PERMIT", 9)
        asked = send("behind", task="PERMIT", days=4)
        assert "stands to finish on 8 Apr" in asked["text"]
        press(sam, asked, choice)
        assert snapshot_of(york).state.spent == {"PERMIT": days}

    @pytest.mark.parametrize(
        ("choice", "slips"), [("The same days", 0), ("Not the same: record it", 1)]
    )
    def test_same_days(self, york, send, sam, clock, choice, slips):
        record(york, "blocked", "PERMIT")
        clock.shift(timedelta(days=3))
        press(sam, send("slip", task="PERMIT", days=3), choice)
        assert counted(york).count(("slip", "PERMIT")) == slips

    @pytest.mark.parametrize(
        ("choice", "is_open"), [("Yes, it is working again", False), ("No, still stopped", True)]
    )
    def test_is_the_site_working_again(self, york, send, sam, clock, choice, is_open):
        record(york, "blocked", "*")
        clock.shift(timedelta(days=3))
        press(sam, send("percent", task="PERMIT", percent=10), choice)
        assert snapshot_of(york).outcome.blocked is is_open

    def test_second_answer_that_differs_is_refused_aloud(self, york, slack, send, sam):
        record(york, "slip", "PERMIT", 9)
        asked = send("behind", task="PERMIT", days=4)
        sam.click(asked, "Something else")
        for _ in range(2):
            assert press(sam, asked, "Yes, it finishes on 1 Apr")["text"].startswith("PRG-1")
        refusal = press(sam, asked, "No, 4 more days: 14 Apr")["text"]
        assert refusal.startswith("Sam Carter has already answered “Yes, it finishes on 1 Apr”")
        assert sam.submit(slack.views[-1], days=6) == {"kind": refusal}
        assert snapshot_of(york).state.spent == {"PERMIT": 4}

    def test_late_answer_says_the_day_from_which_it_counts(self, york, send, sam, clock):
        record(york, "slip", "PERMIT", 9)
        asked = send("remaining", task="PERMIT", days=20)
        clock.shift(timedelta(days=3))
        reply = press(sam, asked, "Yes, it finishes on 29 Mar")
        assert "Building permit has 20 days left, as reported on 1 Mar" in lines_of(reply)

    def test_done_as_planned(self, york, send, sam, clock):
        clock.shift(TO_FIT_OUT)
        asked = send("started", task="FITOUT")
        assert "Yes records: Building permit done on 26 Mar." in lines_of(asked)
        assert snapshot_of(york).state.done == {}
        press(sam, asked, "Yes, done as planned")
        assert snapshot_of(york).state.done == {"PERMIT": date(2027, 3, 26)}

    def test_a_task_in_question_is_not_offered_as_done(self, york, send, sam, clock):
        clock.shift(TO_FIT_OUT)
        sam.command("note PRG-1 Building permit issued. Wrong address on it.")
        work()
        assert "really finished?" in text_of(sam.responses[-1])

        assert "done as planned" not in text_of(send("started", task="FITOUT"))

    def test_a_task_in_question_since_the_offer_is_left_open(self, york, send, sam, clock):
        clock.shift(TO_FIT_OUT)
        asked = send("started", task="FITOUT")
        sam.command("note PRG-1 Building permit issued. Wrong address on it.")
        work()

        assert "Left out" in text_of(press(sam, asked, "Yes, done as planned"))
        assert snapshot_of(york).state.done == {}

    def test_back_dated_change_that_brings_the_date_forward(self, york, slack, send, sam, clock):
        reply = send("slip", task="SIGN", days=1)
        clock.shift(timedelta(days=2))
        record(york, "forecast", "FITOUT", date=date(2027, 5, 7))
        record(york, "forecast", "PERMIT", date=date(2027, 3, 31))
        assert snapshot_of(york).outcome.forecast_date == date(2027, 5, 13)
        sam.click(reply, "Correct")
        sam.submit(slack.views[-1], task="PERMIT", days=3)
        asked = sam.responses[-1]
        assert "Record it?" in asked["text"]
        assert buttons_of(asked) == ["Record it", "No change", "Something else"]
        press(sam, asked, "Record it")
        assert snapshot_of(york).outcome.forecast_date == date(2027, 5, 10)
        assert york.changes.get(kind="slip", task="PERMIT").reported_date == MONDAY
