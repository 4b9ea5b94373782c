from dataclasses import replace
from datetime import date, timedelta

import pytest
from django_q.models import OrmQ

from programmes.models import Programme
from programmes.scheduling.plan import Task
from programmes.tests.factories import ProgrammeFactory, allowance_plan
from reviews.actions.changes import record_changes
from reviews.actions.notes import post_facts, read_note, retry_note
from reviews.models import Change, Note, Source
from reviews.queries.snapshots import snapshot_of
from reviews.reader.interface import Ask, Option, ReadNote, Unclear
from reviews.rules import Fact, Kind
from reviews.rules.kinds import SPECS
from slackbot import jobs
from slackbot.layouts import forms
from slackbot.models import Draft
from slackbot.tests.running import escalate, work
from slackbot.tests.slack_user import buttons_of, text_of
from slackbot.typed import plain_words, programme_named

SLIP = "note PRG-0042 TAG: SLIP UTIL 1d"


def spent(programme):
    return {task: days for task, days in snapshot_of(programme).state.spent.items() if days}


def reply_to(user, text=SLIP):
    user.command(text)
    work()
    return user.responses[-1]


def read_as(user, *facts, asks=()):
    """Post a note and have a reader find exactly this in it."""

    class Reader:
        def read(self, note):
            return ReadNote(facts, tuple(asks), "test")

    user.command("note PRG-0042 something happened")
    read_note(note_id=Note.objects.first().pk, reader=Reader())
    work()
    return user.responses[-1]


def test_note_is_stored_before_the_acknowledgement_and_read_after(programme, sam):
    sam.command("note PRG-0042 M&amp;E says &lt;3 days")
    note = Note.objects.get()
    assert (note.text, note.status, note.author) == ("M&E says <3 days", "unread", sam.person)
    assert [job.func() for job in OrmQ.objects.all()] == ["reviews.jobs.read_note"]
    read_note(note_id=note.pk)
    assert OrmQ.objects.last().func() == "reviews.jobs.deliver_news"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("typed", "reference", "rest"),
    [
        ("PRG-0042 late", "PRG-0042", "late"),
        ("*prg-0042*: late", "PRG-0042", "late"),
        ("PRG–0042 - late", "PRG-0042", "late"),
        ("prg 42 late", "PRG-0042", "late"),
        ("PRG42, 3 days late", "PRG-0042", "3 days late"),
        ("leeds trinity late", "PRG-0042", "late"),
        ("“Leeds Trinity” late", "PRG-0042", "late"),
        ("Leeds Trinity Annexe late", "PRG-0043", "late"),
        ("Zurich Nord unit heater late", "PRG-0044", "unit heater late"),
        ("Zürich Nord, unit 4 late", "PRG-0044", "late"),
        ("Zurich: late", "PRG-0044", "late"),
        ("Zurich insurers are late", None, "Zurich insurers are late"),
        ("Leeds: late", None, "late"),
        ("PRG-0099 late", None, "PRG-0099 late"),
        ("!!!", None, "!!!"),
    ],
)
def test_programme_is_named_by_reference_or_store(programme, typed, reference, rest):
    ProgrammeFactory(reference="PRG-0043", store="Leeds Trinity Annexe")
    ProgrammeFactory(reference="PRG-0044", store="Zürich Nord, unit 4")
    named = programme_named(typed, Programme.objects.all())
    assert (named.programme and named.programme.reference, named.rest) == (reference, rest)


def test_slacks_markup_is_read_as_its_writer_saw_it(programme, sam):
    sam.command("help")
    typed = f"<@{sam.id}|sam> <@U9|al> <!here> <#C1|site> <http://a.example|a.example> &amp;lt;"
    assert plain_words(typed) == "Sam Carter @al @here #site a.example &lt;"


def test_programme_may_be_left_out_in_its_own_channel(programme, sam):
    Programme.objects.update(slack_channel="C42")
    sam.command("note all quiet", channel="C42")
    sam.command("note PRG-0099 all quiet", channel="C42")
    assert [note.text for note in programme.notes.all()] == ["all quiet"]
    assert sam.answer["text"].startswith("I cannot find PRG-0099.")


def test_store_that_is_also_a_word_is_not_assumed_in_anothers_channel(programme, sam):
    Programme.objects.update(slack_channel="C42")
    reading = ProgrammeFactory(reference="PRG-0043", store="Reading")
    asked = sam.command("note Reading the meter is late", channel="C42")
    assert buttons_of(asked) == ["PRG-0042 Leeds Trinity", "PRG-0043 Reading"]
    sam.click(asked, "PRG-0042 Leeds Trinity")
    sam.command("note Reading: all quiet", channel="C42")
    notes = [each.notes.get().text for each in (programme, reading)]
    assert notes == ["Reading the meter is late", "all quiet"]


def test_note_that_mentions_another_programme_is_not_assumed_in_a_channel(programme, sam):
    Programme.objects.update(slack_channel="C42")
    ProgrammeFactory(reference="PRG-0043", store="York")
    asked = sam.command("note meter fit pushed 3 days at PRG-0043", channel="C42")
    assert buttons_of(asked) == ["PRG-0042 Leeds Trinity", "PRG-0043 York"]
    sam.command("note all quiet at Leeds Trinity", channel="C42")
    assert [note.text for note in Note.objects.all()] == ["all quiet at Leeds Trinity"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("typed", "notes", "drafts"),
    [
        ("Status update: meter fit pushed 3 days", 0, 1),
        ("status PRG-0042 meter fit pushed 3 days", 1, 0),
        ("status PRG-0042", 0, 0),
        ("status Leeds Trinity?", 0, 0),
        ("status PRG-0099", 0, 0),
        ("status", 0, 0),
    ],
)
def test_message_that_begins_with_status_may_be_a_note(programme, ingrid, typed, notes, drafts):
    escalate(programme)
    work()
    ingrid.say(typed)
    assert (Note.objects.count(), Draft.objects.count()) == (notes, drafts)


def test_unknown_reference_is_not_taken_for_the_channels_programme(maya, sam):
    plan = allowance_plan()
    plan = replace(plan, tasks=(*plan.tasks, replace(plan.tasks[-1], key="FIT-10")))
    ProgrammeFactory(reference="PRG-0042", manager=maya.person, slack_channel="C42", plan=plan)
    asked = sam.command("note CLS-201 strip-out pushed 3 days", channel="C42")
    assert asked["text"].startswith("I cannot find CLS-201.")
    sam.command("note fit-10 pushed 3 days", channel="C42")
    assert Note.objects.get().text == "fit-10 pushed 3 days"


def test_status_command_says_that_it_recorded_no_note(programme, sam):
    assert "not recorded" in text_of(sam.command("status PRG-0042 meter fit pushed 3 days"))
    assert "not recorded" not in text_of(sam.command("status PRG-0042?"))


def test_note_with_no_programme_is_kept_while_its_writer_is_asked(programme, sam):
    asked = sam.command("note TAG: SLIP UTIL 1d")
    assert not Note.objects.exists()
    for _ in range(2):
        sam.pick(asked, "file_draft:search", programme.pk)
    work()
    assert (Note.objects.count(), spent(programme)) == (1, {"UTIL": 1})


def test_undo_takes_the_change_back(programme, sam):
    reply = reply_to(sam)
    assert buttons_of(reply) == ["Undo", "Correct"]
    sam.click(reply, "Undo")
    assert (spent(programme), buttons_of(sam.responses[-1])) == ({}, [])
    assert sam.responses[-1]["replace_original"] is True


def test_correct_replaces_the_change_once(programme, slack, sam):
    sam.click(reply_to(sam), "Correct")
    assert sam.submit(slack.views[-1], days=None) == {"days": "Say by how many days."}
    assert sam.submit(slack.views[-1], task="SIGN", days=4) is None
    sam.replay()
    assert (spent(programme), sam.answer) == ({"SIGN": 4}, None)
    assert "Signage install +4 days; 17 days of float left" in sam.responses[-1]["text"]


@pytest.mark.slow
@pytest.mark.parametrize(("choice", "days"), [("The same one", 1), ("Another one", 2)])
def test_repeat_is_queried(programme, sam, ingrid, choice, days):
    reply_to(ingrid)
    asked = reply_to(sam)
    assert "by Ingrid Solberg. Is this the same one, or another?" in asked["text"]
    sam.click(asked, choice)
    sam.click(asked, "Another one")
    assert spent(programme) == {"UTIL": days}


@pytest.fixture
def asked(programme, sam):
    draft = Fact(Kind.SLIP, programme.today(), days=2)
    keys = ["LEASE", "UTIL", "SIGN", "SIGN"]
    options = tuple(Option(key, (replace(draft, task=key),)) for key in keys)
    return read_as(sam, asks=[Ask(Unclear.TASK, "Which task?", "it", options, draft)])


def test_question_is_answered_with_a_picker(programme, sam, asked):
    sam.pick(asked, "answer:pick", f"{Note.objects.get().questions.get().pk}:2")
    assert (spent(programme), Note.objects.get().status) == ({"SIGN": 2}, "read")


def test_question_is_answered_by_form_from_the_home_tab(programme, slack, sam, asked):
    sam.click(sam.open_home(), "Something else")
    sam.submit(slack.views[-1], task="UTIL")
    assert spent(programme) == {"UTIL": 2}
    assert "Which task?" not in text_of(slack.homes[sam.id])


def test_note_that_cannot_be_read_is_said_to_be_saved_and_answered_later(programme, sam):
    sam.command(SLIP)
    read_note(note_id=Note.objects.get().pk, reader=object())
    work()
    assert "Your note is saved, but I could not read it." in sam.responses[-1]["text"]
    read_note(note_id=retry_note(note=Note.objects.get()).pk)
    for _ in range(2):
        jobs.deliver()
    assert [buttons_of(each) for each in sam.inbox] == [["Undo", "Correct"]]


@pytest.mark.parametrize("trouble", ["expired", "500"])
def test_reply_falls_back_to_a_direct_message(programme, slack, sam, clock, trouble):
    sam.command(SLIP)
    if trouble == "expired":
        clock.shift(timedelta(minutes=31))
    else:
        slack.fail("respond", trouble)
    work()
    assert (sam.responses, len(sam.inbox)) == ([], 1)


class TestProposals:
    @pytest.fixture
    def proposal(self, programme, sam, maya):
        reply = read_as(sam, Fact(Kind.DATE_MOVED, programme.today(), date=date(2027, 8, 16)))
        assert "waiting for Maya Lindgren to confirm" in text_of(reply)
        [message] = maya.inbox
        return message

    def test_confirming_a_move_rebaselines_by_default(self, programme, maya, proposal):
        assert buttons_of(proposal) == ["Confirm and re-baseline", "Confirm only", "Reject"]
        for _ in range(2):
            maya.click(proposal, "Confirm and re-baseline")
        targets = list(programme.baselines.values_list("target_date", flat=True))
        assert targets == [date(2027, 8, 2), date(2027, 8, 16)]
        assert "the programme is re-baselined" in text_of(maya.responses[-1])

    def test_confirm_only_is_followed_by_a_reminder(self, programme, maya, proposal):
        maya.click(proposal, "Confirm only")
        assert escalate(programme, days=1).verdict == "DATE_MOVED"
        work()
        for _ in range(2):
            maya.click(maya.inbox[-1], "Re-baseline")
        assert programme.baselines.count() == 2

    @pytest.mark.parametrize("label", ["Confirm and re-baseline", "Confirm only"])
    def test_a_move_entered_since_the_card_is_warned_of(self, programme, maya, proposal, label):
        move = Fact(Kind.DATE_MOVED, programme.today(), date=date(2027, 8, 16))
        record_changes(programme=programme, facts=[move], author=None, source=Source.WEB)

        maya.click(proposal, label)
        assert "The target is already 16 Aug" in text_of(maya.responses[-1])
        assert Change.objects.filter(status="proposed").count() == 1

        maya.click(maya.responses[-1], label)
        assert Change.objects.filter(status="proposed").count() == 0

    def test_rebaselining_after_the_moved_date_is_warned_of(self, programme, maya, proposal, clock):
        maya.click(proposal, "Confirm only")
        escalate(programme, days=1)
        work()
        clock.move_to(date(2027, 8, 20))

        maya.click(maya.inbox[-1], "Re-baseline")
        assert "16 Aug, which has already passed" in text_of(maya.responses[-1])
        assert programme.baselines.count() == 1

        maya.click(maya.responses[-1], "Re-baseline anyway")
        assert programme.baselines.count() == 2

    def test_reject(self, maya, proposal):
        maya.click(proposal, "Reject")
        maya.click(proposal, "Confirm only")
        assert Change.objects.get().status == "rejected"
        assert maya.responses[-1]["text"] == "This change has already been rejected."

    @pytest.mark.parametrize(
        ("source", "count"), [(Source.WEB, 1), (Source.API, 1), (Source.EXTRACT_NOTES, 0)]
    )
    def test_manager_hears_of_one_from_elsewhere(self, programme, maya, source, count):
        facts = [Fact(Kind.COMPLETE, programme.today())]
        post_facts(programme=programme, facts=facts, text="Open", author=None, source=source)
        work()
        assert [buttons_of(each) for each in maya.inbox] == [["Confirm", "Reject"]] * count


class TestMessagesToTheApp:
    def test_one_that_names_its_programme_is_a_note_once(self, programme, sam):
        sam.say("Leeds Trinity TAG: SLIP UTIL 1d")
        sam.replay()
        work()
        assert (spent(programme), len(sam.inbox)) == ({"UTIL": 1}, 1)

    @pytest.mark.slow
    @pytest.mark.parametrize("text", ["slipped another 2 days", "pushed 2 more days, sorry"])
    def test_one_after_an_escalation_is_about_its_task_once_filed(self, programme, ingrid, text):
        escalate(programme)
        work()
        ingrid.say(text)
        work()
        ingrid.click(ingrid.inbox[-1], "PRG-0042 Leeds Trinity")
        work()
        assert spent(programme) == {"UTIL": 7}

    def test_writer_is_asked_when_it_could_be_about_either(self, programme, ingrid):
        ProgrammeFactory(reference="PRG-0043", store="York")
        escalate(programme)
        work()
        ingrid.say("The utility connection at York slipped 2 days")
        work()
        assert buttons_of(ingrid.inbox[-1]) == ["PRG-0043 York", "PRG-0042 Leeds Trinity"]
        assert not Note.objects.exists()

    def test_apps_own_messages_are_ignored(self, programme, sam):
        sam.say("PRG-0042 TAG: SLIP UTIL 1d", bot_id="B0001")
        assert (sam.status, Note.objects.count()) == (200, 0)

    def test_edit_and_empty_message_are_answered(self, programme, sam):
        edited = {"user": sam.id, "text": "4 days", "ts": "1.1"}
        sam.say("", subtype="message_changed", message=edited, previous_message={"text": "3 days"})
        sam.say("", subtype="file_share")
        work()
        assert [each["text"][:21] for each in sam.inbox] == [
            "I do not read edits. ",
            "I can read only words",
        ]


@pytest.mark.slow
class TestTheForm:
    @pytest.fixture
    def form(self, slack, sam, maya):
        tasks = tuple(
            Task(f"T{n}", f"Job {n}", baseline_finish_date=date(2027, 6, 1), float_days=5)
            for n in range(150)
        )
        big = ProgrammeFactory(plan=replace(allowance_plan(), tasks=tasks, chain=()))
        assert sam.command("") is None
        sam.pick(slack.views[-1], "programme", big.pk)
        return slack.views[-1]

    def test_lists_are_searched_past_a_hundred(self, form, sam, maya):
        Programme.objects.bulk_create(
            Programme(reference=f"S-{n}", store=f"Shop {n}", manager=maya.person)
            for n in range(150)
        )
        assert [len(sam.search(form, name, "")) for name in ("programme", "task")] == [100, 100]
        assert sam.search(form, "programme", "shop 149") == ["S-149 Shop 149"]
        assert sam.search(form, "task", "job 149") == ["Job 149 (T149)"]

    def test_fields_are_recorded_once(self, form, sam):
        for _ in range(2):
            assert sam.submit(form, task="T149", kind="slip", days=2) is None
        work()
        assert [each.quote for each in Change.objects.filter(task="T149", days=2)] == [""]
        assert len(sam.responses) == 1

    @pytest.mark.parametrize("kind", forms.KINDS)
    def test_choosing_a_kind_leaves_its_own_fields(self, form, slack, sam, kind):
        sam.pick(form, "kind", kind)
        names = [block["block_id"] for block in slack.views[-1]["blocks"]]
        assert names == ["programme", "text", "kind", *SPECS[kind].fields]
        assert SPECS[kind].help in text_of(slack.views[-1])

    def test_new_manager_is_proposed(self, form, slack, sam):
        sam.pick(form, "kind", "manager")
        assert sam.submit(slack.views[-1]) == {"name": "Name the new programme manager."}
        sam.submit(slack.views[-1], name="Maya Lindgren")
        assert list(Change.objects.values_list("name", "status")) == [("Maya Lindgren", "proposed")]

    def test_words_alone_are_read(self, form, sam):
        sam.submit(form, text="TAG: SLIP T7 3d")
        work()
        assert spent(Programme.objects.get()) == {"T7": 3}

    @pytest.mark.parametrize(
        ("typed", "field", "error"),
        [
            ({}, "text", "Write a note, or say below what happened."),
            ({"days": 2}, "kind", "Say what happened."),
            ({"kind": "slip", "days": 2}, "task", "Say which task it is."),
            ({"kind": "slip", "task": "T1", "days": "x"}, "days", "Give a whole number of days."),
            ({"kind": "slip", "task": "T1", "days": 1000}, "days", "One change can be at most"),
            ({"kind": "done", "task": "T1", "days": 1}, "days", "Days do not go with that."),
            ({"kind": "done", "task": "NOPE"}, "kind", "NOPE is not a task in the plan."),
        ],
    )
    def test_mistakes_are_shown_beside_their_field(self, form, sam, typed, field, error):
        assert sam.submit(form, **typed)[field].startswith(error)
        assert not Note.objects.exists()


def test_status_mine_and_help(programme, ingrid, maya):
    escalate(programme)
    assert ingrid.command("status leeds trinity")["text"].startswith(
        "PRG-0042 Leeds Trinity: Date is slipping."
    )
    assert "1 programme: 1 moving a date." in maya.command("status")["text"]
    assert "*Utility connection*, due on 20 Jun; 3 days past its" in text_of(ingrid.command("MINE"))
    assert ingrid.command("stauts") == ingrid.command("help")
    assert not Note.objects.exists()


def test_note_that_is_refused_says_why(programme, sam):
    assert "the limit is 4,000" in sam.command("note PRG-0042 " + "x" * 4001)["text"]
    Programme.objects.update(status="cancelled")
    assert sam.command(SLIP)["text"] == "PRG-0042 is cancelled, so nothing more is recorded on it."
