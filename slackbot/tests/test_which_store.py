"""A note goes only where its writer has said, and each programme has only its own part."""

from datetime import date, timedelta
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.db.models import F
from django.utils import timezone

from programmes.models import Programme
from programmes.tests.factories import ProgrammeFactory, UserFactory
from reviews.models import Change, Escalation, Note
from slackbot import jobs, queries, replies
from slackbot.layouts.blocks import remark
from slackbot.listeners.requests import NOT_YOURS
from slackbot.models import Delivery, Draft
from slackbot.tests.running import escalate, work
from slackbot.tests.slack_user import buttons_of, text_of

LEEDS, YORK, SWINDON = "PRG-0042 Leeds Trinity", "PRG-0043 York", "CLS-0007 Swindon"
SECRET = "Staff hear of the redundancies on Friday. TAG: SLIP UTIL 1d"


@pytest.fixture
def stores(programme, maya, ingrid):
    """Leeds, York, and a confidential closure of which Ingrid is a member."""
    ProgrammeFactory(reference="PRG-0043", store="York", manager=maya.person)
    ProgrammeFactory(
        reference="CLS-0007",
        store="Swindon",
        kind="closure",
        confidential=True,
        manager=maya.person,
        members=[ingrid.person],
    )


def filed():
    return sorted(Note.objects.values_list("programme__store", "text"))


def closure():
    return Programme.objects.get(store="Swindon")


@pytest.mark.slow
@pytest.mark.usefixtures("stores")
class TestMessageThatNamesNoStore:
    @pytest.fixture
    def asked(self, programme, ingrid):
        escalate(programme)
        work()
        ingrid.say(SECRET)
        ingrid.replay()
        work()
        [_, question] = ingrid.inbox
        return question

    def test_it_is_asked_about_and_answers_nothing(self, asked):
        assert buttons_of(asked) == [LEEDS, SWINDON, YORK]
        assert (filed(), Escalation.objects.get().answer) == ([], "")

    def test_it_is_filed_once_with_the_day_it_was_written(self, asked, ingrid, clock):
        clock.shift(timedelta(days=3))
        for choice in (SWINDON, SWINDON, YORK):
            ingrid.click(asked, choice)
        assert ingrid.responses[-1]["text"].startswith(f"That note is already on {SWINDON}.")
        work()
        assert filed() == [("Swindon", SECRET)]
        assert closure().changes.get().reported_date == date(2027, 3, 1)
        assert Escalation.objects.get().answer == ""

    def test_filed_on_the_escalated_programme_it_is_an_answer(self, asked, ingrid):
        ingrid.click(asked, LEEDS)
        assert Escalation.objects.get().answer == "updated"

    def test_the_answer_may_be_typed_in_the_thread(self, asked, ingrid):
        ingrid.say("Swindon", thread=asked)
        ingrid.replay()
        work()
        assert (filed(), len(ingrid.inbox)) == ([("Swindon", SECRET)], 4)

    def test_not_even_an_administrator_sees_it(self, asked, client, maya):
        client.force_login(UserFactory(is_superuser=True, is_staff=True))
        question = Delivery.objects.exclude(drafts=None).get()
        listing = "/admin/slackbot/delivery/"
        assert client.get(f"{listing}{question.pk}/change/").status_code == 302
        found = client.get(listing, {"message__icontains": "redundancies"})
        assert found.context["cl"].result_count == 0
        for page in ("/", "/programmes/PRG-0042/", "/admin/reviews/note/"):
            response = client.get(page, follow=True)
            assert (response.status_code, "redundancies" in response.text) == (200, False)
        assert "redundancies" not in text_of(maya.open_home())

    def test_nobody_else_can_file_or_discard_it(self, asked, maya):
        maya.click(asked, LEEDS)
        maya.pick(asked, "discard_draft", "discard")
        assert [each["text"] for each in maya.responses] == [NOT_YOURS] * 2
        assert Draft.objects.waiting().count() == 1

    def test_writer_is_reminded_and_it_is_never_deleted(self, asked, ingrid, clock):
        def reminders():
            return [each for each in ingrid.inbox if "not recorded yet" in each["text"]]

        counts = []
        for _ in range(9):
            clock.shift(timedelta(days=1, minutes=1))
            jobs.deliver()
            counts.append(len(reminders()))
        assert counts == [1] * 7 + [2] * 2
        assert reminders()[0]["text"].startswith("Your note of 1 Mar is not recorded yet.")
        clock.shift(timedelta(days=60))
        jobs.keep_house()
        assert queries.unassigned_count(timezone.now()) == 1
        ingrid.click(ingrid.open_home(), SWINDON)
        assert Note.objects.get().written_date == date(2027, 3, 1)
        assert "redundancies" not in text_of(ingrid.open_home())

    def test_discarded_it_stays_so_when_slack_repeats_it(self, ingrid, clock):
        event = ingrid.say(SECRET)
        work()
        ingrid.pick(ingrid.inbox[0], "discard_draft", "discard")
        ingrid.event(event)
        ingrid.click(ingrid.inbox[0], LEEDS)
        clock.shift(timedelta(days=2))
        jobs.deliver()
        assert (filed(), [each for each in ingrid.inbox if "Which" in each["text"]]) == (
            [],
            ingrid.inbox[:1],
        )

    def test_it_is_kept_if_the_chosen_programme_has_ended(self, asked, ingrid):
        Programme.objects.filter(store="York").update(status="cancelled")
        ingrid.click(asked, YORK)
        assert ingrid.responses[-1]["text"].startswith("PRG-0043 is cancelled")
        assert Draft.objects.waiting().count() == 1

    def test_it_can_be_filed_on_a_programme_on_hold(self, asked, ingrid):
        Programme.objects.filter(store="York").update(status="on_hold")
        ingrid.click(asked, YORK)
        work()
        assert "on hold" in text_of(ingrid.inbox[-1])

    def test_a_closure_is_neither_offered_nor_open_to_a_non_member(self, sam):
        sam.say("strip-out is late at Swindon")
        work()
        sam.pick(sam.inbox[0], "file_draft:search", closure().pk)
        assert (buttons_of(sam.inbox[0]), sam.responses[-1]["text"]) == ([LEEDS, YORK], NOT_YOURS)

    def test_drafts_of_an_earlier_release_are_dated_and_hidden(self, sam):
        sam.say("York: all quiet")
        for key in (Note.objects.get().request_key, "old"):
            Draft.objects.create(author=sam.person, text="late", request_key=key)
        replies.queue_remark("old", sam.person, remark("late"))
        Draft.objects.update(written_at=timezone.now() + timedelta(days=9))
        migration = import_module("slackbot.migrations.0004_fill_in_earlier_drafts")
        migration.fill_in(apps, SimpleNamespace(connection=connection))
        assert list(Draft.objects.waiting()) == [Draft.objects.get(questions__key="remark:old")]
        assert not Draft.objects.exclude(written_at=F("created_at")).exists()

    def test_the_writers_own_thread_settles_it(self, sam):
        first = sam.say("York: all quiet")
        sam.say("and the signs are here", thread=first)
        assert filed() == [("York", "all quiet"), ("York", "and the signs are here")]

    def test_a_thread_on_two_stores_does_not(self, sam):
        first = sam.say("York: all quiet\nLeeds: all quiet")
        sam.say("the signs are here", thread=first)
        assert (Note.objects.count(), Draft.objects.get().text) == (2, "the signs are here")

    def test_one_too_long_to_be_filed_is_refused_at_once(self, sam):
        sam.say("late " * 8000)
        work()
        assert ("Send it in parts" in sam.inbox[0]["text"], Draft.objects.count()) == (True, 0)


@pytest.mark.usefixtures("stores")
class TestMessageOnSeveralStores:
    MESSAGE = f"Hi all\n*Leeds*\nTAG: SLIP SIGN 2d\n\n*Swindon*\n{SECRET}\n\n*PRG-0043*\nall quiet"

    def test_each_has_its_own_part_once(self, ingrid):
        Programme.objects.filter(store="York").update(status="on_hold")
        ingrid.say(self.MESSAGE)
        ingrid.replay()
        work()
        assert filed() == [
            ("Leeds Trinity", "TAG: SLIP SIGN 2d"),
            ("Swindon", SECRET),
            ("York", "all quiet"),
        ]
        changes = sorted(Change.objects.values_list("programme__store", "task"))
        assert (changes, len(ingrid.inbox)) == ([("Leeds Trinity", "SIGN"), ("Swindon", "UTIL")], 3)

    def test_a_non_members_part_on_the_closure_lands_nowhere(self, sam):
        sam.say(self.MESSAGE)
        work()
        assert [store for store, _ in filed()] == ["Leeds Trinity", "York"]
        assert Draft.objects.get().doubt == "I cannot find Swindon."

    def test_the_command_asks_about_the_rest(self, sam):
        answer = sam.command("note Signs are late.\nYork: all quiet")
        work()
        assert answer["text"] == f"Got it. I am reading your note on {YORK}."
        [asked] = [each for each in sam.responses if "Which programme" in each["text"]]
        sam.pick(asked, "file_draft:search", Programme.objects.get(reference="PRG-0042").pk)
        assert filed() == [("Leeds Trinity", "Signs are late."), ("York", "all quiet")]

    def test_a_store_that_has_ended_costs_the_others_nothing(self, sam):
        Programme.objects.filter(store="York").update(status="complete")
        sam.say("PRG-0043 snag done\nPRG-0042 all quiet")
        assert filed() == [("Leeds Trinity", "all quiet")]
        assert Draft.objects.get().doubt.startswith("PRG-0043 is complete")

    def test_a_mention_moves_no_news_and_names_no_closure(self, ingrid):
        ingrid.say("Leeds: signs are late, same firm as Swindon")
        ingrid.say("Swindon: strip-out is late, same firm as York")
        assert filed() == [
            ("Leeds Trinity", "signs are late, same firm as [another store]"),
            ("Swindon", "strip-out is late, same firm as York"),
        ]

    def test_news_of_the_closure_in_another_thread_is_no_answer(self, programme, ingrid):
        escalate(programme)
        work()
        ingrid.say("The strip-out at Swindon slipped 3 days", thread=ingrid.inbox[0])
        ingrid.say("Hi\nSwindon: all quiet", thread=ingrid.inbox[0])
        work()
        assert [store for store, _ in filed()] == ["Swindon"]
        assert (Escalation.objects.get().answer, Draft.objects.count()) == ("", 1)

    def test_a_thread_that_may_be_the_closures_keeps_its_news_from_a_neighbour(self, ingrid):
        first = ingrid.say("Swindon: all quiet\nYork: all quiet")
        words = "Leeds Trinity takes the staff next week. The rest are made redundant."
        ingrid.say(words, thread=first)
        assert (Note.objects.count(), Draft.objects.get().text) == (2, words)
        ingrid.say("York: the signs are here", thread=first)
        assert filed()[-1] == ("York", "the signs are here")

    def test_closures_name_is_hidden_even_where_the_writer_files_it(self, ingrid):
        ingrid.say("signs are late because of Swindon")
        work()
        ingrid.click(ingrid.inbox[0], LEEDS)
        assert filed() == [("Leeds Trinity", "signs are late because of [another store]")]


@pytest.mark.parametrize("text", ["thanks!", "Ok, thanks very much :+1:", "Morning all"])
def test_small_talk_is_no_draft(stores, sam, text):
    sam.say(text)
    work()
    assert (Draft.objects.count(), filed()) == (0, [])
    assert sam.inbox[0]["text"].startswith("Nothing was recorded.")


@pytest.mark.parametrize("text", ["thanks, all done", "Date: 5 June", "all :white_check_mark:"])
def test_few_words_that_may_be_news_are_kept(stores, sam, text):
    sam.say(text)
    assert Draft.objects.get().text == text


def test_first_message_is_offered_the_programmes_only_if_they_are_few(stores, sam):
    sam.say("the meter is late")
    work()
    ProgrammeFactory.create_batch(2)
    sam.say("the signs are late")
    work()
    assert [buttons_of(each) for each in sam.inbox] == [[LEEDS, YORK], []]


def test_part_of_a_name_puts_its_store_first(stores, sam):
    sam.say("York: all quiet")
    sam.say("Leeds shopfront slipped 1 day")
    work()
    [asked] = [each for each in sam.inbox if "Which programme" in each["text"]]
    assert buttons_of(asked) == [LEEDS, YORK]


@pytest.mark.parametrize(
    "secret",
    [
        " Swindon's redundancy letters go out Monday.",
        "\nSwindon: redundancy letters go out Monday.",
        "\nCLS-0007 redundancy letters are late.",
    ],
)
def test_owner_who_is_no_member_keeps_the_closure_off_another_store(stores, join, secret):
    luis = join("Luis Ferreira")
    luis.say(f"Leeds: marketing slipped 2 days.{secret}")
    work()
    assert filed() == [("Leeds Trinity", "marketing slipped 2 days.")]
    assert "redundancy letters" in Draft.objects.get().text
    [asked] = [each for each in luis.inbox if "Which programme" in each["text"]]
    assert buttons_of(asked) == [LEEDS, YORK]


def test_owner_who_is_no_member_learns_nothing_by_naming_the_closure(stores, join):
    luis = join("Luis Ferreira")
    luis.say("Swindon")
    luis.say("Leeds: signs are late, same firm as Swindon")
    work()
    assert filed() == [("Leeds Trinity", "signs are late, same firm as [another store]")]
    assert ["CLS-0007" in text_of(each) for each in luis.inbox] == [False, False]
