"""`why`, `when` and plain questions."""

from dataclasses import replace

import pytest

from programmes import roles
from programmes.models import Firm, Person, Programme
from programmes.tests.factories import ProgrammeFactory, UserFactory, network_plan
from reviews.models import Note
from reviews.tests.recording import record
from slackbot.listeners import asking
from slackbot.models import Draft
from slackbot.tests.running import work
from slackbot.tests.slack_user import APP, lines_of, text_of

CHANNEL, WORDS = "C0YORK", "the planner is off sick"


@pytest.fixture
def late(maya, tom, slack):
    slack.conversations[CHANNEL] = []
    permit, fitout, *others = network_plan().tasks
    plan = replace(network_plan(), tasks=(permit, replace(fitout, shortest_days=14), *others))
    programme = ProgrammeFactory(
        reference="PRG-1",
        store="York Monks Cross",
        manager=maya.person,
        plan=plan,
        daily_cost=1234,
        slack_channel=CHANNEL,
    )
    record(programme, "slip", "PERMIT", 5, reason="authority", quote=WORDS)
    return programme


def answer_to(user, text):
    user.say(text)
    work()
    return text_of(user.inbox[-1])


def test_why_gives_the_verdict_the_delays_and_the_way_back_and_no_money(late, maya):
    shown = maya.command("why york")

    for part in ("Date is slipping", "*+7 days*", "Reason: authority", WORDS):
        assert part in text_of(shown)
    assert "• Shorten Fit-out construction from 20 to 15 days" in lines_of(shown)
    assert "£" not in str(shown)


def test_why_leaves_a_large_plan_to_its_page(late, maya, monkeypatch):
    monkeypatch.setattr(asking, "MOST_TASKS_EXPLAINED", 3)

    shown = text_of(maya.command("why york"))

    assert "Date is slipping" in shown
    assert "The plan is too large for me to say more here" in shown
    assert "The way back" not in shown


def test_why_asks_where_the_plan_has_no_limits(york, maya):
    record(york, "slip", "PERMIT", 5)

    lines = lines_of(maya.command("why PRG-1"))

    assert "• Building permit (Tom Vasquez)" in lines
    assert any(line.startswith("Maya Lindgren can give the limits") for line in lines)


def test_when_gives_a_tasks_days_or_the_stores_date(late, sam):
    assert (
        "It is forecast to start on 5 Apr and finish on 9 Apr. "
        "Start by 26 Apr and finish by 30 Apr to make the forecast no later."
    ) in lines_of(sam.command("when monks cross signage"))
    date = "The forecast is 3 May, and the target is 26 Apr."
    assert date in lines_of(sam.command("when PRG-1"))
    assert date in lines_of(sam.command("when", CHANNEL))
    assert "The chance of finishing on time" in text_of(sam.command("is york on track?"))
    assert "I cannot find a task like “zebra”" in text_of(sam.command("when york zebra"))


def test_a_plain_question_is_answered_and_is_no_note(late, sam):
    assert "Where the days went" in answer_to(sam, "why is york late")
    assert "Start by 26 Apr" in answer_to(sam, "When do we need to start the signs for York?")
    assert "These are what I can" in answer_to(sam, "who has the key?")
    assert "Which store?" in answer_to(sam, "why are we late?")
    assert not Note.objects.exists()
    assert not Draft.objects.exists()


@pytest.mark.parametrize(
    "text", ["Why it slipped: the permit is 3 days late", "note why is the permit late?"]
)
def test_news_that_begins_like_a_question_is_a_note(late, sam, text):
    sam.command(text, CHANNEL)

    assert Note.objects.get().programme == late


def test_a_doubt_about_the_store_is_asked(late, maya):
    ProgrammeFactory(reference="PRG-2", store="York Coppergate")

    assert "Which store: PRG-1 York Monks Cross or PRG-2" in text_of(maya.command("why york"))
    assert "I cannot find “hull”" in text_of(maya.command("why hull", CHANNEL))
    assert "Which store?" in text_of(maya.command("when is the permit due at Hull?", CHANNEL))


def test_a_channel_is_told_of_its_own_store_only_and_not_the_writers_words(late, sam, slack):
    ProgrammeFactory(reference="PRG-2", store="Bath")
    work()

    own = sam.say_in(CHANNEL, f"{APP} why are we late?")
    sam.say_in(CHANNEL, f"{APP} when does Bath open?")
    work()

    [public] = [each for each in slack.messages_to(CHANNEL) if each.get("thread_ts")]
    assert public["thread_ts"] == own["ts"]
    assert "Where the days went" in text_of(public)
    assert WORDS not in str(public)
    assert "Bath" in text_of(sam.inbox[-1])


def test_a_confidential_programme_does_not_exist_for_others(late, maya, tom, slack):
    Programme.objects.update(confidential=True)
    asked = ("why york", "when york permit", "is PRG-1 on time?")
    hidden = [tom.command(text, CHANNEL) for text in asked]

    maya.say_in(CHANNEL, f"{APP} why is york late?")
    work()

    assert any(WORDS in text_of(each) for each in maya.inbox)
    assert not any(each.get("thread_ts") for each in slack.messages_to(CHANNEL))
    Programme.objects.update(store="Elsewhere", reference="X-9", slack_channel="")
    assert [tom.command(text, CHANNEL) for text in asked] == hidden


def test_an_outside_firm_is_told_the_status_and_its_own_tasks(late, tom):
    Person.objects.filter(pk=tom.person.pk).update(firm=Firm.objects.create(name="Acme"))

    assert lines_of(tom.command("why york"))[:-1] == lines_of(tom.command("status york"))
    assert "finish by 2 Apr" in text_of(tom.command("when york permit"))
    assert "I cannot find a task of yours" in text_of(tom.command("when york signage"))


@pytest.mark.parametrize("role", [None, roles.VIEWER])
def test_a_login_tells_an_outside_firm_more_only_with_a_role(late, tom, role):
    firm, login = Firm.objects.create(name="Acme"), UserFactory(role=role)
    Person.objects.filter(pk=tom.person.pk).update(firm=firm, user=login)

    answer = text_of(tom.command("when york signage"))

    assert ("I cannot find a task of yours" in answer) == (role is None)


def test_a_guest_cannot_ask_about_a_programme_that_they_have_not_joined(late, join):
    guest = join("Gus Guest", is_restricted=True)

    assert "I cannot find “york”" in text_of(guest.command("why york"))
