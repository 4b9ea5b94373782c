"""Forwards, the shortcut, channels, files, mark-up, and the day on which a note was written."""

from datetime import UTC, date, datetime

import pytest
from django.core.management import call_command

from programmes.models import Person, Programme
from programmes.tests.factories import ProgrammeFactory, UserFactory
from reviews.models import Change, Escalation, Note
from slackbot import jobs
from slackbot.listeners.writing import UNREAD_FORWARD
from slackbot.manifest import manifest
from slackbot.models import Draft
from slackbot.tests.running import escalate, work
from slackbot.tests.slack_user import APP, buttons_of, text_of, ts_of

SLIP = "TAG: SLIP SIGN 2d"
FRIDAY = datetime(2027, 2, 26, 15, tzinfo=UTC)
PHOTO = {"title": "<b>Meter</b>", "permalink": "https://example.slack.com/files/U1/F1/meter.jpg"}


def share(text, at=None, **more):
    """An attachment as Slack sends it for a forwarded message."""
    return {
        "is_share": True,
        "is_msg_unfurl": True,
        "ts": ts_of(at),
        "text": text,
        "fallback": f"[February 26th, 2027 3:00 PM] tom: {text}",
        "author_id": "U9",
        "author_name": "Tom",
        "channel_id": "C0009",
        "from_url": "https://example.slack.com/archives/C0009/p1",
    } | more


def slips():
    return list(Change.objects.filter(source="slack").values_list("task", "days"))


def page(client):
    client.force_login(UserFactory(is_superuser=True, is_staff=True))
    return client.get("/programmes/PRG-0042/").text


@pytest.fixture
def channel(programme, slack):
    Programme.objects.update(slack_channel=(channel := slack.add_channel()))
    return channel


@pytest.fixture
def escalation(programme, ingrid):
    escalate(programme)
    work()
    return ingrid.inbox[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "signage install slipped _4 days_",
        "*signage install* slipped ~2 days~ 4 days",
        "~Utility connection slipped 9 days.~ Signage install slipped 4 days.",
        "&gt; utility connection slipped 9 days\nSignage install slipped 4 days",
    ],
)
@pytest.mark.parametrize("is_forwarded", [False, True])
def test_mark_up_is_read_as_it_looks(programme, sam, text, is_forwarded):
    if is_forwarded:
        sam.say("Leeds: oh dear", attachments=[share(text)])
    else:
        sam.say(f"Leeds:\n{text}")
    work()
    assert slips() == [("SIGN", 4)]


@pytest.mark.slow
class TestTheDay:
    @pytest.mark.parametrize(
        ("zone", "day"), [("Europe/London", date(2027, 2, 28)), ("Asia/Tokyo", date(2027, 3, 1))]
    )
    def test_late_event_is_dated_at_the_store_when_written(self, programme, sam, zone, day):
        Programme.objects.update(time_zone=zone)
        sam.say(f"PRG-0042 {SLIP}", ts=ts_of(datetime(2027, 2, 28, 22, tzinfo=UTC)))
        work()
        assert Change.objects.get().reported_date == day

    @pytest.mark.parametrize("ts", ["1.5", "99999999999.1", "1e400", "soon"])
    def test_time_that_cannot_be_right_is_now(self, programme, sam, ts):
        sam.say("PRG-0042 all quiet", ts=ts)
        assert Note.objects.get().written_date == date(2027, 3, 1)


@pytest.mark.slow
class TestForwards:
    def test_one_is_read_once_as_of_its_own_day(self, escalation, ingrid):
        ingrid.say("", thread=escalation, attachments=[share(f"M&amp;E: {SLIP}", FRIDAY)])
        ingrid.replay()
        work()
        note = Note.objects.get()
        assert (note.text, note.written_date) == (f"M&E: {SLIP}", FRIDAY.date())
        assert [link["name"] for link in note.links] == ["Forwarded from Tom"]
        assert (slips(), Escalation.objects.first().answer) == ([("SIGN", 2)], "updated")

    @pytest.mark.parametrize(
        "comment", ["Leeds Trinity", "FYI for PRG-0042", "Leeds: from the firm"]
    )
    def test_comment_names_its_store(self, programme, sam, comment):
        sam.say(comment, attachments=[share(SLIP, FRIDAY)])
        work()
        assert (slips(), Note.objects.get().written_date) == ([("SIGN", 2)], FRIDAY.date())

    def test_comment_with_news_keeps_its_own_day(self, programme, sam):
        sam.say("Leeds: TAG: SLIP UTIL 1d", attachments=[share(SLIP, FRIDAY)])
        work()
        days = dict(Change.objects.values_list("task", "reported_date"))
        assert days == {"UTIL": date(2027, 3, 1), "SIGN": FRIDAY.date()}

    def test_with_no_store_it_is_asked_about_once(self, programme, sam):
        sam.say("see this from the sign people", attachments=[share(SLIP, FRIDAY)])
        work()
        [asked] = sam.inbox
        sam.pick(asked, "file_draft:search", programme.pk)
        work()
        assert (slips(), Note.objects.get().written_date) == ([("SIGN", 2)], FRIDAY.date())

    def test_channel_that_it_came_from_settles_it(self, channel, sam):
        sam.say("", attachments=[share(SLIP, channel_id=channel)])
        assert Note.objects.get().programme.reference == "PRG-0042"

    def test_from_a_closures_channel_into_another_thread_it_is_asked(self, escalation, ingrid):
        ProgrammeFactory(confidential=True, slack_channel="C0009", members=[ingrid.person])
        ingrid.say("fyi", thread=escalation, attachments=[share("We shut in May")])
        assert (Note.objects.count(), Draft.objects.get().text) == (0, "We shut in May")
        assert Escalation.objects.get().answer == ""

    @pytest.mark.parametrize("comment", ["", "see below", "Leeds Trinity"])
    @pytest.mark.parametrize("is_the_apps", [False, True])
    def test_one_that_is_not_read_is_no_answer(self, escalation, ingrid, comment, is_the_apps):
        own = {"ts": escalation["ts"], "channel_id": escalation["channel"]}
        forward = share(escalation["text"], **own) if is_the_apps else share("")
        ingrid.say(comment, thread=escalation, attachments=[forward])
        work()
        assert UNREAD_FORWARD in [each["text"] for each in ingrid.inbox]
        assert (slips(), Escalation.objects.get().answer) == ([], "")

    def test_preview_of_a_link_is_not_read_unless_it_is_sent_alone(self, escalation, ingrid):
        url, preview = "<https://example.slack.com/archives/C0009/p1>", share(SLIP, is_share=False)
        ingrid.say(url, thread=escalation, attachments=[{"title": "A page", "text": SLIP}])
        assert Escalation.objects.get().answer == ""
        ingrid.say(f"as before {url}", thread=escalation, attachments=[preview])
        ingrid.say(url, thread=escalation, attachments=[preview])
        assert [SLIP in note.text for note in Note.objects.order_by("pk")] == [False, False, True]


class TestTheShortcut:
    def test_message_counts_once_whoever_sends_it(self, channel, slack, sam, maya):
        message = {"text": SLIP, "ts": ts_of(FRIDAY), "files": [PHOTO]}
        sam.send_to_app(message, channel)
        sam.replay()
        maya.send_to_app(message, channel)
        work()
        note = Note.objects.get()
        assert (note.author, note.written_date, len(note.links)) == (sam.person, FRIDAY.date(), 2)
        assert ["Recorded" in each["text"] for each in sam.responses] == [False, True]
        assert maya.responses[0]["text"].startswith("That message is already a note on PRG-0042")
        assert (slips(), slack.messages_to(channel)) == ([("SIGN", 2)], [])

    def test_elsewhere_each_sender_is_asked(self, programme, sam, maya):
        message = {"text": SLIP, "ts": ts_of()}
        for user in (sam, sam, maya):
            user.send_to_app(message)
        work()
        assert Draft.objects.count() == 2
        maya.click(maya.responses[0], "PRG-0042 Leeds Trinity")
        assert Note.objects.get().author == maya.person

    def test_discarded_message_can_be_sent_again(self, programme, sam):
        message = {"text": SLIP, "ts": ts_of()}
        sam.send_to_app(message)
        work()
        sam.pick(sam.responses[0], "discard_draft", "discard")
        sam.send_to_app(message)
        assert Draft.objects.waiting().count() == 1

    def test_non_member_learns_nothing_of_a_closure(self, channel, sam, maya):
        Programme.objects.update(confidential=True)
        message = {"text": SLIP, "ts": ts_of()}
        maya.send_to_app(message, channel)
        sam.send_to_app(message, channel)
        work()
        assert (Note.objects.count(), "Leeds" in str(sam.responses)) == (1, False)

    def test_apps_own_message_and_an_empty_one_are_refused(self, escalation, ingrid):
        ingrid.send_to_app(escalation, escalation["channel"])
        ingrid.send_to_app({"text": "", "ts": ts_of()})
        assert [each["text"][:16] for each in ingrid.responses] == [
            "That is my own m",
            "I can read only ",
        ]
        assert Note.objects.count() + Draft.objects.count() == 0


@pytest.mark.slow
class TestChannels:
    @pytest.mark.parametrize("status", ["live", "on_hold"])
    def test_mention_is_answered_once_in_its_thread(self, channel, slack, sam, status):
        Programme.objects.update(status=status)
        event = sam.say_in(channel, f"{APP} {SLIP}")
        sam.replay()
        work()
        [reply] = slack.messages_to(channel)
        assert (Note.objects.get().text, slips()) == (SLIP, [("SIGN", 2)])
        assert (reply["thread_ts"], sam.inbox) == (event["ts"], [])
        sam.click(reply, "Undo")
        assert Change.objects.get().status == "voided"

    def test_mention_needs_no_other_event_nor_the_apps_id(self, channel, sam):
        event = {"type": "app_mention", "channel": channel, "text": f"{APP}: late", "ts": ts_of()}
        sam.event(event, authorizations=[])
        assert Note.objects.get().text == "late"

    @pytest.mark.parametrize(("who", "answer"), [("ingrid", "updated"), ("sam", "")])
    @pytest.mark.parametrize("mention", ["", APP])
    def test_reply_to_its_post_is_about_that_task(
        self, channel, escalation, slack, request, who, answer, mention
    ):
        [post] = slack.messages_to(channel)
        request.getfixturevalue(who).say_in(channel, f"{mention} slipped another 2 days", post)
        work()
        assert [each.get("thread_ts") for each in slack.messages_to(channel)] == [None, post["ts"]]
        assert (slips(), Escalation.objects.first().answer) == ([("UTIL", 2)], answer)

    def test_other_talk_is_not_read_nor_its_writers_looked_up(self, channel, slack, sam, join):
        stranger = join("Gil Passerby", on_file=False)
        mention = sam.say_in(channel, f"{APP} all quiet")
        work()
        talk = stranger.say_in(channel, SLIP)
        stranger.say_in(channel, SLIP, thread=talk)
        stranger.say_in(channel, SLIP, thread=mention)
        sam.say_in(channel, "and the signs came", thread=mention)
        assert [note.text for note in Note.objects.all()] == ["and the signs came", "all quiet"]
        assert not Person.objects.filter(name="Gil Passerby").exists()

    def test_outsider_is_ignored_without_an_error(self, channel, sam):
        sam.say_in(channel, f"{APP} {SLIP}", user_team="T0002")
        assert (sam.status, Note.objects.count()) == (200, 0)

    def test_nothing_of_a_closure_is_said_in_its_channel(self, channel, slack, sam, maya):
        Programme.objects.update(confidential=True)
        for user in (maya, sam):
            user.say_in(channel, f"{APP} {SLIP}")
            user.say_in(channel, f"{APP} status")
        work()
        assert (slips(), slack.messages_to(channel)) == ([("SIGN", 2)], [])
        assert (len(maya.inbox), len(sam.inbox), "Leeds" in str(sam.inbox)) == (2, 2, False)

    def test_card_is_not_redrawn_there_once_it_is_confidential(self, channel, slack, maya):
        maya.say_in(channel, f"{APP} {SLIP}")
        work()
        Programme.objects.update(confidential=True)
        maya.click(slack.messages_to(channel)[0], "Undo")
        [shown] = maya.responses
        assert (shown["response_type"], shown["replace_original"]) == ("ephemeral", False)

    def test_another_stores_part_is_answered_privately(self, channel, slack, sam):
        ProgrammeFactory(store="Swindon", confidential=True, members=[sam.person])
        sam.say_in(channel, f"{APP} all quiet\nSwindon: {SLIP}")
        work()
        assert ["Swindon" in str(each) for each in slack.messages_to(channel)] == [False]
        assert ["Swindon" in str(each) for each in sam.inbox] == [True]

    @pytest.mark.parametrize("cause", ["confidential", "not_in_channel"])
    def test_reply_that_cannot_go_there_goes_to_the_writer(self, channel, slack, sam, cause):
        sam.say_in(channel, f"{APP} {SLIP}")
        if cause == "confidential":
            Programme.objects.update(confidential=True)
            Programme.objects.get().members.add(sam.person)
        else:
            slack.fail("chat.postMessage", cause)
        work()
        for _ in range(2):
            jobs.deliver()
        assert slack.messages_to(channel) == []
        assert ["Undo" in buttons_of(each) for each in sam.inbox] == [True]

    def test_in_no_programmes_channel_the_writer_is_asked_privately(self, programme, slack, sam):
        general = slack.add_channel()
        sam.say_in(general, f"{APP} {SLIP}")
        work()
        assert (slack.messages_to(general), Note.objects.count()) == ([], 0)
        assert ["Which programme" in each["text"] for each in sam.inbox] == [True]

    def test_only_its_own_status_and_help_are_given_there(self, channel, slack, sam):
        ProgrammeFactory(reference="PRG-0043", store="York")
        for text in ("status", "", "status York", "mine"):
            sam.say_in(channel, f"{APP} {text}")
        work()
        said = [each["text"][:14] for each in slack.messages_to(channel)]
        assert (said, len(sam.inbox)) == (["PRG-0042 Leeds", "*Tell me what "], 2)

    def test_edit_is_not_read_again(self, channel, sam):
        event = sam.say_in(channel, f"{APP} {SLIP}")
        edited = {"user": sam.id, "ts": event["ts"], "text": f"{APP} TAG: SLIP SIGN 3d"}
        sam.say_in(channel, "", subtype="message_changed", message=edited, previous_message=event)
        sam.event(edited | {"type": "app_mention", "channel": channel, "edited": {}})
        work()
        assert (slips(), sam.inbox[0]["text"][:20]) == ([("SIGN", 2)], "I do not read edits.")


class TestFiles:
    def test_link_is_on_the_programmes_page(self, programme, sam, client):
        unsafe = {"name": "x", "permalink": "javascript:alert(1)"}
        sam.say(f"Leeds: {SLIP}", subtype="file_share", files=[PHOTO, unsafe, {"id": "F2"}])
        work()
        link = (
            f'<a href="{PHOTO["permalink"]}" rel="noopener noreferrer">&lt;b&gt;Meter&lt;/b&gt;</a>'
        )
        assert (link in page(client), len(Note.objects.get().links)) == (True, 1)

    def test_photo_alone_is_kept_but_is_no_answer(self, escalation, ingrid, client):
        ingrid.say("", thread=escalation, subtype="file_share", files=[PHOTO])
        work()
        assert (Note.objects.get().status, Escalation.objects.get().answer) == ("read", "")
        assert PHOTO["permalink"] in page(client)

    def test_photo_waits_with_its_draft(self, programme, sam):
        sam.say("", subtype="file_share", files=[PHOTO])
        work()
        assert "Meter" in text_of(sam.inbox[0])
        sam.pick(sam.inbox[0], "file_draft:search", programme.pk)
        assert Note.objects.get().links == [{"name": PHOTO["title"], "url": PHOTO["permalink"]}]

    def test_forwarded_photo_is_kept(self, programme, sam):
        sam.say("Leeds Trinity", attachments=[share("", files=[PHOTO])])
        assert Note.objects.get().links[0]["url"] == PHOTO["permalink"]

    @pytest.mark.parametrize(
        ("text", "name"),
        [("Leeds: a\nSwindon: b", "plan.pdf"), ("Leeds: a", "swindon_closure.pdf")],
    )
    def test_file_that_may_be_anothers_is_asked_about(self, programme, sam, text, name):
        ProgrammeFactory(store="Swindon", confidential=True, members=[sam.person])
        sam.say(text, subtype="file_share", files=[PHOTO | {"title": name}])
        assert not any(note.links for note in Note.objects.all())
        assert (programme.notes.get().text, Draft.objects.get().links[0]["name"]) == ("a", name)


@pytest.mark.parametrize("channels", [True, False])
def test_manifest_has_the_shortcut_and_asks_for_channels_only_if_wanted(channels):
    written = manifest(request_url=None, channels=channels)
    [shortcut] = written["features"]["shortcuts"]
    assert (shortcut["name"], shortcut["type"]) == ("Send to Openclose", "message")
    events = set(written["settings"]["event_subscriptions"]["bot_events"])
    assert ({"app_mention", "message.channels", "message.groups"} < events) == channels
    assert ("app_mentions:read" in written["oauth_config"]["scopes"]["bot"]) == channels


def test_check_only_warns_an_app_that_has_not_been_upgraded(channel, slack, capsys):
    slack.scopes.remove("app_mentions:read")
    call_command("slack_check")
    assert "does not hear mentions" in capsys.readouterr().err
